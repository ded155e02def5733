//! Where a measure passes a level, and power laws through such places.

/// Where `means` passes `level` for the last time, on the way from below it at one end to above it at
/// the other. It is a fractional position among them; `None` unless all are known.
pub fn crossing(means: &[Option<f64>], level: f64) -> Option<f64> {
    let mut means: Vec<f64> = means.iter().copied().collect::<Option<_>>()?;
    let falls = *means.first()? >= level;
    if falls {
        means.reverse();
    }
    let last_below = means.iter().rposition(|&mean| mean < level).filter(|_| means[0] < level)?;
    let (below, above) = (means[last_below], means.get(last_below + 1)?);
    let position = last_below as f64 + (level - below) / (above - below);
    Some(if falls { (means.len() - 1) as f64 - position } else { position })
}

/// y = centre[1] · (x / centre[0])^slope
#[derive(Clone, Copy, Debug)]
pub struct PowerLaw {
    pub slope: f64,
    pub centre: [f64; 2],
}

impl PowerLaw {
    /// Least squares on the logarithms, with half the width of the slope's 95% interval. That needs
    /// three points.
    pub fn fit(points: &[[f64; 2]]) -> Option<(Self, f64)> {
        let logs: Vec<_> = points.iter().map(|point| point.map(f64::ln)).collect();
        let freedom = logs.len().checked_sub(2).filter(|&freedom| freedom > 0)?;
        let mean =
            [0, 1].map(|k| logs.iter().map(|point| point[k]).sum::<f64>() / logs.len() as f64);
        let sum = |a: usize, b: usize| -> f64 {
            logs.iter().map(|point| (point[a] - mean[a]) * (point[b] - mean[b])).sum()
        };
        let slope = sum(0, 1) / sum(0, 0);
        let variance = (sum(1, 1) - slope * sum(0, 1)).max(0.0) / freedom as f64 / sum(0, 0);
        let law = Self { slope, centre: mean.map(f64::exp) };
        slope.is_finite().then(|| (law, student(freedom) * variance.sqrt()))
    }

    pub fn at(self, x: f64) -> f64 {
        self.centre[1] * (x / self.centre[0]).powf(self.slope)
    }
}

/// The 97.5% quantile of Student's t: exact for few degrees of freedom, then Fisher's expansion.
pub fn student(freedom: usize) -> f64 {
    let n = freedom as f64;
    let expansion = 1.96 + 2.372 / n + 2.823 / (n * n) + 2.556 / (n * n * n);
    [12.706, 4.303, 3.182, 2.776].get(freedom.max(1) - 1).copied().unwrap_or(expansion)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crossing_needs_one_end_on_each_side() {
        let of =
            |means: &[f64]| crossing(&means.iter().copied().map(Some).collect::<Vec<_>>(), 0.5);
        assert_eq!(of(&[0.0, 0.25, 0.75, 1.0]), Some(1.5));
        assert_eq!(of(&[0.0, 0.6, 0.25, 0.75]), Some(2.5));
        assert_eq!(of(&[1.0, 0.0, 0.0]), Some(0.5));
        for means in [[0.1, 0.2, 0.4], [0.6, 0.9, 1.0], [0.6, 0.4, 0.7], [0.4, 0.6, 0.4]] {
            assert_eq!(of(&means), None);
        }
        assert_eq!(crossing(&[Some(0.0), None, Some(1.0)], 0.5), None);
    }

    #[test]
    fn a_power_law_has_the_textbook_interval() {
        // In logarithms the points are (0, 0), (1, 3) and (2, 4): residuals −⅓, ⅔ and −⅓.
        let points = [[0.0, 0.0], [1.0, 3.0], [2.0, 4.0]].map(|point| point.map(f64::exp));
        let (law, half) = PowerLaw::fit(&points).unwrap();
        assert!((law.slope - 2.0).abs() < 1e-12 && (half - 12.706 / 3f64.sqrt()).abs() < 1e-9);
        assert!(PowerLaw::fit(&points[..2]).is_none());
        assert!((student(5) - 2.571).abs() < 0.005 && (student(29) - 2.045).abs() < 0.001);
    }
}
