//! Names the groups that single columns show, in the file's own terms.

use std::sync::Arc;

use crate::data::Dataset;
use crate::judge::{PlainValue, TableFacts};
use crate::model::PlainGroup;

/// The groups that a result lists under `plain`.
#[derive(Default)]
pub struct PlainGroups {
    pub groups: Arc<[PlainGroup]>,
    /// For each group, its column of the table and its value as the table stores it.
    pub cells: Vec<(usize, f32)>,
}

impl PlainGroups {
    /// Synthetic rows, images, counts and embeddings have none: their values mean little one by one.
    pub fn new(data: &Dataset, facts: &TableFacts) -> Self {
        if data.model.is_some() || data.column_kind().is_noisy() {
            return Self::default();
        }
        let table = data.before_transforms();
        let mut groups = Vec::new();
        let mut cells = Vec::new();
        for plain in facts.plain_columns(&data.table) {
            for PlainValue { stored, count, example } in plain.groups() {
                let column = data.columns()[plain.column].clone();
                let in_file = table.store.row(example.0)[plain.column];
                let value = table.frame.shortest_value(in_file, plain.column);
                groups.push(PlainGroup { column, value, size: count });
                cells.push((plain.column, stored));
            }
        }
        Self { groups: groups.into(), cells }
    }
}
