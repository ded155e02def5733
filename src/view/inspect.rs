//! A closer look at findings: their members, two against each other, and moving a bound.

use std::sync::Arc;

use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::explain::most_extreme;
use crate::job::{Depth, Job, LabelGroups};
use crate::judge::{MovedBounds, between_rows};
use crate::measures::{Scatter, extent};
use crate::model::{Bounds, Finding, TableScorer};
use crate::pipeline::ColumnRole;
use crate::preset::Nudge;
use crate::table::{FileRow, TableRow};
use crate::text::{printable, short};

/// Which findings someone is looking at.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus {
    pub method: String,
    pub finding: usize,
    pub query: Query,
}

/// What is asked about the finding in focus.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Query {
    #[default]
    Nothing,
    /// The rows of this page, and of those on either side.
    Members {
        page: usize,
    },
    Scatter {
        method: String,
        finding: usize,
    },
}

pub enum Answer {
    Members(Members),
    Scatter(ScatterPlot),
}

pub struct Members {
    pub header: Vec<String>,
    /// The place of the first of `rows`, among all rows by extremity.
    pub first: usize,
    pub rows: Vec<Member>,
}

pub struct Member {
    pub file_row: FileRow,
    pub is_member: bool,
    pub cells: Vec<String>,
}

/// A scatter plot, with the names of its groups.
pub struct ScatterPlot {
    pub scatter: Scatter,
    pub legend: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WhichBound {
    Upper,
    Lower,
}

/// A finding's scores and its rows by extremity, kept while someone scrolls.
pub struct Ranking {
    finding: Finding,
    pub scores: Vec<f64>,
    pub order: Vec<TableRow>,
}

impl Ranking {
    pub fn new(finding: &Finding, data: &Dataset, count: usize, exec: &Exec) -> Result<Self> {
        let scores = finding.direction.score.of_table(&data.table, exec)?;
        Ok(Self { order: most_extreme(finding, &scores, count), finding: finding.clone(), scores })
    }

    /// The rows at these places: each one's id, score, label, leading columns and other carried cells.
    pub fn members(&self, places: std::ops::Range<usize>, data: &Dataset) -> Members {
        const SHOWN: usize = 4;
        let id = data.carried.ids();
        let others = data.carried.columns.iter().filter(|column| {
            column.role != ColumnRole::Label && id.is_none_or(|id| id.name != column.name)
        });
        let others: Vec<_> = others.take(SHOWN).collect();
        let labels = data.labels.as_ref();
        let carriers = self
            .finding
            .explanation
            .iter()
            .flat_map(|explanation| &explanation.columns)
            .take(SHOWN);
        let columns: Vec<_> = carriers
            .filter_map(|carrier| {
                Some((
                    data.columns().iter().position(|name| *name == carrier.name)?,
                    carrier.contrast,
                ))
            })
            .collect();
        let header = (["row"].into_iter().chain(id.map(|id| &*id.name)).chain(["score"]))
            .chain(labels.map(|_| "label"))
            .chain(columns.iter().map(|(j, _)| &*data.columns()[*j]))
            .chain(others.iter().map(|column| &*column.name));
        let member = |&row: &TableRow| {
            let score = self.scores[row.0];
            let file_row = data.table.file_row(row);
            let cells = ([file_row.number().to_string()].into_iter())
                .chain(id.map(|id| printable(data.carried.cell(id, file_row))))
                .chain([short(score)])
                .chain(labels.map(|labels| printable(&labels.names[labels.of_row[row.0] as usize])))
                .chain(
                    columns
                        .iter()
                        .map(|(j, contrast)| contrast.written(data.in_file_units().value(row, *j))),
                )
                .chain(others.iter().map(|column| printable(data.carried.cell(column, file_row))));
            Member { file_row, is_member: self.finding.is_member(score), cells: cells.collect() }
        };
        Members {
            header: header.map(printable).collect(),
            rows: self.order.iter().take(places.end).skip(places.start).map(member).collect(),
            first: places.start,
        }
    }
}

impl ScatterPlot {
    /// Coloured by label or, with none, by membership.
    pub fn new(
        findings: [(&str, &Finding); 2],
        data: &Dataset,
        label_groups: &LabelGroups,
        exec: &Exec,
    ) -> Result<Self> {
        let [(across, x), (up, y)] = findings;
        let scores =
            TableScorer::new([&x.direction.score, &y.direction.score], &data.table).all(exec)?;
        let (xs, ys) = (&scores[0], &scores[1]);
        let by_members =
            |row: usize| usize::from(x.is_member(xs[row])) + 2 * usize::from(y.is_member(ys[row]));
        let (legend, group_of): (Vec<String>, &dyn Fn(usize) -> usize) =
            match label_groups.names.is_empty() {
                true => (["the rest", across, up, "both"].map(printable).into(), &by_members),
                false => (label_groups.names.clone(), &|row| label_groups.of_row(row)),
            };
        Ok(Self { scatter: Scatter::new([xs, ys], group_of, legend.len()), legend })
    }
}

impl Query {
    pub const PAGE: usize = 100;
}

impl Job {
    /// The last one, if the method has not that many.
    fn finding(
        &mut self,
        method: &str,
        place: usize,
        exec: &Exec,
    ) -> Result<Option<(usize, Finding)>> {
        let Some(entry) = self.entries.iter_mut().find(|entry| entry.name == method) else {
            return Ok(None);
        };
        let depth = Depth { count: place + 1, thorough: !entry.is_running() };
        let found = entry.assessed(depth, &self.stage, exec)?.found;
        Ok(found.iter().map(|found| found.finding.clone()).enumerate().take(place + 1).next_back())
    }

