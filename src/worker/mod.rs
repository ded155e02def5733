//! The thread that runs a job for the dashboard: commands in, snapshots out.
//!
//! Snapshots and progress go through channels that keep only the newest, so a slow terminal
//! neither stalls the search nor grows a queue.

mod messages;
mod runner;

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, unbounded};

pub use messages::{Command, Event, Update};

use crate::error::{Error, Result};
use crate::exec::panics::contained;
use crate::exec::{Exec, Interrupts, Progress, latest};
use crate::job::JobSpec;
use runner::{Links, Runner};

/// The dashboard's end of the channels. The thread is never joined: an eigendecomposition cannot
/// be cancelled, and quitting must not wait for one.
pub struct Worker {
    commands: Sender<Command>,
    interrupts: Interrupts,
    pub updates: Receiver<Update>,
    /// `None` once the work in hand is done.
    pub progress: Receiver<Option<Progress>>,
    pub events: Receiver<Event>,
}

impl Worker {
    pub fn spawn(spec: JobSpec, pace: Option<u32>, exec: Exec) -> Result<Self> {
        let ((commands, inbox), (outbox, events)) = (unbounded(), unbounded());
        let ((updater, updates), (reporter, progress)) = (latest::channel(), latest::channel());
        let (interrupts, reporter) = (Interrupts::default(), Arc::new(reporter));
        let watcher = Arc::clone(&reporter);
        let exec = exec
            .watched_by(move |progress| watcher.send(Some(progress)))
            .interrupted_by(interrupts.clone());
        let links = Links {
            inbox,
            outbox: outbox.clone(),
            updater,
            reporter,
            interrupts: interrupts.clone(),
            exec,
        };
        let work = move || {
            if let Err(error) = contained(|| Runner::new(spec, pace, links)?.serve()) {
                let _ = outbox.send(Event::Ended(error));
            }
        };
        let spawned = std::thread::Builder::new().name("worker".into()).spawn(work);
        spawned.map_err(|error| Error::failure(format!("cannot start the worker: {error}")))?;
        Ok(Self { commands, interrupts, updates, progress, events })
    }

    pub fn send(&self, command: Command) {
        if command.interrupts() {
            self.interrupts.raise();
        }
        let _ = self.commands.send(command);
    }
}

/// The work in hand is dropped, and the thread then finds its channel closed.
impl Drop for Worker {
    fn drop(&mut self) {
        self.interrupts.raise();
    }
}
