//! What a column of a file is used for.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::names::name_of;

/// Every role but the first two is a reason to carry a column along as text, for explanations and
/// exports. Results store these names, and the screen shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnRole {
    Searched,
    /// Read as numbers, and then left out by digging.
    Dropped,

    // The user gives these roles.
    Label,
    Id,
    Batch,
    /// It is searched by way of an indicator column for each category.
    Categories,
    Given,
    Excluded,
    #[serde(rename = "not chosen")]
    NotChosen,

    // These follow from the column's type, name and cells.
    #[serde(rename = "row names")]
    RowNames,
    Text,
    #[serde(rename = "date or time")]
    Date,
    Identifier,
    #[serde(rename = "row counter")]
    Counter,
    #[serde(rename = "mostly empty")]
    MostlyEmpty,
    /// A cytometer's channel of scatter, or of the shape of the pulse.
    #[serde(rename = "not a marker")]
    NotAMarker,

    /// A role in a stored result that only a later version knows.
    #[serde(other)]
    Carried,
}

impl ColumnRole {
    /// Whether a column of whole numbers in this role would only be counting the rows.
    pub fn may_count_rows(self) -> bool {
        matches!(self, Self::RowNames | Self::Counter)
    }
}

impl fmt::Display for ColumnRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&name_of(self))
    }
}
