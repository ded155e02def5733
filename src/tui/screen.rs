//! Takes over the terminal, draws on a thread of its own, and restores the terminal on every exit.
//!
//! On a stalled link a write blocks. Only the drawing thread ever writes, so keys, signals and the
//! search go on. When the link returns, the newest state is drawn and the older ones are skipped.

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

/// The size that is assumed if neither the terminal nor the environment gives one.
const DEFAULT_WIDTH: u16 = 80;
const DEFAULT_HEIGHT: u16 = 24;
/// A larger terminal is only partly used, which limits the memory that a frame takes.
const MAX_WIDTH: u16 = 1000;
const MAX_HEIGHT: u16 = 500;

/// Everything that a frame is drawn from.
pub trait Scene: Send + 'static {
    /// Counts the events that must be answered at once, such as keys. A scene whose count differs
    /// from the previous scene's is drawn without waiting for the link.
    fn prompts(&self) -> usize;

    fn draw(&self, theme: Theme, frame: &mut Buffer);
}

/// A request to the drawing thread.
enum ScreenCommand {
    /// Switch to the alternate screen if need be, and draw all of it.
    Enter,
    /// Restore the terminal, and then send a message on this channel.
    Leave(Sender<()>),
}

/// The handle by which the main thread controls the drawing thread.
pub struct Screen {
    scenes: Latest<Box<dyn Scene>>,
    commands: Sender<ScreenCommand>,
    is_entered: bool,
    /// Receives an error for each panic in the drawing thread.
    pub faults: Receiver<Error>,
}

impl Screen {
    /// Starts the drawing thread, and takes over the terminal.
    pub fn open(theme: Theme) -> io::Result<Self> {
        // `Stdout` is avoided, because a blocked write would hold its lock while the process exits.
        let out = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let (scenes, scene_receiver) = latest::channel();
        let (commands, command_receiver) = unbounded();
        let (fault_sender, faults) = unbounded();
        let mut painter = Painter {
            out,
            theme,
            scene: None,
            shown: None,
            is_entered: false,
            needs_frame: false,
            pacer: FramePacer::new(),
        };
        std::thread::Builder::new().name("draw".into()).spawn(move || {
            // The thread outlives a panic, because it still has to restore the terminal.
            while let Err(error) = contained(|| painter.run(&scene_receiver, &command_receiver)) {
                painter.needs_frame = false;
                let _ = fault_sender.send(error);
            }
        })?;
        let mut screen = Self { scenes, commands, is_entered: false, faults };
        screen.enter()?;
        Ok(screen)
    }

    /// Has the scene drawn. It replaces any scene that is still waiting.
    pub fn show(&self, scene: impl Scene) {
        self.scenes.send(Box::new(scene));
    }

    /// Takes the terminal, or takes it again after another program had it, and paints all of it.
    pub fn enter(&mut self) -> io::Result<()> {
        // A shell may have reset raw mode, while crossterm believes that it is still on.
        terminal::disable_raw_mode()?;
        terminal::enable_raw_mode()?;
        self.is_entered = true;
        self.repaint();
        Ok(())
    }

    /// Draws the whole screen again, at the terminal's current size.
    pub fn repaint(&self) {
        let _ = self.commands.send(ScreenCommand::Enter);
    }

    /// Restores the terminal, unless that is done already. On a stalled link this waits until
    /// `give_up` has a message or is closed. Errors are ignored, since the terminal may be gone.
    pub fn leave<T>(&mut self, give_up: &Receiver<T>) {
        if !self.is_entered {
            return;
        }
        self.is_entered = false;
        let (confirm, restored) = bounded(1);
        let _ = self.commands.send(ScreenCommand::Leave(confirm));
        select_biased! {
            recv(restored) -> _ => {},
            recv(give_up) -> _ => {},
        }
        let _ = terminal::disable_raw_mode();
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.leave(&after(Duration::from_secs(2)));
    }
}

/// The state of the drawing thread.
struct Painter {
    out: File,
    theme: Theme,
    /// The newest scene.
    scene: Option<Box<dyn Scene>>,
    /// The frame that is on the terminal, if that is known.
    shown: Option<Buffer>,
    is_entered: bool,
    /// Whether anything has changed since the last frame.
    needs_frame: bool,
    pacer: FramePacer,
}

impl Painter {
    /// Draws until the `Screen` is dropped. The thread sleeps whenever there is nothing to do, so
    /// an idle dashboard uses no processor time.
    fn run(
        &mut self,
        scenes: &Receiver<Box<dyn Scene>>,
        commands: &Receiver<ScreenCommand>,
    ) -> Result<()> {
        let mut is_urgent = false;
        loop {
            let timer = self.next_frame(is_urgent).map_or_else(never, at);
            select_biased! {
                recv(commands) -> command => {
                    let Ok(command) = command else { return Ok(()) };
                    self.execute(command);
                    is_urgent = true;
                },
                recv(scenes) -> scene => if let Ok(scene) = scene {
                    let previous = self.scene.as_ref();
                    is_urgent |= previous.is_none_or(|old| old.prompts() != scene.prompts());
                    self.scene = Some(scene);
                    self.needs_frame = true;
                },
                recv(timer) -> _ => {},
            }
            if self.next_frame(is_urgent).is_some_and(|due| Instant::now() >= due) {
                self.draw();
                is_urgent = false;
            }
        }
    }

