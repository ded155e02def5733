//! Centres, scales and whitens the rows, and maps a direction back to the file's units.

mod components;
mod quick;
mod standardise;

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use faer::{Mat, MatMut, MatRef};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::linalg::products::{add_product, dot, multiply_into, narrowed, product, widened};
use crate::linalg::{Matrix, Rows, sum_blocks};
use crate::table::Table;
use crate::warning::Warning;
use standardise::Standardiser;

/// The preset's `[prepare]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrepareSettings {
    pub center: bool,
    pub scale: Scale,
    pub whiten: bool,
    pub rank: Rank,
    /// Whether whitened rows need not be principal components, if all are kept.
    #[serde(skip)]
    pub any_basis: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    Auto,
    Columns,
    Common,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rank {
    Auto,
    Full,
    #[serde(untagged)]
    Top(usize),
}

impl Default for PrepareSettings {
    fn default() -> Self {
        Self { center: true, scale: Scale::Auto, whiten: true, rank: Rank::Auto, any_basis: false }
    }
}

impl PrepareSettings {
    /// Settings that centre and whiten, and give the same span of scores as these.
    pub fn whitened(self) -> Self {
        let keeps_all = !self.whiten && self.rank == Rank::Auto;
        Self {
            center: true,
            whiten: true,
            rank: if keeps_all { Rank::Full } else { self.rank },
            ..self
        }
    }
}

/// The rows to prepare.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub table: &'a Table,
    pub columns: &'a [String],
    pub images: bool,
}

/// Rows as a method sees them, with the way there and back.
pub struct Prepared {
    /// Components, where there are any, come by falling variance, unless `any_basis` allows others.
    pub rows: Matrix,
    pub settings: PrepareSettings,
    pub warnings: Vec<Warning>,
    map: Map,
    /// With their rank. They are asked for again and again.
    last_leverages: Mutex<Option<(usize, Arc<[f32]>)>>,
}

/// z = basisᵀ · standardised row
struct Map {
    standardiser: Standardiser,
    basis: Option<Mat<f64>>,
    /// The same, if f32 is exact enough.
    narrow: Option<Mat<f32>>,
}

impl Map {
    fn apply(&self, rows: &dyn Rows, first: usize, len: usize, exec: &Exec) -> Result<Matrix> {
        let dims = self.basis.as_ref().map_or(rows.dims(), Mat::ncols);
        // A block of the output can stand for far more numbers than it has.
        let at_once = ((1 << 19) / rows.dims()).max(dims.min(128));
        Matrix::from_blocks(len, dims, exec, |range, mut out| {
            let first = first + range.start;
            for some in blocks(0..range.len(), at_once) {
                self.fill(
                    rows,
                    first + some.start..first + some.end,
                    out.as_mut().get_mut(some, ..),
                );
            }
        })
    }

    fn fill(&self, rows: &dyn Rows, range: Range<usize>, out: MatMut<'_, f32>) {
        let (len, rank) = out.shape();
        if let Some(basis) = &self.narrow {
            return with_scratch(rows.dims(), len, |mut x| {
                self.standardiser.fill(rows, range, x.as_mut());
                multiply_into(out.transpose_mut(), basis.transpose(), x.as_ref());
            });
        }
        let Some(basis) = &self.basis else {
            return self.standardiser.fill(rows, range, out.transpose_mut());
        };
        with_scratch(rows.dims(), len, |mut x| {
            self.standardiser.fill(rows, range, x.as_mut());
            with_scratch(rank, len, |mut z| {
                multiply_into(z.as_mut(), basis.transpose(), x.as_ref());
                faer::zip!(out.transpose_mut(), &z)
                    .for_each(|faer::unzip!(out, z)| *out = *z as f32);
            });
        });
    }
}

