//! The dashboard's tour, by key.

use std::time::Duration;

use crate::dashboard::{DOWN, paused};
use crate::pty::Terminal;
use crate::results_screen::{expect_line, parts};
use crate::support::*;

/// Several of the tour's ticks.
const MOMENT: Duration = Duration::from_millis(500);

/// The cells of the cloud.
fn cloud(terminal: &Terminal) -> Vec<String> {
    terminal.screen().rows(1, 54).skip(6).take(15).collect()
}

/// Waits for `count` pictures, each unlike the one before.
fn watch(terminal: &mut Terminal, count: usize) {
    for _ in 0..count {
        let before = cloud(terminal);
        terminal.until("another picture", |terminal| cloud(terminal) != before);
    }
}

fn assert_is_silent(terminal: &mut Terminal) {
    terminal.drain(MOMENT);
    assert_eq!(terminal.drain(MOMENT), 0);
}

#[test]
fn it_turns_from_finding_to_finding_with_the_members_coloured_and_is_silent_when_paused() {
    let folder = Folder::new();
    let mut terminal = parts(&folder, "");
    terminal.press("T");
    terminal.expect("members of #1");
    watch(&mut terminal, 3);
    terminal.expect("members of #2");
    terminal.press(" ");
    terminal.expect("paused");
    assert_is_silent(&mut terminal);

    // A paused tour still goes to a finding that is asked for, and rests there.
    terminal.press("\x1b[C\x1b[D\x1b[D");
    terminal.expect("Tour: #1 across");
    assert_is_silent(&mut terminal);
    let columns_in = |colour: u8| -> Vec<u16> {
        let has_colour = |y, x| {
            let cell = terminal.screen().cell(y, x).unwrap();
            cell.fgcolor() == vt100::Color::Idx(colour) && cell.contents().trim() != ""
        };
        (1..55).filter(|&x| (6..21).any(|y| has_colour(y, x))).collect()
    };
    let (members, rest) = (columns_in(3), columns_in(4));
    assert!(members.len() > 3 && rest.len() > 3, "{}", terminal.text());
    assert!(members.last() < rest.first() || rest.last() < members.first(), "{}", terminal.text());

    terminal.press(" ");
    watch(&mut terminal, 3);
    terminal.press("T");
    terminal.expect("Found 2 clear groups.");
    assert_is_silent(&mut terminal);
    terminal.quit();
}

#[test]
fn keys_turn_any_column_in_and_out() {
    let folder = Folder::new();
    let mut terminal = parts(&folder, "");
    terminal.press("T ");
    expect_line(&mut terminal, &[">1 "]);
    terminal.press(&format!("{DOWN}{}", "+".repeat(12)));
    expect_line(&mut terminal, &[">2 ", "1.00"]);
    terminal.press(&"-".repeat(12));
    expect_line(&mut terminal, &[">2 ", "0.00"]);
    terminal.press(&format!("/glo\r{}", "+".repeat(12)));
    expect_line(&mut terminal, &[">", " gloss ", "1.00"]);
    assert_is_silent(&mut terminal);
    terminal.quit();
}

#[test]
fn it_follows_an_ascent_and_pauses_with_it() {
    let folder = Folder::new();
    // Small steps keep the ascent moving for longer than the test takes.
    let mut terminal = paused(&folder, "--set ascent.steps=100000 --set ascent.eta1=0.02");
    terminal.press("T");
    terminal.expect("Tour: following #1");
    assert_is_silent(&mut terminal);
    terminal.press(" ");
    terminal.expect("running");
    watch(&mut terminal, 2);
    terminal.press(" ");
    terminal.expect("paused at step");
    assert_is_silent(&mut terminal);
    terminal.quit();
}

#[test]
fn a_group_too_rare_for_a_random_sample_is_shown_and_one_column_has_no_tour() {
    let folder = Folder::new();
    let mut rows = planted(200_000, 3);
    for (index, row) in rows.iter_mut().enumerate() {
        let shift = if index % 20_000 == 0 { 30.0 } else { 0.0 };
        *row = vec![row[1] + shift, row[2] - shift];
    }
    folder.write("x.csv", to_csv(&rows));
    let mut terminal = Terminal::open(&folder, "x.csv --method kurtosis --set ascent.steps=3");
    terminal.press("f");
    terminal.expect("Why #1");
    terminal.press("T");
    terminal.expect("of 200,000 rows");
    terminal.expect("members of #1");
    terminal.press("eX");
    terminal.expect("200,000 × 1");
    terminal.press("T");
    terminal.expect("A tour needs two columns");
    terminal.quit();
}
