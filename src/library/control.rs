//! The threads, progress and cancellation of a call to the library.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::exec::panics::contained;
use crate::exec::{Exec, Interrupts};

/// More threads than this are a mistake, as they are for `--threads`.
const MOST_THREADS: usize = 1024;

type Watcher = dyn Fn(&str, Option<f64>) + Send + Sync;

/// How a call does its work. By default it uses a thread for each core, and reports nothing.
///
/// None of this changes a result. Clones share their cancellation, so one of them can be given to
/// another thread.
#[derive(Clone, Default)]
pub struct Control {
    threads: Option<usize>,
    watcher: Option<Arc<Watcher>>,
    interrupts: Interrupts,
}

impl Control {
    /// Works on this many threads, from 1 to 1,024.
    #[must_use]
    pub fn threads(self, count: usize) -> Self {
        Self { threads: Some(count), ..self }
    }

    /// Calls `watcher`, on any thread, with the name of the current task and the share of it that is
    /// done, where that is known. The names are for people, and may change.
    #[must_use]
    pub fn on_progress(self, watcher: impl Fn(&str, Option<f64>) + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..self }
    }

    /// Ends every call that has this control or a clone of it, now or later, with an error that
    /// [`is_cancelled`](Error::is_cancelled). An eigendecomposition is finished first.
    pub fn cancel(&self) {
        self.interrupts.raise();
    }

    /// Does `work` on threads of its own. A panic becomes an error.
    pub(super) fn run<T>(&self, work: impl FnOnce(&Exec) -> Result<T>) -> Result<T> {
        if let Some(count) = self.threads.filter(|count| !(1..=MOST_THREADS).contains(count)) {
            return Err(Error::input(format!(
                "threads must be from 1 to {MOST_THREADS}, not {count}"
            )));
        }
        let mut exec = Exec::new(self.threads)?.interrupted_by(self.interrupts.clone());
        if let Some(watcher) = self.watcher.clone() {
            exec = exec.watched_by(move |progress| watcher(progress.task, progress.done));
        }
        exec.check()?;
        // An error on the way out of cancelled work may have lost that cause.
        contained(|| work(&exec)).map_err(|error| exec.check().err().unwrap_or(error))
    }
}
