//! What the tests need to know of a table. Each part is worked out when it is first asked for.

use std::sync::{Arc, OnceLock};

use super::marker_test::MarkerTest;
use super::plain::{PlainColumn, plain_columns};
use super::repeats::Repeats;
use super::twin::Twin;
use crate::error::Result;
use crate::exec::Exec;
use crate::table::{ColumnKind, Table};

/// A panel of fewer genes has only one or two markers for a type, which cannot pass the test of
/// markers. It is judged as any other table is. By eye, between osmFISH's 33 and MERFISH's hundreds.
const FEWEST_GENES_FOR_MARKERS: usize = 100;

/// The cache for one table. Every call must be given that same table.
pub struct TableFacts {
    kind: ColumnKind,
    has_many_genes: bool,
    repeats: OnceLock<Repeats>,
    plain_columns: OnceLock<Vec<PlainColumn>>,
    marker_test: OnceLock<MarkerTest>,
    twin: OnceLock<Arc<Twin>>,
}

impl TableFacts {
    pub fn new(kind: ColumnKind, table: &Table) -> Self {
        Self {
            kind,
            has_many_genes: kind == ColumnKind::Genes && table.dims() >= FEWEST_GENES_FOR_MARKERS,
            repeats: OnceLock::new(),
            plain_columns: OnceLock::new(),
            marker_test: OnceLock::new(),
            twin: OnceLock::new(),
        }
    }

    /// The cache for a sample of this one's table. The two share their twin, if it has been made.
    pub fn for_sample(&self, sample: &Table) -> Self {
        Self { twin: self.twin.clone(), ..Self::new(self.kind, sample) }
    }

    pub fn repeats(&self, table: &Table) -> &Repeats {
        self.repeats.get_or_init(|| Repeats::new(table))
    }

    pub fn plain_columns(&self, table: &Table) -> &[PlainColumn] {
        // Every gene has a spike at zero, and every pixel at the background. The rows that leave it
        // may be a type, so it is not plain.
        if self.has_many_genes || self.kind == ColumnKind::Pixels {
            return &[];
        }
        self.plain_columns.get_or_init(|| plain_columns(table, self.repeats(table)))
    }

    /// The further test that a group must pass, if the columns are many genes.
    pub fn marker_test(&self, table: &Table) -> Option<&MarkerTest> {
        self.has_many_genes.then(|| self.marker_test.get_or_init(|| MarkerTest::new(table)))
    }

    /// It is made on all threads, so it must first be asked for outside of any parallel work.
    pub fn twin(&self, table: &Table, exec: &Exec) -> Result<&Twin> {
        if let Some(twin) = self.twin.get() {
            return Ok(twin);
        }
        let twin = Twin::new(table, exec)?;
        Ok(self.twin.get_or_init(|| twin.into()))
    }
}
