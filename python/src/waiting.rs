//! Runs long work on another thread, while the caller's waits without the GIL.
//!
//! Python handles signals only on its main thread, and a notebook shows only what the caller's
//! thread prints. So that thread wakes a few times a second, for Ctrl-C and for progress.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pursuit::{Control, Error};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

const WAKING_INTERVAL: Duration = Duration::from_millis(100);
/// The stack of a main thread, on which the command does the same work.
const STACK_BYTES: usize = 8 << 20;

/// An exception that Python code raised while the library was calling it.
#[derive(Clone, Default)]
pub struct Fault(Arc<Mutex<Option<PyErr>>>);

impl Fault {
    /// Keeps the exception for the caller, and returns an error that ends the library's work.
    pub fn keep(&self, exception: PyErr) -> Error {
        locked(&self.0).get_or_insert(exception);
        pursuit::internals::owner_failed()
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn raised(error: Error) -> PyErr {
    if error.is_bad_input() {
        PyValueError::new_err(error.to_string())
    } else {
        PyRuntimeError::new_err(error.to_string())
    }
}

/// Does `work`, and calls `progress` with its latest task meanwhile. If that or a signal handler
/// raises an exception, the work is cancelled, and ends by itself.
pub fn wait_for<T: Send + 'static>(
    work: impl FnOnce(&Control) -> Result<T, Error> + Send + 'static,
    threads: Option<i64>,
    progress: &Bound<'_, PyAny>,
    fault: &Fault,
) -> PyResult<T> {
    let python = progress.py();
    let latest = Arc::new(Mutex::new(None));
    let watched = Arc::clone(&latest);
    let mut control = Control::default()
        .on_progress(move |task, done| *locked(&watched) = Some((task.to_owned(), done)));
    if let Some(count) = threads {
        let too_few = |_| PyValueError::new_err(format!("threads must be from 1, not {count}"));
        control = control.threads(count.try_into().map_err(too_few)?);
    }

    let (sender, mut receiver) = channel();
    let of_worker = control.clone();
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
    worker.spawn(move || drop(sender.send(work(&of_worker))))?;
    loop {
        let receiver = &mut receiver;
        match python.detach(move || receiver.recv_timeout(WAKING_INTERVAL)) {
            Ok(Ok(done)) => return Ok(done),
            Ok(Err(error)) => return Err(locked(&fault.0).take().unwrap_or_else(|| raised(error))),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("internal error: the search's thread died"));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let task = locked(&latest).clone();
        let show = |()| task.map_or(Ok(()), |task| progress.call1(task).map(drop));
        python.check_signals().and_then(show).inspect_err(|_| control.cancel())?;
    }
}
