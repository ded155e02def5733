//! Files as people save them give the clean file's result, or a message that names the cause.

use std::io::Write;
use std::process::Stdio;

use proptest::prelude::*;
use serde_json::Value;

use crate::support::*;

const QUICK: &str = "--method relu2 --set ascent.steps=5 --set ascent.starts=20";

/// The findings, less their notes, which name columns.
fn findings_of(mut result: Value) -> Value {
    let mut findings = result["methods"][0]["findings"].take();
    findings.as_array_mut().unwrap().iter_mut().for_each(|finding| finding["notes"] = Value::Null);
    findings
}

fn found(folder: &Folder, args: &str) -> Value {
    findings_of(folder.run(&format!("{args} {QUICK}")))
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

fn npy(descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

/// 60 rows of 6 whole numbers from 1 to 100, which every type holds exactly.
fn whole_numbers() -> Rows {
    planted(60, 6)
        .iter()
        .map(|row| row.iter().map(|x| (50.0 + 4.0 * x).round()).collect())
        .collect()
}

#[test]
fn text_files_give_the_result_of_the_clean_one() {
    let (folder, clean) = (Folder::new(), to_csv(&planted(80, 3)));
    folder.write("clean.csv", &clean);
    let expected = found(&folder, "clean.csv");
    let each_line = |change: &dyn Fn(usize, &str) -> String| {
        clean.lines().enumerate().map(|(n, line)| change(n, line) + "\n").collect::<String>()
    };
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [(&str, Vec<u8>); 20] = [
        ("gzip", gzipped(clean.as_bytes())),
        ("utf-16", utf16),
        ("bom", format!("\u{feff}{clean}").into()),
        ("crlf", clean.replace('\n', "\r\n").into()),
        ("cr", clean.replace('\n', "\r").into()),
        ("no-last-newline", clean.trim_end().into()),
        ("tabs", clean.replace(',', "\t").into()),
        ("semicolons", clean.replace(',', ";").into()),
        ("decimal-commas", clean.replace(',', ";").replace('.', ",").into()),
        ("padded", clean.replace(',', " , ").into()),
        ("blank-rows", clean.replace('\n', "\n\n,,\n").into()),
        ("trailing-delimiters", clean.replace('\n', ",\n").into()),
        ("quoted", each_line(&|_, line| format!("\"{}\"", line.replace(',', "\",\""))).into()),
        (
            "pandas-index",
            each_line(&|n, line| if n == 0 { format!(",{line}") } else { format!("{n},{line}") })
                .into(),
        ),
        ("text-column", each_line(&|n, line| format!("{line},\"id, no. {n}\"")).into()),
        ("title", format!("Results,,\n\n{clean}").into()),
        ("comments", format!("# exported today\n# by the lab, bench 2\n{clean}").into()),
        ("sep-line", format!("sep=;\n{}", clean.replace(',', ";")).into()),
        ("numbered-names", clean.replace("x1,x2,x3", "0,1,2").into()),
        ("no-header", clean.replace("x1,x2,x3\n", "").into()),
    ];
    for (name, bytes) in forms {
        folder.write(name, bytes);
        assert_eq!(found(&folder, name), expected, "{name}");
    }

    let mut piped = folder
        .command(&format!("run - --json {QUICK}"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    piped.stdin.take().unwrap().write_all(clean.as_bytes()).unwrap();
    let result: Value = serde_json::from_slice(&piped.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(findings_of(result), expected);
}

#[test]
fn arrays_of_every_type_and_order_give_the_result_of_the_csv() {
    let (folder, rows) = (Folder::new(), whole_numbers());
    folder.write("clean.csv", to_csv(&rows));
    let (expected, cells) = (found(&folder, "clean.csv"), rows.concat());
    let bytes = |cell: fn(f64) -> Vec<u8>| cells.iter().flat_map(|&x| cell(x)).collect::<Vec<u8>>();
    let by_column: Vec<u8> =
        (0..6).flat_map(|j| rows.iter().map(move |row| row[j] as u8)).collect();
    let idx =
        |code: u8, data: Vec<u8>| [&[0, 0, code, 2, 0, 0, 0, 60, 0, 0, 0, 6][..], &data].concat();
    let plain = |descr, cell| npy(descr, false, "60, 6", &bytes(cell));
    let forms = [
        plain("<f8", |x| x.to_le_bytes().into()),
        plain(">f4", |x| (x as f32).to_be_bytes().into()),
        plain("<f2", |x| npyz::half::f16::from_f64(x).to_le_bytes().into()),
        plain("|i1", |x| vec![x as u8]),
        plain(">i2", |x| (x as i16).to_be_bytes().into()),
        plain("<i4", |x| (x as i32).to_le_bytes().into()),
        plain("<i8", |x| (x as i64).to_le_bytes().into()),
        plain("<u2", |x| (x as u16).to_le_bytes().into()),
        plain("<u4", |x| (x as u32).to_le_bytes().into()),
        plain("<u8", |x| (x as u64).to_le_bytes().into()),
        npy("|u1", true, "60, 6", &by_column),
        gzipped(&idx(0x08, bytes(|x| vec![x as u8]))),
        idx(0x0d, bytes(|x| (x as f32).to_be_bytes().into())),
    ];
    for (number, form) in forms.iter().enumerate() {
        folder.write("x", form);
        assert_eq!(found(&folder, "x"), expected, "form {number}");
    }

    // Three axes are images, which share one unit.
    let expected = found(&folder, "clean.csv --set prepare.scale=common");
    let by_pixel: Vec<u8> = [0, 3, 1, 4, 2, 5]
        .into_iter()
        .flat_map(|j| rows.iter().map(move |row| row[j] as u8))
        .collect();
    for images in [
        npy("|u1", false, "60, 2, 3", &bytes(|x| vec![x as u8])),
        npy("|u1", true, "60, 2, 3", &by_pixel),
    ] {
        folder.write("x", images);
        assert_eq!(found(&folder, "x"), expected);
    }
}

#[test]
fn labels_come_from_a_column_or_from_any_kind_of_file() {
    let (folder, mut rows) = (Folder::new(), whole_numbers());
    folder.write("x.csv", to_csv(&rows));
    let labels: Vec<u8> = (0..60).map(|row| u8::from(row % 10 == 0)).collect();
    rows.iter_mut().zip(&labels).for_each(|(row, &label)| row.push(label.into()));
    folder.write("labelled.csv", to_csv(&rows));
    let expected = found(&folder, "labelled.csv --label x7");
    assert!(expected[0]["metrics"]["information_gain"].as_f64().unwrap() > 0.4);

    let lines: String = labels.iter().map(|label| format!("{label}\n")).collect();
    let letters: Vec<u8> = labels.iter().flat_map(|label| [b'a' + label, 0, 0, 0]).collect();
    let forms = [
        lines.clone().into_bytes(),
        format!("class\n{lines}").into_bytes(),
        npy("|b1", false, "60,", &labels),
        npy("<U1", false, "60,", &letters),
        gzipped(&[&[0, 0, 8, 1, 0, 0, 0, 60][..], &labels].concat()),
    ];
    for form in forms {
        folder.write("y", form);
        assert_eq!(found(&folder, "x.csv --label-file y"), expected);
    }
    folder.write("y", format!("{lines}1\n1\n"));
    folder.refuses("run x.csv --label-file y", &["62 labels", "60 rows"]);
}

#[test]
fn classes_are_kept_and_a_seeded_sample_is_taken() {
    let (folder, mut rows) = (Folder::new(), planted(300, 3));
    rows.iter_mut().enumerate().for_each(|(place, row)| row.push((place % 3) as f64));
    folder.write("x.csv", to_csv(&rows));
    let used = |keys: &str| {
        folder.succeeds(&format!("run x.csv --label x4 {QUICK} --out out {keys}"));
        let lines = folder.csv("out/scores.csv").split_off(1);
        assert_eq!(lines.len(), 300);
        lines
            .iter()
            .enumerate()
            .filter(|(_, line)| !line[2].is_empty())
            .map(|(row, _)| row)
            .collect::<Vec<_>>()
    };
    let sizes =
        |rows: &[usize]| [0, 1, 2].map(|class| rows.iter().filter(|&row| row % 3 == class).count());
    assert_eq!(sizes(&used("--set data.classes=0,2")), [100, 0, 100]);
    assert_eq!(
        sizes(&used("--set data.label_names=a,b,c --set data.classes=c,b --set data.sample=40,10")),
        [0, 10, 40]
    );
    let sample = used("--set data.sample=50");
    assert!(
        sample.len() == 50
            && sample == used("--set data.sample=50")
            && sample != used("--set data.sample=50 --seed 2")
    );
    folder.refuses("run x.csv --label x4 --set data.classes=7", &["no row has the label `7`"]);
}

#[test]
fn a_row_with_a_missing_value_is_left_out_with_a_warning() {
    let folder = Folder::new();
    folder.write("x.csv", "a,b\n1,2\n2,NA\n3,5\n,1\n4,4\n9,inf\n7,1\n");
    let result = folder.run("x.csv");
    assert_eq!(
        (&result["rows_read"], &result["rows"], warning_codes(&result)),
        (&7.into(), &4.into(), vec!["missing-values", "too-few-rows"])
    );
    assert!(
        result["warnings"][0]["message"]
            .as_str()
            .unwrap()
            .contains("column `b` has 2, the first in row 2")
    );
}

#[test]
fn a_row_of_totals_gets_a_warning() {
    let (folder, mut rows) = (Folder::new(), whole_numbers());
    rows.push((0..6).map(|column| rows.iter().map(|row| row[column]).sum()).collect());
    folder.write("x.csv", to_csv(&rows));
    assert_eq!(warning_codes(&folder.run(&format!("x.csv {QUICK}"))), ["total-row"]);
}

#[test]
fn a_bad_file_is_refused_with_the_cause_and_the_place() {
    let folder = Folder::new();
    let cases: [(Vec<u8>, &[&str]); 15] = [
        ("a,b\n1,2\n\n3,oops\n5,6\n".into(), &["row 2 (line 4)", "column `b`", "`oops`"]),
        ("a,b\r\n1,2\r\n3,oops\r\n5,6\r\n".into(), &["row 2 (line 3)"]),
        ("a,b\n1,\"1,200\"\n3,\"2,100\"\n5,\"1,000\"\n".into(), &["row 1", "`1,200`", "thousands"]),
        ("a,b\n1,2\n3\n5,6\n".into(), &["row 2", "1 cell"]),
        ("a,b\n1,2\n3,4,5\n5,6\n".into(), &["row 2", "3 cells"]),
        ("a,b,c\n1,2,x\n3,4,\"y\n5,6,z\n7,8,z\n".into(), &["line 3", "quote"]),
        ("a,b\n1,2\n3,1e200\n5,6\n".into(), &["column `b`", "too large"]),
        ("a,b\n1,2\n1,2\n1,2\n".into(), &["constant"]),
        ("a,b\n1,2\n".into(), &["1 row"]),
        ("a,b\nx,y\nx,z\n".into(), &["no column of numbers"]),
        (Vec::new(), &["empty"]),
        (gzipped(to_csv(&planted(900, 3)).as_bytes())[..9000].into(), &["cut short"]),
        (npy("<f8", false, "99999999999, 4", &[0; 64]), &["promises", "99999999999"]),
        (npy("<c16", false, "1, 1", &[0; 16]), &["<c16"]),
        (npy("|u1", false, "1, 1, 1, 1", &[0]), &["shape"]),
    ];
    for (bytes, parts) in cases {
        folder.write("x", bytes);
        folder.refuses("run x", parts);
    }
    folder.write("x", "alpha,beta\n1,2\n");
    folder.refuses("run x --label betta", &["no column `betta`", "did you mean `beta`"]);
    folder.refuses("run nothing.csv", &["nothing.csv: no such file"]);
    folder.refuses(
        "run --preset fashion-600 --set data.path=/none/fashion-mnist/images.gz",
        &["apt-get install dataset-fashion-mnist"],
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_read_or_refused(form in 0..3usize, damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4)) {
        let cells = [1, 9, 2, 7, 4, 4, 8, 0, 5, 3];
        let idx = [&[0, 0, 8, 2, 0, 0, 0, 5, 0, 0, 0, 2][..], &cells].concat();
        let mut bytes = [b"a,\"b\"\n1,9\n2,7\n4,4e0\n8,0\n5,3\n".to_vec(), npy("|u1", false, "5, 2", &cells), idx][form].clone();
        damage.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
        let folder = Folder::new();
        folder.write("x", bytes);
        let output = folder.command(&format!("run x {QUICK}")).output().unwrap();
        prop_assert!(matches!(output.status.code(), Some(0 | 2)), "{}", text(&output.stderr));
    }
}
