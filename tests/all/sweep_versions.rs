//! A sweep that another version began.

use crate::pty::Terminal;
use crate::support::*;

const OURS: &str = env!("CARGO_PKG_VERSION");

/// The sweep that version 0.1.0 wrote, with the first five of its eight trials, as `edit` leaves them.
fn half_done(edit: impl Fn(String) -> String) -> Folder {
    let folder = Folder::new();
    folder.write("out/sweep.json", include_str!("../fixtures/sweep-1/sweep.json"));
    let journal = include_str!("../fixtures/sweep-1/journal/1-of-1.jsonl");
    let lines = journal.split_inclusive('\n').take(5).collect();
    folder.write("out/journal/1-of-1.jsonl", edit(lines));
    folder
}

/// How many lines of `results.csv` have `value` in the column `name`.
fn count(folder: &Folder, name: &str, value: &str) -> usize {
    let lines = folder.csv("out/results.csv");
    let column = lines[0].iter().position(|heading| heading == name).unwrap();
    lines.iter().filter(|line| line[column] == value).count()
}

#[test]
fn it_goes_on_with_a_warning_and_records_each_trials_version() {
    let folder = half_done(|lines| lines);
    // The same sweep as a user would write it, without the defaults that the stored text has.
    let preset = r#"methods = ["relu2", "pca"]
        ascent = { steps = 4, starts = 10 }
        findings = { count = 1, test = false }
        sweep = { trials = 2, "data.dims" = [8, 16], "data.rows" = [100, "20*d"] }"#;
    folder.write("p.toml", preset);
    for (args, new) in [("sweep p.toml --out out", "(3 new)"), ("sweep --out out", "(0 new)")] {
        let said = text(&folder.succeeds(args).stderr);
        let warning = said.lines().find(|line| line.starts_with("warning")).expect(&said);
        assert!(
            warning.contains("0.1.0") && warning.contains(OURS) && said.contains(new),
            "{said}"
        );
        assert_eq!(folder.csv("out/results.csv")[0].last().unwrap(), "version");
        assert_eq!([count(&folder, "version", "0.1.0"), count(&folder, "version", OURS)], [10, 6]);
    }
    for _ in 0..2 {
        assert!(!text(&folder.succeeds("sweep p.toml --out fresh").stderr).contains("warning"));
    }
}

#[test]
fn the_screen_shows_the_warning() {
    let folder = half_done(|lines| lines);
    let mut terminal = Terminal::open(&folder, "sweep --out out");
    terminal.expect("Finished");
    terminal.expect(&format!("trials by pursuit 0.1.0, and this is {OURS}"));
    terminal.quit();
}

#[test]
fn a_trial_with_names_that_only_a_later_version_knows_is_kept() {
    let folder = half_done(|lines| {
        lines
            .replace("{\"cell\"", "{\"version\":\"9.0.0\",\"novelty\":1,\"cell\"")
            .replace("\"step-limit\"", "\"new-stop\"")
            .replace("\"verdict\":null", "\"verdict\":\"new-verdict\"")
    });
    let said = text(&folder.succeeds("sweep --out out").stderr);
    assert!(said.contains("9.0.0") && said.contains("(3 new)"), "{said}");
    assert_eq!(count(&folder, "stop", "new-stop"), 5);
    assert_eq!(count(&folder, "verdict", "new-verdict"), 10);
}
