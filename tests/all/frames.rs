//! The dashboard's frames, drawn from a real worker's snapshots with no terminal.

use crossterm::event::KeyCode;
use pursuit::internals::{DashboardHarness, Key};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use ratatui::buffer::Buffer;

use crate::support::{Folder, planted, to_csv};

const TINY: &str = "data = { rows = 50, dims = 3 }";

fn finished(preset: &str) -> DashboardHarness {
    let mut dashboard = DashboardHarness::new(preset).unwrap();
    dashboard.wait_for_end();
    dashboard
}

fn letter(letter: char) -> Key {
    Key::Plain(KeyCode::Char(letter))
}

fn type_keys(dashboard: &mut DashboardHarness, keys: &str) {
    for key in keys.chars() {
        let key = match key {
            '\t' => Key::Plain(KeyCode::Tab),
            '\r' => Key::Plain(KeyCode::Enter),
            _ => letter(key),
        };
        if dashboard.press(key) {
            dashboard.wait_for_worker();
        }
    }
}

/// The screen at 80 × 24, in colour.
fn frame(dashboard: &DashboardHarness) -> Buffer {
    dashboard.frame(80, 24, true, false)
}

fn lines(dashboard: &DashboardHarness) -> Vec<String> {
    let frame = frame(dashboard);
    frame.content.chunks(80).map(|line| line.iter().map(|cell| cell.symbol()).collect()).collect()
}

/// A group of 12 among 90 rows, with nine labels, long text, a wide name and a column of flags.
fn awkward_table() -> String {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let mut table = format!("kind,note,x1,x2,{},flag\n", "細胞".repeat(20));
    for row in 0..90 {
        let shift = if row < 12 { 9.0 } else { 0.0 };
        let [a, b, c] = [shift, 1e9, -shift].map(|mean| mean + random.random::<f64>());
        table += &format!("k{},{},{a},{b},{c},{}\n", row % 9, "long 細 ".repeat(row), row % 2);
    }
    table
}

#[test]
fn a_storm_of_keys_and_window_sizes_never_panics() {
    use KeyCode::{Backspace, Down, Enter, Esc};
    let mut keys = DashboardHarness::bound_keys();
    keys.extend("12e-é細".chars().map(letter));
    keys.extend([Backspace, Esc, Enter, Down, Down].map(Key::Plain));
    // Single keys seldom lead far into the pages, so now and then one of these ways is taken.
    let ways = ["a", "T", "!", "!j\r", "e\t\t", "e\t\tc", "e\t\r", "#7\r", "T/1\r", "e\t\thx\r"];
    let folder = Folder::new();
    folder.write("x.csv", awkward_table());
    let file = format!("data = {{ path = {:?}, label = 'kind' }}", folder.path("x.csv"));
    let mut unseen = vec!["Found ", "Why #", "% of rows have", "Columns as axes", "Scatter: "];
    for seed in 0..6 {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let data = if seed < 4 { "data = { rows = 60, dims = 4 }" } else { &file };
        let preset = format!(
            "{data}\nascent = {{ starts = 12, steps = 6 }}\ncure = {{ starts = 4, steps = 9 }}"
        );
        let mut dashboard = DashboardHarness::new(&preset).unwrap();
        if seed % 2 == 1 {
            dashboard.turn_on_every_method();
        }
        if seed >= 4 {
            dashboard.wait_for_end();
        }
        for _ in 0..900 {
            if random.random_ratio(1, 20) {
                dashboard.press(Key::Plain(Esc));
                type_keys(&mut dashboard, ways.choose(&mut random).unwrap());
            }
            if random.random_ratio(1, 10) {
                dashboard.select_parameter(random.random_range(0..1000));
            }
            if dashboard.press(*keys.choose(&mut random).unwrap()) {
                dashboard.wait_for_worker();
            }
            for _ in 0..random.random_range(0..20) {
                dashboard.tick();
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
            let text: String = frame.content.iter().map(|cell| cell.symbol()).collect();
            unseen.retain(|sign| !text.contains(sign));
        }
    }
    assert!(unseen.is_empty(), "the storm never reached {unseen:?}");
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
fn among_many_labels_only_a_clustering_is_given_an_error() {
    let folder = Folder::new();
    folder.write("x.csv", awkward_table());
    for (method, has_error) in [("kurtosis", false), ("kmeans", true)] {
        let path = folder.path("x.csv");
        let mut dashboard = finished(&format!(
            "methods = ['{method}']\ndata = {{ path = {path:?}, label = 'kind' }}"
        ));
        dashboard.press(letter('a'));
        let frame = dashboard.frame(120, 40, true, false);
        let text: String = frame.content.iter().map(|cell| cell.symbol()).collect();
        assert!(text.contains(" gain "));
        assert_eq!(text.contains(" error "), has_error, "{method}");
    }
}

#[test]
fn an_edit_of_a_tree_counts_even_if_the_screen_does_not_show_the_last_one_yet() {
    let folder = Folder::new();
    folder.write("x.csv", to_csv(&planted(200, 3)));
    let path = folder.path("x.csv");
    let mut dashboard = finished(&format!("methods = ['tree']\ndata = {{ path = {path:?} }}"));
    let shows = |dashboard: &DashboardHarness, text| lines(dashboard).concat().contains(text);
    type_keys(&mut dashboard, "-");
    assert!(shows(&dashboard, "There is no split."));

    // No update is taken between these two keys, so the root is still shown as a leaf.
    dashboard.press(letter('u'));
    dashboard.press(letter('-'));
    assert!(shows(&dashboard, "Node r is now a leaf"));
    dashboard.wait_for_worker();
    assert!(shows(&dashboard, "There is no split."));
    dashboard.press(letter('-'));
    assert!(shows(&dashboard, "It is a leaf already."));
}

#[test]
fn the_help_lists_every_key() {
    let mut dashboard = DashboardHarness::new(TINY).unwrap();
    // Each of these leads from the page of one table of keys to that of the next.
    let ways = ["v", "a", "e", "\t\t", "\r", "\rT", "T!", "d"];
    for (way, help_lines) in ways.into_iter().zip(DashboardHarness::help_lines()) {
        type_keys(&mut dashboard, way);
        dashboard.press(letter('?'));
        let screen = lines(&dashboard).concat();
        for line in help_lines {
            assert!(screen.contains(line), "{line}");
        }
        dashboard.press(letter('?'));
    }
}

#[test]
fn an_unchanged_frame_costs_no_bytes() {
    let frame = frame(&DashboardHarness::new(TINY).unwrap());
    assert_eq!(DashboardHarness::output(Some(&frame), &frame), "");
}
