//! Files and synthetic models, made into rows, names and labels.

mod advice;
mod cells;
mod exact;
mod examples;
mod file;
mod filter;
mod gaps;
mod gather;
mod labels;
mod look;
mod matrix;
mod model;
mod picked;
mod picker;
mod ration;
mod read;
mod reshape;
mod roles;
mod select;
mod settings;
mod stream;
pub mod write;

use std::sync::Arc;

pub use cells::{Carried, Cells};
pub use labels::Labels;
pub use model::{Model, SignalClass, signal_law};
pub use read::is_number;
pub use roles::Why;
pub use settings::{DataSettings, Dig, DigAction, ModelKind, Sample, Scaling};
pub use stream::{Block, Stream};

use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::rows::transform::{Operation, Transform};
use crate::rows::{Recipe, Table, ensure_room};
use crate::text::counted;
use crate::warning::Warning;
use exact::Exact;
use ration::Streamed;
use read::{nameless, source};
use reshape::{Reshaping, narrowed, remaining};

/// Everything known about the data. Methods are given the table and the examples alone.
pub struct Dataset {
    pub table: Table,
    /// The same before its transforms, if they change any number.
    untransformed: Option<Table>,
    pub columns: Vec<String>,
    pub recipe: Recipe,
    pub transforms: Vec<Transform>,
    pub labels: Option<Labels>,
    /// Labelled rows that are not searched, to measure information gain on.
    pub holdout: Option<Holdout>,
    /// The rows of the table that `data.like` names.
    pub examples: Vec<usize>,
    /// Of a file that is streamed, only those held.
    pub rows_read: usize,
    streamed: Option<Streamed>,
    /// For each row of the table, its place among the rows read.
    pub origins: Vec<usize>,
    /// The columns that are not searched, with a cell for every row read.
    pub carried: Vec<Carried>,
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
    /// In bytes.
    const LARGE: usize = 40_000_000;

    pub fn load(settings: &DataSettings, seed: u64, exec: &Exec) -> Result<Self> {
        let whole = match settings.path.is_empty() {
            true => {
                Model::new(settings, seed)?.dataset(settings.rows, exec)?.dug(settings, exec)?
            }
            false => file::read(settings, exec)?,
        };
        whole.chosen(settings, seed).map_err(|error| error.at(source_name(settings)))
    }

    /// From a program's own numbers. Of the settings, only `like` is read.
    pub fn from_matrix<T: Copy + Into<f64>>(
        matrix: faer::MatRef<'_, T>,
        settings: &DataSettings,
    ) -> Result<Self> {
        matrix::dataset(matrix)?.sealed().chosen(settings, 0)
    }

    /// Leaves the memory to the prepared rows, if the table is large.
    pub fn filed_away(mut self) -> Self {
        let tables = [&mut self.table].into_iter().chain(&mut self.untransformed);
        tables.for_each(|table| table.stored.file_away(Self::LARGE));
        self
    }

    /// Whether the file must be read again to score every row.
    pub fn is_streamed(&self) -> bool {
        self.streamed.is_some()
    }

    /// Of a streamed file: the `data.memory_gb` that gives this sample again.
    pub fn sampled_within(&self) -> Option<f64> {
        self.streamed.as_ref().map(|streamed| streamed.gigabytes)
    }

    pub fn rows_in_file(&self) -> usize {
        self.streamed.as_ref().map_or(self.rows_read, |streamed| streamed.rows_in_file)
    }

    /// Of one of the rows read.
    pub fn place_in_file(&self, origin: usize) -> usize {
        self.streamed.as_ref().map_or(origin, |streamed| streamed.places[origin])
    }

    /// The inverse.
    fn origin_at(&self, place: usize) -> Option<usize> {
        match &self.streamed {
            Some(streamed) => streamed.places.binary_search(&place).ok(),
            None => (place < self.rows_read).then_some(place),
        }
    }

    /// In the file's own units.
    pub fn as_written(&self) -> &Table {
        self.untransformed.as_ref().unwrap_or(&self.table)
    }

    /// The carried column that names the rows best.
    pub fn ids(&self) -> Option<&Carried> {
        let of_kind = |why| self.carried.iter().find(|column| column.why == why);
        let is_naming = |column: &&Carried| {
            column.why == Why::Text && 2 * column.levels().names.len() > self.rows_read
        };
        (of_kind(Why::Id).or(of_kind(Why::Identifier)))
            .or_else(|| self.carried.iter().find(is_naming))
            .or(of_kind(Why::RowNames).filter(|column| !column.numbers_the_rows()))
    }

    /// What `data.like` would call a row of the table: its id, and its number if ids repeat.
    pub fn name_of(&self, row: usize) -> String {
        let origin = self.origins[row];
        let number = self.place_in_file(origin) + 1;
        let Some(ids) = self.ids() else { return format!("row {number}") };
        let id = ids.cells.get(origin).trim();
        if ids.levels().names.len() < self.rows_read {
            format!("{id} (#{number})")
        } else {
            id.into()
        }
    }

