//! How much of a group is owed to codes and spikes.

use super::plain::PlainColumn;
use crate::linalg::Matrix;
use crate::prepare::Prepared;
use crate::table::Table;
use crate::tuning::{GAP_STEPS, MAX_PLAIN_SHARE};

/// The Jaccard similarities at which two sets of rows count as the same, and as roughly the same.
const THE_SAME: f64 = 0.95;
const ROUGHLY_THE_SAME: f64 = 2.0 / 3.0;

/// A finding's members, by their rows in the table.
pub struct Members {
    pub lower: Vec<usize>,
    pub upper: Vec<usize>,
}

impl Members {
    /// The members are judged by evenly spaced ones among them, with about this many cells a side.
    const MAX_CELLS: usize = 60_000;

    pub fn len(&self) -> usize {
        self.lower.len() + self.upper.len()
    }

    /// Some of the members of each side, to be read in rows of this width.
    pub fn thinned(&self, dims: usize) -> [Vec<usize>; 2] {
        let stride = self.len().div_ceil((Self::MAX_CELLS / dims).max(100)).max(1);
        [&self.lower, &self.upper].map(|side| side.iter().copied().step_by(stride).collect())
    }
}

/// What the codes and spikes have to do with one group.
///
/// The members' lead is a sum of contributions, weight × (members' mean − mean), one from each
/// column. The shares are of the sum of their sizes.
#[derive(Clone, Copy, Debug, Default)]
pub struct PlainShare {
    /// Whether the members are the rows that have one plain value, or those that do not. If that
    /// column gives much of their lead, they need only be roughly those rows.
    pub restates_a_value: bool,
    /// The share that comes from codes, and from rows that are at a spike or have left it.
    of_steps: f64,
    /// The largest share that comes from a single code.
    of_one_code: f64,
    /// The share that comes from codes and from spiked columns, by any of their values.
    of_columns: f64,
    /// How far one step of a contributing column typically moves the score.
    step: f64,
}

impl PlainShare {
    /// `weights` are in the file's units, and `centred` are the table's rows after centring.
    pub fn new(
        members: &Members,
        weights: &[f64],
        plain: &[PlainColumn],
        table: &Table,
        centred: &Prepared,
    ) -> Self {
        if plain.is_empty() || members.len() == 0 {
            return Self::default();
        }
        let [lower, upper] = members
            .thinned(table.dims())
            .map(|side| table.store.select(side.into_iter(), 0..table.dims()));
        let leads = leads(&lower, &upper, table, centred);
        let stored_weight = |column: usize| (weights[column] * table.frame.unit[column]).abs();

        let total: f64 = (0..table.dims()).map(|j| stored_weight(j) * leads[j].abs()).sum();
        let total = total.max(f64::MIN_POSITIVE);

        let mut share = Self::default();
        for PlainColumn { column, is_code, values, step } in plain {
            let lead = leads[*column].abs();
            let weight = stored_weight(*column);
            let of_column = weight * lead / total;
            let min_jaccard = if of_column > MAX_PLAIN_SHARE { ROUGHLY_THE_SAME } else { THE_SAME };
            let mut moved_share: f64 = 0.0;
            for value in values {
                let rows = lower.iter().chain(upper.iter());
                let with_value = rows.filter(|row| row[*column] == value.stored).count();
                let of_members = with_value as f64 / (lower.len() + upper.len()) as f64;
                let of_all = value.count as f64 / table.len() as f64;
                let size = members.len() as f64 / table.len() as f64;
                share.restates_a_value |= jaccard(size, of_members, of_all) >= min_jaccard
                    || jaccard(size, 1.0 - of_members, 1.0 - of_all) >= min_jaccard;
                moved_share = moved_share.max((of_members - of_all).abs());
            }
            let lead_from_steps = if *is_code { lead } else { lead.min(step * moved_share) };
            let of_steps = weight * lead_from_steps / total;
            share.of_columns += of_column;
            share.of_steps += of_steps;
            share.step += of_steps * weight * step;
            if *is_code {
                share.of_one_code = share.of_one_code.max(of_column);
            }
        }
        share.step /= share.of_steps.max(f64::MIN_POSITIVE);
        share
    }

    /// Whether much of the members' lead comes from one code, so that they are a slice of its rows.
    pub fn leans_on_one_code(self) -> bool {
        self.of_one_code > MAX_PLAIN_SHARE
    }

    /// Whether much of the members' lead comes from steps between plain values.
    pub fn is_large(self) -> bool {
        self.of_steps > MAX_PLAIN_SHARE
    }

    /// Whether a spike in the score may merely be that of its columns.
    pub fn may_explain_a_spike(self) -> bool {
        self.of_columns > MAX_PLAIN_SHARE
    }

    /// How wide a gap in the score must be, if it is to be more than a step between plain values.
    /// No gap is wide enough if the members restate a value, and any is if plain values matter little.
    pub fn min_gap_width(self) -> Option<f64> {
        if self.restates_a_value {
            Some(f64::INFINITY)
        } else {
            self.is_large().then_some(GAP_STEPS * self.step)
        }
    }
}

/// Each column's mean distance from its centre among the members, in stored units. The lower
/// members count with the opposite sign.
fn leads(lower: &Matrix, upper: &Matrix, table: &Table, centred: &Prepared) -> Vec<f64> {
    let (centres, _) = centred.standard_units();
    let frame = &table.frame;
    let count = (lower.len() + upper.len()) as f64;
    let net_share = (upper.len() as f64 - lower.len() as f64) / count;
    let mut leads: Vec<_> = (0..table.dims())
        .map(|j| -net_share * (centres[j] - frame.shift[j]) / frame.unit[j])
        .collect();
    for (rows, sign) in [(lower, -1.0), (upper, 1.0)] {
        for row in rows.iter() {
            for (lead, &stored) in leads.iter_mut().zip(row) {
                *lead += sign * f64::from(stored) / count;
            }
        }
    }
    leads
}

/// The Jaccard similarity of a group and a set of rows. `size` and `of_all` are their shares of the
/// table, and `of_members` is the share of the group that is in the set.
fn jaccard(size: f64, of_members: f64, of_all: f64) -> f64 {
    let both = size * of_members;
    both / (size + of_all - both)
}
