//! The one error type.

use std::fmt::{self, Display};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a search could not be done. Its text names the cause and the place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    cause: Cause,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    Input,
    Failure,
    Cancelled,
}

impl Error {
    /// The data, the preset or an option is at fault.
    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self { cause: Cause::Input, message: message.into() }
    }

    /// The machine or the program is at fault.
    pub(crate) fn failure(message: impl Into<String>) -> Self {
        Self { cause: Cause::Failure, message: message.into() }
    }

    pub(crate) fn cancelled() -> Self {
        Self { cause: Cause::Cancelled, message: "cancelled".into() }
    }

    /// Puts `place` in front of the message.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// Whether the caller can mend it by giving other data or settings.
    pub fn is_bad_input(&self) -> bool {
        self.cause == Cause::Input
    }

    /// Whether the work was ended by [`Control::cancel`](crate::Control::cancel).
    pub fn is_cancelled(&self) -> bool {
        self.cause == Cause::Cancelled
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
