//! Notices that a file has changed between one pass over it and the next.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::sparse::TenxFiles;
use super::{fcs_set, parts};
use crate::error::{Error, Result};

/// What the file system said about a file before it was first read.
#[derive(Clone, Debug)]
pub struct FileStamp {
    paths: Vec<String>,
    /// One for each part of a folder. There is none for standard input and other pipes, of which we
    /// read a copy that cannot change.
    states: Vec<FileState>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct FileState {
    inode: u64,
    len: u64,
    modified: (i64, i64),
    /// A writer can set the time of modification back, but not this one.
    changed: (i64, i64),
}

impl FileState {
    fn of_all_files(path: &str) -> Vec<Self> {
        if let Ok(Some(files)) = TenxFiles::find(Path::new(path)) {
            return files.paths().into_iter().filter_map(Self::of).collect();
        }
        match Path::new(path) {
            _ if path == "-" => Vec::new(),
            folder if folder.is_dir() => {
                let parts = parts::list(folder).unwrap_or_default();
                let parts = parts.iter().map(|part| folder.join(part));
                parts.chain(fcs_set::in_folder(folder)).filter_map(|file| Self::of(&file)).collect()
            }
            file => Self::of(file).into_iter().collect(),
        }
    }

    fn of(path: &Path) -> Option<Self> {
        let about = path.metadata().ok().filter(|about| about.is_file())?;
        Some(Self {
            inode: about.ino(),
            len: about.len(),
            modified: (about.mtime(), about.mtime_nsec()),
            changed: (about.ctime(), about.ctime_nsec()),
        })
    }
}

impl FileStamp {
    /// One stamp for all the files that make a table.
    pub fn of(paths: &[&str]) -> Self {
        let states = paths.iter().flat_map(|path| FileState::of_all_files(path)).collect();
        Self { paths: paths.iter().map(|&path| path.into()).collect(), states }
    }

    /// Passes on the outcome of reading the file, unless the file has changed since this stamp was
    /// taken. A change is reported in place of any other error, since it is the likely cause.
    pub fn verify<T>(&self, outcome: Result<T>) -> Result<T> {
        let now = self.paths.iter().flat_map(|path| FileState::of_all_files(path));
        if self.states.is_empty() || now.eq(self.states.iter().copied()) {
            return outcome;
        }
        Err(Error::input(
            "the file has changed since it was first read, and it must be read more than once; run the command again once it is complete",
        ))
    }
}
