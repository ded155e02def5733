//! Gives a finding a direction on few columns, if that separates its members as well. Such a
//! direction is easier to explain, and has fitted less noise.

use fixedbitset::FixedBitSet;

use super::entry::Entry;
use super::pool::Pool;
use crate::error::Result;
use crate::judge::{ColumnChoice, FewColumns, MAX_CORRELATION};
use crate::linalg::ForwardRegression;
use crate::linalg::products::dot;
use crate::methods::column_sample::{ColumnSample, standardise};
use crate::methods::context::Context;
use crate::methods::truncated::best_cut;
use crate::model::{Bounds, Verdict};
use crate::tuning::{MOST_SIMPLER_COLUMNS, SIMPLER_JACCARD, SIMPLER_SEPARATION};

/// Only this many findings are tried, since each takes passes over the table.
const MOST_TRIED: usize = 30;

/// The same findings, each on few columns where that will do.
pub fn simplified<'a>(
    mut listed: Vec<&'a Entry>,
    pool: &Pool,
    sample: &ColumnSample,
    context: &Context<'_>,
) -> Result<Vec<&'a Entry>> {
    let untried = listed.iter().take(MOST_TRIED).filter(|entry| entry.simpler.get().is_none());
    let proposals =
        context.exec.map(untried, |&entry| Ok((entry, proposal(entry, sample, context))))?;
    for (entry, proposal) in proposals {
        let mut measured =
            proposal.map(|(few, cut)| pool.measure_on_columns(few, cut, context)).transpose()?;
        if let Some(Entry { on_columns: Some(own), .. }) = &mut measured {
            own.rank = entry.vector.len();
        }
        entry.simpler.get_or_init(|| {
            measured.filter(|simpler| is_as_good(simpler, entry, context)).map(Box::new)
        });
    }

    for place in 0..listed.len() {
        let entry = listed[place];
        let Some(Some(simpler)) = entry.simpler.get() else { continue };
        let is_distinct =
            |own: &Entry, other: &Entry| own.correlation_with(other).abs() <= MAX_CORRELATION;
        if listed.iter().all(|other| is_distinct(simpler, other) || !is_distinct(entry, other)) {
            listed[place] = simpler;
        }
    }
    Ok(listed)
}

/// The first score of a forward selection that gives the entry's members in the sample, and sets
/// them as far apart. It comes with its cut.
fn proposal(
    entry: &Entry,
    sample: &ColumnSample,
    context: &Context<'_>,
) -> Option<(FewColumns, f64)> {
    let has_one_side = entry.bounds == Bounds::above(entry.bounds.upper);
    if entry.on_columns.is_some() || entry.verdict == Verdict::Noise || !has_one_side {
        return None;
    }
    let rank = entry.vector.len();
    let score_of = |row: usize| dot(&context.prepared.rows.row(row)[..rank], &entry.vector);
    let mut scores: Vec<_> = sample.rows.iter().map(|row| score_of(row.0) as f32).collect();
    let members = above(&scores, entry.bounds.upper);
    standardise(&mut scores, 0.0);
    let wanted = SIMPLER_SEPARATION * separation(r_squared(&scores, &members), rank, context);

    let mut regression = ForwardRegression::new(&sample.values, scores);
    for size in 1..=MOST_SIMPLER_COLUMNS.min(sample.dims() / 2) {
        if !regression.add_best(|_| true) {
            break;
        }
        let (scores, score) = sample.score(&regression.coefficients());
        if separation(r_squared(&scores, &members), size, context) >= wanted
            && let Some(cut) = best_cut(&scores, &members)
            && are_the_same(&above(&scores, cut), &members)
        {
            return Some((
                FewColumns { score, choice: ColumnChoice::new(size, sample.dims()) },
                cut,
            ));
        }
    }
    None
}

/// Whether the simpler entry has the same members in the whole table, and says no less of them.
fn is_as_good(simpler: &Entry, entry: &Entry, context: &Context<'_>) -> bool {
    let columns = simpler.on_columns.as_ref().map_or(0, |own| own.few.score.columns().len());
    let wanted = SIMPLER_SEPARATION * separation(entry.r_squared, entry.vector.len(), context);
    let shares = [simpler.share, entry.share];
    are_the_same(&simpler.members, &entry.members)
        && separation(simpler.r_squared, columns, context) >= wanted
        && shares[0].min(shares[1]) >= SIMPLER_JACCARD * shares[0].max(shares[1])
        && (simpler.verdict == entry.verdict || simpler.verdict == Verdict::Cluster)
        && (simpler.is_beyond_columns || !entry.is_beyond_columns)
        && !simpler.is_plain()
}

fn above(scores: &[f32], cut: f64) -> FixedBitSet {
    let mut members = FixedBitSet::with_capacity(scores.len());
    members.extend((0..scores.len()).filter(|&row| f64::from(scores[row]) > cut));
    members
}

fn are_the_same(a: &FixedBitSet, b: &FixedBitSet) -> bool {
    a.intersection_count(b) as f64 >= SIMPLER_JACCARD * a.union_count(b) as f64
}

/// The squared correlation between standardised scores and membership.
fn r_squared(scores: &[f32], members: &FixedBitSet) -> f64 {
    let size = members.count_ones(..) as f64;
    let sum: f64 = members.ones().map(|row| f64::from(scores[row])).sum();
    sum * sum / (size * (scores.len() as f64 - size))
}

/// The distance between the members and the rest in standard deviations within them, up to a factor
/// that depends on the members alone. R² is adjusted for what `fitted` weights gain from noise.
fn separation(r_squared: f64, fitted: usize, context: &Context<'_>) -> f64 {
    let free_share = 1.0 - fitted as f64 / context.prepared.degrees_of_freedom as f64;
    (free_share / (1.0 - r_squared).max(f64::EPSILON) - 1.0).max(0.0).sqrt()
}
