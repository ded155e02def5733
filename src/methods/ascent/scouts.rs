//! A few starts go first. If they show one clear group and nothing else, the rest never begin.

use faer::Mat;

use super::batches::Batch;
use super::climb::ranking;
use super::field::Field;
use crate::error::Result;
use crate::judge::{Fit, Profile, Searched, Verdict, split};
use crate::rows::products::{add_scaled, column, dot, product};
use crate::rows::{Matrix, Rows};

pub const SCOUTS: usize = 48;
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
        let is_clear = || verdict(best(leader), batch.rows).is_clear_cut();
        Ok(match self {
            Self::Looking if is_last => Self::Open,
            Self::Looking if taken > 0 && taken.is_multiple_of(2) && is_clear() => {
                Self::Seen(taken)
            }
            Self::Looking if taken >= PATIENCE => Self::Open,
            // A second group gets as long again to show.
            Self::Seen(step) if is_last || taken >= 2 * step.max(4) => {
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
    const ON_ITS_WAY: f64 = 0.7;
    let elsewhere = others.filter(|other| dot(other, leader).abs() < ON_ITS_WAY).take(4);
    let verdicts = batch.context.exec.map(elsewhere, |other| {
        let mut own = other.to_vec();
        add_scaled(&mut own, -dot(other, leader) as f32, leader);
        Ok(verdict(&own, batch.rows))
    })?;
    Ok(verdicts.into_iter().all(|verdict| verdict == Verdict::Noise))
}

/// As the findings will get it, but with every row's leverage taken as the mean.
fn verdict(direction: &[f32], rows: &Matrix) -> Verdict {
    let scores = product(rows.view(), column(direction));
    let scores = scores.col_as_slice(0).iter().map(|&y| f64::from(y));
    let (profile, rank) = (Profile::new(scores.clone()), rows.dims());
    let fit =
        Fit { profile: &profile, bounds: split(&profile), searched: Searched { rank, all: rank } };
    let leverage = (rank + 1) as f64 / rows.len() as f64;
    fit.rule(scores.map(|y| (y, leverage))).verdict
}
