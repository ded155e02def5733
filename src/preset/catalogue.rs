//! The presets that open by name: the built-in ones, and the user's own.

use std::path::PathBuf;

use super::builtin;
use crate::home;
use crate::text::printable;

/// A built-in name always means the built-in preset.
pub fn own() -> Vec<(String, PathBuf)> {
    let folder = home::config().map(|config| config.join("presets"));
    let entries = folder.into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let named = |entry: std::fs::DirEntry| {
        let name = entry.file_name().to_str()?.strip_suffix(".toml")?.to_owned();
        builtin::text(&name).is_none().then(|| (name, entry.path()))
    };
    let mut own: Vec<_> = entries.filter_map(named).collect();
    own.sort();
    own
}

pub fn names() -> Vec<String> {
    builtin::names().map(str::to_owned).chain(own().into_iter().map(|(name, _)| name)).collect()
}

pub fn text(name: &str) -> Option<String> {
    let of_own = || {
        let bytes = std::fs::read(own().into_iter().find(|(own, _)| own == name)?.1).ok()?;
        Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    };
    builtin::text(name).map(str::to_owned).or_else(of_own)
}

/// Each name with its first line, if that is a comment.
pub fn summaries() -> Vec<(String, String)> {
    let summary = |name: String| {
        let text = text(&name).unwrap_or_default();
        let comment = text.lines().next().and_then(|line| line.strip_prefix('#'));
        (name, printable(comment.map_or("your own", str::trim)))
    };
    names().into_iter().map(summary).collect()
}
