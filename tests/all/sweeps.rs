//! `pursuit sweep`: its grid, its journal, its figures and its screen.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rustix::process::Signal;

use crate::pty::{Terminal, eventually};
use crate::support::*;

const GRID: &str = r#"methods = ["relu2", "pca"]
ascent = { starts = 30, steps = 6 }
findings = { count = 1, test = false }
[sweep]
trials = 4
"data.dims" = [16, 24, 32]
data.rows = { from = 20, to = 640, factor = 2 }
"#;
const TRIALS: usize = 72;

fn with_grid() -> Folder {
    let folder = Folder::new();
    folder.write("p.toml", GRID);
    folder
}

fn records(folder: &Folder, name: &str) -> Vec<BTreeMap<String, String>> {
    let mut reader = csv::Reader::from_path(folder.path(name)).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

fn results(folder: &Folder, out: &str) -> Vec<BTreeMap<String, String>> {
    let mut lines = records(folder, &format!("{out}/results.csv"));
    lines.iter_mut().for_each(|line| assert!(line.remove("seconds").is_some()));
    lines
}

fn journals(folder: &Folder, out: &str) -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir(folder.path(out).join("journal")).into_iter().flatten();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().unwrap() == "jsonl").collect()
}

fn journalled(folder: &Folder, out: &str) -> usize {
    let lines = |path| std::fs::read_to_string(path).unwrap().matches('\n').count();
    journals(folder, out).into_iter().map(lines).sum()
}

#[test]
fn a_sweep_has_a_line_for_each_trial_and_method_that_run_gives_again() {
    let folder = with_grid();
    let printed = text(&folder.succeeds("sweep p.toml --out out").stdout);
    for words in [
        "mean overlap: relu2",
        "transition: slope",
        "theory: slope 2.00 for the ascent, 1.50",
        "no transition in range",
    ] {
        assert!(printed.contains(words), "{words}: {printed}");
    }
    let lines = results(&folder, "out");
    assert_eq!(lines.len(), 2 * TRIALS);
    let [last, its_peer] = [2, 1].map(|back| &lines[lines.len() - back]);
    let named = ["method", "model", "rows", "dims", "p", "batch_size", "trial", "data.rows"];
    assert_eq!(
        named.map(|name| &*last[name]),
        ["relu2", "imbalanced", "640", "32", "0.1", "640", "4", "640"]
    );
    let seed = &last["trial_seed"];
    let alone = folder.run(&format!("p.toml --set data.dims=32 --set data.rows=640 --seed {seed}"));
    for (place, line) in [last, its_peer].into_iter().enumerate() {
        let overlap = &alone["methods"][place]["findings"][0]["metrics"]["overlap"];
        assert_eq!(overlap.as_f64(), line["overlap"].parse().ok());
    }

    let of_cell: Vec<f64> = lines[lines.len() - 8..]
        .iter()
        .step_by(2)
        .map(|line| line["overlap"].parse().unwrap())
        .collect();
    let mean = of_cell.iter().sum::<f64>() / 4.0;
    let error = (of_cell.iter().map(|own| (own - mean).powi(2)).sum::<f64>() / 12.0).sqrt();
    let summary = &records(&folder, "out/summary.csv")[34];
    for (name, expected) in [("overlap", mean), ("overlap_se", error), ("trials", 4.0)] {
        assert!((summary[name].parse::<f64>().unwrap() - expected).abs() < 1e-12, "{name}");
    }

    let figure = folder.read("out/plots/overlap.svg");
    let mut reader = quick_xml::Reader::from_str(&figure);
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
    assert!(
        ["fitted transition", "low-degree contour", "data.dims"]
            .iter()
            .all(|words| figure.contains(words))
    );

    // A smaller grid, in another order, has the same trials.
    folder
        .write("q.toml", GRID.replace("\"data.dims\" = [16, 24, 32]\n", "") + "\"data.dims\" = 32");
    folder.succeeds("sweep q.toml --set sweep.data.rows=640 --out part");
    assert_eq!(results(&folder, "part"), lines[lines.len() - 8..]);
}

