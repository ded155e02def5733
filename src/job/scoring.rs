//! Scores every row of a table with a result: the rows that were searched, or new ones.

use std::collections::HashSet;

use super::outcome::Outcome;
use super::row_scorer::{RowScorer, ScoredRows};
use super::tally::Tally;
use crate::error::{Error, Result};
use crate::exec::{Exec, blocks};
use crate::explain::{RangeCounts, Suspect};
use crate::linalg::{Matrix, block_len};
use crate::pipeline::{ColumnRole, DataSettings, NewRows};
use crate::preset::Preset;
use crate::read::{Block, TextColumn};
use crate::result::RunResult;
use crate::table::{FileRow, Table, TableRow};
use crate::text::excerpt;
use crate::warning::{Warning, WarningKind};

/// The threads score this many blocks of the searched rows before any is handed on.
const BLOCKS_AT_ONCE: usize = 16;

/// A pass over all rows of a table.
pub struct ScoringPass<'a> {
    pub scorer: RowScorer<'a>,
    rows: PassRows<'a>,
}

enum PassRows<'a> {
    /// A run holds them all.
    Searched(&'a Outcome),
    /// They are read as the pass goes. If they are of a run that searched a sample, it is here too.
    Read(Box<NewRows<'a>>, Option<&'a Outcome>),
}

/// Some rows of the file, in order.
pub struct ScoredBlock<'a> {
    /// Each row, with the index of its cells in `text`.
    pub lines: Vec<(FileRow, usize)>,
    pub text: Vec<&'a TextColumn>,
    /// Those of the rows that have numbers.
    pub scored: &'a ScoredRows,
}

impl ScoredBlock<'_> {
    /// For each line, its position among the scored rows, if it has numbers.
    pub fn scored_indices(&self) -> impl Iterator<Item = Option<usize>> {
        let mut scored = self.scored.file_rows.iter().enumerate().peekable();
        let index_of =
            move |(row, _): &(FileRow, _)| Some(scored.next_if(|(_, own)| *own == row)?.0);
        self.lines.iter().map(index_of)
    }
}

impl RunResult {
    /// A preset that reads a file as this result's own file was read.
    pub fn reading_preset(&self) -> Result<Preset> {
        let mut preset = Preset::default();
        for (key, value) in &self.reading_keys {
            let value =
                toml::Value::try_from(value).map_err(|error| Error::input(error.to_string()))?;
            preset.set_value(key, value)?;
        }
        Ok(preset)
    }
}

impl<'a> ScoringPass<'a> {
    /// A pass over a run's own data.
    pub fn of_the_run(outcome: &'a Outcome) -> Result<Self> {
        let Outcome { data, result, exec, .. } = outcome;
        let Some(file) = &data.streamed else {
            let listed = Vec::from_iter(outcome.methods().map(|(_, own)| &*own.assessment.of_row));
            let scorer = RowScorer::new(result, &listed);
            return Ok(Self { scorer, rows: PassRows::Searched(outcome) });
        };
        let settings = &outcome.preset.settings.data;
        let exec = exec.doing("writing the scores");
        let rows = NewRows::open(&result.pipeline, settings, file.stamp.clone(), &exec)
            .map_err(|error| error.at(settings.source_name()))?;
        let rows = PassRows::Read(rows.into(), Some(outcome));
        Ok(Self { scorer: RowScorer::new(result, &[]), rows })
    }

    /// A pass over the rows that `settings` name, with the warnings about them that are known already.
    pub fn of_new_rows(
        result: &'a RunResult,
        settings: &'a DataSettings,
        exec: &Exec,
    ) -> Result<(Self, Vec<Warning>)> {
        let known: HashSet<&str> = result.column_roles().map(|(name, _)| name).collect();
        let rows = NewRows::open(&result.pipeline, settings, settings.stamp(), exec)
            .and_then(|rows| rows.ensure_no_longer_list(|name| known.contains(name)).map(|()| rows))
            .map_err(|error| error.at(settings.source_name()))?;
        let mut warnings = rows.warnings.clone();
        for method in result.methods_without_a_rule() {
            let message =
                format!("the clusters of {method} cannot extend to new rows, and are left out");
            warnings.push(Warning::new(WarningKind::SampledClusters, message));
        }
        let rows = PassRows::Read(rows.into(), None);
        Ok((Self { scorer: RowScorer::new(result, &[]), rows }, warnings))
    }

    /// The names of each block's columns of text.
    pub fn carried_names(&self) -> Vec<&str> {
        match &self.rows {
            PassRows::Searched(outcome) => {
                outcome.data.carried.columns.iter().map(|column| &*column.name).collect()
            }
            PassRows::Read(rows, _) => rows.carried_names(),
        }
    }

