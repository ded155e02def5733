//! Which changes to the settings make the digs wrong.
//!
//! A dig stores the weights and bounds of a finding, in the units that the columns had when it was
//! found. On other numbers it still selects rows, but not the ones that were meant.

use super::settings::Settings;
use crate::error::Error;
use crate::pipeline::{DataSettings, Dig, DigAction, TransformKind};
use crate::synthetic::SyntheticSettings;

pub const DIG_KEY: &str = "data.dig";

/// A key whose value in `now` gives the digs of `now` other numbers than its value in `before` did.
///
/// `data.path` is not such a key, since a file may be moved, or replaced by one in the same units.
/// Nor are the keys that choose columns, since a dig whose column is gone is an error anyway.
pub fn key_that_invalidates_digs(before: &Settings, now: &Settings) -> Option<&'static str> {
    let old = &before.data;
    let new = &now.data;
    let last_weighted = new.dig.iter().rposition(has_weights)?;

    if old.path.is_empty() && new.path.is_empty() {
        // The seed and the model fix the planted direction. More rows only continue the same stream.
        let resized = SyntheticSettings { rows: new.synthetic.rows, ..old.synthetic.clone() };
        if before.seed != now.seed {
            return Some("seed");
        }
        if resized != new.synthetic {
            return Some("the synthetic model");
        }
    }

    let is_transformed = new.transform != TransformKind::None;
    let uses_cofactor = new.transform == TransformKind::Asinh;
    let is_fitted = has_fitted_step(new, &new.dig[..last_weighted]);
    let changes = [
        ("data.counts", old.counts != new.counts),
        ("data.genes", old.genes != new.genes),
        ("data.min_counts", old.min_counts != new.min_counts),
        ("data.transform", old.transform != new.transform),
        (
            "data.transform_columns",
            is_transformed && old.transform_columns != new.transform_columns,
        ),
        ("data.cofactor", uses_cofactor && old.cofactor != new.cofactor),
        ("data.adjust", old.adjust != new.adjust),
        ("data.given", old.given != new.given),
        ("data.compensate", old.reading.compensate != new.reading.compensate),
        ("data.decimal", old.reading.decimal != new.reading.decimal),
        ("data.key", old.reading.key != new.reading.key),
        ("data.transpose", old.reading.transpose != new.reading.transpose),
        ("data.where", is_fitted && old.conditions != new.conditions),
        ("data.missing", is_fitted && old.missing != new.missing),
        ("data.sentinels", is_fitted && old.sentinels != new.sentinels),
        ("data.missing_words", is_fitted && old.reading.missing_words != new.reading.missing_words),
    ];
    changes.into_iter().find(|(_, has_changed)| *has_changed).map(|(key, _)| key)
}

/// The error for a change to `key`, as [`key_that_invalidates_digs`] names it.
pub fn stale_digs_error(key: &str) -> Error {
    Error::input(format!(
        "changing {key} changes the numbers that the weights and bounds in data.dig were made for; \
         add --set data.dig=[] to search without the digs"
    ))
}

fn has_weights(dig: &Dig) -> bool {
    dig.action != DigAction::Drop
}

/// Whether a row's numbers depend on which other rows are read: through ranks, batch means, or a
/// regression, on given columns or on a direction that is removed.
fn has_fitted_step(data: &DataSettings, earlier_digs: &[Dig]) -> bool {
    data.transform == TransformKind::Rank
        || !data.adjust.is_empty()
        || !data.given.is_empty()
        || earlier_digs.iter().any(|dig| dig.action == DigAction::Remove)
}
