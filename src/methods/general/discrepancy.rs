//! How far a batch's outputs g are from K point masses at the corners of the simplex.

use faer::Mat;

use crate::linalg::Matrix;
use crate::linalg::products::{add_scaled, dot, narrowed, product};

/// A column for each row of a batch, which holds a probability for each cluster.
pub type Probabilities = Mat<f64>;

/// The value of a loss, and its gradient with respect to the logits.
pub struct Loss {
    pub value: f64,
    /// A row for each row of the batch.
    pub gradient: Matrix,
}

impl Loss {
    /// self += weight · other
    pub fn add(&mut self, weight: f32, other: &Self) {
        self.value += f64::from(weight) * other.value;
        for (row, other_row) in self.gradient.iter_mut().zip(other.gradient.iter()) {
            add_scaled(row, weight, other_row);
        }
    }
}

/// The softmax of each row of `logits`.
pub fn softmax(logits: &Matrix) -> Probabilities {
    let mut outputs = Mat::zeros(logits.dims(), logits.len());
    for (i, row) in logits.iter().enumerate() {
        let largest = row.iter().copied().fold(f32::MIN, f32::max);
        let output = outputs.col_as_slice_mut(i);
        for (g, logit) in output.iter_mut().zip(row) {
            *g = libm::expf(logit - largest).into();
        }
        let sum: f64 = output.iter().sum();
        for g in output {
            *g /= sum;
        }
    }
    outputs
}

/// The regularisation of Sinkhorn's iteration, and when it ends.
#[derive(Clone, Copy)]
pub struct SinkhornSettings {
    /// The weight ε of the plan's entropy. A smaller one is nearer to W₁, and needs more rounds.
    pub epsilon: f64,
    pub max_rounds: usize,
    /// The relative error in the clusters' shares that ends it early.
    pub tolerance: f64,
}

/// The regularised optimal transport from the outputs g to the corners eⱼ of the simplex, at the
/// cost ‖g − eⱼ‖₁ = 2(1 − gⱼ).
pub struct Transport {
    /// How each row's mass is divided among the corners.
    plan: Probabilities,
    /// The mean of ⟨plan, cost⟩ − ε·entropy over the rows. It is within ε·ln K of W₁.
    value: f64,
}

impl Transport {
    /// Finds the transport that gives corner j the mass `shares[j]`, by Sinkhorn's iteration.
    pub fn new(g: &Probabilities, shares: &[f64], settings: SinkhornSettings) -> Self {
        let SinkhornSettings { epsilon, max_rounds, tolerance } = settings;
        let len = g.ncols() as f64;
        let kernel = Mat::from_fn(g.ncols(), g.nrows(), |i, j| {
            libm::exp(-2.0 * (1.0 - g[(j, i)]) / epsilon)
        });
        // The plan is kernel · scale / total. A row's total gives it a mass of 1, and a corner's
        // scale is adjusted until the corner has its share.
        let mut scales = shares.to_vec();
        let mut totals = vec![0.0; g.ncols()];
        for round in 0..=max_rounds {
            totals.fill(0.0);
            for (j, scale) in scales.iter().enumerate() {
                for (total, k) in totals.iter_mut().zip(kernel.col_as_slice(j)) {
                    *total += scale * k;
                }
            }
            let mass_over_share = |j: usize| {
                let cells = kernel.col_as_slice(j).iter().zip(&totals);
                scales[j] * cells.map(|(k, total)| k / total).sum::<f64>() / (len * shares[j])
            };
            let ratios: Vec<f64> = (0..shares.len()).map(mass_over_share).collect();
            if round == max_rounds || ratios.iter().all(|ratio| (ratio - 1.0).abs() <= tolerance) {
                break;
            }
            for (scale, ratio) in scales.iter_mut().zip(ratios) {
                *scale /= ratio;
            }
        }
        // The value is that of the dual problem, whose potentials are ε·log scale and −ε·log total.
        let corner_term: f64 = shares.iter().zip(&scales).map(|(p, &s)| p * libm::log(s)).sum();
        let row_term = totals.iter().map(|&total| libm::log(total)).sum::<f64>() / len;
        let plan =
            Mat::from_fn(g.nrows(), g.ncols(), |j, i| kernel[(i, j)] * scales[j] / totals[i]);
        Self { plan, value: epsilon * (corner_term - row_term) }
    }

    /// The cost of the transport as a loss. The plan is optimal, so its own change adds nothing to
    /// the gradient.
    pub fn w1(&self, g: &Probabilities) -> Loss {
        let gradient = through_softmax(g, &self.plan * (-2.0 / g.ncols() as f64));
        Loss { value: self.value, gradient }
    }

    /// The cross-entropy from the plan, held fixed, to the outputs `g` for augmented copies of the rows.
    pub fn cross_entropy(&self, g: &Probabilities) -> Loss {
        let len = g.ncols() as f64;
        let mut sum = 0.0;
        faer::zip!(&self.plan, g).for_each(|faer::unzip!(target, g)| {
            sum -= target * libm::log(g.max(1e-30));
        });
        Loss { value: sum / len, gradient: columns_to_rows(&((g - &self.plan) / len)) }
    }
}

/// MMD² for the kernel ⟨g, h⟩², which is ‖mean[ggᵀ] − diag π‖². It vanishes only at the target, and
/// needs no pairs of rows. It is scaled to about the range of W₁.
pub fn mmd(g: &Probabilities, shares: &[f64]) -> Loss {
    let len = g.ncols() as f64;
    let mut difference = product(g.as_ref(), g.transpose()) / len;
    for (j, share) in shares.iter().enumerate() {
        difference[(j, j)] -= share;
    }
    let scale = 2.0 / shares.iter().map(|share| share * share).sum::<f64>();
    let output_gradient = product(difference.as_ref(), g.as_ref()) * (4.0 * scale / len);
    Loss {
        value: scale * difference.squared_norm_l2(),
        gradient: through_softmax(g, output_gradient),
    }
}