/// Lends a matrix that is not aligned as faer's own are. glibc often cannot reuse an aligned block
/// once it is freed, which added up to 130 MB to a large table's peak.
fn with_scratch<T: Copy + Default>(height: usize, width: usize, work: impl FnOnce(MatMut<'_, T>)) {
    work(MatMut::from_column_major_slice_mut(
        &mut vec![T::default(); height * width],
        height,
        width,
    ));
}

impl Prepared {
    pub fn fit(input: Input<'_>, settings: PrepareSettings, exec: &Exec) -> Result<Self> {
        let mut warnings = Vec::new();
        let standardiser =
            Standardiser::fit(input, settings, &mut warnings, &exec.doing("measuring columns"))?;
        let mut basis = components::quick_basis(input, &standardiser, settings, exec)?;
        let narrow = basis.as_ref().map(|basis| narrowed(basis.as_ref()));
        if basis.is_none() && (settings.whiten || matches!(settings.rank, Rank::Top(_))) {
            basis = Some(components::basis(input, &standardiser, settings, &mut warnings, exec)?);
        }
        let map = Map { standardiser, basis, narrow };
        let rows =
            map.apply(&input.table.store, 0, input.table.len(), &exec.doing("preparing rows"))?;
        Ok(Self { rows, settings, warnings, map, last_leverages: Mutex::default() })
    }

    pub fn rank(&self) -> usize {
        self.rows.dims()
    }

    /// Prepares `len` further rows, stored as the table's are, from row `first` on.
    pub fn apply(&self, rows: &dyn Rows, first: usize, len: usize, exec: &Exec) -> Result<Matrix> {
        self.map.apply(rows, first, len, exec)
    }

    /// The weights on the file's columns that give the same scores as each direction. A
    /// direction may be among the leading components only.
    pub fn weights(&self, directions: MatRef<'_, f32>) -> Mat<f64> {
        let mut weights = widened(directions);
        if let Some(basis) = &self.map.basis {
            weights = product(basis.get(.., ..weights.nrows()), weights.as_ref());
        }
        self.map.standardiser.to_file_units(&mut weights);
        weights
    }

    /// The variance that whitening took from each component; 1 without it.
    pub fn variances(&self) -> Vec<f64> {
        match &self.map.basis {
            Some(basis) => basis.col_iter().map(|axis| axis.squared_norm_l2().recip()).collect(),
            None => vec![1.0; self.rank()],
        }
    }

    /// The offset that goes with such weights.
    pub fn offset(&self, weights: &[f64]) -> f64 {
        self.map.standardiser.offset(weights)
    }

    /// Each row's pull on its own fitted value, in a regression on the first `rank` whitened components.
    pub fn leverages(&self, rank: usize, exec: &Exec) -> Result<Arc<[f32]>> {
        let last = || self.last_leverages.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = last().clone().filter(|(own, _)| *own == rank) {
            return Ok(known);
        }
        let len = self.rows.len();
        let leverage = |z: &[f32]| ((1.0 + dot(&z[..rank], &z[..rank])) / len as f64) as f32;
        let of_block = |rows: Range<usize>| Ok(rows.map(|i| leverage(self.rows.row(i))).collect());
        let parts: Vec<Vec<f32>> = exec.map(blocks(0..len, 4096), of_block)?;
        Ok(Arc::clone(&last().insert((rank, parts.concat().into())).1))
    }

    /// For each of the file's columns, what is subtracted from it and what it is then multiplied by.
    pub fn standard_units(&self) -> (Vec<f64>, Vec<f64>) {
        self.map.standardiser.in_file_units()
    }

    /// C·u for each direction u, C being the covariance of the prepared rows.
    pub fn covariance_times(&self, directions: MatRef<'_, f32>, exec: &Exec) -> Result<Mat<f32>> {
        if self.settings.whiten {
            return Ok(directions.to_owned());
        }
        let mean = self.rows.mean();
        let sum = sum_blocks(&self.rows, directions.shape(), exec, |_, block, sum| {
            let x = Mat::from_fn(block.ncols(), block.nrows(), |i, j| block[(j, i)] - mean[i]);
            add_product(sum.as_mut(), x.as_ref(), product(x.transpose(), directions).as_ref());
        })?;
        Ok(narrowed((sum / self.rows.len() as f64).as_ref()))
    }
}
