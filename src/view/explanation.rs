//! An explanation in words and as a table.

use crate::model::explanation::{
    ColumnContrast, Condition, Contrast, Explanation, Marker, Match, Test, Threshold,
};
use crate::text::{counted, printable, quoted, thousands, to_precision};

/// Members that are nearer to the rest than this, in the rest's SD, are neither high nor low. It
/// is Cohen's "medium" effect.
const NOTABLE_EFFECT: f64 = 0.5;
/// A larger effect only says that the rest hardly vary, and its digits mean nothing.
const LARGEST_EFFECT_SHOWN: f64 = 1000.0;
/// A combination of columns is pointed out if it lies this many times as far out as any one does.
const GAIN_OF_A_COMBINATION: f64 = 2.0;

/// A number of standard deviations, such as "2.5 SD" or "31 SD".
pub(super) fn in_sds(count: f64) -> String {
    format!("{count:.0$} SD", usize::from(count < 10.0))
}

pub(super) fn joined(conditions: &[Condition], any: bool) -> String {
    let parts: Vec<_> = conditions.iter().map(Condition::in_words).collect();
    parts.join(if any { " or " } else { " and " })
}

impl Condition {
    fn in_words(&self) -> String {
        let number = |value: f64| {
            let is_plain = value == 0.0 || (1e-6..1e15).contains(&value.abs());
            if is_plain { value.to_string() } else { format!("{value:e}") }
        };
        let category = |value: &str| if value.is_empty() { "empty".into() } else { quoted(value) };
        let test = match &self.test {
            Test::Above(value) => format!("> {}", number(*value)),
            Test::Below(value) => format!("< {}", number(*value)),
            Test::Is(value) => format!("is {}", category(value)),
            Test::IsNot(value) => format!("is not {}", category(value)),
            Test::AtLeast(value) => format!(">= {}", quoted(value)),
            Test::AtMost(value) => format!("<= {}", quoted(value)),
        };
        format!("{} {test}", quoted(&self.column))
    }
}

impl Explanation {
    /// The conditions of each rule in words, with its precision and its recall.
    pub fn rules(&self) -> impl Iterator<Item = (String, f64, f64)> {
        let of_numbers = self.rule.iter().map(|rule| {
            let conditions: Vec<_> = rule.thresholds.iter().map(Threshold::condition).collect();
            (joined(&conditions, rule.any), rule.precision, rule.recall)
        });
        let mixed = self.mixed_rule.iter();
        of_numbers.chain(
            mixed.map(|rule| (joined(&rule.conditions, rule.any), rule.precision, rule.recall)),
        )
    }

    /// Each rule that picks out the members, with how well it does, or else a line that there is
    /// none. The finding has `size` members.
    pub fn rules_in_words(&self, size: usize) -> Vec<String> {
        let in_words = |(rule, precision, recall)| {
            format!("{rule} holds {}", self.counts_in_words(precision, recall, size))
        };
        let mut lines: Vec<_> = self.rules().map(in_words).collect();
        if lines.is_empty() && self.description.is_none() {
            lines.push("none: no three thresholds on single columns pick them out".into());
        }
        lines
    }

    /// The carried column whose values go with the members, if there is one.
    pub fn match_in_words(&self, size: usize) -> Option<String> {
        let Match { column, first, last, precision, recall } = self.matches.as_ref()?;
        let values = match (&**first, first == last) {
            ("", true) => "is empty".into(),
            (_, true) => format!("is {}", quoted(first)),
            _ => format!("is from {} to {}", quoted(first), quoted(last)),
        };
        let mut counts = self.counts_in_words(*precision, *recall, size);
        // Otherwise a value that only a part of the members has is read as the whole group's name.
        if *recall < 0.5 {
            counts = counts.replacen("for ", "for only ", 1);
        }
        Some(format!("{} {values} {counts}", quoted(column)))
    }

    /// Says for how many members something is true, and for how many other rows. Readers mix up
    /// precision and recall, so those are turned back into the counts that gave them.
    fn counts_in_words(&self, precision: f64, recall: f64, size: usize) -> String {
        let members = self.members_searched.unwrap_or(size);
        let hits = (recall * members as f64).round() as usize;
        let others = ((hits as f64 / precision).round() as usize).saturating_sub(hits);
        let of_members = match members {
            1 => "the one member".into(),
            _ if hits == members => format!("all {} members", thousands(members)),
            _ => format!("{} of the {} members", thousands(hits), thousands(members)),
        };
        let of_rest =
            if others == 0 { "no other row".into() } else { counted(others, "other row") };
        let sample = if members == size { "" } else { " in the sample" };
        format!("for {of_members}{sample}, and {of_rest}")
    }

