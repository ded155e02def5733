//! What a result stores about a table of counts.
//!
//! A cell's counts are divided by their sum over the library of genes, multiplied by a fixed total,
//! and logged: x = ln(1 + total · count / sum). Only the most variable genes are inputs.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Normalisation {
    /// Each cell's counts are scaled to this sum.
    pub total: f64,
    /// A cell with a smaller sum is left out.
    pub min_counts: f64,
    /// A gene's inputs are clipped at this many standard deviations above their mean.
    pub clip: f64,
    /// The genes that are inputs.
    pub genes: Vec<Gene>,
    /// All genes that make up a cell's sum, each with its mean share of that sum.
    pub library: BTreeMap<String, f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gene {
    pub name: String,
    /// The mean and the standard deviation of its inputs, before they are clipped. The mean stands
    /// in if a file lacks the gene.
    pub mean: f64,
    pub sd: f64,
}

impl Normalisation {
    /// For each of these columns, the gene that it is, if it is one.
    pub fn genes_of(&self, columns: &[String]) -> Vec<Option<&Gene>> {
        let by_name: HashMap<_, _> = self.genes.iter().map(|gene| (&gene.name, gene)).collect();
        columns.iter().map(|name| by_name.get(name).copied()).collect()
    }

    /// The value at which each of these inputs is clipped.
    pub(super) fn caps(&self, inputs: &[String]) -> Vec<f64> {
        let cap = |gene: &Gene| gene.mean + self.clip * gene.sd;
        self.genes_of(inputs).into_iter().map(|gene| gene.map_or(f64::INFINITY, cap)).collect()
    }
}
