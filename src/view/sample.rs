//! A sample of the table that is small enough for the dashboard to project in every frame.

use std::sync::Arc;

use rand::seq::index;

use crate::error::Result;
use crate::exec::{Exec, stream};
use crate::explain::most_extreme;
use crate::job::{AssessedFinding, Job};
use crate::model::LinearScore;
use crate::table::{Table, TableRow};

/// More rows than this only blot the cloud at 80 × 24, and cost a slow link frames.
const MOST_ROWS: usize = 800;
/// A wide table gives fewer rows, so that scoring them takes a few milliseconds.
const MOST_CELLS: usize = 4_000_000;
const FEWEST_ROWS: usize = 200;
/// A group that would have fewer rows than this in the sample has as many added, so that it shows.
const FEWEST_MEMBERS: usize = 12;
/// Only this many findings have members added, since each takes a pass over the table.
const MOST_FINDINGS: usize = 10;

/// Some rows of the searched table.
pub struct RowSample {
    rows: Vec<TableRow>,
    table: Table,
    /// Each row's label group.
    pub label_groups: Vec<usize>,
}

impl RowSample {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Each row's score, as the table itself would give it.
    pub fn scores(&self, score: &LinearScore) -> Vec<f64> {
        let score = score.in_frame(&self.table.frame);
        (0..self.len()).map(|row| score.of(&self.table.store.row(row))).collect()
    }

    /// A column's values, up to a shift and a positive scale.
    pub fn column(&self, column: usize) -> Vec<f64> {
        self.table.store.column(column).into_iter().map(f64::from).collect()
    }

    pub fn dims(&self) -> usize {
        self.table.dims()
    }
}

/// Random rows of the table in rising order, or all of a small one. They are the same every time.
pub fn random_rows(table: &Table) -> Vec<TableRow> {
    let count = (MOST_CELLS / table.dims()).clamp(FEWEST_ROWS, MOST_ROWS).min(table.len());
    let drawn = index::sample(&mut stream(0, "rows shown", 0), table.len(), count);
    let mut rows: Vec<_> = drawn.iter().map(TableRow).collect();
    rows.sort_unstable();
    rows
}

/// The sample that was last sent, with the findings whose members it was drawn for.
#[derive(Default)]
pub struct SampleCache(Option<(Arc<RowSample>, Arc<[AssessedFinding]>)>);

impl SampleCache {
    /// Random rows and, once `method` has stopped, members of its small groups. While those rows
    /// stay the same, so does the pointer.
    pub fn get(&mut self, job: &Job, method: &str, exec: &Exec) -> Result<Arc<RowSample>> {
        let stopped = job.method(method).filter(|method| !method.is_running());
        let findings = stopped.map(|method| Arc::clone(&method.assessment().findings));
        let findings = findings.unwrap_or_default();
        if let Some((sample, known)) = &self.0
            && (findings.is_empty() || Arc::ptr_eq(known, &findings))
        {
            return Ok(Arc::clone(sample));
        }

        let table = &job.data().table;
        let mut rows = random_rows(table);
        let drawn = rows.len();
        for AssessedFinding { finding, .. } in findings.iter().take(MOST_FINDINGS) {
            let is_rare = finding.size * drawn < FEWEST_MEMBERS * table.len();
            if is_rare && finding.size > 0 && drawn < table.len() {
                let scores = finding.direction.score.of_table(table, exec)?;
                let members = most_extreme(finding, &scores, finding.size);
                rows.extend(members.iter().step_by(finding.size.div_ceil(FEWEST_MEMBERS)));
            }
        }
        rows.sort_unstable();
        rows.dedup();

        let sample = match self.0.take() {
            Some((known, _)) if known.rows == rows => known,
            _ => Arc::new(RowSample {
                table: table.select(&rows),
                label_groups: rows.iter().map(|row| job.label_groups().of_row(row.0)).collect(),
                rows,
            }),
        };
        self.0 = Some((Arc::clone(&sample), findings));
        Ok(sample)
    }
}
