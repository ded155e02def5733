//! The loop that joins keys and signals, the worker and the screen, and waits for none of them.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, at, never, select_biased, unbounded};
use signal_hook::consts::SIGINT;

use super::input::Input;
use super::overlay::Overlay;
use super::state::{Request, State};
use super::terminal::{Ending, Terminal};
use super::touring::TICK;
use crate::error::{Error, Result};
use crate::exec::panics::contained;
use crate::exec::{Exec, Progress};
use crate::job::{JobSpec, Outcome};
use crate::store::folder;
use crate::store::saved_run::{self, RunFile, SavedRun};
use crate::view::inspect::Focus;
use crate::view::snapshot::SnapshotOrigin;
use crate::worker::{Command, Event, Worker};

/// Progress is only shown for work that lasts this long, so that the header does not flicker.
const PROGRESS_DELAY: Duration = Duration::from_millis(200);
/// After a signal, the worker gets this long to assess the findings that the last snapshot lacks.
const WAIT_FOR_FINDINGS: Duration = Duration::from_millis(500);
/// After a signal, a result folder that is being written gets this long to be finished.
const WAIT_FOR_SAVE: Duration = Duration::from_millis(200);

/// What a dashboard is started with.
pub struct Launch {
    pub spec: JobSpec,
    /// The saved run that `spec` came from, under `--resume`.
    pub saved: Option<SavedRun>,
    pub out: Option<PathBuf>,
    pub ascii: bool,
    pub exec: Exec,
}

/// Takes the terminal and shows a run in it. Returns the exit status, which is 128 + N after signal N.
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
    let mut state = State::new(&spec);
    if saved.is_some() && saved_run::all().len() > 1 {
        state.notice = Some("There are other saved runs too; o lists them.".into());
    }
    if let Some(method) =
        method.filter(|name| state.wanted.methods.iter().any(|known| known == name))
    {
        state.focus.method = method.into();
        state.notice = Some("q goes back to the sweep, which runs on.".into());
    }
    let worker = Worker::spawn(spec.clone(), Some(state.pace), exec)?;
    let out = out.or_else(|| saved.as_ref()?.out.clone());
    let (save_sender, finished_saves) = unbounded();
    let mut dashboard = Dashboard {
        state,
        terminal,
        worker,
        spec,
        saved,
        run_file: RunFile::new(),
        out,
        save_sender,
        finished_saves,
        saves_running: 0,
        last_save: None,
        quitting: false,
        focus_sent: None,
        progress: None,
        last_tick: Instant::now(),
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
    run_file: RunFile,
    out: Option<PathBuf>,
    /// Result folders are written on threads of their own, which answer here.
    save_sender: Sender<Result<String>>,
    finished_saves: Receiver<Result<String>>,
    saves_running: usize,
    /// The line that says where the last result folder was saved.
    last_save: Option<String>,
    /// Whether `q` was pressed during a save.
    quitting: bool,
    /// The focus as the worker knows it.
    focus_sent: Option<Focus>,
    /// The worker's progress, and the time from which it is shown.
    progress: Option<(Progress, Instant)>,
    /// When the tour last moved on.
    last_tick: Instant,
}

