//! The table of numbers that is searched and scored.
//!
//! A [`Table`] stores its values as f32, and its [`Frame`] converts them back to the file's units.
//! A row has a position in the file, its [`FileRow`], and one in the table, its [`TableRow`].

mod column_kind;
mod frame;
mod numbers;
mod row_numbers;

pub use column_kind::{ColumnKind, MOST_LEVELS};
pub use frame::{Frame, LARGEST, too_large};
pub use numbers::Table;
pub use row_numbers::{FileRow, TableRow};
