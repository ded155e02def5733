//! What the keys do on a finding's page and on the data page.

use std::sync::Arc;

use toml::Value;

use super::keymap::{Choose, Inspect};
use super::lists::{after, scrolled};
use super::state::{Request, State};
use super::views::{Tab, View};
use crate::error::{Error, Result};
use crate::pipeline::{ColumnRole, Dig, DigAction};
use crate::preset::Nudge;
use crate::text::{counted, quoted};
use crate::view::inspect::{Answer, Query};
use crate::worker::Command;

impl State {
    /// Sets the query for the worker to what the screen needs.
    pub fn update_query(&mut self) {
        self.focus.query = match self.view {
            View::Finding(Tab::Who) => Query::Members { page: self.cursor / Query::PAGE },
            View::Finding(Tab::Scatter) => {
                self.scatter_axes().map_or(Query::Nothing, Query::Scatter)
            }
            View::Row => Query::Row(self.row.choice),
            View::Tour => Query::Sample,
            View::Suspects => Query::Suspects,
            View::Results if self.is_over() => Query::Suspects,
            _ => Query::Nothing,
        };
    }

    pub(super) fn inspect(&mut self, action: Inspect) -> Result<Option<Request>> {
        let View::Finding(tab) = self.view else { return Ok(None) };
        match action {
            Inspect::NextTab => {
                self.view = View::Finding(after(&[Tab::Why, Tab::Who, Tab::Scatter], &tab))
            }
            Inspect::Bound(movement) => {
                return Ok(Some(Request::Worker(vec![Command::MoveBound(movement)])));
            }
            Inspect::Mark if tab == Tab::Who => self.toggle_mark(),
            Inspect::Mark => self.view = View::Finding(Tab::Who),
            Inspect::Like => return self.search_like_marked(),
            Inspect::Dig(action) => return self.dig(action),
            Inspect::Undo => return self.undo(),
        }
        Ok(None)
    }

    /// Moves the cursor of a list. On a page with no list, it moves through the findings.
    pub(super) fn scroll(&mut self, nudge: Nudge, lines: usize) {
        let len = match (self.view, &self.snapshot) {
            (View::Data, _) => self.column_count(),
            (View::Suspects, _) => self.suspects().map_or(0, |suspects| suspects.rows.len()),
            (View::Finding(Tab::Who), Some(snapshot)) => snapshot.result.rows,
            (View::Finding(Tab::Scatter), _) => return self.step_vertical_axis(nudge),
            (View::Row, _) => return self.scroll_row(nudge, lines),
            (View::Tree, _) => return self.scroll_tree(nudge, lines),
            (View::Results, _) => {
                // The noise at the end has one line, which stands for its first finding.
                let count = self.method().map_or(0, |method| method.found.len());
                let last = self.findings_listed().min(count.saturating_sub(1));
                self.focus.finding = scrolled(self.focus.finding.min(last), nudge, lines).min(last);
                return;
            }
            _ => return self.select_finding(nudge),
        };
        self.cursor = scrolled(self.cursor, nudge, lines).min(len.saturating_sub(1));
    }

