//! Compares the members with the rest, column by column.

use crate::data::Dataset;
use crate::error::Result;
use crate::exec::{Exec, shares};
use crate::model::explanation::Contrast;
use crate::model::{Finding, Side};
use crate::table::Table;

/// The sides of the bounds that a score can lie on, in rising order.
const LOWER: usize = Side::Lower as usize;
const BETWEEN: usize = Side::Between as usize;
const UPPER: usize = Side::Upper as usize;

/// A larger separation means that the rest's spread is only rounding error.
const MAX_SEPARATION: f64 = 1e4;

/// A finding, with the score of every row of the table.
pub type ScoredFinding<'a> = (&'a Finding, &'a [f64]);

/// The members against the rest in one column.
pub struct ColumnComparison {
    pub contrast: Contrast,
    /// The members' standard deviation about the mean of their own side.
    pub members_sd: f64,
}

impl ColumnComparison {
    /// The distance between the means, in units of the root mean square of the two spreads.
    pub fn cohens_d(&self) -> f64 {
        let spread = self.members_sd.hypot(self.contrast.rest_sd) / std::f64::consts::SQRT_2;
        self.contrast.distance() / spread.max(f64::MIN_POSITIVE)
    }
}

/// The column means of the rows on each side of the bounds, in the file's units.
struct SideMeans {
    /// The numbers of members below the lower bound and above the upper one.
    lower_count: f64,
    upper_count: f64,
    lower: Vec<f64>,
    upper: Vec<f64>,
    members_sds: Vec<f64>,
    /// The means and standard deviations of the rows that are not members.
    rest: Vec<f64>,
    rest_sds: Vec<f64>,
}

/// For each side of a finding's bounds: how many rows lie there, and each column's sum and sum of
/// squares over them, in stored units.
#[derive(Clone)]
struct SideSums {
    counts: [f64; 3],
    sums: [Vec<f64>; 3],
    squares: [Vec<f64>; 3],
}

impl SideSums {
    /// The sums of each finding, from one pass over the table.
    fn of_each(findings: &[ScoredFinding<'_>], table: &Table, exec: &Exec) -> Result<Vec<Self>> {
        let dims = table.dims();
        let zeros = || [(); 3].map(|()| vec![0.0; dims]);
        let empty = Self { counts: [0.0; 3], sums: zeros(), squares: zeros() };
        let parts = exec.map(shares(table.len(), 4096, 8), |share| {
            let mut of_findings = vec![empty.clone(); findings.len()];
            // Most rows are members of no finding, and are summed once for all of them.
            let mut of_no_finding = empty.clone();
            table.store.for_each_row(
                share,
                #[inline(always)]
                |row, values| {
                    let sides =
                        findings.iter().map(|(own, scores)| own.direction.bounds.side(scores[row]));
                    if sides.clone().all(|side| side == Side::Between) {
                        of_no_finding.add_row(values, Side::Between);
                    } else {
                        for (sums, side) in of_findings.iter_mut().zip(sides) {
                            sums.add_row(values, side);
                        }
                    }
                },
            );
            Ok((of_findings, of_no_finding))
        })?;
        let mut totals = vec![empty; findings.len()];
        for (of_findings, of_no_finding) in &parts {
            for (total, own) in totals.iter_mut().zip(of_findings) {
                total.add(own);
                total.add(of_no_finding);
            }
        }
        Ok(totals)
    }

    #[inline(always)]
    fn add_row(&mut self, values: &[f32], side: Side) {
        let side = side as usize;
        self.counts[side] += 1.0;
        let totals = self.sums[side].iter_mut().zip(&mut self.squares[side]);
        for ((sum, square), &x) in totals.zip(values) {
            *sum += f64::from(x);
            *square += f64::from(x) * f64::from(x);
        }
    }

    fn add(&mut self, other: &Self) {
        for side in [LOWER, BETWEEN, UPPER] {
            self.counts[side] += other.counts[side];
            for column in 0..self.sums[side].len() {
                self.sums[side][column] += other.sums[side][column];
                self.squares[side][column] += other.squares[side][column];
            }
        }
    }
}

impl SideMeans {
    fn new(SideSums { counts, sums, squares }: &SideSums, table: &Table) -> Self {
        let dims = table.dims();
        let frame = &table.frame;
        let count = |side: usize| -> f64 { counts[side] };
        let stored_mean = |side: usize, j: usize| sums[side][j] / count(side).max(1.0);
        let means = |side: usize| {
            (0..dims).map(|j| frame.shift[j] + frame.unit[j] * stored_mean(side, j)).collect()
        };
        // The standard deviations of the rows on these sides, each about its own side's mean.
        let sds = |sides: &[usize]| {
            let rows: f64 = sides.iter().map(|&side| count(side)).sum();
            let sd = |j: usize| {
                let centred =
                    |&side: &usize| squares[side][j] - sums[side][j] * stored_mean(side, j);
                let variance = sides.iter().map(centred).sum::<f64>() / rows;
                variance.max(0.0).sqrt() * frame.unit[j]
            };
            (0..dims).map(sd).collect()
        };
        Self {
            lower_count: count(LOWER),
            upper_count: count(UPPER),
            lower: means(LOWER),
            upper: means(UPPER),
            members_sds: sds(&[LOWER, UPPER]),
            rest: means(BETWEEN),
            rest_sds: sds(&[BETWEEN]),
        }
    }

