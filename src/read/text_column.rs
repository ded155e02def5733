//! A column of text, kept in one allocation.

#[derive(Clone, Debug, Default)]
pub struct TextColumn {
    text: String,
    /// Where each cell ends in `text`.
    ends: Vec<usize>,
}

impl TextColumn {
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: usize) -> &str {
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        &self.text[start..self.ends[index]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<S: AsRef<str>> Extend<S> for TextColumn {
    fn extend<I: IntoIterator<Item = S>>(&mut self, cells: I) {
        for cell in cells {
            self.push(cell.as_ref());
        }
    }
}

impl<S: AsRef<str>> FromIterator<S> for TextColumn {
    fn from_iter<I: IntoIterator<Item = S>>(cells: I) -> Self {
        let mut column = Self::default();
        column.extend(cells);
        column
    }
}
