//! The rows that are odd by themselves, each with the cell that is most to blame.

use crate::data::Dataset;
use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::linalg::block_len;
use crate::model::{OddCell, OutlierScorer};
use crate::pipeline::Pipeline;
use crate::table::{FileRow, TableRow};
use crate::text::excerpt;

/// Scoring a row takes long enough that even a small table is worth sharing among the threads.
const ROWS_PER_TASK: usize = 512;

/// A row whose `outlier_score` is above the scorer's threshold.
#[derive(Clone, Debug, PartialEq)]
pub struct Suspect {
    pub row: FileRow,
    /// Its cells in the columns that name the rows.
    pub ids: Vec<String>,
    pub score: f64,
    /// The searched column that is most to blame.
    pub column: usize,
    /// What it has there, and what rows like it have, in the file's units. Both are NaN if its cell
    /// was missing.
    pub value: f64,
    pub expected: f64,
    /// The beginning of its text, if it is an embedding of one.
    pub text: Option<String>,
}

/// The suspects among some rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Suspects {
    /// Worst first, once [`sort`](Self::sort) has been called.
    pub rows: Vec<Suspect>,
    /// How many rows were scored.
    pub among: usize,
    /// The names of the columns that name the rows.
    pub id_names: Vec<String>,
}

impl Suspect {
    /// `searched` is the row as it is scored, and `as_read` gives a cell of it as the file has it.
    pub fn new(
        (row, ids): (FileRow, Vec<String>),
        searched: &[f64],
        as_read: impl Fn(usize) -> f64,
        scorer: &OutlierScorer,
        pipeline: &Pipeline,
    ) -> Self {
        let OddCell { column, expected } = scorer.odd_cell(searched);
        let value = as_read(column);
        let expected = pipeline.value_after_change(column, value, expected - searched[column]);
        Self { row, ids, score: scorer.score(searched), column, value, expected, text: None }
    }
}

impl Suspects {
    /// The suspects among the rows of the table.
    pub fn of_table(scorer: &OutlierScorer, data: &Dataset, exec: &Exec) -> Result<Self> {
        let table = &data.table;
        let id_columns = data.carried.id_columns();
        let texts = data.texts();
        let suspect = |row: TableRow| {
            let file_row = table.file_row(row);
            let ids = id_columns.iter().map(|column| data.carried.cell(column, file_row).into());
            let as_read = |column: usize| {
                let before = data.before_transforms();
                let value = before.frame.shortest_value(before.store.row(row.0)[column], column);
                if data.is_filled(row, column) { f64::NAN } else { value }
            };
            let text = texts.map(|texts| excerpt(data.carried.cell(texts, file_row)));
            let named = (file_row, ids.collect());
            Suspect {
                text,
                ..Suspect::new(named, &table.row(row), as_read, scorer, &data.pipeline)
            }
        };
        let exec = exec.doing("looking for suspect rows");
        let parts = exec
            .map(blocks(0..table.len(), block_len(table.dims()).min(ROWS_PER_TASK)), |rows| {
                Ok(scorer.suspects(table, rows).into_iter().map(suspect).collect::<Vec<_>>())
            })?;
        let id_names = id_columns.iter().map(|column| column.name.clone()).collect();
        let mut suspects = Self { rows: parts.concat(), among: table.len(), id_names };
        suspects.sort();
        Ok(suspects)
    }

    pub fn sort(&mut self) {
        self.rows.sort_by(|a, b| b.score.total_cmp(&a.score));
    }
}
