//! Draws points and lines in braille dots, on ratatui's canvas.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::symbols::Marker;
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{Canvas, Context};

/// A braille character is two dots wide and four dots high.
pub const DOTS_ACROSS: usize = 2;
pub const DOTS_DOWN: usize = 4;

/// The bounds of a canvas whose coordinates both run from 0 to 1.
pub const UNIT_SQUARE: [[f64; 2]; 2] = [[0.0, 1.0], [0.0, 1.0]];

/// A cell of the screen in which at least one dot is set.
pub struct BrailleCell {
    pub position: Position,
    pub symbol: String,
}

impl BrailleCell {
    /// How many of the eight dots are set.
    pub fn dot_count(&self) -> usize {
        // In Unicode, the low eight bits of a braille character are its dots.
        let character = self.symbol.chars().next().unwrap_or_default();
        (character as u8).count_ones() as usize
    }
}

/// Has `paint` draw on a canvas that covers `area`, and returns the cells that it touched.
///
/// The cells are returned, and not written to the screen, because a pane may have to replace them:
/// without colour or without braille, groups can only be told apart by their glyphs.
pub fn braille_cells(
    area: Rect,
    [x_bounds, y_bounds]: [[f64; 2]; 2],
    paint: &dyn Fn(&mut Context<'_>),
) -> Vec<BrailleCell> {
    let mut buffer = Buffer::empty(area);
    let canvas = Canvas::default().marker(Marker::Braille).x_bounds(x_bounds).y_bounds(y_bounds);
    canvas.paint(paint).render(area, &mut buffer);

    let mut cells = Vec::new();
    for position in area.positions() {
        let symbol = buffer[position].symbol();
        if symbol != " " {
            cells.push(BrailleCell { position, symbol: symbol.to_owned() });
        }
    }
    cells
}
