//! The run that the worker has open, and what the user's commands do to it.

use std::sync::Arc;

use toml::Value;

use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::exec::panics::contained;
use crate::job::history::History;
use crate::job::{Job, JobSpec, Opened, Outcome};
use crate::preset::{Effect, Param, Preset, Settings};
use crate::view::bounds::{self, BoundMove};
use crate::view::inspect::{self, Answer, Axis, Focus, Query, RankingCache};
use crate::view::sample::SampleCache;
use crate::view::snapshot::{Snapshot, SnapshotOrigin};
use crate::view::suspects::SuspectCache;

/// Scoring this many cells takes a few milliseconds. The selected method gets as many findings
/// assessed mid-run as fit into that.
const CHEAP_CELLS: usize = 20_000_000;
/// A narrow table counts as this wide, since judging a finding also has a cost for each row.
const FEWEST_COLUMNS_COUNTED: usize = 100;

/// An open run, with the settings that the user wants for it.
pub struct Session {
    content: Content,
    pub title: String,
    /// The settings in force, and those that wait for a restart.
    pub wanted: Settings,
    pub paused: bool,
    /// Each method's history before the last restart.
    earlier: Vec<(String, Arc<History>)>,
    rankings: RankingCache,
    samples: SampleCache,
    suspects: SuspectCache,
}

enum Content {
    Job(Box<Job>),
    /// Saved findings whose rows have changed or gone.
    WithoutRows(Box<Snapshot>),
}

/// Which findings are assessed for a snapshot.
#[derive(Clone, Copy)]
pub enum Detail {
    All,
    /// The first of each method, and more of the method in focus.
    AroundFocus,
    /// None are, so they stay as in the last snapshot.
    Unchanged,
}

impl Session {
    /// Opens a run and, if its preset has a `stop_at`, brings it to that step and pauses.
    pub fn open(spec: JobSpec, exec: &Exec) -> Result<Self> {
        let content = contained(|| match spec.open(true, exec)? {
            Opened::Job(mut job) => {
                if job.settings().stop_step().is_some() {
                    job.run("replaying to the saved step", exec)?;
                }
                Ok(Content::Job(job))
            }
            Opened::WithoutRows(stored) => {
                let origin = SnapshotOrigin::SavedWithoutRows;
                let snapshot = Snapshot::of_stored(&stored, &spec.preset, origin)?;
                Ok(Content::WithoutRows(Box::new(snapshot)))
            }
        })?;
        let mut session = Self {
            wanted: content.settings().clone().stopping_at(None),
            content,
            title: spec.title,
            paused: spec.preset.settings.stop_step().is_some(),
            earlier: Vec::new(),
            rankings: RankingCache::default(),
            samples: SampleCache::default(),
            suspects: SuspectCache::default(),
        };
        for (key, value) in spec.pending {
            session.set(&key, value, exec)?;
        }
        Ok(session)
    }

    /// Whether there is a search with steps left to take.
    pub fn can_step(&self) -> bool {
        self.content.search().is_some_and(|job| !job.is_finished())
    }

    pub fn has_stepped(&self) -> bool {
        self.content.search().is_some_and(|job| job.step() > 0)
    }

    pub fn step(&mut self, exec: &Exec) -> Result<()> {
        let Content::Job(job) = &mut self.content else { return Ok(()) };
        let before = job.settings().clone();
        job.advance(exec)?;
        // The preset may hold changes of its own. Keys that wait for a restart must outlast them.
        if before != *job.settings() {
            let changes = before.differences(job.settings());
            self.wanted = self.wanted.with(changes.into_iter().collect())?;
        }
        Ok(())
    }

    /// Sets a key. After the end there is no next step, so a change to the search restarts it.
    /// Saved findings are never replaced in passing: with them, every key waits for a restart.
    pub fn set(&mut self, key: &str, value: Value, exec: &Exec) -> Result<()> {
        let mut wanted = self.wanted.clone();
        wanted.set(key, value.clone())?;
        let mut must_restart = false;
        if let Some(job) = self.content.search_mut() {
            let is_unused = job.settings().is_unused_variant(key);
            let effect = if is_unused { Effect::Report } else { Param::of(key)?.effect };
            must_restart = job.is_finished() && effect != Effect::Report;
            if !must_restart && effect != Effect::Restart {
                job.change(key, value, exec)?;
            }
        }
        self.wanted = wanted;
        if must_restart { self.restart(exec) } else { Ok(()) }
    }

