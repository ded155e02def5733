//! Finds the words and the carried values that the members have far more often than the other rows.

use std::collections::{HashMap, HashSet};

use unicode_segmentation::UnicodeSegmentation;

use super::selection::SelectionCounts;
use crate::data::Dataset;
use crate::judge::binomial_log_ratio;
use crate::model::description::{Shares, TellingValue, TellingWord};
use crate::pipeline::ColumnRole;
use crate::table::TableRow;

const MOST_WORDS: usize = 8;
const MOST_VALUES: usize = 3;
/// Words are counted in up to this many texts of members, and as many of other rows. That gives a
/// share to about 1%.
const MOST_TEXTS: usize = 4000;
/// Only this many words of a text are read, which is about as far as embedding models read.
const WORDS_READ: usize = 400;
/// What is telling is had by this many members and this share of them, and is this many times as
/// common among them as among the rest. By eye.
const FEWEST_MEMBERS: f64 = 2.0;
const LEAST_SHARE: f64 = 0.1;
const LEAST_RATIO: f64 = 2.0;
/// Its G statistic is at least this. Chance gives one word in 10,000 as much, and the members'
/// texts have about a thousand words that could be listed.
const LEAST_G: f64 = 15.13;

/// The words of the `members`, by falling correlation with being a member.
pub fn telling_words<'a>(
    members: &[TableRow],
    others: &[TableRow],
    text_of: impl Fn(TableRow) -> &'a str,
) -> Vec<TellingWord> {
    let mut counts: HashMap<String, SelectionCounts> = HashMap::new();
    let mut all = SelectionCounts::default();
    for (rows, is_member) in [(members, true), (others, false)] {
        for &row in rows.iter().step_by(rows.len().div_ceil(MOST_TEXTS).max(1)) {
            all.add_row(is_member, 1.0);
            let words = text_of(row).unicode_words().take(WORDS_READ).map(str::to_lowercase);
            for word in words.collect::<HashSet<_>>() {
                if is_member || counts.contains_key(&word) {
                    counts.entry(word).or_default().add_row(is_member, 1.0);
                }
            }
        }
    }
    let telling = most_telling(counts, all, MOST_WORDS);
    telling.map(|(word, shares)| TellingWord { word, shares }).collect()
}

/// The same for the values of the carried columns, other than the texts and the label.
pub fn telling_values(is_member: &[bool], data: &Dataset) -> Vec<TellingValue> {
    let members = is_member.iter().filter(|&&is_member| is_member).count();
    let all = SelectionCounts { members: members as f64, rows: is_member.len() as f64 };
    let mut counts = Vec::new();
    for column in &data.carried.columns {
        if column.role == ColumnRole::Label || data.is_texts(column) {
            continue;
        }
        let values = &column.levels().names;
        let mut by_value = vec![SelectionCounts::default(); values.len()];
        let codes = data.carried.codes(column, &data.table.file_rows);
        for (code, &is_member) in codes.into_iter().zip(is_member) {
            by_value[code as usize].add_row(is_member, 1.0);
        }
        let named = values.iter().map(|value| (&*column.name, value)).zip(by_value);
        counts.extend(named.filter(|(_, own)| own.members >= FEWEST_MEMBERS));
    }
    let telling = most_telling(counts, all, MOST_VALUES);
    let owned = |((column, value), shares): ((&str, &str), Shares)| TellingValue {
        column: column.into(),
        value: value.into(),
        shares,
    };
    telling.map(owned).collect()
}

/// Up to `count` of the candidates, each of which comes with the counts of the rows that have it.
fn most_telling<T: Ord>(
    candidates: impl IntoIterator<Item = (T, SelectionCounts)>,
    all: SelectionCounts,
    count: usize,
) -> impl Iterator<Item = (T, Shares)> {
    let shares = move |own: SelectionCounts| Shares {
        members: own.recall(all),
        rest: (own.rows - own.members) / (all.rows - all.members),
    };
    let is_telling = |own: SelectionCounts| {
        let Shares { members, rest } = shares(own);
        own.members >= FEWEST_MEMBERS
            && members >= LEAST_SHARE.max(LEAST_RATIO * rest)
            && g_statistic(own, all) >= LEAST_G
    };
    let mut telling: Vec<_> = candidates.into_iter().filter(|&(_, own)| is_telling(own)).collect();
    telling.sort_by(|(a, of_a), (b, of_b)| {
        of_b.correlation(all).total_cmp(&of_a.correlation(all)).then_with(|| a.cmp(b))
    });
    telling.into_iter().take(count).map(move |(candidate, own)| (candidate, shares(own)))
}

/// G = 2 Σ observed × ln(observed / expected), over the 2 × 2 table of having something and being a
/// member. Unlike χ², it holds for rare words (Dunning, 1993).
fn g_statistic(having: SelectionCounts, all: SelectionCounts) -> f64 {
    let share_of_members = all.members / all.rows;
    let terms = |part: SelectionCounts| {
        binomial_log_ratio(part.members, part.rows - part.members, share_of_members)
    };
    2.0 * (terms(having) + terms(all - having))
}
