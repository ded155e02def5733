//! The library's whole pipeline, beside the command line's.

use std::sync::{Arc, Mutex};

use pursuit::faer::Mat;
use pursuit::{Control, Preset, Report, Scores, Table, analyse};

use crate::support::*;

const KEYS: [(&str, &str); 5] = [
    ("methods", "auto,kmeans"),
    ("data.id", "name"),
    ("data.adjust", "plate"),
    ("data.transform", "asinh"),
    ("seed", "5"),
];

fn preset() -> Preset {
    let mut preset = Preset::default();
    for (key, value) in KEYS {
        preset.set(key, value).unwrap();
    }
    preset
}

/// The same table in memory and as `x.csv`. It has a gap, a wild cell, and batches that are numbers.
fn table_and_file(folder: &Folder) -> Table {
    let mut rows = planted(400, 4);
    rows[7][2] = f64::NAN;
    rows[9][3] = 500.0;
    let name = |row: usize| format!("P{row}");
    let plate = |row: usize| (row % 3).to_string();
    let lines = to_csv(&rows);
    let carried = (0..400).map(|row| format!("{},{}", name(row), plate(row)));
    let lines = ["name,plate".into()].into_iter().chain(carried).zip(lines.lines());
    folder.write(
        "x.csv",
        lines.map(|(carried, numbers)| format!("{carried},{numbers}\n")).collect::<String>(),
    );
    let table =
        Table::default().text("name", (0..400).map(name)).text("plate", (0..400).map(plate));
    (0..4)
        .fold(table, |table, j| table.numbers(format!("x{}", j + 1), rows.iter().map(|row| row[j])))
}

/// The cells that `scores.csv` has for these scores, from the first finding on.
fn as_cells(scores: &Scores) -> Vec<Vec<Option<f64>>> {
    let line = |row: usize| {
        let outlier_score = scores.outlier_scores.as_ref().unwrap()[row];
        let mut cells = Vec::new();
        for finding in &scores.findings {
            cells.extend([finding.scores[row], f64::from(finding.members[row])]);
        }
        cells.extend(scores.clusters.iter().map(|own| own.labels[row].map_or(f64::NAN, f64::from)));
        let is_suspect = scores.suspects.as_ref().unwrap().iter().any(|own| own.row == row);
        cells.extend([f64::from(is_suspect), outlier_score]);
        cells.into_iter().map(|cell| (!outlier_score.is_nan()).then_some(cell)).collect()
    };
    (0..scores.rows).map(line).collect()
}

fn written(folder: &Folder, name: &str) -> Vec<Vec<Option<f64>>> {
    let numbers = |line: &Vec<String>| line[3..].iter().map(|cell| cell.parse().ok()).collect();
    folder.csv(name)[1..].iter().map(numbers).collect()
}

#[test]
fn named_columns_and_a_file_give_the_command_lines_scores() {
    let folder = Folder::new();
    let table = table_and_file(&folder);
    let keys: Vec<_> = KEYS.iter().map(|(key, value)| format!("--set {key}={value}")).collect();
    let printed = text(&folder.succeeds(&format!("run x.csv --out out {}", keys.join(" "))).stdout);
    let expected = written(&folder, "out/scores.csv");

    let control = Control::default().threads(1);
    let of_file = analyse(folder.path("x.csv"), &preset(), &Control::default()).unwrap();
    let of_table = analyse(table.clone(), &preset(), &control).unwrap();
    for analysis in [&of_file, &of_table] {
        let scores = analysis.scores(&control).unwrap();
        assert!(as_cells(&scores) == expected);
        let suspect = &scores.suspects.unwrap()[0];
        assert_eq!((suspect.row, &*suspect.column, suspect.value), (9, "x4", 500.0));
        let explanations = analysis.report().explanations().unwrap();
        assert!(printed.contains(&explanations[0].text) && explanations[0].name == "auto_1");
    }
    assert_eq!(of_file.html(&control).unwrap(), folder.read("out/report.html"));

    let stored = Report::from_json(&folder.read("out/result.json")).unwrap();
    let applied = stored.score(table, &control).unwrap();
    assert!(as_cells(&applied) == expected);
    assert_eq!(applied.warnings[0].code, "missing-values");
}

#[test]
fn the_folder_of_a_table_in_memory_is_searched_again_by_its_name() {
    let (folder, control) = (Folder::new(), Control::default());
    // Without `data.adjust`, the plates are text that spells numbers.
    let analysis = analyse(table_and_file(&folder), &Preset::default(), &control).unwrap();
    for _ in 0..2 {
        assert_eq!(analysis.save(folder.path("saved"), &control).unwrap(), []);
    }
    for name in ["saved", "saved/earlier-1"] {
        folder.succeeds(&format!("run {name} --out again"));
        assert!(folder.read("again/scores.csv") == folder.read("saved/scores.csv"));
    }
    folder.refuses("run saved --out saved", &["is an input of this run"]);
}

#[test]
fn a_search_reports_its_progress_and_is_cancelled_from_there() {
    let tasks = Arc::new(Mutex::new(Vec::new()));
    let (seen, canceller) = (Arc::clone(&tasks), Control::default());
    let control = canceller.clone().on_progress(move |task, _| {
        seen.lock().unwrap().push(task.to_owned());
        if task == "searching" {
            canceller.cancel();
        }
    });
    let error = analyse(table_and_file(&Folder::new()), &preset(), &control).err().unwrap();
    assert!(error.is_cancelled() && !error.is_bad_input());
    assert_eq!(tasks.lock().unwrap()[0], "reading the data");
}

#[test]
fn a_bad_table_is_refused_with_its_cause() {
    let numbers = Table::default().numbers("a", [1.0, 2.0, 4.0]);
    let cases = [
        (Table::default(), "no column"),
        (numbers.clone().text("b", ["x"]), "column `b` has 1 row, and column `a` has 3"),
        (numbers.numbers("b", [0.0, 1e200, 1.0]), "the table: row 2: column `b`"),
    ];
    for (table, cause) in cases {
        let error = analyse(table, &Preset::default(), &Control::default()).err().unwrap();
        assert!(error.is_bad_input() && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_report_whose_fields_were_changed_scores_nothing() {
    let rows = planted(100, 3);
    let matrix = Mat::from_fn(100, 3, |i, j| rows[i][j]);
    let mut report = pursuit::search(matrix.as_ref(), &Preset::default()).unwrap();
    let score =
        |report: &Report| report.score(Table::from_matrix(matrix.as_ref()), &Control::default());
    let members = score(&report).unwrap().findings.remove(0).members;
    assert!((0..100).all(|row| members[row] == (row % 10 == 0)));
    report.methods[0].findings[0].weights.pop();
    assert!(score(&report).unwrap_err().to_string().contains("weights"));
}

#[test]
fn the_search_of_a_bare_matrix_warns_of_the_keys_that_it_ignores() {
    let rows = planted(100, 3);
    let matrix = Mat::from_fn(100, 3, |i, j| rows[i][j]);
    let search =
        |keys| pursuit::search(matrix.as_ref(), &Preset::from_toml(keys).unwrap()).unwrap();
    let (plain, ignoring) =
        (search("data.p = 0.2"), search("data = { p = 0.2, transform = 'rank' }"));
    assert_eq!(plain.warnings, []);
    assert_eq!(ignoring.methods[0].findings, plain.methods[0].findings);
    assert!(ignoring.warnings[0].message.contains("ignores `data.transform`;"));
}
