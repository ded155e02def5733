//! The method `tree`: what it finds, how it is edited, and what it exports.

use pursuit::faer::Mat;
use pursuit::{Preset, Report};
use serde_json::{Value, json};

use crate::dashboard::DOWN;
use crate::pty::Terminal;
use crate::results_screen::{END, expect_line};
use crate::support::*;

const TREE: &str = "--method tree";

fn clustering(result: &Value) -> &Value {
    &result["methods"][0]["clustering"]
}

fn sizes(result: &Value) -> Vec<f64> {
    numbers(&clustering(result)["sizes"])
}

/// A row's leaf, as the manual says to find it in `result.json`.
fn descend(result: &Value, row: &[f64]) -> usize {
    let mut id = String::from("r");
    loop {
        let node = &clustering(result)["tree"][&id];
        let Some(split) = node.get("split") else {
            return node["cluster"].as_u64().unwrap() as usize;
        };
        let score = dot(&numbers(&split["weights"]), row) + split["offset"].as_f64().unwrap();
        id.push(if score > split["bound"].as_f64().unwrap() { '1' } else { '0' });
    }
}

/// 400 Gaussian rows. The first 100 are far out in `x1`, and the next 20 less far in `x2`.
fn three_groups(seed: u64) -> Rows {
    let mut rows = gaussian(400, 4, seed);
    shift(&mut rows, &Vec::from_iter(0..100), 0..1, 20.0);
    shift(&mut rows, &Vec::from_iter(100..120), 1..2, 12.0);
    rows
}

/// A folder with those rows as `x.csv`, whose first column is their `kind`.
fn labelled_folder() -> Folder {
    let kinds = [&["kind"][..], &["far"; 100], &["rare"; 20], &["usual"; 280]].concat();
    let csv = to_csv(&three_groups(1));
    let lines = kinds.iter().zip(csv.lines()).map(|(kind, line)| format!("{kind},{line}\n"));
    let folder = Folder::new();
    folder.write("x.csv", lines.collect::<String>());
    folder
}

#[test]
fn rows_with_no_groups_stay_in_one_leaf() {
    type Shape = fn(f64, f64) -> f64;
    let shapes: [(&str, Shape); 4] = [
        ("Gaussian", |own, _| own),
        ("skewed", |own, shared| (0.7 * (own + shared)).exp()),
        ("counts", |own, shared| (0.5 * (own + shared)).exp().round()),
        ("flags", |own, _| f64::from(own > 0.5)),
    ];
    for (seed, (len, dims)) in (1..).zip([(60, 1), (500, 3), (900, 12), (200, 50)]) {
        for (name, shape) in shapes {
            let shaped = |row: &Vec<f64>| row[1..].iter().map(|&own| shape(own, row[0])).collect();
            let rows: Rows = gaussian(len, dims + 1, seed).iter().map(shaped).collect();
            assert_eq!(sizes(&search(&rows, TREE)), [len as f64], "{name}, {len} × {dims}");
        }
    }
}

#[test]
fn it_finds_the_number_of_stretched_clusters_and_their_rows() {
    for count in 2..=6 {
        // Cluster k has 60·(k + 1) rows, and lies 8 SD out along column k.
        let truth: Vec<_> = (0..count).flat_map(|k| vec![k; 60 * (k + 1)]).collect();
        let mut rows = gaussian(truth.len(), 8, count as u64);
        for (row, &k) in rows.iter_mut().zip(&truth) {
            row[k] += 8.0;
            let stretch = [30.0 * row[6], 30.0 * row[7]];
            for (j, cell) in row.iter_mut().enumerate().take(6) {
                *cell += stretch[j % 2] - 0.5 * stretch[j / 3];
            }
        }
        let result = search(&rows, TREE);
        assert_eq!(sizes(&result).len(), count);
        // Leaves are numbered by falling size.
        let is_wrong = |(row, k): &(&Vec<f64>, &usize)| descend(&result, row) != count - 1 - **k;
        let wrong = rows.iter().zip(&truth).filter(is_wrong).count();
        assert!(wrong * 50 < rows.len(), "{wrong} rows are wrong among {count} clusters");
    }
}

