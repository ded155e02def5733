//! Writes single files, each whole or not at all.

use std::fs::{self, File, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::staging::{Access, Staged};
use crate::error::{Error, Result};
use crate::home;
use crate::text::printable;

const BUFFER_BYTES: usize = 1 << 16;

/// A path as messages show it.
pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// A number for a file's name that no other process will pick. A folder may be shared among machines,
/// so a process id would not do, and `rand`'s own seed needs `/dev/urandom` in a static program.
pub fn unique() -> u64 {
    RandomState::new().hash_one(())
}

/// Explains why `path` could not be written. A bad path is the input's fault; a full disk is not.
pub fn write_error(path: &Path, error: io::Error) -> Error {
    // A writer that reads as it goes passes on the error of its input.
    let error = match error.downcast::<Error>() {
        Ok(input_error) => return input_error,
        Err(error) => error,
    };
    let message = |cause: &str| format!("cannot write {}: {cause}", shown(path));
    match error.kind() {
        ErrorKind::AlreadyExists | ErrorKind::NotADirectory => {
            Error::input(message("a file stands where a folder is needed"))
        }
        ErrorKind::IsADirectory => Error::input(message("it is a folder")),
        ErrorKind::NotFound => Error::input(message("no file can be made there")),
        _ => Error::failure(message(&error.to_string())),
    }
}

/// Writes to `file` through a buffer, and flushes it.
pub fn write_through(
    file: &File,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
    write(&mut out)?;
    out.flush()
}

/// Writes a complete file beside `path`, under a hidden name.
pub fn stage(
    path: &Path,
    access: Access,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<Staged<NamedTempFile>> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let staged = Staged::file_in(folder, access)?;
    write_through(staged.temporary.as_file(), write)?;
    Ok(staged)
}

/// Overwrites a file that this program maintains, and whose earlier contents nobody needs.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let staged = stage(path, Access::Umask, write);
    overwrite(path, staged).map_err(|error| write_error(path, error))
}

/// Like [`replace`], for a file that no other user may read. A saved run, for example, holds column
/// names and values from the user's data.
pub fn replace_private(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    if let Some(state) = home::state().filter(|state| path.starts_with(state)) {
        // Version 0.1.0 left this folder and the runs in it open to all. If it cannot be closed,
        // the new file's own mode still protects it.
        let _ = fs::set_permissions(state, Permissions::from_mode(Access::OwnerOnly.folder_mode()));
    }
    let staged = stage(path, Access::OwnerOnly, write);
    overwrite(path, staged).map_err(|error| write_error(path, error))
}

fn overwrite(path: &Path, staged: io::Result<Staged<NamedTempFile>>) -> io::Result<()> {
    staged?.commit(|file| {
        file.persist(path)?;
        Ok(())
    })
}

/// Writes a file that the user has named. If one was there already, it is renamed, and its new path
/// is returned.
pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Option<PathBuf>> {
    let attempt = || {
        let existing = fs::metadata(path).ok();
        // A device or a pipe, such as /dev/stdout, can only be written in place.
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            write_through(&File::create(path)?, write)?;
            return Ok(None);
        }
        let needs_backup = existing.is_some_and(|existing| existing.len() > 0);
        stage(path, Access::Umask, write)?.commit(|file| {
            let backup = if needs_backup { Some(move_to_backup(path)?) } else { None };
            file.persist(path)?;
            Ok(backup)
        })
    };
    attempt().map_err(|error| write_error(path, error))
}

/// Renames a file to the first of `NAME.earlier-1`, `NAME.earlier-2`, … that is free.
fn move_to_backup(path: &Path) -> io::Result<PathBuf> {
    let mut number = 1;
    loop {
        let backup = path.with_added_extension(format!("earlier-{number}"));
        if !backup.exists() {
            fs::rename(path, &backup)?;
            return Ok(backup);
        }
        number += 1;
    }
}
