//! Threads, fixed blocks, cancellation, progress and random streams.
//!
//! Work is cut by its shape alone and gathered in order, so the number of threads never changes
//! a result.

pub mod latest;
pub mod panics;
mod random;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use rayon::prelude::*;

pub use random::{Stream, stream};

use crate::error::{Error, Result};

/// How far a long piece of work has come.
#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    pub task: &'static str,
    /// From 0 to 1, where that is known.
    pub done: Option<f64>,
}

impl std::fmt::Display for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.task)?;
        self.done.map_or(Ok(()), |done| write!(f, " {:.0}%", 100.0 * done))
    }
}

/// Requests to drop the work in hand. They are counted, so that answering one loses no other.
#[derive(Clone, Default)]
pub struct Interrupts(Arc<AtomicUsize>);

impl Interrupts {
    pub fn raise(&self) {
        self.0.fetch_add(1, SeqCst);
    }

    pub fn answer(&self) {
        self.0.fetch_sub(1, SeqCst);
    }

    pub fn check(&self) -> Result<()> {
        if self.0.load(SeqCst) > 0 { Err(Error::cancelled()) } else { Ok(()) }
    }
}

/// The threads that work runs on, with its ties to whoever watches it.
#[derive(Clone)]
pub struct Exec {
    pool: Arc<rayon::ThreadPool>,
    interrupts: Interrupts,
    watcher: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    task: Option<&'static str>,
}

impl Exec {
    /// With no count given, one thread a core.
    pub fn new(threads: Option<usize>) -> Result<Self> {
        // glibc gives a freed block back to the system unless it has seen a larger one, and
        // faulting our blocks in again took a tenth of a short run.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(4 << 20)));
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.unwrap_or(0))
            .build()
            .map_err(|error| Error::failure(format!("cannot start threads: {error}")))?;
        Ok(Self {
            pool: Arc::new(pool),
            interrupts: Interrupts::default(),
            watcher: None,
            task: None,
        })
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    pub fn watched_by(self, watcher: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..self }
    }

    pub fn interrupted_by(&self, interrupts: Interrupts) -> Self {
        Self { interrupts, ..self.clone() }
    }

    /// The same threads, reporting their progress under the name `task`.
    pub fn doing(&self, task: &'static str) -> Self {
        let exec = Self { task: Some(task), ..self.clone() };
        exec.report(None);
        exec
    }

    /// The same threads, for a small part of a task that reports its own progress.
    pub fn silent(&self) -> Self {
        Self { task: None, ..self.clone() }
    }

    pub fn report(&self, done: Option<f64>) {
        if let Some(task) = self.task {
            self.report_as(task, done);
        }
    }

    pub fn report_as(&self, task: &'static str, done: Option<f64>) {
        if let Some(watcher) = &self.watcher {
            watcher(Progress { task, done });
        }
    }

    /// Fails if the work in hand is no longer wanted.
    pub fn check(&self) -> Result<()> {
        self.interrupts.check()
    }

    /// Runs `work` on one of the threads, which saves waking the caller after each [`map`](Self::map).
    pub fn within<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// Runs `near` on the caller's thread while the others do `far`; with one thread, after it.
    pub fn beside<F: Send, N>(
        &self,
        far: impl FnOnce() -> F + Send,
        near: impl FnOnce() -> N,
    ) -> (F, N) {
        if self.threads() == 1 {
            return (far(), near());
        }
        let mut of_far = None;
        let of_near = self.pool.in_place_scope(|scope| {
            scope.spawn(|_| of_far = Some(far()));
            near()
        });
        (of_far.expect("a scope waits for its work"), of_near)
    }

    /// Does `work` on every item, on all threads. The results keep the items' order.
    pub fn map<I: Send, T: Send>(
        &self,
        items: impl IntoIterator<Item = I>,
        work: impl Fn(I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let items: Vec<I> = items.into_iter().collect();
        let (total, finished) = (items.len(), AtomicUsize::new(0));
        let one = |item| {
            self.check()?;
            let result = work(item);
            let finished = finished.fetch_add(1, SeqCst) + 1;
            if finished * 100 / total != (finished - 1) * 100 / total {
                self.report(Some(finished as f64 / total as f64));
            }
            result
        };
        self.within(|| items.into_par_iter().with_max_len(1).map(one).collect())
    }
}

/// Runs `work`, which must be `#[inline(always)]`, in the processor's widest vector instructions.
///
/// The `FnOnce` bound matters. Handed straight to pulp, a closure is taken for `Fn` and called
/// through a shim, which is compiled for the oldest processor and not always inlined.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// Cuts a range into blocks of `size`; the last may be shorter.
pub fn blocks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let end = range.end;
    range.step_by(size).map(move |start| start..end.min(start + size))
}

/// Cuts `0..len` into at most `most` shares of nearly one size, of about `least` items or more.
/// Their number is a power of two, which divides evenly among most machines' cores.
pub fn shares(len: usize, least: usize, most: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let count = 1 << (len / least).clamp(1, most.max(1)).ilog2();
    blocks(0..len, len.div_ceil(count).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_cover_the_range_once() {
        for len in [0, 1, 7, 1000, 1025] {
            let covered: Vec<_> = shares(len, 100, 8).flatten().collect();
            assert_eq!(covered, (0..len).collect::<Vec<_>>());
        }
    }

    #[test]
    fn work_is_cancelled_until_every_interrupt_is_answered() {
        let interrupts = Interrupts::default();
        let exec = Exec::new(Some(2)).unwrap().interrupted_by(interrupts.clone());
        interrupts.raise();
        interrupts.raise();
        interrupts.answer();
        assert!(exec.map(0..3, Ok).unwrap_err().is_cancelled());
        interrupts.answer();
        assert_eq!(exec.map(0..3, Ok).unwrap(), [0, 1, 2]);
    }
}
