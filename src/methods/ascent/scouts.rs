//! A few starts go first. If they show one clear group and nothing else, the rest never begin.

use faer::Mat;

use super::batches::Batch;
use super::field::Field;
use crate::error::Result;
use crate::judge::{Evidence, Fit, Profile, Searched, split};
use crate::linalg::Matrix;
use crate::linalg::products::{add_scaled, column, dot, product};
use crate::measures::ranking;
use crate::model::{Bounds, Verdict};

pub const SCOUTS: usize = 48;
/// A start within this cosine of a clear group is climbing to it.
pub const ON_ITS_WAY: f32 = 0.7;
/// The steps in which they must show something.
const PATIENCE: usize = 20;

/// Where scouting stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Scouting {
    Looking,
    /// The step at which the leader first showed a clear group.
    Seen(usize),
    /// That group is all there is.
    Settled,
    /// Every start is needed.
    Open,
}

/// A member of a group of share p has a squared norm about 1/p above the others', so the farthest
/// rows hold the rarest groups' members. Any few rows hold a large group's.
pub fn chosen(beginnings: &Mat<f32>, origins: &[usize], rows: &Matrix) -> Vec<usize> {
    let norm = |j: usize| origins.get(j).map_or(0.0, |&row| dot(rows.row(row), rows.row(row)));
    let mut scouts = ranking(&(0..beginnings.ncols()).map(norm).collect::<Vec<_>>());
    scouts.truncate(SCOUTS);
    scouts
}

impl Scouting {
    /// After `taken` steps; `is_last` if the phase has no more.
    pub fn next(
        self,
        taken: usize,
        is_last: bool,
        field: &Field,
        batch: &Batch<'_>,
    ) -> Result<Self> {
        let leaders = field.leaders();
        let best = |j: usize| field.all.best.col_as_slice(j);
        let Some(&leader) = leaders.first() else {
            return Ok(if self == Self::Settled { self } else { Self::Open });
        };
        let is_clear = || {
            let score = Score::along(best(leader), batch.rows);
            Evidence::may_show_a_group(&score.profile, score.bounds, score.rank)
                && score.verdict().is_clear_cut()
        };
        Ok(match self {
            Self::Looking if is_last => Self::Open,
            Self::Looking if taken >= 4 && is_clear() => Self::Seen(taken),
            Self::Looking if taken >= PATIENCE => Self::Open,
            // A second group gets as long again to show.
            Self::Seen(step) if is_last || taken >= 2 * step => {
                let is_alone = is_alone(best(leader), leaders.iter().map(|&j| best(j)), batch)?;
                if is_alone && is_clear() { Self::Settled } else { Self::Open }
            }
            _ => self,
        })
    }
}

/// Whether the best few of the others are noise, once the leader's direction is taken out of them.
fn is_alone<'a>(
    leader: &[f32],
    others: impl Iterator<Item = &'a [f32]>,
    batch: &Batch<'_>,
) -> Result<bool> {
    let elsewhere = others.filter(|other| dot(other, leader).abs() < ON_ITS_WAY.into()).take(4);
    let verdicts = batch.context.exec.map(elsewhere, |other| {
        let mut own = other.to_vec();
        add_scaled(&mut own, -dot(other, leader) as f32, leader);
        Ok(Score::along(&own, batch.rows).verdict())
    })?;
    Ok(verdicts.into_iter().all(|verdict| verdict == Verdict::Noise))
}

struct Score {
    values: Mat<f32>,
    profile: Profile,
    bounds: Bounds,
    rank: usize,
}

impl Score {
    fn along(direction: &[f32], rows: &Matrix) -> Self {
        let values = product(rows.view(), column(direction));
        let profile = Profile::of(values.col_as_slice(0));
        Self { values, bounds: split(&profile), profile, rank: rows.dims() }
    }

    /// As a finding would get it, but with every row's leverage taken as the mean.
    fn verdict(&self) -> Verdict {
        let searched = Searched { rank: self.rank, all: self.rank };
        let leverage = (self.rank + 1) as f64 / self.profile.len();
        let rows = self.values.col_as_slice(0).iter().map(|&y| (y.into(), leverage));
        Fit { profile: &self.profile, bounds: self.bounds, searched }.rule(rows).verdict
    }
}
