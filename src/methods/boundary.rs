//! The flat boundary that best parts a community from the other rows.
//!
//! It is a support vector machine: it minimises cost·Σ max(0, 1 − y·f)² + ‖w‖², where f = ⟨w, x⟩ + b,
//! and y is 1 for the community and −1 for the rest. Only the rows near the boundary count, so
//! distant classes do not turn it as they turn a linear discriminant.

use faer::Mat;

use crate::linalg::Matrix;
use crate::linalg::products::{column, dot, inverse_root, normalise, product, widened};
use crate::tuning::BOUNDARY_COST;

/// Newton's method ends after this many steps, or once a step gains less than this share.
const MAX_STEPS: usize = 12;
const TOLERANCE: f64 = 0.005;
/// A step that does not lower the loss is halved, at most this often.
const MAX_HALVINGS: i32 = 7;

/// Some centred white rows, ready to have boundaries fitted among them.
pub struct BoundaryFitter {
    /// Each has a 1 at its end, for the offset b.
    rows: Matrix,
    /// The penalty on each squared weight. It is on the weights of the standardised columns, so a
    /// white component of variance λ has 1/λ.
    penalties: Vec<f64>,
}

impl BoundaryFitter {
    /// `variances` are those of the rows' components before whitening.
    pub fn new(white: &Matrix, variances: &[f64]) -> Self {
        let values = white.iter().flat_map(|row| row.iter().copied().chain([1.0]));
        let of_weights = variances[..white.dims()].iter().map(|own| (own * BOUNDARY_COST).recip());
        // The offset has a trace of a penalty, which keeps the equations solvable.
        let penalties = of_weights.chain([1e-6]).collect();
        Self { rows: Matrix::new(values.collect(), white.dims() + 1), penalties }
    }

    /// The unit normal of the boundary, pointing to the community.
    pub fn normal(&self, community: &[usize]) -> Vec<f32> {
        let mut labels = vec![-1.0; self.rows.len()];
        for &row in community {
            labels[row] = 1.0;
        }
        let mut weights = self.first_guess(community);
        let mut fit = self.evaluate(&weights, &labels);
        for _ in 0..MAX_STEPS {
            let Some(target) = self.ridge_regression(&fit.violators, &labels) else { break };
            let mut steps = (0..=MAX_HALVINGS).map(|halvings| {
                let part = 0.5f32.powi(halvings);
                let moved: Vec<_> =
                    weights.iter().zip(&target).map(|(w, t)| w + part * (t - w)).collect();
                (self.evaluate(&moved, &labels), moved)
            });
            let Some((next, moved)) = steps.find(|(next, _)| next.loss < fit.loss) else { break };
            let has_converged = next.loss > (1.0 - TOLERANCE) * fit.loss;
            (fit, weights) = (next, moved);
            if has_converged {
                break;
            }
        }
        weights.pop();
        normalise(&mut weights);
        weights
    }

    /// The community's mean direction. It is scaled to score the community's mean 1, and the point
    /// half as far out −1, so that few of the other rows lie within the margin.
    fn first_guess(&self, community: &[usize]) -> Vec<f32> {
        let mut weights = self.rows.select(community).mean();
        weights.pop();
        let factor = 4.0 / dot(&weights, &weights).max(1e-12) as f32;
        weights.into_iter().map(|weight| weight * factor).chain([-3.0]).collect()
    }

    fn evaluate(&self, weights: &[f32], labels: &[f32]) -> Fit {
        let scores = product(self.rows.view(), column(weights));
        let penalised = weights.iter().zip(&self.penalties);
        let mut fit = Fit {
            loss: penalised.map(|(&weight, penalty)| penalty * f64::from(weight).powi(2)).sum(),
            violators: Vec::new(),
        };
        for (row, (score, label)) in scores.col_as_slice(0).iter().zip(labels).enumerate() {
            let shortfall = 1.0 - label * score;
            if shortfall > 0.0 {
                fit.loss += f64::from(shortfall).powi(2);
                fit.violators.push(row);
            }
        }
        fit
    }

    /// The weights that minimise the loss if these rows, and no others, stay within the margin.
    fn ridge_regression(&self, rows: &[usize], labels: &[f32]) -> Option<Vec<f32>> {
        let chosen = self.rows.select(rows);
        let targets: Vec<_> = rows.iter().map(|&row| labels[row]).collect();
        let mut gram = widened(product(chosen.view().transpose(), chosen.view()).as_ref());
        for (j, penalty) in self.penalties.iter().enumerate() {
            gram[(j, j)] += penalty;
        }
        let moments = widened(product(chosen.view().transpose(), column(&targets)).as_ref());
        let root = inverse_root(gram.as_ref())?;
        let solution: Mat<f64> =
            product(root.transpose(), product(root.as_ref(), moments.as_ref()).as_ref());
        Some(solution.col_as_slice(0).iter().map(|&weight| weight as f32).collect())
    }
}

/// How well some weights fit.
struct Fit {
    loss: f64,
    /// The rows within the margin, or on the wrong side of it.
    violators: Vec<usize>,
}
