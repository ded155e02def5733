//! Searches for at most three thresholds on single columns that pick out the members.
//!
//! A rule is judged by its correlation with being a member. Conditions are added greedily, on a
//! sample of the rows, and after each addition the earlier ones are chosen again to suit it.

use super::selection::SelectionCounts;
use crate::measures::rising;
use crate::table::TableRow;

/// A longer rule would be hard to take in.
const MAX_CONDITIONS: usize = 3;
/// A rule with a lower correlation would mislead, and is not reported.
pub const MIN_CORRELATION: f64 = 0.7;
/// Only the columns in which the members differ most are tried.
pub const CANDIDATE_COLUMNS: usize = 12;
/// How much each further condition must add to the correlation.
pub const MIN_IMPROVEMENT: f64 = 0.02;

/// A test of one column against a threshold.
#[derive(Clone, Copy)]
pub struct RuleCondition {
    /// An index into the candidate columns.
    pub candidate: usize,
    /// Whether the rows that pass are those above the threshold.
    pub above: bool,
    pub threshold: f64,
}

/// How a rule's conditions are combined.
#[derive(Clone, Copy, PartialEq)]
pub enum Connective {
    Or,
    And,
}

/// A rule, with its correlation on the sample.
pub struct CandidateRule {
    pub conditions: Vec<RuleCondition>,
    pub connective: Connective,
    pub correlation: f64,
}

/// A row of the sample.
#[derive(Clone, Copy)]
pub struct SampledRow {
    pub row: TableRow,
    pub is_member: bool,
    /// How many rows of the table it stands for.
    pub weight: f64,
}

/// The space between two neighbouring values of a column, where a threshold can go.
#[derive(Clone, Copy)]
struct SplitPoint {
    low: f64,
    high: f64,
    /// The counts of the rows whose values are at most `low`.
    below: SelectionCounts,
}

/// The sample, laid out for trying thresholds quickly.
pub struct RuleSearch {
    sample: Vec<SampledRow>,
    /// The sample's values in the candidate columns, row after row, in the file's units.
    values: Vec<f64>,
    /// For each candidate column, its values in rising order, each with its index in the sample.
    sorted: Vec<Vec<(f64, usize)>>,
    /// The counts of the whole sample.
    all: SelectionCounts,
}

impl Connective {
    /// Whether the conditions pick a row. `value` gives the row's value in a candidate column.
    #[inline(always)]
    pub fn picks(self, conditions: &[RuleCondition], value: impl Fn(usize) -> f64) -> bool {
        let passes = |condition: &RuleCondition| {
            (value(condition.candidate) > condition.threshold) == condition.above
        };
        // There are few conditions and their outcomes are hard to predict, so all are tested.
        let passed = conditions.iter().filter(|condition| passes(condition)).count();
        match self {
            Self::Or => passed > 0,
            Self::And => passed == conditions.len(),
        }
    }

    /// Whether a further condition could change the outcome for a row.
    fn is_undecided(self, conditions: &[RuleCondition], row: &[f64]) -> bool {
        let is_picked = self.picks(conditions, |candidate| row[candidate]);
        match self {
            Self::Or => !is_picked,
            Self::And => is_picked,
        }
    }
}

impl RuleSearch {
    /// A search with no candidate columns yet.
    pub fn new(sample: Vec<SampledRow>) -> Self {
        let mut all = SelectionCounts::default();
        for sampled in &sample {
            all.add_row(sampled.is_member, sampled.weight);
        }
        Self { sample, values: Vec::new(), sorted: Vec::new(), all }
    }

    /// Adds `count` candidate columns. `append_row` gives a row's values in them, each in the
    /// file's units, and beside it an f32 that sorts as it does.
    pub fn add_candidates(
        &mut self,
        count: usize,
        append_row: impl Fn(TableRow, &mut Vec<(f64, f32)>),
    ) {
        let mut added = Vec::with_capacity(self.sample.len() * count);
        for sampled in &self.sample {
            append_row(sampled.row, &mut added);
        }
        let width = self.sorted.len();
        let mut values = Vec::with_capacity(self.sample.len() * (width + count));
        for (index, row) in added.chunks(count).enumerate() {
            values.extend(&self.values[index * width..][..width]);
            values.extend(row.iter().map(|&(value, _)| value));
        }
        self.values = values;
        for candidate in 0..count {
            let order = rising(added.chunks(count).map(|row| row[candidate].1));
            let indices = order.into_iter().map(|(_, index)| index as usize);
            self.sorted
                .push(indices.map(|index| (added[index * count + candidate].0, index)).collect());
        }
    }

