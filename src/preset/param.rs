//! What is known about one dotted key. `param_table` lists them all.

use std::borrow::Cow;

use toml::Value;

use super::domain::Domain;
use super::settings::Settings;
use super::word_values::WordContext;
use crate::synthetic::SyntheticSettings;

/// The description of a key.
#[derive(Clone)]
pub struct Param {
    pub key: Cow<'static, str>,
    pub effect: Effect,
    pub accepts: Domain,
    /// Whether the key has any effect on a run with these settings.
    pub matters: fn(&Settings) -> bool,
    pub help: &'static str,
    /// For a key that takes both numbers and words, the number that a word stands for.
    pub word_value: Option<fn(&WordContext) -> f64>,
}

/// When a new value takes effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// At the next step.
    Live,
    /// At once: it changes what is reported, not how a search goes.
    Report,
    /// Only when the search begins again.
    Restart,
}

impl Param {
    pub(super) const fn word_means(mut self, value: fn(&WordContext) -> f64) -> Self {
        self.word_value = Some(value);
        self
    }

    /// Whether `key` describes a synthetic model, and so means nothing for a file.
    pub fn is_model_key(key: &str) -> bool {
        key.strip_prefix("data.").is_some_and(|name| SyntheticSettings::KEYS.contains(&name))
    }

    /// Whether the key belongs to a method, so that a variant can override it.
    pub fn is_method_key(&self) -> bool {
        self.key
            .split_once('.')
            .is_some_and(|(table, _)| !["data", "export", "figure"].contains(&table))
    }

    /// Parses what a person typed for this key. The value is checked when it is set.
    pub fn read(&self, text: &str) -> Value {
        self.accepts.parse(text)
    }
}

/// Splits `variant.NAME.KEY` into `NAME` and `KEY`.
pub fn split_variant(key: &str) -> Option<(&str, &str)> {
    key.strip_prefix("variant.")?.split_once('.')
}
