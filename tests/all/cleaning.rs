//! Missing values, the choice of columns and rows, transforms and batches.

use serde_json::{Value, json};

use crate::forms::*;
use crate::support::*;

fn run(folder: &Folder, args: &str) -> Value {
    folder.run(&format!("{args} {QUICK}"))
}

/// With one more column.
fn with_column(rows: &Rows, name: &str, cell: impl Fn(usize) -> String) -> String {
    let cell = |n: usize| if n == 0 { name.into() } else { cell(n - 1) };
    to_csv(rows).lines().enumerate().map(|(n, line)| format!("{line},{}\n", cell(n))).collect()
}

#[test]
fn a_few_rows_with_gaps_are_left_out_and_many_are_filled_in() {
    let (folder, rows) = (Folder::new(), planted(100, 4));
    let mut gappy = rows.clone();
    (gappy[4][1], gappy[7][1], gappy[9][0]) = (f64::NAN, f64::NAN, f64::INFINITY);
    let whole: Rows =
        gappy.iter().filter(|row| row.iter().all(|x| x.is_finite())).cloned().collect();
    folder.write("clean.csv", to_csv(&whole));
    let expected = found(&folder, "clean.csv");
    for word in ["", "NA", "n/a", "#DIV/0!", "NULL", "?", "-", "-inf", "ND", "-999"] {
        folder.write("x.csv", to_csv(&gappy).replace("NaN", word));
        let result = run(&folder, "x.csv --set data.missing_words=ND,-999");
        assert!(
            warning(&result, "missing-values")
                .contains("3 of 100 rows; column `x2` has 2, the first in row 5")
        );
        assert_eq!(findings_of(result), expected, "{word}");
    }

    let mut gappy = rows;
    gappy.iter_mut().skip(1).step_by(4).for_each(|row| row[3] = f64::NAN);
    folder.write("x.csv", to_csv(&gappy));
    assert_eq!(run(&folder, "x.csv --set data.missing=drop")["rows"], 75);
    let result = run(&folder, "x.csv");
    assert!(warning(&result, "imputed").contains("25 missing"));
    assert_eq!((&result["rows"], &best(&result)["size"]), (&100.into(), &10.into()));
}

#[test]
fn a_column_is_judged_by_all_of_its_rows() {
    let (folder, rows) = (Folder::new(), gaussian(3000, 2, 1));
    let columns = |cell: &dyn Fn(usize) -> String| {
        folder.write("x.csv", with_column(&rows, "late", cell));
        run(&folder, "x.csv")["columns"].as_array().unwrap().len()
    };
    let number = |row: usize| (rows[row][0] * 977.0).sin().to_string();
    assert_eq!(columns(&|row| if row < 1100 { String::new() } else { number(row) }), 3);
    assert_eq!(columns(&|row| if row < 1100 { number(row) } else { String::new() }), 2);
    assert_eq!(columns(&|row| if row == 2000 { "a remark".into() } else { String::new() }), 2);
    for strays in [0..1, 2500..2501, 0..1000] {
        let cell = |row| if strays.contains(&row) { "pending".into() } else { number(row) };
        folder.write("x.csv", with_column(&rows, "late", cell));
        folder
            .refuses("run x.csv", &[&format!("row {} ", strays.start + 1), "`late`", "`pending`"]);
    }
}

#[test]
fn a_row_of_totals_is_left_out_and_codes_get_a_warning() {
    let (folder, mut rows) = (Folder::new(), whole_numbers());
    folder.write("clean.csv", to_csv(&rows));
    folder.write("coded.csv", with_column(&rows, "site", |row| (row % 3).to_string()));
    rows.push((0..6).map(|column| rows.iter().map(|row| row[column]).sum()).collect());
    rows.push(rows[60].iter().map(|sum| sum / 60.0).collect());
    folder.write("x.csv", to_csv(&rows));
    assert_eq!(warning_codes(&run(&folder, "x.csv")), ["total-row"]);
    assert_eq!(found(&folder, "x.csv"), found(&folder, "clean.csv"));
    assert!(warning(&run(&folder, "coded.csv"), "few-levels").contains("`site`"));
}

#[test]
fn columns_are_chosen_by_name_or_pattern_and_rows_by_value() {
    let (folder, rows) = (Folder::new(), planted(90, 12));
    folder.write("x.csv", with_column(&rows, "site", |row| ["A", "B", "C"][row % 3].into()));
    assert_eq!(
        run(&folder, "x.csv --columns x1?,x3 --exclude x11")["columns"],
        json!(["x3", "x10", "x12"])
    );
    folder.refuses("run x.csv --columns y*", &["data.columns", "`y*`"]);
    let negative = rows.iter().step_by(3).filter(|row| row[2] < 0.0).count();
    for (condition, len) in [
        ("site=A", 30),
        ("site=A|C", 60),
        ("site!=A|B", 30),
        ("site>A", 60),
        ("site=A --where x3<0", negative),
    ] {
        assert_eq!(run(&folder, &format!("x.csv --where {condition}"))["rows"], len, "{condition}");
    }
    folder.refuses("run x.csv --where site=D", &["keeps 0 of 90"]);
    folder.refuses("run x.csv --where sit=A", &["did you mean `site`"]);
    folder.refuses("run x.csv --where site", &["COLUMN=VALUE"]);

    folder.write("x.csv", with_column(&rows, "n", |row| row.to_string()));
    assert!(warning(&run(&folder, "x.csv"), "id-column").contains("`n`"));
    assert_eq!(run(&folder, "x.csv --columns *,n")["columns"][12], "n");
}

