//! `ascent.shortcuts`: fewer steps, and the same answers.

use crate::support::*;

/// How many starts agree with the leader at the end, and the result.
fn traced(folder: &Folder, args: &str) -> (usize, serde_json::Value) {
    folder.succeeds(&format!("run --method relu2 --out out {args}"));
    let trace = folder.csv("out/trace.csv");
    let column = trace[0].iter().position(|name| name.contains("agreeing")).unwrap();
    (trace.last().unwrap()[column].parse().unwrap(), folder.json("out/result.json"))
}

#[test]
fn a_pilot_that_finds_the_one_group_ends_the_search() {
    let folder = Folder::new();
    folder.write("x.csv", to_csv(&planted(2000, 40)));
    let (few, quick) = traced(&folder, "x.csv");
    let (many, whole) = traced(&folder, "x.csv --set ascent.shortcuts=false");
    assert!(few <= 48 && many > 48, "{few}, {many}");
    let quick_run = &quick["methods"][0];
    let whole_run = &whole["methods"][0];
    assert_eq!((&whole_run["steps"], &whole_run["stop"]), (&80.into(), &"step-limit".into()));
    assert!(quick_run["steps"].as_u64() < Some(40) && quick_run["stop"] == "converged");
    assert_eq!(quick_run["findings"].as_array().unwrap().len(), 5);
    let rows = folder.rows("x.csv");
    assert!(correlation(&scores(best(&quick), &rows), &scores(best(&whole), &rows)) > 0.9999);
}

#[test]
fn a_second_group_brings_every_start_in() {
    for seed in 1..=5 {
        let folder = Folder::new();
        let mut rows = gaussian(3000, 30, seed);
        let groups = [0..300, 300..390, 390..405];
        for (j, group) in groups.iter().enumerate() {
            for row in &mut rows[group.clone()] {
                row[j] += 12.0;
            }
        }
        folder.write("x.csv", to_csv(&rows));
        let result = folder.run("x.csv --method relu2");
        let findings = result["methods"][0]["findings"].as_array().unwrap();
        for group in groups {
            let is_the_group = |finding| members(finding, &rows) == Vec::from_iter(group.clone());
            assert!(findings.iter().any(is_the_group), "seed {seed}, rows {group:?}");
        }
    }
}

#[test]
fn a_large_table_is_searched_by_a_sample_and_finished_on_all_rows() {
    let keys = "--method relu2 --set data.rows=120000 --set data.dims=8 --set data.p=0.01";
    let result = Folder::new().run(keys);
    // Without the steps on all rows, the direction would be off by about √(8 / 50,000).
    assert!(1.0 - overlap(&result) < 1e-4, "{}", overlap(&result));
    assert_eq!(best(&result)["verdict"], "cluster");
}

#[test]
fn very_many_starts_are_compared_in_little_memory() {
    let folder = Folder::new();
    let keys = "data.rows=30 data.dims=2 ascent.init=random ascent.starts=30000 ascent.steps=2";
    let args = keys.split(' ').map(|key| format!("--set={key}"));
    // Their cosines would take 3.6 GB at once.
    let mut shell = std::process::Command::new("sh");
    shell.args([
        "-c",
        "ulimit -v 2000000 && exec \"$@\"",
        "sh",
        PURSUIT,
        "run",
        "--method=relu2",
        "--threads=2",
    ]);
    let output = shell.args(args).current_dir(folder.path("")).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
}
