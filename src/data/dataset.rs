//! Everything that is known about the data of a run.

use std::sync::Arc;

use super::labels::Labels;
use crate::pipeline::{
    CarriedColumn, CarriedColumns, Expression, FilledCells, InputSummary, Pipeline,
};
use crate::read::FileStamp;
use crate::synthetic::PlantedModel;
use crate::table::{ColumnKind, Table, TableRow};
use crate::warning::Warning;

/// Of all this, a method is given only the table and the examples.
pub struct Dataset {
    pub table: Table,
    /// The same rows and columns before the transforms, if those change any value.
    pub untransformed: Option<Table>,
    /// If the file holds counts, what they were before they were clipped.
    pub expression: Option<Expression>,
    /// The cells of the table that were missing.
    pub filled: FilledCells,
    /// How many means and effects `data.adjust` and `data.given` fitted for each row, or else 0.
    pub fitted_means_per_row: f64,
    /// How the table was made from the file, so that other rows can go the same way.
    pub pipeline: Arc<Pipeline>,
    pub summary: InputSummary,
    pub carried: CarriedColumns,
    pub labels: Option<Labels>,
    pub holdout: Option<Holdout>,
    /// The rows that `data.like` names.
    pub examples: Vec<TableRow>,
    pub streamed: Option<StreamedFile>,
    /// The model that the rows follow, if they are synthetic and were not dug into.
    pub model: Option<Arc<PlantedModel>>,
    pub warnings: Vec<Warning>,
    /// Identifies what was read, before `data.classes` and `data.sample` chose among it.
    pub hash: String,
}

/// Labelled rows that are not searched, to measure the information gain on.
pub struct Holdout {
    pub table: Table,
    pub labels: Vec<u32>,
}

/// A file that does not fit the memory. The table is a sample of it, and the file is read again to
/// score every row.
pub struct StreamedFile {
    /// The `data.memory_gb` that gives this sample again.
    pub gigabytes: f64,
    pub stamp: FileStamp,
}

impl Dataset {
    /// The names of the table's columns.
    pub fn columns(&self) -> &[String] {
        self.pipeline.outputs()
    }

    /// The column of texts, if the rows are their embeddings.
    pub fn texts(&self) -> Option<&CarriedColumn> {
        self.carried.named(self.summary.embedding.as_ref()?.text.as_ref()?)
    }

    pub fn is_texts(&self, column: &CarriedColumn) -> bool {
        self.texts().is_some_and(|texts| texts.name == column.name)
    }

    pub fn column_kind(&self) -> ColumnKind {
        if self.summary.image.is_some() {
            ColumnKind::Pixels
        } else if self.pipeline.counts().is_some() {
            ColumnKind::Genes
        } else if self.summary.embedding.is_some() {
            ColumnKind::Coordinates
        } else {
            ColumnKind::Measurements
        }
    }

    /// Of counts, each gene's standard deviation before it was clipped. Other tables have none.
    pub fn unclipped_sds(&self) -> Vec<Option<f64>> {
        let genes = self.pipeline.counts().into_iter().flat_map(|own| own.genes_of(self.columns()));
        genes.map(|gene| gene.map(|gene| gene.sd)).collect()
    }

    /// The table before the transforms. If there are any, a cell that was missing holds its column's
    /// median here.
    pub fn before_transforms(&self) -> &Table {
        self.untransformed.as_ref().unwrap_or(&self.table)
    }

    /// Whether a cell of the table was missing, and holds a value that was filled in.
    pub fn is_filled(&self, row: TableRow, column: usize) -> bool {
        self.filled.contains(self.table.file_row(row), column)
    }

    /// How many dimensions the centred rows can span: their number, less one for their mean or for
    /// each batch's mean, and one for each given effect. If only some of the centred rows are
    /// searched, they bear their share.
    pub fn degrees_of_freedom(&self) -> usize {
        let means = (self.fitted_means_per_row * self.table.len() as f64).round() as usize;
        self.table.len().saturating_sub(means.max(1)).max(1)
    }

    /// What `data.like` would call a row.
    pub fn name_of(&self, row: TableRow) -> String {
        self.carried.name_of(self.table.file_row(row))
    }

    /// Leaves the memory to the prepared rows, if the table is large. A search reads the table
    /// itself only to score and explain.
    pub fn spill_if_large(&mut self) {
        self.table.spill_if_large();
        if let Some(table) = &mut self.untransformed {
            table.spill_if_large();
        }
    }
}
