//! What the keys do while a line is typed: at a prompt, or in the picker.

use crossterm::event::KeyCode;

use super::lists::beside;
use super::overlay::{Asking, Overlay};
use super::picker::Picker;
use super::state::{Request, State};
use super::views::View;
use crate::error::Result;
use crate::home;
use crate::preset::Nudge;
use crate::text::printable;
use crate::view::inspect::Axis;
use crate::worker::Command;

fn edit(text: &mut String, code: KeyCode) {
    match code {
        KeyCode::Char(letter) => text.push(letter),
        KeyCode::Backspace => drop(text.pop()),
        _ => {}
    }
}

impl State {
    /// Adds pasted text to the line being typed. With no such line it is dropped, so that its
    /// letters are never taken for keys.
    pub fn paste(&mut self, pasted: &str) {
        if let Some(Overlay::Prompt(_, text) | Overlay::Picker(Picker { typed: text, .. })) =
            &mut self.overlay
        {
            text.push_str(&printable(pasted.trim()));
        }
    }

    pub(super) fn press_at_prompt(
        &mut self,
        asking: Asking,
        mut text: String,
        code: KeyCode,
    ) -> Result<Option<Request>> {
        if code != KeyCode::Enter {
            edit(&mut text, code);
            self.overlay = Some(Overlay::Prompt(asking, text));
            return Ok(None);
        }
        let param = &self.selected_param();
        let trimmed = text.trim();
        match asking {
            // Text can be cleared; for anything else, typing nothing changes nothing.
            Asking::Value if text.is_empty() && !param.accepts.is_text() => Ok(None),
            Asking::Value if param.accepts.is_index() => self.set_index(param, text),
            Asking::Value => self.set(self.key_of(param), param.read(&text)),
            Asking::Name => self.copy_method(trimmed),
            Asking::NodeName => self.name_node(trimmed),
            Asking::Folder | Asking::Row | Asking::TourColumn if trimmed.is_empty() => Ok(None),
            Asking::Folder => Ok(Some(Request::Save(Some(home::expanded(trimmed))))),
            Asking::Row => self.open_row_numbered(trimmed).map(|()| None),
            Asking::Across => {
                self.across = self.typed_axis(trimmed)?;
                Ok(None)
            }
            Asking::Up => {
                self.up = self.typed_axis(trimmed)?;
                Ok(None)
            }
            Asking::TourColumn => {
                self.add_tour_column(self.column_named(trimmed)?.clone());
                Ok(None)
            }
        }
    }

    /// Typing nothing gives an axis of the scatter plot back to its finding.
    fn typed_axis(&self, typed: &str) -> Result<Option<Axis>> {
        if typed.is_empty() {
            return Ok(None);
        }
        Ok(Some(Axis::Column(self.column_named(typed)?.clone())))
    }

    pub(super) fn press_in_picker(
        &mut self,
        mut picker: Picker,
        code: KeyCode,
    ) -> Result<Option<Request>> {
        let moved = |nudge| beside(picker.selected, picker.matches().len(), nudge);
        picker.selected = match code {
            KeyCode::Enter => {
                let spec = picker.spec(&self.wanted)?;
                self.view = if picker.is_data_file() { View::Data } else { View::Overview };
                self.cursor = 0;
                return Ok(Some(Request::Worker(vec![Command::Open(Box::new(spec))])));
            }
            KeyCode::Up => moved(Nudge::Down),
            KeyCode::Down | KeyCode::Tab => moved(Nudge::Up),
            _ => 0,
        };
        edit(&mut picker.typed, code);
        self.overlay = Some(Overlay::Picker(picker));
        Ok(None)
    }
}
