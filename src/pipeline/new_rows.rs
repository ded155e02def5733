//! Takes every row of a file through a pipeline that is already fitted, without holding the file.
//!
//! `pursuit apply` does this with new rows, and a streamed run with the file that it sampled.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::batches::{BatchCentres, BatchSums, SMALLEST_BATCH, batch_name};
use super::collect::table_of;
use super::normaliser::Normaliser;
use super::settings::DataSettings;
use super::steps::Pipeline;
use super::transform::{Operation, Transform};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::linalg::Matrix;
use crate::read::{self, Block, ColumnType, FileStamp, PassNotes, Selection, Sheet};
use crate::table::Table;
use crate::text::{counted, quoted, some_of, thousands};
use crate::warning::{Warning, WarningKind};

pub struct NewRows<'a> {
    sheet: Sheet,
    stamp: FileStamp,
    settings: &'a DataSettings,
    /// The fitted pipeline, with a centre for each batch that is new in this file.
    pipeline: Pipeline,
    normaliser: Option<Normaliser>,
    /// The positions in the file of the columns that are read as numbers, and as text.
    inputs: Vec<usize>,
    carried: Vec<usize>,
    exec: Exec,
    pub warnings: Vec<Warning>,
}

impl<'a> NewRows<'a> {
    /// Opens the file that `settings` name. Of them, only `data.where` and the keys on how the file
    /// is written are read. It is an error if the file is not as it was when `stamp` was taken.
    pub fn open(
        pipeline: &Pipeline,
        settings: &'a DataSettings,
        stamp: FileStamp,
        exec: &Exec,
    ) -> Result<Self> {
        let sheet = stamp.verify(settings.open_for(pipeline, exec))?;
        let normaliser = Normaliser::of(pipeline, &sheet)?;
        let dense_inputs =
            normaliser.as_ref().map_or(pipeline.read_inputs(), |own| &own.other_names);
        let inputs = positions_in(&sheet, dense_inputs)?;
        let categories = pipeline.coding().categories().iter();
        positions_in(&sheet, &Vec::from_iter(categories.map(|own| own.column.clone())))?;
        // A given column is carried as well, as it was in the search.
        let given: HashSet<&String> = pipeline.given_inputs().collect();
        let is_input: HashSet<usize> = inputs
            .iter()
            .copied()
            .chain(normaliser.iter().flat_map(|own| own.library.positions.iter().copied()))
            .filter(|&column| !given.contains(&sheet.names[column]))
            .collect();
        // Of a matrix, only the columns that the pipeline reads as text are carried.
        let by_name: HashSet<&String> =
            given.iter().copied().chain(pipeline.text_inputs()).collect();
        let is_carried = |column: &usize| {
            let is_unread = matches!(sheet.types[*column], ColumnType::Blank | ColumnType::Matrix);
            !is_input.contains(column) && (!is_unread || by_name.contains(&sheet.names[*column]))
        };
        let mut warnings = sheet.warnings.clone();
        warnings.extend(normaliser.iter().flat_map(|own| own.warnings.iter().cloned()));
        let mut rows = Self {
            carried: (0..sheet.names.len()).filter(is_carried).collect(),
            warnings,
            pipeline: pipeline.without_transforms(),
            exec: exec.clone(),
            sheet,
            stamp,
            settings,
            normaliser,
            inputs,
        };
        for transform in pipeline.transforms() {
            let extended = rows.with_new_batches(transform.clone())?;
            rows.pipeline.push(extended)?;
        }
        rows.pipeline.frame = pipeline.frame.clone();
        Ok(rows)
    }

    /// Refuses a list with more items than the search saw, since it comes from another model.
    /// `known` says whether the searched file had a column.
    pub fn ensure_no_longer_list(&self, known: impl Fn(&str) -> bool) -> Result<()> {
        for (list, items) in &self.sheet.lists {
            let names = &self.sheet.names[items.clone()];
            let searched = names.iter().filter(|name| known(name)).count();
            if searched < names.len() {
                return Err(Error::input(format!(
                    "the lists in {} have {}, and those that were searched had {searched}",
                    quoted(list),
                    counted(names.len(), "number")
                )));
            }
        }
        Ok(())
    }

    /// What messages call the file.
    pub fn source_name(&self) -> String {
        self.settings.source_name()
    }

    /// The names of the text columns of each block.
    pub fn carried_names(&self) -> Vec<&str> {
        self.carried.iter().map(|&column| &*self.sheet.names[column]).collect()
    }

