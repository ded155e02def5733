//! After one cell has proved to be no number, finds all the columns that have such cells. The user
//! can then mend them at once, and not in one run each.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use super::block_builder::BlockLayout;
use super::notation::looks_numeric;
use super::sheet::Sheet;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::text::{MOST_PASTED, counted, pasteable_list, quoted, thousands};

/// More different words than this are no list of spellings of a missing value.
const MOST_WORDS: usize = 8;
/// A longer cell is a remark, and no such spelling either.
const LONGEST_WORD: usize = 30;
/// The message gives a count and an example for this many columns.
const MOST_DESCRIBED: usize = 10;

#[derive(Default)]
struct Survey {
    /// By each column's position, how many cells cannot be read, and the first of them.
    columns: BTreeMap<usize, (usize, String)>,
    /// The different cells, as long as all could be words for a missing value.
    words: Vec<String>,
    has_other_cells: bool,
}

/// Adds to `error` the names of all such columns, and the options that get past them. `--exclude`
/// is only offered if `may_exclude`.
pub fn naming_all_columns(
    error: Error,
    sheet: &Sheet,
    layout: &BlockLayout<'_>,
    may_exclude: bool,
    exec: &Exec,
) -> Error {
    let mut survey = Survey::default();
    // Any other fault in the file only ends the survey early, and is reported by a later run.
    if let Err(stop) = survey.read(sheet, layout, exec)
        && stop.is_cancelled()
    {
        return stop;
    }
    if survey.columns.is_empty() {
        return error;
    }
    let mut remedies = vec!["Correct them".to_owned()];
    if may_exclude && survey.columns.len() <= MOST_PASTED {
        let names: Vec<_> = survey.columns.keys().map(|&column| &sheet.names[column]).collect();
        remedies.push(format!("leave the columns out with --exclude {}", pasteable_list(&names)));
    }
    if !survey.has_other_cells {
        let words = [layout.numeric.missing_words, &survey.words].concat();
        let words = pasteable_list(&words);
        remedies.push(format!("read them as missing with --set data.missing_words={words}"));
    }
    // No mark follows an option, so that it can be copied up to the next space.
    Error::input(format!("{error}. {}. {}", survey.describe(&sheet.names), remedies.join(" or ")))
}

impl Survey {
    fn read(&mut self, sheet: &Sheet, layout: &BlockLayout<'_>, exec: &Exec) -> Result<()> {
        sheet.rows.for_each_row(&mut |row| {
            exec.check()?;
            if layout.has_numbers(row) {
                for column in layout.numeric.unreadable_in(row) {
                    self.add(column, row.text(column).trim());
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(())
    }

    fn add(&mut self, column: usize, cell: &str) {
        self.columns.entry(column).or_insert_with(|| (0, cell.into())).0 += 1;
        if self.has_other_cells || self.words.iter().any(|word| word == cell) {
            return;
        }
        self.words.push(cell.into());
        self.has_other_cells =
            self.words.len() > MOST_WORDS || cell.len() > LONGEST_WORD || looks_numeric(cell);
    }

    fn describe(&self, names: &[String]) -> String {
        let mut described = Vec::new();
        for (&column, (count, first)) in self.columns.iter().take(MOST_DESCRIBED) {
            let name = quoted(&names[column]);
            described.push(format!("{name} ({}, such as {})", thousands(*count), quoted(first)));
        }
        if self.columns.len() > MOST_DESCRIBED {
            described.push(format!("and {} more", thousands(self.columns.len() - MOST_DESCRIBED)));
        }
        let columns = counted(self.columns.len(), "column");
        format!("In all, cells cannot be read in {columns}: {}", described.join(", "))
    }
}
