//! What is kept on disk. Every file is written whole or not at all, and none is overwritten.

mod findings;
pub mod folder;
pub mod saved_run;
pub mod scores;
pub mod sweep;
mod tables;

use std::fs::{self, File, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::text::printable;

pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// A number for a file's name that no other process will pick. A folder may be shared among machines,
/// so a process id would not do, and `rand`'s own seed needs `/dev/urandom` in a static program.
fn unique() -> u64 {
    RandomState::new().hash_one(())
}

fn unwritable(path: &Path, error: io::Error) -> Error {
    use io::ErrorKind::{AlreadyExists, IsADirectory, NotADirectory, NotFound};
    // A writer that reads as it goes passes on the error of its input.
    let error = match error.downcast::<Error>() {
        Ok(own) => return own,
        Err(error) => error,
    };
    let message = |cause: &dyn std::fmt::Display| format!("cannot write {}: {cause}", shown(path));
    match error.kind() {
        AlreadyExists | NotADirectory => {
            Error::input(message(&"a file stands where a folder is needed"))
        }
        IsADirectory => Error::input(message(&"it is a folder")),
        NotFound => Error::input(message(&"no file can be made there")),
        _ => Error::failure(message(&error)),
    }
}

fn write_through(
    file: &File,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, file);
    write(&mut out)?;
    out.flush()
}

/// A finished file beside `path`, under a temporary name.
fn staged(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let file = tempfile::Builder::new()
        .prefix(".pursuit")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
    write_through(file.as_file(), write)?;
    Ok(file)
}

/// For a file of our own, whose earlier state nobody needs.
fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let replaced = staged(path, write).and_then(|file| Ok(file.persist(path)?));
    replaced.map(drop).map_err(|error| unwritable(path, error))
}

/// Writes one file. One that stood there is renamed, and its new path returned.
pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Option<PathBuf>> {
    let attempt = || {
        let existing = fs::metadata(path).ok();
        // A device or a pipe, such as /dev/stdout, can only be written in place.
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return write_through(&File::create(path)?, write).map(|()| None);
        }
        let file = staged(path, write)?;
        let name = |number| path.with_added_extension(format!("earlier-{number}"));
        let aside = (1..)
            .map(name)
            .find(|aside| !aside.exists())
            .filter(|_| existing.is_some_and(|old| old.len() > 0));
        aside.iter().try_for_each(|aside| fs::rename(path, aside))?;
        file.persist(path)?;
        Ok(aside)
    };
    attempt().map_err(|error| unwritable(path, error))
}
