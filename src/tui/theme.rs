//! Colours and glyphs.
//!
//! Only the terminal's own foreground, background and basic palette are used, so it reads on light
//! and dark alike. The first two groups are blue and yellow, which colour-blind readers tell apart;
//! further ones differ in texture too.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};

use crate::job::LabelGroups;

pub const BOLD: Style = Style::new().add_modifier(Modifier::BOLD);
pub const FAINT: Style = Style::new().add_modifier(Modifier::DIM);
pub const SELECTED: Style = Style::new().add_modifier(Modifier::REVERSED);
pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const MARK: Style = Style::new().fg(Color::Magenta).add_modifier(Modifier::BOLD);

/// From empty to full.
pub const EIGHTHS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

#[derive(Clone, Copy, Debug)]
pub struct Theme {
    pub colour: bool,
    pub ascii: bool,
}

impl Theme {
    pub fn from_environment(ascii: bool) -> Self {
        Self { colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()), ascii }
    }

    /// The glyph and style of a stack.
    pub fn fill(self, stack: usize) -> (&'static str, Style) {
        use Color::{Blue, Cyan, Green, Magenta, Red, Reset, Yellow};
        const COLOURS: [Color; LabelGroups::MOST] =
            [Blue, Yellow, Reset, Magenta, Cyan, Yellow, Green, Red, Blue, Reset];
        let glyphs: [&str; LabelGroups::MOST] = match (self.ascii, self.colour) {
            (true, _) => ["#", "o", "x", "+", "%", "@", "*", "s", "z", "&"],
            (false, true) => ["█", "█", "█", "▒", "▓", "▒", "▞", "▚", "░", "░"],
            (false, false) => ["█", "▒", "o", "x", "+", "%", "@", "*", "#", "░"],
        };
        (glyphs[stack % LabelGroups::MOST], Style::new().fg(COLOURS[stack % LabelGroups::MOST]))
    }

    /// Brings a drawn frame down to what the terminal can show, so that no pane need care.
    pub fn restrict(self, frame: &mut Buffer) {
        for cell in &mut frame.content {
            if !self.colour {
                cell.fg = Color::Reset;
            }
            if let Some(glyph) =
                cell.symbol().chars().next().filter(|_| self.ascii && !cell.symbol().is_ascii())
            {
                cell.set_char(ascii(glyph));
            }
        }
    }
}

fn ascii(glyph: char) -> char {
    match glyph {
        '─' | '━' | '▄' | '▅' => '-',
        '│' | '┃' => '|',
        '┊' => ':',
        '┌' | '┐' | '└' | '┘' | '╭' | '╮' | '╰' | '╯' | '┴' | '┬' => '+',
        '▁' | '▂' => '_',
        '▃' | '·' | '…' | '░' => '.',
        '▆' | '▇' => '=',
        '█' => '#',
        '×' => 'x',
        '▲' | '↑' => '^',
        '▼' | '↓' => 'v',
        '•' => '*',
        '\u{2801}'..='\u{28ff}' => '.',
        '\u{2800}' => ' ',
        other if other.is_ascii() => other,
        _ => '?',
    }
}
