//! Turns the difference between two frames into bytes.
//!
//! ratatui's own backend writes even the eight basic colours in 256-colour codes, and some bytes
//! for a frame that changed nothing. These are the basic codes, and nothing for no change.

use std::fmt::Write;

use crossterm::Command;
use crossterm::cursor::{MoveRight, MoveTo};
use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};
use unicode_width::UnicodeWidthStr;

const COLOURS: [Color; 6] =
    [Color::Red, Color::Green, Color::Yellow, Color::Blue, Color::Magenta, Color::Cyan];
const MODIFIERS: [(Modifier, u8); 3] =
    [(Modifier::BOLD, 1), (Modifier::DIM, 2), (Modifier::REVERSED, 7)];
const PLAIN: (Color, Modifier) = (Color::Reset, Modifier::empty());

/// What turns `shown` into `frame`. With nothing known to be shown, the screen is cleared first.
pub fn difference(shown: Option<&Buffer>, frame: &Buffer) -> String {
    let blank = Buffer::empty(frame.area);
    let shown = shown.filter(|shown| shown.area == frame.area);
    let mut out = String::from(if shown.is_none() { "\x1b[m\x1b[2J" } else { "" });
    let (mut cursor, mut pen) = (None, PLAIN);
    for (x, y, cell) in shown.unwrap_or(&blank).diff(frame) {
        let _ = match cursor {
            Some(at) if at == (x, y) => Ok(()),
            Some((from, row)) if row == y && from < x => MoveRight(x - from).write_ansi(&mut out),
            _ => MoveTo(x, y).write_ansi(&mut out),
        };
        // A space looks the same in any colour.
        let is_blank =
            cell.symbol() == " " && !(cell.modifier | pen.1).contains(Modifier::REVERSED);
        if pen != (cell.fg, cell.modifier) && !is_blank {
            pen = (cell.fg, cell.modifier);
            select_style(cell, &mut out);
        }
        out.push_str(cell.symbol());
        // Terminals disagree about wide characters, so the next cell is addressed afresh.
        cursor = (cell.symbol().width() == 1 && cell.symbol().chars().count() == 1)
            .then_some((x + 1, y));
    }
    if pen != PLAIN {
        out.push_str("\x1b[m");
    }
    out
}

fn select_style(cell: &Cell, out: &mut String) {
    let modifiers = MODIFIERS
        .into_iter()
        .filter(|&(modifier, _)| cell.modifier.contains(modifier))
        .map(|(_, code)| code);
    let colour =
        COLOURS.into_iter().zip(31..).find(|&(colour, _)| colour == cell.fg).map(|(_, code)| code);
    out.push_str("\x1b[0");
    for code in modifiers.chain(colour) {
        let _ = write!(out, ";{code}");
    }
    out.push('m');
}