#[test]
fn a_planted_group_that_no_neighbours_show_is_split_off_along_a_direction() {
    let result = Folder::new().run(&format!("{TREE} --set data.dims=100 --set data.rows=1000"));
    assert_eq!(sizes(&result).len(), 2);
    assert!(error(&result, 0) < 0.01);
    assert_ne!(clustering(&result)["tree"]["r"]["split"]["source"], "graph");
}

#[test]
fn tiny_and_degenerate_tables_give_a_whole_tree() {
    let with_copies = gaussian(3, 2, 1).into_iter().cycle().take(90).collect();
    let with_constant = gaussian(40, 1, 2).iter().map(|row| vec![row[0], 7.0]).collect();
    let mut with_wild_cell = gaussian(80, 3, 3);
    with_wild_cell[5][1] = 1e12;
    for rows in [gaussian(4, 2, 4), gaussian(13, 40, 5), with_copies, with_constant, with_wild_cell]
    {
        let result =
            search(&rows, &format!("{TREE} --set tree.detail=4 --set tree.splits=r,r0,r1"));
        assert_eq!(result["methods"][0]["stop"], "converged");
        assert_eq!(sizes(&result).iter().sum::<f64>(), rows.len() as f64);
        Report::from_json(&result.to_string()).unwrap();
    }
}

#[test]
fn neither_labels_nor_threads_change_the_splits() {
    let folder = labelled_folder();
    let splits = |options: &str| {
        let result = folder.run(&format!("x.csv {TREE} --set tree.detail=4 {options}"));
        let nodes = clustering(&result)["tree"].as_object().unwrap();
        Vec::from_iter(nodes.values().filter_map(|node| node.get("split").cloned()))
    };
    assert_eq!(splits("--label kind --threads 1"), splits("--exclude kind --threads 3"));
}

#[test]
fn more_detail_only_adds_splits() {
    for seed in 1..=3 {
        // Beside the three groups there are two halves that overlap, 3.1 SD apart.
        let mut rows = [three_groups(seed), gaussian(2000, 4, seed + 10)].concat();
        shift(&mut rows, &Vec::from_iter(1300..2400), 2..3, 3.1);
        let results = [0.1, 0.3, 1.0, 4.0]
            .map(|detail| search(&rows, &format!("{TREE} --set tree.detail={detail}")));
        for pair in results.windows(2) {
            for (id, node) in clustering(&pair[0])["tree"].as_object().unwrap() {
                let finer = &clustering(&pair[1])["tree"][id];
                assert!(node.get("split").is_none_or(|split| *split == finer["split"]), "{id}");
            }
        }
        let counts = results.each_ref().map(|result| sizes(result).len());
        assert!(counts[0] < 3 && counts[2] == 3 && counts[3] > 3, "{counts:?}");
    }
}

#[test]
fn run_prints_the_tree_with_sizes_labels_and_rules() {
    let folder = labelled_folder();
    let printed = text(&folder.succeeds(&format!("run x.csv {TREE} --label kind")).stdout);
    for parts in [
        ["├─ leaf 1", "100", "100% far", "`x1` >"],
        ["├─ leaf 2", "20", "100% rare", "`x2` >"],
        ["└─ leaf 0", "280", "100% usual", "`x2` <"],
    ] {
        let has_parts = |line: &str| parts.iter().all(|part| line.contains(part));
        assert!(printed.lines().any(has_parts), "{parts:?} in {printed}");
    }
}

#[test]
fn settings_prune_and_force_splits_and_a_wrong_node_is_named() {
    let folder = labelled_folder();
    let with = |setting: &str| folder.run(&format!("x.csv {TREE} --set tree.{setting}"));
    assert_eq!(sizes(&with("leaves=r0")), [300.0, 100.0]);
    let forced = with("splits=r1");
    assert_eq!(sizes(&forced).len(), 4);
    let is_forced = |id: &str| &clustering(&forced)["tree"][id]["split"]["forced"];
    assert_eq!([is_forced("r"), is_forced("r1")], [false, true]);

    assert!(warning(&with("leaves=r111"), "missing-node").contains("r111"));
    folder.refuses(&format!("run x.csv {TREE} --set tree.leaves=r2"), &["r2", "is no node"]);
    folder.refuses(&format!("run x.csv {TREE} --set tree.names=r1"), &["NODE=NAME"]);
    folder.refuses(&format!("run x.csv {TREE} --set tree.detail=0"), &["tree.detail"]);
}

