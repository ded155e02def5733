//! One pass over a file that is to be searched.
//!
//! A pass follows a plan, which rests on guesses from the first rows. If the other rows prove a
//! guess wrong, the plan is revised and the file is read again. Most files are read once.

use std::collections::BTreeSet;

use super::batches::SMALLEST_BATCH;
use super::carried::CarriedColumns;
use super::channels::raw_file_warning;
use super::coding::{Categories, Coding};
use super::collect::BlockSink;
use super::column_stats::ColumnStats;
use super::embedding;
use super::examples::{ExampleFinder, Examples};
use super::expression::Expression;
use super::fit_categories::fit_categories;
use super::fit_counts::{ColumnChoice, choose_columns};
use super::missing::MissingCounts;
use super::normaliser::Normaliser;
use super::role::ColumnRole;
use super::roles::{Roles, columns_named};
use super::sample::SampleBudget;
use super::sentinels::{SentinelDetector, Sentinels};
use super::settings::{Channels, DataSettings};
use super::steps::Pipeline;
use super::summary::InputSummary;
use super::totals::{TableEnd, TotalsDetector};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::read::{self, ColumnType, NonRowPolicy, Selection, Sheet};
use crate::table::FileRow;
use crate::text::{counted, some_of, thousands};
use crate::warning::{Warning, WarningKind};

/// How a file is to be read.
pub struct ReadPlan<'a> {
    pub sheet: &'a Sheet,
    settings: &'a DataSettings,
    roles: Roles,
    choice: ColumnChoice,
    categories: Vec<Categories>,
    /// Those that the user has named, and those that the passes so far have found.
    sentinels: Sentinels,
    detects_sentinels: bool,
    sentinel_warnings: Vec<Warning>,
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
    pub expression: Option<Expression>,
    pub examples: Examples,
    /// If only a sample is held, the `data.memory_gb` that gives it again.
    pub sample_gigabytes: Option<f64>,
    pub summary: InputSummary,
    pub warnings: Vec<Warning>,
}

impl<'a> ReadPlan<'a> {
    /// If a `stored` pipeline is given, the plan has its columns and its coding.
    pub fn new(
        sheet: &'a Sheet,
        settings: &'a DataSettings,
        stored: Option<&Pipeline>,
        exec: &Exec,
    ) -> Result<Self> {
        let head = ColumnStats::of_head(sheet, &settings.reading.missing_words)?;
        let mut roles = Roles::new(sheet, &head, settings)?;
        let choice = choose_columns(sheet, &mut roles, settings, stored, exec)?;
        roles.ignore_most_of_matrix(sheet);
        let mut sentinels = Sentinels::new();
        let categories = if let Some(stored) = stored {
            roles.follow_stored(&sheet.names, stored.read_inputs());
            sentinels.clone_from(stored.coding().sentinels());
            stored.coding().categories().to_vec()
        } else {
            for (pattern, code) in settings.named_sentinels()? {
                for column in columns_named(pattern, "data.sentinels", sheet)? {
                    sentinels.entry(sheet.names[column].clone()).or_default().push(code);
                }
            }
            fit_categories(sheet, &roles, &head, settings, exec)?
        };
        roles.read_given_numbers(&sheet.names, &categories);
        // This overstates the share of incomplete rows if some lack several values.
        let incomplete_share =
            roles.numeric().iter().map(|&column| head[column].missing_share()).sum();
        Ok(Self {
            sheet,
            settings,
            budget: new_budget(sheet, settings, &roles, &categories)?,
            roles,
            categories,
            sentinels,
            // Neither a pixel's value nor a count is ever a code.
            detects_sentinels: settings.detects_sentinels()
                && stored.is_none()
                && sheet.image.is_none()
                && choice.counts.is_none(),
            choice,
            sentinel_warnings: Vec::new(),
            examples: ExampleFinder::guess(&settings.like),
            table_end: None,
            expects_imputer: settings.missing.imputes(incomplete_share),
        })
    }

    /// A pipeline for the blocks of the next pass, with no imputer and no transforms yet.
    pub fn pipeline(&self) -> Pipeline {
        let mut inputs = self.names_of(&self.roles.numeric());
        let coding = Coding::new(&inputs, &self.sentinels, self.categories.clone());
        inputs.extend(self.categories.iter().flat_map(Categories::indicator_names));
        Pipeline::new(inputs, None).with_counts(self.choice.counts.clone()).with_coding(coding)
    }

    /// The inputs that `data.given` stands for: numbers, and the indicators of categories.
    pub fn given_inputs(&self) -> Vec<String> {
        let mut inputs = Vec::new();
        for name in self.names_of(self.roles.given()) {
            match self.categories.iter().find(|categories| categories.column == name) {
                Some(categories) => inputs.extend(categories.indicator_names()),
                None => inputs.push(name),
            }
        }
        inputs
    }

