//! What a table's columns stand for, which decides how much is made of each by itself.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnKind {
    Measurements,
    Pixels,
    /// Normalised counts, most of which are zero.
    Genes,
}

impl ColumnKind {
    /// Whether a single value is mostly noise, and only patterns over many columns mean something.
    /// Only the leading components of such a table are searched, and no single cell is checked.
    pub fn is_noisy(self) -> bool {
        self != Self::Measurements
    }
}
