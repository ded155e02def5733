//! Fits the transforms that a preset asks for. Each is fitted to the rows as the earlier ones leave
//! them.

use super::batches::{BatchCentres, BatchSums, SMALLEST_BATCH};
use super::collect::BlockSink;
use super::raw_rows::Passes;
use super::roles::matching;
use super::settings::{DataSettings, Dig, DigAction, TransformKind};
use super::steps::Pipeline;
use super::transform::{Operation, Transform, select};
use crate::error::{Error, Result};
use crate::measures::{normal_below, normal_quantile};
use crate::text::{counted, quoted, some_of, thousands};
use crate::warning::{Warning, WarningKind};

/// Adds the transforms to `pipeline`, and returns the warnings about them.
pub fn fit_transforms(
    pipeline: &mut Pipeline,
    passes: &Passes<'_>,
    settings: &DataSettings,
) -> Result<Vec<Warning>> {
    let mut fitter = Fitter { pipeline, passes, warnings: Vec::new() };
    fitter.add_column_transform(settings).map_err(|error| error.at("data.transform"))?;
    if !settings.adjust.is_empty() {
        fitter.add_adjustment(&settings.adjust).map_err(|error| error.at("data.adjust"))?;
    }
    for dig in &settings.dig {
        fitter.add_dig(dig).map_err(|error| error.at("data.dig"))?;
    }
    Ok(fitter.warnings)
}

struct Fitter<'a> {
    pipeline: &'a mut Pipeline,
    passes: &'a Passes<'a>,
    warnings: Vec<Warning>,
}

