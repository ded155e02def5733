//! Text that several panes add to their charts: a legend, or the reason why there is no chart.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::layout::pack_into_lines;
use super::page::Page;
use crate::model::MethodState;
use crate::text::{cut, printable};
use crate::tui::theme::FAINT;

/// An entry of a legend is a space, a coloured square and a name.
const SPANS_PER_ENTRY: usize = 3;

impl Page<'_> {
    /// Says why the selected method has nothing to show.
    pub(super) fn explain_absence(&mut self, area: Rect) {
        const NOTHING: &str = "This method has nothing to show here.";
        let state = self.state;
        let method = state.method();
        let text = match method.map(|method| &method.state) {
            _ if state.is_previewing() => "Replaying to the saved step…".into(),
            Some(MethodState::Failed(error)) => printable(&error.to_string()),
            _ if state.shows_saved_findings() => "The saved run has nothing to show here.".into(),
            Some(MethodState::Stopped(stop)) => stop.advice().unwrap_or(NOTHING).into(),
            _ if !state.wanted.methods.contains(&state.focus.method) => {
                "This method is off; x turns it on.".into()
            }
            _ if method.is_some_and(|method| method.history.steps > 0) => NOTHING.into(),
            _ => "No step has been taken yet.".into(),
        };
        self.remark(area, &text);
    }

    /// The lines of a legend for these groups and names. They fill at most a fifth of `area`, and
    /// end with a count of the entries that did not fit.
    pub(super) fn legend(
        &self,
        entries: impl Iterator<Item = (usize, String)>,
        area: Rect,
    ) -> Vec<Line<'static>> {
        let name_width = (area.width / 3).clamp(12, 40);
        let mut spans = Vec::new();
        for (group, name) in entries {
            let (glyph, style) = self.theme.fill(group);
            let name = Span::raw(format!(" {} ", cut(&name, name_width)));
            spans.push(vec![Span::raw(" "), Span::styled(glyph, style), name]);
        }
        let mut lines = pack_into_lines(spans, area.width.saturating_sub(1));
        let most_lines = usize::from(area.height / 5).max(1);
        let spans_left_out: usize =
            lines.iter().skip(most_lines).map(|line| line.spans.len()).sum();
        lines.truncate(most_lines);
        if spans_left_out > 0
            && let Some(last) = lines.last_mut()
        {
            last.push_span(Span::styled(format!("+{}", spans_left_out / SPANS_PER_ENTRY), FAINT));
        }
        lines
    }
}