/// Half the mean squared distance from a row's logits to the mean logits of its cluster.
pub fn scatter(logits: &Matrix, assignments: &[u32]) -> Loss {
    let clusters = logits.dims();
    let mut sums = Matrix::zeros(clusters, clusters);
    let mut sizes = vec![0f32; clusters];
    for (row, &k) in logits.iter().zip(assignments) {
        add_scaled(sums.row_mut(k as usize), 1.0, row);
        sizes[k as usize] += 1.0;
    }
    // A row's gradient is its deviation from its cluster's mean, over the number of rows.
    let len = logits.len() as f32;
    let mut gradient = logits.clone();
    for (row, &k) in gradient.iter_mut().zip(assignments) {
        add_scaled(row, -sizes[k as usize].recip(), sums.row(k as usize));
        for deviation in row {
            *deviation /= len;
        }
    }
    Loss { value: dot(gradient.as_slice(), gradient.as_slice()) * f64::from(len) / 2.0, gradient }
}

/// The chain rule for the softmax: a gradient d for the outputs g is gⱼ(dⱼ − ⟨d, g⟩) for the logits.
fn through_softmax(outputs: &Probabilities, mut gradient: Mat<f64>) -> Matrix {
    for i in 0..outputs.ncols() {
        let g = outputs.col_as_slice(i);
        let d = gradient.col_as_slice_mut(i);
        let mean: f64 = g.iter().zip(&*d).map(|(g, d)| g * d).sum();
        for (d, g) in d.iter_mut().zip(g) {
            *d = g * (*d - mean);
        }
    }
    columns_to_rows(&gradient)
}

/// The transpose in f32, which is how the network takes a batch.
fn columns_to_rows(columns: &Mat<f64>) -> Matrix {
    let columns = narrowed(columns.as_ref());
    let values = (0..columns.ncols()).flat_map(|i| columns.col_as_slice(i));
    Matrix::new(values.copied().collect(), columns.nrows())
}

#[cfg(test)]
mod tests {
    use pathfinding::kuhn_munkres::kuhn_munkres_min;
    use rand::RngExt;

    use super::*;
    use crate::exec::stream;

    const SHARES: [f64; 3] = [0.5, 1.0 / 3.0, 1.0 / 6.0];
    const PRECISE: SinkhornSettings =
        SinkhornSettings { epsilon: 0.05, max_rounds: 200_000, tolerance: 1e-9 };

    fn logits(number: usize) -> Matrix {
        let mut random = stream(1, "test", number);
        Matrix::new((0..12 * 3).map(|_| random.random_range(-2.0..2.0)).collect(), 3)
    }

    #[test]
    fn every_loss_has_the_gradient_that_finite_differences_give() {
        let fixed = Transport::new(&softmax(&logits(9)), &SHARES, PRECISE);
        let losses: [&dyn Fn(&Matrix) -> Loss; 4] = [
            &|z| Transport::new(&softmax(z), &SHARES, PRECISE).w1(&softmax(z)),
            &|z| mmd(&softmax(z), &SHARES),
            &|z| fixed.cross_entropy(&softmax(z)),
            &|z| scatter(z, &[0, 1, 2].repeat(4)),
        ];
        for (number, loss) in losses.into_iter().enumerate() {
            let gradient = loss(&logits(number)).gradient;
            assert!(gradient.as_slice().iter().any(|slope| slope.abs() > 0.01));
            for (i, &slope) in gradient.as_slice().iter().enumerate() {
                let [low, high] = [-0.004, 0.004].map(|step| {
                    let mut moved = logits(number);
                    moved.row_mut(i / 3)[i % 3] += step;
                    loss(&moved).value
                });
                assert!(((high - low) / 0.008 - f64::from(slope)).abs() < 5e-5, "{number}, {i}");
            }
        }
    }

    #[test]
    fn sinkhorn_nears_the_cost_of_an_exact_assignment() {
        let corner = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2];
        for g in (0..8).map(|number| softmax(&logits(number))) {
            let cost = |(i, seat): (usize, usize)| (2e9 * (1.0 - g[(corner[seat], i)])) as i64;
            let costs = pathfinding::matrix::Matrix::from_fn(12, 12, cost);
            let exact = kuhn_munkres_min(&costs).0 as f64 / 12e9;
            for epsilon in [0.05, 0.005] {
                let settings = SinkhornSettings { epsilon, max_rounds: 20_000, ..PRECISE };
                let gap = exact - Transport::new(&g, &SHARES, settings).value;
                assert!((-1e-5..epsilon * 3f64.ln()).contains(&gap), "{gap} at {epsilon}");
            }
        }
    }

    #[test]
    fn mmd_is_the_mean_of_its_kernel_over_pairs() {
        let g = softmax(&logits(0));
        let kernel = |a: usize, b: usize| (g.col(a).transpose() * g.col(b)).powi(2);
        let within = (0..144).map(|pair| kernel(pair / 12, pair % 12)).sum::<f64>() / 144.0;
        let across = (0..36).map(|n| SHARES[n % 3] * g[(n % 3, n / 3)].powi(2)).sum::<f64>() / 12.0;
        let target: f64 = SHARES.iter().map(|share| share * share).sum();
        let expected = 2.0 * (within - 2.0 * across + target) / target;
        assert!((mmd(&g, &SHARES).value - expected).abs() < 1e-12);
    }
}
