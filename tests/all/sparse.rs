//! The formats of sparse matrices, as anndata, h5py, SciPy and Cell Ranger write them.

use serde_json::Value;

use crate::forms::gzipped;
use crate::support::*;

const GENES: usize = 12;
const AS_THEY_ARE: &str = "--method pca --set data.counts=false --set findings.count=3";

pub fn cells_fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/cells/{name}")).unwrap()
}

/// A folder with these fixtures, and with the same table as `dense.csv`.
fn folder_with(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names.iter().chain(&["dense.csv"]) {
        folder.write(name, cells_fixture(name));
    }
    folder
}

/// The names of the searched columns, and `scores.csv` with the findings' scores.
fn read(folder: &Folder, args: &str) -> (Value, Vec<Vec<String>>) {
    folder.succeeds(&format!("run {args} {AS_THEY_ARE} --out out"));
    (folder.json("out/result.json")["columns"].clone(), folder.csv("out/scores.csv"))
}

fn dense(folder: &Folder) -> (Value, Vec<Vec<String>>) {
    read(folder, "dense.csv --columns G* --id obs_names")
}

fn column(table: &[Vec<String>], name: &str) -> Vec<String> {
    let place = table[0].iter().position(|own| own == name).expect(name);
    table[1..].iter().map(|line| line[place].clone()).collect()
}

/// Every value of the table moves the scores of its principal components.
#[track_caller]
fn has_the_same_scores(table: &[Vec<String>], expected: &[Vec<String>], what: &str) {
    for name in ["pca_1_score", "pca_2_score"] {
        assert_eq!(column(table, name), column(expected, name), "{what}");
    }
}

