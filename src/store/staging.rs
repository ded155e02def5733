//! Hidden files and folders in which output is written before it is renamed into place.
//!
//! A process that dies by a signal runs no destructors, so every such path is also on a list for
//! the whole process. The list's lock is held while a path is created and while it is renamed into
//! place. [`discard_unfinished_writes`] takes the same lock, so it never sees either half done.

use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use tempfile::{NamedTempFile, TempDir};

const HIDDEN_PREFIX: &str = ".pursuit";

/// Who may read what is written.
#[derive(Clone, Copy)]
pub enum Access {
    /// Whoever the umask allows.
    Umask,
    OwnerOnly,
}

impl Access {
    fn file_mode(self) -> u32 {
        match self {
            Self::Umask => 0o666,
            Self::OwnerOnly => 0o600,
        }
    }

    pub fn folder_mode(self) -> u32 {
        match self {
            Self::Umask => 0o777,
            Self::OwnerOnly => 0o700,
        }
    }
}

/// A hidden file or folder. It is removed unless it is committed.
pub struct Staged<T> {
    pub temporary: T,
    /// This is dropped after `temporary`, when the folders that were made for it may be empty.
    registration: Registration,
}

impl Staged<NamedTempFile> {
    /// Creates an empty file in `folder`, and `folder` itself if need be.
    pub fn file_in(folder: &Path, access: Access) -> io::Result<Self> {
        Self::create(folder, access, || {
            tempfile::Builder::new()
                .prefix(HIDDEN_PREFIX)
                .permissions(Permissions::from_mode(access.file_mode()))
                .tempfile_in(folder)
        })
    }
}

impl Staged<TempDir> {
    /// Creates an empty folder in `folder`, and `folder` itself if need be.
    pub fn folder_in(folder: &Path) -> io::Result<Self> {
        Self::create(folder, Access::Umask, || {
            tempfile::Builder::new().prefix(HIDDEN_PREFIX).tempdir_in(folder)
        })
    }
}

impl<T: AsRef<Path>> Staged<T> {
    fn create(
        folder: &Path,
        access: Access,
        create_temporary: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<Self> {
        let mut unfinished = unfinished_writes();
        let missing = folder.ancestors().take_while(|ancestor| !ancestor.exists());
        let new_folders = missing.map(Path::to_owned).collect();
        DirBuilder::new().recursive(true).mode(access.folder_mode()).create(folder)?;
        let temporary = create_temporary()?;
        let path = temporary.as_ref().to_owned();
        unfinished.push(UnfinishedWrite { path: path.clone(), new_folders });
        Ok(Self { temporary, registration: Registration { path } })
    }

    /// Runs the renames that put the output in place. A signal waits until all of them are done.
    pub fn commit<R>(self, rename: impl FnOnce(T) -> io::Result<R>) -> io::Result<R> {
        let Self { temporary, registration } = self;
        let lock = unfinished_writes();
        let outcome = rename(temporary);
        drop(lock);
        drop(registration);
        outcome
    }
}

/// Removes every hidden file and folder of this process, which is about to die. Any thread that
/// begins, commits or gives up a write after this blocks for ever.
pub fn discard_unfinished_writes() {
    // The lock is never released, so a second call must not ask for it.
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let unfinished = unfinished_writes();
        for write in unfinished.iter().rev() {
            write.remove_temporary();
            write.remove_empty_folders();
        }
        std::mem::forget(unfinished);
    });
}

struct UnfinishedWrite {
    path: PathBuf,
    /// The folders that were created to hold it, innermost first.
    new_folders: Vec<PathBuf>,
}

impl UnfinishedWrite {
    fn remove_temporary(&self) {
        // Another thread may still be adding files, which makes an attempt fail. That thread stops
        // once a folder that it writes to is gone. The limit is for a folder that can never go.
        const MOST_ATTEMPTS: usize = 100;
        if !self.path.is_dir() {
            let _ = fs::remove_file(&self.path);
            return;
        }
        for _ in 0..MOST_ATTEMPTS {
            if fs::remove_dir_all(&self.path).is_ok() || !self.path.exists() {
                return;
            }
        }
    }

    fn remove_empty_folders(&self) {
        for folder in &self.new_folders {
            // This fails, as it should, if the folder holds anything.
            let _ = fs::remove_dir(folder);
        }
    }
}

fn unfinished_writes() -> MutexGuard<'static, Vec<UnfinishedWrite>> {
    static WRITES: Mutex<Vec<UnfinishedWrite>> = Mutex::new(Vec::new());
    WRITES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a path on the list of unfinished writes for as long as it lives.
struct Registration {
    path: PathBuf,
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut unfinished = unfinished_writes();
        if let Some(index) = unfinished.iter().position(|write| write.path == self.path) {
            unfinished.remove(index).remove_empty_folders();
        }
    }
}
