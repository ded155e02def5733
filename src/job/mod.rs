//! One preset on one data set. The dashboard, `run` and the library all drive the same `Job`.
//!
//! A job is a function of its preset, its data, and the changes stamped with their steps. Nothing
//! in it branches on the clock, so a steered run replays exactly.

mod assess;
mod entry;
mod full_pass;
pub mod history;
mod label_groups;
mod outcome;
mod spec;
mod stage;

use std::sync::Arc;

use toml::Value;

pub use assess::{AssessedFinding, Depth, ScoreHistogram};
pub use history::TracePoint;
pub use label_groups::LabelGroups;
pub use outcome::Outcome;
pub use spec::JobSpec;

use crate::data::{self, Dataset};
use crate::error::Result;
use crate::exec::Exec;
use crate::prepare::{Prepared, Rank};
use crate::preset::{Change, Preset, Settings};
use crate::synthetic::PlantedModel;
use entry::Entry;
use stage::Stage;

pub struct Job {
    preset: Preset,
    /// How many of the preset's changes are in `settings`.
    applied: usize,
    settings: Settings,
    pub stage: Stage,
    pub entries: Vec<Entry>,
    /// Rounds done. In a round, every running method takes one step.
    step: usize,
    /// How many entries have had their turn in a round that was interrupted.
    turns: usize,
}

impl Job {
    /// Reads the preset's data and starts its methods.
    pub fn open(preset: Preset, watched: bool, exec: &Exec) -> Result<Self> {
        preset.validate()?;
        let mut data = data::load(&preset.settings.data, preset.settings.seed, None, exec)?;
        // Of images, few components are searched unless a method asks otherwise.
        let is_cut = |name: &String| {
            let asked = preset.settings.method(name).map(|(kind, own)| kind.preparation(&own));
            data.summary.image.is_some()
                && asked.is_ok_and(|own| own.whiten && own.rank == Rank::Auto)
        };
        if !preset.settings.methods.iter().all(is_cut) {
            data.spill_if_large();
        }
        Self::on(Arc::new(data), Vec::new(), preset, watched, exec)
    }

    pub fn on(
        data: Arc<Dataset>,
        prepared: Vec<Arc<Prepared>>,
        preset: Preset,
        watched: bool,
        exec: &Exec,
    ) -> Result<Self> {
        let settings = preset.settings.clone();
        let stage = Stage::new(data, prepared, &settings, watched);
        let mut job =
            Self { preset, applied: 0, settings, stage, entries: Vec::new(), step: 0, turns: 0 };
        job.follow_settings(exec)?;
        let wanted: Vec<_> =
            job.entries.iter().map(|entry| job.stage.shared(entry.preparation())).collect();
        job.stage.prepared.retain(|prepared| wanted.contains(&prepared.settings));
        for entry in &mut job.entries {
            entry.start(&mut job.stage, exec)?;
        }
        // One method that cannot run says so in its row. If the input suits none, there is no run.
        let faults: Option<Vec<_>> = job
            .entries
            .iter()
            .map(|entry| entry.state.failure().filter(|error| error.is_bad_input()))
            .collect();
        if let Some([first, ..]) = faults.as_deref() {
            return Err((*first).clone());
        }
        job.apply_due_changes(exec)?;
        Ok(job)
    }

    pub fn restarted(&self, settings: Settings, exec: &Exec) -> Result<Self> {
        self.followed_by(Preset::new(settings.stopping_at(None), Vec::new()), exec)
    }

    /// A new job, which keeps the rows and their preparation if it can.
    pub fn followed_by(&self, preset: Preset, exec: &Exec) -> Result<Self> {
        let (settings, old, watched) = (&preset.settings, &self.settings, self.stage.watched);
        let same_rows =
            settings.data == old.data && (settings.seed == old.seed || !settings.data.is_random());
        if !same_rows {
            return Self::open(preset, watched, exec);
        }
        preset.validate()?;
        Self::on(Arc::clone(&self.stage.data), self.stage.prepared.clone(), preset, watched, exec)
    }

    pub fn step(&self) -> usize {
        self.step
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Where the rows were drawn from one.
    pub fn model(&self) -> Option<&PlantedModel> {
        self.stage.data.model.as_deref()
    }

    pub fn data_hash(&self) -> &str {
        &self.stage.data.hash
    }

    pub fn is_finished(&self) -> bool {
        !self.entries.iter().any(Entry::is_running)
    }

    /// How many more rounds are expected, as things stand.
    pub fn remaining(&self) -> usize {
        self.entries
            .iter()
            .filter(|entry| entry.is_running())
            .map(|entry| entry.remaining)
            .max()
            .unwrap_or(0)
    }

    /// Takes a round, or what is left of an interrupted one.
    pub fn advance(&mut self, exec: &Exec) -> Result<()> {
        while let Some(entry) = self.entries.get_mut(self.turns) {
            exec.within(|| entry.advance(&mut self.stage, exec))?;
            self.turns += 1;
        }
        (self.step, self.turns) = (self.step + 1, 0);
        self.apply_due_changes(exec)
    }

    /// Advances to the preset's `stop_at`, or to the end, reporting progress as `task`.
    pub fn run(&mut self, task: &'static str, exec: &Exec) -> Result<()> {
        let stop = self.settings.stop_step().unwrap_or(usize::MAX);
        while !self.is_finished() && self.step < stop {
            exec.report_as(
                task,
                Some(self.step as f64 / stop.min(self.step + self.remaining()).max(1) as f64),
            );
            self.advance(exec)?;
        }
        Ok(())
    }

    /// Changes a key from the next step on, and records that in the preset.
    pub fn change(&mut self, key: &str, value: Value, exec: &Exec) -> Result<()> {
        let step = self.step + usize::from(self.turns > 0);
        let mut changed = self.preset.clone();
        let place = changed.changes.partition_point(|change| change.step <= step);
        changed.changes.insert(place, Change { step, key: key.into(), value });
        // A held key would fill the preset with bounds that nobody kept.
        let is_undone = key == "bounds"
            && place > 0
            && place == self.applied
            && (changed.changes[place - 1].step, &*changed.changes[place - 1].key) == (step, key);
        if is_undone {
            changed.changes.remove(place - 1);
        }
        changed.validate()?;
        (self.preset, self.applied) = (changed, self.applied - usize::from(is_undone));
        self.apply_due_changes(exec)
    }

    fn apply_due_changes(&mut self, exec: &Exec) -> Result<()> {
        // A change stamped past the end may set the job going again, so it cannot wait.
        while self
            .preset
            .changes
            .get(self.applied)
            .is_some_and(|next| next.step <= self.step || self.is_finished())
        {
            let change = &mut self.preset.changes[self.applied];
            change.step = self.step;
            self.settings.change(&change.key, change.value.clone())?;
            self.applied += 1;
            self.follow_settings(exec)?;
        }
        Ok(())
    }

    /// Gives each method its settings. One that is turned off keeps its place, and can go on later.
    fn follow_settings(&mut self, exec: &Exec) -> Result<()> {
        for name in &self.settings.methods {
            let (kind, settings) = self.settings.method(name)?;
            match self.entries.iter_mut().find(|entry| entry.name == *name) {
                Some(entry) => entry.follow(kind, settings, &self.stage, exec),
                None => self.entries.push(Entry::new(name, kind, settings)),
            }
        }
        for entry in &mut self.entries {
            entry.on = self.settings.methods.contains(&entry.name);
            entry.follow_bounds(&self.settings.bounds);
        }
        Ok(())
    }
}
