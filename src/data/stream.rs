//! Takes new rows the way that the searched ones went, a block at a time.

use super::Cells;
use super::gaps::{can_impute, fill};
use super::picker::Picker;
use super::read::{self, Holds, ReadSettings, Row, Sheet};
use super::reshape::{Batches, SMALLEST_BATCH};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::rows::transform::{Operation, Transform, batch_name, places};
use crate::rows::{Recipe, Table, TableBuilder, block_len};
use crate::text::{counted, quoted, some_of, thousands};
use crate::warning::Warning;

/// Some rows of a file, in order.
pub struct Block {
    /// Those that can be scored.
    pub table: Table,
    pub is_scored: Vec<bool>,
    pub carried: Vec<Cells>,
}

pub struct Stream<'a> {
    sheet: Sheet,
    picker: Picker,
    recipe: &'a Recipe,
    columns: &'a [String],
    steps: Vec<(Operation, Vec<usize>)>,
    /// The places of the batch and of the carried columns in the file.
    batch: Option<usize>,
    carried: Vec<usize>,
    pub warnings: Vec<Warning>,
}

impl<'a> Stream<'a> {
    pub fn open(
        (path, settings): (&str, &ReadSettings),
        (columns, recipe, transforms): (&'a [String], &'a Recipe, &[Transform]),
        exec: &Exec,
    ) -> Result<Self> {
        let sheet = read::open(path, settings, exec)?;
        let inputs = recipe.inputs.as_deref().unwrap_or(columns);
        let wanted = places(inputs, &sheet.names).map_err(|_| lacking(inputs, &sheet))?;
        let mut is_input = vec![false; sheet.names.len()];
        wanted.iter().for_each(|&place| is_input[place] = true);
        let step =
            |transform: &Transform| Ok((transform.operation.clone(), transform.places(inputs)?));
        let mut stream = Self {
            picker: Picker::new(wanted, &sheet.names, &settings.missing_words),
            steps: transforms.iter().map(step).collect::<Result<_>>()?,
            carried: (0..is_input.len())
                .filter(|&place| !is_input[place] && sheet.holds[place] != Holds::Nothing)
                .collect(),
            warnings: sheet.warnings.clone(),
            batch: None,
            sheet,
            recipe,
            columns,
        };
        stream.centre_new_batches()?;
        Ok(stream)
    }

    pub fn carried_names(&self) -> Vec<&str> {
        self.carried.iter().map(|&place| &*self.sheet.names[place]).collect()
    }

    /// Takes a row through the first `steps` transforms. Says whether it can be scored.
    fn prepare(&self, given: &dyn Row, steps: usize, row: &mut Vec<f64>) -> Result<bool> {
        let missing = self.picker.pick(given, row)?;
        match &self.recipe.imputed {
            Some(medians) if can_impute(missing, row.len()) => fill(row, medians),
            _ if missing > 0 => return Ok(false),
            _ => {}
        }
        let batch = self.batch.map(|place| given.text(place)).unwrap_or_default();
        for (operation, places) in &self.steps[..steps] {
            if !operation.apply(row, places, &batch, &self.picker.names)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A batch that the result does not know is centred as its own were, which takes a pass.
    fn centre_new_batches(&mut self) -> Result<()> {
        let adjusts =
            |(operation, _): &(Operation, _)| matches!(operation, Operation::Adjust { .. });
        let Some(step) = self.steps.iter().position(adjusts) else { return Ok(()) };
        let (Operation::Adjust { by, mut centres }, places) = self.steps[step].clone() else {
            return Ok(());
        };
        let place =
            self.sheet.place(&by).map_err(|error| error.at("the result centres each batch"))?;
        let (mut batches, mut row) = (Batches::default(), Vec::new());
        self.sheet.body.rows(usize::MAX, &mut |given| {
            let batch = given.text(place);
            if !centres.contains_key(batch_name(&batch)) && self.prepare(given, step, &mut row)? {
                batches.add(&batch, &places.iter().map(|&j| row[j]).collect::<Vec<_>>());
            }
            Ok(())
        })?;
        let (mut new, small) = batches.centres();
        if !new.is_empty() {
            let names = some_of(&new.keys().collect::<Vec<_>>());
            let message = format!(
                "batches of {} that are new, and are centred on their own rows: {names}",
                quoted(&by)
            );
            self.warnings.push(Warning::new("new-batch", message));
        }
        if !small.is_empty() {
            let message = format!(
                "new batches of fewer than {SMALLEST_BATCH} rows cannot be centred or scored: {}",
                some_of(&small)
            );
            self.warnings.push(Warning::new("small-batch", message));
        }
        centres.append(&mut new);
        (self.steps[step].0, self.batch) = (Operation::Adjust { by, centres }, Some(place));
        Ok(())
    }

    /// Gives a warning if some rows could not be scored.
    pub fn each(&self, visit: &mut dyn FnMut(Block) -> Result<()>) -> Result<Option<Warning>> {
        let kept = places(self.columns, &self.picker.names)?;
        let begin = || {
            let table = TableBuilder::new(self.columns).in_frame(self.recipe.frame.clone());
            (table, Vec::new(), vec![Cells::default(); self.carried.len()])
        };
        let mut hand_in = |(table, is_scored, carried): (TableBuilder, _, _)| {
            visit(Block { table: table.finish()?, is_scored, carried })
        };
        let (mut block, mut row, mut all, mut unscored) = (begin(), Vec::new(), 0, 0);
        self.sheet.body.rows(usize::MAX, &mut |given| {
            let (table, is_scored, carried) = &mut block;
            let can_score = self.prepare(given, self.steps.len(), &mut row)?;
            if can_score {
                table.push(&kept.iter().map(|&j| row[j]).collect::<Vec<_>>())?;
            }
            is_scored.push(can_score);
            (all, unscored) = (all + 1, unscored + usize::from(!can_score));
            carried
                .iter_mut()
                .zip(&self.carried)
                .for_each(|(cells, &place)| cells.push(&given.text(place)));
            match is_scored.len() >= 16 * block_len(kept.len()) {
                true => hand_in(std::mem::replace(&mut block, begin())),
                false => Ok(()),
            }
        })?;
        hand_in(block)?;
        let (some, all) = (thousands(unscored), counted(all, "row"));
        let message = format!(
            "{some} of {all} have no scores: they lack values, or a transform leaves them out"
        );
        Ok((unscored > 0).then(|| Warning::new("missing-values", message)))
    }
}

fn lacking(inputs: &[String], sheet: &Sheet) -> Error {
    let known: std::collections::HashSet<_> = sheet.names.iter().collect();
    match &inputs.iter().filter(|name| !known.contains(name)).collect::<Vec<_>>()[..] {
        [only] => sheet.lacks(only).at("the result needs a column that is missing"),
        lacking => Error::input(format!(
            "the result needs columns that are missing: {} (read as {}, the file has {})",
            some_of(lacking),
            sheet.form,
            some_of(&sheet.names)
        )),
    }
}
