//! Sparklines of the selected method's progress: its index, overlap, gradient and agreeing starts.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Span;

use super::attempts::current_attempt;
use super::layout::round_range;
use super::page::Page;
use super::sparkline::StepChart;
use crate::job::history::{History, Series};
use crate::measures::extent;
use crate::methods::Family;
use crate::text::short;
use crate::tui::theme::{ACCENT, BOLD, FAINT};
use crate::view::snapshot::MethodView;

/// What one sparkline shows.
#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Index,
    Overlap,
    Gradient,
    /// How many starts agree with the best one.
    Agreeing,
}

impl Quantity {
    const ALL: [Self; 4] = [Self::Index, Self::Overlap, Self::Gradient, Self::Agreeing];

    fn series(self, history: &History) -> &Series {
        match self {
            Self::Index => &history.index,
            Self::Overlap => &history.overlap,
            Self::Gradient => &history.gradient,
            Self::Agreeing => &history.agreeing,
        }
    }

    /// Methods other than the ascent name their own index. Those that follow no gradient record
    /// the change of each step in its place.
    fn name(self, method: &MethodView, family: Option<Family>) -> &str {
        let is_ascent = matches!(family, Some(Family::Ascent { .. }));
        match self {
            Self::Index => match method.found.first() {
                // `truncated` climbs one index, and puts its findings in order by another.
                Some(best) if !is_ascent && family != Some(Family::Truncated) => {
                    &best.finding.index.name
                }
                _ => "index",
            },
            Self::Overlap => "overlap",
            Self::Gradient if is_ascent || family == Some(Family::Cure) => "gradient",
            Self::Gradient => "change",
            Self::Agreeing => "agreeing",
        }
    }

    /// The vertical range of the sparkline. It holds both this run and the one before.
    fn range(self, method: &MethodView) -> (f64, f64) {
        let mut ends = Vec::new();
        for history in [Some(&method.history), method.earlier.as_deref()].into_iter().flatten() {
            if let Some((low, high)) = self.series(history).whole_extent() {
                ends.extend([low, high]);
            }
        }
        let (low, high) = extent(ends);
        match self {
            Self::Index => round_range((low, high)),
            Self::Overlap => (0.0, 1.0),
            Self::Gradient => round_range((0.0, high)),
            Self::Agreeing => round_range((0.0, high.max(10.0))),
        }
    }

    fn latest_value(self, history: &History) -> String {
        let Some(value) = self.series(history).last else { return String::new() };
        match self {
            Self::Index | Self::Gradient => short(value),
            Self::Overlap => format!("{value:.3}"),
            Self::Agreeing => format!("{value}/{}", history.starts),
        }
    }
}

/// Draws a sparkline for each quantity that the method records, above one axis of steps.
pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let title = format!("Convergence: {}", state.focus.method);
    let Some(method) = state.method().filter(|method| method.history.steps > 0) else {
        let inner = page.border(area, &title, "", false);
        return page.explain_absence(inner);
    };
    let history = &method.history;
    let earlier_run = method.earlier.as_deref();
    let inner = page.border(area, &title, &caption(method), false);

    let mut quantities = Quantity::ALL.to_vec();
    quantities.retain(|quantity| quantity.series(history).whole_extent().is_some());
    let [body, axis] = Layout::vertical([Fill(1), Length(1)]).areas(inner);
    let rows = Layout::vertical(vec![Fill(1); quantities.len()]).split(body);
    // A name stands above its value if each sparkline has two lines, and beside it otherwise.
    let is_compact = usize::from(body.height) < 2 * quantities.len();
    let label_width = if is_compact { 18 } else { 11 };
    let columns = Layout::horizontal([Length(label_width), Fill(1), Length(1)]);
    let earlier_steps = earlier_run.map_or(0, |earlier| earlier.steps);
    let steps = (history.steps + method.remaining).max(earlier_steps);

    for (index, quantity) in quantities.into_iter().enumerate() {
        let [label_area, chart_area, _] = columns.areas(rows[index]);
        let name = quantity.name(method, state.family());
        let value = Span::styled(format!(" {}", quantity.latest_value(history)), BOLD);
        let last_line = label_area.height.saturating_sub(1);
        if is_compact {
            page.line(label_area, last_line, vec![Span::raw(format!(" {name:8}")), value]);
        } else {
            page.line(label_area, last_line.saturating_sub(1), format!(" {name}"));
            page.line(label_area, last_line, value);
        }

        // Colours alternate, so that neighbouring sparklines can be told apart.
        let style = if index % 2 == 0 { ACCENT } else { page.theme.fill(0).1 };
        let chart = StepChart { area: chart_area, steps, range: quantity.range(method) };
        chart.draw_bars(page, quantity.series(history), history.steps, style);
        if let Some(earlier) = earlier_run {
            chart.draw_dotted_line(page, quantity.series(earlier), earlier.steps, style);
        }
        chart.draw_phase_rules(page, history);
    }

    let [label_area, axis_area, _] = columns.areas(axis);
    page.line(label_area, 0, Span::styled(format!(" step {}", history.steps), FAINT));
    StepChart { area: axis_area, steps, range: (0.0, 1.0) }.draw_axis(page, history);
}

/// Says what the method is trying, and explains the marks that are on the charts.
fn caption(method: &MethodView) -> String {
    let mut parts = Vec::new();
    if let Some(attempt) = current_attempt(method) {
        parts.push(attempt);
    }
    if !method.history.changes.is_empty() {
        parts.push("▲ change".into());
    }
    if method.earlier.is_some() {
        parts.push("··· last run".into());
    }
    parts.join("  ")
}
