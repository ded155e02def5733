//! Fits the transforms that a preset asks for, and the imputer that stands among them. Each is
//! fitted to the rows as the earlier ones leave them.

use std::collections::BTreeMap;

use super::batches::{BatchCentres, BatchSums, SMALLEST_BATCH};
use super::collect::BlockSink;
use super::fit_gaussian::fit_gaussian;
use super::fit_regression::{Regression, fit_regression};
use super::imputer::Imputer;
use super::ranks::fit_ranks;
use super::raw_rows::Passes;
use super::roles::matching;
use super::settings::{DataSettings, Dig, DigAction, MASS_COFACTOR, TransformKind};
use super::steps::Pipeline;
use super::transform::{Operation, Transform, select};
use crate::error::{Error, Result};
use crate::text::{counted, quoted, some_of, thousands};
use crate::warning::{Warning, WarningKind};

/// How often the batches' centres and the imputer are fitted to each other. Each round cuts what is
/// left of a batch effect to the share of the cells that are missing.
const CENTRING_ROUNDS: usize = 4;

/// Adds the transforms to `pipeline`, and returns the warnings about them. If it has an imputer,
/// that is replaced by one for the transformed rows. `given` are the inputs that `data.given` stands for.
pub fn fit_transforms(
    pipeline: &mut Pipeline,
    passes: &Passes<'_>,
    given: &[String],
    settings: &DataSettings,
) -> Result<Vec<Warning>> {
    if pipeline.imputer().is_some() {
        pipeline.set_imputer(Imputer::UNFITTED);
    }
    let mut fitter = Fitter { pipeline, passes, warnings: Vec::new() };
    fitter.add_column_transform(settings).map_err(|error| error.at("data.transform"))?;
    fitter.refit_imputer()?;
    if !settings.adjust.is_empty() {
        fitter.add_adjustment(&settings.adjust).map_err(|error| error.at("data.adjust"))?;
    }
    if !given.is_empty() {
        fitter.add_regression(given).map_err(|error| error.at("data.given"))?;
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

    /// Fits the imputer, if there is one, to the rows as the transforms so far leave them.
    fn refit_imputer(&mut self) -> Result<()> {
        if self.pipeline.imputer().is_some() {
            let model = fit_gaussian(self.pipeline, self.passes)?;
            self.pipeline.set_imputer(Imputer::Conditional(model));
        }
        Ok(())
    }

    /// Follows `data.transform`.
    fn add_column_transform(&mut self, settings: &DataSettings) -> Result<()> {
        let names = self.pipeline.read_inputs();
        let mut positions = Vec::new();
        for pattern in &settings.transform_columns {
            let fitting = matching(pattern, names);
            if fitting.is_empty() && !names.is_empty() {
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
            TransformKind::Asinh => {
                Operation::Asinh { cofactor: settings.cofactor.or(MASS_COFACTOR) }
            }
            TransformKind::Rank => {
                let (transform, warning) = fit_ranks(self.pipeline, self.passes, &positions)?;
                self.warnings.extend(warning);
                return self.pipeline.push(transform);
            }
        };
        let columns = positions.iter().map(|&position| names[position].clone()).collect();
        self.pipeline.push(Transform { operation, columns })
    }

    /// The mean of every column in each batch, as the steps so far leave the rows.
    fn batch_means(&self, by: &str) -> Result<BatchCentres> {
        let positions = Vec::from_iter(0..self.pipeline.inputs().len());
        let mut sums = BatchSums::default();
        self.for_each_block(&mut |block| {
            sums.add(&block, by, &positions);
            Ok(())
        })?;
        Ok(sums.into_centres())
    }

    /// Adds the step that subtracts the batches' centres.
    ///
    /// If values are filled in, the centres are the means of the filled rows, since the means of
    /// each column's own cells would break sums. But the first imputer knows nothing of the batches,
    /// so the two are fitted in turn.
    fn subtract_centres(
        &mut self,
        by: &str,
        mut centres: BTreeMap<String, Vec<f64>>,
    ) -> Result<()> {
        let uncentred = self.pipeline.clone();
        let rounds = if uncentred.imputer().is_some() { CENTRING_ROUNDS } else { 1 };
        for round in 0..rounds {
            if round > 0 {
                for (batch, remainders) in self.batch_means(by)?.centres {
                    let centre = centres.get_mut(&batch).into_iter().flatten();
                    for (centre, remainder) in centre.zip(remainders) {
                        *centre += remainder;
                    }
                }
            }
            let operation = Operation::Adjust { by: by.into(), centres: centres.clone() };
            self.pipeline.clone_from(&uncentred);
            self.pipeline.push(Transform { operation, columns: uncentred.inputs().to_vec() })?;
            self.refit_imputer()?;
        }
        Ok(())
    }

    /// Follows `data.adjust`.
    fn add_adjustment(&mut self, by: &str) -> Result<()> {
        let BatchCentres { centres, too_small, rows } = self.batch_means(by)?;
        self.subtract_centres(by, centres)?;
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

    /// Follows `data.given`.
    fn add_regression(&mut self, given: &[String]) -> Result<()> {
        let Regression { transform, explained } =
            fit_regression(self.pipeline, self.passes, given)?;
        self.pipeline.push(transform)?;
        if explained.is_empty() {
            return Ok(());
        }
        let message = format!(
            "the given columns explain all of {}, so nothing of them is searched",
            some_of(&explained)
        );
        self.warnings.push(Warning::new(WarningKind::CollinearColumns, message));
        self.pipeline.push(Transform { operation: Operation::Drop, columns: explained })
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
