//! The table that compares the methods.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::layout::{first_visible, round_range, scroll_hint};
use super::page::Page;
use super::sparkline::StepChart;
use crate::model::MethodState;
use crate::text::{cut, padded, printable, short, thousands};
use crate::tui::method_table::Line;
use crate::tui::state::State;
use crate::tui::theme::{ACCENT, BOLD, FAINT, SELECTED};
use crate::tui::views::{Pane, Sort};
use crate::view::snapshot::MethodView;

const MIN_NAME_WIDTH: usize = 7;
/// Columns are dropped to give the trend, a sparkline of the index, this many cells.
const WANTED_TREND_WIDTH: usize = 7;
const MIN_TREND_WIDTH: usize = 5;
const MAX_TREND_WIDTH: usize = 40;

/// A column of figures. All but the error and the time describe the method's best finding.
#[derive(Clone, Copy, PartialEq)]
enum MethodColumn {
    Index,
    Overlap,
    Gain,
    Error,
    Members,
    Verdict,
    Time,
}

impl MethodColumn {
    const ALL: [Self; 7] = [
        Self::Index,
        Self::Overlap,
        Self::Gain,
        Self::Error,
        Self::Members,
        Self::Verdict,
        Self::Time,
    ];
    /// The columns that a narrow pane drops, least important first.
    const OPTIONAL: [Self; 3] = [Self::Members, Self::Error, Self::Index];

    fn title(self) -> &'static str {
        match self {
            Self::Index => "index",
            Self::Overlap => "overlap",
            Self::Gain => "gain",
            Self::Error => "error",
            Self::Members => "members",
            Self::Verdict => "verdict",
            Self::Time => "time",
        }
    }

    fn width(self) -> usize {
        match self {
            Self::Gain => 5,
            Self::Error => 6,
            Self::Index | Self::Time => 7,
            Self::Overlap | Self::Members => 8,
            Self::Verdict => 9,
        }
    }

    /// The order that sorts the table by this column, if there is one.
    fn sort(self) -> Option<Sort> {
        match self {
            Self::Index => Some(Sort::Index),
            Self::Overlap => Some(Sort::Overlap),
            Self::Gain => Some(Sort::Gain),
            Self::Error => Some(Sort::Error),
            Self::Time => Some(Sort::Time),
            Self::Members | Self::Verdict => None,
        }
    }

    /// Returns `None` if the method has no such figure.
    fn cell(self, method: &MethodView) -> Option<String> {
        let best = method.found.first().map(|found| &found.finding);
        Some(match self {
            Self::Index => short(best?.index.value),
            Self::Overlap => format!("{:.3}", best?.metrics.overlap?),
            Self::Gain => format!("{:.2}", best?.metrics.gain?),
            Self::Error => format!("{:.1}%", 100.0 * method.error?),
            Self::Members => thousands(best?.size),
            Self::Verdict => best?.verdict()?.to_string(),
            Self::Time if method.seconds < 10.0 => format!("{:.2} s", method.seconds),
            Self::Time => format!("{:.0} s", method.seconds),
        })
    }
}

/// The columns of the table, from left to right: the name, the trend, and the figures.
struct MethodTable {
    name_width: usize,
    /// This is 0 if there is no room for the trend.
    trend_width: usize,
    columns: Vec<MethodColumn>,
}

/// Draws the methods around the selected one.
pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let methods = state.table();
    let selected = methods.iter().position(|line| line.name == state.focus.method).unwrap_or(0);
    // The border takes two lines, and the headings take one.
    let height = area.height.saturating_sub(3);
    let first = first_visible(selected, methods.len(), height);
    let visible = &methods[first..methods.len().min(first + usize::from(height))];

    let has_focus = state.pane == Pane::Methods;
    let caption = if has_focus {
        scroll_hint(first, methods.len(), height)
    } else {
        "tab to choose, and for more"
    };
    let inner = page.border(area, "Methods", caption, has_focus);

    let table = MethodTable::new(state, &methods, visible, inner.width.into());
    page.line(inner, 0, Span::styled(table.headings(state.sort), FAINT));
    for (y, method) in (inner.y + 1..).zip(visible) {
        table.draw_line(page, Rect { y, height: 1, ..inner }, method);
    }
}

