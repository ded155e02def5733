//! The loop that joins keys and signals, the worker and the screen, and waits for none of them.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, at, never, select_biased, unbounded};
use signal_hook::consts::SIGINT;

use super::input::Input;
use super::state::{Overlay, Request, State};
use super::terminal::{Ending, Terminal};
use crate::error::{Error, Result};
use crate::exec::panics::contained;
use crate::exec::{Exec, Progress};
use crate::job::{JobSpec, Outcome};
use crate::store::folder;
use crate::store::saved_run::{self, SavedRun, Slot};
use crate::view::inspect::Focus;
use crate::worker::{Command, Event, Worker};

pub struct Launch {
    pub spec: JobSpec,
    /// What `opening` came from, under `--resume`.
    pub saved: Option<SavedRun>,
    pub out: Option<PathBuf>,
    pub ascii: bool,
    pub exec: Exec,
}

/// Returns the exit status.
pub fn dashboard(launch: Launch) -> Result<u8> {
    let mut terminal = Terminal::open(launch.ascii)?;
    let (ending, words) = visit(launch, None, &mut terminal)?;
    Ok(ending.conclude(terminal, words))
}

/// Shows one run until it is left, with `method` selected. Returns how it ended, and what to tell the user.
pub fn visit(
    launch: Launch,
    method: Option<&str>,
    terminal: &mut Terminal,
) -> Result<(Ending, Option<String>)> {
    let Launch { spec, saved, out, exec, .. } = launch;
    let mut state = State::new(&spec, saved.as_ref().and_then(|saved| saved.preview(&spec.preset)));
    if saved.is_some() && saved_run::all().len() > 1 {
        state.notice = Some("There are other saved runs too; o lists them.".into());
    }
    if let Some(method) = method.filter(|name| state.wanted.methods.iter().any(|own| own == name)) {
        state.focus.method = method.into();
        state.notice = Some("q goes back to the sweep, which runs on.".into());
    }
    let worker = Worker::spawn(spec.clone(), Some(state.pace), exec)?;
    let out = out.or_else(|| saved.as_ref()?.out.clone());
    let mut dashboard = Dashboard {
        state,
        terminal,
        worker,
        spec,
        saved,
        slot: Slot::new(),
        out,
        saves: unbounded(),
        saving: 0,
        last_save: None,
        quitting: false,
        focus_sent: None,
        progress: None,
    };
    let ending = contained(|| dashboard.serve());
    dashboard.end(ending)
}

struct Dashboard<'a> {
    state: State,
    terminal: &'a mut Terminal,
    worker: Worker,
    spec: JobSpec,
    saved: Option<SavedRun>,
    slot: Slot,
    out: Option<PathBuf>,
    /// Result folders are written on threads of their own, which answer here.
    saves: (Sender<Result<String>>, Receiver<Result<String>>),
    saving: usize,
    last_save: Option<String>,
    /// `q` was pressed during a save.
    quitting: bool,
    focus_sent: Option<Focus>,
    /// Work in hand, and when it will have lasted long enough to be worth showing.
    progress: Option<(Progress, Instant)>,
}

