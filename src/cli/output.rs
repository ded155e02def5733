//! Standard output and standard error, either of which may be closed.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::signals::block_if_dying;
use crate::error::{Error, Result};
use crate::store::{shown, write_file};
use crate::text::printable;

/// Writes to standard output, and returns whether anyone was reading. A closed pipe is no error: the
/// reader has what it wanted.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool> {
    let mut out = BufWriter::new(io::stdout().lock());
    let outcome = write(&mut out).and_then(|()| out.flush());
    block_if_dying();
    match outcome {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        // A writer that reads as it goes passes on the error of its input.
        Err(error) => Err(error.downcast::<Error>().unwrap_or_else(|error| {
            Error::failure(format!("cannot write to standard output: {error}"))
        })),
    }
}

/// Writes a file, or standard output if `path` is `-`. Returns whether anyone was reading.
pub fn emit(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool> {
    if path == Path::new("-") {
        return print(write);
    }
    let backup = write_file(path, |out| {
        write(out)?;
        // The signal may have cut the input short, and then the file must not be put in place.
        block_if_dying();
        Ok(())
    })?;
    block_if_dying();
    if let Some(backup) = backup {
        note(&format!("the file that was at {} is now {}", shown(path), shown(&backup)));
    }
    Ok(true)
}

/// Writes a line to standard error.
pub fn note(line: &str) {
    block_if_dying();
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// Progress on standard error: one line that is redrawn on a terminal, and a plain line every few
/// seconds in a log. The first line waits as long as any other, so a short run prints none.
#[derive(Clone)]
pub struct ProgressLine {
    /// This is false for a file, a pipe and a dumb terminal.
    can_redraw: bool,
    state: Arc<Mutex<ProgressState>>,
}

struct ProgressState {
    last_shown: Instant,
    /// The line on the terminal, while there is one.
    bar: Option<ProgressBar>,
}

impl ProgressLine {
    const TERMINAL_INTERVAL: Duration = Duration::from_millis(100);
    const LOG_INTERVAL: Duration = Duration::from_secs(5);

    pub fn new() -> Self {
        let state = ProgressState { last_shown: Instant::now(), bar: None };
        Self {
            can_redraw: !ProgressDrawTarget::stderr().is_hidden(),
            state: Arc::new(Mutex::new(state)),
        }
    }

    /// `describe` is called only when a line is due.
    pub fn show(&self, describe: impl FnOnce() -> String) {
        let interval = if self.can_redraw { Self::TERMINAL_INTERVAL } else { Self::LOG_INTERVAL };
        let mut state = self.state();
        if state.last_shown.elapsed() < interval {
            return;
        }
        if self.can_redraw {
            state.bar.get_or_insert_with(message_only_bar).set_message(describe());
        } else {
            let _ = writeln!(io::stderr(), "{}", describe());
        }
        state.last_shown = Instant::now();
    }

    /// Takes the line off the terminal, until the next call of `show`.
    pub fn clear(&self) {
        if let Some(bar) = self.state().bar.take() {
            bar.finish_and_clear();
        }
    }

    fn state(&self) -> MutexGuard<'_, ProgressState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn message_only_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg}").expect("the template is valid");
    ProgressBar::no_length().with_style(style)
}
