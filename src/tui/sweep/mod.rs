//! A sweep, live. Its trials run on threads of their own, also while one is open in the dashboard.

mod keys;
#[cfg(test)]
mod tests;
mod view;

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{at, bounded, never, select_biased};
use signal_hook::consts::SIGINT;

use super::dashboard::{Launch, visit};
use super::terminal::{Ending, Terminal};
use crate::error::{Error, Result};
use crate::exec::panics::contained;
use crate::exec::{Exec, Interrupts};
use crate::job::JobSpec;
use crate::preset::Measure;
use crate::store::sweep::SweepFolder;
use crate::sweep::Slot;
use crate::sweep::figure::Panel;
use keys::Request;

/// What is being looked at. The figures are read from the folder when a frame is drawn.
#[derive(Clone)]
pub struct Board {
    title: String,
    folder: Arc<SweepFolder>,
    measure: String,
    panel: usize,
    /// Across and up within the panel. Up counts methods among curves.
    cursor: [usize; 2],
    trial: usize,
    notice: Option<String>,
    prompts: usize,
}

impl Board {
    pub fn new(title: &str, folder: &Arc<SweepFolder>) -> Self {
        let (title, measure) = (title.into(), folder.plan.preset.settings.figure.measure.clone());
        Self {
            title,
            folder: Arc::clone(folder),
            measure,
            panel: 0,
            cursor: [0, 0],
            trial: 0,
            notice: None,
            prompts: 0,
        }
    }

    fn panel(&self) -> &Panel {
        &self.folder.panels[self.panel]
    }

    fn measure(&self) -> Measure {
        self.folder.with_tally(|tally| tally.measure_or_first(&self.measure))
    }

    /// The cell and the method under the cursor.
    fn selected(&self) -> (usize, usize) {
        let (panel, [across, up]) = (self.panel(), self.cursor);
        match panel.method() {
            Some(method) => (panel.cells[up * panel.shape()[0] + across], method),
            None => (panel.cells[across], self.folder.plan.methods.len() - 1 - up),
        }
    }

    fn spec(&self) -> Result<JobSpec> {
        let (plan, (cell, _)) = (&self.folder.plan, self.selected());
        let preset = plan.of_trial(Slot { cell, trial: self.trial })?;
        Ok(JobSpec::new(format!("trial {} of {}", self.trial + 1, self.title), preset))
    }
}

/// Returns the exit status: 0 after `q`, whether or not every trial is done.
pub fn dashboard(title: &str, folder: &Arc<SweepFolder>, ascii: bool, exec: &Exec) -> Result<u8> {
    /// Trials can end far more often than is worth a frame.
    const BETWEEN_FRAMES: Duration = Duration::from_millis(200);
    let (mut terminal, mut board) = (Terminal::open(ascii)?, Board::new(title, folder));
    if board.panel().method().is_none() {
        board.cursor[1] = folder.plan.methods.len() - 1;
    }
    let (stop, (tell, mut news), (end, mut ended)) =
        (Interrupts::default(), bounded(1), bounded(1));
    let (own, interrupts) = (Arc::clone(folder), stop.clone());
    std::thread::spawn(move || {
        let work = || own.complete(&interrupts, || tell.try_send(()).unwrap_or(()));
        end.send(contained(|| work().and_then(|()| own.derive())))
    });

    let mut due = None;
    let ending = loop {
        terminal.screen.show(board.clone());
        let gone = |_| Error::failure("internal error: a thread has gone");
        let input = loop {
            select_biased! {
                recv(terminal.inputs) -> input => break Some(input.map_err(gone)?),
                recv(terminal.screen.faults) -> fault => return Err(fault.map_err(gone)?),
                recv(ended) -> end => {
                    end.map_err(gone)??;
                    (ended, news) = (never(), never());
                    board.notice = Some(format!("Finished: all is in {}.", crate::store::shown(&folder.path)));
                    break None;
                }
                recv(due.map_or_else(never, at)) -> _ => {
                    due = None;
                    break None;
                }
                recv(news) -> _ => due = due.or(Some(Instant::now() + BETWEEN_FRAMES)),
            }
        };
        let Some(input) = input else { continue };
        board.prompts += 1;
        let key = match terminal.key_of(input) {
            Ok(key) => key,
            Err(signal) => break Ending::Signal(signal),
        };
        match key.and_then(|key| board.press(key)) {
            None => {}
            Some(Request::Quit) => break Ending::Quit,
            Some(Request::Interrupt) => break Ending::Signal(SIGINT),
            Some(Request::Suspend) => terminal.suspend(),
            Some(Request::Repaint) => terminal.screen.repaint(),
            Some(Request::Open) => {
                let launch = Launch {
                    spec: board.spec()?,
                    saved: None,
                    out: None,
                    ascii,
                    exec: exec.clone(),
                };
                let method = &folder.plan.methods[board.selected().1];
                match visit(launch, Some(method), &mut terminal) {
                    Ok((Ending::Quit, saved)) => board.notice = saved,
                    Ok((signal, _)) => break signal,
                    Err(error) => board.notice = Some(format!("error: {error}")),
                }
            }
        }
    };
    stop.raise();
    let words = format!("{}; the same command does the rest", folder.standing());
    let words = matches!(ending, Ending::Signal(_)).then_some(words);
    Ok(ending.conclude(terminal, words))
}
