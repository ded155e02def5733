//! The four files of `--out`.

use crate::support::*;

#[test]
fn the_four_files_agree_with_each_other_and_with_the_input() {
    let (folder, rows) = (Folder::new(), planted(90, 3));
    folder.write("x.csv", to_csv(&rows));
    let printed = folder
        .run("x.csv --method relu2,abs --set ascent.steps=6 --set ascent.shortcuts=false --set findings.count=2 --out a/b");
    let result = folder.json("a/b/result.json");
    assert_eq!(printed, result);
    assert_eq!(
        (&result["format"], &result["columns"], &result["transforms"]),
        (&1.into(), &["x1", "x2", "x3"].into(), &serde_json::json!([]))
    );
    assert_eq!(best(&result)["verdict"], "cluster");
    assert_eq!(best(&result).get("lower"), Some(&serde_json::Value::Null));

    let lines = folder.csv("a/b/scores.csv");
    assert_eq!(
        lines[0].join(","),
        "row,relu2_1_score,relu2_1_member,relu2_2_score,relu2_2_member,abs_1_score,abs_1_member,abs_2_score,abs_2_member"
    );
    let findings = result["methods"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|method| method["findings"].as_array().unwrap());
    for (k, finding) in findings.enumerate() {
        let members = members(finding, &rows);
        for (row, (line, score)) in lines[1..].iter().zip(scores(finding, &rows)).enumerate() {
            assert!(
                line[0] == (row + 1).to_string()
                    && (line[1 + 2 * k].parse::<f64>().unwrap() - score).abs() < 1e-5
            );
            assert_eq!(line[2 + 2 * k] == "1", members.contains(&row));
        }
    }
    assert_eq!(folder.csv("a/b/trace.csv").len(), 1 + 2 * 12);

    let elsewhere = Folder::new();
    assert_eq!(
        timeless(elsewhere.run(folder.path("a/b/preset.toml").to_str().unwrap())),
        timeless(result)
    );
}

#[test]
fn users_text_stays_text() {
    let folder = Folder::new();
    folder.write("x.csv", "row,=name,a,b\n007,=1+1,1,2\n-1.50,\"x, \"\"y\"\"\",2,\n3,@home,4,1\n4,-dash,3,9\n5, kept ,0,2\n");
    folder.succeeds(
        "run x.csv --id row --set data.missing=drop --method abs --set findings.count=1 --out out",
    );
    let lines = folder.csv("out/scores.csv");
    let carried: Vec<_> = lines.iter().map(|line| line[1..3].join("|")).collect();
    assert_eq!(
        carried,
        ["row_input|'=name", "007|'=1+1", "-1.50|x, \"y\"", "3|'@home", "4|'-dash", "5| kept "]
    );
    assert_eq!(lines[2][3..], ["", ""]);
    folder.succeeds("run x.csv --id row --set export.escape=false --out raw");
    assert_eq!(folder.csv("raw/scores.csv")[1][2], "=1+1");
}

#[test]
fn nothing_is_overwritten() {
    let folder = Folder::new();
    let (first, second) = (
        folder.run(&format!("{SMALL} --out out")),
        folder.run(&format!("{SMALL} --seed 2 --out out")),
    );
    assert_eq!(
        (folder.json("out/earlier-1/result.json"), folder.json("out/result.json")),
        (first, second)
    );
    folder.refuses("run out/scores.csv --out out", &["is an input"]);
    folder.refuses("run --out out/result.json", &["a file stands where a folder is needed"]);

    folder.write("x.csv", "mine");
    folder.succeeds(&format!("generate {SMALL} --out x.csv"));
    assert_eq!((folder.read("x.csv.earlier-1"), folder.rows("x.csv").len()), ("mine".into(), 400));
}

#[test]
fn generated_files_hold_the_rows_of_the_model() {
    let folder = Folder::new();
    let size = best(&folder.run(&format!("{SMALL} --method relu2")))["size"].clone();
    for name in ["x.csv", "x.csv.gz", "x.npy"] {
        folder.succeeds(&format!("generate {SMALL} --out {name} --labels y.csv"));
        let result = folder.run(&format!("{name} --method relu2 --label-file y.csv"));
        assert_eq!((&best(&result)["size"], &result["columns"][11]), (&size, &"c12".into()));
        assert_eq!(size, folder.read("y.csv").matches("cluster").count());
    }
}

#[test]
fn a_models_preset_on_a_file_replays_and_a_model_never_replaces_the_file() {
    let folder = Folder::new();
    folder.write("x.csv", to_csv(&planted(200, 4)));
    let first = folder.run("x.csv --preset stretched --method cure --out out");
    assert_eq!(timeless(folder.run("out/preset.toml")), timeless(first));
    folder.refuses("run x.csv --set data.model=gaussian", &["`x.csv` and a model"]);
    assert_eq!(warning_codes(&folder.run("x.csv --set data.separation=9")), ["ignored-key"]);
}

#[test]
fn a_folder_with_someone_elses_files_is_left_alone() {
    let folder = Folder::new();
    folder.write("plots/mine.png", "mine");
    folder.refuses(&format!("run {SMALL} --out ."), &["has its own plots"]);
    assert_eq!(folder.read("plots/mine.png"), "mine");
}

#[test]
fn a_carried_number_in_any_notation_gets_no_apostrophe() {
    let (folder, rows) = (Folder::new(), planted(60, 2));
    let notes = ["-1.254,2", "-1,234.5", "+1 000", "-2e-3", "-1+1", "+49 170 1234567"];
    let line = |(row, note): (&Vec<f64>, &&str)| format!("{note};{};{}\n", row[0], row[1]);
    folder.write(
        "x.csv",
        "note;a;b\n".to_owned()
            + &String::from_iter(rows.iter().zip(notes.iter().cycle()).map(line)),
    );
    folder.succeeds("run x.csv --id note --method pca --out out");
    let written =
        Vec::from_iter(folder.csv("out/scores.csv")[1..7].iter().map(|line| line[1].clone()));
    assert_eq!(written[..4], notes[..4]);
    assert_eq!(written[4..], ["'-1+1", "'+49 170 1234567"]);
}

#[test]
fn examples_may_mix_ids_and_row_numbers() {
    let (folder, rows) = (Folder::new(), planted(200, 2));
    let line = |(n, row): (usize, &Vec<f64>)| format!("P{n},{},{}\n", row[0], row[1]);
    folder.write(
        "x.csv",
        "name,a,b\n".to_owned() + &String::from_iter(rows.iter().enumerate().map(line)),
    );
    let found = |like: &str| best(&folder.run(&format!("x.csv --id name --like {like}"))).clone();
    assert_eq!(found("P10,#21"), found("P10,P20"));
}
