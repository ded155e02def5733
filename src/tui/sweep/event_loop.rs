//! Waits for keys and finished trials. The trials run on threads of their own, and go on while one of
//! them is open in the dashboard.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, at, bounded, never, select_biased};
use signal_hook::consts::SIGINT;

use super::keys::SweepRequest;
use super::state::SweepState;
use crate::error::{Error, Result};
use crate::exec::panics::contained;
use crate::exec::{Exec, Interrupts};
use crate::store::sweep::SweepFolder;
use crate::store::{discard_unfinished_writes, shown};
use crate::tui::dashboard::{Launch, visit};
use crate::tui::terminal::{Ending, Terminal};

/// Trials can end far more often than is worth a frame.
const BETWEEN_FRAMES: Duration = Duration::from_millis(200);

/// Returns the exit status, which is 0 after `q` whether or not every trial is done.
pub fn dashboard(title: &str, folder: &Arc<SweepFolder>, ascii: bool, exec: &Exec) -> Result<u8> {
    let mut terminal = Terminal::open(ascii)?;
    let mut state = SweepState::new(title, folder);
    let mut trials = BackgroundTrials::start(Arc::clone(folder));
    let mut redraw_at = None;

    let ending = loop {
        terminal.screen.show(state.clone());
        let thread_gone = |_| Error::failure("internal error: a thread has gone");
        // This waits until there is a reason to draw again, which may be an input.
        let input = loop {
            select_biased! {
                recv(terminal.inputs) -> input => break Some(input.map_err(thread_gone)?),
                recv(terminal.screen.faults) -> fault => return Err(fault.map_err(thread_gone)?),
                recv(trials.all_done) -> outcome => {
                    outcome.map_err(thread_gone)??;
                    trials.stop_listening();
                    state.notice = Some(format!("Finished: all is in {}.", shown(&folder.path)));
                    break None;
                }
                recv(redraw_at.map_or_else(never, at)) -> _ => {
                    redraw_at = None;
                    break None;
                }
                recv(trials.one_done) -> _ => {
                    redraw_at = redraw_at.or(Some(Instant::now() + BETWEEN_FRAMES));
                }
            }
        };
        let Some(input) = input else { continue };
        state.inputs_seen += 1;
        let key = match terminal.key_of(input) {
            Ok(key) => key,
            Err(signal) => break Ending::Signal(signal),
        };
        match key.and_then(|key| state.press(key)) {
            None => {}
            Some(SweepRequest::Quit) => break Ending::Quit,
            Some(SweepRequest::Interrupt) => break Ending::Signal(SIGINT),
            Some(SweepRequest::Suspend) => terminal.suspend(),
            Some(SweepRequest::Repaint) => terminal.screen.repaint(),
            Some(SweepRequest::OpenTrial) => {
                let spec = state.selected_trial()?;
                let launch = Launch { spec, saved: None, out: None, ascii, exec: exec.clone() };
                let method = &folder.plan.methods[state.selected_method()];
                match visit(launch, Some(method), &mut terminal) {
                    Ok((Ending::Quit, notice)) => state.notice = notice,
                    Ok((signal, _)) => break signal,
                    Err(error) => state.notice = Some(format!("error: {error}")),
                }
            }
        }
    };

    trials.stop.raise();
    let mut last_words = None;
    if let Ending::Signal(_) = ending {
        last_words = Some(format!("{}; the same command does the rest", folder.progress()));
        // The last trial may just have ended, in which case the tables are being written.
        discard_unfinished_writes();
    }
    Ok(ending.conclude(terminal, last_words))
}

/// The thread that runs the missing trials and then writes the tables.
struct BackgroundTrials {
    stop: Interrupts,
    /// Has a message if any trial has finished since the last one was taken.
    one_done: Receiver<()>,
    all_done: Receiver<Result<()>>,
}

impl BackgroundTrials {
    fn start(folder: Arc<SweepFolder>) -> Self {
        let (report_one, one_done) = bounded(1);
        let (report_all, all_done) = bounded(1);
        let stop = Interrupts::default();
        let stop_in_thread = stop.clone();
        std::thread::spawn(move || {
            report_all.send(contained(|| {
                folder.run_missing(&stop_in_thread, &|| report_one.try_send(()).unwrap_or(()))?;
                folder.write_reports()
            }))
        });
        Self { stop, one_done, all_done }
    }

    /// Once the thread has ended its channels are closed, and a closed channel is always ready.
    fn stop_listening(&mut self) {
        self.one_done = never();
        self.all_done = never();
    }
}
