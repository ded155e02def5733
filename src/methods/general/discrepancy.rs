//! How far a batch's outputs g are from K point masses at the corners of the simplex.

use faer::Mat;

use crate::linalg::Matrix;
use crate::linalg::products::{add_scaled, dot, narrowed, product};

/// A point of the simplex for each example, as columns.
pub type Points = Mat<f64>;

/// A loss, with its gradient for the logits.
pub struct Loss {
    pub value: f64,
    pub gradient: Matrix,
}

pub fn softmax(logits: &Matrix) -> Points {
    let mut points = Mat::zeros(logits.dims(), logits.len());
    for (i, row) in logits.iter().enumerate() {
        let (top, point) =
            (row.iter().copied().fold(f32::MIN, f32::max), points.col_as_slice_mut(i));
        point.iter_mut().zip(row).for_each(|(g, logit)| *g = libm::expf(logit - top).into());
        let sum: f64 = point.iter().sum();
        point.iter_mut().for_each(|g| *g /= sum);
    }
    points
}

impl Loss {
    pub fn add(&mut self, weight: f32, other: &Self) {
        self.value += f64::from(weight) * other.value;
        self.gradient
            .iter_mut()
            .zip(other.gradient.iter())
            .for_each(|(own, more)| add_scaled(own, weight, more));
    }
}

/// Sinkhorn's regularised transport from the outputs to the corners, at the cost ‖g − eⱼ‖₁ = 2(1 − gⱼ).
pub struct Transport {
    /// Where each example is sent.
    pub plan: Points,
    /// ⟨plan, cost⟩ − ε·entropy, for an example on average. It is within ε·ln K of W₁.
    value: f64,
}

impl Transport {
    pub fn new(
        g: &Points,
        shares: &[f64],
        epsilon: f64,
        (rounds, tolerance): (usize, f64),
    ) -> Self {
        let len = g.ncols() as f64;
        let kernel = Mat::from_fn(g.ncols(), g.nrows(), |i, j| {
            libm::exp(-2.0 * (1.0 - g[(j, i)]) / epsilon)
        });
        // The plan is kernel · scales / totals: the totals fix each example's mass, the scales each corner's.
        let (mut scales, mut totals) = (shares.to_vec(), vec![0.0; g.ncols()]);
        for round in 0.. {
            totals.fill(0.0);
            for (j, scale) in scales.iter().enumerate() {
                totals
                    .iter_mut()
                    .zip(kernel.col_as_slice(j))
                    .for_each(|(sum, k)| *sum += scale * k);
            }
            let excess = |j: usize| {
                let cells = kernel.col_as_slice(j).iter().zip(&totals);
                scales[j] * cells.map(|(k, total)| k / total).sum::<f64>() / (len * shares[j])
            };
            let excesses: Vec<f64> = (0..shares.len()).map(excess).collect();
            if round == rounds || excesses.iter().all(|excess| (excess - 1.0).abs() <= tolerance) {
                break;
            }
            scales.iter_mut().zip(excesses).for_each(|(scale, excess)| *scale /= excess);
        }
        let of_corners: f64 = shares.iter().zip(&scales).map(|(p, &s)| p * libm::log(s)).sum();
        let of_examples = totals.iter().map(|&total| libm::log(total)).sum::<f64>() / len;
        let plan =
            Mat::from_fn(g.nrows(), g.ncols(), |j, i| kernel[(i, j)] * scales[j] / totals[i]);
        Self { plan, value: epsilon * (of_corners - of_examples) }
    }

    /// The plan is optimal, so its own change adds nothing to the gradient.
    pub fn w1(&self, g: &Points) -> Loss {
        let gradient = through_softmax(g, &self.plan * (-2.0 / g.ncols() as f64));
        Loss { value: self.value, gradient }
    }

