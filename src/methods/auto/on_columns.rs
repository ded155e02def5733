//! Makes an entry of a score on a few of the file's columns, which need not lie among the components.

use super::entry::{Entry, OnColumns};
use super::measure::{Measurer, Source};
use crate::error::Result;
use crate::judge::{Classifier, FewColumns, Score};
use crate::linalg::products::{add_product, column, dot, narrowed};
use crate::linalg::sum_blocks;
use crate::methods::column_sample::standardise;
use crate::methods::context::Context;
use crate::methods::projection::Projection;
use crate::prepare::Prepared;
use crate::tuning::{GRAPH_RANK, MAX_SHARE_ON_GRAPH, MIN_INTEREST};

/// The components span a score if they hold this share of its variance. The rest is rounding.
const SPANNED_SHARE: f64 = 0.9995;

impl Measurer<'_> {
    /// The entry for the rows above `cut`. `own` are the rows in the score's columns alone, and the
    /// measurer's leverages are theirs.
    pub fn of_few_columns(self, few: FewColumns, cut: f64, own: &Prepared) -> Result<Entry> {
        let Context { table, exec, .. } = *self.context;
        let exact_scores = few.score.of_table(table, exec)?;
        let scores: Vec<_> = exact_scores.iter().map(|&score| score as f32).collect();
        let mut standardised = scores.clone();
        standardise(&mut standardised, 0.0);
        let projection = Projection {
            vector: correlations_with_components(&standardised, self.context)?,
            distribution: self.context.classifier().distribution(&scores),
            scores,
        };

        let score = Score {
            of_rows: &projection.scores,
            distribution: &projection.distribution,
            weights: &few.score.weights,
            rank: own.rank(),
            leverages: self.leverages,
            choice: Some(few.choice),
        };
        let classifier = Classifier { whitened: own, ..self.context.classifier() };
        let classified = classifier.classify(score, Some(projection.distribution.z_score(cut)));

        let with_columns = table.correlations(&[&exact_scores], exec)?.concat();
        // A real table has many tails that share a few columns, and the graph is their best judge.
        // Only where it cannot see the score do the ranks speak for it.
        let on_graph = &projection.vector[..projection.vector.len().min(GRAPH_RANK)];
        let is_hidden = dot(on_graph, on_graph) < MAX_SHARE_ON_GRAPH;
        let source = Source {
            weights: &few.score.weights,
            rank: own.rank(),
            largest_correlation: with_columns.into_iter().map(f64::abs).fold(0.0, f64::max),
            least_proof: if is_hidden { few.choice.proof() } else { 0.0 },
        };
        let mut entry = self.entry_from(source, &projection, classified, None);
        if few.choice.is_beyond_columns() {
            // It is worth a place in the list, if better findings leave one.
            entry.is_beyond_columns = true;
            entry.interest = entry.interest.max(MIN_INTEREST);
        }
        let is_spanned = dot(&entry.vector, &entry.vector) >= SPANNED_SHARE;
        entry.on_columns = Some(OnColumns {
            few,
            rank: own.rank(),
            scores: (!is_spanned).then_some(standardised),
        });
        Ok(entry)
    }
}

fn correlations_with_components(standardised: &[f32], context: &Context<'_>) -> Result<Vec<f32>> {
    let rows = &context.prepared.rows;
    let sums = sum_blocks(rows, (rows.dims(), 1), context.exec, |range, block, sum| {
        add_product(sum.as_mut(), block.transpose(), column(&standardised[range]));
    })?;
    Ok(narrowed((sums / rows.len() as f64).as_ref()).col_as_slice(0).to_vec())
}
