//! What the dashboard asks about the rows, and the answers: the rows in order of extremity, one
//! whole row, two findings or columns against each other, and a sample.

use std::ops::Range;
use std::sync::Arc;

use super::row::WholeRow;
use super::sample::{RowSample, SampleCache};
use super::suspects::SuspectCache;
use crate::data::Dataset;
use crate::error::Result;
use crate::exec::Exec;
use crate::explain::{Suspects, most_extreme};
use crate::job::{Job, LabelGroups};
use crate::measures::Scatter;
use crate::model::{Finding, TableScorer};
use crate::pipeline::ColumnRole;
use crate::table::{FileRow, TableRow};
use crate::text::{printable, short};

/// A list of members shows up to this many of the columns that explain the finding, and as many
/// carried columns.
const COLUMNS_LISTED: usize = 4;

/// The finding that the user has selected, and what is to be shown of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus {
    pub method: String,
    /// Its index among the method's findings.
    pub finding: usize,
    pub query: Query,
}

/// What is asked about the finding in focus.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Query {
    #[default]
    Nothing,
    /// The rows of this page, and of the pages on either side.
    Members {
        page: usize,
    },
    /// A scatter plot. The first axis lies across, and is a column or the finding in focus.
    Scatter([Axis; 2]),
    Row(RowChoice),
    /// The rows that the tour turns.
    Sample,
    Suspects,
}

/// What an axis of a scatter plot shows.
#[derive(Clone, Debug, PartialEq)]
pub enum Axis {
    /// A finding's scores.
    Finding { method: String, index: usize },
    /// The searched column of this name, in the file's units.
    Column(String),
}

impl Axis {
    pub fn title(&self) -> String {
        match self {
            Self::Finding { method, index } => format!("{method} #{}", index + 1),
            Self::Column(name) => printable(name),
        }
    }
}

/// Which row is to be shown whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowChoice {
    /// The one at this position in the ranking by the finding in focus.
    Ranked(usize),
    InFile(FileRow),
}

impl Query {
    /// How many rows a page of members has.
    pub const PAGE: usize = 100;
}

/// The answer to a [`Query`].
pub enum Answer {
    Members(Members),
    Scatter([Axis; 2], ScatterPlot),
    Row(WholeRow),
    /// The row that was asked for is not in the table.
    RowLeftOut(FileRow),
    Sample(Arc<RowSample>),
    Suspects(Arc<Suspects>),
}

/// A part of the list of all rows, most extreme first, as cells of text.
pub struct Members {
    pub header: Vec<String>,
    /// The position of the first of `rows` in the whole list.
    pub first: usize,
    pub rows: Vec<Member>,
}

/// One line of that list.
pub struct Member {
    pub file_row: FileRow,
    pub is_member: bool,
    pub cells: Vec<String>,
}

impl Finding {
    /// Where the columns that explain it are among `names`, the most important first.
    pub(crate) fn leading_columns(&self, names: &[String]) -> Vec<usize> {
        let columns = self.explanation.iter().flat_map(|explanation| &explanation.columns);
        columns.filter_map(|column| names.iter().position(|name| *name == column.name)).collect()
    }
}

/// A finding's scores, and the rows in order of how far they lie beyond its bounds.
pub struct Ranking {
    finding: Finding,
    pub scores: Vec<f64>,
    pub order: Vec<TableRow>,
}

impl Ranking {
    /// Ranks the `count` most extreme rows.
    pub fn new(finding: &Finding, data: &Dataset, count: usize, exec: &Exec) -> Result<Self> {
        let scores = finding.direction.score.of_table(&data.table, exec)?;
        Ok(Self { order: most_extreme(finding, &scores, count), finding: finding.clone(), scores })
    }

