//! Steering the real binary by key. `stop_at` pauses it at a known step, so no test races it.

use crate::pty::Terminal;
use crate::support::*;

pub const DOWN: &str = "\x1b[B";

/// The small model, paused after three steps.
pub fn paused(folder: &Folder, more: &str) -> Terminal {
    let mut terminal = Terminal::open(folder, &format!("{SMALL} --set stop_at=3 {more}"));
    terminal.expect("paused at step 3/");
    terminal
}

/// Goes on at full speed, saves at the end, and quits.
pub fn finish(terminal: &mut Terminal) {
    terminal.press("f ");
    terminal.expect("finished after");
    terminal.press("s");
    terminal.expect("saved in");
    terminal.quit();
}

#[test]
fn it_draws_every_pane_runs_by_itself_and_restores_the_terminal() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, SMALL);
    for text in [
        "Convergence: relu2",
        "Projection: relu2 #1",
        "gradient",
        "agreeing",
        "skewness",
        "> eta1",
        "running: step",
        "█",
    ] {
        terminal.expect(text);
    }
    assert!(terminal.screen().alternate_screen() && !terminal.is_restored());
    terminal.press("f");
    terminal.expect("┴phase 2");
    for view in ["Starts: relu2", "Every method's best", "Findings: relu2"] {
        terminal.press("v");
        terminal.expect(view);
    }
    terminal.press("\x1b[C");
    terminal.expect("Projection: relu2 #2");
    terminal.press("m");
    terminal.expect("Projection: kurtosis #1");
    terminal.quit();
}

#[test]
fn unsteered_it_gives_the_numbers_of_run() {
    let folder = Folder::new();
    finish(&mut paused(&folder, "--out out"));
    assert_eq!(timeless(folder.json("out/result.json")), timeless(folder.run(SMALL)));
}

#[test]
fn a_key_changes_eta_mid_run_and_the_saved_run_replays() {
    let folder = Folder::new();
    let mut terminal = paused(&folder, "--out steered");
    terminal.press("+");
    terminal.expect("ascent.eta1 = 1.5 from the next step");
    terminal.expect("▲ change");
    terminal.press("..0.05\r");
    terminal.expect("paused at step 5/");
    terminal.expect("eta1       0.05");
    terminal.press(&format!("\t{DOWN}x"));
    terminal.until("kurtosis is off", |terminal| {
        terminal.text().lines().any(|line| line.contains("kurtosis  ") && line.contains(" off"))
    });
    finish(&mut terminal);

    folder.succeeds(&format!("run {SMALL} --out plain"));
    let (steered, plain) = (folder.csv("steered/trace.csv"), folder.csv("plain/trace.csv"));
    assert_eq!(steered[..4], plain[..4]);
    assert_eq!([&steered[4][3], &steered[6][3], &plain[4][3]], ["1.5", "0.05", "1.0"]);
    assert_ne!(steered[5][4..], plain[5][4..]);

    let replayed = folder.run("steered/preset.toml --out replayed");
    assert_eq!(replayed["methods"].as_array().unwrap().len(), 4);
    assert_eq!(timeless(replayed), timeless(folder.json("steered/result.json")));
    assert_eq!(folder.read("replayed/scores.csv"), folder.read("steered/scores.csv"));
}

#[test]
fn a_save_mid_run_goes_to_a_new_folder_and_outlasts_an_early_quit() {
    let folder = Folder::new();
    let mut terminal = paused(&folder, "");
    terminal.press(".s");
    terminal.quit();
    let saved = folder.json("pursuit-1/result.json");
    assert_eq!(saved["methods"][0]["steps"], 4);
    assert_eq!(timeless(folder.run("pursuit-1/preset.toml")), timeless(saved));
    Terminal::open(&folder, "pursuit-1/preset.toml").expect("paused at step 4/");
}