    /// Calls `work`, on any thread, with each block that comes out of the pipeline, a table of its
    /// numbers, and the same cells as they were read. Hands the results to `visit` in order. Returns
    /// the warnings about the rows.
    pub fn map_blocks<T: Send>(
        &self,
        work: impl Fn(&Block, &Table, &Matrix<f64>) -> Result<T> + Sync,
        mut visit: impl FnMut(T) -> Result<()>,
    ) -> Result<Vec<Warning>> {
        let pipeline = &self.pipeline;
        let silent = self.exec.silent();
        let mut rows = 0;
        let mut scored = 0;
        let PassNotes { mut warnings, .. } = self.for_each_batch(&mut |blocks| {
            let results = silent.map(blocks, |block| {
                let (block, as_read) = pipeline.apply_and_keep(block)?;
                let table = table_of(std::slice::from_ref(&block), pipeline, block.numbers.len())?;
                let as_read = as_read.as_ref().unwrap_or(&block.numbers);
                Ok((block.file_rows.len(), table.len(), work(&block, &table, as_read)?))
            })?;
            for (rows_in_block, scored_in_block, result) in results {
                rows += rows_in_block;
                scored += scored_in_block;
                visit(result)?;
            }
            Ok(())
        })?;
        let lacking = if self.normaliser.is_some() { "counts" } else { "values" };
        let message = format!(
            "{} of {} have no scores: they lack {lacking}, are totals, or a transform leaves them out",
            thousands(rows - scored),
            counted(rows, "row")
        );
        if scored < rows {
            warnings.push(Warning::new(WarningKind::MissingValues, message));
        }
        Ok(warnings)
    }

    /// Hands `visit` the coded blocks.
    fn for_each_batch(&self, visit: &mut dyn FnMut(Vec<Block>) -> Result<()>) -> Result<PassNotes> {
        let selection = Selection {
            numeric: &self.inputs,
            booleans: &self.inputs,
            sparse: self.normaliser.as_ref().map_or(&[], |own| &own.library.positions),
            text: &self.carried,
            conditions: &self.settings.conditions,
            missing_words: &self.settings.reading.missing_words,
            may_exclude: false,
        };
        let mut unknown = BTreeSet::new();
        let notes = read::for_each_batch(&self.sheet, &selection, &self.exec, &mut |mut blocks| {
            if let Some(normaliser) = &self.normaliser {
                normaliser.apply(&mut blocks, &self.sheet, &self.exec)?;
            }
            for block in &mut blocks {
                self.pipeline.coding().apply(block, &mut unknown)?;
            }
            visit(blocks)
        });
        let mut notes = self.stamp.verify(notes)?;
        if !unknown.is_empty() {
            let message = format!(
                "the result does not know these categories, so their rows have no scores: {}",
                some_of(&Vec::from_iter(unknown))
            );
            notes.warnings.push(Warning::new(WarningKind::NewCategory, message));
        }
        Ok(notes)
    }

    /// If the transform centres batches, those that it does not know are centred on their own rows,
    /// which takes a pass over the file. `self.pipeline` must hold the transforms before this one.
    fn with_new_batches(&mut self, mut transform: Transform) -> Result<Transform> {
        let Operation::Adjust { by, centres } = &mut transform.operation else {
            return Ok(transform);
        };
        self.sheet.position(by).map_err(|error| error.at("the result centres each batch"))?;
        let positions = self.pipeline.positions_of(&transform.columns)?;
        let mut sums = BatchSums::default();
        self.for_each_batch(&mut |blocks| {
            for mut block in blocks {
                let Some(batches) = block.text_column(by) else { continue };
                let is_new: Vec<bool> =
                    batches.iter().map(|batch| !centres.contains_key(batch_name(batch))).collect();
                block.retain_numbers(|index, _| Ok(is_new[index]))?;
                sums.add(&self.pipeline.apply_until_imputer(block)?, by, &positions);
            }
            Ok(())
        })?;

        let BatchCentres { centres: new_centres, too_small, .. } = sums.into_centres();
        if !new_centres.is_empty() {
            let message = format!(
                "batches of {} that are new, and are centred on their own rows: {}",
                quoted(by),
                some_of(&Vec::from_iter(new_centres.keys()))
            );
            self.warnings.push(Warning::new(WarningKind::NewBatch, message));
        }
        if !too_small.is_empty() {
            let message = format!(
                "new batches of fewer than {SMALLEST_BATCH} rows cannot be centred or scored: {}",
                some_of(&too_small)
            );
            self.warnings.push(Warning::new(WarningKind::SmallBatch, message));
        }
        centres.extend(new_centres);
        Ok(transform)
    }
}

/// Where these columns are in the file. The error names all that it lacks.
fn positions_in(sheet: &Sheet, columns: &[String]) -> Result<Vec<usize>> {
    let known: HashMap<&String, usize> = sheet.names.iter().zip(0..).collect();
    let absent: Vec<_> = columns.iter().filter(|name| !known.contains_key(name)).collect();
    match &absent[..] {
        [] => Ok(columns.iter().map(|name| known[name]).collect()),
        [only] => Err(sheet.no_such_column(only).at("the result needs a column that is missing")),
        _ => Err(Error::input(format!(
            "the result needs columns that are missing: {} (read as {}, the file has {})",
            some_of(&absent),
            sheet.form,
            some_of(&sheet.names)
        ))),
    }
}
