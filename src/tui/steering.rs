//! What the keys do to the search: its pace, its parameters and its methods.

use std::sync::Arc;

use toml::Value;

use super::lists::beside;
use super::overlay::{Asking, Overlay};
use super::state::{Request, State};
use super::views::Pane;
use crate::error::{Error, Result};
use crate::formula::Formula;
use crate::methods::typed::constants_in;
use crate::preset::{Effect, Nudge, Param, WordContext, display};
use crate::text::quoted;
use crate::worker::Command;

/// The steps a second that `<` and `>` go through.
const PACES: [u32; 7] = [1, 2, 5, 10, 20, 50, 100];
/// The value that a new constant in a formula begins with.
const FIRST_CONSTANT: f64 = 1.0;

impl State {
    /// Full speed lies beyond the fastest pace. With no nudge, it is turned on or off.
    pub(super) fn change_pace(&mut self, nudge: Option<Nudge>) -> Command {
        let index = PACES.iter().position(|&pace| pace == self.pace).unwrap_or(0);
        match nudge {
            None => self.full_speed = !self.full_speed,
            Some(nudge) if self.full_speed => self.full_speed = nudge == Nudge::Up,
            Some(Nudge::Up) if index + 1 == PACES.len() => self.full_speed = true,
            Some(nudge) => self.pace = PACES[beside(index, PACES.len(), nudge)],
        }
        self.notice = Some(if self.full_speed {
            "Full speed.".into()
        } else {
            format!("Up to {} steps a second.", self.pace)
        });
        Command::Pace((!self.full_speed).then_some(self.pace))
    }

    pub(super) fn restart(&mut self, seed: Option<u64>) -> Command {
        Arc::make_mut(&mut self.wanted).seed = seed.unwrap_or(self.wanted.seed);
        self.notice = Some(if self.shows_saved_findings() {
            "Searching again. The saved run's file stays, and o opens it.".into()
        } else {
            "Restarted; the dotted line is the last run.".into()
        });
        Command::Restart { seed }
    }

    /// Raises or lowers the selected parameter. A value that has no neighbours is typed instead.
    pub(super) fn nudge(&mut self, nudge: Nudge) -> Result<Option<Request>> {
        let param = &self.selected_param();
        let value = self.value_of(param, &self.wanted.to_dotted());
        let word_value = param.word_value.map(|value| value(&self.word_context()));
        match param.accepts.nudged(&value, nudge, word_value) {
            Some(next) if next == value => Ok(None),
            Some(next) => self.set(self.key_of(param), next),
            None => {
                self.begin_value();
                Ok(None)
            }
        }
    }

    /// Until the run has its own sizes, those of the synthetic model stand in.
    fn word_context(&self) -> WordContext {
        let model = &self.wanted.data.synthetic;
        let (kind, method) = self.wanted.method(&self.focus.method).ok().unzip();
        WordContext {
            family: kind.map(|kind| kind.family),
            method: method.unwrap_or_else(|| self.wanted.shared.clone()),
            rows: self.snapshot.as_ref().map_or(model.rows, |snapshot| snapshot.result.rows),
            columns: self
                .snapshot
                .as_ref()
                .map_or(model.dims, |snapshot| snapshot.result.columns().len()),
            rank: self.finding().map_or(model.dims, |(_, found)| found.finding.rank),
            p: model.p,
        }
    }

    /// Sets a key, and says when that takes effect.
    pub(super) fn set(&mut self, key: String, value: Value) -> Result<Option<Request>> {
        let effect = Param::of(&key)?.effect;
        let mut wanted = (*self.wanted).clone();
        if effect == Effect::Restart {
            wanted.set(&key, value.clone())?;
        } else {
            wanted.change(&key, value.clone())?;
        }
        let is_past_its_phase = key.ends_with("ascent.eta1")
            && self.method().is_some_and(|method| method.history.phase > 1);
        let when = match effect {
            _ if self.shows_saved_findings() => " waits for r, which searches again.",
            Effect::Report => ".",
            _ if self.is_finished() => "; restarted with it.",
            Effect::Restart => " needs a restart: press r.",
            Effect::Live if is_past_its_phase => ", but phase 1 is over: r restarts with it.",
            Effect::Live => " from the next step.",
        };
        let undoes_digs = self.snapshot.as_ref().is_some_and(|snapshot| {
            crate::preset::key_that_invalidates_digs(&snapshot.settings, &wanted).is_some()
        });
        let digs = if undoes_digs { " That undoes the digs." } else { "" };
        self.notice = Some(format!("{key} = {}{when}{digs}", display(&value)));
        self.wanted = Arc::new(wanted);
        Ok(Some(Request::Worker(vec![Command::Set { key, value }])))
    }

