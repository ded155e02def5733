//! `auto`, verdicts and `outlier_score`, at sizes that take a moment.

use pursuit::Report;
use serde_json::Value;

use crate::support::*;

fn note_codes(finding: &Value) -> Vec<&str> {
    let notes = finding["notes"].as_array().unwrap();
    notes.iter().map(|note| note["code"].as_str().unwrap()).collect()
}

#[test]
fn a_file_gets_auto_by_default_and_its_group_is_proved() {
    let (folder, rows) = (Folder::new(), planted(400, 12));
    folder.write("rows.csv", to_csv(&rows));
    let result = folder.run("rows.csv");
    assert_eq!(result["methods"][0]["name"], "auto");
    let first = best(&result);
    assert_eq!(members(first, &rows), (0..400).step_by(10).collect::<Vec<_>>());
    assert_eq!((&first["verdict"], &first["test"]), (&"cluster".into(), &"group-bound".into()));
    assert!(first["p_value"].as_f64().unwrap() < 1e-20);
    assert!(first["stability"].as_f64().unwrap() > 0.95);
    assert_eq!(verdicts(&result)[1..], ["noise"; 9]);
    let table = text(&folder.succeeds("run rows.csv").stdout);
    assert_eq!(table.matches(" noise ").count(), 1, "{table}");
}

#[test]
fn each_model_gets_its_verdict_with_no_tuning() {
    for (model, p, verdict) in [
        ("imbalanced", 0.1, "cluster"),
        ("imbalanced", 0.5, "cluster"),
        ("bernoulli-rademacher", 0.1, "sparse"),
    ] {
        let result = Folder::new().run(&format!(
            "--method auto --set data.model={model} --set data.p={p} --set data.rows=600 --set data.dims=20"
        ));
        assert!(overlap(&result) > 0.98, "{model} {p}: {}", overlap(&result));
        assert_eq!(best(&result)["verdict"], verdict, "{model} {p}");
    }
}

#[test]
fn several_groups_come_out_as_several_findings() {
    let mut rows = gaussian(900, 15, 2);
    let mut groups: Vec<Vec<usize>> =
        (0..3).map(|k| (k..900).step_by([12, 18, 30][k]).collect()).collect();
    for (k, group) in groups.iter().enumerate() {
        shift(&mut rows, group, 5 * k..5 * k + 5, 5.0);
    }
    let mut found: Vec<_> =
        findings(&search(&rows, ""))[..3].iter().map(|f| members(f, &rows)).collect();
    found.sort();
    groups.sort();
    assert_eq!(found, groups);
}

#[test]
fn a_group_on_both_sides_of_one_column_comes_first_and_whole() {
    for seed in 0..6 {
        let mut rows = gaussian(400, 4, seed);
        shift(&mut rows, &(0..400).step_by(20).collect::<Vec<_>>(), 2..3, 12.0);
        shift(&mut rows, &(10..400).step_by(20).collect::<Vec<_>>(), 2..3, -12.0);
        let result = search(&rows, "");
        assert_eq!(verdicts(&result)[0], "sparse", "{seed}");
        assert!(members(best(&result), &rows).into_iter().eq((0..400).step_by(10)), "{seed}");
    }
}

#[test]
fn gaussian_rows_give_nothing_and_it_says_so() {
    let folder = Folder::new();
    for (seed, (len, dims)) in [(300, 6), (200, 20), (40, 30), (30, 60)].into_iter().enumerate() {
        folder.write("rows.csv", to_csv(&gaussian(len, dims, seed as u64)));
        let result = folder.run("rows.csv --method auto,relu2,maxskew,cure,pca,ics");
        for method in result["methods"].as_array().unwrap() {
            for finding in method["findings"].as_array().unwrap() {
                assert_eq!(finding["verdict"], "noise", "{len} × {dims}: {}", method["name"]);
                assert_eq!((&finding["size"], &finding["upper"]), (&0.into(), &Value::Null));
            }
        }
        let said = text(&folder.succeeds("run rows.csv").stdout);
        assert!(said.contains("Nothing found"), "{said}");
        assert_eq!(said.contains("too few rows to tell"), len < 8 * dims, "{said}");
    }
}

#[test]
fn skewed_heavy_and_flat_columns_give_no_cluster() {
    let shapes: [fn(f64) -> f64; 3] = [f64::exp, |x| x.powi(3), |x| (0.8 * x).tanh()];
    for (seed, shape) in shapes.into_iter().enumerate() {
        let mut rows = gaussian(800, 8, seed as u64);
        for cell in rows.iter_mut().flatten() {
            *cell = shape(*cell);
        }
        let result = search(&rows, "");
        let claims_a_group = |verdict: &&str| ["cluster", "sparse"].contains(verdict);
        assert!(!verdicts(&result).iter().any(claims_a_group), "{seed}: {:?}", verdicts(&result));
        assert_ne!(verdicts(&result)[0], "noise");
    }
}