    fn ranking(
        &mut self,
        finding: &Finding,
        cache: &mut Option<Arc<Ranking>>,
        exec: &Exec,
    ) -> Result<Arc<Ranking>> {
        let ranking = match cache.take().filter(|ranking| ranking.finding == *finding) {
            Some(known) => known,
            None => Arc::new(Ranking::new(finding, &self.stage.data, usize::MAX, exec)?),
        };
        Ok(Arc::clone(cache.insert(ranking)))
    }

    pub fn answer(
        &mut self,
        focus: &Focus,
        cache: &mut Option<Arc<Ranking>>,
        exec: &Exec,
    ) -> Result<Option<Answer>> {
        let asked = (focus.query != Query::Nothing)
            .then(|| self.finding(&focus.method, focus.finding, exec));
        let Some((place, finding)) = asked.transpose()?.flatten() else { return Ok(None) };
        Ok(match &focus.query {
            Query::Nothing => None,
            Query::Members { page } => {
                let places = page.saturating_sub(1) * Query::PAGE..(page + 2) * Query::PAGE;
                Some(Answer::Members(
                    self.ranking(&finding, cache, exec)?.members(places, &self.stage.data),
                ))
            }
            Query::Scatter { method, finding: other } => {
                let Some((other_place, other)) = self.finding(method, *other, exec)? else {
                    return Ok(None);
                };
                let titles = [(&focus.method, place), (method, other_place)]
                    .map(|(name, place)| format!("{name} #{}", place + 1));
                let findings = [(&*titles[0], &finding), (&*titles[1], &other)];
                Some(Answer::Scatter(ScatterPlot::new(
                    findings,
                    &self.stage.data,
                    &self.stage.label_groups,
                    exec,
                )?))
            }
        })
    }

    /// `bounds` with one bound of the finding in focus moved, for more members or for fewer; with
    /// no move, put back.
    pub fn moved_bounds(
        &mut self,
        focus: &Focus,
        how: Option<(WhichBound, Nudge)>,
        cache: &mut Option<Arc<Ranking>>,
        exec: &Exec,
    ) -> Result<Vec<MovedBounds>> {
        if self.entries.iter().any(|entry| entry.name == focus.method && entry.is_running()) {
            return Err(Error::input("a bound can be moved once its method has finished"));
        }
        let mut all = self.settings().bounds.clone();
        let Some((place, finding)) = self.finding(&focus.method, focus.finding, exec)? else {
            return Ok(all);
        };
        all.retain(|moved| (&moved.method, moved.finding) != (&focus.method, place + 1));
        let Some((side, nudge)) = how else { return Ok(all) };
        let scores = self.ranking(&finding, cache, exec)?.scores.clone();
        let [mut lower, mut upper] = finding.direction.bounds.finite();
        match side {
            WhichBound::Upper => upper = nudged(upper, lower, nudge, &scores),
            WhichBound::Lower => {
                let (negated, scores) = (
                    |bound: Option<f64>| bound.map(|y| -y),
                    scores.iter().map(|y| -y).collect::<Vec<_>>(),
                );
                lower = negated(nudged(negated(lower), negated(upper), nudge, &scores));
            }
        }
        all.push(MovedBounds {
            method: focus.method.clone(),
            finding: place + 1,
            bounds: Bounds::new(lower, upper),
        });
        Ok(all)
    }
}

/// An upper bound moved by a hundredth of the scores' range, and past at least one row.
fn nudged(upper: Option<f64>, lower: Option<f64>, nudge: Nudge, scores: &[f64]) -> Option<f64> {
    let extreme = |pick: fn(f64, f64) -> f64, among: &dyn Fn(f64) -> bool| {
        scores.iter().copied().filter(|&y| among(y)).reduce(pick)
    };
    let (least, most) = extent(scores.iter().copied());
    let stride = (most - least) / 100.0;
    let now = upper.unwrap_or(f64::INFINITY);
    match nudge {
        Nudge::Up => {
            let cut = extreme(f64::max, &|y| y <= now)?.next_down().min(now - stride);
            between_rows(cut, scores).filter(|&cut| lower.is_none_or(|lower| cut > lower)).or(upper)
        }
        Nudge::Down => between_rows(extreme(f64::min, &|y| y > now)?.max(now + stride), scores),
    }
}
