//! What a table's columns stand for, which decides how much is made of each by itself.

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
