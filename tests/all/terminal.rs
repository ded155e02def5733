//! What goes wrong in terminals.

use std::time::Duration;

use rustix::process::Signal;

use crate::dashboard::paused;
use crate::pty::{Terminal, eventually};
use crate::support::*;

const MOMENT: Duration = Duration::from_millis(700);

/// The parameters of every colour and style code that was written.
fn style_codes(terminal: &Terminal) -> Vec<u8> {
    let written = String::from_utf8_lossy(&terminal.written).into_owned();
    let sequences =
        written.split("\x1b[").filter_map(|rest| rest.split_once('m')).map(|(codes, _)| codes);
    let sequences = sequences.filter(|codes| codes.chars().all(|c| c.is_ascii_digit() || c == ';'));
    sequences.flat_map(|codes| codes.split(';')).flat_map(str::parse).collect()
}

/// Shows every view and the help.
fn tour(terminal: &mut Terminal) {
    terminal.expect("paused at step");
    for (key, text) in [("v", "Starts:"), ("v", "Every method"), ("v", "Findings:"), ("v?", "Keys")]
    {
        terminal.press(key);
        terminal.expect(text);
    }
    terminal.press("?");
    terminal.until("the help closed", |terminal| !terminal.text().contains("esc closes"));
}

/// Field `place` of /proc/PID/stat, counted from 1.
#[cfg(target_os = "linux")]
fn stat(terminal: &Terminal, place: usize) -> String {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", terminal.pid())).unwrap();
    stat.split(' ').nth(place - 1).unwrap().into()
}

#[test]
#[cfg(target_os = "linux")]
fn paused_or_finished_it_writes_nothing_and_uses_no_processor() {
    let folder = Folder::new();
    let mut terminal = paused(&folder, "");
    for (keys, state) in [("", "paused"), ("f ", "finished")] {
        terminal.press(keys);
        terminal.expect(state);
        terminal.drain(2 * MOMENT);
        let ticks = |terminal: &Terminal| (stat(terminal, 14), stat(terminal, 15));
        let before = ticks(&terminal);
        assert_eq!((terminal.drain(MOMENT), ticks(&terminal)), (0, before), "{state}");
    }
}

#[test]
fn it_uses_only_the_basic_colours_and_never_a_background_or_the_mouse() {
    let folder = Folder::new();
    let mut terminal = paused(&folder, "");
    tour(&mut terminal);
    let codes = style_codes(&terminal);
    assert!(
        codes.contains(&34) && codes.iter().all(|code| matches!(code, 0 | 1 | 2 | 7 | 31..=36)),
        "{codes:?}"
    );
    assert_eq!(terminal.screen().mouse_protocol_mode(), vt100::MouseProtocolMode::None);
}

#[test]
fn without_colour_the_selection_and_the_groups_still_show() {
    let folder = Folder::new();
    let mut terminal =
        Terminal::with(&folder, &format!("{SMALL} --set stop_at=20"), &[("NO_COLOR", "1")]);
    tour(&mut terminal);
    assert!(style_codes(&terminal).iter().all(|code| matches!(code, 0 | 1 | 2 | 7)));
    terminal.expect("█ rest  ▒ cluster");
    terminal.until("the group's bars and the chosen parameter", |terminal| {
        terminal.text().matches('▒').count() > 5
            && terminal.screen().cell(15, 58).unwrap().inverse()
    });
}

#[test]
fn ascii_mode_writes_only_ascii() {
    let folder = Folder::new();
    let mut terminal = paused(&folder, "--ascii");
    tour(&mut terminal);
    assert!(
        terminal.written.is_ascii() && !terminal.text().replace("? help", "").contains('?'),
        "{}",
        terminal.text()
    );
}

#[test]
fn wide_names_keep_the_columns_aligned_and_control_characters_stay_out() {
    let (folder, labels) = (Folder::new(), ["稀な細胞", "usual\x1b]title\x07\u{9b}"]);
    folder.write("細胞.csv", to_csv(&planted(100, 3)));
    folder.write(
        "y",
        (0..100).map(|row| format!("{}\n", labels[usize::from(row % 10 > 0)])).collect::<String>(),
    );
    let mut terminal = Terminal::open(
        &folder,
        "細胞.csv --label-file y --set variant.第二.method=abs --method relu2,第二 --set stop_at=9",
    );
    tour(&mut terminal);
    terminal.expect("稀な細胞");
    terminal.expect("第二");
    terminal.drain(MOMENT);
    for row in 1..22 {
        assert!(
            "│╮╯".contains(terminal.screen().cell(row, 79).unwrap().contents()),
            "{}",
            terminal.text()
        );
    }
    let written = text(&terminal.written);
    assert!(
        written.contains("title")
            && !written.contains(['\x07', '\u{9b}'])
            && !written.contains("\x1b]")
    );
}

