//! k-means: greedy k-means++ seeds, then Lloyd's steps, for all restarts at once.

use std::ops::Range;

use faer::Mat;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;

use crate::error::{Error, Result};
use crate::linalg::products::{add_scaled, dot, product};
use crate::linalg::{Matrix, sum_blocks};
use crate::methods::context::Context;
use crate::methods::starts::ensure_room_for;

/// The state of Lloyd's algorithm.
pub struct Lloyd {
    /// K, the number of clusters.
    clusters: usize,
    /// K columns for each restart, one restart after another.
    centres: Mat<f32>,
    totals: ClusterSums,
    /// The mean variance of a column. The tolerance is relative to it.
    variance: f64,
    /// For each restart, the summed squared move of its centres in the last step, over `variance`.
    pub shifts: Vec<f64>,
    pub steps_taken: usize,
}

impl Lloyd {
    pub fn seed(rows: &Matrix, context: &Context<'_>) -> Result<Self> {
        let clusters = context.settings.cure.clusters;
        let restarts = context.settings.baselines.restarts;
        ensure_room_for(rows.dims(), clusters * restarts)?;
        let seeds_by_restart =
            context.exec.map(0..restarts, |restart| seed_rows(rows, clusters, restart, context))?;
        let seeds = seeds_by_restart.concat();
        let centres = Mat::from_fn(rows.dims(), seeds.len(), |i, j| rows.row(seeds[j])[i]);
        let mean = rows.mean();
        let scatter: f64 = rows.iter().map(|row| squared_distance(row, &mean)).sum();
        Ok(Self {
            clusters,
            totals: ClusterSums::assign(rows, &centres, clusters, context)?,
            centres,
            variance: scatter / (rows.len() * rows.dims()) as f64,
            shifts: vec![f64::INFINITY; restarts],
            steps_taken: 0,
        })
    }

    /// Moves each centre to the mean of its rows, and assigns the rows again.
    pub fn step(&mut self, rows: &Matrix, context: &Context<'_>) -> Result<()> {
        let mut centres = self.centres.clone();
        for j in 0..centres.ncols() {
            let centre = centres.col_as_slice_mut(j);
            let size = self.totals.size(j);
            if size > 0.0 {
                for (coordinate, sum) in centre.iter_mut().zip(self.totals.row_sum(j)) {
                    *coordinate = (sum / size) as f32;
                }
            } else if let Some(row) = self.farthest_row(rows, j / self.clusters) {
                // An empty cluster moves to the row that is farthest from every centre.
                centre.copy_from_slice(row);
            }
        }
        self.totals = ClusterSums::assign(rows, &centres, self.clusters, context)?;
        let moved = |j| squared_distance(centres.col_as_slice(j), self.centres.col_as_slice(j));
        let shift = |restart| self.columns_of(restart).map(moved).sum::<f64>() / self.variance;
        self.shifts = (0..self.restarts()).map(shift).collect();
        self.centres = centres;
        self.steps_taken += 1;
        Ok(())
    }

    fn restarts(&self) -> usize {
        self.shifts.len()
    }

    /// The columns of `centres` that belong to one restart.
    fn columns_of(&self, restart: usize) -> Range<usize> {
        restart * self.clusters..(restart + 1) * self.clusters
    }

    /// The row that is farthest from the nearest of a restart's centres.
    fn farthest_row<'a>(&self, rows: &'a Matrix, restart: usize) -> Option<&'a [f32]> {
        let distance = |row: &[f32]| {
            let centres = self.columns_of(restart).map(|j| self.centres.col_as_slice(j));
            centres.map(|centre| squared_distance(row, centre)).fold(f64::MAX, f64::min)
        };
        let distances = rows.iter().map(|row| (distance(row), row));
        distances.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, row)| row)
    }

    /// For each restart, the summed squared distance from the rows to their centres.
    pub fn inertias(&self) -> Vec<f64> {
        let inertia = |restart| {
            self.columns_of(restart).map(|j| self.totals.inertia(j)).sum::<f64>().max(0.0)
        };
        (0..self.restarts()).map(inertia).collect()
    }

    /// The restart with the lowest inertia.
    pub fn best_restart(&self) -> usize {
        let inertias = self.inertias().into_iter().enumerate();
        inertias.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(restart, _)| restart)
    }

    /// The best restart's centres, and the number of rows that each has.
    pub fn best_centres(&self) -> (Mat<f32>, Vec<f64>) {
        let columns = self.columns_of(self.best_restart());
        let centres = self.centres.get(.., columns.clone()).to_owned();
        (centres, columns.map(|j| self.totals.size(j)).collect())
    }
}