#[test]
fn names_reach_every_export_and_stay_text() {
    let folder = labelled_folder();
    let names = r#"["r0==1+<script>&\"\u001b[31m","r01=odd"]"#;
    let output = folder.succeeds(&format!("run x.csv {TREE} --set tree.names={names} --out out"));
    assert!(text(&output.stdout).contains("=1+<script>") && !output.stdout.contains(&0x1b));

    // A leaf with no name of its own has that of the nearest node above it.
    let names = folder.column("out/scores.csv", "tree_name");
    assert_eq!([&names[0], &names[100]], ["", "odd"]);
    assert!(names[120].starts_with("'=1+<script>&\""), "{}", names[120]);
    assert!(folder.column("out/findings/tree_nodes.csv", "name").contains(&names[120]));

    let page = folder.read("out/report.html");
    assert!(page.contains("=1+&lt;script&gt;&amp;") && !page.contains("<script>"));
    for plot in ["The groups of tree", "means in their leading columns", "Split of all rows"] {
        assert!(page.contains(plot), "{plot}");
    }
    let heat_map = folder.read("out/plots/tree_heat_map.svg");
    assert!(
        heat_map.contains("2 odd: x2 is 1") && heat_map.contains("leaf 1: x1 is "),
        "{heat_map}"
    );
}

#[test]
fn the_report_says_whether_a_split_has_a_clear_valley() {
    let folder = labelled_folder();
    folder.succeeds(&format!("run x.csv {TREE} --set tree.splits=r1 --out out"));
    let page = folder.read("out/report.html");
    assert!(page.contains("SD apart, with a clear valley between them"));
    let forced = page.split("forced; ").nth(1).unwrap().split(';').next().unwrap();
    assert!(forced.ends_with("with no clear valley between them"), "{forced}");
}

#[test]
fn apply_gives_the_same_leaves_and_says_how_their_shares_have_changed() {
    let folder = labelled_folder();
    folder.succeeds(&format!("run x.csv {TREE} --set tree.names=r01=odd --out out"));
    let again = folder.succeeds("apply out x.csv");
    assert_eq!(text(&again.stdout), folder.read("out/scores.csv"));
    assert!(!text(&again.stderr).contains("drift"));

    let mut rows = three_groups(2);
    shift(&mut rows, &Vec::from_iter(120..220), 1..2, 12.0);
    folder.write("new.csv", to_csv(&rows));
    let notes = text(&folder.succeeds("apply out new.csv --out new-scores.csv").stderr);
    assert!(notes.contains("tree leaf 2 `odd`: 120 of 400 rows (30.0%; it was 5.0%)"), "{notes}");
    assert!(notes.contains("warning: drift in tree leaf 2"), "{notes}");
    let result = folder.json("out/result.json");
    let expected: Vec<_> = rows.iter().map(|row| descend(&result, row).to_string()).collect();
    assert_eq!(folder.column("new-scores.csv", "tree_cluster"), expected);
}

#[test]
fn a_stored_tree_that_is_not_whole_is_refused() {
    let folder = labelled_folder();
    let result = folder.run(&format!("x.csv {TREE}"));
    assert_eq!(result["format"], 4);
    let damages: [fn(&mut Value); 4] = [
        |tree| drop(tree.as_object_mut().unwrap().remove("r01")),
        |tree| drop(tree.as_object_mut().unwrap().remove("r")),
        |tree| tree["r1"]["cluster"] = json!(7),
        |tree| tree["r"]["split"]["weights"] = json!([1.0]),
    ];
    for damage in damages {
        let mut damaged = result.clone();
        damage(&mut damaged["methods"][0]["clustering"]["tree"]);
        folder.write("damaged.json", damaged.to_string());
        folder.refuses("apply damaged.json x.csv", &["the nodes of its tree"]);
    }
}