#[test]
fn it_follows_resizes_down_to_nothing() {
    let folder = Folder::new();
    let mut terminal = paused(&folder, "");
    terminal.resize(30, 8);
    terminal.expect("too small");
    terminal.resize(0, 0);
    terminal.drain(MOMENT / 4);
    terminal.resize(160, 50);
    ["Starts: relu2", "Every method's best", "Findings: relu2"]
        .into_iter()
        .for_each(|pane| terminal.expect(pane));
    terminal.quit();
}

#[test]
fn an_arrow_split_by_the_link_still_moves_and_pasted_text_is_no_keys() {
    let folder = Folder::new();
    let mut terminal = paused(&folder, "");
    for part in ["\x1b", "[", "B"] {
        terminal.press(part);
        terminal.drain(MOMENT / 4);
    }
    terminal.expect("> eta2");
    terminal.press("\x1b[200~quit now\x1b[201~\r\x1b[200~0.125\x1b[201~\r");
    terminal.expect("eta2       0.125");
}

#[test]
fn every_signal_and_ctrl_c_restore_the_terminal() {
    for (signal, status) in
        [(Some(Signal::TERM), 143), (Some(Signal::INT), 130), (Some(Signal::HUP), 129), (None, 130)]
    {
        let folder = Folder::new();
        let mut terminal = paused(&folder, "");
        match signal {
            Some(signal) => terminal.signal(signal),
            None => terminal.press("\x03"),
        }
        assert_eq!(terminal.status(), status);
        assert!(terminal.is_restored() && terminal.text().contains("pursuit --resume"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_z_restores_stops_and_repaints() {
    let folder = Folder::new();
    let mut terminal = paused(&folder, "");
    terminal.press("\x1a");
    terminal.until("a stop", |terminal| terminal.is_restored() && stat(terminal, 3) == "T");
    terminal.signal(Signal::CONT);
    terminal.expect("paused at step 3/");
    terminal.press(".");
    terminal.expect("paused at step 4/");
    terminal.quit();
}

/// Repaints far more than the pty holds, and reads none of it.
fn stall(terminal: &mut Terminal) {
    terminal.resize(250, 80);
    for _ in 0..25 {
        terminal.press("\x0c");
        std::thread::sleep(Duration::from_millis(40));
    }
}

#[test]
fn on_a_stalled_link_the_search_goes_on_and_the_screen_then_jumps_to_the_present() {
    let folder = Folder::new();
    let mut terminal = paused(&folder, "--out out");
    stall(&mut terminal);
    terminal.press("f ");
    eventually("the end of the search", || {
        terminal.press("s");
        std::thread::sleep(MOMENT / 2);
        std::fs::read_to_string(folder.path("out/result.json"))
            .ok()
            .filter(|result| !result.contains("unfinished"))
    });
    terminal.expect("finished after");
    assert!(
        !String::from_utf8_lossy(&terminal.written).contains("running"),
        "frames of the past were queued"
    );
    terminal.quit();
}

#[test]
fn on_a_stalled_link_sigterm_still_saves_and_exits() {
    let folder = Folder::new();
    let mut terminal = paused(&folder, "");
    stall(&mut terminal);
    terminal.signal(Signal::TERM);
    assert_eq!(terminal.status_unread(), 143);
    assert_eq!(folder.run("--resume")["methods"][0]["steps"], 3);
}

#[test]
fn with_data_on_standard_input_the_keys_come_from_the_terminal() {
    let folder = Folder::new();
    folder.write("x.csv", to_csv(&planted(100, 3)));
    let script = format!("cat x.csv | {PURSUIT} - --set data.sample=80");
    let mut terminal = Terminal::program(&folder, &["sh", "-c", &script], &[]);
    terminal.expect("80 × 3");
    terminal.press("n");
    terminal.expect("seed 2");
    terminal.quit();
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_keyboard_or_a_dumb_terminal_it_prints_the_table() {
    let folder = Folder::new();
    for script in [
        format!("setsid --wait {PURSUIT} {SMALL} < /dev/null"),
        format!("TERM=dumb {PURSUIT} {SMALL}"),
    ] {
        let mut terminal = Terminal::program(&folder, &["sh", "-c", &script], &[]);
        assert_eq!(terminal.status(), 0);
        assert!(
            text(&terminal.written).contains("400 rows, 12 columns")
                && !terminal.written.contains(&0x1b)
        );
    }
}