    /// When the next frame is due, if one is needed.
    fn next_frame(&self, is_urgent: bool) -> Option<Instant> {
        (self.needs_frame && self.is_entered).then(|| self.pacer.next_frame(is_urgent))
    }

    fn execute(&mut self, command: ScreenCommand) {
        let mut bytes = Vec::new();
        let _ = match command {
            ScreenCommand::Enter if self.is_entered => queue!(bytes, cursor::Hide),
            ScreenCommand::Enter => {
                queue!(bytes, EnterAlternateScreen, cursor::Hide, EnableBracketedPaste)
            }
            ScreenCommand::Leave(_) => {
                queue!(bytes, DisableBracketedPaste, LeaveAlternateScreen, cursor::Show)
            }
        };
        let _ = self.out.write_all(&bytes);
        self.is_entered = matches!(command, ScreenCommand::Enter);
        self.shown = None;
        self.needs_frame = true;
        if let ScreenCommand::Leave(confirm) = command {
            let _ = confirm.send(());
        }
    }

    fn draw(&mut self) {
        self.needs_frame = false;
        let Some(scene) = &self.scene else { return };
        let (width, height) = window_size(&self.out);
        let area = Rect::new(0, 0, width.min(MAX_WIDTH), height.min(MAX_HEIGHT));
        let mut frame = Buffer::empty(area);
        scene.draw(self.theme, &mut frame);
        // A single write keeps the frame from arriving in pieces. If it fails, the terminal has
        // hung up, which the main thread notices for itself.
        let output = paint::difference(self.shown.as_ref(), &frame);
        let _ = self.out.write_all(output.as_bytes());
        self.pacer.record_frame(output.len());
        self.shown = Some(frame);
    }
}

/// The terminal's width and height. It is asked for every frame, so a size that is set later is
/// taken up.
///
/// A terminal whose size was never set reports 0, as serial lines and some uses of `ssh -t` and
/// `docker run -t` do. The size then comes from `COLUMNS` and `LINES`, or else is the default.
fn window_size(terminal: &File) -> (u16, u16) {
    if let Ok(size) = rustix::termios::tcgetwinsize(terminal)
        && size.ws_col > 0
        && size.ws_row > 0
    {
        return (size.ws_col, size.ws_row);
    }
    let width = length_from_environment("COLUMNS").unwrap_or(DEFAULT_WIDTH);
    let height = length_from_environment("LINES").unwrap_or(DEFAULT_HEIGHT);
    (width, height)
}

/// The variable's value, if that is a positive number.
fn length_from_environment(variable: &str) -> Option<u16> {
    let length: u16 = std::env::var(variable).ok()?.trim().parse().ok()?;
    (length > 0).then_some(length)
}

/// Spaces the frames according to their size, so that a slow link keeps up.
struct FramePacer {
    last_frame: Instant,
    /// When a link of the assumed speed will have carried all that was written.
    link_idle: Instant,
}

impl FramePacer {
    /// The speed of the slowest link that is catered for. More would give smoother charts.
    const BYTES_PER_SECOND: f64 = 14_000.0;
    /// A frame may be written this long before the link is idle, so small frames never wait.
    const HEAD_START: Duration = Duration::from_millis(150);
    /// Urgent frames do not wait for the link. The backlog that they build up is counted only up
    /// to this, so that a burst of keys does not freeze the screen afterwards.
    const MAX_BACKLOG: Duration = Duration::from_secs(1);
    /// The least time between two frames.
    const INTERVAL: Duration = Duration::from_millis(50);
    const URGENT_INTERVAL: Duration = Duration::from_millis(10);

    fn new() -> Self {
        Self { last_frame: Instant::now(), link_idle: Instant::now() }
    }

    fn record_frame(&mut self, bytes: usize) {
        let now = Instant::now();
        let transfer_time = Duration::from_secs_f64(bytes as f64 / Self::BYTES_PER_SECOND);
        let backlog = self.link_idle.saturating_duration_since(now) + transfer_time;
        self.link_idle = now + backlog.min(Self::MAX_BACKLOG);
        self.last_frame = now;
    }

    /// The earliest time for the next frame.
    fn next_frame(&self, is_urgent: bool) -> Instant {
        if is_urgent {
            self.last_frame + Self::URGENT_INTERVAL
        } else {
            (self.last_frame + Self::INTERVAL).max(self.link_idle - Self::HEAD_START)
        }
    }
}
