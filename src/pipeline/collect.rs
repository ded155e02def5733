//! Rounds the blocks that come out of a pipeline to f32, and collects them in a table.

use std::sync::Arc;

use super::steps::Pipeline;
use crate::error::Result;
use crate::exec::vectorised;
use crate::linalg::Matrix;
use crate::read::Block;
use crate::table::{Frame, Table, too_large};
use crate::text::quoted;

/// Is handed blocks in the order of their rows.
pub type BlockSink<'a> = &'a mut dyn FnMut(Block) -> Result<()>;

/// A table of all the blocks that `produce` hands to its sink, and what `produce` returns. The
/// blocks must have been through `pipeline`. `expected_rows` only reserves memory.
pub fn collect_table<T>(
    pipeline: &Pipeline,
    expected_rows: usize,
    produce: impl FnOnce(BlockSink<'_>) -> Result<T>,
) -> Result<(Table, T)> {
    // The first blocks wait until they have enough rows to fit a frame to.
    let mut waiting = Vec::new();
    let mut waiting_rows = 0;
    let mut table = None;
    let produced = produce(&mut |block| {
        if let Some(table) = &mut table {
            return append(table, &block, pipeline);
        }
        waiting_rows += block.numbers.len();
        if block.numbers.len() > 0 {
            waiting.push(block);
        }
        if waiting_rows >= Frame::FITTED_ROWS {
            table = Some(table_of(&std::mem::take(&mut waiting), pipeline, expected_rows)?);
        }
        Ok(())
    })?;
    let mut table = match table {
        Some(table) => table,
        None => table_of(&waiting, pipeline, waiting_rows)?,
    };
    table.store.shrink_to_fit();
    Ok((table, produced))
}

/// A table of these blocks, with room for `capacity` rows. It is in the pipeline's frame or, if
/// that has none yet, in one that is fitted to them.
pub fn table_of(blocks: &[Block], pipeline: &Pipeline, capacity: usize) -> Result<Table> {
    let dims = pipeline.outputs().len();
    let frame = match &pipeline.frame {
        Some(frame) => frame.clone(),
        None => Frame::fit(blocks.iter().flat_map(|block| block.numbers.iter()), dims),
    };
    let store = Matrix::with_capacity(capacity, dims).into();
    let mut table = Table { store, frame, file_rows: Arc::default() };
    for block in blocks {
        append(&mut table, block, pipeline)?;
    }
    Ok(table)
}

fn append(table: &mut Table, block: &Block, pipeline: &Pipeline) -> Result<()> {
    let stored = table.frame.narrow(&block.numbers);
    let first_new = table.file_rows.len();
    Arc::make_mut(&mut table.file_rows).extend(block.numeric_file_rows());
    if let Some(cell) = first_infinite(stored.as_slice()) {
        let (row, column) = (cell / stored.dims(), cell % stored.dims());
        return Err(too_large(block.numbers.as_slice()[cell])
            .at(format!("column {}", quoted(&pipeline.outputs()[column])))
            .at(table.file_rows[first_new + row]));
    }
    table.store.append(&stored);
    Ok(())
}

fn first_infinite(values: &[f32]) -> Option<usize> {
    // A loop with no early exit can use vector instructions, and nearly always finds nothing.
    let has_any = vectorised(
        #[inline(always)]
        || values.iter().fold(false, |any, value| any | value.is_infinite()),
    );
    if has_any { values.iter().position(|value| value.is_infinite()) } else { None }
}
