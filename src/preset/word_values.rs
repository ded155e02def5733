//! The number that a word such as `auto`, `paper` or `all` stands for in a key that takes numbers.
//! The dashboard's `+` and `-` go on from that number.

use crate::linalg::machine_memory;
use crate::methods::{Family, MethodSettings};
use crate::pipeline::FLOW_COFACTOR;

/// What such a number can depend on.
pub struct WordContext {
    /// The selected method's family and settings.
    pub family: Option<Family>,
    pub method: MethodSettings,
    pub rows: usize,
    pub columns: usize,
    /// How many components are searched.
    pub rank: usize,
    /// The value of `data.p`.
    pub p: f64,
}

impl WordContext {
    fn is_general_cure(&self) -> bool {
        self.family == Some(Family::General)
    }

    pub(super) fn eta1(&self) -> f64 {
        self.method.ascent.eta1(self.rank, self.p)
    }

    pub(super) fn eta2(&self) -> f64 {
        /// With `auto` each start adapts its own step size, so the user begins from the paper's.
        const FIRST_TO_TRY: f64 = 0.5;
        self.method.ascent.eta2().unwrap_or(FIRST_TO_TRY)
    }

    pub(super) fn ascent_steps(&self) -> f64 {
        self.method.ascent.steps(self.rank) as f64
    }

    pub(super) fn ascent_starts(&self) -> f64 {
        self.method.ascent.starts(self.p) as f64
    }

    /// `auto` climbs with several numbers of columns, and this is the middle one.
    pub(super) fn truncated_columns(&self) -> f64 {
        let sizes = self.method.truncated.sizes(self.columns);
        sizes[sizes.len() / 2] as f64
    }

    pub(super) fn truncated_starts(&self) -> f64 {
        self.method.truncated.starts(self.rows, self.columns) as f64
    }

    pub(super) fn cure_eta(&self) -> f64 {
        /// `cure` follows the curvature, so it has no single step size. This is only a small one
        /// to begin trying from, and no search uses it unless the user sets it.
        const FIRST_TO_TRY: f64 = 0.1;
        if self.is_general_cure() { self.method.cure.map.eta() } else { FIRST_TO_TRY }
    }

    pub(super) fn cure_starts(&self) -> f64 {
        let cure = &self.method.cure;
        let starts = if self.is_general_cure() { cure.general_starts() } else { cure.starts() };
        starts as f64
    }

    pub(super) fn cure_decay(&self) -> f64 {
        self.method.cure.decay()
    }

    /// `auto` tries several shares, and begins with equal halves.
    pub(super) fn cure_share(&self) -> f64 {
        0.5
    }

    /// The user goes on from the usual cofactor of flow cytometry.
    pub(super) fn cofactor(&self) -> f64 {
        FLOW_COFACTOR
    }

    pub(super) fn all_rows(&self) -> f64 {
        self.rows as f64
    }

    pub(super) fn searched_rank(&self) -> f64 {
        self.rank as f64
    }

    pub(super) fn machine_gigabytes(&self) -> f64 {
        machine_memory() as f64 / 1e9
    }

    /// A result does not record how many lines `auto` skipped. In most files it is none.
    pub(super) fn skipped_lines(&self) -> f64 {
        0.0
    }
}
