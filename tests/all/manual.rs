//! The manual's commands and code do what it says.

use std::process::Command;

use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The page's fenced blocks of this language.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(format!("{ROOT}/docs/{page}")).unwrap();
    let fenced = text.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.into()))
        .collect()
}

/// Runs the tutorial's commands, and gives all that they print.
fn follow_the_tutorial(folder: &Folder) -> String {
    for name in ["docs/parts.csv", "docs/parts-next.csv"] {
        folder.write(name, std::fs::read(format!("{ROOT}/{name}")).unwrap());
    }
    let commands = blocks("tutorial.md", "sh").concat();
    let run = |line: &str| text(&folder.succeeds(line.strip_prefix("pursuit ").unwrap()).stdout);
    commands.lines().map(run).collect()
}

/// Whether a line of the manual shows a printed line. It may end in `...`, and may be spaced
/// otherwise. Whole numbers must be equal. A decimal may be off by one in its last digit, since
/// another processor rounds differently.
fn shows(shown: &str, printed: &str) -> bool {
    let same_word = |(shown, printed): (&str, &str)| {
        let decimals = shown.split_once('.').map(|(_, decimals)| decimals.len() as i32);
        match (shown.parse::<f64>(), printed.parse::<f64>(), decimals) {
            (Ok(a), Ok(b), Some(decimals)) => (a - b).abs() < 1.5 * 0.1f64.powi(decimals),
            _ => shown == printed,
        }
    };
    let printed: Vec<_> = printed.split_whitespace().collect();
    let start: Vec<_> = shown.trim_end_matches("...").split_whitespace().collect();
    let has_all_words = if shown.ends_with("...") {
        start.len() <= printed.len()
    } else {
        start.len() == printed.len()
    };
    has_all_words && start.into_iter().zip(printed).all(same_word)
}

#[test]
fn a_wrong_figure_in_the_manual_would_be_noticed() {
    let printed = "18 rows lie 8.8 SD out; P1398";
    for right in ["18 rows  lie 8.8 SD out; P1398", "18 rows lie 8.7 SD ..."] {
        assert!(shows(right, printed), "{right}");
    }
    for wrong in ["19 rows ...", "18 rows lie 8.6 ...", "18 rows lie 8.8 SD out; P1399", "18 rows"]
    {
        assert!(!shows(wrong, printed), "{wrong}");
    }
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    let folder = Folder::new();
    let said = follow_the_tutorial(&folder);
    let shown = blocks("tutorial.md", "text").concat();
    assert!(shown.lines().count() > 8);
    for line in shown.lines() {
        assert!(said.lines().any(|printed| shows(line, printed)), "{line}\n{said}");
    }
    assert_eq!(best(&folder.json("results/result.json"))["size"], 18);
    let flagged: Vec<_> = folder
        .csv("next.csv")
        .into_iter()
        .filter(|line| line[4] == "1")
        .map(|line| line[1].clone())
        .collect();
    assert_eq!(flagged, ["P1439", "P1451"]);
}

#[test]
#[ignore = "needs NumPy in target/peers; .ci/run runs it"]
fn the_manuals_numpy_gives_the_same_scores() {
    let folder = Folder::new();
    folder.write("table.csv", to_csv(&planted(300, 5)));
    folder.succeeds("run table.csv --out results");
    let mut gappy = planted(300, 5);
    for (number, row) in gappy.iter_mut().enumerate() {
        row[2] = f64::from(row[2] > 0.0);
        row[number % 5] = f64::NAN;
        row[number / 5 % 5] = f64::NAN;
    }
    folder.write("gappy.csv", to_csv(&gappy));
    folder.succeeds("run gappy.csv --out gappy");
    let script = [
        "import json, numpy as np\n",
        &blocks("results.md", "python")[0],
        "written = np.genfromtxt('results/scores.csv', delimiter=',', names=True)\n",
        "np.testing.assert_allclose(scores, written['auto_1_score'], atol=1e-5)\n",
        "result, row = json.load(open('results/result.json')), rows[7]\n",
        &blocks("suspects.md", "python")[0],
        "np.testing.assert_allclose(score, written['outlier_score'][7], atol=1e-4)\n",
        "result = json.load(open('gappy/result.json'))\n",
        &blocks("results.md", "python")[1],
        "rows = np.genfromtxt('gappy.csv', delimiter=',', skip_header=1)\n",
        "finding = result['methods'][0]['findings'][0]\n",
        "scores = np.array([fill(row) for row in rows]) @ finding['weights'] + finding['offset']\n",
        "written = np.genfromtxt('gappy/scores.csv', delimiter=',', names=True)\n",
        "np.testing.assert_allclose(scores, written['auto_1_score'], atol=1e-5)\n",
    ];
    let mut python = Command::new(format!("{ROOT}/target/peers/bin/python3"));
    let output =
        python.args(["-c", &script.concat()]).current_dir(folder.path("")).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
}
