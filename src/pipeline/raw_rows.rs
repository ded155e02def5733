//! The rows as they were read, kept for the passes that fit an imputer and transforms.
//!
//! They are f64, so that new rows can go through the same steps to the last bit. That is twice the
//! size of the table, so they spill to disk early.

use super::carried::CarriedColumns;
use super::collect::{BlockSink, collect_table};
use super::steps::Pipeline;
use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::linalg::{Matrix, Store};
use crate::read::Block;
use crate::table::{FileRow, Table};

/// At most about this many bytes wait in memory. It is kept small because glibc, once a larger
/// buffer has been freed, holds on to more memory for the rest of the run.
const MOST_BYTES_IN_MEMORY: usize = 1 << 20;
/// A block of this many numbers stays in the cache.
const CELLS_PER_BLOCK: usize = 1 << 15;
/// The threads work on this many blocks at a time.
const BLOCKS_AT_ONCE: usize = 16;

/// Takes a block of raw rows to the block that a pass is about, such as by the steps of a pipeline.
/// It may be called on any thread.
pub type BlockMap<'a> = &'a (dyn Fn(Block) -> Result<Block> + Sync);

pub struct RawRows {
    store: Store<f64>,
    file_rows: Vec<FileRow>,
}

impl RawRows {
    pub fn new(dims: usize) -> Self {
        Self { store: Matrix::with_capacity(0, dims).into(), file_rows: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.file_rows.len()
    }

    pub fn append(&mut self, block: &Block) {
        self.file_rows.extend(block.numeric_file_rows());
        self.store.append(&block.numbers);
        self.store.spill_beyond(MOST_BYTES_IN_MEMORY);
    }

    /// A reader that goes through these rows in blocks. If a carried column is named `batch`, each
    /// block has its cells as text, which is where `data.adjust` finds the batches.
    pub fn passes<'a>(
        &'a self,
        carried: &'a CarriedColumns,
        batch: &'a str,
        exec: &'a Exec,
    ) -> Passes<'a> {
        Passes { rows: self, carried, batch, exec }
    }
}

/// Goes through the raw rows as often as is needed.
pub struct Passes<'a> {
    rows: &'a RawRows,
    carried: &'a CarriedColumns,
    batch: &'a str,
    exec: &'a Exec,
}

impl Passes<'_> {
    /// How many raw rows there are.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn exec(&self) -> &Exec {
        self.exec
    }

    /// Hands `visit` every block in order, once `map` has changed it.
    pub fn for_each(&self, map: BlockMap<'_>, visit: BlockSink<'_>) -> Result<()> {
        let rows_per_block = CELLS_PER_BLOCK.div_ceil(self.rows.store.dims());
        let silent = self.exec.silent();
        for rows in blocks(0..self.rows.len(), BLOCKS_AT_ONCE * rows_per_block) {
            self.exec.report(Some(rows.start as f64 / self.rows.len() as f64));
            let ranges = blocks(rows, rows_per_block);
            for block in silent.map(ranges, |range| map(self.block(range)))? {
                visit(block)?;
            }
        }
        Ok(())
    }

    fn block(&self, range: std::ops::Range<usize>) -> Block {
        let RawRows { store, file_rows } = self.rows;
        let numbers = Matrix::new(store.read(range.clone()).into_owned(), store.dims());
        let mut block = Block::of_numbers(file_rows[range].to_vec(), numbers);
        if let Some(column) = self.carried.named(self.batch) {
            let cells = block.file_rows.iter().map(|&row| self.carried.cell(column, row));
            block.text = vec![cells.collect()];
            block.text_names = [column.name.clone()].into();
        }
        block
    }

    /// Gives `summarise` all the values of each column at `positions`, once `map` has changed
    /// the rows. To bound the memory, one pass gathers at most a quarter of the columns.
    pub fn summarise_columns<T: Send>(
        &self,
        map: BlockMap<'_>,
        positions: &[usize],
        summarise: impl Fn(Vec<f64>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut summaries = Vec::new();
        for positions in positions.chunks(self.rows.store.dims().div_ceil(4)) {
            let mut columns: Vec<_> =
                positions.iter().map(|_| Vec::with_capacity(self.rows.len())).collect();
            self.for_each(map, &mut |block| {
                for (column, &position) in columns.iter_mut().zip(positions) {
                    column.extend(block.numbers.iter().map(|row| row[position]));
                }
                Ok(())
            })?;
            summaries.extend(self.exec.silent().map(columns, |column| Ok(summarise(column)))?);
        }
        Ok(summaries)
    }

    /// The table that comes out of this pipeline.
    pub fn table(&self, pipeline: &Pipeline) -> Result<Table> {
        let produce = |sink: BlockSink<'_>| self.for_each(&|block| pipeline.apply(block), sink);
        Ok(collect_table(pipeline, self.rows.len(), produce)?.0)
    }
}
