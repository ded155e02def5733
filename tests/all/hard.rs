//! What only tall tables and faint groups bring out: `auto`'s screen, its early end and its guided
//! ascent, and the samples that other methods take.

use serde_json::Value;

use crate::forms::{npy, npy_of};
use crate::support::*;

fn search_array(rows: &Rows, options: &str) -> Value {
    let folder = Folder::new();
    folder.write("rows.npy", npy_of(rows));
    folder.run(&format!("rows.npy {options}"))
}

fn steps(result: &Value) -> u64 {
    result["methods"][0]["steps"].as_u64().unwrap()
}

#[test]
fn a_tall_table_gives_its_common_its_rare_and_its_tiny_group() {
    // Among so many columns, the neighbours of the first group are noise and only an ascent finds it.
    let mut rows = gaussian(40_000, 60, 1);
    let groups: [Vec<usize>; 3] =
        [(0, 10), (1, 200), (2, 4000)].map(|(first, step)| (first..40_000).step_by(step).collect());
    for (column, (group, by)) in groups.iter().zip([11.0, 11.0, 14.0]).enumerate() {
        shift(&mut rows, group, column..column + 1, by);
    }
    // A block of identical rows, whose node of the graph must be found in the sample too.
    for row in (3..40_000).step_by(50) {
        rows[row] = vec![0.0; 60];
    }
    let result = search_array(&rows, "");
    let found: Vec<_> = findings(&result).iter().map(|finding| members(finding, &rows)).collect();
    for group in &groups {
        assert!(found.contains(group), "the group of {}", group.len());
    }
}

#[test]
fn a_rare_group_with_no_gap_comes_whole_and_not_as_its_farthest_rows() {
    let mut rows = gaussian(60_000, 30, 3);
    let group: Vec<_> = (0..60_000).step_by(450).collect();
    shift(&mut rows, &group, 0..25, 1.0);
    let found = members(best(&search_array(&rows, "")), &rows);
    assert!(f1(&found, &group) > 0.8, "{} rows", found.len());
}

#[test]
fn a_tall_gaussian_table_gives_nothing() {
    assert_eq!(verdicts(&search_array(&gaussian(40_000, 12, 2), "")), ["noise"; 10]);
}

#[test]
fn the_search_ends_early_only_if_a_group_is_proved_and_nothing_else_is_in_sight() {
    let of_nothing = steps(&search_array(&gaussian(1000, 40, 1), ""));
    let mut rows = planted(1000, 40);
    let alone = search_array(&rows, "");
    assert_eq!(verdicts(&alone)[..2], ["cluster", "noise"]);
    assert!(steps(&alone) + 10 < of_nothing, "{} and {of_nothing}", steps(&alone));
    assert!(steps(&search_array(&rows, "--set auto.effort=1.01")) > steps(&alone) + 10);

    for row in &mut rows {
        row[5] = (0.7 * row[5]).exp();
    }
    assert!(steps(&search_array(&rows, "")) > steps(&alone) + 10);
}

#[test]
fn a_noisy_group_among_many_columns_is_found_and_is_not_called_noise() {
    let keys = "--set data.rows=2400 --set data.dims=300 --set data.noise=0.6";
    let is_found = |seed: &u64| {
        let result = Folder::new().run(&format!("--method auto {keys} --seed {seed}"));
        overlap(&result) >= 0.9 && best(&result)["verdict"] != "noise"
    };
    assert!((1..=3).filter(is_found).count() >= 2);
}

#[test]
fn cure_descends_on_a_sample_and_is_as_exact_as_all_rows_allow() {
    let keys =
        "--set data.model=stretched --set data.p=0.5 --set data.rows=120000 --set data.dims=8";
    let result = Folder::new().run(&format!("--method cure {keys}"));
    assert_eq!(result["methods"][0]["stop"], "converged");
    assert!(overlap(&result) > 0.9999, "{}", overlap(&result));
}

#[test]
fn the_components_of_many_images_are_white_and_are_the_leading_ones() {
    // Pixel j has a standard deviation that falls with j.
    let level = |(j, x): (usize, &f64)| (128.0 + 30.0 * x / (1.0 + j as f64 / 8.0)).round();
    let rows: Rows = gaussian(4000, 81, 1)
        .iter()
        .map(|row| row.iter().enumerate().map(level).collect())
        .collect();
    let pixels: Vec<_> = rows.iter().flatten().map(|&level| level as u8).collect();
    let rows: Rows = pixels.chunks(81).map(|row| row.iter().map(|&x| x.into()).collect()).collect();
    let folder = Folder::new();
    folder.write("images.npy", npy("|u1", false, "4000, 9, 9", &pixels));
    let result = folder.run("images.npy --method fastica --set findings.count=4");
    let scores: Vec<_> = findings(&result).iter().map(|finding| scores(finding, &rows)).collect();
    for (k, own) in scores.iter().enumerate() {
        assert!((dot(own, own) / 4000.0 - 1.0).abs() < 1e-3, "finding {k}");
        assert!(scores[..k].iter().all(|other| correlation(own, other).abs() < 1e-3));
        // The faintest pixels are no part of the 50 leading components.
        let weights = numbers(&findings(&result)[k]["weights"]);
        assert!(dot(&weights[72..], &weights[72..]) < 0.05 * dot(&weights, &weights));
    }
}