    /// The cross-entropy from the plan, held fixed, to the outputs for other copies of the examples.
    pub fn cross_entropy(&self, g: &Points) -> Loss {
        let (len, mut sum) = (g.ncols() as f64, 0.0);
        faer::zip!(&self.plan, g).for_each(|faer::unzip!(t, g)| sum -= t * libm::log(g.max(1e-30)));
        Loss { value: sum / len, gradient: as_batch(&((g - &self.plan) / len)) }
    }
}

/// MMD² for the kernel ⟨g, h⟩², which is ‖mean[ggᵀ] − diag π‖². It vanishes only at the target, and
/// needs no pairs of examples. It is scaled to about W₁'s range.
pub fn mmd(g: &Points, shares: &[f64]) -> Loss {
    let len = g.ncols() as f64;
    let mut gap = product(g.as_ref(), g.transpose()) / len;
    shares.iter().enumerate().for_each(|(j, share)| gap[(j, j)] -= share);
    let scale = 2.0 / shares.iter().map(|share| share * share).sum::<f64>();
    let gradient = through_softmax(g, product(gap.as_ref(), g.as_ref()) * (4.0 * scale / len));
    Loss { value: scale * gap.squared_norm_l2(), gradient }
}

/// Half the mean squared distance of the logits from the mean of their cluster's.
pub fn scatter(logits: &Matrix, clusters: &[u32]) -> Loss {
    let (mut sums, mut sizes) =
        (Matrix::zeros(logits.dims(), logits.dims()), vec![0.0; logits.dims()]);
    for (row, &k) in logits.iter().zip(clusters) {
        add_scaled(sums.row_mut(k as usize), 1.0, row);
        sizes[k as usize] += 1.0;
    }
    let (mut gradient, len) = (logits.clone(), logits.len() as f32);
    for (row, &k) in gradient.iter_mut().zip(clusters) {
        add_scaled(row, -f32::recip(sizes[k as usize]), sums.row(k as usize));
        row.iter_mut().for_each(|gap| *gap /= len);
    }
    Loss { value: dot(gradient.as_slice(), gradient.as_slice()) * f64::from(len) / 2.0, gradient }
}

/// From a gradient d for g to that for the logits: gⱼ(dⱼ − ⟨d, g⟩).
fn through_softmax(g: &Points, mut gradient: Points) -> Matrix {
    for i in 0..g.ncols() {
        let (g, d) = (g.col_as_slice(i), gradient.col_as_slice_mut(i));
        let along: f64 = g.iter().zip(&*d).map(|(g, d)| g * d).sum();
        d.iter_mut().zip(g).for_each(|(d, g)| *d = g * (*d - along));
    }
    as_batch(&gradient)
}

fn as_batch(points: &Points) -> Matrix {
    let points = narrowed(points.as_ref());
    let values = (0..points.ncols()).flat_map(|i| points.col_as_slice(i));
    Matrix::new(values.copied().collect(), points.nrows())
}

#[cfg(test)]
mod tests {
    use pathfinding::kuhn_munkres::kuhn_munkres_min;
    use rand::RngExt;

    use super::*;
    use crate::exec::stream;

    const SHARES: [f64; 3] = [0.5, 1.0 / 3.0, 1.0 / 6.0];
    const TO_THE_END: (usize, f64) = (200_000, 1e-9);

    fn logits(number: usize) -> Matrix {
        let mut random = stream(1, "test", number);
        Matrix::new((0..12 * 3).map(|_| random.random_range(-2.0..2.0)).collect(), 3)
    }

    #[test]
    fn every_loss_has_the_gradient_that_finite_differences_give() {
        let fixed = Transport::new(&softmax(&logits(9)), &SHARES, 0.05, TO_THE_END);
        let losses: [&dyn Fn(&Matrix) -> Loss; 4] = [
            &|z| Transport::new(&softmax(z), &SHARES, 0.05, TO_THE_END).w1(&softmax(z)),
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
                let gap = exact - Transport::new(&g, &SHARES, epsilon, (20_000, 1e-9)).value;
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
