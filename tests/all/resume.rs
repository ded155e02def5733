//! A dropped link loses nothing.

use rustix::process::Signal;

use crate::dashboard::{DOWN, finish, paused};
use crate::pty::{Terminal, eventually};
use crate::support::*;

fn saved_runs(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("state/pursuit")).into_iter().flatten().flatten();
    entries
        .map(|entry| entry.path().to_str().unwrap().to_owned())
        .filter(|path| path.ends_with(".json"))
        .collect()
}

/// Compares the folder `resumed` with a run that had `+` pressed at step 3 and was never cut.
pub fn assert_resumed_like_uncut(folder: &Folder) {
    let mut uncut = paused(folder, "--out uncut");
    uncut.press("+");
    finish(&mut uncut);
    assert_eq!(
        timeless(folder.json("resumed/result.json")),
        timeless(folder.json("uncut/result.json"))
    );
    assert_eq!(folder.read("resumed/trace.csv"), folder.read("uncut/trace.csv"));
}

#[test]
fn after_a_hangup_the_run_resumes_and_ends_as_it_would_have() {
    let folder = Folder::new();
    let mut terminal = paused(&folder, "--out resumed");
    terminal.press(&format!("+..{DOWN}{DOWN}{DOWN}+"));
    terminal.expect("paused at step 5/");
    terminal.expect("* waits for r");
    terminal.hang_up();
    assert_eq!(terminal.status(), 129);

    let mut resumed = Terminal::open(&folder, "--resume");
    resumed.expect("paused at step 5/");
    resumed.expect("* waits for r");
    finish(&mut resumed);
    assert_resumed_like_uncut(&folder);
}

#[test]
#[cfg(target_os = "linux")]
fn a_hangup_that_sends_no_signal_is_noticed_too() {
    let folder = Folder::new();
    // In a session of its own, the terminal is not the program's controlling one.
    let script = format!("setsid --wait sh -c '{PURSUIT} {SMALL}; echo $? > status'");
    let mut terminal = Terminal::program(&folder, &["sh", "-c", &script], &[]);
    terminal.expect("running");
    terminal.hang_up();
    eventually("exit", || {
        std::fs::read_to_string(folder.path("status")).ok().filter(|status| status == "129\n")
    });
    assert_eq!(saved_runs(&folder).len(), 1);
}

#[test]
fn saved_findings_show_before_the_data_is_read_and_changed_data_is_refused() {
    let (folder, mut rows) = (Folder::new(), planted(200, 3));
    folder.write("x.csv", to_csv(&rows));
    let mut terminal = Terminal::open(&folder, "x.csv --set stop_at=45");
    terminal.expect("20 rows (10.0%)");
    terminal.signal(Signal::TERM);
    assert_eq!(terminal.status(), 143);

    // As a pipe, the file holds the replay back until it is written.
    std::fs::remove_file(folder.path("x.csv")).unwrap();
    assert!(
        std::process::Command::new("mkfifo").arg(folder.path("x.csv")).status().unwrap().success()
    );
    let mut resumed = Terminal::open(&folder, "--resume");
    resumed.expect("20 rows (10.0%)");
    rows[150][2] += 0.001;
    folder.write("x.csv", to_csv(&rows));
    assert_eq!(resumed.status(), 2);
    assert!(resumed.is_restored() && resumed.screen().contents().contains("x.csv has changed"));
}

#[test]
fn two_dashboards_keep_a_saved_run_each() {
    let folder = Folder::new();
    let mut terminals = ["--seed 11", "--seed 12"].map(|seed| paused(&folder, seed));
    terminals.iter().for_each(|terminal| terminal.signal(Signal::HUP));
    terminals.iter_mut().for_each(|terminal| assert_eq!(terminal.status(), 129));
    let mut seeds: Vec<_> = saved_runs(&folder)
        .iter()
        .map(|run| folder.run(&format!("--resume {run}"))["seed"].as_u64())
        .collect();
    seeds.sort();
    assert_eq!(seeds, [Some(11), Some(12)]);
}

#[test]
fn with_nothing_to_resume_it_says_so() {
    let folder = Folder::new();
    folder.refuses("--resume", &["no saved run"]);
    folder.write("state/pursuit/run-1.json", "{\"format\": 1, \"tit");
    folder.refuses("--resume", &["run-1.json", "not a saved run"]);
    folder.write("state/pursuit/run-1.json", "{\"format\": 99}");
    folder.refuses("--resume", &["upgrade"]);
}
