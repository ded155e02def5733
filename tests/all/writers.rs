//! What the writer of a binary file says about it is used.

use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::{DoubleType, FixedLenByteArrayType, Int64Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use serde_json::{Value, json};

use crate::forms::*;
use crate::support::*;

fn run(folder: &Folder, args: &str) -> Value {
    folder.run(&format!("{args} {QUICK}"))
}

/// A Parquet file of 20 rows with these notes of pandas. Two columns are measurements.
pub fn typed_parquet(pandas: &Value) -> Vec<u8> {
    let schema = "message table { required double a; required double b; required int64 patient;
        required int64 month; required int64 seen (TIMESTAMP(NANOS,true));
        required fixed_len_byte_array(16) uid (UUID); required fixed_len_byte_array(12) gap (INTERVAL); }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let notes = vec![KeyValue::new("pandas".into(), pandas.to_string())];
    let properties = WriterProperties::builder().set_key_value_metadata(Some(notes));
    let mut file =
        SerializedFileWriter::new(Vec::new(), schema, Arc::new(properties.build())).unwrap();
    let mut group = file.next_row_group().unwrap();
    macro_rules! column {
        ($type:ty, $cell:expr) => {{
            let cells: Vec<_> = (0..20_i64).map($cell).collect();
            let mut column = group.next_column().unwrap().unwrap();
            column.typed::<$type>().write_batch(&cells, None, None).unwrap();
            column.close().unwrap();
        }};
    }
    column!(DoubleType, |n| (n as f64).sin());
    column!(DoubleType, |n| (3.0 * n as f64).cos());
    column!(Int64Type, |n| 500 + n * 7 % 20);
    column!(Int64Type, |n| 650 + n * 3 % 20);
    column!(Int64Type, |n| 1_700_000_000_000_000_001 + n);
    column!(FixedLenByteArrayType, |n| Vec::from_iter(n as u8..n as u8 + 16).into());
    column!(FixedLenByteArrayType, |_| [1_u32, 2, 3500].map(u32::to_le_bytes).concat().into());
    group.close().unwrap();
    file.into_inner().unwrap()
}

pub fn pandas_notes(index: Value) -> Value {
    let month = json!({"field_name": "month", "pandas_type": "object", "numpy_type": "period[M]"});
    json!({"index_columns": [index], "columns": [month]})
}

#[test]
fn the_index_of_pandas_and_the_logical_types_of_parquet_are_carried() {
    let folder = Folder::new();
    folder.write("x", typed_parquet(&pandas_notes(json!("patient"))));
    assert_eq!(run(&folder, "x --out out")["columns"], json!(["a", "b"]));
    assert_eq!(
        folder.csv("out/scores.csv")[1][1..6],
        [
            "500",
            "2024-03",
            "2023-11-14 22:13:20.000000001+00:00",
            "00010203-0405-0607-0809-0a0b0c0d0e0f",
            "P1M2DT3.5S"
        ]
    );

    let range = |stop: i64| json!({"kind": "range", "name": "visit", "start": 1001, "stop": stop, "step": 2});
    folder.write("x", typed_parquet(&pandas_notes(range(1041))));
    run(&folder, "x --id visit --out out");
    let scores = folder.csv("out/scores.csv");
    assert_eq!([&scores[0][5], &scores[20][5]], ["visit", "1039"]);
    // Another program has dropped rows and kept the notes.
    folder.write("x", typed_parquet(&pandas_notes(range(1099))));
    folder.refuses("run x --id visit", &["no column `visit`"]);
}

#[test]
fn a_folder_of_parts_is_one_table_with_a_column_for_its_folders() {
    let (folder, rows) = (Folder::new(), whole_numbers());
    folder.write("clean.csv", to_csv(&rows));
    let parts = ["site=A/part-2.parquet", "site=A/part-10.parquet", "site=B%2FC/part-0.parquet"];
    for (name, rows) in parts.iter().zip(rows.chunks(20)) {
        folder.write(
            &format!("t/{name}"),
            parquet(&rows.to_vec(), Compression::BROTLI(Default::default())),
        );
    }
    folder.write("t/_SUCCESS", "");
    assert_eq!(found(&folder, "t/ --out out"), found(&folder, "clean.csv"));
    assert_eq!(text(&folder.succeeds("apply out t").stdout), folder.read("out/scores.csv"));
    assert_eq!(run(&folder, "t --where site=B/C")["rows"], 20);

    folder.write("t/site=D/part-0.parquet", typed_parquet(&Value::Null));
    folder.refuses("run t", &["site=D/part-0.parquet", "the first part", "`a`"]);
    folder.write("t/notes.txt", "no table");
    folder.refuses("run t", &["folder", "`notes.txt`"]);
}

