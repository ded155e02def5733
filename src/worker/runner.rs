//! The worker's loop: it obeys commands, paces the steps, and chooses when to send a snapshot.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use toml::Value;

use super::messages::{Command, Event, Update};
use crate::error::{Error, Result};
use crate::exec::latest::Latest;
use crate::exec::panics::contained;
use crate::exec::{Exec, Interrupts, Progress};
use crate::job::history::History;
use crate::job::{Job, JobSpec};
use crate::preset::{Effect, Param, Settings};
use crate::view::inspect::Focus;
use crate::view::inspect::{Query, Ranking};
use crate::view::snapshot::Detail;

/// The worker's end of the channels.
pub struct Links {
    pub inbox: Receiver<Command>,
    pub outbox: Sender<Event>,
    pub updater: Latest<Update>,
    pub reporter: Arc<Latest<Option<Progress>>>,
    pub interrupts: Interrupts,
    pub exec: Exec,
}

impl Links {
    /// For work that a later restart must not throw away.
    fn steady(&self) -> Exec {
        self.exec.interrupted_by(Interrupts::default())
    }
}

pub struct Runner {
    job: Job,
    title: String,
    wanted: Settings,
    earlier: Vec<(String, Arc<History>)>,
    focus: Focus,
    /// The rows of the finding in focus, kept while someone scrolls through them.
    ranking: Option<Arc<Ranking>>,
    paused: bool,
    pace: Option<u32>,
    commands: usize,
    /// When the last step began, and the smoothed seconds from one to the next.
    last_step: Option<Instant>,
    interval: Option<f64>,
    /// Before this, measuring the findings would take too much of the search's time.
    next_findings: Instant,
    last_update: Instant,
    links: Links,
}

impl Runner {
    pub fn new(spec: JobSpec, pace: Option<u32>, links: Links) -> Result<Self> {
        let job = replayed(&spec, &links.steady())?;
        let mut runner = Self {
            wanted: job.settings().clone(),
            job,
            title: String::new(),
            earlier: Vec::new(),
            focus: Focus::default(),
            ranking: None,
            paused: false,
            pace,
            commands: 0,
            last_step: None,
            interval: None,
            next_findings: Instant::now(),
            last_update: Instant::now(),
            links,
        };
        runner.settle_in(spec)?;
        Ok(runner)
    }

    fn settle_in(&mut self, spec: JobSpec) -> Result<()> {
        (self.title, self.wanted) = (spec.title, self.job.settings().clone().stopping_at(None));
        (self.paused, self.last_step) = (spec.preset.settings.stop_step().is_some(), None);
        self.earlier.clear();
        self.ranking = None;
        spec.pending.into_iter().try_for_each(|(key, value)| self.set(&key, value))
    }

    fn is_running(&self) -> bool {
        !self.paused && !self.job.is_finished()
    }

