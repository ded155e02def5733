//! The program in pipes and scripts.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::pty::Terminal;
use crate::support::*;

#[test]
fn with_no_terminal_it_prints_the_table_and_a_hint() {
    let output = Folder::new().succeeds(SMALL);
    let (table, hint) = (text(&output.stdout), text(&output.stderr));
    for word in
        ["400 rows, 12 columns", "overlap", "relu2", "kurtosis", "abs ", "absmax", "skewness"]
    {
        assert!(table.contains(word), "{table}");
    }
    assert!(!table.contains('\x1b'));
    assert_eq!(hint.lines().filter(|line| line.contains("ssh -t")).count(), 1);
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    for args in
        [SMALL, &format!("run {SMALL} --json"), &format!("generate {SMALL} --out -"), "presets"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Folder::new().command(args).stdout(writer).output().unwrap();
        assert_eq!(
            (output.status.code(), text(&output.stderr)),
            (Some(0), String::new()),
            "{args}"
        );
    }
}

#[test]
fn control_characters_in_names_never_reach_the_output() {
    let folder = Folder::new();
    folder.write("x\x1b[2J.csv", "a\x1b]0;title\x07,b,c\n1,1,2\n1,2,1\n1,5,4\n");
    for args in ["run x\x1b[2J.csv", "run x\x1b[2J.csv --label none"] {
        let output = folder.command(args).output().unwrap();
        let printed = text(&output.stdout) + &text(&output.stderr);
        assert!(printed.contains("title") && !printed.contains(['\x1b', '\x07']), "{printed:?}");
    }
}

#[test]
fn progress_is_redrawn_on_a_terminal_and_a_log_gets_plain_lines() {
    let folder = Folder::new();
    let endless = "run --method relu2 --set data.dims=12 --set ascent.starts=40 \
                   --set ascent.steps=1000000 --set ascent.shortcuts=false";
    let mut logged = folder.command(endless).stderr(Stdio::piped()).spawn().unwrap();

    let mut terminal = Terminal::open(&folder, endless);
    terminal.until("three redraws", |terminal| {
        String::from_utf8_lossy(&terminal.written).matches("searching").count() >= 3
    });
    assert!(terminal.text().matches("searching").count() <= 1, "{}", terminal.text());
    drop(terminal);

    let mut line = String::new();
    BufReader::new(logged.stderr.take().unwrap()).read_line(&mut line).unwrap();
    logged.kill().and_then(|()| logged.wait()).unwrap();
    assert!(line.contains("searching") && !line.contains(['\r', '\x1b']), "{line:?}");
}

#[test]
fn completions_and_the_manual_page_know_the_options() {
    let folder = Folder::new();
    for command in ["completions bash", "completions zsh", "completions fish", "man"] {
        let printed = text(&folder.succeeds(command).stdout).replace('\\', "");
        assert!(printed.contains("label-file") && printed.contains("sweep"), "{command}");
    }
}

#[test]
fn each_command_has_an_example_and_lists_only_what_it_reads() {
    let folder = Folder::new();
    for command in ["run", "apply", "sweep", "generate", "presets", "completions", "man"] {
        let help = text(&folder.succeeds(&format!("{command} --help")).stdout);
        assert!(help.contains(&format!("Examples:\n  pursuit {command}")), "{help}");
        assert_eq!(help.contains("--where"), ["run", "sweep"].contains(&command), "{help}");
    }
    assert!(text(&folder.succeeds("apply --help").stdout).contains("--out <FILE>"));
    let page = text(&folder.succeeds("man").stdout).replace('\\', "");
    assert!(page.contains("--shard") && page.contains("EXIT STATUS") && !page.contains("run(1)"));
    let early = folder.succeeds(&format!("--seed 7 --json run {SMALL} --method pca"));
    assert!(text(&early.stdout).contains("\"seed\": 7"));
}
