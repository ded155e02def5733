//! Reasons, `--like`, and the files that a result folder holds for people.

use quick_xml::events::Event;
use serde_json::{Value, json};

use crate::forms::*;
use crate::support::*;

fn explanation(folder: &Folder, args: &str) -> Value {
    best(&folder.run(args))["explanation"].clone()
}

#[test]
fn the_columns_the_rule_and_the_matching_column_are_right() {
    let (folder, rows) = (Folder::new(), planted(300, 6));
    let in_units: Rows =
        rows.iter().map(|row| row.iter().map(|x| (x / 10.0).exp() * 1000.0).collect()).collect();
    let line = |(n, line): (usize, &str)| match n {
        0 => format!("name,shift,tool,{line}\n"),
        _ => format!(
            "p{n},{},{},{line}\n",
            ["day", "night"][n / 7 % 2],
            if n % 10 == 1 { "worn" } else { "new" }
        ),
    };
    folder.write("x.csv", to_csv(&in_units).lines().enumerate().map(line).collect::<String>());
    let told = explanation(&folder, "x.csv --set data.transform=log");

    let mut names = [0, 1].map(|k| told["columns"][k]["name"].as_str().unwrap());
    names.sort_unstable();
    assert_eq!(names, ["x1", "x2"]);
    let place = |name: &Value| name.as_str().unwrap()[1..].parse::<usize>().unwrap() - 1;
    let first = &told["columns"][0];
    let mean =
        in_units.iter().step_by(10).map(|row| row[place(&first["name"])]).sum::<f64>() / 30.0;
    assert!((first["members"].as_f64().unwrap() / mean - 1.0).abs() < 1e-6);

    let [threshold] = &told["rule"]["thresholds"].as_array().unwrap()[..] else { panic!("{told}") };
    let passes = |row: &usize| {
        (in_units[*row][place(&threshold["column"])] > threshold["value"].as_f64().unwrap())
            == threshold["above"]
    };
    assert!((0..300).filter(passes).eq((0..300).step_by(10)));
    assert_eq!(
        told["matches"],
        json!({"column": "tool", "first": "worn", "last": "worn", "precision": 1.0, "recall": 1.0})
    );
    assert!(told["most_extreme"][0].as_str().unwrap().ends_with('1'));
}

#[test]
fn a_rule_may_have_two_sides_and_may_not_exist() {
    let (folder, mut rows) = (Folder::new(), gaussian(400, 4, 1));
    rows.iter_mut()
        .step_by(10)
        .zip([12.0, -12.0].into_iter().cycle())
        .for_each(|(row, by)| row[2] += by);
    folder.write("x.csv", to_csv(&rows));
    let rule = &explanation(&folder, "x.csv")["rule"];
    assert_eq!(
        (&rule["any"], &rule["precision"], &rule["recall"]),
        (&true.into(), &1.0.into(), &1.0.into())
    );

    let said =
        text(&folder.succeeds("run --method auto --set data.rows=900 --set data.dims=100").stdout);
    assert!(said.contains("beyond a gap") && said.contains("rule     none"), "{said}");
}

#[test]
fn a_run_of_rows_is_matched_to_its_dates() {
    let (folder, mut rows) = (Folder::new(), gaussian(300, 4, 1));
    rows[100..130].iter_mut().for_each(|row| row[1] += 12.0);
    let day = |n: usize| {
        if n == 0 {
            "day".into()
        } else {
            format!("2024-{:02}-{:02}", (n - 1) / 100 + 1, (n - 1) % 100 / 5 + 1)
        }
    };
    folder.write(
        "x.csv",
        to_csv(&rows)
            .lines()
            .enumerate()
            .map(|(n, line)| format!("{},{line}\n", day(n)))
            .collect::<String>(),
    );
    let found = &explanation(&folder, "x.csv")["matches"];
    assert_eq!([&found["first"], &found["last"]], ["2024-02-01", "2024-02-06"]);
}

#[test]
fn examples_lead_to_their_own_group_and_not_to_a_stronger_one() {
    let (folder, mut rows) = (Folder::new(), planted(400, 8));
    rows.iter_mut()
        .skip(3)
        .step_by(25)
        .for_each(|row| row[4..7].iter_mut().for_each(|x| *x += 5.0));
    folder.write(
        "x.csv",
        to_csv(&rows)
            .lines()
            .enumerate()
            .map(|(n, line)| format!("p{n},{line}\n"))
            .collect::<String>(),
    );
    for (args, first, step) in [
        ("--like p4,p29,p54", 3, 25),
        ("--like 1,11,21", 0, 10),
        ("--like #4,#29 --method abs", 3, 25),
    ] {
        let result = folder.run(&format!("x.csv {args}"));
        assert_eq!(best(&result)["index"]["name"], "like");
        assert_eq!(
            members(best(&result), &rows),
            (first..400).step_by(step).collect::<Vec<_>>(),
            "{args}"
        );
    }
    // pandas' index is never shown as an id, so it is never mistaken for a row number.
    let indexed = |(n, line): (usize, &str)| {
        if n == 0 { format!(",{line}\n") } else { format!("{},{line}\n", n * 7 % 400) }
    };
    folder.write("indexed.csv", to_csv(&rows).lines().enumerate().map(indexed).collect::<String>());
    assert!(
        explanation(&folder, "indexed.csv")["most_extreme"][0]
            .as_str()
            .unwrap()
            .starts_with("row ")
    );
    // The examples are in any sample, and rank high even where they have no group.
    let result = folder.run("x.csv --like 2,3 --set data.sample=50");
    let scores = scores(best(&result), &rows);
    assert!(result["rows"].as_u64() >= Some(50) && scores[1] + scores[2] > 0.0);
    folder.refuses("run x.csv --like p4,q9", &["data.like", "`q9`"]);
    folder.refuses("run x.csv --like 401", &["`401`", "1 to 400"]);
    folder.refuses("run x.csv --like 4 --method pca", &["data.like", "auto"]);
}

