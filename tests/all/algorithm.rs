//! The whole search against a plain f64 transcription of the paper's Algorithms 1 and 2.

use pursuit::Preset;
use pursuit::faer::Mat;

use crate::support::{Rows, dot, gaussian};

type Function = fn(f64) -> f64;

/// Each index's name, value and derivative.
const INDICES: [(&str, Function, Function); 5] = [
    ("relu2", |y| y.max(0.0).powi(2), |y| 2.0 * y.max(0.0)),
    ("kurtosis", |y| y.powi(4), |y| 4.0 * y.powi(3)),
    ("abs", |y| -y.abs(), |y| -y.signum()),
    ("absmax", f64::abs, f64::signum),
    ("skewness", |y| y.powi(3), |y| 3.0 * y * y),
];

fn unit(vector: &[f64]) -> Vec<f64> {
    let norm = dot(vector, vector).sqrt();
    vector.iter().map(|value| value / norm).collect()
}

/// Algorithm 2 for one start: its best iterate, with that iterate's mean ψ.
fn gradient_ascent(
    x: &Rows,
    mut u: Vec<f64>,
    eta: f64,
    steps: usize,
    slope: Function,
    psi: Function,
) -> (Vec<f64>, f64) {
    let n = x.len() as f64;
    let index = |u: &[f64]| x.iter().map(|row| psi(dot(row, u))).sum::<f64>() / n;
    let mut best = (u.clone(), index(&u));
    for _ in 0..steps {
        let slopes: Vec<f64> = x.iter().map(|row| slope(dot(row, &u))).collect();
        let g: Vec<f64> = (0..u.len())
            .map(|i| x.iter().zip(&slopes).map(|(row, s)| s * row[i]).sum::<f64>() / n)
            .collect();
        let along = dot(&g, &u);
        u = unit(&u.iter().zip(&g).map(|(u, g)| u + eta * (g - along * u)).collect::<Vec<_>>());
        if index(&u) > best.1 {
            best = (u.clone(), index(&u));
        }
    }
    best
}

/// Checks `method`, with these further `[ascent]` keys, against the transcription on skewed rows.
/// `phi` and `psi` are the positions in `INDICES` of the indices that it should use.
fn compare(len: usize, dims: usize, method: &str, keys: &str, phi: usize, psi: usize) {
    // Small steps, since large ones are chaotic and would magnify f32's rounding.
    let is_steep = ["kurtosis", "skewness"].contains(&INDICES[phi].0);
    let (eta1, eta2) = if is_steep { (0.004, 0.002) } else { (0.3, 0.1) };
    let steps = 4;
    let x: Rows = gaussian(len, dims, 5)
        .into_iter()
        .map(|row| row.iter().map(|v| (v + 0.2 * v * v) * 0.7).collect())
        .collect();
    let (_, _, slope) = INDICES[phi];
    let (_, psi, _) = INDICES[psi];
    let climb = |row: &Vec<f64>| {
        let (after_first_phase, _) = gradient_ascent(&x, unit(row), eta1, steps, slope, psi);
        gradient_ascent(&x, after_first_phase, eta2, steps, slope, psi)
    };
    let mut expected: Vec<_> = x.iter().map(climb).collect();
    expected.sort_by(|a, b| b.1.total_cmp(&a.1));

    let preset = Preset::from_toml(&format!(
        "methods = ['{method}']
         prepare = {{ center = false, scale = 'none', whiten = false }}
         ascent = {{ starts = 1000, eta1 = {eta1}, eta2 = {eta2}, steps = {steps}, shortcuts = false {keys} }}
         findings = {{ count = 1000, distinct = false }}"
    ));
    let report =
        pursuit::search(Mat::from_fn(len, dims, |i, j| x[i][j]).as_ref(), &preset.unwrap())
            .unwrap();
    let found = &report.methods[0].findings;
    assert_eq!((found.len(), report.methods[0].steps), (len, 2 * steps));
    for (finding, (_, value)) in found.iter().zip(&expected) {
        let case = format!("{method}{keys}, {len} x {dims}");
        assert!(
            (finding.index.value - value).abs() < 1e-3 * value.abs().max(1.0),
            "{case}: {} for {value}",
            finding.index.value
        );
        assert!(
            expected.iter().any(|(u, _)| dot(u, &finding.weights).abs() > 1.0 - 1e-4),
            "{case}"
        );
    }
}

#[test]
fn every_method_follows_the_paper_at_awkward_shapes() {
    for (len, dims) in [(3, 2), (17, 31), (131, 5), (193, 17)] {
        for (phi, (method, ..)) in INDICES.into_iter().enumerate() {
            // `kurtosis` selects by `abs`, and every other method by the index that it climbs.
            let psi = if method == "kurtosis" { 2 } else { phi };
            compare(len, dims, method, "", phi, psi);
        }
    }
}

#[test]
fn phi_and_psi_mix_freely() {
    compare(67, 6, "relu2", ", phi = 'skewness', psi = 'kurtosis'", 4, 1);
    compare(67, 6, "abs", ", psi = 'relu2'", 2, 0);
}
