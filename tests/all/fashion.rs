//! Fashion-MNIST, as Debian installs it.

use std::fs::File;
use std::io::Read;

use flate2::read::GzDecoder;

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
        error(&result, 0) < 0.06 && error(&result, 1) > 0.3,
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
        let file = match name {
            "counts" => format!("{FIXTURES}/result-4-counts/table.csv"),
            "cytometry" => format!("{FIXTURES}/result-4-cytometry/table.fcs"),
            "embeddings" => format!("{FIXTURES}/result-4-embeddings/table.parquet"),
            _ => String::new(),
        };
        let result =
            folder.run(&format!("{file} --preset {name} --set stop_at=1 --set findings.count=1"));
        let mut methods = result["methods"].as_array().unwrap().iter();
        assert!(methods.all(|method| method["steps"] == 1), "{name}");
    }
}

/// The first test images of some classes, and their labels. `counts` says how many of each class.
fn test_images(counts: [usize; 10]) -> (Rows, Vec<u8>) {
    let read = |name: &str, header: usize| {
        let path = format!("/usr/share/datasets/fashion-mnist/t10k-{name}-ubyte.gz");
        let mut bytes = Vec::new();
        GzDecoder::new(File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
        bytes.split_off(header)
    };
    let mut taken = [0; 10];
    let (pixels, labels) = (read("images-idx3", 16), read("labels-idx1", 8));
    let images = pixels.chunks(784).zip(labels).filter(|&(_, label)| {
        taken[usize::from(label)] += 1;
        taken[usize::from(label)] <= counts[usize::from(label)]
    });
    images
        .map(|(image, label)| (image.iter().map(|&pixel| f64::from(pixel)).collect(), label))
        .unzip()
}

#[test]
#[ignore = "needs the package dataset-fashion-mnist; .ci/run runs it"]
fn rare_trousers_and_boots_rank_among_the_ten_findings() {
    const TROUSER: u8 = 1;
    const BOOT: u8 = 9;
    let (rows, labels) = test_images([500, 60, 500, 0, 500, 0, 500, 0, 500, 60]);
    let result = search(&rows, "");
    for rare in [TROUSER, BOOT] {
        let class: Vec<_> = (0..rows.len()).filter(|&row| labels[row] == rare).collect();
        let found = findings(&result).iter();
        let best_f1 = found.map(|finding| f1(&members(finding, &rows), &class)).fold(0.0, f64::max);
        assert!(best_f1 > 0.75, "class {rare}: {best_f1}");
    }
}
