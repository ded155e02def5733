//! Saved runs are private. Results and sweeps follow the umask.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::pty::Terminal;
use crate::support::*;

const TINY: &str = "--method pca --set data.rows=60 --set data.dims=3";

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn with_open_umask(folder: &Folder, args: &str) -> Terminal {
    let script = format!("umask 002; exec \"$0\" {args}");
    Terminal::program(folder, &["sh", "-c", &script, PURSUIT], &[])
}

fn save_a_run(folder: &Folder) {
    let mut terminal = with_open_umask(folder, TINY);
    terminal.expect("finished after");
    // Ctrl-C saves the run for --resume.
    terminal.press("\x03");
    terminal.status();
}

#[test]
fn no_other_user_can_read_a_saved_run() {
    let folder = Folder::new();
    let state = folder.path("state/pursuit");
    save_a_run(&folder);
    assert_eq!([mode(&folder.path("state")), mode(&state)], [0o700; 2]);
    let runs: Vec<_> =
        fs::read_dir(&state).unwrap().map(|run| mode(&run.unwrap().path())).collect();
    assert_eq!(runs, [0o600]);

    // Version 0.1.0 left both folders open. Only the inner one is ours to close.
    for name in ["state", "state/pursuit"] {
        fs::set_permissions(folder.path(name), Permissions::from_mode(0o755)).unwrap();
    }
    save_a_run(&folder);
    assert_eq!([mode(&folder.path("state")), mode(&state)], [0o755, 0o700]);
}

#[test]
fn results_and_sweeps_follow_the_umask() {
    let folder = Folder::new();
    for args in ["run --out result", "sweep --set sweep.trials=1 --out sweep"] {
        assert_eq!(with_open_umask(&folder, &format!("{args} {TINY} > log")).status(), 0);
    }
    for name in ["result", "result/plots", "sweep", "sweep/plots"] {
        assert_eq!(mode(&folder.path(name)), 0o775, "{name}");
    }
    for name in ["result/result.json", "sweep/sweep.json", "sweep/results.csv"] {
        assert_eq!(mode(&folder.path(name)), 0o664, "{name}");
    }
}
