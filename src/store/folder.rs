//! Result folders.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{findings, scores, shown, tables, unwritable, write_through};
use crate::error::{Error, Result};
use crate::job::Outcome;
use crate::pipeline::DataSettings;
use crate::schema::Report;

type Writer = fn(&Outcome, &mut dyn Write) -> io::Result<()>;

const FILES: [(&str, Writer); 4] = [
    ("preset.toml", |outcome, out| out.write_all(outcome.preset.to_toml().as_bytes())),
    ("trace.csv", tables::trace),
    ("scores.csv", scores::of_the_run),
    ("result.json", |outcome, out| Report::of(&outcome.result).write_json(out)),
];

/// `result.json` arrives last and leaves first, so a folder that has it is complete.
fn entries() -> impl DoubleEndedIterator<Item = &'static str> {
    findings::ENTRIES.into_iter().chain(FILES.map(|(name, _)| name))
}

/// Finds out, before a long run, whether its results could be saved in `folder`.
pub fn check(folder: &Path, data: &DataSettings) -> Result<()> {
    let inputs: Vec<_> =
        [&data.path, &data.label_file].into_iter().flat_map(fs::canonicalize).collect();
    let own: Vec<_> = entries().flat_map(|name| folder.join(name).canonicalize()).collect();
    if let Some(input) = inputs.iter().find(|input| own.iter().any(|path| input.starts_with(path)))
    {
        return Err(Error::input(format!(
            "{} is an input of this run; choose another folder for --out",
            shown(input)
        )));
    }
    let foreign = entries().find(|name| folder.join(name).exists());
    if let Some(name) = foreign.filter(|_| !folder.join("result.json").exists()) {
        return Err(Error::input(format!(
            "{} has its own {name}, and no result.json; choose another folder for --out",
            shown(folder)
        )));
    }
    let nearest = folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    tempfile::tempfile_in(nearest).map(drop).map_err(|error| unwritable(folder, error))
}

/// Saves in `folder`, or in a new one under the working folder. Returns a line that says where.
pub fn save(outcome: &Outcome, folder: Option<&Path>) -> Result<String> {
    let folder = match folder {
        Some(folder) => check(folder, &outcome.preset.settings.data).map(|()| folder.to_owned())?,
        None => numbered(Path::new(""), "pursuit")
            .map_err(|error| unwritable(Path::new("a new folder here"), error))?,
    };
    let aside = fill(&folder, outcome).map_err(|error| unwritable(&folder, error))?;
    let moved =
        aside.map(|aside| format!("; the result that was there is now in {}", shown(&aside)));
    Ok(format!("saved in {}{}", shown(&folder), moved.unwrap_or_default()))
}

fn fill(folder: &Path, outcome: &Outcome) -> io::Result<Option<PathBuf>> {
    fs::create_dir_all(folder)?;
    let staging = tempfile::Builder::new().prefix(".pursuit").tempdir_in(folder)?;
    for (name, write) in FILES {
        let file = File::create(staging.path().join(name))?;
        write_through(&file, |out| write(outcome, out))?;
        file.sync_all()?;
    }
    findings::write(outcome, staging.path())?;
    let earlier: Vec<_> =
        entries().rev().filter(|name| folder.join(name).symlink_metadata().is_ok()).collect();
    let aside = (!earlier.is_empty()).then(|| numbered(folder, "earlier")).transpose()?;
    if let Some(aside) = &aside {
        earlier.iter().try_for_each(|name| fs::rename(folder.join(name), aside.join(name)))?;
    }
    entries().try_for_each(|name| fs::rename(staging.path().join(name), folder.join(name)))?;
    Ok(aside)
}

/// Makes the first of `stem-1`, `stem-2`, … that is free. Making it is the test, so two processes
/// never get the same.
fn numbered(parent: &Path, stem: &str) -> io::Result<PathBuf> {
    let mut number = 1;
    loop {
        let folder = parent.join(format!("{stem}-{number}"));
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            made => return made.map(|()| folder),
        }
    }
}
