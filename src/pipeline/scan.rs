//! One pass over a file that is to be searched.
//!
//! A pass follows a plan, which rests on guesses from the first rows. If the other rows prove a
//! guess wrong, the plan is revised and the file is read again. Most files are read once.

use super::carried::CarriedColumns;
use super::collect::BlockSink;
use super::column_stats::ColumnStats;
use super::examples::{ExampleFinder, Examples};
use super::missing::MissingCounts;
use super::roles::Roles;
use super::sample::SampleBudget;
use super::settings::DataSettings;
use super::summary::InputSummary;
use super::totals::{TableEnd, TotalsDetector};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::read::{self, NonRowPolicy, Selection, Sheet};
use crate::table::FileRow;
use crate::text::{counted, some_of, thousands};
use crate::warning::{Warning, WarningKind};

/// How a file is to be read.
pub struct ReadPlan<'a> {
    sheet: &'a Sheet,
    settings: &'a DataSettings,
    roles: Roles,
    budget: SampleBudget,
    /// The rows that a sample must hold because `data.like` names them, as far as that is known.
    examples: Vec<FileRow>,
    /// Where totals begin, once a pass has found any at the end.
    table_end: Option<TableEnd>,
    /// Whether the first rows lack so many values that an imputer is likely to be needed.
    pub expects_imputer: bool,
}

/// What a pass has learnt, apart from the numbers themselves.
pub struct Scan {
    pub carried: CarriedColumns,
    pub missing: MissingCounts,
    pub examples: Examples,
    /// If only a sample is held, the `data.memory_gb` that gives it again.
    pub sample_gigabytes: Option<f64>,
    pub summary: InputSummary,
    pub warnings: Vec<Warning>,
}

impl<'a> ReadPlan<'a> {
    pub fn new(sheet: &'a Sheet, settings: &'a DataSettings) -> Result<Self> {
        let head = ColumnStats::of_head(sheet, &settings.reading.missing_words)?;
        let roles = Roles::new(sheet, &head, settings)?;
        let searched = roles.searched();
        // This overstates the share of incomplete rows if some lack several values.
        let incomplete_share = searched.iter().map(|&column| head[column].missing_share()).sum();
        Ok(Self {
            sheet,
            settings,
            roles,
            budget: SampleBudget::new(settings, searched.len(), sheet.len)?,
            examples: ExampleFinder::guess(&settings.like),
            table_end: None,
            expects_imputer: settings.missing.imputes(incomplete_share),
        })
    }

    /// The names of the columns that are read as numbers.
    pub fn inputs(&self) -> Vec<String> {
        self.roles.searched().into_iter().map(|column| self.sheet.names[column].clone()).collect()
    }

    /// About how many rows a pass will hold, or 0 if that is not known.
    pub fn expected_rows(&self) -> usize {
        let holds_all = !self.budget.is_sampling() && self.settings.conditions.is_empty();
        self.sheet.len.filter(|_| holds_all).unwrap_or(0)
    }

