//! What the search finds, on every model and under every preparation.

use crate::support::*;

#[test]
fn the_defaults_find_the_cluster_in_300_dimensions_even_when_stretched() {
    let folder = Folder::new();
    folder.write(
        "p.toml",
        "methods = ['relu2']\n[data]\nrows = 1500\ndims = 300\np = 0.1\nstretch = 1000",
    );
    assert!(overlap(&folder.run("p.toml")) > 0.95);
}

#[test]
fn the_demo_succeeds_and_fails_with_a_much_smaller_step() {
    let folder = Folder::new();
    assert!(overlap(&folder.run("--method relu2")) > 0.95);
    assert!(overlap(&folder.run("--method relu2 --set ascent.eta1=0.1")) < 0.5);
}

#[test]
fn each_model_is_found_by_an_index_that_suits_it() {
    let folder = Folder::new();
    folder
        .write("p.toml", "data = { rows = 1500, dims = 12 }\nascent = { starts = 60, steps = 25 }");
    for case in [
        "--method skewness",
        "--method relu2 --set ascent.init=random",
        "--method kurtosis --set data.model=bernoulli-rademacher",
        "--method abs --set data.model=bernoulli-gaussian",
        "--method absmax --set data.p=0.5",
        "--method absmax --set data.model=stretched --set data.p=0.5 --set data.tails=mixture --set data.stretch=30",
        "--method relu2 --set data.model=discrete --set data.values=1,2,9 --set data.probabilities=.5,.4,.1",
        "--method relu2 --set ascent.batches=resample --set ascent.batch_size=700",
        "--method relu2 --set ascent.batches=fresh --set ascent.batch_size=300",
        "--method relu2 --set ascent.batches=fresh --set ascent.psi_batch=own",
    ] {
        let overlap = overlap(&folder.run(&format!("p.toml {case}")));
        assert!(overlap > 0.95, "{case}: {overlap}");
    }
}

#[test]
fn generated_rows_carry_the_planted_signal_and_hide_it_from_pca() {
    let folder = Folder::new();
    for model in [
        "imbalanced",
        "bernoulli-rademacher",
        "bernoulli-gaussian",
        "discrete",
        "gaussian",
        "stretched",
    ] {
        for stretch in [1, 50] {
            let keys = format!(
                "--set data.model={model} --set data.rows=6000 --set data.dims=4 --set data.stretch={stretch}"
            );
            folder.succeeds(&format!(
                "generate {keys} --set data.p=0.2 --out x.csv --truth truth.json"
            ));
            let (rows, truth) = (folder.rows("x.csv"), folder.json("truth.json"));
            let (direction, signal) = (numbers(&truth["direction"]), numbers(&truth["nu"]));
            let along: Vec<f64> = rows.iter().map(|row| dot(row, &direction)).collect();
            assert!(correlation(&along, &signal) > 0.9999, "{model}");
            assert!(
                (dot(&signal, &signal) / 6000.0 - 1.0).abs() < 0.12
                    && signal.iter().sum::<f64>().abs() < 300.0,
                "{model}"
            );
            for (i, j) in [(0, 0), (0, 1), (2, 3), (3, 3)]
                .into_iter()
                .filter(|_| stretch == 1 && model != "stretched")
            {
                let moment = rows.iter().map(|row| row[i] * row[j]).sum::<f64>() / 6000.0;
                assert!((moment - f64::from(i == j)).abs() < 0.12, "{model}: {moment}");
            }
        }
    }
}

#[test]
fn wild_units_and_offsets_change_no_member() {
    let (folder, mut rows) = (Folder::new(), planted(400, 6));
    let frames =
        [(1.0, 1e9), (1e-9, 0.0), (1e12, -3e13), (1e-60, 0.0), (1e50, 0.0), (-3.0, 273.15)];
    rows.iter_mut().for_each(|row| {
        row.iter_mut().zip(frames).for_each(|(x, (unit, offset))| *x = *x * unit + offset)
    });
    folder.write("x.csv", to_csv(&rows));
    assert_eq!(
        members(best(&folder.run("x.csv --method relu2")), &rows),
        (0..400).step_by(10).collect::<Vec<_>>()
    );
}

