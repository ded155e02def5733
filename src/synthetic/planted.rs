//! Synthetic data with a planted direction.
//!
//! Every model draws x₀ = ν·u* + (a standard Gaussian across u*), whose covariance is the
//! identity, and then x = map·x₀ + mean.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::settings::{ModelKind, SyntheticSettings, Tails};
use crate::error::Result;
use crate::exec::{Exec, Stream, stream};
use crate::linalg::products::{
    add_scaled, column, dot, eigen, multiply_into, narrowed, normalise, product, widened,
};
use crate::linalg::{Matrix, Rows, ensure_room};
use crate::measures::normal_below;

/// Rows are numbered; each has its own random stream, so any can be drawn at any time. The data
/// set takes the first. Held-out rows and fresh batches come from far beyond.
pub const FIRST_HELD_OUT: usize = 1 << 40;
const FIRST_UNSEEN: usize = 1 << 41;

pub struct PlantedModel {
    seed: u64,
    planted: Vec<f32>,
    classes: Vec<Class>,
    noise: f64,
    tails: Tails,
    map: Option<Map>,
}

/// With this probability, ν is Gaussian with this mean and deviation.
struct Class {
    name: String,
    probability: f64,
    mean: f64,
    deviation: f64,
}

struct Map {
    matrix: Mat<f64>,
    narrow: Mat<f32>,
    mean: Vec<f32>,
    /// matrix⁻ᵀ·u*: the weights on x that give ν.
    truth: Mat<f64>,
}

impl PlantedModel {
    pub fn new(settings: &SyntheticSettings, seed: u64) -> Result<Self> {
        ensure_room(settings.rows, settings.dims, size_of::<f32>())?;
        let mut random = stream(seed, "planted", 0);
        let mut planted: Vec<f32> =
            (0..settings.dims).map(|_| random.sample(StandardNormal)).collect();
        normalise(&mut planted);
        let tails =
            if settings.model == ModelKind::Stretched { settings.tails } else { Tails::Gaussian };
        let map = Map::new(settings, &planted, seed)?;
        Ok(Self { seed, classes: classes(settings), noise: settings.noise, planted, tails, map })
    }

    /// Draws `len` rows, from row number `first` on.
    pub fn draw(&self, first: usize, len: usize, exec: &Exec) -> Result<Matrix> {
        let fill = |range: Range<usize>, out: MatMut<'_, f32>| self.fill(first + range.start, out);
        Matrix::from_blocks(len, self.planted.len(), exec, fill)
    }

    /// The class of each of those rows, as an index into [`class_names`](Self::class_names).
    pub fn classes(&self, first: usize, len: usize) -> Vec<u32> {
        (first..first + len).map(|row| self.begin_row(row).0).collect()
    }

    pub fn class_names(&self) -> Vec<String> {
        self.classes.iter().map(|class| class.name.clone()).collect()
    }

    /// A row's ν.
    pub fn signal(&self, row: usize) -> f64 {
        self.begin_row(row).1
    }

    /// The planted direction as unit weights on the columns.
    pub fn direction(&self) -> Vec<f64> {
        let truth =
            self.map.as_ref().map_or_else(|| wide_column(&self.planted), |map| map.truth.clone());
        truth.col(0).iter().map(|weight| weight / truth.norm_l2()).collect()
    }

    /// |⟨û, u*⟩| before the map, for each column of weights: the population correlation of that
    /// score with ν.
    pub fn overlaps(&self, weights: MatRef<'_, f64>) -> Vec<f64> {
        let mapped = self.map.as_ref().map(|map| product(map.matrix.transpose(), weights));
        let directions = mapped.as_ref().map_or(weights, Mat::as_ref);
        let along = product(directions.transpose(), wide_column(&self.planted).as_ref());
        let overlap = |k| (along[(k, 0)].abs() / directions.col(k).norm_l2()).clamp(0.0, 1.0);
        (0..directions.ncols()).map(overlap).collect()
    }

