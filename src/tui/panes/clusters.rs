//! A clustering: its loss, and a column for each cluster with its picture, size, labels and means.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::canvas::Points;
use unicode_width::UnicodeWidthStr;

use super::canvas::{DOTS_ACROSS, DOTS_DOWN, braille_cells};
use super::layout::round_range;
use super::page::Page;
use super::sparkline::StepChart;
use crate::explain::{ClusterSummary, Image};
use crate::text::{cut, short};
use crate::tui::theme::{ACCENT, BOLD, FAINT};
use crate::view::snapshot::MethodView;

/// The table begins with the clusters' numbers and sizes. The labels' counts follow.
const HEADER_LINES: usize = 2;
const MAX_NAME_WIDTH: usize = 20;
const MAX_COLUMN_WIDTH: u16 = 22;
const MIN_PICTURE_LINES: usize = 3;

/// The horizontal layout of the table: a column of names, and then one for each cluster.
struct TableLayout {
    name_width: u16,
    /// The width of the widest cell, with a space before it.
    cell_width: u16,
    column_width: u16,
    /// How many clusters fit.
    visible_clusters: usize,
}

impl TableLayout {
    fn new(table: &[Vec<String>], clusters: usize, total_width: u16) -> Self {
        let names = table.iter().map(|line| line[0].width());
        let name_width = names.max().unwrap_or(0).min(MAX_NAME_WIDTH) as u16;
        let cells = table.iter().flat_map(|line| &line[1..]);
        let cell_width = 1 + cells.map(|cell| cell.width()).max().unwrap_or(0) as u16;

        let available = total_width.saturating_sub(name_width);
        let equal_share = available / clusters.clamp(1, 1000) as u16;
        let column_width = equal_share.min(MAX_COLUMN_WIDTH).max(cell_width);
        let visible_clusters = clusters.min(usize::from(available / column_width));
        Self { name_width, cell_width, column_width, visible_clusters }
    }

    /// The part of `area` that belongs to a cluster.
    fn column(&self, area: Rect, cluster: usize) -> Rect {
        let x = area.x + self.name_width + cluster as u16 * self.column_width;
        Rect { x, width: self.column_width, ..area }
    }
}

/// Draws the selected method's loss at the top, then any pictures, then the table.
pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let title = format!("Clusters: {}", state.focus.method);
    let summary = state.method().and_then(|method| method.cluster_summary.as_deref());
    let (Some(method), Some(summary), Some(snapshot)) = (state.method(), summary, &state.snapshot)
    else {
        let inner = page.border(area, &title, "", false);
        return page.explain_absence(inner);
    };
    let inner = area.inner(Margin::new(2, 1));

    // The table may take two thirds of the height, and shows at least two means.
    let fixed_lines = HEADER_LINES + summary.labels.len();
    let means = usize::from(inner.height * 2 / 3).saturating_sub(fixed_lines).max(2);
    let table = summary.table(means);
    let layout = TableLayout::new(&table, summary.clusters.len(), inner.width);

    let image_shape = snapshot.result.input.image;
    let free_lines = usize::from(inner.height).saturating_sub(table.len() + 1);
    let [dots_high, dots_wide] = match image_shape {
        Some(shape) => {
            picture_size(shape, free_lines.max(MIN_PICTURE_LINES), layout.column_width - 1)
        }
        None => [0, 0],
    };
    let picture_lines = dots_high.div_ceil(DOTS_DOWN) as u16;
    let loss_lines = inner.height.saturating_sub(picture_lines + table.len() as u16).max(1);
    let [loss_area, picture_area, table_area] =
        Layout::vertical([Length(loss_lines), Length(picture_lines), Fill(1)]).areas(inner);

    let mut caption = Vec::new();
    if layout.visible_clusters < summary.clusters.len() {
        caption.push(format!("{} of {} clusters", layout.visible_clusters, summary.clusters.len()));
    }
    if usize::from(table_area.height) < table.len() {
        caption.push("more lines need a taller pane".into());
    }
    if let Some(agreeing) = method.history.agreeing.last {
        caption.push(format!("{agreeing} of {} starts agree", method.history.starts));
    }
    page.border(area, &title, &caption.join("; "), false);

    draw_loss(page, loss_area, layout.name_width.max(11), method);
    if let Some(shape) = image_shape {
        let images = summary.pictures(shape, [dots_high, dots_wide]);
        for (cluster, image) in images.iter().enumerate().take(layout.visible_clusters) {
            draw_picture(page, layout.column(picture_area, cluster), image);
        }
    }

    // This margin centres a cluster's numbers under its picture.
    let picture_width = dots_wide.div_ceil(DOTS_ACROSS) as u16;
    let right_margin = picture_width.saturating_sub(layout.cell_width - 1) / 2;
    for (row, line) in table.iter().enumerate() {
        let name_style = if row == 0 { FAINT } else { Style::new() };
        let name = Span::styled(cut(&line[0], layout.name_width), name_style);
        page.line(table_area, row as u16, name);
        for (cluster, cell) in line[1..].iter().enumerate().take(layout.visible_clusters) {
            let cell = Span::styled(cell, cell_style(summary, row, cluster));
            let mut column = layout.column(table_area, cluster);
            column.width -= right_margin;
            page.line(column, row as u16, Line::from(cell).right_aligned());
        }
    }
}

