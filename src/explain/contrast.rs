//! Compares the members with the rest, column by column.

use crate::data::Dataset;
use crate::model::explanation::Contrast;
use crate::model::{Finding, Side};
use crate::table::Table;

/// The sides of the bounds that a score can lie on, in rising order.
const LOWER: usize = Side::Lower as usize;
const BETWEEN: usize = Side::Between as usize;
const UPPER: usize = Side::Upper as usize;

/// A larger separation means that the rest's spread is only rounding error.
const MAX_SEPARATION: f64 = 1e4;

/// The column means of the rows on each side of the bounds, in the file's units.
struct SideMeans {
    /// The numbers of members below the lower bound and above the upper one.
    lower_count: f64,
    upper_count: f64,
    lower: Vec<f64>,
    upper: Vec<f64>,
    /// The means and standard deviations of the rows that are not members.
    rest: Vec<f64>,
    rest_sds: Vec<f64>,
}

impl SideMeans {
    /// `sides` has an entry for each row of the table.
    fn new(table: &Table, sides: &[u8]) -> Self {
        let dims = table.dims();
        let mut counts = [0.0; 3];
        let mut sums = [vec![0.0; dims], vec![0.0; dims], vec![0.0; dims]];
        let mut rest_squares = vec![0.0; dims];
        table.store.for_each_row(
            0..sides.len(),
            #[inline(always)]
            |row, values| {
                let side = usize::from(sides[row]);
                counts[side] += 1.0;
                for (sum, &x) in sums[side].iter_mut().zip(values) {
                    *sum += f64::from(x);
                }
                if side == BETWEEN {
                    for (sum, &x) in rest_squares.iter_mut().zip(values) {
                        *sum += f64::from(x).powi(2);
                    }
                }
            },
        );

        let frame = &table.frame;
        let count = |side: usize| -> f64 { counts[side] };
        let stored_mean = |side: usize, j: usize| sums[side][j] / count(side).max(1.0);
        let means = |side: usize| {
            (0..dims).map(|j| frame.shift[j] + frame.unit[j] * stored_mean(side, j)).collect()
        };
        let rest_sd = |j: usize| {
            let mean_square = rest_squares[j] / count(BETWEEN);
            let variance = mean_square - stored_mean(BETWEEN, j).powi(2);
            variance.max(0.0).sqrt() * frame.unit[j]
        };
        Self {
            lower_count: count(LOWER),
            upper_count: count(UPPER),
            lower: means(LOWER),
            upper: means(UPPER),
            rest: means(BETWEEN),
            rest_sds: (0..dims).map(rest_sd).collect(),
        }
    }

    /// The sum of the members' distances from the rest's mean in one column. A distance counts as
    /// positive if it is towards the member's own side.
    fn total_distance(&self, column: usize) -> f64 {
        self.upper_count * (self.upper[column] - self.rest[column])
            + self.lower_count * (self.rest[column] - self.lower[column])
    }
}

/// The contrast between the members and the rest in every column.
pub fn column_contrasts(finding: &Finding, scores: &[f64], data: &Dataset) -> Vec<Contrast> {
    let direction = &finding.direction;
    let sides: Vec<u8> = scores.iter().map(|&score| direction.bounds.side(score) as u8).collect();

    // The score is linear, so the members' distance in score is a sum over the columns.
    let searched = SideMeans::new(&data.table, &sides);
    let weights = direction.score.weights.iter().enumerate();
    let contributions: Vec<f64> =
        weights.map(|(column, weight)| weight * searched.total_distance(column)).collect();
    let total = contributions.iter().sum::<f64>().max(1e-100);

    // The means are reported as the file has them, before any transform.
    let means = match &data.untransformed {
        Some(table) => SideMeans::new(table, &sides),
        None => searched,
    };
    let has_upper = means.upper_count > 0.0;
    let has_both = has_upper && means.lower_count > 0.0;
    let contrast = |j: usize| Contrast {
        share: contributions[j] / total,
        members: if has_upper { means.upper[j] } else { means.lower[j] },
        lower_members: has_both.then_some(means.lower[j]),
        rest: means.rest[j],
        rest_sd: means.rest_sds[j],
    };
    (0..contributions.len()).map(contrast).collect()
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
