//! The comparison table.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::layout::first_visible;
use super::layout::round_range;
use super::layout::scroll_hint;
use super::page::Page;
use super::sparkline::Chart;
use crate::model::MethodState;
use crate::text::cut;
use crate::text::{padded, printable, short, thousands};
use crate::tui::state::{Line, Pane, Sort};
use crate::tui::theme::{ACCENT, BOLD, FAINT, SELECTED};
use crate::view::snapshot::MethodView;

struct Column {
    title: &'static str,
    width: usize,
    sort: Option<Sort>,
    cell: fn(&MethodView) -> Option<String>,
}

/// Each describes the method's best finding.
#[rustfmt::skip]
const COLUMNS: [Column; 7] = [
    Column { title: "index", width: 7, sort: Some(Sort::Index), cell: |view| Some(short(view.found.first()?.finding.index.value)) },
    Column { title: "overlap", width: 8, sort: Some(Sort::Overlap), cell: |view| Some(format!("{:.3}", view.found.first()?.finding.metrics.overlap?)) },
    Column { title: "gain", width: 5, sort: Some(Sort::Gain), cell: |view| Some(format!("{:.2}", view.found.first()?.finding.metrics.gain?)) },
    Column { title: "error", width: 6, sort: Some(Sort::Error), cell: |view| Some(format!("{:.1}%", 100.0 * view.error?)) },
    Column { title: "members", width: 8, sort: None, cell: |view| Some(thousands(view.found.first()?.finding.size)) },
    Column { title: "verdict", width: 9, sort: None, cell: |view| view.found.first()?.finding.verdict().map(|verdict| verdict.to_string()) },
    Column { title: "time", width: 7, sort: Some(Sort::Time), cell: |view| Some(format!("{:.1$} s", view.seconds, if view.seconds < 10.0 { 2 } else { 0 })) },
];

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let (state, lines) = (page.state, page.state.table());
    let selected = lines.iter().position(|line| line.name == state.focus.method).unwrap_or(0);
    let room = area.height.saturating_sub(3);
    let first = first_visible(selected, lines.len(), room);
    let has_keys = state.pane == Pane::Methods;
    let inner = page.border(
        area,
        "Methods",
        if has_keys {
            scroll_hint(first, lines.len(), room)
        } else {
            "tab to choose, and for more"
        },
        has_keys,
    );
    let shown = || lines.iter().skip(first).take(room.into());

    let name_width = shown()
        .filter(|line| line.on)
        .map(|line| line.name.width())
        .max()
        .unwrap_or(0)
        .clamp(7, usize::from(inner.width / 3).max(7));
    // No column that is empty for this data. When room is short, some make way for the trend.
    let mut columns: Vec<_> = COLUMNS
        .iter()
        .filter(|column| lines.iter().any(|line| line.view.and_then(column.cell).is_some()))
        .collect();
    let spare = |columns: &[&Column]| {
        usize::from(inner.width).saturating_sub(
            name_width + 4 + columns.iter().map(|column| column.width).sum::<usize>(),
        )
    };
    for least_missed in ["members", "error", "index"] {
        if spare(&columns) < 7 {
            columns.retain(|column| column.title != least_missed);
        }
    }
    let trend_width = Some(spare(&columns).min(40)).filter(|&width| width >= 5).unwrap_or(0);

    let sorted = |title: &str, sort| {
        if sort == Some(state.sort) { format!("▼{title}") } else { title.into() }
    };
    let titles: String = columns
        .iter()
        .map(|column| format!("{:>1$}", sorted(column.title, column.sort), column.width))
        .collect();
    let (name, trend) = (
        padded(&sorted("method", Some(Sort::Name)), name_width),
        if trend_width > 0 { "trend" } else { "" },
    );
    page.line(inner, 0, Span::styled(format!("  {name} {trend:trend_width$}{titles}"), FAINT));

    for (row, line) in (1..).zip(shown()) {
        let (is_selected, own) =
            (line.name == state.focus.method, if line.on { Style::new() } else { FAINT });
        let name_style = match is_selected {
            true if has_keys => SELECTED,
            true => BOLD,
            false => own,
        };
        // A method that is off has no figures to keep in line with.
        let shown_name =
            if line.on { cut(&line.name, name_width as u16) } else { line.name.clone() };
        let name =
            format!("{} {}", if is_selected { '>' } else { ' ' }, padded(&shown_name, name_width));
        let cell = |column: &&Column| {
            format!("{:>1$}", line.view.and_then(column.cell).unwrap_or_default(), column.width)
        };
        let remark = remark(line);
        let rest = match &remark {
            Some(_) if !line.on => {
                format!("{:>1$}", "off", usize::from(inner.width).saturating_sub(name.width() + 2))
            }
            Some(remark) => cut(remark, inner.width.saturating_sub(name_width as u16 + 3)),
            None => " ".repeat(trend_width) + &columns.iter().map(cell).collect::<String>(),
        };
        page.line(
            inner,
            row,
            vec![Span::styled(name, name_style), Span::styled(format!(" {rest}"), own)],
        );
        if let Some(view) = line.view.filter(|_| remark.is_none()) {
            let area =
                Rect::new(inner.x + name_width as u16 + 3, inner.y + row, trend_width as u16, 1);
            let range = round_range(view.history.index.whole_extent().unwrap_or_default());
            let chart = Chart { area, steps: view.history.steps + view.remaining, range };
            chart.fill(page, &view.history.index, view.history.steps, ACCENT);
        }
    }
}

/// What stands in place of a method's figures.
fn remark(line: &Line<'_>) -> Option<String> {
    match line.view.map(|view| &view.state) {
        _ if !line.on => Some(String::new()),
        None => Some("waiting".into()),
        Some(MethodState::Failed(error)) => Some(printable(&error.to_string())),
        Some(MethodState::Stopped(stop)) => stop.advice().map(str::to_owned),
        Some(_) => None,
    }
}
