//! Groups in a few of very many columns, and directions on few columns.

use serde_json::Value;

use crate::dashboard::finish;
use crate::pty::Terminal;
use crate::support::*;

const MODEL: &str = "--preset few-columns --set data.dims=1000";

/// The columns that have a weight.
fn columns(finding: &Value) -> Vec<usize> {
    let weights = numbers(&finding["weights"]);
    (0..weights.len()).filter(|&column| weights[column] != 0.0).collect()
}

/// 15 of 300 rows, which are 3 SD high in columns 40 to 44 of 1,000.
fn hidden_group() -> (Rows, Vec<usize>) {
    let mut rows = gaussian(300, 1000, 1);
    let group: Vec<_> = (0..300).step_by(20).collect();
    shift(&mut rows, &group, 40..45, 3.0);
    (rows, group)
}

#[test]
fn the_group_is_found_in_its_own_columns_where_the_components_show_nothing() {
    let (rows, group) = hidden_group();
    for options in ["", "--method truncated"] {
        let result = search(&rows, options);
        let first = best(&result);
        assert_eq!(members(first, &rows), group, "{options}");
        assert_eq!(columns(first), [40, 41, 42, 43, 44]);
        assert_eq!((&first["rank"], &first["beyond_columns"]), (&5.into(), &true.into()));
        assert!(first["p_value"].as_f64().unwrap() < 1e-10);
        assert!(verdicts(&result)[1..].iter().all(|&verdict| verdict == "noise"));
    }
    assert_eq!(verdicts(&search(&rows, "--set prepare.rank=10"))[0], "noise");
}

/// Here the components hold the group too, but long tails blur it and give outliers of their own.
#[test]
fn the_group_comes_first_in_a_table_of_middling_width() {
    for seed in 1..=3 {
        let options = format!("--set data.dims=100 --set data.shape=heavy --seed {seed}");
        let result = Folder::new().run(&format!("--preset few-columns --method auto {options}"));
        let wrong = best(&result)["metrics"]["clustering_error"].as_f64().unwrap();
        assert!(wrong < 0.015, "{seed}: {wrong}");
    }
}

#[test]
fn units_signs_and_constant_columns_change_nothing() {
    let (mut rows, group) = hidden_group();
    for row in &mut rows {
        (row[0], row[1]) = (7.0, row[2]);
        row[40] = 1e6 - 1e3 * row[40];
        row[41] *= 1e-6;
    }
    for options in ["--method truncated", "--set prepare.scale=common"] {
        let result = search(&rows, options);
        assert_eq!(members(best(&result), &rows), group, "{options}");
        assert!(best(&result)["weights"][40].as_f64().unwrap() < 0.0);
    }
}

#[test]
fn factors_and_long_tails_neither_hide_the_group_nor_make_one() {
    for setting in ["data.factors=8", "data.shape=heavy", "data.shape=skewed"] {
        let options = format!("{MODEL} --method truncated,auto --set {setting}");
        for method in Folder::new().run(&options)["methods"].as_array().unwrap() {
            let metrics = &method["findings"][0]["metrics"];
            assert!(metrics["overlap"].as_f64().unwrap() > 0.95, "{setting}: {metrics}");
            assert!(metrics["clustering_error"].as_f64().unwrap() < 0.015, "{setting}: {metrics}");
        }
        for seed in 1..=3 {
            let options = format!("{MODEL} --method truncated --set {setting} --set data.shift=0");
            let result = Folder::new().run(&format!("{options} --seed {seed}"));
            assert_eq!(verdicts(&result), ["noise"; 5], "{setting} {seed}");
        }
    }
}

#[test]
fn the_tails_of_correlated_columns_do_not_crowd_out_the_group() {
    let (mut rows, shared) = (gaussian(300, 1000, 2), gaussian(300, 100, 3));
    for (row, shared) in rows.iter_mut().zip(shared) {
        for (column, value) in row.iter_mut().enumerate() {
            *value = ((*value + shared[column / 10]) / 8f64.sqrt()).exp() / 0.6;
        }
    }
    let group: Vec<_> = (0..300).step_by(20).collect();
    for column in [5, 105, 205, 305, 405] {
        shift(&mut rows, &group, column..column + 1, 3.0);
    }
    let result = search(&rows, "--method truncated");
    assert!(f1(&members(best(&result), &rows), &group) > 0.9);
}

