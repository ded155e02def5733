//! The dashboard's pages for a finding and for the data, by key.

use crate::dashboard::DOWN;
use crate::pty::Terminal;
use crate::support::*;

/// 400 rows with a group of 40, and one of 16 that is all on line B.
fn write_table(folder: &Folder) {
    let mut rows = planted(400, 8);
    rows.iter_mut()
        .skip(3)
        .step_by(25)
        .for_each(|row| row[4..7].iter_mut().for_each(|x| *x += 5.0));
    let line = |(n, line): (usize, &str)| match n {
        0 => format!("part,line,{line}\n"),
        _ => format!("p{n},{},{line}\n", if n % 25 == 4 { "B" } else { "A" }),
    };
    folder.write("x.csv", to_csv(&rows).lines().enumerate().map(line).collect::<String>());
}

/// On the page of the group of 40.
fn opened(folder: &Folder) -> Terminal {
    write_table(folder);
    let mut terminal = Terminal::open(folder, "x.csv --method auto --out out");
    terminal.press("f");
    terminal.expect("finished after");
    terminal.press("e");
    terminal.expect("40 rows (10.0%) lie");
    if !terminal.text().contains(">#1 40 rows") {
        terminal.press(DOWN);
    }
    terminal.expect("all 40 members");
    terminal
}

fn saves_and_replays(folder: &Folder, mut terminal: Terminal) {
    terminal.press("s");
    terminal.expect("saved in");
    terminal.quit();
    assert_eq!(timeless(folder.run("out/preset.toml")), timeless(folder.json("out/result.json")));
    assert!(text(&folder.succeeds("apply out x.csv").stdout) == folder.read("out/scores.csv"));
}

#[test]
fn members_scroll_and_follow_a_bound_that_is_saved() {
    let folder = Folder::new();
    let mut terminal = opened(&folder);
    terminal.press("\t");
    terminal.expect("member 1 of 40");
    terminal.press("\x1b[F");
    terminal.expect("no member; place 400");
    terminal.press("\x1b[H+");
    terminal.expect("member 1 of 41");
    terminal.press("0");
    terminal.expect("member 1 of 40");
    terminal.press("-)\t");
    terminal.expect("Scatter: auto");
    terminal.expect("beyond your bound");
    saves_and_replays(&folder, terminal);
    assert_eq!(folder.read("out/preset.toml").matches("[[changes]]").count(), 1);
    let findings = folder.json("out/result.json")["methods"][0]["findings"].take();
    let moved = findings
        .as_array()
        .unwrap()
        .iter()
        .find(|finding| finding["notes"][0]["code"] == "moved-bound")
        .unwrap();
    assert!(moved["lower"].is_number() && (38..=44).contains(&moved["size"].as_u64().unwrap()));
}

#[test]
fn digging_goes_in_and_comes_back_and_replays() {
    let folder = Folder::new();
    let mut terminal = opened(&folder);
    let mut step = |key: &str, shape: &str, words: &str| {
        terminal.press(key);
        terminal.until(words, |terminal| {
            [shape, words, "finished after"].iter().all(|part| terminal.text().contains(part))
        });
    };
    step("I", " 40 × 8", "within the members");
    step("u", "400 × 8", "40 rows (10.0%)");
    step("W", "Findings: auto, without the members", "holds for");
    step("X", " × 7", "without column");
    step("R", " × 7", "Searching with the direction");
    saves_and_replays(&folder, terminal);
    let result = folder.json("out/result.json");
    let kinds: Vec<_> =
        result["transforms"].as_array().unwrap().iter().map(|step| &step["kind"]).collect();
    assert_eq!(kinds, ["keep", "drop", "remove"]);
}

#[test]
fn a_dropped_column_keeps_its_place_among_the_data_and_can_be_brought_back() {
    let folder = Folder::new();
    let mut terminal = opened(&folder);
    terminal.press("X");
    terminal.expect("400 × 7");
    terminal.press("d");
    terminal.expect("dropped");
    let text = terminal.text();
    let columns: Vec<_> = text.lines().skip_while(|line| !line.contains("Columns")).collect();
    let line_of = |word: &str| columns.iter().position(|line| line.contains(word)).unwrap();
    assert_eq!(line_of(" x8 ") - line_of(" x1 "), 7, "{text}");
    terminal.press(&format!("{}x", DOWN.repeat(line_of("dropped") - 1)));
    terminal.expect("is now searched, and the digging is undone");
    terminal.expect("400 × 8");
}

#[test]
fn marked_rows_start_a_search() {
    let folder = Folder::new();
    let mut terminal = opened(&folder);
    terminal.press("\t");
    terminal.expect("member 1 of 40");
    terminal.press("xxx");
    terminal.expect("3 rows marked");
    terminal.press("L");
    terminal.until("the examples", |terminal| terminal.text().contains(">#1 40 rows"));
    saves_and_replays(&folder, terminal);
    assert_eq!(best(&folder.json("out/result.json"))["index"]["name"], "like");
}

#[test]
fn a_file_is_opened_and_its_columns_chosen_and_a_failed_save_goes_elsewhere() {
    let folder = Folder::new();
    write_table(&folder);
    let mut terminal = Terminal::open(&folder, &format!("{SMALL} --out out"));
    terminal.expect("Convergence");
    terminal.press("fox.cs\r");
    terminal.expect("read as text with commas");
    terminal.press(&format!("{DOWN}l"));
    terminal.expect("(label)");
    terminal.press(&format!("{DOWN}x"));
    terminal.expect("400 × 7");
    // With each row a batch of its own there is no run, and the last one stays.
    terminal.press("\x1b[Hb");
    terminal.expect("does not name batches");
    terminal.press("r");
    terminal.expect("finished after");

    folder.write("out", "in the way");
    terminal.press("s");
    terminal.expect("S saves them elsewhere");
    terminal.press("Sother\r");
    terminal.expect("saved in other");
    terminal.quit();
    let result = folder.json("other/result.json");
    assert_eq!(result["columns"][0], "x2");
    assert!(best(&result)["metrics"]["information_gain"].is_number());
}

#[test]
fn the_overview_lists_what_auto_found_and_a_page_says_how_to_leave_it() {
    let folder = Folder::new();
    let mut terminal = opened(&folder);
    terminal.press("v");
    terminal.expect("e goes back");
    terminal.press("ea");
    terminal.expect("left and right choose");
    let is_listed = |line: &str| line.contains("cluster     40  x") && line.contains(", x");
    assert!(terminal.text().lines().any(is_listed), "{}", terminal.text());
    terminal.press("eW");
    terminal.expect("360 × 8, dug");
}
