//! Gathers a file's rows, whatever its format.

use super::exact::Exact;
use super::filter::Filter;
use super::gaps::Gaps;
use super::look::Look;
use super::picked::Picking;
use super::picker::Picker;
use super::ration::{Ration, Streamed};
use super::read::{Row, Sheet};
use super::roles::{Roles, Why};
use super::{Carried, Cells, DataSettings};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::rows::{Aside, Frame, Matrix, TableBuilder};
use crate::text::{counted, some_of, thousands};
use crate::warning::Warning;

/// The rows that passed `data.where`, with NaN in their gaps.
pub struct Gathered {
    pub columns: Vec<String>,
    pub numbers: Numbers,
    pub gaps: Gaps,
    /// Of a file that is too large, only those held.
    pub rows_read: usize,
    pub streamed: Option<Streamed>,
    pub non_rows: usize,
    /// For each row, its place among the rows read.
    pub origins: Vec<usize>,
    pub carried: Vec<Carried>,
    pub asides: Vec<Aside>,
    pub warnings: Vec<Warning>,
}

pub enum Numbers {
    /// Of a small table with early gaps, or one that is yet to be transformed.
    Exact(Exact),
    Narrow((Matrix, Frame)),
}

/// Columns are judged by their first rows. If the rest say otherwise, the file is read again.
pub fn gather(sheet: &Sheet, settings: &DataSettings, exec: &Exec) -> Result<Gathered> {
    let mut roles = Roles::of(sheet, settings)?;
    loop {
        let gathered = pass(sheet, &roles, settings, exec)?;
        let mut revisions = Vec::new();
        for (k, place) in roles.searched().into_iter().enumerate() {
            if roles.is_guess(place) && gathered.gaps.is_mostly_empty(k) {
                revisions.push((place, Some(Why::MostlyEmpty)));
            }
        }
        for ((place, why), column) in roles.carried().into_iter().zip(&gathered.carried) {
            if roles.is_guess(place) {
                let mut look = Look::default();
                column
                    .cells
                    .iter()
                    .for_each(|cell| look.add_text(cell, &settings.reading.missing_words));
                // A counter that begins again, as in files that were joined, is no measurement.
                let judged =
                    look.judge(&column.name).or(Some(why).filter(|&why| why == Why::Counter));
                revisions.extend((judged != Some(why)).then_some((place, judged)));
            }
        }
        if !revisions.is_empty() {
            revisions.into_iter().for_each(|(place, why)| roles.give(place, why));
        } else if gathered.columns.is_empty() {
            return Err(roles.nothing_to_search(&sheet.names));
        } else {
            return Ok(gathered);
        }
    }
}

/// The rows that one pass has held so far.
struct Held {
    exact: Exact,
    narrow: Option<TableBuilder>,
    gaps: Gaps,
    origins: Vec<usize>,
    cells: Vec<Cells>,
    /// In the file, where not every row is held.
    places: Vec<usize>,
    len: usize,
    /// How many rows the file has, and how many of them passed `data.where`.
    in_file: usize,
    passed: usize,
    non_rows: usize,
}

fn hold(
    (sheet, picker, carried): (&Sheet, &Picker, &[usize]),
    ration: &mut Ration,
    settings: &DataSettings,
    exec: &Exec,
) -> Result<Held> {
    let (filter, dims) = (Filter::new(&settings.conditions, sheet)?, picker.places.len());
    let numbers = |given: &dyn Row, row: &mut Vec<f64>| {
        Ok(filter.passes(given) && picker.pick(given, row).map(|_| true)?)
    };
    let mut held = Held {
        exact: Exact::new(dims),
        narrow: None,
        gaps: Gaps::new(dims),
        origins: Vec::new(),
        cells: vec![Cells::default(); carried.len()],
        places: Vec::new(),
        len: 0,
        in_file: 0,
        passed: 0,
        non_rows: 0,
    };
    ration.begin_again();
    held.non_rows = Picking { numbers: &numbers, carried }.each(sheet, exec, &mut |picked| {
        held.in_file += 1;
        held.passed += usize::from(picked.numbers.is_some());
        if !ration.holds(&picked) {
            return Ok(());
        }
        held.cells.iter_mut().zip(picked.cells()).for_each(|(cells, cell)| cells.push(cell));
        held.places.extend(ration.is_sampling().then_some(picked.place));
        held.len += 1;
        // With no column to search yet, the pass is only for a second look at the others.
        let Some(row) = picked.numbers.filter(|row| !row.is_empty()) else { return Ok(()) };
        held.gaps.add(row, picked.place + 1);
        held.origins.push(held.len - 1);
        if let Some(table) = &mut held.narrow {
            return table.push(row);
        }
        held.exact.push(row);
        // The frame is fitted to the first rows that are kept, which are known if none has a gap.
        let is_clean = held.origins.len() == TableBuilder::FITTED_ROWS + Gaps::MOST_TOTALS + 1
            && held.gaps.has_none();
        if (is_clean || held.origins.len() * dims > Exact::HELD) && !settings.reshapes() {
            let expected =
                sheet.len.filter(|_| !ration.is_sampling() && settings.conditions.is_empty());
            let table = TableBuilder::new(&picker.names).expecting(expected.unwrap_or(0));
            let table = held.narrow.insert(table);
            std::mem::replace(&mut held.exact, Exact::new(dims)).each(|_, row| table.push(row))?;
        }
        Ok(())
    })?;
    Ok(held)
}

fn pass(sheet: &Sheet, roles: &Roles, settings: &DataSettings, exec: &Exec) -> Result<Gathered> {
    let named = roles.searched().into_iter().filter(|&place| !roles.is_guess(place));
    let picker = Picker::new(roles.searched(), &sheet.names, &settings.reading.missing_words)
        .with_flags(named.collect());
    let aside = roles.carried();
    let places: Vec<_> = aside.iter().map(|&(place, _)| place).collect();
    let mut ration = Ration::new(settings, picker.places.len(), sheet.len)?;
    let Held { exact, narrow, gaps, origins, cells, places, len, in_file, passed, non_rows } = loop {
        let held = hold((sheet, &picker, &places), &mut ration, settings, exec)?;
        if !ration.is_exceeded() {
            break held;
        }
        ration.tighten()?;
    };

    let mut warnings = [sheet.warnings.clone(), roles.warnings(&sheet.names)].concat();
    if passed < in_file {
        let (kept, all) = (thousands(passed), counted(in_file, "row"));
        let message = format!("data.where {} keeps {kept} of {all}", some_of(&settings.conditions));
        if passed == 0 {
            return Err(Error::input(message));
        }
        warnings.push(Warning::new("rows-chosen", message));
    }
    warnings.extend(ration.warning(origins.len(), passed));
    let carried =
        |((place, why), cells): ((usize, Why), _)| Carried::new(&sheet.names[place], why, cells);
    let described = |&(place, why): &(usize, Why)| Aside {
        name: sheet.names[place].clone(),
        why: why.words().into(),
        after: picker.places.partition_point(|&searched| searched < place),
    };
    Ok(Gathered {
        asides: aside.iter().map(described).collect(),
        columns: picker.names,
        numbers: narrow
            .map(TableBuilder::into_parts)
            .transpose()?
            .map_or(Numbers::Exact(exact), Numbers::Narrow),
        gaps,
        rows_read: len,
        streamed: ration.streamed(in_file, places),
        non_rows,
        origins,
        carried: aside.into_iter().zip(cells).map(carried).collect(),
        warnings,
    })
}
