//! The dashboard's results screen, its row page and its scatter plot, by key.

use crate::dashboard::DOWN;
use crate::pty::Terminal;
use crate::support::*;

const RIGHT: &str = "\x1b[C";
pub const END: &str = "\x1b[F";

/// The results of the tutorial's file.
pub fn parts(folder: &Folder, more: &str) -> Terminal {
    folder.write("parts.csv", include_str!("../../docs/parts.csv"));
    let mut terminal = Terminal::open(folder, &format!("parts.csv {more}"));
    terminal.press("f");
    terminal.expect("Found 2 clear groups.");
    terminal.expect("Why #1");
    terminal
}

/// Waits for a line of the screen that has all of these parts.
#[track_caller]
pub fn expect_line(terminal: &mut Terminal, parts: &[&str]) {
    terminal.until(&parts.join(" ... "), |terminal| {
        terminal.text().lines().any(|line| parts.iter().all(|part| line.contains(part)))
    });
}

#[test]
fn when_a_file_is_searched_the_screen_says_what_was_found_why_and_how_surely() {
    let folder = Folder::new();
    let mut terminal = parts(&folder, "--label line");
    expect_line(&mut terminal, &[">#1", "18 (4.6%)", "cluster", "mass_g", "noise_db"]);
    expect_line(&mut terminal, &["mass_g", "1193", "1250"]);
    terminal.expect("beyond a gap: a clear group");
    terminal.expect("#3 to #10: noise");
    for absent in ["Parameters", "index", "gain", "error"] {
        assert!(!terminal.text().contains(absent), "{}", terminal.text());
    }

    terminal.press(DOWN);
    terminal.expect("Why #2");
    expect_line(&mut terminal, &[">#2", "100% C", "high temp_c"]);
    terminal.press(END);
    terminal.expect("Why #3");
    terminal.expect(">#3 to #10");
    terminal.resize(140, 40);
    terminal.expect("Projection: auto #3");
    terminal.quit();
}

#[test]
fn the_search_is_in_front_while_it_runs_and_its_keys_work_on_the_results() {
    let folder = Folder::new();
    let mut terminal = parts(&folder, "");
    terminal.press("a");
    terminal.expect("Methods");
    assert!(!terminal.text().contains("index"), "{}", terminal.text());
    terminal.press("a");
    terminal.expect("Why #1");
    terminal.press("\t");
    terminal.expect("Methods");
    // At one step a second, the new search is sure to be seen running.
    terminal.press("af<<<n");
    terminal.expect("running");
    terminal.expect("Parameters");
    terminal.press("f");
    terminal.until("the results of the new seed", |terminal| {
        terminal.text().contains("seed 2") && terminal.text().contains("Why #1")
    });
    terminal.quit();

    let mut demo = Terminal::open(&folder, SMALL);
    demo.press("f");
    demo.expect("finished after");
    demo.expect("Convergence");
    demo.press("a");
    demo.expect("Why #1");
}

#[test]
fn a_whole_row_opens_from_the_results_from_the_members_and_by_its_number() {
    let folder = Folder::new();
    let mut terminal = parts(&folder, "");
    terminal.press("\r");
    terminal.expect("a member of #1");
    expect_line(&mut terminal, &["part", "P1398"]);
    expect_line(&mut terminal, &["mass_g", " low ", " to "]);
    terminal.press(RIGHT);
    expect_line(&mut terminal, &["part", "P1011"]);
    terminal.press("\r");
    terminal.expect("Why #1");

    terminal.press(&format!("e\t{DOWN}{DOWN}\r"));
    terminal.expect("place 3 by the score of #1");
    expect_line(&mut terminal, &["part", "P1132"]);
    terminal.press("#401\r");
    terminal.expect("`401` is no row from 1 to 400");
    let file = folder.read("parts.csv");
    let incomplete = file.lines().skip(2).position(|line| line.contains("n/a")).unwrap();
    terminal.press(&format!("#{incomplete}\r"));
    terminal.expect("This row was not searched");
    terminal.press("\r");
    terminal.expect("member 3 of 18");
    terminal.quit();
}

