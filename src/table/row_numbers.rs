//! Rows can be left out on the way from a file to a table, so a row has two numbers. They are
//! different types, so that one cannot be taken for the other.

use std::fmt;

/// A row's position among the rows of its file, from 0. Users see it counted from 1, as
/// [`number`](Self::number) gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileRow(pub usize);

/// A row's position in a table, from 0. It indexes the scores and labels of that table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TableRow(pub usize);

impl FileRow {
    /// The row that users call `number`. They count from 1.
    pub fn from_number(number: usize) -> Option<Self> {
        number.checked_sub(1).map(Self)
    }

    /// The row's number as users count, from 1.
    pub fn number(self) -> usize {
        self.0 + 1
    }
}

/// "row 7", as messages name it.
impl fmt::Display for FileRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {}", self.number())
    }
}
