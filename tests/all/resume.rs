//! A dropped link loses nothing, and nor does a new version.

use rustix::process::Signal;
use serde_json::Value;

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

const OLD_VERSION: &str = "0.0.9";
const SAVED_FILE: &str = "state/pursuit/run-1.json";
const NOT_REACHED: &str = "would not reach these findings";

/// Searches `x.csv` in a dashboard until `shown` appears, and returns the run that Ctrl-C saves.
fn saved_run(folder: &Folder, args: &str, shown: &str) -> Value {
    folder.write("x.csv", to_csv(&planted(200, 3)));
    let mut terminal = Terminal::open(folder, &format!("x.csv {args}"));
    terminal.press("f");
    terminal.expect(shown);
    terminal.press("\x03");
    assert_eq!(terminal.status(), 130);
    take_saved_run(folder)
}

/// Reads and removes the only saved run.
fn take_saved_run(folder: &Folder) -> Value {
    let [file] = &saved_runs(folder)[..] else { panic!("there is not exactly one saved run") };
    let run = folder.json(file);
    std::fs::remove_file(file).unwrap();
    run
}

/// Stands in for a version with another algorithm, whose first finding has only the 7 most extreme
/// rows. Saves the run, and returns its result.
fn save_as_other_algorithm(folder: &Folder, mut run: Value) -> Value {
    let report = &mut run["reached"]["report"];
    report["version"] = OLD_VERSION.into();
    let finding = &mut report["methods"][0]["findings"][0];
    let mut scores = scores(finding, &planted(200, 3));
    scores.sort_by(|a, b| b.total_cmp(a));
    finding["lower"] = Value::Null;
    finding["upper"] = ((scores[6] + scores[7]) / 2.0).into();
    finding["size"] = 7.into();
    let result = report.clone();
    folder.write(SAVED_FILE, run.to_string());
    result
}

#[track_caller]
fn assert_is_stored_result(result: &Value, stored: &Value) {
    for key in ["version", "methods", "outlier_scorer", "data_hash", "columns"] {
        assert_eq!(result[key], stored[key], "{key}");
    }
    let codes = warning_codes(result);
    assert_eq!(codes.iter().filter(|&&code| code == "other-version").count(), 1);
}

#[test]
fn findings_that_this_version_would_not_reach_stay_until_r_is_pressed() {
    let folder = Folder::new();
    let stored = save_as_other_algorithm(&folder, saved_run(&folder, "", "finished after"));
    assert!(stored["outlier_scorer"].is_object());

    let mut terminal = Terminal::open(&folder, "--resume --out kept");
    terminal.expect(NOT_REACHED);
    terminal.expect("as saved by 0.0.9");
    terminal.expect("7 rows (3.5%)");
    terminal.press("+");
    terminal.expect("waits for r, which searches again");
    terminal.press("e\t");
    terminal.expect("score");
    terminal.press("+");
    terminal.expect("saved findings keep their bounds");
    terminal.press("es");
    terminal.expect("saved in kept");
    assert_is_stored_result(&folder.json("kept/result.json"), &stored);
    assert_eq!(folder.csv("kept/findings/auto_1_members.csv").len(), 1 + 7);
    terminal.press("r");
    terminal.expect("finished after");
    terminal.expect("20 rows (10.0%)");
    terminal.quit();
}

#[test]
fn run_gives_the_stored_findings_and_their_preset_warns() {
    let folder = Folder::new();
    let stored = save_as_other_algorithm(&folder, saved_run(&folder, "", "finished after"));
    let output = folder.succeeds("run --resume --out kept");
    assert!(text(&output.stderr).contains("warning: these are the findings that pursuit 0.0.9"));
    assert_is_stored_result(&folder.json("kept/result.json"), &stored);
    assert_is_stored_result(&folder.run("--resume"), &stored);
    folder.succeeds("apply kept x.csv --out applied.csv");
    assert_eq!(folder.read("applied.csv"), folder.read("kept/scores.csv"));

    let output = folder.succeeds("run kept/preset.toml --out again");
    for part in ["pursuit 0.0.9", "may find other results", "`pursuit apply kept DATA`"] {
        assert!(text(&output.stderr).contains(part), "{part}");
    }
    assert_eq!(best(&folder.json("again/result.json"))["size"], 20);
    assert!(!warning_codes(&folder.run("again/preset.toml")).contains(&"other-version"));
    let mut terminal = Terminal::open(&folder, "--preset kept/preset.toml");
    terminal.expect("this preset's result is of pursuit 0.0.9");
}

