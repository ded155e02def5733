//! What every format comes to: named columns, and rows that can be gone through again and again.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::error::{Error, Result};
use crate::text::quoted;
use crate::text::{counted, some_of, suggestion, thousands};
use crate::warning::{Warning, WarningKind};

const MOST_COLUMNS: usize = 1_000_000;

pub struct Sheet {
    /// The format, in words.
    pub form: String,
    pub names: Vec<String>,
    pub types: Vec<ColumnType>,
    /// The height and width, if each row is an image.
    pub image: Option<[usize; 2]>,
    /// How many rows the file claims, or seems, to have.
    pub len: Option<usize>,
    pub warnings: Vec<Warning>,
    pub body: Box<dyn Body>,
}

/// What the format says of a column.
#[derive(Clone, Copy, PartialEq)]
pub enum ColumnType {
    Numbers,
    /// Text, which may spell numbers.
    Text,
    /// Dates, labels and the like.
    Other,
    /// The index of pandas and R.
    RowNames,
    /// No name and no cells, as after a trailing delimiter.
    Blank,
}

pub type Visit<'a> = &'a mut dyn FnMut(&dyn Row) -> Result<()>;

/// Some rows, which any thread can visit. Its errors have no place.
pub type Piece<'a> = Box<dyn FnOnce(Visit<'_>) -> Result<Passed> + Send + 'a>;
pub type Pieces<'a> = Box<dyn Iterator<Item = Result<Piece<'a>>> + Send + 'a>;

/// Counts lines that are no rows.
#[derive(Clone, Copy, Default)]
pub struct Passed {
    /// Those before the last row.
    pub among: usize,
    pub all: usize,
}

impl Passed {
    pub fn then(self, next: Self, has_rows: bool) -> Self {
        let among = if has_rows { self.all + next.among } else { self.among };
        Self { among, all: self.all + next.all }
    }
}

pub trait Body {
    /// Visits up to `most` rows. An error gains the place of its row.
    fn rows(&self, most: usize, visit: Visit<'_>) -> Result<()>;

    /// All rows in order, if the format can be cut up.
    fn pieces(&self) -> Result<Option<Pieces<'_>>> {
        Ok(None)
    }

    /// How many lines the last visit passed over between its rows.
    fn non_rows(&self) -> usize {
        0
    }
}

pub trait Row {
    /// NaN if it is missing.
    fn number(&self, place: usize) -> Result<f64>;

    fn text(&self, place: usize) -> Cow<'_, str>;

    /// Appends the numbers in these places, up to the first cell that holds none.
    fn numbers(&self, places: &[usize], out: &mut Vec<f64>) -> Result<()> {
        places.iter().try_for_each(|&place| self.number(place).map(|number| out.push(number)))
    }
}

impl Row for &[f64] {
    fn number(&self, place: usize) -> Result<f64> {
        Ok(self[place])
    }

    fn text(&self, place: usize) -> Cow<'_, str> {
        if self[place].is_nan() { "".into() } else { self[place].to_string().into() }
    }
}

pub fn at_row(row: usize) -> impl Fn(Error) -> Error {
    move |error| error.at(format!("row {}", row + 1))
}

/// The name of a column that has none: `c1`, `c2`, … by its place in the file.
pub fn default_name(place: usize) -> String {
    format!("c{}", place + 1)
}

pub fn ensure_few_columns(columns: usize) -> Result<()> {
    match columns {
        0..=MOST_COLUMNS => Ok(()),
        _ => Err(Error::input(format!(
            "it has {}, and the limit is {}; if its samples are in columns, set data.transpose = true",
            counted(columns, "column"),
            thousands(MOST_COLUMNS)
        ))),
    }
}

impl Sheet {
    pub fn new(form: &str, columns: Vec<(String, ColumnType)>, body: impl Body + 'static) -> Self {
        let ((names, types), body) = (columns.into_iter().unzip(), Box::new(body));
        Self { form: form.into(), names, types, image: None, len: None, warnings: Vec::new(), body }
    }

    pub fn warn(&mut self, kind: WarningKind, message: impl Into<String>) {
        self.warnings.push(Warning::new(kind, message));
    }

    /// Gives every column a name of its own. A repeated one gets `.1`, `.2`, …, as in pandas.
    pub(super) fn named(mut self) -> Result<Self> {
        ensure_few_columns(self.names.len())?;
        for (place, name) in self.names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
            *name = default_name(place);
        }
        let mut taken: HashSet<String> = self.names.iter().cloned().collect();
        let (mut seen, mut renamed) = (std::collections::HashMap::new(), Vec::new());
        for name in &mut self.names {
            let copies = seen.entry(name.clone()).and_modify(|copies| *copies += 1).or_insert(0);
            if *copies > 0 {
                while !taken.insert(format!("{name}.{copies}")) {
                    *copies += 1;
                }
                *name = format!("{name}.{copies}");
                renamed.push(name.clone());
            }
        }
        if !renamed.is_empty() {
            self.warn(
                WarningKind::RepeatedName,
                format!("repeated column names became {}", some_of(&renamed)),
            );
        }
        Ok(self)
    }

    /// Visits the first rows, by which the columns are judged before the whole file is read.
    pub fn for_each_head_row(&self, visit: Visit<'_>) -> Result<()> {
        self.body.rows(Self::head_len(self.names.len()), visit)
    }

    pub fn position(&self, name: &str) -> Result<usize> {
        self.names.iter().position(|known| known == name).ok_or_else(|| self.no_such_column(name))
    }

    pub fn no_such_column(&self, name: &str) -> Error {
        let (known, nearest) = (some_of(&self.names), suggestion(name, &self.names));
        let hints = self.warnings.iter().filter(|warning| warning.is(WarningKind::NoHeader));
        let hints: String = hints.map(|warning| format!("; {}", warning.message)).collect();
        Error::input(format!(
            "there is no column {} (the columns are {known}){nearest}{hints}",
            quoted(name)
        ))
    }

    /// How many rows the columns are first judged by.
    pub fn head_len(width: usize) -> usize {
        (1_000_000 / width.max(1)).clamp(20, 1000)
    }
}
