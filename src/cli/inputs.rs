//! Tells a preset from data files among the positional arguments.

use std::path::Path;

use crate::error::{Error, Result};
use crate::preset::{Preset, builtin};
use crate::store::folder::preset_in;
use crate::text::quoted;

/// What a search starts from, before any option is applied.
pub struct Inputs<'a> {
    pub preset: Preset,
    /// The preset's name or file. There is none if it holds only the defaults.
    pub preset_name: Option<String>,
    /// The data files, which take the place of the preset's own.
    pub files: &'a [String],
}

impl<'a> Inputs<'a> {
    /// `arguments` are a table, several FCS files, a preset or a result folder. `preset_option` is
    /// the value of `--preset`. With neither, the demo is searched.
    pub fn new(arguments: &'a [String], preset_option: Option<&str>) -> Result<Self> {
        let preset_argument = preset_among(arguments)?;
        if arguments.iter().any(String::is_empty) {
            return Err(Error::input("the name of the data file is empty"));
        }
        let (preset_name, files) = match (preset_argument, preset_option) {
            (Some(file), Some(_)) => {
                let message = format!("{} and --preset are both presets; keep one", quoted(&file));
                return Err(Error::input(message));
            }
            (Some(file), None) => (Some(file), &[][..]),
            (None, None) if arguments.is_empty() => (Some(builtin::DEMO.into()), arguments),
            (None, name) => (name.map(String::from), arguments),
        };
        let preset = preset_name.as_deref().map(Preset::open).transpose()?.unwrap_or_default();
        Ok(Self { preset, preset_name, files })
    }
}

/// The preset's file, if the arguments name one. A result folder stands for its preset.
fn preset_among(arguments: &[String]) -> Result<Option<String>> {
    if let [only] = arguments
        && let Some(file) = preset_in(Path::new(only))
    {
        return Ok(Some(file.to_string_lossy().into()));
    }
    match arguments.iter().find(|argument| argument.ends_with(".toml")) {
        Some(file) if arguments.len() > 1 => {
            Err(Error::input(format!("beside a data file, give {} with --preset", quoted(file))))
        }
        file => Ok(file.cloned()),
    }
}
