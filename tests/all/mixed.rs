//! Categories, booleans and dates: given, searched, and in rules. And the advice to use them.

use serde_json::{Value, json};

use crate::forms::*;
use crate::support::*;

const SITES: [&str; 3] = ["north", "east", "west"];

/// The rows after columns of text, which `cells` gives for each with commas between them.
fn with_text(rows: &Rows, names: &str, cells: impl Fn(usize) -> String) -> String {
    let start = |n: usize| if n == 0 { names.into() } else { cells(n - 1) };
    to_csv(rows).lines().enumerate().map(|(n, line)| format!("{},{line}\n", start(n))).collect()
}

/// Adds the effects of three sites and of a long-tailed size, and writes those two columns too.
fn at_sites(mut rows: Rows, seed: u64) -> String {
    let effects = gaussian(4, rows[0].len(), seed + 1000);
    let sizes: Vec<f64> =
        gaussian(rows.len(), 1, seed + 2000).iter().map(|z| (0.6 * z[0]).exp()).collect();
    for (n, row) in rows.iter_mut().enumerate() {
        for (j, cell) in row.iter_mut().enumerate() {
            *cell += 4.0 * effects[n % 3][j] + 4.0 * effects[3][j] * sizes[n];
        }
    }
    with_text(&rows, "site,size", |n| format!("{},{}", SITES[n % 3], sizes[n]))
}

/// The rows that `scores.csv` gives as members of the first finding.
fn first_members(folder: &Folder) -> Vec<usize> {
    let scores = folder.csv("out/scores.csv");
    let column = scores[0].iter().position(|name| name == "auto_1_member").unwrap();
    (0..scores.len() - 1).filter(|row| scores[row + 1][column] == "1").collect()
}

#[test]
fn a_group_behind_sites_and_a_size_is_found_first_when_they_are_given() {
    let (folder, mut rows) = (Folder::new(), gaussian(1500, 10, 1));
    let group = Vec::from_iter((0..1500).step_by(50));
    shift(&mut rows, &group, 0..4, 3.2);
    folder.write("x.csv", at_sites(rows, 1));
    let plain = folder.run("x.csv --out out");
    assert!(f1(&first_members(&folder), &group) < 0.5);
    assert!(warning(&plain, "known-groups").ends_with("--given site"));

    let result = folder.run("x.csv --given site,size --out out");
    assert!(f1(&first_members(&folder), &group) > 0.95);
    assert_eq!((&result["format"], result["columns"].as_array().unwrap().len()), (&json!(3), 10));
    assert_eq!(folder.csv("out/scores.csv")[0][..3], ["row", "site", "size"]);
    assert_eq!(text(&folder.succeeds("apply out x.csv").stdout), folder.read("out/scores.csv"));
    assert_eq!(timeless(folder.run("out/preset.toml")), timeless(result));

    // Rows are scored by the stored effects, however few they are. A new site has none.
    let lines: Vec<String> = folder.read("x.csv").lines().take(3).map(Into::into).collect();
    folder.write("new.csv", lines.join("\n").replace("east", "south"));
    let applied = folder.succeeds("apply out new.csv --out new-scores.csv");
    assert!(text(&applied.stderr).contains("`site=south`"));
    let new = folder.csv("new-scores.csv");
    assert_eq!((&new[1], &*new[2][3]), (&folder.csv("out/scores.csv")[1], ""));
}

#[test]
fn p_values_on_noise_keep_their_level_when_columns_are_given() {
    let folder = Folder::new();
    let mut false_alarms = 0;
    for seed in 0..20 {
        // With so few rows, the test must allow for the 30 effects that are fitted.
        let table = at_sites(gaussian(150, 40, seed), seed);
        let plate = |n: usize| if n == 0 { "plate".into() } else { format!("p{}", (n - 1) / 5) };
        let lines = table.lines().enumerate().map(|(n, line)| format!("{line},{}\n", plate(n)));
        folder.write("x.csv", lines.collect::<String>());
        let result = folder.run("x.csv --given site,size,plate --set prepare.rank=full");
        false_alarms += usize::from(verdicts(&result).iter().any(|&verdict| verdict != "noise"));
    }
    assert!(false_alarms <= 2, "{false_alarms}");
}

