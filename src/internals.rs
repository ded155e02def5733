//! A way in for this crate's own benchmarks and tests. It promises nothing.

use crate::error::Error;
use crate::exec::Exec;
use crate::job::Job;
use crate::preset::Preset;
#[cfg(feature = "cli")]
pub use crate::tui::{DashboardHarness, Key};

/// A job that is stepped by hand.
pub struct Stepper {
    job: Job,
    exec: Exec,
}

impl Stepper {
    pub fn new(preset: Preset, threads: usize) -> Result<Self, Error> {
        let exec = Exec::new(Some(threads))?;
        Ok(Self { job: Job::open(preset, false, &exec)?, exec })
    }

    pub fn step(&mut self) -> Result<(), Error> {
        self.job.advance(&self.exec)
    }
}
