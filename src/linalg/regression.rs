//! Least squares on a growing set of columns, with forward selection of the next one.

use faer::{Mat, MatRef};

use super::products::{add_scaled, dot, product};

/// A column is skipped if less than this share of its sum of squares is outside the span of those
/// before it. Single precision could not tell that part from rounding.
const MIN_NEW_SHARE: f64 = 1e-4;

/// A regression without an intercept, kept as a Gram–Schmidt decomposition of its columns.
pub struct ForwardRegression<'a> {
    all_columns: &'a Mat<f32>,
    chosen: Vec<usize>,
    /// An orthonormal basis of the chosen columns' span.
    basis: Vec<Vec<f32>>,
    /// Each chosen column in that basis, and the fitted target in it.
    coordinates: Vec<Vec<f64>>,
    fit: Vec<f64>,
    residual: Vec<f32>,
    /// For each column, its sum of squares within the first `tracked` vectors of the basis.
    squares_within: Vec<f64>,
    tracked: usize,
}

impl<'a> ForwardRegression<'a> {
    /// A regression on none of `all_columns` yet. Each of them has variance 1, or is 0.
    pub fn new(all_columns: &'a Mat<f32>, target: Vec<f32>) -> Self {
        Self {
            all_columns,
            chosen: Vec::new(),
            basis: Vec::new(),
            coordinates: Vec::new(),
            fit: Vec::new(),
            residual: target,
            squares_within: vec![0.0; all_columns.ncols()],
            tracked: 0,
        }
    }

    pub fn chosen(&self) -> &[usize] {
        &self.chosen
    }

    pub fn mean_squared_residual(&self) -> f64 {
        dot(&self.residual, &self.residual) / self.residual.len() as f64
    }

    /// Adds a column, unless it repeats those that are there. Returns whether it did.
    pub fn add(&mut self, column: usize) -> bool {
        let mut new_part = self.all_columns.col_as_slice(column).to_vec();
        let mut coordinates = Vec::new();
        for vector in &self.basis {
            let along = dot(vector, &new_part);
            add_scaled(&mut new_part, -along as f32, vector);
            coordinates.push(along);
        }
        let squares = dot(&new_part, &new_part);
        if squares < MIN_NEW_SHARE * new_part.len() as f64 {
            return false;
        }
        coordinates.push(squares.sqrt());
        for value in &mut new_part {
            *value /= squares.sqrt() as f32;
        }
        let along = dot(&new_part, &self.residual);
        add_scaled(&mut self.residual, -along as f32, &new_part);
        self.fit.push(along);
        self.chosen.push(column);
        self.basis.push(new_part);
        self.coordinates.push(coordinates);
        true
    }

    /// Adds the allowed column that lowers the residual most. Returns whether there was one.
    pub fn add_best(&mut self, is_allowed: impl Fn(usize) -> bool) -> bool {
        let len = self.residual.len();
        let mut vectors = self.residual.clone();
        vectors.extend(self.basis[self.tracked..].iter().flatten());
        self.tracked = self.basis.len();
        let vectors = MatRef::from_column_major_slice(&vectors, len, vectors.len() / len);
        let products = product(self.all_columns.transpose(), vectors);

        let mut best = (0.0, None);
        for (column, within) in self.squares_within.iter_mut().enumerate() {
            let square = |k: usize| f64::from(products[(column, k)]).powi(2);
            *within += (1..products.ncols()).map(square).sum::<f64>();
            let outside = len as f64 - *within;
            let gain = square(0) / outside;
            if outside > 2.0 * MIN_NEW_SHARE * len as f64 && gain > best.0 && is_allowed(column) {
                best = (gain, Some(column));
            }
        }
        best.1.is_some_and(|column| self.add(column))
    }

    /// The chosen columns, each with its coefficient.
    pub fn coefficients(&self) -> Vec<(usize, f64)> {
        let mut remaining = self.fit.clone();
        for (k, coordinates) in self.coordinates.iter().enumerate().rev() {
            remaining[k] /= coordinates[k];
            for earlier in 0..k {
                remaining[earlier] -= remaining[k] * coordinates[earlier];
            }
        }
        self.chosen.iter().copied().zip(remaining).collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::exec::stream;

    #[test]
    fn it_recovers_a_combination_of_few_columns_and_skips_a_repeat() {
        let mut random = stream(3, "test", 0);
        let mut columns = Mat::<f32>::from_fn(200, 40, |_, _| random.sample(StandardNormal));
        for j in 0..40 {
            let column = columns.col_as_slice_mut(j);
            let deviation = (dot(column, column) / 200.0).sqrt() as f32;
            column.iter_mut().for_each(|value| *value /= deviation);
        }
        let target = (0..200).map(|i| 3.0 * columns[(i, 7)] - 2.0 * columns[(i, 31)]).collect();
        let mut regression = ForwardRegression::new(&columns, target);
        assert!(regression.add_best(|_| true) && regression.add_best(|_| true));
        assert!(!regression.add(7));
        let [(7, first), (31, second)] = regression.coefficients()[..] else { panic!("columns") };
        assert!((first - 3.0).abs() < 1e-4 && (second + 2.0).abs() < 1e-4);
        assert!(regression.mean_squared_residual() < 1e-8);
    }
}
