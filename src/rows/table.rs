//! A file's numbers, narrowed to f32 without losing what varies in them.

use serde::{Deserialize, Serialize};

use super::{Matrix, Rows, Stored};
use crate::error::{Error, Result};
use crate::exec::{Exec, shares, vectorised};

/// How stored numbers map to the file's: value = shift + unit · stored, column by column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub shift: Vec<f64>,
    pub unit: Vec<f64>,
}

impl Frame {
    pub fn identity(dims: usize) -> Self {
        Self { shift: vec![0.0; dims], unit: vec![1.0; dims] }
    }

    pub fn value(&self, stored: f32, column: usize) -> f64 {
        self.shift[column] + self.unit[column] * f64::from(stored)
    }

    pub fn widen(&self, stored: &[f32]) -> Vec<f64> {
        stored.iter().enumerate().map(|(column, &stored)| self.value(stored, column)).collect()
    }

    /// Shifts by the median, so that 1e9 ± 1 survives and one wild cell costs the others no
    /// digits. Units are powers of two, which scale exactly, and keep 1e-60 and 1e60 in range.
    fn fit(values: &[f64], dims: usize) -> Self {
        let (shift, unit) = (0..dims)
            .map(|column| {
                let mut cells: Vec<f64> = values.chunks(dims).map(|row| row[column]).collect();
                let shift = median(&mut cells).unwrap_or(0.0);
                cells.iter_mut().for_each(|cell| *cell = (*cell - shift).abs());
                cells.retain(|distance| distance.is_normal());
                (shift, median(&mut cells).map_or(1.0, |spread| spread.log2().floor().exp2()))
            })
            .unzip();
        Self { shift, unit }
    }
}

/// Of the cells that are not NaN, which alone are left in `cells`.
pub fn median<T: Copy + Into<f64>>(cells: &mut Vec<T>) -> Option<T> {
    cells.retain(|&x| !x.into().is_nan());
    match cells.len() {
        0 => None,
        len => {
            Some(*cells.select_nth_unstable_by(len / 2, |&a, &b| a.into().total_cmp(&b.into())).1)
        }
    }
}

/// Rows in a file's own units.
#[derive(Clone, Debug)]
pub struct Table {
    pub stored: Stored,
    pub frame: Frame,
}

impl Table {
    /// For numbers that are f32 to begin with.
    pub fn exact(stored: Matrix) -> Self {
        Self { frame: Frame::identity(stored.dims()), stored: Stored::Held(stored) }
    }

    pub fn len(&self) -> usize {
        self.stored.len()
    }

    pub fn dims(&self) -> usize {
        self.stored.dims()
    }

    /// In the file's units.
    pub fn row(&self, row: usize) -> Vec<f64> {
        self.frame.widen(&self.stored.row(row))
    }

    pub fn value(&self, row: usize, column: usize) -> f64 {
        self.frame.value(self.stored.row(row)[column], column)
    }

    /// These columns of these rows, both in order. The whole of a table in a file shares the file.
    pub fn part(&self, rows: &[usize], places: &[usize]) -> Self {
        if (rows.len(), places.len()) == (self.len(), self.dims()) {
            return self.clone();
        }
        let pick = |all: &[f64]| places.iter().map(|&j| all[j]).collect();
        let mut values = Vec::with_capacity(rows.len() * places.len());
        let mut wanted = rows.iter().peekable();
        self.stored.each(0..self.len(), |place, row| {
            if wanted.next_if_eq(&&place).is_some() {
                values.extend(places.iter().map(|&j| row[j]));
            }
        });
        let frame = Frame { shift: pick(&self.frame.shift), unit: pick(&self.frame.unit) };
        Self { stored: Stored::Held(Matrix::new(values, places.len())), frame }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let stored = Stored::Held(self.stored.part(rows.iter().copied(), 0..self.dims()));
        Self { stored, frame: self.frame.clone() }
    }

