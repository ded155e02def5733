//! CURE, and the methods that make clusters.

use crate::support::*;

const STRETCHED: &str = "--preset stretched --set data.rows=1200 --set data.dims=8";

#[test]
fn on_stretched_clusters_cure_nears_the_bayes_error_and_k_means_needs_whitening() {
    let folder = Folder::new();
    let result = folder.run(&format!("{STRETCHED} --method cure,kmeans,pca-kmeans,pca"));
    assert!(
        error(&result, 0) < 0.0062 + 0.01 && error(&result, 1) > 0.4 && error(&result, 2) > 0.4
    );
    assert!(result["methods"][3]["findings"][0]["metrics"]["overlap"].as_f64().unwrap() < 0.1);
    assert!(error(&folder.run(&format!("{STRETCHED} --method kmeans --set baselines.whiten=true --set baselines.restarts=40")), 0) < 0.02);
}

#[test]
fn every_form_of_cure_finds_the_clusters() {
    let folder = Folder::new();
    for keys in [
        "cure.intercept=false",
        "cure.loss=plain",
        "cure.eta=0.1",
        "cure.descent=perturbed",
        "data.tails=mixture",
        "prepare.whiten=false --set prepare.center=false --set data.spread=4",
        "data.p=0.25 --set cure.share=0.25",
        "data.p=0.25 --set cure.share=0.75",
        "data.p=0.1 --set cure.share=0.1",
        "data.p=0.2 --set cure.share=auto",
    ] {
        let result = folder.run(&format!(
            "{STRETCHED} --method cure --set cure.polish=false --set cure.starts=24 --set {keys}"
        ));
        assert!(
            error(&result, 0) < 0.03 && overlap(&result) > 0.98,
            "{keys}: {}",
            error(&result, 0)
        );
    }
}

#[test]
fn a_constant_fit_is_no_finding() {
    let folder = Folder::new();
    let keys =
        format!("{STRETCHED} --method cure --set cure.descent=perturbed --set cure.share=0.1");
    let method = &folder.run(&keys)["methods"][0];
    assert!(
        method["stop"] == "collapsed" && method["findings"] == serde_json::json!([]),
        "{method}"
    );
    assert!(
        text(&folder.succeeds(&format!("run {keys}")).stdout).contains("every fit became constant")
    );
}

#[test]
fn cure_reports_the_loss_of_its_definition_and_never_climbs() {
    let (folder, mut rows) = (Folder::new(), gaussian(300, 3, 4));
    rows.iter_mut()
        .enumerate()
        .for_each(|(place, row)| row[0] += if place % 2 == 0 { 4.0 } else { -4.0 });
    folder.write("x.csv", to_csv(&rows));
    let result = folder.run("x.csv --method cure --set cure.polish=false --set cure.intercept=false --set cure.loss=plain --out out");
    // For scores y, the least mean (c²y² − 1)²/4 over c is (1 − mean(y²)²/mean(y⁴))/4.
    let moment =
        |power| scores(best(&result), &rows).iter().map(|y| y.powi(power)).sum::<f64>() / 300.0;
    assert!(
        (best(&result)["index"]["value"].as_f64().unwrap()
            - (1.0 - moment(2).powi(2) / moment(4)) / 4.0)
            .abs()
            < 1e-5
    );
    let losses: Vec<f64> =
        folder.csv("out/trace.csv")[1..].iter().map(|line| line[4].parse().unwrap()).collect();
    assert!(losses.len() > 5 && losses.windows(2).all(|pair| pair[1] <= pair[0]), "{losses:?}");
}

#[test]
fn clusters_are_exported_and_their_stored_rule_gives_them_again() {
    let (folder, mut rows) = (Folder::new(), gaussian(600, 5, 6));
    let group = |row: usize| [0, 0, 0, 1, 1, 2][row % 6];
    rows.iter_mut().enumerate().for_each(|(place, row)| row[group(place)] += 12.0);
    folder.write("x.csv", to_csv(&rows));
    let keys = "--set cure.clusters=3 --set prepare.scale=none --set baselines.landmarks=200";
    let result = folder
        .run(&format!("x.csv --method kmeans,pca-kmeans,spectral-kernel,cure {keys} --out out"));
    let lines = folder.csv("out/scores.csv");
    for (place, name) in
        ["kmeans_cluster", "pca_kmeans_cluster", "spectral_kernel_cluster"].into_iter().enumerate()
    {
        let column = lines[0].iter().position(|known| known == name).unwrap();
        assert!((0..600).all(|row| lines[row + 1][column] == group(row).to_string()), "{name}");
        assert_eq!(
            numbers(&result["methods"][place]["clustering"]["sizes"]),
            [300.0, 200.0, 100.0]
        );
        if name != "spectral_kernel_cluster" {
            let rule = result["methods"][place]["clustering"]["scores"].as_array().unwrap();
            let each: Vec<_> = rule.iter().map(|score| scores(score, &rows)).collect();
            assert!(
                (0..600).all(|row| each.iter().all(|other| other[row] <= each[group(row)][row]))
            );
        }
    }
    // The method that cannot run says why, and the others have gone on.
    assert!(
        result["methods"][3]["stop"] == "failed"
            && result["methods"][3]["error"].as_str().unwrap().contains("two clusters")
    );
}

#[test]
fn the_kernel_parts_two_rings_that_k_means_cannot() {
    let folder = Folder::new();
    let point = |(place, g): (usize, &Vec<f64>)| {
        let (ring, angle) = ((place % 2) as f64, place as f64);
        vec![
            (1.0 + 3.0 * ring + 0.1 * g[0]) * angle.cos(),
            (1.0 + 3.0 * ring + 0.1 * g[0]) * angle.sin(),
            ring,
        ]
    };
    folder.write("x.csv", to_csv(&gaussian(700, 1, 7).iter().enumerate().map(point).collect()));
    for landmarks in [700, 400] {
        let result = folder.run(&format!(
            "x.csv --label x3 --method spectral-kernel,kmeans --set baselines.landmarks={landmarks}"
        ));
        assert!(
            error(&result, 0) == 0.0 && error(&result, 1) > 0.2,
            "{landmarks}: {}",
            error(&result, 0)
        );
    }
}
