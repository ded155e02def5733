//! What was found and how sure that is, in words: for one finding, and for all of a method's.

use super::explanation::in_sds;
use crate::judge::SIGNIFICANCE_LEVEL;
use crate::model::{Finding, MethodResult, Origin, Verdict};
use crate::text::{counted, percent};
use crate::warning::WarningKind;

/// A p-value below this is only said to be below it, so that its exponent has two digits at most.
const SMALLEST_P_SHOWN: f64 = 1e-99;
/// Below this p-value, a finding is "hardly chance", and above it "probably not chance".
const CONVINCING_P: f64 = 0.001;

/// What a finding's members can be said to be.
#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    Group,
    Outliers,
    Tail,
    /// Rows that only the neighbour graph or the user's examples put together.
    Unproven,
    Noise,
    Untested,
}

impl Claim {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Group => "a clear group",
            Self::Outliers => "a few far rows",
            Self::Tail => "no separate group",
            Self::Unproven => "not proven to be a group",
            Self::Noise => "noise",
            Self::Untested => "not tested",
        }
    }
}

impl Finding {
    pub(crate) fn claim(&self) -> Claim {
        let Some(test) = self.test else { return Claim::Untested };
        match test.verdict {
            Verdict::Noise => Claim::Noise,
            _ if self.is_likeness() || test.p_value > SIGNIFICANCE_LEVEL => Claim::Unproven,
            Verdict::Cluster | Verdict::Sparse => Claim::Group,
            Verdict::Outliers => Claim::Outliers,
            Verdict::Tail => Claim::Tail,
        }
    }

    /// The p-value of a search from examples is about the whole score. What is striking in it may
    /// be the end that is far from the examples, so without a gap it proves no group.
    fn is_likeness(&self) -> bool {
        self.origin == Origin::Examples && !self.verdict().is_some_and(Verdict::is_clear_cut)
    }

    /// The p-value in a few characters, if the finding was tested.
    pub(crate) fn p_in_short(&self) -> Option<String> {
        self.test.map(|test| test.p_value).map(|p| match p {
            ..SMALLEST_P_SHOWN => format!("<{SMALLEST_P_SHOWN:e}"),
            ..0.001 => format!("{p:.0e}"),
            ..0.995 => format!("{p:.3}"),
            _ => "1".into(),
        })
    }

    fn p_in_words(&self) -> String {
        match self.test.map(|test| test.p_value) {
            Some(..SMALLEST_P_SHOWN) => format!("p < {SMALLEST_P_SHOWN:e}"),
            _ => format!("p = {}", self.p_in_short().unwrap_or_default()),
        }
    }

    /// Such as "18 rows (4.6%)", of a table of `rows`.
    pub(crate) fn size_in_words(&self, rows: usize) -> String {
        format!("{} ({})", counted(self.size, "row"), percent(self.size, rows))
    }

    /// Says how many of the `rows` are members, how far out they lie, whether they are a group, and
    /// whether chance could give that.
    pub(crate) fn sentence(&self, rows: usize) -> String {
        match self.claim() {
            Claim::Noise if self.is_likeness() => {
                "The examples have too little in common to show a group. The scores still rank the \
                 rows by likeness to them."
                    .into()
            }
            Claim::Noise => format!("Noise: chance could give this ({}).", self.p_in_words()),
            _ => {
                let size = self.size_in_words(rows);
                let lie = if self.size == 1 { "lies" } else { "lie" };
                format!("{size} {lie} {}: {}.", self.position_in_words(), self.certainty_in_words())
            }
        }
    }

    /// Such as "8.8 SD out, beyond a gap".
    pub(crate) fn position_in_words(&self) -> String {
        let place = match self.verdict() {
            _ if self.has_moved_bound() => "beyond your bound",
            _ if self.is_likeness() => "nearest to the examples",
            Some(Verdict::Cluster) => "beyond a gap",
            Some(Verdict::Sparse) => "outside a spike",
            Some(Verdict::Outliers) => "as outliers",
            Some(Verdict::Tail) if self.claim() == Claim::Unproven => "among their own neighbours",
            Some(Verdict::Tail) => "in a smooth tail",
            Some(Verdict::Noise) | None => "beyond the bound",
        };
        match self.explanation.as_ref().and_then(|explanation| explanation.separation) {
            Some(sds) => format!("{} out, {place}", in_sds(sds)),
            None => place.into(),
        }
    }