/// The names of its elements and its text, having checked that it is well formed.
fn parsed(svg: &str) -> (Vec<String>, String) {
    let (mut reader, mut names, mut words) =
        (quick_xml::Reader::from_str(svg), Vec::new(), String::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => names.push(format!("{:?}", tag.name())),
            Event::Text(part) => words += &format!("{part:?}"),
            Event::Eof => return (names, words),
            _ => {}
        }
    }
}

#[test]
fn members_weights_plots_and_page_keep_users_text_as_text() {
    const EVIL: &str = "=<script>&'\u{1b}";
    let (folder, rows) = (Folder::new(), planted(200, 3));
    let line = |(n, line): (usize, &str)| match n {
        0 => format!("score,kind,{}\n", line.replace("x1", EVIL)),
        _ => format!("{EVIL}{n},{},{line}\n", if n % 10 == 1 { EVIL } else { "plain" }),
    };
    folder.write("<i>.csv", to_csv(&rows).lines().enumerate().map(line).collect::<String>());
    let result = folder.run("<i>.csv --id score --label kind --out out");

    let lines = folder.csv("out/findings/auto_1_members.csv");
    assert_eq!((lines[0].join(","), lines.len()), ("row,score_input,kind,score".into(), 21));
    assert!(
        lines[1..]
            .iter()
            .all(|line| line[1] == format!("'{EVIL}{}", line[0]) && line[0].ends_with('1'))
    );
    assert!(lines[1..].iter().map(|line| -line[3].parse::<f64>().unwrap()).is_sorted());
    let lines = folder.csv("out/findings/auto_1_weights.csv");
    let column =
        |k: usize| lines[1..].iter().map(|line| line[k].parse().unwrap()).collect::<Vec<f64>>();
    assert_eq!(
        (&lines[1][0], column(1)),
        (&format!("'{EVIL}"), numbers(&best(&result)["weights"]))
    );
    assert!((column(2).iter().sum::<f64>() - 1.0).abs() < 1e-9);

    for (plot, axis) in
        [("1_histogram", "square-root"), ("scatter", "score of auto #2"), ("convergence", "step")]
    {
        let (names, words) = parsed(&folder.read(&format!("out/plots/auto_{plot}.svg")));
        assert!(words.contains(axis) && !names.concat().contains("script"), "{plot}");
    }
    let page = folder.read("out/report.html");
    assert!(
        page.contains("&lt;script&gt;&amp;")
            && page.contains("20 rows (10.0%)")
            && page.contains("<svg")
    );
    assert!(["<script", "<i>", "\u{1b}", "src="].iter().all(|sign| !page.contains(sign)));
    assert_eq!(page.matches("href=").count(), page.matches("href='#").count());

    folder.succeeds("run <i>.csv --method pca --out out");
    assert_eq!(folder.read("out/earlier-1/report.html"), page);
    assert!(!folder.path("out/findings/auto_1_members.csv").exists());
    folder.refuses("run out/findings/pca_1_weights.csv --out out", &["is an input"]);
}

#[test]
fn images_get_pictures() {
    let (folder, pixels) = (Folder::new(), whole_numbers().concat());
    folder.write(
        "x.npy",
        npy("|u1", false, "60, 2, 3", &pixels.iter().map(|&x| x as u8).collect::<Vec<_>>()),
    );
    folder.succeeds("run x.npy --out out");
    let (_, words) = parsed(&folder.read("out/plots/auto_1_pictures.svg"));
    assert!(words.contains("the direction") && words.contains("members"));
}

#[test]
fn ids_that_repeat_come_with_row_numbers_and_a_stray_example_is_named() {
    let (folder, csv) = (Folder::new(), to_csv(&planted(300, 4)));
    let line = |(n, line): (usize, &str)| format!("n{},{line}\n", n.div_ceil(2));
    folder.write("x.csv", csv.lines().enumerate().map(line).collect::<String>());
    let result = folder.run("x.csv --id n0");
    let first = best(&result)["explanation"]["most_extreme"][0].as_str().unwrap();
    let row: usize = first.split(['#', ')']).nth(1).unwrap().parse().unwrap();
    assert_eq!((row % 10, first), (1, &*format!("n{} (#{row})", row.div_ceil(2))));

    assert!(warning(&folder.run("x.csv --id n0 --like n1,n6"), "like").contains("several rows"));
    let notes = best(&folder.run("x.csv --id n0 --like #1,#11,#21,#31,#4"))["notes"].to_string();
    assert!(notes.contains("examples that are no members: `n2 (#4)`\""), "{notes}");
}
