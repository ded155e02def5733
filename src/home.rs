//! Where the user's presets and saved runs are kept.

use std::env::{home_dir, var_os};
use std::path::PathBuf;

/// `$XDG_CONFIG_HOME/pursuit`
pub fn config() -> Option<PathBuf> {
    xdg_folder("XDG_CONFIG_HOME", ".config")
}

/// `$XDG_STATE_HOME/pursuit`
pub fn state() -> Option<PathBuf> {
    xdg_folder("XDG_STATE_HOME", ".local/state")
}

/// The XDG specification says to ignore a relative path in `variable`. `default` is under the home folder.
fn xdg_folder(variable: &str, default: &str) -> Option<PathBuf> {
    let given = var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    let base = match given {
        Some(folder) => folder,
        None => home_dir()?.join(default),
    };
    Some(base.join("pursuit"))
}

/// Replaces a leading `~/` with the home folder, as a shell would.
pub fn expanded(path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}
