//! Ranks genes by how much more they vary than others of the same mean.
//!
//! This is the normalised dispersion of Seurat (Satija and others, 2015), as scanpy's default
//! flavour of `highly_variable_genes` computes it.

/// Genes are compared within this many bins of equal width in ln(1 + mean), as in scanpy.
const BINS: usize = 20;

/// The mean and the variance of a column.
#[derive(Clone, Copy)]
pub struct Moments {
    pub mean: f64,
    pub variance: f64,
}

impl Moments {
    /// From the sum of `len` values and that of their squares. The variance has the divisor n − 1.
    pub fn of_sums(sum: f64, squares: f64, len: usize) -> Self {
        let len = len as f64;
        let mean = sum / len;
        Self { mean, variance: ((squares - sum * mean) / (len - 1.0).max(1.0)).max(0.0) }
    }
}

/// Each gene's ln(variance / mean), as a z-score among the genes of its bin. The moments are those
/// of normalised counts, before logs. A gene that does not vary gets −∞.
pub fn normalised_dispersions(genes: &[Moments]) -> Vec<f64> {
    let levels: Vec<f64> = genes.iter().map(|gene| gene.mean.ln_1p()).collect();
    let lowest = levels.iter().copied().fold(f64::INFINITY, f64::min);
    let highest = levels.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    // A bin includes its upper edge.
    let bin_of = |level: f64| {
        let edges_below = (BINS as f64 * (level - lowest) / (highest - lowest)).ceil() as usize;
        edges_below.clamp(1, BINS) - 1
    };
    let dispersions: Vec<f64> = genes.iter().map(|gene| (gene.variance / gene.mean).ln()).collect();

    let mut in_bins = vec![Vec::new(); BINS];
    for (&level, &dispersion) in levels.iter().zip(&dispersions) {
        if dispersion.is_finite() {
            in_bins[bin_of(level)].push(dispersion);
        }
    }
    let moments_of = |bin: &Vec<f64>| {
        Moments::of_sums(bin.iter().sum(), bin.iter().map(|own| own * own).sum(), bin.len())
    };
    let bins: Vec<Moments> = in_bins.iter().map(moments_of).collect();

    let z_score = |(&level, &dispersion): (&f64, &f64)| {
        let Moments { mean, variance } = bins[bin_of(level)];
        if !dispersion.is_finite() {
            f64::NEG_INFINITY
        } else if variance > 0.0 {
            (dispersion - mean) / variance.sqrt()
        } else {
            // A gene that is alone in its bin has nothing to be compared with. Scanpy gives it 1.
            1.0
        }
    };
    levels.iter().zip(&dispersions).map(z_score).collect()
}
