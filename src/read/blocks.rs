//! Reads a whole file as blocks.
//!
//! The format cuts the file into chunks, and the threads parse each chunk into one block. One batch
//! of blocks is visited, in the file's order, while the next is parsed.

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use super::block::Block;
use super::block_builder::{BlockBuilder, BlockLayout};
use super::filter::Filter;
use super::non_rows::NonRows;
use super::numeric_columns::NumericColumns;
use super::row_source::{CHUNK_CELLS, Chunks, Fault};
use super::sheet::Sheet;
use super::sparse_columns::SparseColumns;
use super::unreadable::naming_all_columns;
use crate::error::Result;
use crate::exec::Exec;
use crate::table::FileRow;
use crate::warning::Warning;

/// Short batches get a small file going sooner, and long ones leave the threads idle less often. So
/// the first has this many blocks for each thread, and each later batch has one block more.
const FIRST_BLOCKS_PER_THREAD: usize = 3;
/// The most blocks in a batch. Two batches are in memory at a time.
const LONGEST_BATCH: usize = 24;
/// Some work is done once a block for every column. So the chunks of a very wide file are made
/// larger, to hold about this many rows, and its batches shorter, to take the same memory.
const FEWEST_BLOCK_ROWS: usize = 4;
/// The most times larger than usual that a chunk is made.
const LARGEST_CHUNK_SCALE: usize = 8;

/// What to read of each row. Columns are given by their positions in the file.
pub struct Selection<'a> {
    /// The columns to read as numbers, in the order wanted. There may be none.
    pub numeric: &'a [usize],
    /// The numeric columns in which `true` and `false` stand for 1 and 0.
    pub booleans: &'a [usize],
    /// Further columns of numbers, of which only the cells that are not zero are kept.
    pub sparse: &'a [usize],
    /// The columns to read as text.
    pub text: &'a [usize],
    /// A row that fails one of these conditions of `data.where` has no numbers.
    pub conditions: &'a [String],
    pub missing_words: &'a [String],
    /// Whether the user could leave out a column that cannot be read.
    pub may_exclude: bool,
}

/// What a pass has noticed, apart from the rows.
pub struct PassNotes {
    /// How many lines between the rows were blank or comments.
    pub non_rows: usize,
    /// How many rows have no numbers because they are labelled as totals.
    pub totals: usize,
    pub warnings: Vec<Warning>,
}

type BatchVisitor<'a> = &'a mut dyn FnMut(Vec<Block>) -> Result<()>;

/// Hands `visit` all rows in order, several blocks at a time so that it can work on them in
/// parallel. If a row has a fault, the rows before it are visited before the error is returned.
pub fn for_each_batch(
    sheet: &Sheet,
    selection: &Selection<'_>,
    exec: &Exec,
    visit: &mut dyn FnMut(Vec<Block>) -> Result<()>,
) -> Result<PassNotes> {
    let layout = BlockLayout {
        filter: Filter::new(selection.conditions, &|name| sheet.position(name))?,
        numeric: NumericColumns::new(
            selection.numeric.to_vec(),
            selection.booleans,
            &sheet.names,
            selection.missing_words,
        ),
        sparse: (!selection.sparse.is_empty())
            .then(|| SparseColumns::new(selection.sparse, &sheet.names, selection.missing_words)),
        text: selection.text,
        text_names: selection.text.iter().map(|&column| sheet.names[column].clone()).collect(),
    };
    let sizes = Sizes::new(sheet.names.len(), exec.threads());
    let outcome = match sheet.rows.chunks(sizes.chunk_scale)? {
        Some(chunks) => read_in_parallel(chunks, &layout, sizes, &exec.silent(), visit),
        None => read_on_one_thread(sheet, &layout, sizes, exec, visit),
    };
    match outcome {
        Ok(non_rows) => {
            let mut warnings = non_rows.warnings();
            warnings.extend(sheet.units_warning(selection.numeric));
            warnings.extend(layout.numeric.limits_warning());
            let totals = non_rows.totals.count;
            Ok(PassNotes { non_rows: non_rows.blank_before_last_row, totals, warnings })
        }
        Err(error) if error.is_bad_input() && layout.numeric.has_met_unreadable_cell() => {
            Err(naming_all_columns(error, sheet, &layout, selection.may_exclude, exec))
        }
        Err(error) => Err(error),
    }
}

/// The sizes of chunks and batches for one file.
#[derive(Clone, Copy)]
struct Sizes {
    chunk_scale: usize,
    /// The rows in a block, for a format that has no chunks.
    block_rows: usize,
    threads: usize,
}