    /// Sets an index, which may be a formula. If it has a mistake, the prompt stays open.
    pub(super) fn set_index(&mut self, param: &Param, text: String) -> Result<Option<Request>> {
        let value = param.read(&text);
        let index = value.as_str().unwrap_or_default();
        let names = match constants_in(index) {
            Ok(names) => names,
            Err(error) => {
                // The prompt shows the formula already, so a mistake in it need not quote it.
                let mistake = Formula::parse(index, "y", &mut |_| Ok(FIRST_CONSTANT)).err();
                self.notice = Some(mistake.map_or(error.to_string(), |own| own.without_formula()));
                self.overlay = Some(Overlay::Prompt(Asking::Value, text));
                return Ok(None);
            }
        };
        let (_, settings) = self.wanted.method(&self.focus.method)?;
        let mut changes = Vec::new();
        for name in &names {
            if !settings.constants.contains_key(name) {
                changes.push((self.key_of(&Param::constant(name)), Value::from(FIRST_CONSTANT)));
            }
        }
        changes.push((self.key_of(param), value));
        self.set_all(changes)
    }

    /// Sets these keys in turn.
    pub(super) fn set_all(&mut self, changes: Vec<(String, Value)>) -> Result<Option<Request>> {
        let mut commands = Vec::new();
        for (key, value) in changes {
            if let Some(Request::Worker(more)) = self.set(key, value)? {
                commands.extend(more);
            }
        }
        Ok(Some(Request::Worker(commands)))
    }

    pub(super) fn toggle_method(&mut self) -> Result<Option<Request>> {
        let name = &self.focus.method;
        let mut methods = self.wanted.methods.clone();
        if methods == [name.clone()] {
            self.notice = Some("One method must stay on.".into());
            return Ok(None);
        }
        match methods.iter().position(|method| method == name) {
            Some(index) => drop(methods.remove(index)),
            None => methods.push(name.clone()),
        }
        self.set("methods".into(), methods.into())
    }

    /// What a copy of the selected method is called unless the user names it.
    pub fn name_for_copy(&self) -> String {
        let known = self.wanted.method_names();
        (2..)
            .map(|number| format!("{}-{number}", self.focus.method))
            .find(|name| !known.contains(name))
            .unwrap_or_default()
    }

    /// Adds a variant that is like the selected method, and selects it.
    pub(super) fn copy_method(&mut self, name: &str) -> Result<Option<Request>> {
        let name = if name.is_empty() { self.name_for_copy() } else { name.into() };
        if self.wanted.method_names().contains(&name) {
            return Err(Error::input(format!("there is a method {} already", quoted(&name))));
        }
        let mut wanted = (*self.wanted).clone();
        let mut commands = Vec::new();
        for (key, value) in self.wanted.keys_to_copy_method(&self.focus.method, &name)? {
            wanted.change(&key, value.clone())?;
            commands.push(Command::Set { key, value });
        }
        self.notice = Some(format!("While {name} is selected, the parameters are its own."));
        self.wanted = Arc::new(wanted);
        self.select_method(name);
        self.pane = Pane::Parameters;
        Ok(Some(Request::Worker(commands)))
    }

    /// Opens the prompt for the selected parameter. Text and formulas are there to be edited, and
    /// any other value is typed afresh.
    pub(super) fn begin_value(&mut self) {
        let param = &self.selected_param();
        let text = display(&self.value_of(param, &self.wanted.to_dotted()));
        let is_formula = param.accepts.is_index() && !text.chars().all(char::is_alphanumeric);
        let text = if param.accepts.is_text() || is_formula { text } else { String::new() };
        self.pane = Pane::Parameters;
        self.overlay = Some(Overlay::Prompt(Asking::Value, text));
    }
}
