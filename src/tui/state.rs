//! All that the dashboard shows. It is cheap to copy, since every change sends a copy to be drawn.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use toml::Value;

use super::lists::beside;
use super::picker::Picker;
use crate::error::Error;
use crate::exec::Progress;
use crate::job::AssessedFinding;
use crate::job::JobSpec;
use crate::methods::Family;
use crate::methods::typed::constants_in;
use crate::preset::{Nudge, PARAMS, Param, Settings};
use crate::table::FileRow;
use crate::view::inspect::Answer;
use crate::view::inspect::Focus;
use crate::view::snapshot::{MethodView, Snapshot};
use crate::worker::{Command, Update};

#[derive(Clone)]
pub struct State {
    pub title: String,
    pub snapshot: Option<Arc<Snapshot>>,
    /// Whether `snapshot` comes from a saved run, which the worker is still replaying.
    pub previewing: bool,
    pub progress: Option<Progress>,
    /// The settings as the user has asked for them. They run ahead of the worker's.
    pub wanted: Arc<Settings>,
    pub paused: bool,
    /// Steps a second, unless `full_speed`.
    pub pace: u32,
    pub full_speed: bool,
    pub rate: Option<f64>,
    /// Commands sent to the worker.
    pub sent: usize,
    /// Counts what should be drawn without delay: keys, resizes, and the worker's answers to them.
    pub prompts: usize,
    answered: usize,

    pub pane: Pane,
    pub view: View,
    pub sort: Sort,
    pub log_scale: bool,
    pub param: Cow<'static, str>,
    pub focus: Focus,
    /// To the focus's query, or to one just before it.
    pub answer: Option<Arc<Answer>>,
    /// The line of the list of rows, or of columns.
    pub cursor: usize,
    /// Places among the rows read.
    pub marked: BTreeSet<FileRow>,
    /// The finding that was chosen for a scatter plot's upright axis.
    pub partner: Option<(String, usize)>,
    pub overlay: Option<Overlay>,
    /// Shown until the next key.
    pub notice: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Parameters,
    Methods,
}

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Overview,
    Race,
    Histograms,
    Findings,
    /// These two fill the screen, and have keys of their own.
    Finding(Tab),
    Data,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Why,
    Who,
    Scatter,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Preset,
    Overlap,
    Gain,
    Error,
    Index,
    Time,
    Name,
}

#[derive(Clone)]
pub enum Overlay {
    Help,
    Message {
        title: &'static str,
        lines: Vec<String>,
    },
    Picker(Picker),
    /// A line being typed.
    Prompt(Asking, String),
}

#[derive(Clone, Copy)]
pub enum Asking {
    /// For the selected parameter.
    Value,
    /// For a copy of the selected method.
    Name,
    /// To save in.
    Folder,
}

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

/// A line of the comparison table. A method that has never been on has no view.
#[derive(Clone)]
pub struct Line<'a> {
    pub name: String,
    pub on: bool,
    pub view: Option<&'a MethodView>,
}

impl State {
    pub const FIRST_PACE: u32 = 10;

    pub fn new(spec: &JobSpec, preview: Option<Snapshot>) -> Self {
        let settings =
            preview.as_ref().map_or(&spec.preset.settings, |preview| &preview.settings).clone();
        Self {
            title: spec.title.clone(),
            previewing: preview.is_some(),
            snapshot: preview.map(Arc::new),
            progress: None,
            paused: settings.stop_step().is_some(),
            focus: Focus {
                method: settings.methods.first().cloned().unwrap_or_default(),
                ..Focus::default()
            },
            wanted: Arc::new(settings),
            pace: Self::FIRST_PACE,
            full_speed: false,
            rate: None,
            sent: 0,
            prompts: 0,
            answered: 0,
            pane: Pane::Parameters,
            view: View::Overview,
            sort: Sort::Preset,
            log_scale: false,
            param: PARAMS[0].key.clone(),
            answer: None,
            cursor: 0,
            marked: BTreeSet::new(),
            partner: None,
            overlay: None,
            notice: None,
        }
    }

    /// Of the selected method.
    pub fn family(&self) -> Option<Family> {
        self.wanted.method(&self.focus.method).ok().map(|(kind, _)| kind.family)
    }

    pub fn receive(&mut self, update: Update) {
        let is_another_run = update.title != self.title;
        if self.snapshot.is_none() || self.previewing || self.answered != update.commands {
            self.prompts += 1;
        }
        // Until the worker has caught up with the keys, what they asked for stands.
        if update.commands == self.sent {
            (self.wanted, self.paused) = (Arc::new(update.wanted), update.paused);
        }
        (self.title, self.rate, self.answered) = (update.title, update.rate, update.commands);
        (self.snapshot, self.previewing) = (Some(Arc::new(update.snapshot)), false);
        self.answer = update.answer;
        if is_another_run {
            (self.cursor, self.marked) = (0, BTreeSet::new());
        }
        if is_another_run || !self.wanted.method_names().contains(&self.focus.method) {
            self.focus = Focus {
                method: self.wanted.methods.first().cloned().unwrap_or_default(),
                ..Focus::default()
            };
        }
        self.ask();
    }

