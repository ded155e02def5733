//! The table that compares the methods: which lines it has, and in what order.

use super::lists::after;
use super::state::State;
use super::views::Sort;
use crate::view::snapshot::MethodView;

/// A line of the comparison table. A method that has never been on has no view.
#[derive(Clone)]
pub struct Line<'a> {
    pub name: String,
    pub on: bool,
    pub view: Option<&'a MethodView>,
}

impl State {
    /// The comparison table: the methods that have run, sorted, and then those that could.
    pub fn table(&self) -> Vec<Line<'_>> {
        let mut names = Vec::new();
        if let Some(snapshot) = &self.snapshot {
            names.extend(snapshot.methods.iter().map(|method| method.name.clone()));
        }
        names.extend(self.wanted.methods.iter().cloned());
        names.extend(self.wanted.method_names());
        let mut lines: Vec<Line<'_>> = Vec::new();
        for name in names {
            if !lines.iter().any(|line| line.name == name) {
                let on = self.wanted.methods.contains(&name);
                lines.push(Line { on, view: self.view_of(&name), name });
            }
        }
        let merit = |line: &Line<'_>| self.sort.merit(line).unwrap_or(f64::MIN);
        match self.sort {
            Sort::Preset => {}
            Sort::Name => lines.sort_by_key(|line| (line.view.is_none(), line.name.clone())),
            _ => lines.sort_by(|a, b| merit(b).total_cmp(&merit(a))),
        }
        lines
    }

    /// Whether the table of methods shows their indices. Different indices cannot be compared, so on
    /// a file it does only if there are several methods, and all climb the same one.
    pub fn index_helps(&self) -> bool {
        let Some(snapshot) = self.snapshot.as_ref().filter(|now| now.is_of_file()) else {
            return true;
        };
        let firsts = snapshot.result.methods.iter().filter_map(|method| method.findings.first());
        let names: Vec<_> = firsts.map(|first| &first.index.name).collect();
        names.len() > 1 && names.iter().all(|name| *name == names[0])
    }

    /// Sorts by the next column that the table has.
    pub(super) fn next_sort(&mut self) {
        let mut sorts = vec![Sort::Preset];
        if let Some(snapshot) = &self.snapshot {
            if snapshot.has_truth {
                sorts.push(Sort::Overlap);
            }
            if self.has_labels() {
                sorts.push(Sort::Gain);
            }
            if snapshot.methods.iter().any(|method| method.error.is_some()) {
                sorts.push(Sort::Error);
            }
        }
        if self.index_helps() {
            sorts.push(Sort::Index);
        }
        sorts.extend([Sort::Time, Sort::Name]);
        self.sort = after(&sorts, &self.sort);
    }
}

impl Sort {
    /// The number that a line is sorted by, where higher comes first.
    fn merit(self, line: &Line<'_>) -> Option<f64> {
        let method = line.view?;
        let first = &method.found.first()?.finding;
        match self {
            Self::Overlap => first.metrics.overlap,
            Self::Gain => first.metrics.gain,
            Self::Error => Some(-method.error?),
            Self::Index => Some(first.index.value),
            Self::Time => Some(-method.seconds),
            Self::Preset | Self::Name => None,
        }
    }
}
