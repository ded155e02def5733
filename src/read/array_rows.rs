//! The rows of an NPY or IDX array.

use std::borrow::Cow;

use super::array::Array;
use super::block_builder::BlockBuilder;
use super::dtype::Decoder;
use super::non_rows::NonRows;
use super::notation::Notation;
use super::row::{Row, RowVisitor};
use super::row_source::{CHUNK_CELLS, Chunk, Chunks, Fault, RowSource};
use super::sheet::{ColumnType, Sheet, ensure_few_columns};
use super::source::Source;
use super::text_column::TextColumn;
use crate::error::Result;
use crate::exec::blocks;
use crate::linalg::{Matrix, ensure_room};
use crate::table::FileRow;

/// The array as a table. `extra_columns` come after its own, and have a cell for each row.
pub fn open(
    mut array: Array,
    transpose: bool,
    extra_columns: Vec<(String, TextColumn)>,
) -> Result<Sheet> {
    let shape = Shape::of(&array, transpose)?;
    let decoder = array.decoder()?;
    let dims = shape.dims();
    let item_size = array.item_size();
    let size = shape.rows.saturating_mul(dims).saturating_mul(item_size);
    if array.source.plain_len().is_some_and(|bytes| bytes < size as u64) {
        return Err(array.cut_short());
    }
    ensure_few_columns(dims)?;
    if dims == 0 {
        return Err(array.wrong_shape("it holds no numbers"));
    }

    let mut columns = vec![(String::new(), ColumnType::Numbers); dims];
    let mut extra_cells = Vec::new();
    for (name, cells) in extra_columns {
        columns.push((name, ColumnType::Other));
        extra_cells.push(cells);
    }
    let storage = if array.is_column_major == transpose {
        Storage::RowMajor(array.source.clone())
    } else {
        ensure_room(shape.rows, dims, item_size + size_of::<f32>())?;
        Storage::ColumnMajor(array.read_items(shape.rows * dims)?)
    };
    let rows = ArrayRows { storage, shape, item_size, decoder, extra_cells };
    let mut sheet = Sheet::new(array.format_name, columns, Box::new(rows));
    sheet.len = Some(shape.rows);
    if array.shape.len() == 3 {
        sheet.image = Some([shape.height, shape.width]);
    }
    Ok(sheet)
}

/// An array seen as a stack of images. The rows of a table are images of height 1.
#[derive(Clone, Copy)]
struct Shape {
    rows: usize,
    height: usize,
    width: usize,
}

impl Shape {
    fn of(array: &Array, transpose: bool) -> Result<Self> {
        match (&array.shape[..], transpose) {
            (&[rows], _) => Ok(Self { rows, height: 1, width: 1 }),
            (&[rows, width], false) | (&[width, rows], true) => Ok(Self { rows, height: 1, width }),
            (&[rows, height, width], false) => Ok(Self { rows, height, width }),
            (_, true) => Err(array.wrong_shape("only a table of two axes can be transposed")),
            _ => Err(array.wrong_shape("a table has two axes, and a stack of images three")),
        }
    }

    fn dims(self) -> usize {
        self.height.saturating_mul(self.width)
    }
}

enum Storage {
    /// The rows are read from the file as they are needed.
    RowMajor(Source),
    /// No row is whole before the last column has been read, so all the bytes are held.
    ColumnMajor(Vec<u8>),
}

struct ArrayRows {
    storage: Storage,
    shape: Shape,
    item_size: usize,
    decoder: Decoder,
    extra_cells: Vec<TextColumn>,
}

impl ArrayRows {
    /// The bytes of one row of a column-major array, whose first axis varies fastest.
    fn gather_row(&self, all_bytes: &[u8], row: usize) -> Vec<u8> {
        let Shape { rows, height, width } = self.shape;
        let mut bytes = Vec::with_capacity(height * width * self.item_size);
        for y in 0..height {
            for x in 0..width {
                let item = row + rows * (y + height * x);
                bytes.extend_from_slice(&all_bytes[item * self.item_size..][..self.item_size]);
            }
        }
        bytes
    }

