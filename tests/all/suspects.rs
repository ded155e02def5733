//! Suspect rows and their reasons, and drift in new rows.

use crate::pty::Terminal;
use crate::results_screen::expect_line;
use crate::support::*;

/// Houses with an id, a year that follows their grade, three areas with their total, and a price
/// with a long tail.
fn houses(len: usize, seed: u64) -> Rows {
    let house = |z: Vec<f64>| {
        let areas = [z[2], z[3], z[4]].map(|z| (100.0 + 15.0 * z).round());
        let year = (1970.0 + 20.0 * z[0] + 3.0 * z[1]).round();
        let price = (200.0 * (0.5 * z[5]).exp()).round();
        [&[year, 5.0 + z[0]], &areas[..], &[areas.iter().sum(), price]].concat()
    };
    gaussian(len, 6, seed).into_iter().map(house).collect()
}

fn written(rows: &Rows) -> String {
    let line = |(number, row): (usize, &Vec<f64>)| {
        let cells = row.iter().map(|x| if x.is_nan() { ",".into() } else { format!(",{x}") });
        format!("H{number}{}\n", String::from_iter(cells))
    };
    let lines = String::from_iter((1..).zip(rows).map(line));
    format!("house,year built,grade,ground,upper,cellar,total,price\n{lines}")
}

fn searched(rows: &Rows, options: &str) -> (Folder, String) {
    let folder = Folder::new();
    folder.write("rows.csv", written(rows));
    let output = folder.succeeds(format!("run rows.csv --id house --out out {options}").trim());
    (folder, text(&output.stdout))
}

/// What `apply` says of these rows.
fn applied(folder: &Folder, rows: &Rows, options: &str) -> String {
    folder.write("new.csv", written(rows));
    text(&folder.succeeds(format!("apply out new.csv {options}").trim()).stderr)
}

fn drift_lines(said: &str) -> Vec<&str> {
    said.lines().filter(|line| line.starts_with("warning: drift")).collect()
}

fn number(cell: &str) -> f64 {
    cell.parse().unwrap()
}

#[test]
fn single_errors_are_the_worst_suspects_and_their_cells_are_named() {
    let clean = houses(1000, 1);
    let mut rows = clean.clone();
    rows[16][0] += 200.0;
    // Each of these two is ordinary in its own column.
    rows[400][0] += if rows[400][0] > 1970.0 { -45.0 } else { 45.0 };
    rows[700][5] += 9.0;
    let (folder, summary) = searched(&rows, "");
    let table = folder.csv("out/suspects.csv");
    assert_eq!(table[0], ["row", "house", "outlier_score", "column", "value", "expected"]);
    assert_eq!(Vec::from_iter(table[1..4].iter().map(|line| &*line[1])), ["H701", "H17", "H401"]);
    assert_eq!((&*table[2][3], number(&table[2][4])), ("year built", rows[16][0]));
    assert!((number(&table[2][5]) - clean[16][0]).abs() < 10.0, "{:?}", table[2]);
    assert!(["year built", "grade"].contains(&&*table[3][3]), "{:?}", table[3]);
    let reason = format!("H17   `year built` is {}; rows like it have about 19", rows[16][0]);
    let threshold = folder.json("out/result.json")["outlier_scorer"]["threshold"].as_f64().unwrap();
    let stated = format!("outlier_score above {threshold}");
    assert!(summary.contains(&reason) && summary.contains(&stated), "{summary}");

    let scores = folder.csv("out/scores.csv");
    let [flag, score] = [2, 1].map(|from_end| scores[0].len() - from_end);
    assert_eq!([&*scores[0][flag], &*scores[0][score]], ["suspect", "outlier_score"]);
    assert!(
        scores[1..].iter().all(|line| (line[flag] == "1") == (number(&line[score]) > threshold))
    );
    assert_eq!(scores.iter().filter(|line| line[flag] == "1").count(), table.len() - 1);
}

/// Its other columns have so many far cells that the checks are at their most lenient.
#[test]
fn a_cell_nine_sd_out_of_a_skewed_column_is_a_suspect_in_an_untidy_table() {
    let mut rows = gaussian(2000, 8, 14);
    for (number, row) in rows.iter_mut().enumerate() {
        row[0] = 2010.0 - (40.0 * row[0].powi(2)).min(130.0);
        row[1 + number % 7] += if number % 40 == 0 { 8.0 } else { 0.0 };
    }
    rows[77][0] = 2350.0;
    let folder = Folder::new();
    folder.write("rows.csv", to_csv(&rows));
    folder.succeeds("run rows.csv --out out");
    assert!(folder.csv("out/suspects.csv").iter().any(|line| line[0] == "78" && line[2] == "x1"));
}

#[test]
fn reasons_are_in_the_files_units_after_a_transform_and_apply_repeats_them() {
    let clean = houses(600, 2);
    let mut rows = clean.clone();
    rows[50][2] *= 10.0;
    for transform in ["log", "log1p", "asinh"] {
        let (folder, _) = searched(&rows, &format!("--set data.transform={transform}"));
        let worst = &folder.csv("out/suspects.csv")[1];
        assert_eq!((&*worst[1], &*worst[3], number(&worst[4])), ("H51", "ground", rows[50][2]));
        assert!((number(&worst[5]) / clean[50][2] - 1.0).abs() < 0.1, "{transform}: {worst:?}");
        applied(&folder, &rows, "--out again.csv --suspects suspects.csv");
        assert_eq!(folder.read("again.csv"), folder.read("out/scores.csv"));
        assert_eq!(folder.csv("suspects.csv")[1][..5], worst[..5]);
    }
}

