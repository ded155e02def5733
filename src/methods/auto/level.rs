//! The ascents of `auto` at one rank: where they start, and what they hand on.

use std::sync::Arc;

use faer::{ColRef, Mat};

use super::plan::AscentPlan;
use super::sample::{by_falling_norm, evenly_spaced};
use super::spectral::{moment_directions, skew_direction};
use crate::error::Result;
use crate::judge::{ScoreDistribution, best_split};
use crate::linalg::Matrix;
use crate::linalg::products::{column, dot, product};
use crate::methods::ascent::guide::Guide;
use crate::methods::ascent::run::AscentRun;
use crate::methods::context::Context;
use crate::methods::mixture::MixtureFit;

/// This many of a guided ascent's best directions are fitted as mixtures, for this many steps. More
/// steps gained nothing on planted groups.
const MIXTURES: usize = 2;
const MIXTURE_STEPS: usize = 8;

/// What all ascents at one rank share.
#[derive(Clone)]
pub struct RankLevel {
    /// The leading components of the sample.
    rows: Arc<Matrix>,
    /// The directions that the moments of those rows suggest. Every ascent starts from them too.
    moment_directions: Mat<f32>,
}

impl RankLevel {
    pub fn new(rows: Arc<Matrix>, context: &Context<'_>) -> Result<Self> {
        Ok(Self { moment_directions: moment_directions(&rows, context.exec)?, rows })
    }

    pub fn rank(&self) -> usize {
        self.rows.dims()
    }

    pub fn begin_ascent(&self, plan: AscentPlan, context: &Context<'_>) -> Result<AscentRun> {
        let AscentPlan { objective, starts, large_steps, is_guided } = plan;
        let rows = Arc::clone(&self.rows);
        let ascent = AscentRun::begin(objective, rows, self.starts(starts), large_steps, context)?;
        if is_guided && let Some(skew) = skew_direction(&self.rows, context.exec)? {
            return Ok(ascent.guided_by(Guide::new(&self.rows, &skew, context.exec)?));
        }
        Ok(ascent)
    }

    /// The directions that an ascent has reached, and after them the best few as mixtures of two
    /// Gaussians. A group that overlaps the other rows has no gap to be polished on, and the mixture
    /// gives its direction more exactly than the index does.
    pub fn with_mixtures(&self, mut reached: Mat<f32>, context: &Context<'_>) -> Result<Mat<f32>> {
        for place in 0..MIXTURES.min(reached.ncols()) {
            let vector = reached.col_as_slice(place).to_vec();
            let scores = product(self.rows.view(), column(&vector));
            let distribution = ScoreDistribution::of(scores.col_as_slice(0));
            let cut = distribution.raw_score(best_split(&distribution).upper);
            let mut fit = MixtureFit::new(vector, cut, true, &self.rows, context.exec)?;
            for _ in 0..MIXTURE_STEPS {
                fit = fit.polished(&self.rows, context.exec)?;
            }
            reached.push_col(ColRef::from_slice(&fit.vector));
        }
        Ok(reached)
    }

    /// The moment directions, followed by `count` rows. Half of those come from the quarter with
    /// the largest norms, since a row of a rare group is further out than most.
    fn starts(&self, count: usize) -> Mat<f32> {
        let by_norm = by_falling_norm(&self.rows);
        let (far, near) = by_norm.split_at(by_norm.len() / 4);
        let mut chosen: Vec<_> = evenly_spaced(far, count.div_ceil(2)).collect();
        chosen.extend(evenly_spaced(near, count - chosen.len()));

        let mut starts = self.moment_directions.clone();
        for row in chosen {
            let row = self.rows.row(row);
            if dot(row, row) > 0.0 {
                starts.push_col(ColRef::from_slice(row));
            }
        }
        starts
    }
}
