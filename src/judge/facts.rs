//! What the tests need to know of a table. Each part is worked out when it is first asked for.

use std::sync::OnceLock;

use super::plain::{PlainColumn, plain_columns};
use super::repeats::Repeats;
use super::twin::Twin;
use crate::error::Result;
use crate::exec::Exec;
use crate::table::Table;

/// The cache for one table. Every call must be given that same table.
#[derive(Default)]
pub struct TableFacts {
    repeats: OnceLock<Repeats>,
    plain_columns: OnceLock<Vec<PlainColumn>>,
    twin: OnceLock<Twin>,
}

impl TableFacts {
    pub fn repeats(&self, table: &Table) -> &Repeats {
        self.repeats.get_or_init(|| Repeats::new(table))
    }

    pub fn plain_columns(&self, table: &Table) -> &[PlainColumn] {
        self.plain_columns.get_or_init(|| plain_columns(table, self.repeats(table)))
    }

    /// It is made on all threads, so it must first be asked for outside of any parallel work.
    pub fn twin(&self, table: &Table, exec: &Exec) -> Result<&Twin> {
        if let Some(twin) = self.twin.get() {
            return Ok(twin);
        }
        let twin = Twin::new(table, exec)?;
        Ok(self.twin.get_or_init(|| twin))
    }
}
