use crossterm::event::KeyCode::{BackTab, Char, Down, Left, Right, Tab, Up};
use rand::RngExt;
use rand::seq::IndexedRandom;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::*;
use crate::exec::stream;
use crate::preset::Preset;
use crate::sweep::Plan;
use crate::tui::keymap::Key;
use crate::tui::paint;
use crate::tui::screen::Scene;
use crate::tui::theme::Theme;

#[test]
fn a_storm_of_keys_and_window_sizes_never_panics_on_any_grid() {
    let keys = [Left, Right, Up, Down, Tab, BackTab, Char('+'), Char('-'), Char('m'), Char('?')];
    let mut random = stream(1, "storm", 0);
    for axes in [
        "",
        "'data.rows' = { from = 3, to = 300, count = 90 }",
        "'data.noise' = [1, 0, 0.5]\n'ascent.init' = ['random', 'samples']",
        "'data.dims' = [8, 4, 2]\n'data.rows' = [9, 90]\n'data.p' = ['1/d', 0.2]",
        "methods = ['pca', ['abs', 'cure']]\n'data.rows' = ['4*d', '9*d']\n'data.dims' = [1, 5]",
    ] {
        let preset = format!(
            "methods = ['relu2', 'kmeans']\ndata = {{ rows = 30, dims = 3 }}\n\
             ascent = {{ starts = 4, steps = 2 }}\n[sweep]\ntrials = 2\n{axes}"
        );
        let (plan, scratch) =
            (Plan::new(Preset::from_toml(&preset).unwrap()).unwrap(), tempfile::tempdir().unwrap());
        let folder = Arc::new(SweepFolder::open(scratch.path(), plan, None, 1, || {}).unwrap());
        let mut board = Board::new("細い", &folder);
        for turn in 0..200 {
            if turn == 50 {
                folder
                    .complete(&Interrupts::default(), || {})
                    .and_then(|()| folder.derive())
                    .unwrap();
            }
            board.press(Key::Plain(*keys.choose(&mut random).unwrap()));
            board.spec().unwrap();
            let mut frame = Buffer::empty(Rect::new(
                0,
                0,
                random.random_range(50..200),
                random.random_range(15..50),
            ));
            let theme = Theme { colour: random.random(), ascii: random.random() };
            board.draw(theme, &mut frame);
            assert!(!theme.ascii || paint::difference(None, &frame).is_ascii());
        }
    }
}