    fn cells_of(&self, name: &str) -> Option<&Cells> {
        self.carried.iter().find(|column| column.name == name).map(|column| &column.cells)
    }

    /// All of `table`, with nothing else known about it.
    fn plain(table: Table, columns: Vec<String>) -> Self {
        Self {
            rows_read: table.len(),
            streamed: None,
            origins: (0..table.len()).collect(),
            table,
            untransformed: None,
            columns,
            recipe: Recipe::default(),
            transforms: Vec::new(),
            labels: None,
            holdout: None,
            examples: Vec::new(),
            carried: Vec::new(),
            model: None,
            warnings: Vec::new(),
            hash: String::new(),
        }
    }

    /// A model's rows that were dug into follow the model no longer.
    fn dug(mut self, settings: &DataSettings, exec: &Exec) -> Result<Self> {
        if settings.dig.is_empty() {
            return Ok(self);
        }
        ensure_room(self.table.len(), self.table.dims(), 16)?;
        let mut exact = Exact::new(self.table.dims());
        (0..self.table.len()).for_each(|row| exact.push(&self.table.row(row)));
        (self.model, self.holdout) = (None, None);
        let mut data = self.reshaped(exact, settings, exec)?;
        data.labels = data.labels.map(|labels| labels.select(&data.origins));
        Ok(data)
    }

    /// After the transforms. `exact` are the table's numbers in f64.
    fn reshaped(mut self, exact: Exact, settings: &DataSettings, exec: &Exec) -> Result<Self> {
        if !settings.reshapes() {
            return Ok(self);
        }
        self.table.stored.file_away(Self::LARGE);
        let (names, batches) = (&self.columns, self.cells_of(&settings.adjust));
        let (origins, transforms, warnings) = (self.origins.clone(), Vec::new(), Vec::new());
        let mut reshaping =
            Reshaping { names, rows: exact, origins, batches, transforms, warnings };
        reshaping.follow(settings, &exec.doing("transforming the rows"))?;
        let Reshaping { rows: exact, origins, transforms, warnings, .. } = reshaping;
        let columns = remaining(names, &transforms);
        if columns.is_empty() {
            return Err(Error::input("no column would be left to search"));
        }
        let changes = |transform: &Transform| {
            !matches!(transform.operation, Operation::Keep { .. } | Operation::Drop)
        };
        if transforms.iter().any(changes) {
            let rows: Vec<_> =
                origins.iter().flat_map(|origin| self.origins.binary_search(origin)).collect();
            let places = crate::rows::transform::places(&columns, names)?;
            let untransformed = self.untransformed.insert(self.table.part(&rows, &places));
            untransformed.stored.file_away(Self::LARGE);
        }
        self.table = narrowed(&exact, names, &columns)?;
        if columns != self.columns {
            (self.recipe.inputs, self.recipe.image) =
                (Some(std::mem::replace(&mut self.columns, columns)), None);
        }
        self.warnings.extend(warnings);
        self.recipe.leave_out(self.origins.len() - origins.len(), "by a transform or by digging");
        Ok(Self { origins, transforms, ..self })
    }

    /// Takes the hash of all that was read.
    fn sealed(mut self) -> Self {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        hasher.update(self.table.hash().as_bytes());
        let label_names = self.labels.iter().flat_map(|labels| &labels.names).map(String::as_str);
        let carried = self.carried.iter().flat_map(|column| column.cells.iter());
        for text in self.columns.iter().map(String::as_str).chain(label_names).chain(carried) {
            hasher.update(text.as_bytes());
            hasher.update(&[0]);
        }
        self.labels.iter().for_each(|labels| hasher.update(bytemuck::cast_slice(&labels.of_row)));
        self.hash = format!("{:032x}", hasher.digest128());
        self
    }

    /// The classes and the sample that the settings ask for, with the examples among them.
    fn chosen(mut self, settings: &DataSettings, seed: u64) -> Result<Self> {
        let mut examples = Vec::new();
        if !settings.like.is_empty() {
            let (rows, how) =
                examples::find(&settings.like, &self).map_err(|error| error.at("data.like"))?;
            examples = rows;
            self.warnings.push(how);
        }
        let places =
            |data: &Self| examples.iter().flat_map(|row| data.origins.binary_search(row)).collect();
        self.examples = places(&self);
        let mut data = select::rows(self, settings, seed)?;
        data.examples = places(&data);
        data.recipe.frame = Some(data.table.frame.clone()).filter(|_| data.model.is_none());
        if data.table.len() >= Self::FEWEST_ROWS {
            return Ok(data);
        }
        let causes = data.warnings.iter().filter(|warning| {
            ["missing-values", "rows-chosen", "other-tables"].contains(&&*warning.code)
        });
        Err(Error::input(format!(
            "there {} {} to search, and at least {} are needed{}",
            if data.table.len() == 1 { "is" } else { "are" },
            counted(data.table.len(), "row"),
            Self::FEWEST_ROWS,
            causes.map(|warning| format!("; {}", warning.message)).collect::<String>()
        )))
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
