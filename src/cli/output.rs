//! Standard output and standard error, either of which may be closed.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::store::{shown, write_file};
use crate::text::printable;

/// Returns whether anyone was reading. A closed pipe is no error: the reader has what it wanted.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        // A writer that reads as it goes passes on the error of its input.
        Err(error) => Err(error.downcast::<Error>().unwrap_or_else(|error| {
            Error::failure(format!("cannot write to standard output: {error}"))
        })),
    }
}

/// To a file, or for `-` as `print` does.
pub fn emit(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool> {
    if path == Path::new("-") {
        return print(write);
    }
    if let Some(aside) = write_file(path, write)? {
        note(&format!("the file that was at {} is now {}", shown(path), shown(&aside)));
    }
    Ok(true)
}

/// A line on standard error.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// Progress on standard error: one line that is rewritten on a terminal, and a line every few
/// seconds in a log. A short run prints none.
#[derive(Clone)]
pub struct ProgressLine {
    on_terminal: bool,
    /// When it was last printed, and how wide.
    last: Arc<Mutex<(Instant, usize)>>,
}

impl ProgressLine {
    pub fn new() -> Self {
        Self {
            on_terminal: io::stderr().is_terminal(),
            last: Arc::new(Mutex::new((Instant::now(), 0))),
        }
    }

    /// `progress` is asked only when a line is due.
    pub fn show(&self, progress: impl FnOnce() -> String) {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if last.0.elapsed() >= Duration::from_millis(if self.on_terminal { 100 } else { 5000 }) {
            let line = progress();
            let _ = match self.on_terminal {
                true => write!(io::stderr(), "\r{line:0$}", last.1),
                false => writeln!(io::stderr(), "{line}"),
            };
            *last = (Instant::now(), line.len());
        }
    }

    pub fn clear(&self) {
        let width = self.last.lock().unwrap_or_else(PoisonError::into_inner).1;
        if self.on_terminal && width > 0 {
            let _ = write!(io::stderr(), "\r{:width$}\r", "");
        }
    }
}