impl Fitter<'_> {
    /// A pass over the rows as the transforms so far leave them.
    fn for_each_block(&self, visit: BlockSink<'_>) -> Result<()> {
        self.passes.for_each(&|block| self.pipeline.apply_steps(block), visit)
    }

    /// How many rows the transforms so far keep.
    fn count_rows(&self) -> Result<usize> {
        let mut rows = 0;
        self.for_each_block(&mut |block| {
            rows += block.numbers.len();
            Ok(())
        })?;
        Ok(rows)
    }

    /// Follows `data.transform`.
    fn add_column_transform(&mut self, settings: &DataSettings) -> Result<()> {
        let names = self.pipeline.inputs();
        let mut positions = Vec::new();
        for pattern in &settings.transform_columns {
            let fitting = matching(pattern, names);
            if fitting.is_empty() {
                let pattern = quoted(pattern);
                return Err(Error::input(format!("no column that is searched fits {pattern}")));
            }
            positions.extend(fitting);
        }
        positions.sort_unstable();
        positions.dedup();
        if positions.is_empty() {
            return Ok(());
        }
        let operation = match settings.transform {
            TransformKind::None => return Ok(()),
            TransformKind::Log => Operation::Log,
            TransformKind::Log1p => Operation::Log1p,
            TransformKind::Asinh => Operation::Asinh { cofactor: settings.cofactor },
            TransformKind::Rank => {
                let prepare = |block| self.pipeline.apply_steps(block);
                let knots = self.passes.summarise_columns(&prepare, &positions, normal_scores)?;
                let (values, scores) = knots.into_iter().unzip();
                Operation::Rank { values, scores }
            }
        };
        let columns = positions.iter().map(|&position| names[position].clone()).collect();
        self.pipeline.push(Transform { operation, columns })
    }

    /// Follows `data.adjust`.
    fn add_adjustment(&mut self, by: &str) -> Result<()> {
        let columns = self.pipeline.inputs().to_vec();
        let positions = self.pipeline.positions_of(&columns)?;
        let mut sums = BatchSums::default();
        let mut rows = 0;
        self.for_each_block(&mut |block| {
            sums.add(&block, by, &positions);
            rows += block.numbers.len();
            Ok(())
        })?;
        let BatchCentres { centres, too_small } = sums.into_centres();
        let operation = Operation::Adjust { by: by.into(), centres };
        self.pipeline.push(Transform { operation, columns })?;
        if too_small.is_empty() {
            return Ok(());
        }

        let kept = self.count_rows()?;
        let message = format!(
            "batches of fewer than {SMALLEST_BATCH} rows cannot be centred, which leaves out {} of {}: {}",
            thousands(rows - kept),
            counted(rows, "row"),
            some_of(&too_small)
        );
        if 2 * kept < rows {
            let by = quoted(by);
            return Err(Error::input(format!("column {by} does not name batches; {message}")));
        }
        self.warnings.push(Warning::new(WarningKind::SmallBatch, message));
        Ok(())
    }

    /// Follows one entry of `data.dig`.
    fn add_dig(&mut self, dig: &Dig) -> Result<()> {
        let direction = dig.direction.clone();
        let operation = match dig.action {
            DigAction::Within => Operation::Keep { members: true, direction },
            DigAction::Without => Operation::Keep { members: false, direction },
            DigAction::Remove => {
                Operation::Remove { loadings: self.loadings(dig)?, score: direction.score }
            }
            DigAction::Drop => Operation::Drop,
        };
        self.pipeline.push(Transform { operation, columns: dig.columns.clone() })?;
        let mut message = format!("searching {}", dig.words());
        if matches!(dig.action, DigAction::Within | DigAction::Without) {
            let rows = counted(self.count_rows()?, "row");
            message += &format!(": {rows}, whose cut edge can itself look like a finding");
        }
        self.warnings.push(Warning::new(WarningKind::Dug, message));
        Ok(())
    }

    /// Each column's regression on the dig's score, so that what is left does not correlate with it.
    fn loadings(&self, dig: &Dig) -> Result<Vec<f64>> {
        let positions = self.pipeline.positions_of(&dig.columns)?;
        let mut scores = Vec::new();
        let mut selected = Vec::new();
        self.for_each_block(&mut |block| {
            for row in block.numbers.iter() {
                scores.push(dig.direction.score.of(select(row, &positions, &mut selected)));
            }
            Ok(())
        })?;
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        let squares = scores.iter().map(|y| (y - mean).powi(2)).sum::<f64>().max(f64::MIN_POSITIVE);

        // Values are taken about the first row, so that a column like 1e9 ± 1 keeps its digits.
        let mut first_row = None;
        let mut scores = scores.into_iter();
        let mut loadings = vec![0.0; positions.len()];
        self.for_each_block(&mut |block| {
            for (row, score) in block.numbers.iter().zip(&mut scores) {
                let first_row = first_row.get_or_insert_with(|| row.to_vec());
                for (loading, &j) in loadings.iter_mut().zip(&positions) {
                    *loading += (row[j] - first_row[j]) * (score - mean) / squares;
                }
            }
            Ok(())
        })?;
        Ok(loadings)
    }
}

/// The knots of the rank transform: some of a column's values, each with the Gaussian quantile of
/// its rank. They are evenly spaced in that score, so the tails are drawn as finely as the middle.
fn normal_scores(mut column: Vec<f64>) -> (Vec<f64>, Vec<f64>) {
    /// A line through this many knots is smooth, and keeps `result.json` small.
    const KNOTS: usize = 200;
    if column.is_empty() {
        // No row is left to search, which is reported once the table is made.
        return (vec![0.0], vec![0.0]);
    }
    column.sort_unstable_by(f64::total_cmp);
    let len = column.len() as f64;
    let highest_score = -normal_quantile(0.5 / len);
    let value_at = |knot: usize| {
        let score = highest_score * (2.0 * knot as f64 / KNOTS as f64 - 1.0);
        column[((normal_below(score) * len) as usize).min(column.len() - 1)]
    };
    let mut values: Vec<_> = (0..=KNOTS).map(value_at).collect();
    values.dedup();
    let mid_rank = |x: &f64| {
        (column.partition_point(|y| y < x) + column.partition_point(|y| y <= x)) as f64 / 2.0
    };
    let scores = values.iter().map(|x| normal_quantile(mid_rank(x) / len)).collect();
    (values, scores)
}
