//! Reads a `_tables.Table`, whose numbers stay in Python and are fetched a block at a time.

use std::ops::Range;
use std::path::{Path, PathBuf};

use pursuit::internals::{
    self, ColumnType, HeldCells, HeldNumbers, HeldTable, MatrixKind, NumberRows,
};
use pursuit::{Error, Input};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::waiting::Fault;

/// A table or a path, with the place for any exception that reading it raises.
pub struct Rows {
    pub input: Input,
    pub fault: Fault,
}

impl Rows {
    pub fn of(table: &Bound<'_, PyAny>) -> PyResult<Self> {
        let fault = Fault::default();
        if let Ok(path) = table.extract::<PathBuf>() {
            return Ok(Self { input: path.into(), fault });
        }
        let columns = table.getattr("columns")?.try_iter()?.map(|own| column(&own?));
        let matrix = table.getattr("matrix")?.extract::<Option<String>>()?;
        let held = HeldTable {
            form: table.getattr("form")?.extract()?,
            len: table.getattr("rows")?.extract()?,
            columns: columns.collect::<PyResult<_>>()?,
            added: table.getattr("added")?.extract()?,
            numbers: Box::new(PythonNumbers {
                table: table.clone().unbind(),
                fault: fault.clone(),
            }),
            matrix: matrix.map(|kind| match &*kind {
                "genes" => MatrixKind::Genes,
                "coordinates" => MatrixKind::Coordinates,
                _ => MatrixKind::Unknown,
            }),
            image: table.getattr("image")?.extract()?,
        };
        Ok(Self { input: internals::held_input(held), fault })
    }
}

/// A `_columns.Column`.
fn column(column: &Bound<'_, PyAny>) -> PyResult<(String, HeldCells)> {
    let name = column.getattr("name")?.cast_into::<PyString>()?.to_string_lossy().into_owned();
    let column_type = match &*column.getattr("kind")?.extract::<String>()? {
        "numbers" => return Ok((name, HeldCells::Numbers)),
        "list" => return Ok((name, HeldCells::List(column.getattr("width")?.extract()?))),
        "text" => ColumnType::Text,
        "date" => ColumnType::Date,
        "id" => ColumnType::Id,
        "row names" => ColumnType::RowNames,
        _ => ColumnType::Other,
    };
    let text = |cell: PyResult<Bound<'_, PyAny>>| {
        PyResult::Ok(cell?.cast_into::<PyString>()?.to_string_lossy().into_owned())
    };
    let cells = column.getattr("cells")?.try_iter()?.map(text).collect::<PyResult<_>>()?;
    Ok((name, HeldCells::Text(column_type, cells)))
}

struct PythonNumbers {
    table: Py<PyAny>,
    fault: Fault,
}

impl PythonNumbers {
    /// A cancelled search may still be running when the interpreter shuts down.
    fn call<T>(&self, call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>) -> Result<T, Error> {
        let called = Python::try_attach(|python| call(self.table.bind(python)));
        called.ok_or_else(internals::owner_failed)?.map_err(|exception| self.fault.keep(exception))
    }
}

impl HeldNumbers for PythonNumbers {
    fn read(&self, rows: Range<usize>) -> Result<NumberRows, Error> {
        type Bytes<'py> = Bound<'py, PyBytes>;
        self.call(|table| {
            let block = table.call_method1("block", (rows.start, rows.end))?;
            let (values, is_single, places): (Bytes, bool, Option<(Bytes, Bytes)>) =
                block.extract()?;
            let values = if is_single {
                decoded(&values, |bytes| f32::from_ne_bytes(bytes).into())
            } else {
                decoded(&values, f64::from_ne_bytes)
            };
            Ok(match places {
                None => NumberRows::Dense(values),
                Some((starts, columns)) => NumberRows::Sparse {
                    starts: decoded(&starts, usize::from_ne_bytes),
                    columns: decoded(&columns, u32::from_ne_bytes),
                    values,
                },
            })
        })
    }

    fn write(&self, folder: &Path) -> Result<Option<String>, Error> {
        self.call(|table| {
            let write = table.getattr("write")?;
            if write.is_none() { Ok(None) } else { write.call1((folder,))?.extract() }
        })
    }
}

fn decoded<T, const SIZE: usize>(
    bytes: &Bound<'_, PyBytes>,
    item: impl Fn([u8; SIZE]) -> T,
) -> Vec<T> {
    bytes.as_bytes().as_chunks().0.iter().map(|&own| item(own)).collect()
}
