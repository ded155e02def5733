//! Each method that has a closed definition, against a direct f64 computation of it.

use pursuit::Preset;
use pursuit::faer::{Col, Mat, Side};

use crate::support::{Rows, correlation, gaussian, numbers, scores};

/// Eigenvalues rise.
fn eigen(matrix: &Mat<f64>) -> (Vec<f64>, Mat<f64>) {
    let parts = matrix.self_adjoint_eigen(Side::Lower).unwrap();
    (parts.S().column_vector().iter().copied().collect(), parts.U().to_owned())
}

/// mean[weight(z)·zzᵀ]
fn moment(z: &Mat<f64>, weight: impl Fn(f64) -> f64) -> Mat<f64> {
    let weighted =
        Mat::from_fn(z.nrows(), z.ncols(), |i, j| weight(z.row(i).squared_norm_l2()) * z[(i, j)]);
    weighted.transpose() * z / z.nrows() as f64
}

/// The top `rank` components, each of unit variance.
fn whitened(x: &Mat<f64>, rank: usize) -> Mat<f64> {
    let x =
        Mat::from_fn(x.nrows(), x.ncols(), |i, j| x[(i, j)] - x.col(j).sum() / x.nrows() as f64);
    let ((values, vectors), first) = (eigen(&moment(&x, |_| 1.0)), x.ncols() - rank);
    &x * Mat::from_fn(x.ncols(), rank, |i, k| vectors[(i, first + k)] / values[first + k].sqrt())
}

fn iterated(z: &Mat<f64>, mut v: Col<f64>, slope: fn(f64) -> f64) -> Col<f64> {
    for _ in 0..500 {
        let y = z * &v;
        v = z.transpose() * Col::from_fn(y.nrows(), |i| slope(y[i]));
        v /= v.norm_l2();
    }
    v
}

fn mao_wein(z: &Mat<f64>) -> Col<f64> {
    let dims = z.ncols();
    let (values, vectors) = eigen(
        &(moment(z, |square| square - (dims - 1) as f64) - Mat::<f64>::identity(dims, dims) * 3.0),
    );
    vectors.col(if values[0].abs() > values[dims - 1].abs() { 0 } else { dims - 1 }).to_owned()
}

fn davis_diaz_wang(z: &Mat<f64>) -> Col<f64> {
    iterated(
        z,
        eigen(&moment(z, |square| square - z.ncols() as f64)).1.col(0).to_owned(),
        f64::signum,
    )
}

fn maxskew(z: &Mat<f64>) -> Col<f64> {
    let (len, dims) = z.shape();
    let k = Mat::from_fn(dims * dims, dims, |ab, c| {
        (0..len).map(|i| z[(i, ab / dims)] * z[(i, ab % dims)] * z[(i, c)]).sum::<f64>()
    });
    let v = eigen(&(k.transpose() * &k)).1.col(dims - 1).to_owned();
    let sign = (z * &v).iter().map(|y| y.powi(3)).sum::<f64>().signum();
    iterated(z, v * sign, |y| y * y)
}

/// Correlated columns that hide a skewed, a heavy-tailed and a two-sided shape.
fn table() -> (Rows, Mat<f64>) {
    let shaped = |g: &Vec<f64>| {
        [
            (0.6 * g[0]).exp(),
            g[1] * g[1].abs(),
            g[2].signum() + 0.3 * g[2],
            g[3] * g[3],
            g[4],
            g[5].tanh(),
        ]
    };
    let mixed = |s: [f64; 6]| {
        (0..6)
            .map(|j| 3.0 + (0..6).map(|k| s[k] * ((j * k + j) as f64).cos()).sum::<f64>() + s[j])
            .collect()
    };
    let rows: Rows = gaussian(700, 6, 3).iter().map(shaped).map(mixed).collect();
    let x = Mat::from_fn(700, 6, |i, j| rows[i][j]);
    (rows, x)
}

/// The scores of the method's first three findings.
fn found(method: &str, rows: &Rows, x: &Mat<f64>) -> Vec<Vec<f64>> {
    let preset = Preset::from_toml(&format!(
        "methods = ['{method}']\nprepare.scale = 'none'\nfindings.count = 3"
    ))
    .unwrap();
    let report = serde_json::to_value(pursuit::search(x.as_ref(), &preset).unwrap()).unwrap();
    assert_eq!(report["methods"][0]["stop"], "converged");
    assert_eq!(numbers(&report["methods"][0]["findings"][2]["weights"]).len(), 6);
    (0..3).map(|k| scores(&report["methods"][0]["findings"][k], rows)).collect()
}

fn is_same(ours: &[f64], expected: &Col<f64>) -> bool {
    correlation(ours, &expected.iter().copied().collect::<Vec<_>>()).abs() > 1.0 - 1e-6
}

#[test]
fn each_spectral_method_agrees_with_its_definition_through_two_deflations() {
    let (rows, x) = table();
    type Definition = fn(&Mat<f64>) -> Col<f64>;
    for (method, definition) in [
        ("mao-wein", mao_wein as Definition),
        ("davis-diaz-wang", davis_diaz_wang),
        ("maxskew", maxskew),
    ] {
        let mut z = whitened(&x, 6);
        let ours = found(method, &rows, &x);
        for k in 0..3 {
            let v = definition(&z);
            let y = &z * &v;
            // Findings come best first, which need not be the order found.
            assert!(ours.iter().any(|ours| is_same(ours, &y)), "{method}, direction {k}");
            z = whitened(&(&z - &y * v.transpose()), 5 - k);
        }
    }
}

#[test]
fn pca_and_ics_agree_with_their_definitions() {
    let (rows, x) = table();
    let z = whitened(&x, 6);
    let invariant = &z * eigen(&moment(&z, |square| square)).1;
    for (method, expected) in [("pca", &z), ("ics", &invariant)] {
        for (k, ours) in found(method, &rows, &x).iter().enumerate() {
            assert!(is_same(ours, &expected.col(5 - k).to_owned()), "{method}, axis {k}");
        }
    }
}

#[test]
fn fastica_unmixes_independent_sources() {
    let ((rows, x), sources) = (table(), gaussian(700, 6, 3));
    let shapes: [fn(&[f64]) -> f64; 2] = [|g| g[1] * g[1].abs(), |g| g[2].signum() + 0.3 * g[2]];
    let ours = found("fastica", &rows, &x);
    for shape in shapes {
        let source: Vec<f64> = sources.iter().map(|g| shape(g)).collect();
        assert!(ours.iter().any(|scores| correlation(scores, &source).abs() > 0.98));
    }
}
