//! Presets, options, and their errors.

use crate::support::*;

#[test]
fn every_file_in_presets_is_built_in_and_valid() {
    let (folder, listing) = (Folder::new(), text(&Folder::new().succeeds("presets").stdout));
    let files: Vec<_> = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/presets"))
        .unwrap()
        .flatten()
        .collect();
    assert_eq!(listing.lines().count(), files.len());
    for file in files {
        let name = file.path().file_stem().unwrap().to_str().unwrap().to_owned();
        let printed = text(&folder.succeeds(&format!("presets {name}")).stdout);
        assert_eq!(printed, std::fs::read_to_string(file.path()).unwrap());
        pursuit::Preset::from_toml(&printed).unwrap();
    }
    folder.refuses("presets imbalance", &["did you mean `imbalanced`"]);
}

#[test]
fn a_fault_names_the_file_the_line_and_the_key() {
    let folder = Folder::new();
    let cases: [(&str, &[&str]); 12] = [
        (
            "seed = 1\n[ascent]\netta1 = 2",
            &["p.toml:3", "`ascent.etta1`", "did you mean `ascent.eta1`"],
        ),
        ("[acsent]\nsteps = 2", &["p.toml:2", "did you mean `ascent.steps`"]),
        ("\n[ascent]\nstarts = 'many'", &["p.toml:3", "ascent.starts", "whole number", "`many`"]),
        ("[data]\np = 1.5", &["p.toml:2", "data.p", "below 1"]),
        ("ascent.eta1 = nan", &["p.toml:1", "ascent.eta1", "above 0"]),
        ("[data]\nmodel = 'imbalance'", &["p.toml:2", "did you mean `imbalanced`"]),
        ("seed = 2\nmethods = ['relu']", &["p.toml:2", "methods", "did you mean `relu2`"]),
        ("seed = 1\nmethods = [relu2]", &["p.toml:2", "methods = [relu2]"]),
        ("[data]\nmodel = 'discrete'\nprobabilities = [1]", &["p.toml:3", "data.probabilities"]),
        ("[data]\nmodel = 'gaussian'\npath = 'x.csv'", &["p.toml:2", "keep one"]),
        (
            "seed = 1\n[[changes]]\nstep = 3\nkey = 'seed'\nvalue = 2",
            &["p.toml:2", "seed cannot change"],
        ),
        ("novelty = 1\nformat = 99", &["p.toml:2", "upgrade"]),
    ];
    for (preset, parts) in cases {
        folder.write("p.toml", preset);
        folder.refuses("run p.toml", parts);
    }
    folder.refuses("run --set ascent.eta=2", &["--set ascent.eta=2", "did you mean `ascent.eta1`"]);
    folder.refuses("run --set steps", &["KEY=VALUE"]);
    folder.refuses("run --seed -1", &["--seed", "whole number"]);
    folder.refuses("run --set data.rows=9999999999 --set data.dims=1000000", &["more memory"]);
}

#[test]
fn options_beat_the_preset_whose_paths_are_relative_to_it() {
    let folder = Folder::new();
    folder.write("study/x.csv", to_csv(&planted(50, 3)));
    folder.write("other.csv", to_csv(&planted(40, 3)));
    let preset = "\u{feff}seed = 5\r\nmethods = ['abs']\r\n[data]\r\npath = 'x.csv'\r\n[findings]\r\ntest = false\r\n";
    folder.write("study/p.toml", preset);
    let facts = |args| {
        let result = folder.run(args);
        (result["seed"].clone(), result["rows"].clone(), result["methods"][0]["name"].clone())
    };
    assert_eq!(facts("study/p.toml"), (5.into(), 50.into(), "abs".into()));
    assert_eq!(
        facts("other.csv --preset study/p.toml --seed 6 --method skewness,abs"),
        (6.into(), 40.into(), "skewness".into())
    );
}

#[test]
fn changes_take_effect_at_their_steps_and_stop_at_stops() {
    let folder = Folder::new();
    let change =
        |step, key, value| format!("[[changes]]\nstep = {step}\nkey = '{key}'\nvalue = {value}\n");
    let changes = change(3, "ascent.eta1", "0.25")
        + &change(4, "methods", "['relu2', 'abs']")
        + &change(5, "ascent.psi", "'skewness'");
    folder.write("p.toml", format!("methods = ['relu2']\nstop_at = 7\n{changes}"));
    let result = folder.run(&format!("p.toml {SMALL} --out out"));
    let etas: Vec<_> = folder.csv("out/trace.csv")[1..]
        .iter()
        .map(|line| format!("{} {}", line[0], line[3]))
        .collect();
    assert_eq!(etas, [["relu2 2.5"; 3].as_slice(), &["relu2 0.25"; 4], &["abs 0.25"; 3]].concat());
    assert_eq!(
        (&result["methods"][0]["stop"], &best(&result)["index"]["name"]),
        (&"unfinished".into(), &"skewness".into())
    );
    assert_eq!(timeless(folder.run("out/preset.toml")), timeless(result));
}

#[test]
fn the_users_own_presets_open_by_name() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("config/pursuit/presets")).unwrap();
    let mine = "# Small and quick\nmethods = ['pca']\n[data]\nrows = 77\ndims = 3\n";
    folder.write("config/pursuit/presets/mine.toml", mine);
    folder.write("config/pursuit/presets/noise.toml", mine);
    let said = |args: &str| {
        let output = folder.command(args).output();
        output.map(|output| text(&output.stdout) + &text(&output.stderr)).unwrap()
    };
    assert!(said("run --preset mine").contains("77 rows"));
    assert!(
        said("presets").lines().any(|line| line.starts_with("mine") && line.ends_with("quick"))
    );
    assert_eq!(said("presets mine"), mine);
    assert_ne!(said("presets noise"), mine);
    assert!(said("run --preset mien").contains("`mine`"));
}
