//! A closer look at findings: the rows in order of extremity, and two findings against each other.

use std::ops::Range;

use crate::data::Dataset;
use crate::error::Result;
use crate::exec::Exec;
use crate::explain::most_extreme;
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
    Members { page: usize },
    /// A scatter plot against this other finding.
    Scatter { method: String, finding: usize },
}

impl Query {
    /// How many rows a page of members has.
    pub const PAGE: usize = 100;
}

/// The answer to a [`Query`].
pub enum Answer {
    Members(Members),
    Scatter(ScatterPlot),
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
        let other_carried: Vec<_> = other_carried.take(COLUMNS_LISTED).collect();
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
        let xs = &scores[0];
        let ys = &scores[1];
        let has_labels = !label_groups.names.is_empty();
        let legend: Vec<String> = if has_labels {
            label_groups.names.clone()
        } else {
            ["the rest", x_title, y_title, "both"].map(printable).into()
        };
        let group_of = |row: usize| {
            if has_labels {
                label_groups.of_row(row)
            } else {
                usize::from(x.is_member(xs[row])) + 2 * usize::from(y.is_member(ys[row]))
            }
        };
        Ok(Self { scatter: Scatter::new([xs, ys], group_of, legend.len()), legend })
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
    exec: &Exec,
) -> Result<Option<Answer>> {
    let Some((index, finding)) = finding_at(job, &focus.method, focus.finding) else {
        return Ok(None);
    };
    match &focus.query {
        Query::Nothing => Ok(None),
        Query::Members { page } => {
            let positions = page.saturating_sub(1) * Query::PAGE..(page + 2) * Query::PAGE;
            let ranking = rankings.get(finding, job.data(), exec)?;
            Ok(Some(Answer::Members(ranking.members(positions, job.data()))))
        }
        Query::Scatter { method, finding: other_index } => {
            let Some((other_index, other)) = finding_at(job, method, *other_index) else {
                return Ok(None);
            };
            let title = format!("{} #{}", focus.method, index + 1);
            let other_title = format!("{method} #{}", other_index + 1);
            let findings = [(&*title, finding), (&*other_title, other)];
            let plot = ScatterPlot::new(findings, job.data(), job.label_groups(), exec)?;
            Ok(Some(Answer::Scatter(plot)))
        }
    }
}
