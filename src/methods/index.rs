//! Projection indices: functions of a score whose mean says how interesting a direction is.

use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use crate::error::{Error, Result};
use crate::exec::vectorised;
use crate::text::quoted;

/// A function of one score y = ⟨x, u⟩, to climb (φ) or to select by (ψ).
///
/// Write [`value`](Self::value) and [`slope`](Self::slope). The search calls only the two methods
/// on slices, which compile them into loops for the processor's widest vector instructions.
pub trait Index: Send + Sync + 'static {
    /// What `ascent.phi` and `ascent.psi` call it.
    fn name(&self) -> &str;

    /// The index at `y`.
    fn value(&self, y: f32) -> f32;

    /// Its derivative at `y`.
    fn slope(&self, y: f32) -> f32;

    /// Adds the value of each score to its direction's sum. `scores` holds whole rows, each with
    /// one score for every element of `sums`.
    fn add_values(&self, scores: &[f32], sums: &mut [f32]) {
        vectorised(
            #[inline(always)]
            || {
                for row in scores.chunks_exact(sums.len().max(1)) {
                    sums.iter_mut().zip(row).for_each(|(sum, &y)| *sum += self.value(y));
                }
            },
        );
    }

    /// Replaces each score by the slope there.
    fn to_slopes(&self, scores: &mut [f32]) {
        vectorised(
            #[inline(always)]
            || scores.iter_mut().for_each(|y| *y = self.slope(*y)),
        );
    }
}

/// An index made of two closures, each a type of its own so that the loops inline it.
struct Pair<V, S>(&'static str, V, S);

impl<V, S> Index for Pair<V, S>
where
    V: Fn(f32) -> f32 + Send + Sync + 'static,
    S: Fn(f32) -> f32 + Send + Sync + 'static,
{
    fn name(&self) -> &str {
        self.0
    }

    #[inline(always)]
    fn value(&self, y: f32) -> f32 {
        self.1(y)
    }

    #[inline(always)]
    fn slope(&self, y: f32) -> f32 {
        self.2(y)
    }
}

#[inline(always)]
fn relu(y: f32) -> f32 {
    if y < 0.0 { 0.0 } else { y }
}

/// 0 at 0, unlike `signum`.
#[inline(always)]
fn sign(y: f32) -> f32 {
    if y == 0.0 { 0.0 } else { 1f32.copysign(y) }
}

static KNOWN: LazyLock<RwLock<Vec<Arc<dyn Index>>>> = LazyLock::new(|| {
    RwLock::new(vec![
        Arc::new(Pair("relu2", |y| relu(y) * relu(y), |y| 2.0 * relu(y))),
        Arc::new(Pair("kurtosis", |y| (y * y) * (y * y), |y| 4.0 * y * y * y)),
        Arc::new(Pair("abs", |y: f32| -y.abs(), |y| -sign(y))),
        Arc::new(Pair("absmax", f32::abs, sign)),
        Arc::new(Pair("skewness", |y| y * y * y, |y| 3.0 * y * y)),
    ])
});

/// Makes an index available by its name, to every preset in this process.
///
/// # Errors
/// If the name is taken, or is not a word of letters, digits, `-` and `_` that begins with a letter.
pub fn register_index(index: impl Index) -> Result<()> {
    const RESERVED: [&str; 6] = ["auto", "y", "like", "interest", "loss", "inertia"];
    let name = index.name();
    if !name.starts_with(char::is_alphabetic)
        || name.contains(|c: char| !c.is_alphanumeric() && !"-_".contains(c))
    {
        return Err(Error::input(format!("the index name {} is not a word", quoted(name))));
    }
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    if RESERVED.contains(&name) || known.iter().any(|other| other.name() == name) {
        return Err(Error::input(format!("the index name {} is taken", quoted(name))));
    }
    known.push(Arc::new(index));
    Ok(())
}

pub fn index_names() -> Vec<String> {
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    known.iter().map(|index| index.name().to_owned()).collect()
}

pub fn index_named(name: &str) -> Result<Arc<dyn Index>> {
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    let found = known.iter().find(|index| index.name() == name).cloned();
    found.ok_or_else(|| Error::input(format!("there is no index {}", quoted(name))))
}

/// Whether the index cannot tell u from −u.
pub fn is_even(index: &dyn Index) -> bool {
    [0.3, 1.0, 2.5, 7.0].into_iter().all(|y| index.value(y) == index.value(-y))
}
