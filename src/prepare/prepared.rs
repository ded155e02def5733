//! The prepared rows, with the maps to them and back to the file's units.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use faer::{Mat, MatRef};

use super::row_map::RowMap;
use super::settings::{PrepareInput, PrepareSettings, Rank};
use super::standardise::Standardiser;
use super::{components, sampled};
use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::linalg::products::{add_product, dot, narrowed, product, widened};
use crate::linalg::{Centred, Matrix, Rows, sum_blocks};
use crate::table::Table;
use crate::warning::Warning;

/// The rows as a method sees them.
pub struct Prepared {
    /// If the columns are principal components, they are in order of falling variance.
    /// `settings.any_basis` allows other components, which have no order.
    pub rows: Matrix,
    pub settings: PrepareSettings,
    pub warnings: Vec<Warning>,
    /// The number of rows, less one for each mean that centring takes out of them.
    pub degrees_of_freedom: usize,
    map: RowMap,
    /// The leverages that were computed last, and their rank. They are asked for repeatedly.
    cached_leverages: Mutex<Option<(usize, Arc<[f32]>)>>,
}

impl Prepared {
    /// Learns the centres, scales and components from the table, and prepares its rows.
    pub fn fit(input: PrepareInput<'_>, settings: PrepareSettings, exec: &Exec) -> Result<Self> {
        let mut warnings = Vec::new();
        let standardiser =
            Standardiser::fit(input, settings, &mut warnings, &exec.doing("measuring columns"))?;
        let (mut basis, rows) =
            sampled::basis_and_rows(input, &standardiser, settings, exec)?.unzip();
        if basis.is_none() {
            basis = components::quick_basis(input, &standardiser, settings, exec)?;
        }
        // A quick basis is well conditioned, so it can be applied in single precision.
        let basis_f32 = basis.as_ref().map(|basis| narrowed(basis.as_ref()));
        let needs_basis = settings.whiten || matches!(settings.rank, Rank::Top(_));
        if needs_basis && basis.is_none() {
            basis = Some(components::basis(input, &standardiser, settings, &mut warnings, exec)?);
        }
        let map = RowMap { standardiser, basis, basis_f32 };
        let Table { store, .. } = input.table;
        let rows = match rows {
            Some(rows) => rows,
            None => map.apply(store, 0, store.len(), &exec.doing("preparing rows"))?,
        };
        Ok(Self {
            rows,
            settings,
            warnings,
            degrees_of_freedom: input.degrees_of_freedom,
            map,
            cached_leverages: Mutex::default(),
        })
    }

    /// The rows of `table`, which these were prepared from, in only these columns: centred and
    /// whitened. At least one of the columns must vary.
    pub fn on_columns(&self, columns: &[usize], table: &Table, exec: &Exec) -> Result<Self> {
        let standardiser = self.map.standardiser.centred();
        let mut values = Mat::zeros(table.len(), columns.len());
        table.store.for_each_row(0..table.len(), |i, row| {
            for (k, &column) in columns.iter().enumerate() {
                values[(i, k)] = standardiser.value(row[column], column) as f32;
            }
        });
        // The columns may be in very different units, and none must seem negligible for that.
        let lengths: Vec<_> = values.col_iter().map(|column| f64::from(column.norm_l2())).collect();
        let scale = |k: usize| if lengths[k] > 0.0 { lengths[k].recip() } else { 0.0 };
        let scaled = |rows: Range<usize>, from: Range<usize>| {
            let part = values.get(rows, from.clone());
            Mat::from_fn(part.nrows(), part.ncols(), |i, k| {
                f64::from(part[(i, k)]) * scale(from.start + k)
            })
        };
        let (len, dims) = values.shape();
        let centred = Centred {
            len,
            dims,
            rows: &|range| scaled(range, 0..dims).transpose().to_owned(),
            columns: &|range| scaled(0..len, range),
        };
        let quiet = exec.unwatched();
        let (variances, axes) = centred.principal(dims, |available| available, &quiet)?;
        let whitening =
            Mat::from_fn(dims, variances.len(), |k, r| axes[(k, r)] / variances[r].sqrt());
        let rows = Matrix::from_blocks(len, variances.len(), &quiet, |range, mut out| {
            out.copy_from(narrowed(
                product(scaled(range, 0..dims).as_ref(), whitening.as_ref()).as_ref(),
            ));
        })?;
        let mut basis = Mat::zeros(table.dims(), variances.len());
        for (k, &column) in columns.iter().enumerate() {
            basis.row_mut(column).copy_from(whitening.row(k) * scale(k));
        }
        Ok(Self {
            rows,
            settings: self.settings.whitened(),
            warnings: Vec::new(),
            degrees_of_freedom: self.degrees_of_freedom,
            map: RowMap { standardiser, basis: Some(basis), basis_f32: None },
            cached_leverages: Mutex::default(),
        })
    }

