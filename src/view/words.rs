//! Findings in plain words, for `run` and the dashboard alike.

use std::collections::BTreeMap;

use crate::methods::{Family, Kind};
use crate::model::{Clusters, Finding, LabelAgreement, MethodResult, Stop, Tree};
use crate::pipeline::{Categories, ColumnRole, Normalisation, Operation, Transform};
use crate::result::RunResult;
use crate::text::{counted, printable, quoted, short, some_of, thousands};
use crate::warning::WarningKind;

/// A finding that is less stable than this gets a note.
const LOW_STABILITY: f64 = 0.8;

/// The tables' headings that do not explain themselves.
pub const GLOSSARY: [(&str, &str); 9] = [
    ("index", "what the search climbs; auto calls its own `interest`"),
    ("overlap", "of synthetic data: the correlation with the planted signal"),
    ("gain", "the bits that the best cut of the score tells about the label"),
    ("error", "the rows that are wrong, if each part is taken for one label"),
    ("p", "how often bell-curve data, at most, would give as strong a result"),
    ("hidden", "no if the columns' own shapes and correlations already show it"),
    ("SD", "the standard deviation of the rows that are not members"),
    ("stable", "how well the members last, from 0 to 1, on resampled rows"),
    ("agreeing", "the starts that have reached the best one's direction"),
];

/// What a line of [`Finding::reasons`] is about.
#[derive(Clone, Copy, PartialEq)]
pub enum ReasonKind {
    /// A typical member of a group of embeddings, and the words and values that set it apart.
    Typical,
    Words,
    Values,
    Rule,
    /// The label or carried column that matches the members.
    Match,
    Doubt,
}

impl ReasonKind {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Typical => "typical",
            Self::Words => "words",
            Self::Values => "values",
            Self::Rule => "rule",
            Self::Match => "matches",
            Self::Doubt => "note",
        }
    }
}

impl Finding {
    /// Where the members' scores lie, if there are members.
    pub(crate) fn bounds_in_words(&self) -> Option<String> {
        let [lower, upper] = self.direction.bounds.finite();
        match (lower.map(short), upper.map(short)) {
            (Some(lower), Some(upper)) => Some(format!("outside {lower} to {upper}")),
            (Some(lower), None) => Some(format!("below {lower}")),
            (None, Some(upper)) => Some(format!("above {upper}")),
            (None, None) => None,
        }
    }

    /// The rule, the matching column and the reasons for doubt, each with its kind.
    pub(crate) fn reasons(&self) -> Vec<(ReasonKind, String)> {
        let mut lines = Vec::new();
        if let Some(explanation) = &self.explanation {
            if let Some(description) = &explanation.description {
                let typical = description.typical_in_words().into_iter();
                lines.extend(typical.map(|words| (ReasonKind::Typical, words)));
                if let Some(words) = description.telling_words_in_words() {
                    lines.push((ReasonKind::Words, words));
                }
                if let Some(words) =
                    description.telling_values_in_words(explanation.matches.as_ref())
                {
                    lines.push((ReasonKind::Values, words));
                }
            }
            for words in explanation.rules_in_words(self.size) {
                lines.push((ReasonKind::Rule, words));
            }
            if let Some(words) = explanation.match_in_words(self.size) {
                lines.push((ReasonKind::Match, words));
            }
        }
        for note in &self.notes {
            lines.push((ReasonKind::Doubt, printable(&note.message)));
        }
        if let Some(stability) = self.stability.filter(|&stability| stability < LOW_STABILITY) {
            let words = format!(
                "which rows belong is unsure (stability {stability:.2}; 1 is always the same)"
            );
            lines.push((ReasonKind::Doubt, words));
        }
        lines
    }

    pub(crate) fn notes_in_words(&self) -> String {
        self.notes.iter().map(|note| &*note.message).collect::<Vec<_>>().join("; ")
    }
}