    /// How much more often "weights · row > cut" takes one of two classes for the other than the best
    /// cut along the planted direction does. Either side may stand for either class.
    pub fn excess_risk(&self, weights: &[f64], cut: f64) -> Option<f64> {
        let ([low, high], Some(map)) = (&self.classes[..], &self.map) else { return None };
        let kept = (1.0 - self.noise.powi(2)).sqrt();
        // The score is along·ν + across·N(0, scale²).
        let risk = |along: f64, across: f64, cut: f64| {
            let above = |class: &Class| -> f64 {
                let at = |scale: &f64| {
                    let of_signal = (kept * class.deviation * scale).hypot(self.noise);
                    normal_below(
                        (along * kept * class.mean - cut)
                            / (along * of_signal).hypot(across * scale),
                    )
                };
                self.tails.scales().iter().map(at).sum::<f64>() / 2.0
            };
            let wrong = low.probability * above(low) + high.probability * (1.0 - above(high));
            wrong.min(1.0 - wrong)
        };
        let mut ends = [low.mean, high.mean].map(|mean| kept * mean);
        for _ in 0..80 {
            let inner = [1.0, 2.0].map(|thirds| ends[0] + thirds * (ends[1] - ends[0]) / 3.0);
            let worse = usize::from(risk(1.0, 0.0, inner[0]) < risk(1.0, 0.0, inner[1]));
            ends[worse] = inner[worse];
        }
        let direction = product(map.matrix.transpose(), column(weights));
        let along = product(direction.transpose(), wide_column(&self.planted).as_ref())[(0, 0)];
        let across = (direction.squared_norm_l2() - along * along).max(0.0).sqrt();
        let at_mean: f64 =
            weights.iter().zip(&map.mean).map(|(w, &mean)| w * f64::from(mean)).sum();
        (low.deviation > 0.0).then(|| risk(along, across, cut - at_mean) - risk(1.0, 0.0, ends[0]))
    }

    /// A row's class, its ν, the scale of its Gaussian part, and the stream for that part.
    fn begin_row(&self, row: usize) -> (u32, f64, f64, Stream) {
        let mut random = stream(self.seed, "rows", row);
        let mut chance: f64 = random.random();
        let drawn = self.classes.iter().position(|class| {
            chance -= class.probability;
            chance < 0.0
        });
        let number = drawn.unwrap_or(self.classes.len() - 1);
        let scale = match self.tails {
            Tails::Gaussian => 1.0,
            Tails::Mixture => self.tails.scales()[usize::from(!random.random::<bool>())],
        };
        let [within, blur]: [f64; 2] =
            [random.sample(StandardNormal), random.sample(StandardNormal)];
        let signal = self.classes[number].mean + self.classes[number].deviation * scale * within;
        (
            number as u32,
            (1.0 - self.noise.powi(2)).sqrt() * signal + self.noise * blur,
            scale,
            random,
        )
    }

    fn fill(&self, first: usize, mut out: MatMut<'_, f32>) {
        let mut plain = Mat::<f32>::zeros(out.ncols(), out.nrows());
        for j in 0..plain.ncols() {
            let ((_, signal, scale, mut random), x) =
                (self.begin_row(first + j), plain.col_as_slice_mut(j));
            x.fill_with(|| scale as f32 * random.sample::<f32, _>(StandardNormal));
            add_scaled(x, (signal - dot(x, &self.planted)) as f32, &self.planted);
        }
        let Some(map) = &self.map else { return out.copy_from(plain.transpose()) };
        multiply_into(out.as_mut(), plain.transpose(), map.narrow.transpose());
        out.row_iter_mut()
            .for_each(|row| row.iter_mut().zip(&map.mean).for_each(|(x, mean)| *x += mean));
    }
}

/// The rows that the data set does not hold.
impl Rows for PlantedModel {
    fn len(&self) -> usize {
        usize::MAX - FIRST_UNSEEN
    }

    fn dims(&self) -> usize {
        self.planted.len()
    }

    fn values<'a>(&'a self, range: Range<usize>, scratch: &'a mut Vec<f32>) -> &'a [f32] {
        scratch.resize(range.len() * self.dims(), 0.0);
        self.fill(
            FIRST_UNSEEN + range.start,
            MatMut::from_row_major_slice_mut(scratch, range.len(), self.dims()),
        );
        scratch
    }
}

/// One of the Gaussians that ν is a mixture of, noise included.
pub struct SignalClass {
    pub probability: f64,
    pub mean: f64,
    pub variance: f64,
}

/// `None` for rows that are not Gaussian across the planted direction.
pub fn signal_law(settings: &SyntheticSettings) -> Option<Vec<SignalClass>> {
    let is_mixture = settings.model == ModelKind::Stretched && settings.tails == Tails::Mixture;
    let blur = settings.noise.powi(2);
    let blurred = |Class { probability, mean, deviation, .. }| SignalClass {
        probability,
        mean: mean * (1.0 - blur).sqrt(),
        variance: (1.0 - blur) * deviation * deviation + blur,
    };
    (!is_mixture).then(|| classes(settings).into_iter().map(blurred).collect())
}

