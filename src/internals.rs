//! A way in for this crate's own benchmarks and tests. It promises nothing.

use crate::exec::Exec;
use crate::job::Job;
use crate::{Error, Preset};

/// A job that is stepped by hand.
pub struct Stepper(Job, Exec);

impl Stepper {
    pub fn new(preset: Preset, threads: usize) -> Result<Self, Error> {
        let exec = Exec::new(Some(threads))?;
        Ok(Self(Job::open(preset, false, &exec)?, exec))
    }

    pub fn step(&mut self) -> Result<(), Error> {
        self.0.advance(&self.1)
    }
}
