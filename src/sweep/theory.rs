//! What theory says about the number of rows that a synthetic model needs. The theorems are those of
//! Eppert, Mukherjee and Ghoshdastidar.

use super::plan::Plan;
use crate::methods::Family;
use crate::methods::ascent::Batches;
use crate::pipeline::DataSettings;
use crate::synthetic::{ModelKind, SignalClass, signal_law};

/// These two keys set how many rows a method sees.
pub const ROWS_KEY: &str = "data.rows";
pub const BATCH_SIZE_KEY: &str = "ascent.batch_size";

/// Numbers of rows, up to constants and logarithms.
#[derive(Clone, Copy, PartialEq)]
pub struct RowsNeeded {
    /// Above this, the ascent succeeds (Theorems 1 and 2).
    pub by_ascent: f64,
    /// Below this, no low-degree method does (Theorem 3; Mao and Wein).
    pub by_low_degree: f64,
}

impl RowsNeeded {
    /// Returns `None` for a file, and for a model that the theorems do not cover.
    pub fn of(data: &DataSettings) -> Option<Self> {
        let d = data.synthetic.dims as f64;
        let p = data.synthetic.p;
        match data.synthetic.model {
            _ if !data.path.is_empty() => None,
            ModelKind::Imbalanced => {
                Some(Self { by_ascent: (d * p).powi(2), by_low_degree: d.powf(1.5) * p })
            }
            ModelKind::BernoulliRademacher => {
                Some(Self { by_ascent: d.powi(3) * p.powi(4), by_low_degree: (d * p).powi(2) })
            }
            _ => None,
        }
    }
}

/// The value of `key` at which `method` sees as many rows as the low-degree contour of this cell has.
/// Returns `None` if `key` does not set the number of rows that the method sees.
pub fn low_degree_threshold(key: &str, cell: usize, method: &str, plan: &Plan) -> Option<f64> {
    let settings = plan.cell_preset(cell).ok()?.settings;
    let rows = LowDegree::of(&settings.data, settings.figure.degree)?.contour()? as f64;
    let (kind, method) = settings.method(method).ok()?;
    let ascent = &method.ascent;
    let has_fresh_batches =
        matches!(kind.family, Family::Ascent { .. }) && ascent.batches == Batches::Fresh;
    match key {
        ROWS_KEY if !has_fresh_batches => Some(rows),
        BATCH_SIZE_KEY if has_fresh_batches => {
            // Each start uses one row, and the batches share the rest.
            let model = &settings.data.synthetic;
            let rows_in_batches = rows - ascent.starts(model.p) as f64;
            Some(rows_in_batches.max(1.0) / ascent.fresh_batches(model.dims) as f64)
        }
        _ => None,
    }
}

/// The likelihood ratio of a planted model to Gaussian rows, projected on polynomials of low degree.
pub struct LowDegree {
    dims: f64,
    /// E[hⱼ(ν)]² / d^(j/2), where hⱼ is the j-th orthonormal Hermite polynomial and ν the signal. The
    /// term for j = 0 is left 0. The division keeps every later term near the size of the result.
    series: Vec<f64>,
}

impl LowDegree {
    /// Returns `None` for a file, and for rows that are not Gaussian across the planted direction.
    pub fn of(data: &DataSettings, degree: usize) -> Option<Self> {
        if !data.path.is_empty() {
            return None;
        }
        let dims = data.synthetic.dims as f64;
        let scale = dims.powf(-0.25);
        let mut moments = vec![0.0; degree + 1];
        for SignalClass { probability, mean, variance } in signal_law(&data.synthetic)? {
            // For ν ~ N(m, v), E[Heⱼ₊₁] = m·E[Heⱼ] + j(v − 1)·E[Heⱼ₋₁], and hⱼ = Heⱼ/√j!.
            let mut previous = 0.0;
            let mut current = 1.0;
            for (j, moment) in (0..).map(f64::from).zip(&mut moments[1..]) {
                let next = mean * current + j.sqrt() * (variance - 1.0) * previous * scale;
                previous = current;
                current = next * scale / (j + 1.0).sqrt();
                *moment += probability * current;
            }
        }
        Some(Self { dims, series: moments.iter().map(|moment| moment * moment).collect() })
    }

    /// ‖L^≤D‖² = Σ over even k ≤ D of Π over i < k/2 of (2i + 1)/(d + 2i), times the coefficient of
    /// tᵏ in (Σⱼ E[hⱼ(ν)]²·tʲ)ⁿ, where n is the number of rows.
    pub fn norm(&self, rows: usize) -> f64 {
        let mut weight = 1.0;
        let mut sum = 0.0;
        for (k, coefficient) in (0..).map(f64::from).zip(self.series_to_the(rows)).step_by(2) {
            sum += weight * coefficient;
            weight *= (k + 1.0) * self.dims / (self.dims + k);
        }
        if sum.is_nan() { f64::INFINITY } else { sum }
    }

