//! Seeded random streams.

use rand::SeedableRng;
use xxhash_rust::xxh3::xxh3_64;

pub type Stream = rand_chacha::ChaCha8Rng;

/// The stream for the `number`-th use of `purpose`. No stream depends on what another has drawn,
/// so work can be reordered, or cancelled and done again.
pub fn stream(seed: u64, purpose: &str, number: usize) -> Stream {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    key[8..16].copy_from_slice(&xxh3_64(purpose.as_bytes()).to_le_bytes());
    let mut stream = Stream::from_seed(key);
    stream.set_stream(number as u64);
    stream
}