#[test]
fn constant_repeated_and_collinear_columns_do_no_harm() {
    let (folder, mut rows) = (Folder::new(), planted(400, 4));
    for (place, row) in rows.iter_mut().enumerate() {
        let rounded = ((row[1] - 2.0 * row[2]) * 1e6).round() / 1e6;
        row.extend([7.5, row[0], rounded, if place == 5 { 0.1 + 0.2 } else { 0.3 }]);
    }
    folder.write("x.csv", to_csv(&rows));
    let result = folder.run("x.csv --method relu2");
    assert_eq!(warning_codes(&result), ["constant-column", "collinear-columns"]);
    assert_eq!((&best(&result)["rank"], &best(&result)["weights"][4]), (&4.into(), &0.0.into()));
    assert_eq!(members(best(&result), &rows), (0..400).step_by(10).collect::<Vec<_>>());
}

#[test]
fn more_columns_than_rows_are_whitened_through_the_gram_matrix() {
    let (folder, mut rows) = (Folder::new(), gaussian(100, 600, 2));
    rows.iter_mut().step_by(10).for_each(|row| row[..150].iter_mut().for_each(|x| *x += 3.0));
    folder.write("x.csv", to_csv(&rows));
    let result = folder.run("x.csv --method relu2");
    assert_eq!((warning_codes(&result), &best(&result)["rank"]), (vec!["rank-cut"], &10.into()));
    assert_eq!(members(best(&result), &rows), (0..100).step_by(10).collect::<Vec<_>>());
    let scores = scores(best(&result), &rows);
    assert!(
        (dot(&scores, &scores) / 100.0 - 1.0).abs() < 1e-4
            && scores.iter().sum::<f64>().abs() < 1e-3
    );
    assert_eq!(best(&folder.run("x.csv --method relu2 --set prepare.rank=full"))["rank"], 99);
}

#[test]
fn findings_are_distinct_ordered_and_as_many_as_asked() {
    let (folder, mut rows) = (Folder::new(), planted(300, 3));
    rows.iter_mut().for_each(|row| row[2] = 30.0 * row[2] + 5.0);
    folder.write("x.csv", to_csv(&rows));
    for keys in [
        "",
        "--set prepare.whiten=false --set prepare.center=false",
        "--set prepare.whiten=false --set prepare.rank=3",
    ] {
        let options = format!("x.csv --method auto,relu2 --set findings.count=3 {keys}");
        for method in folder.run(&options)["methods"].as_array().unwrap() {
            let findings = method["findings"].as_array().unwrap();
            assert_eq!(findings.len(), 3, "{} {keys}", method["name"]);
            for (place, finding) in findings.iter().enumerate() {
                assert_eq!(finding["size"], members(finding, &rows).len());
                for earlier in &findings[..place] {
                    assert!(
                        earlier["index"]["value"].as_f64() >= finding["index"]["value"].as_f64()
                    );
                    assert!(
                        correlation(&scores(earlier, &rows), &scores(finding, &rows)).abs() <= 0.95
                    );
                }
            }
        }
    }
    let repeats =
        &folder.run("x.csv --method relu2 --set findings.distinct=false")["methods"][0]["findings"];
    assert!(correlation(&scores(&repeats[0], &rows), &scores(&repeats[4], &rows)) > 0.999);
}