    /// A sample of these whitened rows, which `whitening` has made exactly white again. Its weights
    /// in the file's units are exact, but not its offsets, since the sample has a mean of its own.
    pub fn rewhitened_sample(&self, rows: Matrix, whitening: MatRef<'_, f32>) -> Self {
        let change = widened(whitening.transpose());
        let basis = self.map.basis.as_ref().map(|basis| product(basis.as_ref(), change.as_ref()));
        let means = self.rows.len() - self.degrees_of_freedom;
        Self {
            degrees_of_freedom: rows.len() - (means * rows.len()).div_ceil(self.rows.len()),
            rows,
            settings: self.settings,
            warnings: Vec::new(),
            map: RowMap { standardiser: self.map.standardiser.clone(), basis, basis_f32: None },
            cached_leverages: Mutex::default(),
        }
    }

    /// The number of dimensions of a prepared row.
    pub fn rank(&self) -> usize {
        self.rows.dims()
    }

    /// Prepares `len` further rows, from row `first` on. They must be in the table's stored units.
    pub fn apply(&self, rows: &dyn Rows, first: usize, len: usize, exec: &Exec) -> Result<Matrix> {
        self.map.apply(rows, first, len, exec)
    }

    /// For each direction, the weights on the file's columns that give the same scores. The
    /// directions may be shorter than the rank; they then lie among the leading components.
    pub fn weights(&self, directions: MatRef<'_, f32>) -> Mat<f64> {
        let mut weights = widened(directions);
        if let Some(basis) = &self.map.basis {
            weights = product(basis.get(.., ..weights.nrows()), weights.as_ref());
        }
        self.map.standardiser.to_file_units(&mut weights);
        weights
    }

    /// The offset that completes a score whose weights came from [`weights`](Self::weights).
    pub fn offset(&self, weights: &[f64]) -> f64 {
        self.map.standardiser.offset(weights)
    }

    /// Each component's variance before whitening. Without whitening, all are given as 1.
    pub fn variances(&self) -> Vec<f64> {
        match &self.map.basis {
            Some(basis) => basis.col_iter().map(|axis| axis.squared_norm_l2().recip()).collect(),
            None => vec![1.0; self.rank()],
        }
    }

    /// Each row's leverage, (1 + ‖z‖²) / n, in a regression with an intercept on the first `rank`
    /// whitened components z.
    pub fn leverages(&self, rank: usize, exec: &Exec) -> Result<Arc<[f32]>> {
        const ROWS_PER_TASK: usize = 4096;
        let cache = || self.cached_leverages.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((cached_rank, leverages)) = &*cache()
            && *cached_rank == rank
        {
            return Ok(Arc::clone(leverages));
        }
        let len = self.rows.len();
        let leverage = |row: usize| {
            let z = &self.rows.row(row)[..rank];
            ((1.0 + dot(z, z)) / len as f64) as f32
        };
        let of_block = |rows: Range<usize>| Ok(rows.map(leverage).collect());
        let parts: Vec<Vec<f32>> = exec.map(blocks(0..len, ROWS_PER_TASK), of_block)?;
        let leverages: Arc<[f32]> = parts.concat().into();
        *cache() = Some((rank, Arc::clone(&leverages)));
        Ok(leverages)
    }

    /// The centres and the factors that standardise the file's columns, as (x − centre) · factor.
    pub fn standard_units(&self) -> (Vec<f64>, Vec<f64>) {
        self.map.standardiser.in_file_units()
    }

    /// C·u for each direction u, where C is the covariance of the prepared rows.
    pub fn covariance_times(&self, directions: MatRef<'_, f32>, exec: &Exec) -> Result<Mat<f32>> {
        if self.settings.whiten {
            return Ok(directions.to_owned());
        }
        let mean = self.rows.mean();
        let sum = sum_blocks(&self.rows, directions.shape(), exec, |_, block, sum| {
            // With the centred rows as the columns of X, this adds X·(Xᵀ·u).
            let x = Mat::from_fn(block.ncols(), block.nrows(), |i, j| block[(j, i)] - mean[i]);
            let scores = product(x.transpose(), directions);
            add_product(sum.as_mut(), x.as_ref(), scores.as_ref());
        })?;
        Ok(narrowed((sum / self.rows.len() as f64).as_ref()))
    }
}
