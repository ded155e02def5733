//! All the groups that `auto` has found so far.

use std::sync::{Arc, OnceLock};

use faer::{Mat, MatRef};

use super::entry::Entry;
use super::graph::Community;
use super::measure::Measurer;
use super::nodes::GraphNodes;
use crate::error::Result;
use crate::judge::FewColumns;
use crate::linalg::products::columns;
use crate::methods::context::Context;
use crate::methods::loadings::Loadings;
use crate::methods::projection::{Projection, correlation, polish};
use crate::methods::truncated::FittedGroup;
use crate::model::Verdict;
use crate::table::TableRow;
use crate::tuning::MERGE_COSINE;

/// Directions are measured in chunks with about this many scores, which limits the memory in use.
const SCORES_PER_CHUNK: usize = 4_000_000;

/// The entries in the order in which they were found. Everything is shared, because the pool is
/// copied at every step.
#[derive(Clone)]
pub struct Pool {
    pub graph: GraphNodes,
    pub loadings: Arc<Loadings>,
    /// The rows on which the entries' members are compared.
    pub compared_rows: Arc<[TableRow]>,
    entries: Vec<Arc<Entry>>,
    /// What `remainder` has said of these entries, if it has been asked.
    pub has_further_structure: Arc<OnceLock<bool>>,
}

impl Pool {
    /// An empty pool, with all that is needed to measure entries.
    pub fn new(graph: GraphNodes, loadings: Arc<Loadings>, compared_rows: Vec<TableRow>) -> Self {
        Self {
            graph,
            loadings,
            compared_rows: compared_rows.into(),
            entries: Vec::new(),
            has_further_structure: Arc::default(),
        }
    }

    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.entries
    }

    fn extend(&mut self, entries: impl IntoIterator<Item = Entry>) {
        self.entries.extend(entries.into_iter().map(Arc::new));
        self.has_further_structure = Arc::default();
    }

    /// Measures the unit columns of `directions`, before and after polishing.
    pub fn add_directions(
        &mut self,
        directions: MatRef<'_, f32>,
        context: &Context<'_>,
    ) -> Result<()> {
        let finite: Vec<_> =
            (0..directions.ncols()).filter(|&j| directions.col(j).is_all_finite()).collect();
        for chunk in finite.chunks(chunk_len(context)) {
            let mut unpolished = Projection::on_each(columns(directions, chunk).as_ref(), context)?;
            for projection in &mut unpolished {
                projection.skew_to_the_right();
            }
            // Polishing assumes that there is a group. Where there is none, it only distorts the
            // direction, so its tails are left out.
            let polished = polish(&unpolished, context)?;
            let first_polished = self.entries.len();
            self.measure(polished, false, context)?;
            unpolished.retain(|projection| {
                !self.entries[first_polished..].iter().any(|entry| {
                    entry.verdict.is_clear_cut()
                        && correlation(&entry.vector, &projection.vector).abs()
                            > f64::from(MERGE_COSINE)
                })
            });
            self.measure(unpolished, true, context)?;
        }
        Ok(())
    }

    /// Adds the groups that the graph proposes.
    pub fn add_communities(
        &mut self,
        communities: &[Community],
        context: &Context<'_>,
    ) -> Result<()> {
        let entries = self.measure_communities(communities, context)?;
        self.extend(entries);
        Ok(())
    }

    /// The entries for those of the communities that a flat boundary can cut off.
    pub fn measure_communities(
        &self,
        communities: &[Community],
        context: &Context<'_>,
    ) -> Result<Vec<Entry>> {
        let mut measured = Vec::new();
        let finite: Vec<_> =
            communities.iter().filter(|own| own.direction.iter().all(|x| x.is_finite())).collect();
        for chunk in finite.chunks(chunk_len(context)) {
            let rank = chunk[0].direction.len();
            let directions = Mat::from_fn(rank, chunk.len(), |i, j| chunk[j].direction[i]);
            let projections = Projection::on_each(directions.as_ref(), context)?;
            let leverages = context.prepared.leverages(rank, context.exec)?;
            let measurer = self.measurer(&leverages, context)?;
            let entries =
                context.exec.map(projections.iter().zip(chunk), |(projection, community)| {
                    Ok(measurer.of_community(projection, community))
                })?;
            measured.extend(entries.into_iter().flatten());
        }
        Ok(measured)
    }

    /// Adds the groups of the truncated ascent that are proved, or more than the columns' shapes and
    /// correlations give. One that differs in many columns is left to the components.
    pub fn add_column_groups(
        &mut self,
        groups: Vec<FittedGroup>,
        context: &Context<'_>,
    ) -> Result<()> {
        for FittedGroup { few, cut, has_more_columns } in groups {
            let is_news = few.choice.is_beyond_columns() && !has_more_columns;
            let entry = self.measure_on_columns(few, cut, context)?;
            if entry.verdict.is_clear_cut() || (is_news && entry.verdict != Verdict::Noise) {
                self.extend([entry]);
            }
        }
        Ok(())
    }

    /// The entry for the rows above `cut` of a score on few columns.
    pub fn measure_on_columns(
        &self,
        few: FewColumns,
        cut: f64,
        context: &Context<'_>,
    ) -> Result<Entry> {
        let own = context.prepared.on_columns(&few.score.columns(), context.table, context.exec)?;
        let leverages = own.leverages(own.rank(), context.exec)?;
        self.measurer(&leverages, context)?.of_few_columns(few, cut, &own)
    }

    /// Adds the groups that these projections show, and their tails if `with_tails` is set. They must
    /// all be of one rank.
    fn measure(
        &mut self,
        projections: Vec<Projection>,
        with_tails: bool,
        context: &Context<'_>,
    ) -> Result<()> {
        let Some(first) = projections.first() else { return Ok(()) };
        let leverages = context.prepared.leverages(first.vector.len(), context.exec)?;
        let measurer = self.measurer(&leverages, context)?;
        let entries =
            context.exec.map(projections, |own| Ok(measurer.of_direction(own, with_tails)))?;
        self.extend(entries.into_iter().flatten());
        Ok(())
    }

    fn measurer<'a>(
        &'a self,
        leverages: &'a [f32],
        context: &'a Context<'a>,
    ) -> Result<Measurer<'a>> {
        let twin = context.facts.twin(context.table, context.exec)?;
        Ok(Measurer {
            graph: &self.graph,
            twin,
            loadings: &self.loadings,
            compared_rows: &self.compared_rows,
            leverages,
            context,
        })
    }
}

fn chunk_len(context: &Context<'_>) -> usize {
    (SCORES_PER_CHUNK / context.prepared.rows.len()).max(2)
}
