//! What a format must provide: its rows in order and, if it can, chunks that any thread can parse.

use super::block_builder::BlockBuilder;
use super::non_rows::NonRows;
use super::row::RowVisitor;
use crate::error::{Error, Result};
use crate::table::FileRow;

/// The usual number of cells in a chunk. As f64 they take 128 kB, which stays in a core's cache.
pub const CHUNK_CELLS: usize = 1 << 14;

/// The rows of a file. They can be read any number of times.
pub trait RowSource {
    /// Shows `visit` the rows in order, on this thread. An error in a row gains that row's number.
    /// Returns the counts of the lines that were not rows.
    fn for_each_row(&self, visit: RowVisitor<'_>) -> Result<NonRows>;

    /// Cuts the file into chunks of `scale` times the usual size, if the format allows that.
    fn chunks(&self, _scale: usize) -> Result<Option<Chunks<'_>>> {
        Ok(None)
    }
}

/// The chunks of a file, in order.
pub type Chunks<'a> = Box<dyn Iterator<Item = Result<Box<dyn Chunk + 'a>>> + Send + 'a>;

/// The bytes of some whole rows, not yet parsed.
pub trait Chunk {
    /// Adds the rows to `builder`, up to the first that has a fault.
    fn parse(&self, builder: &mut BlockBuilder<'_>) -> std::result::Result<NonRows, Fault>;
}

/// An error that has yet to be given its row's number. The thread that parses a chunk does not know
/// how many rows the earlier chunks hold.
pub enum Fault {
    /// The error concerns no particular row.
    InFile(Error),
    /// The error is in the row after the last good one. Text formats give its line too.
    InRow { error: Error, line: Option<usize> },
}

impl Fault {
    /// The complete error, given the row after the last good one.
    pub fn into_error(self, row: FileRow) -> Error {
        match self {
            Self::InFile(error) => error,
            Self::InRow { error, line: None } => error.at(row),
            Self::InRow { error, line: Some(line) } => error.at(format!("{row} (line {line})")),
        }
    }
}
