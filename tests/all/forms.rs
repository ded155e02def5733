//! Writes a table in each format that the program reads.

use std::io::{Cursor, Write};
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::{ByteArrayType, DoubleType, FloatType, Int32Type, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use serde_json::Value;

use crate::support::*;

/// The options for a search that takes next to no time.
pub const QUICK: &str = "--method relu2 --set ascent.steps=5 --set ascent.starts=20";

/// The findings, less their notes and explanations, which name columns.
pub fn findings_of(mut result: Value) -> Value {
    let mut findings = result["methods"][0]["findings"].take();
    for finding in findings.as_array_mut().unwrap() {
        finding["notes"] = Value::Null;
        finding["explanation"] = Value::Null;
    }
    findings
}

/// The findings of a quick run with these arguments.
pub fn found(folder: &Folder, args: &str) -> Value {
    findings_of(folder.run(&format!("{args} {QUICK}")))
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

/// An NPY file with these fields in its header.
pub fn npy(descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

/// 60 rows of 6 whole numbers from 1 to 100, which every type holds exactly.
pub fn whole_numbers() -> Rows {
    planted(60, 6)
        .iter()
        .map(|row| row.iter().map(|x| (50.0 + 4.0 * x).round()).collect())
        .collect()
}

pub fn npy_of(rows: &Rows) -> Vec<u8> {
    let bytes: Vec<u8> = rows.iter().flatten().flat_map(|x| x.to_le_bytes()).collect();
    npy("<f8", false, &format!("{}, {}", rows.len(), rows[0].len()), &bytes)
}

pub fn transposed<T: Clone>(rows: &[Vec<T>]) -> Vec<Vec<T>> {
    (0..rows[0].len()).map(|j| rows.iter().map(|row| row[j].clone()).collect()).collect()
}

pub fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Each sheet is given as lines of cells between commas.
pub fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    edited_xlsx(sheets, |xml| xml)
}

/// The same, after `edit` has changed the XML of each member.
pub fn edited_xlsx(sheets: &[(&str, &str)], edit: impl Fn(String) -> String) -> Vec<u8> {
    const SCHEMAS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let cell = |row: usize, (column, text): (u8, &str)| {
        let address = format!("{}{row}", char::from(column));
        match text.parse::<f64>() {
            _ if text.is_empty() => String::new(),
            Ok(_) => format!(r#"<c r="{address}"><v>{text}</v></c>"#),
            Err(_) => format!(r#"<c r="{address}" t="inlineStr"><is><t>{text}</t></is></c>"#),
        }
    };
    let mut members = Vec::new();
    let mut listed = String::new();
    let mut links = String::new();
    for (n, (name, lines)) in (1..).zip(sheets) {
        let row = |(row, line): (usize, &str)| {
            let cells: String = (b'A'..).zip(line.split(',')).map(|each| cell(row, each)).collect();
            format!(r#"<row r="{row}">{cells}</row>"#)
        };
        let rows: String = (1..).zip(lines.lines()).map(row).collect();
        members.push((
            format!("xl/worksheets/sheet{n}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
        listed += &format!(r#"<sheet name="{name}" sheetId="{n}" r:id="s{n}"/>"#);
        links += &format!(
            r#"<Relationship Id="s{n}" Type="{SCHEMAS}/worksheet" Target="worksheets/sheet{n}.xml"/>"#
        );
    }
    let root = format!(
        r#"<Relationship Id="w" Type="{SCHEMAS}/officeDocument" Target="xl/workbook.xml"/>"#
    );
    members.extend([
        (
            "xl/workbook.xml".into(),
            format!(r#"<workbook xmlns:r="{SCHEMAS}"><sheets>{listed}</sheets></workbook>"#),
        ),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
        ("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")),
    ]);
    let members: Vec<_> = members.into_iter().map(|(name, xml)| (name, edit(xml))).collect();
    zipped(&members.iter().map(|(name, text)| (&**name, text.as_bytes())).collect::<Vec<_>>())
}

/// Six columns of whole numbers, each of another type, then a date; in row groups of 25.
pub fn parquet(rows: &Rows, codec: Compression) -> Vec<u8> {
    let schema =
        "message table { required double x1; optional float x2; required int32 x3 (UINT_8);
        optional int64 x4; required int32 x5 (DECIMAL(9, 2)); required binary x6 (UTF8);
        required int32 day (DATE); }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let properties = Arc::new(WriterProperties::builder().set_compression(codec).build());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, properties).unwrap();
    for rows in rows.chunks(25) {
        let mut group = file.next_row_group().unwrap();
        macro_rules! column {
            ($type:ty, $j:expr, $cell:expr) => {{
                let given: Vec<i16> = rows.iter().map(|row| (!row[$j].is_nan()).into()).collect();
                let cells: Vec<_> =
                    rows.iter().map(|row| row[$j]).filter(|x| !x.is_nan()).map($cell).collect();
                let mut column = group.next_column().unwrap().unwrap();
                column.typed::<$type>().write_batch(&cells, Some(&given), None).unwrap();
                column.close().unwrap();
            }};
        }
        column!(DoubleType, 0, |x| x);
        column!(FloatType, 1, |x| x as f32);
        column!(Int32Type, 2, |x| x as i32);
        column!(Int64Type, 3, |x| x as i64);
        column!(Int32Type, 4, |x| 100 * x as i32);
        column!(ByteArrayType, 5, |x| x.to_string().as_str().into());
        column!(Int32Type, 0, |_| 19_727);
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

/// The detectors are FL1, FL2, …, and the markers x1, x2, … `keywords` are between slashes.
pub fn fcs(rows: &Rows, keywords: &str, cell: fn(f64) -> Vec<u8>) -> Vec<u8> {
    let bits = 8 * cell(0.0).len();
    let dims = rows[0].len();
    let channel = |n| format!("$P{n}N/FL{n}/$P{n}S/x{n}/$P{n}B/{bits}/$P{n}R/1024/$P{n}E/0,0/");
    let channels: String = (1..=dims).map(channel).collect();
    let text = format!("/$MODE/L/$PAR/{dims}/$TOT/{}/$COM/a//b/{channels}{keywords}/", rows.len());
    let data: Vec<u8> = rows.iter().flatten().flat_map(|&x| cell(x)).collect();
    let start = 58 + text.len();
    let end = start + data.len() - 1;
    let header = format!("FCS3.1    {:8}{:8}{start:8}{end:8}{:8}{:8}", 58, start - 1, 0, 0);
    [header.as_bytes(), text.as_bytes(), &data].concat()
}
