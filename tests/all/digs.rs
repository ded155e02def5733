//! A dig's weights and bounds hold only for the numbers that it was made from.

use crate::pty::Terminal;
use crate::support::*;

/// Keeps the rows whose `x1` is above `upper`.
fn dig_above(upper: f64) -> String {
    format!("[{{action='within',columns=['x1'],weights=[1.0],upper={upper:?}}}]")
}

/// `x.csv` has 200 rows, of which 20 have `x1` above 25. `p.toml` digs into those.
fn with_dig(more_keys: &str) -> Folder {
    let folder = Folder::new();
    let mut table = "site,x1,x2,x3\n".to_owned();
    for (number, row) in planted(200, 3).iter().enumerate() {
        let site = if number < 100 { "A" } else { "B" };
        table += &format!("{site},{},{},{}\n", row[0] + 20.0, row[1] + 20.0, row[2] + 20.0);
    }
    folder.write("x.csv", table);
    folder.write(
        "p.toml",
        format!(
            "methods = ['pca']\n[data]\npath = 'x.csv'\ndig = {}\n{more_keys}",
            dig_above(25.0)
        ),
    );
    folder
}

#[test]
fn an_option_that_changes_the_numbers_is_refused_with_the_way_out() {
    let folder = with_dig("");
    assert_eq!(folder.run("p.toml --out out")["rows"], 20);
    for (args, key) in [
        ("--set data.transform=log", "data.transform"),
        ("--adjust site", "data.adjust"),
        ("--set data.decimal=comma", "data.decimal"),
    ] {
        folder.refuses(&format!("run out/preset.toml {args}"), &[key, "--set data.dig=[]"]);
    }
    for (own_keys, args, key) in [
        ("transform = 'asinh'", "--set data.cofactor=150", "data.cofactor"),
        ("transform = 'log'", "--set data.transform_columns=x2", "data.transform_columns"),
        ("transform = 'rank'", "--where site=A", "data.where"),
    ] {
        with_dig(own_keys).refuses(&format!("run p.toml {args}"), &[key, "--set data.dig=[]"]);
    }
}

#[test]
fn options_that_leave_the_numbers_alone_or_bring_new_digs_are_fine() {
    let folder = with_dig("");
    let new_dig = format!("--set data.dig={}", dig_above(25f64.ln()));
    for (args, rows) in [
        ("--set data.transform=none --set data.cofactor=9 --seed 2".into(), 20),
        ("--set data.transform=log --set data.transform=none".into(), 20),
        ("--where site=A".into(), 10),
        ("--set data.transform=log --set data.dig=[]".into(), 200),
        ("--set data.dig=[] --adjust site".into(), 200),
        (format!("--set data.transform=log {new_dig} --out out"), 20),
        (format!("{new_dig} --set data.transform=log"), 20),
    ] {
        assert_eq!(folder.run(&format!("p.toml {args}"))["rows"], rows, "{args}");
    }
    assert_eq!(folder.run("out/preset.toml")["rows"], 20);

    folder.write("drop.toml", "methods = ['pca']\ndata.dig = [{action='drop',columns=['x3']}]");
    folder.succeeds("run x.csv --preset drop.toml --set data.transform=log");
}

#[test]
fn a_sweep_or_another_seed_may_not_change_the_numbers() {
    let folder = with_dig("");
    let sweep = "sweep p.toml --set sweep.trials=1 --out out --set";
    for values in ["none,log", "log"] {
        let args = format!("{sweep} sweep.data.transform={values}");
        folder.refuses(&args, &["data.transform", "--set data.dig=[]"]);
    }
    folder.succeeds(&format!("{sweep} sweep.findings.count=1,2"));

    let dig = dig_above(0.0).replace("x1", "c1");
    folder.write(
        "model.toml",
        format!("methods = ['pca']\n[data]\nrows = 60\ndims = 3\ndig = {dig}"),
    );
    folder.succeeds("run model.toml");
    folder.refuses("run model.toml --seed 2", &["seed", "--set data.dig=[]"]);
    folder.refuses("sweep model.toml --set sweep.trials=2 --out new", &["seed", "data.dig=[]"]);
}

#[test]
fn the_library_does_not_write_stale_digs() {
    let folder = with_dig("");
    let mut preset = pursuit::Preset::open(folder.path("p.toml").to_str().unwrap()).unwrap();
    preset.set("data.transform", "none").unwrap();
    assert!(preset.to_toml().contains("within"));
    preset.set("data.transform", "log").unwrap();
    let written = preset.to_toml();
    assert!(written.starts_with("# data.dig") && !written.contains("within"), "{written}");
}

#[test]
fn the_dashboard_undoes_the_digs_when_the_transform_changes() {
    let folder = with_dig("");
    let mut terminal = Terminal::open(&folder, "p.toml");
    terminal.expect("finished after");
    terminal.expect("20 × 3, dug");
    // This leaves the results, goes to the last parameter, and from there up to data.transform.
    terminal.press(&format!("a{}{}\r", "j".repeat(60), "k".repeat(19)));
    terminal.expect("data.transform =");
    terminal.press("log\r");
    terminal.expect("200 × 3");
    assert!(!terminal.text().contains("dug"), "{}", terminal.text());
    terminal.quit();
}
