//! A file is cut into chunks that are parsed in parallel. The cuts must show neither in the result
//! nor in a message.

use crate::forms::*;
use crate::support::*;

/// With notes of 300 bytes these rows fill about five chunks, and most lie beyond the file's head.
const ROWS: usize = 4000;
const PCA: &str = "--method pca --set findings.test=false";

/// A line for each row, with two numbers and a long note.
fn lines_with_notes() -> Vec<String> {
    let note = "n".repeat(300);
    planted(ROWS, 2).iter().map(|row| format!("{},{},{note}", row[0], row[1])).collect()
}

fn table(lines: &[String]) -> String {
    format!("x1,x2,note\n{}\n", lines.join("\n"))
}

#[test]
fn quoted_line_breaks_across_chunks_give_the_clean_result() {
    let folder = Folder::new();
    let rows = planted(ROWS, 2);
    folder.write("clean.csv", to_csv(&rows));
    let expected = findings_of(folder.run(&format!("clean.csv {PCA}")));

    // Nearly every line break is inside quotes, and the lines there look like rows.
    let inner_lines = "a\n1,2\r\n3,4\r5,6".repeat(20);
    for (line_end, inner_quotes) in [("\n", ""), ("\r\n", "\"x\"\n\""), ("\r", "\"")] {
        let mut contents = format!("note,x1,x2,height{line_end}");
        let mut notes = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            let note = format!("\u{feff}{inner_lines}{inner_quotes}{index}");
            let quoted = note.replace('"', "\"\"");
            // A quote in the middle of a cell opens nothing.
            contents += &format!("\"{quoted}\",{},{},tall 6\" or so{line_end}", row[0], row[1]);
            notes.push(note);
        }
        folder.write("x.csv", contents);
        let result = folder.run(&format!("x.csv {PCA} --threads 2 --out out"));
        assert_eq!(findings_of(result), expected, "{line_end:?}");
        let scores = folder.csv("out/scores.csv");
        assert!(scores[1..].iter().map(|line| &line[1]).eq(&notes), "{line_end:?}");
    }
}

#[test]
fn a_fault_in_a_late_chunk_names_its_row_and_line() {
    let folder = Folder::new();
    let faults: [(&str, &[&str]); 4] = [
        ("1,oops,n", &["row 3501 (line 3507)", "column `x2`", "`oops`"]),
        ("1,1e200,\"a \"\"b\"\"\"", &["row 3501 (line 3507)", "too large"]),
        ("1", &["row 3501 (line 3507)", "1 cell"]),
        ("1,2,\"n", &["line 3507: a quote is opened and never closed"]),
    ];
    for (fault, parts) in faults {
        let mut lines = lines_with_notes();
        // With the title and the header, six lines before the fault do not begin a row.
        lines[1200] += "\n";
        lines[1900] += "\n,,\n# a comment";
        lines[2700] = "1,2,\"two\nlines\"".into();
        lines[3500] = fault.into();
        for line_end in ["\n", "\r\n", "\r"] {
            folder.write("x.csv", format!("Title\n{}", table(&lines)).replace('\n', line_end));
            folder.refuses("run x.csv --threads 2", parts);
        }
    }
}

#[test]
fn the_first_of_two_faults_is_reported() {
    let folder = Folder::new();
    for second_fault in ["1,second,n", "1", "1,2,\"n"] {
        for second_row in [2001, 3500] {
            let mut lines = lines_with_notes();
            lines[2000] = "first,2,n".into();
            lines[second_row] = second_fault.into();
            folder.write("x.csv", table(&lines));
            folder.refuses("run x.csv --threads 4", &["row 2001 (line 2002)", "`first`"]);
        }
    }
}

#[test]
fn the_table_may_begin_in_a_later_chunk() {
    let folder = Folder::new();
    let clean = to_csv(&planted(80, 3));
    folder.write("clean.csv", &clean);
    let preamble = format!("{}\n\n", "word ".repeat(200)).repeat(600);
    folder.write("x.csv", format!("{preamble}{clean}"));
    assert_eq!(found(&folder, "x.csv --set data.skip=600"), found(&folder, "clean.csv"));

    folder.write("x.csv", format!("{preamble}{clean}1,oops,3\n"));
    folder.refuses("run x.csv --set data.skip=600", &["row 81 (line 1282)"]);
}

#[test]
fn a_fault_late_in_an_array_names_its_row() {
    let folder = Folder::new();
    let mut rows = gaussian(20_000, 3, 1);
    rows[12_000][1] = 1e200;
    rows[19_000][0] = 1e300;
    let by_column: Vec<u8> =
        transposed(&rows).concat().into_iter().flat_map(f64::to_le_bytes).collect();
    for array in [npy_of(&rows), npy("<f8", true, "20000, 3", &by_column)] {
        folder.write("x.npy", array);
        folder.refuses("run x.npy --threads 2", &["x.npy: row 12001: column `c2`: 1e200"]);
    }
}
