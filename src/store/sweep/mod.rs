//! A sweep's folder: what sweep it holds, the journal of its trials, and what is derived from that.

mod identity;
mod journal;
mod tables;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use identity::stored_preset;

use super::{replace, unwritable};
use crate::error::Result;
use crate::exec::Interrupts;
use crate::plot::phases;
use crate::sweep::figure::{Panel, panels};
use crate::sweep::tally::Tally;
use crate::sweep::trial::run_all;
use crate::sweep::{Plan, Shard};
use crate::text::{duration, thousands};
use journal::Journal;

const DERIVED: [&str; 3] = ["results.csv", "summary.csv", "plots"];

pub struct SweepFolder {
    pub path: PathBuf,
    pub plan: Plan,
    pub panels: Vec<Panel>,
    pub shard: Option<Shard>,
    threads: usize,
    books: Mutex<Books>,
    _turn: File,
}

struct Books {
    journal: Journal,
    tally: Tally,
    /// How many of this shard's trials each cell lacks.
    missing: Vec<usize>,
}

/// How far this shard has come.
#[derive(Clone, Copy, PartialEq)]
pub struct Standing {
    pub done: usize,
    pub total: usize,
    seconds_left: Option<f64>,
}

impl std::fmt::Display for Standing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {} trials", thousands(self.done), thousands(self.total))?;
        let left = self.seconds_left.filter(|_| self.done < self.total);
        left.map_or(Ok(()), |seconds| write!(f, ", about {} left", duration(seconds)))
    }
}

impl SweepFolder {
    /// Takes the folder for this sweep, or makes sure that it holds it. If another process is doing
    /// the same trials, it calls `on_wait` and waits for it.
    pub fn open(
        path: &Path,
        plan: Plan,
        shard: Option<Shard>,
        threads: usize,
        on_wait: impl FnOnce(),
    ) -> Result<Self> {
        identity::claim(path, &plan)?;
        let (inner, own) = (path.join("journal"), shard.unwrap_or(Shard::WHOLE));
        let name = format!("{}-of-{}", own.number, own.count);
        let turn = fs::create_dir_all(&inner)
            .and_then(|()| {
                File::options().append(true).create(true).open(inner.join(format!("{name}.lock")))
            })
            .map_err(|error| unwritable(&inner, error))?;
        // The lock only saves work. Where the file system has none, the journal is as safe.
        if let Err(TryLockError::WouldBlock) = turn.try_lock() {
            on_wait();
            let _ = turn.lock();
        }
        let (mut tally, mut missing) = (Tally::new(&plan), vec![0; plan.cells.len()]);
        let journal = Journal::open(&inner, name, &plan, |trial| tally.add(trial, &plan))?;
        for slot in plan.slots(own) {
            missing[slot.cell] += usize::from(!journal.has(slot)?);
        }
        let books = Mutex::new(Books { journal, tally, missing });
        Ok(Self {
            path: path.into(),
            panels: panels(&plan),
            plan,
            shard,
            threads,
            books,
            _turn: turn,
        })
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn with_tally<T>(&self, read: impl FnOnce(&Tally) -> T) -> T {
        read(&self.books().tally)
    }

    /// A cell with no trial yet is taken to be an average one.
    pub fn standing(&self) -> Standing {
        let (books, Shard { number, count }) = (self.books(), self.shard.unwrap_or(Shard::WHOLE));
        let known: Vec<f64> = books.tally.seconds.iter().filter_map(|own| own.mean()).collect();
        let typical = known.iter().sum::<f64>() / known.len() as f64;
        let cells = books.missing.iter().zip(&books.tally.seconds);
        let work: f64 = cells.map(|(&left, own)| left as f64 * own.mean().unwrap_or(typical)).sum();
        let total = (number - 1..self.plan.len()).step_by(count).len();
        let seconds_left = work.is_finite().then(|| work / self.threads as f64);
        Standing { done: total - books.missing.iter().sum::<usize>(), total, seconds_left }
    }

    /// Does the trials that are missing, and calls `on_trial` after each.
    pub fn complete(&self, stop: &Interrupts, on_trial: impl Fn() + Sync) -> Result<()> {
        let Standing { done, total, .. } = self.standing();
        let unless_done =
            |slot| self.books().journal.has(slot).map(|has| (!has).then_some(slot)).transpose();
        let slots = self.plan.slots(self.shard.unwrap_or(Shard::WHOLE)).filter_map(unless_done);
        run_all(&self.plan, (slots, total - done), self.threads, stop, |trial| {
            let mut books = self.books();
            // After a stop the tables may be derived already, and they must hold the whole journal.
            stop.check()?;
            books.journal.append(&trial)?;
            books.tally.add(&trial, &self.plan);
            books.missing[trial.cell] -= 1;
            drop(books);
            on_trial();
            Ok(())
        })
    }

    /// Writes the tables and the figures anew. A shard leaves that to the command that gathers.
    pub fn derive(&self) -> Result<()> {
        if self.shard.is_some() {
            return Ok(());
        }
        let [results, summary, plots] = DERIVED.map(|name| self.path.join(name));
        // Tallied again in the grid's order, so that the order of the work leaves no trace.
        let (mut books, mut tally) = (self.books(), Tally::new(&self.plan));
        replace(&results, |out| tables::results(&books.journal, &self.plan, &mut tally, out))?;
        replace(&summary, |out| tables::summary(&tally, &self.plan, out))?;
        for measure in tally.measures() {
            for (page, panels) in (1..).zip(self.panels.chunks(phases::MOST_PANELS)) {
                let drawings: Vec<_> =
                    panels.iter().map(|panel| panel.draw(measure, &tally, &self.plan)).collect();
                let number = if page > 1 { format!("-{page}") } else { String::new() };
                let path = plots.join(format!("{}{number}.svg", measure.name()));
                replace(&path, |out| out.write_all(phases::figure(&drawings).as_bytes()))?;
            }
        }
        books.tally = tally;
        Ok(())
    }
}
