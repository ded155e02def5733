//! Draws rows from a synthetic model, and measures a direction against the planted one.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::few_columns::ColumnModel;
use super::mixing::MixingMap;
use super::settings::{ModelKind, SyntheticSettings, Tails};
use super::signal::{MixtureComponent, standardised_classes};
use crate::error::Result;
use crate::exec::{Exec, Stream, stream};
use crate::linalg::products::{
    add_scaled, column, dot, multiply_into, normalise, product, widened,
};
use crate::linalg::{Matrix, Rows, ensure_room};
use crate::measures::normal_below;

/// A model's rows are numbered, and each has a random stream of its own, so any row can be drawn at
/// any time. The data set begins at row 0, and the held-out rows begin here.
pub const FIRST_HELD_OUT: usize = 1 << 40;
/// The rows for methods that take a fresh batch at every step begin here.
const FIRST_FRESH: usize = 1 << 41;

/// A synthetic model, with its random direction and map drawn.
pub struct PlantedModel {
    seed: u64,
    /// The unit direction u*, before the map.
    planted: Vec<f32>,
    classes: Vec<MixtureComponent>,
    noise: f64,
    tails: Tails,
    map: Option<MixingMap>,
    /// Set for `few-columns`, which makes its rows from their classes alone.
    columns: Option<ColumnModel>,
}

/// What is drawn for a row before its Gaussian part.
struct LatentRow {
    class: u32,
    /// The row's ν, with its noise.
    signal: f64,
    /// The standard deviation of the Gaussian part.
    scale: f64,
    /// The row's random stream, from which the Gaussian part comes next.
    random: Stream,
}

impl PlantedModel {
    pub fn new(settings: &SyntheticSettings, seed: u64) -> Result<Self> {
        ensure_room(settings.rows, settings.dims, size_of::<f32>())?;
        let mut random = stream(seed, "planted", 0);
        let mut planted: Vec<f32> =
            (0..settings.dims).map(|_| random.sample(StandardNormal)).collect();
        normalise(&mut planted);
        let has_few_columns = settings.model == ModelKind::FewColumns;
        Ok(Self {
            seed,
            classes: standardised_classes(settings),
            noise: if has_few_columns { 0.0 } else { settings.noise },
            tails: settings.effective_tails(),
            map: if has_few_columns { None } else { MixingMap::new(settings, &planted, seed)? },
            columns: has_few_columns.then(|| ColumnModel::new(settings, seed)).transpose()?,
            planted,
        })
    }

    /// Draws `len` rows, from row number `first` on.
    pub fn draw(&self, first: usize, len: usize, exec: &Exec) -> Result<Matrix> {
        let fill = |range: Range<usize>, out: MatMut<'_, f32>| self.fill(first + range.start, out);
        Matrix::from_blocks(len, self.planted.len(), exec, fill)
    }

    /// The class of each of `len` rows, from row number `first` on, as an index into
    /// [`class_names`](Self::class_names).
    pub fn classes(&self, first: usize, len: usize) -> Vec<u32> {
        (first..first + len).map(|row| self.latent_row(row).class).collect()
    }

    pub fn class_names(&self) -> Vec<String> {
        self.classes.iter().map(|class| class.name.clone()).collect()
    }

    /// A row's signal ν.
    pub fn signal(&self, row: usize) -> f64 {
        self.latent_row(row).signal
    }

    /// The weights on the columns that recover ν, scaled to unit length.
    pub fn direction(&self) -> Vec<f64> {
        let weights = match (&self.map, &self.columns) {
            (Some(map), _) => map.true_weights.clone(),
            (_, Some(columns)) => columns.true_weights.clone(),
            _ => self.planted_column(),
        };
        let length = weights.norm_l2();
        weights.col(0).iter().map(|weight| weight / length).collect()
    }

    /// For each column of weights, the absolute correlation of its score with ν in the population.
    /// This is |⟨û, u*⟩|, where û is the unit direction that gives the same score before the map.
    pub fn overlaps(&self, weights: MatRef<'_, f64>) -> Vec<f64> {
        if let Some(columns) = &self.columns {
            return columns.overlaps(weights);
        }
        let unmapped = self.map.as_ref().map(|map| product(map.matrix.transpose(), weights));
        let directions = unmapped.as_ref().map_or(weights, Mat::as_ref);
        let along = product(directions.transpose(), self.planted_column().as_ref());
        let overlap = |k| (along[(k, 0)].abs() / directions.col(k).norm_l2()).clamp(0.0, 1.0);
        (0..directions.ncols()).map(overlap).collect()
    }

    /// The error rate of the classifier "weights · row > threshold", less that of the best
    /// threshold along the planted direction. Returns `None` unless the model has a map and two
    /// classes, of which the first has some spread.
    pub fn excess_risk(&self, weights: &[f64], threshold: f64) -> Option<f64> {
        let map = self.map.as_ref()?;
        let [low, high] = &self.classes[..] else { return None };
        if low.sd <= 0.0 {
            return None;
        }
        let classes = [low, high];
        let direction = product(map.matrix.transpose(), column(weights));
        let along = product(direction.transpose(), self.planted_column().as_ref())[(0, 0)];
        let across = (direction.squared_norm_l2() - along * along).max(0.0).sqrt();
        let score_of_mean: f64 =
            weights.iter().zip(&map.mean).map(|(weight, &mean)| weight * f64::from(mean)).sum();
        Some(self.risk(classes, along, across, threshold - score_of_mean) - self.best_risk(classes))
    }

