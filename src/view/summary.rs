//! All that `run` prints: the table of findings, their reasons, and the suspects.

use super::{findings_table, reasons};
use crate::error::Result;
use crate::job::Outcome;
use crate::result::RunResult;

/// Clusters and suspects can only be described if there is an `outcome`.
pub fn render(title: &str, result: &RunResult, outcome: Option<&Outcome>) -> Result<String> {
    let mut text = findings_table::render(title, result) + &reasons::render(result, outcome);
    // A few rows of any synthetic sample are far out by chance, which is no news.
    if let Some(outcome) = outcome.filter(|outcome| outcome.data.model.is_none())
        && let Some(suspects) = outcome.suspects()?
    {
        text += &format!("\n{}\n", suspects.summary(result).join("\n"));
    }
    Ok(text)
}
