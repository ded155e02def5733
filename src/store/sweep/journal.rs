//! Finished trials, a line of JSON each.
//!
//! Every process appends to a new file of its own, so none needs a lock, even on NFS. A line that a
//! kill cut short does not parse, and its trial is done again.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::store::{shown, unique, unwritable};
use crate::sweep::trial::Trial;
use crate::sweep::{Plan, Slot};

/// A line's file, offset and length; all 0 for a trial that is missing.
type Place = [u64; 3];

pub struct Journal {
    /// The last is this process's own.
    files: Vec<PathBuf>,
    /// Once it is made, with its length.
    own: Option<(File, u64)>,
    /// A `Place` for every trial, in a nameless file so that memory does not grow with them.
    index: File,
    trials: usize,
}

impl Journal {
    /// Hands `each` every trial in the folder, once. Our file's name will begin with `stem`.
    pub fn open(
        folder: &Path,
        stem: String,
        plan: &Plan,
        mut each: impl FnMut(&Trial),
    ) -> Result<Self> {
        let attempt = || -> io::Result<_> {
            let mut files: Vec<_> =
                fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
            files.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
            files.sort();
            let index = tempfile::tempfile().or_else(|_| tempfile::tempfile_in(folder))?;
            index.set_len((plan.len() * size_of::<Place>()) as u64)?;
            Ok(Self { files, own: None, index, trials: plan.grid().trials() })
        };
        let mut journal = attempt().map_err(|error| unwritable(folder, error))?;
        for (number, path) in (0..).zip(&journal.files) {
            let mut attempt = || -> io::Result<()> {
                let mut offset = 0;
                for line in BufReader::new(File::open(path)?).split(b'\n') {
                    let line = line?;
                    if let Ok(trial @ Trial { cell, trial: count, .. }) =
                        serde_json::from_slice(&line)
                        && cell < plan.cells.len()
                        && count < journal.trials
                        && journal.place(Slot { cell, trial: count })?.is_none()
                    {
                        journal.note(&trial, [number, offset, line.len() as u64])?;
                        each(&trial);
                    }
                    offset += line.len() as u64 + 1;
                }
                Ok(())
            };
            attempt()
                .map_err(|error| Error::failure(format!("cannot read {}: {error}", shown(path))))?;
        }
        journal.files.push(folder.join(format!("{stem}-{:016x}.jsonl", unique())));
        Ok(journal)
    }

    fn position(&self, Slot { cell, trial }: Slot) -> u64 {
        ((cell * self.trials + trial) * size_of::<Place>()) as u64
    }

    fn place(&self, slot: Slot) -> io::Result<Option<Place>> {
        let mut place = Place::default();
        self.index.read_exact_at(bytemuck::bytes_of_mut(&mut place), self.position(slot))?;
        Ok((place[2] > 0).then_some(place))
    }

    fn note(&self, &Trial { cell, trial, .. }: &Trial, place: Place) -> io::Result<()> {
        self.index.write_all_at(bytemuck::bytes_of(&place), self.position(Slot { cell, trial }))
    }

    pub fn has(&self, slot: Slot) -> Result<bool> {
        let place = self
            .place(slot)
            .map_err(|error| Error::failure(format!("the journal's index: {error}")));
        Ok(place?.is_some())
    }

    pub fn append(&mut self, trial: &Trial) -> Result<()> {
        let number = self.files.len() - 1;
        let mut attempt = || {
            let line = serde_json::to_string(trial)? + "\n";
            let (mut file, offset) = match self.own.take() {
                Some(own) => own,
                None => (File::create_new(&self.files[number])?, 0),
            };
            file.write_all(line.as_bytes())?;
            self.own = Some((file, offset + line.len() as u64));
            self.note(trial, [number as u64, offset, line.len() as u64])
        };
        attempt().map_err(|error| unwritable(&self.files[number], error))
    }

    pub fn read(&self, slot: Slot) -> io::Result<Option<Trial>> {
        let Some([file, offset, len]) = self.place(slot)? else { return Ok(None) };
        let mut line = vec![0; len as usize];
        File::open(&self.files[file as usize])?.read_exact_at(&mut line, offset)?;
        Ok(Some(serde_json::from_slice(&line)?))
    }
}
