//! Opening one whole row, and moving about in it.

use std::sync::atomic::Ordering::Relaxed;

use super::lists::{beside, scrolled};
use super::state::State;
use super::views::{RowPage, Tab, View};
use crate::error::{Error, Result};
use crate::preset::Nudge;
use crate::table::FileRow;
use crate::text::{quoted, thousands};
use crate::view::inspect::RowChoice;

impl State {
    /// Shows any row whole. Closing it comes back to the current view.
    pub fn open_row(&mut self, choice: RowChoice) {
        let opened_from = if self.view == View::Row { self.row.opened_from } else { self.view };
        self.row = RowPage::new(choice, opened_from);
        self.view = View::Row;
    }

    /// Opens the row at the cursor or, where there is no list of rows, the most extreme member. If a
    /// row is open, closes it.
    pub(super) fn toggle_row(&mut self) {
        match self.view {
            View::Row => self.view = self.row.opened_from,
            View::Finding(Tab::Who) => self.open_row(RowChoice::Ranked(self.cursor)),
            View::Suspects => {
                let rows = self.suspects().map_or(&[][..], |suspects| &suspects.rows);
                if let Some(row) = rows.get(self.cursor).or(rows.last()).map(|suspect| suspect.row)
                {
                    self.open_row(RowChoice::InFile(row));
                }
            }
            _ => self.open_row(RowChoice::Ranked(0)),
        }
    }

    /// Opens the row whose number the user has typed.
    pub(super) fn open_row_numbered(&mut self, typed: &str) -> Result<()> {
        let rows = self.rows_in_file();
        let number = typed.trim_start_matches('#').replace(',', "").parse().ok();
        let Some(row) = number.and_then(FileRow::from_number).filter(|row| row.0 < rows) else {
            let message = format!("{} is no row from 1 to {}", quoted(typed), thousands(rows));
            return Err(Error::input(message));
        };
        self.open_row(RowChoice::InFile(row));
        Ok(())
    }

    fn rows_in_file(&self) -> usize {
        self.snapshot.as_ref().map_or(0, |now| now.result.input.rows.max(now.result.rows))
    }

    /// Goes to the next row or the previous one, in the order that the open row was chosen from.
    pub(super) fn step_row(&mut self, nudge: Nudge) {
        self.row.choice = match self.row.choice {
            RowChoice::Ranked(rank) => {
                let rows = self.snapshot.as_ref().map_or(0, |snapshot| snapshot.result.rows);
                self.cursor = beside(rank, rows, nudge);
                RowChoice::Ranked(self.cursor)
            }
            RowChoice::InFile(row) => {
                RowChoice::InFile(FileRow(beside(row.0, self.rows_in_file(), nudge)))
            }
        };
    }

    pub(super) fn scroll_row(&mut self, nudge: Nudge, lines: usize) {
        let shown = self.row.first_line.min(self.row.furthest_first_line.load(Relaxed));
        self.row.first_line = scrolled(shown, nudge, lines);
    }
}
