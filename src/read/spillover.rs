//! The spillover matrix of a flow cytometer, and the compensation that undoes it.
//!
//! Entry (i, j) of the matrix S is how much of dye i reaches detector j. An event's recorded values
//! are the row vector x S, where x holds the dyes, so compensation multiplies them by S⁻¹.

use faer::Mat;
use faer::linalg::solvers::DenseSolveCore;

use crate::error::{Error, Result};
use crate::text::{counted, quoted, some_of};

/// An inverse with a larger entry belongs to dyes that the detectors cannot tell apart. It would
/// leave none of the seven digits that a recorded value has.
const LARGEST_INVERSE_ENTRY: f64 = 1e7;
/// What FlowJo puts before the name of a channel that it exports compensated.
const COMPENSATED_PREFIXES: [&str; 2] = ["Comp-", "FJComp-"];

/// What the text of a spillover keyword amounts to.
pub enum Spillover {
    Matrix(Compensation),
    /// It lists detectors and no numbers, as MACSQuant writes it if no matrix was set.
    Empty,
    /// The file's channels are those of the matrix, compensated.
    AlreadyApplied,
}

pub struct Compensation {
    /// The file's channel for each row and column of the matrix.
    channels: Vec<usize>,
    inverse: Mat<f64>,
}

impl Spillover {
    /// Reads "n, n detectors, n × n numbers by row". `detectors` are those of the file's channels.
    pub fn parse(text: &str, detectors: &[&str]) -> Result<Self> {
        let items: Vec<&str> = text.trim_end_matches(',').split(',').map(str::trim).collect();
        let Some(size) = items[0].parse().ok().filter(|&size: &usize| size < items.len()) else {
            let first = quoted(items[0]);
            return Err(Error::input(format!("it begins with {first}, which is not its size")));
        };
        let (names, entries) = items[1..].split_at(size);
        if entries.is_empty() {
            return Ok(Self::Empty);
        }
        if entries.len() != size * size {
            return Err(Error::input(format!(
                "it has {} for {}",
                counted(entries.len(), "number"),
                counted(size, "detector")
            )));
        }
        let is_exported = |name: &&str| {
            let has = |prefix: &&str| detectors.contains(&&*format!("{prefix}{name}"));
            COMPENSATED_PREFIXES.iter().any(has) && !detectors.contains(name)
        };
        if names.iter().any(is_exported) {
            return Ok(Self::AlreadyApplied);
        }
        let channels = channels_of(names, detectors)?;
        Ok(Self::Matrix(Compensation { channels, inverse: inverse_of(entries, size)? }))
    }
}

fn channels_of(names: &[&str], detectors: &[&str]) -> Result<Vec<usize>> {
    let mut channels = Vec::new();
    let mut absent = Vec::new();
    for name in names {
        // Accuri gives a channel's number, from 1, in place of its detector.
        let by_number = || name.parse::<usize>().ok()?.checked_sub(1);
        let channel = detectors.iter().position(|own| own == name).or_else(by_number);
        match channel.filter(|&channel| channel < detectors.len()) {
            Some(channel) if channels.contains(&channel) => {
                return Err(Error::input(format!("it names {} twice", quoted(name))));
            }
            Some(channel) => channels.push(channel),
            None => absent.push(name),
        }
    }
    if absent.is_empty() {
        return Ok(channels);
    }
    Err(Error::input(format!("it names detectors that the file lacks: {}", some_of(&absent))))
}

fn inverse_of(entries: &[&str], size: usize) -> Result<Mat<f64>> {
    let number = |entry: &&str| {
        let number = entry.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| Error::input(format!("{} is not a number", quoted(entry))))
    };
    let entries = entries.iter().map(number).collect::<Result<Vec<f64>>>()?;
    let is_in_percent = (0..size).all(|i| entries[i * size + i] == 100.0);
    let unit = if is_in_percent { 100.0 } else { 1.0 };
    let matrix = Mat::from_fn(size, size, |i, j| entries[i * size + j] / unit);
    let inverse = matrix.partial_piv_lu().inverse();
    // A singular matrix gives infinities or NaN, which fail this comparison too.
    if (0..size).all(|j| inverse.col(j).iter().all(|x| x.abs() < LARGEST_INVERSE_ENTRY)) {
        return Ok(inverse);
    }
    Err(Error::input("it has no inverse"))
}

impl Compensation {
    /// Compensates one event in place. `recorded` is a buffer.
    pub fn apply(&self, event: &mut [f64], recorded: &mut Vec<f64>) {
        recorded.clear();
        recorded.extend(self.channels.iter().map(|&channel| event[channel]));
        for (dye, &channel) in self.channels.iter().enumerate() {
            let weights = self.inverse.col_as_slice(dye);
            event[channel] =
                recorded.iter().zip(weights).map(|(value, weight)| value * weight).sum();
        }
    }
}
