//! Suspect rows in words, and as the dashboard keeps them.

use std::sync::Arc;

use unicode_width::UnicodeWidthStr;

use super::description::in_quotes;
use crate::error::Result;
use crate::exec::Exec;
use crate::explain::{Suspect, Suspects};
use crate::job::Job;
use crate::model::OutlierScorer;
use crate::result::RunResult;
use crate::text::{
    counted, cut, excerpt, padded, percent, printable, quoted, thousands, to_precision,
};

/// A summary names this many suspects, and gives a row's name this many cells.
const MOST_NAMED: usize = 5;
const WIDEST_NAME: u16 = 24;

impl Suspect {
    /// Its first id, or else its number. A text that its reason will quote is no id.
    pub fn name(&self) -> String {
        let id = self.ids.first().map(|id| id.trim()).filter(|id| !id.is_empty());
        let id = id.filter(|id| self.text != Some(excerpt(id)));
        id.map_or_else(|| self.row.to_string(), printable)
    }

    /// Such as "`year built` is 2207; rows like it have about 2005". An embedding has its text.
    pub fn reason(&self, result: &RunResult) -> String {
        if result.input.embedding.is_some() {
            return self
                .text
                .as_deref()
                .map_or("its embedding is unlike the rest".into(), in_quotes);
        }
        let column = quoted(&result.columns()[self.column]);
        if self.value.is_nan() {
            return format!("{column} is missing, and what was filled in does not fit the row");
        }
        // Two digits of the smaller of the expected value and the error, but no dust of a zero.
        let error = (self.value - self.expected).abs();
        let spread = self.expected.abs().max(error / 9.0).min(error);
        let expected = to_precision(self.expected, spread);
        let expected = if expected.parse() == Ok(0.0) { "0" } else { &expected };
        let rounded = to_precision(self.value, spread);
        let value = std::cmp::min_by_key(self.value.to_string(), rounded, |text| text.len().max(7));
        format!("{column} is {value}; rows like it have about {expected}")
    }
}

impl Suspects {
    /// How many there are, and what makes a row one.
    pub fn headline(&self, result: &RunResult) -> String {
        let threshold =
            result.outlier_scorer.as_ref().and_then(|scorer| scorer.threshold).unwrap_or(f64::NAN);
        let among = counted(self.among, "row");
        let count = match self.rows.len() {
            0 => format!("No row of {} is odd by itself", thousands(self.among)),
            1 => format!("1 of {among} is odd by itself"),
            count => format!(
                "{} of {among} ({}) are odd by themselves",
                thousands(count),
                percent(count, self.among)
            ),
        };
        format!("{count} (outlier_score above {threshold})")
    }

    /// The headline, and a line for each of the worst few.
    pub fn summary(&self, result: &RunResult) -> Vec<String> {
        let worst = self.rows.iter().take(MOST_NAMED);
        let names: Vec<_> =
            worst.clone().map(|suspect| cut(&suspect.name(), WIDEST_NAME)).collect();
        let width = names.iter().map(|name| name.width()).max().unwrap_or(0);
        let mut lines = vec![format!("Suspects: {}.", self.headline(result))];
        for (name, suspect) in names.iter().zip(worst) {
            lines.push(format!("  {}  {}", padded(name, width), suspect.reason(result)));
        }
        lines
    }
}

/// The suspects of one job's table, with the scorer that flagged them. It changes early in a search.
#[derive(Default)]
pub struct SuspectCache(Option<(OutlierScorer, Arc<Suspects>)>);

impl SuspectCache {
    /// Returns `None` if the job flags no suspects.
    pub fn get(&mut self, job: &Job, exec: &Exec) -> Result<Option<Arc<Suspects>>> {
        let scorer = job.result_of(&job.methods_on()).outlier_scorer;
        let Some(scorer) = scorer.filter(|scorer| scorer.threshold.is_some()) else {
            return Ok(None);
        };
        if self.0.as_ref().is_none_or(|(known, _)| *known != scorer) {
            let suspects = Suspects::of_table(&scorer, job.data(), exec)?;
            self.0 = Some((scorer, suspects.into()));
        }
        Ok(self.0.as_ref().map(|(_, suspects)| Arc::clone(suspects)))
    }
}
