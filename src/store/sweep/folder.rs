//! An open sweep: runs the trials that its journal lacks, and keeps count of them.

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::journal::{self, Journal};
use super::{manifest, reports};
use crate::error::Result;
use crate::exec::Interrupts;
use crate::result::VERSION;
use crate::store::files::write_error;
use crate::sweep::figure::{Panel, panels};
use crate::sweep::runner::{Queue, run_trials};
use crate::sweep::summary::Summary;
use crate::sweep::trial::Trial;
use crate::sweep::{Plan, Shard};
use crate::text::{duration, thousands};

/// The threads that run trials share this with the one that draws the screen.
pub struct SweepFolder {
    pub path: PathBuf,
    pub plan: Plan,
    pub panels: Vec<Panel>,
    /// The share of the trials that this process runs, if `--shard` was given.
    pub shard: Option<Shard>,
    /// What to tell the user if another version began the sweep, or ran some of its trials.
    pub version_warning: Option<String>,
    threads: usize,
    results: Mutex<Results>,
    /// While this is open, any other process that is given the same shard waits.
    _shard_lock: File,
}

/// What changes with every finished trial.
struct Results {
    journal: Journal,
    summary: Summary,
    /// How many of this shard's trials each cell lacks.
    missing: Vec<usize>,
}

/// How far this shard has come.
#[derive(Clone, Copy, PartialEq)]
pub struct SweepProgress {
    pub done: usize,
    pub total: usize,
    seconds_left: Option<f64>,
}

impl fmt::Display for SweepProgress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} trials", thousands(self.done), thousands(self.total))?;
        match self.seconds_left {
            Some(seconds) if self.done < self.total => {
                write!(f, ", about {} left", duration(seconds))
            }
            _ => Ok(()),
        }
    }
}

impl SweepFolder {
    /// Starts this sweep in the folder, or checks that it is the one that the folder holds. If another
    /// process is running the same shard, this calls `on_wait` and waits for it.
    pub fn open(
        path: &Path,
        plan: Plan,
        shard: Option<Shard>,
        threads: usize,
        on_wait: &dyn Fn(),
    ) -> Result<Self> {
        let first_version = manifest::create_or_check(path, &plan)?;
        let journal_folder = path.join(journal::FOLDER_NAME);
        let share = shard.unwrap_or(Shard::WHOLE);
        let shard_name = format!("{}-of-{}", share.number, share.count);
        let shard_lock = lock_shard(&journal_folder, &shard_name, on_wait)
            .map_err(|error| write_error(&journal_folder, error))?;

        let mut summary = Summary::new(&plan);
        let journal = Journal::open(&journal_folder, &shard_name, &plan, &mut |trial| {
            summary.add(trial, &plan)
        })?;
        let mut missing = vec![0; plan.cells.len()];
        for id in plan.trials_of(share) {
            if !journal.contains(id)? {
                missing[id.cell] += 1;
            }
        }
        Ok(Self {
            path: path.into(),
            panels: panels(&plan),
            plan,
            shard,
            version_warning: version_warning(&first_version, &summary),
            threads,
            results: Mutex::new(Results { journal, summary, missing }),
            _shard_lock: shard_lock,
        })
    }

    fn results(&self) -> MutexGuard<'_, Results> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// No trial is recorded while `read` runs.
    pub fn with_summary<T>(&self, read: impl FnOnce(&Summary) -> T) -> T {
        read(&self.results().summary)
    }

    /// For the time left, a cell with no trial yet is taken to be as slow as the average cell.
    pub fn progress(&self) -> SweepProgress {
        let results = self.results();
        let seconds = &results.summary.seconds;
        let timed: Vec<f64> = seconds.iter().filter_map(|cell| cell.mean()).collect();
        let average = timed.iter().sum::<f64>() / timed.len() as f64;
        let mut cpu_seconds = 0.0;
        for (&missing, cell) in results.missing.iter().zip(seconds) {
            cpu_seconds += missing as f64 * cell.mean().unwrap_or(average);
        }
        let total = self.plan.trials_of(self.shard.unwrap_or(Shard::WHOLE)).len();
        SweepProgress {
            done: total - results.missing.iter().sum::<usize>(),
            total,
            seconds_left: cpu_seconds.is_finite().then(|| cpu_seconds / self.threads as f64),
        }
    }

    /// Runs this shard's trials that are not in the journal, and calls `on_trial` after each.
    pub fn run_missing(&self, stop: &Interrupts, on_trial: &(dyn Fn() + Sync)) -> Result<()> {
        let progress = self.progress();
        let all = self.plan.trials_of(self.shard.unwrap_or(Shard::WHOLE));
        let mut missing = all.filter_map(|id| match self.results().journal.contains(id) {
            Ok(true) => None,
            Ok(false) => Some(Ok(id)),
            Err(error) => Some(Err(error)),
        });
        let queue = Queue { trials: &mut missing, len: progress.total - progress.done };
        run_trials(&self.plan, queue, self.threads, stop, &|trial| {
            self.record(&trial, stop)?;
            on_trial();
            Ok(())
        })
    }

    /// Adds a trial that was missing to the journal and the summary.
    pub fn record(&self, trial: &Trial, stop: &Interrupts) -> Result<()> {
        let mut results = self.results();
        // After a stop the tables may have been written already, and they must match the journal.
        stop.check()?;
        results.journal.append(trial)?;
        results.summary.add(trial, &self.plan);
        results.missing[trial.cell] -= 1;
        Ok(())
    }

    /// Writes the tables and the plots afresh. A shard leaves that to the command that gathers them all.
    pub fn write_reports(&self) -> Result<()> {
        if self.shard.is_none() {
            let mut results = self.results();
            results.summary =
                reports::write(&self.path, &results.journal, &self.plan, &self.panels)?;
        }
        Ok(())
    }
}

/// The lock only saves work. On a file system that has no locks, the journal is just as safe.
fn lock_shard(folder: &Path, shard_name: &str, on_wait: &dyn Fn()) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let path = folder.join(format!("{shard_name}.lock"));
    let file = File::options().append(true).create(true).open(path)?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        on_wait();
        let _ = file.lock();
    }
    Ok(file)
}

fn version_warning(first_version: &str, summary: &Summary) -> Option<String> {
    let others: Vec<&str> =
        summary.versions.iter().map(String::as_str).filter(|&version| version != VERSION).collect();
    if !others.is_empty() {
        return Some(format!(
            "warning: this sweep has trials by pursuit {}, and this is {VERSION}, which may search \
             differently; results.csv gives each trial's version",
            others.join(" and ")
        ));
    }
    (first_version != VERSION).then(|| {
        format!("warning: this sweep was begun by pursuit {first_version}, and this is {VERSION}")
    })
}
