//! What a table's columns stand for, which decides how much is made of each by itself.

/// A column with at most this many distinct values may be a flag or a code. The pipeline warns of
/// such columns and the judge discounts their groups, so the two must agree. By eye: it takes in
/// digits, and ratings up to ten.
pub const MOST_LEVELS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnKind {
    Measurements,
    Pixels,
    /// Normalised counts, most of which are zero.
    Genes,
    /// The axes of an embedding.
    Coordinates,
}

impl ColumnKind {
    /// Whether a single value is mostly noise, and only patterns over many columns mean something.
    /// Only the leading components of such a table are searched, and no single cell is checked.
    pub fn is_noisy(self) -> bool {
        self != Self::Measurements
    }

    /// Whether a few of the columns can define a group.
    pub fn has_meaningful_columns(self) -> bool {
        matches!(self, Self::Measurements | Self::Genes)
    }
}