    fn visit_rows(
        &self,
        bytes_of_row: &mut dyn FnMut(usize) -> Result<Vec<u8>>,
        visit: RowVisitor<'_>,
    ) -> Result<()> {
        for index in 0..self.shape.rows {
            let numbers = self.decoder.decode(&bytes_of_row(index)?)?;
            let row = ArrayRow { numbers: &numbers, extra_cells: &self.extra_cells, index };
            if visit(&row).map_err(|error| error.at(FileRow(index)))?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

impl RowSource for ArrayRows {
    fn for_each_row(&self, visit: RowVisitor<'_>) -> Result<NonRows> {
        match &self.storage {
            Storage::RowMajor(source) => {
                let mut array = Array::open(source.clone())?;
                self.visit_rows(&mut |_| array.read_items(self.shape.dims()), visit)?;
            }
            Storage::ColumnMajor(bytes) => {
                self.visit_rows(&mut |row| Ok(self.gather_row(bytes, row)), visit)?;
            }
        }
        Ok(NonRows::default())
    }

    fn chunks(&self, scale: usize) -> Result<Option<Chunks<'_>>> {
        let Storage::RowMajor(source) = &self.storage else { return Ok(None) };
        let mut array = Array::open(source.clone())?;
        let dims = self.shape.dims();
        let ranges = blocks(0..self.shape.rows, (scale * CHUNK_CELLS).div_ceil(dims));
        let chunks = ranges.map(move |range| {
            let bytes = array.read_items(range.len() * dims)?;
            Ok(Box::new(ArrayChunk { array: self, bytes, first_row: range.start })
                as Box<dyn Chunk>)
        });
        Ok(Some(Box::new(chunks)))
    }
}

struct ArrayChunk<'a> {
    array: &'a ArrayRows,
    bytes: Vec<u8>,
    first_row: usize,
}

impl Chunk for ArrayChunk<'_> {
    fn parse(&self, builder: &mut BlockBuilder<'_>) -> std::result::Result<NonRows, Fault> {
        let values = self.array.decoder.decode(&self.bytes).map_err(Fault::InFile)?;
        let rows = Matrix::new(values, self.array.shape.dims());
        if builder.accepts_unchanged(&rows) {
            builder.set_rows(rows);
            return Ok(NonRows::default());
        }
        builder.reserve(rows.len());
        for (numbers, index) in rows.iter().zip(self.first_row..) {
            let row = ArrayRow { numbers, extra_cells: &self.array.extra_cells, index };
            builder.add_row(&row).map_err(|error| Fault::InRow { error, line: None })?;
        }
        Ok(NonRows::default())
    }
}

/// A row of the array, followed by its cells in the extra columns.
struct ArrayRow<'a> {
    numbers: &'a [f64],
    extra_cells: &'a [TextColumn],
    index: usize,
}

impl Row for ArrayRow<'_> {
    fn number(&self, column: usize) -> Result<f64> {
        match self.numbers.get(column) {
            Some(&number) => Ok(number),
            None => Notation::POINT.parse(&self.text(column)),
        }
    }

    fn text(&self, column: usize) -> Cow<'_, str> {
        match column.checked_sub(self.numbers.len()) {
            Some(extra) => self.extra_cells[extra].get(self.index).into(),
            None => self.numbers.text(column),
        }
    }

    fn append_numbers(&self, columns: &[usize], numbers: &mut Vec<f64>) -> Result<()> {
        // No column is selected twice, so these are all the array's columns, in order.
        let is_whole_row = columns.len() == self.numbers.len()
            && columns.last() == Some(&(columns.len() - 1))
            && columns.is_sorted();
        if is_whole_row {
            numbers.extend_from_slice(self.numbers);
            return Ok(());
        }
        for &column in columns {
            numbers.push(self.number(column)?);
        }
        Ok(())
    }
}
