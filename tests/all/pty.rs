//! A real pseudo-terminal, and an emulator that shows what a user would see on it.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize, native_pty_system};
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Folder, PURSUIT};

/// Only a hang takes this long; nothing here measures speed.
const PATIENCE: Duration = Duration::from_secs(60);

/// Output is taken only while a method of this type waits, so the link is stalled in between.
pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    link: Option<Link>,
    emulator: vt100::Parser,
    pub written: Vec<u8>,
}

struct Link {
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
}

/// The emulator needs some room even when the pty has none.
fn cells(count: u16) -> std::num::NonZeroU16 {
    count.max(2).try_into().unwrap()
}

/// Polls until `done` gives something.
#[track_caller]
pub fn eventually<T>(what: &str, mut done: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(value) = done() {
            return value;
        }
        assert!(began.elapsed() < PATIENCE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The exit status as a shell gives it, which is 128 + N after death by signal N. A program that
/// merely exits with such a status would not stop a shell's loop, so that fails the test.
#[track_caller]
fn shell_status(status: &ExitStatus) -> u32 {
    let Some(name) = status.signal() else {
        assert!(status.exit_code() <= 128, "{status}, in place of death by the signal");
        return status.exit_code();
    };
    let known = [("Hangup", 1), ("Interrupt", 2), ("Quit", 3), ("Killed", 9), ("Terminated", 15)];
    let signal = known.into_iter().find(|(known, _)| name.starts_with(known));
    128 + signal.unwrap_or_else(|| panic!("{status}")).1
}

impl Terminal {
    /// `pursuit ARGS` at 80 × 24.
    pub fn open(folder: &Folder, args: &str) -> Self {
        Self::with(folder, args, &[])
    }

    pub fn with(folder: &Folder, args: &str, environment: &[(&str, &str)]) -> Self {
        Self::program(
            folder,
            &[PURSUIT].into_iter().chain(args.split_whitespace()).collect::<Vec<_>>(),
            environment,
        )
    }

    pub fn program(folder: &Folder, argv: &[&str], environment: &[(&str, &str)]) -> Self {
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::from_argv(argv.iter().map(Into::into).collect());
        command.cwd(folder.path(""));
        command.env("XDG_STATE_HOME", folder.path("state"));
        command.env("XDG_CONFIG_HOME", folder.path("config"));
        command.env("TERM", "xterm");
        command.env_remove("NO_COLOR");
        environment.iter().for_each(|(name, value)| command.env(name, value));
        let child = pair.slave.spawn_command(command).unwrap();

        let (mut reader, (sender, output)) =
            (pair.master.try_clone_reader().unwrap(), sync_channel(0));
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while reader
                .read(&mut buffer)
                .is_ok_and(|len| len > 0 && sender.send(buffer[..len].to_vec()).is_ok())
            {
            }
        });
        let link = Link { keys: pair.master.take_writer().unwrap(), master: pair.master, output };
        Self {
            child,
            link: Some(link),
            emulator: vt100::Parser::new(cells(24), cells(80), 0),
            written: Vec::new(),
        }
    }

    fn link(&mut self) -> &mut Link {
        self.link.as_mut().expect("the link is up")
    }

    pub fn press(&mut self, keys: &str) {
        self.link().keys.write_all(keys.as_bytes()).unwrap();
    }

    /// Takes output until there has been none for `quiet`. Returns how many bytes came.
    pub fn drain(&mut self, quiet: Duration) -> usize {
        let before = self.written.len();
        while let Some(bytes) =
            self.link.as_ref().and_then(|link| link.output.recv_timeout(quiet).ok())
        {
            self.emulator.process(&bytes);
            self.written.extend(bytes);
        }
        self.written.len() - before
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.emulator.screen()
    }

    pub fn text(&self) -> String {
        self.screen().rows(0, self.screen().size().1.get()).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, done: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        while !done(self) {
            assert!(began.elapsed() < PATIENCE, "never shown: {what}\n{}", self.text());
            self.drain(Duration::from_millis(5));
        }
    }

    #[track_caller]
    pub fn expect(&mut self, text: &str) {
        self.until(text, |terminal| terminal.text().contains(text));
    }

    pub fn resize(&mut self, cols: u16, rows: u16) {
        self.link().master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self.emulator.screen_mut().set_size(cells(rows), cells(cols));
    }

    /// Closes our side, as a dropped connection does.
    pub fn hang_up(&mut self) {
        // The reading thread holds the pty open until something is written to it.
        self.drain(Duration::from_millis(5));
        self.press("\x0c");
        self.link = None;
    }

    pub fn pid(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.pid() as i32).unwrap(), signal).unwrap();
    }

    /// The exit status, with the link left stalled.
    #[track_caller]
    pub fn status_unread(&mut self) -> u32 {
        shell_status(&eventually("exit", || self.child.try_wait().unwrap()))
    }

    #[track_caller]
    pub fn status(&mut self) -> u32 {
        let status = eventually("exit", || {
            self.drain(Duration::from_millis(5));
            self.child.try_wait().unwrap()
        });
        self.drain(Duration::from_millis(200));
        shell_status(&status)
    }

    pub fn is_restored(&self) -> bool {
        let modes =
            format!("{:?}", self.link.as_ref().unwrap().master.get_termios().unwrap().local_flags);
        let screen = self.screen();
        modes.contains("ICANON")
            && !screen.alternate_screen()
            && !screen.hide_cursor()
            && !screen.bracketed_paste()
    }

    #[track_caller]
    pub fn quit(&mut self) {
        self.press("q");
        assert_eq!(self.status(), 0, "{}", self.text());
        assert!(self.is_restored());
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            self.signal(Signal::KILL);
            let _ = self.child.wait();
        }
    }
}
