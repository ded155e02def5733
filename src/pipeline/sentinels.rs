//! Finds the numbers that stand for a missing value, such as −9999.
//!
//! A sentinel looks like a code, repeats exactly, and lies far outside its column's other values.
//! A rare group may lie far out too, so a value that meets these tests only in part is kept, and
//! is named in a warning.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::exec::vectorised;
use crate::read::Block;
use crate::text::{MOST_PASTED, counted, pasteable_list, some_of};
use crate::warning::{Warning, WarningKind};

/// A code is a sentinel if its distance from the column's other values is more than this many times
/// their range. A cap in a long tail comes closer: in the US census extract, the top code 99999 for
/// capital gains lies 1.4 ranges out.
const SURE_BEYOND: f64 = 2.0;
/// A code that is nearer than this many ranges is an ordinary value.
const ORDINARY_WITHIN: f64 = 0.5;

/// A larger code is no number that someone typed, and is written with an exponent.
const LONGEST_WRITTEN: f64 = 1e15;

/// For each column that has any, by its name, the numbers that are read as missing.
pub type Sentinels = BTreeMap<String, Vec<f64>>;

#[derive(Clone, Copy, PartialEq)]
enum CodeKind {
    /// Such as 99 and −999.9, or a constant that programs fill in.
    Nines,
    /// Such as −1 and −200. It is a code only where no measurement is negative.
    RoundNegative,
    /// Such as 9 and 998, which surveys use, but which often are ordinary numbers.
    Doubtful,
}

/// Every number that looks like a code, in rising order.
static CODES: LazyLock<Vec<(f64, CodeKind)>> = LazyLock::new(|| {
    /// The lowest 16-bit integers, the limits of f32, and netCDF's fill value.
    const FILL_VALUES: [f64; 5] =
        [-32768.0, -32767.0, f32::MIN as f64, f32::MAX as f64, 9.969_21e36];
    let mut codes = Vec::from(FILL_VALUES.map(|value| (value, CodeKind::Nines)));
    for digits in 1..=10 {
        let power = 10f64.powi(digits);
        for decimals in 0..=4 {
            let unit = 10f64.powi(decimals);
            let nines = (power * unit - 1.0) / unit;
            let kind = if digits > 1 { CodeKind::Nines } else { CodeKind::Doubtful };
            codes.push((nines, kind));
            // A plain −9 is among the round numbers below.
            if nines != 9.0 {
                codes.push((-nines, kind));
            }
        }
        for leading in 1..=9 {
            codes.push((-f64::from(leading) * power / 10.0, CodeKind::RoundNegative));
        }
        if digits > 1 {
            let ones = (power - 1.0) / 9.0;
            for value in [power - 2.0, power - 3.0, 8.0 * ones, 7.0 * ones] {
                codes.extend([(value, CodeKind::Doubtful), (-value, CodeKind::Doubtful)]);
            }
        }
    }
    codes.sort_by(|a, b| a.0.total_cmp(&b.0));
    codes
});

/// Whether a cell holds this code. A file of f32 holds the nearest f32 to it, which counts too unless
/// it is an ordinary round number, as that of 999999999 is.
pub fn is_code(value: f64, code: f64) -> bool {
    value == code
        || (value == f64::from(code as f32)
            && (value.fract() != 0.0 || value.abs() > LONGEST_WRITTEN))
}

/// The code that a value looks like, if any.
fn code_of(value: f64) -> Option<(f64, CodeKind)> {
    let rounded = value as f32;
    let first = CODES.partition_point(|&(code, _)| (code as f32) < rounded);
    let mut alike = CODES[first..].iter().take_while(|&&(code, _)| code as f32 == rounded);
    alike.find(|&&(code, _)| is_code(value, code)).copied()
}

/// A code that some cells of a column hold.
#[derive(Clone, Copy)]
struct Candidate {
    column: usize,
    value: f64,
    kind: CodeKind,
    cells: usize,
}

/// Is shown every row, and keeps each column's range and the codes outside it.
///
/// The range is of the values that look like no code. It only grows, so a code that ends up outside
/// it has been counted from the start. Nearly all rows lie within every range, and cost one
/// vectorised comparison.
pub struct SentinelDetector {
    lowest: Vec<f64>,
    highest: Vec<f64>,
    candidates: Vec<Vec<Candidate>>,
}

/// The codes that lie far out.
#[derive(Default)]
pub struct FarCodes {
    sure: Vec<Candidate>,
    doubtful: Vec<Candidate>,
}

impl SentinelDetector {
    /// It looks at the first `dims` columns of each block.
    pub fn new(dims: usize) -> Self {
        Self {
            lowest: vec![f64::INFINITY; dims],
            highest: vec![f64::NEG_INFINITY; dims],
            candidates: vec![Vec::new(); dims],
        }
    }

    pub fn add(&mut self, block: &Block) {
        vectorised(
            #[inline(always)]
            || {
                for row in block.numbers.iter() {
                    let cells = row.iter().zip(self.lowest.iter().zip(&self.highest));
                    if cells.fold(false, |any, (x, (low, high))| any | (x < low) | (x > high)) {
                        self.add_unusual(row);
                    }
                }
            },
        );
    }

    #[inline(never)]
    fn add_unusual(&mut self, row: &[f64]) {
        for (column, &value) in row.iter().enumerate().take(self.candidates.len()) {
            if !(value < self.lowest[column] || value > self.highest[column]) {
                continue;
            }
            let candidates = &mut self.candidates[column];
            if let Some(known) = candidates.iter_mut().find(|own| is_code(value, own.value)) {
                known.cells += 1;
            } else if let Some((value, kind)) = code_of(value) {
                candidates.push(Candidate { column, value, kind, cells: 1 });
            } else {
                self.lowest[column] = self.lowest[column].min(value);
                self.highest[column] = self.highest[column].max(value);
            }
        }
    }