#[test]
fn a_zip_that_holds_one_table_opens() {
    let folder = Folder::new();
    let clean = to_csv(&whole_numbers());
    folder.write("clean.csv", &clean);
    let expected = found(&folder, "clean.csv");
    let notes: &[u8] = b"about";
    folder.write(
        "x",
        zipped(&[
            ("README.txt", notes),
            ("d/t.csv", clean.as_bytes()),
            ("__MACOSX/d/._t.csv", notes),
        ]),
    );
    assert_eq!(found(&folder, "x"), expected);
    folder.write("x", zipped(&[("a.csv", notes), ("b.xlsx", &xlsx(&[("Data", &clean)]))]));
    folder.refuses("run x", &["`a.csv`, `b.xlsx`", "--set data.key=a.csv"]);
    assert_eq!(found(&folder, "x --set data.key=b.xlsx"), expected);
    folder.write("x", zipped(&[("in.zip", &zipped(&[("t.csv", clean.as_bytes())]))]));
    folder.refuses("run x", &["`in.zip`", "unzip"]);
}

#[test]
fn ids_of_64_bits_and_codes_in_f32_are_read_exactly() {
    let (folder, rows) = (Folder::new(), whole_numbers());
    let ids: Vec<u8> = (0..60).flat_map(|n: i64| (i64::MAX - n).to_le_bytes()).collect();
    folder.write(
        "x",
        zipped(&[("X.npy", &npy_of(&rows)), ("id.npy", &npy("<i8", false, "60,", &ids))]),
    );
    run(&folder, "x --id id --out out");
    assert_eq!(folder.csv("out/scores.csv")[2][1], (i64::MAX - 1).to_string());

    let mut cells: Vec<f32> = rows.concat().iter().map(|&x| x as f32).collect();
    (cells[7], cells[20]) = (-99.9, -99.9);
    let bytes: Vec<u8> = cells.iter().flat_map(|x| x.to_le_bytes()).collect();
    folder.write("x", npy("<f4", false, "60, 6", &bytes));
    for key in ["data.missing_words=-99.9 --set data.sentinels=none", "data.sentinels=c*=-99.9"] {
        assert_eq!(run(&folder, &format!("x --set {key}"))["rows"], 58, "{key}");
    }
}

