//! Says why a finding's members stand out: the columns, a rule, and a carried column that matches.

mod cluster_summary;
mod contrast;
mod image;
mod matching;
mod rule;

pub use cluster_summary::ClusterSummary;
pub use image::{Image, images, shrunk};

use crate::data::Dataset;
use crate::exec::blocks;
use crate::model::Finding;
use crate::model::explanation::{ColumnContrast, Contrast, Explanation};
use crate::table::TableRow;

/// The explanation, and every column's contrast. `None` unless there are members and others.
pub fn explain(
    finding: &Finding,
    scores: &[f64],
    data: &Dataset,
) -> Option<(Explanation, Vec<Contrast>)> {
    const COLUMNS: usize = 8;
    const NAMED: usize = 5;
    if finding.size == 0 || finding.size == scores.len() {
        return None;
    }
    let is_member: Vec<bool> = scores.iter().map(|&y| finding.is_member(y)).collect();
    let contrasts = contrast::of_columns(finding, scores, data);
    let mut order: Vec<usize> = (0..contrasts.len()).collect();
    order.sort_by(|&a, &b| contrasts[b].share.total_cmp(&contrasts[a].share));
    let carriers = order
        .iter()
        .take(COLUMNS)
        .filter(|&&j| contrasts[j].share >= 0.01 * contrasts[order[0]].share.min(1.0));
    let nearest = most_extreme(finding, scores, finding.size + rule::NEAR_MISSES);
    let explanation = Explanation {
        separation: contrast::separation(scores, &is_member),
        columns: carriers
            .map(|&j| ColumnContrast { name: data.columns()[j].clone(), contrast: contrasts[j] })
            .collect(),
        rule: rule::best(data, &is_member, &nearest[finding.size..], &contrasts),
        matches: matching::best(data, &is_member),
        most_extreme: nearest
            .iter()
            .take(NAMED.min(finding.size))
            .map(|&row| data.name_of(row))
            .collect(),
    };
    Some((explanation, contrasts))
}

/// Up to `count` rows, by how far beyond a bound they lie, so members come first.
pub fn most_extreme(finding: &Finding, scores: &[f64], count: usize) -> Vec<TableRow> {
    let [lower, upper] = finding.direction.bounds.finite();
    let beyond = |y: f64| {
        let sides = [upper.map(|upper| y - upper), lower.map(|lower| lower - y)];
        sides.into_iter().flatten().reduce(f64::max).unwrap_or(y)
    };
    let order = |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    let mut rows = Vec::new();
    // A stretch at a time, so that memory follows `count`.
    for range in blocks(0..scores.len(), (count.min(scores.len()) / 2).max(1 << 16)) {
        rows.extend(range.map(|row| (beyond(scores[row]), row)));
        if count < rows.len() {
            rows.select_nth_unstable_by(count, order);
            rows.truncate(count);
        }
    }
    rows.sort_unstable_by(order);
    rows.into_iter().map(|(_, row)| TableRow(row)).collect()
}

/// How some rows fit the members.
#[derive(Clone, Copy, Default)]
struct Tally {
    members: f64,
    rows: f64,
}

impl Tally {
    fn add(&mut self, is_member: bool, weight: f64) {
        self.members += if is_member { weight } else { 0.0 };
        self.rows += weight;
    }

    fn plus(self, other: Self) -> Self {
        Self { members: self.members + other.members, rows: self.rows + other.rows }
    }

    fn minus(self, other: Self) -> Self {
        Self { members: self.members - other.members, rows: self.rows - other.rows }
    }

    /// The correlation between being among these rows and being a member. Unlike precision and
    /// recall, it is 0 for taking every row.
    fn fit(self, all: Self) -> f64 {
        let (covariance, spreads) = self.moments(all);
        covariance / spreads.sqrt()
    }

    /// Whether its fit is above `fit`, found with no root or division.
    fn beats(self, fit: f64, all: Self) -> bool {
        let (covariance, spreads) = self.moments(all);
        covariance * covariance.abs() > (fit * fit.abs() + 1e-12) * spreads
    }

    fn moments(self, all: Self) -> (f64, f64) {
        let spreads = self.rows * (all.rows - self.rows) * all.members * (all.rows - all.members);
        let covariance = self.members * all.rows - self.rows * all.members;
        if spreads > 1e-6 { (covariance, spreads) } else { (0.0, 1.0) }
    }
}