/// The three files of a 10x folder, for these counts of cells by genes.
pub fn tenx_files(counts: &Rows, genes: &[String]) -> [(&'static str, String); 3] {
    let mut cells = Vec::new();
    for (cell, row) in (1..).zip(counts) {
        let expressed = (1..).zip(row).filter(|(_, count)| **count != 0.0);
        cells.extend(expressed.map(|(gene, count)| format!("{gene} {cell} {count}\n")));
    }
    let banner = "%%MatrixMarket matrix coordinate integer general\n%a comment\n";
    let shape = format!("{} {} {}\n", genes.len(), counts.len(), cells.len());
    let feature = |name| format!("ID-{name}\t{name}\tGene Expression\n");
    [
        ("matrix.mtx", [banner, &shape, &cells.concat()].concat()),
        ("features.tsv", genes.iter().map(feature).collect()),
        ("barcodes.tsv", (0..counts.len()).map(|cell| format!("c-{cell}\n")).collect()),
    ]
}

fn dense_as_tenx(folder: &Folder) -> [(&'static str, String); 3] {
    let table = folder.csv("dense.csv");
    let counts = |line: &Vec<String>| line[1..=GENES].iter().map(|x| x.parse().unwrap()).collect();
    tenx_files(&table[1..].iter().map(counts).collect(), &table[0][1..=GENES])
}

#[test]
fn an_h5ad_file_of_any_layout_is_read_as_its_csv_with_its_annotations() {
    let names = [
        "csr.h5ad",
        "csc-gzip.h5ad",
        "dense-lzf.h5ad",
        "anndata-0.6.h5ad",
        "anndata-0.7.h5ad",
        "several.h5ad --set data.key=counts",
        "several.h5ad --set data.key=layers/counts",
        "several.h5ad --set data.key=raw",
    ];
    for args in names {
        let folder = folder_with(&[args.split(' ').next().unwrap()]);
        assert_eq!(read(&folder, args), dense(&folder), "{args}");
    }
}

#[test]
fn a_matrix_with_no_names_is_read_as_its_csv() {
    let names = [
        "csr.npz",
        "csc.npz",
        "coo.npz",
        "dia.npz",
        "bsr.npz",
        "coordinate.mtx",
        "array.mtx",
        "plain.h5",
    ];
    let folder = folder_with(&names);
    let (_, expected) = dense(&folder);
    folder.write("packed", gzipped(&cells_fixture("coordinate.mtx")));
    for name in names.iter().chain(&["packed"]) {
        has_the_same_scores(&read(&folder, name).1, &expected, name);
    }
    let transposed = |name| read(&folder, &format!("{name} --set data.transpose=true")).1;
    let expected = transposed("plain.h5");
    assert_eq!(expected.len(), 1 + GENES);
    for name in ["csr.npz", "csc.npz", "coordinate.mtx"] {
        has_the_same_scores(&transposed(name), &expected, name);
    }
}

#[test]
fn an_entry_of_obsm_is_searched_as_it_is() {
    let folder = folder_with(&["several.h5ad", "anndata-0.6.h5ad"]);
    for name in ["several.h5ad", "anndata-0.6.h5ad"] {
        let args = format!("{name} --set data.key=X_pca");
        let (columns, table) = read(&folder, &args);
        assert_eq!(columns[0], "X_pca_1");
        has_the_same_scores(&table, &dense(&folder).1, name);
        assert!(folder.run(&args)["reading"]["counts"].is_null());
    }
    let result = folder.run("several.h5ad");
    assert!(warning(&result, "other-tables").contains("--set data.key=layers/counts"));
    folder.refuses("run several.h5ad --set data.key=count", &["`count`", "layers/counts"]);
    folder.refuses("run several.h5ad --preset counts", &["row 1", "is no count", "data.key"]);
}

#[test]
fn the_cells_of_a_10x_matrix_are_the_rows_and_its_genes_keep_their_names() {
    let folder = folder_with(&["10x-2.h5", "10x-3.h5"]);
    for (name, text) in dense_as_tenx(&folder) {
        folder.write(&format!("new/{name}.gz"), gzipped(text.as_bytes()));
        folder.write(&format!("old/{}", name.replace("features", "genes")), &text);
        let in_quotes =
            format!("\"{}\"\n", text.trim_end().replace('\t', "\"\t\"").replace('\n', "\"\n\""));
        let as_r_writes = if name == "matrix.mtx" { &text } else { &in_quotes };
        folder.write(&format!("r/{name}"), as_r_writes);
        folder.write(
            &format!("notes/{name}"),
            text.replacen("Gene Expression", "chr1", 5).replace("Gene Expression", "chr2"),
        );
        folder.write(&format!("commas/{name}"), text.replace('\t', ","));
        folder.write(&format!("semicolons/{name}"), as_r_writes.replace('\t', ";"));
        folder.write(&format!("geo/GSM1_{name}"), text.replace('\n', "\r\n"));
    }
    let (genes, expected) = dense(&folder);
    let folders = ["new", "old", "r", "notes", "commas", "semicolons", "geo"];
    for name in folders.into_iter().chain(["10x-2.h5", "10x-3.h5", "new/matrix.mtx.gz"]) {
        let (columns, table) = read(&folder, name);
        assert_eq!(columns, genes, "{name}");
        assert_eq!(column(&table, "barcode"), column(&expected, "obs_names"), "{name}");
        has_the_same_scores(&table, &expected, name);
    }
    assert!(warning(&folder.run("10x-3.h5"), "other-tables").contains("Antibody Capture"));
}

#[test]
fn a_broken_matrix_is_refused_with_its_cause_and_place() {
    let folder = folder_with(&[]);
    let files = dense_as_tenx(&folder);
    let refuses = |edited: &str, edit: &dyn Fn(&str) -> String, parts: &[&str]| {
        for (name, text) in &files {
            folder.write(
                &format!("x/{name}"),
                if *name == edited { edit(text) } else { text.clone() },
            );
        }
        folder.refuses("run x", parts);
    };
    refuses("barcodes.tsv", &|text| format!("barcode\n{text}"), &["12 x 48", "barcodes.tsv", "49"]);
    refuses("matrix.mtx", &|text| text.replacen("\n1 1 ", "\n13 1 ", 1), &["line 4", "outside"]);
    refuses("matrix.mtx", &|text| text.replacen("\n1 1 ", "\n1 x ", 1), &["line 4", "3 numbers"]);
    refuses("matrix.mtx", &|text| text[..=text[..900].rfind('\n').unwrap()].into(), &["cut short"]);
    std::fs::remove_file(folder.path("x/features.tsv")).unwrap();
    folder.refuses("run x", &["no `features.tsv`"]);

    folder.write("cut.h5ad", &cells_fixture("csr.h5ad")[..9000]);
    folder.refuses("run cut.h5ad", &["cut.h5ad", "cut short"]);
}