    pub fn refuse(&mut self, error: &Error) {
        self.notice = None;
        self.overlay = Some(Overlay::Message {
            title: "Error: the run goes on as it was",
            lines: vec![error.to_string()],
        });
    }

    /// Of a page that has keys of its own, the one that leaves it.
    pub fn way_back(&self) -> Option<char> {
        match self.view {
            View::Finding(_) => Some('e'),
            View::Data => Some('d'),
            _ => None,
        }
    }

    pub fn select_finding(&mut self, nudge: Nudge) {
        (self.focus.finding, self.cursor) =
            (beside(self.focus.finding, self.finding_count(), nudge), 0);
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

    pub fn is_finished(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| snapshot.finished)
    }

    fn view_of(&self, name: &str) -> Option<&MethodView> {
        self.snapshot.as_ref()?.methods.iter().find(|method| method.name == name)
    }

    pub fn method(&self) -> Option<&MethodView> {
        self.view_of(&self.focus.method)
    }

    /// The selected finding and its place; the last one if there are not that many.
    pub fn finding(&self) -> Option<(usize, &AssessedFinding)> {
        self.method()?.found.iter().enumerate().take(self.focus.finding + 1).next_back()
    }

    /// The methods that have run, sorted, and then those that could.
    pub fn table(&self) -> Vec<Line<'_>> {
        let begun = self
            .snapshot
            .iter()
            .flat_map(|snapshot| &snapshot.methods)
            .map(|method| method.name.clone());
        let mut lines: Vec<Line<'_>> = Vec::new();
        for name in
            begun.chain(self.wanted.methods.iter().cloned()).chain(self.wanted.method_names())
        {
            if !lines.iter().any(|line| line.name == name) {
                lines.push(Line {
                    on: self.wanted.methods.contains(&name),
                    view: self.view_of(&name),
                    name,
                });
            }
        }
        let rank = |line: &Line<'_>| {
            let first = &line.view?.found.first()?.finding;
            match self.sort {
                Sort::Overlap => first.metrics.overlap,
                Sort::Gain => first.metrics.gain,
                Sort::Error => Some(-line.view?.error?),
                Sort::Index => Some(first.index.value),
                _ => Some(-line.view?.seconds),
            }
        };
        match self.sort {
            Sort::Preset => {}
            Sort::Name => lines.sort_by_key(|line| (line.view.is_none(), line.name.clone())),
            _ => lines.sort_by(|a, b| {
                rank(b).unwrap_or(f64::MIN).total_cmp(&rank(a).unwrap_or(f64::MIN))
            }),
        }
        lines
    }

    /// The parameters that bear on the selected method.
    pub fn params(&self) -> Vec<Param> {
        let alone = Settings { methods: vec![self.focus.method.clone()], ..(*self.wanted).clone() };
        let mut params: Vec<_> =
            PARAMS.iter().filter(|param| (param.matters)(&alone)).cloned().collect();
        // The constants of its formulas follow them.
        if let (Some(place), Ok((_, own))) = (
            params.iter().position(|param| param.key == "ascent.psi"),
            alone.method(&self.focus.method),
        ) {
            let names: BTreeSet<_> = [own.ascent.phi, own.ascent.psi]
                .iter()
                .flat_map(|text| constants_in(text))
                .flatten()
                .collect();
            params.splice(place + 1..place + 1, names.iter().map(|name| Param::constant(name)));
        }
        params
    }

    pub fn selected_param(&self) -> Param {
        let params = self.params();
        params
            .iter()
            .find(|param| param.key == self.param)
            .or(params.first())
            .unwrap_or(&PARAMS[0])
            .clone()
    }

    /// What a copy of the selected method is called unless the user names it.
    pub fn name_for_copy(&self) -> String {
        let known = self.wanted.method_names();
        (2..)
            .map(|number| format!("{}-{number}", self.focus.method))
            .find(|name| !known.contains(name))
            .unwrap_or_default()
    }

    /// The key that `param` edits: a variant's own while one is selected, else the shared one.
    pub fn key_of(&self, param: &Param) -> String {
        match self.wanted.variant.contains_key(&self.focus.method) && param.is_of_a_method() {
            true => format!("variant.{}.{}", self.focus.method, param.key),
            false => param.key.to_string(),
        }
    }

    /// The value of `param` for the selected method, among the flattened settings `values`.
    pub fn value_of(&self, param: &Param, values: &toml::Table) -> Value {
        values.get(&self.key_of(param)).or(values.get(&*param.key)).cloned().unwrap_or("".into())
    }
}