impl Dashboard<'_> {
    fn serve(&mut self) -> Result<Ending> {
        loop {
            if self.focus_sent.as_ref() != Some(&self.state.focus) {
                self.focus_sent = Some(self.state.focus.clone());
                self.send(Command::Focus(self.state.focus.clone()));
            }
            let is_due = |due: &Instant| self.state.snapshot.is_none() || *due <= Instant::now();
            let (shown, hidden): (Vec<_>, Vec<_>) =
                self.progress.iter().partition(|(_, due)| is_due(due));
            self.state.progress = shown.first().map(|(progress, _)| progress.clone());
            self.terminal.screen.show(self.state.clone());

            let wake = hidden.first().map_or_else(never, |(_, due)| at(*due));
            let gone = |_| Error::failure("internal error: a thread has gone");
            let ending = select_biased! {
                recv(self.terminal.inputs) -> input => self.take(input.map_err(gone)?)?,
                recv(self.terminal.screen.faults) -> fault => return Err(fault.map_err(gone)?),
                recv(self.worker.events) -> event => self.hear(event.map_err(gone)?)?,
                recv(self.saves.1) -> saved => self.finish_save(saved.map_err(gone)?),
                recv(self.worker.updates) -> update => match update {
                    Ok(update) => { self.state.receive(update); None }
                    // The worker's last words are on their way.
                    Err(_) => self.hear(self.worker.events.recv().map_err(gone)?)?,
                },
                recv(self.worker.progress) -> progress => { self.note_progress(progress.unwrap_or_default()); None },
                recv(wake) -> _ => None,
            };
            if let Some(ending) = ending {
                return Ok(ending);
            }
        }
    }

    fn send(&mut self, command: Command) {
        self.state.sent += 1;
        self.worker.send(command);
    }

    fn note_progress(&mut self, progress: Option<Progress>) {
        let due = self
            .progress
            .as_ref()
            .map_or(Instant::now() + Duration::from_millis(200), |(_, due)| *due);
        self.progress = progress.map(|progress| (progress, due));
    }

    fn take(&mut self, input: Input) -> Result<Option<Ending>> {
        self.state.prompts += 1;
        let request = match input {
            Input::Paste(text) => {
                self.state.paste(&text);
                None
            }
            other => match self.terminal.key_of(other) {
                Ok(key) => key.and_then(|key| self.state.press(key)),
                Err(signal) => return Ok(Some(Ending::Signal(signal))),
            },
        };
        match request {
            None => {}
            Some(Request::Worker(commands)) => {
                commands.into_iter().for_each(|command| self.send(command))
            }
            Some(Request::Save(folder)) => {
                self.out = folder.or(self.out.take());
                self.saving += 1;
                self.state.notice = Some("Saving…".into());
                self.send(Command::Report);
            }
            Some(Request::Quit) if self.saving > 0 && !self.quitting => {
                self.quitting = true;
                self.state.notice =
                    Some("Quitting once the save is done; q again quits without it.".into());
            }
            Some(Request::Quit) => return Ok(Some(Ending::Quit)),
            Some(Request::Interrupt) => return Ok(Some(Ending::Signal(SIGINT))),
            Some(Request::Suspend) => self.terminal.suspend(),
            Some(Request::Repaint) => self.terminal.screen.repaint(),
        }
        Ok(None)
    }

    fn hear(&mut self, event: Event) -> Result<Option<Ending>> {
        self.state.prompts += 1;
        match event {
            Event::Refused(error) => self.state.refuse(&error),
            Event::Outcome(Ok(outcome)) => self.begin_save(*outcome),
            Event::Outcome(Err(error)) => return Ok(self.finish_save(Err(error))),
            Event::Ended(error) => return Err(error),
        }
        Ok(None)
    }

    fn begin_save(&self, outcome: Outcome) {
        static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let (out, done) = (self.out.clone(), self.saves.0.clone());
        std::thread::spawn(move || {
            let _turn = ONE_AT_A_TIME.lock();
            done.send(contained(|| folder::save(&outcome, out.as_deref())))
        });
    }

    fn finish_save(&mut self, saved: Result<String>) -> Option<Ending> {
        (self.saving, self.state.prompts) = (self.saving - 1, self.state.prompts + 1);
        match saved {
            Ok(line) => {
                // The results are safe; failing to keep a second copy for --resume is no news.
                let _ = self.save_run();
                (self.state.notice, self.last_save) = (Some(line.clone()), Some(line));
            }
            Err(error) => {
                self.quitting = false;
                let lines = vec![
                    error.to_string(),
                    "The results are still here: S saves them elsewhere.".into(),
                ];
                (self.state.notice, self.state.overlay) =
                    (None, Some(Overlay::Message { title: "Error: nothing was saved", lines }));
            }
        }
        (self.quitting && self.saving == 0).then_some(Ending::Quit)
    }

    /// From the newest snapshot, since the worker may be deep in a step.
    fn save_run(&mut self) -> Result<()> {
        if let Ok(update) = self.worker.updates.try_recv() {
            self.state.receive(update);
        }
        let state = &self.state;
        let mut run = match (state.snapshot.as_ref().filter(|_| !state.previewing), &self.saved) {
            (Some(snapshot), _) => SavedRun::new(&state.title, snapshot, &state.wanted),
            (None, Some(saved)) => saved.clone(),
            (None, None) => SavedRun::unstarted(&self.spec, &state.wanted),
        };
        run.out = self.out.iter().flat_map(std::path::absolute).find(|out| out.to_str().is_some());
        self.slot.write(&run)
    }

    /// Saves before the terminal is restored, since that can block.
    fn end(mut self, ending: Result<Ending>) -> Result<(Ending, Option<String>)> {
        const RESUME: &str = "`pursuit --resume` takes this run up again";
        match ending {
            Ok(Ending::Quit) => Ok((Ending::Quit, self.last_save.take())),
            Ok(signal) => {
                let unsaved = |error| format!("error: the run was not saved: {error}");
                let words = self.save_run().map_or_else(unsaved, |()| RESUME.into());
                if self.saving > 0 {
                    let _ = self.saves.1.recv_timeout(Duration::from_millis(200));
                }
                Ok((signal, Some(words)))
            }
            Err(error) if !error.is_bad_input() && self.save_run().is_ok() => {
                Err(Error::failure(format!("{error}; {RESUME}")))
            }
            Err(error) => Err(error),
        }
    }
}