    /// Marks or unmarks the row at the cursor, and moves on to the next.
    fn toggle_mark(&mut self) {
        let member = match self.answer.as_deref() {
            Some(Answer::Members(members)) => {
                self.cursor.checked_sub(members.first).and_then(|index| members.rows.get(index))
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
        let marked = counted(self.marked.len(), "row");
        self.notice = Some(format!("{marked} marked; L searches for more like them."));
        self.scroll(Nudge::Up, 1);
    }

    fn search_like_marked(&mut self) -> Result<Option<Request>> {
        if self.marked.is_empty() {
            self.view = View::Finding(Tab::Who);
            self.notice = Some("First mark some rows with x.".into());
            return Ok(None);
        }
        let takes_examples =
            |name: &String| self.wanted.method(name).is_ok_and(|(kind, _)| kind.takes_examples());
        let guided: Vec<_> =
            self.wanted.methods.iter().filter(|name| takes_examples(name)).collect();
        if !guided.contains(&&self.focus.method)
            && let Some(&first) = guided.first()
        {
            self.focus.method = first.clone();
        }
        let rows: Vec<_> = self.marked.iter().map(|row| format!("#{}", row.number())).collect();
        let notice = format!(
            "The first finding now ranks all rows by their likeness to {}; u undoes it.",
            counted(rows.len(), "example")
        );
        self.rerun(vec![("data.like", rows.into())], notice)
    }

    /// Searches again, with the rows or columns changed according to the selected finding.
    fn dig(&mut self, action: DigAction) -> Result<Option<Request>> {
        let (Some((index, found)), Some(snapshot)) = (self.finding(), &self.snapshot) else {
            return Ok(None);
        };
        // A second press must not dig into a finding that the first is about to replace.
        if snapshot.settings.data.dig != self.wanted.data.dig {
            self.notice = Some("The last step is still being taken.".into());
            return Ok(None);
        }
        let finding = &found.finding;
        let title = format!("{} #{}", self.focus.method, index + 1);
        let mut direction = finding.direction.clone();
        let columns = match action {
            DigAction::Drop => {
                let explanation = finding.explanation.as_ref();
                if explanation.is_some_and(|own| own.description.is_some()) {
                    return Err(Error::input(
                        "no single coordinate explains a group of embeddings",
                    ));
                }
                let Some(leading) =
                    explanation.and_then(|explanation| explanation.leading(1).pop())
                else {
                    let message = format!("{title} has no members yet, so no column explains it");
                    return Err(Error::input(message));
                };
                direction.score.weights.clear();
                vec![leading.name.clone()]
            }
            DigAction::Within | DigAction::Without if finding.size == 0 => {
                return Err(Error::input(format!("{title} has no members")));
            }
            _ => snapshot.result.columns().to_vec(),
        };
        let dig = Dig { action, of: title, columns, direction };
        let notice = format!("Searching {}; u undoes it.", dig.words());
        let mut digs = self.wanted.data.dig.clone();
        digs.push(dig);
        self.rerun(vec![("data.dig", as_value(&digs)?), ("data.like", empty_list())], notice)
    }

    /// Drops the examples or, if there are none, the last step of digging.
    fn undo(&mut self) -> Result<Option<Request>> {
        if !self.wanted.data.like.is_empty() {
            let notice = "Searching with no examples.".into();
            return self.rerun(vec![("data.like", empty_list())], notice);
        }
        let Some((last, earlier)) = self.wanted.data.dig.split_last() else {
            self.notice = Some("There is nothing to undo.".into());
            return Ok(None);
        };
        let notice = format!("Undone: the search {}.", last.words());
        self.rerun(vec![("data.dig", as_value(earlier)?)], notice)
    }

    /// Asks the worker to restart with these keys set, if they are valid.
    fn rerun(&mut self, changes: Vec<(&str, Value)>, notice: String) -> Result<Option<Request>> {
        let mut wanted = (*self.wanted).clone();
        for (key, value) in &changes {
            wanted.set(key, value.clone())?;
        }
        wanted.validate()?;
        self.wanted = Arc::new(wanted);
        self.notice = Some(notice);
        self.focus.finding = 0;
        if self.view != View::Data {
            self.cursor = 0;
        }
        let changes = changes.into_iter().map(|(key, value)| (key.into(), value)).collect();
        Ok(Some(Request::Worker(vec![Command::Rerun(changes)])))
    }

    /// How many columns the file has.
    pub fn column_count(&self) -> usize {
        self.snapshot.as_ref().map_or(0, |snapshot| snapshot.result.column_roles().count())
    }

    /// The file's columns from the index `first` on, each with its role.
    pub fn columns_from(&self, first: usize) -> impl Iterator<Item = (&str, ColumnRole)> {
        self.snapshot.iter().flat_map(|snapshot| snapshot.result.column_roles()).skip(first)
    }

    /// Gives the column at the cursor this role in place of any other. If it has the role already,
    /// takes it away.
    pub(super) fn toggle_role(&mut self, role: Choose) -> Result<Option<Request>> {
        let Some((name, current)) = self.columns_from(self.cursor).next() else { return Ok(None) };
        let name = name.to_owned();
        let data = &self.wanted.data;
        let gains_role = match role {
            Choose::Search => !matches!(current, ColumnRole::Searched | ColumnRole::Categories),
            Choose::Label => data.label != name,
            Choose::Id => !data.id.contains(&name),
            Choose::Batch => data.adjust != name,
        };
        let becomes = |other: Choose| gains_role && role == other;
        let is_excluded = role == Choose::Search && !gains_role;
        let mut changes = vec![
            ("data.label", single_column(&data.label, &name, becomes(Choose::Label))),
            ("data.adjust", single_column(&data.adjust, &name, becomes(Choose::Batch))),
            ("data.id", column_list(&data.id, &name, becomes(Choose::Id))),
            ("data.given", column_list(&data.given, &name, false)),
            ("data.exclude", column_list(&data.exclude, &name, is_excluded)),
            // A dig's weights are for the columns as they were.
            ("data.dig", empty_list()),
        ];
        // A column that the user never left out was left out by a guess, which `data.columns` beats.
        let was_left_out_by_user = current == ColumnRole::Dropped || data.exclude.contains(&name);
        if becomes(Choose::Search) && !was_left_out_by_user {
            let every_column = ["*".to_owned()];
            let chosen = if data.columns.is_empty() { &every_column } else { &data.columns[..] };
            changes.push(("data.columns", column_list(chosen, &name, true)));
        }

        let what = match role {
            Choose::Search => "searched",
            Choose::Label => "the label",
            Choose::Id => "an id",
            Choose::Batch => "the batch that each row is centred in",
        };
        let now = if gains_role { "now" } else { "no longer" };
        let undone = if data.dig.is_empty() { "" } else { ", and the digging is undone" };
        self.rerun(changes, format!("{} is {now} {what}{undone}.", quoted(&name)))
    }
}

/// The new value of a key that names one column, such that it names `name` only if `is_named`.
fn single_column(current: &str, name: &str, is_named: bool) -> Value {
    if is_named {
        name.into()
    } else if current == name {
        "".into()
    } else {
        current.into()
    }
}

/// The new value of a key that lists columns, such that it lists `name` only if `is_listed`.
fn column_list(current: &[String], name: &str, is_listed: bool) -> Value {
    let mut names = current.to_vec();
    names.retain(|other| other != name);
    if is_listed {
        names.push(name.into());
    }
    names.into()
}

fn empty_list() -> Value {
    Value::Array(Vec::new())
}

fn as_value(digs: &[Dig]) -> Result<Value> {
    Value::try_from(digs).map_err(|error| Error::failure(error.to_string()))
}
