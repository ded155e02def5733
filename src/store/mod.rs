//! What is kept on disk: result folders, saved runs and the folders of sweeps.
//!
//! A file is written under a hidden name and then renamed, so it appears whole or not at all. Only
//! a sweep's journal grows a line at a time. An earlier result, or a file that the user names, is
//! moved aside and not overwritten. A dashboard does replace its own saved run, and a sweep its
//! tables and plots.

mod files;
pub mod findings;
pub mod folder;
mod held_table;
pub mod saved_run;
pub mod scores;
mod staging;
pub mod suspects;
pub mod sweep;
mod tables;
mod tree;

use files::{replace_private, unique, write_through};
pub use files::{shown, write_file};
pub use staging::discard_unfinished_writes;
