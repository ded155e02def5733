//! What version 0.1.0 stored and offered still works. tests/fixtures/0.1.0/README.md says how each
//! file there was written.

use pursuit::{Preset, Report};
use serde_json::Value;

use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A scratch folder with these fixtures in it, and the table that they were made from.
fn folder_with(names: &[&str]) -> Folder {
    Folder::with_fixtures("0.1.0", &[names, &["table.csv"]].concat())
}

/// Every column of the stored table is in the new one, with the same text or nearly the same number.
#[track_caller]
fn assert_same_columns(new: &[Vec<String>], stored: &[Vec<String>]) {
    assert_eq!(new.len(), stored.len());
    for (stored_column, name) in stored[0].iter().enumerate() {
        let new_column = new[0].iter().position(|own| own == name).expect(name);
        for (new_line, stored_line) in new.iter().zip(stored) {
            let (new, stored) = (&new_line[new_column], &stored_line[stored_column]);
            let is_same = match (new.parse::<f64>(), stored.parse::<f64>()) {
                (Ok(new), Ok(stored)) => (new - stored).abs() < 1e-9,
                _ => new == stored,
            };
            assert!(is_same, "{name}: {new} was {stored}");
        }
    }
}

#[test]
fn its_results_are_read_and_written_back_with_nothing_lost() {
    for name in ["auto/result.json", "dug/result.json", "streamed/result.json"] {
        let folder = folder_with(&[name]);
        let rewritten = Report::from_json(&folder.read(name)).unwrap().to_json();
        let mut expected = folder.json(name);
        expected["plain"] = Value::Array(Vec::new());
        assert_eq!(serde_json::from_str::<Value>(&rewritten).unwrap(), expected, "{name}");
    }
}

#[test]
fn its_results_score_rows_as_they_did() {
    for name in ["auto", "dug"] {
        let scores = format!("{name}/scores.csv");
        let folder = folder_with(&[&format!("{name}/result.json"), &scores]);
        folder.succeeds(&format!("apply {name} table.csv --out applied.csv"));
        assert_same_columns(&folder.csv("applied.csv"), &folder.csv(&scores));
    }
}

#[test]
fn its_streamed_result_counts_the_same_members_and_its_preset_takes_the_same_sample() {
    let folder = folder_with(&["streamed/result.json", "streamed/preset.toml"]);
    folder.succeeds("generate --set data.rows=6000 --set data.dims=6 --out long.csv");
    folder.succeeds("apply streamed long.csv --out applied.csv");
    let stored = folder.json("streamed/result.json");
    let members = folder.csv("applied.csv").iter().filter(|line| line[2] == "1").count();
    assert_eq!(best(&stored)["size"], members);
    assert_eq!(folder.run("streamed/preset.toml")["rows_searched"], stored["rows_searched"]);
}

#[test]
fn its_presets_keep_every_key_and_warn_that_the_search_may_differ() {
    for name in ["auto", "dug"] {
        let (preset, result) = (format!("{name}/preset.toml"), format!("{name}/result.json"));
        let folder = folder_with(&[&preset, &result]);
        let stored = folder.read(&preset);
        let rewritten = Preset::from_toml(&stored).unwrap().to_toml();
        for line in stored.lines() {
            assert!(rewritten.lines().any(|kept| kept == line), "{line}");
        }
        let output = folder.succeeds(&format!("run {preset} --json"));
        assert!(text(&output.stderr).contains("0.1.0"), "{}", text(&output.stderr));
        let again: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(again["rows"], folder.json(&result)["rows"]);
    }
}

#[test]
fn its_saved_runs_give_the_findings_that_they_stored() {
    for name in ["auto", "dug"] {
        let (saved, scores) = (format!("saved-{name}.json"), format!("{name}/scores.csv"));
        let folder = folder_with(&[&saved, &scores]);
        folder.succeeds(&format!("run --resume {saved} --out out"));
        let sizes = |result: &Value| -> Vec<Value> {
            let methods = result["methods"].as_array().unwrap().iter();
            let findings = methods.flat_map(|method| method["findings"].as_array().unwrap());
            findings.map(|finding| finding["size"].clone()).collect()
        };
        let stored = &folder.json(&saved)["reached"]["report"];
        assert!(sizes(stored).len() >= 3);
        assert_eq!(sizes(&folder.json("out/result.json")), sizes(stored));

        // The run was that of the stored result. Another processor may move the scores a little,
        // but not the members of its clear first finding.
        let first_members = |name: &str| -> Vec<String> {
            let lines = folder.csv(name);
            let column = lines[0].iter().position(|name| name.ends_with("_1_member")).unwrap();
            lines.iter().map(|line| line[column].clone()).collect()
        };
        assert_eq!(first_members("out/scores.csv"), first_members(&scores));
    }
}

#[test]
fn its_sweep_is_gathered_whole_with_each_trials_version() {
    let journal = std::fs::read_dir(format!("{FIXTURES}/0.1.0/sweep/journal")).unwrap();
    let journal = journal.flatten().next().unwrap().file_name().into_string().unwrap();
    let journal = format!("sweep/journal/{journal}");
    let folder = folder_with(&["sweep/sweep.json", "sweep/results.csv", &journal]);
    let stored = folder.csv("sweep/results.csv");
    let said = text(&folder.succeeds("sweep --out sweep").stderr);
    assert!(said.contains("4 of 4 trials in sweep (0 new)") && said.contains("0.1.0"), "{said}");
    let gathered = folder.csv("sweep/results.csv");
    assert_same_columns(&gathered, &stored);
    assert!(gathered[1..].iter().all(|line| line.last().unwrap() == "0.1.0"));
}

#[test]
fn its_commands_flags_presets_and_keys_are_all_still_there() {
    let folder = folder_with(&["interface.txt"]);
    let printed = |args: &str| text(&folder.succeeds(args).stdout);
    // Another test keeps this page's table equal to the program's own.
    let keys = std::fs::read_to_string(format!("{ROOT}/docs/presets.md")).unwrap();
    let has_word = |text: &str, word: &str| text.split([' ', ',', '\n']).any(|own| own == word);
    for line in folder.read("interface.txt").lines() {
        let is_there = match line.split(' ').collect::<Vec<_>>()[..] {
            ["command", name] => has_word(&printed("--help"), name),
            ["flag", flag] => has_word(&printed("--help"), flag),
            ["flag", command, flag] => has_word(&printed(&format!("{command} --help")), flag),
            ["preset", name] => Preset::open(name).is_ok(),
            ["key", key] => keys.contains(&format!("| `{key}` |")),
            _ => false,
        };
        assert!(is_there, "{line}");
    }
}
