//! The way from a file to its scores: what may reach a search, and which row a message names.

use std::io::Read;
use std::process::Stdio;

use serde_json::Value;

use crate::pty::Terminal;
use crate::support::*;

/// About 2,500 rows of four columns fit.
const STREAMED: &str = "--set data.memory_gb=0.001";

/// Rows with the given text in front of their numbers, under `header`.
fn with_text(rows: &Rows, header: &str, text: impl Fn(usize) -> String) -> String {
    let csv = to_csv(rows);
    let prefixes = [header.to_owned()].into_iter().chain((0..).map(text));
    csv.lines().zip(prefixes).map(|(line, prefix)| format!("{prefix},{line}\n")).collect()
}

/// All of a result that follows from the search, without what is measured against labels.
fn searched(result: &Value) -> Vec<Value> {
    let mut parts = vec![result["rows_searched"].clone(), result["outlier_scorer"].clone()];
    for method in result["methods"].as_array().unwrap() {
        assert!(method["error"].is_null(), "{}", method["error"]);
        parts.extend(["sizes", "scores", "map"].map(|key| method["clustering"][key].clone()));
        for finding in method["findings"].as_array().unwrap() {
            let keys = ["weights", "offset", "lower", "upper", "size", "verdict", "p_value"];
            parts.extend(keys.map(|key| finding[key].clone()));
        }
    }
    parts
}

#[test]
fn labels_reach_no_method_on_any_path() {
    // One labelling marks the planted rows, and the other is unrelated to them. Their digits are
    // also the numbers of rows, which `--like` must not look for among the labels.
    let labellings: [fn(usize) -> usize; 2] =
        [|row| usize::from(row % 10 == 0), |row| usize::from(row % 7 < 3)];
    let quick = "--set stop_at=3 --set findings.count=2 --set baselines.landmarks=100";
    let guided = "--method auto,relu2,kmeans";
    let paths = [
        (300, format!("{EVERY_METHOD} --label y")),
        (300, format!("{EVERY_METHOD} --label-file y.txt --exclude y --like 1,11")),
        (300, format!("{guided} --label y --set data.sample=200 --set data.transform=rank")),
        (6000, format!("{EVERY_METHOD} --label y {STREAMED} --like #1")),
        (6000, format!("{guided} --label y {STREAMED} --like 1,11")),
        (6000, format!("{guided} --label y {STREAMED} --like s0,#11 --adjust site")),
        (6000, format!("{guided} --label-file y.txt --exclude y {STREAMED} --like 1")),
    ];
    let folder = Folder::new();
    for (len, options) in paths {
        let [first, second] = labellings.map(|label| {
            let text = |row| format!("s{row},{},{}", ["A", "B"][row % 2], label(row));
            folder.write("x.csv", with_text(&planted(len, 4), "name,site,y", text));
            folder
                .write("y.txt", String::from_iter((0..len).map(|row| format!("{}\n", label(row)))));
            folder.run(&format!("x.csv {quick} {options}"))
        });
        assert_eq!(first["rows_searched"].is_null(), len == 300, "{options}");
        assert_ne!(best(&first)["metrics"], best(&second)["metrics"], "{options}");
        assert!(searched(&first) == searched(&second), "{options}");
    }
}

#[test]
fn a_sample_gains_the_examples_and_no_other_row() {
    let folder = Folder::new();
    let text = |row| format!("s{row},{}", ["7", "other"][row % 2]);
    folder.write("x.csv", with_text(&planted(6000, 4), "name,note", text));
    let held = |like: &str| {
        let result = folder.run(&format!("x.csv {STREAMED} --method relu2 --exclude note {like}"));
        result["rows_searched"].as_u64().unwrap()
    };
    let without = held("");
    // Half of the notes read `7`, but the name is a row number.
    assert!((without..=without + 1).contains(&held("--like 7")));
    let ids: Vec<_> = (0..40).map(|n| format!("s{}", 10 * n)).collect();
    assert!((without + 1..=without + 40).contains(&held(&format!("--like {}", ids.join(",")))));
}

#[test]
fn an_error_names_the_row_of_the_file_whether_or_not_it_is_sampled() {
    let folder = Folder::new();
    let positive = |row: Vec<f64>| row.into_iter().map(f64::exp).collect();
    let mut rows: Rows = gaussian(6000, 4, 1).into_iter().map(positive).collect();
    rows[3][1] = f64::NAN;
    // Some of these rows are in the sample, and the others are met only when all rows are scored.
    for bad_row in 5000..5012 {
        let mut rows = rows.clone();
        rows[bad_row][2] = -1.0;
        folder.write("x.csv", to_csv(&rows));
        let place = format!("row {}: column `x3`", bad_row + 1);
        for memory in ["", STREAMED] {
            let args = format!("run x.csv --method pca --set data.transform=log {memory}");
            folder.refuses(&args, &["x.csv", &place, "-1 has no logarithm"]);
        }
    }
}

