//! One whole row, with every cell beside what is usual in its column.

use std::collections::HashMap;

use super::sample::random_rows;
use crate::data::Dataset;
use crate::job::Job;
use crate::model::TableScorer;
use crate::pipeline::ColumnRole;
use crate::table::{FileRow, Table, TableRow};
use crate::text::{printable, to_precision};

/// The percentage of a column's values that its usual range holds. The rest lie half on each side.
pub const USUAL_PERCENT: usize = 90;

/// A row of the table, as the file has it.
pub struct WholeRow {
    pub file_row: FileRow,
    /// The indices of the findings that it is a member of.
    pub member_of: Vec<usize>,
    /// In the order of the file's columns.
    pub cells: Vec<RowCell>,
}

pub struct RowCell {
    pub column: String,
    /// It is printable, but for the line breaks that the file had in it.
    pub text: String,
    /// Only a searched column has one.
    pub usual: Option<UsualRange>,
}

/// Where most of a column's values lie.
pub struct UsualRange {
    pub in_words: String,
    /// "high" or "low", if the row's value is outside the range.
    pub departure: Option<&'static str>,
}

impl WholeRow {
    /// Any row of the job's table. Its memberships are of the findings of `method`.
    pub fn new(job: &Job, method: &str, row: TableRow) -> Self {
        let data = job.data();
        let file_row = data.table.file_row(row);
        let table = data.before_transforms();
        let sample = table.select(&random_rows(table));
        let searched: HashMap<&str, usize> =
            data.columns().iter().map(String::as_str).zip(0..).collect();

        let mut cells = Vec::new();
        let text_cell = |column: &str, text: &str| {
            let lines: Vec<_> = text.lines().map(|line| line.replace('\t', " ")).collect();
            let lines: Vec<_> = lines.iter().map(|line| printable(line)).collect();
            RowCell { column: printable(column), text: lines.join("\n"), usual: None }
        };
        if let Some(labels) = &data.labels
            && data.carried.with_role(ColumnRole::Label).is_none()
        {
            cells.push(text_cell("label", &labels.names[labels.of_row[row.0] as usize]));
        }
        for (name, role) in job.result_of(&[]).column_roles() {
            cells.push(if let Some(column) = data.carried.named(name) {
                text_cell(name, data.carried.cell(column, file_row))
            } else if let Some(&column) = searched.get(name) {
                number_cell(data, &sample, row, column)
            } else {
                text_cell(name, &format!("(not kept: {role})"))
            });
        }
        Self { file_row, member_of: memberships(job, method, row), cells }
    }
}

/// A searched cell. Its column's usual range is taken from `sample`.
fn number_cell(data: &Dataset, sample: &Table, row: TableRow, column: usize) -> RowCell {
    let table = data.before_transforms();
    let stored = table.store.row(row.0)[column];
    let mut values = sample.store.column(column);
    values.sort_unstable_by(f32::total_cmp);
    let outside = values.len() * (100 - USUAL_PERCENT) / 200;
    let ends = [values[outside], values[values.len() - 1 - outside]];
    let [low, high] = ends.map(|end| table.frame.shortest_value(end, column));
    // A tenth of the range gives the ends about three digits that differ. Whole numbers stay whole.
    let is_whole = low.fract() == 0.0 && high.fract() == 0.0;
    let spread = if is_whole { (high - low).max(100.0) } else { high - low };
    let written = |value: f64| to_precision(value, spread / 10.0);

    let is_filled = data.is_filled(row, column);
    let value = table.frame.shortest_value(stored, column);
    let text = if is_filled {
        "(missing)".into()
    } else if value == 0.0 || (1e-6..1e15).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    };
    let departure = match stored {
        _ if is_filled => None,
        _ if stored < ends[0] => Some("low"),
        _ if stored > ends[1] => Some("high"),
        _ => None,
    };
    let in_words =
        if low == high { written(low) } else { format!("{} to {}", written(low), written(high)) };
    let column = printable(&data.columns()[column]);
    RowCell { column, text, usual: Some(UsualRange { in_words, departure }) }
}

fn memberships(job: &Job, method: &str, row: TableRow) -> Vec<usize> {
    let findings = job.method(method).map_or(&[][..], |method| &method.assessment().findings);
    let scores = findings.iter().map(|found| &found.finding.direction.score);
    let scores = TableScorer::new(scores, &job.data().table).block(row.0..row.0 + 1);
    (0..findings.len()).filter(|&k| findings[k].finding.is_member(scores[(0, k)])).collect()
}
