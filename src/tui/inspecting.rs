//! What the keys do while a finding is looked into, and in the data pane.

use std::sync::Arc;

use toml::Value;

use super::keymap::{Choose, Inspect};
use super::lists::{after, beside};
use super::state::{Request, State, Tab, View};
use crate::error::{Error, Result};
use crate::model::{Direction, LinearScore};
use crate::pipeline::ColumnRole;
use crate::pipeline::{Dig, DigAction};
use crate::preset::Nudge;
use crate::text::{counted, quoted};
use crate::view::inspect::{Answer, Query};
use crate::worker::Command;

impl State {
    /// Every finding on the screen: its method, and its place.
    fn all_findings(&self) -> Vec<(String, usize)> {
        let methods =
            self.snapshot.iter().flat_map(|snapshot| &snapshot.methods).filter(|method| method.on);
        methods
            .flat_map(|method| (0..method.found.len()).map(|place| (method.name.clone(), place)))
            .collect()
    }

    /// The finding on a scatter plot's upright axis.
    pub fn partner(&self) -> Option<(String, usize)> {
        let (all, own) = (self.all_findings(), (self.focus.method.clone(), self.finding()?.0));
        let chosen = self.partner.clone().filter(|chosen| *chosen != own && all.contains(chosen));
        let of_method: Vec<_> =
            all.iter().filter(|(method, _)| *method == own.0).cloned().collect();
        Some(
            chosen.unwrap_or_else(|| {
                after(if of_method.len() > 1 { &of_method } else { &all }, &own)
            }),
        )
    }

    /// Brings the query to the worker in line with what is shown.
    pub fn ask(&mut self) {
        self.focus.query = match (self.view, self.partner()) {
            (View::Finding(Tab::Who), _) => Query::Members { page: self.cursor / Query::PAGE },
            (View::Finding(Tab::Scatter), Some((method, finding))) => {
                Query::Scatter { method, finding }
            }
            _ => Query::Nothing,
        };
    }

    pub(super) fn inspect(&mut self, action: Inspect) -> Result<Option<Request>> {
        let View::Finding(tab) = self.view else { return Ok(None) };
        match action {
            Inspect::NextTab => {
                self.view = View::Finding(after(&[Tab::Why, Tab::Who, Tab::Scatter], &tab))
            }
            Inspect::Bound(how) => return Ok(Some(Request::Worker(vec![Command::MoveBound(how)]))),
            Inspect::Mark if tab == Tab::Who => self.mark(),
            Inspect::Mark => self.view = View::Finding(Tab::Who),
            Inspect::Like => return self.search_like_marked(),
            Inspect::Dig(action) => return self.dig(action),
            Inspect::Undo => return self.undo(),
        }
        Ok(None)
    }

    /// Moves the cursor of a list, or through the findings on the upright axis.
    pub(super) fn scroll(&mut self, nudge: Nudge, lines: usize) {
        let len = match (self.view, &self.snapshot) {
            (View::Data, _) => self.column_count(),
            (View::Finding(Tab::Who), Some(snapshot)) => snapshot.result.rows,
            (View::Finding(Tab::Scatter), _) => {
                let own = self.finding().map(|(place, _)| (self.focus.method.clone(), place));
                let others: Vec<_> = self
                    .all_findings()
                    .into_iter()
                    .filter(|other| Some(other) != own.as_ref())
                    .collect();
                let place = others
                    .iter()
                    .position(|other| Some(other) == self.partner().as_ref())
                    .unwrap_or(0);
                self.partner = others.get(beside(place, others.len(), nudge)).cloned();
                return;
            }
            _ => return self.select_finding(nudge),
        };
        let moved = if nudge == Nudge::Up {
            self.cursor.saturating_add(lines)
        } else {
            self.cursor.saturating_sub(lines)
        };
        self.cursor = moved.min(len.saturating_sub(1));
    }

    fn mark(&mut self) {
        let member = match self.answer.as_deref() {
            Some(Answer::Members(members)) => {
                members.rows.get(self.cursor.wrapping_sub(members.first))
            }
            _ => None,
        };
        let Some(member) = member else {
            self.notice = Some("Nothing was marked: the rows had not come yet.".into());
            return;
        };
        if !self.marked.remove(&member.file_row) {
            self.marked.insert(member.file_row);
        }
        self.notice = Some(format!(
            "{} marked; L searches for more like them.",
            counted(self.marked.len(), "row")
        ));
        self.scroll(Nudge::Up, 1);
    }

    fn search_like_marked(&mut self) -> Result<Option<Request>> {
        if self.marked.is_empty() {
            (self.view, self.notice) =
                (View::Finding(Tab::Who), Some("First mark some rows with x.".into()));
            return Ok(None);
        }
        let rows: Vec<_> = self.marked.iter().map(|row| format!("#{}", row.number())).collect();
        let guided =
            self.wanted.methods.iter().filter(|name| {
                self.wanted.method(name).is_ok_and(|(kind, _)| kind.takes_examples())
            });
        let method = guided.min_by_key(|name| **name != self.focus.method);
        self.focus.method = method.unwrap_or(&self.focus.method).clone();
        let notice = format!(
            "The first finding now ranks all rows by their likeness to {}; u undoes it.",
            counted(rows.len(), "example")
        );
        self.rerun(vec![("data.like", rows.into())], notice)
    }

