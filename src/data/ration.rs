//! Which of a file's rows are held, if the memory allowed has no room for all.

use xxhash_rust::xxh3::xxh3_64;

use super::DataSettings;
use super::picked::Picked;
use crate::error::{Error, Result};
use crate::rows::machine_memory;
use crate::text::{counted, short, thousands};
use crate::warning::Warning;

/// Of a file that is searched by a sample, and read again to score every row.
pub struct Streamed {
    pub rows_in_file: usize,
    /// The memory that was allowed, which decides the sample.
    pub gigabytes: f64,
    /// For each row held, its place in the file.
    pub places: Vec<usize>,
}

pub struct Ration {
    gigabytes: f64,
    /// The bytes that rows may take, and those of one, without its text.
    room: f64,
    of_row: f64,
    /// The chance that a row is held; `None` if every line is.
    share: Option<f64>,
    like: Vec<String>,
    /// The bytes of the rows held, and of all that could be searched.
    held: f64,
    wanted: f64,
}

impl Ration {
    const FEWEST_ROWS: f64 = 100.0;

    /// `len` is how many rows the file seems to have.
    pub fn new(settings: &DataSettings, dims: usize, len: Option<usize>) -> Result<Self> {
        let allowed = settings.memory_gb.given().map_or(f64::MAX, |gigabytes| 1e9 * gigabytes);
        let (bytes, dims) = (allowed.min(machine_memory() as f64), dims as f64);
        // A quarter is for the program, and the covariance needs its part.
        let room = 0.75 * bytes - (40.0 * dims * dims).min(0.4 * bytes);
        // The table and two preparations in f32, a transform's copies if the disk has no room for
        // them, and each row's scores.
        let of_row = dims * if settings.reshapes() { 28.0 } else { 12.0 } + 200.0;
        let like = settings.like.iter().map(|name| name.trim_start_matches('#').into()).collect();
        let mut ration = Self {
            gigabytes: bytes / 1e9,
            room,
            of_row,
            share: None,
            like,
            held: 0.0,
            wanted: 0.0,
        };
        let expected = len.filter(|_| settings.conditions.is_empty()).unwrap_or(0) as f64 * of_row;
        // The length of a text file is a guess, so where it may fit, that is tried.
        if expected > 1.2 * room {
            ration.wanted = expected;
            ration.tighten()?;
        }
        Ok(ration)
    }

    pub fn is_sampling(&self) -> bool {
        self.share.is_some()
    }

    pub fn streamed(&self, rows_in_file: usize, places: Vec<usize>) -> Option<Streamed> {
        self.is_sampling().then_some(Streamed { rows_in_file, gigabytes: self.gigabytes, places })
    }

    pub fn is_exceeded(&self) -> bool {
        self.held > self.room
    }

    pub fn begin_again(&mut self) {
        (self.held, self.wanted) = (0.0, 0.0);
    }

    /// The choice is by a row's place alone, so a restart with another seed keeps the rows.
    pub fn holds(&mut self, row: &Picked<'_>) -> bool {
        let text: usize = row.cells().map(|cell| cell.len() + 16).sum();
        let bytes = text as f64 + if row.numbers.is_some() { self.of_row } else { 0.0 };
        self.wanted += if row.numbers.is_some() { bytes } else { 0.0 };
        let is_chosen = self.share.is_none_or(|share| {
            let lot = xxh3_64(&(row.place as u64).to_le_bytes()) as f64 / u64::MAX as f64;
            let is_named = |name: &String| {
                name.parse() == Ok(row.place + 1) || row.cells().any(|cell| cell.trim() == name)
            };
            row.numbers.is_some() && (lot <= share || self.like.iter().any(is_named))
        });
        self.held += if is_chosen { bytes } else { 0.0 };
        is_chosen && !self.is_exceeded()
    }

    /// Lowers the share to what there is room for, now that all rows have been counted.
    pub fn tighten(&mut self) -> Result<()> {
        let share = (0.95 * self.room / self.wanted).min(self.share.map_or(1.0, |old| 0.8 * old));
        self.share = Some(share);
        if share < 1.0 && share * self.wanted < Self::FEWEST_ROWS * self.of_row {
            return Err(Error::input(format!(
                "it needs more memory than {} GB, in which about {} of its width would fit; data.memory_gb sets the limit, and --columns takes part of a file",
                short(self.gigabytes),
                counted((share * self.wanted / self.of_row) as usize, "row")
            )));
        }
        Ok(())
    }

    pub fn warning(&self, held: usize, all: usize) -> Option<Warning> {
        let message = format!(
            "{} GB of memory hold {} of {}: a random sample is searched, tested and explained, and a saved result scores and counts every row. A group of fewer than about {} rows may be missed; data.memory_gb sets this",
            short(self.gigabytes),
            thousands(held),
            counted(all, "row"),
            thousands(20 * all.div_ceil(held.max(1))),
        );
        (held < all).then(|| Warning::new("sampled", message))
    }
}
