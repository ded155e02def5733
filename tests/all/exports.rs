//! Text as people and instruments write it: units in the cells, and lines that are no rows.

use serde_json::{Value, json};

use crate::forms::*;
use crate::support::*;

fn run(folder: &Folder, args: &str) -> Value {
    folder.run(&format!("{args} {QUICK}"))
}

/// 60 rows of three columns, with two decimals. The first column has both signs and thousands.
fn amounts() -> Rows {
    let row = |row: &Vec<f64>| vec![(row[0] - 50.0) * 125.25, row[1] + 0.5, row[2] + 0.25];
    whole_numbers().iter().map(row).collect()
}

/// A file with the columns x1 to x3, of which `cell` writes the first.
fn with_first_cells(rows: &Rows, cell: impl Fn(f64) -> String) -> String {
    let lines = rows.iter().map(|row| format!("\"{}\",{},{}\n", cell(row[0]), row[1], row[2]));
    format!("x1,x2,x3\n{}", lines.collect::<String>())
}

fn with_thousands(value: f64) -> String {
    let mut text = format!("{:.2}", value.abs());
    if text.len() > 6 {
        text.insert(text.len() - 6, ',');
    }
    text
}

#[test]
fn numbers_with_currencies_units_and_brackets_give_the_result_of_the_bare_ones() {
    let (folder, rows) = (Folder::new(), amounts());
    folder.write("clean.csv", to_csv(&rows));
    let expected = found(&folder, "clean.csv");
    // Each style has a pattern for positive numbers, and one for negative ones.
    let styles = [
        ("$_", "-$_"),
        ("$_", "$(_)"),
        (" US$ _ ", "(US$ _)"),
        ("_ €", "_- €"),
        ("CHF _", "CHF −_"),
        ("_%", "-_%"),
        ("_ mg/dL", "-_ mg/dL"),
        ("_°C", "-_°C"),
    ];
    for (positive, negative) in styles {
        let cell =
            |x: f64| if x < 0.0 { negative } else { positive }.replace('_', &with_thousands(x));
        let csv = with_first_cells(&rows, cell);
        let german = csv.replace(',', ";").replace('.', ",");
        let german: String = (german.split('"').enumerate())
            .map(|(n, part)| if n % 2 == 1 { part.replace(';', ".") } else { part.into() })
            .collect();
        for text in [csv, german] {
            folder.write("x.csv", &text);
            let result = run(&folder, "x.csv");
            assert!(warning(&result, "units").contains("x1"), "{text}");
            assert_eq!(findings_of(result), expected, "{text}");
        }
    }
}

#[test]
fn cells_that_share_no_unit_are_text_or_an_error() {
    let (folder, rows) = (Folder::new(), amounts());
    let texts: [&[&str]; 8] = [
        &["'-1'", "'1'"],
        &["3rd"],
        &["front", "4", "rear", "front", "rear"],
        &["1-", "1+", "2-"],
        &["5 kg", "300 g"],
        &["2 years", "10+ years", "1 year"],
        &["<=50K", ">50K"],
        &["1042A", "977A"],
    ];
    for cells in texts {
        let cell = |x: f64| cells[x.abs() as usize % cells.len()].to_owned();
        folder.write("x.csv", with_first_cells(&rows, cell));
        assert_eq!(run(&folder, "x.csv")["columns"], json!(["x2", "x3"]), "{cells:?}");
    }
    folder.write("x.csv", "a,b\n$1,2\n$3,5\n€4,1\n$2,2\n");
    folder.refuses("run x.csv", &["row 3", "`€4`", "unit"]);
    folder.write("x.csv", "a,b\n10%,2\n35%,5\n0.4,1\n20%,2\n");
    folder.refuses("run x.csv", &["row 3", "`0.4`", "per cent"]);
}

#[test]
fn spaces_in_dates_do_not_make_spaces_the_delimiter() {
    let folder = Folder::new();
    let lines = (1..30).map(|day| format!("ACME,Jan {day} 2000,{}.81\n", day * 7 % 23));
    folder.write("x.csv", format!("symbol,day,price\n{}", lines.collect::<String>()));
    assert_eq!(run(&folder, "x.csv")["columns"], json!(["price"]));
}

#[test]
fn a_cell_beyond_a_limit_counts_as_the_limit() {
    let (folder, rows) = (Folder::new(), amounts());
    folder.write("clean.csv", with_first_cells(&rows, |x| x.clamp(-600.5, 4500.0).to_string()));
    let cell = |x: f64| match x {
        ..-600.5 => "<-600.5".into(),
        4500.0.. => ">= 4500".into(),
        _ => x.to_string(),
    };
    folder.write("x.csv", with_first_cells(&rows, cell));
    let beyond = rows.iter().filter(|row| !(-600.5..4500.0).contains(&row[0])).count();
    assert!(
        warning(&run(&folder, "x.csv"), "censored").contains(&format!("{beyond} cells of `x1`"))
    );
    for keys in ["", "--where x1<100"] {
        assert_eq!(
            found(&folder, &format!("x.csv {keys}")),
            found(&folder, &format!("clean.csv {keys}"))
        );
    }
}

