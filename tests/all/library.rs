//! The public interface, with indices of a user's own.

use pursuit::faer::Mat;
use pursuit::{Index, Preset, Report};

use crate::pty::Terminal;
use crate::support::*;

#[expect(dead_code, reason = "the example has a main of its own")]
#[path = "../../docs/own_index.rs"]
mod own_index;
use own_index::Shifted;

struct Faulty(&'static str);

impl Index for Faulty {
    fn name(&self) -> &str {
        self.0
    }

    fn value(&self, y: f32) -> f32 {
        y
    }

    fn slope(&self, _: f32) -> f32 {
        panic!("no slope")
    }
}

#[test]
fn an_index_of_ones_own_finds_the_group_in_an_f32_matrix() {
    pursuit::register_index(Shifted).unwrap();
    assert!(pursuit::register_index(Shifted).unwrap_err().is_bad_input());
    let (rows, preset) = (
        planted(200, 4),
        Preset::from_toml("methods = ['abs']\nascent = { phi = 'shifted', psi = 'shifted' }"),
    );
    let report =
        pursuit::search(Mat::from_fn(200, 4, |i, j| rows[i][j] as f32).as_ref(), &preset.unwrap())
            .unwrap();
    let finding = &report.methods[0].findings[0];
    assert_eq!(finding.index.name, "shifted");
    for (place, row) in rows.iter().enumerate() {
        assert_eq!(finding.is_member(dot(&finding.weights, row) + finding.offset), place % 10 == 0);
    }
    assert_eq!(Report::from_json(&report.to_json()).unwrap(), report);
}

#[test]
fn an_empty_matrix_is_bad_input() {
    for (rows, columns) in [(0, 0), (0, 3), (5, 0), (2, 2)] {
        let matrix = Mat::<f64>::from_fn(rows, columns, |i, j| (i * j) as f64);
        assert!(pursuit::search(matrix.as_ref(), &Preset::default()).unwrap_err().is_bad_input());
    }
}

/// The test starts itself again in a pty, where it is `pursuit` with one more index.
#[test]
fn a_panic_in_a_method_is_a_message_in_its_row() {
    if let Ok(args) = std::env::var("AS_PURSUIT") {
        pursuit::register_index(Faulty("faulty")).unwrap();
        assert_eq!(pursuit::main(args.split_whitespace()), std::process::ExitCode::SUCCESS);
        return;
    }
    let folder = Folder::new();
    let change = "[[changes]]\nstep = 2\nkey = 'variant.abs.ascent.phi'\nvalue = 'faulty'";
    folder.write("p.toml", format!("methods = ['relu2', 'abs']\nascent.steps = 4\n{change}"));
    let this = std::env::current_exe().unwrap();
    let argv =
        [this.to_str().unwrap(), "--exact", "library::a_panic_in_a_method_is_a_message_in_its_row"];
    let mut terminal =
        Terminal::program(&folder, &argv, &[("AS_PURSUIT", &format!("pursuit p.toml {SMALL}"))]);
    terminal.expect("abs     internal error: no slope");
    terminal.expect("finished after 8 steps");
    terminal.quit();
}

#[test]
fn search_refuses_keys_that_do_not_fit_and_ignores_those_of_a_file() {
    let rows = planted(200, 4);
    let matrix = Mat::from_fn(200, 4, |i, j| rows[i][j]);
    let search = |keys: &[(&str, &str)]| {
        let mut preset = Preset::default();
        keys.iter().for_each(|(key, value)| preset.set(key, value).unwrap());
        pursuit::search(matrix.as_ref(), &preset)
    };
    assert!(search(&[("methods", "relu2,relu2")]).unwrap_err().is_bad_input());
    assert!(search(&[("methods", "pca"), ("data.like", "1")]).unwrap_err().is_bad_input());
    let report = search(&[("data.transform", "log"), ("data.sample", "50")]).unwrap();
    assert!(report.rows == 200 && !report.has_transforms());

    let scorer = report.outlier_scorer.unwrap();
    assert!(scorer.score(&rows[0]).is_finite());
    assert!(scorer.score(&rows[0][1..]).is_nan() && scorer.score(&[f64::NAN; 4]).is_nan());

    for name in ["y^2", "like", "", "relu2"] {
        assert!(pursuit::register_index(Faulty(name)).is_err(), "{name}");
    }
    pursuit::register_index(Faulty("broken")).unwrap();
    let error = search(&[("methods", "abs"), ("ascent.phi", "broken")]).unwrap_err();
    assert!(error.to_string().contains("no method could run"), "{error}");
}
