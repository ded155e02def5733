//! The screen and the keyboard together. A sweep lends them to the dashboard of one of its trials.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use crossbeam_channel::{Receiver, after, unbounded};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGTERM, SIGTSTP, SIGWINCH};

use super::input::{self, Input};
use super::keymap::Key;
use super::screen::Screen;
use super::theme::Theme;
use crate::error::{Error, Result};

/// How long a stalled link may delay a suspension, an exit by a signal, and the final message.
const SUSPEND_TIMEOUT: Duration = Duration::from_secs(1);
const SIGNAL_TIMEOUT: Duration = Duration::from_millis(300);
const MESSAGE_TIMEOUT: Duration = Duration::from_millis(100);

/// Whether there is a screen to draw on and a keyboard to read. With data on standard input, the
/// keys come from the controlling terminal.
pub fn has_terminal() -> bool {
    let has_keyboard = io::stdin().is_terminal() || std::fs::File::open("/dev/tty").is_ok();
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    io::stdout().is_terminal() && has_keyboard && !is_dumb
}

/// A terminal that the program has taken over.
pub struct Terminal {
    pub screen: Screen,
    /// Keys, pasted text and signals, in the order of their arrival.
    pub inputs: Receiver<Input>,
}

impl Terminal {
    /// Takes over the terminal. Signals are caught first, so that none can leave it in raw mode.
    pub fn open(ascii: bool) -> Result<Self> {
        let unusable =
            |error: io::Error| Error::failure(format!("cannot use the terminal: {error}"));
        let (keys, inputs) = input::listen().map_err(unusable)?;
        let screen = Screen::open(Theme::from_environment(ascii)).map_err(unusable)?;
        input::read_keys(keys).map_err(unusable)?;
        Ok(Self { screen, inputs })
    }

    /// Returns the input if it is a key, and handles the signals that concern only the terminal.
    /// A signal that ends the program is returned as the error.
    pub fn key_of(&mut self, input: Input) -> std::result::Result<Option<Key>, i32> {
        match input {
            Input::Key(key) => return Ok(Some(key)),
            Input::Paste(_) => {}
            Input::Signal(SIGWINCH) => self.screen.repaint(),
            Input::Signal(SIGCONT) => {
                // This fails only if the terminal is gone, and then a hangup follows.
                let _ = self.screen.enter();
            }
            Input::Signal(SIGTSTP) => self.suspend(),
            Input::Signal(signal) => return Err(signal),
        }
        Ok(None)
    }

    /// Restores the terminal and stops the process, as Ctrl-Z does. Returns once it is continued.
    pub fn suspend(&mut self) {
        self.screen.leave(&after(SUSPEND_TIMEOUT));
        let _ = signal_hook::low_level::emulate_default_handler(SIGTSTP);
        let _ = self.screen.enter();
    }

    /// Restores the terminal, however long a stalled link takes to come back. Only Ctrl-C or a
    /// signal to end the program cuts the wait short.
    pub fn leave_patiently(&mut self) {
        let (keep_waiting, give_up) = unbounded::<()>();
        let inputs = self.inputs.clone();
        std::thread::spawn(move || {
            for input in inputs {
                if matches!(
                    input,
                    Input::Signal(SIGHUP | SIGINT | SIGTERM) | Input::Key(Key::Control('c'))
                ) {
                    break;
                }
            }
            // Closing the channel ends the wait.
            drop(keep_waiting);
        });
        self.screen.leave(&give_up);
    }
}

/// Why a dashboard closes.
pub enum Ending {
    Quit,
    Signal(i32),
}

impl Ending {
    /// Restores the terminal, prints any final message, and returns the exit status.
    pub fn conclude(self, mut terminal: Terminal, message: Option<String>) -> u8 {
        match self {
            Self::Quit => terminal.leave_patiently(),
            Self::Signal(_) => terminal.screen.leave(&after(SIGNAL_TIMEOUT)),
        }
        if let Some(message) = message {
            // Another thread prints, because the write blocks on a stalled link.
            let (confirm, printed) = unbounded();
            std::thread::spawn(move || confirm.send(writeln!(io::stderr(), "{message}")));
            let _ = printed.recv_timeout(MESSAGE_TIMEOUT);
        }
        match self {
            Self::Quit => 0,
            Self::Signal(signal) => 128 + signal as u8,
        }
    }
}