    /// A remark, if the members lie much further out in the score than in any one column.
    pub fn combination_in_words(&self) -> Option<String> {
        let largest = self.leading(usize::MAX).first()?.contrast.effect_size();
        let separation = self.separation.filter(|&sds| sds >= GAIN_OF_A_COMBINATION * largest)?;
        Some(format!("on a score that combines the columns, they lie {} out", in_sds(separation)))
    }

    /// Up to `count` leading columns, without those after the first that hardly differ.
    pub fn traits(&self, count: usize) -> Vec<&ColumnContrast> {
        let mut columns = self.leading(count);
        let notable = columns.iter().filter(|own| own.contrast.effect_size() >= NOTABLE_EFFECT);
        columns.truncate(notable.count().max(1));
        columns
    }

    /// A sentence on how the members differ in one of the leading columns.
    pub fn difference_in_words(&self, column: &ColumnContrast) -> String {
        self.marker(&column.name).map_or_else(|| column.in_words(), Marker::in_words)
    }

    /// The same in a few words.
    pub fn difference_in_short(&self, column: &ColumnContrast) -> String {
        self.marker(&column.name).map_or_else(|| column.in_short(), Marker::in_short)
    }

    /// A header, and a line for each leading column. Embeddings have neither.
    pub fn table(&self) -> Vec<[String; 4]> {
        self.table_of(usize::MAX)
    }

    /// The same for at most `count` columns, among which are those of the rule.
    pub fn table_of(&self, count: usize) -> Vec<[String; 4]> {
        let columns = self.leading(count);
        if columns.is_empty() {
            return Vec::new();
        }
        let markers: Vec<_> =
            columns.iter().filter_map(|column| self.marker(&column.name)).collect();
        if !markers.is_empty() {
            let lines = markers.into_iter().map(Marker::cells);
            return [Marker::HEADER.map(str::to_owned)].into_iter().chain(lines).collect();
        }
        let has_sides = columns.iter().any(|column| column.contrast.lower_members.is_some());
        let members = if has_sides { "low | high members" } else { "members" };
        let header = ["column", members, "the rest", "difference"].map(str::to_owned);
        [header].into_iter().chain(columns.into_iter().map(ColumnContrast::cells)).collect()
    }
}

impl ColumnContrast {
    /// Such as "`oleic` is 1.2 SD higher: 7756 against 7277".
    pub fn in_words(&self) -> String {
        let difference = self.contrast.difference_in_words();
        format!("{} is {difference}: {}", quoted(&self.name), self.contrast.means_in_words())
    }

    /// Where the members lie in it: "high", "low" or, if on both sides, "extreme".
    pub fn side_in_words(&self) -> &'static str {
        match self.contrast.lower_members {
            Some(_) => "extreme",
            None if self.contrast.members > self.contrast.rest => "high",
            None => "low",
        }
    }

    /// Such as "high `oleic` (7756 against 7277)".
    pub fn in_short(&self) -> String {
        format!(
            "{} {} ({})",
            self.side_in_words(),
            quoted(&self.name),
            self.contrast.means_in_words()
        )
    }

    fn cells(&self) -> [String; 4] {
        let contrast = &self.contrast;
        [
            printable(&self.name),
            contrast.members_means(" | "),
            format!("{} ± {}", contrast.written(contrast.rest), contrast.written(contrast.rest_sd)),
            contrast.difference_in_words(),
        ]
    }
}

impl Contrast {
    /// A value of the column, with enough digits to tell the members from the rest.
    pub fn written(&self, value: f64) -> String {
        let rest_varies = self.effect_size() < LARGEST_EFFECT_SHOWN;
        to_precision(value, if rest_varies { self.rest_sd } else { self.distance() })
    }

    /// The members' mean or, if they lie on two sides, both means with `separator` between them.
    fn members_means(&self, separator: &str) -> String {
        let lower = self.lower_members.map(|lower| self.written(lower) + separator);
        lower.unwrap_or_default() + &self.written(self.members)
    }

    fn means_in_words(&self) -> String {
        format!("{} against {}", self.members_means(" or "), self.written(self.rest))
    }

    fn difference_in_words(&self) -> String {
        let side = match self.lower_members {
            Some(_) => "away",
            None if self.members > self.rest => "higher",
            None => "lower",
        };
        match self.effect_size() {
            ..0.05 => "the same".into(),
            sds @ ..LARGEST_EFFECT_SHOWN => format!("{} {side}", in_sds(sds)),
            _ => format!("far {side}"),
        }
    }
}
