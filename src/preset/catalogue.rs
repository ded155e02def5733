//! The presets that open by name: the built-in ones, and the user's own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::builtin;
use crate::home;
use crate::text::printable;

/// The files in the user's folder of presets, by name. One with a built-in name is ignored.
fn user_presets() -> BTreeMap<String, PathBuf> {
    let mut presets = BTreeMap::new();
    let Some(config) = home::config() else { return presets };
    let Ok(entries) = fs::read_dir(config.join("presets")) else { return presets };
    for entry in entries.flatten() {
        if let Some(file_name) = entry.file_name().to_str()
            && let Some(name) = file_name.strip_suffix(".toml")
            && builtin::text(name).is_none()
        {
            presets.insert(name.to_owned(), entry.path());
        }
    }
    presets
}

pub(super) fn user_preset_path(name: &str) -> Option<PathBuf> {
    user_presets().remove(name)
}

/// Reads a preset file as UTF-8, or as whatever its byte-order mark says.
pub(super) fn read_text(path: &Path) -> io::Result<String> {
    let bytes = fs::read(path)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.into_owned())
}

/// The built-in names come first.
pub fn names() -> Vec<String> {
    builtin::names().map(str::to_owned).chain(user_presets().into_keys()).collect()
}

pub fn text(name: &str) -> Option<String> {
    match builtin::text(name) {
        Some(text) => Some(text.to_owned()),
        None => read_text(&user_preset_path(name)?).ok(),
    }
}

/// Each preset's name, with its first line if that is a comment.
pub fn summaries() -> Vec<(String, String)> {
    let mut summaries = Vec::new();
    for name in names() {
        let text = text(&name).unwrap_or_default();
        let comment = text.lines().next().and_then(|line| line.strip_prefix('#'));
        summaries.push((name, printable(comment.map_or("your own", str::trim))));
    }
    summaries
}
