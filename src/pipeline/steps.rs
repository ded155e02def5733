//! A fitted pipeline: the steps that take a block of a file's rows to the numbers that are scored.

use std::collections::HashMap;
use std::sync::Arc;

use super::coding::Coding;
use super::counts::Normalisation;
use super::imputer::{Imputer, count_missing, fill_with_medians};
use super::missing::has_missing_values;
use super::transform::{Operation, Transform, no_such_column};
use crate::error::{Error, Result};
use crate::linalg::Matrix;
use crate::read::Block;
use crate::table::Frame;

#[derive(Clone, Debug, PartialEq)]
pub struct Pipeline {
    /// The columns that are read as numbers, and then the coding's indicators.
    inputs: Vec<String>,
    /// If the file holds counts, how they become the inputs, and the cap of each input.
    counts: Option<Arc<Normalisation>>,
    caps: Vec<f64>,
    coding: Coding,
    /// Without one, a row that lacks a value is left out.
    imputer: Option<Imputer>,
    steps: Vec<Step>,
    /// The columns that come out, and their positions in a block after the last step.
    outputs: Vec<String>,
    output_positions: Vec<usize>,
    /// How the output is rounded to f32. Without one, each table fits its own.
    pub frame: Option<Frame>,
}

/// A transform, with the positions of its columns in a block.
#[derive(Clone, Debug, PartialEq)]
struct Step {
    transform: Transform,
    positions: Vec<usize>,
}

impl Pipeline {
    /// A pipeline with no transforms yet.
    pub fn new(inputs: Vec<String>, imputer: Option<Imputer>) -> Self {
        Self {
            outputs: inputs.clone(),
            output_positions: (0..inputs.len()).collect(),
            inputs,
            counts: None,
            caps: Vec::new(),
            coding: Coding::default(),
            imputer,
            steps: Vec::new(),
            frame: None,
        }
    }

    /// The inputs must end in the coding's indicators.
    pub fn with_coding(self, coding: Coding) -> Self {
        Self { coding, ..self }
    }

    pub fn with_counts(self, counts: Option<Arc<Normalisation>>) -> Self {
        let caps = counts.as_ref().map(|counts| counts.caps(&self.inputs)).unwrap_or_default();
        Self { counts, caps, ..self }
    }

    /// Adds a transform after the others.
    pub fn push(&mut self, transform: Transform) -> Result<()> {
        transform.validate()?;
        let mut positions = self.positions_of(&transform.columns)?;
        positions.extend(self.positions_of(transform.given_columns())?);
        let dropped = transform.dropped_columns();
        if !dropped.is_empty() {
            self.output_positions.retain(|&position| !dropped.contains(&self.inputs[position]));
            self.outputs.retain(|name| !dropped.contains(name));
            if self.outputs.is_empty() {
                return Err(Error::input("no column would be left to search"));
            }
        }
        self.steps.push(Step { transform, positions });
        Ok(())
    }

    pub fn set_imputer(&mut self, imputer: Imputer) {
        self.imputer = Some(imputer);
    }

    /// Takes a block of the input columns, which has had its coding, to a block of the output columns.
    pub fn apply(&self, block: Block) -> Result<Block> {
        let mut block = self.apply_steps(block)?;
        if self.output_positions.len() != block.numbers.dims() {
            block.numbers = block.numbers.select_columns(&self.output_positions);
        }
        Ok(block)
    }

    /// Takes a block through the pipeline, as [`apply`](Self::apply) does. If that may change or fill
    /// in a value, it also gives the rows and columns that come out as they went in.
    pub fn apply_and_keep(&self, block: Block) -> Result<(Block, Option<Matrix<f64>>)> {
        if self.imputer.is_none() && !self.transforms().any(Transform::changes_values) {
            return Ok((self.apply(block)?, None));
        }
        let rows_in: Vec<_> = block.numeric_file_rows().collect();
        let numbers = block.numbers.select_columns(&self.output_positions);
        let block = self.apply(block)?;
        let kept: Vec<_> = block
            .numeric_file_rows()
            .map(|row| rows_in.partition_point(|&own| own < row))
            .collect();
        Ok((block, Some(numbers.select(&kept))))
    }

    /// The value in the file's units for which an output column would be `change` higher than it is
    /// for `value`.
    pub fn value_after_change(&self, column: usize, value: f64, change: f64) -> f64 {
        let by_transform = |transform: &Transform| {
            let k = transform.columns.iter().position(|name| *name == self.outputs[column])?;
            transform.value_after_change(k, value, change)
        };
        let changed = self.transforms().find_map(by_transform).unwrap_or(value + change);
        if value.is_nan() { value } else { changed }
    }

