//! Counts the lines of a table that are not rows, and words the warnings about them.

use crate::text::{counted, quoted};
use crate::warning::{Warning, WarningKind};

/// Ends a warning about lines that were skipped by a guess.
pub const KEEP_THEM: &str = "to read such lines as rows, add --set data.non_rows=keep";

#[derive(Default)]
pub struct NonRows {
    /// Comments and lines of only delimiters. Only those before the last row are reported, since
    /// they make row numbers differ from those of other programs.
    pub blank_before_last_row: usize,
    blank_after_last_row: usize,
    /// Repeated headers, headings and footers.
    pub notes: Lines,
    pub totals: Lines,
}

/// Some lines of one kind.
#[derive(Default)]
pub struct Lines {
    pub count: usize,
    /// The number and the text of the first.
    first: Option<(usize, String)>,
}

impl Lines {
    pub fn add(&mut self, number_and_text: impl FnOnce() -> (usize, String)) {
        self.count += 1;
        self.first.get_or_insert_with(number_and_text);
    }

    fn append(&mut self, later: Self) {
        self.count += later.count;
        self.first = self.first.take().or(later.first);
    }

    fn warning(&self, kind: WarningKind, what_happened: &str) -> Option<Warning> {
        let (line, text) = self.first.as_ref()?;
        let message = format!(
            "{what_happened}: {}, from line {line} on ({}); {KEEP_THEM}",
            counted(self.count, "line"),
            quoted(text)
        );
        Some(Warning::new(kind, message))
    }
}

impl NonRows {
    pub fn add_blank(&mut self) {
        self.blank_after_last_row += 1;
    }

    pub fn add_row(&mut self) {
        self.blank_before_last_row += self.blank_after_last_row;
        self.blank_after_last_row = 0;
    }

    /// Adds the counts of the next chunk.
    pub fn append(&mut self, next: Self, next_has_rows: bool) {
        if next_has_rows {
            self.add_row();
        }
        self.blank_before_last_row += next.blank_before_last_row;
        self.blank_after_last_row += next.blank_after_last_row;
        self.notes.append(next.notes);
        self.totals.append(next.totals);
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let notes = "skipped as repeated headers, headings or footers";
        let notes = self.notes.warning(WarningKind::SkippedLines, notes);
        let totals = self.totals.warning(WarningKind::TotalRow, "left out as totals");
        notes.into_iter().chain(totals).collect()
    }
}
