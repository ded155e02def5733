//! Saves a result as a folder. A result that was there already is moved to a subfolder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::files::{shown, write_error, write_through};
use super::staging::Staged;
use super::{findings, scores, suspects, tables};
use crate::error::{Error, Result};
use crate::job::Outcome;
use crate::pipeline::DataSettings;
use crate::schema::Report;

type Writer = fn(&Outcome, &mut dyn Write) -> io::Result<()>;

const RESULT: &str = "result.json";

const FILES: [(&str, Writer); 5] = [
    ("preset.toml", |outcome, out| out.write_all(outcome.preset.to_toml().as_bytes())),
    ("trace.csv", tables::trace),
    ("scores.csv", scores::of_the_run),
    // It follows the scores, whose pass over a streamed file finds the suspects among all rows.
    (suspects::FILE, suspects::of_the_run),
    (RESULT, |outcome, out| Report::of(&outcome.result).write_json(out)),
];

/// The names of all files and subfolders of a result. `result.json` arrives last and leaves first,
/// so a folder that has it is complete.
fn entries() -> impl DoubleEndedIterator<Item = &'static str> {
    findings::ENTRIES.into_iter().chain(FILES.map(|(name, _)| name))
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

/// Saves in `folder`, or in a new one under the working folder. Returns a line that says where.
pub fn save(outcome: &Outcome, folder: Option<&Path>) -> Result<String> {
    let folder = match folder {
        Some(folder) => {
            check(folder, &outcome.preset.settings.data)?;
            folder.to_owned()
        }
        None => create_numbered(Path::new(""), "pursuit")
            .map_err(|error| write_error(Path::new("a new folder here"), error))?,
    };
    let backup = write_result(&folder, outcome).map_err(|error| write_error(&folder, error))?;
    let mut message = format!("saved in {}", shown(&folder));
    if let Some(backup) = backup {
        message += &format!("; the result that was there is now in {}", shown(&backup));
    }
    Ok(message)
}

/// Returns where the earlier result went, if there was one.
fn write_result(folder: &Path, outcome: &Outcome) -> io::Result<Option<PathBuf>> {
    let staged = Staged::folder_in(folder)?;
    for (name, write) in FILES {
        let file = File::create(staged.temporary.path().join(name))?;
        write_through(&file, |out| write(outcome, out))?;
        file.sync_all()?;
    }
    findings::write(outcome, staged.temporary.path())?;
    staged.commit(|hidden| {
        let backup = move_to_backup(folder)?;
        for name in entries() {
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
