//! Every method's best histogram, side by side.

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::histogram::Histogram;
use super::page::Page;
use crate::text::cut;
use crate::text::thousands;
use crate::tui::theme::{BOLD, FAINT, SELECTED};

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let inner = page.border(
        area,
        "Every method's best",
        if state.log_scale { "log scale" } else { "" },
        false,
    );
    let lines: Vec<_> = state.table().into_iter().filter(|line| line.on).collect();
    // The grid whose tiles are nearest to four times as wide as high.
    let misfit = |&down: &usize| {
        let (width, height) = (
            f64::from(inner.width) / lines.len().div_ceil(down) as f64,
            f64::from(inner.height) / down as f64,
        );
        ((width / height / 4.0).ln().abs() * 1000.0) as u32
    };
    let Some(down) = (1..=lines.len()).min_by_key(misfit) else { return };
    let across = lines.len().div_ceil(down);
    let rows = Layout::vertical(vec![Fill(1); lines.len().div_ceil(across)]).split(inner);
    let tiles = rows.iter().flat_map(|&row| {
        Layout::horizontal(vec![Fill(1); across])
            .spacing(2)
            .horizontal_margin(1)
            .split(row)
            .to_vec()
    });

    for (line, tile) in lines.iter().zip(tiles) {
        let best = line.view.and_then(|view| view.found.first());
        let area = Rect { y: tile.y + 1, height: tile.height.saturating_sub(1), ..tile };
        let drawn = best.and_then(|best| {
            Some(Histogram { finding: &best.finding, picture: best.picture.as_ref()?, area })
        });
        if let Some(zoom) = drawn.and_then(|histogram| histogram.draw(page)) {
            let zoom = format!("bars ×{}", thousands(zoom as usize));
            page.line(
                tile,
                1,
                Line::from(Span::styled(zoom, Style::reset().patch(FAINT))).right_aligned(),
            );
        }
        let style =
            Style::reset().patch(if line.name == state.focus.method { SELECTED } else { BOLD });
        let verdict =
            best.and_then(|best| best.finding.verdict()).map(|verdict| verdict.to_string());
        let verdict =
            verdict.filter(|verdict| line.name.width() + verdict.width() < tile.width.into());
        page.line(
            tile,
            0,
            vec![
                Span::styled(cut(&line.name, tile.width), style),
                Span::styled(format!(" {}", verdict.unwrap_or_default()), FAINT),
            ],
        );
    }
}
