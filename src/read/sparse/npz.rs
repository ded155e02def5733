//! The sparse matrices that SciPy's `save_npz` writes: a zip archive of NPY arrays.

use std::fs::File;

use zip::ZipArchive;

use super::annotated::AnnotatedMatrix;
use super::entries::EntrySorter;
use super::stored::{Shape, as_index, checked_starts, outside};
use crate::error::{Error, Result};
use crate::read::array::Array;
use crate::read::dtype::Decoder;
use crate::read::settings::ReadSettings;
use crate::read::sheet::Sheet;
use crate::read::source::Source;
use crate::text::quoted;

/// An array is decoded this many items at a time.
const ITEMS_AT_ONCE: usize = 1 << 14;

/// Whether an archive with these members is a sparse matrix.
pub fn is_sparse_npz(members: &[String]) -> bool {
    let has = |wanted: &&str| members.iter().any(|member| member == wanted);
    ["format.npy", "shape.npy", "data.npy"].iter().all(has)
}

pub fn open(archive: ZipArchive<File>, source: &Source, settings: &ReadSettings) -> Result<Sheet> {
    let mut arrays = Arrays { archive, source };
    let shape = Shape::new(&arrays.numbers("shape")?.all()?)?;
    // The name is three letters, as bytes or as Unicode of four bytes each.
    let letters = arrays.open("format")?.read_items(1)?.into_iter().filter(|&byte| byte != 0);
    let format: String = letters.map(char::from).collect();

    let transpose = settings.transpose;
    let mut sorter = EntrySorter::new(if transpose { shape.transposed() } else { shape });
    let mut add = |row, column, value| {
        if transpose { sorter.push(column, row, value) } else { sorter.push(row, column, value) }
    };
    match &*format {
        "csr" | "bsr" => read_compressed(&mut arrays, shape, &mut add)?,
        "csc" => read_compressed(&mut arrays, shape.transposed(), &mut |column, row, value| {
            add(row, column, value);
        })?,
        "coo" => read_coordinates(&mut arrays, shape, &mut add)?,
        "dia" => read_diagonals(&mut arrays, shape, &mut add)?,
        _ => return Err(Error::input(format!("SciPy has no sparse format {}", quoted(&format)))),
    }
    let form = format!("sparse NPZ{}", if transpose { ", transposed" } else { "" });
    AnnotatedMatrix::bare(form, Box::new(sorter.finish()?)).into_sheet(false, &source.exec)
}

/// Is handed a cell's row, column and value.
type CellSink<'a> = &'a mut dyn FnMut(usize, usize, f64);

/// Rows of blocks, each with its columns and values. In CSR a block is a single cell.
fn read_compressed(arrays: &mut Arrays<'_>, shape: Shape, add: CellSink<'_>) -> Result<()> {
    let mut values = arrays.numbers("data")?;
    let (blocks, height, width) = match values.array.shape[..] {
        [cells] => (cells, 1, 1),
        [blocks, height, width] if height > 0 && width > 0 => (blocks, height, width),
        _ => return Err(values.array.wrong_shape("`data` has one axis, or three for blocks")),
    };
    let mut columns = arrays.numbers("indices")?;
    let starts = checked_starts(&arrays.numbers("indptr")?.all()?, shape.rows / height, blocks)?;
    if starts[0] != 0 {
        return Err(Error::input("the matrix is damaged: `indptr` does not begin with 0"));
    }
    for (block_row, ends) in starts.windows(2).enumerate() {
        for _ in ends[0]..ends[1] {
            let block_column = columns.next_index(shape.columns / width)?;
            for row in block_row * height..(block_row + 1) * height {
                for column in block_column * width..(block_column + 1) * width {
                    add(row, column, values.next()?);
                }
            }
        }
    }
    Ok(())
}

fn read_coordinates(arrays: &mut Arrays<'_>, shape: Shape, add: CellSink<'_>) -> Result<()> {
    let mut values = arrays.numbers("data")?;
    let mut rows = arrays.numbers("row")?;
    let mut columns = arrays.numbers("col")?;
    for _ in 0..values.unread {
        add(rows.next_index(shape.rows)?, columns.next_index(shape.columns)?, values.next()?);
    }
    Ok(())
}

/// Each row of `data` is a diagonal, whose cell in column j lies in row j − offset.
fn read_diagonals(arrays: &mut Arrays<'_>, shape: Shape, add: CellSink<'_>) -> Result<()> {
    let mut values = arrays.numbers("data")?;
    let [_, len] = values.array.shape[..] else {
        return Err(values.array.wrong_shape("the diagonals in `data` have two axes"));
    };
    for offset in arrays.numbers("offsets")?.all()? {
        for column in 0..len {
            let value = values.next()?;
            if let Some(row) = as_index(column as f64 - offset, shape.rows)
                && column < shape.columns
            {
                add(row, column, value);
            }
        }
    }
    Ok(())
}

struct Arrays<'a> {
    archive: ZipArchive<File>,
    source: &'a Source,
}

impl Arrays<'_> {
    fn open(&mut self, name: &str) -> Result<Array> {
        let in_array = |error: Error| error.at(format!("array {}", quoted(name)));
        let member = self.archive.by_name(&format!("{name}.npy"));
        let mut member = member.map_err(|error| in_array(Error::input(error.to_string())))?;
        Source::copy_of(&mut member, &self.source.exec).and_then(Array::open).map_err(in_array)
    }

    fn numbers(&mut self, name: &'static str) -> Result<Numbers> {
        let array = self.open(name)?;
        if array.is_column_major {
            return Err(Error::input(format!(
                "array {} is in Fortran's order; save the matrix's `tocsr()`",
                quoted(name)
            )));
        }
        let unread = array.shape.iter().fold(1, |count: usize, &len| count.saturating_mul(len));
        Ok(Numbers {
            name,
            decoder: array.decoder()?,
            array,
            unread,
            decoded: Vec::new().into_iter(),
        })
    }
}

/// The items of an array, one after another.
struct Numbers {
    name: &'static str,
    array: Array,
    decoder: Decoder,
    /// How many items have yet to be decoded.
    unread: usize,
    decoded: std::vec::IntoIter<f64>,
}

impl Numbers {
    fn decode(&mut self, count: usize) -> Result<Vec<f64>> {
        self.array.source.exec.check()?;
        self.unread -= count;
        self.decoder.decode(&self.array.read_items(count)?)
    }

    fn all(mut self) -> Result<Vec<f64>> {
        self.decode(self.unread)
    }

    fn next(&mut self) -> Result<f64> {
        if self.decoded.len() == 0 {
            self.decoded = self.decode(self.unread.min(ITEMS_AT_ONCE))?.into_iter();
        }
        self.decoded.next().ok_or_else(|| {
            Error::input(format!("the matrix is damaged: {} is too short", quoted(self.name)))
        })
    }

    /// The next item, which must be an index below `len`.
    fn next_index(&mut self, len: usize) -> Result<usize> {
        let number = self.next()?;
        as_index(number, len).ok_or_else(|| outside(number, len))
    }
}