#[test]
fn given_columns_may_be_codes_incomplete_or_redundant() {
    let (folder, mut rows) = (Folder::new(), gaussian(600, 6, 2));
    let group = Vec::from_iter((0..600).step_by(25));
    shift(&mut rows, &group, 0..4, 4.0);
    let table = at_sites(rows, 2);
    let changed = |change: &dyn Fn(usize, &mut Vec<String>)| {
        let line = |(n, line): (usize, &str)| {
            let mut cells: Vec<String> = line.split(',').map(Into::into).collect();
            change(n, &mut cells);
            cells.join(",") + "\n"
        };
        folder.write("x.csv", table.lines().enumerate().map(line).collect::<String>());
    };
    let finds_group = |keys: &str| {
        let result = folder.run(&format!("x.csv {keys} --out out"));
        assert!(f1(&first_members(&folder), &group) > 0.9, "{keys}");
        assert_eq!(text(&folder.succeeds("apply out x.csv").stdout), folder.read("out/scores.csv"));
        result
    };
    changed(&|n, cells| cells[0] = if n == 0 { "site".into() } else { (n % 3).to_string() });
    finds_group("--given site,size");
    finds_group("--given size --adjust site");
    changed(&|n, cells| {
        if n % 5 == 2 {
            cells[if n % 2 == 0 { 1 } else { 7 }].clear();
        }
    });
    assert_eq!(finds_group("--given si*")["rows"], 600);

    changed(&|n, cells| {
        let copies = if n == 0 {
            ["region".into(), "copy".into()]
        } else {
            [(n % 3 == 1).to_string(), cells[1].clone()]
        };
        cells.extend(copies);
        if n == 9 {
            cells[0] = "lone".into();
        }
    });
    let result = finds_group("--given site,size,region");
    assert!(warning(&result, "collinear-columns").contains("`copy`"));
    assert!(warning(&result, "small-batch").contains("`site=lone`"));

    changed(&|n, cells| cells[0] = format!("name{n}"));
    folder.refuses("run x.csv --given name0", &["data.given", "neither numbers nor categories"]);
    folder.refuses("run x.csv --given sise", &["data.given", "did you mean `size`"]);
    folder.refuses("run x.csv --given x*,size", &["no column of numbers"]);
}

#[test]
fn a_streamed_file_is_scored_with_its_given_effects_and_sentinels() {
    let (folder, mut rows) = (Folder::new(), gaussian(20_000, 6, 3));
    let group = Vec::from_iter((0..20_000).step_by(50));
    shift(&mut rows, &group, 0..4, 4.5);
    folder.write("x.csv", at_sites(rows, 3) + &"east,1,-9999,0,0,0,0,0\n".repeat(2));
    let result = folder.run("x.csv --given site,size --set data.memory_gb=0.002 --out out");
    assert!(result["rows_searched"].as_u64().unwrap() < 5000 && result["rows"] == 20_000);
    assert!(f1(&first_members(&folder), &group) > 0.98);
    assert_eq!(text(&folder.succeeds("apply out x.csv").stdout), folder.read("out/scores.csv"));
}

#[test]
fn categories_are_searched_once_they_are_named() {
    let (folder, mut rows) = (Folder::new(), gaussian(600, 3, 1));
    // Each site has its own level of x1. A few rows lie 10 above that of theirs.
    let group = Vec::from_iter((0..600).step_by(31));
    for (n, row) in rows.iter_mut().enumerate() {
        row[0] += 10.0 * (n % 3 + usize::from(group.contains(&n))) as f64;
        row[1] = row[1].exp();
    }
    folder.write("x.csv", with_text(&rows, "site", |n| SITES[n % 3].into()));
    let keys = "--columns *,site --set data.transform=log --set data.transform_columns=x2";
    let result = folder.run(&format!("x.csv {keys} --out out"));
    assert_eq!(result["columns"], json!(["x1", "x2", "x3", "site=north", "site=west"]));
    assert_eq!(first_members(&folder), group);
    assert_eq!(text(&folder.succeeds("apply out x.csv").stdout), folder.read("out/scores.csv"));
    assert_eq!(folder.run(&format!("x.csv --columns site {QUICK}"))["rows"], 600);

    folder.write("x.csv", with_text(&rows, "name", |n| format!("P{n}")));
    folder.refuses("run x.csv --columns *,name", &["`name`", "more than 200 categories"]);
}

