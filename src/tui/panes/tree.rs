//! A tree of groups, with a line for each node. `node.rs` shows the selected one.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::layout::{first_visible, scroll_hint};
use super::node;
use super::page::Page;
use crate::methods::TreeSettings;
use crate::text::{counted, cut, padded, thousands};
use crate::tui::theme::{FAINT, MARK, SELECTED};
use crate::tui::views::View;
use crate::view::tree::TreeLine;

/// The border and the headings take this many lines, and the border and its margins this many cells.
const FRAME_HEIGHT: u16 = 3;
const FRAME_WIDTH: u16 = 4;
/// The selected node's panes get at least this share of the height, and at most this many lines.
const MIN_NODE_SHARE: f64 = 0.43;
const MAX_NODE_HEIGHT: u16 = 22;
/// A narrower rule would show no threshold.
const MIN_RULE_WIDTH: u16 = 8;

/// The whole screen: the tree at the top, and below it the selected node and its split.
pub fn draw_with_node(page: &mut Page<'_>, body: Rect) {
    let lines = page.state.tree_lines();
    let needed = u16::try_from(lines.len()).unwrap_or(u16::MAX).saturating_add(FRAME_HEIGHT);
    let least = (MIN_NODE_SHARE * f64::from(body.height)) as u16;
    let height = body.height.saturating_sub(needed).max(least).min(MAX_NODE_HEIGHT);
    let [list, below] = Layout::vertical([Fill(1), Length(height)]).areas(body);
    let [reasons, histogram] = Layout::horizontal([Fill(1), Fill(1)]).areas(below);
    draw_list(page, list, &lines);
    node::draw_reasons(page, reasons, &lines);
    node::draw_histogram(page, histogram, &lines);
}

/// The charts of the overview: the tree as it grows, and a split beside it.
pub fn draw_growing(page: &mut Page<'_>, area: Rect) {
    let lines = page.state.tree_lines();
    let [list, histogram] = Layout::horizontal([Fill(3), Fill(2)]).areas(area);
    draw_list(page, list, &lines);
    node::draw_histogram(page, histogram, &lines);
}

fn draw_list(page: &mut Page<'_>, area: Rect, lines: &[TreeLine<'_>]) {
    let state = page.state;
    let has_keys = state.view == View::Tree;
    let mut title = format!("Groups of {}", state.focus.method);
    if lines.is_empty() {
        let inner = page.border(area, &title, "", has_keys);
        return page.explain_absence(inner);
    }
    let is_growing = state.method().is_some_and(|method| method.remaining > 0);
    title += &format!(": {}", counted(lines.len().div_ceil(2), "cluster"));
    if is_growing {
        title += " so far";
    }

    let settings = state.tree_settings();
    let height = area.height.saturating_sub(FRAME_HEIGHT);
    let selected = state.selected_line(lines);
    let first = first_visible(selected, lines.len(), height);
    let detail = format!("detail {}", settings.detail);
    let remarks = [scroll_hint(first, lines.len(), height), &detail];
    let caption = Vec::from_iter(remarks.into_iter().filter(|text| !text.is_empty())).join("; ");
    let inner = page.border(area, &title, &caption, has_keys).inner(Margin::new(1, 0));

    let texts = table(lines, &settings, area.width.saturating_sub(FRAME_WIDTH + 1));
    let mut shown = vec![Line::styled(format!(" {}", texts[0]), FAINT)];
    for (place, line) in lines.iter().enumerate().skip(first).take(height.into()) {
        let (cursor, style) = match place == selected {
            true => ('>', SELECTED),
            false if is_edited(line, &settings) => (' ', MARK),
            false if line.node.split.is_some() => (' ', FAINT),
            false => (' ', Style::new()),
        };
        shown.push(Line::styled(format!("{cursor}{}", texts[place + 1]), style));
    }
    page.lines(inner, shown);
}

/// Whether the user has overruled the evidence at this node.
fn is_edited(line: &TreeLine<'_>, settings: &TreeSettings) -> bool {
    settings.leaves.contains(line.id) || line.node.split.as_ref().is_some_and(|split| split.forced)
}

/// The headings, and a line for each node. The rule gets what is left of the width.
fn table(lines: &[TreeLine<'_>], settings: &TreeSettings, width: u16) -> Vec<String> {
    let column = |heading: &str, cell: &dyn Fn(&TreeLine<'_>) -> String| -> Vec<String> {
        [heading.into()].into_iter().chain(lines.iter().map(cell)).collect()
    };
    let digits = thousands(lines[0].size).len().max("rows".len());
    let mark = |line: &TreeLine<'_>| if is_edited(line, settings) { "*" } else { "" };
    let columns = [
        (column("", &|line| line.drawn() + mark(line)), width * 2 / 5),
        (
            column(&format!("{:>digits$}", "rows"), &|line| {
                format!("{:>digits$}", thousands(line.size))
            }),
            width,
        ),
        (column("matches", &|line| line.label().unwrap_or_default()), (width / 4).max(12)),
        (column("rule", &|line| line.rule().unwrap_or_default().replace('`', "")), width),
    ];
    let mut texts = vec![String::new(); lines.len() + 1];
    let mut room = width;
    for (cells, widest) in columns {
        let needed = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
        let column_width = needed.min(widest.min(room).into()) as u16;
        let is_empty = cells[1..].iter().all(String::is_empty);
        if is_empty || usize::from(room) < needed.min(MIN_RULE_WIDTH.into()) {
            continue;
        }
        let spaced_width = (column_width + 2).min(room);
        for (text, cell) in texts.iter_mut().zip(&cells) {
            *text += &padded(&cut(cell, column_width), spaced_width.into());
        }
        room -= spaced_width;
    }
    texts
}
