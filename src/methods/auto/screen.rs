//! Ranks the directions of a tall table on its sample, so that only the best are measured on all rows.
//!
//! The ascents give about two hundred directions, and most repeat another or show nothing. They were
//! found in the sample, so the sample can tell which.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use faer::{ColRef, Mat, MatRef};

use super::nodes::GraphNodes;
use super::pool::Pool;
use super::ranking::{SHORTLIST, rank};
use super::sample::SearchSample;
use crate::error::Result;
use crate::judge::TableFacts;
use crate::methods::context::Context;
use crate::prepare::Prepared;
use crate::table::{Table, TableRow};
use crate::tuning::{MIN_ROWS_PER_SCREENED_ROW, NOISY_WINNERS, SPARE_WINNERS};

#[derive(Clone)]
pub struct Screen {
    sample: Arc<SampleAsTable>,
    /// Its entries are measured on the sample, and their directions are among the sample's components.
    pub pool: Pool,
    /// The directions that have been given as winners.
    winners: Vec<Vec<f32>>,
}

struct SampleAsTable {
    table: Table,
    prepared: Prepared,
    facts: TableFacts,
}

impl SampleAsTable {
    fn context<'a>(&'a self, whole: &Context<'a>) -> Context<'a> {
        let Self { table, prepared, facts } = self;
        Context { table, prepared, facts, examples: &[], unseen: None, ..*whole }
    }
}

impl Screen {
    /// Returns `None` if the table is not tall enough for a screen to pay. `whole` is the pool of all rows.
    pub fn new(sample: &SearchSample, whole: &Pool, context: &Context<'_>) -> Option<Self> {
        let len = sample.table_rows.len();
        if context.table.len() < MIN_ROWS_PER_SCREENED_ROW * len {
            return None;
        }
        let prepared = sample.prepared(context.prepared)?;
        let table = context.table.select(&sample.table_rows);

        let places: HashMap<_, _> = sample.table_rows.iter().map(|row| row.0).zip(0..).collect();
        // The row that stands for a block of identical rows may be outside the sample, but a copy is in it.
        let place_of_copy = |row: TableRow| {
            let values = context.table.store.row(row.0);
            (0..len).find(|&place| table.store.row(place) == values).unwrap_or(0)
        };
        let place = |&row: &TableRow| {
            TableRow(places.get(&row.0).copied().unwrap_or_else(|| place_of_copy(row)))
        };
        let graph = GraphNodes {
            table_rows: whole.graph.table_rows.iter().map(place).collect(),
            scorer: Arc::clone(&whole.graph.scorer),
        };
        let pool = Pool::new(graph, Arc::clone(&whole.loadings), (0..len).map(TableRow).collect());
        let facts = context.facts.for_sample(&table);
        let sample = SampleAsTable { table, prepared, facts }.into();
        Some(Self { sample, pool, winners: Vec::new() })
    }

    /// Measures unit directions among the sample's components, on the sample alone.
    pub fn add(&mut self, directions: MatRef<'_, f32>, context: &Context<'_>) -> Result<()> {
        self.pool.add_directions(directions, &self.sample.context(context))
    }

    /// The directions that would now be findings of the sample, and were not before. There is a matrix
    /// for each rank. The best noise is among them, since more rows may prove it.
    pub fn new_winners(&mut self, context: &Context<'_>) -> Vec<Mat<f32>> {
        let findings = context.settings.findings;
        let list = rank(&self.pool, findings.distinct, &self.sample.context(context));
        let (news, noise): (Vec<_>, Vec<_>) = list.into_iter().partition(|own| own.is_news);
        let winners = news.iter().take(findings.count.max(SHORTLIST) + SPARE_WINNERS);

        let mut by_rank = BTreeMap::new();
        for winner in winners.chain(noise.iter().take(NOISY_WINNERS)) {
            let vector = &winner.entry.vector;
            if !self.winners.contains(vector) {
                self.winners.push(vector.clone());
                let directions = by_rank.entry(vector.len());
                let directions = directions.or_insert_with(|| Mat::zeros(vector.len(), 0));
                directions.push_col(ColRef::from_slice(vector));
            }
        }
        by_rank.into_values().collect()
    }
}
