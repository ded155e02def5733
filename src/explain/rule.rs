//! A rule of at most three thresholds that picks the members. Thresholds are added greedily, and
//! each is then moved to suit the others.

use super::Tally;
use crate::data::Dataset;
use crate::model::explanation::{Contrast, Rule, Threshold};
use crate::table::{Table, TableRow};

/// Of a large table's other rows, these many nearest to the bound are all looked at.
pub const NEAR_MISSES: usize = 3000;
const SAMPLED: usize = 3000;
const COLUMNS: usize = 12;
const MOST_THRESHOLDS: usize = 3;
const LEAST_FIT: f64 = 0.7;
/// What a further threshold must add to the fit.
const LEAST_GAIN: f64 = 0.02;

#[derive(Clone, Copy)]
struct Cut {
    /// Its place among those that may be cut.
    column: usize,
    above: bool,
    value: f64,
}

struct Search<'a> {
    /// The columns that may be cut, and the sample's values in them, row after row.
    columns: Vec<usize>,
    values: Vec<f64>,
    is_member: &'a [bool],
    /// Rows, each with how many it stands for.
    sample: Vec<(usize, f64)>,
    /// For each of those columns, the sample's values and places in rising order.
    sorted: Vec<Vec<(f64, usize)>>,
    all: Tally,
}

pub fn best(
    data: &Dataset,
    is_member: &[bool],
    near_misses: &[TableRow],
    contrasts: &[Contrast],
) -> Option<Rule> {
    let table = data.in_file_units();
    let search = Search::new(table, is_member, near_misses, contrasts);
    let first = search.next_cut(&[], true)?;
    let rules = [true, false].map(|any| (search.grow(first, any), any));
    let worth = |((cuts, fit), _): &((Vec<Cut>, f64), bool)| fit - LEAST_GAIN * cuts.len() as f64;
    let ((cuts, fit), any) = rules.into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b)))?;
    if fit < LEAST_FIT / 2.0 {
        return None;
    }

    let (mut picked, mut all) = (Tally::default(), Tally::default());
    table.store.for_each_row(0..is_member.len(), |place, row| {
        let value = |k: usize| table.frame.value(row[search.columns[k]], search.columns[k]);
        all.add(is_member[place], 1.0);
        picked.add(is_member[place], f64::from(picks(&cuts, any, value)));
    });
    let threshold = |cut: &Cut| Threshold {
        column: data.columns()[search.columns[cut.column]].clone(),
        above: cut.above,
        value: cut.value,
    };
    (picked.fit(all) >= LEAST_FIT).then(|| Rule {
        thresholds: cuts.iter().map(threshold).collect(),
        any,
        precision: picked.members / picked.rows,
        recall: picked.members / all.members,
    })
}

impl<'a> Search<'a> {
    fn new(
        table: &Table,
        is_member: &'a [bool],
        near_misses: &[TableRow],
        contrasts: &[Contrast],
    ) -> Self {
        let mut is_near = vec![false; is_member.len()];
        near_misses.iter().for_each(|row| is_near[row.0] = true);
        let mut sample: Vec<_> = near_misses.iter().map(|row| (row.0, 1.0)).collect();
        for members in [true, false] {
            let rows: Vec<_> = (0..is_member.len())
                .filter(|&row| is_member[row] == members && !is_near[row])
                .collect();
            sample.extend(
                rows.chunks(rows.len().div_ceil(SAMPLED).max(1))
                    .map(|some| (some[0], some.len() as f64)),
            );
        }
        let mut all = Tally::default();
        sample.iter().for_each(|&(row, weight)| all.add(is_member[row], weight));

        let effect = |&j: &usize| {
            let Contrast { members, lower_members, rest, rest_sd, .. } = contrasts[j];
            let distance = |mean: f64| (mean - rest).abs();
            distance(members).max(lower_members.map_or(0.0, distance))
                / rest_sd.max(f64::MIN_POSITIVE)
        };
        let mut columns: Vec<_> = (0..contrasts.len()).collect();
        columns.sort_by(|a, b| effect(b).total_cmp(&effect(a)));
        columns.truncate(COLUMNS);
        let mut stored = Vec::with_capacity(sample.len() * columns.len());
        for row in sample.iter().map(|&(row, _)| table.store.row(row)) {
            stored.extend(columns.iter().map(|&j| row[j]));
        }
        let rows = stored.chunks(columns.len());
        let mut values = Vec::with_capacity(stored.len());
        for row in rows.clone() {
            values.extend(row.iter().zip(&columns).map(|(&x, &j)| table.frame.value(x, j)));
        }
        let sorted = |k: usize| {
            let places = rising(rows.clone().map(|row| row[k]));
            places.map(|place| (values[place * columns.len() + k], place)).collect()
        };
        let sorted = (0..columns.len()).map(sorted).collect();
        Self { columns, values, sorted, is_member, sample, all }
    }