    pub fn finish(self) -> FarCodes {
        let mut codes = FarCodes::default();
        let mut others = Vec::new();
        for (column, candidates) in self.candidates.into_iter().enumerate() {
            let mut range = (self.lowest[column], self.highest[column]);
            for candidate in beyond_range(candidates, &mut range) {
                let is_far = ranges_out(candidate.value, range) > SURE_BEYOND;
                let is_code_here = match candidate.kind {
                    CodeKind::Nines => true,
                    CodeKind::RoundNegative => range.0 >= 0.0,
                    CodeKind::Doubtful => false,
                };
                if is_far && is_code_here && candidate.cells > 1 {
                    codes.sure.push(candidate);
                } else {
                    others.push((candidate, range));
                }
            }
        }
        // A file uses one code in all of its columns, so those in which it is sure vouch for the
        // others: for a single cell, or in a column whose values come nearer to it.
        let mut sure_values: Vec<f64> = codes.sure.iter().map(|sure| sure.value).collect();
        sure_values.sort_by(f64::total_cmp);
        sure_values.dedup();
        for (candidate, range) in others {
            let Candidate { value, kind, cells, .. } = candidate;
            let distance = ranges_out(value, range);
            let is_out_of_place = distance > ORDINARY_WITHIN || is_sole_negative(value, range);
            if sure_values.contains(&value) && is_out_of_place {
                codes.sure.push(candidate);
            } else if is_out_of_place
                && (cells > 1 || (kind == CodeKind::Nines && distance > SURE_BEYOND))
            {
                codes.doubtful.push(candidate);
            }
        }
        codes.sure.sort_by_key(|sure| sure.column);
        codes
    }
}

/// Widens the range by the codes that continue it, as −1 and −2 do in a column of small whole
/// numbers, and returns the others. A flag has one value besides its code, and so has none.
fn beyond_range(mut candidates: Vec<Candidate>, range: &mut (f64, f64)) -> Vec<Candidate> {
    if range.0 >= range.1 {
        return Vec::new();
    }
    let first_range = *range;
    candidates.sort_by(|a, b| {
        ranges_out(a.value, first_range).total_cmp(&ranges_out(b.value, first_range))
    });
    candidates.retain(|&Candidate { value, .. }| {
        let is_next_whole_number = value == range.0 - 1.0 || value == range.1 + 1.0;
        let is_near =
            ranges_out(value, *range) <= ORDINARY_WITHIN && !is_sole_negative(value, *range);
        if is_next_whole_number || is_near {
            *range = (range.0.min(value), range.1.max(value));
        }
        value < range.0 || value > range.1
    });
    candidates
}

/// How far a value lies outside a range, in multiples of its width.
fn ranges_out(value: f64, (low, high): (f64, f64)) -> f64 {
    (low - value).max(value - high) / (high - low)
}

/// Whether it is negative in a column that is not. Nobody chooses −2 to −8 as a code, and in a column
/// that begins at 0 they are only its lower end.
fn is_sole_negative(value: f64, (low, _): (f64, f64)) -> bool {
    value < 0.0 && low >= 0.0 && !(-8.0..=-2.0).contains(&value)
}

impl FarCodes {
    pub fn has_sentinels(&self) -> bool {
        !self.sure.is_empty()
    }

    /// Adds the sure ones to `sentinels`, and returns the warning that says so.
    pub fn add_to(&self, sentinels: &mut Sentinels, names: &[String]) -> Warning {
        for sure in &self.sure {
            sentinels.entry(names[sure.column].clone()).or_default().push(sure.value);
        }
        let message = format!(
            "read as missing, since they look like codes and lie far from all other values: {}; to keep them as numbers, add --set data.sentinels=none",
            describe(&self.sure, names)
        );
        Warning::new(WarningKind::Sentinel, message)
    }

    /// Names the codes that are kept. `setting` is `data.sentinels`, which the advice adds to.
    pub fn warning_of_doubts(&self, names: &[String], setting: &[String]) -> Option<Warning> {
        let entry = |own: &Candidate| format!("{}={}", names[own.column], written(own.value));
        let mut entries = setting.to_vec();
        entries.extend(self.doubtful.iter().take(MOST_PASTED).map(entry));
        let message = format!(
            "kept as numbers, though they may be codes for a missing value: {}; to read them as missing, add --set data.sentinels={}",
            describe(&self.doubtful, names),
            pasteable_list(&entries)
        );
        (!self.doubtful.is_empty()).then(|| Warning::new(WarningKind::Sentinel, message))
    }
}

/// Each code with its count and its columns.
fn describe(candidates: &[Candidate], names: &[String]) -> String {
    let mut by_value = candidates.to_vec();
    by_value.sort_by(|a, b| a.value.total_cmp(&b.value));
    let mut parts = Vec::new();
    for alike in by_value.chunk_by(|a, b| a.value == b.value) {
        let cells = counted(alike.iter().map(|own| own.cells).sum(), "cell");
        let columns: Vec<_> = alike.iter().map(|own| &names[own.column]).collect();
        parts.push(format!("{} in {cells} of {}", written(alike[0].value), some_of(&columns)));
    }
    parts.join("; ")
}

fn written(code: f64) -> String {
    if code.abs() <= LONGEST_WRITTEN { code.to_string() } else { format!("{code:e}") }
}
