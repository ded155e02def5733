//! What can be open over the panes: the help, a message, the picker or a prompt.

use super::picker::Picker;

/// What is open over the panes, and takes the keys.
#[derive(Clone)]
pub enum Overlay {
    Help,
    Message {
        title: &'static str,
        lines: Vec<String>,
    },
    Picker(Picker),
    /// A line being typed.
    Prompt(Asking, String),
}

/// What a prompt asks for.
#[derive(Clone, Copy)]
pub enum Asking {
    /// A value for the selected parameter.
    Value,
    /// A name for a copy of the selected method.
    Name,
    /// A folder to save in.
    Folder,
    /// The number of a row to show.
    Row,
    /// A column for the scatter plot's horizontal axis.
    Across,
    /// A column for its vertical axis.
    Up,
    /// A column to add to the tour's axes.
    TourColumn,
    /// A name for the selected node of a tree.
    NodeName,
}