    /// Searches from step 0 with the wanted settings. If that fails, the run stays as it was.
    pub fn restart(&mut self, exec: &Exec) -> Result<()> {
        let wanted = self.wanted.clone().for_restart_after(self.content.settings());
        let job = contained(|| match &self.content {
            Content::Job(job) => job.restarted(wanted.clone(), exec),
            Content::WithoutRows(_) => {
                Job::open(Preset::new(wanted.clone(), Vec::new()), true, exec)
            }
        })?;
        self.wanted = wanted;
        if job.settings().data.path != self.content.settings().data.path {
            self.title = job.settings().data.short_name();
        }
        if let Some(old) = self.content.search().filter(|old| old.step() > 0) {
            self.earlier.clear();
            for method in old.methods() {
                self.earlier.push((method.name().into(), Arc::new(method.history().clone())));
            }
        }
        // A pause outlasts a restart, so that a run can be set up before its first step.
        self.paused = self.paused && self.can_step();
        self.content = Content::Job(Box::new(job));
        self.rankings = RankingCache::default();
        self.samples = SampleCache::default();
        self.suspects = SuspectCache::default();
        Ok(())
    }

    pub fn move_bound(&mut self, focus: &Focus, movement: BoundMove, exec: &Exec) -> Result<()> {
        let Some(job) = self.content.search_mut() else {
            return Err(Error::input("saved findings keep their bounds; r searches again"));
        };
        if job.method(&focus.method).is_some_and(|method| method.is_running()) {
            return Err(Error::input("a bound can be moved once its method has finished"));
        }
        job.assess_first(&focus.method, focus.finding + 1, exec)?;
        let moved = bounds::after_move(job, focus, movement, &mut self.rankings, exec)?;
        let value = Value::try_from(moved).map_err(|error| Error::failure(error.to_string()))?;
        self.set("bounds", value, exec)
    }

    pub fn outcome(&mut self, exec: &Exec) -> Result<Outcome> {
        match &mut self.content {
            Content::Job(job) => job.outcome(exec),
            Content::WithoutRows(_) => Err(Error::input(
                "a result folder needs the rows, which have changed or gone; \
                 `pursuit run --resume --json` prints these findings",
            )),
        }
    }

    /// Assesses the findings that `detail` asks for, and takes a snapshot.
    pub fn snapshot(&mut self, detail: Detail, focus: &Focus, exec: &Exec) -> Result<Snapshot> {
        let job = match &mut self.content {
            Content::Job(job) => job,
            Content::WithoutRows(snapshot) => return Ok((**snapshot).clone()),
        };
        let table = &job.data().table;
        let cheap_count = CHEAP_CELLS / (table.len() * table.dims().max(FEWEST_COLUMNS_COUNTED));
        let names: Vec<String> = job.methods().iter().map(|method| method.name().into()).collect();
        for name in names {
            let count = match detail {
                Detail::All => usize::MAX,
                Detail::AroundFocus if name == focus.method => cheap_count.max(focus.finding + 1),
                Detail::AroundFocus => 1,
                Detail::Unchanged => break,
            };
            job.assess_first(&name, count, exec)?;
        }
        let mut snapshot = Snapshot::of_job(job);
        for method in &mut snapshot.methods {
            let earlier = self.earlier.iter().find(|(name, _)| *name == method.name);
            method.earlier = earlier.map(|(_, history)| Arc::clone(history));
        }
        Ok(snapshot)
    }

    /// Answers the query in `focus`.
    pub fn answer(&mut self, focus: &Focus, exec: &Exec) -> Result<Option<Answer>> {
        let Content::Job(job) = &mut self.content else { return Ok(None) };
        if focus.query == Query::Nothing {
            return Ok(None);
        }
        job.assess_first(&focus.method, focus.finding + 1, exec)?;
        if let Query::Scatter([_, Axis::Finding { method, index }]) = &focus.query {
            job.assess_first(method, index + 1, exec)?;
        }
        inspect::answer(job, focus, &mut self.rankings, &mut self.samples, &mut self.suspects, exec)
    }
}

impl Content {
    /// The settings in force.
    fn settings(&self) -> &Settings {
        match self {
            Self::Job(job) => job.settings(),
            Self::WithoutRows(snapshot) => &snapshot.settings,
        }
    }

    /// The job, unless these are saved findings.
    fn search(&self) -> Option<&Job> {
        match self {
            Self::Job(job) if job.stored().is_none() => Some(job),
            _ => None,
        }
    }

    fn search_mut(&mut self) -> Option<&mut Job> {
        match self {
            Self::Job(job) if job.stored().is_none() => Some(job),
            _ => None,
        }
    }
}