impl Dashboard<'_> {
    fn serve(&mut self) -> Result<Ending> {
        loop {
            if self.focus_sent.as_ref() != Some(&self.state.focus) {
                self.focus_sent = Some(self.state.focus.clone());
                self.send(Command::Focus(self.state.focus.clone()));
            }
            self.state.progress = None;
            let mut progress_due = never();
            if let Some((progress, due)) = &self.progress {
                if self.state.snapshot.is_none() || *due <= Instant::now() {
                    self.state.progress = Some(progress.clone());
                } else {
                    progress_due = at(*due);
                }
            }
            let tick = if self.state.needs_ticks() { at(self.last_tick + TICK) } else { never() };
            self.terminal.screen.show(self.state.clone());

            let gone = |_| Error::failure("internal error: a thread has gone");
            let ending = select_biased! {
                recv(self.terminal.inputs) -> input => self.on_input(input.map_err(gone)?),
                recv(self.terminal.screen.faults) -> fault => return Err(fault.map_err(gone)?),
                recv(self.worker.events) -> event => self.on_event(event.map_err(gone)?)?,
                recv(self.finished_saves) -> saved => self.finish_save(saved.map_err(gone)?),
                recv(tick) -> _ => {
                    self.last_tick = Instant::now();
                    self.state.tick();
                    None
                },
                recv(self.worker.updates) -> update => match update {
                    Ok(update) => {
                        self.state.receive(update);
                        None
                    }
                    // The worker has ended, and its error is on the way.
                    Err(_) => self.on_event(self.worker.events.recv().map_err(gone)?)?,
                },
                recv(self.worker.progress) -> progress => {
                    self.on_progress(progress.unwrap_or_default());
                    None
                },
                recv(progress_due) -> _ => None,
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

    fn on_progress(&mut self, progress: Option<Progress>) {
        let due = self.progress.as_ref().map_or(Instant::now() + PROGRESS_DELAY, |(_, due)| *due);
        self.progress = progress.map(|progress| (progress, due));
    }

    fn on_input(&mut self, input: Input) -> Option<Ending> {
        self.state.prompts += 1;
        let request = match input {
            Input::Paste(text) => {
                self.state.paste(&text);
                None
            }
            other => match self.terminal.key_of(other) {
                Ok(key) => key.and_then(|key| self.state.press(key)),
                Err(signal) => return Some(Ending::Signal(signal)),
            },
        };
        match request {
            None => {}
            Some(Request::Worker(commands)) => {
                for command in commands {
                    self.send(command);
                }
            }
            Some(Request::Save(folder)) => {
                self.out = folder.or(self.out.take());
                self.saves_running += 1;
                self.state.notice = Some("Saving…".into());
                self.send(Command::Report);
            }
            Some(Request::Quit) if self.saves_running > 0 && !self.quitting => {
                self.quitting = true;
                self.state.notice =
                    Some("Quitting once the save is done; q again quits without it.".into());
            }
            Some(Request::Quit) => return Some(Ending::Quit),
            Some(Request::Interrupt) => return Some(Ending::Signal(SIGINT)),
            Some(Request::Suspend) => self.terminal.suspend(),
            Some(Request::Repaint) => self.terminal.screen.repaint(),
        }
        None
    }

    fn on_event(&mut self, event: Event) -> Result<Option<Ending>> {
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
        let out = self.out.clone();
        let done = self.save_sender.clone();
        std::thread::spawn(move || {
            let _guard = ONE_AT_A_TIME.lock();
            done.send(contained(|| Ok(folder::save(&outcome, out.as_deref())?.message)))
        });
    }

    fn finish_save(&mut self, saved: Result<String>) -> Option<Ending> {
        self.saves_running -= 1;
        self.state.prompts += 1;
        match saved {
            Ok(line) => {
                // The results are safe, so a failure to save them for --resume too is not reported.
                let _ = self.save_run();
                self.state.notice = Some(line.clone());
                self.last_save = Some(line);
            }
            Err(error) => {
                self.quitting = false;
                let lines = vec![
                    error.to_string(),
                    "The results are still here: S saves them elsewhere.".into(),
                ];
                self.state.notice = None;
                self.state.overlay =
                    Some(Overlay::Message { title: "Error: nothing was saved", lines });
            }
        }
        (self.quitting && self.saves_running == 0).then_some(Ending::Quit)
    }

    /// A snapshot that is taken mid-run may lack findings. A paused worker assesses them all, so
    /// this pauses it and waits a little.
    fn wait_for_all_findings(&mut self) {
        let lacks_findings = |state: &State| {
            let is_searching = state.origin() == Some(SnapshotOrigin::Search);
            is_searching && state.snapshot.as_ref().is_some_and(|last| !last.has_all_findings)
        };
        if !lacks_findings(&self.state) {
            return;
        }
        self.send(Command::Pause(true));
        let deadline = Instant::now() + WAIT_FOR_FINDINGS;
        while lacks_findings(&self.state)
            && let Ok(update) = self.worker.updates.recv_deadline(deadline)
        {
            self.state.receive(update);
        }
    }

    /// Saves the run for `--resume`. It uses the newest snapshot, since the worker may be deep in a
    /// step.
    fn save_run(&mut self) -> Result<()> {
        if let Ok(update) = self.worker.updates.try_recv() {
            self.state.receive(update);
        }
        let state = &self.state;
        let mut run =
            match (state.snapshot.as_ref().filter(|_| !state.is_previewing()), &self.saved) {
                (Some(snapshot), _) => SavedRun::new(&state.title, snapshot, &state.wanted),
                (None, Some(saved)) => saved.clone(),
                (None, None) => SavedRun::unstarted(&self.spec, &state.wanted),
            };
        // The run may be resumed from another working folder, and JSON holds only UTF-8.
        let absolute = self.out.as_ref().and_then(|out| std::path::absolute(out).ok());
        run.out = absolute.filter(|out| out.to_str().is_some());
        self.run_file.write(&run)
    }

    /// Saves the run unless the user has quit. That comes before restoring the terminal, which can
    /// block.
    fn end(mut self, ending: Result<Ending>) -> Result<(Ending, Option<String>)> {
        const RESUME: &str = "`pursuit --resume` takes this run up again";
        match ending {
            Ok(Ending::Quit) => Ok((Ending::Quit, self.last_save.take())),
            Ok(signal) => {
                self.wait_for_all_findings();
                let unsaved = |error| format!("error: the run was not saved: {error}");
                let words = self.save_run().map_or_else(unsaved, |()| RESUME.into());
                if self.saves_running > 0 {
                    let _ = self.finished_saves.recv_timeout(WAIT_FOR_SAVE);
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
