//! Chooses which of a file's columns are searched, and why each other one is only carried along.

use std::collections::HashSet;

use wildmatch::WildMatch;

use super::carried::CarriedColumn;
use super::channels::is_marker;
use super::coding::Categories;
use super::column_stats::ColumnStats;
use super::embedding::coordinates;
use super::missing::MissingCounts;
use super::role::ColumnRole;
use super::settings::{Channels, DataSettings};
use super::summary::UnsearchedColumn;
use crate::error::{Error, Result};
use crate::read::{ColumnType, Sheet};
use crate::text::{pasteable_list, some_of};
use crate::warning::{Warning, WarningKind};

/// The role of each column of a file. Columns are given by their positions in it.
pub struct Roles {
    /// `None` for a column that is not read at all: a blank one, or a gene that is not searched.
    roles: Vec<Option<ColumnRole>>,
    /// Whether the role was guessed from the first rows, so that later rows may overturn it.
    is_guess: Vec<bool>,
    /// The columns of `data.given`. All are carried, and those that are no categories are read as
    /// numbers too.
    given: Vec<usize>,
    given_numbers: Vec<usize>,
}

/// The position of the column of this name or, if there is none, of all that fit it as a pattern.
pub fn matching(pattern: &str, names: &[String]) -> Vec<usize> {
    if let Some(column) = names.iter().position(|name| name == pattern) {
        return vec![column];
    }
    let pattern = WildMatch::new(pattern);
    (0..names.len()).filter(|&column| pattern.matches(&names[column])).collect()
}

/// The same among a file's columns. It is an error of the preset's `key` if none fits.
pub fn columns_named(pattern: &str, key: &str, sheet: &Sheet) -> Result<Vec<usize>> {
    let mut columns = matching(pattern, &sheet.names);
    if columns.is_empty()
        && let Some((_, items)) = sheet.lists.iter().find(|(list, _)| list == pattern)
    {
        columns.extend(items.clone());
    }
    if columns.is_empty() { Err(sheet.no_such_column(pattern).at(key)) } else { Ok(columns) }
}

impl Roles {
    /// Guesses each role from `head`, the statistics of the first rows, and lets the settings
    /// overrule the guesses.
    pub fn new(sheet: &Sheet, head: &[ColumnStats], settings: &DataSettings) -> Result<Self> {
        let mut roles = Self::guessed(sheet, head);
        roles.set_aside_for_recipes(sheet, settings);
        if !settings.columns.is_empty() {
            roles.keep_only(&settings.columns, sheet, head)?;
        }
        for (key, patterns, role) in [
            ("data.exclude", &settings.exclude, ColumnRole::Excluded),
            ("data.id", &settings.id, ColumnRole::Id),
        ] {
            for pattern in patterns {
                for column in columns_named(pattern, key, sheet)? {
                    roles.set(column, role);
                }
            }
        }
        for pattern in &settings.given {
            for column in columns_named(pattern, "data.given", sheet)? {
                roles.set(column, ColumnRole::Given);
            }
        }
        roles.given = roles.with_role(ColumnRole::Given);
        for (key, name, role) in [
            ("data.adjust", &settings.adjust, ColumnRole::Batch),
            ("data.label", &settings.label, ColumnRole::Label),
        ] {
            if !name.is_empty() {
                roles.set(sheet.position(name).map_err(|error| error.at(key))?, role);
            }
        }
        Ok(roles)
    }

    fn guessed(sheet: &Sheet, head: &[ColumnStats]) -> Self {
        // No table is mostly ids, so such columns are then large counts.
        let long_ids = head.iter().filter(|stats| stats.has_long_ids()).count();
        let are_counts = long_ids > 2 && 2 * long_ids > head.len();
        let guess = |column: usize| {
            let by_cells = head[column].role(&sheet.names[column]);
            match sheet.types[column] {
                ColumnType::Blank => (None, false),
                ColumnType::Matrix => (Some(ColumnRole::Searched), false),
                ColumnType::RowNames => (Some(ColumnRole::RowNames), false),
                ColumnType::Date => (Some(ColumnRole::Date), false),
                ColumnType::Id => (Some(ColumnRole::Identifier), false),
                ColumnType::Other if by_cells == ColumnRole::Searched => {
                    (Some(ColumnRole::Text), false)
                }
                ColumnType::Other => (Some(by_cells), false),
                _ if sheet.image.is_some() || sheet.is_list_item(column) => {
                    (Some(ColumnRole::Searched), false)
                }
                _ if are_counts && head[column].has_long_ids() => {
                    (Some(ColumnRole::Searched), false)
                }
                _ => (Some(by_cells), true),
            }
        };
        let (roles, is_guess) = (0..sheet.names.len()).map(guess).unzip();
        Self { roles, is_guess, given: Vec::new(), given_numbers: Vec::new() }
    }