    /// The coefficients of (1 + A)ⁿ = Σₘ C(n, m)·Aᵐ up to degree D, where A is `series`. No term is
    /// negative, so nothing cancels.
    fn series_to_the(&self, n: usize) -> Vec<f64> {
        let mut term = vec![0.0; self.series.len()];
        term[0] = 1.0;
        let mut power = term.clone();
        for m in 0..n.min(self.series.len()) {
            let factor = (n - m) as f64 / (m + 1) as f64;
            let coefficient =
                |k: usize| factor * (0..k).map(|i| term[i] * self.series[k - i]).sum::<f64>();
            term = (0..term.len()).map(coefficient).collect();
            for (sum, part) in power.iter_mut().zip(&term) {
                *sum += part;
            }
        }
        power
    }

    /// The fewest rows at which the norm passes 2, which is the bound in Theorem 3. It is found by
    /// doubling and then bisection.
    pub fn contour(&self) -> Option<usize> {
        /// A model with no signal never passes, so the doubling must stop somewhere.
        const MOST_DOUBLINGS: u32 = 50;
        let passes = |rows: usize| self.norm(rows) > 2.0;
        let mut high = (0..MOST_DOUBLINGS).map(|power| 1 << power).find(|&rows| passes(rows))?;
        let mut low = high / 2;
        while high - low > 1 {
            let middle = low.midpoint(high);
            if passes(middle) {
                high = middle;
            } else {
                low = middle;
            }
        }
        Some(high)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn model(model: ModelKind, dims: usize, p: f64) -> DataSettings {
        DataSettings {
            synthetic: crate::synthetic::SyntheticSettings { model, dims, p, ..Default::default() },
            ..DataSettings::default()
        }
    }

    #[test]
    fn the_norm_and_its_contour_have_their_known_values() {
        let of = |dims, p, degree| {
            LowDegree::of(&model(ModelKind::Imbalanced, dims, p), degree).unwrap()
        };
        assert!((of(2, 0.2, 8).norm(3) - 1.635_199_750_463_168).abs() < 1e-13);
        assert_eq!([8, 20].map(|degree| of(300, 0.1, degree).contour()), [Some(1555), Some(598)]);
        assert_eq!(LowDegree::of(&model(ModelKind::Gaussian, 9, 0.1), 8).unwrap().contour(), None);
    }

    #[test]
    fn a_million_dimensions_do_not_overflow_and_follow_theorem_3() {
        let of = |dims| LowDegree::of(&model(ModelKind::Imbalanced, dims, 0.1), 40).unwrap();
        let [small, large] = [10_000, 1_000_000].map(|dims| of(dims).contour().unwrap());
        assert!(((large as f64 / small as f64).log(100.0) - 1.5).abs() < 0.05, "{small}, {large}");
        assert!(of(1_000_000).norm(100 * large).is_finite());
    }

    /// Sums over every way to give three rows their degrees, with the moments by quadrature.
    #[test]
    fn it_agrees_with_a_sum_over_all_degrees() {
        let hermite = |j: usize, x: f64| {
            let (now, _) =
                (0..j).fold((1.0, 0.0), |(now, before), i| (x * now - i as f64 * before, now));
            now / (1..=j).map(|i| i as f64).product::<f64>().sqrt()
        };
        let nodes = (-300..=300).map(|i| f64::from(i) / 25.0);
        let nodes = nodes.map(|z| (z, (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt() / 25.0));
        for (kind, dims, noise) in [
            (ModelKind::Imbalanced, 3, 0.3),
            (ModelKind::BernoulliRademacher, 5, 0.0),
            (ModelKind::BernoulliGaussian, 2, 0.1),
        ] {
            let mut data = model(kind, dims, 0.15);
            data.synthetic.noise = noise;
            let moment = |j| -> f64 {
                let of_class = |class: SignalClass| -> f64 {
                    let at = |(z, weight): (f64, f64)| {
                        weight * hermite(j, class.mean + class.variance.sqrt() * z)
                    };
                    class.probability * nodes.clone().map(at).sum::<f64>()
                };
                signal_law(&data.synthetic).unwrap().into_iter().map(of_class).sum()
            };
            let squares: Vec<f64> = (0..9).map(|j| moment(j).powi(2)).collect();
            let term = |degrees: [usize; 3]| {
                let k: usize = degrees.iter().sum();
                let sphere: f64 =
                    (0..k / 2).map(|i| (2 * i + 1) as f64 / (dims + 2 * i) as f64).product();
                f64::from(k <= 8 && k.is_multiple_of(2))
                    * sphere
                    * degrees.map(|j| squares[j]).iter().product::<f64>()
            };
            let sum: f64 = (0..729).map(|n| term([n % 9, n / 9 % 9, n / 81])).sum();
            assert!(
                (LowDegree::of(&data, 8).unwrap().norm(3) / sum - 1.0).abs() < 1e-9,
                "{kind:?}"
            );
        }
    }
}
