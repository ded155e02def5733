//! The job itself: it steps its methods in turn, and applies each change of settings at its step.
//!
//! In a round, every running method takes one step. The screen, presets and saved runs call the
//! number of finished rounds the job's "step".

use std::sync::Arc;

use toml::Value;

use super::assess::{Assessment, FindingsRequest};
use super::label_groups::LabelGroups;
use super::method_run::MethodRun;
use super::plain_groups::PlainGroups;
use super::shared_data::SharedData;
use super::stored::StoredRun;
use crate::choice::OrAuto;
use crate::data::{self, Dataset};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::model::MethodResult;
use crate::prepare::{Prepared, Rank};
use crate::preset::{Change, Preset, Settings};
use crate::result::{RunResult, VERSION};
use crate::synthetic::PlantedModel;
use crate::warning::Warning;

/// The key of the bounds that the user has moved.
const BOUNDS_KEY: &str = "bounds";

/// The methods of one preset, at work on one data set.
pub struct Job {
    preset: Preset,
    /// How many of the preset's changes have been applied to `settings`.
    changes_applied: usize,
    settings: Settings,
    shared: SharedData,
    /// Every method that has been on, in the order in which they were first turned on.
    methods: Vec<MethodRun>,
    rounds_done: usize,
    /// How many methods have taken their step of the current round. Between rounds it is 0, unless
    /// the round was interrupted.
    methods_stepped: usize,
    /// The step at which findings were last assessed.
    findings_step: usize,
    /// Warnings about where the preset came from.
    preset_warnings: Vec<Warning>,
    /// If this is set, the job holds the findings of a saved run and takes no steps.
    stored: Option<Arc<StoredRun>>,
}

impl Job {
    /// Reads the preset's data and starts its methods. A job that is `watched` also records the
    /// histograms and the course of each start, which only a dashboard needs.
    pub fn open(preset: Preset, watched: bool, exec: &Exec) -> Result<Self> {
        preset.validate()?;
        let mut data = data::load(&preset.settings.data, preset.settings.seed, None, exec)?;
        if !searches_few_components(&preset.settings, &data) {
            data.spill_if_large();
        }
        Self::on(Arc::new(data), Vec::new(), preset, watched, exec)
    }

    /// Starts the preset's methods on data that is already loaded. Those of the `prepared` rows
    /// that a method needs are reused.
    pub fn on(
        data: Arc<Dataset>,
        prepared: Vec<Arc<Prepared>>,
        preset: Preset,
        watched: bool,
        exec: &Exec,
    ) -> Result<Self> {
        let mut job = Self::without_methods(data, prepared, preset, watched, exec)?;
        job.update_methods(exec)?;
        job.shared.keep_prepared(&Vec::from_iter(job.methods.iter().map(MethodRun::preparation)));
        for method in &mut job.methods {
            method.start(&mut job.shared, exec)?;
        }
        if let Some(error) = job.input_error_of_all_methods() {
            return Err(error.clone());
        }
        job.apply_due_changes(exec)?;
        Ok(job)
    }

    /// A job that holds the findings of a saved run, so that they can be inspected and exported.
    /// `data` must be the rows that they were found in.
    pub(super) fn restore(
        data: Arc<Dataset>,
        preset: Preset,
        stored: Arc<StoredRun>,
        watched: bool,
        exec: &Exec,
    ) -> Result<Self> {
        let mut job = Self::without_methods(data, Vec::new(), preset, watched, exec)?;
        job.settings = stored.settings(&job.preset)?;
        for (result, extra) in stored.result.methods.iter().zip(&stored.methods) {
            let (kind, settings) = job.settings.method(&result.name)?;
            let assessment = Assessment::of_stored(result, extra, &job.shared, exec)?;
            job.methods.push(MethodRun::restore(result, kind, settings, assessment));
        }
        job.rounds_done = stored.step;
        job.stored = Some(stored);
        Ok(job)
    }

    fn without_methods(
        data: Arc<Dataset>,
        prepared: Vec<Arc<Prepared>>,
        preset: Preset,
        watched: bool,
        exec: &Exec,
    ) -> Result<Self> {
        Ok(Self {
            shared: SharedData::new(data, prepared, &preset.settings, watched, exec)?,
            settings: preset.settings.clone(),
            preset,
            changes_applied: 0,
            methods: Vec::new(),
            rounds_done: 0,
            methods_stepped: 0,
            findings_step: 0,
            preset_warnings: Vec::new(),
            stored: None,
        })
    }

    /// One method that cannot run only says so in its row. If the input suits none of them, there
    /// is no run, and this is the first one's error.
    fn input_error_of_all_methods(&self) -> Option<&Error> {
        let has_bad_input =
            |method: &MethodRun| method.state().failure().is_some_and(Error::is_bad_input);
        if !self.methods.iter().all(has_bad_input) {
            return None;
        }
        self.methods.first()?.state().failure()
    }

    /// A new job that starts from step 0 with these settings.
    pub fn restarted(&self, settings: Settings, exec: &Exec) -> Result<Self> {
        self.followed_by(Preset::new(settings.stopping_at(None), Vec::new()), exec)
    }

