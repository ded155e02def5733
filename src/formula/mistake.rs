//! Why a formula cannot be parsed, and where in it the mistake is.

use crate::error::Error;
use crate::text::quoted;

#[derive(Debug)]
pub struct FormulaMistake {
    pub(super) formula: String,
    pub(super) position: MistakePosition,
    pub(super) reason: String,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum MistakePosition {
    /// At the character that begins at this byte.
    Byte(usize),
    End,
    /// No single place is to blame.
    Whole,
}

impl FormulaMistake {
    /// The position and the reason, for a reader who has the formula in view.
    pub fn without_formula(&self) -> String {
        let reason = &self.reason;
        match self.position {
            MistakePosition::Byte(byte) => format!("{}: {reason}", self.character_at(byte)),
            MistakePosition::End => format!("at the end: {reason}"),
            MistakePosition::Whole => reason.clone(),
        }
    }

    fn character_at(&self, byte: usize) -> String {
        let (parsed, rest) = self.formula.split_at(byte);
        format!("character {}, before {}", 1 + parsed.chars().count(), quoted(rest))
    }
}

impl From<FormulaMistake> for Error {
    fn from(mistake: FormulaMistake) -> Self {
        let formula = quoted(&mistake.formula);
        let error = Self::input(&mistake.reason);
        match mistake.position {
            MistakePosition::Byte(byte) => {
                error.at(format!("in {formula} at {}", mistake.character_at(byte)))
            }
            MistakePosition::End => error.at(format!("at the end of {formula}")),
            MistakePosition::Whole => error,
        }
    }
}
