//! Sorts a file's columns into searched and carried, and gathers its rows, whatever its format.

use std::collections::HashSet;

use super::{Cells, DataSettings, Dataset, Labels, nameless};
use crate::error::{Error, Result};
use crate::rows::TableBuilder;
use crate::text::{counted, quoted, some_of, suggestion, thousands};
use crate::warning::Warning;

const MOST_COLUMNS: usize = 1_000_000;

/// What a column holds, by the look of its first rows.
#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Numbers,
    Text,
    /// pandas' and R's nameless first column.
    RowNames,
    /// No name and no cells, as after a trailing delimiter.
    Nothing,
}

pub struct Gatherer {
    names: Vec<String>,
    /// Places in the file.
    searched: Vec<usize>,
    carried: Vec<(usize, Cells)>,
    label: Option<usize>,
    label_names: Vec<String>,
    table: TableBuilder,
    row: Vec<f64>,
    sums: Vec<f64>,
    rows_read: usize,
    origins: Vec<usize>,
    /// For each searched column, how many of its cells are missing, and the row of the first.
    gaps: Vec<(usize, usize)>,
    warnings: Vec<Warning>,
}

impl Gatherer {
    pub fn for_numbers(dims: usize, settings: &DataSettings) -> Result<Self> {
        within_limit(dims)?;
        Self::new((0..dims).map(|place| (nameless(place), Holds::Numbers)).collect(), settings)
    }

    pub fn new(columns: Vec<(String, Holds)>, settings: &DataSettings) -> Result<Self> {
        within_limit(columns.len())?;
        let (mut names, holds): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let mut warnings: Vec<_> = make_unique(&mut names).into_iter().collect();
        let place = |key: &str, name: &String| {
            names.iter().position(|known| known == name).ok_or_else(|| {
                let (known, nearest) = (some_of(&names), suggestion(name, &names));
                Error::input(format!(
                    "{key}: there is no column {} (the columns are {known}){nearest}",
                    quoted(name)
                ))
            })
        };
        let label = Some(&settings.label).filter(|name| !name.is_empty());
        let label = label.map(|name| place("data.label", name)).transpose()?;
        let ids =
            settings.id.iter().map(|name| place("data.id", name)).collect::<Result<Vec<_>>>()?;
        let is_named = |place: &usize| label == Some(*place) || ids.contains(place);

        let (searched, carried): (Vec<_>, Vec<_>) = (0..names.len())
            .filter(|place| holds[*place] != Holds::Nothing || is_named(place))
            .partition(|place| holds[*place] == Holds::Numbers && !is_named(place));
        let text: Vec<_> =
            carried.iter().filter(|place| !is_named(place)).map(|&place| &names[place]).collect();
        if searched.is_empty() {
            let found = if text.is_empty() {
                String::new()
            } else {
                format!("; these hold none: {}", some_of(&text))
            };
            return Err(Error::input(format!("there is no column of numbers to search{found}")));
        }
        if !text.is_empty() {
            let message = format!(
                "carried along, not searched (text, row names or empty): {}",
                some_of(&text)
            );
            warnings.push(Warning::new("text-column", message));
        }
        Ok(Self {
            table: TableBuilder::new(
                &searched.iter().map(|&place| names[place].clone()).collect::<Vec<_>>(),
            ),
            gaps: vec![(0, 0); searched.len()],
            carried: carried.into_iter().map(|place| (place, Cells::default())).collect(),
            label_names: settings.label_names.clone(),
            row: Vec::new(),
            sums: vec![0.0; searched.len()],
            rows_read: 0,
            origins: Vec::new(),
            names,
            searched,
            label,
            warnings,
        })
    }

    pub fn push_numbers(&mut self, row: &[f64]) -> Result<()> {
        let number = self.rows_read + 1;
        self.push(|place| Ok(row[place]), |place| row[place].to_string())
            .map_err(|error| error.at(format!("row {number}")))
    }

