//! Turns the counts of one file into a pipeline's inputs, as its [`Normalisation`] says.

use std::collections::HashMap;

use super::counts::Normalisation;
use super::steps::Pipeline;
use super::value_summary::ValueSummary;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::linalg::{Matrix, SparseRow};
use crate::read::{Block, ColumnType, Sheet};
use crate::table::FileRow;
use crate::text::{counted, quoted, short, some_of, thousands};
use crate::warning::{Warning, WarningKind};

/// Reads the counts in some of a file's columns, which may have been logged already.
pub struct CountColumns {
    /// Their positions in the file.
    pub positions: Vec<usize>,
    are_logged: bool,
}

impl CountColumns {
    /// `head` is of the same columns.
    pub fn new(positions: Vec<usize>, head: &ValueSummary) -> Self {
        Self { positions, are_logged: head.look_logged() }
    }

    /// The count that a stored value stands for, up to a factor that the whole cell shares.
    pub fn count(&self, stored: f64) -> f64 {
        if self.are_logged { stored.exp_m1() } else { stored }
    }

    /// The sum of a cell's counts, without any that are missing. The `names` are of all columns.
    pub fn sum(&self, cell: SparseRow<'_>, row: FileRow, names: &[String]) -> Result<f64> {
        let mut sum = 0.0;
        for (index, stored) in cell.iter() {
            if stored > 0.0 {
                sum += self.count(stored);
            } else if stored < 0.0 {
                let gene = quoted(&names[self.positions[index]]);
                return Err(Error::input(format!(
                    "{row}: column {gene}: {} is no count; if the file has raw counts too, data.key picks them, and data.counts = false searches the numbers as they are",
                    short(stored)
                )));
            }
        }
        if sum.is_finite() {
            Ok(sum)
        } else {
            Err(Error::input("the first rows hold logs of counts, but this one does not").at(row))
        }
    }

    pub fn warning(&self) -> Option<Warning> {
        let message = "the values look like logs of normalised counts, so the logs are undone before the counts are normalised; data.counts = false searches them as they are";
        self.are_logged.then(|| Warning::new(WarningKind::LoggedCounts, message))
    }
}

/// Makes a pipeline's inputs from the blocks of one file.
pub struct Normaliser {
    /// The genes of the library that the file has. They are read as sparse rows.
    pub library: CountColumns,
    /// For each of those, its position among the inputs, if it is one.
    input_of_gene: Vec<Option<usize>>,
    /// The inputs that are no genes, such as those of `data.given`. They are read as numbers.
    pub other_names: Vec<String>,
    input_of_other: Vec<usize>,
    /// A cell's inputs before any count is put in: 0, or the mean of a gene that the file lacks.
    blank: Vec<f64>,
    /// The stored total, less the share of the genes that the file lacks.
    total: f64,
    min_counts: f64,
    pub warnings: Vec<Warning>,
}

impl Normaliser {
    /// There is one if the pipeline is for counts. It is an error if the file lacks most of its genes.
    pub fn of(pipeline: &Pipeline, sheet: &Sheet) -> Result<Option<Self>> {
        pipeline.counts().map(|counts| Self::new(counts, pipeline.read_inputs(), sheet)).transpose()
    }

    fn new(counts: &Normalisation, inputs: &[String], sheet: &Sheet) -> Result<Self> {
        let may_be_gene = |column: usize| match sheet.types[column] {
            ColumnType::Matrix => true,
            ColumnType::Blank => false,
            _ => sheet.matrix.is_none(),
        };
        let in_library = |&column: &usize| counts.library.contains_key(&sheet.names[column]);
        let positions: Vec<usize> =
            (0..sheet.names.len()).filter(|&own| may_be_gene(own)).filter(in_library).collect();
        let index_of: HashMap<&String, usize> =
            positions.iter().map(|&column| &sheet.names[column]).zip(0..).collect();

        let mut input_of_gene = vec![None; positions.len()];
        let mut input_of_other = Vec::new();
        let mut blank = vec![0.0; inputs.len()];
        let mut absent = Vec::new();
        for (input, (name, gene)) in inputs.iter().zip(counts.genes_of(inputs)).enumerate() {
            match (gene, index_of.get(name)) {
                (None, _) => input_of_other.push(input),
                (Some(_), Some(&index)) => input_of_gene[index] = Some(input),
                (Some(gene), None) => {
                    blank[input] = gene.mean;
                    absent.push(name);
                }
            }
        }
        let mut warnings = Vec::from_iter(absence_warning(&absent, counts.genes.len(), sheet)?);
        let absent_genes = counts.library.iter().filter(|(name, _)| !index_of.contains_key(name));
        let absent_share: f64 = absent_genes.map(|(_, &share)| f64::from(share)).sum();
        let head = ValueSummary::of_head(sheet, &positions)?;
        let library = CountColumns::new(positions, &head);
        warnings.extend(library.warning());
        Ok(Self {
            library,
            input_of_gene,
            other_names: input_of_other.iter().map(|&input| inputs[input].clone()).collect(),
            input_of_other,
            blank,
            total: counts.total * (1.0 - absent_share).max(0.0),
            min_counts: counts.min_counts,
            warnings,
        })
    }

    /// Replaces the blocks' numbers by the inputs, and returns how many of their cells had too few
    /// counts to keep any. The inputs are not clipped yet.
    pub fn apply(&self, blocks: &mut [Block], sheet: &Sheet, exec: &Exec) -> Result<usize> {
        let names = &sheet.names;
        let left_out = exec.silent().map(blocks, |block| self.apply_to_block(block, names))?;
        Ok(left_out.into_iter().sum())
    }

    fn apply_to_block(&self, block: &mut Block, names: &[String]) -> Result<usize> {
        let cells = std::mem::take(&mut block.sparse);
        let mut inputs = Matrix::with_capacity(cells.len(), self.blank.len());
        let indices: Vec<usize> = block.numeric_indices().collect();
        for (own, (cell, index)) in cells.iter().zip(indices).enumerate() {
            let sum = self.library.sum(cell, block.file_rows[index], names)?;
            if !has_enough(sum, self.min_counts) {
                block.has_numbers[index] = false;
                continue;
            }
            inputs.push(&self.blank);
            let row = inputs.row_mut(inputs.len() - 1);
            let factor = self.total / sum;
            for (gene, stored) in cell.iter() {
                if let Some(input) = self.input_of_gene[gene] {
                    row[input] = (factor * self.library.count(stored)).ln_1p();
                }
            }
            for (&input, &number) in self.input_of_other.iter().zip(block.numbers.row(own)) {
                row[input] = number;
            }
        }
        block.numbers = inputs;
        Ok(cells.len() - block.numbers.len())
    }
}

/// Whether a cell with this sum of counts is kept. An empty one cannot be normalised.
pub fn has_enough(sum: f64, min_counts: f64) -> bool {
    sum > 0.0 && sum >= min_counts
}

fn absence_warning(absent: &[&String], searched: usize, sheet: &Sheet) -> Result<Option<Warning>> {
    let lack = format!(
        "it lacks {} of the {} of the result: {}",
        thousands(absent.len()),
        counted(searched, "gene"),
        some_of(absent)
    );
    if 2 * absent.len() > searched {
        return Err(Error::input(format!(
            "{lack}. Read as {}, it has {}; both must name genes alike, by symbol or by id",
            sheet.form,
            some_of(&sheet.names)
        )));
    }
    let message = format!("{lack}; each is taken to be at its mean");
    Ok((!absent.is_empty()).then(|| Warning::new(WarningKind::MissingGenes, message)))
}
