//! Colours and glyphs.
//!
//! Only the terminal's own foreground, background and basic palette are used, so the screen can be
//! read on light and dark backgrounds alike. The first two groups are blue and yellow, which
//! colour-blind readers can tell apart. Further groups differ in texture too.

use ratatui::buffer::Buffer;
use ratatui::style::Color::{self, Blue, Cyan, Green, Magenta, Red, Reset, Yellow};
use ratatui::style::{Modifier, Style};

use crate::job::LabelGroups;

pub const BOLD: Style = Style::new().add_modifier(Modifier::BOLD);
pub const FAINT: Style = Style::new().add_modifier(Modifier::DIM);
pub const SELECTED: Style = Style::new().add_modifier(Modifier::REVERSED);
/// The style of keys, charts, and the pane that has the focus.
pub const ACCENT: Style = Style::new().fg(Cyan);
/// The style of bounds, warnings, and whatever the user has changed.
pub const MARK: Style = Style::new().fg(Magenta).add_modifier(Modifier::BOLD);

/// A cell that is filled from below, by 0 to 8 eighths.
pub const EIGHTHS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

/// How many groups have a look of their own.
const GROUPS: usize = LabelGroups::MAX_GROUPS;
const GROUP_COLOURS: [Color; GROUPS] =
    [Blue, Yellow, Reset, Magenta, Cyan, Yellow, Green, Red, Blue, Reset];
/// The first groups are told apart by colour alone. Later ones repeat a colour, or are red and green.
pub const GROUPS_WITH_DISTINCT_COLOURS: usize = 5;
const COLOUR_GLYPHS: [&str; GROUPS] = ["█", "█", "█", "▒", "▓", "▒", "▞", "▚", "░", "░"];
const MONOCHROME_GLYPHS: [&str; GROUPS] = ["█", "▒", "o", "x", "+", "%", "@", "*", "#", "░"];
const ASCII_GLYPHS: [&str; GROUPS] = ["#", "o", "x", "+", "%", "@", "*", "s", "z", "&"];

/// What the terminal may be asked to show.
#[derive(Clone, Copy, Debug)]
pub struct Theme {
    pub colour: bool,
    /// Whether only ASCII characters may be drawn.
    pub ascii: bool,
}

impl Theme {
    /// Colour is used unless `NO_COLOR` is set and not empty.
    pub fn from_environment(ascii: bool) -> Self {
        let colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self { colour, ascii }
    }

    /// The glyph and the style that fill a cell of a group, such as a label's part of a bar.
    pub fn fill(self, group: usize) -> (&'static str, Style) {
        let glyphs = if self.ascii {
            ASCII_GLYPHS
        } else if self.colour {
            COLOUR_GLYPHS
        } else {
            MONOCHROME_GLYPHS
        };
        (glyphs[group % GROUPS], Style::new().fg(GROUP_COLOURS[group % GROUPS]))
    }

    /// Whether a group's glyph looks like a full cell, and not like a texture.
    pub fn is_solid(self, group: usize) -> bool {
        let (glyph, _) = self.fill(group);
        glyph == COLOUR_GLYPHS[0] || glyph == ASCII_GLYPHS[0]
    }

    /// Whether a group can still be recognised if it is drawn in braille dots instead of its glyph.
    pub fn can_draw_in_dots(self, group: usize) -> bool {
        let distinct_groups = if self.colour { GROUPS_WITH_DISTINCT_COLOURS } else { 1 };
        !self.ascii && group < distinct_groups
    }

    /// Removes the colours and characters that may not be shown from a finished frame, so that
    /// the panes need not check for them.
    pub fn restrict(self, frame: &mut Buffer) {
        for cell in &mut frame.content {
            if !self.colour {
                cell.fg = Reset;
            }
            if self.ascii
                && !cell.symbol().is_ascii()
                && let Some(glyph) = cell.symbol().chars().next()
            {
                cell.set_char(nearest_ascii(glyph));
            }
        }
    }
}

fn nearest_ascii(glyph: char) -> char {
    const BLANK_BRAILLE: char = '\u{2800}';
    match glyph {
        '─' | '━' | '▄' | '▅' => '-',
        '│' | '┃' => '|',
        '┊' => ':',
        '┌' | '┐' | '└' | '┘' | '╭' | '╮' | '╰' | '╯' | '┴' | '┬' | '├' => {
            '+'
        }
        '▁' | '▂' => '_',
        '▃' | '·' | '…' | '░' => '.',
        '▆' | '▇' => '=',
        '█' => '#',
        '×' => 'x',
        '±' => '~',
        '▲' | '↑' => '^',
        '▼' | '↓' => 'v',
        '•' => '*',
        BLANK_BRAILLE => ' ',
        '⠁'..='⣿' => '.',
        other if other.is_ascii() => other,
        _ => '?',
    }
}
