//! Finds a preset by its name or its path.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::document::Preset;
use super::parse::parse_preset;
use super::{builtin, catalogue};
use crate::error::{Error, Result};
use crate::text::{printable, quoted, suggestion};

impl Preset {
    /// Reads the text of a preset. Paths in it are relative to the working folder.
    ///
    /// # Errors
    /// If a key is unknown, or a value is of the wrong type or out of range.
    pub fn from_toml(text: &str) -> Result<Self> {
        parse_preset(text, "preset", Path::new(""))
    }

    /// Opens a built-in preset by its name, a file by its path, or one of the user's own, from
    /// `$XDG_CONFIG_HOME/pursuit/presets`, by its name.
    ///
    /// # Errors
    /// If there is none, or as for [`from_toml`](Self::from_toml).
    pub fn open(name_or_path: &str) -> Result<Self> {
        if let Some(text) = builtin::text(name_or_path) {
            return parse_preset(text, name_or_path, Path::new(""));
        }
        let mut path = PathBuf::from(name_or_path);
        if !path.is_file() {
            path = catalogue::user_preset_path(name_or_path).unwrap_or(path);
        }
        let name = printable(name_or_path);
        match catalogue::read_text(&path) {
            Ok(text) => parse_preset(&text, &name, path.parent().unwrap_or(&path)),
            Err(error) if error.kind() == ErrorKind::NotFound => Err(Error::input(format!(
                "there is no preset or file {}{}",
                quoted(name_or_path),
                suggestion(name_or_path, catalogue::names())
            ))),
            Err(error) => Err(Error::input(error.to_string()).at(name)),
        }
    }
}
