//! All that the dashboard shows. It is cheap to copy, since every change sends a copy to be drawn.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use toml::Value;

use super::lists::beside;
use super::picker::Picker;
use super::tour::Tour;
use crate::error::Error;
use crate::exec::Progress;
use crate::explain::Suspects;
use crate::job::{AssessedFinding, JobSpec};
use crate::methods::Family;
use crate::methods::typed::constants_in;
use crate::model::{MethodResult, NodeId};
use crate::preset::{Nudge, PARAMS, Param, Settings};
use crate::table::FileRow;
use crate::view::inspect::{Answer, Axis, Focus, RowChoice};
use crate::view::snapshot::{MethodView, Snapshot, SnapshotOrigin};
use crate::worker::{Command, Update};

/// The run as the worker last reported it, and what the user has selected.
#[derive(Clone)]
pub struct State {
    pub title: String,
    pub snapshot: Option<Arc<Snapshot>>,
    pub progress: Option<Progress>,
    /// The settings as the user has asked for them. They run ahead of the worker's.
    pub wanted: Arc<Settings>,
    pub paused: bool,
    /// Steps a second, unless `full_speed`.
    pub pace: u32,
    pub full_speed: bool,
    pub rate: Option<f64>,
    /// How many commands have been sent to the worker.
    pub sent: usize,
    /// Counts what should be drawn without delay: keys, resizes, and the worker's answers to them.
    pub prompts: usize,
    /// How many commands the worker has dealt with.
    answered: usize,

    pub pane: Pane,
    pub view: View,
    /// The overview or the results, if the user has asked for one since the search began or ended.
    pub chosen_front: Option<View>,
    pub sort: Sort,
    pub log_scale: bool,
    /// The key of the selected parameter.
    pub param: Cow<'static, str>,
    pub focus: Focus,
    /// The answer to the focus's query, or to a query just before it.
    pub answer: Option<Arc<Answer>>,
    /// The selected line in the list of rows or of columns.
    pub cursor: usize,
    /// The rows that the user has marked as examples.
    pub marked: BTreeSet<FileRow>,
    /// The column that was chosen for the scatter plot's horizontal axis.
    pub across: Option<Axis>,
    /// The finding or column that was chosen for its vertical axis.
    pub up: Option<Axis>,
    /// The label group that it shows against all the others.
    pub label_picked_out: Option<usize>,
    pub row: RowPage,
    pub tour: Tour,
    /// The node of a tree that the user has selected.
    pub node: Option<NodeId>,
    pub overlay: Option<Overlay>,
    /// A message that is shown until the next key.
    pub notice: Option<String>,
}

/// The pane in which the up and down keys move.
#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Parameters,
    Methods,
}

/// What the main part of the screen shows.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Overview,
    Race,
    Histograms,
    Findings,
    /// The findings and their reasons. The keys of the search work here too.
    Results,
    /// The results of a method that grows a tree.
    Tree,
    /// This and those below are pages: they fill the screen, and have keys of their own.
    Finding(Tab),
    Data,
    Row,
    Tour,
    Suspects,
}

/// The row that is shown whole, or was last.
#[derive(Clone)]
pub struct RowPage {
    pub choice: RowChoice,
    pub opened_from: View,
    /// How far it is scrolled.
    pub first_line: usize,
    /// How far it can be scrolled. The pane sets this, since it depends on how the text was wrapped.
    pub furthest_first_line: Arc<AtomicUsize>,
}

impl RowPage {
    pub fn new(choice: RowChoice, opened_from: View) -> Self {
        Self {
            choice,
            opened_from,
            first_line: 0,
            furthest_first_line: Arc::new(usize::MAX.into()),
        }
    }
}

/// What a finding's page shows: its explanation, its rows, or a scatter plot.
#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Why,
    Who,
    Scatter,
}

/// The order of the comparison table.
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

/// What is open over the panes, and takes the keys.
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

/// What a prompt asks for.
#[derive(Clone, Copy)]
pub enum Asking {
    /// A value for the selected parameter.
    Value,
    /// A name for a copy of the selected method.
    Name,
    /// A folder to save in.
    Folder,
    /// The number of a row to show.
    Row,
    /// A column for the scatter plot's horizontal axis.
    Across,
    /// A column for its vertical axis.
    Up,
    /// A column to add to the tour's axes.
    TourColumn,
    /// A name for the selected node of a tree.
    NodeName,
}

/// What the main loop is to do.
pub enum Request {
    Worker(Vec<Command>),
    /// Saves a result folder. If a folder is given, later saves go there too.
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
    /// Steps a second at the start. A whole run is often too short to watch at full speed.
    pub const FIRST_PACE: u32 = 10;