#[test]
fn kills_shards_and_two_processes_give_the_results_of_one_straight_run() {
    let folder = with_grid();
    folder.succeeds("sweep p.toml --out straight --threads 1");
    let expected = results(&folder, "straight");
    let spawn = |args: &str| {
        let mut command = folder.command(&format!("sweep p.toml {args}"));
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };

    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for _ in 0..6 {
        let (goal, mut child) =
            (journalled(&folder, "killed") + random.random_range(0..8), spawn("--out killed"));
        while journalled(&folder, "killed") < goal.min(TRIALS) {
            std::thread::sleep(Duration::from_micros(300));
        }
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    // As if one kill had come in the middle of a write.
    let torn = journals(&folder, "killed")
        .into_iter()
        .max_by_key(|path| path.metadata().unwrap().len())
        .unwrap();
    let bytes = std::fs::read(&torn).unwrap();
    std::fs::write(&torn, &bytes[..bytes.len() - 9]).unwrap();
    let missing = TRIALS - journalled(&folder, "killed");
    let said = text(&folder.succeeds("sweep p.toml --out killed").stderr);
    assert!(said.contains(&format!("({missing} new)")), "{missing}: {said}");
    assert_eq!(results(&folder, "killed"), expected);

    let all =
        ["--shard 1/3", "--shard 2/3", "--shard 3/3"].map(|shard| format!("--out shards {shard}"));
    let at_once =
        all.into_iter().chain(["", "", "--shard 1/2"].map(|more| format!("--out crowded {more}")));
    for mut child in at_once.map(|args| spawn(&args)).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(journalled(&folder, "shards"), TRIALS);
    assert!(text(&folder.succeeds("sweep --out shards").stderr).contains("(0 new)"));
    assert_eq!(results(&folder, "shards"), expected);
    assert_eq!(results(&folder, "crowded"), expected);
}

#[test]
fn values_are_lists_ranges_and_formulas_in_d() {
    let folder = Folder::new();
    folder.write(
        "p.toml",
        r#"ascent = { starts = "paper", steps = 1 }
        [sweep]
        trials = 1
        "data.dims" = { from = 4, to = 100, count = 3 }
        "data.p" = ["d^-0.5", 0.3]
        "data.rows" = "3 * d"
        methods = ["relu2", ["pca", "abs"]]"#,
    );
    folder.succeeds("sweep p.toml --out out");
    let cells = |line: &BTreeMap<String, String>| {
        ["method", "dims", "rows", "p", "data.p_formula"].map(|name| &*line[name]).join(" ")
    };
    let lines: Vec<_> = results(&folder, "out").iter().map(cells).collect();
    assert_eq!(lines.len(), 18);
    assert_eq!(
        [&lines[0], &lines[10], &lines[14]],
        ["relu2 4 12 0.5 d^-0.5", "pca 20 60 0.3 0.3", "abs 100 300 0.1 d^-0.5"]
    );
}

#[test]
fn another_sweep_and_every_mistake_are_refused_before_any_trial() {
    let folder = with_grid();
    folder.succeeds("sweep p.toml --set data.dims=4 --set data.rows=30 --out out");
    let before = folder.read("out/results.csv");
    folder.write("mine/results.csv", "mine");
    for (args, words) in [
        ("--out out", "holds another sweep"),
        ("--set data.dims=4 --set data.rows=30 --seed 2 --out out", "differs in seed"),
        ("--set data.dims=4 --set data.rows=30 --set sweep.trials=5 --out out", "sweep.trials"),
        ("--out mine", "has its own results.csv"),
        ("", "needs a folder"),
        ("--out new --shard 0/3", "I from 1 to N"),
        ("--out new --set sweep.data.row=1", "`data.rows`"),
        ("--out new --set sweep.data.p=0.1,2", "data.p: must be"),
        ("--out new --set sweep.data.p=0.1,0.1", "stands twice"),
        ("--out new --set sweep.data.p=d/20", "at d = 24"),
        ("--out new --set sweep.data.p=d^", "at the end of"),
        ("--out new --set sweep.data.rows={from=9,to=3}", "a range is"),
        ("--out new --set sweep.data.rows={from=9,to=1e9,factor=1.0000001}", "at most"),
        ("--out new --set sweep.trials=0", "trials: must be"),
        ("--out new --set sweep.methods=relu2,relu3", "no method `relu3`"),
    ] {
        folder.refuses(&format!("sweep p.toml {args}"), &[words]);
    }
    folder.write("bad.toml", format!("{GRID}\"ascent.eta1\" = [1, -1]"));
    folder.refuses("sweep bad.toml --out new", &["bad.toml:8: ascent.eta1"]);
    folder.refuses("sweep --preset paper --out new", &["has no [sweep]"]);
    assert!(!folder.path("new").exists() && folder.read("out/results.csv") == before);
    assert!(
        text(&folder.succeeds("sweep --out out --set figure.level=0.9").stderr).contains("(0 new)")
    );
}

#[test]
fn a_failed_trial_has_its_reason_and_a_changed_file_is_refused() {
    let folder = Folder::new();
    folder.write("x.csv", to_csv(&planted(200, 4)));
    let command = "sweep x.csv --method relu2,cure --set sweep.trials=2 --set sweep.cure.clusters=2,3 \
                   --set sweep.data.columns=x*,none --out out";
    assert!(text(&folder.succeeds(command).stderr).contains("a method failed in 6 trials"));
    for line in results(&folder, "out") {
        let cause = match (&*line["data.columns"], &*line["method"], &*line["cure.clusters"]) {
            ("none", ..) => "`none`",
            (_, "cure", "3") => "clusters",
            _ => "",
        };
        assert!(
            line["error"].contains(cause) && (line["stop"] == "failed") != cause.is_empty(),
            "{line:?}"
        );
        assert_eq!(line["detected"].is_empty(), !cause.is_empty());
    }
    folder.write("x.csv", to_csv(&planted(201, 4)));
    folder.refuses(command, &["x.csv, which has changed"]);
}

#[test]
fn the_excess_risk_is_what_the_rule_loses_on_many_fresh_rows() {
    let folder = Folder::new();
    let keys = "--preset stretched --method cure --set data.dims=6 --set data.separation=1.5 --set data.tails=mixture --set data.stretch=3 --set findings.test=false";
    folder.succeeds(&format!("sweep {keys} --set data.rows=100 --set sweep.trials=1 --out out"));
    let line = &results(&folder, "out")[0];
    let keys = format!("{keys} --seed {}", line["trial_seed"]);
    let result = folder.run(&format!("{keys} --set data.rows=100"));
    folder.succeeds(&format!(
        "generate {keys} --set data.rows=40000 --out x.csv --labels labels.txt"
    ));
    let (mut is_wrong, labels) = (vec![false; 40_000], folder.read("labels.txt"));
    members(best(&result), &folder.rows("x.csv")).into_iter().for_each(|row| is_wrong[row] = true);
    let labels = labels.lines().rev().take(40_000).collect::<Vec<_>>();
    let wrong =
        is_wrong.iter().zip(labels.iter().rev()).filter(|(a, b)| **a != (**b == labels[0])).count()
            as f64
            / 40_000.0;
    // The best rule errs on (Φ(−1.5/√0.5) + Φ(−1.5/√1.5))/2 of the rows.
    let (measured, exact) =
        (wrong.min(1.0 - wrong) - 0.06364, line["excess_risk"].parse::<f64>().unwrap());
    assert!(exact > 0.01 && (measured - exact).abs() < 0.006, "{measured}, {exact}");
}

#[test]
fn the_screen_fills_in_and_enter_opens_the_very_trial() {
    let folder = with_grid();
    let mut terminal = Terminal::open(&folder, "sweep p.toml --out out");
    ["72 of 72 trials", "Finished", "overlap: relu2", "transition: slope", "█"]
        .into_iter()
        .for_each(|text| terminal.expect(text));
    terminal.press("llkkk+");
    terminal.expect("trial 2 at data.dims = 32, data.rows = 160");
    terminal.press("\r");
    terminal.expect("trial 2 of p.toml");
    terminal.press("f");
    terminal.expect("finished after");
    terminal.press("s");
    terminal.expect("saved in");
    terminal.press("q");
    terminal.expect("72 of 72 trials");
    terminal.press("\tm");
    terminal.expect("information gain: pca");
    terminal.quit();
    let line = &results(&folder, "out")[2 * (4 * 15 + 1)];
    assert_eq!(line["overlap"].parse(), Ok(overlap(&folder.json("pursuit-1/result.json"))));
}

#[test]
fn quitting_or_a_hangup_keeps_the_finished_trials() {
    let folder = with_grid();
    let command = "sweep p.toml --set data.dims=32 --set sweep.trials=100000 --out out";
    let mut terminal = Terminal::open(&folder, command);
    ["of 600,000 trials, about", "relu2: passes 0.5 at"]
        .into_iter()
        .for_each(|text| terminal.expect(text));
    terminal.quit();
    let kept = results(&folder, "out").len() / 2;
    assert!(kept >= 2, "a transition needs two trials");
    assert_eq!(kept, journalled(&folder, "out"));

    let mut terminal = Terminal::open(&folder, command);
    eventually("more trials", || (journalled(&folder, "out") > kept).then_some(()));
    terminal.expect("600,000 trials");
    terminal.signal(Signal::HUP);
    assert_eq!(terminal.status(), 129);
    assert!(terminal.is_restored());
}

#[test]
fn every_figure_preset_is_a_sweep_whose_first_trial_runs() {
    let folder = Folder::new();
    for name in ["fig1a", "fig1b", "fig2a", "fig2b", "cure-rate", "sample-size"] {
        let args = format!(
            "sweep --preset {name} --quick --shard 1/100000 --set ascent.starts=9 --set data.dims=20 --out {name}"
        );
        let said = text(&folder.succeeds(&args).stderr);
        assert!(said.contains("1 of 1 trials") && !said.contains("warning"), "{said}");
    }
}

#[test]
fn a_models_keys_are_not_swept_over_a_file() {
    let folder = Folder::new();
    folder.write("x.csv", to_csv(&planted(60, 3)));
    folder.refuses("sweep x.csv --out out", &["sweep.data.sample="]);
    for args in ["--preset sample-size", "--set sweep.data.rows=20,40"] {
        folder.refuses(&format!("sweep x.csv {args} --out out"), &["reads a file", "data.sample"]);
    }
}

#[test]
fn the_slurm_script_does_the_same_shard_whichever_tasks_are_in_the_array() {
    let folder = Folder::new();
    let programs = std::path::Path::new(PURSUIT).parent().unwrap();
    let submit = |out: &str, shards: &str, array: &[usize]| -> Vec<_> {
        let task = |id: &usize| {
            std::process::Command::new("bash")
                .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/sweep.sbatch"))
                .args("--method pca --set data.rows=20 --set data.dims=3".split(' '))
                .args(["--set", "sweep.trials=20", "--out", out])
                .current_dir(folder.path(""))
                .env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()))
                .env("SHARDS", shards)
                .env("SLURM_ARRAY_TASK_ID", id.to_string())
                .env("SLURM_ARRAY_TASK_MIN", array[0].to_string())
                .env("SLURM_ARRAY_TASK_COUNT", array.len().to_string())
                .env("SLURM_CPUS_PER_TASK", "1")
                .output()
                .unwrap()
        };
        array.iter().map(|id| task(id).status.code().unwrap()).collect()
    };

    assert_eq!(submit("again", "", &[4, 8, 15]), [0; 3]);
    for shard in [4, 8, 15] {
        assert!(folder.path(&format!("again/journal/{shard}-of-20.lock")).exists());
    }
    assert_eq!(journalled(&folder, "again"), 3);

    // These are --array=0-3:2 and --array=1-3:2, which together are --array=0-3.
    assert_eq!(submit("stepped", "4", &[0, 2]), [0; 2]);
    assert_eq!(journalled(&folder, "stepped"), 10);
    assert_eq!(submit("stepped", "4", &[1, 3]), [0; 2]);
    assert_eq!(journalled(&folder, "stepped"), 20);
    assert_eq!(submit("stepped", "4", &[5]), [2]);
}

#[test]
fn a_long_list_of_values_is_checked_to_its_end() {
    let folder = Folder::new();
    let values: Vec<_> = (3..19_000).map(|rows| rows.to_string()).collect();
    folder.write("p.toml", format!("[sweep]\n'data.rows' = [{}, 4e3]", values.join(", ")));
    folder.refuses("sweep p.toml --out out", &["`4000` stands twice"]);
    folder.refuses("sweep --set sweep.data.noise=0,0.5,-0.0 --out out", &["stands twice"]);
}
