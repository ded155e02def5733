//! Running means by cell, method and measure. Their size does not depend on the number of trials.

use super::Plan;
use super::trial::Trial;
use crate::preset::Measure;

/// Welford's running mean and sum of squares.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub count: usize,
    mean: f64,
    squares: f64,
}

impl Moments {
    fn add(&mut self, value: f64) {
        self.count += 1;
        let gap = value - self.mean;
        self.mean += gap / self.count as f64;
        self.squares += gap * (value - self.mean);
    }

    pub fn mean(self) -> Option<f64> {
        (self.count > 0).then_some(self.mean)
    }

    /// The standard error of the mean.
    pub fn error(self) -> Option<f64> {
        (self.count > 1).then(|| (self.squares / (self.count * (self.count - 1)) as f64).sqrt())
    }
}

/// One method in one cell.
#[derive(Clone, Default)]
pub struct Entry {
    pub trials: usize,
    pub failed: usize,
    measures: [Moments; Measure::ALL.len()],
}

impl Entry {
    pub fn of(&self, measure: Measure) -> Moments {
        self.measures[measure as usize]
    }
}

#[derive(Clone)]
pub struct Tally {
    methods: usize,
    entries: Vec<Entry>,
    /// Of each cell's trials.
    pub seconds: Vec<Moments>,
    /// How many trials have a method that failed, and the first reason.
    pub failures: Option<(usize, String)>,
}

impl Tally {
    pub fn new(plan: &Plan) -> Self {
        let (cells, methods) = (plan.cells.len(), plan.methods.len());
        let entries = vec![Entry::default(); cells * methods];
        Self { methods, entries, seconds: vec![Moments::default(); cells], failures: None }
    }

    pub fn add(&mut self, trial: &Trial, plan: &Plan) {
        self.seconds[trial.cell].add(trial.seconds);
        if let Some((method, error)) =
            trial.methods.iter().find_map(|run| Some((&run.method, run.error.as_ref()?)))
        {
            let first = || (0, format!("{method} at {}: {error}", plan.name_of(trial.cell)));
            self.failures.get_or_insert_with(first).0 += 1;
        }
        for run in &trial.methods {
            let Some(method) = plan.methods.iter().position(|name| *name == run.method) else {
                continue;
            };
            let entry = &mut self.entries[trial.cell * self.methods + method];
            entry.trials += 1;
            entry.failed += usize::from(run.error.is_some());
            for (measure, moments) in Measure::ALL.iter().zip(&mut entry.measures) {
                run.measures.get(measure.name()).inspect(|&&value| moments.add(value));
            }
        }
    }

    pub fn entry(&self, cell: usize, method: usize) -> &Entry {
        &self.entries[cell * self.methods + method]
    }

    /// Those that any trial has.
    pub fn measures(&self) -> Vec<Measure> {
        Measure::ALL.into_iter().filter(|&measure| self.extent(measure, 0.0).is_some()).collect()
    }

    /// The measure of that name if any trial has it, or else the first that one has.
    pub fn measure_or_first(&self, name: &str) -> Measure {
        let measures = self.measures();
        let named = measures.iter().find(|measure| measure.name() == name);
        named.or(measures.first()).copied().unwrap_or(Measure::Overlap)
    }

    /// The range of the means, with so many standard errors. A log scale has no place for 0.
    pub fn extent(&self, measure: Measure, errors: f64) -> Option<(f64, f64)> {
        let ends = self.entries.iter().filter_map(|entry| {
            let own = entry.of(measure);
            let (mean, reach) = (own.mean()?, errors * own.error().unwrap_or(0.0));
            Some([if measure.is_power() { mean } else { mean - reach }, mean + reach])
        });
        let ends = ends.flatten().filter(|&end| end > 0.0 || !measure.is_power());
        ends.map(|end| (end, end)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}
