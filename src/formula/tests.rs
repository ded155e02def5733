use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Formula;
use super::evaluate::BATCH_LEN;
use crate::error::Result;

fn parsed(text: &str) -> Result<Formula> {
    let mut constant = |name: &str| if name == "c" { Ok(0.5) } else { Err("unknown".into()) };
    Ok(Formula::parse(text, "y", &mut constant)?)
}

#[test]
fn operators_bind_as_in_mathematics() {
    for (text, value) in [
        ("-y^2", -9.0),
        ("(-y)^2", 9.0),
        ("2^y^2", 512.0),
        ("2**-1 * y", 1.5),
        ("1 - y - 1", -3.0),
        ("12 / y / 2", 2.0),
        ("1e-1*y + .7", 1.0),
        ("−|1 − y| × c", -1.0),
        ("max(0, y - c)^2", 6.25),
        ("min(y, cos(pi))", -1.0),
    ] {
        assert!((parsed(text).unwrap().at(3.0).0 - value).abs() < 1e-12, "{text}");
    }
}

#[test]
fn every_step_has_the_slope_that_finite_differences_give() {
    for text in [
        "-y^2 + y^3 - y^4 * y^5 + y^0 + y^-2",
        "abs(y)^1.5 / (2 + sin(y)) + 2^y",
        "sqrt(max(0, y)) + min(y, c) * sign(y) + max(0, y)^0.5",
        "log(cosh(y)) * exp(-y^2 / 2) + tanh(cos(y))",
    ] {
        let formula = parsed(text).unwrap();
        for y in [-1.7, -0.3, 0.2, 1.1] {
            let difference = (formula.at(y + 1e-6).0 - formula.at(y - 1e-6).0) / 2e-6;
            assert!((formula.at(y).1 - difference).abs() < 1e-6, "{text} at {y}");
        }
    }
}

#[test]
fn a_mistake_is_pointed_at() {
    for (text, words) in [
        ("2y", "character 2, before `y`: one of + - * / ^"),
        ("max(0, y -)^2", "character 11, before `)^2`: a number"),
        ("max(y)", "character 6, before `)`: `,` is missing"),
        ("(y + 1", "at the end of `(y + 1`: `)` is missing"),
        ("y + k", "character 5, before `k`: unknown"),
        ("sqr(y)", "`sqrt`"),
        ("y)", "closes nothing"),
        ("1e999 * y", "too large"),
        (&"(".repeat(900), "nested too deeply"),
    ] {
        let message = parsed(text).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_read_gives_the_same_alone_and_among_many(
        text in r"(y|c|2|1e|\.5|max\(|log\(|[-+*/^(),| é−]){1,9}",
    ) {
        if let Ok(formula) = parsed(&text) {
            let points: Vec<f64> = (0..BATCH_LEN + 3).map(|i| i as f64 / 50.0 - 1.0).collect();
            let mut values = Vec::new();
            formula.along(&points, |_, batch, _| values.extend_from_slice(batch));
            for i in [0, BATCH_LEN + 2] {
                prop_assert_eq!(values[i].to_string(), formula.at(points[i]).0.to_string());
            }
        }
    }
}
