//! Counts of genes in cells: their normalisation, the markers of a finding, and `apply`.

use rand::{RngExt, SeedableRng};
use rand_distr::Poisson;
use serde_json::Value;

use crate::pty::Terminal;
use crate::sparse::tenx_files;
use crate::support::*;

const CELLS: usize = 1000;
const GENES: usize = 400;
/// One cell in this many is of the rare type, which has the first genes as its markers.
const RARE_EVERY: usize = 50;
const MARKERS: usize = 8;

fn gene_names() -> Vec<String> {
    (0..GENES).map(|gene| format!("{}{gene}", if gene < MARKERS { "MARK" } else { "G" })).collect()
}

/// Cells of uneven depth. The genes range from a few cells that express them to nearly all.
fn simulated(seed: u64, has_rare_type: bool) -> Rows {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let cell = |number: usize| {
        let depth = random.random_range(0.5..2.0);
        let mean = |gene: usize| match gene {
            ..MARKERS if has_rare_type && number.is_multiple_of(RARE_EVERY) => 6.0,
            ..MARKERS => 0.05,
            _ => 0.004 * 1000f64.powf(gene as f64 / GENES as f64),
        };
        (0..GENES).map(|gene| random.sample(Poisson::new(depth * mean(gene)).unwrap())).collect()
    };
    (0..CELLS).map(cell).collect()
}

fn write_tenx(folder: &Folder, name: &str, counts: &Rows, genes: &[String]) {
    for (file, text) in tenx_files(counts, genes) {
        folder.write(&format!("{name}/{file}"), text);
    }
}

fn folder_of_cells() -> (Folder, Rows) {
    let (folder, counts) = (Folder::new(), simulated(1, true));
    write_tenx(&folder, "cells", &counts, &gene_names());
    (folder, counts)
}

/// How well the first finding's members in this table of scores match the rare type.
fn f1_of_first(table: &[Vec<String>]) -> f64 {
    let place = table[0].iter().position(|name| name == "auto_1_member").unwrap();
    let members: Vec<_> = (0..CELLS).filter(|&cell| table[cell + 1][place] == "1").collect();
    f1(&members, &Vec::from_iter((0..CELLS).step_by(RARE_EVERY)))
}

fn logged(cell: &[f64], gene: usize) -> f64 {
    (1e4 * cell[gene] / cell.iter().sum::<f64>()).ln_1p()
}

#[test]
fn a_rare_type_is_found_and_told_by_its_markers() {
    let (folder, counts) = folder_of_cells();
    let printed = text(&folder.succeeds("run cells --set data.genes=300 --out out").stdout);
    assert!(printed.contains("300 of 400 genes searched") && printed.contains("fold change"));
    assert!(!printed.contains("Suspects"), "{printed}");
    assert_eq!(f1_of_first(&folder.csv("out/scores.csv")), 1.0);

    let markers = folder.csv("out/findings/auto_1_markers.csv");
    assert_eq!(
        markers[0][..4],
        ["gene", "log2_fold_change", "members_expressing", "others_expressing"]
    );
    for marker in &markers[1..=MARKERS] {
        let gene: usize = marker[0].strip_prefix("MARK").unwrap().parse().unwrap();
        let of_side = |is_rare: bool| {
            let cells = (0..CELLS).filter(|cell| cell.is_multiple_of(RARE_EVERY) == is_rare);
            let logs: Vec<_> = cells.map(|cell| logged(&counts[cell], gene)).collect();
            let expressing = logs.iter().filter(|&&log| log > 0.0).count() as f64;
            [logs.iter().sum::<f64>(), expressing].map(|sum| sum / logs.len() as f64)
        };
        let ([high, in_members], [low, in_others]) = (of_side(true), of_side(false));
        let expected = [(high.exp_m1() / low.exp_m1()).log2(), in_members, in_others];
        for (cell, expected) in marker[1..].iter().zip(expected) {
            assert!((cell.parse::<f64>().unwrap() - expected).abs() < 1e-5, "{marker:?}");
        }
    }
    let page = folder.read("out/report.html");
    assert!(page.contains("<h4>Markers</h4>") && page.contains(&markers[1][0]));
}

