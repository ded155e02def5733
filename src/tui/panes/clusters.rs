//! A clustering: its loss, and a column for each cluster with its picture, size, labels and means.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::canvas::DOTS;
use super::canvas::braille;
use super::convergence::step_axis;
use super::layout::round_range;
use super::page::Page;
use super::sparkline::Chart;
use crate::explain::{ClusterSummary, Image};
use crate::text::{cut, short};
use crate::tui::theme::{ACCENT, BOLD, FAINT};
use crate::view::snapshot::MethodView;

/// The lines of the table that give the clusters' numbers and sizes.
const HEAD: usize = 2;
const WIDEST_NAME: usize = 20;
const WIDEST_COLUMN: u16 = 22;

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let title = format!("Clusters: {}", state.focus.method);
    let cluster_summary = state.method().and_then(|method| method.cluster_summary.as_deref());
    let (Some(method), Some(cluster_summary), Some(snapshot)) =
        (state.method(), cluster_summary, &state.snapshot)
    else {
        let inner = page.border(area, &title, "", false);
        return page.explain_absence(inner);
    };
    let room = area.inner(Margin::new(2, 1));
    let table = cluster_summary.table(
        usize::from(room.height * 2 / 3).saturating_sub(cluster_summary.labels.len() + HEAD).max(2),
    );
    let width_of = |cells: &[String]| cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
    let names =
        table.iter().map(|line| width_of(&line[..1]).min(WIDEST_NAME)).max().unwrap_or(0) as u16;
    let least = table.iter().map(|line| 1 + width_of(&line[1..])).max().unwrap_or(1) as u16;
    let (across, count) = (room.width.saturating_sub(names), cluster_summary.clusters.len());
    let width = (across / count.clamp(1, 1000) as u16).min(WIDEST_COLUMN).max(least);
    let shown = count.min(usize::from(across / width));

    // Pictures get what the table leaves, and at least three lines. A dot is about square.
    let shape = snapshot.result.input.image;
    let size = shape.map_or([0, 0], |[high, wide]| {
        let lines = usize::from(room.height).saturating_sub(table.len() + 1).max(3);
        let scale =
            f64::min((4 * lines) as f64 / high as f64, f64::from(2 * (width - 1)) / wide as f64);
        [high, wide].map(|len| ((len as f64 * scale) as usize).max(1))
    });
    let picture_lines = size[0].div_ceil(4) as u16;
    let loss_lines = room.height.saturating_sub(picture_lines + table.len() as u16).max(1);
    let [loss, pictures, below] =
        Layout::vertical([Length(loss_lines), Length(picture_lines), Fill(1)]).areas(room);

    let remarks = [
        (shown < count).then(|| format!("{shown} of {count} clusters")),
        (usize::from(below.height) < table.len()).then(|| "more lines need a taller pane".into()),
        method
            .history
            .agreeing
            .last
            .map(|last| format!("{last} of {} starts agree", method.history.starts)),
    ];
    page.border(area, &title, &remarks.into_iter().flatten().collect::<Vec<_>>().join("; "), false);
    draw_loss(page, loss, names.max(11), method);
    let column =
        |area: Rect, k: usize| Rect { x: area.x + names + k as u16 * width, width, ..area };
    let images = shape.map(|shape| cluster_summary.pictures(shape, size)).unwrap_or_default();
    for (k, image) in images.iter().enumerate().take(shown) {
        dotted(page, column(pictures, k), image);
    }
    for (row, line) in table.iter().enumerate() {
        page.line(
            below,
            row as u16,
            Span::styled(cut(&line[0], names), if row == 0 { FAINT } else { Style::new() }),
        );
        for (k, cell) in line[1..].iter().enumerate().take(shown) {
            let cell =
                Line::from(Span::styled(cell, style_of(cluster_summary, row, k))).right_aligned();
            // Under the middle of its picture.
            let margin = (size[1].div_ceil(2) as u16).saturating_sub(least - 1) / 2;
            page.line(Rect { width: width - margin, ..column(below, k) }, row as u16, cell);
        }
    }
}

/// A cluster's commonest label stands out, and those that it hardly has fade.
fn style_of(cluster_summary: &ClusterSummary, row: usize, k: usize) -> Style {
    let cluster = &cluster_summary.clusters[k];
    match row.checked_sub(HEAD).filter(|&label| label < cluster_summary.labels.len()) {
        label @ Some(_) if label == cluster.commonest() => BOLD.patch(ACCENT),
        Some(label) if 20 * cluster.of_label[label] < cluster.size => FAINT,
        None if row == 0 => FAINT,
        _ => Style::new(),
    }
}

fn draw_loss(page: &mut Page<'_>, area: Rect, margin: u16, method: &MethodView) {
    let history = &method.history;
    let (Some(extent), Some(last)) = (history.index.whole_extent(), history.index.last) else {
        return;
    };
    let [body, axis] = Layout::vertical([Fill(1), Length(u16::from(area.height > 2))]).areas(area);
    let columns = |area| Layout::horizontal([Length(margin + 4), Fill(1)]).areas::<2>(area);
    let [label, area] = columns(body);
    let name = method.found.first().map_or("index", |found| &found.finding.index.name);
    let words = vec![Span::raw(cut(name, margin - 4) + " "), Span::styled(short(last), BOLD)];
    page.line(label, label.height.saturating_sub(1), words);
    let chart = Chart { area, steps: history.steps + method.remaining, range: round_range(extent) };
    chart.fill(page, &history.index, history.steps, ACCENT);
    if axis.height > 0 {
        let [label, area] = columns(axis);
        page.line(label, 0, Span::styled(format!("step {}", history.steps), FAINT));
        step_axis(page, Chart { area, ..chart }, history);
    }
}

/// Two by four pixels to a cell, in braille dots with Bayer's ordered dither.
fn dotted(page: &mut Page<'_>, area: Rect, image: &Image) {
    const ORDER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
    for (row, band) in (0..).zip(image.rows.chunks(4)) {
        let cell = |left: usize| {
            let places = (0..band.len()).flat_map(|y| [(y, left), (y, left + 1)]);
            let is_lit = |&(y, x): &(usize, usize)| {
                band[y].get(x).is_some_and(|value| value * 19.0 > f64::from(ORDER[y][x % 4] + 2))
            };
            let dots = places.filter(is_lit).fold(0, |dots, (y, x)| dots | DOTS[x % 2][y]);
            match page.theme.ascii {
                true => char::from(b" ..::**##"[dots.count_ones() as usize]),
                false => braille(dots),
            }
        };
        let text: String = (0..band[0].len()).step_by(2).map(cell).collect();
        page.line(area, row, Line::from(text).right_aligned());
    }
}