#[test]
fn a_parameter_that_needs_a_restart_says_so_and_the_last_run_stays_in_view() {
    let folder = Folder::new();
    let mut terminal = paused(&folder, "--out out");
    terminal.press(&format!("+{DOWN}{DOWN}{DOWN}+"));
    terminal.expect("ascent.starts = 50 needs a restart");
    terminal.expect("* waits for r");
    terminal.press("n");
    terminal.expect("seed 2");
    terminal.expect("paused at step 0/");
    terminal.press(".");
    terminal.expect("/50");
    terminal.expect("last run");
    finish(&mut terminal);
    assert!(!folder.read("out/preset.toml").contains("[[changes]]"));
    let expected =
        folder.run(&format!("{SMALL} --seed 2 --set ascent.starts=50 --set ascent.eta1=1.5"));
    assert_eq!(timeless(folder.json("out/result.json")), timeless(expected));
}

#[test]
fn a_change_after_the_end_takes_effect() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, &format!("{SMALL} --set ascent.steps=2"));
    terminal.expect("finished after 4 steps");
    terminal.press(&format!("{DOWN}{DOWN}+"));
    terminal.expect("finished after 6 steps");
}

#[test]
fn a_method_is_copied_by_key_and_every_kind_is_steered_and_replays() {
    let folder = Folder::new();
    let mut terminal = paused(&folder, "--method cure,maxskew,fastica,spectral-kernel --out out");
    terminal.press("cslow\r");
    terminal.expect("Parameters: slow");
    terminal.press("0.01\r..");
    terminal.expect("paused at step 5/");
    // From the first method, down past those in the table and `auto`, to `relu2`.
    terminal.press(&format!("m\t{}x", DOWN.repeat(6)));
    terminal.expect("Convergence: relu2");
    finish(&mut terminal);

    let eta = |method| {
        folder.csv("out/trace.csv").into_iter().find(|line| line[0] == method).unwrap()[3].clone()
    };
    assert!(eta("slow") == "0.01" && eta("cure") != "0.01" && eta("relu2") == "1.0");
    assert_eq!(timeless(folder.run("out/preset.toml")), timeless(folder.json("out/result.json")));
}

#[test]
fn a_preset_loads_from_the_picker_and_a_bad_one_leaves_the_run_alone() {
    let folder = Folder::new();
    folder.write("good.toml", "[data]\nrows = 77\ndims = 5");
    folder.write("misspelt.toml", "\n[ascent]\nstep = 3");
    folder.write("lost.toml", "data.path = 'none.csv'");
    let mut terminal = paused(&folder, "");
    terminal.press("o");
    terminal.expect("fashion-600");
    terminal.press("miss\r");
    terminal.expect("misspelt.toml:3: unknown key `ascent.step`");
    terminal.press("olost\r");
    terminal.expect("no such file");
    terminal.press(".\roops\r");
    terminal.expect("must be a number above 0");
    terminal.expect("paused at step 4/");
    terminal.press("ogood\r");
    terminal.expect("good.toml  77 × 5");
    terminal.expect("running");
    terminal.quit();
}

#[test]
fn bad_data_ends_with_a_message_on_a_restored_terminal() {
    let folder = Folder::new();
    folder.write("x.csv", "a,b\n1,2\n3,oops\n");
    let mut terminal = Terminal::open(&folder, "x.csv");
    assert_eq!(terminal.status(), 2);
    assert!(
        terminal.is_restored() && terminal.screen().contents().contains("`oops` is not a number")
    );
}

#[test]
fn keys_answer_while_the_worker_is_stuck() {
    let folder = Folder::new();
    // Nobody ever writes to this pipe, so the data never comes.
    assert!(
        std::process::Command::new("mkfifo").arg(folder.path("never")).status().unwrap().success()
    );
    let mut terminal = Terminal::open(&folder, "never --method relu2");
    terminal.expect("reading the data");
    terminal.press("+");
    terminal.expect("eta1       3");
    terminal.press("?");
    terminal.expect("restart with a new seed");
    terminal.quit();
}