/// The height and width, in dots, of the largest picture of this shape that fits. A dot is about
/// square, so both sides are scaled alike.
fn picture_size([height, width]: [usize; 2], lines: usize, cells_wide: u16) -> [usize; 2] {
    let vertical_scale = (DOTS_DOWN * lines) as f64 / height as f64;
    let horizontal_scale = (DOTS_ACROSS * usize::from(cells_wide)) as f64 / width as f64;
    let scale = vertical_scale.min(horizontal_scale);
    [height, width].map(|side| ((side as f64 * scale) as usize).max(1))
}

/// A cluster's commonest label is highlighted, and labels with under 5 % of its rows are dimmed.
fn cell_style(summary: &ClusterSummary, row: usize, cluster: usize) -> Style {
    if row == 0 {
        return FAINT;
    }
    if !(HEADER_LINES..HEADER_LINES + summary.labels.len()).contains(&row) {
        return Style::new();
    }
    let cluster = &summary.clusters[cluster];
    let label = row - HEADER_LINES;
    if cluster.commonest_label() == Some(label) {
        BOLD.patch(ACCENT)
    } else if 20 * cluster.label_counts[label] < cluster.size {
        FAINT
    } else {
        Style::new()
    }
}

/// Draws the loss at each step, with its name and latest value on the left.
fn draw_loss(page: &mut Page<'_>, area: Rect, name_width: u16, method: &MethodView) {
    let history = &method.history;
    let (Some(extent), Some(latest)) = (history.index.whole_extent(), history.index.last) else {
        return;
    };
    let axis_height = u16::from(area.height > 2);
    let [body, axis] = Layout::vertical([Fill(1), Length(axis_height)]).areas(area);
    let columns = Layout::horizontal([Length(name_width + 4), Fill(1)]);

    let [label_area, chart_area] = columns.areas(body);
    let name = method.found.first().map_or("index", |found| &found.finding.index.name);
    let label = vec![Span::raw(cut(name, name_width - 4) + " "), Span::styled(short(latest), BOLD)];
    page.line(label_area, label_area.height.saturating_sub(1), label);
    let steps = history.steps + method.remaining;
    let chart = StepChart { area: chart_area, steps, range: round_range(extent) };
    chart.draw_bars(page, &history.index, history.steps, ACCENT);

    if axis.height > 0 {
        let [label_area, axis_area] = columns.areas(axis);
        page.line(label_area, 0, Span::styled(format!("step {}", history.steps), FAINT));
        StepChart { area: axis_area, ..chart }.draw_axis(page, history);
    }
}

/// Draws an image at the right of `area`, with one braille dot for each pixel.
fn draw_picture(page: &mut Page<'_>, area: Rect, image: &Image) {
    /// In ASCII, a cell is shaded by how many of its dots are set.
    const ASCII_SHADES: [&str; 9] = [" ", ".", ".", ":", ":", "*", "*", "#", "#"];

    let width = (image.rows[0].len().div_ceil(DOTS_ACROSS) as u16).min(area.width);
    let area = Rect { x: area.right() - width, width, ..area };
    // With these bounds a dot is one unit wide and high, and the top line of dots is at y = 0.
    let right = (DOTS_ACROSS * usize::from(area.width)) as f64 - 1.0;
    let bottom = 1.0 - (DOTS_DOWN * usize::from(area.height)) as f64;
    let dots = dither(image);
    let points = Points { coords: &dots, color: Color::Reset };
    let bounds = [[0.0, right], [bottom, 0.0]];
    for cell in braille_cells(area, bounds, &|canvas| canvas.draw(&points)) {
        let glyph = if page.theme.ascii { ASCII_SHADES[cell.dot_count()] } else { &cell.symbol };
        page.set_cell(cell.position, glyph, Style::new());
    }
}

/// The pixels that Bayer's ordered dithering sets, as (column, −row).
fn dither(image: &Image) -> Vec<(f64, f64)> {
    const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
    let mut dots = Vec::new();
    for (y, row) in image.rows.iter().enumerate() {
        for (x, value) in row.iter().enumerate() {
            // The thresholds run from 2/19 to 17/19, so that a faint background stays blank.
            if value * 19.0 > f64::from(BAYER[y % 4][x % 4] + 2) {
                dots.push((x as f64, -(y as f64)));
            }
        }
    }
    dots
}
