//! Goes through a file's rows in blocks.

use std::sync::Arc;

use super::block::Block;
use super::filter::Filter;
use super::picked::Picking;
use super::picker::Picker;
use super::sheet::{Row, Sheet};
use super::text_column::TextColumn;
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::Matrix;
use crate::table::FileRow;

/// What to read of each row. Columns are given by their positions in the file.
pub struct Selection<'a> {
    /// The columns to read as numbers, in the order wanted. There may be none.
    pub numeric: &'a [usize],
    /// Those of them in which `true` and `false` stand for 1 and 0.
    pub booleans: &'a [usize],
    /// The columns to read as text.
    pub text: &'a [usize],
    /// A row that fails one of these conditions of `data.where` has no numbers.
    pub conditions: &'a [String],
    pub missing_words: &'a [String],
}

/// Hands `visit` all rows in order, several blocks at a time so that it can work on them in
/// parallel. Returns how many lines among the rows were no rows.
pub fn for_each_batch(
    sheet: &Sheet,
    selection: &Selection<'_>,
    exec: &Exec,
    visit: &mut dyn FnMut(Vec<Block>) -> Result<()>,
) -> Result<usize> {
    let filter = Filter::new(selection.conditions, sheet)?;
    let picker = Picker::new(selection.numeric.to_vec(), &sheet.names, selection.missing_words)
        .with_flags(selection.booleans.to_vec());
    let numbers = |given: &dyn Row, row: &mut Vec<f64>| {
        Ok(filter.passes(given) && picker.pick(given, row).map(|_| true)?)
    };
    let text_names: Arc<[String]> =
        selection.text.iter().map(|&column| sheet.names[column].clone()).collect();
    let empty = || Block {
        file_rows: Vec::new(),
        text: vec![TextColumn::default(); selection.text.len()],
        text_names: Arc::clone(&text_names),
        has_numbers: Vec::new(),
        numbers: Matrix::with_capacity(0, selection.numeric.len()),
    };
    let mut block = empty();
    let mut failure = None;
    let read =
        Picking { numbers: &numbers, carried: selection.text }.each(sheet, exec, &mut |row| {
            block.file_rows.push(FileRow(row.place));
            block.has_numbers.push(row.numbers.is_some());
            if let Some(numbers) = row.numbers {
                block.numbers.push(numbers);
            }
            for (column, cell) in block.text.iter_mut().zip(row.cells()) {
                column.push(cell);
            }
            if block.file_rows.len() == 1000 {
                let visited = visit(vec![std::mem::replace(&mut block, empty())]);
                failure = visited.clone().err();
                return visited;
            }
            Ok(())
        });
    let non_rows = failure.map_or(read, Err)?;
    visit(vec![block])?;
    Ok(non_rows)
}
