//! Files as people save them give the clean file's result, or a message that names the cause.

use std::io::Write;
use std::process::Stdio;

use parquet::basic::Compression;
use serde_json::Value;

use crate::forms::*;
use crate::support::*;

#[test]
fn text_files_give_the_result_of_the_clean_one() {
    let folder = Folder::new();
    let clean = to_csv(&planted(80, 3));
    folder.write("clean.csv", &clean);
    let expected = found(&folder, "clean.csv");
    let each_line = |change: &dyn Fn(usize, &str) -> String| {
        clean.lines().enumerate().map(|(n, line)| change(n, line) + "\n").collect::<String>()
    };
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let named = |header: &str, between: &str| {
        each_line(&|n, line| match n {
            0 => format!("{header}{}", line.replace(',', between)),
            _ => format!("\"row {n}\"{between}{}", line.replace(',', between)),
        })
    };
    let aligned = each_line(&|_, line| line.split(',').map(|cell| format!("{cell:>25}")).collect());
    let forms: Vec<(&str, Vec<u8>)> = vec![
        ("spaces", clean.replace(',', " ").into()),
        ("aligned", aligned.into()),
        ("spaces-and-decimal-commas", clean.replace(',', " ").replace('.', ",").into()),
        (
            "years",
            clean
                .lines()
                .enumerate()
                .map(|(n, line)| {
                    if n == 0 {
                        "name,2019,2020,2021,2022\n".into()
                    } else {
                        format!("p{n},{line},\n")
                    }
                })
                .collect::<String>()
                .into(),
        ),
        ("footer-comment", format!("{clean}# end\n").into()),
        ("pipes", clean.replace(',', "|").into()),
        (
            "quoted-decimal-commas",
            each_line(&|_, line| {
                format!("\"{}\"", line.replace(',', "\"|\"").replace(['.', '|'], ","))
            })
            .into(),
        ),
        ("minus-signs", clean.replace('-', "−").into()),
        ("r-write-table", named("", " ").into()),
        ("r-short-header", named("", "\t").into()),
        ("r-write-csv", named("\"\",", ",").into()),
        ("savetxt", format!("# {clean}").into()),
        ("savetxt-spaces", format!("# {}", clean.replace(',', " ")).into()),
        (
            "blank-columns",
            each_line(&|_, line| format!(",{},,", line.replacen(',', ",,", 1))).into(),
        ),
        (
            "rows-end-in-delimiters",
            each_line(&|n, line| format!("{line}{}", if n > 0 { "," } else { "" })).into(),
        ),
        ("two-titles", format!("Assay 7\nExported:,2024-01-05,\n{clean}").into()),
        (
            "title-with-commas",
            format!("Plates 1, 2 and 3, as measured\n{}", clean.replace(',', "\t")).into(),
        ),
        ("comment-as-wide", format!("# one, two, three\n{clean}").into()),
        ("repeated-names", clean.replace("x2", "x1").into()),
        (
            "counter",
            each_line(&|n, line| if n == 0 { format!("n,{line}") } else { format!("{n},{line}") })
                .into(),
        ),
        (
            "ids-and-dates",
            each_line(&|n, line| {
                if n == 0 {
                    format!("SampleID,day,{line}")
                } else {
                    format!("{},2024010{},{line}", n * 37 % 101, n % 9 + 1)
                }
            })
            .into(),
        ),
        (
            "mostly-empty",
            each_line(&|n, line| {
                format!(
                    "{line},{}",
                    ["rare", "", "2.5", "", "NA"][if n == 0 { 0 } else { 1 + n % 4 }]
                )
            })
            .into(),
        ),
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
    let folder = Folder::new();
    let rows = whole_numbers();
    folder.write("clean.csv", to_csv(&rows));
    let expected = found(&folder, "clean.csv");
    let cells = rows.concat();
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
        plain("<f16", |x| {
            let exponent = x.log2() as u128;
            ((16_383 + exponent) << 64 | (x as u128) << (63 - exponent)).to_le_bytes().into()
        }),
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
fn thousands_are_read_in_every_style() {
    let folder = Folder::new();
    let rows: Rows = whole_numbers()
        .iter()
        .map(|row| vec![row[0] + 0.5, row[1] * 23_456.0, row[2] * 17.0 + 0.25])
        .collect();
    folder.write("clean.csv", to_csv(&rows));
    let expected = found(&folder, "clean.csv");
    for (delimiter, group, mark) in [
        (",", ",", "."),
        (";", ".", ","),
        ("\t", "'", "."),
        (";", " ", ","),
        (";", "\u{202f}", ","),
    ] {
        let cell = |x: &f64| {
            let text = x.to_string();
            let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
            let groups: Vec<_> =
                whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
            format!("\"{}{}\"", groups.join(group), fraction.replace('.', mark))
        };
        let lines =
            rows.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>().join(delimiter) + "\n");
        folder.write("x", ["a", "b", "c\n"].join(delimiter) + &lines.collect::<String>());
        assert_eq!(found(&folder, "x"), expected, "{delimiter} {group} {mark}");
    }
}

#[test]
fn a_key_settles_what_is_ambiguous() {
    let folder = Folder::new();
    folder.write("x", "a;b\n1;1,200\n3;2,100\n4;1,000\n9;7,500\n");
    for (mark, clean) in
        [("point", "1200\n3,2100\n4,1000\n9,7500"), ("comma", "1.2\n3,2.1\n4,1\n9,7.5")]
    {
        folder.write("clean", format!("a,b\n1,{clean}"));
        assert_eq!(
            found(&folder, &format!("x --set data.decimal={mark}")),
            found(&folder, "clean")
        );
    }
    folder.write("x", "1,2\n400,410\n1,1.2\n3,2.1\n4,1\n9,7.5");
    assert_eq!(
        found(&folder, "x --set data.skip=1 --set data.header=true"),
        found(&folder, "clean")
    );

    folder.write("x", b"Gr\xf6\xdfe,b\n1,2\n4,1\n3,9\n");
    let result = folder.run(&format!("x {QUICK}"));
    assert!(warning(&result, "encoding").contains("data.encoding"));
    assert_eq!(folder.run(&format!("x {QUICK} --set data.encoding=latin1"))["columns"][0], "Größe");
    folder.refuses("run x --set data.encoding=klingon", &["data.encoding", "`klingon`"]);
}

#[test]
fn parquet_npz_xlsx_and_fcs_give_the_result_of_the_csv() {
    let folder = Folder::new();
    let rows = whole_numbers();
    let clean = to_csv(&rows);
    let table = npy_of(&rows);
    folder.write("clean.csv", &clean);
    let expected = found(&folder, "clean.csv");
    let labels = npy("|u1", false, "60,", &[1; 60]);
    let titled = format!(
        "Assay 7\n\n{}",
        clean.lines().map(|line| format!(",{line}\n")).collect::<String>()
    );
    let cells: Vec<Vec<&str>> = clean.lines().map(|line| line.split(',').collect()).collect();
    let by_column: String = transposed(&cells).iter().map(|line| line.join(",") + "\n").collect();
    let samples =
        format!("gene{}\n{by_column}", (0..60).map(|n| format!(",s{n}")).collect::<String>());
    let forms = [
        (parquet(&rows, Compression::SNAPPY), ""),
        (parquet(&rows, Compression::GZIP(Default::default())), ""),
        (gzipped(&parquet(&rows, Compression::ZSTD(Default::default()))), ""),
        (zipped(&[("y.npy", &labels), ("X.npy", &table)]), ""),
        (zipped(&[("a.npy", &npy_of(&planted(9, 2))), ("b.npy", &table)]), "--set data.key=b"),
        (xlsx(&[("Notes", "version,2"), ("Data", &titled)]), ""),
        (xlsx(&[("Old", "a,b\n1,2"), ("New", &clean)]), "--set data.key=New"),
        (fcs(&rows, "$DATATYPE/F/$BYTEORD/1,2,3,4", |x| (x as f32).to_le_bytes().into()), ""),
        (fcs(&rows, "$DATATYPE/D/$BYTEORD/4,3,2,1", |x| x.to_be_bytes().into()), ""),
        // Bits above the range are flags.
        (
            fcs(&rows, "$DATATYPE/I/$BYTEORD/4,3,2,1", |x| {
                (x as u16 | 0x8000).to_be_bytes().into()
            }),
            "",
        ),
        (npy_of(&transposed(&rows)), "--set data.transpose=true"),
        (by_column.into(), "--set data.transpose=true"),
        (format!("Title\n{samples}").into(), "--set data.transpose=true"),
    ];
    for (number, (bytes, keys)) in forms.iter().enumerate() {
        folder.write("x", bytes);
        assert_eq!(found(&folder, &format!("x {keys}")), expected, "form {number}");
    }

    folder.write("x", &forms[7].0);
    assert_eq!(folder.run(&format!("x {QUICK}"))["columns"][2], "x3");
    folder.write("x", &forms[3].0);
    assert!(
        best(&folder.run(&format!("x {QUICK} --label y")))["metrics"]["information_gain"]
            .is_number()
    );
    let mut incomplete = rows;
    incomplete[30][3] = f64::NAN;
    folder.write("x", parquet(&incomplete, Compression::UNCOMPRESSED));
    folder.succeeds(&format!("run x {QUICK} --out out"));
    assert_eq!(folder.csv("out/scores.csv")[31][..3], ["31", "2024-01-05", ""]);
}

#[test]
fn labels_come_from_a_column_or_from_any_kind_of_file() {
    let folder = Folder::new();
    let mut rows = whole_numbers();
    folder.write("x.csv", to_csv(&rows));
    let labels: Vec<u8> = (0..60).map(|row| u8::from(row % 10 == 0)).collect();
    for (row, &label) in rows.iter_mut().zip(&labels) {
        row.push(label.into());
    }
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
    let folder = Folder::new();
    let mut rows = planted(300, 3);
    for (index, row) in rows.iter_mut().enumerate() {
        row.push((index % 3) as f64);
    }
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
fn a_bad_file_is_refused_with_the_cause_and_its_position() {
    let folder = Folder::new();
    let cases: Vec<(Vec<u8>, &[&str])> = vec![
        ("a,b\n1,2\n\n3,oops\n5,6\n".into(), &["row 2 (line 4)", "column `b`", "`oops`"]),
        ("a,b\r\n1,2\r\n3,oops\r\n5,6\r\n".into(), &["row 2 (line 3)"]),
        (
            "a,b\n1,\"1,200\"\n3,\"2,100\"\n5,\"1,000\"\n".into(),
            &["row 1", "`1,200`", "data.decimal"],
        ),
        ("a;b\n1;1.200\n3;950\n5;1.000\n".into(), &["`1.000`", "data.decimal"]),
        ("a\n1,5\n2,25\n7,5\n".into(), &["decimal commas", "data.delimiter"]),
        (
            format!("a,b\n1,2\n3,4\n5,{}\n", "9".repeat(65_000_000)).into(),
            &["line 4", "limit of 64 MB"],
        ),
        (("1,".repeat(1_000_001) + "1\n").repeat(2).into(), &["1,000,002 columns", "limit"]),
        (gzipped(&npy("<f8", false, "99999999999999, 4", &[0; 40_000])), &["ends before that"]),
        (b"\x89HDF\r\n".into(), &["cannot be read as HDF5"]),
        (b"%%MatrixMarket matrix".into(), &["line 1", "not a table of real numbers"]),
        (b"[\n  {\n    \"a\": 1\n  }\n]".into(), &["JSON", "read_json"]),
        (gzipped(b"RDX3\nX\n"), &["RData", "Rscript"]),
        (zipped(&[("README", b"a,b")]), &["no table", "`README`"]),
        (
            zipped(&[("a.npy", &npy_of(&planted(5, 2))), ("b.npy", &npy_of(&planted(5, 2)))]),
            &["`a`, `b`", "data.key"],
        ),
        (parquet(&whole_numbers(), Compression::SNAPPY)[..500].into(), &["Parquet"]),
        (
            fcs(&whole_numbers(), "$DATATYPE/I/$BYTEORD/1,2/$TOT/9999999999", |x| vec![x as u8]),
            &["$TOT promises"],
        ),
        (
            fcs(&whole_numbers(), "$DATATYPE/A/$BYTEORD/1,2", |x| vec![x as u8]),
            &["$DATATYPE", "`A`"],
        ),
        ("a,b\n1,2\n3\n5,6\n".into(), &["row 2", "1 cell"]),
        ("a,b\n1,2\n3,4,5\n5,6\n".into(), &["row 2", "3 cells", "must be in quotes"]),
        ("a,b,c\n1,2,x\n3,4,\"y\n5,6,z\n7,8,z\n".into(), &["line 3", "quote"]),
        ("a,b\n1,2\n3,1e200\n5,6\n".into(), &["column `b`", "too large"]),
        ("a,b\n1,2\n1,2\n1,2\n".into(), &["constant"]),
        ("a,b\n1,2\n".into(), &["1 row"]),
        ("a,b\nx,y\nx,z\n".into(), &["no column of numbers"]),
        (format!("a,b\n{}", "x,y\n".repeat(2000)).into(), &["no column of numbers"]),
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
    folder.refuses("run my-fashion-mnist-scores.csv", &["no such file\n"]);
}
