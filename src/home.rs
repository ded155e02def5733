//! The user's own folders.

use std::env::{home_dir, var_os};
use std::path::PathBuf;

/// `$XDG_CONFIG_HOME/pursuit`
pub fn config() -> Option<PathBuf> {
    of_xdg("XDG_CONFIG_HOME", ".config")
}

/// `$XDG_STATE_HOME/pursuit`
pub fn state() -> Option<PathBuf> {
    of_xdg("XDG_STATE_HOME", ".local/state")
}

fn of_xdg(variable: &str, default: &str) -> Option<PathBuf> {
    let given = var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(given.or_else(|| Some(home_dir()?.join(default)))?.join("pursuit"))
}

/// A path with `~/` taken as a shell would.
pub fn expanded(path: &str) -> PathBuf {
    path.strip_prefix("~/").zip(home_dir()).map_or(path.into(), |(rest, home)| home.join(rest))
}
