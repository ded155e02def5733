//! Findings in plain words, for `run` and the dashboard alike.

use crate::model::{Clusters, Finding, LabelAgreement, MethodResult, Origin, Stop, Verdict};
use crate::pipeline::{Operation, Transform};
use crate::result::RunResult;
use crate::text::{counted, percent, printable, quoted, short, some_of, thousands};
use crate::warning::WarningKind;

/// The tables' headings that do not explain themselves.
pub const GLOSSARY: [(&str, &str); 8] = [
    ("index", "what the search climbs; auto calls its own `interest`"),
    ("overlap", "of synthetic data: the correlation with the planted signal"),
    ("gain", "the bits that the best cut of the score tells about the label"),
    ("error", "the rows that are wrong, if each part is taken for one label"),
    ("p", "the chance that Gaussian rows have any direction as striking"),
    ("of gap", "a column's part of the members' lead; some parts are negative"),
    ("stable", "how well the members last, from 0 to 1, on resampled rows"),
    ("agreeing", "the starts that have reached the best one's direction"),
];

impl Finding {
    /// Where the members' scores lie, if there are members.
    pub(crate) fn bounds_in_words(&self) -> Option<String> {
        let [lower, upper] = self.direction.bounds.finite();
        match (lower.map(short), upper.map(short)) {
            (Some(lower), Some(upper)) => Some(format!("outside {lower} to {upper}")),
            (lower, upper) => lower
                .map(|lower| format!("below {lower}"))
                .or(upper.map(|upper| format!("above {upper}"))),
        }
    }

    pub(crate) fn p_in_short(&self) -> Option<String> {
        self.test.map(|test| test.p_value).map(|p| match p {
            ..1e-99 => "<1e-99".into(),
            ..0.001 => format!("{p:.0e}"),
            ..0.995 => format!("{p:.3}"),
            _ => "1".into(),
        })
    }

    /// How many rows, how far apart, and how sure. `rows` were searched.
    pub(crate) fn sentence(&self, rows: usize) -> String {
        let p = self.p_in_short().unwrap_or_default();
        let p = p.strip_prefix('<').map_or(format!("p = {p}"), |most| format!("p < {most}"));
        // Its p is of the whole score, whose far end may be what is striking.
        let is_likeness =
            self.origin == Origin::Examples && !self.verdict().is_some_and(Verdict::is_clear_cut);
        let shape = match self.verdict() {
            Some(Verdict::Noise) if is_likeness => {
                return "No group shows, but the scores rank the rows by likeness to the examples."
                    .into();
            }
            Some(Verdict::Noise) => return format!("Noise: chance could give this ({p})."),
            _ if self.notes.iter().any(|note| note.is(WarningKind::MovedBound)) => {
                "beyond your bound"
            }
            _ if is_likeness => "nearest to the examples",
            Some(Verdict::Cluster) => "beyond a gap",
            Some(Verdict::Sparse) => "outside a spike",
            Some(Verdict::Outliers) => "as outliers",
            Some(Verdict::Tail) => "in a smooth tail",
            _ => "beyond the bound",
        };
        let apart = match self.explanation.as_ref().and_then(|explanation| explanation.separation) {
            Some(sds) => format!("{sds:.0$} SD out, ", usize::from(sds < 10.0)),
            None => String::new(),
        };
        let sure = match self.test.map(|test| test.p_value) {
            _ if is_likeness => "they are not proven to be a group".into(),
            Some(..0.001) => format!("hardly chance ({p})"),
            Some(_) => format!("probably not chance ({p})"),
            None => "not tested".into(),
        };
        let lie = if self.size == 1 { "lies" } else { "lie" };
        format!(
            "{} ({}) {lie} {apart}{shape}; {sure}.",
            counted(self.size, "row"),
            percent(self.size, rows)
        )
    }

