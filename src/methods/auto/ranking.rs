//! Chooses `auto`'s findings from the pool: only news, each group once, and the clearest first.

use std::cmp::Ordering;

use fixedbitset::FixedBitSet;

use super::entry::Entry;
use super::pool::Pool;
use super::remainder::has_further_structure;
use crate::methods::context::Context;
use crate::model::Verdict;
use crate::tuning::{LARGE_SHARE, MIN_INTEREST, STRONG_INTEREST, WIDER_TAIL_EVIDENCE};

/// This many findings are chosen by their interest alone, and then put in order of their proof.
/// If proof chose them too, a table's large classes would leave no place for its rare ones.
pub const SHORTLIST: usize = 10;
/// What a place on the shortlist adds to the interest of a proved group, and of another finding that
/// is beyond the columns' shapes. Interest is otherwise below 1.5, so each makes a tier.
const PROVED_BONUS: f64 = 4.0;
const BEYOND_COLUMNS_BONUS: f64 = 2.0;
/// Subtracted from the interest of noise, which puts it below 0.
const NOISE_PENALTY: f64 = 2.0;

/// An entry with its place in the list.
pub struct Ranked<'a> {
    pub entry: &'a Entry,
    /// It never rises from one place to the next.
    pub interest: f64,
    /// Whether it has members. If not, it is noise.
    pub is_news: bool,
    /// Whether it would be worth a place in a longer list.
    pub is_strong: bool,
}

/// The interest that an entry would have as the only finding.
pub fn standing(entry: &Entry) -> f64 {
    if entry.verdict == Verdict::Noise || entry.is_plain() {
        entry.interest - NOISE_PENALTY
    } else {
        entry.interest + bonus(entry)
    }
}

fn bonus(entry: &Entry) -> f64 {
    if entry.verdict.is_clear_cut() {
        PROVED_BONUS
    } else if entry.is_beyond_columns && !entry.plain.is_large() {
        // No copula has the exclusive levels of a one-hot set, so codes exceed the twin too easily.
        BEYOND_COLUMNS_BONUS
    } else {
        0.0
    }
}

/// An entry that has been chosen, with the interest that it is ranked by.
type Chosen<'a> = (&'a Entry, f64);

/// Every finding of the pool, best first. The news is followed by the best noise, which shows that
/// the search went on and found nothing more.
pub fn rank<'a>(pool: &'a Pool, distinct: bool, context: &Context<'_>) -> Vec<Ranked<'a>> {
    let mut list = rank_news(pool, distinct, context);
    let repeats_news =
        |entry: &Entry| distinct && list.iter().any(|news| entry.repeats(news.entry));
    let is_noise = |entry: &&Entry| {
        entry.verdict == Verdict::Noise
            && !has_members(entry, pool, context)
            && !repeats_news(entry)
    };
    let noise = pool.entries().iter().map(|entry| &**entry).filter(is_noise).collect();
    for (entry, interest) in choose(noise, distinct) {
        let interest = interest - NOISE_PENALTY;
        list.push(Ranked { entry, interest, is_news: false, is_strong: false });
    }
    list
}

/// The findings that have members, best first.
pub fn rank_news<'a>(pool: &'a Pool, distinct: bool, context: &Context<'_>) -> Vec<Ranked<'a>> {
    let entries = pool.entries().iter().map(|entry| &**entry);
    let mut with_members: Vec<_> =
        entries.filter(|entry| has_members(entry, pool, context)).collect();
    if !has_further_structure(pool, context) {
        widen_outliers(&mut with_members, pool);
    }

    // Whoever asks for more than the shortlist wants the dull tails too.
    let is_short = distinct && context.settings.findings.count <= SHORTLIST;
    let min_interest = if is_short { MIN_INTEREST } else { 0.0 };
    let mut list = Vec::new();
    for (place, (entry, interest)) in
        news(with_members, distinct, min_interest).into_iter().enumerate()
    {
        let is_strong = entry.verdict.is_clear_cut()
            || (entry.is_beyond_columns && interest >= STRONG_INTEREST);
        let interest = if place < SHORTLIST { interest + bonus(entry) } else { interest };
        list.push(Ranked { entry, interest, is_news: true, is_strong });
    }
    list.sort_by(|a, b| b.interest.total_cmp(&a.interest));
    list
}

