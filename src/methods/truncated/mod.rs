//! `truncated`: finds a group that differs in a few of very many columns.
//!
//! The columns are `cleaned` of common factors and long tails. Many starts `climb` among them, each
//! keeping a few weights. The best become a `group` of members and columns, to which `fit` gives a
//! score on the file's own columns. docs/methods.md gives the reasons.

mod cleaned;
mod climb;
mod fit;
mod group;
mod search;
pub(super) mod settings;

use rand::seq::index;

use super::column_sample::ColumnSample;
use super::context::Context;
use super::method::{Method, all_or_nothing};
use super::status::Status;
use crate::error::Result;
use crate::judge::Candidate;
use crate::linalg::products::normalise;
use crate::model::Stop;
use crate::table::TableRow;
pub(super) use fit::{FittedGroup, best_cut};
pub(super) use search::ColumnSearch;

#[derive(Clone)]
pub struct Truncated {
    search: ColumnSearch,
    /// The leading start, as a direction among the standardised columns.
    leader: Option<Vec<f32>>,
}

impl Truncated {
    pub fn start(context: &Context<'_>) -> Result<Self> {
        let len = context.table.len();
        let size = len.min(ColumnSample::capacity(context.table));
        let mut rows: Vec<_> =
            index::sample(&mut context.stream("rows", 0), len, size).iter().map(TableRow).collect();
        rows.sort_unstable();
        let sample = ColumnSample::new(&rows, context.table, context.exec)?;
        Ok(Self { search: ColumnSearch::new(sample.into(), context.exec)?, leader: None })
    }
}

impl Method for Truncated {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        all_or_nothing(self, |Self { search, leader }| {
            search.step(context.settings.truncated, context.exec)?;
            *leader = search.leader().map(|start| {
                let mut vector = vec![0.0; context.table.dims()];
                for &(column, weight) in &start.terms {
                    vector[column] = weight as f32;
                }
                normalise(&mut vector);
                vector
            });
            Ok(())
        })
    }

    fn stop(&self, context: &Context<'_>) -> Option<Stop> {
        self.search.stop(context.settings.truncated)
    }

    fn remaining(&self, context: &Context<'_>) -> usize {
        self.search.remaining(context.settings.truncated)
    }

    fn status(&self) -> Status<'_> {
        let leader = self.search.leader();
        Status {
            phase: 1,
            leader: self.leader.as_deref(),
            index: leader.map(|leader| leader.index),
            gradient: leader.map(|leader| leader.change),
            columns: leader.map_or(&[], |leader| &leader.terms),
            ..Status::default()
        }
    }

    fn directions(&self, count: usize, context: &Context<'_>) -> Result<Vec<Candidate>> {
        let (_, factors) = context.prepared.standard_units();
        let candidate = |FittedGroup { few, cut, .. }| {
            let standardised = |(weight, &factor): (&f64, &f64)| {
                if factor > 0.0 { (weight / factor) as f32 } else { 0.0 }
            };
            let mut vector: Vec<_> =
                few.score.weights.iter().zip(&factors).map(standardised).collect();
            normalise(&mut vector);
            let margin = few.choice.margin();
            Candidate { cut: Some(cut), few: Some(few), ..Candidate::new(vector, "margin", margin) }
        };
        // Some groups may turn out to have nearly the same score.
        let groups = self.search.groups(2 * count, context.settings.truncated, context.exec)?;
        context.distinct(groups.into_iter().map(candidate).collect(), count)
    }
}
