//! What `run`'s summary and the report say about a finding, checked against the rows.

use serde_json::Value;

use crate::support::*;

/// Every tenth row is 12 higher in `x1`. `x2` follows `x1` loosely, and the others are noise.
fn shifted() -> Rows {
    let mut rows = gaussian(400, 5, 1);
    for row in rows.iter_mut().step_by(10) {
        row[0] += 12.0;
        row[1] += 2.0;
    }
    rows
}

/// The rows with a column `tool`, which is `worn` in 30 of the 40 members and in 4 other rows.
fn with_tools(rows: &Rows) -> String {
    let tool = |row: usize| {
        let is_worn = (row.is_multiple_of(10) && row < 300) || row % 100 == 5;
        if is_worn { "worn" } else { "new" }
    };
    let line =
        |(n, line): (usize, &str)| format!("{},{line}\n", n.checked_sub(1).map_or("tool", tool));
    to_csv(rows).lines().enumerate().map(line).collect()
}

fn names(columns: &Value) -> Vec<&str> {
    columns.as_array().unwrap().iter().map(|column| column["name"].as_str().unwrap()).collect()
}

#[test]
fn the_summary_gives_counts_and_effect_sizes() {
    let folder = Folder::new();
    let rows = shifted();
    folder.write("x.csv", with_tools(&rows));
    let said = text(&folder.succeeds("run x.csv --out out").stdout);
    for words in [
        "Found 1 clear group",
        "beyond a gap: a clear group",
        "holds for all 40 members, and no other row",
        "`tool` is `worn` for 30 of the 40 members, and 4 other rows",
    ] {
        assert!(said.contains(words), "{words}\n{said}");
    }

    let result = folder.json("out/result.json");
    assert_eq!(names(&best(&result)["explanation"]["differences"]), ["x1", "x2"]);
    let values = |membership: bool| -> Vec<f64> {
        (0..400).filter(|row| (row % 10 == 0) == membership).map(|row| rows[row][1]).collect()
    };
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let rest = values(false);
    let squares: Vec<f64> = rest.iter().map(|x| (x - mean(&rest)).powi(2)).collect();
    let effect = (mean(&values(true)) - mean(&rest)) / mean(&squares).sqrt();
    let line = said.lines().find(|line| line.trim_start().starts_with("x2")).unwrap();
    assert!(line.ends_with(&format!("{effect:.1} SD higher")), "{effect}: {line}");
}

#[test]
fn a_column_of_rounding_dust_explains_nothing() {
    let folder = Folder::new();
    let mut rows = shifted();
    // The error of a sum grows with its terms, so the members have more of it.
    for (number, row) in rows.iter_mut().enumerate() {
        row[4] = 1e-16 * (row[4] + if number.is_multiple_of(10) { 4.0 } else { 0.0 });
    }
    let lines =
        rows.iter().map(|row| row.iter().map(|x| format!("{x:e}")).collect::<Vec<_>>().join(","));
    folder.write("x.csv", format!("a,b,c,d,dust\n{}\n", lines.collect::<Vec<_>>().join("\n")));
    let result = folder.run("x.csv");
    assert_eq!(best(&result)["size"], 40);
    assert_eq!(names(&best(&result)["explanation"]["differences"]), ["a", "b"]);
}

#[test]
fn every_column_of_a_rule_is_among_the_differences() {
    let folder = Folder::new();
    folder.write("x.csv", include_bytes!("../../docs/parts.csv"));
    let result = folder.run("x.csv");
    let explanation = &best(&result)["explanation"];
    let thresholds = explanation["rule"]["thresholds"].as_array().unwrap();
    assert!(thresholds.len() > 1, "{explanation}");
    for threshold in thresholds {
        assert!(
            names(&explanation["differences"]).contains(&threshold["column"].as_str().unwrap())
        );
    }
}

#[test]
fn measures_are_shown_where_they_compare_methods() {
    let folder = Folder::new();
    folder.write("x.csv", with_tools(&shifted()));
    for (methods, are_shown) in [("auto", false), ("auto,pca", true)] {
        let said =
            text(&folder.succeeds(&format!("run x.csv --label tool --method {methods}")).stdout);
        let headings = said.lines().find(|line| line.starts_with("method")).unwrap();
        for measure in ["index", "gain", "error"] {
            assert_eq!(headings.contains(measure), are_shown, "{headings}");
        }
    }
}

#[test]
fn the_report_opens_with_the_answer_and_shows_members_without_a_click() {
    let folder = Folder::new();
    folder.write("x.csv", with_tools(&shifted()) + "new,1,,1,1,1\n");
    let result = folder.run("x.csv --out out");
    let page = folder.read("out/report.html");
    let (summary, sections) = page.split_once("<details").unwrap();
    for words in [
        "Found 1 clear group",
        "<a href='#auto_1'>#1</a> <b>40 rows (10.0%)</b> with high <code>x1</code>",
        "for 30 of the 40 members, and 4 other rows",
        "400 rows (of 401)",
        "leave out 1 of 401 rows",
    ] {
        assert!(summary.contains(words), "{words}\n{summary}");
    }

    let unfolded = sections.split("<details>").next().unwrap();
    let first = best(&result)["explanation"]["most_extreme"][0].as_str().unwrap();
    assert!(unfolded.contains("<section id='auto_1'>"));
    assert!(unfolded.contains("<title>x1, of the members and of the rest</title>"));
    assert!(unfolded.contains(&format!("<tr><td>{}</td>", first.trim_start_matches("row "))));
    assert!(!page.contains("opacity") && !page.contains("NaN"));
}

#[test]
fn the_summary_says_when_the_examples_have_nothing_in_common() {
    let folder = Folder::new();
    folder.write("x.csv", include_bytes!("../../docs/parts.csv"));
    let said = text(&folder.succeeds("run x.csv --like P1001,P1002,P1003").stdout);
    assert!(said.contains("auto #1: The examples have too little in common"), "{said}");
    assert!(said.contains("auto #2: 18 rows"), "{said}");
}

#[test]
fn a_gap_in_one_column_is_not_called_hidden() {
    let folder = Folder::new();
    folder.write("x.csv", include_bytes!("../../docs/parts.csv"));
    let said = text(&folder.succeeds("run x.csv").stdout);
    let headings = said.lines().find(|line| line.starts_with("method")).unwrap();
    let warm_line = said.lines().find(|line| line.contains(" 141 ")).unwrap();
    let below = |heading| warm_line[headings.find(heading).unwrap()..].trim_start();
    assert!(below("hidden").starts_with("no "), "{said}");
    assert!(below("score").starts_with("above "), "{said}");
}

#[test]
fn given_categories_are_named_in_one_list() {
    let mut csv = String::from("site,shift,a,b,c,d,e\n");
    for (number, line) in to_csv(&shifted()).lines().skip(1).enumerate() {
        let site = ["north", "south", "west"][number % 3];
        let shift = ["day", "night"][number % 2];
        csv += &format!("{site},{shift},{line}\n");
    }
    let folder = Folder::new();
    folder.write("x.csv", csv);
    let said = text(&folder.succeeds("run x.csv --given site,shift").stdout);
    assert!(said.contains("subtracted the mean of each `site`, `shift`\n"), "{said}");
}
