//! Filling in values, centring batches and ranking make no findings out of Gaussian rows, and keep
//! those that are there. Rows that are not independent get a warning.

use serde_json::Value;

use crate::forms::QUICK;
use crate::support::*;

/// Gaussian rows in which every two columns have this correlation.
fn correlated(len: usize, dims: usize, correlation: f64) -> Rows {
    let mix = |row: Vec<f64>| {
        let common = correlation.sqrt() * row[dims];
        row[..dims].iter().map(|own| common + (1.0 - correlation).sqrt() * own).collect()
    };
    gaussian(len, dims + 1, 2).into_iter().map(mix).collect()
}

/// Leaves out each cell whose own Gaussian draw exceeds `z`: a tenth of them at 1.28.
fn with_gaps(mut rows: Rows, z: f64) -> Rows {
    let draws = gaussian(rows.len(), rows[0].len(), 3).concat();
    for (cell, draw) in rows.iter_mut().flatten().zip(draws) {
        if draw > z {
            *cell = f64::NAN;
        }
    }
    rows
}

fn mapped(rows: &Rows, change: fn(f64) -> f64) -> Rows {
    rows.iter().map(|row| row.iter().copied().map(change).collect()).collect()
}

/// With a column `batch`, which changes after every `size` rows.
fn in_batches(rows: &Rows, size: usize) -> String {
    let cell =
        |line: usize| if line == 0 { "batch".into() } else { format!("B{}", (line - 1) / size) };
    to_csv(rows).lines().enumerate().map(|(n, line)| format!("{line},{}\n", cell(n))).collect()
}

fn run(table: &str, keys: &str) -> Value {
    let folder = Folder::new();
    folder.write("x.csv", table);
    folder.run(&format!("x.csv {keys}"))
}

#[track_caller]
fn assert_only_noise(result: &Value) {
    for finding in result["methods"][0]["findings"].as_array().unwrap() {
        assert_eq!(finding["verdict"], "noise", "p = {}", finding["p_value"]);
    }
}

/// The rows as they are scored, once they are filled in. The program has no output for them, so the
/// result is edited to score one column after another.
fn filled(rows: &Rows) -> Rows {
    let folder = Folder::new();
    folder.write("x.csv", to_csv(rows));
    let mut result = folder.run(&format!("x.csv {QUICK} --set data.missing=impute"));
    let dims = rows[0].len();
    let scorer_of = |column: usize| {
        let mut finding = best(&result).clone();
        finding["weights"] = (0..dims).map(|j| f64::from(j == column)).collect();
        finding["offset"] = 0.into();
        finding
    };
    result["methods"][0]["findings"] = (0..dims).map(scorer_of).collect();
    folder.write("result.json", result.to_string());
    folder.succeeds("apply result.json x.csv --out scores.csv");
    let scores = |line: &Vec<String>| {
        line[1..].iter().step_by(2).map(|cell| cell.parse().ok()).collect::<Option<Vec<f64>>>()
    };
    folder.csv("scores.csv")[1..].iter().filter_map(scores).collect()
}

#[test]
fn filled_gaussian_rows_are_noise() {
    for (correlation, z) in [(0.9, 2.0), (0.999, 0.5)] {
        let result = run(&to_csv(&with_gaps(correlated(600, 8, correlation), z)), "");
        assert_eq!(result["format"], 2);
        assert_only_noise(&result);
    }
    // A conditional mean alone would put these rows at a spike.
    let mut rows = correlated(1500, 3, 0.5);
    rows.iter_mut().step_by(3).for_each(|row| row[0] = f64::NAN);
    assert_only_noise(&run(&to_csv(&rows), ""));
}

#[test]
fn values_are_filled_in_after_the_transform_and_the_centring() {
    let mut rows = with_gaps(correlated(600, 6, 0.9), 1.28);
    assert_only_noise(&run(&to_csv(&mapped(&rows, f64::exp)), "--set data.transform=log"));

    for (batch, effects) in rows.chunks_mut(30).zip(gaussian(20, 6, 4)) {
        for row in batch {
            row.iter_mut().zip(&effects).for_each(|(value, effect)| *value += 5.0 * effect);
        }
    }
    assert_only_noise(&run(&in_batches(&rows, 30), "--adjust batch"));
}

#[test]
fn filling_keeps_sums_flags_and_correlations_despite_a_wild_cell() {
    let mut rows = correlated(800, 7, 0.8);
    for row in &mut rows {
        row[2] = f64::from(row[2] > 0.5);
        row[3] = row[0] + row[1] + row[2];
        row[6] = 3.0;
    }
    rows = with_gaps(rows, 1.28);
    rows[0] = vec![0.0, 0.0, 0.0, 0.0, 1e6, 0.0, 3.0];
    let filled = filled(&rows);
    assert!(filled.len() > 790);
    for row in &filled {
        assert!((row[0] + row[1] + row[2] - row[3]).abs() < 1e-4, "{row:?}");
        assert!(row[2].abs().min((row[2] - 1.0).abs()) < 1e-6, "{row:?}");
        assert_eq!(row[6], 3.0);
    }
    let column = |j: usize| filled[1..].iter().map(|row| row[j]).collect::<Vec<_>>();
    assert!((correlation(&column(4), &column(5)) - 0.8).abs() < 0.04);
}

