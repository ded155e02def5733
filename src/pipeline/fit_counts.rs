//! Decides whether a file holds counts, and which of its thousands of columns are searched.
//!
//! That takes a pass over the file of its own, in which the rows stay sparse.

use std::sync::Arc;

use super::counts::{Gene, Normalisation};
use super::normaliser::{CountColumns, has_enough};
use super::roles::Roles;
use super::settings::{DataSettings, TransformKind};
use super::steps::Pipeline;
use super::value_summary::ValueSummary;
use super::variable_genes::{Moments, normalised_dispersions};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::linalg::SparseRow;
use crate::measures::ranking;
use crate::read::{self, Block, MatrixKind, Selection, Sheet};
use crate::text::{counted, thousands};
use crate::warning::{Warning, WarningKind};

// These three are the choices of scanpy's and Seurat's tutorials, so that our numbers are the ones
// that users know.
const TOTAL: f64 = 1e4;
/// A gene is searched only if this many cells express it.
const FEWEST_CELLS: usize = 3;
/// A gene's inputs are clipped at this many standard deviations above their mean.
const CLIP_SDS: f64 = 10.0;

/// Droplets with no cell in them have about this many counts at most, and cells have hundreds.
const FEW_COUNTS: f64 = 20.0;
/// A smaller panel of genes may have that few counts in real cells.
const FEWEST_GENES_OF_DROPLETS: usize = 5000;

/// How a file's columns were narrowed down.
#[derive(Default)]
pub struct ColumnChoice {
    pub counts: Option<Arc<Normalisation>>,
    pub warnings: Vec<Warning>,
}

/// Of counts, and of any wide matrix that is mostly zeros, only the most variable columns are
/// searched. The others lose their `roles`, and are neither searched nor carried. A `stored`
/// pipeline has made the choice already.
pub fn choose_columns(
    sheet: &Sheet,
    roles: &mut Roles,
    settings: &DataSettings,
    stored: Option<&Pipeline>,
    exec: &Exec,
) -> Result<ColumnChoice> {
    let candidates = roles.searched_genes(sheet);
    if candidates.is_empty() || (sheet.matrix.is_none() && settings.counts.given() != Some(true)) {
        return Ok(ColumnChoice::default());
    }
    if let Some(stored) = stored {
        // The caller gives the stored inputs their roles.
        roles.search_only(&[], &candidates);
        return Ok(ColumnChoice { counts: stored.counts().cloned(), warnings: Vec::new() });
    }
    let library = roles.library(sheet);
    let head = ValueSummary::of_head(sheet, &library)?;
    let exec = exec.doing("measuring the columns");
    let (chosen, choice) = if settings.counts.or(holds_counts(sheet, &head, settings)) {
        fit_counts(sheet, &CountColumns::new(library, &head), &candidates, settings, &exec)?
    } else if head.are_mostly_zero() && candidates.len() > settings.genes {
        by_variance(sheet, &candidates, settings, &exec)?
    } else {
        return Ok(ColumnChoice::default());
    };
    roles.search_only(&chosen, &candidates);
    Ok(choice)
}

/// The rule of `data.counts = "auto"`, for a format that holds a matrix.
fn holds_counts(sheet: &Sheet, head: &ValueSummary, settings: &DataSettings) -> bool {
    match sheet.matrix {
        // Whoever names a transform wants it to act on the file's own numbers.
        _ if settings.transform != TransformKind::None => false,
        // Counts that were corrected, normalised or logged have fractions, but keep their zeros.
        Some(MatrixKind::Genes) => {
            head.are_counts() || (!head.has_negatives() && head.are_mostly_zero())
        }
        // A matrix of zeros and ones is one of flags.
        Some(MatrixKind::Unknown) => {
            head.are_counts() && head.are_mostly_zero() && head.largest() > 1.0
        }
        Some(MatrixKind::Coordinates) | None => false,
    }
}

/// Sums over the rows, for one column.
#[derive(Clone, Copy, Default)]
struct Sums {
    sum: f64,
    squares: f64,
}

impl Sums {
    fn add(&mut self, value: f64) {
        self.sum += value;
        self.squares += value * value;
    }

    fn moments(self, rows: usize) -> Moments {
        Moments::of_sums(self.sum, self.squares, rows)
    }
}

#[derive(Clone, Copy, Default)]
struct GeneSums {
    normalised: Sums,
    logs: Sums,
    /// How many cells express it.
    cells: usize,
}

/// The normalised counts of a block's cells, each with its gene and its log.
#[derive(Default)]
struct NormalisedBlock {
    values: Vec<(usize, f64, f64)>,
    cells: usize,
    shallow_cells: usize,
}