    /// Each with its heading: the rule, the matching column, and reasons for doubt.
    pub(crate) fn reasons(&self) -> Vec<(&'static str, String)> {
        let explanation = self.explanation.as_ref();
        let loose = self.stability.filter(|&stability| stability < 0.8).map(|stability| {
            format!("the members shift when the rows are resampled (stability {stability:.2})")
        });
        let doubts = self.notes.iter().map(|note| printable(&note.message)).chain(loose);
        (explanation.map(|explanation| ("rule", explanation.rule_in_words())).into_iter())
            .chain(
                explanation
                    .and_then(|explanation| Some(("matches", explanation.match_in_words()?))),
            )
            .chain(doubts.map(|doubt| ("note", doubt)))
            .collect()
    }

    pub(crate) fn notes_in_words(&self) -> String {
        self.notes.iter().map(|note| &*note.message).collect::<Vec<_>>().join("; ")
    }
}

impl MethodResult {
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
        format!("{}{}.", counted(sizes.len(), "cluster"), fit.unwrap_or_default())
    }
}

impl RunResult {
    /// What was read, used and carried along. The warnings say why rows were left out.
    pub(crate) fn account(&self) -> Vec<String> {
        if self.input.format.is_empty() {
            return Vec::new();
        }
        let (read, carried) = (counted(self.input.rows, "row"), &self.input.unsearched);
        let left_out = self.input.left_out.iter();
        let left_out: String =
            left_out.map(|(why, &rows)| format!(", {} left out {why}", thousands(rows))).collect();
        let mut lines =
            vec![printable(&format!("read as {}: {read}{left_out}", self.input.format))];
        lines.extend(self.rows_searched.map(|rows| {
            format!("searched: a random {} of them; sizes are of all", thousands(rows))
        }));
        lines.extend((self.input.non_rows > 0).then(|| {
            format!(
                "not counted as rows: {} of nothing but delimiters or a comment",
                counted(self.input.non_rows, "line")
            )
        }));
        let mut whys: Vec<_> = carried.iter().map(|aside| aside.role.to_string()).collect();
        whys.sort();
        whys.dedup();
        let of_why = |why: &String| {
            let names: Vec<_> = carried
                .iter()
                .filter(|aside| aside.role.to_string() == *why)
                .map(|aside| &aside.name)
                .collect();
            format!("{} ({})", some_of(&names), printable(why))
        };
        let asides: Vec<_> = whys.iter().map(of_why).collect();
        lines.extend((!asides.is_empty()).then(|| format!("not searched: {}", asides.join("; "))));
        let changes: Vec<_> = self.pipeline.transforms().filter_map(transform_in_words).collect();
        lines.extend((!changes.is_empty()).then(|| format!("changed: {}", changes.join("; "))));
        lines
    }

    /// The warnings that say more than the account.
    pub(crate) fn further_warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings
            .iter()
            .filter(|warning| !warning.is(WarningKind::TextColumn))
            .map(|warning| &*warning.message)
    }

    pub(crate) fn nothing_found(&self) -> Option<&'static str> {
        self.has_only_noise().then(|| match self.too_few_rows() {
            Some(_) => "Nothing found, but there are too few rows to tell.",
            None => "Nothing found: Gaussian rows would give directions as striking as these.",
        })
    }
}

/// `None` for a step of digging, which has a warning of its own.
fn transform_in_words(transform: &Transform) -> Option<String> {
    let change = match &transform.operation {
        Operation::Log => "log".into(),
        Operation::Log1p => "log1p".into(),
        Operation::Asinh { cofactor } => format!("asinh(x / {cofactor})"),
        Operation::Rank { .. } => "ranks".into(),
        Operation::Adjust { by, .. } => return Some(format!("centred within each {}", quoted(by))),
        Operation::Keep { .. } | Operation::Remove { .. } | Operation::Drop => return None,
    };
    Some(format!("{change} of {}", counted(transform.columns.len(), "column")))
}

impl Stop {
    /// What to do about it, if it leaves no findings.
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
