//! What each key does to the state, and what it asks of the world.

use std::sync::Arc;

use crossterm::event::KeyCode;
use toml::Value;

use super::keymap::{self, Action, Key};
use super::picker::{Picker, at_home};
use super::state::{Overlay, Pane, Sort, State, Tab, View};
use crate::error::{Error, Result};
use crate::job::worker::Command;
use crate::methods::Family;
use crate::methods::typed::constants_in;
use crate::preset::{Effect, Nudge, Param, display};
use crate::report::metric;
use crate::text::{printable, quoted};

/// What the main loop is to do.
pub enum Request {
    Worker(Vec<Command>),
    /// In this folder from now on, if one is given.
    Save(Option<std::path::PathBuf>),
    Quit,
    Interrupt,
    Suspend,
    Repaint,
}

const PACES: [u32; 7] = [1, 2, 5, 10, 20, 50, 100];

/// The place next to `place` among `len`, stopping at the ends.
pub fn beside(place: usize, len: usize, nudge: Nudge) -> usize {
    (if nudge == Nudge::Up { place + 1 } else { place.saturating_sub(1) })
        .min(len.saturating_sub(1))
}

/// The item after `now`, and the first after the last.
pub fn after<T: PartialEq + Clone>(items: &[T], now: &T) -> T {
    items.iter().skip_while(|item| *item != now).nth(1).or(items.first()).unwrap_or(now).clone()
}

fn edit(text: &mut String, code: KeyCode) {
    match code {
        KeyCode::Char(letter) => text.push(letter),
        KeyCode::Backspace => drop(text.pop()),
        _ => {}
    }
}

impl State {
    pub fn press(&mut self, key: Key) -> Option<Request> {
        self.notice = None;
        let outcome = match (self.overlay.take(), key) {
            (Some(_), Key::Plain(KeyCode::Esc)) => Ok(None),
            (Some(Overlay::Editor(text)), Key::Plain(code)) => self.press_in_editor(text, code),
            (Some(Overlay::Naming(name)), Key::Plain(KeyCode::Enter)) => {
                self.copy_method(name.trim())
            }
            (Some(Overlay::Naming(mut name)), Key::Plain(code)) => {
                edit(&mut name, code);
                self.overlay = Some(Overlay::Naming(name));
                Ok(None)
            }
            (Some(Overlay::SavingIn(folder)), Key::Plain(KeyCode::Enter)) => {
                Ok(Some(folder.trim())
                    .filter(|folder| !folder.is_empty())
                    .map(|folder| Request::Save(Some(at_home(folder)))))
            }
            (Some(Overlay::SavingIn(mut folder)), Key::Plain(code)) => {
                edit(&mut folder, code);
                self.overlay = Some(Overlay::SavingIn(folder));
                Ok(None)
            }
            (Some(Overlay::Picker(picker)), Key::Plain(code)) => self.press_in_picker(picker, code),
            (Some(_), Key::Plain(KeyCode::Enter))
            | (Some(Overlay::Help), Key::Plain(KeyCode::Char('?'))) => Ok(None),
            (None, Key::Plain(digit @ KeyCode::Char('0'..='9'))) if !self.has_own_keys() => {
                self.press_in_editor(String::new(), digit)
            }
            // Any other key closes a message, and then does what it always does.
            _ => keymap::action(key, self.view).map_or(Ok(None), |action| self.act(action)),
        };
        self.ask();
        outcome.unwrap_or_else(|error| {
            self.refuse(&error);
            None
        })
    }

    /// Pasted text is never taken for keys.
    pub fn paste(&mut self, pasted: &str) {
        if let Some(
            Overlay::Editor(text)
            | Overlay::Naming(text)
            | Overlay::SavingIn(text)
            | Overlay::Picker(Picker { typed: text, .. }),
        ) = &mut self.overlay
        {
            text.push_str(&printable(pasted.trim()));
        }
    }

    pub fn refuse(&mut self, error: &Error) {
        self.notice = None;
        self.overlay = Some(Overlay::Message {
            title: "Error: the run goes on as it was",
            lines: vec![error.to_string()],
        });
    }

    fn press_in_editor(&mut self, mut text: String, code: KeyCode) -> Result<Option<Request>> {
        let param = &self.selected_param();
        match code {
            // Text can be cleared; for anything else, typing nothing changes nothing.
            KeyCode::Enter if text.is_empty() && !param.accepts.is_text() => Ok(None),
            KeyCode::Enter if param.accepts.is_index() => self.set_index(param, text),
            KeyCode::Enter => self.set(self.key_of(param), param.read(&text)),
            _ => {
                edit(&mut text, code);
                self.overlay = Some(Overlay::Editor(text));
                Ok(None)
            }
        }
    }