    /// The block as a further transform would get it: dropped columns are still in place.
    pub(super) fn apply_steps(&self, block: Block) -> Result<Block> {
        let mut block = self.apply_until_imputer(block)?;
        if let Some(Imputer::Conditional(model)) = &self.imputer {
            block.retain_numbers(|_, row| {
                if count_missing(row) > 0 {
                    model.fill(row);
                }
                Ok(true)
            })?;
        }
        let (_, row_by_row) = self.steps_around_imputer();
        for Step { transform, positions } in row_by_row {
            transform.apply(&mut block, positions)?;
        }
        Ok(block)
    }

    /// The block as a conditional imputer gets it. The rows that will not be completed are left
    /// out, and the others have been through the transforms that come before any dig.
    pub(super) fn apply_until_imputer(&self, mut block: Block) -> Result<Block> {
        self.clip(&mut block);
        if has_missing_values(&block) {
            block.retain_numbers(|_, row| Ok(self.admit(row)))?;
        }
        let (cell_by_cell, _) = self.steps_around_imputer();
        for Step { transform, positions } in cell_by_cell {
            transform.apply(&mut block, positions)?;
        }
        Ok(block)
    }

    fn clip(&self, block: &mut Block) {
        if self.caps.is_empty() {
            return;
        }
        for row in block.numbers.iter_mut() {
            for (value, &cap) in row.iter_mut().zip(&self.caps) {
                // Unlike `min`, this leaves a missing value missing.
                *value = if *value > cap { cap } else { *value };
            }
        }
    }

    /// The steps before a conditional imputer, and those after it.
    fn steps_around_imputer(&self) -> (&[Step], &[Step]) {
        let before = self.transforms().take_while(|transform| transform.is_cell_by_cell()).count();
        self.steps.split_at(before)
    }

    /// Says whether a row is complete or can be completed. Medians are put in at once.
    fn admit(&self, row: &mut [f64]) -> bool {
        let missing = count_missing(row);
        let Some(imputer) = &self.imputer else { return missing == 0 };
        if let Imputer::Medians(medians) = imputer {
            fill_with_medians(row, medians);
        }
        Imputer::can_fill(missing, self.read_inputs().len())
    }

    /// The position of each named column among the inputs. A transform finds it at that position
    /// too, since dropped columns are only removed after the last step.
    pub(super) fn positions_of(&self, columns: &[String]) -> Result<Vec<usize>> {
        let known: HashMap<&String, usize> = self.inputs.iter().zip(0..).collect();
        let position = |name: &String| known.get(name).copied().ok_or_else(|| no_such_column(name));
        columns.iter().map(position).collect()
    }

    /// The same inputs, counts, coding and imputer, with no transforms and no frame.
    pub(super) fn without_transforms(&self) -> Self {
        Self::new(self.inputs.clone(), self.imputer.clone())
            .with_counts(self.counts.clone())
            .with_coding(self.coding.clone())
    }

    pub fn inputs(&self) -> &[String] {
        &self.inputs
    }

    /// The inputs that are columns of the file. Only they can lack a value.
    pub fn read_inputs(&self) -> &[String] {
        &self.inputs[..self.inputs.len() - self.coding.indicator_count()]
    }

    pub fn counts(&self) -> Option<&Arc<Normalisation>> {
        self.counts.as_ref()
    }

    pub fn coding(&self) -> &Coding {
        &self.coding
    }

    /// The inputs that `data.given` has taken out of the others.
    pub fn given_inputs(&self) -> impl Iterator<Item = &String> {
        self.transforms().flat_map(Transform::given_columns)
    }

    /// The columns whose text it needs: those of categories, and that of the batches.
    pub fn text_inputs(&self) -> impl Iterator<Item = &String> {
        let batches = self.transforms().filter_map(|transform| match &transform.operation {
            Operation::Adjust { by, .. } => Some(by),
            _ => None,
        });
        self.coding.categories().iter().map(|own| &own.column).chain(batches)
    }

    pub fn imputer(&self) -> Option<&Imputer> {
        self.imputer.as_ref()
    }

    pub fn transforms(&self) -> impl ExactSizeIterator<Item = &Transform> {
        self.steps.iter().map(|step| &step.transform)
    }

    /// The columns that are searched, in the order of each finding's weights.
    pub fn outputs(&self) -> &[String] {
        &self.outputs
    }
}
