//! The thread pool, with cancellation and progress.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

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

/// Requests to cancel the current work. They are counted, so that answering one loses no other.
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

/// The threads that work runs on, with the means to cancel it and to report its progress.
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

    /// The same threads, for work so brief that none of its tasks is worth naming.
    pub fn unwatched(&self) -> Self {
        Self { watcher: None, ..self.clone() }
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

    /// Fails if the current work is no longer wanted.
    pub fn check(&self) -> Result<()> {
        self.interrupts.check()
    }

    /// Runs `work` on one of the threads, which saves waking the caller after each [`map`](Self::map).
    pub fn within<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// Runs both, at the same time if a thread is free. It suits work that is not all parallel itself.
    pub fn join<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        self.pool.join(first, second)
    }

    /// Runs `foreground` on the caller's thread while the pool runs `background`. With one thread,
    /// `background` runs first.
    pub fn overlap<B: Send, F>(
        &self,
        background: impl FnOnce() -> B + Send,
        foreground: impl FnOnce() -> F,
    ) -> (B, F) {
        if self.threads() == 1 {
            return (background(), foreground());
        }
        let mut of_background = None;
        let of_foreground = self.pool.in_place_scope(|scope| {
            scope.spawn(|_| of_background = Some(background()));
            foreground()
        });
        (of_background.expect("a scope waits for its work"), of_foreground)
    }

    /// Does `work` on every item, on all threads. The results keep the items' order. If several
    /// items fail, the error is that of the first, whichever thread met it.
    pub fn map<I: Send, T: Send>(
        &self,
        items: impl IntoIterator<Item = I>,
        work: impl Fn(I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut slots = Vec::new();
        for item in items {
            slots.push(Mutex::new((Some(item), None)));
        }
        self.for_each_index(slots.len(), &|index| {
            let (item, result) = &mut *slots[index].lock().unwrap_or_else(PoisonError::into_inner);
            *result = Some(work(item.take().expect("each index is visited once"))?);
            Ok(())
        })?;
        let mut results = Vec::with_capacity(slots.len());
        for slot in slots {
            let (_, result) = slot.into_inner().unwrap_or_else(PoisonError::into_inner);
            results.push(result.expect("every index was visited"));
        }
        Ok(results)
    }

    /// This is not generic, so that rayon's machinery is compiled once and not for every caller of
    /// [`map`](Self::map).
    fn for_each_index(
        &self,
        count: usize,
        work: &(dyn Fn(usize) -> Result<()> + Sync),
    ) -> Result<()> {
        let finished = AtomicUsize::new(0);
        let error_at = |index| {
            let result = self.check().and_then(|()| work(index));
            let finished = finished.fetch_add(1, SeqCst) + 1;
            if finished * 100 / count != (finished - 1) * 100 / count {
                self.report(Some(finished as f64 / count as f64));
            }
            result.err()
        };
        let first_error =
            self.within(|| (0..count).into_par_iter().with_max_len(1).find_map_first(error_at));
        first_error.map_or(Ok(()), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_failing_item_gives_the_error() {
        let fail_from_300 = |item: usize| match item {
            ..300 => Ok(item),
            _ => Err(Error::input(item.to_string())),
        };
        let error = Exec::new(Some(4)).unwrap().map(0..1000, fail_from_300).unwrap_err();
        assert_eq!(error.to_string(), "300");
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
