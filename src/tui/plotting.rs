//! What the scatter plot has on its axes, and the keys that choose it.

use super::keymap::Plot;
use super::lists::{after, beside};
use super::overlay::{Asking, Overlay};
use super::state::State;
use crate::error::{Error, Result};
use crate::preset::Nudge;
use crate::text::{quoted, suggestion};
use crate::view::inspect::Axis;

impl State {
    /// What lies across and up. Unless the user has chosen otherwise, that is the selected finding
    /// and the next one, of the same method if that has another.
    pub fn scatter_axes(&self) -> Option<[Axis; 2]> {
        let selected = self.selected_axis()?;
        let mut findings = self.finding_axes();
        let exists = |axis: &Axis| match axis {
            Axis::Column(name) => self.searched_columns().contains(name),
            Axis::Finding { .. } => *axis != selected && findings.contains(axis),
        };
        let across = self.across.clone().filter(exists).unwrap_or(selected.clone());
        if let Some(up) = self.up.clone().filter(exists) {
            return Some([across, up]);
        }
        if findings.len() < 2 {
            return Some([across, self.column_axes().into_iter().next()?]);
        }
        let is_of_same_method = |axis: &Axis| matches!(axis, Axis::Finding { method, .. } if *method == self.focus.method);
        if findings.iter().filter(|axis| is_of_same_method(axis)).count() > 1 {
            findings.retain(is_of_same_method);
        }
        Some([across, after(&findings, &selected)])
    }

    fn selected_axis(&self) -> Option<Axis> {
        let (index, _) = self.finding()?;
        Some(Axis::Finding { method: self.focus.method.clone(), index })
    }

    /// The findings of every method that is on.
    fn finding_axes(&self) -> Vec<Axis> {
        let mut all = Vec::new();
        for method in self.snapshot.iter().flat_map(|snapshot| &snapshot.methods) {
            if method.on {
                let axis = |index| Axis::Finding { method: method.name.clone(), index };
                all.extend((0..method.found.len()).map(axis));
            }
        }
        all
    }

    /// Every searched column. Those that explain the selected finding come first.
    fn column_axes(&self) -> Vec<Axis> {
        let names = self.searched_columns();
        let leading = self.finding().map(|(_, found)| found.finding.leading_columns(names));
        let leading = leading.unwrap_or_default();
        let others = (0..names.len()).filter(|column| !leading.contains(column));
        let columns = leading.iter().copied().chain(others);
        columns.map(|column| Axis::Column(names[column].clone())).collect()
    }

    pub(super) fn plot(&mut self, action: Plot) {
        match action {
            Plot::Across(nudge) => {
                let Some([across, _]) = self.scatter_axes() else { return };
                let choices = self.selected_axis().into_iter().chain(self.column_axes());
                let chosen = neighbour(choices.collect(), &across, nudge);
                self.across = chosen.filter(|axis| matches!(axis, Axis::Column(_)));
            }
            Plot::LeadingColumns if self.across.is_some() => (self.across, self.up) = (None, None),
            Plot::LeadingColumns => {
                let mut columns = self.column_axes().into_iter();
                (self.across, self.up) = (columns.next(), columns.next());
            }
            Plot::NameAcross => self.overlay = Some(Overlay::Prompt(Asking::Across, String::new())),
            Plot::NameUp => self.overlay = Some(Overlay::Prompt(Asking::Up, String::new())),
            Plot::NextLabel if !self.has_labels() => self.say_that_there_are_no_labels(),
            Plot::NextLabel => {
                let count = self.snapshot.as_ref().map_or(0, |now| now.label_groups.len());
                let next = self.label_picked_out.map_or(0, |group| group + 1);
                self.label_picked_out = (next < count).then_some(next);
            }
        }
    }

    /// Moves the vertical axis through the other findings, and then through the columns.
    pub(super) fn step_vertical_axis(&mut self, nudge: Nudge) {
        let Some([_, up]) = self.scatter_axes() else { return };
        let selected = self.selected_axis();
        let mut choices = self.finding_axes();
        choices.retain(|other| Some(other) != selected.as_ref());
        choices.extend(self.column_axes());
        self.up = neighbour(choices, &up, nudge);
    }

    /// The searched column that is called `typed` or, failing that, the first whose name begins with
    /// it or holds it, in any case.
    pub fn column_named(&self, typed: &str) -> Result<&String> {
        let names = self.searched_columns();
        let lower = typed.to_lowercase();
        let exact = names.iter().find(|name| *name == typed);
        exact
            .or_else(|| names.iter().find(|name| name.to_lowercase().starts_with(&lower)))
            .or_else(|| names.iter().find(|name| name.to_lowercase().contains(&lower)))
            .ok_or_else(|| {
                let nearest = suggestion(typed, names);
                Error::input(format!("no searched column is called {}{nearest}", quoted(typed)))
            })
    }
}

fn neighbour(choices: Vec<Axis>, current: &Axis, nudge: Nudge) -> Option<Axis> {
    let index = choices.iter().position(|choice| choice == current).unwrap_or(0);
    choices.get(beside(index, choices.len(), nudge)).cloned()
}
