//! Rows in f64, which transforms need so that `apply` can repeat them to the last bit.
//!
//! They are twice the table's size, so all but the first wait in a temporary file, where there is
//! room for one. They are visited a block at a time.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::OnceLock;

use crate::error::{Error, Result};
use crate::exec::Exec;

pub struct Exact {
    dims: usize,
    blocks: Vec<Block>,
    file: Scratch,
}

#[derive(Default)]
struct Block {
    rows: usize,
    /// Empty while they are in the file.
    cells: Vec<f64>,
    /// Its place in the file, if it has one.
    at: Option<u64>,
}

/// Made when it is first wanted.
#[derive(Default)]
struct Scratch(OnceLock<Option<File>>);

impl Exact {
    /// How many cells stay in memory.
    pub const HELD: usize = 1 << 21;
    const BLOCK: usize = 1 << 16;

    pub fn new(dims: usize) -> Self {
        Self { dims, blocks: Vec::new(), file: Scratch::default() }
    }

    pub fn push(&mut self, row: &[f64]) {
        let (number, rows) = (self.blocks.len(), Self::BLOCK.div_ceil(self.dims));
        if self.blocks.last().is_none_or(|last| last.rows == rows) {
            self.blocks.last_mut().into_iter().for_each(|full| self.file.put(full));
            let filed_before = (number * rows * self.dims).checked_sub(Self::HELD);
            let at = filed_before.map(|cells| (cells * size_of::<f64>()) as u64);
            self.blocks.push(Block { at, ..Block::default() });
        }
        if let Some(last) = self.blocks.last_mut() {
            last.cells.extend_from_slice(row);
            last.rows += 1;
        }
    }

    /// Visits each row with its place.
    pub fn each(&self, mut visit: impl FnMut(usize, &[f64]) -> Result<()>) -> Result<()> {
        let (mut places, mut read) = (0.., Vec::new());
        for block in &self.blocks {
            let is_filed = self.file.get(block, self.dims, &mut read)?;
            let rows = if is_filed { &read } else { &block.cells }.chunks(self.dims);
            rows.zip(&mut places).try_for_each(|(row, place)| visit(place, row))?;
        }
        Ok(())
    }

    /// Changes each row, on all threads, and keeps those for which `change` says so. Gives what it said.
    pub fn rewrite(
        &mut self,
        exec: &Exec,
        change: impl Fn(usize, &mut [f64]) -> Result<bool> + Sync,
    ) -> Result<Vec<bool>> {
        let (dims, file, mut end) = (self.dims, &self.file, 0);
        let blocks = self.blocks.iter_mut().map(|block| {
            end += block.rows;
            (end - block.rows, block)
        });
        let rewrite = |(first, block): (usize, &mut Block)| {
            let mut read = Vec::new();
            if file.get(block, dims, &mut read)? {
                block.cells = read;
            }
            let rows = (first..).zip(block.cells.chunks_mut(dims));
            let keeps = rows.map(|(place, row)| change(place, row)).collect::<Result<Vec<_>>>()?;
            keep_rows(&mut block.cells, dims, &keeps);
            block.rows = block.cells.len() / dims;
            file.put(block);
            Ok(keeps)
        };
        // Of several faults, the first is named, whichever thread met it.
        let parts = exec.map(blocks, |block| Ok(rewrite(block)))?;
        Ok(parts.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }

    /// Sums up each of these columns. A quarter of them are held at once.
    pub fn of_columns<T: Send>(
        &self,
        places: &[usize],
        exec: &Exec,
        summary: impl Fn(Vec<f64>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (len, mut summaries) = (self.blocks.iter().map(|block| block.rows).sum(), Vec::new());
        for some in places.chunks(self.dims.div_ceil(4)) {
            let mut columns: Vec<_> = some.iter().map(|_| Vec::with_capacity(len)).collect();
            self.each(|_, row| {
                columns.iter_mut().zip(some).for_each(|(column, &j)| column.push(row[j]));
                exec.check()
            })?;
            summaries.extend(exec.map(columns, |column| Ok(summary(column)))?);
        }
        Ok(summaries)
    }
}

impl Scratch {
    fn file(&self) -> Option<&File> {
        self.0.get_or_init(|| tempfile::tempfile().ok()).as_ref()
    }

    /// With no room in the file, the block stays in memory.
    fn put(&self, block: &mut Block) {
        if let Some(at) = block.at
            && let Some(file) = self.file()
            && file.write_all_at(bytemuck::cast_slice(&block.cells), at).is_ok()
        {
            block.cells = Vec::new();
        }
    }

    /// Reads the block's cells if they are in the file, and says whether they were.
    fn get(&self, block: &Block, dims: usize, cells: &mut Vec<f64>) -> Result<bool> {
        let at = block.at.filter(|_| block.cells.is_empty());
        let Some((at, file)) = at.and_then(|at| Some((at, self.file()?))) else { return Ok(false) };
        cells.resize(block.rows * dims, 0.0);
        let read = file.read_exact_at(bytemuck::cast_slice_mut(cells), at);
        read.map(|()| true)
            .map_err(|error| Error::failure(format!("cannot read a temporary file: {error}")))
    }
}

pub fn keep_rows<T: Copy>(cells: &mut Vec<T>, dims: usize, keeps: &[bool]) {
    let mut len = 0;
    for row in (0..keeps.len()).filter(|&row| keeps[row]) {
        if len != row {
            cells.copy_within(row * dims..(row + 1) * dims, len * dims);
        }
        len += 1;
    }
    cells.truncate(len * dims);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_in_the_file_are_changed_and_dropped_like_those_in_memory() {
        let (dims, exec) = (7, Exec::new(Some(2)).unwrap());
        let (len, mut exact) = (3 * Exact::HELD / 2 / dims, Exact::new(dims));
        let row = |i: usize| (0..dims).map(|j| (i * dims + j) as f64).collect::<Vec<_>>();
        (0..len).for_each(|i| exact.push(&row(i)));
        assert!(exact.blocks.iter().any(|block| block.cells.is_empty()));

        // Whole blocks go, both held and filed.
        let is_kept = |i: usize| !i.is_multiple_of(3) && i % 100_000 > 30_000;
        let negate = |i: usize, row: &mut [f64]| {
            row[2] = -row[2];
            Ok(is_kept(i))
        };
        assert!(exact.rewrite(&exec, negate).unwrap().into_iter().eq((0..len).map(is_kept)));
        let kept: Vec<_> = (0..len).filter(|&i| is_kept(i)).collect();
        let column = |j: usize, sign: f64| kept.iter().map(|&i| sign * row(i)[j]).collect();
        let expected: [Vec<f64>; 3] = [column(6, 1.0), column(2, -1.0), column(0, 1.0)];
        assert!(exact.of_columns(&[6, 2, 0], &exec, |column| column).unwrap() == expected);

        let fail = |i: usize, _: &mut [f64]| match i < 100_000 {
            true => Ok(true),
            false => Err(Error::input(i.to_string())),
        };
        assert_eq!(exact.rewrite(&exec, fail).unwrap_err().to_string(), "100000");
    }
}
