//! Starts the worker's thread, and holds the dashboard's end of its channels.

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, unbounded};

use super::messages::{Command, Event, Update};
use super::runner::{Channels, Runner};
use crate::error::{Error, Result};
use crate::exec::panics::contained;
use crate::exec::{Exec, Interrupts, Progress, latest};
use crate::job::JobSpec;

/// The dashboard's end of the channels. The thread is never joined: an eigendecomposition cannot
/// be cancelled, and quitting must not wait for one.
pub struct Worker {
    commands: Sender<Command>,
    interrupts: Interrupts,
    pub updates: Receiver<Update>,
    /// `None` once the current work is done.
    pub progress: Receiver<Option<Progress>>,
    pub events: Receiver<Event>,
}

impl Worker {
    /// `pace` is the most steps a second, or `None` for full speed.
    pub fn spawn(spec: JobSpec, pace: Option<u32>, exec: Exec) -> Result<Self> {
        let (commands, command_receiver) = unbounded();
        let (event_sender, events) = unbounded();
        let (update_sender, updates) = latest::channel();
        let (progress_sender, progress) = latest::channel();
        let progress_sender = Arc::new(progress_sender);
        let interrupts = Interrupts::default();
        let channels = Channels {
            commands: command_receiver,
            events: event_sender.clone(),
            updates: update_sender,
            progress: Arc::clone(&progress_sender),
            interrupts: interrupts.clone(),
        };
        let exec = exec
            .watched_by(move |progress| progress_sender.send(Some(progress)))
            .interrupted_by(interrupts.clone());
        let work = move || {
            if let Err(error) = contained(|| Runner::new(spec, pace, channels, exec)?.serve()) {
                let _ = event_sender.send(Event::Ended(error));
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

/// The current work is cancelled, and the thread then finds its channel closed.
impl Drop for Worker {
    fn drop(&mut self) {
        self.interrupts.raise();
    }
}
