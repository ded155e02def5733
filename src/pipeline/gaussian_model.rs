//! A Gaussian model of the rows, from which a row's missing values are drawn given its others.
//!
//! A result stores the model as it is. The arithmetic is plain loops, so that it gives the same
//! digits on every processor. docs/results.md repeats it in NumPy.

use serde::{Deserialize, Serialize};

use super::row_noise::{RowNoise, seed_of};

// Stored results depend on these constants, so they cannot change within a format.

/// The other cells determine a value, as they do a sum's last term, if they leave it a standard
/// deviation below this many scales. Exact relations leave about 10⁻⁶, and measurements far more.
const DETERMINED: f64 = 1e-3;
/// A value that is not determined is not predicted to lie further out than this many times the
/// row's most extreme cell, or than this many typical extremes. Only a row that breaks a relation
/// which was exact among the fitted rows gets there, and by factors of thousands.
const FARTHEST_PREDICTION: f64 = 4.0;
const TYPICAL_EXTREME: f64 = 3.0;

/// The columns are divided into runs of neighbours, which are modelled as independent of each
/// other. All but wide tables have just one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GaussianModel {
    pub groups: Vec<ColumnGroup>,
}

/// The joint distribution of some neighbouring columns. Each list has an item for each of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnGroup {
    pub mean: Vec<f64>,
    /// A robust standard deviation. A value x is standardised as z = (x − mean) / scale.
    pub scale: Vec<f64>,
    /// The values of a column that has only a few, such as a flag. It is empty for other columns.
    pub levels: Vec<Vec<f64>>,
    /// The rows of the lower triangle of P, the inverse of the covariance of z.
    pub precision: Vec<Vec<f64>>,
}

impl GaussianModel {
    /// Whether it is a model of this many columns. A user may have edited a stored one.
    pub fn accepts(&self, dims: usize) -> bool {
        self.groups.iter().all(ColumnGroup::is_well_formed)
            && self.groups.iter().map(ColumnGroup::dims).sum::<usize>() == dims
    }

    /// Replaces each NaN by a draw that depends only on the model and the row.
    pub fn fill(&self, row: &mut [f64]) {
        let mut noise = RowNoise::from_seed(seed_of(row));
        let mut first = 0;
        for group in &self.groups {
            group.fill(&mut row[first..first + group.dims()], &mut noise);
            first += group.dims();
        }
    }

    /// Each column's variance given all the others, in units of its squared scale.
    pub fn residual_variances(&self) -> Vec<f64> {
        self.groups.iter().flat_map(ColumnGroup::residual_variances).collect()
    }
}

impl ColumnGroup {
    pub fn dims(&self) -> usize {
        self.mean.len()
    }

    fn is_well_formed(&self) -> bool {
        [self.scale.len(), self.levels.len(), self.precision.len()] == [self.dims(); 3]
            && self.precision.iter().enumerate().all(|(i, row)| row.len() == i + 1)
    }

    pub fn standardised(&self, value: f64, column: usize) -> f64 {
        (value - self.mean[column]) / self.scale[column]
    }

    /// The largest |z| among the cells that a row has.
    pub fn most_extreme(&self, row: &[f64]) -> f64 {
        let distances = row.iter().enumerate().map(|(j, &x)| self.standardised(x, j).abs());
        // `max` passes over a NaN.
        distances.fold(0.0, f64::max)
    }

    /// Each column's variance given all the others, which is 1 / P_jj.
    pub fn residual_variances(&self) -> Vec<f64> {
        (0..self.dims()).map(|j| self.precision_at(j, j).recip()).collect()
    }

    fn precision_at(&self, i: usize, j: usize) -> f64 {
        self.precision[i.max(j)][i.min(j)]
    }