impl MethodTable {
    fn new(state: &State, methods: &[Line<'_>], visible: &[Line<'_>], width: usize) -> Self {
        let names = visible.iter().filter(|method| method.on).map(|method| method.name.width());
        let max_name_width = (width / 3).max(MIN_NAME_WIDTH);
        let name_width = names.max().unwrap_or(0).clamp(MIN_NAME_WIDTH, max_name_width);

        // A column that is empty for every method is left out.
        let mut columns = MethodColumn::ALL.to_vec();
        columns.retain(|column| {
            methods.iter().filter_map(|method| method.view).any(|view| column.cell(view).is_some())
        });
        columns.retain(|&column| column != MethodColumn::Index || state.index_helps());
        let free_width = |columns: &[MethodColumn]| {
            let figures: usize = columns.iter().map(|column| column.width()).sum();
            width.saturating_sub(name_width + 4 + figures)
        };
        for optional in MethodColumn::OPTIONAL {
            if free_width(&columns) < WANTED_TREND_WIDTH {
                columns.retain(|&column| column != optional);
            }
        }
        let mut trend_width = free_width(&columns).min(MAX_TREND_WIDTH);
        if trend_width < MIN_TREND_WIDTH {
            trend_width = 0;
        }
        Self { name_width, trend_width, columns }
    }

    /// The line of headings, with a mark on the one that the table is sorted by.
    fn headings(&self, sorted_by: Sort) -> String {
        let heading = |title: &str, sort: Option<Sort>| {
            if sort == Some(sorted_by) { format!("▼{title}") } else { title.into() }
        };
        let name = padded(&heading("method", Some(Sort::Name)), self.name_width);
        let trend = if self.trend_width > 0 { "trend" } else { "" };
        let figures = self.align(&|column| heading(column.title(), column.sort()));
        format!("  {name} {trend:width$}{figures}", width = self.trend_width)
    }

    /// Joins a cell for each column, each aligned to the right.
    fn align(&self, cell: &dyn Fn(MethodColumn) -> String) -> String {
        let mut line = String::new();
        for &column in &self.columns {
            line += &format!("{:>width$}", cell(column), width = column.width());
        }
        line
    }

    /// Draws one method in `area`, which is one line high.
    fn draw_line(&self, page: &mut Page<'_>, area: Rect, method: &Line<'_>) {
        let state = page.state;
        let style = if method.on { Style::new() } else { FAINT };
        let (cursor, name_style) = if method.name != state.focus.method {
            (' ', style)
        } else if state.pane == Pane::Methods {
            ('>', SELECTED)
        } else {
            ('>', BOLD)
        };
        // A method that is off has no figures to keep aligned, so its name is shown whole.
        let name_width = self.name_width as u16;
        let name = if method.on { cut(&method.name, name_width) } else { method.name.clone() };
        let name = format!("{cursor} {}", padded(&name, self.name_width));

        let mut trend_of = None;
        let rest = if !method.on {
            let width = usize::from(area.width).saturating_sub(name.width() + 2);
            format!("{:>width$}", "off")
        } else {
            match figures_or_reason(method.view) {
                Ok(view) => {
                    trend_of = Some(view);
                    let figures = self.align(&|column| column.cell(view).unwrap_or_default());
                    " ".repeat(self.trend_width) + &figures
                }
                Err(reason) => cut(&reason, area.width.saturating_sub(name_width + 3)),
            }
        };
        let line = vec![Span::styled(name, name_style), Span::styled(format!(" {rest}"), style)];
        page.line(area, 0, line);

        if let Some(view) = trend_of {
            let history = &view.history;
            let chart = StepChart {
                area: Rect::new(area.x + name_width + 3, area.y, self.trend_width as u16, 1),
                steps: history.steps + view.remaining,
                range: round_range(history.index.whole_extent().unwrap_or_default()),
            };
            chart.draw_bars(page, &history.index, history.steps, ACCENT);
        }
    }
}

/// The method, if it has figures to show, or else the reason that is shown in their place.
fn figures_or_reason(method: Option<&MethodView>) -> Result<&MethodView, String> {
    let Some(method) = method else { return Err("waiting".into()) };
    match &method.state {
        MethodState::Failed(error) => Err(printable(&error.to_string())),
        MethodState::Stopped(stop) => match stop.advice() {
            Some(advice) => Err(advice.into()),
            None => Ok(method),
        },
        _ => Ok(method),
    }
}
