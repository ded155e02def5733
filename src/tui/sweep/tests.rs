//! The trials here are made up. Running real ones would compile every search a second time.

use std::sync::Arc;

use crossterm::event::KeyCode::{BackTab, Char, Down, Left, Right, Tab, Up};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::state::SweepState;
use crate::exec::{Interrupts, stream};
use crate::model::Stop;
use crate::preset::{Measure, Preset};
use crate::store::sweep::SweepFolder;
use crate::sweep::trial::{MethodOutcome, RecordedStop, Trial};
use crate::sweep::{Plan, Shard};
use crate::tui::keymap::Key;
use crate::tui::paint;
use crate::tui::screen::Scene;
use crate::tui::theme::Theme;

/// Some runs fail, and the others lack some measures or have values at the ends of their range.
fn made_up_run(method: String, random: &mut impl Rng) -> MethodOutcome {
    let mut run = MethodOutcome::failed(method, "細い".into());
    if random.random_bool(0.9) {
        run.stop = RecordedStop::Stopped(Stop::Converged);
        run.error = None;
        for measure in Measure::ALL {
            if random.random_bool(0.9) {
                let value = random.random_range(-0.2..1.2f64).clamp(0.0, 1.0);
                run.measures.insert(measure.name().into(), value);
            }
        }
    }
    run
}

fn record_made_up_trials(folder: &SweepFolder, random: &mut impl Rng) {
    for id in folder.plan.trials_of(Shard::WHOLE) {
        let methods = folder.plan.cell_preset(id.cell).unwrap().settings.methods;
        let trial = Trial {
            cell: id.cell,
            trial: id.trial,
            seed: 1,
            seconds: random.random(),
            model: String::new(),
            rows: None,
            dims: None,
            p: None,
            methods: methods.into_iter().map(|method| made_up_run(method, random)).collect(),
            version: String::new(),
        };
        folder.record(&trial, &Interrupts::default()).unwrap();
    }
    folder.write_reports().unwrap();
}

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
        let plan = Plan::new(Preset::from_toml(&preset).unwrap()).unwrap();
        let scratch = tempfile::tempdir().unwrap();
        let mut folder = SweepFolder::open(scratch.path(), plan, None, 1, &|| {}).unwrap();
        folder.version_warning = axes.contains("dims").then(|| "warning: 細い".into());
        let folder = Arc::new(folder);
        let mut state = SweepState::new("細い", &folder);
        for turn in 0..200 {
            if turn == 50 {
                record_made_up_trials(&folder, &mut random);
            }
            state.press(Key::Plain(*keys.choose(&mut random).unwrap()));
            state.selected_trial().unwrap();
            let area = Rect::new(0, 0, random.random_range(50..200), random.random_range(15..50));
            let mut frame = Buffer::empty(area);
            let theme = Theme { colour: random.random(), ascii: random.random() };
            state.draw(theme, &mut frame);
            assert!(!theme.ascii || paint::difference(None, &frame).is_ascii());
        }
    }
}
