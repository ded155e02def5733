//! Opens all the files that the settings name as one sheet.

use super::settings::DataSettings;
use super::steps::Pipeline;
use super::transform::Operation;
use crate::error::Result;
use crate::exec::Exec;
use crate::read::{self, FILE_COLUMN, FileStamp, ReadSettings, Sheet, WantedLists};

impl DataSettings {
    /// The files and folders that hold the rows.
    pub fn data_paths(&self) -> Vec<&str> {
        let file = Some(&self.path).filter(|_| self.held.is_none());
        file.into_iter().chain(&self.more_paths).map(String::as_str).collect()
    }

    /// Those, and the file of `data.meta`.
    pub fn table_paths(&self) -> Vec<&str> {
        let mut paths = self.data_paths();
        if !self.meta.is_empty() {
            paths.push(&self.meta);
        }
        paths
    }

    pub fn stamp(&self) -> FileStamp {
        FileStamp::of(&self.table_paths())
    }

    /// The sheet that is to be searched.
    pub fn open(&self, exec: &Exec) -> Result<Sheet> {
        let takes_any_column = self.columns.is_empty() || self.columns.contains(&"*".into());
        let lists = WantedLists {
            names: self.columns.clone(),
            embedding: self.embedding && takes_any_column,
        };
        self.open_with(lists, false, exec)
    }

    /// The sheet with the columns that a fitted pipeline reads.
    pub fn open_for(&self, pipeline: &Pipeline, exec: &Exec) -> Result<Sheet> {
        let lists = WantedLists { names: pipeline.read_inputs().to_vec(), embedding: false };
        // What was fitted to several FCS files must apply to a single new one.
        let is_batch = pipeline.transforms().any(
            |transform| matches!(&transform.operation, Operation::Adjust { by, .. } if by == FILE_COLUMN),
        );
        let is_given = pipeline.coding().categories().iter().any(|own| own.column == FILE_COLUMN);
        self.open_with(lists, is_batch || is_given, exec)
    }

    fn open_with(&self, lists: WantedLists, names_the_file: bool, exec: &Exec) -> Result<Sheet> {
        let reading = ReadSettings { lists, ..self.reading.clone() };
        let sheet = if let Some(held) = &self.held {
            read::open_held(held, &reading, exec)?
        } else if !self.more_paths.is_empty()
            || (names_the_file && read::is_fcs_file(&self.path, exec))
        {
            read::open_together(&self.data_paths(), &reading, exec)?
        } else {
            read::open(&self.path, &reading, exec)?
        };
        if self.meta.is_empty() {
            return Ok(sheet);
        }
        read::with_meta(sheet, &self.meta, &reading, exec)
    }
}