#[test]
fn an_unfinished_run_that_differs_stays_and_is_saved_again_whole() {
    let folder = Folder::new();
    let run = saved_run(&folder, "--method relu2 --set stop_at=3", "paused at step 3/");
    let stored = save_as_other_algorithm(&folder, run);
    let mut terminal = Terminal::open(&folder, "--resume");
    terminal.expect("as saved by 0.0.9 at step 3/");
    terminal.press(" ");
    terminal.expect("cannot go on here");
    std::fs::remove_file(folder.path(SAVED_FILE)).unwrap();
    terminal.signal(Signal::TERM);
    assert_eq!(terminal.status(), 143);
    let again = take_saved_run(&folder);
    // The findings of an unfinished run are saved unexplained, and gain explanations from the rows.
    let mut result = again["reached"]["report"].clone();
    for finding in result["methods"][0]["findings"].as_array_mut().unwrap() {
        finding["explanation"] = Value::Null;
    }
    assert_is_stored_result(&result, &stored);
    folder.write(SAVED_FILE, again.to_string());
    assert_eq!(best(&folder.run("--resume"))["size"], 7);
}

#[test]
fn another_version_that_found_the_same_resumes_quietly() {
    let folder = Folder::new();
    let mut run = saved_run(&folder, "", "finished after");
    let report = &mut run["reached"]["report"];
    report["version"] = OLD_VERSION.into();
    report["methods"][0]["stop"] = "converged".into();
    let offset = &mut report["methods"][0]["findings"][0]["offset"];
    *offset = (offset.as_f64().unwrap() + 1e-6).into();
    folder.write(SAVED_FILE, run.to_string());
    let result = folder.run("--resume");
    assert_eq!(result["version"], env!("CARGO_PKG_VERSION"));
    assert!(!warning_codes(&result).contains(&"other-version"));
}

#[test]
fn a_run_that_is_cut_at_full_speed_resumes_quietly() {
    let folder = Folder::new();
    let args = "--method relu2,kmeans --set ascent.steps=100000 --set ascent.shortcuts=false";
    let run = saved_run(&folder, args, "/s");
    folder.write(SAVED_FILE, run.to_string());
    assert!(!warning_codes(&folder.run("--resume")).contains(&"other-version"));
}

#[test]
fn another_versions_findings_are_shown_even_if_the_data_has_changed() {
    let folder = Folder::new();
    let stored = save_as_other_algorithm(&folder, saved_run(&folder, "", "finished after"));
    folder.write("x.csv", to_csv(&planted(300, 3)));
    let result = folder.run("--resume");
    assert_is_stored_result(&result, &stored);
    assert!(warning(&result, "other-version").contains("x.csv has changed"));
    folder.refuses("run --resume --out kept", &["nothing was saved"]);

    let mut terminal = Terminal::open(&folder, "--resume");
    terminal.expect("have changed or gone");
    terminal.expect("7 rows (3.5%)");
    terminal.press("r");
    terminal.expect("300 × 3");
}

#[test]
fn runs_that_version_0_1_0_saved_keep_their_members_and_can_be_exported() {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.1.0");
    for name in ["saved-auto.json", "saved-dug.json"] {
        let folder = Folder::new();
        let saved = std::fs::read_to_string(format!("{fixtures}/{name}")).unwrap();
        folder.write(SAVED_FILE, saved.replace("/tmp/fixture", fixtures));
        folder.succeeds("run --resume --out kept");
        let sizes = |result: &Value| {
            let methods = result["methods"].as_array().unwrap();
            let findings = methods.iter().flat_map(|method| method["findings"].as_array().unwrap());
            findings.map(|finding| finding["size"].as_u64()).collect::<Vec<_>>()
        };
        let stored = &folder.json(SAVED_FILE)["reached"]["report"];
        assert_eq!(sizes(&folder.json("kept/result.json")), sizes(stored), "{name}");
    }
}