#[test]
fn the_same_score_counts_for_less_among_more_columns() {
    let (rows, _) = hidden_group();
    let nats = |dims: usize| {
        let narrower: Rows = rows.iter().map(|row| row[..dims].to_vec()).collect();
        let result = search(&narrower, "--method truncated --set truncated.columns=5");
        -best(&result)["p_value"].as_f64().unwrap().ln()
    };
    // C(1000, 5) / C(100, 5) is e^11.6.
    assert!((nats(100) - nats(1000) - 11.6).abs() < 0.1, "{} {}", nats(100), nats(1000));
}

#[test]
fn a_given_number_of_columns_is_never_exceeded() {
    for count in [1, 3, 12] {
        let options = "--method truncated --set data.factors=8 --set truncated.columns";
        let result = Folder::new().run(&format!("{MODEL} {options}={count}"));
        assert!(!findings(&result).is_empty());
        assert!(findings(&result).iter().all(|finding| columns(finding).len() <= count), "{count}");
    }
}

#[test]
fn tiny_tables_are_searched_without_a_failure() {
    for (len, dims) in [(3, 1), (3, 50), (5, 2), (12, 40), (200, 1)] {
        let result = search(&gaussian(len, dims, 4), "--method truncated,auto");
        for method in result["methods"].as_array().unwrap() {
            assert!(
                method["error"].is_null() && method["stop"] != "failed",
                "{len} × {dims}: {method}"
            );
        }
        assert!(verdicts(&result).iter().all(|&verdict| verdict == "noise"));
    }
}

#[test]
fn auto_drops_the_columns_that_add_nothing_and_keeps_a_dense_direction_whole() {
    let group: Vec<_> = (0..600).step_by(12).collect();
    for (shifted, by, expected) in [(3..6, 5.0, (3..6)), (0..24, 1.8, (0..24))] {
        let mut rows = gaussian(600, 24, 5);
        shift(&mut rows, &group, shifted, by);
        let result = search(&rows, "");
        assert_eq!(members(best(&result), &rows), group);
        assert_eq!(columns(best(&result)), expected.collect::<Vec<_>>());
        assert_eq!(best(&result)["verdict"], "cluster");
    }
}

#[test]
fn the_truncated_svd_finds_the_leading_component_of_a_large_table() {
    let options = "--set data.rows=1100 --set data.dims=1100 --set data.group_columns=60";
    let result = Folder::new().run(&format!("--preset few-columns {options} --method pca"));
    assert!(overlap(&result) > 0.98);
    assert_eq!(best(&result)["verdict"], "cluster");
}

#[test]
fn more_group_columns_than_columns_are_refused() {
    let options = "run --preset few-columns --set data.dims=4";
    Folder::new().refuses(options, &["data.group_columns is 5", "data.dims only 4"]);
}

#[test]
fn the_dashboard_shows_columns_come_and_go_as_their_number_is_steered() {
    let folder = Folder::new();
    let options = "--method truncated --set truncated.columns=8 --set stop_at=2 --out out";
    let mut terminal = Terminal::open(&folder, &format!("{MODEL} {options}"));
    terminal.expect("paused at step 2/");
    terminal.expect("8 of 1,000 ");
    terminal.expect("> columns");
    terminal.press("3\r.");
    terminal.expect("3 of 1,000 ");
    terminal.expect("│ - c");
    terminal.press("5\r.");
    terminal.expect("5 of 1,000 ");
    terminal.expect("│ + c");
    finish(&mut terminal);
    let steered = folder.json("out/result.json");
    assert_eq!(columns(best(&steered)).len(), 5);
    assert!(overlap(&steered) > 0.95);
    assert_eq!(timeless(folder.run("--preset out/preset.toml")), timeless(steered));
}
