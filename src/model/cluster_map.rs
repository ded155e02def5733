//! A trained map from a row to its cluster, stored in full in `result.json`.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::direction::LinearScore;
use super::table_scorer::TableScorer;
use crate::linalg::Matrix;
use crate::network::{ForwardPass, Layer, highest};
use crate::table::{Table, TableRow};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterMap {
    pub input: MapInput,
    pub layers: Vec<Layer>,
    /// For each cluster, which output of the last layer is its own. A row belongs to the cluster
    /// whose output is highest.
    pub outputs: Vec<usize>,
}

/// What the first layer is given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MapInput {
    Scores(Vec<LinearScore>),
    Pixels(Pixels),
}

/// (value − background) · factor
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pixels {
    pub background: f64,
    pub factor: f64,
}

impl Pixels {
    pub fn of(self, table: &Table, rows: impl Iterator<Item = usize>) -> Matrix {
        let mut values = Vec::new();
        for row in rows {
            let cells = table.row(TableRow(row)).into_iter();
            values.extend(cells.map(|x| ((x - self.background) * self.factor) as f32));
        }
        Matrix::new(values, table.dims())
    }
}

impl ClusterMap {
    /// Whether the sizes of its layers fit together, and fit rows of this many columns.
    pub fn accepts(&self, columns: usize) -> bool {
        let inputs = match &self.input {
            MapInput::Pixels(_) => Some(columns),
            MapInput::Scores(scores) => {
                scores.iter().all(|score| score.weights.len() == columns).then_some(scores.len())
            }
        };
        let through = |first| self.layers.iter().try_fold(first, |len, layer| layer.outputs(len));
        let last = inputs.filter(|&len| len > 0).and_then(through);
        last.zip(self.outputs.iter().max()).is_some_and(|(len, &output)| output < len)
    }

    /// The cluster of each row in `range`.
    pub fn clusters(&self, table: &Table, range: Range<usize>) -> Vec<u32> {
        let input = match &self.input {
            MapInput::Pixels(pixels) => pixels.of(table, range),
            MapInput::Scores(scores) => {
                let block = TableScorer::new(scores, table).block(range);
                let values = block.row_iter().flat_map(|row| row.iter().map(|&y| y as f32));
                Matrix::new(values.collect(), scores.len())
            }
        };
        let pass = ForwardPass::new(&self.layers, &input);
        let own = pass.output().iter().flat_map(|row| self.outputs.iter().map(|&k| row[k]));
        highest(&Matrix::new(own.collect(), self.outputs.len())).collect()
    }
}