    /// The sum of the members' distances from the rest's mean in one column. A distance counts as
    /// positive if it is towards the member's own side.
    fn total_distance(&self, column: usize) -> f64 {
        self.upper_count * (self.upper[column] - self.rest[column])
            + self.lower_count * (self.rest[column] - self.lower[column])
    }
}

/// For each finding, compares the members with the rest in every column.
pub fn compare_columns(
    findings: &[ScoredFinding<'_>],
    data: &Dataset,
    exec: &Exec,
) -> Result<Vec<Vec<ColumnComparison>>> {
    let searched = SideSums::of_each(findings, &data.table, exec)?;
    // The means are reported as the file has them, before any transform.
    let reported = match &data.untransformed {
        Some(table) => SideSums::of_each(findings, table, exec)?,
        None => searched.clone(),
    };
    let mut of_findings = Vec::new();
    for (((finding, _), searched), reported) in findings.iter().zip(&searched).zip(&reported) {
        let searched = SideMeans::new(searched, &data.table);
        let reported = SideMeans::new(reported, data.before_transforms());
        of_findings.push(comparisons(finding, &searched, &reported));
    }
    Ok(of_findings)
}

fn comparisons(
    finding: &Finding,
    searched: &SideMeans,
    means: &SideMeans,
) -> Vec<ColumnComparison> {
    // The score is linear, so the members' distance in score is a sum over the columns.
    let weights = finding.direction.score.weights.iter().enumerate();
    let contributions: Vec<f64> =
        weights.map(|(column, weight)| weight * searched.total_distance(column)).collect();
    let total = contributions.iter().sum::<f64>().max(1e-100);

    let has_upper = means.upper_count > 0.0;
    let has_both = has_upper && means.lower_count > 0.0;
    let contrast = |j: usize| Contrast {
        share: contributions[j] / total,
        members: if has_upper { means.upper[j] } else { means.lower[j] },
        lower_members: has_both.then_some(means.lower[j]),
        rest: means.rest[j],
        rest_sd: means.rest_sds[j],
    };
    let comparison =
        |j| ColumnComparison { contrast: contrast(j), members_sd: means.members_sds[j] };
    (0..contributions.len()).map(comparison).collect()
}

/// The members' mean distance from the rest's mean score, in the rest's standard deviations.
/// Returns `None` if the rest have no spread.
pub fn separation(scores: &[f64], is_member: &[bool]) -> Option<f64> {
    let scores_where = |membership: bool| {
        let rows = scores.iter().zip(is_member);
        rows.filter(move |&(_, &is_member)| is_member == membership).map(|(&score, _)| score)
    };
    let members = scores_where(true);
    let rest = scores_where(false);
    let rest_mean = mean(rest.clone());
    let rest_sd = mean(rest.map(|score| (score - rest_mean).powi(2))).sqrt();
    let separation = mean(members.map(|score| (score - rest_mean).abs())) / rest_sd;
    (separation < MAX_SEPARATION).then_some(separation)
}

fn mean(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().sum::<f64>() / values.count() as f64
}
