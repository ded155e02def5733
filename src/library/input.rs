//! The rows that a program gives to the library: a file, or named columns.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use faer::MatRef;

use crate::error::{Error, Result};
use crate::preset::Preset;
use crate::read::{
    ColumnType, Held, HeldCells, HeldNumbers, HeldTable, NumberRows, TextColumn, default_name,
};
use crate::text::{counted, quoted, thousands};

/// What messages and the report call a table that is no file.
const HELD_NAME: &str = "the table";

/// Rows to search or to score. Make one from a [`Table`], or from the path of anything that the
/// command line reads.
pub struct Input(Source);

enum Source {
    File(PathBuf),
    Columns(Table),
    Held(HeldTable),
}

/// Named columns of numbers and of text, which are treated as those of a file are.
#[derive(Clone, Default)]
pub struct Table {
    columns: Vec<(String, Cells)>,
}

#[derive(Clone)]
enum Cells {
    Numbers(Arc<[f64]>),
    Text(TextColumn),
}

impl Table {
    /// The columns of a matrix, named `c1`, `c2` and so on.
    pub fn from_matrix<T: Copy + Into<f64>>(rows: MatRef<'_, T>) -> Self {
        rows.col_iter().enumerate().fold(Self::default(), |table, (number, column)| {
            table.numbers(default_name(number), column.iter().copied())
        })
    }

    /// Adds a column of numbers, in which NaN is a missing value.
    #[must_use]
    pub fn numbers(
        mut self,
        name: impl Into<String>,
        values: impl IntoIterator<Item: Into<f64>>,
    ) -> Self {
        self.columns
            .push((name.into(), Cells::Numbers(values.into_iter().map(Into::into).collect())));
        self
    }

    /// Adds a column of text, such as ids, labels or categories. It is searched only if
    /// `data.columns` names it.
    #[must_use]
    pub fn text(
        mut self,
        name: impl Into<String>,
        cells: impl IntoIterator<Item: AsRef<str>>,
    ) -> Self {
        self.columns.push((name.into(), Cells::Text(cells.into_iter().collect())));
        self
    }

    fn into_held(self) -> Result<HeldTable> {
        let len = self.columns.first().map_or(0, |(_, cells)| cells.len());
        if let Some((name, cells)) = self.columns.iter().find(|(_, cells)| cells.len() != len) {
            return Err(Error::input(format!(
                "column {} has {}, and column {} has {}",
                quoted(name),
                counted(cells.len(), "row"),
                quoted(&self.columns[0].0),
                thousands(len)
            )));
        }
        let mut numbers = Vec::new();
        let held = |(name, cells)| match cells {
            Cells::Text(cells) => (name, HeldCells::Text(ColumnType::Other, cells)),
            Cells::Numbers(values) => {
                numbers.push(values);
                (name, HeldCells::Numbers)
            }
        };
        Ok(HeldTable {
            form: "columns in memory".into(),
            len,
            columns: self.columns.into_iter().map(held).collect(),
            added: 0,
            numbers: Box::new(NumberColumns(numbers)),
            matrix: None,
            image: None,
        })
    }
}

impl Cells {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Text(cells) => cells.len(),
        }
    }
}

struct NumberColumns(Vec<Arc<[f64]>>);

impl HeldNumbers for NumberColumns {
    fn read(&self, rows: Range<usize>) -> Result<NumberRows> {
        let row = |row: usize| self.0.iter().map(move |column| column[row]);
        Ok(NumberRows::Dense(rows.flat_map(row).collect()))
    }
}

impl Input {
    pub(crate) fn held(table: HeldTable) -> Self {
        Self(Source::Held(table))
    }

    /// The preset, with these rows in the place of its own.
    pub(crate) fn in_preset(self, mut preset: Preset) -> Result<Preset> {
        let (path, held) = match self.0 {
            Source::File(path) => (path.into_os_string().into_string(), None),
            Source::Columns(table) => {
                (Ok(HELD_NAME.into()), Some(table.into_held().map_err(|own| own.at(HELD_NAME))?))
            }
            Source::Held(table) => (Ok(HELD_NAME.into()), Some(table)),
        };
        let path = path.map_err(|path| Error::input("its name is not UTF-8").at(path.display()))?;
        if path.is_empty() {
            return Err(Error::input("the name of the data file is empty"));
        }
        preset.set_value("data.path", path.into())?;
        if let Some(table) = held {
            let data = &mut preset.settings.data;
            data.path = HELD_NAME.into();
            data.more_paths.clear();
            data.held = Some(Held(table.into()));
        }
        Ok(preset)
    }
}

impl From<Table> for Input {
    fn from(table: Table) -> Self {
        Self(Source::Columns(table))
    }
}

impl From<PathBuf> for Input {
    fn from(path: PathBuf) -> Self {
        Self(Source::File(path))
    }
}

impl<P: AsRef<Path> + ?Sized> From<&P> for Input {
    fn from(path: &P) -> Self {
        path.as_ref().to_owned().into()
    }
}