#[test]
fn merged_cells_and_hidden_sheets_of_a_workbook_are_heeded() {
    let folder = Folder::new();
    let clean = to_csv(&whole_numbers());
    let site = |n: usize| match n {
        0 => "site",
        1 => "A",
        41 => "B",
        _ => "",
    };
    let lines: String =
        clean.lines().enumerate().map(|(n, line)| format!("{},{line}\n", site(n))).collect();
    let merged = r#"</sheetData><mergeCells><mergeCell ref="A2:A41"/><mergeCell ref="A42:A61"/></mergeCells>"#;
    let edit = |xml: String| {
        xml.replace("</sheetData>", merged).replace(r#"name="Old""#, r#"name="Old" state="hidden""#)
    };
    folder.write("x", edited_xlsx(&[("Old", "a,b\n1,2\n3,5\n4,1"), ("Data", &lines)], edit));
    assert_eq!(run(&folder, "x --where site=B")["rows"], 20);
    assert_eq!(run(&folder, "x --set data.key=Old")["rows"], 3);
}

#[test]
fn text_cells_of_a_workbook_follow_the_rules_of_csv() {
    let folder = Folder::new();
    let rows: Rows = whole_numbers()
        .iter()
        .map(|row| vec![row[0] + 0.5, 1001.0 + row[1], row[2] + 0.125])
        .collect();
    folder.write("clean.csv", to_csv(&rows));
    let expected = found(&folder, "clean.csv");
    // The first two columns are text in German notation, and the third is stored as numbers.
    let line = |row: &Vec<f64>| {
        format!("{}COMMA5,1POINT{:03},{}\n", row[0].floor(), row[1] - 1000.0, row[2])
    };
    let german = format!("a,b,c\n{}", rows.iter().map(line).collect::<String>());
    folder.write(
        "x",
        edited_xlsx(&[("Data", &german)], |xml| xml.replace("COMMA", ",").replace("POINT", ".")),
    );
    assert_eq!(found(&folder, "x"), expected);

    let commented = format!("# Exported: today\n# By: us\n{}# end", to_csv(&rows));
    folder.write("x", xlsx(&[("Data", &commented)]));
    let result = run(&folder, "x");
    assert_eq!((&result["rows_read"], &result["columns"][0]), (&json!(60), &json!("x1")));
    folder
        .write("x", xlsx(&[("Data", &format!("{}#SPILL!,1050,50\n50,#CALC!,50", to_csv(&rows)))]));
    assert_eq!(found(&folder, "x"), expected);
}

#[test]
fn a_workbook_is_read_in_little_memory_or_refused() {
    let folder = Folder::new();
    let within_400_mb = || {
        let script = format!("ulimit -v 400000; exec {PURSUIT} run x --method pca --threads 1");
        let mut shell = std::process::Command::new("sh");
        let output = shell.args(["-c", &script]).current_dir(folder.path("")).output().unwrap();
        (output.status.code(), text(&[output.stdout, output.stderr].concat()))
    };
    let table = to_csv(&gaussian(6000, 3, 1));
    let remark = r#"<c r="XFD3000" t="inlineStr"><is><t>check</t></is></c></row><row r="3001">"#;
    folder.write(
        "x",
        edited_xlsx(&[("Data", &table)], |xml| xml.replace(r#"</row><row r="3001">"#, remark)),
    );
    let (status, said) = within_400_mb();
    assert!(status == Some(0) && said.contains("6,000 rows, 3 columns"), "{said}");

    // One long cell that is merged down all rows stands for 600 MB of text.
    let long = format!("{},{}", "a".repeat(100_000), table.replace('\n', "\n,"));
    let merged = r#"</sheetData><mergeCells><mergeCell ref="A1:A6000"/></mergeCells>"#;
    folder.write("x", edited_xlsx(&[("Data", &long)], |xml| xml.replace("</sheetData>", merged)));
    let (status, said) = within_400_mb();
    assert!(status == Some(2) && said.contains("memory") && said.contains("csv"), "{said}");
}

#[test]
fn the_offsets_clocks_and_supplement_of_an_fcs_file_are_heeded() {
    let (folder, rows) = (Folder::new(), whole_numbers());
    let file = |keywords: &str| {
        fcs(&rows, &format!("$DATATYPE/F/$BYTEORD/1,2,3,4/{keywords}"), |x| {
            (x as f32).to_le_bytes().into()
        })
    };
    folder.write("x", file("$BEGINDATA/70"));
    folder.refuses("run x", &["header and $BEGINDATA disagree"]);
    folder.write("x", file("$P1N/HDR-T/$P2S/Time (s)/$P3TYPE/Time/$COMP/2,1,0,0,1"));
    let result = run(&folder, "x");
    assert_eq!(result["columns"], json!(["x4", "x5", "x6"]));
    assert!(warning_codes(&result).contains(&"not-compensated"));

    let supplement = b"/$SPILLOVER/2,FL1,FL2,1,0.2,0.1,1/";
    let mut bytes = file(&format!("$BEGINSTEXT/3000/$ENDSTEXT/{}", 2999 + supplement.len()));
    bytes.resize(3000, b' ');
    folder.write("x", [&bytes, &supplement[..]].concat());
    assert!(warning_codes(&run(&folder, "x")).contains(&"not-compensated"));
}

#[test]
fn apply_writes_no_csv_under_the_name_of_another_format() {
    let folder = Folder::new();
    folder.write("x.csv", to_csv(&whole_numbers()));
    run(&folder, "x.csv --out out");
    for name in ["s.parquet", "s.XLSX", "s.csv.gz"] {
        folder.refuses(&format!("apply out x.csv --out {name}"), &[name, ".csv"]);
        assert!(!folder.path(name).exists());
    }
}
