//! What a release stored opens whole in every later one. Fixtures are added, never changed.

use pursuit::{Preset, Report};
use serde_json::{Value, json};

use crate::pty::Terminal;
use crate::support::*;

fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn read(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

/// Later versions may add fields.
fn holds_all_of(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| holds_all_of(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds_all_of(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn results_of_format_1_are_read_whole() {
    let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let names = ["/result", "-auto", "-transforms/result", "-maps/result", "-streamed/result"];
    for text in names.map(|name| read(&format!("result-1{name}.json"))) {
        let rewritten = Report::from_json(&text).unwrap().to_json();
        assert!(holds_all_of(&parsed(&rewritten), &parsed(&text)));
    }
}

#[test]
fn a_preset_of_format_1_keeps_every_value_and_replays() {
    let text = read("result-1/preset.toml");
    let rewritten = Preset::from_toml(&text).unwrap().to_toml();
    text.lines()
        .skip(1)
        .for_each(|line| assert!(rewritten.lines().any(|kept| kept == line), "{line}"));

    // Another processor rounds differently, so the numbers are only close.
    let (stored, replayed): (Value, _) = (
        serde_json::from_str(&read("result-1/result.json")).unwrap(),
        Folder::new().run(&fixture("result-1/preset.toml")),
    );
    assert_eq!(
        (&replayed["methods"][1]["steps"], &best(&replayed)["size"]),
        (&stored["methods"][1]["steps"], &best(&stored)["size"])
    );
    assert!(
        correlation(&numbers(&best(&replayed)["weights"]), &numbers(&best(&stored)["weights"]))
            > 0.9999
    );
}

#[test]
fn presets_of_format_1_keep_every_key() {
    for name in ["result-1-transforms/preset.toml", "result-1-streamed/preset.toml"] {
        let parsed = |text: &str| toml::from_str::<Value>(text).unwrap();
        let mut stored = parsed(&read(name));
        // It is made absolute.
        stored["data"].as_object_mut().unwrap().remove("path");
        let rewritten = parsed(&Preset::open(&fixture(name)).unwrap().to_toml());
        assert!(holds_all_of(&rewritten, &stored), "{name}");
    }
}

#[test]
fn results_of_format_1_are_applied_with_their_transforms() {
    let (folder, stored) = (Folder::new(), fixture("result-1-transforms"));
    folder.write("stored.csv", read("result-1-transforms/scores.csv"));
    folder.succeeds(&format!("apply {stored} {stored}/table.csv --out applied.csv"));
    let expected = folder.csv("stored.csv").concat();
    let cells = folder.csv("applied.csv").concat();
    assert_eq!(cells.len(), expected.len());
    for (cell, expected) in cells.iter().zip(&expected) {
        let distance = cell.parse::<f64>().and_then(|x| Ok((x - expected.parse::<f64>()?).abs()));
        assert!(
            distance.map_or(cell == expected, |distance| distance < 1e-3),
            "{cell}, {expected}"
        );
    }

    // The result keeps its medians, but a new search of its preset fills values in as any other does.
    folder.succeeds(&format!("run {stored}/preset.toml --out replayed"));
    assert_eq!(folder.csv("replayed/scores.csv")[0], folder.csv("stored.csv")[0]);
    assert_eq!(folder.json("replayed/result.json")["format"], 2);
}

#[test]
fn a_result_of_format_2_is_read_whole_and_fills_rows_as_it_did() {
    is_read_whole_and_scores_as_it_did("result-2", "table.csv");
}

#[test]
fn a_result_of_format_3_keeps_its_sentinels_categories_and_given_effects() {
    is_read_whole_and_scores_as_it_did("result-3", "table.csv");
}

#[test]
fn results_of_format_4_keep_their_counts_compensation_and_descriptions() {
    is_read_whole_and_scores_as_it_did("result-4-counts", "table.csv");
    is_read_whole_and_scores_as_it_did("result-4-cytometry", "table.fcs");
    is_read_whole_and_scores_as_it_did("result-4-embeddings", "table.parquet");
}

#[test]
fn a_result_of_format_4_keeps_its_tree() {
    is_read_whole_and_scores_as_it_did("result-4-tree", "table.csv");
}

#[test]
fn a_result_keeps_its_plain_groups_mixed_rule_and_suspects() {
    is_read_whole_and_scores_as_it_did("result-1-suspects", "table.csv");
    let result = read_and_rewritten("result-1-suspects");
    assert_eq!(result["plain"], json!([{ "column": "flag", "value": 1.0, "size": 27 }]));
    assert_eq!(result["reading"]["non_rows"], 1);
    assert_eq!(result["outlier_scorer"]["threshold"], 8.0);
    assert_eq!(
        findings(&result)[1]["explanation"]["mixed_rule"]["conditions"],
        json!([
            { "column": "x3", "test": "above", "value": 0.4 },
            { "column": "site", "test": "is", "value": "D" },
        ])
    );

    let (folder, stored) = (Folder::new(), fixture("result-1-suspects"));
    folder.succeeds(&format!("apply {stored} {stored}/table.csv --suspects suspects.csv"));
    assert_eq!(folder.read("suspects.csv"), read("result-1-suspects/suspects.csv"));
}

#[test]
fn a_result_of_a_table_in_memory_is_searched_again_from_its_folder() {
    is_read_whole_and_scores_as_it_did("result-1-held", "searched-table/table.parquet");
    let stored = read_and_rewritten("result-1-held");
    assert_eq!(stored["methods"][0]["more_findings"], 1);
    let again = Folder::new().run(&fixture("result-1-held"));
    assert_eq!(again["data_hash"], stored["data_hash"]);
}

/// A fixture's `result.json`, as this version writes it once it has read it.
fn read_and_rewritten(name: &str) -> Value {
    let report = Report::from_json(&read(&format!("{name}/result.json"))).unwrap();
    serde_json::from_str(&report.to_json()).unwrap()
}

fn is_read_whole_and_scores_as_it_did(name: &str, table: &str) {
    let written = serde_json::from_str(&read(&format!("{name}/result.json"))).unwrap();
    assert!(holds_all_of(&read_and_rewritten(name), &written));

    let (folder, stored) = (Folder::new(), fixture(name));
    folder.write("stored.csv", read(&format!("{name}/scores.csv")));
    folder.succeeds(&format!("apply {stored} {stored}/{table} --out applied.csv"));
    let (applied, expected) = (folder.csv("applied.csv"), folder.csv("stored.csv"));
    assert_eq!(applied.len(), expected.len());
    for (line, expected) in applied.iter().zip(&expected) {
        assert_eq!(line[..expected.len()], expected[..]);
    }
}

#[test]
fn a_saved_run_of_format_1_resumes() {
    let folder = Folder::new();
    folder.write("state/pursuit/run-1.json", read("saved-run-1.json"));
    let mut terminal = Terminal::open(&folder, "--resume");
    ["paused at step 5/", "eta1       2 ", "* waits for r", "▲ change"]
        .into_iter()
        .for_each(|text| terminal.expect(text));
}

#[test]
fn a_saved_run_of_format_4_resumes_with_its_markers() {
    let folder = Folder::with_fixtures("result-4-counts", &["table.csv", "saved.json"]);
    let saved = folder.json("saved.json");
    assert_eq!(saved["format"], 4);
    let first_marker = |result: &Value| best(result)["explanation"]["markers"][0]["gene"].clone();
    assert_eq!(first_marker(&saved["reached"]["report"]), "G0");
    assert_eq!(first_marker(&folder.run("--resume saved.json")), "G0");
}

#[test]
fn a_learnt_map_of_format_1_is_applied() {
    let (folder, stored) = (Folder::new(), fixture("result-1-maps"));
    folder.write("stored.csv", read("result-1-maps/scores.csv"));
    folder.succeeds(&format!("apply {stored} {stored}/images.npy --out applied.csv"));
    let clusters = |name| {
        let last_two = |line: Vec<String>| line[line.len() - 2..].to_vec();
        folder.csv(name).into_iter().map(last_two).collect::<Vec<_>>()
    };
    assert_eq!(clusters("applied.csv")[0], ["conv_cluster", "hidden_cluster"]);
    assert_eq!(clusters("applied.csv"), clusters("stored.csv"));
}

#[test]
fn a_sweep_of_format_1_is_gathered_with_no_trial_done_again() {
    let folder = Folder::new();
    for name in ["sweep.json", "journal/1-of-1.jsonl"] {
        folder.write(&format!("out/{name}"), read(&format!("sweep-1/{name}")));
    }
    folder.write("stored.csv", read("sweep-1/results.csv"));
    assert!(
        text(&folder.succeeds("sweep --out out").stderr).contains("8 of 8 trials in out (0 new)")
    );
    let (stored, gathered) = (folder.csv("stored.csv"), folder.csv("out/results.csv"));
    for (old, name) in stored[0].iter().enumerate() {
        let new = gathered[0].iter().position(|own| own == name).unwrap();
        assert!(
            stored.iter().map(|line| &line[old]).eq(gathered.iter().map(|line| &line[new])),
            "{name}"
        );
    }
}