#[test]
fn a_new_kind_of_defect_comes_first_in_apply_and_is_no_drift() {
    let (folder, _) = searched(&houses(800, 3), "");
    let mut rows = houses(120, 4);
    rows[33][1] += 1.5;
    for row in &mut rows[60..63] {
        row[3] *= 10.0;
    }
    let said = applied(&folder, &rows, "--suspects suspects.csv");
    let mut worst =
        Vec::from_iter(folder.csv("suspects.csv")[1..5].iter().map(|line| line[1].clone()));
    worst.sort();
    assert_eq!(worst, ["H34", "H61", "H62", "H63"]);
    assert!(said.contains("`upper` is") && drift_lines(&said).is_empty(), "{said}");
}

#[test]
fn few_gaussian_rows_are_flagged() {
    for (len, dims) in [(2000, 1), (2000, 2), (2000, 10), (100, 30), (500, 60), (200, 400)] {
        let folder = Folder::new();
        folder.write("rows.csv", to_csv(&gaussian(len, dims, 5)));
        folder.write("new.csv", to_csv(&gaussian(len, dims, 6)));
        folder.succeeds("run rows.csv --set auto.effort=0.05 --out out");
        folder.succeeds("apply out new.csv --suspects new-suspects.csv");
        for file in ["out/suspects.csv", "new-suspects.csv"] {
            assert!(100 * (folder.csv(file).len() - 1) < len, "{len} × {dims}: {file}");
        }
    }
}

#[test]
fn a_streamed_file_has_its_suspects_among_all_rows() {
    let mut rows = houses(40_000, 7);
    let spoilt = [5, 12_345, 39_990];
    spoilt.iter().for_each(|&row| rows[row][0] += 500.0);
    let (folder, summary) = searched(&rows, "--set data.memory_gb=0.002");
    assert!(folder.json("out/result.json")["rows_searched"].is_number());
    let mut worst = Vec::from_iter(
        folder.csv("out/suspects.csv")[1..4].iter().map(|line| number(&line[0]) as usize - 1),
    );
    worst.sort_unstable();
    assert_eq!(worst, spoilt);
    assert!(summary.contains("of 40,000 rows"), "{summary}");
}

#[test]
fn a_change_of_unit_is_drift_and_fresh_rows_are_not() {
    let (folder, _) = searched(&houses(800, 8), "");
    for len in [3, 40, 3000] {
        assert_eq!(drift_lines(&applied(&folder, &houses(len, 9), "")), [""; 0], "{len}");
    }
    for (len, factor) in [(6, 1000.0), (200, 1000.0), (200, 0.001)] {
        let mut rows = houses(len, 10);
        rows.iter_mut().for_each(|row| row[6] *= factor);
        let said = applied(&folder, &rows, "");
        let of_columns = Vec::from_iter(
            drift_lines(&said).into_iter().filter(|line| line.contains("in column")),
        );
        assert!(matches!(of_columns[..], [line] if line.contains("`price`")), "{said}");
    }
}

#[test]
fn a_group_that_grows_or_vanishes_is_drift() {
    let folder = Folder::new();
    folder.write("rows.csv", to_csv(&planted(1000, 6)));
    folder.succeeds("run rows.csv --out out");
    let grown = planted(2000, 6).into_iter().enumerate().filter(|(row, _)| row % 10 < 2);
    let cases = [(grown.map(|(_, row)| row).collect(), "50"), (gaussian(1000, 6, 11), "0")];
    for (rows, share) in cases {
        folder.write("new.csv", to_csv(&rows));
        let said = text(&folder.succeeds("apply out new.csv").stderr);
        assert!(said.contains(&format!("warning: drift in auto #1: it has {share}")), "{said}");
    }
    assert_eq!(drift_lines(&text(&folder.succeeds("apply out rows.csv").stderr)), [""; 0]);
}

#[test]
fn suspects_need_auto_and_a_file_of_their_own() {
    let (folder, summary) = searched(&houses(100, 12), "--method pca");
    assert!(!summary.contains("Suspects"));
    folder.refuses("apply out rows.csv --suspects s.csv", &["flags no suspects", "auto"]);
    folder.refuses("apply out rows.csv --suspects -", &["one place"]);
    folder.refuses("apply out rows.csv --suspects s.xlsx", &["--suspects", "CSV"]);
}

#[test]
fn the_report_and_the_dashboard_name_the_suspects_and_keep_their_text() {
    let mut rows = houses(500, 13);
    for (place, row) in [40, 80, 120, 160, 200].into_iter().enumerate() {
        rows[row][0] += 500.0 * (5 - place) as f64;
    }
    let folder = Folder::new();
    folder.write("rows.csv", written(&rows).replace("H41,", "=<b>,"));
    folder.succeeds("run rows.csv --id house --out out");
    assert_eq!(folder.csv("out/suspects.csv")[1][1], "'=<b>");
    let page = folder.read("out/report.html");
    let reason = format!("<code>year built</code> is {}; rows like it", rows[40][0]);
    assert!(page.contains(&format!("=&lt;b&gt;: {reason}")) && page.contains("<td>H201</td>"));

    let mut terminal = Terminal::open(&folder, "rows.csv --id house");
    terminal.press("f");
    expect_line(&mut terminal, &["odd rows (! lists them): =<b>, `year built`"]);
    terminal.press("!");
    terminal.expect("are odd by themselves");
    terminal.press("j");
    expect_line(&mut terminal, &[">H81", &format!("`year built` is {}", rows[80][0])]);
    terminal.press("\r");
    terminal.expect("Row 81");
    terminal.press("\r");
    terminal.expect(">H81");
    terminal.press("!");
    terminal.expect("odd rows (! lists them)");
    terminal.quit();
}
