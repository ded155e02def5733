//! Turns a panic into an error, so that a fault in one method takes no other down.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Error, Result};

/// Runs `work`. Whatever it was changing must be thrown away if it fails.
pub fn contained<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or(payload.downcast_ref::<&str>().copied());
        Err(Error::failure(format!("internal error: {}", message.unwrap_or("a panic"))))
    })
}

/// For the readers of other crates, some of which panic on a damaged file.
pub fn blaming_the_file<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    contained(|| Ok(read())).unwrap_or_else(|_| Err(Error::input("the file is damaged")))
}
