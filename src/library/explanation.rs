//! What sets a finding's members apart, for other programs.

use crate::error::Result;
use crate::schema::Report;
use crate::view::reasons::finding_paragraph;

/// Why a finding's members stand out. `result.json` has the figures behind it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The method and the finding's number, such as `auto_1`.
    pub name: String,
    /// The paragraph that `pursuit run` prints. It is for people, and its layout may change.
    pub text: String,
    /// The columns in which the members differ most, best first. Of counts, they are the markers.
    pub columns: Vec<String>,
    /// Conditions on single columns that pick out nearly the members, in words, if there are any.
    pub rule: Option<String>,
}

impl Report {
    /// One for each finding of each method, in their order.
    ///
    /// # Errors
    /// If the report's fields have been changed, and no longer fit together.
    pub fn explanations(&self) -> Result<Vec<Explanation>> {
        let result = self.checked_result()?;
        let explanations = result.numbered_findings().map(|numbered| {
            let own = numbered.finding.explanation.as_ref();
            let columns = own.into_iter().flat_map(|own| own.leading(usize::MAX));
            Explanation {
                name: numbered.stem(),
                text: finding_paragraph(numbered, &result).trim_end().into(),
                columns: columns.map(|column| column.name.clone()).collect(),
                rule: own.and_then(|own| Some(own.rules().next()?.0)),
            }
        });
        Ok(explanations.collect())
    }
}
