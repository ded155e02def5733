//! The `embeddings` preset: Parquet lists, `--meta`, and groups that are described by their texts.

use std::sync::Arc;

use parquet::data_type::{ByteArrayType, DoubleType};
use parquet::file::writer::SerializedFileWriter;
use serde_json::{Value, json};

use crate::forms::*;
use crate::pty::Terminal;
use crate::support::*;

const PRESET: &str = "--preset embeddings";
const ROWS: usize = 300;

/// The columns `text`, `stars` and `vector`, in row groups of 128. An empty row is a missing list.
pub fn parquet_of_lists(rows: &Rows, texts: &[String]) -> Vec<u8> {
    let schema = "message table { required binary text (UTF8); required double stars;
        optional group vector (LIST) { repeated group list { required double element; } } }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    for (rows, texts) in rows.chunks(128).zip(texts.chunks(128)) {
        let mut group = file.next_row_group().unwrap();
        macro_rules! column {
            ($type:ty, $cells:expr, $definitions:expr, $repetitions:expr) => {{
                let mut column = group.next_column().unwrap().unwrap();
                column.typed::<$type>().write_batch(&$cells, $definitions, $repetitions).unwrap();
                column.close().unwrap();
            }};
        }
        let (mut definitions, mut repetitions) = (Vec::new(), Vec::new());
        for row in rows {
            for item in 0..row.len().max(1) {
                definitions.push(if row.is_empty() { 0 } else { 2 });
                repetitions.push(i16::from(item > 0));
            }
        }
        let stars = (0..rows.len()).map(|row| 100.0 * (row as f64).sin());
        column!(ByteArrayType, Vec::from_iter(texts.iter().map(|own| (&**own).into())), None, None);
        column!(DoubleType, Vec::from_iter(stars), None, None);
        column!(DoubleType, rows.concat(), Some(&definitions), Some(&repetitions));
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

/// The rows that `planted` moves ask for a refund, and the others about a parcel.
fn texts() -> Vec<String> {
    let text = |row: usize| match row % 10 {
        0 => format!("Refund, please: <b>order</b> {row}\u{1b}[2J"),
        _ => format!("Where is, please, order {row}"),
    };
    (0..ROWS).map(text).collect()
}

fn tickets() -> (Folder, Rows) {
    let (folder, rows) = (Folder::new(), planted(ROWS, 8));
    folder.write("x.parquet", parquet_of_lists(&rows, &texts()));
    folder.write("x.npy", npy_of(&rows));
    let line = |(row, text): (usize, &String)| {
        let channel = if row % 10 == 0 || row % 7 == 0 { "mail" } else { "chat" };
        format!("t{row},\"{text}\",{channel},{}\n", row * row)
    };
    let lines: String = texts().iter().enumerate().map(line).collect();
    folder.write("meta.csv", format!("ticket,body,channel,length\n{lines}"));
    (folder, rows)
}

fn description(result: &Value) -> &Value {
    &best(result)["explanation"]["description"]
}

#[test]
fn a_list_is_searched_under_the_preset_or_by_name_and_else_suggested() {
    let (folder, rows) = tickets();
    let plain = folder.run("x.parquet --method pca");
    assert_eq!(plain["columns"], json!(["stars"]));
    assert!(warning(&plain, "list-column").ends_with("--preset embeddings or --columns vector"));

    let names = json!(Vec::from_iter((0..8).map(|item| format!("vector_{item}"))));
    for args in [PRESET, "--columns vector"] {
        let result = folder.run(&format!("x.parquet {args} --out out"));
        assert_eq!((&result["columns"], &result["format"]), (&names, &json!(4)), "{args}");
        assert_eq!(members(best(&result), &rows), Vec::from_iter((0..ROWS).step_by(10)));
        let applied = folder.succeeds("apply out x.parquet");
        assert_eq!(text(&applied.stdout), folder.read("out/scores.csv"));
    }
    for (part, (rows, texts)) in rows.chunks(200).zip(texts().chunks(200)).enumerate() {
        folder.write(&format!("parts/{part}.parquet"), parquet_of_lists(&rows.to_vec(), texts));
    }
    assert_eq!(
        found(&folder, &format!("parts {PRESET}")),
        found(&folder, &format!("x.npy {PRESET}"))
    );

    folder.write("longer.parquet", parquet_of_lists(&planted(ROWS, 9), &texts()));
    folder.refuses("apply out longer.parquet", &["`vector`", "9 numbers", "had 8"]);
    folder.write("shorter.parquet", parquet_of_lists(&planted(ROWS, 7), &texts()));
    folder.refuses("apply out shorter.parquet", &["`vector_7`"]);
}

#[test]
fn a_missing_list_leaves_its_row_out_and_one_of_another_length_is_refused() {
    let (folder, mut rows) = tickets();
    rows[0].clear();
    folder.write("x.parquet", parquet_of_lists(&rows, &texts()));
    assert_eq!(folder.run(&format!("x.parquet {PRESET} --method pca"))["rows"], ROWS - 1);
    rows[249].pop();
    folder.write("x.parquet", parquet_of_lists(&rows, &texts()));
    folder.refuses(&format!("run x.parquet {PRESET}"), &["row 250", "`vector`", "7 numbers"]);
}

#[test]
fn all_coordinates_keep_one_unit() {
    let folder = Folder::new();
    let mut rows = gaussian(ROWS, 4, 1);
    for row in &mut rows {
        (row[0], row[2]) = (5.0 * row[0], row[1] + 0.1 * row[2]);
    }
    folder.write("x.npy", npy_of(&rows));
    let widest: Vec<_> = rows.iter().map(|row| row[0]).collect();
    let follows_widest = |args: &str| {
        let result = folder.run(&format!("x.npy --method pca {args}"));
        correlation(&scores(best(&result), &rows), &widest).abs() > 0.9
    };
    assert!(follows_widest(PRESET) && !follows_widest(""));
}

#[test]
fn a_group_is_described_by_typical_texts_words_and_values() {
    let (folder, rows) = tickets();
    let result = folder.run(&format!("x.npy --meta meta.csv --id ticket {PRESET} --out out"));
    assert_eq!(result["columns"].as_array().unwrap().len(), 8);
    let words = &description(&result)["words"];
    let only_in_members = |word| json!({"word": word, "members": 1.0, "rest": 0.0});
    assert_eq!(*words, json!(["2j", "b", "refund"].map(only_in_members)));
    let value = &description(&result)["values"][0];
    assert_eq!([&value["column"], &value["value"]], ["channel", "mail"]);
    assert!(best(&result)["explanation"]["rule"].is_null());

    let group = members(best(&result), &rows);
    let mean = |j: usize| group.iter().map(|&row| rows[row][j]).sum::<f64>() / group.len() as f64;
    let distance = |&row: &usize| (0..8).map(|j| (rows[row][j] - mean(j)).powi(2)).sum::<f64>();
    let nearest = group.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
    let typical = json!({"name": format!("t{nearest}"), "text": texts()[*nearest]});
    assert_eq!(description(&result)["typical"][0], typical);

    let said = text(&folder.succeeds("run out/preset.toml").stdout);
    assert!(said.contains("`refund` in 100%") && !said.contains(['\u{1b}']), "{said}");
    assert!(!said.contains("SD higher") && !said.contains("`body` is"), "{said}");
    let page = folder.read("out/report.html");
    assert!(page.contains("&lt;b&gt;order") && !page.contains("<b>order"));
    let applied = folder.succeeds("apply out x.npy --meta meta.csv");
    assert_eq!(text(&applied.stdout), folder.read("out/scores.csv"));
}

#[test]
fn the_dashboard_shows_the_texts() {
    let (folder, _) = tickets();
    let mut terminal = Terminal::open(&folder, &format!("x.parquet {PRESET} --method auto"));
    terminal.press("f");
    terminal.expect("Why #1");
    terminal.expect("Refund, please");
    terminal.expect("`refund` in 100%");
    terminal.quit();
}

#[test]
fn the_texts_may_come_as_people_save_them() {
    let (folder, _) = tickets();
    let words = |meta: &str| {
        let result = folder.run(&format!("x.npy --meta {meta} {PRESET} {QUICK}"));
        description(&result)["words"].clone()
    };
    let expected = words("meta.csv");
    assert_eq!(expected[2]["word"], "refund");
    let lines = texts().join("\r\n");
    folder.write("bare.txt", &lines);
    folder.write("headed.tsv", format!("\u{feff}body\r\n{lines}\r\n"));
    folder.write("quoted.csv", format!("body\n\"{}\"\n", texts().join("\"\n\"")));
    folder.write("meta.csv.gz", gzipped(folder.read("meta.csv").as_bytes()));
    folder.write("titled.csv", format!("Tickets,,,\n\n{}", folder.read("meta.csv")));
    folder.write("excel.csv", format!("sep=,\n{}", folder.read("meta.csv")));
    for meta in [
        "titled.csv",
        "excel.csv",
        "bare.txt",
        "headed.tsv",
        "quoted.csv",
        "meta.csv.gz",
        "x.parquet",
    ] {
        assert_eq!(words(meta), expected, "{meta}");
    }
}

#[test]
fn the_columns_of_meta_serve_as_any_carried_ones_and_its_length_must_fit() {
    let (folder, _) = tickets();
    let result = folder.run("x.npy --meta meta.csv --where channel=chat --method pca");
    assert_eq!(result["rows"], (0..ROWS).filter(|row| row % 10 != 0 && row % 7 != 0).count());
    assert_eq!((result["columns"].as_array().unwrap().len(), &result["format"]), (8, &json!(1)));
    let labelled = folder.run(&format!("x.npy --meta meta.csv --label channel {PRESET}"));
    assert_eq!(description(&labelled)["values"], json!([]));

    let bare = folder.run(&format!("x.npy {PRESET}"));
    assert!(warning(&bare, "no-texts").contains("--meta"));
    folder.write("short.csv", "id,body\n1,a b\n2,c d\n");
    folder.refuses("run x.npy --meta short.csv", &["short.csv", "2 rows", "300 rows"]);
    folder.write("long.csv", folder.read("meta.csv") + "t300,one more,chat,1\n");
    folder.refuses("run x.npy --meta long.csv", &["long.csv", "301 rows", "300 rows"]);
    folder.refuses("run x.npy --meta absent.csv", &["absent.csv"]);
    folder.refuses("run x.npy --meta meta.csv --set data.text=bdy", &["data.text", "`body`"]);
}
