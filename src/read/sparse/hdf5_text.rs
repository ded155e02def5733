//! The lists of an HDF5 file as text, whatever their type.

use hdf5_reader::group::Group;
use hdf5_reader::{Dataset, Datatype, StringSize, VarLenKind, dtype_element_size};
use npyz::{DType, Deserialize, TypeRead};

use super::hdf5::{self, damaged};
use crate::error::{Error, Result};
use crate::read::text_column::TextColumn;
use crate::text::quoted;

/// The group's dataset of this name.
pub fn texts_of(group: &Group, name: &str) -> Result<TextColumn> {
    texts(&group.dataset(name).map_err(damaged)?)
}

/// A dataset with one axis.
pub fn texts(dataset: &Dataset) -> Result<TextColumn> {
    let records = Records::read(dataset)?;
    records.field(0, dataset.dtype())?.ok_or_else(|| {
        Error::input(format!("{} holds neither text nor numbers", quoted(dataset.name())))
    })
}

/// The stored items of a dataset with one axis. Each may have several fields.
pub struct Records<'a> {
    dataset: &'a Dataset,
    bytes: Vec<u8>,
    record_size: usize,
}

impl<'a> Records<'a> {
    pub fn read(dataset: &'a Dataset) -> Result<Self> {
        if dataset.ndim() != 1 {
            return Err(Error::input(format!("{} is not a list", quoted(dataset.name()))));
        }
        let record_size = dataset.raw_element_size().map_err(damaged)?.max(1);
        Ok(Self { dataset, bytes: dataset.read_raw_bytes().map_err(damaged)?, record_size })
    }

    /// The `size` bytes from `offset` on, in each record.
    pub fn items(&self, offset: usize, size: usize) -> Result<impl Iterator<Item = &[u8]>> {
        if offset.saturating_add(size) > self.record_size {
            let name = quoted(self.dataset.name());
            return Err(Error::input(format!("a field of {name} lies outside its records")));
        }
        Ok(self.bytes.chunks_exact(self.record_size).map(move |own| &own[offset..][..size]))
    }

    /// The field that begins at `offset` in each record, or `None` if its type has no text.
    pub fn field(&self, offset: usize, datatype: &Datatype) -> Result<Option<TextColumn>> {
        let is_reference = matches!(
            datatype,
            Datatype::String { size: StringSize::Variable, .. }
                | Datatype::VarLen { kind: VarLenKind::String, .. }
        );
        let size = if is_reference {
            self.dataset.vlen_reference_size()
        } else {
            dtype_element_size(datatype).map_err(damaged)?
        };
        let items = self.items(offset, size)?;
        Ok(match datatype {
            _ if is_reference => {
                Some(items.map(|item| self.referenced(item)).collect::<Result<_>>()?)
            }
            Datatype::String { .. } => Some(items.map(string).collect()),
            Datatype::Enum { members, .. } => {
                let name =
                    |item| members.iter().find(|own| own.value == item).map(|own| &*own.name);
                Some(items.map(|item| pandas_spelling(name(item).unwrap_or_default())).collect())
            }
            _ => hdf5::numpy_type(datatype).and_then(|dtype| numbers(&dtype, items)),
        })
    }

    /// A string of variable length lies elsewhere in the file. A reference begins with its length.
    fn referenced(&self, reference: &[u8]) -> Result<String> {
        if reference.starts_with(&[0; 4]) {
            return Ok(String::new());
        }
        Ok(string(&self.dataset.resolve_vlen_reference_bytes(reference, 1).map_err(damaged)?))
    }
}

fn string(padded: &[u8]) -> String {
    String::from_utf8_lossy(padded).trim_end_matches('\0').into()
}

/// h5py calls the two values of a boolean `TRUE` and `FALSE`.
fn pandas_spelling(name: &str) -> &str {
    match name {
        "TRUE" => "True",
        "FALSE" => "False",
        other => other,
    }
}

/// Each number in the fewest digits that its own type needs. NaN is an empty cell.
fn numbers<'a>(dtype: &DType, items: impl Iterator<Item = &'a [u8]>) -> Option<TextColumn> {
    type Writer = Box<dyn Fn(&[u8]) -> Option<String>>;
    fn writer<T: Deserialize<TypeReader: 'static> + ToString>(dtype: &DType) -> Option<Writer> {
        let reader = T::reader(dtype).ok()?;
        Some(Box::new(move |item| Some(reader.read_one(item).ok()?.to_string())))
    }
    let writers = [
        writer::<i8>,
        writer::<i16>,
        writer::<i32>,
        writer::<i64>,
        writer::<u8>,
        writer::<u16>,
        writer::<u32>,
        writer::<u64>,
        writer::<npyz::half::f16>,
        writer::<f32>,
        writer::<f64>,
    ];
    let write = writers.into_iter().find_map(|writer| writer(dtype))?;
    Some(items.map(|item| write(item).filter(|text| text != "NaN").unwrap_or_default()).collect())
}
