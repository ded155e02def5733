//! The histogram of each method's best finding, in a grid.

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::histogram::{HistogramChart, magnification_note};
use super::page::Page;
use crate::job::AssessedFinding;
use crate::text::cut;
use crate::tui::theme::{BOLD, FAINT, SELECTED};

/// The preferred ratio of a tile's width to its height, in cells.
const TILE_ASPECT: f64 = 4.0;

/// Draws a tile for each method that is switched on.
pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let caption = if state.log_scale { "log scale" } else { "" };
    let inner = page.border(area, "Every method's best", caption, false);
    let mut methods = state.table();
    methods.retain(|method| method.on);
    for (method, tile) in methods.iter().zip(tiles(inner, methods.len())) {
        let best = method.view.and_then(|view| view.found.first());
        draw_tile(page, tile, &method.name, best);
    }
}

/// Divides `area` into a grid of at least `count` tiles, as close to the preferred shape as can be.
fn tiles(area: Rect, count: usize) -> Vec<Rect> {
    let distortion = |&rows: &usize| {
        let width = f64::from(area.width) / count.div_ceil(rows) as f64;
        let height = f64::from(area.height) / rows as f64;
        ((width / height / TILE_ASPECT).ln().abs() * 1000.0) as u32
    };
    let Some(rows) = (1..=count).min_by_key(distortion) else { return Vec::new() };
    let columns = count.div_ceil(rows);
    let filled_rows = count.div_ceil(columns);

    let row_layout = Layout::horizontal(vec![Fill(1); columns]).spacing(2).horizontal_margin(1);
    let mut tiles = Vec::new();
    for &row in Layout::vertical(vec![Fill(1); filled_rows]).split(area).iter() {
        tiles.extend_from_slice(&row_layout.split(row));
    }
    tiles
}

/// Draws a method's name and verdict, with the histogram below them.
fn draw_tile(page: &mut Page<'_>, tile: Rect, name: &str, best: Option<&AssessedFinding>) {
    if let Some(best) = best
        && let Some(scores) = &best.picture
    {
        let area = Rect { y: tile.y + 1, height: tile.height.saturating_sub(1), ..tile };
        let chart = HistogramChart { bounds: best.finding.direction.bounds, scores, area };
        if let Some(factor) = chart.draw(page) {
            let note = Span::styled(magnification_note(factor), Style::reset().patch(FAINT));
            page.line(tile, 1, Line::from(note).right_aligned());
        }
    }

    let is_selected = name == page.state.focus.method;
    let name_style = Style::reset().patch(if is_selected { SELECTED } else { BOLD });
    let verdict = best.and_then(|best| best.finding.verdict());
    let mut verdict = verdict.map(|verdict| verdict.to_string()).unwrap_or_default();
    if name.width() + verdict.width() >= tile.width.into() {
        verdict.clear();
    }
    let heading = vec![
        Span::styled(cut(name, tile.width), name_style),
        Span::styled(format!(" {verdict}"), FAINT),
    ];
    page.line(tile, 0, heading);
}
