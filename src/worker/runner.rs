//! The worker's loop: it obeys commands, paces the steps, and chooses when to send a snapshot.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use toml::Value;

use super::messages::{Command, Event, Update};
use super::session::{Detail, Session};
use crate::error::Result;
use crate::exec::latest::Latest;
use crate::exec::{Exec, Interrupts, Progress};
use crate::job::JobSpec;
use crate::view::inspect::{Focus, Query};

/// After assessing findings, the worker searches this many times as long before it does so again.
/// A paced run has time to spare, while at full speed the search should lose almost none.
const SEARCH_TIME_WHEN_PACED: u32 = 2;
const SEARCH_TIME_AT_FULL_SPEED: u32 = 60;
/// Between assessments, the charts are brought up to date this often.
const CHART_INTERVAL: Duration = Duration::from_millis(250);
/// The weight of the newest step in the moving average of the time between steps.
const NEWEST_STEP_WEIGHT: f64 = 0.2;

/// The worker's end of the channels.
pub struct Channels {
    pub commands: Receiver<Command>,
    pub events: Sender<Event>,
    pub updates: Latest<Update>,
    pub progress: Arc<Latest<Option<Progress>>>,
    pub interrupts: Interrupts,
}

/// The state of the worker's thread.
pub struct Runner {
    session: Session,
    focus: Focus,
    /// The most steps a second. `None` is full speed.
    pace: Option<u32>,
    commands_done: usize,
    last_step_began: Option<Instant>,
    /// A moving average.
    seconds_per_step: Option<f64>,
    /// Assessing the findings again before this would take too much of the search's time.
    next_assessment: Instant,
    last_update: Instant,
    channels: Channels,
    exec: Exec,
}

impl Runner {
    pub fn new(spec: JobSpec, pace: Option<u32>, channels: Channels, exec: Exec) -> Result<Self> {
        Ok(Self {
            session: Session::open(spec, &uninterruptible(&exec))?,
            focus: Focus::default(),
            pace,
            commands_done: 0,
            last_step_began: None,
            seconds_per_step: None,
            next_assessment: Instant::now(),
            last_update: Instant::now(),
            channels,
            exec,
        })
    }

    fn is_running(&self) -> bool {
        !self.session.paused && self.session.can_step()
    }

    /// Runs until the dashboard closes its end of the channels.
    pub fn serve(mut self) -> Result<()> {
        let mut owes_an_update = true;
        loop {
            if self.channels.commands.is_empty() {
                unless_cancelled(self.publish(owes_an_update))?;
                owes_an_update = false;
            }
            let command = if self.is_running() {
                self.channels.commands.recv_deadline(self.next_step_due())
            } else {
                self.channels.commands.recv().map_err(RecvTimeoutError::from)
            };
            match command {
                Ok(command) => {
                    owes_an_update = true;
                    self.commands_done += 1;
                    if let Err(error) = unless_cancelled(self.obey(command)) {
                        let _ = self.channels.events.send(Event::Refused(error));
                    }
                }
                Err(RecvTimeoutError::Timeout) => unless_cancelled(self.timed_step())?,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
        }
    }

    fn next_step_due(&self) -> Instant {
        let wait = self.pace.map_or(Duration::ZERO, |pace| Duration::from_secs(1) / pace);
        self.last_step_began.map_or_else(Instant::now, |last| last + wait)
    }

    fn timed_step(&mut self) -> Result<()> {
        if let Some(last) = self.last_step_began.replace(Instant::now()) {
            let seconds = last.elapsed().as_secs_f64();
            let average = self.seconds_per_step.unwrap_or(seconds);
            self.seconds_per_step = Some(average + NEWEST_STEP_WEIGHT * (seconds - average));
        }
        self.session.step(&self.exec)
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        if command.interrupts() {
            self.channels.interrupts.answer();
            self.last_step_began = None;
        }
        match command {
            Command::Set { key, value } => self.session.set(&key, value, &self.exec)?,
            Command::Pause(paused) => self.set_paused(paused),
            Command::Step => {
                self.set_paused(true);
                if self.session.can_step() {
                    self.session.step(&self.exec)?;
                }
            }
            Command::Pace(pace) => {
                self.pace = pace;
                self.seconds_per_step = None;
            }
            Command::Restart { seed } => {
                if let Some(seed) = seed {
                    self.session.wanted.seed = seed;
                }
                self.session.restart(&self.exec)?;
            }
            Command::Rerun(changes) => {
                let before = self.session.wanted.clone();
                if let Err(error) = unless_cancelled(self.restart_with(changes)) {
                    self.session.wanted = before;
                    return Err(error);
                }
            }
            Command::MoveBound(movement) => {
                self.session.move_bound(&self.focus, movement, &self.exec)?
            }
            Command::Open(spec) => self.session = Session::open(*spec, &self.exec)?,
            Command::Focus(focus) => self.focus = focus,
            Command::Report => {
                let outcome = self.session.outcome(&uninterruptible(&self.exec)).map(Box::new);
                let _ = self.channels.events.send(Event::Outcome(outcome));
            }
        }
        Ok(())
    }

    fn set_paused(&mut self, paused: bool) {
        self.session.paused = paused;
        self.last_step_began = None;
    }

    fn restart_with(&mut self, changes: Vec<(String, Value)>) -> Result<()> {
        for (key, value) in changes {
            self.session.wanted.set(&key, value)?;
        }
        self.session.restart(&self.exec)
    }

    /// Sends an update if one is owed or due, with as many findings as there is time for.
    fn publish(&mut self, is_owed: bool) -> Result<()> {
        let began = Instant::now();
        let is_paced = self.pace.is_some();
        if !self.is_running() {
            // Time spent at rest is no part of a step.
            self.last_step_began = None;
        }
        if is_owed || !self.is_running() || began >= self.next_assessment {
            // The finding in focus is sent first, unless a run at full speed has just ended.
            if self.session.can_step() || is_paced {
                self.send_update(Detail::AroundFocus)?;
            }
            let factor = if is_paced { SEARCH_TIME_WHEN_PACED } else { SEARCH_TIME_AT_FULL_SPEED };
            // The first step may bring the first finding, which should not have to wait.
            let wait =
                if self.session.has_stepped() { began.elapsed() * factor } else { Duration::ZERO };
            self.next_assessment = Instant::now() + wait;
            if !self.is_running() && self.channels.commands.is_empty() {
                self.send_update(Detail::All)?;
            }
        } else if began >= self.last_update + CHART_INTERVAL && self.focus.query == Query::Nothing {
            self.send_update(Detail::Unchanged)?;
        }
        Ok(())
    }

    fn send_update(&mut self, detail: Detail) -> Result<()> {
        let snapshot = self.session.snapshot(detail, &self.focus, &self.exec)?;
        self.last_update = Instant::now();
        let answer = self.session.answer(&self.focus, &self.exec)?;
        self.channels.updates.send(Update {
            snapshot,
            answer: answer.map(Arc::new),
            title: self.session.title.clone(),
            wanted: self.session.wanted.clone(),
            paused: self.session.paused,
            rate: self.seconds_per_step.map(f64::recip),
            commands: self.commands_done,
        });
        self.channels.progress.send(None);
        Ok(())
    }
}

/// An executor for work that a later restart must not cancel.
fn uninterruptible(exec: &Exec) -> Exec {
    exec.interrupted_by(Interrupts::default())
}

/// A cancellation is no error, since work is only cancelled by a command that will replace it.
fn unless_cancelled(result: Result<()>) -> Result<()> {
    result.or_else(|error| if error.is_cancelled() { Ok(()) } else { Err(error) })
}