    fn grow(&self, (first, fit): (Cut, f64), any: bool) -> (Vec<Cut>, f64) {
        // Of three independent cuts that pick a share p, each multiplies the fit by p^(−1/3).
        let most_gain = (self.all.rows / self.all.members).cbrt().max(2.0);
        let is_hopeful = |cuts: &[Cut], fit: f64| {
            fit * most_gain.powi((MOST_THRESHOLDS - cuts.len()) as i32) >= 0.8 * LEAST_FIT
        };
        let mut best = (vec![first], fit);
        while best.0.len() < MOST_THRESHOLDS && is_hopeful(&best.0, best.1) {
            let (mut cuts, mut fit) = (best.0.clone(), 0.0);
            // The first round adds a cut; each later one takes the oldest away and places it again.
            for round in 0..=2 * cuts.len() {
                if round > 0 {
                    cuts.remove(0);
                }
                let Some((cut, with_it)) = self.next_cut(&cuts, any) else { return best };
                cuts.push(cut);
                fit = with_it;
            }
            if fit < best.1 + LEAST_GAIN {
                break;
            }
            best = (cuts, fit);
        }
        best
    }

    /// The best cut to join the others, and the fit with it.
    fn next_cut(&self, others: &[Cut], any: bool) -> Option<(Cut, f64)> {
        // The new cut decides only the rows that the others leave open.
        let rows = self.values.chunks(self.columns.len());
        let is_open: Vec<bool> = rows.map(|row| picks(others, any, |k| row[k]) != any).collect();
        let mut open = Tally::default();
        for (&(row, weight), _) in self.sample.iter().zip(&is_open).filter(|(_, is)| **is) {
            open.add(self.is_member[row], weight);
        }
        let settled = if any { self.all.minus(open) } else { Tally::default() };
        let mut best: Option<(f64, Cut, f64)> = None;
        for (column, values) in self.sorted.iter().enumerate() {
            let mut consider = |above: bool, (below, low, high): (Tally, f64, f64)| {
                let picked = settled.plus(if above { open.minus(below) } else { below });
                if high > low && best.is_none_or(|(most, ..)| picked.beats(most, self.all)) {
                    best = Some((picked.fit(self.all), Cut { column, above, value: high }, low));
                }
            };
            // The last gap between two values: the rows below it, and its ends.
            let (mut below, mut gap) = (Tally::default(), (Tally::default(), f64::NAN, f64::NAN));
            for &(value, place) in values.iter().filter(|(_, place)| is_open[*place]) {
                // The best cut has a member next to it, on the side that it picks.
                if value != gap.2 {
                    let follows_member = below.members > gap.0.members;
                    gap = (below, gap.2, value);
                    if follows_member {
                        consider(false, gap);
                    }
                }
                let (row, weight) = self.sample[place];
                if self.is_member[row] {
                    consider(true, gap);
                }
                below.add(self.is_member[row], weight);
            }
        }
        best.map(|(fit, cut, last)| (Cut { value: roundest_between(last, cut.value), ..cut }, fit))
    }
}

/// The places of the values, lowest first. Whole numbers sort twice as fast as pairs.
fn rising(values: impl Iterator<Item = f32>) -> impl Iterator<Item = usize> {
    let in_order = |bits: i32| i64::from(bits ^ (bits >> 31 & i32::MAX));
    let key = |(value, place): (f32, i64)| in_order(value.to_bits() as i32) << 32 | place;
    let mut keys: Vec<i64> = values.zip(0..).map(key).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| key as u32 as usize)
}

fn picks(cuts: &[Cut], any: bool, value: impl Fn(usize) -> f64) -> bool {
    let passes = |cut: &Cut| (value(cut.column) > cut.value) == cut.above;
    if any { cuts.iter().any(passes) } else { cuts.iter().all(passes) }
}

/// The number with the fewest digits that lies well inside.
fn roundest_between(low: f64, high: f64) -> f64 {
    let (middle, reach) = (low.midpoint(high), 0.4 * (high - low));
    let rounded = (0..17).flat_map(|digits| format!("{middle:.digits$e}").parse());
    [0.0].into_iter().chain(rounded).find(|x: &f64| (x - middle).abs() <= reach).unwrap_or(middle)
}

#[cfg(test)]
mod tests {
    use super::roundest_between;

    #[test]
    fn a_threshold_is_round() {
        let found = [(3.17, 4.62), (-0.3, 0.8), (1000.1204, 1000.1391), (2.0, 3.0)]
            .map(|(a, b)| roundest_between(a, b));
        assert_eq!(found, [4.0, 0.0, 1000.13, 2.5]);
    }
}
