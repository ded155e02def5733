//! Checks that keys which are each valid also fit together.

use super::settings::Settings;
use crate::error::{Error, Result};
use crate::methods::typed::{AUTO, index_from};
use crate::model::stem;
use crate::pipeline::{DataSettings, Sample, TransformKind};
use crate::synthetic::{ModelKind, SyntheticSettings};
use crate::text::{counted, quoted};

/// Two keys that do not fit together, or one that does not fit the source of the rows.
pub struct Conflict {
    /// The key to point at in a preset file, if one is to blame.
    pub key: Option<String>,
    pub error: Error,
}

impl Conflict {
    fn new(key: &str, error: Error) -> Self {
        Self { key: Some(key.into()), error }
    }
}

impl From<Conflict> for Error {
    fn from(conflict: Conflict) -> Self {
        conflict.error
    }
}

type Checked = std::result::Result<(), Conflict>;

fn conflict(key: &str, message: impl Into<String>) -> Checked {
    Err(Conflict::new(key, Error::input(message)))
}

impl Settings {
    pub fn validate(&self) -> Result<()> {
        Ok(self.check_conflicts()?)
    }

    /// Whether some key needs a data file, and none is named.
    pub(super) fn lacks_its_file(&self) -> bool {
        self.data.path.is_empty() && first_file_only_key(&self.data).is_some()
    }

    pub(super) fn check_conflicts(&self) -> Checked {
        self.validate_methods()?;
        let data = &self.data;
        if data.path.is_empty()
            && let Some(key) = first_file_only_key(data)
        {
            let message =
                format!("{key} is for a data file, and this run draws its rows from a model");
            return conflict(key, message);
        }
        if !data.like.is_empty() && !self.any_method_takes_examples() {
            return conflict(
                "data.like",
                "data.like guides auto and the five indices, and none of them is among the methods",
            );
        }
        if !data.label.is_empty() && !data.label_file.is_empty() {
            return conflict(
                "data.label",
                "data.label and data.label_file are both given; keep one",
            );
        }
        if let Sample::OfEachClass(counts) = &data.sample
            && counts.len() != data.classes.len()
        {
            let counts = counted(counts.len(), "count");
            let message =
                format!("data.sample has {counts}; it needs one for each of data.classes");
            return conflict("data.sample", message);
        }
        if data.synthetic.model == ModelKind::Discrete {
            validate_discrete_model(&data.synthetic)?;
        }
        let SyntheticSettings { model, group_columns, dims, .. } = data.synthetic;
        if model == ModelKind::FewColumns && group_columns > dims {
            let message =
                format!("data.group_columns is {group_columns}, and data.dims only {dims}");
            return conflict("data.group_columns", message);
        }
        Ok(())
    }

    fn any_method_takes_examples(&self) -> bool {
        let mut methods = self.methods.iter().flat_map(|name| self.method(name));
        methods.any(|(kind, _)| kind.takes_examples())
    }

    /// Checks that every method exists, has valid formulas, and is listed once.
    pub(super) fn validate_methods(&self) -> Checked {
        for (position, name) in self.methods.iter().enumerate() {
            let (_, settings) = self.method(name).map_err(|error| {
                let is_variant = self.variant.contains_key(name);
                Conflict { key: (!is_variant).then(|| "methods".into()), error }
            })?;
            let ascent = &settings.ascent;
            for (key, formula) in [("ascent.phi", &ascent.phi), ("ascent.psi", &ascent.psi)] {
                if formula != AUTO {
                    index_from(formula, &settings.constants)
                        .map_err(|error| Conflict::new(key, error.at(key)))?;
                }
            }
            // Two names with one stem would write the same columns and files.
            if self.methods[..position].iter().any(|earlier| stem(earlier) == stem(name)) {
                let message = format!(
                    "methods: {} stands twice (- and _ count as one); a [variant.NAME] names a second copy",
                    quoted(name)
                );
                return conflict("methods", message);
            }
        }
        Ok(())
    }
}

/// The first key that is given and means nothing for synthetic rows.
fn first_file_only_key(data: &DataSettings) -> Option<&'static str> {
    let keys = [
        ("data.label", !data.label.is_empty()),
        ("data.label_file", !data.label_file.is_empty()),
        ("data.more_paths", !data.more_paths.is_empty()),
        ("data.meta", !data.meta.is_empty()),
        ("data.compensate", data.reading.compensate),
        ("data.embedding", data.embedding),
        ("data.text", !data.text.is_empty()),
        ("data.id", !data.id.is_empty()),
        ("data.columns", !data.columns.is_empty()),
        ("data.exclude", !data.exclude.is_empty()),
        ("data.where", !data.conditions.is_empty()),
        ("data.adjust", !data.adjust.is_empty()),
        ("data.given", !data.given.is_empty()),
        ("data.counts", data.counts.given() == Some(true)),
        ("data.transform", data.transform != TransformKind::None),
        ("data.classes", !data.classes.is_empty()),
        ("data.sample", data.sample != Sample::All),
    ];
    keys.into_iter().find(|(_, is_given)| *is_given).map(|(key, _)| key)
}

fn validate_discrete_model(model: &SyntheticSettings) -> Checked {
    /// This lets 0.33, 0.33 and 0.33 pass for thirds.
    const SUM_TOLERANCE: f64 = 0.011;
    /// The signal is divided by its standard deviation, whose square must not underflow.
    const SMALLEST_DIFFERENCE: f64 = 1e-100;

    let SyntheticSettings { values, probabilities, .. } = model;
    if values.len() != probabilities.len() {
        return conflict(
            "data.probabilities",
            "data.probabilities needs one number for each of data.values",
        );
    }
    let sum: f64 = probabilities.iter().sum();
    if probabilities.iter().any(|&p| p < 0.0) || (sum - 1.0).abs() > SUM_TOLERANCE {
        return conflict(
            "data.probabilities",
            "data.probabilities must not be negative, and must add up to 1",
        );
    }
    let possible: Vec<f64> =
        values.iter().zip(probabilities).filter(|(_, p)| **p > 0.0).map(|(v, _)| *v).collect();
    if possible.iter().all(|value| (value - possible[0]).abs() < SMALLEST_DIFFERENCE) {
        return conflict("data.values", "data.values needs two different values that can occur");
    }
    Ok(())
}