fn has_members(entry: &Entry, pool: &Pool, context: &Context<'_>) -> bool {
    match entry.verdict {
        _ if entry.is_plain() => false,
        Verdict::Cluster | Verdict::Sparse | Verdict::Outliers => true,
        Verdict::Tail => entry.on_columns.is_some() || has_further_structure(pool, context),
        // Cells that are neighbours but have no markers are no type.
        Verdict::Noise if context.facts.marker_test(context.table).is_some() => false,
        Verdict::Noise => entry.is_community && has_further_structure(pool, context),
    }
}

/// Puts the clearest tail in the place of the outliers that are only its far end.
///
/// A group with no gap is a tail if it has more than a handful of rows. A direction that merely leans
/// towards it shows its farthest rows, as outliers. Those seem to account for all that the table has,
/// and the tail would not be listed.
fn widen_outliers<'a>(entries: &mut Vec<&'a Entry>, pool: &'a Pool) {
    let tails = pool.entries().iter().filter(|own| own.verdict == Verdict::Tail && !own.is_plain());
    let rare_tails = tails.filter(|tail| tail.share <= LARGE_SHARE);
    let Some(tail) = rare_tails.max_by(|a, b| a.evidence.total_cmp(&b.evidence)) else { return };
    let count = entries.len();
    entries.retain(|entry| {
        entry.verdict != Verdict::Outliers
            || !entry.is_within(tail)
            || WIDER_TAIL_EVIDENCE * entry.evidence > tail.evidence
    });
    if entries.len() < count {
        entries.push(tail);
    }
}

/// The entries that are worth listing, by falling interest.
fn news(entries: Vec<&Entry>, distinct: bool, min_interest: f64) -> Vec<Chosen<'_>> {
    let is_tail = |entry: &&&Entry| entry.verdict == Verdict::Tail && !entry.plain.is_large();
    let clearest_tail =
        entries.iter().filter(is_tail).max_by(|a, b| a.evidence.total_cmp(&b.evidence)).copied();

    let says_more_than_a_column =
        |entry: &&Entry| entry.verdict.is_clear_cut() || !entry.is_end_of_a_column;
    let mut chosen =
        choose(entries.into_iter().filter(says_more_than_a_column).collect(), distinct);
    chosen.retain(|&(entry, interest)| entry.verdict.stands_apart() || interest >= min_interest);
    // If the table is not Gaussian, the list must show why, however dull its best tail is.
    if let Some(tail) = clearest_tail
        && chosen.iter().all(|(entry, _)| entry.verdict == Verdict::Noise)
    {
        chosen.retain(|(other, _)| !other.repeats(tail));
        let interest = chosen.first().map_or(tail.interest, |&(_, first)| first.max(tail.interest));
        chosen.insert(0, (tail, interest));
    }
    chosen
}

/// Puts entries in order of their interest. If `distinct` is set, each one chosen removes those that
/// repeat it.
fn choose(mut entries: Vec<&Entry>, distinct: bool) -> Vec<Chosen<'_>> {
    entries.sort_by(|a, b| b.interest.total_cmp(&a.interest));
    if !distinct {
        return entries.into_iter().map(|entry| (entry, entry.interest)).collect();
    }
    let clusters: Vec<_> =
        entries.iter().copied().filter(|entry| entry.verdict == Verdict::Cluster).collect();
    entries.retain(|entry| !entry.is_union_of_two(&clusters));

    let mut in_rare_findings = FixedBitSet::new();
    let mut chosen = Vec::new();
    while let Some(&best) = entries.first() {
        // Of the clear views of a group, the sharpest takes its place and its interest.
        let views = entries.iter().copied().filter(|view| view.is_clear_view_of(best));
        let entry = views.max_by(|a, b| by_sharpness(a, b)).unwrap_or(best);
        chosen.push((entry, best.interest));
        if !entry.may_hold_a_rare_group() {
            in_rare_findings.union_with(&entry.members);
        }
        entries.remove(0);
        entries.retain(|other| !other.repeats(entry) && !other.is_piece_of(&in_rare_findings));
    }
    chosen
}

/// Orders views of one group by their evidence. That of an unproved view on few columns has had to
/// pass the test of ranks too, so such a view comes before the other unproved ones.
fn by_sharpness(a: &Entry, b: &Entry) -> Ordering {
    let kind = |view: &Entry| {
        let is_proved = view.verdict.is_clear_cut();
        (is_proved, !is_proved && view.on_columns.is_some())
    };
    kind(a).cmp(&kind(b)).then(a.evidence.total_cmp(&b.evidence))
}
