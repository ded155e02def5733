//! The keys of a sweep.

use crossterm::event::KeyCode::{BackTab, Char, Down, Enter, Left, Right, Tab, Up};

use super::Board;
use crate::preset::Nudge;
use crate::tui::keymap::Key::{self, Control, Plain};
use crate::tui::lists::{after, beside};

pub enum Request {
    Open,
    Quit,
    Interrupt,
    Suspend,
    Repaint,
}

pub const HINTS: [(&str, &str); 6] = [
    ("arrows", "cell"),
    ("enter", "open the trial"),
    ("+ -", "trial"),
    ("tab", "panel"),
    ("m", "measure"),
    ("q", "quit"),
];

impl Board {
    pub fn press(&mut self, key: Key) -> Option<Request> {
        self.notice = None;
        let (plan, panels, [across, up]) =
            (&self.folder.plan, self.folder.panels.len(), self.panel().shape());
        let up = if self.panel().method().is_some() { up } else { plan.methods.len() };
        let (trials, [x, y]) = (plan.grid().trials(), &mut self.cursor);
        match key {
            Plain(Left | Char('h')) => *x = beside(*x, across, Nudge::Down),
            Plain(Right | Char('l')) => *x = beside(*x, across, Nudge::Up),
            Plain(Down | Char('j')) => *y = beside(*y, up, Nudge::Down),
            Plain(Up | Char('k')) => *y = beside(*y, up, Nudge::Up),
            Plain(Char('+' | '=')) => self.trial = beside(self.trial, trials, Nudge::Up),
            Plain(Char('-')) => self.trial = beside(self.trial, trials, Nudge::Down),
            Plain(Tab) => self.panel = (self.panel + 1) % panels,
            Plain(BackTab) => self.panel = (self.panel + panels - 1) % panels,
            Plain(Char('m')) => {
                let measures = self.folder.with_tally(|tally| tally.measures());
                self.measure = after(&measures, &self.measure()).name().into();
            }
            Plain(Char('?')) => {
                self.notice = Some(
                    "Finished trials are kept: after q, the same command does the rest.".into(),
                );
            }
            Plain(Enter) => return Some(Request::Open),
            Plain(Char('q')) => return Some(Request::Quit),
            Control('c') => return Some(Request::Interrupt),
            Control('z') => return Some(Request::Suspend),
            Control('l') => return Some(Request::Repaint),
            _ => {}
        }
        None
    }
}
