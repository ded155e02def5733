//! Which screen is in front when no page is open: the search, or its results.

use super::lists::after;
use super::state::State;
use super::views::View;

impl State {
    /// The results are in front once the search of a file is over, unless the user has chosen.
    pub(super) fn settle_front(&mut self) {
        if self.view == View::Overview || self.view.is_results() {
            let is_of_file = self.snapshot.as_ref().is_some_and(|now| now.is_of_file());
            let usual = if is_of_file && self.is_over() { View::Results } else { View::Overview };
            self.view = match self.chosen_front.unwrap_or(usual) {
                View::Results if self.has_tree() => View::Tree,
                front => front,
            };
        }
    }

    fn choose_front(&mut self, view: View) {
        self.chosen_front = Some(view);
        self.view = view;
    }

    pub(super) fn toggle_results(&mut self) {
        self.choose_front(if self.view.is_results() { View::Overview } else { View::Results });
    }

    /// Brings the methods and parameters into view, for a key that acts on them.
    pub(super) fn show_controls(&mut self) {
        if self.view.is_results() {
            self.choose_front(View::Overview);
        }
    }

    /// Goes round the views of the search. The results, if they are due, come before the first.
    pub(super) fn next_view(&mut self) {
        if self.view.is_results() {
            return self.choose_front(View::Overview);
        }
        self.chosen_front = None;
        self.view =
            after(&[View::Overview, View::Race, View::Histograms, View::Findings], &self.view);
    }

    /// Opens a page or, if it is open at any tab, goes back.
    pub(super) fn toggle_view(&mut self, view: View) {
        let is_shown = std::mem::discriminant(&self.view) == std::mem::discriminant(&view);
        self.view = if is_shown { View::Overview } else { view };
        self.cursor = 0;
    }

    /// How many of the selected method's findings the results list singly. The rest are noise.
    pub fn findings_listed(&self) -> usize {
        let findings = self.method().map_or(&[][..], |method| &method.found);
        findings.iter().rposition(|found| !found.finding.is_noise()).map_or(0, |last| last + 1)
    }
}
