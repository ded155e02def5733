//! The description of a group of embeddings, in words.

use crate::model::description::{Description, Shares, TellingValue, TypicalMember};
use crate::model::explanation::Match;
use crate::text::{cut_between_words, printable, quoted};

/// This many typical texts are shown, each in this many cells.
const TEXTS_SHOWN: usize = 3;
const WIDEST_TEXT: u16 = 110;
/// This many words are shown with their shares.
const WORDS_SHOWN: usize = 5;

impl Description {
    /// A line for each typical text or, without texts, one that names the typical members.
    pub fn typical_in_words(&self) -> Vec<String> {
        if self.typical.iter().all(|member| member.text.is_none()) {
            let names: Vec<_> = self.typical.iter().map(|own| printable(&own.name)).collect();
            return vec![names.join(", ")];
        }
        let line = |member: &TypicalMember| {
            format!("{} ({})", member.text_in_quotes(), printable(&member.name))
        };
        self.typical.iter().take(TEXTS_SHOWN).map(line).collect()
    }

    /// Such as "`ich` in 55% of the members and 0% of the rest; `meine` in 40% and 0%".
    pub fn telling_words_in_words(&self) -> Option<String> {
        let words = self.words.iter().take(WORDS_SHOWN);
        with_shares(words.map(|own| (format!("{} in", quoted(&own.word)), own.shares)))
    }

    /// The same for the carried values, without the one that a line on the `matched` column gives.
    pub fn telling_values_in_words(&self, matched: Option<&Match>) -> Option<String> {
        let is_new = |own: &&TellingValue| {
            matched.is_none_or(|it| it.column != own.column || it.first != own.value)
        };
        let values = self.values.iter().filter(is_new);
        with_shares(values.map(|own| (format!("{} for", own.in_words()), own.shares)))
    }

    /// The first few words, or else values, or else the most typical member.
    pub fn in_short(&self, count: usize) -> Vec<String> {
        if !self.words.is_empty() {
            return self.words.iter().take(count).map(|own| quoted(&own.word)).collect();
        }
        if !self.values.is_empty() {
            return self.values.iter().take(count).map(TellingValue::in_words).collect();
        }
        let like = |member: &TypicalMember| match member.text {
            Some(_) => format!("texts like {}", member.text_in_quotes()),
            None => format!("rows like {}", printable(&member.name)),
        };
        self.typical.iter().take(1).map(like).collect()
    }
}

impl TypicalMember {
    fn text_in_quotes(&self) -> String {
        in_quotes(self.text.as_deref().unwrap_or_default())
    }
}

impl TellingValue {
    fn in_words(&self) -> String {
        let value = if self.value.is_empty() { "empty".into() } else { quoted(&self.value) };
        format!("{} is {value}", quoted(&self.column))
    }
}

/// A row's text, as much of it as a line has room for.
pub(super) fn in_quotes(text: &str) -> String {
    format!("\"{}\"", cut_between_words(&printable(text), WIDEST_TEXT))
}

/// Lists things with their two shares. The first says whose those are.
fn with_shares(things: impl Iterator<Item = (String, Shares)>) -> Option<String> {
    let in_percent = |share: f64| match (1000.0 * share).round() as usize {
        per_mille @ 1..10 => format!("0.{per_mille}%"),
        _ => format!("{:.0}%", 100.0 * share),
    };
    let mut parts = Vec::new();
    for (thing, shares) in things {
        let [members, rest] = [shares.members, shares.rest].map(in_percent);
        parts.push(if parts.is_empty() {
            format!("{thing} {members} of the members and {rest} of the rest")
        } else {
            format!("{thing} {members} and {rest}")
        });
    }
    (!parts.is_empty()).then(|| parts.join("; "))
}