    /// New constants begin at 1. A formula with a mistake stays open, to be mended.
    fn set_index(&mut self, param: &Param, text: String) -> Result<Option<Request>> {
        let value = param.read(&text);
        let names = match constants_in(value.as_str().unwrap_or_default()) {
            Ok(names) => names,
            Err(error) => {
                (self.notice, self.overlay) =
                    (Some(error.to_string()), Some(Overlay::Editor(text)));
                return Ok(None);
            }
        };
        let known = self.wanted.method(&self.focus.method)?.1.constants;
        let new = names.iter().filter(|name| !known.contains_key(*name));
        let changes: Vec<_> =
            new.map(|name| (self.key_of(&Param::constant(name)), 1.0.into())).collect();
        let mut commands = Vec::new();
        for (key, value) in changes.into_iter().chain([(self.key_of(param), value)]) {
            if let Some(Request::Worker(more)) = self.set(key, value)? {
                commands.extend(more);
            }
        }
        Ok(Some(Request::Worker(commands)))
    }

    fn press_in_picker(&mut self, mut picker: Picker, code: KeyCode) -> Result<Option<Request>> {
        match code {
            KeyCode::Enter => {
                let (opening, is_data) = picker.opening(&self.wanted)?;
                (self.view, self.cursor) = (if is_data { View::Data } else { View::Overview }, 0);
                return Ok(Some(Request::Worker(vec![Command::Open(Box::new(opening))])));
            }
            KeyCode::Up => {
                picker.selected = beside(picker.selected, picker.matches().len(), Nudge::Down)
            }
            KeyCode::Down | KeyCode::Tab => {
                picker.selected = beside(picker.selected, picker.matches().len(), Nudge::Up)
            }
            _ => {
                edit(&mut picker.typed, code);
                picker.selected = 0;
            }
        }
        self.overlay = Some(Overlay::Picker(picker));
        Ok(None)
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
            Action::CopyMethod => self.overlay = Some(Overlay::Naming(String::new())),
            Action::Type => {
                let (param, values) = (&self.selected_param(), self.wanted.flat());
                let text = Some(display(&self.value_of(param, &values)));
                let is_formula = |text: &str| {
                    param.accepts.is_index() && !text.chars().all(char::is_alphanumeric)
                };
                let text = text.filter(|text| param.accepts.is_text() || is_formula(text));
                (self.pane, self.overlay) =
                    (Pane::Parameters, Some(Overlay::Editor(text.unwrap_or_default())));
            }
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
            Action::SaveElsewhere => self.overlay = Some(Overlay::SavingIn(String::new())),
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

    pub fn has_own_keys(&self) -> bool {
        matches!(self.view, View::Finding(_) | View::Data)
    }

    fn toggle_view(&mut self, view: View) {
        let is_shown = std::mem::discriminant(&self.view) == std::mem::discriminant(&view);
        (self.view, self.cursor) = (if is_shown { View::Overview } else { view }, 0);
    }

    pub fn select_finding(&mut self, nudge: Nudge) {
        (self.focus.finding, self.cursor) =
            (beside(self.focus.finding, self.finding_count(), nudge), 0);
    }

    /// Full speed lies beyond the fastest pace. With no nudge, it is turned on or off.
    fn change_pace(&mut self, nudge: Option<Nudge>) -> Command {
        let place = PACES.iter().position(|&pace| pace == self.pace).unwrap_or(0);
        match nudge {
            None => self.full_speed = !self.full_speed,
            Some(nudge) if self.full_speed => self.full_speed = nudge == Nudge::Up,
            Some(Nudge::Up) if place + 1 == PACES.len() => self.full_speed = true,
            Some(nudge) => self.pace = PACES[beside(place, PACES.len(), nudge)],
        }
        self.notice = Some(if self.full_speed {
            "Full speed.".into()
        } else {
            format!("Up to {} steps a second.", self.pace)
        });
        Command::Pace((!self.full_speed).then_some(self.pace))
    }

    fn restart(&mut self, seed: Option<u64>) -> Command {
        Arc::make_mut(&mut self.wanted).seed = seed.unwrap_or(self.wanted.seed);
        self.notice = Some("Restarted; the dotted line is the last run.".into());
        Command::Restart { seed }
    }

    fn nudge(&mut self, nudge: Nudge) -> Result<Option<Request>> {
        let param = &self.selected_param();
        let value = self.value_of(param, &self.wanted.flat());
        match param.accepts.nudged(&value, nudge, self.number_behind(param)) {
            Some(next) if next == value => Ok(None),
            Some(next) => self.set(self.key_of(param), next),
            None => self.act(Action::Type),
        }
    }

    /// What a word like "auto" stands for here, so that + and − go on from there.
    fn number_behind(&self, param: &Param) -> f64 {
        let rows =
            self.snapshot.as_ref().map_or(self.wanted.data.rows, |snapshot| snapshot.report.rows);
        let rank = self.finding().map_or(self.wanted.data.dims, |(_, found)| found.finding.rank);
        let (kind, own) = self.wanted.method(&self.focus.method).ok().unzip();
        let own = own.unwrap_or_else(|| self.wanted.shared.clone());
        let is_general = kind.is_some_and(|kind| kind.family == Family::General);
        match &*param.key {
            "ascent.eta1" => own.ascent.eta1(rank, self.wanted.data.p),
            "ascent.steps" => own.ascent.steps(rank) as f64,
            "ascent.starts" => own.ascent.starts(self.wanted.data.p) as f64,
            "ascent.batch_size" | "data.sample" => rows as f64,
            "prepare.rank" => rank as f64,
            "cure.eta" if is_general => own.cure.map.eta(),
            "cure.eta" => 0.1,
            "cure.starts" if is_general => own.cure.general_starts() as f64,
            "cure.starts" => own.cure.starts() as f64,
            "cure.decay" => own.cure.decay(),
            _ => 0.5,
        }
    }

    fn set(&mut self, key: String, value: Value) -> Result<Option<Request>> {
        let effect = Param::of(&key)?.effect;
        let mut wanted = (*self.wanted).clone();
        if effect == Effect::Restart {
            wanted.set(&key, value.clone())
        } else {
            wanted.change(&key, value.clone())
        }?;
        let is_late = key.ends_with("ascent.eta1")
            && self.method().is_some_and(|method| method.history.phase > 1);
        let when = match effect {
            Effect::Report => ".",
            _ if self.is_finished() => "; restarted with it.",
            Effect::Restart => " needs a restart: press r.",
            Effect::Live if is_late => ", but phase 1 is over: r restarts with it.",
            Effect::Live => " from the next step.",
        };
        self.notice = Some(format!("{key} = {}{when}", display(&value)));
        self.wanted = Arc::new(wanted);
        Ok(Some(Request::Worker(vec![Command::Set { key, value }])))
    }

    fn toggle_method(&mut self) -> Result<Option<Request>> {
        let (name, mut methods) = (&self.focus.method, self.wanted.methods.clone());
        if methods == [name.clone()] {
            self.notice = Some("One method must stay on.".into());
            return Ok(None);
        }
        match methods.iter().position(|method| method == name) {
            Some(place) => drop(methods.remove(place)),
            None => methods.push(name.clone()),
        }
        self.set("methods".into(), methods.into())
    }

    /// Adds a variant that is like the selected method, and selects it.
    fn copy_method(&mut self, name: &str) -> Result<Option<Request>> {
        let name = if name.is_empty() { self.name_for_copy() } else { name.into() };
        if self.wanted.method_names().contains(&name) {
            return Err(Error::input(format!("there is a method {} already", quoted(&name))));
        }
        let (mut wanted, changes) =
            ((*self.wanted).clone(), self.wanted.copying(&self.focus.method, &name)?);
        changes.iter().try_for_each(|(key, value)| wanted.change(key, value.clone()))?;
        self.notice = Some(format!("While {name} is selected, the parameters are its own."));
        (self.wanted, self.focus.method, self.focus.finding, self.pane) =
            (Arc::new(wanted), name, 0, Pane::Parameters);
        Ok(Some(Request::Worker(
            changes.into_iter().map(|(key, value)| Command::Set { key, value }).collect(),
        )))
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

    /// Mid-run, the snapshot may hold fewer findings than there are.
    fn finding_count(&self) -> usize {
        match self.paused || self.is_finished() {
            true => self.method().map_or(0, |method| method.found.len()),
            false => {
                self.wanted.method(&self.focus.method).map_or(0, |(_, own)| own.findings.count)
            }
        }
    }

    fn select_most_informative(&mut self) {
        let found = self.method().into_iter().flat_map(|method| method.found.iter().enumerate());
        let gains =
            found.filter_map(|(place, found)| Some((place, found.finding.metric(metric::GAIN)?)));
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
            .map_or((false, false), |shot| (shot.has_truth, !shot.stacks.is_empty()));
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
            .flat_map(|snapshot| &snapshot.report.warnings)
            .map(|warning| warning.message.clone());
        let methods = self.snapshot.iter().flat_map(|snapshot| &snapshot.report.methods);
        let failures = methods
            .filter_map(|method| Some(format!("{}: {}", method.name, method.error.as_ref()?)));
        let lines: Vec<_> = warnings.chain(failures).collect();
        match lines.is_empty() {
            true => self.notice = Some("There are no warnings.".into()),
            false => self.overlay = Some(Overlay::Message { title: "Warnings", lines }),
        }
    }
}
