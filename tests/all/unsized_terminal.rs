//! A terminal whose size was never set reports 0 × 0. Both dashboards must still draw on it.

use crate::pty::Terminal;
use crate::support::{Folder, PURSUIT};

const SWEEP: &str = "methods = ['pca']\n[data]\ndims = 4\n[sweep]\n'data.rows' = [40, 80]\n";

/// Starts `pursuit ARGS` after `stty SIZE`. The emulator keeps its 80 × 24 cells.
fn open(folder: &Folder, size: &str, args: &str, environment: &[(&str, &str)]) -> Terminal {
    let variables: Vec<_> =
        environment.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let script =
        format!("stty {size}; exec env -u COLUMNS -u LINES {} \"$0\" {args}", variables.join(" "));
    Terminal::program(folder, &["sh", "-c", &script, PURSUIT], &[])
}

/// Waits until the panes reach to column `width`, and the line of keys is line `height`.
#[track_caller]
fn expect_size(terminal: &mut Terminal, width: usize, height: usize) {
    terminal.until(&format!("a frame of {width} × {height}"), |terminal| {
        let text = terminal.text();
        let lines: Vec<_> = text.trim_end().lines().map(str::trim_end).collect();
        let is_full_width = |line: &&str| line.ends_with('╮') && line.chars().count() == width;
        lines.len() == height
            && lines[height - 1].contains("quit")
            && lines.iter().any(is_full_width)
    });
}

#[test]
fn an_unknown_size_is_80_by_24_until_a_real_one_is_set() {
    let folder = Folder::new();
    folder.write("p.toml", SWEEP);
    let search = "--method pca --set data.rows=40 --set data.dims=4";
    for args in [search, "sweep p.toml --out out"] {
        let mut terminal = open(&folder, "rows 0 cols 0", args, &[]);
        expect_size(&mut terminal, 80, 24);
        terminal.resize(100, 30);
        expect_size(&mut terminal, 100, 30);
        terminal.quit();
    }
}

#[test]
fn an_unknown_size_is_taken_from_the_environment() {
    let folder = Folder::new();
    let search = "--method pca --set data.rows=40 --set data.dims=4";
    let cases = [
        ("rows 0 cols 0", [("COLUMNS", "70"), ("LINES", "20")], (70, 20)),
        ("rows 22 cols 0", [("COLUMNS", "70"), ("LINES", "20")], (70, 20)),
        ("rows 0 cols 75", [("COLUMNS", "wide"), ("LINES", "0")], (80, 24)),
        // A size that the terminal knows is not overridden.
        ("rows 22 cols 75", [("COLUMNS", "70"), ("LINES", "20")], (75, 22)),
    ];
    for (size, environment, (width, height)) in cases {
        let mut terminal = open(&folder, size, search, &environment);
        expect_size(&mut terminal, width, height);
        terminal.quit();
    }
}
