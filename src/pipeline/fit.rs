//! Learns a pipeline from the rows that are to be searched, and takes those rows through it.

use faer::MatRef;

use super::advice::Adviser;
use super::batches::batch_name;
use super::carried::CarriedColumns;
use super::cofactor::with_cofactor;
use super::collect::collect_table;
use super::examples::{ExampleFinder, Examples};
use super::expression::Expression;
use super::filled_cells::FilledCells;
use super::fit_gaussian::fit_gaussian;
use super::fit_transforms::fit_transforms;
use super::imputer::{Imputer, count_missing};
use super::missing::MissingCounts;
use super::raw_rows::{Passes, RawRows};
use super::scan::{ReadPlan, Scan};
use super::settings::DataSettings;
use super::steps::Pipeline;
use super::summary::InputSummary;
use super::transform::{Operation, Transform};
use crate::error::{Error, Result};
use crate::exec::{Exec, blocks};
use crate::linalg::{Matrix, block_len, ensure_room};
use crate::measures::median;
use crate::read::{self, Block, Sheet};
use crate::table::Table;
use crate::warning::Warning;

/// A pipeline, with the rows that it was fitted to and all else that was learnt on the way.
pub struct Fitted {
    pub pipeline: Pipeline,
    /// The rows that came out of the pipeline.
    pub table: Table,
    /// The same rows and columns before the transforms, if those change any value.
    pub untransformed: Option<Table>,
    /// If the file holds counts, what they were before they were clipped.
    pub expression: Option<Expression>,
    /// The cells of `table` that were missing.
    pub filled: FilledCells,
    /// How many means and effects `data.adjust` and `data.given` fitted for each row, or else 0.
    pub fitted_means_per_row: f64,
    pub carried: CarriedColumns,
    pub examples: Examples,
    /// If the file did not fit the memory and only a sample is held, the limit that was in force.
    /// A preset that sets `data.memory_gb` to it draws the same sample.
    pub sample_gigabytes: Option<f64>,
    pub summary: InputSummary,
    pub warnings: Vec<Warning>,
}

/// Fits a pipeline to a file. If a `stored` one is given, nothing is learnt anew: the rows go
/// through that one, and so come out as they did in the run that stored it.
pub fn fit(
    sheet: &Sheet,
    settings: &DataSettings,
    stored: Option<&Pipeline>,
    exec: &Exec,
) -> Result<Fitted> {
    let mut plan = ReadPlan::new(sheet, settings, stored, exec)?;
    let needs_raw_rows = stored.is_some() || settings.has_transforms() || plan.expects_imputer;
    if !needs_raw_rows && let Some(fitted) = fit_while_reading(&mut plan, settings, exec)? {
        return Ok(fitted);
    }
    let (raw, scan) = read_raw_rows(&mut plan, exec)?;
    fit_to_raw_rows(&raw, &plan, scan, settings, stored, exec)
}

/// Most files have nothing to learn from all of their rows. Their blocks go through the pipeline as
/// they are read, which spares a copy in f64. Returns `None` if the file proves to need that copy,
/// because values must be filled in.
fn fit_while_reading(
    plan: &mut ReadPlan<'_>,
    settings: &DataSettings,
    exec: &Exec,
) -> Result<Option<Fitted>> {
    loop {
        let pipeline = plan.pipeline();
        let (table, scan) = collect_table(&pipeline, plan.expected_rows(), |sink| {
            plan.scan(exec, &mut |block| sink(pipeline.apply(block)?))
        })?;
        let Some(scan) = scan else { continue };
        if scan.missing.should_impute(settings.missing) {
            return Ok(None);
        }
        return Ok(Some(Fitted::of_file(pipeline, table, scan, settings)));
    }
}

/// Reads the file, again if the plan had to be revised, and keeps its numbers as they are.
fn read_raw_rows(plan: &mut ReadPlan<'_>, exec: &Exec) -> Result<(RawRows, Scan)> {
    loop {
        let mut raw = RawRows::new(plan.pipeline().inputs().len());
        let mut keep = |block: Block| {
            raw.append(&block);
            Ok(())
        };
        if let Some(scan) = plan.scan(exec, &mut keep)? {
            return Ok((raw, scan));
        }
    }
}

