//! Draws a sweep: as many panels as fit, its progress, and the selected cell.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Span;

use super::Board;
use super::keys::HINTS;
use crate::store::sweep::{Standing, SweepFolder};
use crate::text::{counted, cut, printable, short};
use crate::tui::panes::{Page, phases};
use crate::tui::screen::Scene;
use crate::tui::theme::{ACCENT, BOLD, FAINT, MARK, Theme};

const NARROWEST_PANEL: u16 = 58;

impl Scene for Board {
    fn prompts(&self) -> usize {
        self.prompts
    }

    fn draw(&self, theme: Theme, buffer: &mut Buffer) {
        Page::fill(self, theme, buffer, |page, area| {
            let [top, body, cell, message, footer] =
                Layout::vertical([Length(1), Fill(1), Length(1), Length(1), Length(1)]).areas(area);
            self.header(page, top);
            self.panels(page, body);
            page.line(cell, 0, self.selected_in_words(cell.width));
            let failures = self.folder.with_tally(|tally| tally.failures.clone());
            let failures = failures
                .map(|(count, first)| format!("{} failed; {first}", counted(count, "trial")));
            let words =
                failures.into_iter().chain(self.notice.clone()).next_back().unwrap_or_default();
            page.line(
                message,
                0,
                Span::styled(cut(&format!(" {}", printable(&words)), message.width), MARK),
            );
            page.hints(footer, HINTS.into(), &["trial", "panel"]);
        });
    }
}

impl Board {
    fn header(&self, page: &mut Page<'_, Self>, area: Rect) {
        let standing @ Standing { done, total, .. } = self.folder.standing();
        let shard = self.folder.shard.map(|own| format!("shard {}/{}: ", own.number, own.count));
        let mut spans = vec![
            Span::styled(" pursuit sweep ", BOLD.patch(ACCENT)),
            Span::styled(format!(" {} ", cut(&self.title, area.width / 6)), BOLD),
            Span::raw(format!("  {}{standing}  ", shard.unwrap_or_default())),
        ];
        let room = usize::from(area.width)
            .saturating_sub(spans.iter().map(Span::width).sum::<usize>() + 1);
        let filled = room.min(40) * done / total.max(1);
        spans.extend([
            Span::styled("█".repeat(filled), ACCENT),
            Span::styled("░".repeat(room.min(40) - filled), FAINT),
        ]);
        page.line(area, 0, spans);
    }

    fn panels(&self, page: &mut Page<'_, Self>, area: Rect) {
        let (SweepFolder { plan, panels, .. }, measure) = (&*self.folder, self.measure());
        let across = usize::from(area.width / NARROWEST_PANEL).clamp(1, panels.len());
        let first = (self.panel / across * across).min(panels.len() - across);
        for (number, &frame) in
            (first..).zip(Layout::horizontal(vec![Fill(1); across]).split(area).iter())
        {
            let drawing = self.folder.with_tally(|tally| panels[number].draw(measure, tally, plan));
            let caption = if panels.len() > across {
                format!("panel {} of {}", number + 1, panels.len())
            } else {
                String::new()
            };
            let up = if drawing.curves.is_empty() { self.cursor[1] } else { self.selected().1 };
            phases::draw(
                page,
                frame,
                &drawing,
                &caption,
                (number == self.panel).then_some([self.cursor[0], up]),
            );
        }
    }

    fn selected_in_words(&self, width: u16) -> Vec<Span<'static>> {
        let ((cell, method), plan, measure) = (self.selected(), &self.folder.plan, self.measure());
        let own = self.folder.with_tally(|tally| tally.entry(cell, method).of(measure));
        let error = own.error().map(|error| format!(" ± {}", short(error))).unwrap_or_default();
        let figure = own.mean().map_or("nothing yet".into(), |mean| {
            format!("{}{error} of {}", short(mean), own.count)
        });
        let figure = format!(" {}: {figure} ", cut(&printable(&plan.methods[method]), 20));
        let place = format!(" trial {} at {}", self.trial + 1, plan.name_of(cell));
        let place = cut(&place, width.saturating_sub(Span::raw(&figure).width() as u16));
        vec![Span::styled(figure, BOLD), Span::raw(place)]
    }
}
