//! A closer look at findings: their members, two against each other, and moving a bound.

use std::sync::Arc;

use super::assess::Depth;
use super::snapshot::Focus;
use super::{Job, Stacks};
use crate::data::{Dataset, Why};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::explain::most_extreme;
use crate::judge::{MovedBounds, between_rows};
use crate::measures::{Scatter, extent};
use crate::preset::Nudge;
use crate::report::{Finding, Scorer};
use crate::text::{printable, short};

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
    Scatter(Plane),
}

pub struct Members {
    pub header: Vec<String>,
    /// The place of the first of `rows`, among all rows by extremity.
    pub first: usize,
    pub rows: Vec<Member>,
}

pub struct Member {
    /// Its place in the file.
    pub origin: usize,
    pub is_member: bool,
    pub cells: Vec<String>,
}

/// A scatter plot, with the names of its groups.
pub struct Plane {
    pub scatter: Scatter,
    pub legend: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Upper,
    Lower,
}

/// A finding's scores and its rows by extremity, kept while someone scrolls.
pub struct Ranking {
    finding: Finding,
    pub scores: Vec<f64>,
    pub order: Vec<usize>,
}

impl Ranking {
    pub fn new(finding: &Finding, data: &Dataset, count: usize, exec: &Exec) -> Result<Self> {
        let scores = Scorer::new([finding], &data.table).all(exec)?.remove(0);
        Ok(Self { order: most_extreme(finding, &scores, count), finding: finding.clone(), scores })
    }

    /// The rows at these places: each one's id, score, label, leading columns and other carried cells.
    pub fn members(&self, places: std::ops::Range<usize>, data: &Dataset) -> Members {
        const SHOWN: usize = 4;
        let id = data.ids();
        let others = data.carried.iter().filter(|column| {
            column.why != Why::Label && id.is_none_or(|id| id.name != column.name)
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
                    data.columns.iter().position(|name| *name == carrier.name)?,
                    carrier.contrast,
                ))
            })
            .collect();
        let header = (["row"].into_iter().chain(id.map(|id| &*id.name)).chain(["score"]))
            .chain(labels.map(|_| "label"))
            .chain(columns.iter().map(|(j, _)| &*data.columns[*j]))
            .chain(others.iter().map(|column| &*column.name));
        let member = |&row: &usize| {
            let (origin, score) = (data.origins[row], self.scores[row]);
            let place = data.place_in_file(origin);
            let cells = ([(place + 1).to_string()].into_iter())
                .chain(id.map(|id| printable(id.cells.get(origin))))
                .chain([short(score)])
                .chain(labels.map(|labels| printable(&labels.names[labels.of_row[row] as usize])))
                .chain(
                    columns
                        .iter()
                        .map(|(j, contrast)| contrast.written(data.as_written().value(row, *j))),
                )
                .chain(others.iter().map(|column| printable(column.cells.get(origin))));
            Member {
                origin: place,
                is_member: self.finding.is_member(score),
                cells: cells.collect(),
            }
        };
        Members {
            header: header.map(printable).collect(),
            rows: self.order.iter().take(places.end).skip(places.start).map(member).collect(),
            first: places.start,
        }
    }
}

impl Plane {
    /// Coloured by label or, with none, by membership.
    pub fn new(
        findings: [(&str, &Finding); 2],
        data: &Dataset,
        stacks: &Stacks,
        exec: &Exec,
    ) -> Result<Self> {
        let [(across, x), (up, y)] = findings;
        let scores = Scorer::new([x, y], &data.table).all(exec)?;
        let (xs, ys) = (&scores[0], &scores[1]);
        let by_members =
            |row: usize| usize::from(x.is_member(xs[row])) + 2 * usize::from(y.is_member(ys[row]));
        let (legend, group_of): (Vec<String>, &dyn Fn(usize) -> usize) =
            match stacks.names.is_empty() {
                true => (["the rest", across, up, "both"].map(printable).into(), &by_members),
                false => (stacks.names.clone(), &|row| stacks.of_row(row)),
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

    fn ranking(&mut self, finding: &Finding, exec: &Exec) -> Result<Arc<Ranking>> {
        let ranking = match self.ranking.take().filter(|ranking| ranking.finding == *finding) {
            Some(known) => known,
            None => Arc::new(Ranking::new(finding, &self.stage.data, usize::MAX, exec)?),
        };
        Ok(Arc::clone(self.ranking.insert(ranking)))
    }

    pub fn answer(&mut self, focus: &Focus, exec: &Exec) -> Result<Option<Answer>> {
        let asked = (focus.query != Query::Nothing)
            .then(|| self.finding(&focus.method, focus.finding, exec));
        let Some((place, finding)) = asked.transpose()?.flatten() else { return Ok(None) };
        Ok(match &focus.query {
            Query::Nothing => None,
            Query::Members { page } => {
                let places = page.saturating_sub(1) * Query::PAGE..(page + 2) * Query::PAGE;
                Some(Answer::Members(
                    self.ranking(&finding, exec)?.members(places, &self.stage.data),
                ))
            }
            Query::Scatter { method, finding: other } => {
                let Some((other_place, other)) = self.finding(method, *other, exec)? else {
                    return Ok(None);
                };
                let titles = [(&focus.method, place), (method, other_place)]
                    .map(|(name, place)| format!("{name} #{}", place + 1));
                let findings = [(&*titles[0], &finding), (&*titles[1], &other)];
                Some(Answer::Scatter(Plane::new(
                    findings,
                    &self.stage.data,
                    &self.stage.stacks,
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
        how: Option<(Side, Nudge)>,
        exec: &Exec,
    ) -> Result<Vec<MovedBounds>> {
        if self.entries.iter().any(|entry| entry.name == focus.method && entry.is_running()) {
            return Err(Error::input("a bound can be moved once its method has finished"));
        }
        let mut all = self.settings.bounds.clone();
        let Some((place, finding)) = self.finding(&focus.method, focus.finding, exec)? else {
            return Ok(all);
        };
        all.retain(|moved| (&moved.method, moved.finding) != (&focus.method, place + 1));
        let Some((side, nudge)) = how else { return Ok(all) };
        let (scores, Finding { mut lower, mut upper, .. }) =
            (self.ranking(&finding, exec)?.scores.clone(), finding);
        match side {
            Side::Upper => upper = nudged(upper, lower, nudge, &scores),
            Side::Lower => {
                let (negated, scores) = (
                    |bound: Option<f64>| bound.map(|y| -y),
                    scores.iter().map(|y| -y).collect::<Vec<_>>(),
                );
                lower = negated(nudged(negated(lower), negated(upper), nudge, &scores));
            }
        }
        all.push(MovedBounds { method: focus.method.clone(), finding: place + 1, lower, upper });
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
