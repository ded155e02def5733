//! Opens an HDF5 file through the hdf5-reader crate, and reads its numbers and attributes.

use std::ops::Range;
use std::sync::Arc;

use hdf5_reader::error::{Error as Hdf5Error, Result as Hdf5Result};
use hdf5_reader::group::Group;
use hdf5_reader::messages::filter_pipeline::FilterDescription;
use hdf5_reader::{
    ByteOrder, DEFAULT_MAX_CHUNK_BYTES, Dataset, Datatype, FileStorage, FilterRegistry, H5Type,
    Hdf5File, OpenOptions, SliceInfo, SliceInfoElem, dtype_element_size,
};
use npyz::DType;

use crate::error::{Error, Result};
use crate::linalg::machine_memory;
use crate::read::dtype::Decoder;
use crate::read::source::Source;
use crate::text::printable;

/// The number that HDF5's registry gives to h5py's LZF compression.
const LZF_FILTER: u16 = 32_000;
/// The rows are read in order, so the cache need only hold the chunks at the edges of each read.
const CHUNK_CACHE_BYTES: usize = 32 << 20;
/// One read may take this share of the memory. It is widened to f64, and often made into text.
const READS_IN_MEMORY: usize = 32;

/// Turns the crate's error into a message for the user.
pub fn damaged(error: Hdf5Error) -> Error {
    match error {
        Hdf5Error::Context { path, source } => damaged(*source).at(printable(&path)),
        Hdf5Error::UnexpectedEof { .. } => {
            Error::input("the file ends too early; was it cut short?")
        }
        Hdf5Error::UnsupportedFilter(filter) => Error::input(format!(
            "its compression ({}) cannot be read; save it with gzip, lzf or none",
            printable(&filter)
        )),
        other => {
            Error::input(format!("it cannot be read as HDF5: {}", printable(&other.to_string())))
        }
    }
}

/// The file's top group.
pub fn root(source: &Source) -> Result<Group> {
    let mut filters = FilterRegistry::new();
    filters.register(LZF_FILTER, Box::new(unpack_lzf));
    let options = OpenOptions::default()
        .with_filter_registry(filters)
        .with_chunk_cache_bytes(CHUNK_CACHE_BYTES)
        .with_max_read_bytes(machine_memory() / READS_IN_MEMORY);
    let storage = FileStorage::from_file(source.seekable()?).map_err(damaged)?;
    let file = Hdf5File::from_storage_with_options(Arc::new(storage), options).map_err(damaged)?;
    file.root_group().map_err(damaged)
}

/// The filter's parameters do not always give the size of a chunk, so this allows for the largest.
fn unpack_lzf(_: &FilterDescription, packed: &[u8], _item_size: usize) -> Hdf5Result<Vec<u8>> {
    /// Three bytes stand for at most 264.
    const MOST_EXPANSION: usize = 88;
    let mut bytes = vec![0; (MOST_EXPANSION * packed.len()).min(DEFAULT_MAX_CHUNK_BYTES)];
    let len = lzf_rust::decompress(packed, &mut bytes)
        .map_err(|_| Hdf5Error::InvalidData("a chunk that LZF packed is damaged".into()))?;
    Ok(bytes[..len].to_vec())
}

/// The NumPy type of an HDF5 type of real numbers. h5py writes booleans as an enumeration.
pub fn numpy_type(datatype: &Datatype) -> Option<DType> {
    let (letter, size, order) = match datatype {
        Datatype::FixedPoint { size, signed: true, byte_order } => ('i', size, byte_order),
        Datatype::FixedPoint { size, signed: false, byte_order } => ('u', size, byte_order),
        Datatype::FloatingPoint { size, byte_order } => ('f', size, byte_order),
        Datatype::Enum { base, .. } => return numpy_type(base),
        _ => return None,
    };
    let order = if *order == ByteOrder::LittleEndian { '<' } else { '>' };
    format!("{order}{letter}{size}").parse().ok().map(DType::Plain)
}

/// A number of any stored type, widened to f64.
#[derive(Clone, Copy)]
struct Number(f64);

impl Number {
    fn decode(bytes: &[u8], datatype: &Datatype) -> Hdf5Result<Vec<Self>> {
        let no_numbers = || Hdf5Error::InvalidData("its values are not real numbers".into());
        let decoder = numpy_type(datatype).and_then(|own| Decoder::new(&own).ok());
        let numbers = decoder.ok_or_else(no_numbers)?.decode(bytes).map_err(|_| no_numbers())?;
        Ok(numbers.into_iter().map(Self).collect())
    }
}

impl H5Type for Number {
    fn hdf5_type() -> Datatype {
        f64::hdf5_type()
    }

    fn from_bytes(bytes: &[u8], datatype: &Datatype) -> Hdf5Result<Self> {
        let first = Self::decode(bytes, datatype)?.first().copied();
        first.ok_or_else(|| Hdf5Error::InvalidData("a number is cut short".into()))
    }

    fn element_size(datatype: &Datatype) -> usize {
        dtype_element_size(datatype).unwrap_or(1)
    }

    fn decode_vec(raw: &[u8], datatype: &Datatype, count: usize) -> Option<Hdf5Result<Vec<Self>>> {
        Some(Self::decode(raw.get(..count.checked_mul(Self::element_size(datatype))?)?, datatype))
    }
}

/// The numbers in this range of the first axis, with all of any other axes.
pub fn slice(dataset: &Dataset, range: Range<usize>) -> Result<Vec<f64>> {
    if range.is_empty() {
        return Ok(Vec::new());
    }
    let mut selection = SliceInfo::all(dataset.ndim());
    if let Some(first) = selection.selections.first_mut() {
        *first = SliceInfoElem::Slice { start: range.start as u64, end: range.end as u64, step: 1 };
    }
    let in_dataset = |error| damaged(error).at(printable(dataset.name()));
    let (numbers, _) =
        dataset.read_slice(&selection).map_err(in_dataset)?.into_raw_vec_and_offset();
    Ok(numbers.into_iter().map(|Number(number)| number).collect())
}

/// The length of the first axis.
pub fn len(dataset: &Dataset) -> usize {
    dataset.shape().first().map_or(0, |&len| len as usize)
}

/// All numbers of a dataset.
pub fn numbers(dataset: &Dataset) -> Result<Vec<f64>> {
    slice(dataset, 0..len(dataset))
}

/// The text of the first of these attributes that the group has.
pub fn text_attribute(group: &Group, names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| group.attribute(name).ok()?.read_strings().ok()?.pop())
}

/// The same for an attribute of numbers.
pub fn numbers_attribute(group: &Group, names: &[&str]) -> Option<Vec<f64>> {
    let numbers = names.iter().find_map(|name| group.attribute(name).ok()?.read_1d().ok())?;
    Some(numbers.into_iter().map(|Number(number)| number).collect())
}
