//! An explanation in words and as a table.

use crate::model::explanation::{
    ColumnContrast, Condition, Contrast, Explanation, Match, Test, Threshold,
};
use crate::text::{quoted, to_precision};

fn precision_and_recall(precision: f64, recall: f64) -> String {
    // A share below 1 is never rounded up to 100%.
    let percent = |share: f64| if share < 1.0 { (100.0 * share).round().min(99.0) } else { 100.0 };
    format!("precision {}%, recall {}%", percent(precision), percent(recall))
}

fn rule_in_words(conditions: &[Condition], any: bool, precision: f64, recall: f64) -> String {
    let parts: Vec<_> = conditions.iter().map(Condition::in_words).collect();
    format!(
        "{} ({})",
        parts.join(if any { " or " } else { " and " }),
        precision_and_recall(precision, recall)
    )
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
    /// Each rule that picks out the members, with how well it does, or else a line that there is none.
    pub fn rules_in_words(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(rule) = &self.rule {
            let conditions: Vec<_> = rule.thresholds.iter().map(Threshold::condition).collect();
            lines.push(rule_in_words(&conditions, rule.any, rule.precision, rule.recall));
        }
        if let Some(rule) = &self.mixed_rule {
            lines.push(rule_in_words(&rule.conditions, rule.any, rule.precision, rule.recall));
        }
        if lines.is_empty() {
            lines.push("none: up to three thresholds do not pick them".into());
        }
        lines
    }

    /// The carried column whose values go with the members, if there is one.
    pub fn match_in_words(&self) -> Option<String> {
        let Match { column, first, last, precision, recall } = self.matches.as_ref()?;
        let values = match (&**first, first == last) {
            ("", true) => "is empty".into(),
            (_, true) => format!("is {}", quoted(first)),
            _ => format!("runs from {} to {}", quoted(first), quoted(last)),
        };
        Some(format!("{} {values} ({})", quoted(column), precision_and_recall(*precision, *recall)))
    }

    /// A header, and a line for each column.
    pub fn table(&self) -> Vec<[String; 4]> {
        let has_sides = self.columns.iter().any(|column| column.contrast.lower_members.is_some());
        let members = if has_sides { "low | high members" } else { "members" };
        let header = ["column", "of gap", members, "the rest"].map(str::to_owned);
        [header].into_iter().chain(self.columns.iter().map(ColumnContrast::cells)).collect()
    }
}

impl ColumnContrast {
    fn cells(&self) -> [String; 4] {
        let Contrast { share, members, lower_members, rest, rest_sd } = self.contrast;
        let number = |x: f64| self.contrast.written(x);
        [
            crate::text::printable(&self.name),
            format!("{:.0}%", 100.0 * share),
            lower_members.map(|lower| number(lower) + " | ").unwrap_or_default() + &number(members),
            format!("{} ± {}", number(rest), number(rest_sd)),
        ]
    }
}

impl Contrast {
    /// A value of the column, with enough digits to tell the members from the rest.
    pub fn written(&self, value: f64) -> String {
        let gap = (self.members - self.rest).abs();
        to_precision(value, if self.rest_sd > 0.0 { self.rest_sd } else { gap })
    }
}
