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
                    for (sum, &y) in sums.iter_mut().zip(row) {
                        *sum += self.value(y);
                    }
                }
            },
        );
    }

    /// Replaces each score by the slope there.
    fn to_slopes(&self, scores: &mut [f32]) {
        vectorised(
            #[inline(always)]
            || {
                for y in scores {
                    *y = self.slope(*y);
                }
            },
        );
    }
}

/// The indices of the paper.
#[derive(Clone, Copy, PartialEq)]
pub enum BuiltinIndex {
    /// max(0, y)²
    Relu2,
    /// y⁴
    Kurtosis,
    /// −|y|
    Abs,
    /// |y|
    AbsMax,
    /// y³
    Skewness,
}

impl BuiltinIndex {
    pub const ALL: [Self; 5] =
        [Self::Relu2, Self::Kurtosis, Self::Abs, Self::AbsMax, Self::Skewness];

    pub fn name(self) -> &'static str {
        match self {
            Self::Relu2 => "relu2",
            Self::Kurtosis => "kurtosis",
            Self::Abs => "abs",
            Self::AbsMax => "absmax",
            Self::Skewness => "skewness",
        }
    }

    /// The function itself, with its derivative.
    pub fn function(self) -> Arc<dyn Index> {
        match self {
            Self::Relu2 => self.with(|y| relu(y) * relu(y), |y| 2.0 * relu(y)),
            Self::Kurtosis => self.with(|y| (y * y) * (y * y), |y| 4.0 * y * y * y),
            Self::Abs => self.with(|y| -y.abs(), |y| -sign(y)),
            Self::AbsMax => self.with(f32::abs, sign),
            Self::Skewness => self.with(|y| y * y * y, |y| 3.0 * y * y),
        }
    }

    fn with(
        self,
        value: impl Fn(f32) -> f32 + Send + Sync + 'static,
        slope: impl Fn(f32) -> f32 + Send + Sync + 'static,
    ) -> Arc<dyn Index> {
        Arc::new(ClosureIndex { name: self.name(), value, slope })
    }
}

/// An index made of two closures. They are type parameters, so that the loops inline them.
struct ClosureIndex<V, S> {
    name: &'static str,
    value: V,
    slope: S,
}

impl<V, S> Index for ClosureIndex<V, S>
where
    V: Fn(f32) -> f32 + Send + Sync + 'static,
    S: Fn(f32) -> f32 + Send + Sync + 'static,
{
    fn name(&self) -> &str {
        self.name
    }

    #[inline(always)]
    fn value(&self, y: f32) -> f32 {
        (self.value)(y)
    }

    #[inline(always)]
    fn slope(&self, y: f32) -> f32 {
        (self.slope)(y)
    }
}

#[inline(always)]
fn relu(y: f32) -> f32 {
    if y < 0.0 { 0.0 } else { y }
}

/// The sign of `y`. Unlike `signum`, it is 0 at 0.
#[inline(always)]
fn sign(y: f32) -> f32 {
    if y == 0.0 { 0.0 } else { 1f32.copysign(y) }
}

/// The indices that a preset can name: the built-in ones, then those of [`register_index`].
static REGISTRY: LazyLock<RwLock<Vec<Arc<dyn Index>>>> =
    LazyLock::new(|| RwLock::new(BuiltinIndex::ALL.map(BuiltinIndex::function).into()));

/// Makes an index available by its name, to every preset in this process.
///
/// # Errors
/// If the name is taken, or is not a word of letters, digits, `-` and `_` that begins with a letter.
pub fn register_index(index: impl Index) -> Result<()> {
    // These words already have a meaning in presets, formulas or results.
    const RESERVED: [&str; 6] = ["auto", "y", "like", "interest", "loss", "inertia"];
    let name = index.name();
    if !name.starts_with(char::is_alphabetic)
        || name.contains(|c: char| !c.is_alphanumeric() && !"-_".contains(c))
    {
        return Err(Error::input(format!("the index name {} is not a word", quoted(name))));
    }
    let mut known = REGISTRY.write().unwrap_or_else(PoisonError::into_inner);
    if RESERVED.contains(&name) || known.iter().any(|other| other.name() == name) {
        return Err(Error::input(format!("the index name {} is taken", quoted(name))));
    }
    known.push(Arc::new(index));
    Ok(())
}

/// The names of all built-in and registered indices.
pub fn index_names() -> Vec<String> {
    let known = REGISTRY.read().unwrap_or_else(PoisonError::into_inner);
    known.iter().map(|index| index.name().to_owned()).collect()
}

/// The built-in or registered index with this name.
pub fn index_named(name: &str) -> Option<Arc<dyn Index>> {
    let known = REGISTRY.read().unwrap_or_else(PoisonError::into_inner);
    known.iter().find(|index| index.name() == name).cloned()
}

/// Whether the index is the same for u and −u, as far as a few trial scores can tell.
pub fn is_even(index: &dyn Index) -> bool {
    [0.3, 1.0, 2.5, 7.0].into_iter().all(|y| index.value(y) == index.value(-y))
}
