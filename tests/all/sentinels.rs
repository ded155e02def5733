//! Numbers that stand for a missing value.

use serde_json::{Value, json};

use crate::forms::*;
use crate::support::*;

/// 300 rows of six columns near 20, of which every twentieth is in a group.
fn readings() -> Rows {
    let mut rows = gaussian(300, 6, 1);
    shift(&mut rows, &Vec::from_iter((0..300).step_by(20)), 0..6, 3.5);
    rows.iter().map(|row| row.iter().map(|x| 20.0 + 2.0 * x).collect()).collect()
}

/// The result for those rows, with this value in some cells of the first column.
fn with_cells(rows: &Rows, value: f64, cells: usize, keys: &str) -> Value {
    let mut rows = rows.clone();
    rows.iter_mut().skip(1).step_by(7).take(cells).for_each(|row| row[0] = value);
    search(&rows, &format!("{QUICK} {keys}"))
}

#[test]
fn far_codes_are_missing_values_and_the_group_comes_first() {
    let (folder, mut rows) = (Folder::new(), readings());
    for (n, row) in rows.iter_mut().skip(1).step_by(7).enumerate() {
        row[n % 6] = -9999.0;
    }
    folder.write("x.csv", to_csv(&rows));
    folder.write("empty.csv", to_csv(&rows).replace("-9999", ""));
    let result = folder.run("x.csv --out out");
    assert!(warning(&result, "sentinel").contains("-9999 in 43 cells"));
    assert_eq!((&result["format"], &best(&result)["size"]), (&json!(3), &json!(15)));
    assert_eq!(result["transforms"], json!([]));
    assert_eq!(findings_of(result), findings_of(folder.run("empty.csv")));
    assert_eq!(text(&folder.succeeds("apply out x.csv").stdout), folder.read("out/scores.csv"));
}

#[test]
fn each_kind_of_code_is_found_and_the_key_overrules_that() {
    let rows = readings();
    for code in [-9999.0, -200.0, 999.9, 99.0, -99.99, -32768.0] {
        let result = with_cells(&rows, code, 5, "");
        assert_eq!(result["reading"]["sentinels"], json!({"x1": [code]}));
        assert_eq!(result["rows"], 295);
    }
    let kept = with_cells(&rows, -9999.0, 5, "--set data.sentinels=none");
    assert_eq!(
        (&kept["rows"], &kept["format"], warning_codes(&kept).len()),
        (&json!(300), &json!(1), 0)
    );
    // A column that is mostly codes is mostly empty.
    let mut sparse = rows.clone();
    sparse.iter_mut().skip(40).for_each(|row| row[0] = -200.0);
    assert_eq!(search(&sparse, QUICK)["columns"][0], "x2");
}

#[test]
fn zeros_flags_caps_and_other_far_values_are_no_sentinels() {
    let rows = readings();
    let with_first = |cell: &dyn Fn(usize, f64) -> f64| {
        let mut rows = rows.clone();
        rows.iter_mut().enumerate().for_each(|(n, row)| row[0] = cell(n, row[0]));
        search(&rows, QUICK)
    };
    let results = [
        with_first(&|n, x| if n % 9 == 0 { 0.0 } else { 1000.0 + x }),
        with_first(&|n, _| if n % 9 == 0 { -1.0 } else { 1.0 }),
        with_first(&|n, _| if n % 9 == 0 { 99.0 } else { 0.0 }),
        with_first(&|n, _| (n % 3) as f64 - 1.0),
        with_first(&|_, x| (45.0 * x).min(999.0)),
        with_first(&|n, x| if n % 9 == 0 { 500.0 } else { x }),
        with_first(&|n, x| if n % 9 == 0 { 1e9 } else { x }),
    ];
    for (number, result) in results.iter().enumerate() {
        assert!(result["rows"] == 300 && !warning_codes(result).contains(&"sentinel"), "{number}");
    }
}

#[test]
fn a_doubtful_code_is_kept_with_an_option_that_reads_it_as_missing() {
    let rows = readings();
    for (code, cells) in [(-9999.0, 1), (-1.0, 6), (998.0, 6)] {
        let result = with_cells(&rows, code, cells, "");
        let option = format!("--set data.sentinels=auto,x1={code}");
        assert!(warning(&result, "sentinel").ends_with(&option), "{code}");
        assert_eq!(result["rows"], 300);
        assert_eq!(with_cells(&rows, code, cells, &option)["rows"], 300 - cells);
    }
    // Where the file uses the code for certain, one cell is enough.
    let mut rows = rows;
    rows[0][3] = -9999.0;
    assert_eq!(with_cells(&rows, -9999.0, 2, "")["rows"], 297);
}

#[test]
fn apply_uses_only_the_stored_sentinels() {
    let (folder, mut rows) = (Folder::new(), readings());
    (rows[1][0], rows[2][0]) = (-9999.0, -9999.0);
    folder.write("x.csv", to_csv(&rows));
    folder.run(&format!("x.csv {QUICK} --out out"));
    rows[3..9].iter_mut().for_each(|row| row[1] = -999.0);
    folder.write("new.csv", to_csv(&rows[2..].to_vec()));
    folder.succeeds("apply out new.csv --out scores.csv");
    let unscored = folder.csv("scores.csv").into_iter().filter(|line| line[1].is_empty());
    assert_eq!(unscored.map(|line| line[0].clone()).collect::<Vec<_>>(), ["1"]);
    folder.refuses("apply out new.csv --set data.sentinels=none", &["not for apply"]);
    folder.refuses("run x.csv --set data.sentinels=-999", &["COLUMN=NUMBER"]);
}
