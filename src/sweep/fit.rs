//! Finds where a measure passes a level, and fits power laws through such points.

/// The fractional index at which `means` passes `level`. They must be below it at one end and above
/// it at the other. If they pass it several times, the crossing nearest the high end counts. The
/// result is `None` unless every mean is known.
pub fn crossing(means: &[Option<f64>], level: f64) -> Option<f64> {
    let mut means: Vec<f64> = means.iter().copied().collect::<Option<_>>()?;
    let is_falling = *means.first()? >= level;
    if is_falling {
        means.reverse();
    }
    if means[0] >= level {
        return None;
    }
    let last_below = means.iter().rposition(|&mean| mean < level)?;
    let below = means[last_below];
    let above = means.get(last_below + 1)?;
    let index = last_below as f64 + (level - below) / (above - below);
    Some(if is_falling { (means.len() - 1) as f64 - index } else { index })
}

/// y = y₀ · (x / x₀)^slope, where `centre` is (x₀, y₀).
#[derive(Clone, Copy, Debug)]
pub struct PowerLaw {
    pub slope: f64,
    pub centre: [f64; 2],
}

impl PowerLaw {
    /// Fits the logarithms by least squares. Also returns half the width of the slope's 95% interval,
    /// which needs at least three points.
    pub fn fit(points: &[[f64; 2]]) -> Option<(Self, f64)> {
        if points.len() < 3 {
            return None;
        }
        let logs: Vec<_> = points.iter().map(|point| point.map(f64::ln)).collect();
        let mean_x = logs.iter().map(|[x, _]| x).sum::<f64>() / logs.len() as f64;
        let mean_y = logs.iter().map(|[_, y]| y).sum::<f64>() / logs.len() as f64;
        let centred: Vec<_> = logs.iter().map(|[x, y]| [x - mean_x, y - mean_y]).collect();
        let sum_xx: f64 = centred.iter().map(|[x, _]| x * x).sum();
        let sum_xy: f64 = centred.iter().map(|[x, y]| x * y).sum();
        let sum_yy: f64 = centred.iter().map(|[_, y]| y * y).sum();

        let slope = sum_xy / sum_xx;
        if !slope.is_finite() {
            return None;
        }
        let degrees_of_freedom = points.len() - 2;
        let residual_squares = (sum_yy - slope * sum_xy).max(0.0);
        let slope_variance = residual_squares / degrees_of_freedom as f64 / sum_xx;
        let law = Self { slope, centre: [mean_x.exp(), mean_y.exp()] };
        Some((law, t_quantile(degrees_of_freedom) * slope_variance.sqrt()))
    }

    pub fn at(self, x: f64) -> f64 {
        let [x0, y0] = self.centre;
        y0 * (x / x0).powf(self.slope)
    }

    /// Such as "slope 1.93 (95%: 1.71 to 2.15)".
    pub fn describe_slope(self, half_width: f64) -> String {
        let slope = self.slope;
        format!("slope {slope:.2} (95%: {:.2} to {:.2})", slope - half_width, slope + half_width)
    }
}

/// The 97.5% quantile of Student's t. It is from the printed tables for up to four degrees of freedom,
/// and from Fisher's expansion in powers of 1/n for more.
pub fn t_quantile(degrees_of_freedom: usize) -> f64 {
    const TABULATED: [f64; 4] = [12.706, 4.303, 3.182, 2.776];
    let n = degrees_of_freedom as f64;
    let expansion = 1.96 + 2.372 / n + 2.823 / (n * n) + 2.556 / (n * n * n);
    TABULATED.get(degrees_of_freedom.max(1) - 1).copied().unwrap_or(expansion)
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
        assert!((t_quantile(5) - 2.571).abs() < 0.005 && (t_quantile(29) - 2.045).abs() < 0.001);
    }
}
