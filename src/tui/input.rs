//! Keys, signals and hangups, each from a thread that is never joined: after a hangup crossterm's
//! `read` can spin for ever.

use std::io;
use std::thread;

use crossbeam_channel::{Receiver, Sender, unbounded};
use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use rustix::event::{PollFd, PollFlags, poll};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
use signal_hook::iterator::Signals;

use super::keymap::Key;

/// Something that the user or the system did.
#[derive(Debug, PartialEq)]
pub enum Input {
    Key(Key),
    Paste(String),
    Signal(i32),
}

/// Catches signals from now on; keys follow once [`read_keys`] is called.
pub fn listen() -> io::Result<(Sender<Input>, Receiver<Input>)> {
    let (sender, receiver) = unbounded();
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH])?;
    let caught = sender.clone();
    thread::Builder::new().spawn(move || {
        signals.forever().try_for_each(|signal| caught.send(Input::Signal(signal)))
    })?;
    // Only a terminal's foreground job is told of a hangup, and not always even that.
    let hung_up = sender.clone();
    thread::Builder::new().spawn(move || {
        if has_hung_up() {
            let _ = hung_up.send(Input::Signal(SIGHUP));
        }
    })?;
    Ok((sender, receiver))
}

/// Sleeps until the terminal is gone. False where the system cannot watch a terminal.
fn has_hung_up() -> bool {
    let terminal = io::stdout();
    let mut watched = [PollFd::new(&terminal, PollFlags::empty())];
    while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
    watched[0].revents().intersects(PollFlags::HUP | PollFlags::ERR)
}

/// Sends keys and pasted text from now on. The end of the input counts as a hangup.
pub fn read_keys(sender: Sender<Input>) -> io::Result<()> {
    let read = move || {
        let mut decoder = KeyDecoder::default();
        while let Ok(event) = event::read() {
            match event {
                Event::Key(event) => {
                    for key in decoder.keys(event) {
                        sender.send(Input::Key(key))?;
                    }
                }
                Event::Paste(text) => sender.send(Input::Paste(text))?,
                _ => {}
            }
        }
        sender.send(Input::Signal(SIGHUP))
    };
    thread::Builder::new().spawn(read).map(drop)
}

/// Undoes what a slow link does to keys: it splits an escape sequence, or joins Esc to the next key.
#[derive(Default, PartialEq)]
enum KeyDecoder {
    #[default]
    Ready,
    AfterEscape,
    InSequence,
}

impl KeyDecoder {
    /// The keys that an event stands for, given the events before it.
    fn keys(&mut self, event: KeyEvent) -> Vec<Key> {
        if event.kind == KeyEventKind::Release {
            return Vec::new();
        }
        let plain = |code| vec![Key::Plain(code)];
        match (std::mem::take(self), event.code) {
            // Enter that was typed ahead, before the terminal was raw, arrives as a line feed.
            (_, KeyCode::Char('j')) if event.modifiers.contains(KeyModifiers::CONTROL) => {
                plain(KeyCode::Enter)
            }
            (_, KeyCode::Char('h')) if event.modifiers.contains(KeyModifiers::CONTROL) => {
                plain(KeyCode::Backspace)
            }
            (_, KeyCode::Char(letter)) if event.modifiers.contains(KeyModifiers::CONTROL) => {
                vec![Key::Control(letter)]
            }
            (_, code) if event.modifiers.contains(KeyModifiers::ALT) => {
                vec![Key::Plain(KeyCode::Esc), Key::Plain(code)]
            }
            (_, KeyCode::Esc) => {
                *self = Self::AfterEscape;
                plain(KeyCode::Esc)
            }
            (Self::AfterEscape, KeyCode::Char('[' | 'O'))
            | (Self::InSequence, KeyCode::Char('0'..='9' | ';')) => {
                *self = Self::InSequence;
                Vec::new()
            }
            (Self::InSequence, KeyCode::Char('A')) => plain(KeyCode::Up),
            (Self::InSequence, KeyCode::Char('B')) => plain(KeyCode::Down),
            (Self::InSequence, KeyCode::Char('C')) => plain(KeyCode::Right),
            (Self::InSequence, KeyCode::Char('D')) => plain(KeyCode::Left),
            (_, code) => plain(code),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(typed: &str) -> Vec<Key> {
        let mut decoder = KeyDecoder::default();
        let code = |c| if c == '\x1b' { KeyCode::Esc } else { KeyCode::Char(c) };
        typed.chars().flat_map(|c| decoder.keys(code(c).into())).collect()
    }

    #[test]
    fn a_split_sequence_is_put_together_again() {
        let plain = |codes: &[KeyCode]| codes.iter().copied().map(Key::Plain).collect::<Vec<_>>();
        assert_eq!(decoded("\x1b[B5"), plain(&[KeyCode::Esc, KeyCode::Down, KeyCode::Char('5')]));
        assert_eq!(decoded("\x1b[5~"), plain(&[KeyCode::Esc, KeyCode::Char('~')]));
    }

    #[test]
    fn a_release_is_no_key() {
        let release =
            KeyEvent::new_with_kind(KeyCode::Char('q'), KeyModifiers::NONE, KeyEventKind::Release);
        assert_eq!(KeyDecoder::default().keys(release), []);
    }
}
