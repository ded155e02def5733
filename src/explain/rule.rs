//! The rules that pick out a finding's members: one on the searched columns alone, and one that may
//! test carried categories and dates too.

use super::carried_tests::{CarriedTest, promising_tests};
use super::rule_search::{
    CANDIDATE_COLUMNS, CandidateRule, Connective, MIN_CORRELATION, MIN_IMPROVEMENT, RuleCondition,
    RuleSearch, SampledRow,
};
use super::selection::SelectionCounts;
use crate::data::Dataset;
use crate::model::explanation::{MixedRule, Rule, Threshold};
use crate::table::TableRow;

/// The sample holds this many of the rows that are nearest to being members. They decide where the
/// thresholds go, so none of them is left out.
pub const NEAR_MISSES: usize = 3000;
/// It also holds up to this many members, and as many of the remaining rows. A larger sample would
/// place the thresholds more exactly, and take longer.
const SAMPLED_ROWS: usize = 3000;

/// What conditions can be about: some searched columns, and after them some carried ones.
struct Candidates<'a> {
    data: &'a Dataset,
    columns: Vec<usize>,
    carried: Vec<CarriedTest<'a>>,
}

/// How well a rule does on all rows.
struct Quality {
    correlation: f64,
    precision: f64,
    recall: f64,
}

/// The best numeric rule, if it is good enough, and the best mixed rule, if it is better still.
/// `ranked_columns` are those that it may test, by falling effect size.
pub fn best_rules(
    data: &Dataset,
    is_member: &[bool],
    near_misses: &[TableRow],
    ranked_columns: &[usize],
) -> (Option<Rule>, Option<MixedRule>) {
    let table = data.before_transforms();
    let candidates = Candidates {
        data,
        columns: ranked_columns.iter().copied().take(CANDIDATE_COLUMNS).collect(),
        carried: promising_tests(data, is_member),
    };
    let Candidates { columns, carried, .. } = &candidates;
    let mut search = RuleSearch::new(sample_rows(is_member, near_misses));
    search.add_candidates(columns.len(), |row, values| {
        let stored = table.store.row(row.0);
        values
            .extend(columns.iter().map(|&own| (table.frame.value(stored[own], own), stored[own])));
    });
    let measured = |rule: CandidateRule| Some((candidates.quality(&rule, is_member)?, rule));
    let numeric = search.run().and_then(measured);

    let to_beat =
        numeric.as_ref().map_or(0.0, |(quality, _)| quality.correlation + MIN_IMPROVEMENT);
    let mut mixed = None;
    if !carried.is_empty() && to_beat <= 1.0 {
        search.add_candidates(carried.len(), |row, values| {
            values.extend(carried.iter().map(|test| (test.value(row.0).into(), test.value(row.0))));
        });
        let tests_carried =
            |rule: &CandidateRule| rule.conditions.iter().any(|own| own.candidate >= columns.len());
        mixed = search.run().filter(tests_carried).and_then(measured);
    }
    let mixed = mixed.filter(|(quality, _)| quality.correlation >= to_beat);
    (
        numeric.map(|(quality, rule)| candidates.numeric_rule(&rule, &quality)),
        mixed.map(|(quality, rule)| candidates.mixed_rule(&rule, &quality)),
    )
}

impl Candidates<'_> {
    /// It is `None` if the rule is not good enough to report.
    fn quality(&self, rule: &CandidateRule, is_member: &[bool]) -> Option<Quality> {
        // A rule that does this badly on the sample is not worth a pass over the table.
        if rule.correlation < MIN_CORRELATION / 2.0 {
            return None;
        }
        let table = self.data.before_transforms();
        let mut picked = SelectionCounts::default();
        let mut all = SelectionCounts::default();
        table.store.for_each_row(0..is_member.len(), |row, stored| {
            let value = |candidate: usize| match self.columns.get(candidate) {
                Some(&column) => table.frame.value(stored[column], column),
                None => self.carried[candidate - self.columns.len()].value(row).into(),
            };
            let is_picked = rule.connective.picks(&rule.conditions, value);
            picked.add_row(is_member[row], f64::from(is_picked));
            all.add_row(is_member[row], 1.0);
        });
        let correlation = picked.correlation(all);
        let quality =
            Quality { correlation, precision: picked.precision(), recall: picked.recall(all) };
        (correlation >= MIN_CORRELATION).then_some(quality)
    }

    fn threshold(&self, condition: &RuleCondition) -> Threshold {
        Threshold {
            column: self.data.columns()[self.columns[condition.candidate]].clone(),
            above: condition.above,
            value: condition.threshold,
        }
    }

    fn numeric_rule(&self, rule: &CandidateRule, quality: &Quality) -> Rule {
        Rule {
            thresholds: rule.conditions.iter().map(|own| self.threshold(own)).collect(),
            any: rule.connective == Connective::Or,
            precision: quality.precision,
            recall: quality.recall,
        }
    }

    fn mixed_rule(&self, rule: &CandidateRule, quality: &Quality) -> MixedRule {
        let condition = |own: &RuleCondition| match own.candidate.checked_sub(self.columns.len()) {
            Some(index) => self.carried[index].condition(own.above, own.threshold),
            None => self.threshold(own).condition(),
        };
        MixedRule {
            conditions: rule.conditions.iter().map(condition).collect(),
            any: rule.connective == Connective::Or,
            precision: quality.precision,
            recall: quality.recall,
        }
    }
}

/// All the near misses, and evenly spaced samples of the members and of the remaining rows.
fn sample_rows(is_member: &[bool], near_misses: &[TableRow]) -> Vec<SampledRow> {
    let mut sample = Vec::new();
    let mut is_near_miss = vec![false; is_member.len()];
    for &row in near_misses {
        is_near_miss[row.0] = true;
        sample.push(SampledRow { row, is_member: is_member[row.0], weight: 1.0 });
    }
    for membership in [true, false] {
        let rows: Vec<_> = (0..is_member.len())
            .filter(|&row| is_member[row] == membership && !is_near_miss[row])
            .map(TableRow)
            .collect();
        let stride = rows.len().div_ceil(SAMPLED_ROWS).max(1);
        for chunk in rows.chunks(stride) {
            let weight = chunk.len() as f64;
            sample.push(SampledRow { row: chunk[0], is_member: membership, weight });
        }
    }
    sample
}