    pub fn serve(mut self) -> Result<()> {
        let mut must_publish = true;
        loop {
            if self.links.inbox.is_empty() {
                unless_cancelled(self.publish(std::mem::take(&mut must_publish)))?;
            }
            let command = match self.is_running() {
                true => self.links.inbox.recv_deadline(self.next_step()),
                false => self.links.inbox.recv().map_err(RecvTimeoutError::from),
            };
            match command {
                Ok(command) => {
                    must_publish = true;
                    self.commands += 1;
                    if let Err(error) = unless_cancelled(self.obey(command)) {
                        let _ = self.links.outbox.send(Event::Refused(error));
                    }
                }
                Err(RecvTimeoutError::Timeout) => unless_cancelled(self.step())?,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
        }
    }

    fn next_step(&self) -> Instant {
        let wait = self.pace.map_or(Duration::ZERO, |pace| Duration::from_secs(1) / pace);
        self.last_step.map_or_else(Instant::now, |last| last + wait)
    }

    fn step(&mut self) -> Result<()> {
        if let Some(seconds) =
            self.last_step.replace(Instant::now()).map(|last| last.elapsed().as_secs_f64())
        {
            self.interval =
                Some(self.interval.map_or(seconds, |smoothed| 0.8 * smoothed + 0.2 * seconds));
        }
        self.advance()
    }

    fn advance(&mut self) -> Result<()> {
        // The preset may hold changes of its own; what waits for a restart must outlast them.
        let before = self.job.settings().clone();
        self.job.advance(&self.links.exec)?;
        if before != *self.job.settings() {
            self.wanted =
                self.wanted.with(before.differences(self.job.settings()).into_iter().collect())?;
        }
        Ok(())
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        if command.interrupts() {
            self.links.interrupts.answer();
        }
        match command {
            Command::Set { key, value } => return self.set(&key, value),
            Command::Pause(paused) => (self.paused, self.last_step) = (paused, None),
            Command::Step => {
                (self.paused, self.last_step) = (true, None);
                return if self.job.is_finished() { Ok(()) } else { self.advance() };
            }
            Command::Pace(pace) => (self.pace, self.interval) = (pace, None),
            Command::Restart { seed } => {
                self.wanted.seed = seed.unwrap_or(self.wanted.seed);
                return self.restart();
            }
            Command::Rerun(changes) => {
                let before = self.wanted.clone();
                let set =
                    changes.into_iter().try_for_each(|(key, value)| self.wanted.set(&key, value));
                let outcome = unless_cancelled(set.and_then(|()| self.restart()));
                return outcome.inspect_err(|_| self.wanted = before);
            }
            Command::MoveBound(how) => {
                let bounds =
                    self.job.moved_bounds(&self.focus, how, &mut self.ranking, &self.links.exec)?;
                return self.set(
                    "bounds",
                    Value::try_from(bounds).map_err(|error| Error::failure(error.to_string()))?,
                );
            }
            Command::Open(spec) => {
                self.job = replayed(&spec, &self.links.exec)?;
                return self.settle_in(*spec);
            }
            Command::Focus(focus) => self.focus = focus,
            Command::Report => {
                let outcome = self.job.outcome(&self.links.steady()).map(Box::new);
                let _ = self.links.outbox.send(Event::Outcome(outcome));
            }
        }
        Ok(())
    }

    /// After the end there is no next step, so a change to the search restarts it.
    fn set(&mut self, key: &str, value: Value) -> Result<()> {
        let mut wanted = self.wanted.clone();
        wanted.set(key, value.clone())?;
        let effect = if self.job.settings().is_unused_variant(key) {
            Effect::Report
        } else {
            Param::of(key)?.effect
        };
        let restarts = self.job.is_finished() && effect != Effect::Report;
        if !restarts && effect != Effect::Restart {
            self.job.change(key, value, &self.links.exec)?;
        }
        self.wanted = wanted;
        if restarts { self.restart() } else { Ok(()) }
    }

    fn restart(&mut self) -> Result<()> {
        let wanted = self.wanted.clone().after(self.job.settings());
        let job = contained(|| self.job.restarted(wanted.clone(), &self.links.exec))?;
        self.wanted = wanted;
        if job.settings().data.path != self.job.settings().data.path {
            self.title = job.settings().data.short_name();
        }
        if self.job.step() > 0 {
            self.earlier = self.job.histories();
        }
        // A pause outlasts a restart, so that a run can be set up before its first step.
        (self.paused, self.last_step) = (self.paused && !self.job.is_finished(), None);
        self.job = job;
        self.ranking = None;
        Ok(())
    }

    fn publish(&mut self, must: bool) -> Result<()> {
        const BETWEEN_CURVES: Duration = Duration::from_millis(250);
        let (began, focus) = (Instant::now(), self.focus.clone());
        if must || !self.is_running() || began >= self.next_findings {
            // What is in focus comes first, unless the end has brought all within reach.
            if !self.job.is_finished() || self.pace.is_some() {
                self.send_update(Detail::Around(&focus))?;
            }
            // A paced run has time to spare; at full speed, findings get a sixtieth of it.
            let rest = began.elapsed() * if self.pace.is_some() { 2 } else { 60 };
            self.next_findings = Instant::now() + rest;
            if !self.is_running() && self.links.inbox.is_empty() {
                self.send_update(Detail::All)?;
            }
        } else if began >= self.last_update + BETWEEN_CURVES && focus.query == Query::Nothing {
            self.send_update(Detail::Unchanged)?;
        }
        Ok(())
    }

    fn send_update(&mut self, detail: Detail<'_>) -> Result<()> {
        let mut snapshot = self.job.snapshot(detail, &self.links.exec)?;
        self.last_update = Instant::now();
        for view in &mut snapshot.methods {
            view.earlier = self
                .earlier
                .iter()
                .find(|(name, _)| *name == view.name)
                .map(|(_, history)| Arc::clone(history));
        }
        let (title, wanted, rate) =
            (self.title.clone(), self.wanted.clone(), self.interval.map(f64::recip));
        let answer =
            self.job.answer(&self.focus, &mut self.ranking, &self.links.exec)?.map(Arc::new);
        self.links.updater.send(Update {
            snapshot,
            answer,
            title,
            wanted,
            paused: self.paused,
            rate,
            commands: self.commands,
        });
        self.links.reporter.send(None);
        Ok(())
    }
}

/// Opens a job and, if it was saved mid-run, brings it to that step.
fn replayed(spec: &JobSpec, exec: &Exec) -> Result<Job> {
    contained(|| {
        let mut job = spec.job(true, exec)?;
        if job.settings().stop_step().is_some() {
            job.run("replaying to the saved step", exec)?;
        }
        Ok(job)
    })
}

/// Work is only ever cancelled by a command that is about to replace it.
fn unless_cancelled(result: Result<()>) -> Result<()> {
    result.or_else(|error| if error.is_cancelled() { Ok(()) } else { Err(error) })
}
