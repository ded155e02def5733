//! `scores.csv`, for the rows searched and for new ones alike.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::ops::Range;

use super::tables::escaped;
use crate::error::{Error, Result};
use crate::exec::blocks;
use crate::explain::{RangeCounts, Suspect, Suspects};
use crate::job::Outcome;
use crate::linalg::{Matrix, block_len};
use crate::model::{ClusterRule, Direction, MethodResult, OutlierScorer, TableScorer, Tree, stem};
use crate::pipeline::{ColumnRole, NewRows};
use crate::read::{Block, TextColumn};
use crate::result::RunResult;
use crate::table::{FileRow, Table};
use crate::text::excerpt;
use crate::text::printable;
use crate::warning::Warning;

/// The threads format this many blocks of lines before any is written.
const BLOCKS_AT_ONCE: usize = 16;

/// How users' text is written.
#[derive(Clone, Copy)]
pub struct TextStyle {
    /// Whether text that a spreadsheet would run as a formula is escaped.
    pub escape_formulas: bool,
    /// Whether control characters are replaced, as they must be on a terminal.
    pub printable: bool,
}

impl TextStyle {
    pub fn cell(self, text: &str) -> std::borrow::Cow<'_, str> {
        let text = escaped(text, self.escape_formulas);
        if self.printable { printable(&text).into() } else { text }
    }
}

pub struct ScoreWriter<'a> {
    result: &'a RunResult,
    directions: Vec<&'a Direction>,
    clusters: Vec<ClusterColumn<'a>>,
    style: TextStyle,
}

/// A method's column of clusters.
struct ClusterColumn<'a> {
    method: &'a MethodResult,
    source: ClusterSource<'a>,
    /// The name of each cluster, if the user has named any node of the method's tree.
    names: Option<Vec<Option<&'a str>>>,
}

/// What some lines add to the counts of a pass.
struct Counts {
    /// For each finding, how many of the rows are members.
    members: Vec<usize>,
    /// For each column of clusters, the cluster of each row.
    clusters: Vec<Vec<u32>>,
}

