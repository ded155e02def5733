//! Runs trials on all cores, and measures each method's result.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::plan::{Plan, TrialId};
use super::trial::{MethodOutcome, RecordedVerdict, Trial};
use crate::error::{Error, Result};
use crate::exec::panics::contained;
use crate::exec::{Exec, Interrupts};
use crate::job::Job;
use crate::methods::Family;
use crate::methods::ascent::Batches;
use crate::model::{Direction, MethodResult, Verdict};
use crate::preset::{Measure, Preset, Settings};
use crate::result::VERSION;
use crate::synthetic::PlantedModel;

/// The trials that are still to run.
pub struct Queue<'a> {
    pub trials: &'a mut (dyn Iterator<Item = Result<TrialId>> + Send),
    pub len: usize,
}

/// Runs every trial in the queue, and hands each to `record`. Unless there are more threads than
/// trials, each trial gets one thread, which is the most efficient. The first error stops them all.
pub fn run_trials(
    plan: &Plan,
    queue: Queue<'_>,
    threads: usize,
    stop: &Interrupts,
    record: &(dyn Fn(Trial) -> Result<()> + Sync),
) -> Result<()> {
    let worker_count = threads.min(queue.len).max(1);
    let trials = Mutex::new(queue.trials);
    let next_trial = || trials.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        let exec = Exec::new(Some(threads / worker_count))?.interrupted_by(stop.clone());
        let mut previous_job = None;
        while let Some(id) = next_trial() {
            exec.check()?;
            record(exec.within(|| run_trial(plan, id?, &mut previous_job, &exec))?)?;
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..worker_count)
            .map(|_| scope.spawn(|| contained(work).inspect_err(|_| stop.raise())))
            .collect();
        let errors = workers.into_iter().filter_map(|worker| worker.join().ok()?.err());
        // One worker's error cancels the others, so it is the one to report.
        errors.min_by_key(Error::is_cancelled).map_or(Ok(()), Err)
    })
}

/// A search that fails is a result like any other, and is recorded. `previous_job` holds a file
/// that need not be read again.
fn run_trial(
    plan: &Plan,
    id: TrialId,
    previous_job: &mut Option<Job>,
    exec: &Exec,
) -> Result<Trial> {
    let began = Instant::now();
    let preset = plan.trial_preset(id)?;
    let methods = preset.settings.methods.clone();
    let mut trial = empty_record(id, &preset.settings);
    if let Err(error) = contained(|| search(preset, &mut trial, previous_job, exec)) {
        if error.is_cancelled() {
            return Err(error);
        }
        let failed = |method| MethodOutcome::failed(method, error.to_string());
        trial.methods = methods.into_iter().map(failed).collect();
    }
    trial.seconds = began.elapsed().as_secs_f64();
    Ok(trial)
}

/// What is known about a trial before it runs.
fn empty_record(id: TrialId, settings: &Settings) -> Trial {
    let model = settings.data.path.is_empty().then_some(&settings.data.synthetic);
    Trial {
        cell: id.cell,
        trial: id.trial,
        seed: settings.seed,
        seconds: 0.0,
        model: model.map(|model| model.model.name()).unwrap_or_default(),
        rows: model.map(|model| model.rows),
        dims: model.map(|model| model.dims),
        p: model.map(|model| model.p),
        methods: Vec::new(),
        version: VERSION.into(),
    }
}

fn search(
    preset: Preset,
    trial: &mut Trial,
    previous_job: &mut Option<Job>,
    exec: &Exec,
) -> Result<()> {
    let mut job = match previous_job.take() {
        Some(previous) => previous.followed_by(preset, exec)?,
        None => Job::open(preset, false, exec)?,
    };
    job.run("searching", exec)?;
    let result = job.brief_result(exec)?;
    trial.rows = Some(result.rows);
    trial.dims = Some(result.columns().len());
    for method in &result.methods {
        let verdict = method.findings.first().and_then(|first| first.verdict());
        trial.methods.push(MethodOutcome {
            method: method.name.clone(),
            batch_size: batch_size(&job, &method.name, result.rows)?,
            stop: (&method.state).into(),
            verdict: verdict.map(RecordedVerdict::Known),
            error: method.state.failure().map(ToString::to_string),
            measures: measure_all(method, job.model()),
        });
    }
    if !job.settings().data.is_random() {
        *previous_job = Some(job);
    }
    Ok(())
}

/// The rows in each gradient of an ascent. Other methods have no batches.
fn batch_size(job: &Job, method: &str, rows: usize) -> Result<Option<usize>> {
    let (kind, settings) = job.settings().method(method)?;
    if !matches!(kind.family, Family::Ascent { .. }) {
        return Ok(None);
    }
    let ascent = &settings.ascent;
    Ok(match ascent.batches {
        Batches::Full => Some(rows),
        // With `auto`, the ascent itself shares a file's rows out among the batches.
        Batches::Fresh if job.model().is_none() => ascent.batch_size.given(),
        _ => Some(ascent.batch_size.or(rows)),
    })
}

/// Every measure that has a finite value. A method that failed has none.
fn measure_all(method: &MethodResult, model: Option<&PlantedModel>) -> BTreeMap<String, f64> {
    let mut values = BTreeMap::new();
    if method.state.failure().is_some() {
        return values;
    }
    for measure in Measure::ALL {
        if let Some(value) = measure_one(measure, method, model).filter(|value| value.is_finite()) {
            values.insert(measure.name().to_owned(), value);
        }
    }
    values
}

fn measure_one(
    measure: Measure,
    method: &MethodResult,
    model: Option<&PlantedModel>,
) -> Option<f64> {
    let first = method.findings.first();
    // A search that ends with no direction has found nothing, and must count in the mean.
    let overlap = model.map(|_| first.and_then(|first| first.metrics.overlap).unwrap_or(0.0));
    let gains = method.findings.iter().filter_map(|finding| finding.metrics.gain);
    match measure {
        Measure::Overlap => overlap,
        Measure::Angle => overlap.map(libm::acos),
        Measure::Detected => first?.verdict().map(|verdict| f64::from(verdict != Verdict::Noise)),
        Measure::Gain => first?.metrics.gain,
        Measure::BestGain => gains.reduce(f64::max),
        Measure::MedianGain => median(gains.collect()),
        Measure::Error => method.clustering_error(),
        Measure::ExcessRisk => {
            let Direction { score, bounds } = &first?.direction;
            let [None, Some(upper)] = bounds.finite() else { return None };
            model?.excess_risk(&score.weights, upper - score.offset)
        }
        Measure::Index => Some(first?.index.value),
        Measure::Steps => Some(method.steps as f64),
        Measure::Seconds => Some(method.seconds),
    }
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let upper = values.get(values.len() / 2)?;
    let lower = values[(values.len() - 1) / 2];
    Some((upper + lower) / 2.0)
}