    /// Reads the whole file, and hands `sink` the rows that are held. Returns `None` if the plan
    /// had to be revised. What `sink` got is then of no use, and another pass is needed.
    pub fn scan(&mut self, exec: &Exec, sink: BlockSink<'_>) -> Result<Option<Scan>> {
        let (sheet, settings) = (self.sheet, self.settings);
        let searched = self.roles.searched();
        let carried_roles = self.roles.carried();
        let selection = Selection {
            numeric: &searched,
            // `true` and `false` count as 1 and 0 only in a column that is known to be searched. In
            // one that is only guessed to hold numbers, they are words like any other.
            booleans: &self.roles.searched_for_certain(),
            text: &Vec::from_iter(carried_roles.iter().map(|&(column, _)| column)),
            conditions: &settings.conditions,
            missing_words: &settings.reading.missing_words,
            may_exclude: true,
        };
        let named = carried_roles.iter().map(|&(column, role)| (sheet.names[column].clone(), role));
        let mut carried = CarriedColumns::new(named, self.budget.is_sampling());
        let mut finder = ExampleFinder::new(&settings.like, &carried.columns);
        let mut missing = MissingCounts::new(searched.len());
        let mut totals = TotalsDetector::new(searched.len());
        let mut counts = RowCounts::default();

        self.budget.begin_pass();
        let notes = read::for_each_batch(sheet, &selection, exec, &mut |blocks| {
            for mut block in blocks {
                counts.in_file += block.file_rows.len();
                if let Some(end) = &self.table_end {
                    counts.totals += block.remove_numbers_from(end.row)?;
                }
                counts.searchable += block.numbers.len();
                finder.add(&block);
                block.retain_rows(&self.budget.choose(&block, &self.examples))?;
                carried.append(&block);
                // With no column to search, the pass only checks the guesses about the others.
                if !searched.is_empty() {
                    missing.add(&block);
                    totals.add(&block);
                    sink(block)?;
                }
            }
            Ok(())
        })?;

        if self.budget.is_exceeded() {
            self.budget.shrink()?;
            return Ok(None);
        }
        let looks_for_totals =
            settings.reading.non_rows == NonRowPolicy::Skip && !self.budget.is_sampling();
        if looks_for_totals && self.table_end.is_none() {
            self.table_end = totals.table_end(&carried);
            if self.table_end.is_some() {
                return Ok(None);
            }
        }
        let end_warning = self.table_end.as_ref().map(|end| end.warning(counts.totals));
        counts.totals += notes.totals;
        let mut warnings = self.warnings(counts, missing.rows())?;
        warnings.extend(notes.warnings);
        warnings.extend(end_warning);
        if self.roles.revise(sheet, &missing, &carried.columns, &settings.reading.missing_words) {
            self.budget = SampleBudget::new(settings, self.roles.searched().len(), sheet.len)?;
            return Ok(None);
        }
        if searched.is_empty() {
            return Err(self.roles.nothing_to_search(&sheet.names));
        }
        let examples = finder.finish(counts.in_file)?;
        if self.budget.is_sampling() && examples.rows != self.examples {
            self.examples = examples.rows;
            return Ok(None);
        }

        let mut summary = InputSummary {
            format: sheet.form.clone(),
            rows: counts.in_file,
            non_rows: notes.non_rows,
            unsearched: self.roles.unsearched(&sheet.names),
            image: sheet.image.filter(|[height, width]| height * width == searched.len()),
            ..InputSummary::default()
        };
        summary.leave_out(counts.totals, "as totals");
        summary.leave_out(counts.failing_conditions(), "by data.where");
        summary.leave_out(counts.searchable - missing.rows(), "of the search, to fit the memory");
        let sample_gigabytes = self.budget.gigabytes();
        Ok(Some(Scan { carried, missing, examples, sample_gigabytes, summary, warnings }))
    }

    /// The warnings about the file, its columns and the rows chosen. `searched` rows are held with
    /// their numbers. It is an error if `data.where` keeps none.
    fn warnings(&self, counts: RowCounts, searched: usize) -> Result<Vec<Warning>> {
        let mut warnings = self.sheet.warnings.clone();
        warnings.extend(self.roles.warnings(&self.sheet.names));
        if counts.failing_conditions() > 0 {
            let message = format!(
                "data.where {} keeps {} of {}",
                some_of(&self.settings.conditions),
                thousands(counts.searchable),
                counted(counts.in_file, "row")
            );
            if counts.searchable == 0 {
                return Err(Error::input(message));
            }
            warnings.push(Warning::new(WarningKind::RowsChosen, message));
        }
        warnings.extend(self.budget.warning(searched, counts.searchable));
        Ok(warnings)
    }
}

#[derive(Clone, Copy, Default)]
struct RowCounts {
    in_file: usize,
    totals: usize,
    /// The other rows that pass `data.where`.
    searchable: usize,
}

impl RowCounts {
    fn failing_conditions(self) -> usize {
        self.in_file - self.totals - self.searchable
    }
}
