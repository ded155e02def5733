//! What theory says of the rows that a model needs.

use crate::pipeline::DataSettings;
use crate::synthetic::{ModelKind, SignalClass, signal_law};

/// Up to constants and logarithms: the rows above which the ascent succeeds (Theorems 1 and 2), and
/// below which no low-degree method does (Theorem 3; Mao and Wein).
pub fn rows_needed(data: &DataSettings) -> Option<[f64; 2]> {
    let (d, p) = (data.synthetic.dims as f64, data.synthetic.p);
    match data.synthetic.model {
        _ if !data.path.is_empty() => None,
        ModelKind::Imbalanced => Some([(d * p).powi(2), d.powf(1.5) * p]),
        ModelKind::BernoulliRademacher => Some([d.powi(3) * p.powi(4), (d * p).powi(2)]),
        _ => None,
    }
}

/// The likelihood ratio of a planted model to Gaussian rows, projected on polynomials of low degree.
pub struct LowDegree {
    dims: f64,
    /// E[hⱼ(ν)]² / d^(j/2) for the orthonormal Hermite polynomials, from j = 0; the first is left 0.
    /// The division keeps every later term near the size of the result.
    series: Vec<f64>,
}

impl LowDegree {
    /// `None` for a file, and for rows that are not Gaussian across the planted direction.
    pub fn of(data: &DataSettings, degree: usize) -> Option<Self> {
        let (dims, mut means) = (data.synthetic.dims as f64, vec![0.0; degree + 1]);
        for SignalClass { probability, mean, variance } in
            signal_law(&data.synthetic).filter(|_| data.path.is_empty())?
        {
            // For ν ~ N(m, v), E[Heⱼ₊₁] = m·E[Heⱼ] + j(v − 1)·E[Heⱼ₋₁], and hⱼ = Heⱼ/√j!.
            let (mut before, mut now) = (0.0, 1.0);
            for (j, sum) in (0..).map(f64::from).zip(&mut means[1..]) {
                let next = mean * now + j.sqrt() * (variance - 1.0) * before * dims.powf(-0.25);
                (before, now) = (now, next * dims.powf(-0.25) / (j + 1.0).sqrt());
                *sum += probability * now;
            }
        }
        Some(Self { dims, series: means.iter().map(|mean| mean * mean).collect() })
    }

    /// ‖L^≤D‖² = Σ over even k ≤ D of Π over i < k/2 of (2i + 1)/(d + 2i), times the coefficient of
    /// tᵏ in (Σⱼ E[hⱼ(ν)]²·tʲ)ⁿ.
    pub fn norm(&self, rows: usize) -> f64 {
        // (1 + A)ⁿ = Σₘ C(n, m)·Aᵐ. No term is negative, so nothing cancels.
        let mut term: Vec<f64> = (0..self.series.len()).map(|k| f64::from(k == 0)).collect();
        let mut power = term.clone();
        for m in 0..rows.min(self.series.len()) {
            let factor = (rows - m) as f64 / (m + 1) as f64;
            let coefficient =
                |k: usize| factor * (0..k).map(|i| term[i] * self.series[k - i]).sum::<f64>();
            term = (0..term.len()).map(coefficient).collect();
            power.iter_mut().zip(&term).for_each(|(sum, part)| *sum += part);
        }
        let (mut weight, mut sum) = (1.0, 0.0);
        for (k, coefficient) in (0..).map(f64::from).zip(power).step_by(2) {
            sum += weight * coefficient;
            weight *= (k + 1.0) * self.dims / (self.dims + k);
        }
        if sum.is_nan() { f64::INFINITY } else { sum }
    }

    /// The fewest rows at which the norm passes 2, Theorem 3's bound.
    pub fn contour(&self) -> Option<usize> {
        let passes = |rows: &usize| self.norm(*rows) > 2.0;
        let mut high = (0..50).map(|power| 1 << power).find(passes)?;
        let mut low = high / 2;
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if passes(&middle) { &mut high } else { &mut low }) = middle;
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