    /// Follows `data.channels` and `data.embedding`. A column is still searched if a pattern in
    /// `data.columns` asks for it, which `*` does not.
    fn set_aside_for_recipes(&mut self, sheet: &Sheet, settings: &DataSettings) {
        let patterns = settings.columns.iter().filter(|pattern| *pattern != "*");
        let asked_for: HashSet<_> = patterns.flat_map(|own| matching(own, &sheet.names)).collect();
        let numeric = self.with_role(ColumnRole::Searched);
        let coordinates = settings.embedding.then(|| coordinates(sheet, &numeric));
        for column in numeric.into_iter().filter(|column| !asked_for.contains(column)) {
            if settings.channels == Channels::Markers && !is_marker(sheet, column) {
                self.set(column, ColumnRole::NotAMarker);
            } else if coordinates.as_ref().is_some_and(|own| own.binary_search(&column).is_err()) {
                self.set(column, ColumnRole::NotChosen);
            }
        }
    }

    /// Follows `data.columns`.
    fn keep_only(
        &mut self,
        patterns: &[String],
        sheet: &Sheet,
        head: &[ColumnStats],
    ) -> Result<()> {
        let mut is_chosen = vec![false; sheet.names.len()];
        for pattern in patterns {
            for column in columns_named(pattern, "data.columns", sheet)? {
                is_chosen[column] = true;
                // A name given in full overrules a guess, and a pattern does not.
                if sheet.names[column] == *pattern {
                    let is_categories = head[column].has_categories();
                    self.set(
                        column,
                        if is_categories { ColumnRole::Categories } else { ColumnRole::Searched },
                    );
                }
            }
        }
        for (column, is_chosen) in is_chosen.into_iter().enumerate() {
            if !is_chosen && self.roles[column].is_some() {
                self.set(column, ColumnRole::NotChosen);
            }
        }
        Ok(())
    }

    /// The searched columns that would be genes if the file held counts: those of its matrix or, if
    /// it has none, all of them.
    pub fn searched_genes(&self, sheet: &Sheet) -> Vec<usize> {
        let mut columns = self.with_role(ColumnRole::Searched);
        columns.retain(|&own| sheet.matrix.is_none() || sheet.types[own] == ColumnType::Matrix);
        columns
    }

    /// The genes whose counts make up a cell's sum. Those of a matrix do even if `data.columns`
    /// leaves them out of the search, so that the searched genes keep their usual values.
    pub fn library(&self, sheet: &Sheet) -> Vec<usize> {
        let mut columns = self.with_role(ColumnRole::NotChosen);
        columns.retain(|&column| sheet.types[column] == ColumnType::Matrix);
        columns.extend(self.searched_genes(sheet));
        columns.sort_unstable();
        columns
    }

    /// Of the `candidates`, searches the `chosen` ones and does not read the others.
    pub fn search_only(&mut self, chosen: &[usize], candidates: &[usize]) {
        for &column in candidates {
            self.roles[column] = None;
        }
        for &column in chosen {
            self.set(column, ColumnRole::Searched);
        }
    }

    /// Does not read the columns of a matrix that the user has left out, if they are many. As text
    /// they would take more memory than the dense matrix.
    pub fn ignore_most_of_matrix(&mut self, sheet: &Sheet) {
        const MOST_CARRIED: usize = 50;
        for role in [ColumnRole::NotChosen, ColumnRole::Excluded] {
            let mut columns = self.with_role(role);
            columns.retain(|&column| sheet.types[column] == ColumnType::Matrix);
            if columns.len() > MOST_CARRIED {
                self.search_only(&[], &columns);
            }
        }
    }

    /// Reads as numbers the given columns that are not among `categories`.
    pub fn read_given_numbers(&mut self, names: &[String], categories: &[Categories]) {
        let is_categories =
            |column: usize| categories.iter().any(|own| own.column == names[column]);
        self.given_numbers =
            self.given.iter().copied().filter(|&own| !is_categories(own)).collect();
    }

    /// Overrules the guesses by the columns that a stored run read as numbers. The version that
    /// stored it may have guessed otherwise.
    pub fn follow_stored(&mut self, names: &[String], stored: &[String]) {
        let stored: HashSet<&String> = stored.iter().collect();
        for (column, name) in names.iter().enumerate() {
            if stored.contains(name) && !self.given.contains(&column) {
                self.set(column, ColumnRole::Searched);
            } else if self.roles[column] == Some(ColumnRole::Searched) {
                self.set(column, ColumnRole::Carried);
            }
            self.is_guess[column] = false;
        }
    }