impl Sizes {
    fn new(columns: usize, threads: usize) -> Self {
        let columns = columns.max(1);
        let chunk_scale =
            (FEWEST_BLOCK_ROWS * columns).div_ceil(CHUNK_CELLS).min(LARGEST_CHUNK_SCALE);
        Self { chunk_scale, block_rows: (chunk_scale * CHUNK_CELLS).div_ceil(columns), threads }
    }

    /// How many blocks make the batch that follows `earlier_batches` others.
    fn batch_len(self, earlier_batches: usize) -> usize {
        let usual = (FIRST_BLOCKS_PER_THREAD * self.threads + earlier_batches).min(LONGEST_BATCH);
        (usual / self.chunk_scale).max(self.threads).min(usual)
    }
}

/// A chunk's rows up to its first fault.
struct ParsedChunk<'a> {
    /// The chunk's position among the file's chunks.
    index: usize,
    builder: BlockBuilder<'a>,
    outcome: std::result::Result<NonRows, Fault>,
}

fn read_in_parallel(
    chunks: Chunks<'_>,
    layout: &BlockLayout<'_>,
    sizes: Sizes,
    exec: &Exec,
    visit: BatchVisitor<'_>,
) -> Result<NonRows> {
    // Each thread cuts the chunk that it then parses. So the bytes are still in its cache, and only
    // one chunk a thread is in memory.
    let chunks = Mutex::new(chunks.fuse().enumerate());
    let parse_next_chunk = |_| {
        let next = chunks.lock().unwrap_or_else(PoisonError::into_inner).next();
        let Some((index, chunk)) = next else { return Ok(None) };
        let mut builder = BlockBuilder::new(layout);
        let outcome = match chunk {
            Ok(chunk) => chunk.parse(&mut builder),
            Err(error) => Err(Fault::InFile(error)),
        };
        Ok(Some(ParsedChunk { index, builder, outcome }))
    };

    let mut counts = Counts::default();
    let mut ready = Vec::new();
    let mut batches = 0;
    loop {
        let (parsed, visited) = exec.overlap(
            || exec.map(0..sizes.batch_len(batches), parse_next_chunk),
            || visit_in_order(ready, &mut counts, visit),
        );
        visited?;
        ready = parsed?.into_iter().flatten().collect();
        if ready.is_empty() {
            return Ok(counts.non_rows);
        }
        ready.sort_by_key(|chunk| chunk.index);
        batches += 1;
    }
}

/// What the chunks that were visited so far held.
#[derive(Default)]
struct Counts {
    rows: usize,
    non_rows: NonRows,
}

/// Numbers the rows of these chunks and visits them as one batch, up to the first fault.
fn visit_in_order(
    chunks: Vec<ParsedChunk<'_>>,
    counts: &mut Counts,
    visit: BatchVisitor<'_>,
) -> Result<()> {
    let mut batch = Vec::with_capacity(chunks.len());
    let mut outcome = Ok(());
    for chunk in chunks {
        let rows = chunk.builder.len();
        if rows > 0 {
            batch.push(chunk.builder.finish(FileRow(counts.rows)));
            counts.rows += rows;
        }
        match chunk.outcome {
            Ok(non_rows) => counts.non_rows.append(non_rows, rows > 0),
            Err(fault) => {
                outcome = Err(fault.into_error(FileRow(counts.rows)));
                break;
            }
        }
    }
    if !batch.is_empty() {
        visit(batch)?;
    }
    outcome
}

/// Reads a format that cannot be cut into chunks.
fn read_on_one_thread(
    sheet: &Sheet,
    layout: &BlockLayout<'_>,
    sizes: Sizes,
    exec: &Exec,
    visit: BatchVisitor<'_>,
) -> Result<NonRows> {
    let new_builder = || {
        let mut builder = BlockBuilder::new(layout);
        builder.reserve(sizes.block_rows);
        builder
    };
    let mut builder = new_builder();
    let mut first_row = FileRow(0);
    let mut batch = Vec::new();
    // An error of `visit` is kept apart, so that the format does not blame its current row for it.
    let mut visited = Ok(());
    let outcome = sheet.rows.for_each_row(&mut |row| {
        exec.check()?;
        builder.add_row(row)?;
        if builder.len() == sizes.block_rows {
            batch.push(std::mem::replace(&mut builder, new_builder()).finish(first_row));
            first_row.0 += sizes.block_rows;
        }
        if batch.len() == sizes.batch_len(0) {
            visited = visit(std::mem::take(&mut batch));
        }
        Ok(if visited.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    });
    visited?;
    if builder.len() > 0 {
        batch.push(builder.finish(first_row));
    }
    if !batch.is_empty() {
        visit(batch)?;
    }
    outcome
}
