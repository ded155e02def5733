//! Rows that hold only their cells that are not zero, in the layout known as CSR.

/// The cells of one row that are not zero. No column comes twice.
#[derive(Clone, Copy)]
pub struct SparseRow<'a, T = f64> {
    pub columns: &'a [u32],
    pub values: &'a [T],
}

impl<'a, T: Copy> SparseRow<'a, T> {
    /// Each cell's column and value.
    pub fn iter(self) -> impl Iterator<Item = (usize, T)> + 'a {
        self.columns.iter().zip(self.values).map(|(&column, &value)| (column as usize, value))
    }
}

/// Rows are added a cell at a time, and closed by [`end_row`](Self::end_row).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SparseRows<T = f64> {
    /// Where each row ends in `columns` and `values`.
    ends: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy> SparseRows<T> {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    fn start_of(&self, row: usize) -> usize {
        row.checked_sub(1).map_or(0, |previous| self.ends[previous])
    }

    pub fn row(&self, row: usize) -> SparseRow<'_, T> {
        let cells = self.start_of(row)..self.ends[row];
        SparseRow { columns: &self.columns[cells.clone()], values: &self.values[cells] }
    }

    pub fn iter(&self) -> impl Iterator<Item = SparseRow<'_, T>> {
        (0..self.len()).map(|row| self.row(row))
    }

    /// The values of all rows, one row after another.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Makes room for this many further cells.
    pub fn reserve(&mut self, cells: usize) {
        self.columns.reserve(cells);
        self.values.reserve(cells);
    }

    pub fn push(&mut self, column: u32, value: T) {
        self.columns.push(column);
        self.values.push(value);
    }

    pub fn end_row(&mut self) {
        self.ends.push(self.values.len());
    }
}

impl SparseRows {
    /// Adds a whole row, of which the zeros are left out.
    pub fn push_dense(&mut self, row: &[f64]) {
        for (column, &value) in (0..).zip(row) {
            if value != 0.0 {
                self.push(column, value);
            }
        }
        self.end_row();
    }

    /// Closes a row whose cells came in any order, and puts them in the order of their columns.
    /// Values for the same column are added up, as SciPy does.
    pub fn end_unsorted_row(&mut self) {
        let start = self.start_of(self.len());
        if !self.columns[start..].is_sorted_by(|a, b| a < b) {
            let mut cells: Vec<_> =
                self.columns.drain(start..).zip(self.values.drain(start..)).collect();
            cells.sort_by_key(|&(column, _)| column);
            for same in cells.chunk_by(|a, b| a.0 == b.0) {
                self.push(same[0].0, same.iter().map(|&(_, value)| value).sum());
            }
        }
        self.end_row();
    }
}
