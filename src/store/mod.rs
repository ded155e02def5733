//! What is kept on disk. Every file is written whole or not at all, and none is overwritten.

mod files;
mod findings;
pub mod folder;
pub mod saved_run;
pub mod scores;
mod staging;
pub mod sweep;
mod tables;

use files::{replace_private, unique, write_through};
pub use files::{shown, write_file};
pub use staging::discard_unfinished_writes;