    /// The state before the worker's first update. A saved run's findings are shown at once.
    pub fn new(spec: &JobSpec) -> Self {
        let preview = spec.stored.as_ref().and_then(|stored| {
            Snapshot::of_stored(stored, &spec.preset, SnapshotOrigin::Preview).ok()
        });
        let settings =
            preview.as_ref().map_or(&spec.preset.settings, |preview| &preview.settings).clone();
        Self {
            title: spec.title.clone(),
            snapshot: preview.map(Arc::new),
            progress: None,
            paused: settings.stop_step().is_some(),
            focus: first_focus(&settings),
            wanted: Arc::new(settings),
            pace: Self::FIRST_PACE,
            full_speed: false,
            rate: None,
            sent: 0,
            prompts: 0,
            answered: 0,
            pane: Pane::Parameters,
            view: View::Overview,
            chosen_front: None,
            sort: Sort::Preset,
            log_scale: false,
            param: PARAMS[0].key.clone(),
            answer: None,
            cursor: 0,
            marked: BTreeSet::new(),
            across: None,
            up: None,
            label_picked_out: None,
            row: RowPage::new(RowChoice::Ranked(0), View::Overview),
            tour: Tour::default(),
            node: None,
            overlay: None,
            notice: None,
        }
    }

    /// The family of the selected method.
    pub fn family(&self) -> Option<Family> {
        self.wanted.method(&self.focus.method).ok().map(|(kind, _)| kind.family)
    }

    /// Whether the table of methods shows their indices. Different indices cannot be compared, so on
    /// a file it does only if there are several methods, and all climb the same one.
    pub fn index_helps(&self) -> bool {
        let Some(snapshot) = self.snapshot.as_ref().filter(|now| now.is_of_file()) else {
            return true;
        };
        let firsts = snapshot.result.methods.iter().filter_map(|method| method.findings.first());
        let names: Vec<_> = firsts.map(|first| &first.index.name).collect();
        names.len() > 1 && names.iter().all(|name| *name == names[0])
    }

    pub fn origin(&self) -> Option<SnapshotOrigin> {
        self.snapshot.as_ref().map(|snapshot| snapshot.origin)
    }

    /// Whether the snapshot is of a saved run that the worker is still replaying.
    pub fn is_previewing(&self) -> bool {
        self.origin() == Some(SnapshotOrigin::Preview)
    }

    /// Whether the findings are a saved run's, and stay until the user searches again.
    pub fn shows_saved_findings(&self) -> bool {
        matches!(self.origin(), Some(SnapshotOrigin::Saved | SnapshotOrigin::SavedWithoutRows))
    }

    /// Takes an update from the worker.
    pub fn receive(&mut self, update: Update) {
        let is_another_run = update.title != self.title;
        if self.snapshot.is_none() || self.is_previewing() || self.answered != update.commands {
            self.prompts += 1;
        }
        // Until the worker has caught up with the keys, what they asked for stands.
        if update.commands == self.sent {
            self.wanted = Arc::new(update.wanted);
            self.paused = update.paused;
        }
        let showed_saved_findings = self.shows_saved_findings();
        let was_over = self.is_over();
        self.title = update.title;
        self.rate = update.rate;
        self.answered = update.commands;
        self.snapshot = Some(Arc::new(update.snapshot));
        self.answer = update.answer;
        if self.shows_saved_findings() && !showed_saved_findings {
            // A notice would hide the line that says where the findings come from.
            self.notice = None;
        }
        if is_another_run || (self.is_over() != was_over && self.view != View::Tree) {
            self.chosen_front = None;
        }
        if is_another_run {
            self.label_picked_out = None;
            self.cursor = 0;
            self.marked.clear();
            self.node = None;
        }
        if is_another_run || !self.wanted.method_names().contains(&self.focus.method) {
            self.focus = first_focus(&self.wanted);
        }
        let view = self.view;
        self.settle();
        if self.view.is_results() && !view.is_results() {
            // A notice about the search would hide the warnings about its results.
            self.notice = None;
        }
    }

    /// Brings all that follows from the selection up to date, after a key or an update.
    pub(super) fn settle(&mut self) {
        self.settle_front();
        self.update_query();
        self.aim_tour();
    }

    /// Shows the error of a key or command that was not carried out.
    pub fn refuse(&mut self, error: &Error) {
        self.notice = None;
        self.overlay = Some(Overlay::Message {
            title: "Error: the run goes on as it was",
            lines: vec![error.to_string()],
        });
    }

