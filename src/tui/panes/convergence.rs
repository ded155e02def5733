//! The selected method's sparklines.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

use super::layout::round_range;
use super::page::Page;
use super::sparkline::Chart;
use crate::job::history::{History, Series};
use crate::measures::extent;
use crate::methods::Family;
use crate::text::short;
use crate::tui::theme::{ACCENT, BOLD, FAINT, MARK};

#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Index,
    Overlap,
    Gradient,
    Agreeing,
}

impl Quantity {
    const ALL: [(Self, &str); 4] = [
        (Self::Index, "index"),
        (Self::Overlap, "overlap"),
        (Self::Gradient, "gradient"),
        (Self::Agreeing, "agreeing"),
    ];

    fn of(self, history: &History) -> &Series {
        match self {
            Self::Index => &history.index,
            Self::Overlap => &history.overlap,
            Self::Gradient => &history.gradient,
            Self::Agreeing => &history.agreeing,
        }
    }
}

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let title = format!("Convergence: {}", state.focus.method);
    let Some(method) = state.method().filter(|method| method.history.steps > 0) else {
        let inner = page.border(area, &title, "", false);
        return page.explain_absence(inner);
    };
    let (history, earlier) = (&method.history, method.earlier.as_deref());
    let keys = [(!history.tweaks.is_empty(), "▲ change"), (earlier.is_some(), "··· last run")];
    let keys = keys.into_iter().filter(|(is_shown, _)| *is_shown).map(|(_, key)| key.to_owned());
    let caption: Vec<_> = super::attempts::in_hand(method).into_iter().chain(keys).collect();
    let inner = page.border(area, &title, &caption.join("  "), false);

    let shown: Vec<_> = Quantity::ALL
        .into_iter()
        .filter(|(quantity, _)| quantity.of(history).whole_extent().is_some())
        .collect();
    let [body, axis] = Layout::vertical([Fill(1), Length(1)]).areas(inner);
    // With under two lines each, a name and its value stand side by side.
    let is_low = usize::from(body.height) < 2 * shown.len();
    let columns = |area| {
        Layout::horizontal([Length(if is_low { 18 } else { 11 }), Fill(1), Length(1)])
            .areas::<3>(area)
    };
    let steps = (history.steps + method.remaining).max(earlier.map_or(0, |earlier| earlier.steps));
    let rows = Layout::vertical(shown.iter().map(|_| Fill(1))).split(body);
    for (place, ((quantity, name), &row)) in shown.into_iter().zip(rows.iter()).enumerate() {
        let ([label, area, _], series) = (columns(row), quantity.of(history));
        let extents = [Some(history), earlier]
            .into_iter()
            .filter_map(|history| quantity.of(history?).whole_extent());
        let (least, most) = extent(extents.flat_map(<[f64; 2]>::from));
        let (range, value) = match (quantity, series.last) {
            (Quantity::Index, last) => (round_range((least, most)), last.map(short)),
            (Quantity::Overlap, last) => ((0.0, 1.0), last.map(|last| format!("{last:.3}"))),
            (Quantity::Gradient, last) => (round_range((0.0, most)), last.map(short)),
            (Quantity::Agreeing, last) => (
                round_range((0.0, most.max(10.0))),
                last.map(|last| format!("{last}/{}", history.starts)),
            ),
        };
        let name = match (quantity, state.family(), method.found.first()) {
            (_, Some(Family::Ascent { .. }), _) | (Quantity::Gradient, Some(Family::Cure), _) => {
                name
            }
            (Quantity::Index, _, Some(found)) => &found.finding.index.name,
            (Quantity::Gradient, ..) => "change",
            _ => name,
        };
        let value = Span::styled(format!(" {}", value.unwrap_or_default()), BOLD);
        if is_low {
            page.line(
                label,
                label.height.saturating_sub(1),
                vec![Span::raw(format!(" {name:8}")), value],
            );
        } else {
            page.line(label, label.height.saturating_sub(2), format!(" {name}"));
            page.line(label, label.height.saturating_sub(1), value);
        }

        let style = if place % 2 == 0 { ACCENT } else { page.theme.fill(0).1 };
        let chart = Chart { area, steps, range };
        chart.fill(page, series, history.steps, style);
        earlier.inspect(|earlier| chart.trace(page, quantity.of(earlier), earlier.steps, style));
        history.phase_ends.iter().for_each(|&step| page.rule(area, chart.x_of(step), FAINT));
    }
    let [label, area, _] = columns(axis);
    page.line(label, 0, Span::styled(format!(" step {}", history.steps), FAINT));
    step_axis(page, Chart { area, steps, range: (0.0, 1.0) }, history);
}

/// Marks each change of phase and each tweak.
pub fn step_axis(page: &mut Page<'_>, chart: Chart, history: &History) {
    let area = chart.area;
    page.line(area, 0, Span::styled("─".repeat(area.width.into()), FAINT));
    let end = format!(" {}", chart.steps);
    // A mark among its digits would make another number of it.
    let is_before_end = |&step| chart.x_of(step) + (end.len() as u16) <= area.right();
    if history.phase_ends.iter().chain(&history.tweaks).all(is_before_end) {
        page.line(area, 0, Line::from(Span::styled(end, FAINT)).right_aligned());
    }
    for (place, &step) in history.phase_ends.iter().enumerate() {
        let (x, phase) = (chart.x_of(step), place + 2);
        let next = history
            .phase_ends
            .get(place + 1)
            .map_or(area.right().saturating_sub(4), |&next| chart.x_of(next));
        let mark =
            if next.saturating_sub(x) > 8 { format!("┴phase {phase}") } else { "┴".into() };
        page.line(Rect { x, width: area.right() - x, ..area }, 0, Span::styled(mark, FAINT));
    }
    history.tweaks.iter().for_each(|&step| page.glyph(chart.x_of(step), area.y, "▲", MARK));
}
