//! Narrows a file's numbers to f32 without losing what varies in them.

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::exec::vectorised;
use crate::linalg::Matrix;
use crate::measures::median;

/// The largest value that can be read. Squares and sums of anything smaller stay far inside f64.
pub const LARGEST: f64 = 1e100;

#[cold]
pub fn too_large(value: f64) -> Error {
    Error::input(format!(
        "{value:e} is too large to compute with; if it stands for a missing value, name it in data.missing_words"
    ))
}

/// How stored numbers map to the file's: value = shift + unit · stored, column by column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub shift: Vec<f64>,
    pub unit: Vec<f64>,
}

impl Frame {
    /// A frame is fitted to this many of the first rows. It only needs a rough centre and spread.
    /// Another number would change the rounding of every table, and so the hashes in saved runs.
    pub const FITTED_ROWS: usize = 256;

    pub fn identity(dims: usize) -> Self {
        Self { shift: vec![0.0; dims], unit: vec![1.0; dims] }
    }

    /// Shifts by the median, so that 1e9 ± 1 survives and one wild cell costs the others no
    /// digits. Units are powers of two, which scale exactly, and keep 1e-60 and 1e60 in range.
    pub fn fit<'a>(rows: impl Iterator<Item = &'a [f64]>, dims: usize) -> Self {
        let rows: Vec<_> = rows.take(Self::FITTED_ROWS).collect();
        let mut frame = Self::identity(dims);
        for column in 0..dims {
            let mut values: Vec<f64> = rows.iter().map(|row| row[column]).collect();
            let shift = median(&mut values).unwrap_or(0.0);
            let distances = values.iter().map(|value| (value - shift).abs());
            let mut distances: Vec<f64> = distances.filter(|own| own.is_normal()).collect();
            frame.shift[column] = shift;
            if let Some(spread) = median(&mut distances) {
                frame.unit[column] = spread.log2().floor().exp2();
            }
        }
        frame
    }

    /// The frame of these columns alone.
    pub fn select(&self, columns: &[usize]) -> Self {
        let pick = |all: &[f64]| columns.iter().map(|&column| all[column]).collect();
        Self { shift: pick(&self.shift), unit: pick(&self.unit) }
    }

    /// A stored number in the file's units.
    pub fn value(&self, stored: f32, column: usize) -> f64 {
        self.shift[column] + self.unit[column] * f64::from(stored)
    }

    /// The number with the fewest digits that would be stored like this. It is what the file had,
    /// such as 0.1, where [`value`](Self::value) has the rounding of f32.
    pub fn shortest_value(&self, stored: f32, column: usize) -> f64 {
        let value = self.value(stored, column);
        let rounded = (0..17).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
        let is_stored_alike =
            |own: &f64| ((own - self.shift[column]) / self.unit[column]) as f32 == stored;
        [0.0].into_iter().chain(rounded).find(is_stored_alike).unwrap_or(value)
    }

    /// A stored row in the file's units.
    pub fn widen(&self, stored: &[f32]) -> Vec<f64> {
        let cells = stored.iter().zip(&self.shift).zip(&self.unit);
        cells.map(|((&stored, shift), unit)| shift + unit * f64::from(stored)).collect()
    }

    /// The rows as they are stored. A value that f32 cannot hold becomes infinite.
    pub fn narrow(&self, rows: &Matrix<f64>) -> Matrix {
        let mut stored = Matrix::zeros(rows.len(), rows.dims());
        vectorised(
            #[inline(always)]
            || {
                for (stored, row) in stored.iter_mut().zip(rows.iter()) {
                    let cells = row.iter().zip(&self.shift).zip(&self.unit);
                    for (stored, ((value, shift), unit)) in stored.iter_mut().zip(cells) {
                        *stored = ((value - shift) / unit) as f32;
                    }
                }
            },
        );
        stored
    }
}