#[test]
fn one_message_names_every_unreadable_column_with_options_that_work() {
    let folder = Folder::new();
    let mut rows = gaussian(30_000, 5, 1);
    (rows[3][1], rows[20_000][3], rows[29_000][4]) = (7e7, 8e8, 7e7);
    folder.write("x.csv", to_csv(&rows).replace("800000000", "ND").replace("70000000", "error"));
    let options = ["--exclude x2,x4,x5", "--set data.missing_words=error,ND"];
    folder.refuses(
        "run x.csv",
        &["row 4", "3 columns", "`x4` (1, such as `ND`)", options[0], options[1]],
    );
    assert_eq!(run(&folder, &format!("x.csv {}", options[0]))["columns"], json!(["x1", "x3"]));
    assert_eq!(run(&folder, &format!("x.csv {}", options[1]))["rows"], 29_997);
}

#[test]
fn units_repeated_headers_and_footers_are_skipped_with_a_warning() {
    let folder = Folder::new();
    let bare = to_csv(&amounts());
    let named: String = (bare.lines().enumerate())
        .map(|(n, line)| if n == 0 { format!("name,{line}\n") } else { format!("P{n},{line}\n") })
        .collect();
    folder.write("clean.csv", &bare);
    let expected = found(&folder, "clean.csv");
    let inserting = |text: &str, after: usize, extra: &str| {
        let mut lines: Vec<&str> = text.lines().collect();
        lines.insert(after, extra);
        lines.join("\n") + "\n"
    };
    let forms = [
        inserting(&bare, 1, "mm,kg,%"),
        inserting(&bare, 1, "[mm],,-"),
        format!("TOA5,CR1000\n{}", inserting(&named, 1, "TS,m/s,Deg C,%\n,Avg,Smp,Max")),
        inserting(
            &named,
            1,
            "Your name,How old?,\"How tall,\nin cm?\",Why?\n{\"\"id\"\"},{Q1},{Q2},{Q3}",
        ),
        inserting(&bare, 31, "x1,x2,x3"),
        inserting(&named, 31, "\u{feff}name,x1,x2,x3"),
        inserting(&named, 31, "February"),
        inserting(&bare, 31, "February,,"),
        format!("{bare}\n(60 rows)\n"),
        format!("{named}\nSource: the lab,,,\n* provisional,,,\n"),
        format!("{named}Rows:,60\nEnd of report\n"),
    ];
    for form in &forms {
        folder.write("x", form);
        let result = run(&folder, "x");
        assert!(warning_codes(&result).contains(&"skipped-lines"), "{form}");
        assert_eq!((&result["rows_read"], &result["rows"]), (&json!(60), &json!(60)), "{form}");
        assert_eq!(findings_of(result), expected, "{form}");
    }
    for form in [&forms[0], &forms[4], &forms[7], &forms[9]] {
        folder.write("x", xlsx(&[("Data", form)]));
        assert_eq!(found(&folder, "x"), expected, "{form}");
    }

    folder.write("x", &forms[4]);
    assert!(warning(&run(&folder, "x"), "skipped-lines").contains("1 line, from line 32"));
    folder.refuses("run x --set data.non_rows=keep", &["row 31", "`x1` is not a number"]);
    folder.write("x", &forms[0]);
    folder.refuses("run x --set data.non_rows=keep", &["row 1", "`mm`"]);
    // Only the user can know that a line of numbers holds, say, the limits of detection.
    folder.write("x", inserting(&bare, 1, "0.1,0.1,0.5"));
    assert_eq!(found(&folder, "x --set data.skip_below=1"), expected);
}

#[test]
fn totals_keep_their_place_but_are_not_searched() {
    let (folder, rows) = (Folder::new(), amounts());
    folder.write("clean.csv", to_csv(&rows));
    let expected = found(&folder, "clean.csv");
    let sum = |column: usize| rows.iter().map(|row| row[column]).sum::<f64>();
    let ledger = |middle: &str, end: &str| {
        let line = |(n, row): (usize, &Vec<f64>)| {
            let extra = if n == 29 { middle } else { "" };
            format!("item {n},shop {},{},{},{}\n{extra}", n % 7, row[0], row[1], row[2])
        };
        format!(
            "item,shop,x1,x2,x3\n{}{end}",
            rows.iter().enumerate().map(line).collect::<String>()
        )
    };
    let forms = [
        (ledger("", &format!("All,,{},{},\n", sum(0), sum(1))), 1),
        (ledger("Subtotal,x,9000,900,900\n", "Grand total,x,1,2,3\n"), 2),
        (ledger("East Total,,9000,900,900\n", ""), 1),
        (ledger("", "Mean,all,5,50,50\nSD,all,900,9,9\n"), 2),
        (format!("{}Totals,{},{}\n", to_csv(&rows), sum(1), sum(2)), 1),
    ];
    for (form, totals) in &forms {
        folder.write("x", form);
        let result = run(&folder, "x --out out");
        assert_eq!(result["reading"]["left_out"], json!({"as totals": totals}), "{form}");
        assert_eq!(
            warning_codes(&result)
                .iter()
                .filter(|&&code| code != "text-column")
                .collect::<Vec<_>>(),
            [&"total-row"]
        );
        assert_eq!(folder.csv("out/scores.csv").len(), 61 + totals);
        assert_eq!(findings_of(result), expected, "{form}");
    }
    folder.write("x", &forms[3].0);
    assert_eq!(run(&folder, "x --set data.non_rows=keep")["rows"], 62);
    // These are names and categories.
    folder.write(
        "x",
        ledger(
            "Total,shop 1,5,50,50\nAverage,shop 1,5,50,51\n",
            "Average,shop 2,6,50,50\nMax,shop 1,7,50,50\n",
        ),
    );
    assert_eq!(run(&folder, "x")["rows"], 64);
}