    fn names_of(&self, columns: &[usize]) -> Vec<String> {
        columns.iter().map(|&column| self.sheet.names[column].clone()).collect()
    }

    /// About how many rows a pass will hold, or 0 if that is not known.
    pub fn expected_rows(&self) -> usize {
        let holds_all = !self.budget.is_sampling() && self.settings.conditions.is_empty();
        self.sheet.len.filter(|_| holds_all).unwrap_or(0)
    }

    /// Reads the whole file, and hands `sink` the rows that are held, coded. Returns `None` if the
    /// plan had to be revised. What `sink` got is then of no use, and another pass is needed.
    pub fn scan(&mut self, exec: &Exec, sink: BlockSink<'_>) -> Result<Option<Scan>> {
        let (sheet, settings) = (self.sheet, self.settings);
        let pipeline = self.pipeline();
        let numeric = self.roles.numeric();
        let carried_roles = self.roles.carried();
        let normaliser = Normaliser::of(&pipeline, sheet)?;
        let genes = normaliser.as_ref().map_or(&[][..], |own| &own.library.positions);
        let selection = Selection {
            numeric: &Vec::from_iter(
                numeric.iter().copied().filter(|own| genes.binary_search(own).is_err()),
            ),
            sparse: genes,
            // `true` and `false` count as 1 and 0 only in a column that is known to be searched. In
            // one that is only guessed to hold numbers, they are words like any other.
            booleans: &self.roles.numeric_for_certain(),
            text: &Vec::from_iter(carried_roles.iter().map(|&(column, _)| column)),
            conditions: &settings.conditions,
            missing_words: &settings.reading.missing_words,
            may_exclude: true,
        };
        let named = carried_roles.iter().map(|&(column, role)| (sheet.names[column].clone(), role));
        let mut carried = CarriedColumns::new(named, self.budget.is_sampling());
        let mut finder = ExampleFinder::new(&settings.like, &carried.columns);
        let mut missing = MissingCounts::new(numeric.len());
        let mut totals = TotalsDetector::new(numeric.len());
        let mut codes =
            SentinelDetector::new(if self.detects_sentinels { numeric.len() } else { 0 });
        let mut counts = RowCounts::default();
        let mut rare_categories = BTreeSet::new();
        let mut expression = normaliser.as_ref().map(|_| Expression::default());

        self.budget.begin_pass();
        let notes = read::for_each_batch(sheet, &selection, exec, &mut |mut blocks| {
            if let Some(normaliser) = &normaliser {
                counts.too_few_counts += normaliser.apply(&mut blocks, sheet, exec)?;
            }
            for mut block in blocks {
                counts.in_file += block.file_rows.len();
                if let Some(end) = &self.table_end {
                    counts.at_end += block.remove_numbers_from(end.row)?;
                }
                counts.chosen += block.numbers.len();
                pipeline.coding().apply(&mut block, &mut rare_categories)?;
                counts.searchable += block.numbers.len();
                finder.add(&block);
                codes.add(&block);
                block.retain_rows(&self.budget.choose(&block, &self.examples))?;
                carried.append(&block);
                if let Some(expression) = &mut expression {
                    expression.append(&block);
                }
                // With no column to search, the pass only checks the guesses about the others.
                if !pipeline.inputs().is_empty() {
                    missing.add(&block);
                    totals.add(&block);
                    sink(block)?;
                }
            }
            Ok(())
        })?;
        counts.totals = counts.at_end + notes.totals;

        if self.budget.is_exceeded() {
            self.budget.shrink()?;
            return Ok(None);
        }
        let codes = codes.finish();
        // Totals come first, since they would widen the ranges by which sentinels are told.
        if self.finds_table_end(&totals, &carried) {
            return Ok(None);
        }
        if codes.has_sentinels() {
            self.sentinel_warnings.push(codes.add_to(&mut self.sentinels, pipeline.inputs()));
            return Ok(None);
        }
        let mut warnings = self.warnings(counts, missing.rows(), &rare_categories)?;
        warnings.extend(normaliser.iter().flat_map(|own| own.warnings.iter().cloned()));
        warnings.extend(notes.warnings);
        warnings.extend(codes.warning_of_doubts(pipeline.inputs(), &settings.sentinels));
        if self.roles.revise(sheet, &missing, &carried.columns, &settings.reading.missing_words) {
            self.budget = new_budget(sheet, settings, &self.roles, &self.categories)?;
            return Ok(None);
        }
        if pipeline.inputs().len() == self.given_inputs().len() {
            return Err(self.roles.nothing_to_search(sheet));
        }
        let examples = finder.finish(counts.in_file)?;
        if self.budget.is_sampling() && examples.rows != self.examples {
            self.examples = examples.rows;
            return Ok(None);
        }

        let searched = self.roles.with_role(ColumnRole::Searched);
        let embedding = embedding::recognise(sheet, &searched, &carried, settings)?;
        warnings.extend(embedding.as_ref().and_then(|own| own.warning(&carried)));
        let mut summary = InputSummary {
            embedding,
            format: sheet.form.clone(),
            rows: counts.in_file,
            non_rows: notes.non_rows,
            unsearched: self.roles.unsearched(&sheet.names),
            image: sheet.image.filter(|[height, width]| height * width == pipeline.inputs().len()),
            ..InputSummary::default()
        };
        summary.leave_out(counts.totals, "as totals");
        summary.leave_out(counts.failing_conditions(), "by data.where");
        summary.leave_out(counts.too_few_counts, "for too few counts");
        summary.leave_out(counts.chosen - counts.searchable, "in small categories");
        summary.leave_out(counts.searchable - missing.rows(), "of the search, to fit the memory");
        let sample_gigabytes = self.budget.gigabytes();
        Ok(Some(Scan {
            carried,
            missing,
            expression,
            examples,
            sample_gigabytes,
            summary,
            warnings,
        }))
    }

