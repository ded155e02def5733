//! All that the dashboard shows. It is cheap to copy, since every change sends a copy to be drawn.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::lists::beside;
use super::overlay::Overlay;
use super::tour::Tour;
use super::views::{Pane, RowPage, Sort, View};
use crate::error::Error;
use crate::exec::Progress;
use crate::explain::Suspects;
use crate::job::{AssessedFinding, JobSpec};
use crate::methods::Family;
use crate::model::{MethodResult, NodeId};
use crate::preset::{Nudge, PARAMS, Settings};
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
    /// Counts what should be drawn without delay: keys, resizes, the worker's answers to them, and
    /// the first finding.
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
        let had_a_finding = self.finding().is_some();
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
        if self.finding().is_some() && !had_a_finding {
            self.prompts += 1;
        }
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

    pub(super) fn view_of(&self, name: &str) -> Option<&MethodView> {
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
}

/// The first finding of the first method.
fn first_focus(settings: &Settings) -> Focus {
    Focus { method: settings.methods.first().cloned().unwrap_or_default(), ..Focus::default() }
}