/// The label file is read after the data, and before any later pass over it. As a pipe, it holds
/// the program there while the data is changed.
#[test]
fn a_file_that_changes_between_passes_is_an_error_and_leaves_no_result() {
    let (before, after) = (to_csv(&planted(6000, 4)), to_csv(&gaussian(6000, 4, 2)));
    let rewrite_in_place = |folder: &Folder| folder.write("x.csv", &after);
    let replace = |folder: &Folder| {
        folder.write("new.csv", &after);
        std::fs::rename(folder.path("new.csv"), folder.path("x.csv")).unwrap();
    };
    let keep_size_and_time = |folder: &Folder| {
        let modified = folder.path("x.csv").metadata().unwrap().modified().unwrap();
        folder.write("x.csv", before.replace('7', "1"));
        std::fs::File::open(folder.path("x.csv")).unwrap().set_modified(modified).unwrap();
    };
    let changes: [&dyn Fn(&Folder); 3] = [&rewrite_in_place, &replace, &keep_size_and_time];
    for change in changes {
        let folder = Folder::new();
        folder.write("x.csv", &before);
        let made = std::process::Command::new("mkfifo").arg(folder.path("y.txt")).status();
        assert!(made.unwrap().success());
        let args = format!("run x.csv --label-file y.txt --method pca {STREAMED} --out out");
        let mut child = folder.command(&args).stderr(Stdio::piped()).spawn().unwrap();
        // Opening a pipe to write waits for its reader.
        let mut labels = std::fs::File::create(folder.path("y.txt")).unwrap();
        change(&folder);
        std::io::Write::write_all(&mut labels, "a\nb\n".repeat(3000).as_bytes()).unwrap();
        drop(labels);

        let mut message = String::new();
        child.stderr.take().unwrap().read_to_string(&mut message).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(2), "{message}");
        assert!(message.contains("x.csv: the file has changed"), "{message}");
        assert!(!folder.path("out/result.json").exists());
    }
}

#[test]
fn missing_values_that_begin_late_are_filled_in_like_early_ones() {
    let folder = Folder::new();
    let mut rows = planted(3000, 4);
    for row in &mut rows[2500..] {
        row[3] = f64::NAN;
    }
    let mut imputers = Vec::new();
    for _ in 0..2 {
        folder.write("x.csv", to_csv(&rows));
        folder.succeeds("run x.csv --method ics --out out");
        let result = folder.json("out/result.json");
        assert_eq!(result["rows"], 3000);
        imputers.push(result["reading"]["imputer"].clone());
        assert!(text(&folder.succeeds("apply out x.csv").stdout) == folder.read("out/scores.csv"));
        rows.reverse();
    }
    assert!(imputers[0].is_object() && imputers[0] == imputers[1]);
}

#[test]
fn a_streamed_file_is_filled_in_as_apply_fills_it_and_counts_each_reason_for_leaving_rows_out() {
    let folder = Folder::new();
    let mut rows = planted(9000, 5);
    for (number, row) in rows.iter_mut().enumerate() {
        row[4] = f64::from(number < 8000);
        if number % 3 == 0 {
            row[3] = f64::NAN;
        }
    }
    folder.write("x.csv", to_csv(&rows));
    folder.succeeds(&format!("run x.csv --method ics --exclude x5 {STREAMED} --out out"));
    assert_eq!(folder.json("out/result.json")["rows"], 9000);
    assert!(text(&folder.succeeds("apply out x.csv").stdout) == folder.read("out/scores.csv"));

    // Only the dashboard gives an account of the sample. A result gives that of the whole file.
    let args = format!("x.csv --method ics --exclude x5 --where x5=1 {STREAMED}");
    let mut terminal = Terminal::open(&folder, &args);
    terminal.resize(200, 40);
    terminal.expect("ics");
    terminal.press("d");
    terminal.expect("1,000 left out by data.where");
}

#[test]
fn apply_keeps_control_characters_in_a_file_and_sends_none_to_a_terminal() {
    let folder = Folder::new();
    let text = |row| format!("n{row}\x1b]0;taken\x07");
    folder.write("x.csv", with_text(&planted(20, 2), "na\x1b[7mme", text));
    folder.succeeds("run x.csv --method pca --set findings.count=1 --out out");
    let piped = folder.succeeds("apply out x.csv").stdout;
    assert_eq!(piped.iter().filter(|&&byte| byte == 0x1b).count(), 21);

    for out in ["", "--out /dev/stdout"] {
        let mut terminal = Terminal::open(&folder, &format!("apply out x.csv {out}"));
        // A terminal shows the text of an escape sequence only if it was not sent as one.
        terminal.expect("n19");
        terminal.expect("]0;taken");
        assert_eq!(terminal.status(), 0);
    }
}