#[test]
fn a_row_is_filled_alike_in_any_order() {
    let mut rows = with_gaps(correlated(200, 5, 0.5), 1.28);
    let forwards = filled(&rows);
    rows.reverse();
    let mut backwards = filled(&rows);
    backwards.reverse();
    for (first, second) in forwards.concat().into_iter().zip(backwards.concat()) {
        assert!((first - second).abs() < 1e-5);
    }
}

#[test]
fn a_group_is_found_among_gaps_on_any_number_of_threads() {
    let table = to_csv(&with_gaps(planted(600, 8), 1.64));
    let result = run(&table, "--threads 1");
    assert_eq!(best(&result)["verdict"], "cluster");
    assert!((57..=63).contains(&best(&result)["size"].as_u64().unwrap()));
    assert!(timeless(result) == timeless(run(&table, "--threads 3")));
}

#[test]
fn a_wide_table_is_filled_from_a_model_of_bounded_size() {
    let result = run(&to_csv(&with_gaps(correlated(20, 500, 0.5), 1.28)), "--method pca");
    let groups = result["reading"]["imputer"]["groups"].as_array().unwrap();
    assert!(groups.iter().all(|group| group["mean"].as_array().unwrap().len() == 10));
}

#[test]
fn an_imputer_that_does_not_fit_its_columns_is_refused() {
    let folder = Folder::new();
    folder.write("x.csv", to_csv(&with_gaps(correlated(100, 4, 0.5), 1.28)));
    let mut result = folder.run("x.csv --method pca");
    result["reading"]["imputer"]["groups"][0]["precision"][3] = [1.0].into();
    folder.write("result.json", result.to_string());
    folder.refuses("apply result.json x.csv", &["not a result of pursuit"]);
}

#[test]
fn the_rank_allows_for_the_means_of_the_batches() {
    let result = run(&in_batches(&gaussian(100, 45, 1), 5), "--adjust batch --method ics");
    assert_eq!(result["format"], 1);
    assert!(warning_codes(&result).contains(&"rank-cut"));
    let result = run(&in_batches(&gaussian(100, 90, 1), 5), "--adjust batch --method ics");
    assert!(!warning_codes(&result).contains(&"collinear-columns"));
}

#[test]
fn the_p_values_allow_for_the_means_of_the_batches() {
    for dims in [70, 78, 90] {
        let table = in_batches(&gaussian(100, dims, 1), 5);
        assert_only_noise(&run(&table, "--adjust batch --set prepare.rank=full"));
    }
    let result = run(&in_batches(&planted(600, 8), 6), "--adjust batch");
    assert_eq!(best(&result)["size"], 60);
}

#[test]
fn ranks_of_closely_correlated_columns_are_noise_unless_they_hide_a_group() {
    const RANKS: &str = "--set data.transform=rank";
    let mut rows = correlated(600, 6, 0.999);
    assert_only_noise(&run(&to_csv(&rows), RANKS));
    assert_only_noise(&run(&to_csv(&mapped(&rows, f64::exp)), RANKS));
    let cubed = run(&to_csv(&mapped(&rows, |x| x.powi(3))), &format!("{RANKS} --method pca"));
    assert!(warning(&cubed, "close-ranks").contains("`x1`"));

    // The last column has a small part in a sum, which the other columns' ranks would hide.
    let mut parts = gaussian(600, 4, 1);
    parts.iter_mut().for_each(|row| row[0] = row[1] + row[2] + 0.05 * row[3]);
    assert_only_noise(&run(&to_csv(&parts), RANKS));

    rows.iter_mut().step_by(20).for_each(|row| row[0] += 0.4);
    let result = run(&to_csv(&rows), RANKS);
    assert_eq!(
        (&best(&result)["verdict"], &best(&result)["size"]),
        (&"cluster".into(), &30.into())
    );
}

#[test]
fn a_time_series_is_warned_of_and_sorted_rows_are_not() {
    let is_warned =
        |rows: &Rows| warning_codes(&run(&to_csv(rows), "--method pca")).contains(&"serial");
    let mut walks = gaussian(6000, 4, 1);
    for row in 1..walks.len() {
        walks[row][1] += walks[row - 1][1];
    }
    for keys in ["", "--set data.memory_gb=0.001"] {
        let result = run(&to_csv(&walks), &format!("--method pca {keys}"));
        let message = warning(&result, "serial");
        assert!(message.contains("1 of 4 columns: `x2`") && message.contains("do not hold"));
    }

    assert!(!is_warned(&gaussian(60, 1000, 1)));
    let mut rows = correlated(300, 5, 0.9999);
    rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
    assert!(!is_warned(&rows));
    let mut rows = gaussian(1000, 5, 1);
    for (class, centre) in rows.chunks_mut(50).zip(gaussian(20, 1, 2)) {
        class.sort_by(|a, b| a[0].total_cmp(&b[0]));
        class.iter_mut().for_each(|row| row[1] += 20.0 * centre[0]);
    }
    assert!(!is_warned(&rows));
}
