//! What version 0.2.0 was the first to store still opens whole. tests/fixtures/0.2.0/README.md says
//! how each file there was written.

use pursuit::Preset;
use serde_json::Value;

use crate::support::*;

const VERSION: &str = "0.2.0";
const SAVED: &str = "saved.json";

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
    assert_eq!(folder.column("out/scores.csv", "spectral_kernel_cluster"), listed);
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
        let stored = folder.column("stored.csv", heading);
        assert_eq!(folder.column("sweep/results.csv", heading), stored, "{heading}");
    }
    assert_eq!(folder.column("sweep/results.csv", "version"), [VERSION; 4]);
}

#[test]
fn its_presets_keep_every_key_that_it_added() {
    let added: [(&str, &[&str]); 5] = [
        (
            "table",
            &[
                "meta = \"/tmp/fixture-keys/meta.csv\"",
                "skip_below = 0",
                "non_rows = \"keep\"",
                "quotes = false",
                "sentinels = [\"x3=95\"]",
                "given = [\"site\"]",
                "split_nested = true",
            ],
        ),
        (
            "cytometry",
            &[
                "more_paths = [\"/tmp/fixture-keys/b.fcs\"]",
                "compensate = true",
                "channels = \"markers\"",
                "cofactor = \"auto\"",
            ],
        ),
        ("embeddings", &["embedding = true", "text = \"text\""]),
        ("counts", &["counts = true", "genes = 12", "min_counts = 5"]),
        (
            "model",
            &[
                "model = \"few-columns\"",
                "group_columns = 6",
                "shift = 2.5",
                "factors = 1",
                "shape = \"heavy\"",
                "columns = 6",
                "steps = 5",
                "starts = 8",
                "detail = 2.0",
                "leaves = [\"r0\"]",
                "splits = [\"r\"]",
                "names = [\"r1=rare\"]",
            ],
        ),
    ];
    for (name, lines) in added {
        let stored =
            std::fs::read_to_string(format!("{FIXTURES}/presets-{VERSION}/{name}.toml")).unwrap();
        let rewritten = Preset::from_toml(&stored).unwrap().to_toml();
        for line in stored.lines().chain(lines.iter().copied()) {
            assert!(rewritten.lines().any(|kept| kept == line), "{name}: {line}");
        }
    }
}
