//! What a method is given at each step.

use super::kinds::Kind;
use super::settings::MethodSettings;
use crate::error::Result;
use crate::exec::{Exec, Stream, stream};
use crate::judge::{Candidate, Classifier, TableFacts, distinct};
use crate::linalg::Rows;
use crate::prepare::Prepared;
use crate::table::{ColumnKind, Table, TableRow};

/// All that a method may see. It holds no labels, and no planted direction.
pub struct Context<'a> {
    /// The method that is running. Its name keeps its random streams apart from other methods'.
    pub kind: Kind,
    /// The rows to search. They are in the table's order, so a [`TableRow`] indexes them too.
    pub prepared: &'a Prepared,
    /// The same rows before they were prepared.
    pub table: &'a Table,
    pub facts: &'a TableFacts,
    pub column_kind: ColumnKind,
    /// The height and width of a row, if the rows are images.
    pub image: Option<[usize; 2]>,
    /// The rows that the user has named as known members.
    pub examples: &'a [TableRow],
    /// Further rows of a synthetic model, not yet prepared.
    pub unseen: Option<&'a dyn Rows>,
    pub settings: &'a MethodSettings,
    /// The group's share, `data.p`. Only the paper's step size and number of starts depend on it.
    pub p: f64,
    pub seed: u64,
    pub exec: &'a Exec,
}

impl Context<'_> {
    /// The random stream for this method, purpose and number. The same arguments always give the
    /// same draws, so a cancelled step can be repeated.
    pub(super) fn stream(&self, purpose: &str, number: usize) -> Stream {
        stream(self.seed, &format!("{}/{purpose}", self.kind.name), number)
    }

    /// What gives scores their verdicts. The prepared rows must be centred and whitened.
    pub(super) fn classifier(&self) -> Classifier<'_> {
        Classifier { table: self.table, whitened: self.prepared, facts: self.facts }
    }

    /// The first `count` candidates, without near repeats if `findings.distinct` is set.
    pub(super) fn distinct(
        &self,
        candidates: Vec<Candidate>,
        count: usize,
    ) -> Result<Vec<Candidate>> {
        distinct(candidates, count, self.settings.findings, self.prepared, self.exec)
    }
}
