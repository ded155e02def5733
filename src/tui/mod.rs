//! The dashboard. Keys change a `State`, the worker's snapshots fill it, and the panes draw it.

mod actions;
mod dashboard;
mod front;
mod harness;
mod input;
mod inspecting;
mod keymap;
mod lists;
mod method_table;
mod overlay;
mod paint;
mod panes;
mod param_list;
mod picker;
mod plotting;
mod row_page;
mod screen;
mod state;
mod steering;
pub mod sweep;
mod terminal;
mod theme;
mod tour;
mod touring;
mod tree_editing;
mod typing;
mod views;

pub use dashboard::{Launch, dashboard};
pub use harness::DashboardHarness;
pub use keymap::Key;
pub use terminal::has_terminal;
