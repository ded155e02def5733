//! The table of parameters agrees with the structs and the manual. No test here runs a search.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use toml::Value;

use super::*;

#[test]
fn the_table_and_the_structs_have_the_same_keys() {
    let defaults = Settings::default().to_dotted();
    let mut listed: Vec<_> = PARAMS.iter().map(|param| &*param.key).collect();
    let mut held: Vec<_> = defaults.keys().collect();
    listed.sort_unstable();
    held.sort_unstable();
    assert_eq!(held, listed);
}

#[test]
fn every_word_and_every_nudge_is_a_value_that_the_structs_take() {
    for param in PARAMS {
        let mut settings = Settings::default();
        let default = settings.to_dotted()[&*param.key].clone();
        assert_eq!(
            param.read(&display(&default)).type_str().replace("integer", "float"),
            default.type_str().replace("integer", "float")
        );
        for nudge in [Nudge::Up, Nudge::Down] {
            let next = |value: &Value| param.accepts.nudged(value, nudge, Some(3.0));
            let words = param.accepts.words.iter().map(|&word| word.into());
            for value in std::iter::successors(Some(default.clone()), next).take(120).chain(words) {
                settings.set(&param.key, value.clone()).unwrap();
                assert_eq!(settings.to_dotted()[&*param.key], value, "{}", param.key);
            }
        }
    }
}

#[test]
fn every_word_in_place_of_a_number_stands_for_one() {
    // The step at which a run ends is not known beforehand, so `stop_at` is typed instead.
    for param in PARAMS.iter().filter(|param| param.key != "stop_at") {
        let takes_both = param.accepts.is_numeric() && !param.accepts.words.is_empty();
        assert_eq!(param.word_value.is_some(), takes_both, "{}", param.key);
    }
}

#[test]
fn more_memory_than_auto_is_more_than_the_machine_has() {
    let method = Settings::default().shared;
    let context = WordContext { family: None, method, rows: 100, columns: 10, rank: 10, p: 0.1 };
    let param = Param::of("data.memory_gb").unwrap();
    let word_value = param.word_value.map(|value| value(&context));
    let raised = param.accepts.nudged(&"auto".into(), Nudge::Up, word_value).unwrap();
    assert!(1e9 * number(&raised).unwrap() > crate::linalg::machine_memory() as f64);
}

#[test]
fn the_manual_lists_every_key() {
    let defaults = Settings::default().to_dotted();
    let line = |param: &Param| {
        let when = if param.effect == Effect::Restart { "restart" } else { "live" };
        let default = &defaults[&*param.key];
        let help = param.help.replace(" * ", " × ");
        format!(
            "| `{}` | `{default}` | {} | {when} | {help} |\n",
            param.key,
            param.accepts.describe()
        )
    };
    let head = "| Key | Default | Takes | Change | Meaning |\n| --- | --- | --- | --- | --- |\n";
    crate::manual::check(
        "presets.md",
        &(head.to_owned() + &PARAMS.iter().map(line).collect::<String>()),
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_typed_is_refused_or_survives_saving(
        typed in prop::collection::vec((0..PARAMS.len(), any::<bool>(), "-?[0-9]{1,3}|0\\.[0-9]{1,3}|1e-?[0-9]{1,3}|auto|true|relu2|.{0,6}"), 1..8),
    ) {
        let mut preset = Preset::default();
        preset.set("data.path", "/data.csv").unwrap();
        for (param, of_variant, text) in typed {
            let key = format!("{}{}", if of_variant { "variant.abs." } else { "" }, PARAMS[param].key);
            let _ = preset.set(&key, &text);
        }
        if preset.validate().is_ok() {
            prop_assert_eq!(Preset::from_toml(&preset.to_toml()).unwrap().settings, preset.settings);
        }
    }
}

#[test]
fn a_built_in_preset_on_a_file_forgets_its_model_and_survives_saving() {
    for name in catalogue::names().into_iter().filter(|name| builtin::text(name).is_some()) {
        let mut preset = Preset::open(&name).unwrap();
        preset.set("data.path", "/data.csv").unwrap();
        let written = preset.settings.values_to_save();
        assert!(!written.keys().any(|key| Param::is_model_key(key)), "{name}");
        assert_eq!(Preset::from_toml(&preset.to_toml()).unwrap().settings, preset.settings);
    }
}
