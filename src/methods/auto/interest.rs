//! The one criterion that ranks `auto`'s findings, whatever index and rank they came from.
//!
//! interest = (separation + prominence) × novelty. Nearly every direction of a real table is far
//! from Gaussian, so there separation decides. A group among plain columns wins by its prominence.

use super::measured::Measured;
use super::neighbours::{Lie, Neighbours};
use super::remote::{self, Remote};
use crate::error::Result;
use crate::judge::{Profile, Ruling};
use crate::linalg::products::column;
use crate::linalg::{block_len, columns_from_blocks};
use crate::methods::Context;
use crate::model::Verdict;

/// Negentropy is measured at this blur, beyond which sharper is no better.
const BLUR: f64 = 0.15;

fn negentropy(profile: &Profile) -> f64 {
    profile.blurred(BLUR).negentropy().max(0.0)
}

/// What is usual in the table.
pub struct Backdrop {
    pub neighbours: Neighbours,
    columns: Vec<Column>,
    /// The negentropy that a direction must exceed to stand out.
    bar: f64,
}

struct Column {
    negentropy: f64,
    /// Whether one value fills a fifth of it, so that it has gaps by its nature.
    is_tied: bool,
    /// What standardises it; 0 if it is constant.
    factor: f64,
}

impl Backdrop {
    /// `remote` was fitted to the first of the rows in `places`.
    pub fn new(places: &[usize], remote: &Remote, context: &Context<'_>) -> Result<Self> {
        const MOST_CELLS: usize = 4_000_000;
        let (table, exec) = (context.table, context.exec);
        let places = &places[..remote.scores.len().min(Neighbours::MOST_ROWS)];
        let rows = remote::clipped(&remote.scorer, places, context)?;
        let neighbours = Neighbours::new(&rows, places, &remote.scores[..places.len()], exec)?;

        drop(rows);
        let stride = (table.len() / (MOST_CELLS / table.dims()).max(places.len())).max(1);
        let shape = (table.len().div_ceil(stride), table.dims());
        let values = columns_from_blocks(shape, block_len(table.dims()), exec, |some| {
            table.store.select(some.map(|k| k * stride), 0..table.dims()).view().to_owned()
        })?;
        let columns = exec.map(values.iter().zip(&remote.scorer.factor), |(values, &factor)| {
            let profile = Profile::of(values);
            let is_tied = profile.bins.iter().any(|bin| bin.count >= 0.2 * profile.len());
            Ok(Column { negentropy: negentropy(&profile), is_tied, factor })
        })?;
        let varying = columns.iter().filter(|column| column.factor > 0.0);
        let mean =
            varying.clone().map(|column| column.negentropy).sum::<f64>() / varying.count() as f64;
        Ok(Self { neighbours, columns, bar: 8.0 * mean + 20.0 / table.len() as f64 })
    }

    /// The most negentropy that these weights could give independent columns: Σ aⱼ²·J(column j).
    /// A gap in a column without ties is news, so such a column counts by half.
    fn of_columns(&self, weights: &[f64]) -> f64 {
        let (mut sum, mut squares) = (0.0, f64::MIN_POSITIVE);
        for (weight, &Column { negentropy, is_tied, factor }) in weights.iter().zip(&self.columns) {
            let square = if factor > 0.0 { (weight / factor).powi(2) } else { 0.0 };
            (sum, squares) = (
                sum + square * if is_tied { negentropy } else { negentropy / 2.0 },
                squares + square,
            );
        }
        sum / squares
    }
}

pub struct Interest {
    verdict: Verdict,
    lie: Lie,
    negentropy: f64,
    /// As much of the negentropy as no search could have contrived.
    proven: f64,
    of_columns: f64,
    bar: f64,
}

/// What the findings before a candidate have shown already.
#[derive(Clone, Copy, Default)]
pub struct Shown {
    /// The largest of its correlations with them.
    correlation: f64,
    /// The largest share of its end that one of theirs has.
    rows: f64,
    /// The most negentropy that it could owe to the prominent ones: Σ correlation²·J.
    negentropy: f64,
}

impl Interest {
    pub fn new(
        measured: &Measured,
        ruling: Ruling,
        backdrop: &Backdrop,
        context: &Context<'_>,
    ) -> Self {
        let weights = context.prepared.weights(column(&measured.vector));
        let negentropy = negentropy(&measured.profile);
        Self {
            verdict: ruling.verdict,
            lie: backdrop.neighbours.lie(&measured.scores),
            negentropy,
            proven: negentropy.min(ruling.evidence.nats() / measured.profile.len()),
            of_columns: backdrop.of_columns(weights.col_as_slice(0)),
            bar: backdrop.bar,
        }
    }

    pub fn value(&self) -> f64 {
        self.given(Shown::default())
    }

    /// Noise is below 0. A mere shadow of earlier findings is below −1, since its verdict is theirs.
    pub fn given(&self, shown: Shown) -> f64 {
        let novelty = 1.0 - 0.5 * shown.correlation.powi(2);
        let Lie { isolation, smoothness, .. } = self.lie;
        let separation = (isolation * (1.0 - 0.8 * shown.rows)).max(0.5 * smoothness.powi(2));
        let own = self.proven - shown.negentropy;
        match self.verdict {
            Verdict::Noise => separation * novelty - 1.0,
            _ if own <= 0.0 => separation * novelty - 2.0,
            _ => (separation + self.prominence(own)) * novelty,
        }
    }

    /// How far this negentropy stands above the table's columns and, for a cluster, above its own.
    fn prominence(&self, negentropy: f64) -> f64 {
        let of_gap =
            if self.verdict == Verdict::Cluster { negentropy - self.of_columns } else { 0.0 };
        (negentropy / self.bar).max(1.0).ln() + of_gap.max(0.0)
    }

    /// Adds this finding to what was shown before a candidate that has this correlation with it.
    pub fn show(&self, candidate: &Self, correlation: f64, shown: &mut Shown) {
        shown.correlation = shown.correlation.max(correlation);
        shown.rows = shown.rows.max(candidate.lie.shared_with(&self.lie));
        if self.prominence(self.proven) > 0.0 {
            shown.negentropy += correlation.powi(2) * self.negentropy;
        }
    }
}