    /// The error rate of a threshold on the score along·ν + across·N(0, scale²). Either side of the
    /// threshold may stand for either class.
    fn risk(
        &self,
        classes: [&MixtureComponent; 2],
        along: f64,
        across: f64,
        threshold: f64,
    ) -> f64 {
        let shrinkage = self.shrinkage();
        let probability_above = |class: &MixtureComponent| {
            let [first, second] = self.tails.scales().map(|scale| {
                let signal_sd = (shrinkage * class.sd * scale).hypot(self.noise);
                let score_sd = (along * signal_sd).hypot(across * scale);
                normal_below((along * shrinkage * class.mean - threshold) / score_sd)
            });
            (first + second) / 2.0
        };
        let [low, high] = classes;
        let error = low.probability * probability_above(low)
            + high.probability * (1.0 - probability_above(high));
        error.min(1.0 - error)
    }

    /// The error rate of the best threshold on ν, found by ternary search between the class means.
    fn best_risk(&self, classes: [&MixtureComponent; 2]) -> f64 {
        /// Each round keeps two thirds of the interval, so these leave about 10⁻¹⁴ of it.
        const ROUNDS: usize = 80;
        let risk = |threshold: f64| self.risk(classes, 1.0, 0.0, threshold);
        let [mut left, mut right] = classes.map(|class| self.shrinkage() * class.mean);
        for _ in 0..ROUNDS {
            let one_third = left + (right - left) / 3.0;
            let two_thirds = left + 2.0 * (right - left) / 3.0;
            if risk(one_third) < risk(two_thirds) {
                right = two_thirds;
            } else {
                left = one_third;
            }
        }
        risk(left)
    }

    /// The factor by which the clean signal shrinks, so that ν keeps variance 1 with its noise.
    fn shrinkage(&self) -> f64 {
        (1.0 - self.noise.powi(2)).sqrt()
    }

    fn planted_column(&self) -> Mat<f64> {
        widened(column(&self.planted))
    }

    fn latent_row(&self, row: usize) -> LatentRow {
        let mut random = stream(self.seed, "rows", row);
        let index = self.class_at(random.random());
        let scale = match self.tails {
            Tails::Gaussian => 1.0,
            Tails::Mixture => {
                let [narrow, wide] = self.tails.scales();
                if random.random::<bool>() { narrow } else { wide }
            }
        };
        let within_class: f64 = random.sample(StandardNormal);
        let noise: f64 = random.sample(StandardNormal);
        let class = &self.classes[index];
        let clean_signal = class.mean + class.sd * scale * within_class;
        let signal = self.shrinkage() * clean_signal + self.noise * noise;
        LatentRow { class: index as u32, signal, scale, random }
    }

    /// The class that a uniform number between 0 and 1 selects.
    fn class_at(&self, mut uniform: f64) -> usize {
        for (index, class) in self.classes.iter().enumerate() {
            uniform -= class.probability;
            if uniform < 0.0 {
                return index;
            }
        }
        // The probabilities can add up to slightly less than 1.
        self.classes.len() - 1
    }

    /// Draws the rows of `out`, from row number `first` on.
    fn fill(&self, first: usize, mut out: MatMut<'_, f32>) {
        // Each column of this matrix is one row's x₀.
        let mut unmapped = Mat::<f32>::zeros(out.ncols(), out.nrows());
        for j in 0..unmapped.ncols() {
            let LatentRow { class, signal, scale, mut random } = self.latent_row(first + j);
            let x = unmapped.col_as_slice_mut(j);
            if let Some(columns) = &self.columns {
                columns.fill(class == 1, &mut random, x);
                continue;
            }
            x.fill_with(|| scale as f32 * random.sample::<f32, _>(StandardNormal));
            // The Gaussian's component along u* is replaced with the signal.
            add_scaled(x, (signal - dot(x, &self.planted)) as f32, &self.planted);
        }
        let Some(map) = &self.map else { return out.copy_from(unmapped.transpose()) };
        multiply_into(out.as_mut(), unmapped.transpose(), map.matrix_f32.transpose());
        for row in out.row_iter_mut() {
            for (x, mean) in row.iter_mut().zip(&map.mean) {
                *x += mean;
            }
        }
    }
}

/// A model is an endless source of fresh rows, which are in neither the data set nor the held-out set.
impl Rows for PlantedModel {
    fn len(&self) -> usize {
        usize::MAX - FIRST_FRESH
    }

    fn dims(&self) -> usize {
        self.planted.len()
    }

    fn values<'a>(&'a self, range: Range<usize>, scratch: &'a mut Vec<f32>) -> &'a [f32] {
        scratch.resize(range.len() * self.dims(), 0.0);
        let out = MatMut::from_row_major_slice_mut(scratch, range.len(), self.dims());
        self.fill(FIRST_FRESH + range.start, out);
        scratch
    }
}