#[test]
fn long_text_is_wrapped_and_scrolls_to_its_end_and_stays_text() {
    let folder = Folder::new();
    let words: String = (0..400).map(|n| format!("word{n} ")).collect();
    let with_note = |(n, line): (usize, &str)| match n {
        0 => format!("note,{line}\n"),
        7 => format!("\"細胞 \x1b]title\x07\nsecond line {words}last\",{line}\n"),
        _ => format!("note {n},{line}\n"),
    };
    let table = to_csv(&planted(200, 3));
    folder.write("x.csv", table.lines().enumerate().map(with_note).collect::<String>());
    let mut terminal = Terminal::open(&folder, "x.csv");
    terminal.press("f");
    terminal.expect("Why #1");
    terminal.press("#7\r");
    terminal.expect("Row 7");
    expect_line(&mut terminal, &["second line word0 word1 "]);
    terminal.expect("↓ more");
    terminal.press(END);
    expect_line(&mut terminal, &["word399"]);
    expect_line(&mut terminal, &["x3 ", " to "]);
    // However far past the end the last key asked to go, one line up is one line up.
    terminal.press("k");
    terminal.expect("↑↓ more");
    assert!(!terminal.written.contains(&0x07));
    terminal.quit();
}

#[test]
fn the_scatter_plot_takes_any_two_columns() {
    let folder = Folder::new();
    let mut terminal = parts(&folder, "");
    terminal.press("e\t\t");
    terminal.expect("Scatter: auto #1 across, auto #2 up");
    terminal.press("hTEMP\rvlength\r");
    terminal.expect("Scatter: temp_c across, length_mm up");
    expect_line(&mut terminal, &[" 25 ", " 30 ", " 35 "]);
    terminal.press("vglos5\r");
    terminal.expect("did you mean `gloss`?");
    terminal.press("h\r");
    terminal.expect("Scatter: auto #1 across, length_mm up");
    terminal.press("c");
    expect_line(&mut terminal, &["Scatter", "mass_g", "noise_db"]);
    terminal.press(",");
    terminal.expect("Scatter: auto #1 across");
    terminal.quit();
}

#[test]
fn nine_labels_can_be_told_apart_without_colour_and_picked_out() {
    const NAMES: [&str; 9] =
        ["ash", "alder", "beech", "birch", "cedar", "elm", "fir", "oak", "yew"];
    let folder = Folder::new();
    let mut table = String::from("tree,x,y\n");
    for (row, noise) in planted(270, 3).iter().enumerate() {
        let tree = row % 9;
        let x = 30.0 * (tree % 3) as f64 + noise[1];
        let y = 30.0 * (tree / 3) as f64 + noise[2];
        table += &format!("{},{x},{y}\n", NAMES[tree]);
    }
    folder.write("x.csv", table);
    let mut terminal = Terminal::with(&folder, "x.csv --label tree", &[("NO_COLOR", "1")]);
    terminal.press("f");
    terminal.expect("Why #1");
    terminal.press("e\t\thx\rvy\r");
    terminal.expect("Scatter: x across, y up");
    let marks = ["a", "A", "B", "b", "C", "E", "F", "O", "Y"];
    for (mark, name) in marks.into_iter().zip(NAMES) {
        terminal.expect(&format!("{mark} {name}"));
        let is_drawn =
            |y| (7..66).any(|x| terminal.screen().cell(y, x).unwrap().contents() == mark);
        assert!((5..20).any(is_drawn), "{mark}\n{}", terminal.text());
    }
    terminal.press("zz");
    terminal.expect("the other labels  ▒ ash");
    terminal.quit();
}

#[test]
fn a_column_of_text_does_not_hide_a_weightier_warning() {
    let mut rows = gaussian(400, 4, 1);
    shift(&mut rows, &Vec::from_iter((0..400).step_by(10)), 0..1, 12.0);
    let mut csv = String::from("colour,a,b,c,d,fixed\n");
    for (number, line) in to_csv(&rows).lines().skip(1).enumerate() {
        csv += &format!("{},{line},7\n", ["red", "green", "blue"][number % 3]);
    }
    let folder = Folder::new();
    folder.write("x.csv", csv);
    let mut terminal = Terminal::open(&folder, "x.csv --method auto");
    terminal.press("f");
    terminal.expect("(w shows all): 1 constant column");
    terminal.quit();
}
