//! Why a finding's members stand out.

use serde::{Deserialize, Serialize};

use crate::text::{quoted, short};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// How far the members' scores lie from the rest's mean, in its standard deviations; `None`
    /// if the rest have no spread.
    pub separation: Option<f64>,
    /// Those that carry most of it.
    pub columns: Vec<Carrier>,
    pub rule: Option<Rule>,
    pub matches: Option<Match>,
    /// The ids or row numbers of the first few members.
    pub most_extreme: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Carrier {
    pub name: String,
    #[serde(flatten)]
    pub contrast: Contrast,
}

/// The members against the rest in one column, in the file's own units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contrast {
    /// Its part of the distance between their scores. The parts add up to 1.
    pub share: f64,
    /// Means. With members on both sides, `members` are the upper ones.
    pub members: f64,
    pub lower_members: Option<f64>,
    pub rest: f64,
    pub rest_sd: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub thresholds: Vec<Threshold>,
    /// Whether one of them is enough.
    pub any: bool,
    pub precision: f64,
    pub recall: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    pub column: String,
    pub above: bool,
    pub value: f64,
}

/// The rows whose carried cell runs from `first` to `last`, which may be one value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub column: String,
    pub first: String,
    pub last: String,
    pub precision: f64,
    pub recall: f64,
}

fn fit(precision: f64, recall: f64) -> String {
    // Only what is perfect reads as 100%.
    let whole = |share: f64| if share < 1.0 { (100.0 * share).round().min(99.0) } else { 100.0 };
    format!("precision {}%, recall {}%", whole(precision), whole(recall))
}

impl Explanation {
    pub fn rule_in_words(&self) -> String {
        let Some(rule) = &self.rule else {
            return "none: up to three thresholds do not pick them".into();
        };
        let threshold = |Threshold { column, above, value }: &Threshold| {
            let is_plain = *value == 0.0 || (1e-6..1e15).contains(&value.abs());
            let value = if is_plain { value.to_string() } else { format!("{value:e}") };
            format!("{} {} {value}", quoted(column), if *above { '>' } else { '<' })
        };
        let parts: Vec<_> = rule.thresholds.iter().map(threshold).collect();
        format!(
            "{} ({})",
            parts.join(if rule.any { " or " } else { " and " }),
            fit(rule.precision, rule.recall)
        )
    }

    pub fn match_in_words(&self) -> Option<String> {
        let Match { column, first, last, precision, recall } = self.matches.as_ref()?;
        let values = match (&**first, first == last) {
            ("", true) => "is empty".into(),
            (_, true) => format!("is {}", quoted(first)),
            _ => format!("runs from {} to {}", quoted(first), quoted(last)),
        };
        Some(format!("{} {values} ({})", quoted(column), fit(*precision, *recall)))
    }

    /// A header, and a line for each column.
    pub fn table(&self) -> Vec<[String; 4]> {
        let has_sides = self.columns.iter().any(|column| column.contrast.lower_members.is_some());
        let members = if has_sides { "low | high members" } else { "members" };
        let header = ["column", "of gap", members, "the rest"].map(str::to_owned);
        [header].into_iter().chain(self.columns.iter().map(Carrier::cells)).collect()
    }
}

impl Carrier {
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
    pub fn written(&self, value: f64) -> String {
        let gap = (self.members - self.rest).abs();
        written(value, if self.rest_sd > 0.0 { self.rest_sd } else { gap })
    }
}

/// With as many digits as the spread makes worth reading, so that 1e9 ± 1 shows a difference.
pub fn written(value: f64, spread: f64) -> String {
    match 1.0 - spread.log10().floor() {
        decimals @ -9.0..=6.0 => {
            let text = format!("{value:.0$}", decimals.max(0.0) as usize);
            // What rounds to zero has no sign.
            if text.parse() == Ok(0.0) { text.replace('-', "") } else { text }
        }
        _ => short(value),
    }
}
