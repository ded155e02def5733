//! The first step for every block of a file: sentinels become missing values, and categories become
//! columns of 0 and 1. A result stores both, so that new rows are coded as the searched ones were.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::batches::batch_name;
use super::sentinels::{Sentinels, is_code};
use super::transform::no_such_column;
use crate::error::{Error, Result};
use crate::linalg::Matrix;
use crate::read::{Block, is_missing};
use crate::text::quoted;

/// A warning names only a few unknown categories, so no more than this many are remembered.
const MOST_REMEMBERED: usize = 1000;

/// A column of categories, which gives an indicator column for each of `values`. The rows of the
/// `reference` category have 0 in all of them, and a row of any other category has no numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Categories {
    pub column: String,
    pub reference: String,
    pub values: Vec<String>,
}

impl Categories {
    pub fn indicator_names(&self) -> impl Iterator<Item = String> {
        self.values.iter().map(|value| indicator_name(&self.column, value))
    }
}

fn indicator_name(column: &str, category: &str) -> String {
    format!("{column}={}", if category.is_empty() { "(missing)" } else { category })
}

/// The category that a cell names. All missing values are one category, which is empty. Spellings
/// that differ only between programs, such as `TRUE` and `True`, or `1` and `1.0`, are one too.
pub fn category_of(cell: &str) -> &str {
    let cell = batch_name(cell);
    // Among categories, `None` is more often an answer than the lack of one.
    if is_missing(cell) && !cell.eq_ignore_ascii_case("none") {
        return "";
    }
    ["true", "false"].into_iter().find(|word| cell.eq_ignore_ascii_case(word)).unwrap_or(cell)
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coding {
    sentinels: Sentinels,
    /// Each sentinel, with the position of its column in a block.
    placed_sentinels: Vec<(usize, f64)>,
    categories: Vec<Categories>,
}

impl Coding {
    /// `numeric` are the names of the columns that are read as numbers. Sentinels of any other
    /// column are left out.
    pub fn new(numeric: &[String], sentinels: &Sentinels, categories: Vec<Categories>) -> Self {
        let mut coding = Self { categories, ..Self::default() };
        for (position, name) in numeric.iter().enumerate() {
            if let Some(codes) = sentinels.get(name) {
                coding.sentinels.insert(name.clone(), codes.clone());
                coding.placed_sentinels.extend(codes.iter().map(|&code| (position, code)));
            }
        }
        coding
    }

    /// The coding of a stored pipeline, whose `inputs` must end in the indicator columns.
    pub fn stored(
        inputs: &[String],
        sentinels: &Sentinels,
        categories: Vec<Categories>,
    ) -> Result<Self> {
        let indicators: Vec<_> = categories.iter().flat_map(Categories::indicator_names).collect();
        let Some(numeric) = inputs.strip_suffix(&indicators[..]) else {
            return Err(Error::input(
                "not a result of pursuit: its categories do not match its columns",
            ));
        };
        Ok(Self::new(numeric, sentinels, categories))
    }

    pub fn sentinels(&self) -> &Sentinels {
        &self.sentinels
    }

    pub fn categories(&self) -> &[Categories] {
        &self.categories
    }

    pub fn indicator_count(&self) -> usize {
        self.categories.iter().map(|categories| categories.values.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.sentinels.is_empty() && self.categories.is_empty()
    }

    /// Codes a block as it was read. The indicators come after its numbers. The categories that
    /// cost a row its numbers are added to `unknown`, named as indicators are.
    pub fn apply(&self, block: &mut Block, unknown: &mut BTreeSet<String>) -> Result<()> {
        if !self.placed_sentinels.is_empty() {
            for row in block.numbers.iter_mut() {
                for &(position, code) in &self.placed_sentinels {
                    if is_code(row[position], code) {
                        row[position] = f64::NAN;
                    }
                }
            }
        }
        if self.categories.is_empty() { Ok(()) } else { self.add_indicators(block, unknown) }
    }

    fn add_indicators(&self, block: &mut Block, unknown: &mut BTreeSet<String>) -> Result<()> {
        let read_dims = block.numbers.dims();
        let dims = read_dims + self.indicator_count();
        let indices: Vec<usize> = block.numeric_indices().collect();
        let mut widened = Matrix::with_capacity(indices.len(), dims);
        let mut row = vec![0.0; dims];
        for own in 0..indices.len() {
            row[..read_dims].copy_from_slice(block.numbers.row(own));
            widened.push(&row);
        }

        let mut is_known = vec![true; block.file_rows.len()];
        let mut first_position = read_dims;
        for Categories { column, reference, values } in &self.categories {
            let cells = block.text_column(column).ok_or_else(|| no_such_column(column))?;
            let position_of: HashMap<&str, usize> =
                values.iter().map(String::as_str).zip(first_position..).collect();
            for (own, &index) in indices.iter().enumerate() {
                let category = category_of(cells.get(index));
                if let Some(&position) = position_of.get(category) {
                    widened.row_mut(own)[position] = 1.0;
                } else if category != reference {
                    is_known[index] = false;
                    if unknown.len() < MOST_REMEMBERED {
                        unknown.insert(indicator_name(column, category));
                    }
                }
            }
            first_position += values.len();
        }
        block.numbers = widened;
        block.retain_numbers(|index, _| Ok(is_known[index]))
    }
}

/// An indicator must not be named like a column of the file, since transforms find columns by name.
pub fn ensure_new_names(categories: &Categories, names: &[String]) -> Result<()> {
    match categories.indicator_names().find(|indicator| names.contains(indicator)) {
        Some(name) => {
            Err(Error::input(format!("the file has a column {} already; rename it", quoted(&name))))
        }
        None => Ok(()),
    }
}