    fn has_moved_bound(&self) -> bool {
        self.notes.iter().any(|note| note.is(WarningKind::MovedBound))
    }

    /// The claim, and whether chance or the shapes of single columns could give as much.
    pub(crate) fn certainty_in_words(&self) -> String {
        const SHAPES: &str = "the columns' own shapes and correlations";
        let claim = self.claim();
        let words = claim.in_words();
        let p = self.p_in_words();
        let is_convincing = self.test.is_some_and(|test| test.p_value < CONVINCING_P);
        let chance = if is_convincing { "hardly chance" } else { "probably not chance" };
        let is_of_shapes = self.beyond_columns == Some(false);
        match claim {
            _ if self.is_likeness() => Claim::Unproven.in_words().into(),
            Claim::Untested => words.into(),
            Claim::Unproven | Claim::Noise => format!("{words} ({p})"),
            // The test was of the score, and says nothing of the rows that the user chose.
            _ if self.has_moved_bound() => format!("the score's pattern is {chance} ({p})"),
            Claim::Group if is_of_shapes => format!("{words} ({p}), already visible in {SHAPES}"),
            // A tiny p-value would seem to say the opposite.
            Claim::Tail | Claim::Outliers if is_of_shapes => {
                format!("{words}, and no more than {SHAPES} give")
            }
            Claim::Tail => format!("{words}, only the far end of a shape that is {chance} ({p})"),
            Claim::Group | Claim::Outliers => format!("{words}, and {chance} ({p})"),
        }
    }
}

impl MethodResult {
    /// A sentence on what it found, or on why it failed.
    pub(crate) fn outcome_in_words(&self) -> String {
        if let Some(error) = self.state.failure() {
            return format!("Failed: {error}");
        }
        if self.tree().is_some_and(|tree| tree.nodes.len() == 1) {
            return "Made no split, so all rows are in one cluster.".into();
        }
        let clusters = self
            .clusters
            .as_ref()
            .map(|_| format!("Split the rows into {}", self.clusters_in_words()));
        let sentences: Vec<_> = clusters.into_iter().chain(self.found_in_words()).collect();
        match self.findings.len() {
            _ if !sentences.is_empty() => sentences.join(" "),
            0 => "Found nothing.".into(),
            count => format!("Found {}, not tested.", counted(count, "direction")),
        }
    }

    /// A sentence that counts its groups, and the findings that are less. There is none if no
    /// finding was tested.
    pub(crate) fn found_in_words(&self) -> Option<String> {
        let count = |wanted: &[Claim]| {
            self.findings.iter().filter(|finding| wanted.contains(&finding.claim())).count()
        };
        if count(&[Claim::Untested]) == self.findings.len() {
            return None;
        }
        let tails = count(&[Claim::Tail, Claim::Unproven]);
        Some(headline(count(&[Claim::Group]), count(&[Claim::Outliers]), tails))
    }
}

/// The clear groups come first and alone, since they are the answer.
fn headline(groups: usize, outlier_sets: usize, tails: usize) -> String {
    let mut lesser = Vec::new();
    if outlier_sets > 0 {
        lesser.push(format!("{} of outliers", counted(outlier_sets, "set")));
    }
    if tails > 0 {
        lesser.push(format!("{} with no gap to the other rows", counted(tails, "tail")));
    }
    let (clear, link) = match groups {
        0 => ("no clear group".into(), "only"),
        _ => (counted(groups, "clear group"), "plus"),
    };
    if lesser.is_empty() {
        format!("Found {clear}.")
    } else {
        format!("Found {clear}, {link} {}.", lesser.join(" and "))
    }
}

#[cfg(test)]
mod tests {
    use super::headline;

    #[test]
    fn the_headline_sets_the_clear_groups_apart_from_the_rest() {
        assert_eq!(headline(0, 0, 0), "Found no clear group.");
        assert_eq!(headline(2, 0, 0), "Found 2 clear groups.");
        assert_eq!(headline(0, 1, 0), "Found no clear group, only 1 set of outliers.");
        assert_eq!(
            headline(4, 2, 4),
            "Found 4 clear groups, plus 2 sets of outliers and 4 tails with no gap to the other rows."
        );
    }
}