    /// A new job, which keeps the rows and their preparation if it can.
    pub fn followed_by(&self, preset: Preset, exec: &Exec) -> Result<Self> {
        let watched = self.shared.watched;
        let new = &preset.settings;
        let same_draw = new.seed == self.settings.seed || !new.data.is_random();
        let same_rows = new.data == self.settings.data && same_draw;
        // A saved run's rows may have gone through a pipeline that this version would not fit.
        // They are only kept if they came from a pipe, which cannot be read again.
        let needs_new_fit = self.stored.is_some() && can_be_read_again(new);
        if !same_rows || needs_new_fit {
            return Self::open(preset, watched, exec);
        }
        preset.validate()?;
        Self::on(Arc::clone(self.data()), self.shared.prepared().to_vec(), preset, watched, exec)
    }

    pub(super) fn set_preset_warnings(&mut self, warnings: Vec<Warning>) {
        self.preset_warnings = warnings;
    }

    /// How many rounds are done. A method that began late or has stopped has taken fewer steps.
    pub fn step(&self) -> usize {
        self.rounds_done
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn data(&self) -> &Arc<Dataset> {
        &self.shared.data
    }

    pub fn label_groups(&self) -> &Arc<LabelGroups> {
        &self.shared.label_groups
    }

    /// The model that the rows were drawn from, if they are synthetic.
    pub fn model(&self) -> Option<&PlantedModel> {
        self.shared.data.model.as_deref()
    }

    /// Every method that is on, or has been.
    pub fn methods(&self) -> &[MethodRun] {
        &self.methods
    }

    pub fn method(&self, name: &str) -> Option<&MethodRun> {
        self.methods.iter().find(|method| method.name() == name)
    }

    /// The saved run whose findings this job holds, if it is not a search of its own.
    pub fn stored(&self) -> Option<&StoredRun> {
        self.stored.as_deref()
    }

    pub fn is_finished(&self) -> bool {
        !self.methods.iter().any(MethodRun::is_running)
    }

    /// How many more rounds are expected with the current settings.
    pub fn remaining(&self) -> usize {
        let running = self.methods.iter().filter(|method| method.is_running());
        running.map(MethodRun::remaining).max().unwrap_or(0)
    }

    /// The step that the methods' assessments belong to. It lags behind [`step`](Self::step) until
    /// [`assess`](Self::assess) is called.
    pub fn findings_step(&self) -> usize {
        self.findings_step
    }

    /// Takes a round, or what is left of an interrupted one.
    pub fn advance(&mut self, exec: &Exec) -> Result<()> {
        if self.stored.is_some() {
            return Ok(());
        }
        while let Some(method) = self.methods.get_mut(self.methods_stepped) {
            exec.within(|| method.advance(&mut self.shared, exec))?;
            self.methods_stepped += 1;
        }
        self.rounds_done += 1;
        self.methods_stepped = 0;
        self.apply_due_changes(exec)
    }

    pub(super) fn finish_interrupted_round(&mut self, exec: &Exec) -> Result<()> {
        if self.methods_stepped > 0 { self.advance(exec) } else { Ok(()) }
    }

    /// Advances to the preset's `stop_at`, or to the end, reporting progress as `task`.
    pub fn run(&mut self, task: &'static str, exec: &Exec) -> Result<()> {
        self.run_to(self.settings.stop_step(), task, exec)
    }

    /// Advances to the step `stop` or, if there is none, to the end.
    pub(super) fn run_to(
        &mut self,
        stop: Option<usize>,
        task: &'static str,
        exec: &Exec,
    ) -> Result<()> {
        let stop = stop.unwrap_or(usize::MAX);
        while self.stored.is_none() && !self.is_finished() && self.rounds_done < stop {
            let expected_steps = stop.min(self.rounds_done + self.remaining()).max(1);
            exec.report_as(task, Some(self.rounds_done as f64 / expected_steps as f64));
            self.advance(exec)?;
        }
        Ok(())
    }

    /// Brings a method's [`assessment`](MethodRun::assessment) up to date, with at least what
    /// `request` asks for. A name that the job does not have is ignored.
    pub fn assess(&mut self, name: &str, request: FindingsRequest, exec: &Exec) -> Result<()> {
        if let Some(method) = self.methods.iter_mut().find(|method| method.name() == name) {
            method.assess(request, &self.shared, exec)?;
            self.findings_step = self.rounds_done;
        }
        Ok(())
    }

    /// Assesses a method's first `count` findings. They are only explained once the method has
    /// stopped, since that is slow and they would change with the next step.
    pub fn assess_first(&mut self, name: &str, count: usize, exec: &Exec) -> Result<()> {
        let is_running = self.method(name).is_some_and(MethodRun::is_running);
        self.assess(name, FindingsRequest { count, thorough: !is_running }, exec)
    }

    /// Changes a key from the next step on, and records that in the preset.
    pub fn change(&mut self, key: &str, value: Value, exec: &Exec) -> Result<()> {
        let step = self.rounds_done + usize::from(self.methods_stepped > 0);
        let mut preset = self.preset.clone();
        let position = preset.changes.partition_point(|change| change.step <= step);
        // Holding down a key moves a bound many times in one step. Only the last move is kept.
        let repeats_previous = preset.changes[..position]
            .last()
            .is_some_and(|previous| previous.step == step && previous.key == key);
        let replaces_previous =
            key == BOUNDS_KEY && repeats_previous && position == self.changes_applied;
        preset.changes.insert(position, Change { step, key: key.into(), value });
        if replaces_previous {
            preset.changes.remove(position - 1);
        }
        preset.validate()?;
        self.preset = preset;
        if replaces_previous {
            self.changes_applied -= 1;
        }
        self.apply_due_changes(exec)
    }

    fn apply_due_changes(&mut self, exec: &Exec) -> Result<()> {
        while let Some(next) = self.preset.changes.get(self.changes_applied) {
            // A change stamped past the end may set the job going again, so it cannot wait.
            if next.step > self.rounds_done && !self.is_finished() {
                break;
            }
            let change = &mut self.preset.changes[self.changes_applied];
            change.step = self.rounds_done;
            self.settings.change(&change.key, change.value.clone())?;
            self.changes_applied += 1;
            self.update_methods(exec)?;
        }
        Ok(())
    }

    /// Gives each method its settings. One that is turned off keeps its state, and can go on later.
    fn update_methods(&mut self, exec: &Exec) -> Result<()> {
        for name in &self.settings.methods {
            let (kind, settings) = self.settings.method(name)?;
            match self.methods.iter_mut().find(|method| method.name() == name) {
                Some(method) => method.set_settings(kind, settings, &self.shared, exec),
                None => self.methods.push(MethodRun::new(name, kind, settings)),
            }
        }
        for method in &mut self.methods {
            method.set_on(self.settings.methods.iter().any(|name| name == method.name()));
            method.set_moved_bounds(&self.settings.bounds);
        }
        Ok(())
    }

    /// The preset that replays to the current step.
    pub fn replayable(&self) -> Preset {
        let stop = if self.is_finished() { None } else { Some(self.rounds_done) };
        let mut settings = self.preset.settings.clone().stopping_at(stop);
        if let Some(file) = &self.shared.data.streamed {
            settings.data.memory_gb = OrAuto::Given(file.gigabytes);
        }
        Preset::new(settings, self.preset.changes.clone())
    }

    pub(super) fn plain_groups(&self) -> &PlainGroups {
        self.shared.plain()
    }

    /// The result of these methods, with their findings as they were last assessed. For a streamed
    /// file, its sizes are those in the sample.
    pub fn result_of(&self, methods: &[&MethodRun]) -> RunResult {
        let method_results: Vec<MethodResult> =
            methods.iter().map(|method| method.result()).collect();
        if let Some(stored) = &self.stored {
            return RunResult { methods: method_results, ..stored.result.clone() };
        }
        let data = &self.shared.data;
        let keys = self.settings.reading_keys().into_iter();
        let keys = keys.filter_map(|(key, value)| Some((key, serde_json::to_value(value).ok()?)));
        let mut result = RunResult {
            version: VERSION.into(),
            seed: self.settings.seed,
            data_hash: data.hash.clone(),
            input: data.summary.clone(),
            reading_keys: keys.collect(),
            pipeline: Arc::clone(&data.pipeline),
            rows: data.table.len(),
            rows_searched: None,
            warnings: [self.preset_warnings.clone(), self.shared.warnings()].concat(),
            plain: Arc::default(),
            methods: method_results,
            outlier_scorer: methods.iter().find_map(|method| method.outlier_scorer()).cloned(),
            ranges: Arc::clone(&self.shared.ranges),
        };
        // Plain groups and the serial warning only matter beside verdicts. Working them out would add
        // much to the time of a small run without tests.
        if self.settings.shared.findings.test {
            result.plain = Arc::clone(&self.shared.plain().groups);
            result.warnings.extend(self.shared.serial_warning());
        }
        result.warnings.extend(methods.iter().filter_map(|method| method.missing_nodes_warning()));
        if let Some(warning) = result.too_few_rows() {
            result.warnings.push(warning);
        }
        result
    }
}

/// Whether the data are images, counts or embeddings of which every method searches only the leading
/// components. The prepared rows are then small, so the table need not make room for them.
fn searches_few_components(settings: &Settings, data: &Dataset) -> bool {
    let keeps_few = |name: &String| {
        settings.method(name).is_ok_and(|(kind, method_settings)| {
            let preparation = kind.preparation(&method_settings);
            preparation.whiten && preparation.rank == Rank::Auto
        })
    };
    data.column_kind().is_noisy() && settings.methods.iter().all(keeps_few)
}

/// Whether the rows are synthetic or in a regular file or a folder. A pipe gives its rows only once.
pub(super) fn can_be_read_again(settings: &Settings) -> bool {
    let lasts = |path| std::fs::metadata(path).is_ok_and(|about| about.is_file() || about.is_dir());
    settings.data.path.is_empty() || settings.data.table_paths().into_iter().all(lasts)
}
