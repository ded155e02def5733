//! The matrices of an HDF5 file: a dataset with two axes, or a group in the layout CSR or CSC.

use std::ops::Range;

use hdf5_reader::group::Group;
use hdf5_reader::{CompoundField, Dataset, Datatype, dtype_element_size};

use super::entries::{EntrySorter, SortedEntries, transposed};
use super::hdf5::{self, damaged};
use super::hdf5_text::Records;
use super::stored::{Shape, StoredMatrix, as_index, checked_starts, outside};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::linalg::SparseRows;
use crate::read::dtype::Decoder;

/// A matrix that has been found in a file, but not yet opened.
pub enum FoundMatrix {
    Dense(Box<Dataset>),
    Sparse {
        group: Group,
        is_by_rows: bool,
    },
    /// A field of a dataset of records, which holds a row in each.
    Field {
        records: Box<Dataset>,
        field: CompoundField,
    },
}

impl FoundMatrix {
    /// The group's member of this name, if it is a matrix of numbers.
    pub fn within(parent: &Group, name: &str) -> Option<Self> {
        if let Ok(dataset) = parent.dataset(name) {
            let is_matrix = dataset.ndim() == 2 && hdf5::numpy_type(dataset.dtype()).is_some();
            return is_matrix.then(|| Self::Dense(dataset.into()));
        }
        let group = parent.group(name).ok()?;
        // Up to version 0.6, anndata used the attributes of the package h5sparse.
        match &*hdf5::text_attribute(&group, &["encoding-type", "h5sparse_format"])? {
            "csr_matrix" | "csr" => Some(Self::Sparse { group, is_by_rows: true }),
            "csc_matrix" | "csc" => Some(Self::Sparse { group, is_by_rows: false }),
            _ => None,
        }
    }

    /// The fields of these records that are matrices, with their names.
    pub fn fields_of(records: &Dataset) -> Vec<(String, Self)> {
        let Datatype::Compound { fields, .. } = records.dtype() else { return Vec::new() };
        let found = |field: &CompoundField| {
            (
                field.name.clone(),
                Self::Field { records: records.clone().into(), field: field.clone() },
            )
        };
        fields
            .iter()
            .filter(|field| matches!(field.datatype, Datatype::Array { .. }))
            .map(found)
            .collect()
    }

    pub fn open(self, exec: &Exec) -> Result<Box<dyn StoredMatrix>> {
        match self {
            Self::Dense(dataset) => {
                let lengths: Vec<f64> = dataset.shape().iter().map(|&len| len as f64).collect();
                Ok(Box::new(DenseMatrix { shape: Shape::new(&lengths)?, dataset: *dataset }))
            }
            Self::Sparse { group, is_by_rows } => {
                let lengths = hdf5::numbers_attribute(&group, &["shape", "h5sparse_shape"]);
                let shape = Shape::new(&lengths.unwrap_or_default())?;
                if is_by_rows {
                    return Ok(Box::new(CompressedMatrix::open(&group, shape)?));
                }
                let by_columns = CompressedMatrix::open(&group, shape.transposed())?;
                Ok(Box::new(transposed(&by_columns, exec)?))
            }
            Self::Field { records, field } => Ok(Box::new(read_field(&records, &field)?)),
        }
    }
}

fn read_field(dataset: &Dataset, field: &CompoundField) -> Result<SortedEntries> {
    let no_numbers = || Error::input("its values are not real numbers");
    let Datatype::Array { base, dims } = &field.datatype else { return Err(no_numbers()) };
    let decoder = Decoder::new(&hdf5::numpy_type(base).ok_or_else(no_numbers)?)?;
    let lengths = dataset.shape().iter().chain(dims).map(|&len| len as f64);
    let mut sorter = EntrySorter::new(Shape::new(&Vec::from_iter(lengths))?);
    let size = dtype_element_size(&field.datatype).map_err(damaged)?;
    for (row, item) in Records::read(dataset)?.items(field.byte_offset as usize, size)?.enumerate()
    {
        for (column, value) in decoder.decode(item)?.into_iter().enumerate() {
            sorter.push(row, column, value);
        }
    }
    sorter.finish()
}

fn too_few_values() -> Error {
    Error::input("the matrix is damaged: it has fewer values than its shape needs")
}

struct DenseMatrix {
    shape: Shape,
    dataset: Dataset,
}

impl StoredMatrix for DenseMatrix {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn read(&self, rows: Range<usize>) -> Result<SparseRows> {
        let width = self.shape.columns;
        let values = hdf5::slice(&self.dataset, rows.clone())?;
        let mut sparse = SparseRows::default();
        for row in 0..rows.len() {
            sparse
                .push_dense(values.get(row * width..(row + 1) * width).ok_or_else(too_few_values)?);
        }
        Ok(sparse)
    }
}

/// A matrix in the layout CSR.
pub struct CompressedMatrix {
    shape: Shape,
    /// Where each row begins in the two datasets, and where the last one ends.
    starts: Vec<usize>,
    columns: Dataset,
    values: Dataset,
}

impl CompressedMatrix {
    pub fn open(group: &Group, shape: Shape) -> Result<Self> {
        let dataset = |name| group.dataset(name).map_err(damaged);
        let columns = dataset("indices")?;
        let values = dataset("data")?;
        let cells = hdf5::len(&columns).min(hdf5::len(&values));
        let starts = checked_starts(&hdf5::numbers(&dataset("indptr")?)?, shape.rows, cells)?;
        Ok(Self { shape, starts, columns, values })
    }
}

impl StoredMatrix for CompressedMatrix {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn read(&self, rows: Range<usize>) -> Result<SparseRows> {
        let cells = self.starts[rows.start]..self.starts[rows.end];
        let columns = hdf5::slice(&self.columns, cells.clone())?;
        let values = hdf5::slice(&self.values, cells.clone())?;
        if columns.len() != cells.len() || values.len() != cells.len() {
            return Err(too_few_values());
        }
        let width = self.shape.columns;
        let mut sparse = SparseRows::default();
        sparse.reserve(cells.len());
        for row in rows {
            let own = self.starts[row] - cells.start..self.starts[row + 1] - cells.start;
            for (&column, &value) in columns[own.clone()].iter().zip(&values[own]) {
                let column = as_index(column, width).ok_or_else(|| outside(column, width))?;
                sparse.push(column as u32, value);
            }
            sparse.end_unsorted_row();
        }
        Ok(sparse)
    }
}
