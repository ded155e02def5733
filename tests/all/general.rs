//! General CURE: K clusters from a learnt map.

use serde_json::Value;

use crate::forms::npy;
use crate::pty::Terminal;
use crate::support::*;

const THREE: &str = "--method cure-general --set cure.clusters=3";
const CONV: &str = "images.npy --label-file labels.txt --method cure-general --set cure.clusters=3 \
                    --set cure.map=conv --set cure.starts=3";

fn with_labels(rows: &Rows, label: impl Fn(usize) -> usize) -> String {
    let line = |(n, line): (usize, &str)| match n {
        0 => format!("kind,{line}\n"),
        _ => format!("k{},{line}\n", label(n - 1)),
    };
    to_csv(rows).lines().enumerate().map(line).collect()
}

/// Gaussian clusters 7 apart in a plane, with three far wider directions across it, all mixed.
fn stretched(len: usize, seed: u64, label: impl Fn(usize) -> usize) -> String {
    let (mut rows, mixing) = (gaussian(len, 6, seed), gaussian(6, 6, 0));
    for (n, row) in rows.iter_mut().enumerate() {
        let [x, y] = [[0.0, 0.0], [7.0, 0.0], [3.5, 6.06]][label(n)];
        (row[0], row[1]) = (row[0] + x, row[1] + y);
        row[3..].iter_mut().for_each(|x| *x *= 20.0);
        *row = mixing.iter().map(|weights| dot(weights, row)).collect();
    }
    with_labels(&rows, label)
}

/// Noisy 12 × 12 images of a flat bar, an upright one or a block, a little off centre.
fn write_images(folder: &Folder) {
    let pixels = gaussian(240, 144, 1).into_iter().enumerate().flat_map(|(n, noise)| {
        noise.into_iter().enumerate().map(move |(j, noise)| {
            let [y, x] = [j / 12 + n / 3 % 2, j % 12 + n / 6 % 2].map(|place| place.abs_diff(6));
            let is_lit = [y < 1 && x < 5, x < 1 && y < 5, x < 3 && y < 3][n % 3];
            (f64::from(is_lit) * 200.0 + 10.0 * noise) as u8
        })
    });
    folder.write("images.npy", npy("|u1", false, "240, 12, 12", &pixels.collect::<Vec<_>>()));
    folder.write("labels.txt", "flat\nupright\nblock\n".repeat(80));
}

/// The share of the rows of `apply`'s output that lie outside their label's commonest cluster.
fn error_when_applied(folder: &Folder, result: &str, file: &str) -> f64 {
    folder.succeeds(&format!("apply {result} {file} --out applied.csv"));
    let lines = folder.csv("applied.csv");
    let cluster = lines[0].iter().position(|name| name == "cure_general_cluster").unwrap();
    let count = |label, number: usize| {
        lines.iter().filter(|line| line[1] == label && line[cluster] == number.to_string()).count()
    };
    let homes = ["k0", "k1", "k2"].map(|label| (0..3).map(|k| (count(label, k), k)).max().unwrap());
    assert_eq!(homes.iter().fold(0, |seen, (_, k)| seen | 1 << k), 0b111);
    1.0 - homes.iter().map(|(count, _)| count).sum::<usize>() as f64 / (lines.len() - 1) as f64
}

#[test]
fn every_map_and_discrepancy_parts_fresh_stretched_clusters_where_k_means_fails() {
    let folder = Folder::new();
    folder.write("x.csv", stretched(900, 1, |n| n % 3));
    folder.write("fresh.csv", stretched(900, 2, |n| n % 3));
    assert!(
        error(&folder.run("x.csv --label kind --method kmeans --set cure.clusters=3"), 0) > 0.4
    );
    for keys in ["map=linear", "discrepancy=mmd", "map=hidden"] {
        folder.run(&format!("x.csv --label kind {THREE} --set cure.{keys} --out out"));
        let error = error_when_applied(&folder, "out", "fresh.csv");
        assert!(error < 0.02, "{keys}: {error}");
        assert!(text(&folder.succeeds("apply out x.csv").stdout) == folder.read("out/scores.csv"));
    }
}

#[test]
fn three_stretched_clusters_in_a_row_are_parted_among_few_columns_and_many() {
    for (len, dims) in [(900, 5), (3000, 30)] {
        let (folder, mut rows) = (Folder::new(), gaussian(len, dims, 1));
        for (n, row) in rows.iter_mut().enumerate() {
            (row[0], row[1]) = (row[0] + 7.0 * (n % 3) as f64 + 20.0 * row[1], 20.0 * row[1]);
        }
        folder.write("x.csv", with_labels(&rows, |n| n % 3));
        let error = error(&folder.run(&format!("x.csv --label kind {THREE}")), 0);
        assert!(error < 0.02, "{dims} columns: {error}");
    }
}

