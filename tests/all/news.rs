//! What columns show by their nature is named under `plain`, and is neither a finding nor a group.

use serde_json::{Value, json};

use crate::support::*;

/// Makes a cell of an ugly column from two independent Gaussians.
type Ugly = fn(f64, f64) -> f64;

const FLAG: Ugly = |z, _| f64::from(z > 1.2);
const UGLY: [(&str, Ugly); 7] = [
    ("flags", FLAG),
    ("ratings", |z, _| (3.5 + 1.2 * z).round().clamp(1.0, 5.0)),
    ("counts", |z, _| z.exp().floor()),
    ("zero-inflated", |z, other| if other > 0.8 { 50.0 + 8.0 * z } else { 0.0 }),
    ("capped", |z, _| z.min(1.0)),
    ("skewed", |z, _| (1.2 * z).exp()),
    ("ratios", |z, other| z / other),
];

/// Six ugly columns, which share a factor, and then four Gaussian ones.
fn ugly_table(ugly: Ugly, seed: u64) -> Rows {
    let row = |z: Vec<f64>| {
        let cells = (0..6).map(|j| ugly(0.9 * z[j] + 0.4 * z[12], z[6 + j]));
        cells.chain(z[13..].iter().copied()).collect()
    };
    gaussian(1000, 17, seed).into_iter().map(row).collect()
}

fn claims_a_group(result: &Value) -> bool {
    verdicts(result).iter().any(|verdict| !["noise", "tail", "outliers"].contains(verdict))
}

#[test]
fn ugly_columns_make_no_group_and_hide_none() {
    for (seed, (name, ugly)) in (0..).zip(UGLY) {
        let mut rows = ugly_table(ugly, seed);
        let result = search(&rows, "");
        assert!(!claims_a_group(&result), "{name}: {:?}", verdicts(&result));

        let group: Vec<_> = (0..1000).step_by(50).collect();
        shift(&mut rows, &group, 6..10, 4.5);
        let found = members(best(&search(&rows, "")), &rows);
        assert!(f1(&found, &group) > 0.9, "{name}: {found:?}");
    }
}

#[test]
fn a_flag_a_cap_and_a_filled_value_are_named_once_in_the_files_units() {
    let mut rows = gaussian(500, 4, 1);
    for (number, row) in rows.iter_mut().enumerate() {
        row[0] = f64::from(number % 5 == 0);
        row[1] = (1000.0 + row[1]).min(1001.1);
        row[2] = if number % 10 == 3 { 0.3 } else { row[2] };
    }
    let capped = rows.iter().filter(|row| row[1] == 1001.1).count();
    let expected = json!([
        {"column": "x1", "value": 1.0, "size": 100},
        {"column": "x2", "value": 1001.1, "size": capped},
        {"column": "x3", "value": 0.3, "size": 50},
    ]);
    let folder = Folder::new();
    folder.write("rows.csv", to_csv(&rows));
    for options in ["", "--set data.transform=asinh", "--method relu2"] {
        let result = folder.run(&format!("rows.csv {options}"));
        assert_eq!(result["plain"], expected, "{options}");
        assert!(!claims_a_group(&result), "{options}: {:?}", verdicts(&result));
    }
    let said = text(&folder.succeeds("run rows.csv").stdout);
    assert!(
        said.contains("obvious from one column, so not listed: `x1` = 1 (100 rows), `x2` = 1001.1"),
        "{said}"
    );
}

#[test]
fn the_sizes_of_plain_groups_are_of_all_rows_of_a_streamed_file() {
    let mut rows = gaussian(40_000, 4, 2);
    for (number, row) in rows.iter_mut().enumerate() {
        row[0] = f64::from(number % 8 == 0);
    }
    let result = search(&rows, "--method pca --set data.memory_gb=0.001");
    assert!(result["rows_searched"].as_u64().unwrap() < 40_000);
    assert_eq!(result["plain"], json!([{"column": "x1", "value": 1.0, "size": 5000}]));
}

#[test]
fn rounded_numbers_are_not_plain() {
    let mut rows = gaussian(600, 6, 3);
    for cell in rows.iter_mut().flatten() {
        *cell = (*cell * 30.0).round();
    }
    assert_eq!(search(&rows, "")["plain"], json!([]));
}

#[test]
fn unrelated_flags_and_one_hot_sets_make_no_finding_but_related_flags_do() {
    let flags = |seed| -> Rows {
        let to_flags = |row: Vec<f64>| row.into_iter().map(|z| FLAG(z, 0.0)).collect();
        gaussian(1500, 24, seed).into_iter().map(to_flags).collect()
    };
    let folder = Folder::new();
    folder.write("flags.csv", to_csv(&flags(4)));
    assert!(verdicts(&folder.run("flags.csv")).iter().all(|verdict| *verdict == "noise"));
    let said = text(&folder.succeeds("run flags.csv").stdout);
    assert!(said.contains("Nothing found, but for what is plain"), "{said}");

    let mut one_hot = gaussian(900, 9, 5);
    for (number, row) in one_hot.iter_mut().enumerate() {
        for (level, cell) in row[..6].iter_mut().enumerate() {
            *cell = f64::from(number % 6 == level);
        }
    }
    assert!(!claims_a_group(&search(&one_hot, "")));

    // Each member has eleven of the first twelve flags.
    let mut rows = flags(6);
    let group: Vec<_> = (0..1500).step_by(25).collect();
    for (member, &row) in group.iter().enumerate() {
        rows[row][..12].fill(1.0);
        rows[row][member % 12] = 0.0;
    }
    let result = search(&rows, "");
    assert_eq!((members(best(&result), &rows), verdicts(&result)[0]), (group, "cluster"));
}

#[test]
fn a_gap_in_a_measured_column_is_news_even_beside_its_spike() {
    let mut rows = gaussian(1000, 4, 7);
    let group: Vec<_> = (1..1000).step_by(25).collect();
    for (number, row) in rows.iter_mut().enumerate() {
        row[0] = if number % 5 == 0 { 0.0 } else { row[0].abs() };
    }
    shift(&mut rows, &group, 0..1, 12.0);
    let result = search(&rows, "");
    assert_eq!((members(best(&result), &rows), verdicts(&result)[0]), (group, "cluster"));
}

#[test]
fn hardly_chance_is_said_only_of_what_is_more_than_the_columns_shapes() {
    let folder = Folder::new();
    folder.write("skewed.csv", to_csv(&ugly_table(|z, _| z.exp(), 8)));
    let result = folder.run("skewed.csv");
    assert!(best(&result)["p_value"].as_f64().unwrap() < 1e-20);
    assert_eq!(best(&result)["beyond_columns"], false);
    let said = text(&folder.succeeds("run skewed.csv").stdout);
    assert!(
        said.contains("no more than the columns' own shapes") && !said.contains("hardly"),
        "{said}"
    );

    let mut rows = gaussian(600, 12, 9);
    shift(&mut rows, &(0..30).collect::<Vec<_>>(), 0..2, 6.0);
    folder.write("group.csv", to_csv(&rows));
    assert_eq!(best(&folder.run("group.csv"))["beyond_columns"], true);
    assert!(text(&folder.succeeds("run group.csv").stdout).contains("hardly chance"));
}
