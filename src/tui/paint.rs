//! Turns the difference between two frames into escape codes and text.
//!
//! ratatui's own backend is not used. It writes even the basic colours in 256-colour codes, and it
//! writes some bytes for a frame in which nothing changed. This writes the basic codes, which are
//! shorter and which every terminal knows, and it writes nothing if nothing changed.

use std::fmt::Write;

use crossterm::Command;
use crossterm::cursor::{MoveRight, MoveTo};
use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};
use unicode_width::UnicodeWidthStr;

const RESET_STYLE: &str = "\x1b[m";
const CLEAR_SCREEN: &str = "\x1b[2J";

/// The colours and the modifiers that the theme uses, each with its ANSI code.
const COLOUR_CODES: [(Color, u8); 6] = [
    (Color::Red, 31),
    (Color::Green, 32),
    (Color::Yellow, 33),
    (Color::Blue, 34),
    (Color::Magenta, 35),
    (Color::Cyan, 36),
];
const MODIFIER_CODES: [(Modifier, u8); 3] =
    [(Modifier::BOLD, 1), (Modifier::DIM, 2), (Modifier::REVERSED, 7)];

/// The style in which the terminal writes the next character.
#[derive(Clone, Copy, PartialEq)]
struct Pen {
    colour: Color,
    modifier: Modifier,
}

impl Pen {
    const PLAIN: Self = Self { colour: Color::Reset, modifier: Modifier::empty() };

    fn for_cell(cell: &Cell) -> Self {
        Self { colour: cell.fg, modifier: cell.modifier }
    }

    /// Appends the escape code that selects this pen.
    fn select(self, out: &mut String) {
        out.push_str("\x1b[0");
        for (modifier, code) in MODIFIER_CODES {
            if self.modifier.contains(modifier) {
                let _ = write!(out, ";{code}");
            }
        }
        for (colour, code) in COLOUR_CODES {
            if self.colour == colour {
                let _ = write!(out, ";{code}");
            }
        }
        out.push('m');
    }
}

/// The output that turns the frame `shown` into `frame`. If `shown` is unknown or has another
/// size, the screen is cleared and drawn whole.
pub fn difference(shown: Option<&Buffer>, frame: &Buffer) -> String {
    let mut out = String::new();
    let blank = Buffer::empty(frame.area);
    let shown = match shown {
        Some(shown) if shown.area == frame.area => shown,
        _ => {
            out.push_str(RESET_STYLE);
            out.push_str(CLEAR_SCREEN);
            &blank
        }
    };

    // The cursor's position is `None` while it is unknown.
    let mut cursor = None;
    let mut pen = Pen::PLAIN;
    for (x, y, cell) in shown.diff(frame) {
        move_cursor(cursor, (x, y), &mut out);
        let symbol = cell.symbol();
        let wanted = Pen::for_cell(cell);
        // A space looks the same in every style, unless that is reversed.
        let is_reversed = (wanted.modifier | pen.modifier).contains(Modifier::REVERSED);
        if pen != wanted && (symbol != " " || is_reversed) {
            pen = wanted;
            pen.select(&mut out);
        }
        out.push_str(symbol);
        // Terminals disagree about how far wide and combined characters move the cursor.
        let is_simple = symbol.width() == 1 && symbol.chars().count() == 1;
        cursor = is_simple.then_some((x + 1, y));
    }
    if pen != Pen::PLAIN {
        out.push_str(RESET_STYLE);
    }
    out
}

/// Appends the shortest code that takes the cursor to (x, y).
fn move_cursor(from: Option<(u16, u16)>, (x, y): (u16, u16), out: &mut String) {
    // Writing to a string cannot fail.
    let _ = match from {
        Some(position) if position == (x, y) => Ok(()),
        Some((from_x, from_y)) if from_y == y && from_x < x => {
            MoveRight(x - from_x).write_ansi(out)
        }
        _ => MoveTo(x, y).write_ansi(out),
    };
}
