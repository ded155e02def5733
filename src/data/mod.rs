//! Files and synthetic models, made into rows, names and labels.

mod array;
mod cells;
mod delimited;
mod dialect;
mod file;
mod gather;
mod labels;
mod model;
mod select;
mod settings;
mod source;
pub mod write;

use std::sync::Arc;

pub use cells::Cells;
pub use labels::Labels;
pub use model::Model;
pub use settings::{DataSettings, ModelKind, Sample};

use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::rows::Table;
use crate::text::counted;
use crate::warning::Warning;

/// Everything known about the data. Methods are given the table alone.
pub struct Dataset {
    pub table: Table,
    pub columns: Vec<String>,
    /// Whether each row is an image.
    pub images: bool,
    pub labels: Option<Labels>,
    /// Labelled rows that are not searched, to measure information gain on.
    pub holdout: Option<Holdout>,
    pub rows_read: usize,
    /// For each row of the table, its place among the rows read.
    pub origins: Vec<usize>,
    /// The columns that are not searched, with a cell for every row read.
    pub carried: Vec<(String, Cells)>,
    pub model: Option<Arc<Model>>,
    pub warnings: Vec<Warning>,
    pub hash: String,
}

pub struct Holdout {
    pub table: Table,
    pub labels: Vec<u32>,
}

impl Dataset {
    const FEWEST_ROWS: usize = 3;

    pub fn load(settings: &DataSettings, seed: u64, exec: &Exec) -> Result<Self> {
        if settings.path.is_empty() {
            return Model::new(settings, seed)?.dataset(settings.rows, exec)?.checked();
        }
        let whole = file::read(settings, exec)?;
        select::rows(whole, settings, seed)
            .and_then(Self::checked)
            .map_err(|error| error.at(source::name(&settings.path)))
    }

    /// From a program's own numbers.
    pub fn from_matrix<T: Copy + Into<f64>>(matrix: faer::MatRef<'_, T>) -> Result<Self> {
        let mut rows = gather::Gatherer::for_numbers(matrix.ncols(), &DataSettings::default())?;
        for row in matrix.row_iter() {
            rows.push_numbers(&row.iter().map(|&value| value.into()).collect::<Vec<_>>())?;
        }
        rows.finish()?.sealed().checked()
    }

    /// All of `table`, with nothing else known about it.
    fn plain(table: Table, columns: Vec<String>) -> Self {
        Self {
            rows_read: table.len(),
            origins: (0..table.len()).collect(),
            table,
            columns,
            images: false,
            labels: None,
            holdout: None,
            carried: Vec::new(),
            model: None,
            warnings: Vec::new(),
            hash: String::new(),
        }
    }

    /// Takes the hash of all that was read.
    fn sealed(mut self) -> Self {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        hasher.update(self.table.hash().as_bytes());
        let label_names = self.labels.iter().flat_map(|labels| &labels.names).map(String::as_str);
        let carried = self.carried.iter().flat_map(|(_, cells)| cells.iter());
        for text in self.columns.iter().map(String::as_str).chain(label_names).chain(carried) {
            hasher.update(text.as_bytes());
            hasher.update(&[0]);
        }
        self.labels.iter().for_each(|labels| hasher.update(bytemuck::cast_slice(&labels.of_row)));
        self.hash = format!("{:032x}", hasher.digest128());
        self
    }

    fn checked(self) -> Result<Self> {
        match self.table.len() {
            len if len < Self::FEWEST_ROWS => Err(Error::input(format!(
                "there {} to search, and at least {} are needed",
                if len == 1 { "is 1 row".into() } else { format!("are {}", counted(len, "row")) },
                Self::FEWEST_ROWS
            ))),
            _ => Ok(self),
        }
    }
}

/// What messages call the data.
pub fn source_name(settings: &DataSettings) -> String {
    if settings.path.is_empty() {
        "the synthetic data".into()
    } else {
        source::name(&settings.path)
    }
}

/// The same without its folders.
pub fn short_name(settings: &DataSettings) -> String {
    source_name(settings).rsplit('/').next().unwrap_or_default().into()
}

/// The name of a column that has none: `c1`, `c2`, … by its place in the file.
fn nameless(place: usize) -> String {
    format!("c{}", place + 1)
}
