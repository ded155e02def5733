//! Makes a group of where a start ended: its members, and just those columns in which they differ.

use faer::Mat;
use fixedbitset::FixedBitSet;

use super::cleaned::Cleaned;
use super::climb::{Start, largest_terms};
use crate::judge::{
    ColumnChoice, RankEvidence, ScoreDistribution, best_split, group_bound, rank_test,
};
use crate::linalg::ForwardRegression;
use crate::methods::column_sample::{Terms, combination, standardise};

/// Members and columns are chosen in turn this many times. They seldom change after the second.
const ROUNDS: usize = 3;
/// Fewer rows are outliers, and a group in fewer columns shows in a histogram.
const LEAST_MEMBERS: usize = 3;
const LEAST_COLUMNS: usize = 2;

/// Some rows of the sample, with the columns in which they differ from the rest.
#[derive(Clone)]
pub struct Group {
    pub members: FixedBitSet,
    /// The columns, each with the z-score of the members' rank sum in it.
    pub terms: Vec<(usize, f64)>,
    /// Whether they differ in more columns than it was allowed.
    pub has_more_columns: bool,
    pub choice: ColumnChoice,
    /// −log p by the test of ranks. It is negative if the bound exceeds 1.
    pub nats: f64,
}

impl Group {
    /// The group that a start leads to, in at most `most_columns` columns.
    pub fn from(start: &Start, most_columns: usize, cleaned: &Cleaned) -> Option<Self> {
        let mut terms = start.terms.clone();
        let mut members = FixedBitSet::new();
        let mut has_more_columns = false;
        for _ in 0..ROUNDS {
            let latest = likeliest_members(&terms, &cleaned.clipped)?;
            if latest == members {
                break;
            }
            members = latest;
            terms = differing_columns(&members, most_columns + 1, cleaned);
            has_more_columns = terms.len() > most_columns;
            terms.truncate(most_columns);
        }
        let (len, dims) = cleaned.clipped.shape();
        let size = members.count_ones(..);
        let pairs = (size * (len - size)) as f64;
        let deviation = rank_sum_deviation(size, len);
        let shortfall =
            terms.iter().map(|(_, z)| (pairs / 2.0 - z.abs() * deviation).max(0.0)).sum();
        let choice = ColumnChoice::new(terms.len(), dims);
        let nats = rank_test(shortfall, size, len, terms.len()) - choice.cost;
        (!terms.is_empty()).then_some(Self { members, terms, has_more_columns, choice, nats })
    }

    /// Whether the two have most of their members in common.
    pub fn repeats(&self, other: &Self) -> bool {
        2 * self.members.intersection_count(&other.members)
            > self.members.union_count(&other.members)
    }

    /// 1 for each member and 0 for the other rows, standardised.
    pub fn indicator(&self) -> Vec<f32> {
        let rows = 0..self.members.len();
        let mut indicator: Vec<_> = rows.map(|row| f32::from(self.members[row])).collect();
        standardise(&mut indicator, 0.0);
        indicator
    }

    /// Completes its evidence, which is worth doing only for groups that repeat no other.
    pub fn test_normal_scores(&mut self, cleaned: &Cleaned) {
        let len = self.members.len();
        let mut normal_scores = Mat::from_fn(len, self.terms.len(), |row, k| {
            cleaned.normal_score(row, self.terms[k].0)
        });
        for k in 0..self.terms.len() {
            standardise(normal_scores.col_as_slice_mut(k), 0.0);
        }
        let mut regression = ForwardRegression::new(&normal_scores, self.indicator());
        for k in 0..self.terms.len() {
            regression.add(k);
        }
        let r_squared = 1.0 - regression.mean_squared_residual();
        let (rank, freedom) = (self.terms.len() as f64, len as f64 - 1.0);
        let members = self.members.count_ones(..) as f64;
        let on_normal_scores = group_bound(r_squared, members, len as f64, rank, freedom);
        self.choice.ranks = Some(RankEvidence { nats: self.nats, on_normal_scores });
    }
}

/// The smaller side of the likeliest split of a score.
fn likeliest_members(terms: &Terms, clipped: &Mat<f32>) -> Option<FixedBitSet> {
    let scores = combination(clipped, terms);
    let distribution = ScoreDistribution::of(&scores);
    let cut = distribution.raw_bounds(best_split(&distribution)).upper;
    let mut members = FixedBitSet::with_capacity(scores.len());
    members.extend((0..scores.len()).filter(|&row| f64::from(scores[row]) > cut));
    if 2 * members.count_ones(..) > scores.len() {
        members.toggle_range(..);
    }
    (members.count_ones(..) >= LEAST_MEMBERS).then_some(members)
}

/// The columns in which the members' rank sum is further from its mean than that of any of as many
/// columns of noise is likely to be, which is √(2 log d) standard deviations.
fn differing_columns(members: &FixedBitSet, most: usize, cleaned: &Cleaned) -> Vec<(usize, f64)> {
    let (len, dims) = cleaned.clipped.shape();
    let mut sums = vec![0u32; dims];
    for row in members.ones() {
        for (sum, &half_rank) in sums.iter_mut().zip(cleaned.half_ranks.row(row)) {
            *sum += u32::from(half_rank);
        }
    }
    let size = members.count_ones(..);
    let deviation = rank_sum_deviation(size, len);
    let z_score =
        |sum: u32| ((f64::from(sum) - (size * (len - 1)) as f64) / 2.0 / deviation) as f32;
    let z_scores: Vec<_> = sums.into_iter().map(z_score).collect();

    let mut terms = largest_terms(&z_scores, most);
    let threshold = (2.0 * (dims as f64).ln()).sqrt();
    terms.truncate(terms.partition_point(|(_, z)| z.abs() > threshold).max(LEAST_COLUMNS));
    terms
}

fn rank_sum_deviation(members: usize, len: usize) -> f64 {
    (members as f64 * (len - members) as f64 * (len + 1) as f64 / 12.0).sqrt()
}