#[test]
fn a_rule_may_test_a_category_a_boolean_or_a_date() {
    let folder = Folder::new();
    // The members are the rows that have the mark and a high x3, but differ from the rest only in
    // how x1 and x2 relate, which no threshold on either can tell.
    let mut rows = gaussian(1200, 3, 1);
    let is_marked = |n: usize| n % 12 >= 9;
    for (n, row) in rows.iter_mut().enumerate() {
        row[0] *= 30.0;
        row[1] += row[0] + if is_marked(n) && row[2] > 0.8 { 9.0 } else { 0.0 };
    }
    let mixed_test = |cell: &dyn Fn(usize) -> String| -> Value {
        folder.write("x.csv", with_text(&rows, "mark", cell));
        let mut result = folder.run("x.csv");
        let explanation = result["methods"][0]["findings"][0]["explanation"].take();
        let rule = &explanation["mixed_rule"];
        assert!(explanation["rule"].is_null() && rule["recall"] == 1.0, "{explanation}");
        let conditions = rule["conditions"].as_array().unwrap();
        assert!(conditions.iter().any(|own| own["column"] == "x3" && own["test"] == "above"));
        let on_mark = conditions.iter().find(|own| own["column"] == "mark").unwrap();
        json!([on_mark["test"], on_mark["value"]])
    };
    assert_eq!(mixed_test(&|n| ["A", "B", "C", "D"][n % 12 / 3].into()), json!(["is", "D"]));
    assert_eq!(mixed_test(&|n| is_marked(n).to_string()), json!(["is", "true"]));
    let date = |n: usize| format!("{}/{}/2024", n % 12 + 1, 28 - n % 12);
    assert_eq!(mixed_test(&date), json!(["at-least", "10/19/2024"]));
    assert!(text(&folder.succeeds("run x.csv").stdout).contains("`mark` >= `10/19/2024`"));
}

#[test]
fn the_options_in_advice_can_be_pasted() {
    let folder = Folder::new();
    let advice = |rows: &Rows, code: &str| {
        folder.write("x.csv", to_csv(rows));
        let result = folder.run(&format!("x.csv {QUICK}"));
        let message = warning(&result, code);
        let options = message[message.find("--").unwrap()..].to_owned();
        for option in options.split(" or ") {
            assert!(
                !warning_codes(&folder.run(&format!("x.csv {QUICK} {option}"))).contains(&code)
            );
        }
        options
    };
    let changed = |change: &dyn Fn(&[f64], usize) -> f64| -> Rows {
        gaussian(300, 6, 1).iter().map(|row| (0..5).map(|j| change(row, j)).collect()).collect()
    };
    let lengths = changed(&|row, j| (3.0 + 0.25 * row[5] + 0.03 * row[j]).exp());
    assert_eq!(advice(&lengths, "size-effect"), "--set data.transform=log");
    let counts = changed(&|row, j| (2.0 + 1.5 * row[j]).exp().floor());
    assert_eq!(advice(&counts, "skewed"), "--set data.transform=log1p");
    let some_signed = changed(&|row, j| if j < 4 { (1.5 * row[j]).exp() } else { row[j] });
    assert_eq!(
        advice(&some_signed, "skewed"),
        "--set data.transform=log --set data.transform_columns=x1,x2,x3,x4"
    );
    let codes = changed(&|row, j| if j < 2 { f64::from(row[j] > 0.0) } else { row[j] });
    assert_eq!(advice(&codes, "few-levels"), "--exclude x1,x2 or --given x1,x2");

    let even_scatter = changed(&|row, j| 50.0 + 8.0 * row[5] + row[j]);
    assert_eq!(warning_codes(&search(&even_scatter, QUICK)), [""; 0]);
}

#[test]
fn samples_in_columns_are_noticed_and_wide_tables_are_not() {
    let folder = Folder::new();
    let is_noticed = |text: String, keys: &str| {
        folder.write("x.csv", text);
        let result = folder.run(&format!("x.csv --method pca --set findings.test=false {keys}"));
        warning_codes(&result).contains(&"transposed")
            && warning(&result, "transposed").ends_with("--set data.transpose=true")
    };
    let mut in_units = gaussian(300, 20, 1);
    for row in &mut in_units {
        row.iter_mut().enumerate().for_each(|(j, x)| *x = (*x + 8.0) * 10f64.powi(j as i32 % 5));
    }
    assert!(is_noticed(to_csv(&transposed(&in_units)), ""));
    let tall = gaussian(500, 12, 1);
    assert!(is_noticed(to_csv(&tall).replace('x', "GSM10"), ""));
    let genes = with_text(&tall, "Gene ID", |n| format!("G{n}"));
    assert!(is_noticed(genes.clone(), ""));
    assert!(!is_noticed(genes, "--set data.transpose=true"));

    let wide = gaussian(300, 2000, 1);
    let changed = |change: &dyn Fn(usize, usize, f64) -> f64| {
        let row = |(n, row): (usize, &Vec<f64>)| {
            row.iter().enumerate().map(|(j, &x)| change(n, j, x)).collect()
        };
        to_csv(&wide.iter().enumerate().map(row).collect())
    };
    assert!(!is_noticed(with_text(&wide, "sample", |n| format!("sample{n}")), ""));
    assert!(!is_noticed(changed(&|n, _, x| x + 9.0 * (n % 2) as f64), ""));
    let counts =
        |n: usize, j: usize, x: f64| (1.5 * wide[0][j] + 0.7 * wide[n][0] + 0.5 * x).exp().floor();
    assert!(!is_noticed(changed(&counts), ""));
}
