//! Random numbers that are a function of a row's values.
//!
//! A row then gets the same draws wherever it stands, in whatever file, and on any thread. Stored
//! results depend on every detail here, and docs/results.md repeats them, so none may change.

use std::f64::consts::TAU;

/// The SplitMix64 generator.
pub struct RowNoise {
    state: u64,
}

impl RowNoise {
    pub fn from_seed(seed: u64) -> Self {
        Self { state: seed }
    }

    /// A uniform number strictly between 0 and 1.
    pub fn uniform(&mut self) -> f64 {
        ((self.next_bits() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// A standard normal number, by the Box–Muller transform.
    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(self.uniform())).sqrt();
        radius * libm::cos(TAU * self.uniform())
    }

    fn next_bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.state;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }
}

/// A hash of a row's values, and of where its missing ones are.
pub fn seed_of(row: &[f64]) -> u64 {
    // Adding 0 turns −0 into 0. A NaN can have many bit patterns, so it is given one.
    let bits = |value: f64| if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() };
    row.iter().fold(0, |seed, &value| RowNoise::from_seed(seed ^ bits(value)).next_bits())
}