#[test]
fn the_library_gives_each_rows_leaf() {
    let rows = three_groups(3);
    let preset = Preset::from_toml("methods = ['tree']").unwrap();
    let report =
        pursuit::search(Mat::from_fn(400, 4, |i, j| rows[i][j]).as_ref(), &preset).unwrap();
    let clustering = report.methods[0].clustering.as_ref().unwrap();
    let leaves: Vec<_> = rows.iter().map(|row| clustering.leaf_of(row).unwrap()).collect();
    assert_eq!(leaves, [vec![1; 100], vec![2; 20], vec![0; 280]].concat());
}

#[test]
fn the_dashboard_shows_the_tree_grow_step_by_step() {
    let folder = labelled_folder();
    let mut terminal = Terminal::open(&folder, &format!("x.csv {TREE} --set stop_at=1"));
    terminal.expect("paused at step 1/");
    terminal.expect("2 clusters so far");
    terminal.press(".");
    terminal.expect("3 clusters so far");
    terminal.press("f ");
    terminal.expect("finished after");
    for (width, height) in [(200, 60), (41, 13), (60, 18), (80, 24)] {
        terminal.resize(width, height);
        terminal.drain(std::time::Duration::from_millis(100));
    }
    terminal.expect("Split of r: strength");
    terminal.quit();
}

#[test]
fn keys_edit_the_tree_and_the_saved_preset_replays_them() {
    let folder = labelled_folder();
    let mut terminal = Terminal::open(&folder, &format!("x.csv {TREE} --label kind --out out"));
    terminal.press("f");
    terminal.expect("finished after");
    expect_line(&mut terminal, &["leaf 2", "20", "100% rare", "x2 >"]);

    terminal.press(&format!("{DOWN}\rdistant\r"));
    expect_line(&mut terminal, &[">", "1 distant", "100% far"]);
    terminal.press("+");
    terminal.expect("4 clusters ");
    expect_line(&mut terminal, &["Split of r1", "forced"]);
    terminal.press(&format!("{DOWN}{DOWN}{DOWN}"));
    terminal.expect("Split of r0");
    terminal.press("-");
    expect_line(&mut terminal, &["leaf 0*", "300"]);
    terminal.press("u");
    expect_line(&mut terminal, &["leaf 0", "280", "100% usual"]);
    terminal.press("-");
    expect_line(&mut terminal, &["leaf 0*", "300"]);
    terminal.expect("finished after");
    terminal.press("s");
    terminal.expect("saved in");
    terminal.quit();

    let saved = folder.json("out/result.json");
    assert_eq!((sizes(&saved).len(), sizes(&saved)[0]), (3, 300.0));
    assert_eq!(folder.column("out/scores.csv", "tree_name")[..100], ["distant"; 100]);
    assert_eq!(timeless(folder.run("out/preset.toml")), timeless(saved));
}

#[test]
fn an_edited_tree_is_resumed_with_its_edits() {
    let folder = labelled_folder();
    let mut terminal = Terminal::open(&folder, &format!("x.csv {TREE}"));
    terminal.press("f");
    terminal.expect("finished after");
    terminal.press(&format!("{DOWN}\rdistant\r"));
    terminal.expect("1 distant");
    terminal.hang_up();
    terminal.status();

    let mut resumed = Terminal::open(&folder, "--resume");
    resumed.expect("1 distant");
    resumed.expect("Split of r: strength");
}

#[test]
fn a_tree_that_has_no_room_for_more_leaves_says_so() {
    // A grid of 17 × 17 groups, of 20 rows each.
    let mut rows = gaussian(17 * 17 * 20, 2, 1);
    for (number, row) in rows.iter_mut().enumerate() {
        let group = number / 20;
        row[0] += 30.0 * (group / 17) as f64;
        row[1] += 30.0 * (group % 17) as f64;
    }
    let folder = Folder::new();
    folder.write("x.csv", to_csv(&rows));
    let said = text(&folder.succeeds(&format!("run x.csv {TREE}")).stdout);
    assert!(said.contains("256 clusters. A tree can have no more"), "{said}");

    let mut terminal = Terminal::open(&folder, &format!("x.csv {TREE}"));
    terminal.press("f");
    terminal.expect("finished after");
    terminal.press(&format!("{END}+"));
    terminal.expect("The tree is full at 256 leaves");
    terminal.quit();
}
