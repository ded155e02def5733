//! The screen and the keyboard, which a sweep lends to the dashboard of one of its trials.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use crossbeam_channel::{Receiver, after, unbounded};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGTERM, SIGTSTP, SIGWINCH};

use super::input::{self, Input};
use super::keymap::Key;
use super::screen::Screen;
use super::theme::Theme;
use crate::error::{Error, Result};

/// Whether there is a screen to draw on and a keyboard to read. With data on standard input, the
/// keys come from the controlling terminal.
pub fn has_terminal() -> bool {
    let has_keys = io::stdin().is_terminal() || std::fs::File::open("/dev/tty").is_ok();
    io::stdout().is_terminal()
        && has_keys
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

pub struct Terminal {
    pub screen: Screen,
    pub inputs: Receiver<Input>,
}

impl Terminal {
    pub fn open(ascii: bool) -> Result<Self> {
        let unusable =
            |error: io::Error| Error::failure(format!("cannot use the terminal: {error}"));
        let (keys, inputs) = input::listen().map_err(unusable)?;
        let screen = Screen::open(Theme::from_environment(ascii)).map_err(unusable)?;
        input::read_keys(keys).map_err(unusable)?;
        Ok(Self { screen, inputs })
    }

    /// Deals with the signals that concern the terminal alone. One that ends the program is the error.
    pub fn key_of(&mut self, input: Input) -> std::result::Result<Option<Key>, i32> {
        match input {
            Input::Key(key) => return Ok(Some(key)),
            Input::Paste(_) => {}
            Input::Signal(SIGWINCH) => self.screen.repaint(),
            // If the terminal is gone, the hangup is on its way.
            Input::Signal(SIGCONT) => drop(self.screen.enter()),
            Input::Signal(SIGTSTP) => self.suspend(),
            Input::Signal(signal) => return Err(signal),
        }
        Ok(None)
    }

    pub fn suspend(&mut self) {
        self.screen.leave(&after(Duration::from_secs(1)));
        let _ = signal_hook::low_level::emulate_default_handler(SIGTSTP);
        let _ = self.screen.enter();
    }

    /// A stalled link may come back, and should find the terminal restored. A signal ends the wait.
    pub fn leave_patiently(&mut self) {
        let ((signalled, give_up), inputs) = (unbounded::<()>(), self.inputs.clone());
        std::thread::spawn(move || {
            inputs.iter().find(|input| {
                matches!(
                    input,
                    Input::Signal(SIGHUP | SIGINT | SIGTERM) | Input::Key(Key::Control('c'))
                )
            });
            drop(signalled);
        });
        self.screen.leave(&give_up);
    }
}

pub enum Ending {
    Quit,
    Signal(i32),
}

impl Ending {
    /// Gives the terminal back, prints `last_words`, and returns the exit status.
    pub fn conclude(self, mut terminal: Terminal, last_words: Option<String>) -> u8 {
        match self {
            Self::Quit => terminal.leave_patiently(),
            Self::Signal(_) => terminal.screen.leave(&after(Duration::from_millis(300))),
        }
        if let Some(line) = last_words {
            let (done, printed) = unbounded();
            std::thread::spawn(move || done.send(writeln!(io::stderr(), "{line}")));
            let _ = printed.recv_timeout(Duration::from_millis(100));
        }
        if let Self::Signal(signal) = self { 128 + signal as u8 } else { 0 }
    }
}