fn fit_to_raw_rows(
    raw: &RawRows,
    plan: &ReadPlan<'_>,
    mut scan: Scan,
    settings: &DataSettings,
    stored: Option<&Pipeline>,
    exec: &Exec,
) -> Result<Fitted> {
    let mut pipeline = plan.pipeline();
    if stored.is_some_and(|stored| stored.inputs() != pipeline.inputs()) {
        return Err(Error::input("its columns of numbers are not those of the stored run"));
    }
    let imputes = match stored {
        Some(stored) => stored.imputer().is_some(),
        None => scan.missing.should_impute(settings.missing),
    };
    let passes = raw.passes(&scan.carried, "", exec);
    match stored {
        // With transforms, this first table is not searched. It gives advice and explanations.
        _ if settings.has_transforms() && imputes => {
            pipeline.set_imputer(Imputer::Medians(medians(&passes, &pipeline)?));
        }
        Some(stored) if stored.transforms().len() == 0 => pipeline = stored.clone(),
        None if imputes => {
            pipeline.set_imputer(Imputer::UNFITTED);
            pipeline.set_imputer(Imputer::Conditional(fit_gaussian(&pipeline, &passes)?));
        }
        _ => {}
    }
    let table = passes.table(&pipeline)?;
    let (settings, warning) = with_cofactor(settings, plan.sheet, pipeline.read_inputs(), &table);
    let settings = &*settings;
    scan.warnings.extend(warning);
    let mut fitted = Fitted::of_file(pipeline, table, scan, settings).transformed(
        raw,
        &plan.given_inputs(),
        settings,
        stored,
        exec,
    )?;
    if imputes {
        let searched = fitted.pipeline.positions_of(fitted.pipeline.outputs())?;
        fitted.filled = FilledCells::find(&raw.passes(&fitted.carried, "", exec), &searched)?;
    }
    Ok(fitted)
}

/// Each column's median, over the rows that will be kept.
fn medians(passes: &Passes<'_>, pipeline: &Pipeline) -> Result<Vec<f64>> {
    let dims = pipeline.read_inputs().len();
    let keep_fillable = |mut block: Block| {
        block.retain_numbers(|_, row| Ok(Imputer::can_fill(count_missing(row), dims)))?;
        Ok(block)
    };
    let median_or_zero = |mut column: Vec<f64>| median(&mut column).unwrap_or(0.0);
    let all_columns = Vec::from_iter(0..pipeline.inputs().len());
    passes.summarise_columns(&keep_fillable, &all_columns, median_or_zero)
}

/// Fits a pipeline to a matrix that a program hands to the library. Every column is searched as it
/// is, and a row with a NaN is left out. Of the settings, only `like` is read.
pub fn fit_matrix<T: Copy + Into<f64>>(
    matrix: MatRef<'_, T>,
    settings: &DataSettings,
) -> Result<Fitted> {
    if matrix.ncols() == 0 {
        return Err(Error::input("there is no column of numbers to search"));
    }
    let pipeline = unnamed_columns(matrix.ncols());
    let mut missing = MissingCounts::new(matrix.ncols());
    let (table, ()) = collect_table(&pipeline, matrix.nrows(), |sink| {
        for block in read::matrix_blocks(matrix, pipeline.inputs()) {
            let block = block?;
            missing.add(&block);
            sink(pipeline.apply(block)?)?;
        }
        Ok(())
    })?;
    let warnings = missing.warnings(false, pipeline.inputs());
    Ok(Fitted { warnings, ..Fitted::of_numbers(pipeline, table, matrix.nrows(), settings)? })
}

/// Fits a pipeline to synthetic rows. They need no steps, unless the user has dug into them.
pub fn fit_synthetic(
    table: Table,
    settings: &DataSettings,
    stored: Option<&Pipeline>,
    exec: &Exec,
) -> Result<Fitted> {
    let (len, dims) = (table.len(), table.dims());
    let fitted = Fitted::of_numbers(unnamed_columns(dims), table, len, settings)?;
    if !settings.has_transforms() {
        return Ok(fitted);
    }
    ensure_room(len, dims, 2 * size_of::<f64>())?;
    let mut raw = RawRows::new(dims);
    for range in blocks(0..len, block_len(dims)) {
        let values = fitted.table.store.read(range.clone());
        let numbers = Matrix::new(values.iter().map(|&value| f64::from(value)).collect(), dims);
        raw.append(&Block::of_numbers(fitted.table.file_rows[range].to_vec(), numbers));
    }
    fitted.transformed(&raw, &[], settings, stored, exec)
}

