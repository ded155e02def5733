//! The finished trials, one line of JSON each.
//!
//! Every process appends to a new file of its own, so none needs a lock, even on NFS. A line that a
//! kill cut short does not parse, and its trial is run again.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::store::files::{shown, unique, write_error};
use crate::sweep::trial::Trial;
use crate::sweep::{Plan, TrialId};

/// The journal's folder within the sweep's folder.
pub const FOLDER_NAME: &str = "journal";

pub struct Journal {
    /// The last is the one that this process writes.
    files: Vec<PathBuf>,
    /// That file is created when the first trial is appended.
    output: Option<File>,
    output_len: u64,
    index: TrialIndex,
}

impl Journal {
    /// Reads every file in `folder`, and calls `visit` once for each trial, even if two processes ran
    /// it. The name of the file that this process writes begins with `name_prefix`.
    pub fn open(
        folder: &Path,
        name_prefix: &str,
        plan: &Plan,
        visit: &mut dyn FnMut(&Trial),
    ) -> Result<Self> {
        let mut files = list_files(folder).map_err(|error| write_error(folder, error))?;
        let index = TrialIndex::new(plan, folder).map_err(|error| write_error(folder, error))?;
        for (number, path) in files.iter().enumerate() {
            index
                .add_file(number, path, visit)
                .map_err(|error| Error::failure(format!("cannot read {}: {error}", shown(path))))?;
        }
        files.push(folder.join(format!("{name_prefix}-{:016x}.jsonl", unique())));
        Ok(Self { files, output: None, output_len: 0, index })
    }

    pub fn contains(&self, id: TrialId) -> Result<bool> {
        match self.index.get(id) {
            Ok(location) => Ok(location.is_some()),
            Err(error) => Err(Error::failure(format!("the journal's index: {error}"))),
        }
    }

    pub fn append(&mut self, trial: &Trial) -> Result<()> {
        let number = self.files.len() - 1;
        let path = &self.files[number];
        let mut attempt = || {
            let line = serde_json::to_string(trial)? + "\n";
            // After a failed write the file is not put back, so that nothing follows a torn line.
            let mut file = match self.output.take() {
                Some(file) => file,
                None => File::create_new(path)?,
            };
            file.write_all(line.as_bytes())?;
            self.output = Some(file);
            let location = LineLocation { file: number, offset: self.output_len, len: line.len() };
            self.output_len += line.len() as u64;
            self.index.set(trial.id(), location)
        };
        attempt().map_err(|error| write_error(path, error))
    }

    pub fn read(&self, id: TrialId) -> io::Result<Option<Trial>> {
        let Some(location) = self.index.get(id)? else { return Ok(None) };
        let mut line = vec![0; location.len];
        File::open(&self.files[location.file])?.read_exact_at(&mut line, location.offset)?;
        Ok(Some(serde_json::from_slice(&line)?))
    }
}

fn list_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "jsonl") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// Where a trial's line is.
struct LineLocation {
    /// An index into the journal's files.
    file: usize,
    offset: u64,
    len: usize,
}

/// A [`LineLocation`] as the index stores it. All zeros stand for a trial that is missing.
type IndexEntry = [u64; 3];

/// The location of every trial. It is kept in a temporary file, so that memory does not grow with
/// the number of trials.
struct TrialIndex {
    file: File,
    cells: usize,
    trials_per_cell: usize,
}

impl TrialIndex {
    fn new(plan: &Plan, fallback_folder: &Path) -> io::Result<Self> {
        let file = tempfile::tempfile().or_else(|_| tempfile::tempfile_in(fallback_folder))?;
        file.set_len((plan.len() * size_of::<IndexEntry>()) as u64)?;
        Ok(Self { file, cells: plan.cells.len(), trials_per_cell: plan.grid().trials() })
    }

    /// Notes where each new trial in a journal file is, and calls `visit` with it.
    fn add_file(
        &self,
        number: usize,
        path: &Path,
        visit: &mut dyn FnMut(&Trial),
    ) -> io::Result<()> {
        let mut offset = 0;
        for line in BufReader::new(File::open(path)?).split(b'\n') {
            let line = line?;
            if let Ok(trial) = serde_json::from_slice::<Trial>(&line)
                && trial.cell < self.cells
                && trial.trial < self.trials_per_cell
                && self.get(trial.id())?.is_none()
            {
                self.set(trial.id(), LineLocation { file: number, offset, len: line.len() })?;
                visit(&trial);
            }
            offset += line.len() as u64 + 1;
        }
        Ok(())
    }

    fn entry_offset(&self, id: TrialId) -> u64 {
        ((id.cell * self.trials_per_cell + id.trial) * size_of::<IndexEntry>()) as u64
    }

    fn get(&self, id: TrialId) -> io::Result<Option<LineLocation>> {
        let mut entry = IndexEntry::default();
        self.file.read_exact_at(bytemuck::bytes_of_mut(&mut entry), self.entry_offset(id))?;
        let [file, offset, len] = entry;
        Ok((len > 0).then_some(LineLocation { file: file as usize, offset, len: len as usize }))
    }

    fn set(&self, id: TrialId, location: LineLocation) -> io::Result<()> {
        let entry: IndexEntry = [location.file as u64, location.offset, location.len as u64];
        self.file.write_all_at(bytemuck::bytes_of(&entry), self.entry_offset(id))
    }
}
