//! k-means: greedy k-means++ seeds, then Lloyd's steps, for all restarts at once.

use faer::Mat;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;

use crate::error::{Error, Result};
use crate::linalg::products::{add_scaled, dot, product};
use crate::linalg::{Matrix, sum_blocks};
use crate::methods::{Context, starts};

pub struct Lloyd {
    clusters: usize,
    /// `clusters` columns for each restart.
    centres: Mat<f32>,
    /// For each centre: the sum of its rows, then their number, then their summed squared distance.
    sums: Mat<f64>,
    /// The mean variance of a column, which the tolerance is relative to.
    variance: f64,
    /// The summed squared move of each restart's centres in the last step, over `variance`.
    pub shifts: Vec<f64>,
    pub taken: usize,
}

impl Lloyd {
    pub fn seed(rows: &Matrix, context: &Context<'_>) -> Result<Self> {
        let (clusters, restarts) =
            (context.settings.cure.clusters, context.settings.baselines.restarts);
        starts::ensure_room_for(rows.dims(), clusters * restarts)?;
        let seeds = context
            .exec
            .map(0..restarts, |restart| seed_rows(rows, clusters, restart, context))?
            .concat();
        let centres = Mat::from_fn(rows.dims(), seeds.len(), |i, j| rows.row(seeds[j])[i]);
        let mean = rows.mean();
        let variance = rows.iter().map(|row| squared_distance(row, &mean)).sum::<f64>()
            / (rows.len() * rows.dims()) as f64;
        let sums = assign(rows, &centres, clusters, context)?;
        Ok(Self {
            clusters,
            centres,
            sums,
            variance,
            shifts: vec![f64::INFINITY; restarts],
            taken: 0,
        })
    }

    pub fn step(&mut self, rows: &Matrix, context: &Context<'_>) -> Result<()> {
        let (dims, mut centres) = (rows.dims(), self.centres.clone());
        for j in 0..centres.ncols() {
            let (size, centre) = (self.sums[(dims, j)], centres.col_as_slice_mut(j));
            if size > 0.0 {
                centre
                    .iter_mut()
                    .zip(self.sums.col_as_slice(j))
                    .for_each(|(centre, sum)| *centre = (sum / size) as f32);
            } else {
                // An empty cluster moves to the row that is worst served.
                let own = j - j % self.clusters..j - j % self.clusters + self.clusters;
                let distance = |row: &[f32]| {
                    own.clone()
                        .map(|k| squared_distance(row, self.centres.col_as_slice(k)))
                        .fold(f64::MAX, f64::min)
                };
                let furthest =
                    rows.iter().map(|row| (distance(row), row)).max_by(|a, b| a.0.total_cmp(&b.0));
                furthest.into_iter().for_each(|(_, row)| centre.copy_from_slice(row));
            }
        }
        self.sums = assign(rows, &centres, self.clusters, context)?;
        let moves: Vec<f64> = (0..centres.ncols())
            .map(|j| squared_distance(centres.col_as_slice(j), self.centres.col_as_slice(j)))
            .collect();
        self.shifts = moves
            .chunks(self.clusters)
            .map(|moves| moves.iter().sum::<f64>() / self.variance)
            .collect();
        (self.centres, self.taken) = (centres, self.taken + 1);
        Ok(())
    }

    /// Each restart's summed squared distance from the rows to their centres.
    pub fn inertias(&self) -> Vec<f64> {
        let distances: Vec<f64> = self.sums.row(self.sums.nrows() - 1).iter().copied().collect();
        distances.chunks(self.clusters).map(|own| own.iter().sum::<f64>().max(0.0)).collect()
    }

    pub fn best(&self) -> usize {
        self.inertias()
            .into_iter()
            .enumerate()
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(0, |(restart, _)| restart)
    }

    /// The best restart's centres, and how many rows each has.
    pub fn best_centres(&self) -> (Mat<f32>, Vec<f64>) {
        let own = self.best() * self.clusters..(self.best() + 1) * self.clusters;
        (
            self.centres.get(.., own.clone()).to_owned(),
            own.map(|j| self.sums[(self.sums.nrows() - 2, j)]).collect(),
        )
    }
}

pub fn squared_distance(a: &[f32], b: &[f32]) -> f64 {
    (dot(a, a) - 2.0 * dot(a, b) + dot(b, b)).max(0.0)
}

/// The nearest centre c has the highest ⟨x, c⟩ − ‖c‖²/2.
pub fn biases(centres: &Mat<f32>) -> Vec<f64> {
    (0..centres.ncols())
        .map(|j| -dot(centres.col_as_slice(j), centres.col_as_slice(j)) / 2.0)
        .collect()
}

fn assign(
    rows: &Matrix,
    centres: &Mat<f32>,
    clusters: usize,
    context: &Context<'_>,
) -> Result<Mat<f64>> {
    let (dims, biases) = (rows.dims(), biases(centres));
    sum_blocks(rows, (dims + 2, centres.ncols()), context.exec, |range, x, sums| {
        let products = product(centres.transpose(), x.transpose());
        for (place, row) in range.map(|row| rows.row(row)).enumerate() {
            let (square, products) = (dot(row, row), products.col_as_slice(place));
            for first in (0..centres.ncols()).step_by(clusters) {
                let scores =
                    (first..first + clusters).map(|j| (j, f64::from(products[j]) + biases[j]));
                let (nearest, score) =
                    scores.fold(
                        (first, f64::MIN),
                        |best, next| if next.1 > best.1 { next } else { best },
                    );
                let sum = sums.col_as_slice_mut(nearest);
                add_scaled(sum, 1.0, row);
                sum[dims] += 1.0;
                sum[dims + 1] += (square - 2.0 * score) as f32;
            }
        }
    })
}

/// Each new seed is the best of a few rows drawn by their squared distance to the seeds so far.
fn seed_rows(
    rows: &Matrix,
    clusters: usize,
    restart: usize,
    context: &Context<'_>,
) -> Result<Vec<usize>> {
    let mut random = context.stream("seeds", restart);
    let mut seeds = vec![random.random_range(0..rows.len())];
    let mut distances: Vec<f64> =
        rows.iter().map(|row| squared_distance(row, rows.row(seeds[0]))).collect();
    while seeds.len() < clusters {
        context.exec.check()?;
        let by_distance = WeightedIndex::new(&distances).map_err(|_| {
            Error::input(format!("there are too few distinct rows for {clusters} clusters"))
        })?;
        let trials = (0..2 + (clusters as f64).ln() as usize).map(|_| {
            let seed = random.sample(&by_distance);
            let closer: Vec<f64> = rows
                .iter()
                .zip(&distances)
                .map(|(row, old)| old.min(squared_distance(row, rows.row(seed))))
                .collect();
            (closer.iter().sum::<f64>(), seed, closer)
        });
        if let Some((_, seed, closer)) = trials.min_by(|a, b| a.0.total_cmp(&b.0)) {
            seeds.push(seed);
            distances = closer;
        }
    }
    Ok(seeds)
}
