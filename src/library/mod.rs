//! What other programs call: a search of a file or of named columns, and the scores of any rows.

mod analysis;
mod control;
mod explanation;
mod input;
mod matrix_search;
mod scores;

pub use analysis::{Analysis, analyse};
pub use control::Control;
pub use explanation::Explanation;
pub use input::{Input, Table};
pub use matrix_search::search;
pub use scores::{ClusterLabels, FindingScores, Scores, Suspect};
