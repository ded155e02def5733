//! Turns a method's directions into findings: distinct, in the file's units, with bounds and verdicts.

mod bound;
mod distinct;
mod evidence;
mod partition;
mod profile;
mod repeats;
mod shape;
mod significance;
mod verdict;

use serde::{Deserialize, Serialize};

pub use bound::{between_rows, split};
pub use distinct::{MOST_CORRELATION, distinct};
pub use evidence::{Evidence, Searched};
pub use partition::{Partition, clusters};
pub use profile::Profile;
pub use repeats::Repeats;
pub use significance::SignificanceTest;
pub use verdict::{Fit, Ruling};

use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::products::column;
use crate::model::{
    Bounds, Direction, Finding, IndexValue, LinearScore, Metrics, Origin, TableScorer,
};
use crate::prepare::Prepared;
use crate::table::Table;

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
    #[serde(flatten)]
    pub bounds: Bounds,
}

/// A direction among the prepared rows, as a method proposes it.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub vector: Vec<f32>,
    pub index: IndexValue,
    pub origin: Origin,
    /// Whether the index chose the sign. If not, the longer tail is made the positive one.
    pub signed: bool,
    /// The score at which the method itself splits the rows, if it does.
    pub cut: Option<f64>,
    /// How many leading components it was sought among, if not all.
    pub rank: Option<usize>,
}

impl Candidate {
    pub fn new(vector: Vec<f32>, index: &str, value: f64) -> Self {
        Self {
            vector,
            index: IndexValue { name: index.into(), value },
            origin: Origin::Search,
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
    directions: &[Candidate],
    prepared: &Prepared,
    table: &Table,
    exec: &Exec,
) -> Result<Vec<Judged>> {
    let findings: Vec<_> =
        directions.iter().map(|direction| in_file_units(direction, prepared)).collect();
    let scores =
        TableScorer::new(findings.iter().map(|own| &own.direction.score), table).all(exec)?;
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
        self.finding.direction.negate();
        for score in &mut self.scores {
            *score = 0.0 - *score;
        }
    }

    /// If there is only one bound, makes the members the fewer rows, and puts them above it.
    fn put_rare_side_up(&mut self) {
        let [mut lower, mut upper] = self.finding.direction.bounds.finite();
        if lower.is_some() != upper.is_some() && 2 * self.finding.size > self.scores.len() {
            std::mem::swap(&mut lower, &mut upper);
            self.finding.direction.bounds = Bounds::new(lower, upper);
            self.finding.size = self.scores.len() - self.finding.size;
        }
        if lower.is_some() && upper.is_none() {
            self.turn_round();
        }
    }

    /// The bounds in the profile's standard positions.
    fn bounds(&self, profile: &Profile) -> Bounds {
        let Bounds { lower, upper } = self.finding.direction.bounds;
        Bounds { lower: profile.position(lower), upper: profile.position(upper) }
    }

    fn cut_at(&mut self, bounds: Bounds, profile: &Profile) {
        self.cut_between(profile.score(bounds.lower), profile.score(bounds.upper));
    }

    fn cut_between(&mut self, lower: f64, upper: f64) {
        let [lower, upper] = [lower, upper].map(|cut| between_rows(cut, &self.scores));
        self.finding.direction.bounds = Bounds::new(lower, upper);
        self.finding.size = self.finding.direction.bounds.count_members(&self.scores);
    }
}

fn in_file_units(direction: &Candidate, prepared: &Prepared) -> Finding {
    let weights = prepared.weights(column(&direction.vector));
    let weights = weights.col_as_slice(0).to_vec();
    let score = LinearScore { offset: prepared.offset(&weights), weights };
    Finding {
        direction: Direction { score, bounds: Bounds::NONE },
        origin: direction.origin,
        rank: direction.rank.unwrap_or(prepared.rank()),
        size: 0,
        index: direction.index.clone(),
        metrics: Metrics::default(),
        test: None,
        stability: None,
        notes: Vec::new(),
        explanation: None,
    }
}
