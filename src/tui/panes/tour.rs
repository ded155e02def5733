//! The tour's page: the turning cloud, and beside it the leading columns as axes.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::Span;
use ratatui::widgets::canvas::{Circle, Context, Line as Stroke};

use super::canvas::braille_cells;
use super::cloud::Cloud;
use super::findings;
use super::layout::cell_at;
use super::page::Page;
use crate::text::{counted, cut, padded, printable, thousands};
use crate::tui::state::State;
use crate::tui::theme::{ACCENT, BOLD, FAINT, MARK, SELECTED};
use crate::tui::tour::Picture;
use crate::view::snapshot::Snapshot;

/// Every cell that a row enters or leaves costs bytes, so a larger cloud would get too few frames
/// to seem to turn.
const WIDEST_CLOUD: u16 = 72;
const HIGHEST_CLOUD: u16 = 26;
const HIGHEST_DIAL: u16 = 13;

pub fn draw(page: &mut Page<'_>, body: Rect) {
    let state = page.state;
    let [list, below] = Layout::vertical([Length(3), Fill(1)]).areas(body);
    findings::draw_sentences(page, list);
    let (Some(picture), Some(snapshot)) = (&state.tour.picture, &state.snapshot) else {
        let inner = page.border(below, "Tour", "", true);
        if state.answer.is_some() && state.finding().is_some() {
            page.remark(inner, "A tour needs two columns that vary apart from each other.");
        }
        return;
    };
    let side_width = (body.width / 4).clamp(24, 36);
    let [main, side] = Layout::horizontal([Fill(1), Length(side_width)]).areas(below);

    let mut caption = counted(snapshot.result.rows, "row");
    if picture.sample.len() < snapshot.result.rows {
        caption = format!("{} of {caption}", thousands(picture.sample.len()));
    }
    if state.is_tour_paused() {
        caption += "; paused, and space goes on";
    }
    let inner = page.border(main, &title(state, picture), &caption, true);
    let cloud = cloud(state, picture, snapshot);
    let plot = cloud.draw_legend(page, inner).inner(Margin::new(1, 0));
    cloud.draw(page, plot.centered(Length(WIDEST_CLOUD), Length(HIGHEST_CLOUD)));
    draw_axes(page, side, picture);
}

fn title(state: &State, picture: &Picture) -> String {
    let stop = &picture.stop;
    let number = stop.index + 1;
    if state.tour_follows_search() {
        format!("Tour: following #{number} as it is searched for")
    } else if picture.is_at_stop {
        format!("Tour: #{number} across, {} up", stop.up_title)
    } else if picture.is_turning {
        format!("Tour: turning to #{number} and {}", stop.up_title)
    } else {
        format!("Tour: near #{number} and {}", stop.up_title)
    }
}

/// The members against the rest or, if the user asks or there are no members, the labels.
fn cloud(state: &State, picture: &Picture, snapshot: &Snapshot) -> Cloud {
    let is_member = &picture.stop.is_member;
    let by_label = state.has_labels() && (state.tour.colours_labels || !is_member.contains(&true));
    let names = if by_label {
        snapshot.label_groups.clone()
    } else {
        vec!["the rest".into(), format!("members of #{}", picture.stop.index + 1)]
    };
    let mut groups = vec![Vec::new(); names.len()];
    for (row, point) in picture.points().enumerate() {
        let group = if by_label { picture.sample.label_groups[row] } else { is_member[row].into() };
        groups[group].push(point);
    }
    Cloud { names, groups }
}

/// Draws a dial with a spoke for each column, and below it the columns' names. A spoke points to
/// where its column is high, and its length is the column's correlation with the picture.
fn draw_axes(page: &mut Page<'_>, area: Rect, picture: &Picture) {
    let state = page.state;
    let inner = page.border(area, "Columns as axes", "+ - turn in, out", false);
    let inner = inner.inner(Margin::new(1, 0));
    let columns = state.tour_axes();
    let selected = state.selected_tour_column();
    let list_height = columns.len() as u16 + 1;
    // An odd height gives the dial a middle line, and a cell is twice as high as it is wide.
    let room = inner.height.saturating_sub(list_height).min(inner.width / 2).min(HIGHEST_DIAL);
    let dial_height = room.saturating_sub(1) | 1;
    let [top, list] = Layout::vertical([Length(dial_height), Fill(1)]).areas(inner);
    let dial = top.centered_horizontally(Length(2 * dial_height + 1));

    draw_on_dial(page, dial, FAINT, &|canvas| {
        canvas.draw(&Circle { x: 0.0, y: 0.0, radius: 1.0, color: Color::Reset })
    });
    let name_width = list.width.saturating_sub(9);
    page.line(list, 0, Span::styled("correlation", FAINT).into_right_aligned_line());
    let mut tips = Vec::new();
    for (number, &column) in (1..).zip(&columns) {
        let [x, y] = picture.correlations(column);
        let is_selected = Some(column) == selected;
        let style = if is_selected { MARK } else { ACCENT };
        draw_on_dial(page, dial, style, &|canvas| {
            canvas.draw(&Stroke::new(0.0, 0.0, x, y, Color::Reset))
        });
        tips.push((number, x, y, style));

        let name = cut(&printable(&state.searched_columns()[column]), name_width);
        let (cursor, name_style) = if is_selected { ('>', SELECTED) } else { (' ', Style::new()) };
        let line = vec![
            Span::styled(format!("{cursor}{number} "), style),
            Span::styled(padded(&name, name_width.into()), name_style),
            Span::raw(format!("{:6.2}", x.hypot(y))),
        ];
        page.line(list, number, line);
    }
    // Where two numbers fall in one cell, that of the more important column is drawn last.
    for (number, x, y, style) in tips.into_iter().rev() {
        let across = cell_at((1.0 + x) / 2.0, dial.width.max(1));
        let down = cell_at((1.0 - y) / 2.0, dial.height.max(1));
        page.set_cell((dial.x + across, dial.y + down), &number.to_string(), style.patch(BOLD));
    }
}

fn draw_on_dial(page: &mut Page<'_>, dial: Rect, style: Style, paint: &dyn Fn(&mut Context<'_>)) {
    // The margin keeps a spoke of full length from being clipped by rounding.
    for cell in braille_cells(dial, [[-1.01, 1.01]; 2], paint) {
        page.set_cell(cell.position, &cell.symbol, style);
    }
}
