//! A matrix that a program holds in memory, with the annotations of its rows.

use std::ops::Range;

use super::annotated::{AnnotatedMatrix, Annotation};
use super::stored::{Shape, StoredMatrix, outside};
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::SparseRows;
use crate::read::held::{Held, HeldCells, NumberRows};
use crate::read::sheet::{ColumnType, MatrixKind, Sheet};

pub fn open(held: &Held, kind: MatrixKind, transpose: bool, exec: &Exec) -> Result<Sheet> {
    let Held(table) = held;
    let shape = Shape::new(&[table.len as f64, table.width() as f64])?;
    let matrix = Box::new(HeldMatrix { held: held.clone(), shape });
    let mut annotated =
        AnnotatedMatrix { kind, ..AnnotatedMatrix::bare(table.form.clone(), matrix) };
    let cells = table.columns[..shape.columns].iter().map(|(name, _)| name).collect();
    annotated.column_names = Some(Annotation { name: "var_names".into(), cells });
    for (name, cells) in &table.columns {
        let HeldCells::Text(column_type, cells) = cells else { continue };
        let annotation = Annotation { name: name.clone(), cells: cells.clone() };
        match column_type {
            ColumnType::Id => annotated.row_names = Some(annotation),
            _ => annotated.of_rows.push(annotation),
        }
    }
    annotated.into_sheet(transpose, exec)
}

struct HeldMatrix {
    held: Held,
    shape: Shape,
}

impl StoredMatrix for HeldMatrix {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn read(&self, rows: Range<usize>) -> Result<SparseRows> {
        let width = self.shape.columns;
        let mut sparse = SparseRows::default();
        match self.held.0.numbers.read(rows.clone())? {
            NumberRows::Dense(values) => {
                values.chunks_exact(width.max(1)).for_each(|row| sparse.push_dense(row));
            }
            NumberRows::Sparse { starts, columns, values } => {
                sparse.reserve(values.len());
                for ends in starts.windows(2) {
                    let cells = columns.get(ends[0]..ends[1]).zip(values.get(ends[0]..ends[1]));
                    let (columns, values) = cells.ok_or_else(NumberRows::misfit)?;
                    for (&column, &value) in columns.iter().zip(values) {
                        if column as usize >= width {
                            return Err(outside(column.into(), width));
                        }
                        sparse.push(column, value);
                    }
                    sparse.end_unsorted_row();
                }
            }
        }
        if sparse.len() == rows.len() { Ok(sparse) } else { Err(NumberRows::misfit()) }
    }
}