fn unnamed_columns(dims: usize) -> Pipeline {
    Pipeline::new((0..dims).map(read::default_name).collect(), None)
}

impl Fitted {
    /// For `rows` that came with no text, before any transform.
    fn of_numbers(
        pipeline: Pipeline,
        table: Table,
        rows: usize,
        settings: &DataSettings,
    ) -> Result<Self> {
        Ok(Self {
            pipeline,
            table,
            untransformed: None,
            expression: None,
            filled: FilledCells::default(),
            fitted_means_per_row: 0.0,
            carried: CarriedColumns::default(),
            examples: ExampleFinder::new(&settings.like, &[]).finish(rows)?,
            sample_gigabytes: None,
            summary: InputSummary { rows, ..InputSummary::default() },
            warnings: Vec::new(),
        })
    }

    /// For the rows of a file, before any transform.
    fn of_file(pipeline: Pipeline, table: Table, scan: Scan, settings: &DataSettings) -> Self {
        let Scan {
            carried,
            missing,
            expression,
            examples,
            sample_gigabytes,
            mut summary,
            mut warnings,
        } = scan;
        let incomplete = missing.rows() - table.len();
        summary.leave_out(incomplete, "for missing values");

        warnings.extend(missing.warnings(pipeline.imputer().is_some(), pipeline.inputs()));
        if summary.image.is_none() && summary.embedding.is_none() && pipeline.counts().is_none() {
            warnings
                .extend(Adviser::new(&table, pipeline.read_inputs(), &carried).warnings(settings));
        }
        Self {
            pipeline,
            table,
            untransformed: None,
            expression,
            filled: FilledCells::default(),
            fitted_means_per_row: 0.0,
            carried,
            examples,
            sample_gigabytes,
            summary,
            warnings,
        }
    }

    /// Adds the transforms that the settings ask for, or those of the `stored` pipeline, and takes
    /// the raw rows through them.
    fn transformed(
        mut self,
        raw: &RawRows,
        given: &[String],
        settings: &DataSettings,
        stored: Option<&Pipeline>,
        exec: &Exec,
    ) -> Result<Self> {
        if !settings.has_transforms() {
            return Ok(self);
        }
        self.table.spill_if_large();
        let exec = exec.doing("transforming the rows");
        let passes = raw.passes(&self.carried, &settings.adjust, &exec);
        match stored {
            Some(stored) => self.pipeline = stored.clone(),
            None => {
                self.warnings.extend(fit_transforms(&mut self.pipeline, &passes, given, settings)?)
            }
        }
        let mut before = std::mem::replace(&mut self.table, passes.table(&self.pipeline)?);
        self.fitted_means_per_row = self.count_fitted_means_per_row(&before);

        let left_out = before.len().saturating_sub(self.table.len());
        self.summary.leave_out(left_out, "by a transform or by digging");
        if self.pipeline.outputs() != self.pipeline.inputs() {
            self.summary.image = None;
        }
        if self.pipeline.transforms().any(Transform::changes_values) {
            let columns = self.pipeline.positions_of(self.pipeline.outputs())?;
            self.table.spill_if_large();
            before = before.restricted_to(&self.table.file_rows, &columns);
            before.spill_if_large();
            self.untransformed = Some(before);
        }
        Ok(self)
    }

    /// The table `before` the transforms still has the rows that digs leave out, which shared in
    /// the fits.
    fn count_fitted_means_per_row(&self, before: &Table) -> f64 {
        let effects = self.pipeline.given_inputs().count();
        for transform in self.pipeline.transforms() {
            if let Operation::Adjust { by, centres } = &transform.operation
                && let Some(column) = self.carried.named(by)
            {
                let batches = before.file_rows.iter().map(|&row| self.carried.cell(column, row));
                let centred = batches.filter(|batch| centres.contains_key(batch_name(batch)));
                return (centres.len() + effects) as f64 / centred.count().max(1) as f64;
            }
        }
        if effects == 0 { 0.0 } else { (1 + effects) as f64 / before.len().max(1) as f64 }
    }
}
