//! What each key does to the state, and what it asks of the world.

use crossterm::event::KeyCode;

use super::keymap::{self, Action, Key};
use super::lists::{after, beside};
use super::overlay::{Asking, Overlay};
use super::picker::Picker;
use super::state::{Request, State};
use super::views::{Pane, Tab, View};
use crate::error::Result;
use crate::preset::Nudge;
use crate::worker::Command;

impl State {
    /// Takes a key. An open overlay gets it first.
    pub fn press(&mut self, key: Key) -> Option<Request> {
        self.notice = None;
        let outcome = match (self.overlay.take(), key) {
            (Some(_), Key::Plain(KeyCode::Esc)) => Ok(None),
            (Some(Overlay::Prompt(asking, text)), Key::Plain(code)) => {
                self.press_at_prompt(asking, text, code)
            }
            (Some(Overlay::Picker(picker)), Key::Plain(code)) => self.press_in_picker(picker, code),
            (Some(_), Key::Plain(KeyCode::Enter))
            | (Some(Overlay::Help), Key::Plain(KeyCode::Char('?'))) => Ok(None),
            (None, Key::Plain(digit @ KeyCode::Char('0'..='9'))) if self.way_back().is_none() => {
                self.show_controls();
                self.press_at_prompt(Asking::Value, String::new(), digit)
            }
            // Any other key closes a message, and then does what it always does.
            _ => match keymap::action(key, self.view) {
                Some(action) => self.act(action),
                None => {
                    self.notice = self
                        .way_back()
                        .map(|key| format!("{key} goes back, and ? lists the keys of this page."));
                    Ok(None)
                }
            },
        };
        self.settle();
        outcome.unwrap_or_else(|error| {
            self.refuse(&error);
            None
        })
    }

    fn act(&mut self, action: Action) -> Result<Option<Request>> {
        let worker = |command| Ok(Some(Request::Worker(vec![command])));
        if action.acts_on_controls() {
            self.show_controls();
        }
        match action {
            Action::Pause | Action::Step if self.shows_saved_findings() => {
                self.notice = Some("This saved run cannot go on here; r searches again.".into())
            }
            Action::Pause | Action::Step if self.is_finished() => {
                self.notice = Some("The run is over; r restarts it.".into())
            }
            Action::Pause => {
                self.paused = !self.paused;
                return worker(Command::Pause(self.paused));
            }
            Action::Step => {
                self.paused = true;
                return worker(Command::Step);
            }
            Action::Pace(nudge) => return worker(self.change_pace(Some(nudge))),
            Action::FullSpeed => return worker(self.change_pace(None)),
            Action::Restart => return worker(self.restart(None)),
            Action::NewSeed => {
                // TOML's integers are signed, so a seed has 63 bits.
                let next_seed = (self.wanted.seed + 1) % (1 << 63);
                return worker(self.restart(Some(next_seed)));
            }
            Action::Change(nudge) => return self.nudge(nudge),
            Action::ToggleMethod => return self.toggle_method(),
            Action::CopyMethod => self.overlay = Some(Overlay::Prompt(Asking::Name, String::new())),
            Action::Type => self.begin_value(),
            Action::SwitchPane => self.pane = after(&[Pane::Parameters, Pane::Methods], &self.pane),
            Action::Move(nudge) => self.move_selection(nudge),
            Action::NextMethod => {
                let on: Vec<_> =
                    self.table().into_iter().filter(|line| line.on).map(|line| line.name).collect();
                self.select_method(after(&on, &self.focus.method));
            }
            Action::Finding(nudge) => self.select_finding(nudge),
            Action::ShowFinding => self.toggle_view(View::Finding(Tab::Why)),
            Action::ShowData => self.toggle_view(View::Data),
            Action::ShowResults => self.toggle_results(),
            Action::ShowTour => self.toggle_view(View::Tour),
            Action::ShowSuspects => self.toggle_view(View::Suspects),
            Action::ShowRow => self.toggle_row(),
            Action::NumberRow => self.overlay = Some(Overlay::Prompt(Asking::Row, String::new())),
            Action::Row(nudge) => self.step_row(nudge),
            Action::Plot(action) => self.plot(action),
            Action::Tour(action) => return Ok(self.steer_tour(action)),
            Action::Tree(action) => return self.edit_tree(action),
            Action::Scroll(nudge, lines) => self.scroll(nudge, lines),
            Action::Inspect(action) => return self.inspect(action),
            Action::Choose(role) => return self.toggle_role(role),
            Action::SaveElsewhere => {
                self.overlay = Some(Overlay::Prompt(Asking::Folder, String::new()))
            }
            Action::MostInformative => self.select_most_informative(),
            Action::Sort => self.next_sort(),
            Action::NextView => self.next_view(),
            Action::LogScale => self.log_scale = !self.log_scale,
            Action::Warnings => self.show_warnings(),
            Action::Open => self.overlay = Some(Overlay::Picker(Picker::new())),
            Action::Help => self.overlay = Some(Overlay::Help),
            Action::Save => return Ok(Some(Request::Save(None))),
            Action::Quit => return Ok(Some(Request::Quit)),
            Action::Interrupt => return Ok(Some(Request::Interrupt)),
            Action::Suspend => return Ok(Some(Request::Suspend)),
            Action::Repaint => return Ok(Some(Request::Repaint)),
        }
        Ok(None)
    }

    fn move_selection(&mut self, nudge: Nudge) {
        if self.pane == Pane::Parameters {
            let params = self.params();
            let selected = self.selected_param().key;
            let index = params.iter().position(|param| param.key == selected).unwrap_or(0);
            self.param = params[beside(index, params.len(), nudge)].key.clone();
        } else {
            let names: Vec<_> = self.table().into_iter().map(|line| line.name).collect();
            let index = names.iter().position(|name| *name == self.focus.method).unwrap_or(0);
            self.select_method(names[beside(index, names.len(), nudge)].clone());
        }
    }

    /// Selects the first finding that has the highest information gain.
    fn select_most_informative(&mut self) {
        let findings = self.method().map_or(&[][..], |method| &method.found);
        let mut best: Option<(usize, f64)> = None;
        for (index, found) in findings.iter().enumerate() {
            if let Some(gain) = found.finding.metrics.gain
                && best.is_none_or(|(_, best_gain)| gain > best_gain)
            {
                best = Some((index, gain));
            }
        }
        if let Some((index, _)) = best {
            self.focus.finding = index;
        } else {
            self.say_that_there_are_no_labels();
        }
    }

    /// Lists the warnings, and the errors of the methods that have failed.
    fn show_warnings(&mut self) {
        let mut lines = Vec::new();
        if let Some(snapshot) = &self.snapshot {
            lines.extend(snapshot.result.warnings.iter().map(|warning| warning.message.clone()));
            for method in &snapshot.result.methods {
                if let Some(error) = method.state.failure() {
                    lines.push(format!("{}: {error}", method.name));
                }
            }
        }
        if lines.is_empty() {
            self.notice = Some("There are no warnings.".into());
        } else {
            self.overlay = Some(Overlay::Message { title: "Warnings", lines });
        }
    }
}