#[test]
fn a_score_is_a_sum_of_logged_and_clipped_counts() {
    let (folder, counts) = folder_of_cells();
    folder.succeeds("run cells --method pca --set data.genes=300 --out out");
    let result = folder.json("out/result.json");
    let names = gene_names();
    let mut rows = vec![Vec::new(); CELLS];
    for name in result["columns"].as_array().unwrap() {
        let gene = names.iter().position(|own| name == own).unwrap();
        let logs: Vec<_> = counts.iter().map(|cell| logged(cell, gene)).collect();
        let mean = logs.iter().sum::<f64>() / CELLS as f64;
        let squares: f64 = logs.iter().map(|log| (log - mean).powi(2)).sum();
        let cap = mean + 10.0 * (squares / (CELLS - 1) as f64).sqrt();
        rows.iter_mut().zip(logs).for_each(|(row, log)| row.push(log.min(cap)));
    }
    for (line, expected) in
        folder.csv("out/scores.csv")[1..].iter().zip(scores(best(&result), &rows))
    {
        assert!((line[2].parse::<f64>().unwrap() - expected).abs() < 1e-4);
    }
}

#[test]
fn the_few_cells_that_express_a_gene_are_no_group() {
    for seed in 1..=3 {
        let folder = Folder::new();
        write_tenx(&folder, "cells", &simulated(seed, false), &gene_names());
        for method in ["auto", "truncated"] {
            let result = folder.run(&format!("cells --method {method}"));
            let verdicts = verdicts(&result);
            assert!(verdicts.iter().all(|own| *own == "noise"), "{method}: {verdicts:?}");
        }
    }
}

#[test]
fn a_csv_of_counts_suggests_the_preset_and_then_gives_the_same() {
    let (folder, counts) = folder_of_cells();
    let csv = to_csv(&counts);
    folder.write("x.csv", gene_names().join(",") + &csv[csv.find('\n').unwrap()..]);
    assert!(warning(&folder.run("x.csv --method pca"), "counts").ends_with("--preset counts"));
    let weights = |args| best(&folder.run(args))["weights"].clone();
    assert_eq!(weights("x.csv --preset counts --method pca"), weights("cells --method pca"));

    // Logs are undone, so that they are not taken twice.
    let logs = counts.iter().map(|cell| (0..GENES).map(|gene| logged(cell, gene)).collect());
    write_tenx(&folder, "logs", &logs.collect(), &gene_names());
    let result = folder.run("logs --method pca");
    assert!(warning_codes(&result).contains(&"logged-counts"));
    let of_counts = numbers(&weights("cells --method pca"));
    assert!(correlation(&numbers(&best(&result)["weights"]), &of_counts) > 0.999_999);
}

#[test]
fn apply_finds_the_type_in_new_cells_that_lack_some_genes() {
    let (folder, _) = folder_of_cells();
    folder.succeeds("run cells --out out");
    assert!(text(&folder.succeeds("apply out cells").stdout) == folder.read("out/scores.csv"));

    let with_genes = |name: &str, genes: Vec<usize>| {
        let counts = simulated(2, true);
        let counts = counts.iter().map(|cell| genes.iter().map(|&gene| cell[gene]).collect());
        let all = gene_names();
        let names: Vec<_> = genes.iter().map(|&gene| all[gene].clone()).collect();
        write_tenx(&folder, name, &counts.collect(), &names);
    };
    with_genes("new", (0..GENES).rev().filter(|gene| gene % 8 != 0).collect());
    let said = text(&folder.succeeds("apply out new --out new.csv").stderr);
    assert!(said.contains("lacks 50 of") && said.contains("MARK0"), "{said}");
    assert!(f1_of_first(&folder.csv("new.csv")) > 0.9);

    with_genes("few", (0..100).collect());
    folder.refuses("apply out few", &["lacks", "by symbol or by id"]);
}

#[test]
fn cells_with_too_few_counts_are_left_out() {
    let folder = Folder::new();
    let mut counts = simulated(1, true);
    counts[3].fill(0.0);
    write_tenx(&folder, "cells", &counts, &gene_names());
    let rows =
        |keys: &str| -> Value { folder.run(&format!("cells --method pca {keys}"))["rows"].clone() };
    assert_eq!(rows(""), CELLS - 1);
    let deep = counts.iter().filter(|cell| cell.iter().sum::<f64>() >= 200.0).count();
    assert_eq!(rows("--set data.min_counts=200"), deep);
    folder.refuses("run cells --set data.min_counts=999999", &["data.min_counts"]);
}

#[test]
fn the_dashboard_shows_the_markers_and_resumes() {
    let (folder, _) = folder_of_cells();
    for args in ["cells", "--resume"] {
        let mut terminal = Terminal::open(&folder, args);
        terminal.expect("fold change");
        terminal.expect("MARK");
        terminal.hang_up();
        terminal.status_unread();
    }
}
