//! Notices that new rows are unlike those that were searched: in a column's range, or in a group's
//! share. A few far rows are suspects, and no drift.

use crate::judge::binomial_log_ratio;
use crate::linalg::Matrix;
use crate::model::{ColumnRange, MARKS, NumberedFinding};
use crate::result::RunResult;
use crate::text::{counted, percent, quoted, some_of, thousands, to_precision};
use crate::warning::{Warning, WarningKind};

/// A change counts from this log-likelihood ratio, which chance gives less than once in a million.
const LEAST_NATS: f64 = 13.0;
/// A column has left its range if this share of its values has, and at least this many. It has also
/// if this share is beyond the tenth at one end, as when grams become kilograms.
const LEAST_SHARE_OUTSIDE: f64 = 0.1;
const LEAST_OUTSIDE: usize = 10;
const LEAST_SHARE_AT_ONE_END: f64 = 0.8;
/// A group's share must have changed by this factor.
const LEAST_SHARE_RATIO: f64 = 2.0;
/// Further columns share one warning.
const MOST_COLUMN_WARNINGS: usize = 10;

/// For each column, how many new values there are, and how many have passed each of its marks.
#[derive(Clone, Default)]
pub struct RangeCounts(Vec<(usize, [usize; 4])>);

impl RangeCounts {
    /// `rows` are in the file's units. Missing values do not count.
    pub fn of(rows: &Matrix<f64>, ranges: &[ColumnRange]) -> Self {
        let mut counts = vec![(0, [0; 4]); ranges.len()];
        for row in rows.iter() {
            for (((present, passed), range), &value) in counts.iter_mut().zip(ranges).zip(row) {
                *present += usize::from(!value.is_nan());
                for (count, has_passed) in passed.iter_mut().zip(range.passed_by(value)) {
                    *count += usize::from(has_passed);
                }
            }
        }
        Self(counts)
    }

    pub fn add(&mut self, other: Self) {
        self.0.resize(other.0.len(), (0, [0; 4]));
        for (total, (present, passed)) in self.0.iter_mut().zip(other.0) {
            total.0 += present;
            total.1 = std::array::from_fn(|mark| total.1[mark] + passed[mark]);
        }
    }

    /// A warning for each column that has drifted.
    pub fn warnings(&self, result: &RunResult) -> Vec<Warning> {
        let columns = result.columns().iter().zip(result.ranges.iter()).zip(&self.0);
        let drifted = columns.filter_map(|((name, &range), &(present, passed))| {
            Some((name, column_drift(range, present, passed, result.rows)?))
        });
        let drifted: Vec<_> = drifted.collect();
        let (told, others) = drifted.split_at(drifted.len().min(MOST_COLUMN_WARNINGS));
        let mut messages: Vec<_> = told
            .iter()
            .map(|(name, how)| {
                format!("drift in column {}: {how}; has its unit changed?", quoted(name))
            })
            .collect();
        if !others.is_empty() {
            let names: Vec<_> = others.iter().map(|(name, _)| name).collect();
            messages.push(format!(
                "drift in {}: {}",
                counted(names.len(), "more column"),
                some_of(&names)
            ));
        }
        messages.into_iter().map(|message| Warning::new(WarningKind::Drift, message)).collect()
    }
}

/// How a column has drifted, in words, if it has.
fn column_drift(
    range: ColumnRange,
    present: usize,
    passed: [usize; 4],
    searched: usize,
) -> Option<String> {
    let [lowest, low, high, highest] =
        range.0.map(|mark| to_precision(mark, (range.0[3] - range.0[0]) / 10.0));
    let has_risen = |count: usize, least_share: f64, old_share: f64| {
        count as f64 >= least_share * present as f64
            && nats_of_change((count as f64, present), (old_share * searched as f64, searched))
                >= LEAST_NATS
    };
    let of_all = |count: usize| format!("{} of {}", thousands(count), counted(present, "value"));
    let outside = passed[0] + passed[3];
    if outside >= LEAST_OUTSIDE.min(present)
        && has_risen(outside, LEAST_SHARE_OUTSIDE, 2.0 * MARKS[0])
    {
        return Some(format!(
            "{} are outside {lowest} to {highest}, where 99% were",
            of_all(outside)
        ));
    }
    let ends = [(passed[1], "below", low), (passed[2], "above", high)];
    let (count, side, mark) =
        ends.into_iter().find(|end| has_risen(end.0, LEAST_SHARE_AT_ONE_END, MARKS[1]))?;
    Some(format!("{} are {side} {mark}, where at most a tenth were", of_all(count)))
}

/// A warning, if `members` of `rows` new rows are far from the finding's share of the `searched`.
pub fn share_drift(
    numbered: NumberedFinding<'_>,
    members: usize,
    rows: usize,
    searched: usize,
) -> Option<Warning> {
    let finding = numbered.finding;
    let ratio = (members * searched) as f64 / (finding.size * rows) as f64;
    // An unproved group was partly fitted to the noise of its own rows, so it shrinks on any others.
    let is_proved = finding.test.is_some_and(|test| test.verdict.is_clear_cut());
    let is_large = ratio >= LEAST_SHARE_RATIO || (is_proved && ratio <= LEAST_SHARE_RATIO.recip());
    let nats = nats_of_change((members as f64, rows), (finding.size as f64, searched));
    (finding.size > 0
        && is_large
        && members.max(finding.size) >= LEAST_OUTSIDE
        && nats >= LEAST_NATS)
        .then(|| {
            let columns = finding.explanation.iter().flat_map(|explanation| &explanation.columns);
            let leading = columns
                .take(1)
                .map(|column| format!("; it stands out in {}", quoted(&column.name)));
            let message = format!(
                "drift in {}: it has {} of the new rows, and had {}{}",
                numbered.title(),
                percent(members, rows),
                percent(finding.size, searched),
                String::from_iter(leading),
            );
            Warning::new(WarningKind::Drift, message)
        })
}

/// A warning, if a tree's leaf has a very different share of the new rows than of the searched ones.
/// Each is a count among some rows.
pub fn leaf_drift(title: &str, new: (usize, usize), old: (usize, usize)) -> Option<Warning> {
    let ratio = (new.0 as f64 / new.1 as f64) / (old.0 as f64 / old.1 as f64);
    let nats = nats_of_change((new.0 as f64, new.1), (old.0 as f64, old.1));
    (ratio.max(ratio.recip()) >= LEAST_SHARE_RATIO && nats >= LEAST_NATS).then(|| {
        let (now, before) = (percent(new.0, new.1), percent(old.0, old.1));
        let message = format!("drift in {title}: it has {now} of the new rows, and had {before}");
        Warning::new(WarningKind::Drift, message)
    })
}

/// The log-likelihood ratio of two shares against one. Each is a count among some rows.
fn nats_of_change((new, new_rows): (f64, usize), (old, old_rows): (f64, usize)) -> f64 {
    let new_share = new_rows as f64 / (new_rows + old_rows) as f64;
    let others = [new_rows as f64 - new, old_rows as f64 - old];
    binomial_log_ratio(new, old, new_share) + binomial_log_ratio(others[0], others[1], new_share)
}
