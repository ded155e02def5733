//! Which rows are to be prepared, and how.

use serde::{Deserialize, Serialize};

use crate::table::{ColumnKind, Table};

/// The rows to prepare.
#[derive(Clone, Copy)]
pub struct PrepareInput<'a> {
    pub table: &'a Table,
    /// The names of the table's columns, for warnings.
    pub columns: &'a [String],
    pub kind: ColumnKind,
    /// For each column that was clipped, its standard deviation before that. The list may be empty.
    pub unclipped_sds: &'a [Option<f64>],
    /// The number of rows, less one for each mean that centring takes out of them.
    pub degrees_of_freedom: usize,
}

/// The preset's `[prepare]` table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrepareSettings {
    /// Whether each column's mean is subtracted.
    pub center: bool,
    pub scale: Scale,
    /// Whether the rows are mapped to components of unit variance that are uncorrelated.
    pub whiten: bool,
    pub rank: Rank,
    /// Set for a method that is indifferent to rotations. If all dimensions are kept, any whitening
    /// will then do, and a quicker one than principal components can be used.
    #[serde(skip)]
    pub any_basis: bool,
}

/// What the columns are divided by.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    /// `Common` for images, and `Columns` for other tables. A gene is divided by the standard
    /// deviation that it had before it was clipped.
    Auto,
    /// Each column is divided by its own standard deviation.
    Columns,
    /// All columns are divided by one number, the root of their mean variance.
    Common,
    None,
}

/// How many principal components are kept.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rank {
    /// As many as the number of rows can support.
    Auto,
    Full,
    #[serde(untagged)]
    Top(usize),
}

impl Default for PrepareSettings {
    fn default() -> Self {
        Self { center: true, scale: Scale::Auto, whiten: true, rank: Rank::Auto, any_basis: false }
    }
}

impl PrepareSettings {
    /// Settings that centre and whiten, and that allow the same linear scores as these do.
    pub fn whitened(self) -> Self {
        // Without whitening, `Auto` keeps every dimension.
        let keeps_all = !self.whiten && self.rank == Rank::Auto;
        let rank = if keeps_all { Rank::Full } else { self.rank };
        Self { center: true, whiten: true, rank, ..self }
    }
}
