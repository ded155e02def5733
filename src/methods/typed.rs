//! An index as the user types it in `ascent.phi` or `ascent.psi`: `auto`, a name, or a formula in y.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::index::{BuiltinIndex, Index, index_named, index_names};
use crate::error::{Error, Result};
use crate::formula::Formula;
use crate::text::{printable, quoted, suggestion};

/// The values of the named constants in formulas.
pub type Constants = BTreeMap<String, f64>;

/// The text that asks for a method's default index.
pub const AUTO: &str = "auto";

/// What the text of `ascent.phi` or `ascent.psi` asks for.
enum IndexChoice<'a> {
    MethodDefault,
    /// A name or a formula.
    Given(&'a str),
}

impl<'a> IndexChoice<'a> {
    fn parse(text: &'a str) -> Self {
        if text == AUTO { Self::MethodDefault } else { Self::Given(text) }
    }
}

/// The index that `text` asks for, in a method whose default is `default`.
pub fn index_or_default(
    text: &str,
    default: BuiltinIndex,
    constants: &Constants,
) -> Result<Arc<dyn Index>> {
    match IndexChoice::parse(text) {
        IndexChoice::MethodDefault => Ok(default.function()),
        IndexChoice::Given(text) => index_from(text, constants),
    }
}

/// The index with this name or, if there is none, this formula.
pub fn index_from(text: &str, constants: &Constants) -> Result<Arc<dyn Index>> {
    if let Some(index) = index_named(text) {
        return Ok(index);
    }
    let (formula, constant_names) = parse_formula(text, &|name| constants.get(name).copied())?;
    let mut name = printable(text.trim());
    for constant in constant_names {
        name += &format!(", {constant} = {}", constants[&constant]);
    }
    Ok(Arc::new(FormulaIndex { name, formula }))
}

/// The names of the constants that an index needs. It is an error if `text` is no valid index.
pub fn constants_in(text: &str) -> Result<Vec<String>> {
    match IndexChoice::parse(text) {
        IndexChoice::Given(text) if index_named(text).is_none() => {
            let (_, constant_names) = parse_formula(text, &|_| Some(1.0))?;
            Ok(constant_names)
        }
        _ => Ok(Vec::new()),
    }
}

/// Returns the formula, and the names of its constants in the order of their first use.
fn parse_formula(
    text: &str,
    value_of: &dyn Fn(&str) -> Option<f64>,
) -> Result<(Formula, Vec<String>)> {
    let mut names: Vec<String> = Vec::new();
    let formula = Formula::parse(text, "y", &mut |name| {
        if !names.iter().any(|known| known == name) {
            names.push(name.to_owned());
        }
        value_of(name).ok_or_else(|| format!("{} has no value: set constants.{name}", quoted(name)))
    })?;
    if formula.is_constant() {
        let known = index_names();
        return Err(Error::input(format!(
            "{} is neither a formula in y nor an index (there are {}){}",
            quoted(text),
            known.join(", "),
            suggestion(text, known.iter().map(String::as_str).chain([AUTO]))
        )));
    }
    Ok((formula, names))
}

/// An index that evaluates a formula.
struct FormulaIndex {
    /// The formula followed by its constants' values, so that equal names mean equal functions.
    name: String,
    formula: Formula,
}

impl Index for FormulaIndex {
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
        self.formula.along(scores, |first, chunk, _| copy_as_f32(chunk, &mut values[first..]));
        for row in values.chunks_exact(sums.len().max(1)) {
            for (sum, value) in sums.iter_mut().zip(row) {
                *sum += value;
            }
        }
    }

    fn to_slopes(&self, scores: &mut [f32]) {
        let inputs = scores.to_vec();
        self.formula.along(&inputs, |first, _, slopes| copy_as_f32(slopes, &mut scores[first..]));
    }
}

#[inline(always)]
fn copy_as_f32(from: &[f64], to: &mut [f32]) {
    for (to, &from) in to.iter_mut().zip(from) {
        *to = from as f32;
    }
}
