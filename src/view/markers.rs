//! A marker gene in words and as a line of a table.

use crate::model::explanation::Marker;
use crate::text::{printable, quoted, thousands};

/// A larger fold change only says that the others hardly express the gene.
const LARGEST_FOLD_SHOWN: usize = 1000;

impl Marker {
    pub(super) const HEADER: [&str; 4] = ["marker", "in members", "in the rest", "fold change"];

    pub(super) fn cells(&self) -> [String; 4] {
        [
            printable(&self.gene),
            share_in_words(self.members_expressing),
            share_in_words(self.others_expressing),
            self.fold_in_words(),
        ]
    }

    /// Such as "`PPBP` is expressed by 100% of the members and 2% of the rest; its fold change is 640".
    pub fn in_words(&self) -> String {
        format!(
            "{} is expressed by {} of the members and {} of the rest; its fold change is {}",
            quoted(&self.gene),
            share_in_words(self.members_expressing),
            share_in_words(self.others_expressing),
            self.fold_in_words()
        )
    }

    /// Such as "high `PPBP` (in 100% against 2%)".
    pub fn in_short(&self) -> String {
        let members = share_in_words(self.members_expressing);
        let others = share_in_words(self.others_expressing);
        format!("high {} (in {members} against {others})", quoted(&self.gene))
    }

    fn fold_in_words(&self) -> String {
        match self.log2_fold_change.exp2() {
            fold @ ..9.95 => format!("{fold:.1}"),
            fold if fold < LARGEST_FOLD_SHOWN as f64 => format!("{fold:.0}"),
            _ => format!("over {}", thousands(LARGEST_FOLD_SHOWN)),
        }
    }
}

/// A percentage that is 0 or 100 only if that is exact.
fn share_in_words(share: f64) -> String {
    match 100.0 * share {
        percent if percent > 0.0 && percent < 0.5 => "<1%".into(),
        percent if (99.5..100.0).contains(&percent) => ">99%".into(),
        percent => format!("{percent:.0}%"),
    }
}
