//! An index that the user typed: a known one's name, or a formula in y.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::index::{Index, index_named, index_names};
use crate::error::{Error, Result};
use crate::formula::Formula;
use crate::text::{printable, quoted, suggestion};

pub type Constants = BTreeMap<String, f64>;

struct Typed {
    /// With the constants' values, so that two of one name are one function.
    name: String,
    formula: Formula,
}

pub fn index_from(text: &str, constants: &Constants) -> Result<Arc<dyn Index>> {
    if let Ok(known) = index_named(text) {
        return Ok(known);
    }
    let (formula, names) = parsed(text, |name| constants.get(name).copied())?;
    let values = names.into_iter().map(|name| format!(", {name} = {}", constants[&name]));
    Ok(Arc::new(Typed { name: printable(text.trim()) + &values.collect::<String>(), formula }))
}

/// The constants that an index needs, or the mistake in it.
pub fn constants_in(text: &str) -> Result<Vec<String>> {
    if index_named(text).is_ok() || text == "auto" {
        return Ok(Vec::new());
    }
    Ok(parsed(text, |_| Some(1.0))?.1)
}

/// The formula, and the names of its constants.
fn parsed(text: &str, value_of: impl Fn(&str) -> Option<f64>) -> Result<(Formula, Vec<String>)> {
    let mut names = Vec::new();
    let formula = Formula::parse(text, "y", &mut |name| {
        names.extend((!names.iter().any(|known| known == name)).then(|| name.to_owned()));
        value_of(name).ok_or_else(|| format!("{} has no value: set constants.{name}", quoted(name)))
    })?;
    if formula.is_constant() {
        let known = index_names();
        return Err(Error::input(format!(
            "{} is neither a formula in y nor an index (there are {}){}",
            quoted(text),
            known.join(", "),
            suggestion(text, known.iter().map(String::as_str).chain(["auto"]))
        )));
    }
    Ok((formula, names))
}

impl Index for Typed {
    fn name(&self) -> &str {
        &self.name
    }

    fn value(&self, y: f32) -> f32 {
        self.formula.at(y.into()).0 as f32
    }

    fn slope(&self, y: f32) -> f32 {
        self.formula.at(y.into()).1 as f32
    }

    fn add_values(&self, scores: &[f32], sums: &mut [f32]) {
        let mut values = vec![0.0; scores.len()];
        self.formula.along(scores, |first, some, _| narrow(some, &mut values[first..]));
        for row in values.chunks_exact(sums.len().max(1)) {
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
        }
    }

    fn to_slopes(&self, scores: &mut [f32]) {
        let places = Vec::from(&*scores);
        self.formula.along(&places, |first, _, some| narrow(some, &mut scores[first..]));
    }
}

#[inline(always)]
fn narrow(from: &[f64], to: &mut [f32]) {
    to.iter_mut().zip(from).for_each(|(to, &from)| *to = from as f32);
}
