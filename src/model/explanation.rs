//! Why a finding's members stand out.

use serde::{Deserialize, Serialize};

use super::description::Description;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// How far the members' scores lie from the rest's mean, in its standard deviations; `None`
    /// if the rest have no spread.
    pub separation: Option<f64>,
    /// The columns that contribute most to the separation, largest first.
    pub columns: Vec<ColumnContrast>,
    /// The columns that tell the members from the rest, by falling effect size, with all that the
    /// rules test. Results of versions up to 0.2.0 have none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<ColumnContrast>,
    /// Of counts: the genes that the members express more than the other cells do, best first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub markers: Vec<Marker>,
    /// How many of the rows searched are members. The rules and the match were measured on those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub members_searched: Option<usize>,
    pub rule: Option<Rule>,
    /// A rule that tests carried columns too, if it does better than `rule`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mixed_rule: Option<MixedRule>,
    pub matches: Option<Match>,
    /// The ids or row numbers of the first few members.
    pub most_extreme: Vec<String>,
    /// Of embeddings. It takes the place of the columns and the rules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<Description>,
}

impl Explanation {
    /// The names of the columns that the rules test.
    pub fn columns_in_rules(&self) -> Vec<&str> {
        let numeric = self.rule.iter().flat_map(|rule| &rule.thresholds).map(|own| &*own.column);
        let mixed = self.mixed_rule.iter().flat_map(|rule| &rule.conditions);
        numeric.chain(mixed.map(|own| &*own.column)).collect()
    }

    /// At most `count` columns to show to a reader, by falling effect size. The column that differs
    /// most has the first right to a place, and those of the rules have the next. Of counts, they
    /// are the best markers.
    pub fn leading(&self, count: usize) -> Vec<&ColumnContrast> {
        let of_gene = |marker: &Marker| self.differences.iter().find(|own| own.name == marker.gene);
        let genes: Vec<_> = self.markers.iter().filter_map(of_gene).take(count).collect();
        if !genes.is_empty() {
            return genes;
        }
        let by_falling_effect = |a: &&ColumnContrast, b: &&ColumnContrast| {
            b.contrast.effect_size().total_cmp(&a.contrast.effect_size())
        };
        let stored = if self.differences.is_empty() { &self.columns } else { &self.differences };
        let mut columns: Vec<_> = stored.iter().collect();
        columns.sort_by(by_falling_effect);
        if let Some((_, others)) = columns.split_first_mut() {
            let in_rules = self.columns_in_rules();
            others.sort_by_key(|column| !in_rules.contains(&&*column.name));
        }
        columns.truncate(count);
        columns.sort_by(by_falling_effect);
        columns
    }

    pub fn marker(&self, gene: &str) -> Option<&Marker> {
        self.markers.iter().find(|marker| marker.gene == gene)
    }
}

/// A gene that the members express more than the other cells do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    pub gene: String,
    /// As scanpy computes it, from the means of the logged counts.
    pub log2_fold_change: f64,
    /// The shares of the members, and of the other cells, that have any count of the gene.
    pub members_expressing: f64,
    pub others_expressing: f64,
    /// The correlation of the logged counts with being a member.
    pub correlation: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnContrast {
    pub name: String,
    #[serde(flatten)]
    pub contrast: Contrast,
}

/// The members against the rest in one column, in the file's own units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contrast {
    /// The column's share of the distance between the members' mean score and the rest's. The
    /// shares of all columns add up to 1.
    pub share: f64,
    /// The members' mean. If there are members beyond both bounds, it is that of the upper ones.
    pub members: f64,
    /// The lower members' mean, if there are members beyond both bounds.
    pub lower_members: Option<f64>,
    /// The mean and the standard deviation of the rows that are not members.
    pub rest: f64,
    pub rest_sd: f64,
}

impl Contrast {
    /// How far the members' mean is from the rest's. Of two sides, the further counts.
    pub fn distance(&self) -> f64 {
        let distance = |mean: f64| (mean - self.rest).abs();
        distance(self.members).max(self.lower_members.map_or(0.0, distance))
    }

    /// That distance in the rest's standard deviations, known as Glass's Δ.
    pub fn effect_size(&self) -> f64 {
        self.distance() / self.rest_sd.max(f64::MIN_POSITIVE)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub thresholds: Vec<Threshold>,
    /// Whether a row need only pass one of the thresholds, and not all of them.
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MixedRule {
    pub conditions: Vec<Condition>,
    /// Whether a row need only meet one of the conditions, and not all of them.
    pub any: bool,
    pub precision: f64,
    pub recall: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub column: String,
    #[serde(flatten)]
    pub test: Test,
}

/// The first two are for searched columns. The others hold a cell of a carried column, as written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "test", content = "value", rename_all = "kebab-case")]
pub enum Test {
    Above(f64),
    Below(f64),
    Is(String),
    IsNot(String),
    AtLeast(String),
    AtMost(String),
}

impl Threshold {
    pub fn condition(&self) -> Condition {
        let test = if self.above { Test::Above(self.value) } else { Test::Below(self.value) };
        Condition { column: self.column.clone(), test }
    }
}

/// A column that was not searched, and whose values from `first` to `last` pick out much the same
/// rows as the finding. For a single value, the two are equal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub column: String,
    pub first: String,
    pub last: String,
    pub precision: f64,
    pub recall: f64,
}
