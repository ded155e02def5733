//! What each key does on a sweep's screen.

use crossterm::event::KeyCode::{BackTab, Char, Down, Enter, Left, Right, Tab, Up};

use super::state::SweepState;
use crate::choice::OrAuto;
use crate::preset::Nudge;
use crate::sweep::summary::Summary;
use crate::tui::keymap::Key::{self, Control, Plain};
use crate::tui::lists::{after, beside};

/// What a key asks of the event loop.
pub enum SweepRequest {
    OpenTrial,
    Quit,
    Interrupt,
    Suspend,
    Repaint,
}

/// The keys that the bottom line lists.
pub const HINTS: [(&str, &str); 6] = [
    ("arrows", "cell"),
    ("enter", "open the trial"),
    ("+ -", "trial"),
    ("tab", "panel"),
    ("m", "measure"),
    ("q", "quit"),
];

const HELP: &str = "Finished trials are kept: after q, the same command does the rest.";

impl SweepState {
    pub fn press(&mut self, key: Key) -> Option<SweepRequest> {
        self.notice = None;
        let panels = self.folder.panels.len();
        let columns = self.selected_panel().width();
        let rows = self.row_count();
        let trials = self.folder.plan.grid().trials();
        match key {
            Plain(Left | Char('h')) => self.column = beside(self.column, columns, Nudge::Down),
            Plain(Right | Char('l')) => self.column = beside(self.column, columns, Nudge::Up),
            Plain(Down | Char('j')) => self.row = beside(self.row, rows, Nudge::Down),
            Plain(Up | Char('k')) => self.row = beside(self.row, rows, Nudge::Up),
            Plain(Char('+' | '=')) => self.trial = beside(self.trial, trials, Nudge::Up),
            Plain(Char('-')) => self.trial = beside(self.trial, trials, Nudge::Down),
            Plain(Tab) => self.panel = (self.panel + 1) % panels,
            Plain(BackTab) => self.panel = (self.panel + panels - 1) % panels,
            Plain(Char('m')) => {
                let measures = self.folder.with_summary(Summary::measures);
                self.wanted_measure = OrAuto::Given(after(&measures, &self.measure()));
            }
            Plain(Char('?')) => self.notice = Some(HELP.into()),
            Plain(Enter) => return Some(SweepRequest::OpenTrial),
            Plain(Char('q')) => return Some(SweepRequest::Quit),
            Control('c') => return Some(SweepRequest::Interrupt),
            Control('z') => return Some(SweepRequest::Suspend),
            Control('l') => return Some(SweepRequest::Repaint),
            _ => {}
        }
        None
    }
}