#[test]
fn a_finding_that_one_column_or_repeated_rows_explain_says_so() {
    let mut rows = gaussian(400, 8, 3);
    shift(&mut rows, &(0..40).collect::<Vec<_>>(), 2..3, 12.0);
    let result = search(&rows, "");
    assert_eq!(note_codes(best(&result)), ["one-column"]);
    assert!(best(&result)["notes"][0]["message"].as_str().unwrap().contains("x3"));

    let mut rows = gaussian(400, 8, 4);
    rows.extend(vec![vec![2.0, -2.0, 2.0, -2.0, 2.0, -2.0, 2.0, -2.0]; 40]);
    assert_eq!(note_codes(best(&search(&rows, ""))), ["repeated-rows"]);

    let mut rows = gaussian(400, 30, 5);
    shift(&mut rows, &(0..40).collect::<Vec<_>>(), 0..30, 2.0);
    assert_eq!(note_codes(best(&search(&rows, ""))), [""; 0]);
}

#[test]
fn two_bad_rows_in_a_thousand_come_first_and_the_stored_scorer_agrees() {
    // Both bad rows break the correlation of two columns, and are ordinary in each column alone.
    let mut rows = gaussian(1000, 10, 6);
    for row in &mut rows {
        row[1] = row[0] + 0.1 * row[1];
    }
    rows[17][..2].copy_from_slice(&[1.0, -1.0]);
    rows[803][..2].copy_from_slice(&[-1.0, 1.0]);
    let folder = Folder::new();
    folder.write("rows.csv", to_csv(&rows));
    folder.succeeds("run rows.csv --out out");
    let table = folder.csv("out/scores.csv");
    assert_eq!(table[0].last().unwrap(), "outlier_score");
    let written: Vec<f64> =
        table[1..].iter().map(|row| row.last().unwrap().parse().unwrap()).collect();
    let mut order: Vec<_> = (0..1000).collect();
    order.sort_by(|&a, &b| written[b].total_cmp(&written[a]));
    order[..2].sort_unstable();
    assert_eq!(order[..2], [17, 803]);

    let scorer =
        Report::from_json(&folder.read("out/result.json")).unwrap().outlier_scorer.unwrap();
    for (row, written) in rows.iter().zip(written) {
        assert!((scorer.score(row) - written).abs() < 1e-3 * (1.0 + written.abs()));
    }
}

#[test]
fn effort_buys_steps_and_tests_can_be_turned_off() {
    let run = |more: &str| Folder::new().run(&format!("--method auto {SMALL} {more}"));
    let steps = |result: Value| result["methods"][0]["steps"].as_u64().unwrap();
    assert!(steps(run("--set auto.effort=4")) > steps(run("")));
    let untested = run("--set findings.test=false");
    assert!(overlap(&untested) > 0.98);
    for field in ["verdict", "p_value", "test"] {
        assert!(findings(&untested).iter().all(|finding| finding[field].is_null()));
    }
}

#[test]
fn a_method_says_converged_only_if_it_met_a_test_or_is_exact() {
    let folder = Folder::new();
    folder.write("rows.csv", to_csv(&planted(150, 6)));
    let stop = |options: &str| {
        let result = folder.run(&format!("rows.csv {options}"));
        result["methods"][0]["stop"].as_str().unwrap().to_owned()
    };
    for options in [
        "--method auto",
        "--method auto --like 1,11,21",
        "--method relu2 --like 1,11,21 --set ascent.steps=1",
        "--method maxskew --set spectral.steps=1",
        "--method fastica --set baselines.iterations=1",
        "--method kmeans --set baselines.iterations=1",
        "--method cure --set cure.steps=2",
        "--method cure-general --set cure.steps=2",
        // k-means settles within these steps, but the eigenvectors before it do not.
        "--method spectral-kernel --set baselines.iterations=5 --set baselines.restarts=1",
    ] {
        assert_eq!(stop(options), "step-limit", "{options}");
    }
    for method in ["pca", "ics", "mao-wein", "kmeans", "spectral-kernel", "relu2 --like 1,11,21"] {
        assert_eq!(stop(&format!("--method {method}")), "converged", "{method}");
    }
}

#[test]
fn the_smallest_tables_get_an_answer() {
    for (len, dims) in [(3, 1), (3, 2), (4, 40), (5, 3), (12, 1), (9, 9)] {
        let result = search(&gaussian(len, dims, 7), "");
        assert_eq!(verdicts(&result)[0], "noise", "{len} × {dims}");
    }
}
