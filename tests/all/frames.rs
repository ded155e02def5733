//! The dashboard's frames, drawn from a real worker's snapshots with no terminal.

use crossterm::event::KeyCode;
use pursuit::internals::{DashboardHarness, Key};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use ratatui::buffer::Buffer;

const TINY: &str = "data = { rows = 50, dims = 3 }";

fn finished(preset: &str) -> DashboardHarness {
    let mut dashboard = DashboardHarness::new(preset).unwrap();
    dashboard.wait_for_end();
    dashboard
}

fn letter(letter: char) -> Key {
    Key::Plain(KeyCode::Char(letter))
}

/// The screen at 80 × 24, in colour.
fn frame(dashboard: &DashboardHarness) -> Buffer {
    dashboard.frame(80, 24, true, false)
}

fn lines(dashboard: &DashboardHarness) -> Vec<String> {
    let frame = frame(dashboard);
    frame.content.chunks(80).map(|line| line.iter().map(|cell| cell.symbol()).collect()).collect()
}

#[test]
fn a_storm_of_keys_and_window_sizes_never_panics() {
    use KeyCode::{Backspace, Down, Enter, Esc};
    let mut keys = DashboardHarness::bound_keys();
    keys.extend("12e-é細".chars().map(letter));
    keys.extend([Backspace, Esc, Enter, Down, Down].map(Key::Plain));
    for seed in 0..4 {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let preset = "data = { rows = 60, dims = 4 }\nascent = { starts = 12, steps = 6 }\n\
                      cure = { starts = 4, steps = 9 }";
        let mut dashboard = DashboardHarness::new(preset).unwrap();
        if seed % 2 == 1 {
            dashboard.turn_on_every_method();
        }
        for _ in 0..900 {
            if random.random_ratio(1, 10) {
                dashboard.select_parameter(random.random_range(0..1000));
            }
            if dashboard.press(*keys.choose(&mut random).unwrap()) {
                dashboard.wait_for_worker();
            }
            for refusal in dashboard.refusals() {
                assert!(refusal.as_ref().is_some_and(|error| error.is_bad_input()), "{refusal:?}");
            }
            for failure in dashboard.method_failures() {
                assert!(!failure.to_string().contains("internal error"), "{failure}");
            }

            let (width, height) = match random.random_range(0..4) {
                0 => (random.random_range(0..4), random.random_range(0..4)),
                1 => (random.random_range(55..85), random.random_range(15..26)),
                _ => (random.random_range(0..220), random.random_range(0..70)),
            };
            let is_ascii = random.random();
            let frame = dashboard.frame(width, height, random.random(), is_ascii);
            let output = DashboardHarness::output(None, &frame);
            assert!(!is_ascii || output.is_ascii());
        }
    }
}

#[test]
fn a_group_of_one_row_in_a_thousand_is_plainly_visible() {
    let dashboard = finished(
        "methods = ['kurtosis']\ndata = { rows = 20000, dims = 3, p = 0.001, noise = 0.5 }\n\
         ascent = { starts = 20, steps = 15 }",
    );
    let frame = frame(&dashboard);
    let rare = DashboardHarness::colour_of_group(1).unwrap();
    let is_rare_bar = |x: u16, y: u16| frame[(x, y)].fg == rare && frame[(x, y)].symbol() == "█";
    let height = (3..12).filter(|&y| (60..79).any(|x| is_rare_bar(x, y))).count();
    assert!(height >= 4, "{}", lines(&dashboard).join("\n"));
}

#[test]
fn the_table_sorts_and_shows_no_empty_column() {
    let mut dashboard = finished(
        "methods = ['absmax', 'relu2']\ndata = { rows = 400, dims = 10 }\n\
         ascent = { starts = 30, steps = 10 }",
    );
    assert_eq!(dashboard.table_order()[..2], ["absmax", "relu2"]);
    dashboard.press(letter('t'));
    assert_eq!(dashboard.table_order()[..2], ["relu2", "absmax"]);
    assert!(
        lines(&dashboard).iter().any(|line| line.contains("▼overlap") && line.contains("gain"))
    );

    let unlabelled =
        finished("data = { model = 'gaussian', rows = 50, dims = 3 }\nascent = { steps = 2 }");
    assert!(!lines(&unlabelled).concat().contains("gain"));
}

#[test]
fn the_help_lists_every_key() {
    let mut dashboard = DashboardHarness::new(TINY).unwrap();
    for (page, help_lines) in ['v', 'e', 'd'].into_iter().zip(DashboardHarness::help_lines()) {
        dashboard.press(letter(page));
        dashboard.press(letter('?'));
        let screen = lines(&dashboard).concat();
        for line in help_lines {
            assert!(screen.contains(line), "{line}");
        }
    }
}

#[test]
fn an_unchanged_frame_costs_no_bytes() {
    let frame = frame(&DashboardHarness::new(TINY).unwrap());
    assert_eq!(DashboardHarness::output(Some(&frame), &frame), "");
}
