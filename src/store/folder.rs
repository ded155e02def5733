//! Saves a result as a folder. A result that was there already is moved to a subfolder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::files::{shown, write_error, write_through};
use super::staging::Staged;
use super::{findings, held_table, scores, suspects, tables};
use crate::error::{Error, Result};
use crate::job::Outcome;
use crate::pipeline::DataSettings;
use crate::read::Held;
use crate::schema::Report;
use crate::warning::Warning;

type Writer = fn(&Outcome, &mut dyn Write) -> io::Result<()>;

const RESULT: &str = "result.json";
const PRESET: &str = "preset.toml";

const FILES: [(&str, Writer); 4] = [
    ("trace.csv", tables::trace),
    ("scores.csv", scores::of_the_run),
    // It follows the scores, whose pass over a streamed file finds the suspects among all rows.
    (suspects::FILE, suspects::of_the_run),
    (RESULT, |outcome, out| Report::of(&outcome.result).write_json(out)),
];

/// The names of all files and subfolders of a result. `result.json` arrives last and leaves first,
/// so a folder that has it is complete.
fn entries() -> impl DoubleEndedIterator<Item = &'static str> {
    [held_table::FOLDER, PRESET]
        .into_iter()
        .chain(findings::ENTRIES)
        .chain(FILES.map(|(name, _)| name))
}

/// Finds out, before a long run, whether its results could be saved in `folder`.
pub fn check(folder: &Path, data: &DataSettings) -> Result<()> {
    let outputs: Vec<_> = entries().flat_map(|name| folder.join(name).canonicalize()).collect();
    let inputs = data.table_paths().into_iter().chain([&*data.label_file]);
    for input in inputs.flat_map(fs::canonicalize) {
        if outputs.iter().any(|output| input.starts_with(output)) {
            return Err(Error::input(format!(
                "{} is an input of this run; choose another folder for --out",
                shown(&input)
            )));
        }
    }
    if let Some(name) = entries().find(|name| folder.join(name).exists())
        && !folder.join(RESULT).exists()
    {
        return Err(Error::input(format!(
            "{} has its own {name}, and no {RESULT}; choose another folder for --out",
            shown(folder)
        )));
    }
    let nearest = folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    tempfile::tempfile_in(nearest).map_err(|error| write_error(folder, error))?;
    Ok(())
}

/// The preset of the result in `folder`, if it holds one.
pub fn preset_in(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(PRESET)).filter(|preset| preset.is_file() && folder.join(RESULT).is_file())
}

pub struct Saved {
    /// A line that says where.
    pub message: String,
    pub warnings: Vec<Warning>,
}

/// Saves in `folder`, or in a new one under the working folder.
pub fn save(outcome: &Outcome, folder: Option<&Path>) -> Result<Saved> {
    let folder = match folder {
        Some(folder) => {
            check(folder, &outcome.preset.settings.data)?;
            folder.to_owned()
        }
        None => create_numbered(Path::new(""), "pursuit")
            .map_err(|error| write_error(Path::new("a new folder here"), error))?,
    };
    let mut warnings = Vec::new();
    let backup = write_result(&folder, outcome, &mut warnings)
        .map_err(|error| write_error(&folder, error))?;
    let mut message = format!("saved in {}", shown(&folder));
    if let Some(backup) = backup {
        message += &format!("; the result that was there is now in {}", shown(&backup));
    }
    Ok(Saved { message, warnings })
}

/// Returns where the earlier result went, if there was one.
fn write_result(
    folder: &Path,
    outcome: &Outcome,
    warnings: &mut Vec<Warning>,
) -> io::Result<Option<PathBuf>> {
    let staged = Staged::folder_in(folder)?;
    let hidden = staged.temporary.path();
    let write_file = |name: &str, write: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
        let file = File::create(hidden.join(name))?;
        write_through(&file, write)?;
        file.sync_all()
    };
    let mut preset = outcome.preset.clone();
    if let Some(Held(table)) = &outcome.preset.settings.data.held {
        preset.settings.data = held_table::write(table, outcome, hidden)?;
        warnings.extend(held_table::change_warning(&preset.settings.data, outcome, hidden)?);
    }
    write_file(PRESET, &|out| out.write_all(preset.to_toml().as_bytes()))?;
    for (name, write) in FILES {
        write_file(name, &|out| write(outcome, out))?;
    }
    findings::write(outcome, hidden)?;
    staged.commit(|hidden| {
        let backup = move_to_backup(folder)?;
        for name in entries().filter(|name| hidden.path().join(name).exists()) {
            fs::rename(hidden.path().join(name), folder.join(name))?;
        }
        Ok(backup)
    })
}

/// Moves the result in `folder`, if there is one, to a new subfolder `earlier-N`.
fn move_to_backup(folder: &Path) -> io::Result<Option<PathBuf>> {
    let present: Vec<_> =
        entries().rev().filter(|name| folder.join(name).symlink_metadata().is_ok()).collect();
    if present.is_empty() {
        return Ok(None);
    }
    let backup = create_numbered(folder, "earlier")?;
    for name in present {
        fs::rename(folder.join(name), backup.join(name))?;
    }
    Ok(Some(backup))
}

/// Creates the first of `stem-1`, `stem-2`, … that is free. Creating it is also the test of whether
/// it is free, so two processes never get the same folder.
fn create_numbered(parent: &Path, stem: &str) -> io::Result<PathBuf> {
    let mut number = 1;
    loop {
        let folder = parent.join(format!("{stem}-{number}"));
        match fs::create_dir(&folder) {
            Ok(()) => return Ok(folder),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(error),
        }
    }
}