enum ClusterSource<'a> {
    Rule(&'a ClusterRule),
    /// The cluster of each row that was searched.
    Listed(&'a [u32]),
}

/// What a pass over new rows has counted.
#[derive(Default)]
pub struct Written {
    /// How many rows were scored.
    pub rows: usize,
    /// For each finding, how many of them are members.
    pub members: Vec<usize>,
    /// For each method with clusters, by its name, how many of them are in each.
    pub cluster_sizes: BTreeMap<String, Vec<usize>>,
    pub suspects: Suspects,
    pub ranges: RangeCounts,
    /// What the pass has noticed, such as how many rows could not be scored.
    pub warnings: Vec<Warning>,
}

/// Writes the scores of every row of a run's own data.
pub fn of_the_run(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let Outcome { data, result, exec, .. } = outcome;
    let style = TextStyle { escape_formulas: outcome.escape, printable: false };
    if let Some(file) = &data.streamed {
        let settings = &outcome.preset.settings.data;
        let exec = exec.doing("writing the scores");
        let rows = NewRows::open(&result.pipeline, settings, file.stamp.clone(), &exec)
            .map_err(|error| io::Error::other(error.at(settings.source_name())))?;
        let written = ScoreWriter::new(result, &[], style).write_new_rows(&rows, out)?;
        outcome.streamed_suspects.get_or_init(|| written.suspects);
        return Ok(());
    }

    let listed: Vec<_> = outcome.methods().map(|(_, record)| &*record.assessment.of_row).collect();
    let writer = ScoreWriter::new(result, &listed, style);
    let (names, text): (Vec<_>, Vec<_>) =
        data.carried.columns.iter().map(|column| (&*column.name, &column.cells)).unzip();
    writer.write_header(&names, out)?;
    let table = &data.table;
    let outlier_scores = outcome.outlier_scores().map_err(io::Error::other)?;
    let first_table_row = |row: usize| table.file_rows.partition_point(|own| own.0 < row);
    let lines_per_block = block_len(table.dims());
    for lines in blocks(0..data.summary.rows, BLOCKS_AT_ONCE * lines_per_block) {
        let formatted = exec.map(blocks(lines, lines_per_block), |lines| {
            let table_rows = first_table_row(lines.start)..first_table_row(lines.end);
            // Every row of the file is held, so its cells are at its own position.
            let lines = lines.map(|row| (FileRow(row), row));
            let outlier_scores = outlier_scores.map(|all| &all[table_rows.clone()]);
            writer.format(lines, &text, table, table_rows, outlier_scores)
        });
        for (bytes, _) in formatted.map_err(io::Error::other)? {
            out.write_all(&bytes)?;
        }
    }
    Ok(())
}

impl<'a> ScoreWriter<'a> {
    /// `listed` has each method's clusters of the rows searched, if those are the rows to score.
    pub fn new(result: &'a RunResult, listed: &[&'a [u32]], style: TextStyle) -> Self {
        let mut clusters = Vec::new();
        for (index, method) in result.methods.iter().enumerate() {
            let Some(own) = &method.clusters else { continue };
            // A run that version 0.1.0 saved has the sizes of its clusters, but no such list.
            let source = match (listed.get(index).filter(|of_row| !of_row.is_empty()), &own.rule) {
                (Some(of_row), _) => ClusterSource::Listed(of_row),
                (None, Some(rule)) => ClusterSource::Rule(rule),
                (None, None) => continue,
            };
            let names = own.tree().map(Tree::names_of_clusters);
            let names = names.filter(|names| names.iter().any(Option::is_some));
            clusters.push(ClusterColumn { method, source, names });
        }
        let directions = result.findings().map(|finding| &finding.direction).collect();
        Self { result, directions, clusters, style }
    }

    /// Writes the whole table for a file that is read as it goes. An error of the input comes back
    /// wrapped in the `io::Error`, so that the caller leaves no file half written.
    pub fn write_new_rows(&self, rows: &NewRows<'_>, out: &mut dyn Write) -> io::Result<Written> {
        let mut written = Written { members: vec![0; self.directions.len()], ..Written::default() };
        let ids = id_positions(self.result, &rows.carried_names());
        written.suspects.id_names = ids.iter().map(|&id| rows.carried_names()[id].into()).collect();
        let texts = self.result.input.embedding.as_ref().and_then(|own| own.text.as_deref());
        let texts = rows.carried_names().into_iter().position(|name| Some(name) == texts);
        // The header waits for the first rows, so that a file that fails at once prints nothing.
        let mut pending = Vec::new();
        self.write_header(&rows.carried_names(), &mut pending)?;
        let mut write_error = None;
        let format = |block: &Block, table: &Table, as_read: &Matrix<f64>| {
            let lines = block.file_rows.iter().copied().zip(0..);
            let text: Vec<_> = block.text.iter().collect();
            let (outlier_scores, suspects) =
                self.outliers(block, table, as_read, &ids, texts).unzip();
            let formatted =
                self.format(lines, &text, table, 0..table.len(), outlier_scores.as_deref())?;
            Ok((table.len(), formatted, suspects, RangeCounts::of(as_read, &self.result.ranges)))
        };
        let read = rows.map_blocks(format, |(scored, (bytes, counts), suspects, ranges)| {
            written.rows += scored;
            written.suspects.rows.extend(suspects.into_iter().flatten());
            written.ranges.add(ranges);
            self.add_counts(counts, &mut written);
            let header = std::mem::take(&mut pending);
            write_error = out.write_all(&header).and_then(|()| out.write_all(&bytes)).err();
            if write_error.is_some() { Err(Error::cancelled()) } else { Ok(()) }
        });
        if let Some(error) = write_error {
            return Err(error);
        }
        written.warnings = read.map_err(|error| io::Error::other(error.at(rows.source_name())))?;
        out.write_all(&pending)?;
        written.suspects.among = written.rows;
        written.suspects.sort();
        Ok(written)
    }

    fn add_counts(&self, counts: Counts, written: &mut Written) {
        for (total, count) in written.members.iter_mut().zip(counts.members) {
            *total += count;
        }
        for (ClusterColumn { method, .. }, of_row) in self.clusters.iter().zip(counts.clusters) {
            let sizes = written.cluster_sizes.entry(method.name.clone()).or_default();
            sizes.resize(method.clusters.as_ref().map_or(0, |own| own.sizes.len()), 0);
            for cluster in of_row {
                sizes[cluster as usize] += 1;
            }
        }
    }

    /// The `outlier_score` of each row of a block's table, and the suspects among them. `ids` are
    /// the positions of the text columns that name the rows, and `texts` is that of what was embedded.
    fn outliers(
        &self,
        block: &Block,
        table: &Table,
        as_read: &Matrix<f64>,
        ids: &[usize],
        texts: Option<usize>,
    ) -> Option<(Vec<f64>, Vec<Suspect>)> {
        let scorer = self.result.outlier_scorer.as_ref()?;
        let (mut scores, mut suspects) = (Vec::new(), Vec::new());
        let lines: Vec<_> = block.numeric_indices().collect();
        table.store.for_each_row(0..table.len(), |index, stored| {
            let searched = table.frame.widen(stored);
            scores.push(scorer.score(&searched));
            if scorer.is_suspect(scores[index]) {
                let ids = ids.iter().map(|&id| block.text[id].get(lines[index]).into()).collect();
                let as_read = |column: usize| as_read.row(index)[column];
                let row = (table.file_rows[index], ids);
                let suspect = Suspect::new(row, &searched, as_read, scorer, &self.result.pipeline);
                let text = texts.map(|texts| excerpt(block.text[texts].get(lines[index])));
                suspects.push(Suspect { text, ..suspect });
            }
        });
        Some((scores, suspects))
    }

    fn write_header(&self, carried: &[&str], out: &mut dyn Write) -> io::Result<()> {
        let mut own = Vec::new();
        for stem in self.result.numbered_findings().map(|numbered| numbered.stem()) {
            own.extend([format!("{stem}_score"), format!("{stem}_member")]);
        }
        for ClusterColumn { method, names, .. } in &self.clusters {
            own.push(format!("{}_cluster", stem(&method.name)));
            if names.is_some() {
                own.push(format!("{}_name", stem(&method.name)));
            }
        }
        if self.result.flags_suspects() {
            own.push("suspect".into());
        }
        if self.result.outlier_scorer.is_some() {
            own.push("outlier_score".into());
        }
        let names =
            [vec!["row".into()], carried_names(carried.iter().copied(), &own), own].concat();
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(names.iter().map(|name| self.style.cell(name).into_owned()))?;
        csv.flush()
    }

    /// The text of some lines, and what they add to the counts. Each line is a
    /// row of the file with the index of its cells in `text`. Those that have numbers are the rows
    /// `table_rows` of `table`, which have these `outlier_scores`.
    fn format(
        &self,
        lines: impl Iterator<Item = (FileRow, usize)>,
        text: &[&TextColumn],
        table: &Table,
        table_rows: Range<usize>,
        outlier_scores: Option<&[f64]>,
    ) -> Result<(Vec<u8>, Counts)> {
        let scorer = TableScorer::new(self.directions.iter().map(|own| &own.score), table);
        let scores = scorer.block(table_rows.clone());
        let directions = self.directions.iter().enumerate();
        let members =
            directions.clone().map(|(k, own)| own.bounds.count_members(scores.col_as_slice(k)));
        let clusters: Vec<_> = (self.clusters.iter())
            .map(|column| match column.source {
                ClusterSource::Rule(rule) => rule.assign(table, table_rows.clone()),
                ClusterSource::Listed(of_row) => of_row[table_rows.clone()].to_vec(),
            })
            .collect();
        let flagger = self.result.outlier_scorer.as_ref().filter(|_| self.result.flags_suspects());

        let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        let mut scored_rows = table.file_rows[table_rows].iter().enumerate().peekable();
        for (file_row, cell_index) in lines {
            // A row with no numbers gets empty cells.
            let scored = scored_rows.next_if(|(_, own)| **own == file_row).map(|(index, _)| index);
            let score_and_member = |(k, direction): (usize, &&Direction)| {
                let score = scored.map(|index| scores[(index, k)]);
                (score, score.map(|score| u8::from(direction.bounds.is_member(score))))
            };
            let cluster_and_name = |(column, of_row): (&ClusterColumn<'a>, &Vec<u32>)| {
                let cluster = scored.map(|index| of_row[index]);
                let name =
                    |names: &Vec<Option<&'a str>>| Some(self.style.cell(names[cluster? as usize]?));
                (cluster, Vec::from_iter(column.names.as_ref().map(name)))
            };
            let outlier_score = outlier_scores.map(|all| scored.map(|index| all[index]));
            let flag = |scorer: &OutlierScorer| Some(u8::from(scorer.is_suspect(outlier_score??)));
            let line = (
                file_row.number(),
                Vec::from_iter(text.iter().map(|column| self.style.cell(column.get(cell_index)))),
                Vec::from_iter(directions.clone().map(score_and_member)),
                Vec::from_iter(self.clusters.iter().zip(&clusters).map(cluster_and_name)),
                Vec::from_iter(flagger.map(flag)),
                Vec::from_iter(outlier_score),
            );
            csv.serialize(line).map_err(|error| Error::failure(error.to_string()))?;
        }
        let bytes = csv.into_inner().map_err(|error| Error::failure(error.to_string()))?;
        Ok((bytes, Counts { members: members.collect(), clusters }))
    }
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

/// The names under which carried columns are written. One that clashes with `own` gets `_input`.
pub fn carried_names<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    own: &'a [String],
) -> Vec<String> {
    let own: HashSet<&str> = own.iter().map(String::as_str).chain(["row"]).collect();
    let inputs: HashSet<&str> = names.clone().collect();
    let free = |name: &str| {
        let mut free = name.to_owned();
        while own.contains(free.as_str()) || (free != name && inputs.contains(free.as_str())) {
            free.push_str("_input");
        }
        free
    };
    names.map(free).collect()
}
