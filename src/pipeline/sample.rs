//! Chooses which rows to hold, if a file does not fit the memory that is allowed.
//!
//! Such a file is "streamed": a sample is searched, and the file is read again to score every row.

use xxhash_rust::xxh3::xxh3_64;

use super::settings::DataSettings;
use crate::error::{Error, Result};
use crate::linalg::machine_memory;
use crate::read::Block;
use crate::table::FileRow;
use crate::text::{counted, short, thousands};
use crate::warning::{Warning, WarningKind};

// These constants decide which rows are sampled. A stored preset gives its result again only while
// they stay as they are.

/// The share of the memory that is not left to the program itself.
const USABLE_SHARE: f64 = 0.75;
/// The covariance takes five f64 matrices of dims × dims, but is granted no more than this share.
const COVARIANCE_BYTES_PER_CELL: f64 = 40.0;
const MOST_COVARIANCE_SHARE: f64 = 0.4;
/// A number is held three times as f32: in the table, and in two preparations of it.
const BYTES_PER_NUMBER: f64 = 12.0;
/// Transforms need further copies, which stay in memory if the disk has no room.
const BYTES_PER_TRANSFORMED_NUMBER: f64 = 28.0;
/// A row's scores, and a text cell's bookkeeping.
const BYTES_PER_ROW: f64 = 200.0;
const BYTES_PER_TEXT_CELL: usize = 16;
/// The number of rows in a text file is only estimated. Up to this excess, reading all is tried.
const DOUBTFUL_EXCESS: f64 = 1.2;
/// A sample aims at this share of the budget, since its size is random.
const AIMED_SHARE: f64 = 0.95;
/// A sample that was too large all the same shrinks by at least this factor.
const SHRINKAGE: f64 = 0.8;
/// A smaller sample is not worth searching.
const FEWEST_ROWS: f64 = 100.0;

pub struct SampleBudget {
    /// The limit on the whole program, which is `data.memory_gb` or the machine's.
    gigabytes: f64,
    /// The bytes that all rows may take.
    budget: f64,
    /// The bytes that one row takes, without its text.
    bytes_per_row: f64,
    /// The chance that a row is held. It is `None` if every row is.
    share: Option<f64>,
    /// The bytes of the rows chosen so far in this pass.
    chosen_bytes: f64,
    /// The bytes of all rows so far that could be searched.
    searchable_bytes: f64,
}

impl SampleBudget {
    /// `estimated_rows` is how many rows the file seems to have.
    pub fn new(
        settings: &DataSettings,
        dims: usize,
        estimated_rows: Option<usize>,
    ) -> Result<Self> {
        let allowed = settings.memory_gb.given().map_or(f64::MAX, |gigabytes| 1e9 * gigabytes);
        let memory = allowed.min(machine_memory() as f64);
        let dims = dims as f64;
        let covariance =
            (COVARIANCE_BYTES_PER_CELL * dims * dims).min(MOST_COVARIANCE_SHARE * memory);
        let bytes_per_number =
            if settings.has_transforms() { BYTES_PER_TRANSFORMED_NUMBER } else { BYTES_PER_NUMBER };
        let mut budget = Self {
            gigabytes: memory / 1e9,
            budget: USABLE_SHARE * memory - covariance,
            bytes_per_row: dims * bytes_per_number + BYTES_PER_ROW,
            share: None,
            chosen_bytes: 0.0,
            searchable_bytes: 0.0,
        };
        // Nobody knows yet how many rows `data.where` will keep.
        if let Some(rows) = estimated_rows.filter(|_| settings.conditions.is_empty()) {
            let estimate = rows as f64 * budget.bytes_per_row;
            if estimate > DOUBTFUL_EXCESS * budget.budget {
                budget.searchable_bytes = estimate;
                budget.shrink()?;
            }
        }
        Ok(budget)
    }

    pub fn is_sampling(&self) -> bool {
        self.share.is_some()
    }

    /// If it is sampling, the `data.memory_gb` that gives this sample again.
    pub fn gigabytes(&self) -> Option<f64> {
        self.is_sampling().then_some(self.gigabytes)
    }

    pub fn is_exceeded(&self) -> bool {
        self.chosen_bytes > self.budget
    }

    pub fn begin_pass(&mut self) {
        self.chosen_bytes = 0.0;
        self.searchable_bytes = 0.0;
    }

    /// Which of a block's rows to hold. The choice is by a row's position in the file alone, so it
    /// depends on no cell and no seed. The `examples`, in rising order, are always held. Once the
    /// budget is exceeded nothing is, but the rows are still counted.
    pub fn choose(&mut self, block: &Block, examples: &[FileRow]) -> Vec<bool> {
        let mut is_held = Vec::with_capacity(block.file_rows.len());
        for (index, &row) in block.file_rows.iter().enumerate() {
            let text =
                block.text.iter().map(|column| column.get(index).len() + BYTES_PER_TEXT_CELL);
            let mut bytes = text.sum::<usize>() as f64;
            let is_searchable = block.has_numbers[index];
            if is_searchable {
                bytes += self.bytes_per_row;
                self.searchable_bytes += bytes;
            }
            let is_chosen = self.share.is_none_or(|share| {
                is_searchable && (uniform(row) <= share || examples.binary_search(&row).is_ok())
            });
            if is_chosen {
                self.chosen_bytes += bytes;
            }
            is_held.push(is_chosen && !self.is_exceeded());
        }
        is_held
    }

    /// Lowers the share to what the budget allows, now that all rows have been counted.
    pub fn shrink(&mut self) -> Result<()> {
        let at_most = self.share.map_or(1.0, |last| SHRINKAGE * last);
        let share = (AIMED_SHARE * self.budget / self.searchable_bytes).min(at_most);
        self.share = Some(share);
        let rows = share * self.searchable_bytes / self.bytes_per_row;
        if share < 1.0 && rows < FEWEST_ROWS {
            return Err(Error::input(format!(
                "it needs more memory than {} GB, in which about {} of its width would fit; data.memory_gb sets the limit, and --columns takes part of a file",
                short(self.gigabytes),
                counted(rows as usize, "row")
            )));
        }
        Ok(())
    }

    pub fn warning(&self, held: usize, searchable: usize) -> Option<Warning> {
        /// A group needs about this many rows in the sample to be found.
        const SMALLEST_GROUP: usize = 20;
        let message = format!(
            "{} GB of memory hold {} of {}: a random sample is searched, tested and explained, and a saved result scores and counts every row. A group of fewer than about {} rows may be missed; data.memory_gb sets this",
            short(self.gigabytes),
            thousands(held),
            counted(searchable, "row"),
            thousands(SMALLEST_GROUP * searchable.div_ceil(held.max(1))),
        );
        (held < searchable).then(|| Warning::new(WarningKind::Sampled, message))
    }
}

/// A number between 0 and 1 that looks random, and is always the same for a row.
fn uniform(row: FileRow) -> f64 {
    xxh3_64(&(row.0 as u64).to_le_bytes()) as f64 / u64::MAX as f64
}
