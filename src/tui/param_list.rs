//! The parameters that are listed for the selected method, with their keys and values.

use std::collections::BTreeSet;

use toml::Value;

use super::state::State;
use crate::methods::typed::constants_in;
use crate::preset::{PARAMS, Param, Settings};

impl State {
    /// The parameters that bear on the selected method.
    pub fn params(&self) -> Vec<Param> {
        let alone = Settings { methods: vec![self.focus.method.clone()], ..(*self.wanted).clone() };
        let mut params: Vec<_> =
            PARAMS.iter().filter(|param| (param.matters)(&alone)).cloned().collect();
        // The constants of the two formulas are listed after the second formula.
        if let Some(psi) = params.iter().position(|param| param.key == "ascent.psi")
            && let Ok((_, settings)) = alone.method(&self.focus.method)
        {
            let mut constants = BTreeSet::new();
            for formula in [&settings.ascent.phi, &settings.ascent.psi] {
                constants.extend(constants_in(formula).unwrap_or_default());
            }
            params.splice(psi + 1..psi + 1, constants.iter().map(|name| Param::constant(name)));
        }
        params
    }

    pub fn selected_param(&self) -> Param {
        let params = self.params();
        params
            .iter()
            .find(|param| param.key == self.param)
            .or(params.first())
            .unwrap_or(&PARAMS[0])
            .clone()
    }

    /// The key that `param` edits: a variant's own while one is selected, else the shared one.
    pub fn key_of(&self, param: &Param) -> String {
        if self.wanted.variant.contains_key(&self.focus.method) && param.is_method_key() {
            format!("variant.{}.{}", self.focus.method, param.key)
        } else {
            param.key.to_string()
        }
    }

    /// The value of `param` for the selected method, among the flattened settings `values`.
    pub fn value_of(&self, param: &Param, values: &toml::Table) -> Value {
        values.get(&self.key_of(param)).or(values.get(&*param.key)).cloned().unwrap_or("".into())
    }
}