    /// The rows at these positions. Each has its number, id, score and label, the columns that
    /// explain the finding, and other carried cells.
    pub fn members(&self, positions: Range<usize>, data: &Dataset) -> Members {
        let id = data.carried.ids();
        let other_carried = data.carried.columns.iter().filter(|column| {
            column.role != ColumnRole::Label && id.is_none_or(|id| id.name != column.name)
        });
        let mut other_carried: Vec<_> = other_carried.collect();
        // The texts of embeddings say most, so they come first.
        other_carried.sort_by_key(|column| !data.is_texts(column));
        other_carried.truncate(COLUMNS_LISTED);
        let mut explaining = Vec::new();
        if let Some(explanation) = &self.finding.explanation {
            for column in explanation.leading(COLUMNS_LISTED) {
                if let Some(index) = data.columns().iter().position(|name| *name == column.name) {
                    explaining.push((index, column));
                }
            }
        }

        let mut header = vec!["row"];
        if let Some(id) = id {
            header.push(&id.name);
        }
        header.push("score");
        if data.labels.is_some() {
            header.push("label");
        }
        header.extend(explaining.iter().map(|(_, column)| &*column.name));
        header.extend(other_carried.iter().map(|column| &*column.name));

        let mut rows = Vec::new();
        for &row in self.order.iter().take(positions.end).skip(positions.start) {
            let score = self.scores[row.0];
            let file_row = data.table.file_row(row);
            let mut cells = vec![file_row.number().to_string()];
            if let Some(id) = id {
                cells.push(printable(data.carried.cell(id, file_row)));
            }
            cells.push(short(score));
            if let Some(labels) = &data.labels {
                cells.push(printable(&labels.names[labels.of_row[row.0] as usize]));
            }
            for &(index, column) in &explaining {
                cells.push(column.contrast.written(data.before_transforms().value(row, index)));
            }
            for column in &other_carried {
                cells.push(printable(data.carried.cell(column, file_row)));
            }
            rows.push(Member { file_row, is_member: self.finding.is_member(score), cells });
        }
        Members {
            header: header.into_iter().map(printable).collect(),
            first: positions.start,
            rows,
        }
    }
}

/// The ranking that was last asked for. It is kept while the user scrolls or moves a bound.
#[derive(Default)]
pub struct RankingCache(Option<Ranking>);

impl RankingCache {
    /// The ranking of all rows by `finding`.
    pub fn get(&mut self, finding: &Finding, data: &Dataset, exec: &Exec) -> Result<&Ranking> {
        let ranking = match self.0.take().filter(|ranking| ranking.finding == *finding) {
            Some(known) => known,
            None => Ranking::new(finding, data, usize::MAX, exec)?,
        };
        Ok(self.0.insert(ranking))
    }
}

/// A scatter plot, with the names of its groups.
pub struct ScatterPlot {
    pub scatter: Scatter,
    pub legend: Vec<String>,
}

impl ScatterPlot {
    /// Plots the second of two titled findings against the first. Rows are grouped by label or, if
    /// there are no labels, by which of the findings they are members of.
    pub fn new(
        findings: [(&str, &Finding); 2],
        data: &Dataset,
        label_groups: &LabelGroups,
        exec: &Exec,
    ) -> Result<Self> {
        let [(x_title, x), (y_title, y)] = findings;
        let scores =
            TableScorer::new([&x.direction.score, &y.direction.score], &data.table).all(exec)?;
        let marked = [(x_title, x, &*scores[0]), (y_title, y, &*scores[1])];
        Ok(Self::of_values([&scores[0], &scores[1]], &marked, label_groups))
    }

