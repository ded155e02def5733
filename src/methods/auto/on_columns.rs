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

        let with_columns = table.correlations(&exact_scores, exec)?;
        let source = Source {
            weights: &few.score.weights,
            rank: own.rank(),
            largest_correlation: with_columns.into_iter().map(f64::abs).fold(0.0, f64::max),
            // The graph is blind to a few columns among thousands, so their ranks speak for them.
            least_proof: few.choice.proof(),
        };
        let mut entry = self.entry_from(source, &projection, classified, None);
        entry.is_beyond_columns |= few.choice.is_beyond_columns();
        let is_spanned = dot(&entry.vector, &entry.vector) >= SPANNED_SHARE;
        entry.on_columns = Some(OnColumns { few, scores: (!is_spanned).then_some(standardised) });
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
