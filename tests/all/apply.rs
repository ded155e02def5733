//! `pursuit apply`: a saved result scores new rows.

use serde_json::{Value, json};

use crate::forms::*;
use crate::support::*;

fn applied(folder: &Folder, args: &str) -> String {
    text(&folder.succeeds(&format!("apply {args}")).stdout)
}

/// Skewed numbers in three batches, with an id and many gaps.
fn messy(rows: &Rows, batch: &str) -> String {
    let line = |(n, row): (usize, &Vec<f64>)| {
        let mut cells: Vec<_> = row.iter().map(|x| (x / 3.0).exp().to_string()).collect();
        cells[3] = if n % 7 == 3 { "NA".into() } else { cells[3].clone() };
        format!("=id{n},{},{batch}{}\n", cells.join(","), n % 3)
    };
    format!("name,a,b,c,d,plate\n{}", rows.iter().enumerate().map(line).collect::<String>())
}

#[test]
fn on_the_training_file_it_gives_scores_csv_again() {
    let folder = Folder::new();
    folder.write("x.csv", messy(&planted(300, 4), "P"));
    let dig = r#"data.dig=[{action="remove",columns=["a","b"],weights=[1,2]},{action="without",columns=["c"],weights=[1],upper=1.5},{action="drop",columns=["a"]}]"#;
    for keys in [
        "",
        "--set data.missing=drop --exclude c",
        "--set data.transform=log --adjust plate",
        "--set data.transform=rank --set data.transform_columns=a,d",
        &format!("--set {dig}"),
    ] {
        folder.succeeds(&format!("run x.csv --method auto,cure,kmeans --out out {keys}"));
        assert!(
            applied(&folder, "out/result.json x.csv") == folder.read("out/scores.csv"),
            "{keys}"
        );
    }

    folder.write("x.npy", npy_of(&transposed(&planted(100, 3))));
    folder.succeeds("run x.npy --set data.transpose=true --out out");
    assert!(applied(&folder, "out x.npy") == folder.read("out/scores.csv"));
}

#[test]
fn fresh_rows_of_the_model_are_flagged_rightly() {
    let folder = Folder::new();
    folder.succeeds("generate --set data.rows=9000 --set data.dims=40 --set data.noise=0.3 --out all.csv --labels y");
    let rows = folder.rows("all.csv");
    folder.write("old.csv", to_csv(&rows[..800].to_vec()));
    folder.succeeds("run old.csv --out out");
    // In another order, and with a column that the result has never seen.
    let reversed =
        |line: &str| format!("{},extra\n", line.rsplit(',').collect::<Vec<_>>().join(","));
    folder
        .write("new.csv", to_csv(&rows[800..].to_vec()).lines().map(reversed).collect::<String>());
    folder.succeeds("apply out new.csv --out new-scores.csv");

    let (lines, labels) = (folder.csv("new-scores.csv"), folder.read("y"));
    assert_eq!(lines[0][..4], ["row", "extra", "auto_1_score", "auto_1_member"]);
    assert_eq!(lines[8200][0], "8200");
    let labels: Vec<_> = labels.lines().rev().take(8200).collect();
    let rare = *labels
        .iter()
        .find(|&label| labels.iter().filter(|&other| other == label).count() < 2000)
        .unwrap();
    let pairs = || {
        lines[1..].iter().rev().zip(&labels).map(|(line, &label)| (line[3] == "1", label == rare))
    };
    let both = pairs().filter(|&(flagged, is)| flagged && is).count() as f64;
    assert!(both >= 0.95 * pairs().filter(|pair| pair.0).count() as f64);
    assert!(both >= 0.95 * pairs().filter(|pair| pair.1).count() as f64);
}

#[test]
fn a_new_batch_is_centred_on_its_own_rows() {
    let (folder, rows) = (Folder::new(), planted(300, 4));
    folder.write("x.csv", messy(&rows, "P"));
    folder.succeeds(&format!("run x.csv {QUICK} --adjust plate --set data.missing=drop --out out"));
    folder.write("floats.csv", messy(&rows, "").replace('\n', ".0\n").replace("plate.0", "plate"));
    folder.write("whole.csv", messy(&rows, ""));
    folder.succeeds(&format!("run whole.csv {QUICK} --adjust plate --out whole"));
    assert!(!text(&folder.succeeds("apply whole floats.csv").stderr).contains("warning"));

    folder.write("new.csv", messy(&rows, "Q"));
    let output = folder.succeeds("apply out new.csv");
    assert!(text(&output.stderr).contains("`Q0`, `Q1`, `Q2`"));
    assert!(text(&output.stdout).replace('Q', "P") == folder.read("out/scores.csv"));
}