    /// Plots any two axes. Without labels, the members of the finding in focus are marked, and those
    /// of a finding that lies up. There is no plot if a finding or a column is missing.
    fn of_axes(job: &Job, focus: &Focus, axes: &[Axis; 2], exec: &Exec) -> Result<Option<Self>> {
        let data = job.data();
        let in_focus = Axis::Finding { method: focus.method.clone(), index: focus.finding };
        let mut findings = Vec::new();
        for axis in [&in_focus, &axes[1]] {
            if let Axis::Finding { method, index } = axis {
                let Some((index, finding)) = finding_at(job, method, *index) else {
                    return Ok(None);
                };
                let title = Axis::Finding { method: method.clone(), index }.title();
                let scores = finding.direction.score.of_table(&data.table, exec)?;
                findings.push((title, finding, scores));
            }
        }
        let values_of = |position: usize| match &axes[position] {
            Axis::Finding { .. } => Some(findings[position].2.clone()),
            Axis::Column(name) => {
                let column = data.columns().iter().position(|own| own == name)?;
                let table = data.before_transforms();
                let stored = table.store.column(column).into_iter();
                Some(stored.map(|value| table.frame.value(value, column)).collect())
            }
        };
        let (Some(xs), Some(ys)) = (values_of(0), values_of(1)) else { return Ok(None) };
        let marked: Vec<_> = findings
            .iter()
            .map(|(title, finding, scores)| (&**title, *finding, &**scores))
            .collect();
        Ok(Some(Self::of_values([&xs, &ys], &marked, job.label_groups())))
    }

    /// `marked` has one or two findings, each with its title and its scores.
    fn of_values(
        values: [&[f64]; 2],
        marked: &[(&str, &Finding, &[f64])],
        label_groups: &LabelGroups,
    ) -> Self {
        if !label_groups.names.is_empty() {
            let legend = label_groups.names.clone();
            let scatter = Scatter::new(values, |row| label_groups.of_row(row), legend.len());
            return Self { scatter, legend };
        }
        let mut legend = vec!["the rest".to_owned()];
        legend.extend(marked.iter().map(|(title, ..)| printable(title)));
        if marked.len() > 1 {
            legend.push("both".into());
        }
        let group_of = |row: usize| {
            let memberships =
                marked.iter().map(|(_, finding, scores)| finding.is_member(scores[row]));
            memberships.enumerate().map(|(bit, is_member)| usize::from(is_member) << bit).sum()
        };
        Self { scatter: Scatter::new(values, group_of, legend.len()), legend }
    }
}

/// A method's finding at `index`, or its last if it has fewer, with the index that it really has.
/// Only findings that the job has assessed are seen.
pub fn finding_at<'a>(job: &'a Job, method: &str, index: usize) -> Option<(usize, &'a Finding)> {
    let findings = &job.method(method)?.assessment().findings;
    let index = index.min(findings.len().checked_sub(1)?);
    Some((index, &findings[index].finding))
}

/// Answers the query in `focus`. There is no answer if nothing is asked, or a finding is missing.
pub fn answer(
    job: &Job,
    focus: &Focus,
    rankings: &mut RankingCache,
    samples: &mut SampleCache,
    suspects: &mut SuspectCache,
    exec: &Exec,
) -> Result<Option<Answer>> {
    let data = job.data();
    let whole = |row: TableRow| Answer::Row(WholeRow::new(job, &focus.method, row));
    let finding = finding_at(job, &focus.method, focus.finding).map(|(_, finding)| finding);
    Ok(match (&focus.query, finding) {
        (Query::Suspects, _) => suspects.get(job, exec)?.map(Answer::Suspects),
        (Query::Sample, _) => Some(Answer::Sample(samples.get(job, &focus.method, exec)?)),
        (&Query::Row(RowChoice::InFile(row)), _) => {
            Some(data.table.find(row).map_or(Answer::RowLeftOut(row), whole))
        }
        (Query::Nothing, _) | (_, None) => None,
        (Query::Row(RowChoice::Ranked(rank)), Some(finding)) => {
            let order = &rankings.get(finding, data, exec)?.order;
            order.get(*rank).or(order.last()).copied().map(whole)
        }
        (Query::Members { page }, Some(finding)) => {
            let positions = page.saturating_sub(1) * Query::PAGE..(page + 2) * Query::PAGE;
            Some(Answer::Members(rankings.get(finding, data, exec)?.members(positions, data)))
        }
        (Query::Scatter(axes), Some(_)) => {
            let plot = ScatterPlot::of_axes(job, focus, axes, exec)?;
            plot.map(|plot| Answer::Scatter(axes.clone(), plot))
        }
    })
}