/// The law of ν, standardised to mean 0 and variance 1.
fn classes(settings: &SyntheticSettings) -> Vec<Class> {
    let (p, apart) = (settings.p, settings.separation);
    let class = |name: &str, probability, mean, deviation| Class {
        name: name.into(),
        probability,
        mean,
        deviation,
    };
    let mut classes = match settings.model {
        ModelKind::Imbalanced => {
            vec![class("rest", 1.0 - p, 0.0, 0.0), class("cluster", p, 1.0, 0.0)]
        }
        ModelKind::BernoulliRademacher => {
            vec![
                class("zero", 1.0 - p, 0.0, 0.0),
                class("plus", p / 2.0, 1.0, 0.0),
                class("minus", p / 2.0, -1.0, 0.0),
            ]
        }
        ModelKind::BernoulliGaussian => {
            vec![class("zero", 1.0 - p, 0.0, 0.0), class("signal", p, 0.0, 1.0)]
        }
        ModelKind::Gaussian => vec![class("all", 1.0, 0.0, 1.0)],
        ModelKind::Stretched => {
            vec![class("minus", 1.0 - p, -apart, 1.0), class("plus", p, apart, 1.0)]
        }
        ModelKind::Discrete => {
            let total: f64 = settings.probabilities.iter().sum();
            let outcomes = settings.values.iter().zip(&settings.probabilities);
            outcomes
                .map(|(value, weight)| class(&value.to_string(), weight / total, *value, 0.0))
                .collect()
        }
    };
    let mean: f64 = classes.iter().map(|c| c.probability * c.mean).sum();
    let variance: f64 = classes
        .iter()
        .map(|c| c.probability * ((c.mean - mean).powi(2) + c.deviation.powi(2)))
        .sum();
    for class in &mut classes {
        (class.mean, class.deviation) =
            ((class.mean - mean) / variance.sqrt(), class.deviation / variance.sqrt());
    }
    classes
}

impl Map {
    fn new(settings: &SyntheticSettings, planted: &[f32], seed: u64) -> Result<Option<Self>> {
        let (dims, stretched) = (settings.dims, settings.model == ModelKind::Stretched);
        if !stretched && settings.stretch == 1.0 {
            return Ok(None);
        }
        ensure_room(dims, dims, 8 * size_of::<f64>())?;
        let u = wide_column(planted);
        let (mut matrix, mut mean, mut truth) =
            (Mat::identity(dims, dims), Mat::zeros(dims, 1), u.clone());
        if stretched {
            // Σ has variance 1 along μ = separation·u*, and up to spread² across it, on random axes.
            let (p, apart) = (settings.p, settings.separation);
            let along = product(u.as_ref(), u.transpose());
            let (across, axes) = (&matrix - &along, rotation(dims, seed, 0)?);
            let root = with_singular_values(&axes, &axes, |t| settings.spread.powf(1.0 - t));
            matrix = product(across.as_ref(), product(root.as_ref(), across.as_ref()).as_ref())
                + along * (1.0 + 4.0 * p * (1.0 - p) * apart * apart).sqrt();
            mean = &u * ((2.0 * p - 1.0) * apart);
        }
        if settings.stretch != 1.0 {
            let (left, right) = (rotation(dims, seed, 1)?, rotation(dims, seed, 2)?);
            let stretch = with_singular_values(&left, &right, |t| settings.stretch.powf(t));
            let inverse_transpose =
                with_singular_values(&left, &right, |t| settings.stretch.powf(-t));
            (matrix, mean) = (
                product(stretch.as_ref(), matrix.as_ref()),
                product(stretch.as_ref(), mean.as_ref()),
            );
            truth = product(inverse_transpose.as_ref(), truth.as_ref());
        }
        let mean = mean.col(0).iter().map(|&mean| mean as f32).collect();
        Ok(Some(Self { narrow: narrowed(matrix.as_ref()), matrix, mean, truth }))
    }
}

fn wide_column(vector: &[f32]) -> Mat<f64> {
    widened(column(vector))
}

/// Axes uniform among all rotations: the eigenvectors of a symmetric Gaussian matrix.
fn rotation(dims: usize, seed: u64, number: usize) -> Result<Mat<f64>> {
    let mut random = stream(seed, "rotation", number);
    let gaussian = Mat::<f64>::from_fn(dims, dims, |_, _| random.sample(StandardNormal));
    Ok(eigen((&gaussian + gaussian.transpose()).as_ref())?.1)
}

/// left · diag(value(t)) · rightᵀ, with t running evenly from 0 to 1.
fn with_singular_values(left: &Mat<f64>, right: &Mat<f64>, value: impl Fn(f64) -> f64) -> Mat<f64> {
    let dims = left.ncols();
    let values: Vec<f64> = (0..dims).map(|k| value(k as f64 / (dims - 1).max(1) as f64)).collect();
    product(Mat::from_fn(dims, dims, |i, k| left[(i, k)] * values[k]).as_ref(), right.transpose())
}
