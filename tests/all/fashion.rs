//! Fashion-MNIST, as Debian installs it.

use crate::pty::Terminal;
use crate::support::*;

#[test]
#[ignore = "needs the package dataset-fashion-mnist; .ci/run runs it"]
fn on_600_images_one_class_stands_apart() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, "--preset fashion-600 --method relu2 --out out");
    terminal.press("f");
    terminal.expect("finished after");
    terminal.press("s");
    terminal.expect("saved in");
    terminal.press("g");
    terminal.expect("% Trouser");

    let result = folder.json("out/result.json");
    let findings = result["methods"][0]["findings"].as_array().unwrap();
    let gain = findings
        .iter()
        .map(|finding| finding["metrics"]["information_gain"].as_f64().unwrap())
        .fold(0.0, f64::max);
    assert_eq!(
        (&result["rows_read"], &result["rows"], findings.len()),
        (&60_000.into(), &600.into(), 30)
    );
    assert!(gain >= 0.3, "{gain}");
}

#[test]
#[ignore = "needs the package dataset-fashion-mnist; .ci/run runs it"]
fn cure_parts_t_shirts_from_pullovers_where_k_means_does_not() {
    let result = Folder::new().run("--preset cure-fashion --method cure,kmeans");
    assert!(
        error(&result, 0) < 0.08 && error(&result, 1) > 0.3,
        "{} and {}",
        error(&result, 0),
        error(&result, 1)
    );
}

#[test]
#[ignore = "needs the package dataset-fashion-mnist; .ci/run runs it"]
fn general_cure_parts_four_classes_better_than_k_means() {
    let result = Folder::new().run("--preset cure-fashion-4");
    let [linear, hidden, k_means] = [0, 1, 2].map(|place| error(&result, place));
    assert!(linear.max(hidden) < 0.3 && k_means > 0.35, "{linear}, {hidden}, {k_means}");
}

#[test]
#[ignore = "needs the package dataset-fashion-mnist; .ci/run runs it"]
fn every_preset_runs_from_an_empty_folder() {
    let folder = Folder::new();
    for line in text(&folder.succeeds("presets").stdout).lines() {
        let name = line.split(' ').next().unwrap();
        let result = folder.run(&format!("--preset {name} --set stop_at=1 --set findings.count=1"));
        let mut methods = result["methods"].as_array().unwrap().iter();
        assert!(methods.all(|method| method["steps"] == 1), "{name}");
    }
}