#[test]
fn what_cannot_be_applied_is_named() {
    let (folder, clean) = (Folder::new(), to_csv(&planted(60, 3)));
    folder.write("x.csv", &clean);
    folder.succeeds("run x.csv --method spectral-kernel,pca-kmeans --out out");
    let output = folder.succeeds("apply out x.csv");
    assert!(text(&output.stderr).contains("spectral-kernel cannot extend"));
    assert!(text(&output.stdout).lines().next().unwrap().ends_with("_member,pca_kmeans_cluster"));

    folder.write("new.csv", clean.replace("x2", "X2"));
    folder.refuses("apply out new.csv", &["new.csv", "no column `x2`", "did you mean `X2`"]);
    folder.write("new.csv", format!("{clean}1,oops,3\n"));
    folder.refuses("apply out new.csv --out scores.csv", &["row 61", "`oops`"]);
    assert!(!folder.path("scores.csv").exists());
    folder.refuses("apply x.csv x.csv", &["not a result"]);
    folder.write("cut.json", folder.read("out/result.json").replacen("\"x1\",", "", 1));
    folder.refuses("apply cut.json x.csv", &["do not match"]);
}

#[test]
fn a_result_with_a_list_of_the_wrong_length_is_refused() {
    let folder = Folder::new();
    folder.write("x.csv", to_csv(&planted(60, 3)));
    let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let mut with_scorer = parsed(include_str!("../fixtures/0.1.0/auto/result.json"));
    let weights = vec![0.5; with_scorer["columns"].as_array().unwrap().len()];
    for scores in ["axes", "lone"] {
        with_scorer["outlier_scorer"][scores] = json!([{"weights": weights, "offset": 0.0}]);
    }
    let with_scores = folder.run("x.csv --method kmeans");
    let with_map = parsed(include_str!("../fixtures/result-1-maps/result.json"));

    for (result, list, named) in [
        (&with_scorer, "/outlier_scorer/centre", "outlier_scorer"),
        (&with_scorer, "/outlier_scorer/factor", "outlier_scorer"),
        (&with_scorer, "/outlier_scorer/landmarks", "outlier_scorer"),
        (&with_scorer, "/outlier_scorer/landmarks/0", "outlier_scorer"),
        (&with_scorer, "/outlier_scorer/landmarks/1", "outlier_scorer"),
        (&with_scorer, "/outlier_scorer/axes/0/weights", "outlier_scorer"),
        (&with_scorer, "/outlier_scorer/lone/0/weights", "outlier_scorer"),
        (&with_scores, "/methods/0/clustering/scores", "sizes"),
        (&with_scores, "/methods/0/clustering/sizes", "sizes"),
        (&with_map, "/methods/0/clustering/sizes", "sizes"),
    ] {
        pursuit::Report::from_json(&result.to_string()).unwrap();
        let items = result.pointer(list).unwrap().as_array().unwrap();
        let longer = [&items[..], &items[..1]].concat();
        for wrong in [&[], &items[1..], &longer[..]] {
            let mut edited = result.clone();
            *edited.pointer_mut(list).unwrap() = wrong.into();
            folder.write("edited.json", edited.to_string());
            folder.refuses("apply edited.json x.csv", &["edited.json", "do not match", named]);
        }
    }
    let mut edited = with_map;
    edited["reading"]["image"] = json!([100, 100]);
    folder.write("edited.json", edited.to_string());
    folder.refuses("apply edited.json x.csv", &["height and width"]);
}

#[test]
fn each_group_is_counted_beside_its_share_in_the_search() {
    let (folder, rows) = (Folder::new(), planted(300, 4));
    folder.write("x.csv", to_csv(&rows));
    folder.write("new.csv", to_csv(&rows.into_iter().step_by(2).collect()));
    folder.succeeds("run x.csv --out out");
    let said = text(&folder.succeeds("apply out new.csv").stderr);
    assert!(said.starts_with("auto #1: 30 of 150 rows (20.0%; it was 10.0%)\n"), "{said}");
}

#[test]
fn what_would_change_no_score_is_refused_and_a_dash_is_standard_output() {
    let folder = Folder::new();
    folder.write("x.csv", to_csv(&planted(100, 3)));
    folder.succeeds("run x.csv --method pca --out out");
    for option in
        ["--exclude x1", "--adjust x1", "--set data.transform=log", "--set data.where=x1>0"]
    {
        folder.refuses(&format!("apply out x.csv {option}"), &["is not for apply"]);
    }
    let allowed = "--set data.delimiter=comma --set export.escape=false";
    assert_eq!(
        applied(&folder, &format!("out x.csv {allowed} --out -")),
        folder.read("out/scores.csv")
    );
}