#[test]
fn every_method_copes_with_the_smallest_and_flattest_tables() {
    let folder = Folder::new();
    let two_points: Rows = (0..40).map(|row| vec![f64::from(row % 2), 5.0]).collect();
    for rows in [gaussian(3, 1, 1), gaussian(4, 2, 1), gaussian(12, 40, 1), two_points] {
        folder.write("x.csv", to_csv(&rows));
        for keys in [
            "",
            "--set prepare.whiten=false --set prepare.center=false --set cure.share=auto",
            "--set cure.clusters=3",
        ] {
            let result = folder.run(&format!("x.csv {EVERY_METHOD} {keys} --out out"));
            pursuit::Report::from_json(&result.to_string()).unwrap();
            for method in result["methods"].as_array().unwrap() {
                let error = method["error"].as_str();
                let is_excused = keys.contains("clusters")
                    && error.is_some_and(|error| error.contains("clusters"));
                // All that the two points show is plain, so auto has nothing to list.
                let is_plain = method["name"] == "auto" && result["plain"][0].is_object();
                assert!(
                    is_excused || is_plain || method["findings"][0].is_object(),
                    "{} x {} {keys}: {method}",
                    rows.len(),
                    rows[0].len()
                );
            }
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let folder = Folder::new();
    for keys in [
        EVERY_METHOD,
        "--set ascent.batches=resample",
        "--set ascent.batches=fresh --set data.stretch=5",
    ] {
        let keys = format!(
            "{keys} --set data.rows=2100 --set data.dims=20 --set ascent.starts=200 --set ascent.steps=4 \
             --set cure.steps=5 --set baselines.iterations=4 --set baselines.landmarks=300"
        );
        let with = |threads| timeless(folder.run(&format!("{keys} --threads {threads}")));
        assert!(with(1) == with(2) && with(1) == with(5), "{keys}");
        assert_ne!(best(&with(1)), best(&folder.run(&format!("{keys} --seed 2"))));
    }
}

#[test]
fn labels_never_reach_the_search() {
    let folder = Folder::new();
    folder.write("x.csv", to_csv(&planted(200, 4)));
    let with = |label: fn(usize) -> usize| {
        folder.write("y.txt", (0..200).map(|row| format!("{}\n", label(row))).collect::<String>());
        best(&folder.run("x.csv --method relu2 --label-file y.txt")).clone()
    };
    let (mut right, mut wrong) = (with(|row| usize::from(row % 10 == 0)), with(|row| row / 7 % 2));
    assert!((right["metrics"].take()["information_gain"].as_f64().unwrap() - 0.469).abs() < 0.001);
    assert!(wrong["metrics"].take()["information_gain"].as_f64().unwrap() < 0.05);
    assert!(
        right["explanation"]["matches"].take().is_object()
            && wrong["explanation"]["matches"].is_null()
    );
    assert_eq!(right, wrong);
}

#[test]
fn a_step_too_large_to_compute_stops_as_diverged() {
    let result = Folder::new().run(&format!("{SMALL} --method kurtosis --set ascent.eta1=1e300"));
    assert_eq!(
        (&result["methods"][0]["stop"], &result["methods"][0]["findings"]),
        (&"diverged".into(), &serde_json::json!([]))
    );
}

#[test]
fn fresh_batches_share_out_a_file_or_say_how_many_rows_they_need() {
    let (folder, rows) = (Folder::new(), planted(3000, 3));
    folder.write("x.csv", to_csv(&rows));
    let fresh = "x.csv --method relu2 --set ascent.batches=fresh --set ascent.starts=50 --set ascent.steps=5";
    assert_eq!(best(&folder.run(fresh))["size"], 300);
    folder.refuses(&format!("run {fresh} --set ascent.batch_size=400"), &["4,050 rows", "3,000"]);
}

#[test]
fn a_variant_has_settings_of_its_own() {
    let folder = Folder::new();
    folder.write("p.toml", "methods = ['relu2', 'brief']\n[variant.brief]\nmethod = 'relu2'\nascent.steps = 2\nprepare.rank = 3");
    let result = folder.run(&format!("p.toml {SMALL} --set ascent.shortcuts=false"));
    let facts = |place: usize| {
        (
            result["methods"][place]["steps"].clone(),
            result["methods"][place]["findings"][0]["rank"].clone(),
        )
    };
    assert_eq!([facts(0), facts(1)], [(80.into(), 12.into()), (4.into(), 3.into())]);
}
