//! Draws a sweep: its progress, as many panels as fit, and the selected cell.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Span;

use super::keys::HINTS;
use super::state::SweepState;
use crate::store::sweep::SweepFolder;
use crate::sweep::figure::Plotter;
use crate::text::{counted, cut, printable, short};
use crate::tui::panes::{Page, phases};
use crate::tui::screen::Scene;
use crate::tui::theme::{ACCENT, BOLD, FAINT, MARK, Theme};

const NARROWEST_PANEL: u16 = 58;
const WIDEST_PROGRESS_BAR: usize = 40;
const WIDEST_METHOD_NAME: u16 = 20;

impl Scene for SweepState {
    fn prompts(&self) -> usize {
        self.inputs_seen
    }

    fn draw(&self, theme: Theme, buffer: &mut Buffer) {
        Page::fill(self, theme, buffer, |page, area| {
            let version_warning = self.folder.version_warning.as_deref();
            let warning_height = Length(version_warning.is_some().into());
            let heights = [Length(1), warning_height, Fill(1), Length(1), Length(1), Length(1)];
            let [header, warning, body, selection, message, footer] =
                Layout::vertical(heights).areas(area);
            self.draw_header(page, header);
            if let Some(text) = version_warning {
                draw_message(page, warning, text);
            }
            self.draw_panels(page, body);
            page.line(selection, 0, self.describe_selection(selection.width));
            draw_message(page, message, &self.message());
            page.hints(footer, HINTS.into(), &["trial", "panel"]);
        });
    }
}

fn draw_message(page: &mut Page<'_, SweepState>, area: Rect, text: &str) {
    page.line(area, 0, Span::styled(cut(&format!(" {}", printable(text)), area.width), MARK));
}

impl SweepState {
    /// The notice if there is one, and otherwise how many trials have failed.
    fn message(&self) -> String {
        if let Some(notice) = &self.notice {
            return notice.clone();
        }
        self.folder.with_summary(|summary| match &summary.failures {
            Some(failures) => {
                format!("{} failed; {}", counted(failures.count, "trial"), failures.first)
            }
            None => String::new(),
        })
    }

    fn draw_header(&self, page: &mut Page<'_, Self>, area: Rect) {
        let progress = self.folder.progress();
        let shard =
            self.folder.shard.map(|shard| format!("shard {}/{}: ", shard.number, shard.count));
        let mut spans = vec![
            Span::styled(" pursuit sweep ", BOLD.patch(ACCENT)),
            Span::styled(format!(" {} ", cut(&self.title, area.width / 6)), BOLD),
            Span::raw(format!("  {}{progress}  ", shard.unwrap_or_default())),
        ];
        let text_width: usize = spans.iter().map(Span::width).sum();
        let free_width = usize::from(area.width).saturating_sub(text_width + 1);
        let bar_width = free_width.min(WIDEST_PROGRESS_BAR);
        let filled = bar_width * progress.done / progress.total.max(1);
        spans.push(Span::styled("█".repeat(filled), ACCENT));
        spans.push(Span::styled("░".repeat(bar_width - filled), FAINT));
        page.line(area, 0, spans);
    }

    /// Shows the page of panels that has the selected one.
    fn draw_panels(&self, page: &mut Page<'_, Self>, area: Rect) {
        let SweepFolder { plan, panels, .. } = &*self.folder;
        let per_page = usize::from(area.width / NARROWEST_PANEL).clamp(1, panels.len());
        let first = (self.panel / per_page * per_page).min(panels.len() - per_page);
        let measure = self.measure();
        let drawings: Vec<_> = self.folder.with_summary(|summary| {
            let plotter = Plotter::new(measure, summary, plan);
            panels[first..first + per_page].iter().map(|panel| plotter.draw(panel)).collect()
        });
        let frames = Layout::horizontal(vec![Fill(1); per_page]).split(area);
        for (index, (drawing, &frame)) in (first..).zip(drawings.iter().zip(frames.iter())) {
            let caption = if panels.len() > per_page {
                format!("panel {} of {}", index + 1, panels.len())
            } else {
                String::new()
            };
            let row = if drawing.curves.is_empty() { self.row } else { self.selected_method() };
            let cursor = (index == self.panel).then_some([self.column, row]);
            phases::draw(page, frame, drawing, &caption, cursor);
        }
    }

    /// Such as "relu2: 0.884 ± 0.012 of 10  trial 1 at data.dims = 32".
    fn describe_selection(&self, width: u16) -> Vec<Span<'static>> {
        let plan = &self.folder.plan;
        let cell = self.selected_cell();
        let method = self.selected_method();
        let measure = self.measure();
        let values =
            self.folder.with_summary(|summary| summary.entry(cell, method).measure(measure));
        let mean = match (values.mean(), values.standard_error()) {
            (Some(mean), Some(error)) => {
                format!("{} ± {} of {}", short(mean), short(error), values.count)
            }
            (Some(mean), None) => format!("{} of {}", short(mean), values.count),
            (None, _) => "nothing yet".into(),
        };
        let name = cut(&printable(&plan.methods[method]), WIDEST_METHOD_NAME);
        let result = Span::styled(format!(" {name}: {mean} "), BOLD);
        let trial = format!(" trial {} at {}", self.trial + 1, plan.cell_name(cell));
        let trial = cut(&trial, width.saturating_sub(result.width() as u16));
        vec![result, Span::raw(trial)]
    }
}
