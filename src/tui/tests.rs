//! The dashboard's state, a real worker and the panes, with no terminal.

use std::time::Duration;

use crossterm::event::KeyCode;
use rand::RngExt;
use rand::seq::IndexedRandom;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::keymap::{BINDINGS, Key, OF_A_FINDING, OF_THE_DATA};
use super::paint;
use super::screen::Scene;
use super::state::{Request, State};
use super::theme::Theme;

use crate::exec::{Exec, stream};
use crate::job::JobSpec;
use crate::preset::Preset;
use crate::worker::{Command, Event, Worker};

struct Bench {
    state: State,
    worker: Worker,
}

impl Bench {
    fn new(preset: &str) -> Self {
        let spec = JobSpec::new("test", Preset::from_toml(preset).unwrap());
        Self {
            state: State::new(&spec, None),
            worker: Worker::spawn(spec, None, Exec::new(Some(1)).unwrap()).unwrap(),
        }
    }

    fn press(&mut self, key: Key) {
        let Some(Request::Worker(mut commands)) = self.state.press(key) else { return };
        commands.push(Command::Focus(self.state.focus.clone()));
        // The built-in presets are too large for a storm.
        for command in commands.into_iter().filter(|command| !matches!(command, Command::Open(_))) {
            self.state.sent += 1;
            self.worker.send(command);
        }
    }

    /// Takes updates until the worker has dealt with every key and `done` holds.
    fn wait(&mut self, done: impl Fn(&State) -> bool) {
        loop {
            let update = self
                .worker
                .updates
                .recv_timeout(Duration::from_secs(60))
                .expect("the worker is alive");
            let is_current = update.commands == self.state.sent;
            self.state.receive(update);
            if is_current && done(&self.state) {
                return;
            }
        }
    }

    fn frame(&self, width: u16, height: u16, theme: Theme) -> Buffer {
        let mut frame = Buffer::empty(Rect::new(0, 0, width, height));
        self.state.draw(theme, &mut frame);
        frame
    }

    fn lines(&self) -> Vec<String> {
        let frame = self.frame(80, 24, Theme { colour: true, ascii: false });
        frame
            .content
            .chunks(80)
            .map(|line| line.iter().map(|cell| cell.symbol()).collect())
            .collect()
    }
}

#[test]
fn a_storm_of_keys_and_window_sizes_never_panics() {
    let mut keys: Vec<Key> = [BINDINGS, OF_A_FINDING, OF_THE_DATA]
        .into_iter()
        .flatten()
        .flat_map(|binding| binding.keys)
        .map(|&(key, _)| key)
        .collect();
    let typed = "12e-é細".chars().map(KeyCode::Char).chain([
        KeyCode::Backspace,
        KeyCode::Esc,
        KeyCode::Enter,
        KeyCode::Down,
        KeyCode::Down,
    ]);
    keys.extend(typed.map(Key::Plain));
    for seed in 0..4 {
        let mut random = stream(seed, "storm", 0);
        let mut bench = Bench::new(
            "data = { rows = 60, dims = 4 }\nascent = { starts = 12, steps = 6 }\ncure = { starts = 4, steps = 9 }",
        );
        // Every other storm begins with every method on.
        if seed % 2 == 1 {
            bench.state.sent += 1;
            bench.worker.send(Command::Set {
                key: "methods".into(),
                value: bench.state.wanted.method_names().into(),
            });
        }
        for _ in 0..900 {
            let sent = bench.state.sent;
            if random.random_ratio(1, 10) {
                bench.state.param = bench.state.params().choose(&mut random).unwrap().key.clone();
            }
            bench.press(*keys.choose(&mut random).unwrap());
            if bench.state.sent > sent {
                bench.wait(|_| true);
            }
            for event in bench.worker.events.try_iter() {
                assert!(matches!(&event, Event::Refused(error) if error.is_bad_input()));
            }
            let faults = bench
                .state
                .snapshot
                .iter()
                .flat_map(|shot| &shot.result.methods)
                .filter_map(|method| method.state.failure().map(ToString::to_string));
            faults.for_each(|fault| assert!(!fault.contains("internal error"), "{fault}"));

            let (width, height) = match random.random_range(0..4) {
                0 => (random.random_range(0..4), random.random_range(0..4)),
                1 => (random.random_range(55..85), random.random_range(15..26)),
                _ => (random.random_range(0..220), random.random_range(0..70)),
            };
            let theme = Theme { colour: random.random(), ascii: random.random() };
            let bytes = paint::difference(None, &bench.frame(width, height, theme));
            assert!(!theme.ascii || bytes.is_ascii());
        }
    }
}

#[test]
fn a_group_of_one_row_in_a_thousand_is_plainly_visible() {
    let mut bench = Bench::new(
        "methods = ['kurtosis']\ndata = { rows = 20000, dims = 3, p = 0.001, noise = 0.5 }\nascent = { starts = 20, steps = 15 }",
    );
    bench.wait(State::is_finished);
    let frame = bench.frame(80, 24, Theme { colour: true, ascii: false });
    let rare = Theme { colour: true, ascii: false }.fill(1).1.fg.unwrap();
    let tall = (3..12)
        .filter(|&y| (60..79).any(|x| frame[(x, y)].fg == rare && frame[(x, y)].symbol() == "█"))
        .count();
    assert!(tall >= 4, "{}", bench.lines().join("\n"));
}

#[test]
fn the_table_sorts_and_shows_no_empty_column() {
    let mut bench = Bench::new(
        "methods = ['absmax', 'relu2']\ndata = { rows = 400, dims = 10 }\nascent = { starts = 30, steps = 10 }",
    );
    bench.wait(State::is_finished);
    let order = |bench: &Bench| {
        bench.state.table().iter().take(2).map(|line| line.name.clone()).collect::<Vec<_>>()
    };
    assert_eq!(order(&bench), ["absmax", "relu2"]);
    bench.press(Key::Plain(KeyCode::Char('t')));
    assert_eq!(order(&bench), ["relu2", "absmax"]);
    assert!(bench.lines().iter().any(|line| line.contains("▼overlap") && line.contains("gain")));

    let mut unlabelled =
        Bench::new("data = { model = 'gaussian', rows = 50, dims = 3 }\nascent = { steps = 2 }");
    unlabelled.wait(State::is_finished);
    assert!(!unlabelled.lines().concat().contains("gain"));
}

#[test]
fn the_help_and_the_manual_list_every_key() {
    let mut bench = Bench::new("data = { rows = 50, dims = 3 }");
    let mut tables = Vec::new();
    for (letter, place, bindings) in
        [('v', "Key", BINDINGS), ('e', "After `e`", OF_A_FINDING), ('d', "After `d`", OF_THE_DATA)]
    {
        [letter, '?'].into_iter().for_each(|letter| bench.press(Key::Plain(KeyCode::Char(letter))));
        let screen = bench.lines().concat();
        bindings
            .iter()
            .for_each(|binding| assert!(screen.contains(binding.help), "{}", binding.help));
        let lines: String = bindings
            .iter()
            .map(|binding| format!("| `{}` | {} |\n", binding.shown, binding.help))
            .collect();
        tables.push(format!("| {place} | Does |\n| --- | --- |\n{lines}"));
    }
    crate::manual::check("dashboard.md", &tables.join("\n"));
}

#[test]
fn an_unchanged_frame_costs_no_bytes() {
    let frame = Bench::new("data = { rows = 50, dims = 3 }").frame(
        80,
        24,
        Theme { colour: true, ascii: false },
    );
    assert_eq!(paint::difference(Some(&frame), &frame), "");
}