    /// If a page is open, the key that leaves it.
    pub fn way_back(&self) -> Option<&'static str> {
        match self.view {
            View::Finding(_) => Some("e"),
            View::Data => Some("d"),
            View::Row => Some("enter"),
            View::Tour => Some("T"),
            View::Suspects => Some("!"),
            _ => None,
        }
    }

    pub fn select_finding(&mut self, nudge: Nudge) {
        self.focus.finding = beside(self.focus.finding, self.finding_count(), nudge);
        self.cursor = 0;
    }

    pub fn select_method(&mut self, name: String) {
        self.focus.method = name;
        self.focus.finding = 0;
    }

    /// How many findings the selected method can have. Mid-run, the snapshot may hold fewer.
    fn finding_count(&self) -> usize {
        if self.paused || self.is_over() {
            return self.method().map_or(0, |method| method.found.len());
        }
        self.wanted.method(&self.focus.method).map_or(0, |(_, settings)| settings.findings.count)
    }

    pub fn is_finished(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| snapshot.finished)
    }

    /// Whether no step will be taken until the user searches again.
    pub fn is_over(&self) -> bool {
        self.is_finished() || self.shows_saved_findings()
    }

    pub fn has_labels(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| !snapshot.label_groups.is_empty())
    }

    pub fn say_that_there_are_no_labels(&mut self) {
        self.notice = Some("That needs labels: --label or --label-file gives them.".into());
    }

    /// The names of the columns that are searched.
    pub fn searched_columns(&self) -> &[String] {
        self.snapshot.as_ref().map_or(&[], |snapshot| snapshot.result.columns())
    }

    /// The suspect rows, once the worker has been asked for them and has answered.
    pub fn suspects(&self) -> Option<&Suspects> {
        if let Some(Answer::Suspects(suspects)) = self.answer.as_deref() {
            Some(suspects)
        } else {
            None
        }
    }

    /// The selected method's result, if it is on.
    pub fn method_result(&self) -> Option<&MethodResult> {
        let methods = &self.snapshot.as_ref()?.result.methods;
        methods.iter().find(|method| method.name == self.focus.method)
    }

    fn view_of(&self, name: &str) -> Option<&MethodView> {
        self.snapshot.as_ref()?.methods.iter().find(|method| method.name == name)
    }

    /// The selected method, if it has ever been on.
    pub fn method(&self) -> Option<&MethodView> {
        self.view_of(&self.focus.method)
    }

    /// The selected finding with its index, or the last one if there are not that many.
    pub fn finding(&self) -> Option<(usize, &AssessedFinding)> {
        self.method()?.found.iter().enumerate().take(self.focus.finding + 1).next_back()
    }

    /// The comparison table: the methods that have run, sorted, and then those that could.
    pub fn table(&self) -> Vec<Line<'_>> {
        let mut names = Vec::new();
        if let Some(snapshot) = &self.snapshot {
            names.extend(snapshot.methods.iter().map(|method| method.name.clone()));
        }
        names.extend(self.wanted.methods.iter().cloned());
        names.extend(self.wanted.method_names());
        let mut lines: Vec<Line<'_>> = Vec::new();
        for name in names {
            if !lines.iter().any(|line| line.name == name) {
                let on = self.wanted.methods.contains(&name);
                lines.push(Line { on, view: self.view_of(&name), name });
            }
        }
        let merit = |line: &Line<'_>| self.sort.merit(line).unwrap_or(f64::MIN);
        match self.sort {
            Sort::Preset => {}
            Sort::Name => lines.sort_by_key(|line| (line.view.is_none(), line.name.clone())),
            _ => lines.sort_by(|a, b| merit(b).total_cmp(&merit(a))),
        }
        lines
    }

    /// The parameters that bear on the selected method.
    pub fn params(&self) -> Vec<Param> {
        let alone = Settings { methods: vec![self.focus.method.clone()], ..(*self.wanted).clone() };
        let mut params: Vec<_> =
            PARAMS.iter().filter(|param| (param.matters)(&alone)).cloned().collect();
        // The constants of the two formulas are listed after the second formula.
        if let Some(psi) = params.iter().position(|param| param.key == "ascent.psi")
            && let Ok((_, settings)) = alone.method(&self.focus.method)
        {
            let mut constants = BTreeSet::new();
            for formula in [&settings.ascent.phi, &settings.ascent.psi] {
                constants.extend(constants_in(formula).unwrap_or_default());
            }
            params.splice(psi + 1..psi + 1, constants.iter().map(|name| Param::constant(name)));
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
        if self.wanted.variant.contains_key(&self.focus.method) && param.is_method_key() {
            format!("variant.{}.{}", self.focus.method, param.key)
        } else {
            param.key.to_string()
        }
    }

    /// The value of `param` for the selected method, among the flattened settings `values`.
    pub fn value_of(&self, param: &Param, values: &toml::Table) -> Value {
        values.get(&self.key_of(param)).or(values.get(&*param.key)).cloned().unwrap_or("".into())
    }
}

impl Sort {
    /// The number that a line is sorted by, where higher comes first.
    fn merit(self, line: &Line<'_>) -> Option<f64> {
        let method = line.view?;
        let first = &method.found.first()?.finding;
        match self {
            Self::Overlap => first.metrics.overlap,
            Self::Gain => first.metrics.gain,
            Self::Error => Some(-method.error?),
            Self::Index => Some(first.index.value),
            Self::Time => Some(-method.seconds),
            Self::Preset | Self::Name => None,
        }
    }
}

/// The first finding of the first method.
fn first_focus(settings: &Settings) -> Focus {
    Focus { method: settings.methods.first().cloned().unwrap_or_default(), ..Focus::default() }
}