/// Sums over the rows that are nearest to each centre.
struct ClusterSums {
    /// A column for each centre: the sum of its rows, their number, and their summed squared
    /// distance to it.
    sums: Mat<f64>,
    dims: usize,
}

impl ClusterSums {
    /// Assigns every row to its nearest centre in each restart.
    fn assign(
        rows: &Matrix,
        centres: &Mat<f32>,
        clusters: usize,
        context: &Context<'_>,
    ) -> Result<Self> {
        let dims = rows.dims();
        let biases = nearest_centre_biases(centres);
        let sums =
            sum_blocks(rows, (dims + 2, centres.ncols()), context.exec, |range, x, sums| {
                let products = product(centres.transpose(), x.transpose());
                for (i, row) in range.map(|row| rows.row(row)).enumerate() {
                    let squared_norm = dot(row, row);
                    let products = products.col_as_slice(i);
                    for first in (0..centres.ncols()).step_by(clusters) {
                        let mut nearest = first;
                        let mut best_score = f64::MIN;
                        for j in first..first + clusters {
                            let score = f64::from(products[j]) + biases[j];
                            if score > best_score {
                                nearest = j;
                                best_score = score;
                            }
                        }
                        let sum = sums.col_as_slice_mut(nearest);
                        add_scaled(sum, 1.0, row);
                        sum[dims] += 1.0;
                        sum[dims + 1] += (squared_norm - 2.0 * best_score) as f32;
                    }
                }
            })?;
        Ok(Self { sums, dims })
    }

    fn row_sum(&self, centre: usize) -> &[f64] {
        &self.sums.col_as_slice(centre)[..self.dims]
    }

    fn size(&self, centre: usize) -> f64 {
        self.sums[(self.dims, centre)]
    }

    fn inertia(&self, centre: usize) -> f64 {
        self.sums[(self.dims + 1, centre)]
    }
}

pub fn squared_distance(a: &[f32], b: &[f32]) -> f64 {
    (dot(a, a) - 2.0 * dot(a, b) + dot(b, b)).max(0.0)
}

/// −‖c‖²/2 for each centre c. The centre that is nearest to x has the highest ⟨x, c⟩ + bias.
pub fn nearest_centre_biases(centres: &Mat<f32>) -> Vec<f64> {
    let columns = (0..centres.ncols()).map(|j| centres.col_as_slice(j));
    columns.map(|centre| -dot(centre, centre) / 2.0).collect()
}

/// A row that might become the next seed.
struct SeedTrial {
    row: usize,
    /// Every row's squared distance to its nearest seed, if this one is added.
    distances: Vec<f64>,
    /// The sum of those distances.
    inertia: f64,
}

/// Greedy k-means++ (Arthur and Vassilvitskii). Each new seed is the best of 2 + ln K rows, which
/// are drawn in proportion to their squared distance from the seeds so far.
fn seed_rows(
    rows: &Matrix,
    clusters: usize,
    restart: usize,
    context: &Context<'_>,
) -> Result<Vec<usize>> {
    let trial_count = 2 + (clusters as f64).ln() as usize;
    let mut random = context.stream("seeds", restart);
    let mut seeds = vec![random.random_range(0..rows.len())];
    let mut distances: Vec<f64> =
        rows.iter().map(|row| squared_distance(row, rows.row(seeds[0]))).collect();
    while seeds.len() < clusters {
        context.exec.check()?;
        let by_distance = WeightedIndex::new(&distances).map_err(|_| {
            Error::input(format!("there are too few distinct rows for {clusters} clusters"))
        })?;
        let trials = (0..trial_count).map(|_| {
            let row = random.sample(&by_distance);
            let to_new_seed = rows.iter().map(|other| squared_distance(other, rows.row(row)));
            let distances: Vec<f64> =
                distances.iter().zip(to_new_seed).map(|(old, new)| old.min(new)).collect();
            SeedTrial { row, inertia: distances.iter().sum(), distances }
        });
        if let Some(best) = trials.min_by(|a, b| a.inertia.total_cmp(&b.inertia)) {
            seeds.push(best.row);
            distances = best.distances;
        }
    }
    Ok(seeds)
}
