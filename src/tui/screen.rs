//! Owns the terminal: enters it, draws on a thread of its own, and restores it on every way out.
//!
//! On a stalled link a write blocks. Only the drawing thread ever writes, so keys, signals and the
//! search go on, and the next frame drawn is of the present.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, after, at, bounded, never, select_biased, unbounded};
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, queue};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::paint;
use super::theme::Theme;
use crate::error::{Error, Result};
use crate::exec::latest::{self, Latest};
use crate::exec::panics::contained;

/// All that a frame is drawn from.
pub trait Scene: Send + 'static {
    /// A count of the events that deserve a frame at once, such as keys.
    fn prompts(&self) -> usize;

    fn draw(&self, theme: Theme, frame: &mut Buffer);
}

enum Order {
    Enter,
    /// Answers once the terminal is as it was.
    Leave(Sender<()>),
}

pub struct Screen {
    states: Latest<Box<dyn Scene>>,
    orders: Sender<Order>,
    entered: bool,
    /// A panic while drawing.
    pub faults: Receiver<Error>,
}

impl Screen {
    pub fn open(theme: Theme) -> io::Result<Self> {
        // Not `Stdout`, whose lock a blocked write would hold while the process tries to exit.
        let out = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let ((states, newest), (orders, inbox), (fault, faults)) =
            (latest::channel(), unbounded(), unbounded());
        let mut painter = Painter {
            out,
            theme,
            state: None,
            shown: None,
            entered: false,
            stale: false,
            budget: Budget::new(),
        };
        std::thread::Builder::new().name("draw".into()).spawn(move || {
            while let Err(error) = contained(|| painter.serve(&newest, &inbox)) {
                painter.stale = false;
                let _ = fault.send(error);
            }
        })?;
        let mut screen = Self { states, orders, entered: false, faults };
        screen.enter()?;
        Ok(screen)
    }

    pub fn show(&self, state: impl Scene) {
        self.states.send(Box::new(state));
    }

    /// Takes the terminal, or takes it again after another program had it, and paints all of it.
    pub fn enter(&mut self) -> io::Result<()> {
        // crossterm believes raw mode to be on still, though a shell may have reset it.
        terminal::disable_raw_mode()?;
        terminal::enable_raw_mode()?;
        self.entered = true;
        self.repaint();
        Ok(())
    }

    pub fn repaint(&self) {
        let _ = self.orders.send(Order::Enter);
    }

    /// Restores the terminal, once. On a stalled link it waits until `give_up` yields. Errors are
    /// ignored, since the terminal may be gone.
    pub fn leave<T>(&mut self, give_up: &Receiver<T>) {
        if std::mem::take(&mut self.entered) {
            let (done, restored) = bounded(1);
            let _ = self.orders.send(Order::Leave(done));
            select_biased! { recv(restored) -> _ => {}, recv(give_up) -> _ => {} }
            let _ = terminal::disable_raw_mode();
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.leave(&after(Duration::from_secs(2)));
    }
}

struct Painter {
    out: File,
    theme: Theme,
    state: Option<Box<dyn Scene>>,
    shown: Option<Buffer>,
    entered: bool,
    /// Whether the state has changed since it was drawn.
    stale: bool,
    budget: Budget,
}

impl Painter {
    /// Sleeps until there is something to do, so an idle dashboard uses no processor.
    fn serve(&mut self, states: &Receiver<Box<dyn Scene>>, orders: &Receiver<Order>) -> Result<()> {
        let mut answers_a_key = false;
        loop {
            let due = if self.stale && self.entered {
                at(self.budget.next_frame(answers_a_key))
            } else {
                never()
            };
            select_biased! {
                recv(orders) -> order => match order {
                    Ok(order) => {
                        self.obey(order);
                        answers_a_key = true;
                    }
                    Err(_) => return Ok(()),
                },
                recv(states) -> state => if let Ok(state) = state {
                    answers_a_key |= self.state.as_ref().is_none_or(|old| old.prompts() != state.prompts());
                    (self.state, self.stale) = (Some(state), true);
                },
                recv(due) -> _ => {},
            }
            if self.stale && self.entered && Instant::now() >= self.budget.next_frame(answers_a_key)
            {
                self.draw();
                answers_a_key = false;
            }
        }
    }

    fn obey(&mut self, order: Order) {
        let mut bytes = Vec::new();
        let _ = match order {
            Order::Enter if self.entered => queue!(bytes, cursor::Hide),
            Order::Enter => queue!(bytes, EnterAlternateScreen, cursor::Hide, EnableBracketedPaste),
            Order::Leave(_) => {
                queue!(bytes, DisableBracketedPaste, LeaveAlternateScreen, cursor::Show)
            }
        };
        let _ = self.out.write_all(&bytes);
        (self.entered, self.shown, self.stale) = (matches!(order, Order::Enter), None, true);
        if let Order::Leave(done) = order {
            let _ = done.send(());
        }
    }

    fn draw(&mut self) {
        self.stale = false;
        let Some(state) = &self.state else { return };
        let size = rustix::termios::tcgetwinsize(&self.out)
            .map_or((0, 0), |size| (size.ws_col, size.ws_row));
        let mut frame = Buffer::empty(Rect::new(0, 0, size.0.min(1000), size.1.min(500)));
        state.draw(self.theme, &mut frame);
        // One write, so that a frame does not arrive in pieces. A hangup is noticed elsewhere.
        let bytes = paint::difference(self.shown.as_ref(), &frame);
        let _ = self.out.write_all(bytes.as_bytes());
        self.budget.spend(bytes.len());
        self.shown = Some(frame);
    }
}

/// Spaces the frames by their size, so that a slow link keeps up.
struct Budget {
    last_frame: Instant,
    /// When the bytes written so far will have passed, at the allowed rate.
    clear: Instant,
}

impl Budget {
    const BYTES_A_SECOND: f64 = 14_000.0;
    const HEAD_START: Duration = Duration::from_millis(150);

    fn new() -> Self {
        Self { last_frame: Instant::now(), clear: Instant::now() }
    }

    fn spend(&mut self, bytes: usize) {
        self.last_frame = Instant::now();
        let debt = self.clear.saturating_duration_since(self.last_frame)
            + Duration::from_secs_f64(bytes as f64 / Self::BYTES_A_SECOND);
        // Keys jump the queue; a burst of them must not freeze the screen afterwards.
        self.clear = self.last_frame + debt.min(Duration::from_secs(1));
    }

    fn next_frame(&self, answers_a_key: bool) -> Instant {
        match answers_a_key {
            true => self.last_frame + Duration::from_millis(10),
            false => {
                (self.last_frame + Duration::from_millis(50)).max(self.clear - Self::HEAD_START)
            }
        }
    }
}
