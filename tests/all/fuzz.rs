//! Seeded fuzzing of every reader, and round trips of random tables.
//!
//! For a longer run: `PROPTEST_CASES=20000 FUZZ_SEED=2 cargo test --release --test all fuzz`.

use parquet::basic::Compression;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::embeddings::parquet_of_lists;
use crate::forms::*;
use crate::sparse::cells_fixture;
use crate::support::*;
use crate::writers::{pandas_notes, typed_parquet};

fn config() -> ProptestConfig {
    let number =
        |name, otherwise| std::env::var(name).map_or(otherwise, |text| text.parse().unwrap());
    ProptestConfig {
        cases: number("PROPTEST_CASES", 200),
        rng_seed: RngSeed::Fixed(number("FUZZ_SEED", 1).into()),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Asserts that the program succeeds or blames the input, and does not crash.
#[track_caller]
fn is_read_or_refused(bytes: &[u8], keys: &str) {
    let folder = Folder::new();
    folder.write("x", bytes);
    let output =
        folder.command(&format!("run x --method pca --threads 1 {keys}")).output().unwrap();
    let said = text(&[output.stderr, output.stdout].concat());
    assert!(
        matches!(output.status.code(), Some(0 | 2)) && !said.contains("internal error"),
        "{said}"
    );
}

/// A small sound file in each format.
fn samples() -> Vec<Vec<u8>> {
    let cells = [1, 9, 2, 7, 4, 4, 8, 0, 5, 3];
    let rows = whole_numbers()[..5].to_vec();
    vec![
        b"# note\na,\"b\"\n1,9\n2,7\n4,4e0\n8,0\n5,3\n".to_vec(),
        npy("|u1", false, "5, 2", &cells),
        npy("|u1", true, "5, 1, 2", &cells),
        [&[0, 0, 8, 2, 0, 0, 0, 5, 0, 0, 0, 2][..], &cells].concat(),
        fcs(&rows, "$DATATYPE/I/$BYTEORD/1,2/$P1E/4,1/$P2G/2", |x| vec![x as u8]),
        parquet(&rows, Compression::UNCOMPRESSED),
        zipped(&[("x.npy", &npy_of(&rows))]),
        xlsx(&[("Data", &to_csv(&rows))]),
        "a,b,c\nUSD,kg,\n$(1.50),<9 kg,x\n$2,7 kg,\"\n$4,4 kg,y\n$8,-999,\"\n$5,-999,x\nTotal,9,\n"
            .into(),
        zipped(&[("t.csv", to_csv(&rows).as_bytes())]),
        fcs(&rows, "$DATATYPE/I/$BYTEORD/1,2/$BEGINSTEXT/58/$ENDSTEXT/99/$BEGINDATA/0", |x| {
            vec![x as u8]
        }),
        typed_parquet(&pandas_notes(
            serde_json::json!({"name": "n", "start": 10, "stop": 30, "step": 1}),
        )),
        cells_fixture("csc.npz"),
        cells_fixture("coordinate.mtx"),
        cells_fixture("csc-gzip.h5ad"),
        cells_fixture("anndata-0.6.h5ad"),
        cells_fixture("10x-3.h5"),
        fcs(&rows, "$DATATYPE/I/$BYTEORD/1,2/$SPILLOVER/2,FL1,FL2,1,0.2,0.1,1", |x| vec![x as u8]),
        parquet_of_lists(&rows, &["a b"; 5].map(String::from)),
    ]
}

const KEYS: [&str; 15] = [
    "",
    "",
    "--set data.transpose=true",
    "--set data.header=false --set data.skip=1",
    "--set data.header=true --set data.delimiter=space",
    "--set data.missing=impute --set data.transform=rank",
    "--where a>=1|x --like 1",
    "--adjust a --set data.decimal=comma",
    "--given a",
    "--preset cytometry",
    "--preset embeddings",
    "--preset embeddings --meta x",
    "--given b --columns *,a --set data.missing=impute",
    "--set data.quotes=false --set data.skip_below=2",
    "--set data.non_rows=keep --set data.sentinels=auto,*=1",
];

const PIECES: [&str; 32] = [
    "\n", "\n", "\r\n", ",", ",", ";", "\t", " ", "\"", "#", "# ", "sep=", "a", "b", "1", "2", "7",
    "0", "234", ".", "-", "NA", "é", "e9", "$", "%", "(", ")", "<", " kg", "Total", "-999",
];

/// `_` stands for a number that varies.
const CELLS: [&str; 13] =
    ["_", "0._", "-_.5", "_e40", "1", "NA", "x", "x_", "$_", "_ kg", "<_", "-999", "Total"];

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_damaged_file_is_read_or_refused(
        mut bytes in select(samples()),
        damage in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), b'0'..=b'9']), 1..4),
        cut in prop::option::weighted(0.1, any::<Index>()),
        keys in select(&KEYS[..]),
    ) {
        for (offset, byte) in damage {
            *offset.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        is_read_or_refused(&bytes, keys);
    }

    #[test]
    fn any_text_is_read_or_refused(pieces in prop::collection::vec(select(&PIECES[..]), 0..60), keys in select(&KEYS[..])) {
        is_read_or_refused(pieces.concat().as_bytes(), keys);
    }

    /// Columns are judged, and the frame is fitted, by the first rows. These change after them.
    #[test]
    fn a_table_whose_columns_change_midway_is_read_or_refused(
        columns in prop::collection::vec([select(&CELLS[..]), select(&CELLS[..])], 1..4),
        change_at in select(&[3, 256, 260, 1000][..]),
        more in select(&[0, 1, 4, 1100][..]),
        keys in select(&KEYS[..]),
    ) {
        let line = |row: usize| {
            let cell = |kinds: &[&str; 2]| kinds[usize::from(row >= change_at)].replace('_', &(row * 7 % 23).to_string());
            columns.iter().map(cell).collect::<Vec<_>>().join(",") + "\n"
        };
        let lines: String = (0..change_at + more).map(line).collect();
        is_read_or_refused(format!("{}\n{lines}", ["a", "b", "c"][..columns.len()].join(",")).as_bytes(), keys);
    }

    /// Damage to a workbook's bytes seldom gets past the zip's checksums, so this edits its XML.
    #[test]
    fn any_merged_cells_are_read_or_refused(
        regions in prop::collection::vec("([A-C]|XFD)[0-9]{1,2}(:[A-D][0-9]{1,7})?", 0..4),
        moved_to in "[A-Z]{1,3}[0-9]{1,7}",
        keys in select(&KEYS[..]),
    ) {
        let merged: String = regions.iter().map(|region| format!(r#"<mergeCell ref="{region}"/>"#)).collect();
        let edit = |xml: String| {
            xml.replace("B3", &moved_to).replace("</sheetData>", &format!("</sheetData><mergeCells>{merged}</mergeCells>"))
        };
        is_read_or_refused(&edited_xlsx(&[("Data", "a,b,c\nx,1,9\n,2,7\n,4,4\ny,8,0\n,5,3")], edit), keys);
    }

    #[test]
    fn any_condition_is_followed_or_refused(condition in "[ab=!<>|1é.]{1,7}") {
        is_read_or_refused(b"a,b,a=b\n1,9,x\n2,7,y\n4,4,\n8,0,1\n", &format!("--where={condition}"));
    }

    #[test]
    fn a_random_table_comes_back_whole(
        (len, dims, seed) in (4..30usize, 1..5usize, any::<u64>()),
        (delimiter, mark) in select(&[(b',', "."), (b',', ","), (b';', ","), (b';', "."), (b'\t', "."), (b'\t', ","), (b' ', ".")][..]),
        ending in select(&[csv::Terminator::CRLF, csv::Terminator::Any(b'\n'), csv::Terminator::Any(b'\r')][..]),
        words in prop::collection::vec("[g-m][a-z ,;\t\"'\né細]{0,6}", 30),
        (text_column, scale) in (any::<Index>(), -8..8i32),
    ) {
        let rows: Rows = gaussian(len, dims, seed).iter().map(|row| row.iter().map(|x| x * 10f64.powi(scale)).collect()).collect();
        let folder = Folder::new();
        let clean = to_csv(&rows);
        let mut csv = csv::WriterBuilder::new().delimiter(delimiter).terminator(ending).from_writer(Vec::new());
        for (line, word) in clean.lines().zip(&words) {
            let mut cells: Vec<_> = line.split(',').map(|cell| cell.replace('.', mark)).collect();
            cells.insert(text_column.index(dims + 1), word.clone());
            csv.write_record(cells).unwrap();
        }
        folder.write("x", csv.into_inner().unwrap());
        folder.write("clean", clean);
        let run = |args: &str| findings_of(folder.run(&format!("{args} --method pca --threads 1")));
        prop_assert_eq!(run("x --out out"), run("clean"));
        let carried: Vec<_> = folder.csv("out/scores.csv")[1..].iter().map(|line| line[1].clone()).collect();
        prop_assert_eq!(&carried[..], &words[1..=len]);
    }
}
