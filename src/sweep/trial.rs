//! Runs trials on all cores, and measures each method's result.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::{Plan, Slot};
use crate::error::{Error, Result};
use crate::exec::panics::contained;
use crate::exec::{Exec, Interrupts};
use crate::job::Job;
use crate::methods::Family;
use crate::methods::ascent::Batches;
use crate::model::{Direction, MethodResult, Verdict};
use crate::preset::{Measure, Preset, Settings};
use crate::synthetic::PlantedModel;

/// A line of the journal.
#[derive(Serialize, Deserialize)]
pub struct Trial {
    /// Both from 0.
    pub cell: usize,
    pub trial: usize,
    pub seed: u64,
    /// Of all the work, drawing the rows included.
    pub seconds: f64,
    pub model: String,
    pub rows: Option<usize>,
    pub dims: Option<usize>,
    pub p: Option<f64>,
    pub methods: Vec<Run>,
}

/// One method in one trial.
#[derive(Default, Serialize, Deserialize)]
pub struct Run {
    pub method: String,
    pub batch_size: Option<usize>,
    pub stop: String,
    pub verdict: Option<String>,
    pub error: Option<String>,
    /// By their names.
    pub measures: BTreeMap<String, f64>,
}

/// Does every trial that `slots` yields, and hands it to `keep`. `count` says about how many there
/// are: while they outnumber the threads, each has one thread, which is the most efficient.
pub fn run_all(
    plan: &Plan,
    (slots, count): (impl Iterator<Item = Result<Slot>> + Send, usize),
    threads: usize,
    stop: &Interrupts,
    keep: impl Fn(Trial) -> Result<()> + Sync,
) -> Result<()> {
    let (slots, workers) = (Mutex::new(slots), threads.min(count).max(1));
    let next = || slots.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        let (exec, mut last) =
            (Exec::new(Some(threads / workers))?.interrupted_by(stop.clone()), None);
        while let Some(slot) = next() {
            exec.check()?;
            keep(exec.within(|| run(plan, slot?, &mut last, &exec))?)?;
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let spawn = |_| scope.spawn(|| contained(work).inspect_err(|_| stop.raise()));
        let ends: Vec<_> = (0..workers).map(spawn).collect();
        let faults = ends.into_iter().filter_map(|end| end.join().ok()?.err());
        faults.min_by_key(Error::is_cancelled).map_or(Ok(()), Err)
    })
}

/// `last` is the job before, whose file need not be read again.
fn run(plan: &Plan, slot: Slot, last: &mut Option<Job>, exec: &Exec) -> Result<Trial> {
    let (began, preset) = (Instant::now(), plan.of_trial(slot)?);
    let Settings { seed, data, methods, .. } = preset.settings.clone();
    let of_model = |value| data.path.is_empty().then_some(value);
    let mut trial = Trial {
        cell: slot.cell,
        trial: slot.trial,
        seed,
        seconds: 0.0,
        model: if data.path.is_empty() { data.synthetic.model.name() } else { String::new() },
        rows: of_model(data.synthetic.rows),
        dims: of_model(data.synthetic.dims),
        p: data.path.is_empty().then_some(data.synthetic.p),
        methods: Vec::new(),
    };
    match contained(|| search(preset, &mut trial, last, exec)) {
        Err(error) if error.is_cancelled() => return Err(error),
        Err(error) => {
            let error = Some(error.to_string());
            let failed = |method| Run {
                method,
                stop: "failed".into(),
                error: error.clone(),
                ..Run::default()
            };
            trial.methods = methods.into_iter().map(failed).collect();
        }
        Ok(()) => {}
    }
    Ok(Trial { seconds: began.elapsed().as_secs_f64(), ..trial })
}

fn search(preset: Preset, trial: &mut Trial, last: &mut Option<Job>, exec: &Exec) -> Result<()> {
    let mut job = match last.take() {
        Some(last) => last.followed_by(preset, exec),
        None => Job::open(preset, false, exec),
    }?;
    job.run("searching", exec)?;
    let result = job.plain_result(exec)?;
    (trial.rows, trial.dims) = (Some(result.rows), Some(result.columns().len()));
    for method in &result.methods {
        let (kind, own) = job.settings().method(&method.name)?;
        let batch_size = match own.ascent.batches {
            Batches::Full => Some(result.rows),
            Batches::Fresh if job.model().is_none() => own.ascent.batch_size.given(),
            _ => own.ascent.batch_size.given().or(Some(result.rows)),
        };
        let measured = |measure: Measure| {
            let value = measure_of(method, measure, job.model()).filter(|value| value.is_finite());
            Some((measure.name().to_owned(), value.filter(|_| method.state.failure().is_none())?))
        };
        trial.methods.push(Run {
            method: method.name.clone(),
            batch_size: batch_size.filter(|_| matches!(kind.family, Family::Ascent { .. })),
            stop: method.state.name(),
            verdict: method
                .findings
                .first()
                .and_then(|first| first.verdict())
                .map(|verdict| verdict.to_string()),
            error: method.state.failure().map(ToString::to_string),
            measures: Measure::ALL.into_iter().filter_map(measured).collect(),
        });
    }
    *last = (!job.settings().data.is_random()).then_some(job);
    Ok(())
}

fn measure_of(
    method: &MethodResult,
    measure: Measure,
    model: Option<&PlantedModel>,
) -> Option<f64> {
    let first = method.findings.first();
    // A search that ends with no direction has found nothing, and must count in the mean.
    let overlap = model.map(|_| first.and_then(|first| first.metrics.overlap).unwrap_or(0.0));
    let gains = method.findings.iter().filter_map(|own| own.metrics.gain);
    match measure {
        Measure::Overlap => overlap,
        Measure::Angle => overlap.map(libm::acos),
        Measure::Detected => first?.verdict().map(|verdict| f64::from(verdict != Verdict::Noise)),
        Measure::Gain => first?.metrics.gain,
        Measure::BestGain => gains.reduce(f64::max),
        Measure::MedianGain => {
            let mut gains: Vec<f64> = gains.collect();
            gains.sort_by(f64::total_cmp);
            Some((gains.get(gains.len() / 2)? + gains[(gains.len() - 1) / 2]) / 2.0)
        }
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