    fn dig(&mut self, action: DigAction) -> Result<Option<Request>> {
        let (Some((place, found)), Some(snapshot)) = (self.finding(), &self.snapshot) else {
            return Ok(None);
        };
        // A second press must not dig into a finding that the first is about to replace.
        if snapshot.settings.data.dig != self.wanted.data.dig {
            self.notice = Some("The last step is still being taken.".into());
            return Ok(None);
        }
        let (finding, of) =
            (found.finding.clone(), format!("{} #{}", self.focus.method, place + 1));
        let leading =
            finding.explanation.and_then(|explanation| explanation.columns.into_iter().next());
        let (columns, weights) = match (action, leading) {
            (DigAction::Drop, Some(leading)) => (vec![leading.name], Vec::new()),
            (DigAction::Drop, None) => {
                return Err(Error::input(format!(
                    "{of} has no members yet, so no column explains it"
                )));
            }
            (DigAction::Within | DigAction::Without, _) if finding.size == 0 => {
                return Err(Error::input(format!("{of} has no members")));
            }
            _ => (snapshot.result.columns().to_vec(), finding.direction.score.weights),
        };
        let dig = Dig {
            action,
            of,
            columns,
            direction: Direction {
                score: LinearScore { weights, offset: finding.direction.score.offset },
                bounds: finding.direction.bounds,
            },
        };
        let notice = format!("Searching {}; u undoes it.", dig.words());
        let digs = [&self.wanted.data.dig[..], &[dig]].concat();
        self.rerun(
            vec![("data.dig", as_value(&digs)?), ("data.like", Value::Array(Vec::new()))],
            notice,
        )
    }

    fn undo(&mut self) -> Result<Option<Request>> {
        match (self.wanted.data.like.is_empty(), self.wanted.data.dig.split_last()) {
            (false, _) => self.rerun(
                vec![("data.like", Value::Array(Vec::new()))],
                "Searching with no examples.".into(),
            ),
            (_, Some((last, earlier))) => self.rerun(
                vec![("data.dig", as_value(earlier)?)],
                format!("Undone: the search {}.", last.words()),
            ),
            _ => {
                self.notice = Some("There is nothing to undo.".into());
                Ok(None)
            }
        }
    }

    fn rerun(&mut self, changes: Vec<(&str, Value)>, notice: String) -> Result<Option<Request>> {
        let mut wanted = (*self.wanted).clone();
        changes.iter().try_for_each(|(key, value)| wanted.set(key, value.clone()))?;
        wanted.validate()?;
        (self.wanted, self.notice, self.focus.finding) = (Arc::new(wanted), Some(notice), 0);
        if self.view != View::Data {
            self.cursor = 0;
        }
        Ok(Some(Request::Worker(vec![Command::Rerun(
            changes.into_iter().map(|(key, value)| (key.into(), value)).collect(),
        )])))
    }

    pub fn column_count(&self) -> usize {
        self.snapshot.as_ref().map_or(0, |snapshot| {
            snapshot.result.pipeline.inputs().len() + snapshot.result.input.unsearched.len()
        })
    }

    /// The file's columns from this place on, each with its role.
    pub fn columns_from(&self, first: usize) -> impl Iterator<Item = (&str, ColumnRole)> {
        self.snapshot.iter().flat_map(|snapshot| snapshot.result.column_roles()).skip(first)
    }

    /// Gives the column at the cursor this role or, if it has it, takes it away.
    pub(super) fn choose(&mut self, role: Choose) -> Result<Option<Request>> {
        let Some((name, current)) = self.columns_from(self.cursor).next() else { return Ok(None) };
        let (name, data) = (name.to_owned(), &self.wanted.data);
        let without = |names: &[String]| {
            names.iter().filter(|other| **other != name).cloned().collect::<Vec<_>>()
        };
        let with = |names: &[String], has: bool| {
            Value::from([without(names), Vec::from_iter(has.then(|| name.clone()))].concat())
        };
        let only = |now: &str, has: bool| {
            Value::from(if has {
                &name
            } else if now == name {
                ""
            } else {
                now
            })
        };
        let is_on = match role {
            Choose::Search => current != ColumnRole::Searched,
            Choose::Label => data.label != name,
            Choose::Id => !data.id.contains(&name),
            Choose::Batch => data.adjust != name,
        };
        let mut changes = vec![
            ("data.label", only(&data.label, is_on && role == Choose::Label)),
            ("data.adjust", only(&data.adjust, is_on && role == Choose::Batch)),
            ("data.id", with(&data.id, is_on && role == Choose::Id)),
            ("data.exclude", with(&data.exclude, !is_on && role == Choose::Search)),
            // Their weights were for the columns as they were.
            ("data.dig", Value::Array(Vec::new())),
        ];
        let is_dropped = current == ColumnRole::Dropped;
        if is_on && role == Choose::Search && !is_dropped && !data.exclude.contains(&name) {
            let all = ["*".to_owned()];
            changes.push((
                "data.columns",
                with(if data.columns.is_empty() { &all } else { &data.columns }, true),
            ));
        }
        let what = match role {
            Choose::Search => "searched",
            Choose::Label => "the label",
            Choose::Id => "an id",
            Choose::Batch => "the batch that each row is centred in",
        };
        let now = if is_on { "now" } else { "no longer" };
        let undone = if data.dig.is_empty() { "" } else { ", and the digging is undone" };
        self.rerun(changes, format!("{} is {now} {what}{undone}.", quoted(&name)))
    }
}

fn as_value(digs: &[Dig]) -> Result<Value> {
    Value::try_from(digs).map_err(|error| Error::failure(error.to_string()))
}