    /// Each column's correlation with the scores; 0 if it is constant.
    pub fn correlations(&self, scores: &[f64], exec: &Exec) -> Result<Vec<f64>> {
        let (len, origin) = (self.len() as f64, self.stored.row(0));
        let mean = scores.iter().sum::<f64>() / len;
        let scatter: f64 = scores.iter().map(|y| (y - mean).powi(2)).sum();
        let parts = exec.map(shares(self.len(), 1024, 16), |share| {
            let mut sums = [(); 3].map(|()| vec![0.0; self.dims()]);
            let [xs, xxs, xys] = &mut sums;
            self.stored.each(
                share,
                #[inline(always)]
                |place, row| {
                    let (y, sums) =
                        (scores[place] - mean, xs.iter_mut().zip(&mut *xxs).zip(&mut *xys));
                    for (((xs, xxs), xys), (&x, &origin)) in sums.zip(row.iter().zip(&*origin)) {
                        let x = f64::from(x) - f64::from(origin);
                        (*xs, *xxs, *xys) = (*xs + x, *xxs + x * x, *xys + x * y);
                    }
                },
            );
            Ok(sums)
        })?;
        let correlation = |j: usize| {
            let [x, xx, xy] = [0, 1, 2].map(|k| parts.iter().map(|sums| sums[k][j]).sum::<f64>());
            Some(xy / ((xx - x * x / len) * scatter).sqrt())
                .filter(|r| r.is_finite())
                .unwrap_or(0.0)
        };
        Ok((0..self.dims()).map(correlation).collect())
    }

    /// Identifies the numbers, whatever file format they came in.
    pub fn hash(&self) -> String {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        hasher.update(bytemuck::cast_slice(&self.frame.shift));
        hasher.update(bytemuck::cast_slice(&self.frame.unit));
        hasher.update(bytemuck::cast_slice(self.stored.values(0..self.len(), &mut Vec::new())));
        format!("{:032x}", hasher.digest128())
    }
}

/// Squares and sums of anything smaller stay far inside f64.
pub const LARGEST: f64 = 1e100;

pub fn ensure_computable(value: f64) -> Result<()> {
    if value.abs() > LARGEST { Err(too_large(value)) } else { Ok(()) }
}

#[cold]
fn too_large(value: f64) -> Error {
    Error::input(format!(
        "{value:e} is too large to compute with; if it stands for a missing value, name it in data.missing_words"
    ))
}

/// Gathers rows as they are read. The frame is fitted to the first few hundred.
pub struct TableBuilder {
    columns: Vec<String>,
    first_rows: Vec<f64>,
    frame: Option<Frame>,
    stored: Vec<f32>,
}

impl TableBuilder {
    pub const FITTED_ROWS: usize = 256;

    pub fn new(columns: &[String]) -> Self {
        Self { columns: columns.to_vec(), first_rows: Vec::new(), frame: None, stored: Vec::new() }
    }

    /// In this frame, if one is given, and not one that is fitted.
    pub fn in_frame(self, frame: Option<Frame>) -> Self {
        Self { frame, ..self }
    }

    /// Makes room for about this many rows, if there is that much.
    pub fn expecting(mut self, rows: usize) -> Self {
        let _ = self.stored.try_reserve(rows.saturating_mul(self.columns.len()));
        self
    }

    /// NaN stays NaN.
    pub fn push(&mut self, row: &[f64]) -> Result<()> {
        let Some(frame) = &self.frame else {
            self.first_rows.extend_from_slice(row);
            if self.first_rows.len() == Self::FITTED_ROWS * self.columns.len() {
                self.fit_frame()?;
            }
            return Ok(());
        };
        let start = self.stored.len();
        let cells = row.iter().zip(&frame.shift).zip(&frame.unit);
        self.stored.resize(start + row.len(), 0.0);
        let stored = &mut self.stored[start..];
        let overflows = vectorised(
            #[inline(always)]
            || {
                for (stored, ((value, shift), unit)) in stored.iter_mut().zip(cells) {
                    *stored = ((value - shift) / unit) as f32;
                }
                stored.iter().fold(false, |any, stored| any | stored.is_infinite())
            },
        );
        match overflows.then(|| stored.iter().position(|stored| stored.is_infinite())).flatten() {
            Some(j) => {
                Err(too_large(row[j])
                    .at(format!("column {}", crate::text::quoted(&self.columns[j]))))
            }
            None => Ok(()),
        }
    }

    fn fit_frame(&mut self) -> Result<()> {
        let (first_rows, dims) = (std::mem::take(&mut self.first_rows), self.columns.len());
        self.frame = Some(Frame::fit(&first_rows, dims));
        first_rows.chunks(dims).try_for_each(|row| self.push(row))
    }

    pub fn finish(self) -> Result<Table> {
        self.into_parts().map(|(matrix, frame)| Table { stored: Stored::Held(matrix), frame })
    }

    pub fn into_parts(mut self) -> Result<(Matrix, Frame)> {
        if self.frame.is_none() {
            self.fit_frame()?;
        }
        let dims = self.columns.len();
        self.stored.shrink_to_fit();
        let frame = self.frame.unwrap_or_else(|| Frame::identity(dims));
        Ok((Matrix::new(self.stored, dims), frame))
    }
}
