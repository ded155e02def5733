//! One ascent for one kind of group at one rank: wander with large steps, then let the best settle.

use std::sync::Arc;

use faer::Mat;
use rand::seq::IteratorRandom;

use crate::error::Result;
use crate::linalg::Matrix;
use crate::linalg::products::{columns, dot, normalise};
use crate::methods::Context;
use crate::methods::ascent::{Batch, Climb, Supply};
use crate::methods::index::{Index, index_named, is_even};

/// A kind of group, and how to climb to it.
#[derive(Clone, Copy)]
pub struct Aim {
    pub name: &'static str,
    index: &'static str,
    /// Too large for a start to settle on a hill of noise, whatever the group's share. Those hills
    /// flatten as √(rank/rows), so within this range the step grows to match.
    etas: (f64, f64),
    /// How many distinct directions a hunt hands in.
    yields: usize,
}

pub const RARE: Aim = Aim { name: "rare groups", index: "relu2", etas: (2.5, 2.5), yields: 8 };
pub const SPARSE: Aim = Aim { name: "sparse signals", index: "abs", etas: (3.0, 4.5), yields: 2 };
pub const BALANCED: Aim =
    Aim { name: "balanced groups", index: "absmax", etas: (3.5, 3.5), yields: 3 };

/// What a hunt may spend.
#[derive(Clone, Copy)]
pub struct Budget {
    pub starts: usize,
    pub large_steps: usize,
}

/// Steps of the ascent in one step of `auto`, after which starts that have met are merged.
pub const STRIDE: usize = 10;
const SMALL_STEPS: usize = 20;
/// Two starts have met if the cosine between them is above this.
const MET: f32 = 0.9;

#[derive(Clone)]
pub struct Hunt {
    aim: Aim,
    index: Arc<dyn Index>,
    rows: Arc<Matrix>,
    climb: Climb,
    pub large_steps_left: usize,
}

impl Hunt {
    /// It starts from the columns of `hints`, and from rows: half of them at random, and half from
    /// the first quarter of `likely`.
    pub fn begin(
        aim: Aim,
        budget: Budget,
        (rows, hints): (Arc<Matrix>, &Mat<f32>),
        likely: &[usize],
        number: usize,
        context: &Context<'_>,
    ) -> Result<Self> {
        let (mut random, half) = (context.stream("hunt", number), budget.starts.div_ceil(2));
        let (first, others) = likely.split_at(likely.len() / 4);
        let mut places = first.iter().sample(&mut random, half);
        places.extend(others.iter().sample(&mut random, budget.starts - places.len()));
        let mut starts = hints.clone();
        for row in places.into_iter().map(|&row| rows.row(row)).filter(|row| dot(row, row) > 0.0) {
            starts.push_col(faer::ColRef::from_slice(row));
        }
        (0..starts.ncols()).for_each(|j| normalise(starts.col_as_slice_mut(j)));
        let index = index_named(aim.index)?;
        let climb = Climb::begin(starts, &batch(&*index, &rows, context))?;
        Ok(Self { aim, index, rows, climb, large_steps_left: budget.large_steps })
    }

    pub fn starts(&self) -> usize {
        self.climb.values.len()
    }

    /// Takes a stride of large steps. After the last, gives the directions reached.
    pub fn advance(&mut self, context: &Context<'_>) -> Result<Option<Mat<f32>>> {
        let batch = batch(&*self.index, &self.rows, context);
        let (least, most) = self.aim.etas;
        let eta = 1.5 * (self.rows.len() as f64 / self.rows.dims() as f64).sqrt();
        for _ in 0..STRIDE.min(self.large_steps_left) {
            self.climb.step(Some(eta.clamp(least, most)), &batch)?;
        }
        self.large_steps_left = self.large_steps_left.saturating_sub(STRIDE);
        let mut apart = self.apart(&self.climb);
        // With so few starts left, nearly all have met: there is no more to find.
        if self.large_steps_left > 0 && apart.len() > 2 * self.aim.yields {
            self.climb = self.climb.part(&apart);
            return Ok(None);
        }
        apart.truncate(16.max(2 * self.aim.yields));
        let mut climb = Climb::begin(columns(self.climb.best.as_ref(), &apart), &batch)?;
        for _ in 0..SMALL_STEPS {
            climb.step(None, &batch)?;
            if climb.paces.iter().all(|pace| pace.gradient_norm < 1e-3) {
                break;
            }
        }
        let mut best = self.apart(&climb);
        best.truncate(self.aim.yields);
        Ok(Some(columns(climb.best.as_ref(), &best)))
    }

    /// The starts whose best iterates have met no better one's, best first.
    fn apart(&self, climb: &Climb) -> Vec<usize> {
        let ranking = climb.ranking();
        let meetings = climb.meetings(&ranking, MET, is_even(&*self.index));
        ranking.into_iter().zip(meetings).filter(|(_, met)| met.is_none()).map(|(j, _)| j).collect()
    }
}

fn batch<'a>(index: &'a dyn Index, rows: &'a Matrix, context: &'a Context<'a>) -> Batch<'a> {
    Batch { rows, phi: index, psi: index, supply: &Supply::Full, number: 0, judges: None, context }
}
