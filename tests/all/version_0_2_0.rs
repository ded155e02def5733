//! What version 0.2.0 was the first to store still opens whole. tests/fixtures/0.2.0/README.md says
//! how each file there was written.

use serde_json::Value;

use crate::support::*;

const VERSION: &str = "0.2.0";
const SAVED: &str = "saved.json";

/// The cells under `heading` in a CSV file.
fn column(folder: &Folder, name: &str, heading: &str) -> Vec<String> {
    let lines = folder.csv(name);
    let position = lines[0].iter().position(|own| own == heading).expect(heading);
    lines[1..].iter().map(|line| line[position].clone()).collect()
}

#[test]
fn its_saved_run_gives_its_findings_and_each_rows_cluster_even_if_the_replay_differs() {
    let folder = Folder::with_fixtures(VERSION, &[SAVED, "table.csv"]);
    let mut saved = folder.json(SAVED);
    // The replay now makes three clusters, so the two that come out can only be the stored ones.
    let preset = saved["preset"].as_str().unwrap();
    assert!(preset.contains("clusters = 2"));
    saved["preset"] = preset.replace("clusters = 2", "clusters = 3").into();
    folder.write(SAVED, saved.to_string());
    folder.succeeds(&format!("run --resume {SAVED} --out out"));

    let reached = &saved["reached"];
    let result = folder.json("out/result.json");
    for key in ["version", "data_hash", "columns", "methods"] {
        assert_eq!(result[key], reached["report"][key], "{key}");
    }
    let listed = numbers(&reached["listed_clusters"][1]);
    let listed: Vec<_> = listed.iter().map(f64::to_string).collect();
    assert_eq!(column(&folder, "out/scores.csv", "spectral_kernel_cluster"), listed);
}

#[test]
fn its_saved_run_resumes_as_it_is() {
    let folder = Folder::with_fixtures(VERSION, &[SAVED, "table.csv"]);
    let stored = &folder.json(SAVED)["reached"]["report"];
    let resumed = folder.run(&format!("--resume {SAVED}"));
    let sizes = |result: &Value| {
        let method = &result["methods"][1];
        [method["findings"][0]["size"].clone(), method["clustering"]["sizes"].clone()]
    };
    assert_eq!(sizes(&resumed), sizes(stored));
}

#[test]
fn its_sweep_is_gathered_whole_with_each_trials_version() {
    let journal = format!("{FIXTURES}/{VERSION}/sweep/journal");
    let journal = std::fs::read_dir(journal).unwrap().flatten().next().unwrap().file_name();
    let journal = format!("sweep/journal/{}", journal.display());
    let folder =
        Folder::with_fixtures(VERSION, &["sweep/sweep.json", "sweep/results.csv", &journal]);
    folder.write("stored.csv", folder.read("sweep/results.csv"));
    let said = text(&folder.succeeds("sweep --out sweep").stderr);
    assert!(said.contains("4 of 4 trials in sweep (0 new)"), "{said}");
    for heading in &folder.csv("stored.csv")[0] {
        let stored = column(&folder, "stored.csv", heading);
        assert_eq!(column(&folder, "sweep/results.csv", heading), stored, "{heading}");
    }
    assert_eq!(column(&folder, "sweep/results.csv", "version"), [VERSION; 4]);
}
