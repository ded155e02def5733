//! A rule of at most three thresholds that picks the members. Thresholds are added greedily, and
//! each is then moved to suit the others.

use super::Tally;
use crate::data::Dataset;
use crate::report::explanation::{Contrast, Rule, Threshold};
use crate::rows::Table;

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
    column: usize,
    above: bool,
    value: f64,
}

struct Search<'a> {
    /// The sample's rows.
    table: Table,
    is_member: &'a [bool],
    /// Rows, each with how many it stands for.
    sample: Vec<(usize, f64)>,
    /// Columns, each with the sample's values and places in rising order.
    sorted: Vec<(usize, Vec<(f64, usize)>)>,
    all: Tally,
}

pub fn best(
    data: &Dataset,
    is_member: &[bool],
    near_misses: &[usize],
    contrasts: &[Contrast],
) -> Option<Rule> {
    let search = Search::new(data.as_written(), is_member, near_misses, contrasts);
    let rules = [true, false].map(|any| (search.grow(any), any));
    let worth = |((cuts, fit), _): &((Vec<Cut>, f64), bool)| fit - LEAST_GAIN * cuts.len() as f64;
    let ((cuts, _), any) = rules.into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b)))?;

    let (mut picked, mut all) = (Tally::default(), Tally::default());
    data.as_written().stored.each(0..is_member.len(), |place, row| {
        all.add(is_member[place], 1.0);
        picked.add(is_member[place], f64::from(search.picks(&cuts, any, row)));
    });
    let threshold = |cut: &Cut| Threshold {
        column: data.columns[cut.column].clone(),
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
        near_misses: &[usize],
        contrasts: &[Contrast],
    ) -> Self {
        let mut is_near = vec![false; is_member.len()];
        near_misses.iter().for_each(|&row| is_near[row] = true);
        let mut sample: Vec<_> = near_misses.iter().map(|&row| (row, 1.0)).collect();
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
        let table = table.select(&sample.iter().map(|&(row, _)| row).collect::<Vec<_>>());
        let sorted = |&j: &usize| {
            let mut values: Vec<_> =
                (0..sample.len()).map(|place| table.value(place, j)).zip(0..).collect();
            values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            (j, values)
        };
        Self {
            sorted: columns.iter().take(COLUMNS).map(sorted).collect(),
            table,
            is_member,
            sample,
            all,
        }
    }

    fn picks(&self, cuts: &[Cut], any: bool, row: &[f32]) -> bool {
        let passes = |cut: &Cut| {
            (self.table.frame.value(row[cut.column], cut.column) > cut.value) == cut.above
        };
        if any { cuts.iter().any(passes) } else { cuts.iter().all(passes) }
    }

    fn grow(&self, any: bool) -> (Vec<Cut>, f64) {
        let mut best = (Vec::new(), 0.0);
        while best.0.len() < MOST_THRESHOLDS {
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
        let mut is_open = Vec::with_capacity(self.sample.len());
        let visit = |_, row: &[f32]| is_open.push(self.picks(others, any, row) != any);
        self.table.stored.each(0..self.sample.len(), visit);
        let mut open = Tally::default();
        for (&(row, weight), _) in self.sample.iter().zip(&is_open).filter(|(_, is)| **is) {
            open.add(self.is_member[row], weight);
        }
        let settled = if any { self.all.minus(open) } else { Tally::default() };
        let mut best: Option<(f64, Cut, f64)> = None;
        for (column, values) in &self.sorted {
            let (mut below, mut last) = (Tally::default(), f64::INFINITY);
            for &(value, place) in values.iter().filter(|(_, place)| is_open[*place]) {
                for (above, picked) in [(true, open.minus(below)), (false, below)] {
                    let picked = settled.plus(picked);
                    if value > last && best.is_none_or(|(most, ..)| picked.beats(most, self.all)) {
                        best = Some((
                            picked.fit(self.all),
                            Cut { column: *column, above, value },
                            last,
                        ));
                    }
                }
                let (row, weight) = self.sample[place];
                below.add(self.is_member[row], weight);
                last = value;
            }
        }
        best.map(|(fit, cut, last)| (Cut { value: roundest_between(last, cut.value), ..cut }, fit))
    }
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
