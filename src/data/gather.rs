//! Gathers a file's rows, whatever its format.

use super::filter::Filter;
use super::gaps::Gaps;
use super::look::Look;
use super::picker::Picker;
use super::read::Sheet;
use super::roles::{Roles, Why};
use super::{Carried, Cells, DataSettings};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::rows::{Aside, Table, TableBuilder, ensure_room};
use crate::text::{counted, some_of, thousands};
use crate::warning::Warning;

/// The rows that passed `data.where`, with NaN in their gaps.
pub struct Gathered {
    pub columns: Vec<String>,
    pub numbers: Numbers,
    pub gaps: Gaps,
    pub rows_read: usize,
    /// For each row, its place among the rows read.
    pub origins: Vec<usize>,
    pub carried: Vec<Carried>,
    pub asides: Vec<Aside>,
    pub warnings: Vec<Warning>,
}

pub enum Numbers {
    /// Of a small table, or one that is yet to be transformed.
    Exact(Vec<f64>),
    Narrow(Table),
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

fn pass(sheet: &Sheet, roles: &Roles, settings: &DataSettings, exec: &Exec) -> Result<Gathered> {
    const MOST_EXACT: usize = 1 << 22;
    let picker = Picker::new(roles.searched(), &sheet.names, &settings.reading.missing_words);
    let (filter, dims) = (Filter::new(&settings.conditions, sheet)?, picker.places.len());
    let (aside, reshapes) = (roles.carried(), settings.reshapes());
    // As read and as prepared, in f32; and in f64 for a transform.
    let has_room = |rows| {
        ensure_room(rows, dims, if reshapes { 16 } else { 8 }).map_err(|error| {
            Error::input(format!("{error}. --where and --columns take part of a file"))
        })
    };
    sheet.len.filter(|_| settings.conditions.is_empty()).map(has_room).transpose()?;

    let (mut exact, mut narrow) = (Vec::new(), None::<TableBuilder>);
    let (mut row, mut origins, mut gaps) = (Vec::new(), Vec::new(), Gaps::new(dims));
    let (mut cells, mut rows_read, mut checked) = (vec![Cells::default(); aside.len()], 0, 1);
    sheet.body.rows(usize::MAX, &mut |given| {
        exec.check()?;
        aside
            .iter()
            .zip(&mut cells)
            .for_each(|((place, _), cells)| cells.push(&given.text(*place)));
        rows_read += 1;
        if !filter.passes(given) {
            return Ok(());
        }
        let missing = picker.pick(given, &mut row)?;
        gaps.add(&row, missing, rows_read);
        origins.push(rows_read - 1);
        if origins.len() >= checked {
            checked += checked.div_ceil(8);
            has_room(origins.len())?;
        }
        if let Some(table) = &mut narrow {
            return table.push(&row);
        }
        exact.extend_from_slice(&row);
        if exact.len() > MOST_EXACT && !reshapes {
            let table = narrow.insert(TableBuilder::new(&picker.names));
            std::mem::take(&mut exact).chunks(dims).try_for_each(|row| table.push(row))?;
        }
        Ok(())
    })?;

    let mut warnings = [sheet.warnings.clone(), roles.warnings(&sheet.names)].concat();
    if origins.len() < rows_read {
        let (kept, all) = (thousands(origins.len()), counted(rows_read, "row"));
        let message = format!("data.where {} keeps {kept} of {all}", some_of(&settings.conditions));
        if origins.is_empty() {
            return Err(Error::input(message));
        }
        warnings.push(Warning::new("rows-chosen", message));
    }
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
            .map(TableBuilder::finish)
            .transpose()?
            .map_or(Numbers::Exact(exact), Numbers::Narrow),
        gaps,
        rows_read,
        origins,
        carried: aside.into_iter().zip(cells).map(carried).collect(),
        warnings,
    })
}