#[test]
fn a_stray_quote_never_swallows_rows_in_silence() {
    let folder = Folder::new();
    let table = |len: usize, cell: &dyn Fn(usize) -> &'static str| {
        let line = |(n, row): (usize, &Vec<f64>)| format!("{}\t{}\t{}\n", cell(n), row[0], row[1]);
        format!(
            "item\ta\tb\n{}",
            gaussian(len, 2, 1).iter().enumerate().map(line).collect::<String>()
        )
    };
    for dittos in [&[1, 4][..], &[1, 2], &[1, 4, 5]] {
        folder.write("x", table(9, &|n| if dittos.contains(&n) { "\"" } else { "bolt" }));
        let result = run(&folder, "x");
        assert!(warning(&result, "stray-quotes").contains("data.quotes"));
        assert_eq!(result["rows"], 9);
    }
    folder.write("x", table(900, &|n| if n == 700 || n == 705 { "\"" } else { "bolt" }));
    folder.refuses("run x", &["line 702", "--set data.quotes=false"]);
    assert_eq!(run(&folder, "x --set data.quotes=false")["rows"], 900);
    assert_eq!(run(&folder, "x --set data.quotes=true")["rows"], 895);
    folder.write("x", table(9, &|n| if n == 3 { "\"a remark\tof\ttwo\nlines\"" } else { "bolt" }));
    assert_eq!(run(&folder, "x")["rows"], 9);
}

#[test]
fn the_index_of_pandas_is_carried_and_shows_a_header_of_numbers() {
    let folder = Folder::new();
    let rows = to_csv(&whole_numbers());
    let table = |header: &str, start: &dyn Fn(usize) -> String| {
        let lines =
            rows.lines().skip(1).enumerate().map(|(n, line)| format!("{},{line}\n", start(n)));
        format!("{header}\n{}", lines.collect::<String>())
    };
    folder.write(
        "x",
        table(",Unnamed: 0.1,Unnamed: 0,a,b,c,d,e,f", &|n| {
            format!("{n},{},{}", n * 7 % 60, n * 11 % 60)
        }),
    );
    assert_eq!(run(&folder, "x")["columns"], json!(["a", "b", "c", "d", "e", "f"]));
    for prefix in ["s", ""] {
        folder.write("x", table(",7157,1956,672,4609,5290,3845", &|n| format!("{prefix}{n}")));
        let result = run(&folder, "x");
        assert_eq!((&result["rows"], &result["columns"][0]), (&json!(60), &json!("7157")));
    }
}

#[test]
fn the_warning_of_rows_left_out_names_one_of_them() {
    let (folder, mut rows) = (Folder::new(), gaussian(200, 4, 1));
    rows.iter_mut().take(40).for_each(|row| row[0] = f64::NAN);
    rows[100][1..].fill(f64::NAN);
    folder.write("x", to_csv(&rows));
    let result = run(&folder, "x");
    assert!(
        warning(&result, "missing-values")
            .contains("1 of 200 rows; column `x2` has 1, the first in row 101")
    );
    assert!(warning(&result, "imputed").contains("column `x1` has 40, the first in row 1;"));
}

#[test]
fn long_whole_numbers_that_are_nearly_unique_are_ids() {
    let (folder, rows) = (Folder::new(), gaussian(200, 3, 1));
    let is_searched = |cell: &dyn Fn(usize, f64) -> u64| {
        let line =
            |(n, row): (usize, &Vec<f64>)| format!("{},{},{}\n", cell(n, row[0]), row[1], row[2]);
        folder.write(
            "x",
            format!("account,a,b\n{}", rows.iter().enumerate().map(line).collect::<String>()),
        );
        run(&folder, "x")["columns"][0] == "account"
    };
    assert!(!is_searched(&|n, _| 4_000_000_000 + (n as u64 % 195) * 7919 % 5003));
    assert!(!is_searched(&|n, _| (1 << 62) + n as u64 * 37 % 211));
    assert!(is_searched(&|_, z| (1e9 * (2.0 * z).exp()) as u64));
    assert!(is_searched(&|_, z| (3e7 + 5e6 * z) as u64));
}
