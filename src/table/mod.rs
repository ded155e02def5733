//! The numbers that are searched and scored, in the file's own units, and the two ways to number
//! their rows.

mod frame;
mod numbers;
mod row_numbers;

pub use frame::{Frame, LARGEST, too_large};
pub use numbers::Table;
pub use row_numbers::{FileRow, TableRow};
