//! What a method hands over to be judged.

use super::few_columns::FewColumns;
use crate::model::{IndexValue, Origin};

/// A direction among the prepared rows, as a method proposes it. It has no bounds or verdict yet.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// A unit vector, with a weight for each prepared component.
    pub vector: Vec<f32>,
    /// The value by which the method ranks it.
    pub index: IndexValue,
    pub origin: Origin,
    /// Whether the sign matters to the index. If not, the longer tail is made the positive one.
    pub signed: bool,
    /// The score at which the method itself splits the rows, if it does.
    pub cut: Option<f64>,
    /// How many leading components were searched for it. `None` means all of them.
    pub rank: Option<usize>,
    /// Whether something other than the score vouches for the rows above `cut`: the neighbour graph,
    /// or the user's examples. They then stay its members, as a `tail`, even if the score is noise.
    pub is_vouched_for: bool,
    /// Its score, if that is on a few of the file's columns. `vector` is then only as near to it as
    /// the prepared rows allow.
    pub few: Option<FewColumns>,
}

impl Candidate {
    /// An unsigned candidate from a search of all components, with no cut.
    pub fn new(vector: Vec<f32>, index_name: &str, index_value: f64) -> Self {
        Self {
            vector,
            index: IndexValue { name: index_name.into(), value: index_value },
            origin: Origin::Search,
            signed: false,
            cut: None,
            rank: None,
            is_vouched_for: false,
            few: None,
        }
    }
}