    /// Looks for totals at the end of the file, once, and says whether it found any.
    fn finds_table_end(&mut self, totals: &TotalsDetector, carried: &CarriedColumns) -> bool {
        let keeps_all = self.settings.reading.non_rows == NonRowPolicy::Keep
            || self.sheet.matrix.is_some()
            || self.choice.counts.is_some();
        if keeps_all || self.budget.is_sampling() || self.table_end.is_some() {
            return false;
        }
        self.table_end = totals.table_end(carried);
        self.table_end.is_some()
    }

    /// The warnings about the file, its columns and the rows chosen. `searched` rows are held with
    /// their numbers. It is an error if `data.where` keeps none.
    fn warnings(
        &self,
        counts: RowCounts,
        searched: usize,
        rare_categories: &BTreeSet<String>,
    ) -> Result<Vec<Warning>> {
        let mut warnings = self.sheet.warnings.clone();
        warnings.extend(raw_file_warning(self.sheet, self.settings));
        // It is no surprise that a matrix's annotations, an embedding's texts or a cytometer's clock
        // are carried along.
        let is_recipe = self.settings.embedding || self.settings.channels == Channels::Markers;
        if self.sheet.matrix.is_none() && !is_recipe {
            // Nor is it for the index of a data frame.
            let is_index = |column: usize| {
                matches!(self.sheet.types[column], ColumnType::Id | ColumnType::RowNames)
            };
            let is_news = |column| self.settings.held.is_none() || !is_index(column);
            warnings.extend(self.roles.warnings(&self.sheet.names, is_news));
        }
        warnings.extend(self.choice.warnings.iter().cloned());
        if counts.failing_conditions() > 0 {
            let message = format!(
                "data.where {} keeps {} of {}",
                some_of(&self.settings.conditions),
                thousands(counts.chosen),
                counted(counts.in_file, "row")
            );
            if counts.chosen == 0 {
                return Err(Error::input(message));
            }
            warnings.push(Warning::new(WarningKind::RowsChosen, message));
        }
        if !rare_categories.is_empty() {
            let message = format!(
                "given categories of fewer than {SMALLEST_BATCH} rows cannot be allowed for, which leaves out {}: {}",
                counted(counts.chosen - counts.searchable, "row"),
                some_of(&Vec::from_iter(rare_categories))
            );
            warnings.push(Warning::new(WarningKind::SmallBatch, message));
        }
        warnings.extend(self.table_end.as_ref().map(|end| end.warning(counts.at_end)));
        warnings.extend(self.sentinel_warnings.iter().cloned());
        warnings.extend(self.budget.warning(searched, counts.searchable));
        Ok(warnings)
    }
}

fn new_budget(
    sheet: &Sheet,
    settings: &DataSettings,
    roles: &Roles,
    categories: &[Categories],
) -> Result<SampleBudget> {
    let indicators: usize = categories.iter().map(|own| own.values.len()).sum();
    SampleBudget::new(settings, roles.numeric().len() + indicators, sheet.len)
}

#[derive(Clone, Copy, Default)]
struct RowCounts {
    in_file: usize,
    /// The rows of totals, and those of them that were only found at the end of a pass.
    totals: usize,
    at_end: usize,
    /// The cells that pass `data.where`, but not `data.min_counts`.
    too_few_counts: usize,
    /// The other rows that pass `data.where`.
    chosen: usize,
    /// Those of them whose categories are known.
    searchable: usize,
}

impl RowCounts {
    fn failing_conditions(self) -> usize {
        self.in_file - self.totals - self.too_few_counts - self.chosen
    }
}
