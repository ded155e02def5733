//! The thread that runs a job for the dashboard: commands go in, and snapshots come out.
//!
//! Snapshots and progress go through channels that keep only the newest, so a slow terminal
//! neither stalls the search nor grows a queue.

mod handle;
mod messages;
mod runner;
mod session;

pub use handle::Worker;
pub use messages::{Command, Event, Update};