    /// Extends the best single condition with each connective, and returns the better rule.
    pub fn run(&self) -> Option<CandidateRule> {
        let (first, correlation) = self.best_next_condition(&[], Connective::Or)?;
        let rules = [Connective::Or, Connective::And].map(|connective| {
            self.extend(CandidateRule { conditions: vec![first], connective, correlation })
        });
        let merit = |rule: &CandidateRule| {
            rule.correlation - MIN_IMPROVEMENT * rule.conditions.len() as f64
        };
        rules.into_iter().max_by(|a, b| merit(a).total_cmp(&merit(b)))
    }

    /// Adds conditions to the rule for as long as each improves it enough.
    fn extend(&self, mut rule: CandidateRule) -> CandidateRule {
        while rule.conditions.len() < MAX_CONDITIONS && self.could_become_good(&rule) {
            match self.with_one_more_condition(&rule) {
                Some(longer) if longer.correlation >= rule.correlation + MIN_IMPROVEMENT => {
                    rule = longer;
                }
                _ => break,
            }
        }
        rule
    }

    /// Whether the conditions that may still be added could bring the rule near to being reported.
    fn could_become_good(&self, rule: &CandidateRule) -> bool {
        // If three independent conditions together pick a fraction p of the rows, each of them
        // multiplies the correlation by about p^(−1/3).
        let max_factor = (self.all.rows / self.all.members).cbrt().max(2.0);
        let remaining = (MAX_CONDITIONS - rule.conditions.len()) as i32;
        rule.correlation * max_factor.powi(remaining) >= 0.8 * MIN_CORRELATION
    }

    /// Adds the best condition. Then it repeatedly replaces the oldest condition with the one that
    /// best suits the others, twice for each condition that the rule had.
    fn with_one_more_condition(&self, rule: &CandidateRule) -> Option<CandidateRule> {
        let connective = rule.connective;
        let mut conditions = rule.conditions.clone();
        let mut correlation = 0.0;
        for round in 0..=2 * rule.conditions.len() {
            if round > 0 {
                conditions.remove(0);
            }
            let (condition, new_correlation) = self.best_next_condition(&conditions, connective)?;
            conditions.push(condition);
            correlation = new_correlation;
        }
        Some(CandidateRule { conditions, connective, correlation })
    }

    /// The best condition to add to `others`, and the correlation of the rule with it.
    fn best_next_condition(
        &self,
        others: &[RuleCondition],
        connective: Connective,
    ) -> Option<(RuleCondition, f64)> {
        let rows = self.values.chunks(self.sorted.len());
        let is_undecided: Vec<bool> =
            rows.map(|row| connective.is_undecided(others, row)).collect();
        let mut undecided = SelectionCounts::default();
        for (sampled, &is_undecided) in self.sample.iter().zip(&is_undecided) {
            if is_undecided {
                undecided.add_row(sampled.is_member, sampled.weight);
            }
        }
        let already_picked = match connective {
            Connective::Or => self.all - undecided,
            Connective::And => SelectionCounts::default(),
        };

        let mut best: Option<(usize, bool, SplitPoint)> = None;
        let mut best_correlation = 0.0;
        for (candidate, sorted) in self.sorted.iter().enumerate() {
            let mut consider = |above: bool, split: SplitPoint| {
                let passing = if above { undecided - split.below } else { split.below };
                let picked = already_picked + passing;
                // Before the lowest value `low` is NaN, and there is no split.
                if split.high > split.low
                    && (best.is_none() || picked.correlation_exceeds(best_correlation, self.all))
                {
                    best = Some((candidate, above, split));
                    best_correlation = picked.correlation(self.all);
                }
            };
            // The best threshold has a member next to it on the side that it picks, so only such
            // thresholds are considered.
            let mut below = SelectionCounts::default();
            let mut split = SplitPoint { low: f64::NAN, high: f64::NAN, below };
            for &(value, index) in sorted.iter().filter(|&&(_, index)| is_undecided[index]) {
                if value != split.high {
                    let follows_member = below.members > split.below.members;
                    split = SplitPoint { low: split.high, high: value, below };
                    if follows_member {
                        consider(false, split);
                    }
                }
                let sampled = &self.sample[index];
                if sampled.is_member {
                    consider(true, split);
                }
                below.add_row(sampled.is_member, sampled.weight);
            }
        }
        let (candidate, above, split) = best?;
        let threshold = roundest_between(split.low, split.high);
        Some((RuleCondition { candidate, above, threshold }, best_correlation))
    }
}

/// The number with the fewest significant digits in the middle 80 % of the interval.
fn roundest_between(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    let is_inside = |x: f64| (x - middle).abs() <= 0.4 * (high - low);
    if is_inside(0.0) {
        return 0.0;
    }
    // Seventeen significant digits give any f64 exactly.
    for decimals in 0..17 {
        if let Ok(rounded) = format!("{middle:.decimals$e}").parse()
            && is_inside(rounded)
        {
            return rounded;
        }
    }
    middle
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
