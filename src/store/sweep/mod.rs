//! A sweep's folder. `sweep.json` says which sweep it holds, the journal has the finished trials,
//! and the tables and plots are made from the journal.

mod folder;
mod journal;
mod manifest;
mod reports;

pub use folder::SweepFolder;
pub use manifest::stored_preset;
