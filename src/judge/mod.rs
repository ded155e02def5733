//! Turns a method's directions into findings: distinct, in the file's units, with bounds and verdicts.

mod bound;
mod distinct;
mod evidence;
mod partition;
mod profile;
mod repeats;
mod shape;
mod trial;
mod verdict;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use bound::{Bounds, between_rows, split};
pub use distinct::{MOST_CORRELATION, distinct};
pub use evidence::{Evidence, Searched};
pub use partition::{Partition, clusters};
pub use profile::Profile;
pub use repeats::Repeats;
pub use trial::Trial;
pub use verdict::{Fit, Ruling, Verdict};

use crate::error::Result;
use crate::exec::Exec;
use crate::prepare::Prepared;
use crate::report::{Finding, IndexValue, Scorer};
use crate::rows::Table;
use crate::rows::products::column;

pub const MOST_FINDINGS: usize = 1000;

/// The preset's `[findings]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingSettings {
    pub count: usize,
    pub distinct: bool,
    pub test: bool,
}

impl Default for FindingSettings {
    fn default() -> Self {
        Self { count: 5, distinct: true, test: true }
    }
}

/// Bounds that the user has set, in place of a finding's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MovedBounds {
    pub method: String,
    /// From 1.
    pub finding: usize,
    pub lower: Option<f64>,
    pub upper: Option<f64>,
}

/// A direction among the prepared rows, as a method proposes it.
#[derive(Clone, Debug)]
pub struct Direction {
    pub vector: Vec<f32>,
    pub index: IndexValue,
    /// Whether the index chose the sign. If not, the longer tail is made the positive one.
    pub signed: bool,
    /// The score at which the method itself splits the rows, if it does.
    pub cut: Option<f64>,
    /// How many leading components it was sought among, if not all.
    pub rank: Option<usize>,
}

impl Direction {
    pub fn new(vector: Vec<f32>, index: &str, value: f64) -> Self {
        Self {
            vector,
            index: IndexValue { name: index.into(), value },
            signed: false,
            cut: None,
            rank: None,
        }
    }
}

/// A finding, with the score of every row.
pub struct Judged {
    pub finding: Finding,
    pub scores: Vec<f64>,
    has_own_cut: bool,
}

/// Puts the directions in the file's units, and gives each its sign and bounds.
pub fn judge(
    directions: &[Direction],
    prepared: &Prepared,
    table: &Table,
    exec: &Exec,
) -> Result<Vec<Judged>> {
    let findings: Vec<_> =
        directions.iter().map(|direction| in_file_units(direction, prepared)).collect();
    let scores = Scorer::new(&findings, table).all(exec)?;
    exec.map(findings.into_iter().zip(scores).zip(directions), |((finding, scores), direction)| {
        let mut profile = Profile::of(&scores);
        let mut judged = Judged { finding, scores, has_own_cut: direction.cut.is_some() };
        if direction.cut.is_none() && !direction.signed && profile.skewness() < 0.0 {
            judged.turn_round();
            profile = profile.mirrored();
        }
        match direction.cut {
            Some(cut) => judged.cut_between(f64::NEG_INFINITY, cut),
            None => judged.cut_at(split(&profile), &profile),
        }
        judged.put_rare_side_up();
        Ok(judged)
    })
}

impl Judged {
    fn turn_round(&mut self) {
        let Finding { weights, offset, lower, upper, .. } = &mut self.finding;
        std::mem::swap(lower, upper);
        let numbers = weights.iter_mut().chain([offset]).chain(lower).chain(upper);
        numbers.chain(&mut self.scores).for_each(|value| *value = 0.0 - *value);
    }

    /// Whichever side the skew or the method pointed to, a lone bound has the fewer rows above it.
    fn put_rare_side_up(&mut self) {
        let Finding { lower, upper, size, .. } = &mut self.finding;
        if lower.is_some() != upper.is_some() && 2 * *size > self.scores.len() {
            std::mem::swap(lower, upper);
            *size = self.scores.len() - *size;
        }
        if lower.is_some() && upper.is_none() {
            self.turn_round();
        }
    }

    fn bounds(&self, profile: &Profile) -> Bounds {
        let Finding { lower, upper, .. } = self.finding;
        Bounds {
            lower: lower.map_or(f64::NEG_INFINITY, |lower| profile.position(lower)),
            upper: upper.map_or(f64::INFINITY, |upper| profile.position(upper)),
        }
    }

    fn cut_at(&mut self, bounds: Bounds, profile: &Profile) {
        self.cut_between(profile.score(bounds.lower), profile.score(bounds.upper));
    }

    fn cut_between(&mut self, lower: f64, upper: f64) {
        let finding = &mut self.finding;
        [finding.lower, finding.upper] = [lower, upper].map(|cut| between_rows(cut, &self.scores));
        finding.size = self.scores.iter().filter(|&&y| finding.is_member(y)).count();
    }
}

fn in_file_units(direction: &Direction, prepared: &Prepared) -> Finding {
    let weights = prepared.weights(column(&direction.vector));
    let weights = weights.col_as_slice(0).to_vec();
    Finding {
        kind: "direction".into(),
        offset: prepared.offset(&weights),
        weights,
        rank: direction.rank.unwrap_or(prepared.rank()),
        lower: None,
        upper: None,
        size: 0,
        index: direction.index.clone(),
        metrics: BTreeMap::new(),
        verdict: None,
        p_value: None,
        test: None,
        stability: None,
        notes: Vec::new(),
        explanation: None,
    }
}
