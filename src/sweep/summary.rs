//! Running means by cell, method and measure. Their size does not depend on the number of trials.

use std::collections::BTreeSet;

use super::plan::Plan;
use super::trial::Trial;
use crate::choice::OrAuto;
use crate::preset::Measure;

/// A mean and its standard error, updated one value at a time by Welford's method.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunningMean {
    pub count: usize,
    mean: f64,
    squared_deviations: f64,
}

impl RunningMean {
    fn add(&mut self, value: f64) {
        self.count += 1;
        let deviation = value - self.mean;
        self.mean += deviation / self.count as f64;
        self.squared_deviations += deviation * (value - self.mean);
    }

    pub fn mean(self) -> Option<f64> {
        (self.count > 0).then_some(self.mean)
    }

    pub fn standard_error(self) -> Option<f64> {
        (self.count > 1)
            .then(|| (self.squared_deviations / (self.count * (self.count - 1)) as f64).sqrt())
    }
}

/// The trials of one method in one cell.
#[derive(Clone, Default)]
pub struct MethodSummary {
    pub trials: usize,
    pub failed: usize,
    measures: [RunningMean; Measure::ALL.len()],
}

impl MethodSummary {
    pub fn measure(&self, measure: Measure) -> RunningMean {
        self.measures[measure as usize]
    }
}

/// The trials in which some method failed.
#[derive(Clone)]
pub struct Failures {
    pub count: usize,
    /// The method, cell and error of the first one.
    pub first: String,
}

/// All that is shown about the trials so far.
#[derive(Clone)]
pub struct Summary {
    method_count: usize,
    /// One entry for each method of the first cell, then for each method of the second, and so on.
    entries: Vec<MethodSummary>,
    /// How long each cell's trials take.
    pub seconds: Vec<RunningMean>,
    pub failures: Option<Failures>,
    /// The versions of `pursuit` that ran the trials.
    pub versions: BTreeSet<String>,
}

impl Summary {
    pub fn new(plan: &Plan) -> Self {
        Self {
            method_count: plan.methods.len(),
            entries: vec![MethodSummary::default(); plan.cells.len() * plan.methods.len()],
            seconds: vec![RunningMean::default(); plan.cells.len()],
            failures: None,
            versions: BTreeSet::new(),
        }
    }

    pub fn add(&mut self, trial: &Trial, plan: &Plan) {
        self.seconds[trial.cell].add(trial.seconds);
        self.versions.insert(trial.version.clone());
        self.count_failure(trial, plan);
        for run in &trial.methods {
            let Some(method) = plan.methods.iter().position(|name| *name == run.method) else {
                continue;
            };
            let entry = &mut self.entries[trial.cell * self.method_count + method];
            entry.trials += 1;
            entry.failed += usize::from(run.error.is_some());
            for measure in Measure::ALL {
                if let Some(value) = run.value(measure) {
                    entry.measures[measure as usize].add(value);
                }
            }
        }
    }

    /// A trial counts once, however many of its methods failed.
    fn count_failure(&mut self, trial: &Trial, plan: &Plan) {
        let failure = trial.methods.iter().find_map(|run| Some((&run.method, run.error.as_ref()?)));
        let Some((method, error)) = failure else { return };
        let failures = self.failures.get_or_insert_with(|| Failures {
            count: 0,
            first: format!("{method} at {}: {error}", plan.cell_name(trial.cell)),
        });
        failures.count += 1;
    }

    /// `method` is an index into the plan's methods.
    pub fn entry(&self, cell: usize, method: usize) -> &MethodSummary {
        &self.entries[cell * self.method_count + method]
    }

    /// The measures that have any value to show.
    pub fn measures(&self) -> Vec<Measure> {
        Measure::ALL.into_iter().filter(|&measure| self.range(measure, 0.0).is_some()).collect()
    }

    /// The measure that is wanted if it has any value, or else the first one that has.
    pub fn measure_or_first(&self, wanted: OrAuto<Measure>) -> Measure {
        let available = self.measures();
        let wanted = wanted.given().filter(|wanted| available.contains(wanted));
        wanted.or(available.first().copied()).unwrap_or(Measure::Overlap)
    }

    /// The least and the greatest mean, each widened by so many standard errors.
    pub fn range(&self, measure: Measure, standard_errors: f64) -> Option<(f64, f64)> {
        let is_log_scale = measure.follows_power_law();
        let mut range: Option<(f64, f64)> = None;
        for entry in &self.entries {
            let values = entry.measure(measure);
            let Some(mean) = values.mean() else { continue };
            let margin = standard_errors * values.standard_error().unwrap_or(0.0);
            // A log scale cannot show 0, and an error bar that ends near 0 would stretch it.
            let lower_end = if is_log_scale { mean } else { mean - margin };
            for end in [lower_end, mean + margin] {
                if end > 0.0 || !is_log_scale {
                    let (least, greatest) = range.unwrap_or((end, end));
                    range = Some((least.min(end), greatest.max(end)));
                }
            }
        }
        range
    }
}