    fn set(&mut self, column: usize, role: ColumnRole) {
        self.roles[column] = Some(role);
        self.is_guess[column] = false;
    }

    /// Checks the guesses against a whole pass over the file, and says whether any was wrong.
    pub fn revise(
        &mut self,
        sheet: &Sheet,
        missing: &MissingCounts,
        carried: &[CarriedColumn],
        missing_words: &[String],
    ) -> bool {
        let mut revisions = Vec::new();
        for (index, column) in self.numeric().into_iter().enumerate() {
            if self.is_guess[column] && missing.is_mostly_empty(index) {
                revisions.push((column, ColumnRole::MostlyEmpty));
            }
        }
        for ((column, guess), carried) in self.carried().into_iter().zip(carried) {
            if !self.is_guess[column] {
                continue;
            }
            let mut stats = ColumnStats::default();
            for cell in carried.cells.iter() {
                stats.add_text(cell, sheet.notation(column), missing_words);
            }
            let role = stats.role(&carried.name);
            // A counter that begins again, as in files that were joined, is still no measurement.
            let is_restarted_counter = guess == ColumnRole::Counter && role == ColumnRole::Searched;
            if role != guess && !is_restarted_counter {
                revisions.push((column, role));
            }
        }
        for &(column, role) in &revisions {
            self.set(column, role);
        }
        !revisions.is_empty()
    }

    pub fn with_role(&self, role: ColumnRole) -> Vec<usize> {
        (0..self.roles.len()).filter(|&column| self.roles[column] == Some(role)).collect()
    }

    pub fn given(&self) -> &[usize] {
        &self.given
    }

    /// The columns that are read as numbers, in the file's order.
    pub fn numeric(&self) -> Vec<usize> {
        let mut columns = self.with_role(ColumnRole::Searched);
        columns.extend(&self.given_numbers);
        columns.sort_unstable();
        columns
    }

    /// Those of them that the user or the format insisted on.
    pub fn numeric_for_certain(&self) -> Vec<usize> {
        self.numeric().into_iter().filter(|&column| !self.is_guess[column]).collect()
    }

    pub fn carried(&self) -> Vec<(usize, ColumnRole)> {
        let with_role = |(column, role): (usize, &Option<ColumnRole>)| Some((column, (*role)?));
        let columns = self.roles.iter().enumerate().filter_map(with_role);
        columns.filter(|&(_, role)| role != ColumnRole::Searched).collect()
    }

    /// The carried columns as a result stores them.
    pub fn unsearched(&self, names: &[String]) -> Vec<UnsearchedColumn> {
        let numeric = self.numeric();
        let describe = |(column, role): (usize, ColumnRole)| UnsearchedColumn {
            name: names[column].clone(),
            role,
            inputs_before: numeric.partition_point(|&own| own < column),
        };
        self.carried().into_iter().map(describe).collect()
    }

    /// Names the columns that are carried though the user did not ask for that.
    pub fn warnings(&self, names: &[String], is_news: impl Fn(usize) -> bool) -> Vec<Warning> {
        use ColumnRole::{Counter, Date, Identifier, MostlyEmpty, RowNames, Text};
        let carried = self.carried();
        let mut warnings = Vec::new();
        let mut warn = |kind, roles: &[ColumnRole], reason: &str, may_be_wrong: bool| {
            let columns =
                carried.iter().filter(|(column, role)| roles.contains(role) && is_news(*column));
            let columns: Vec<_> = columns.map(|&(column, _)| &names[column]).collect();
            if !columns.is_empty() {
                let mut message =
                    format!("carried along, not searched ({reason}): {}", some_of(&columns));
                if may_be_wrong {
                    let list = pasteable_list(&["*", columns[0]]);
                    message += &format!("; to search one, add it as in --columns {list}");
                }
                warnings.push(Warning::new(kind, message));
            }
        };
        warn(WarningKind::TextColumn, &[Text, RowNames], "text or row names", false);
        let reason = "row counters, identifiers or dates";
        warn(WarningKind::IdColumn, &[Counter, Identifier, Date], reason, true);
        warn(WarningKind::EmptyColumn, &[MostlyEmpty], "more than half empty", true);
        warnings
    }

    pub fn nothing_to_search(&self, sheet: &Sheet) -> Error {
        let names = &sheet.names;
        let describe = |(column, role): (usize, ColumnRole)| format!("{} ({role})", names[column]);
        let columns: Vec<_> = self.carried().into_iter().map(describe).collect();
        let mut message =
            format!("there is no column of numbers to search, only [{}]", some_of(&columns));
        if let Some(lists) = sheet.warnings.iter().find(|own| own.is(WarningKind::ListColumn)) {
            message += &format!("; {}", lists.message);
        }
        Error::input(message)
    }
}
