//! The data frames `obs` and `var` of an h5ad file, in each layout that anndata has had.
//!
//! | anndata | A data frame | Its categories |
//! | --- | --- | --- |
//! | up to 0.6 | one dataset of records, with the index first | in `uns/NAME_categories` |
//! | 0.7 | a group with a dataset for each column | in its group `__categories` |
//! | from 0.8 | the same | in a group with the column's `codes` |

use hdf5_reader::group::Group;
use hdf5_reader::{Dataset, Datatype};

use super::annotated::Annotation;
use super::hdf5::{self, damaged};
use super::hdf5_text::{Records, texts, texts_of};
use crate::error::{Error, Result};
use crate::read::text_column::TextColumn;
use crate::text::quoted;

/// What anndata calls an index that has no name.
const NAMELESS: [&str; 2] = ["_index", "index"];

pub struct DataFrame {
    pub index: Annotation,
    pub columns: Vec<Annotation>,
    /// The columns of a type that has no text.
    pub unread: Vec<String>,
}

/// Which parts of a data frame to read.
#[derive(Clone, Copy, PartialEq)]
pub enum Parts {
    Index,
    All,
}

impl DataFrame {
    /// The data frame at `path`. A nameless index gets `index_name`.
    pub fn read(root: &Group, path: &str, index_name: &str, parts: Parts) -> Result<Self> {
        let parent = match path.rsplit_once('/') {
            Some((parent, _)) => &root.group(parent).map_err(damaged)?,
            None => root,
        };
        let name = path.rsplit('/').next().unwrap_or_default();
        let frame = match parent.dataset(name) {
            Ok(records) => Self::of_records(&records, root, parts),
            Err(_) => {
                parent.group(name).map_err(damaged).and_then(|own| Self::of_group(&own, parts))
            }
        };
        let mut frame = frame.map_err(|error| error.at(quoted(path)))?;
        if NAMELESS.contains(&&*frame.index.name) {
            frame.index.name = index_name.into();
        }
        Ok(frame)
    }

    fn new(index_name: &str, index: Option<TextColumn>) -> Result<Self> {
        let cells = index.ok_or_else(|| Error::input("it has no index"))?;
        let index = Annotation { name: index_name.into(), cells };
        Ok(Self { index, columns: Vec::new(), unread: Vec::new() })
    }

    fn add(&mut self, name: &str, cells: Option<TextColumn>) {
        match cells {
            Some(cells) => self.columns.push(Annotation { name: name.into(), cells }),
            None => self.unread.push(name.into()),
        }
    }

    fn of_group(group: &Group, parts: Parts) -> Result<Self> {
        let index_name = hdf5::text_attribute(group, &["_index"]).unwrap_or(NAMELESS[0].into());
        let mut frame = Self::new(&index_name, column(group, &index_name)?)?;
        if parts == Parts::All {
            // An empty list is stored as one of numbers.
            let order = group.attribute("column-order").and_then(|own| own.read_strings());
            for name in order.unwrap_or_default().iter().filter(|&name| *name != index_name) {
                frame.add(name, column(group, name).map_err(|error| error.at(quoted(name)))?);
            }
        }
        Ok(frame)
    }

    fn of_records(dataset: &Dataset, root: &Group, parts: Parts) -> Result<Self> {
        let Datatype::Compound { fields, .. } = dataset.dtype() else {
            return Self::new(NAMELESS[0], Some(texts(dataset)?));
        };
        let Some((index, others)) = fields.split_first() else { return Self::new("", None) };
        let records = Records::read(dataset)?;
        let cells = records.field(index.byte_offset as usize, &index.datatype)?;
        let mut frame = Self::new(&index.name, cells)?;
        for field in others.iter().filter(|_| parts == Parts::All) {
            let mut cells = records.field(field.byte_offset as usize, &field.datatype)?;
            let name = format!("{}_categories", field.name);
            if let Some(codes) = &cells
                && let Ok(categories) = root.group("uns").and_then(|uns| uns.dataset(&name))
            {
                cells = Some(decoded(codes, &texts(&categories)?)?);
            }
            frame.add(&field.name, cells);
        }
        Ok(frame)
    }
}

/// A column of a group, or `None` if it is of a kind that has no text.
fn column(frame: &Group, name: &str) -> Result<Option<TextColumn>> {
    // HDF5 takes a slash in a column's name for a path.
    if let Some((parent, rest)) = name.split_once('/')
        && let Ok(parent) = frame.group(parent)
    {
        return column(&parent, rest);
    }
    if let Ok(dataset) = frame.dataset(name) {
        if dataset.ndim() != 1 {
            return Ok(None);
        }
        let cells = Records::read(&dataset)?.field(0, dataset.dtype())?;
        return match (cells, frame.group("__categories").and_then(|all| all.dataset(name))) {
            (Some(codes), Ok(categories)) => decoded(&codes, &texts(&categories)?).map(Some),
            (cells, _) => Ok(cells),
        };
    }
    let group = frame.group(name).map_err(damaged)?;
    match hdf5::text_attribute(&group, &["encoding-type"]).as_deref() {
        Some("categorical") => {
            let categories = plain_or_nullable(&group, "categories")?;
            decoded(&texts_of(&group, "codes")?, &categories).map(Some)
        }
        Some(kind) if kind.starts_with("nullable") => plain_or_nullable(frame, name).map(Some),
        _ => Ok(None),
    }
}

/// A list, or a group of `values` with a `mask` that marks the missing ones.
fn plain_or_nullable(parent: &Group, name: &str) -> Result<TextColumn> {
    let Ok(group) = parent.group(name) else { return texts_of(parent, name) };
    let mask = hdf5::numbers(&group.dataset("mask").map_err(damaged)?)?;
    let values = texts_of(&group, "values")?;
    Ok(values.iter().zip(mask).map(|(value, mask)| if mask == 0.0 { value } else { "" }).collect())
}

/// The category of each code. The code −1 stands for a missing value.
fn decoded(codes: &TextColumn, categories: &TextColumn) -> Result<TextColumn> {
    let category = |code: &str| match code.parse::<usize>() {
        Ok(index) if index < categories.len() => Ok(categories.get(index)),
        _ if code == "-1" => Ok(""),
        _ => Err(Error::input(format!("the code {} has no category", quoted(code)))),
    };
    codes.iter().map(category).collect()
}
