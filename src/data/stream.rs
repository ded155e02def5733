//! Takes new rows the way that the searched ones went, a block at a time.

use super::Cells;
use super::filter::Filter;
use super::gaps::{can_impute, fill};
use super::picked::Picking;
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
    way: Way<'a>,
    columns: &'a [String],
    /// The places of the carried columns in the file.
    carried: Vec<usize>,
    exec: Exec,
    pub warnings: Vec<Warning>,
}

/// What is done to each row.
struct Way<'a> {
    filter: Filter,
    picker: Picker,
    recipe: &'a Recipe,
    steps: Vec<(Operation, Vec<usize>)>,
    /// The place of the batch in the file.
    batch: Option<usize>,
}

impl Way<'_> {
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
}

impl<'a> Stream<'a> {
    pub fn open(
        (path, settings): (&str, &ReadSettings),
        (columns, recipe, transforms): (&'a [String], &'a Recipe, &[Transform]),
        exec: &Exec,
    ) -> Result<Self> {
        let sheet = read::open(path, settings, exec)?;
        let inputs = recipe.inputs_or(columns);
        let wanted = places(inputs, &sheet.names).map_err(|_| lacking(inputs, &sheet))?;
        let mut is_input = vec![false; sheet.names.len()];
        wanted.iter().for_each(|&place| is_input[place] = true);
        let step =
            |transform: &Transform| Ok((transform.operation.clone(), transform.places(inputs)?));
        let mut stream = Self {
            way: Way {
                filter: Filter::new(&[], &sheet)?,
                picker: Picker::new(wanted.clone(), &sheet.names, &settings.missing_words)
                    .with_flags(wanted),
                recipe,
                steps: transforms.iter().map(step).collect::<Result<_>>()?,
                batch: None,
            },
            carried: (0..is_input.len())
                .filter(|&place| !is_input[place] && sheet.holds[place] != Holds::Nothing)
                .collect(),
            warnings: sheet.warnings.clone(),
            exec: exec.clone(),
            sheet,
            columns,
        };
        stream.centre_new_batches()?;
        Ok(stream)
    }

    pub fn carried_names(&self) -> Vec<&str> {
        self.carried.iter().map(|&place| &*self.sheet.names[place]).collect()
    }

    /// Scores only the rows that meet these conditions.
    pub fn only(mut self, conditions: &[String]) -> Result<Self> {
        self.way.filter = Filter::new(conditions, &self.sheet)?;
        Ok(self)
    }

    /// A batch that the result does not know is centred as its own were, which takes a pass.
    fn centre_new_batches(&mut self) -> Result<()> {
        let adjusts =
            |(operation, _): &(Operation, _)| matches!(operation, Operation::Adjust { .. });
        let Some(step) = self.way.steps.iter().position(adjusts) else { return Ok(()) };
        let (Operation::Adjust { by, mut centres }, places) = self.way.steps[step].clone() else {
            return Ok(());
        };
        let place =
            self.sheet.place(&by).map_err(|error| error.at("the result centres each batch"))?;
        let (mut batches, mut row) = (Batches::default(), Vec::new());
        self.sheet.body.rows(usize::MAX, &mut |given| {
            let batch = given.text(place);
            if !centres.contains_key(batch_name(&batch))
                && self.way.prepare(given, step, &mut row)?
            {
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
        (self.way.steps[step].0, self.way.batch) = (Operation::Adjust { by, centres }, Some(place));
        Ok(())
    }

    /// Gives a warning if some rows could not be scored.
    pub fn each(&self, visit: &mut dyn FnMut(Block) -> Result<()>) -> Result<Option<Warning>> {
        let kept = places(self.columns, &self.way.picker.names)?;
        let begin = || {
            let table = TableBuilder::new(self.columns).in_frame(self.way.recipe.frame.clone());
            (table, Vec::new(), vec![Cells::default(); self.carried.len()])
        };
        let mut hand_in = |(table, is_scored, carried): (TableBuilder, _, _)| {
            visit(Block { table: table.finish()?, is_scored, carried })
        };
        let (way, is_whole) = (&self.way, self.columns == self.way.picker.names);
        let numbers = |given: &dyn Row, row: &mut Vec<f64>| {
            let can_score = way.filter.passes(given) && way.prepare(given, way.steps.len(), row)?;
            if can_score && !is_whole {
                *row = kept.iter().map(|&j| row[j]).collect();
            }
            Ok(can_score)
        };
        let (mut block, mut all, mut unscored) = (begin(), 0, 0);
        Picking { numbers: &numbers, carried: &self.carried }.each(
            &self.sheet,
            &self.exec,
            &mut |row| {
                let (table, is_scored, carried) = &mut block;
                row.numbers.map(|numbers| table.push(numbers)).transpose()?;
                is_scored.push(row.numbers.is_some());
                (all, unscored) = (all + 1, unscored + usize::from(row.numbers.is_none()));
                carried.iter_mut().zip(row.cells()).for_each(|(cells, cell)| cells.push(cell));
                match is_scored.len() >= 16 * block_len(kept.len()) {
                    true => hand_in(std::mem::replace(&mut block, begin())),
                    false => Ok(()),
                }
            },
        )?;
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
