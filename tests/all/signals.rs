//! A command with no screen removes its unfinished files on a signal, and dies by that signal.

use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::pty::eventually;
use crate::support::*;

const SIGNALS: [Signal; 3] = [Signal::INT, Signal::TERM, Signal::HUP];

fn spawn(mut command: Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn send(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

#[track_caller]
fn assert_dies_by(mut child: Child, signal: Signal) {
    send(&child, signal);
    assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
}

fn has_hidden_entry(folder: &Path) -> bool {
    let mut entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().to_string_lossy().starts_with(".pursuit"))
}

/// Starts `args`, and sends the signal as soon as something hidden is in `out`. Returns whether the
/// program died by it; it may have finished first.
fn interrupt_while_writing(folder: &Folder, args: &str, out: &str, signal: Signal) -> bool {
    let mut child = spawn(folder.command(args));
    while !has_hidden_entry(&folder.path(out)) {
        if let Some(status) = child.try_wait().unwrap() {
            assert!(status.success(), "{args}");
            return false;
        }
        std::thread::yield_now();
    }
    send(&child, signal);
    let status = child.wait().unwrap();
    assert!(status.success() || status.signal() == Some(signal.as_raw()), "{args}: {status}");
    assert!(!has_hidden_entry(&folder.path(out)), "{args}");
    !status.success()
}

/// More than a pipe holds, so once this returns the program is reading.
fn fill_input(child: &mut Child) {
    child.stdin.as_mut().unwrap().write_all(&vec![b'1'; 1 << 20]).unwrap();
}

#[test]
fn a_run_dies_by_the_signal_even_if_its_input_ends_at_the_same_time() {
    let folder = Folder::new();
    for signal in SIGNALS {
        let mut child = spawn(folder.command("run - --out out"));
        fill_input(&mut child);
        // Waiting for the child also closes its input.
        assert_dies_by(child, signal);
        assert!(!folder.path("out").exists());
    }
}

#[test]
fn a_signal_that_the_caller_ignores_stays_ignored() {
    let mut shell = Command::new("sh");
    shell.args(["-c", "trap '' HUP; exec \"$0\" run -", PURSUIT]);
    let mut child = spawn(shell);
    fill_input(&mut child);
    send(&child, Signal::HUP);
    fill_input(&mut child);
    assert_dies_by(child, Signal::TERM);
}

#[test]
fn generate_and_apply_leave_no_partial_file_and_no_empty_folder() {
    let folder = Folder::new();
    let generate = "generate --set data.dims=4 --set data.rows=50000 --out";
    folder.succeeds(&format!("{generate} x.csv"));
    folder.succeeds("generate --set data.dims=4 --set data.rows=99 --out few.csv");
    folder.succeeds("run few.csv --method pca --out result");
    for command in [generate, "apply result x.csv --out"] {
        for signal in SIGNALS {
            eventually("a signal before the file is complete", || {
                let _ = std::fs::remove_dir_all(folder.path("new"));
                let args = format!("{command} new/inner/y.csv");
                let died = interrupt_while_writing(&folder, &args, "new/inner", signal);
                (died && !folder.path("new/inner/y.csv").exists()).then_some(())
            });
            assert!(!folder.path("new").exists(), "{command}");
        }
    }
}

#[test]
fn a_result_folder_is_whole_or_absent() {
    let folder = Folder::new();
    let args = "run --method pca --set data.dims=6 --set data.rows=4000 --out out";
    for signal in SIGNALS {
        eventually("a signal before the result is complete", || {
            let _ = std::fs::remove_dir_all(folder.path("out"));
            interrupt_while_writing(&folder, args, "out", signal);
            let is_absent = !folder.path("out").exists();
            assert!(is_absent || folder.path("out/result.json").exists());
            is_absent.then_some(())
        });
    }

    folder.succeeds(args);
    interrupt_while_writing(&folder, args, "out", Signal::INT);
    for name in ["result.json", "scores.csv", "report.html", "plots"] {
        assert!(folder.path("out").join(name).exists(), "{name}");
    }
}

#[test]
fn a_sweep_dies_by_the_signal_and_leaves_no_partial_table() {
    let folder = Folder::new();
    let args = "sweep --method pca --set data.dims=3 --set data.rows=20 --set findings.test=false";
    let child = spawn(folder.command(&format!("{args} --set sweep.trials=1000000 --out long")));
    eventually("the journal", || folder.path("long/journal").exists().then_some(()));
    assert_dies_by(child, Signal::INT);

    folder.succeeds(&format!("{args} --set sweep.trials=200 --out out"));
    eventually("a signal while the tables are written", || {
        interrupt_while_writing(&folder, "sweep --out out", "out", Signal::TERM).then_some(())
    });
    assert!(!has_hidden_entry(&folder.path("out/plots")));
    assert_eq!(folder.csv("out/results.csv").len(), 1 + 200);
}