#[test]
fn given_shares_find_uneven_clusters() {
    let folder = Folder::new();
    folder.write("x.csv", stretched(1000, 1, |n| [0, 0, 0, 0, 0, 0, 0, 1, 1, 2][n % 10]));
    let with = |keys| error(&folder.run(&format!("x.csv --label kind {THREE} {keys}")), 0);
    let (given, equal) = (with("--set cure.shares=7,2,1"), with(""));
    assert!(given < 0.02 && equal > 0.2, "{given}, {equal}");
}

#[test]
fn what_cannot_be_learnt_is_refused_with_its_cause() {
    let folder = Folder::new();
    folder.write("x.csv", to_csv(&gaussian(50, 16, 1)));
    for (keys, words) in [
        ("cure.map=conv", "needs images"),
        ("cure.shares=1,2", "cure.shares has 2 numbers, and cure.clusters is 3"),
        ("cure.shares=1,0,1", "each must be at least"),
        ("cure.shares=-1,-1,-1", "each must be at least"),
    ] {
        folder.refuses(&format!("run x.csv {THREE} --set {keys}"), &[words]);
    }
}

#[test]
fn a_network_parts_images_on_any_threads_and_its_result_scores_them_again() {
    let folder = Folder::new();
    write_images(&folder);
    let keys = format!("{CONV} --set cure.steps=15");
    let printed = text(&folder.succeeds(&format!("run {keys} --threads 1 --out out")).stdout);
    assert!(printed.contains("3 clusters, which agree with the labels on 100.0%"), "{printed}");
    let result = folder.json("out/result.json");
    assert!(timeless(folder.run(&format!("{keys} --threads 3"))) == timeless(result.clone()));

    folder.succeeds("apply out images.npy --out applied.csv");
    let last = |name| folder.csv(name).into_iter().map(|mut line| line.pop()).collect::<Vec<_>>();
    assert_eq!(last("applied.csv"), last("out/scores.csv"));
    // The middle is lit in every image, and the corner in none.
    let means = folder.csv("out/findings/cure_general_means.csv");
    let of_pixel = |j: usize| means[1 + j][1..].iter().map(|mean| mean.parse::<f64>().unwrap());
    assert!(of_pixel(0).count() == 3 && of_pixel(0).all(|mean| mean < 10.0));
    assert!(of_pixel(6 * 12 + 6).all(|mean| mean > 70.0));
    assert!(
        folder.read("out/report.html").contains(&folder.read("out/plots/cure_general_means.svg"))
    );

    let damages: [fn(&mut Value); 4] = [
        |map| map["outputs"][0] = 3.into(),
        |map| map["layers"][0]["side"] = 0.into(),
        |map| map["layers"][1]["weights"] = [1.0].into(),
        |map| map["layers"] = Value::Null,
    ];
    for damage in damages {
        let mut result = result.clone();
        damage(&mut result["methods"][0]["clustering"]["map"]);
        folder.write("damaged.json", result.to_string());
        folder.refuses("apply damaged.json images.npy", &["damaged.json"]);
    }
}

#[test]
fn the_pane_shows_the_clusters_and_a_steered_run_replays() {
    let folder = Folder::new();
    write_images(&folder);
    let mut terminal =
        Terminal::open(&folder, &format!("{CONV} --set cure.steps=20 --set stop_at=3 --out out"));
    ["Clusters: cure-general", "paused at step 3", "loss ", "starts agree", "upright", "⣿"]
        .into_iter()
        .for_each(|text| terminal.expect(text));
    terminal.press("0.005\rf ");
    terminal.expect("finished after");
    terminal.press("vs");
    terminal.expect("saved in");
    let counts = |terminal: &Terminal, name: &str| {
        let text = terminal.text();
        let line = text.lines().find_map(|line| line.split_once(name))?.1;
        Some(line.split_whitespace().take(3).collect::<Vec<_>>().join(" "))
    };
    assert_eq!(counts(&terminal, "│ rows").as_deref(), Some("80 80 80"));
    assert_eq!(counts(&terminal, "flat").as_deref(), Some("0 80 0"));
    terminal.quit();
    assert!(folder.read("out/preset.toml").contains("key = \"cure.eta\""));
    assert!(timeless(folder.run("out/preset.toml")) == timeless(folder.json("out/result.json")));
}
