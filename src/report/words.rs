//! Findings in plain words, for `run` and the dashboard alike.

use super::{Finding, Report};
use crate::text::{counted, short};
use crate::warning::Warning;

impl Finding {
    /// Where the members' scores lie, if there are members.
    pub(crate) fn bounds_in_words(&self) -> Option<String> {
        match (self.lower.map(short), self.upper.map(short)) {
            (Some(lower), Some(upper)) => Some(format!("outside {lower} to {upper}")),
            (lower, upper) => lower
                .map(|lower| format!("below {lower}"))
                .or(upper.map(|upper| format!("above {upper}"))),
        }
    }

    pub(crate) fn p_in_short(&self) -> Option<String> {
        self.p_value.map(|p| match p {
            ..1e-99 => "<1e-99".into(),
            ..0.001 => format!("{p:.0e}"),
            ..0.995 => format!("{p:.3}"),
            _ => "1".into(),
        })
    }

    pub(crate) fn notes_in_words(&self) -> String {
        self.notes.iter().map(|note| &*note.message).collect::<Vec<_>>().join("; ")
    }
}

impl Report {
    /// Whether every method has ended, and every finding tested is noise.
    fn has_only_noise(&self) -> bool {
        let findings = self.methods.iter().flat_map(|method| &method.findings);
        let mut tested = findings.filter(|finding| finding.verdict.is_some()).peekable();
        self.methods.iter().all(|method| method.stop != "unfinished")
            && tested.peek().is_some()
            && tested.all(Finding::is_noise)
    }

    pub(crate) fn nothing_found(&self) -> Option<&'static str> {
        self.has_only_noise().then(|| match self.too_few_rows() {
            Some(_) => "Nothing found, but there are too few rows to tell.",
            None => "Nothing found: Gaussian rows would give directions as striking as these.",
        })
    }

    pub(crate) fn too_few_rows(&self) -> Option<Warning> {
        let wanted = enough_rows(self.columns.len());
        (self.rows < wanted && self.has_only_noise()).then(|| {
            let message = format!(
                "too few rows to tell: in {}, a group can hide among fewer than about {}",
                counted(self.columns.len(), "column"),
                counted(wanted, "row"),
            );
            Warning::new("too-few-rows", message)
        })
    }
}

/// About where `auto` finds and proves a clean group of a tenth of the rows, on one side or both.
fn enough_rows(dims: usize) -> usize {
    (8 * dims).max(50)
}
