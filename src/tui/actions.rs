//! What each key does to the state, and what it asks of the world.

use crossterm::event::KeyCode;

use super::keymap::{self, Action, Key};
use super::lists::{after, beside};
use super::picker::Picker;
use super::state::{Asking, Overlay, Pane, Request, Sort, State, Tab, View};
use crate::error::Result;
use crate::preset::Nudge;
use crate::worker::Command;

impl State {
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
                self.press_at_prompt(Asking::Value, String::new(), digit)
            }
            // Any other key closes a message, and then does what it always does.
            _ => match keymap::action(key, self.view) {
                Some(action) => self.act(action),
                None => {
                    self.notice = self.way_back().map(|key| {
                        format!("{key} goes back to the search, and ? lists the keys of this page.")
                    });
                    Ok(None)
                }
            },
        };
        self.ask();
        outcome.unwrap_or_else(|error| {
            self.refuse(&error);
            None
        })
    }

    fn act(&mut self, action: Action) -> Result<Option<Request>> {
        let worker = |command| Ok(Some(Request::Worker(vec![command])));
        match action {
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
                return worker(self.restart(Some((self.wanted.seed + 1) % (1 << 63))));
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
                (self.focus.method, self.focus.finding) = (after(&on, &self.focus.method), 0);
            }
            Action::Finding(nudge) => self.select_finding(nudge),
            Action::ShowFinding => self.toggle_view(View::Finding(Tab::Why)),
            Action::ShowData => self.toggle_view(View::Data),
            Action::Scroll(nudge, lines) => self.scroll(nudge, lines),
            Action::Inspect(action) => return self.inspect(action),
            Action::Choose(role) => return self.choose(role),
            Action::SaveElsewhere => {
                self.overlay = Some(Overlay::Prompt(Asking::Folder, String::new()))
            }
            Action::MostInformative => self.select_most_informative(),
            Action::Sort => self.next_sort(),
            Action::NextView => {
                self.view = after(
                    &[View::Overview, View::Race, View::Histograms, View::Findings],
                    &self.view,
                )
            }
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

    fn toggle_view(&mut self, view: View) {
        let is_shown = std::mem::discriminant(&self.view) == std::mem::discriminant(&view);
        (self.view, self.cursor) = (if is_shown { View::Overview } else { view }, 0);
    }

    fn move_selection(&mut self, nudge: Nudge) {
        if self.pane == Pane::Parameters {
            let (params, selected) = (self.params(), self.selected_param().key);
            let place = params.iter().position(|param| param.key == selected).unwrap_or(0);
            self.param = params[beside(place, params.len(), nudge)].key.clone();
        } else {
            let names: Vec<_> = self.table().into_iter().map(|line| line.name).collect();
            let place = names.iter().position(|name| *name == self.focus.method).unwrap_or(0);
            (self.focus.method, self.focus.finding) =
                (names[beside(place, names.len(), nudge)].clone(), 0);
        }
    }

    fn select_most_informative(&mut self) {
        let found = self.method().into_iter().flat_map(|method| method.found.iter().enumerate());
        let gains = found.filter_map(|(place, found)| Some((place, found.finding.metrics.gain?)));
        match gains.rev().max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((place, _)) => self.focus.finding = place,
            None => {
                self.notice = Some(
                    "Information gain needs labels: --label or --label-file gives them.".into(),
                )
            }
        }
    }

    fn next_sort(&mut self) {
        let (truth, labels) = self
            .snapshot
            .as_ref()
            .map_or((false, false), |shot| (shot.has_truth, !shot.label_groups.is_empty()));
        let mut sorts = vec![
            Sort::Preset,
            Sort::Overlap,
            Sort::Gain,
            Sort::Error,
            Sort::Index,
            Sort::Time,
            Sort::Name,
        ];
        sorts.retain(|&sort| {
            (sort != Sort::Overlap || truth)
                && (!matches!(sort, Sort::Gain | Sort::Error) || labels)
        });
        self.sort = after(&sorts, &self.sort);
    }

    fn show_warnings(&mut self) {
        let warnings = self
            .snapshot
            .iter()
            .flat_map(|snapshot| &snapshot.result.warnings)
            .map(|warning| warning.message.clone());
        let methods = self.snapshot.iter().flat_map(|snapshot| &snapshot.result.methods);
        let failures = methods
            .filter_map(|method| Some(format!("{}: {}", method.name, method.state.failure()?)));
        let lines: Vec<_> = warnings.chain(failures).collect();
        match lines.is_empty() {
            true => self.notice = Some("There are no warnings.".into()),
            false => self.overlay = Some(Overlay::Message { title: "Warnings", lines }),
        }
    }
}