    /// Adds a row, given each cell by its place. A number that is not finite is a missing one.
    pub fn push<S: AsRef<str>>(
        &mut self,
        number: impl Fn(usize) -> Result<f64>,
        text: impl Fn(usize) -> S,
    ) -> Result<()> {
        self.row.clear();
        for &place in &self.searched {
            self.row.push(
                number(place)
                    .map_err(|error| error.at(format!("column {}", quoted(&self.names[place]))))?,
            );
        }
        self.carried.iter_mut().for_each(|(place, cells)| cells.push(text(*place).as_ref()));
        self.rows_read += 1;
        if self.row.iter().all(|value| value.is_finite()) {
            self.origins.push(self.rows_read - 1);
            self.sums.iter_mut().zip(&self.row).for_each(|(sum, value)| *sum += value);
            return self.table.push(&self.row);
        }
        for ((count, first), _) in
            self.gaps.iter_mut().zip(&self.row).filter(|(_, value)| !value.is_finite())
        {
            *first = if *count == 0 { self.rows_read } else { *first };
            *count += 1;
        }
        Ok(())
    }

    pub fn rows_read(&self) -> usize {
        self.rows_read
    }

    pub fn finish(mut self) -> Result<Dataset> {
        self.account_for_gaps()?;
        if self.ends_with_totals() {
            let message = "the last row is the sum of the others; remove a row of totals, or it is found as an outlier";
            self.warnings.push(Warning::new("total-row", message));
        }
        let label_cells = self.carried.iter().find(|(place, _)| Some(*place) == self.label);
        let labels = label_cells.map(|(_, cells)| {
            Labels::from_cells(self.origins.iter().map(|&row| cells.get(row)), &self.label_names)
        });
        let columns = self.searched.iter().map(|&place| self.names[place].clone()).collect();
        Ok(Dataset {
            labels,
            rows_read: self.rows_read,
            origins: self.origins,
            carried: self
                .carried
                .into_iter()
                .map(|(place, cells)| (self.names[place].clone(), cells))
                .collect(),
            warnings: self.warnings,
            ..Dataset::plain(self.table.finish()?, columns)
        })
    }

    fn ends_with_totals(&self) -> bool {
        let is_total = |(last, sum): &(&f64, &f64)| (*sum - 2.0 * *last).abs() < 1e-3 * last.abs();
        self.origins.len() > 5
            && 2 * self.row.iter().zip(&self.sums).filter(is_total).count() > self.row.len()
    }

    fn account_for_gaps(&mut self) -> Result<()> {
        let dropped = self.rows_read - self.origins.len();
        let worst = self.gaps.iter().zip(&self.searched).rev().max_by_key(|((count, _), _)| *count);
        let Some((&(count @ 1.., first), &place)) = worst else { return Ok(()) };
        let message = format!(
            "a missing or infinite value leaves out {} of {}; column {} has {}, the first in row {first}",
            thousands(dropped),
            counted(self.rows_read, "row"),
            quoted(&self.names[place]),
            thousands(count)
        );
        if dropped > self.origins.len() {
            return Err(Error::input(format!(
                "{message}. That is most rows; --id keeps a column out of the search"
            )));
        }
        self.warnings.push(Warning::new("missing-values", message));
        Ok(())
    }
}

fn within_limit(columns: usize) -> Result<()> {
    match columns {
        0..=MOST_COLUMNS => Ok(()),
        _ => Err(Error::input(format!(
            "it has {}; the limit is {}",
            counted(columns, "column"),
            thousands(MOST_COLUMNS)
        ))),
    }
}

/// A repeated name gets `.1`, `.2`, …, as pandas gives it.
fn make_unique(names: &mut [String]) -> Option<Warning> {
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let (mut seen, mut renamed) = (HashSet::new(), Vec::new());
    for name in names.iter_mut().filter(|name| !seen.insert((*name).clone())) {
        *name = (1..).map(|copy| format!("{name}.{copy}")).find(|new| taken.insert(new.clone()))?;
        renamed.push(name.clone());
    }
    (!renamed.is_empty()).then(|| {
        Warning::new("repeated-name", format!("repeated column names became {}", some_of(&renamed)))
    })
}