impl MethodResult {
    /// A sentence, if the list of findings leaves out strong ones.
    pub(crate) fn more_in_words(&self) -> Option<String> {
        (self.more_findings > 0).then(|| {
            let more = counted(self.more_findings, "more strong finding");
            format!("{} has {more}; raise findings.count to list more.", printable(&self.name))
        })
    }

    /// How many clusters it has and, with labels, how well they fit.
    pub(crate) fn clusters_in_words(&self) -> String {
        let Some(Clusters { sizes, agreement, .. }) = &self.clusters else {
            return String::new();
        };
        let fit = agreement.map(|LabelAgreement { error, nmi }| {
            format!(
                ", which agree with the labels on {:.1}% of the rows (NMI {nmi:.3})",
                100.0 * (1.0 - error)
            )
        });
        let mut words = format!("{}{}.", counted(sizes.len(), "cluster"), fit.unwrap_or_default());
        if self.tree().is_some_and(Tree::is_full) {
            words += " A tree can have no more, so some may hold several groups.";
        }
        words
    }
}

impl RunResult {
    /// Whether `index`, `gain` and `error` are worth showing. They serve to follow a method and to
    /// compare it with others. Of `auto` alone, the verdicts and the matching labels say more.
    pub(crate) fn shows_measures(&self) -> bool {
        let is_auto = |name| Kind::named(name).is_some_and(|kind| kind.family == Family::Auto);
        !self.methods.iter().all(|method| is_auto(&method.name))
    }

    /// The method that a summary is about: the first that found members, or else the first.
    pub(crate) fn leading_method(&self) -> Option<&MethodResult> {
        let has_members = |method: &&MethodResult| method.findings.iter().any(|own| own.size > 0);
        self.methods.iter().find(has_members).or(self.methods.first())
    }

    /// What was read, used and carried along. The warnings say why rows were left out.
    pub(crate) fn account(&self) -> Vec<String> {
        if self.input.format.is_empty() {
            return Vec::new();
        }
        let input = &self.input;
        let mut read = format!("read as {}: {}", input.format, counted(input.rows, "row"));
        for (why, &rows) in &input.left_out {
            read += &format!(", {} left out {why}", thousands(rows));
        }
        let mut lines = vec![printable(&read)];
        if let Some(rows) = self.rows_searched {
            lines.push(format!("searched: a random {} of them; sizes are of all", thousands(rows)));
        }
        if input.non_rows > 0 {
            lines.push(format!(
                "not counted as rows: {} of nothing but delimiters or a comment",
                counted(input.non_rows, "line")
            ));
        }
        lines.extend(self.unsearched_in_words());
        if let Some(text) = input.embedding.as_ref().and_then(|own| own.text.as_ref()) {
            lines.push(format!("described by the texts in {}", quoted(text)));
        }
        let categories = self.pipeline.coding().categories();
        let in_words = |transform| transform_in_words(transform, categories);
        let mut changes = Vec::from_iter(self.pipeline.counts().map(|own| counts_in_words(own)));
        changes.extend(self.pipeline.transforms().filter_map(in_words));
        if !changes.is_empty() {
            lines.push(format!("changed: {}", changes.join("; ")));
        }
        if !self.plain.is_empty() {
            lines
                .push(format!("obvious from one column, so not listed: {}", self.plain_in_words()));
        }
        lines
    }

    /// The largest plain group of the first few columns that have one.
    fn plain_in_words(&self) -> String {
        const MOST_NAMED: usize = 3;
        let by_column: Vec<_> = self.plain.chunk_by(|a, b| a.column == b.column).collect();
        let mut named = Vec::new();
        for groups in by_column.iter().take(MOST_NAMED) {
            if let Some(group) = groups.iter().max_by_key(|group| group.size) {
                let rows = counted(group.size, "row");
                named.push(format!("{} = {} ({rows})", quoted(&group.column), group.value));
            }
        }
        match self.plain.len() - named.len() {
            0 => named.join(", "),
            more => format!("{}, and {}", named.join(", "), counted(more, "other value")),
        }
    }