    /// Fills in the group's part of a row.
    ///
    /// Given the observed cells O, the missing ones M are Gaussian with precision P_MM = L·Lᵀ and
    /// mean −P_MM⁻¹·P_MO·z_O. Solving Lᵀ·z_M = −L⁻¹·P_MO·z_O from its last equation to its first gives
    /// the mean of each cell given those already filled, and 1 / L_kk is its standard deviation. So
    /// however a cell is chosen, the later ones allow for it, and a sum still holds.
    pub fn fill(&self, row: &mut [f64], noise: &mut RowNoise) {
        let mut missing: Vec<usize> = (0..row.len()).filter(|&j| row[j].is_nan()).collect();
        if missing.is_empty() {
            return;
        }
        // Columns with levels go last, and so are filled first, while they are still free.
        missing.sort_by_key(|&j| !self.levels[j].is_empty());
        let factor = cholesky(missing.len(), |k, l| self.precision_at(missing[k], missing[l]));
        let mut right_side = forward_substitution(&factor, self.pull_on(&missing, row));
        let farthest = FARTHEST_PREDICTION * self.most_extreme(row).max(TYPICAL_EXTREME);

        for (k, &column) in missing.iter().enumerate().rev() {
            let deviation = factor[k][k].recip();
            let predicted = right_side[k] * deviation;
            let is_credible = deviation < DETERMINED || predicted.abs() <= farthest;
            let predicted = if is_credible && predicted.is_finite() { predicted } else { 0.0 };
            row[column] = self.draw(column, predicted, deviation, noise);

            let z = self.standardised(row[column], column);
            for (side, entry) in right_side[..k].iter_mut().zip(&factor[k]) {
                *side -= entry * z;
            }
        }
    }

    /// −P_MO·z_O, for the `missing` columns M and the row's observed columns O.
    fn pull_on(&self, missing: &[usize], row: &[f64]) -> Vec<f64> {
        let mut pull = vec![0.0; missing.len()];
        for (j, &value) in row.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
            let z = self.standardised(value, j);
            for (pull, &i) in pull.iter_mut().zip(missing) {
                *pull -= self.precision_at(i, j) * z;
            }
        }
        pull
    }

    /// A value for a cell whose z has this conditional mean and standard deviation.
    ///
    /// Without noise, the filled rows would all lie on the regression's plane, and a search would
    /// find that spike. The noise is at most one scale, so that a column whose variance comes from a
    /// far group or a long tail gets no values in between. A column with levels gets the nearest
    /// level and no noise, unless the other cells determine a value that is no level.
    fn draw(&self, column: usize, predicted: f64, deviation: f64, noise: &mut RowNoise) -> f64 {
        let scale = self.scale[column];
        let expected = self.mean[column] + scale * predicted;
        let distance = |level: &f64| (level - expected).abs();
        match self.levels[column].iter().min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            None => expected + scale * deviation.min(1.0) * noise.normal(),
            Some(level) if deviation < DETERMINED && distance(level) > DETERMINED * scale => {
                expected
            }
            Some(&level) => level,
        }
    }
}

/// The rows of the lower triangular L for which L·Lᵀ has these entries.
fn cholesky(size: usize, entry: impl Fn(usize, usize) -> f64) -> Vec<Vec<f64>> {
    let mut factor: Vec<Vec<f64>> = Vec::with_capacity(size);
    for k in 0..size {
        let mut row = forward_substitution(&factor, (0..k).map(|l| entry(k, l)).collect());
        let pivot = entry(k, k) - row.iter().map(|value| value * value).sum::<f64>();
        // Only an edited model can make the pivot negative.
        row.push(pivot.max(f64::MIN_POSITIVE).sqrt());
        factor.push(row);
    }
    factor
}

/// L⁻¹·vector, for the rows of a lower triangular L.
fn forward_substitution(factor: &[Vec<f64>], mut vector: Vec<f64>) -> Vec<f64> {
    for (k, row) in factor.iter().enumerate() {
        let known: f64 = row.iter().zip(&vector[..k]).map(|(entry, value)| entry * value).sum();
        vector[k] = (vector[k] - known) / row[k];
    }
    vector
}
