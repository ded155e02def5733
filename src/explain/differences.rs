//! Chooses the columns that tell the members from the rest, which an explanation leads with.

use super::contrast::ColumnComparison;
use crate::measures::median;
use crate::model::explanation::ColumnContrast;

/// An explanation names at most this many columns.
pub const MAX_COLUMNS: usize = 8;
/// A column differs if Cohen's d is at least this, which is his "medium" effect. His d counts the
/// members' spread too, so a few far members are not enough.
const MIN_COHENS_D: f64 = 0.5;
/// A column that gives this share of the difference in score is named however little it differs by
/// itself, since it matters in combination with the others. The value is a matter of taste.
const LARGE_SHARE: f64 = 0.25;
/// Arithmetic in f64 leaves errors of about 1e-16 of its operands. This allows for a few hundred.
const DUST: f64 = 1e-13;
/// A column that looks like dust but gives this share of the difference in score is what the
/// finding is about. It may be a real quantity in a very large unit, such as farads.
const SHARE_THAT_IS_NO_DUST: f64 = 0.5;

/// The columns that hold more than rounding errors, by falling effect size.
pub fn by_effect_size(columns: &[ColumnComparison]) -> Vec<usize> {
    let spread = |own: &ColumnComparison| {
        own.contrast.distance().max(own.contrast.rest_sd).max(own.members_sd)
    };
    let magnitude = |own: &ColumnComparison| own.contrast.rest.abs() + spread(own);
    let typical_magnitude = median(&mut columns.iter().map(magnitude).collect()).unwrap_or(0.0);
    // Dust lies either on a constant, as in 0.30000000000000004, or on a difference that should
    // be zero. Only the other columns show how large the operands of that difference were.
    let is_dust = |own: &ColumnComparison| {
        spread(own) <= DUST * magnitude(own).max(typical_magnitude)
            && own.contrast.share < SHARE_THAT_IS_NO_DUST
    };
    let mut order: Vec<usize> = (0..columns.len()).filter(|&j| !is_dust(&columns[j])).collect();
    let effect_size = |column: usize| columns[column].contrast.effect_size();
    order.sort_by(|&a, &b| effect_size(b).total_cmp(&effect_size(a)));
    order
}

/// Those of the `ranked` columns that differ between the `members` and the rest, or that a rule
/// tests. If there is none, it is the first.
pub fn differences(
    columns: &[ColumnComparison],
    names: &[String],
    ranked: &[usize],
    in_rules: &[&str],
    members: usize,
) -> Vec<ColumnContrast> {
    // The mean of m random rows is off by 1/√m SD, and the largest of d such errors is about
    // √(2 ln d) times that.
    let by_chance = (2.0 * (columns.len() as f64).ln() / members as f64).sqrt();
    let differs = |own: &ColumnComparison| {
        own.cohens_d() >= MIN_COHENS_D && own.contrast.effect_size() >= by_chance
    };
    let is_in_rule = |column: usize| in_rules.contains(&&*names[column]);
    let mut chosen = Vec::new();
    let mut room = MAX_COLUMNS.saturating_sub(ranked.iter().filter(|&&j| is_in_rule(j)).count());
    for &column in ranked {
        let own = &columns[column];
        if is_in_rule(column) {
            chosen.push(column);
        } else if room > 0 && (differs(own) || own.contrast.share >= LARGE_SHARE) {
            chosen.push(column);
            room -= 1;
        }
    }
    if chosen.is_empty() {
        chosen.extend(ranked.first());
    }
    let named = |j: usize| ColumnContrast { name: names[j].clone(), contrast: columns[j].contrast };
    chosen.into_iter().map(named).collect()
}
