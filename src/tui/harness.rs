//! A dashboard with a real worker but no terminal, for tests that draw thousands of frames.

use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;

use super::keymap::{Key, TABLES};
use super::paint;
use super::screen::Scene;
use super::state::{Request, State};
use super::theme::Theme;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::job::JobSpec;
use crate::preset::Preset;
use crate::worker::{Command, Event, Worker};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// The dashboard's state and its worker, which runs at full speed on one thread.
pub struct DashboardHarness {
    state: State,
    worker: Worker,
}

impl DashboardHarness {
    /// Opens the text of a preset.
    pub fn new(preset: &str) -> Result<Self> {
        let spec = JobSpec::new("test", Preset::from_toml(preset)?);
        let state = State::new(&spec);
        Ok(Self { state, worker: Worker::spawn(spec, None, Exec::new(Some(1))?)? })
    }

    /// Every key that is bound, once for each binding.
    pub fn bound_keys() -> Vec<Key> {
        let bindings = TABLES.into_iter().flat_map(|(_, bindings)| bindings);
        bindings.flat_map(|binding| binding.keys).map(|&(key, _)| key).collect()
    }

    /// The help's lines for each table of keys, in the manual's order.
    pub fn help_lines() -> [Vec<&'static str>; TABLES.len()] {
        TABLES.map(|(_, bindings)| bindings.iter().map(|binding| binding.help).collect())
    }

    /// Presses a key, and returns whether the worker was asked for anything. Nothing is saved, and
    /// no other run is opened.
    pub fn press(&mut self, key: Key) -> bool {
        let focus = self.state.focus.clone();
        let commands = match self.state.press(key) {
            Some(Request::Worker(commands)) => commands,
            _ if focus != self.state.focus => Vec::new(),
            _ => return false,
        };
        for command in commands {
            if !matches!(command, Command::Open(_)) {
                self.send(command);
            }
        }
        self.send(Command::Focus(self.state.focus.clone()));
        true
    }

    /// Moves the tour on, as the clock does.
    pub fn tick(&mut self) {
        self.state.tick();
    }

    fn send(&mut self, command: Command) {
        self.state.sent += 1;
        self.worker.send(command);
    }

    /// Turns on every method that there is.
    pub fn turn_on_every_method(&mut self) {
        let value = self.state.wanted.method_names().into();
        self.send(Command::Set { key: "methods".into(), value });
    }

    /// Selects a listed parameter. `number` counts round and round the list.
    pub fn select_parameter(&mut self, number: usize) {
        let params = self.state.params();
        self.state.param = params[number % params.len()].key.clone();
    }

    /// Takes updates until the worker has dealt with every key.
    pub fn wait_for_worker(&mut self) {
        loop {
            let update = self.worker.updates.recv_timeout(PATIENCE).expect("the worker is alive");
            let is_current = update.commands == self.state.sent;
            self.state.receive(update);
            if is_current {
                return;
            }
        }
    }

    /// Takes updates until the run has ended.
    pub fn wait_for_end(&mut self) {
        while !self.state.is_finished() {
            self.wait_for_worker();
        }
    }

    /// The worker's events since the last call: the error of a refused command, or else `None`.
    pub fn refusals(&self) -> Vec<Option<Error>> {
        let refusal = |event| if let Event::Refused(error) = event { Some(error) } else { None };
        self.worker.events.try_iter().map(refusal).collect()
    }

    /// The errors of the methods that have failed.
    pub fn method_failures(&self) -> Vec<Error> {
        let methods = self.state.snapshot.iter().flat_map(|snapshot| &snapshot.result.methods);
        methods.filter_map(|method| method.state.failure().cloned()).collect()
    }

    /// The names in the comparison table, from the top.
    pub fn table_order(&self) -> Vec<String> {
        self.state.table().into_iter().map(|line| line.name).collect()
    }

    /// Draws the screen.
    pub fn frame(&self, width: u16, height: u16, colour: bool, ascii: bool) -> Buffer {
        let mut frame = Buffer::empty(Rect::new(0, 0, width, height));
        self.state.draw(Theme { colour, ascii }, &mut frame);
        frame
    }

    /// What is written to a terminal that shows `shown`, to make it show `frame`.
    pub fn output(shown: Option<&Buffer>, frame: &Buffer) -> String {
        paint::difference(shown, frame)
    }

    /// The colour in which a label group is drawn.
    pub fn colour_of_group(group: usize) -> Option<Color> {
        let (_, style) = Theme { colour: true, ascii: false }.fill(group);
        style.fg
    }
}
