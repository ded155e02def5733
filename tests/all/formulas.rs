//! An index of one's own, typed as a formula.

use crate::dashboard::{DOWN, paused};
use crate::support::*;

const SHIFTED: &str = "--method relu2 --set ascent.phi=max(0,y-c)^2";

#[test]
fn each_index_as_a_formula_finds_what_the_built_in_one_finds() {
    let folder = Folder::new();
    for (method, phi, psi, model) in [
        ("relu2", "max(0,y)^2", "max(0,y)^2", "data.p=0.1"),
        ("kurtosis", "y^4", "-|y|", "data.model=bernoulli-rademacher"),
        ("abs", "-abs(y)", "-abs(y)", "data.model=bernoulli-rademacher"),
        ("absmax", "abs(y)", "abs(y)", "data.p=0.5"),
        ("skewness", "y**3", "y*y*y", "data.p=0.1"),
    ] {
        let keys = format!("{SMALL} --set {model} --method");
        let own = folder.run(&format!("{keys} {method}"));
        let typed =
            folder.run(&format!("{keys} {method} --set ascent.phi={phi} --set ascent.psi={psi}"));
        let [own, typed] = [&own, &typed].map(best);
        let alike = correlation(&numbers(&own["weights"]), &numbers(&typed["weights"]));
        assert!(alike > 0.9999 && own["size"] == typed["size"], "{method}: {alike}");
        assert_eq!(typed["index"]["name"], psi);
    }
}

#[test]
fn a_constant_is_a_key_that_sweeps_and_variants_can_set() {
    let folder = Folder::new();
    // Beyond every score the index is flat, and no start moves.
    folder.succeeds(&format!(
        "sweep {SMALL} {SHIFTED} --set sweep.constants.c=0.5,50 --set sweep.trials=1 --out out"
    ));
    let lines = folder.csv("out/summary.csv");
    assert_eq!(lines[0][1..5], ["constants.c", "trials", "failed", "overlap"]);
    let [near, far] = [1, 2].map(|line| lines[line][4].parse::<f64>().unwrap());
    assert!(near > 0.99 && far < 0.95, "{near}, {far}");

    let keys =
        format!("{SMALL} {SHIFTED} --set constants.c=50 --set variant.relu2.constants.c=0.5");
    assert!(overlap(&folder.run(&keys)) > 0.99);
}

#[test]
fn a_mistake_is_pointed_at_with_its_key_and_line() {
    let folder = Folder::new();
    folder.refuses(&format!("run {SHIFTED}"), &["ascent.phi", "character 9", "set constants.c"]);
    folder.refuses("run --set ascent.psi=relu3", &["neither a formula", "`relu2`"]);
    folder.refuses("run --set constants.max=1", &["cannot name a constant"]);
    folder.write("p.toml", "[ascent]\nphi = 'y^2 +* 3'");
    folder.refuses("run p.toml", &["p.toml:2: ascent.phi", "character 6"]);
    // Its values are no numbers, which is the method's fault and not the run's.
    let result = folder.run(&format!("{SMALL} --method relu2 --set ascent.psi=log(-1-y^2)"));
    assert_eq!(result["methods"][0]["stop"], "diverged");
}

#[test]
fn a_formula_typed_mid_run_is_mended_tuned_and_replayed() {
    let folder = Folder::new();
    let mut terminal = paused(&folder, "--method relu2 --out out");
    terminal.press(&(DOWN.repeat(5) + "\rmax(0, y - c^2\r"));
    terminal.expect(" at the end: `)` is missing");
    terminal.press("\x7f\x7f)^2\r");
    terminal.expect("ascent.phi = max(0, y - c)^2 from the next step");
    terminal.press(&(DOWN.repeat(2) + ".-"));
    terminal.expect("constants.c = 0.9");
    terminal.press("f ");
    terminal.expect("finished after");
    terminal.press("s");
    terminal.expect("saved in");
    terminal.quit();
    let saved = timeless(folder.json("out/result.json"));
    assert!(timeless(folder.run("out/preset.toml")) == saved);
    assert_ne!(best(&folder.run("out/preset.toml --set constants.c=2")), best(&saved));
}

#[test]
fn a_mistake_at_the_prompt_is_placed_whatever_the_formula_holds() {
    let folder = Folder::new();
    let mut terminal = paused(&folder, "--method relu2");
    terminal.press(&(DOWN.repeat(5) + "\r2·y` at 1\r"));
    terminal.until("the mistake, at the start of the last line", |terminal| {
        terminal.text().contains("\n character 4, before `` at 1`: one of")
    });
}