    /// The columns that are not searched, grouped by their role, and those searched as categories.
    fn unsearched_in_words(&self) -> Vec<String> {
        let mut by_role: BTreeMap<String, Vec<&String>> = BTreeMap::new();
        for column in &self.input.unsearched {
            by_role.entry(column.role.to_string()).or_default().push(&column.name);
        }
        let categories = by_role.remove(&ColumnRole::Categories.to_string());
        let groups =
            by_role.iter().map(|(role, names)| format!("{} ({})", some_of(names), printable(role)));
        let mut lines = Vec::new();
        if !by_role.is_empty() {
            lines.push(format!("not searched: {}", groups.collect::<Vec<_>>().join("; ")));
        }
        if let Some(names) = categories {
            lines.push(format!(
                "searched as categories, with columns of 0 and 1: {}",
                some_of(&names)
            ));
        }
        lines
    }

    /// The warnings, without those that only repeat the [`account`](Self::account).
    pub(crate) fn further_warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings
            .iter()
            .filter(|warning| !warning.is(WarningKind::TextColumn))
            .map(|warning| &*warning.message)
    }

    /// A sentence for a run that has ended with nothing but noise.
    pub(crate) fn nothing_found(&self) -> Option<&'static str> {
        self.has_only_noise().then(|| match self.too_few_rows() {
            Some(_) => "Nothing found, but there are too few rows to tell.",
            None if !self.plain.is_empty() => {
                "Nothing found, but for what is plain to see in single columns."
            }
            None => "Nothing found: Gaussian rows would give directions as striking as these.",
        })
    }
}

fn counts_in_words(counts: &Normalisation) -> String {
    format!(
        "each cell's counts scaled to {} and logged; {} of {} searched, clipped at {} SD",
        thousands(counts.total as usize),
        thousands(counts.genes.len()),
        counted(counts.library.len(), "gene"),
        counts.clip
    )
}

/// Describes a transform. It gives `None` for a step of digging, which has a warning of its own.
fn transform_in_words(transform: &Transform, categories: &[Categories]) -> Option<String> {
    let change = match &transform.operation {
        Operation::Log => "log".into(),
        Operation::Log1p => "log1p".into(),
        Operation::Asinh { cofactor } => format!("asinh(x / {cofactor})"),
        Operation::Rank { .. } => "ranks".into(),
        Operation::Adjust { by, .. } => return Some(format!("centred within each {}", quoted(by))),
        Operation::Regress { on, .. } => return Some(regression_in_words(on, categories)),
        Operation::Keep { .. } | Operation::Remove { .. } | Operation::Drop => return None,
    };
    Some(format!("{change} of {}", counted(transform.columns.len(), "column")))
}

/// Says which given columns were taken for categories, and which for numbers.
fn regression_in_words(on: &[String], categories: &[Categories]) -> String {
    let mut numbers: Vec<&String> = on.iter().collect();
    let mut categorical = Vec::new();
    for own in categories {
        let indicators: Vec<String> = own.indicator_names().collect();
        if indicators.iter().any(|name| on.contains(name)) {
            numbers.retain(|name| !indicators.contains(name));
            categorical.push(&own.column);
        }
    }
    let mut effects = Vec::new();
    if !categorical.is_empty() {
        effects.push(format!("the mean of each {}", some_of(&categorical)));
    }
    if !numbers.is_empty() {
        effects.push(format!("a straight line in {}", some_of(&numbers)));
    }
    format!("subtracted {}", effects.join(" and "))
}

impl Stop {
    /// What the user can do about a stop that leaves no findings.
    pub(crate) fn advice(self) -> Option<&'static str> {
        match self {
            Self::Diverged => Some("diverged: lower the step size"),
            Self::Collapsed => {
                Some("every fit became constant: try random starts, or cure.share 0.5")
            }
            Self::Converged | Self::StepLimit | Self::OutOfRows => None,
        }
    }
}
