//! Tests whether a group of cells has marker genes.
//!
//! The other tests take the rows to be Gaussian. Counts are not: in pure noise, the few cells that
//! express a rare gene lie far out, and beyond a gap. This test holds for independent genes of any
//! distribution, so one gene can never pass it.

use statrs::function::factorial::ln_binomial;

use super::shape::binomial_log_ratio;
use crate::exec::vectorised;
use crate::table::Table;

/// A larger group is tested on evenly spaced members, as if the table were thinned with it.
const MOST_MEMBERS: usize = 500;

/// For each gene, the level above which it is high, and the share of the cells that are above it.
pub struct MarkerTest {
    /// One standard deviation above the mean, as the table stores it. For a gene that few cells
    /// express, any count is high.
    levels: Vec<f32>,
    shares: Vec<f64>,
}

impl MarkerTest {
    pub fn new(table: &Table) -> Self {
        let len = table.len() as f64;
        let mut moments = vec![(0.0, 0.0); table.dims()];
        table.store.for_each_row(0..table.len(), |_, row| {
            for ((sum, squares), &value) in moments.iter_mut().zip(row) {
                *sum += f64::from(value);
                *squares += f64::from(value).powi(2);
            }
        });
        let level = |(sum, squares): (f64, f64)| {
            let mean = sum / len;
            (mean + (squares / len - mean * mean).max(0.0).sqrt()) as f32
        };
        let levels: Vec<f32> = moments.into_iter().map(level).collect();
        let mut counts = vec![0; levels.len()];
        table.store.for_each_row(0..table.len(), |_, row| count_high(row, &levels, &mut counts));
        Self { levels, shares: counts.into_iter().map(|count| f64::from(count) / len).collect() }
    }

    /// −log of a bound on the chance that any set of cells has markers as strong as these `members`.
    ///
    /// If h of m cells are high in a gene, the chance of that is at most exp(−m·KL(h/m ‖ share)). Each
    /// of d genes adds what that exponent has beyond ln d(m + 1), which pays for the choice of the
    /// gene and of h. The exponential of the sum then has a mean of at most (1 + 1/d)ᵈ < e. A union
    /// bound allows for every set of members.
    pub fn nats(&self, members: &[usize], table: &Table) -> f64 {
        let stride = members.len().div_ceil(MOST_MEMBERS).max(1);
        let mut counts = vec![0; self.levels.len()];
        for &row in members.iter().step_by(stride) {
            count_high(&table.store.row(row), &self.levels, &mut counts);
        }
        let size = members.len().div_ceil(stride);
        let cells = size as f64;
        let cost_of_a_gene = (self.levels.len() as f64 * (cells + 1.0)).ln();
        let of_gene = |(&high, &share): (&u32, &f64)| {
            let high = f64::from(high);
            (binomial_log_ratio(high, cells - high, share) - cost_of_a_gene).max(0.0)
        };
        let sets = ln_binomial(table.len().div_ceil(stride) as u64, size as u64);
        let sizes = (cells * (cells + 1.0)).max(1.0).ln();
        counts.iter().zip(&self.shares).filter(|(_, share)| **share > 0.0).map(of_gene).sum::<f64>()
            - 1.0
            - sets
            - sizes
    }
}

fn count_high(row: &[f32], levels: &[f32], counts: &mut [u32]) {
    vectorised(
        #[inline(always)]
        || {
            for ((count, value), level) in counts.iter_mut().zip(row).zip(levels) {
                *count += u32::from(value > level);
            }
        },
    );
}