    /// Calls `work` with each block, on any thread, and hands what it makes to `visit` in order.
    pub fn run<T: Send>(
        &self,
        work: &(dyn Fn(ScoredBlock<'_>) -> Result<T> + Sync),
        visit: &mut dyn FnMut(T) -> Result<()>,
    ) -> Result<Tally> {
        match &self.rows {
            PassRows::Searched(outcome) => self.run_on_searched(outcome, work, visit),
            PassRows::Read(rows, outcome) => {
                let tally = self.run_on_read(rows, work, visit)?;
                if let Some(outcome) = outcome {
                    outcome.streamed_suspects.get_or_init(|| tally.suspects.clone());
                }
                Ok(tally)
            }
        }
    }

    fn run_on_searched<T: Send>(
        &self,
        outcome: &Outcome,
        work: &(dyn Fn(ScoredBlock<'_>) -> Result<T> + Sync),
        visit: &mut dyn FnMut(T) -> Result<()>,
    ) -> Result<Tally> {
        let Outcome { data, exec, .. } = outcome;
        let (table, scorer) = (&data.table, &self.scorer);
        let mut tally = Tally::new(scorer);
        tally.suspects = outcome.suspects()?.cloned().unwrap_or_default();
        let outlier_scorer = outcome.result.outlier_scorer.as_ref();
        let first_table_row = |row: usize| table.file_rows.partition_point(|own| own.0 < row);
        let lines_per_block = block_len(table.dims());
        for lines in blocks(0..data.summary.rows, BLOCKS_AT_ONCE * lines_per_block) {
            let made = exec.map(blocks(lines, lines_per_block), |lines| {
                let rows = first_table_row(lines.start)..first_table_row(lines.end);
                let outlier_scores = outlier_scorer.map(|own| own.of_table(table, rows.clone()));
                let scored = scorer.score(table, rows, outlier_scores);
                // Every row of the file is held, so its cells are at its own position.
                let lines = lines.map(|row| (FileRow(row), row)).collect();
                let text = data.carried.columns.iter().map(|column| &column.cells).collect();
                Ok((work(ScoredBlock { lines, text, scored: &scored })?, scored))
            })?;
            for (made, scored) in made {
                tally.add(&scored, scorer);
                visit(made)?;
            }
        }
        Ok(tally)
    }

    fn run_on_read<T: Send>(
        &self,
        rows: &NewRows<'_>,
        work: &(dyn Fn(ScoredBlock<'_>) -> Result<T> + Sync),
        visit: &mut dyn FnMut(T) -> Result<()>,
    ) -> Result<Tally> {
        let (scorer, result) = (&self.scorer, self.scorer.result);
        let names = rows.carried_names();
        let ids = id_positions(result, &names);
        let texts = result.input.embedding.as_ref().and_then(|own| own.text.as_deref());
        let texts = names.iter().position(|&name| Some(name) == texts);
        let mut tally = Tally::new(scorer);
        tally.suspects.id_names = ids.iter().map(|&id| names[id].into()).collect();

        let score = |block: &Block, table: &Table, as_read: &Matrix<f64>| {
            let (outlier_scores, suspects) =
                outliers(result, block, table, as_read, &ids, texts).unzip();
            let scored = scorer.score(table, 0..table.len(), outlier_scores);
            let lines = block.file_rows.iter().copied().zip(0..).collect();
            let made =
                work(ScoredBlock { lines, text: block.text.iter().collect(), scored: &scored })?;
            Ok((made, scored, suspects, RangeCounts::of(as_read, &result.ranges)))
        };
        let read = rows.map_blocks(score, |(made, scored, suspects, ranges)| {
            tally.add(&scored, scorer);
            tally.suspects.rows.extend(suspects.into_iter().flatten());
            tally.ranges.add(ranges);
            visit(made)
        });
        tally.warnings = read.map_err(|error| error.at(rows.source_name()))?;
        tally.suspects.among = tally.rows;
        tally.suspects.sort();
        Ok(tally)
    }
}

/// The `outlier_score` of each row of a block's table, and the suspects among them. `ids` are the
/// positions of the text columns that name the rows, and `texts` is that of what was embedded.
fn outliers(
    result: &RunResult,
    block: &Block,
    table: &Table,
    as_read: &Matrix<f64>,
    ids: &[usize],
    texts: Option<usize>,
) -> Option<(Vec<f64>, Vec<Suspect>)> {
    let scorer = result.outlier_scorer.as_ref()?;
    let scores = scorer.of_table(table, 0..table.len());
    let mut suspects = Vec::new();
    for (index, line) in block.numeric_indices().enumerate() {
        if scorer.is_suspect(scores[index]) {
            let ids = ids.iter().map(|&id| block.text[id].get(line).into()).collect();
            let as_read = |column: usize| as_read.row(index)[column];
            let row = (table.file_rows[index], ids);
            let searched = table.row(TableRow(index));
            let suspect = Suspect::new(row, &searched, as_read, scorer, &result.pipeline);
            let text = texts.map(|texts| excerpt(block.text[texts].get(line)));
            suspects.push(Suspect { text, ..suspect });
        }
    }
    Some((scores, suspects))
}

/// Which of the carried columns of new rows name them: the ids of the search, if it had any.
fn id_positions(result: &RunResult, carried: &[&str]) -> Vec<usize> {
    let with_role = |role: ColumnRole| {
        let names = result.input.unsearched.iter().filter(|column| column.role == role);
        Vec::from_iter(
            names.filter_map(|column| carried.iter().position(|name| *name == column.name)),
        )
    };
    let by_role = [ColumnRole::Id, ColumnRole::Identifier, ColumnRole::RowNames].map(with_role);
    by_role.into_iter().find(|positions| !positions.is_empty()).unwrap_or_default()
}