#[test]
fn a_line_of_delimiters_is_no_row_and_the_summary_says_so() {
    let folder = Folder::new();
    folder.write("x.csv", "a,b,day\n1,2,2024-01-09\n,,\n3,1,2024-01-10 00:00:00\n4,4,2024-01-08\n0,7,2024-01-11\n,,\n");
    let said = text(&folder.succeeds("run x.csv --where day<=2024-01-10").stdout);
    assert!(
        said.contains("4 rows, 1 left out by data.where") && said.contains("1 line of nothing but"),
        "{said}"
    );
}

#[test]
fn a_transform_undoes_a_skew() {
    let (folder, rows) = (Folder::new(), planted(200, 3));
    let group: Vec<_> = (0..200).step_by(10).collect();
    type Skew = fn(f64) -> f64;
    let skews: [(_, Skew); 3] =
        [("log", f64::exp), ("log1p", f64::exp_m1), ("asinh", |x| 5.0 * x.sinh())];
    for (kind, skew) in skews {
        folder.write(
            "x.csv",
            to_csv(&rows.iter().map(|row| row.iter().map(|&x| skew(x)).collect()).collect()),
        );
        let result = run(&folder, &format!("x.csv --set data.transform={kind}"));
        assert_eq!(result["transforms"][0]["kind"], kind);
        assert_eq!(members(best(&result), &rows), group, "{kind}");
    }
    folder.refuses("run x.csv --set data.transform=log", &["row 1", "has no logarithm", "asinh"]);

    // Ranks do not see a skew at all.
    let scores = |file: &str| {
        folder.succeeds(&format!("run {file} --method pca --set data.transform=rank --out out"));
        folder.rows("out/scores.csv").iter().map(|line| line[1]).collect::<Vec<_>>()
    };
    folder.write("plain.csv", to_csv(&rows));
    assert!(correlation(&scores("x.csv"), &scores("plain.csv")).abs() > 0.9999);
}

#[test]
fn a_batch_effect_goes_with_adjust() {
    let (folder, mut rows) = (Folder::new(), planted(300, 5));
    rows.iter_mut().take(20).for_each(|row| row[4] += 40.0);
    folder.write("x.csv", with_column(&rows, "plate", |row| format!("P{}", row / 20)));
    assert!(
        folder.run("x.csv")["methods"][0]["findings"]
            .as_array()
            .unwrap()
            .iter()
            .any(|finding| finding["size"] == 20)
    );
    let adjusted = folder.run("x.csv --adjust plate");
    assert_eq!(
        (&best(&adjusted)["size"], &adjusted["methods"][0]["findings"][1]["verdict"]),
        (&30.into(), &"noise".into())
    );
    folder.refuses("run x.csv --adjust x1", &["does not name batches"]);
}

#[test]
fn a_columns_unit_offset_and_place_change_no_member() {
    let folder = Folder::new();
    folder.succeeds(
        "generate --set data.rows=500 --set data.dims=15 --set data.noise=0.2 --out x.csv",
    );
    let rows = folder.rows("x.csv");
    let unit = |j: usize| [1e-9, -3.0, 7e6][j % 3];
    let changed: Rows = rows
        .iter()
        .map(|row| (0..15).rev().map(|j| unit(j) * (row[j] + 1e5 * j as f64)).collect())
        .collect();
    folder.write("changed.csv", to_csv(&changed));
    let group = members(best(&folder.run("x.csv --set prepare.scale=columns")), &rows);
    assert!((30..70).contains(&group.len()));
    assert_eq!(
        members(best(&folder.run("changed.csv --set prepare.scale=columns")), &changed),
        group
    );
}

#[test]
fn true_and_false_are_searched_as_numbers_once_the_column_is_named() {
    let (folder, rows) = (Folder::new(), planted(100, 3));
    let flags = |words: [&'static str; 2]| with_column(&rows, "ok", |n| words[n % 3 / 2].into());
    folder.write("clean.csv", flags(["0", "1"]));
    for words in [["False", "True"], ["FALSE", "TRUE"]] {
        folder.write("x.csv", flags(words));
        assert_eq!(run(&folder, "x.csv")["columns"], json!(["x1", "x2", "x3"]));
        assert_eq!(found(&folder, "x.csv --columns *,ok --out out"), found(&folder, "clean.csv"));
        assert!(text(&folder.succeeds("apply out x.csv").stdout) == folder.read("out/scores.csv"));
    }
    folder.write("x.csv", with_column(&rows, "y", |n| if n == 7 { "TRUE" } else { "0.5" }.into()));
    folder.refuses("run x.csv", &["`TRUE` is not a number"]);
}

#[test]
fn skewed_columns_get_the_advice_to_transform_them() {
    let (folder, plain) = (Folder::new(), gaussian(300, 4, 1));
    let advises = |change: fn(f64) -> f64, keys: &str| {
        let rows = plain.iter().map(|row| row.iter().copied().map(change).collect());
        folder.write("x.csv", to_csv(&rows.collect()));
        warning_codes(&run(&folder, &format!("x.csv {keys}"))).contains(&"skewed")
    };
    assert!(advises(|x| (1.5 * x).exp(), ""));
    assert!(!advises(|x| (1.5 * x).exp(), "--set data.transform=log"));
    assert!(advises(|x| ((1.5 * x).exp() - 0.1).max(0.0) * 3.7, ""));
    assert!(advises(|x| ((1.5 * x).exp() - 0.1).max(0.0) * 1.1, ""));
    assert!(!advises(|x| x + 10.0, ""));
}