/// Returns the positions of the chosen genes too.
fn fit_counts(
    sheet: &Sheet,
    library: &CountColumns,
    candidates: &[usize],
    settings: &DataSettings,
    exec: &Exec,
) -> Result<(Vec<usize>, ColumnChoice)> {
    let min_counts = settings.min_counts as f64;
    let mut sums = vec![GeneSums::default(); library.positions.len()];
    let mut cells = 0;
    let mut shallow_cells = 0;
    let names = &sheet.names;
    for_each_sparse_batch(sheet, &library.positions, settings, exec, &mut |blocks| {
        let normalise = |block: Block| normalised(&block, library, min_counts, names);
        for block in exec.silent().map(blocks, normalise)? {
            cells += block.cells;
            shallow_cells += block.shallow_cells;
            for (gene, value, log) in block.values {
                sums[gene].normalised.add(value);
                sums[gene].logs.add(log);
                sums[gene].cells += 1;
            }
        }
        Ok(())
    })?;

    let is_eligible = |&gene: &usize| {
        sums[gene].cells >= FEWEST_CELLS
            && candidates.binary_search(&library.positions[gene]).is_ok()
    };
    let eligible: Vec<usize> = (0..sums.len()).filter(is_eligible).collect();
    if eligible.is_empty() {
        return Err(Error::input(format!(
            "no gene has counts in {FEWEST_CELLS} cells, among the {} that pass data.where and data.min_counts",
            counted(cells, "cell")
        )));
    }
    let moments: Vec<_> =
        eligible.iter().map(|&gene| sums[gene].normalised.moments(cells)).collect();
    let chosen = highest(&eligible, &normalised_dispersions(&moments), settings.genes);

    let name = |gene: usize| sheet.names[library.positions[gene]].clone();
    let searched_gene = |&gene: &usize| {
        let Moments { mean, variance } = sums[gene].logs.moments(cells);
        Gene { name: name(gene), mean, sd: variance.sqrt() }
    };
    let share = |gene: usize| (sums[gene].normalised.moments(cells).mean / TOTAL) as f32;
    let counts = Normalisation {
        total: TOTAL,
        min_counts,
        clip: CLIP_SDS,
        genes: chosen.iter().map(searched_gene).collect(),
        library: (0..sums.len()).map(|gene| (name(gene), share(gene))).collect(),
    };
    let warnings = droplets_warning(shallow_cells, cells, sums.len()).into_iter().collect();
    let positions = chosen.iter().map(|&gene| library.positions[gene]).collect();
    Ok((positions, ColumnChoice { counts: Some(counts.into()), warnings }))
}

fn normalised(
    block: &Block,
    library: &CountColumns,
    min_counts: f64,
    names: &[String],
) -> Result<NormalisedBlock> {
    let mut normalised = NormalisedBlock::default();
    normalised.values.reserve(block.sparse.values().len());
    for (cell, row) in block.sparse.iter().zip(block.numeric_file_rows()) {
        let sum = library.sum(cell, row, names)?;
        if !has_enough(sum, min_counts) {
            continue;
        }
        normalised.cells += 1;
        normalised.shallow_cells += usize::from(sum < FEW_COUNTS);
        for (gene, stored) in present(cell) {
            let value = TOTAL / sum * library.count(stored);
            normalised.values.push((gene, value, value.ln_1p()));
        }
    }
    Ok(normalised)
}

fn droplets_warning(shallow_cells: usize, cells: usize, genes: usize) -> Option<Warning> {
    let message = format!(
        "{} of {} have under {FEW_COUNTS} counts, as empty droplets do; read the filtered matrix, or add --set data.min_counts=500",
        thousands(shallow_cells),
        counted(cells, "cell")
    );
    let are_many = 10 * shallow_cells > cells && genes >= FEWEST_GENES_OF_DROPLETS;
    are_many.then(|| Warning::new(WarningKind::EmptyDroplets, message))
}

/// Chooses the columns of largest variance, in a matrix that holds no counts.
fn by_variance(
    sheet: &Sheet,
    candidates: &[usize],
    settings: &DataSettings,
    exec: &Exec,
) -> Result<(Vec<usize>, ColumnChoice)> {
    let mut sums = vec![Sums::default(); candidates.len()];
    let mut rows = 0;
    for_each_sparse_batch(sheet, candidates, settings, exec, &mut |blocks| {
        for row in blocks.iter().flat_map(|block| block.sparse.iter()) {
            rows += 1;
            present(row).for_each(|(column, value)| sums[column].add(value));
        }
        Ok(())
    })?;
    let variances: Vec<f64> = sums.iter().map(|own| own.moments(rows).variance).collect();
    let message = format!(
        "of the sparse matrix's {}, the {} of largest variance are searched; data.genes sets this",
        counted(candidates.len(), "column"),
        thousands(settings.genes)
    );
    let warnings = vec![Warning::new(WarningKind::VariableColumns, message)];
    Ok((highest(candidates, &variances, settings.genes), ColumnChoice { counts: None, warnings }))
}

/// The cells of a row that are not missing.
fn present(row: SparseRow<'_>) -> impl Iterator<Item = (usize, f64)> {
    row.iter().filter(|(_, value)| !value.is_nan())
}

/// The `count` items with the highest scores, in their own order.
fn highest(items: &[usize], scores: &[f64], count: usize) -> Vec<usize> {
    let mut chosen: Vec<_> =
        ranking(scores).into_iter().take(count).map(|own| items[own]).collect();
    chosen.sort_unstable();
    chosen
}

/// Reads these columns of the rows that pass `data.where`.
fn for_each_sparse_batch(
    sheet: &Sheet,
    columns: &[usize],
    settings: &DataSettings,
    exec: &Exec,
    visit: &mut dyn FnMut(Vec<Block>) -> Result<()>,
) -> Result<()> {
    let selection = Selection {
        numeric: &[],
        booleans: &[],
        sparse: columns,
        text: &[],
        conditions: &settings.conditions,
        missing_words: &settings.reading.missing_words,
        may_exclude: true,
    };
    read::for_each_batch(sheet, &selection, exec, visit).map(drop)
}
