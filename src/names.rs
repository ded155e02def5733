//! The names under which plain enums are stored and shown. They come from each enum's serde
//! attributes, so a name is written in one place.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

/// The name of a variant that has no fields.
pub fn name_of(variant: impl Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(name)) => name,
        _ => unreachable!("a variant with no fields is stored as its name"),
    }
}

/// The variant of this name, if there is one.
pub fn from_name<T: DeserializeOwned>(name: &str) -> Option<T> {
    T::deserialize(StrDeserializer::<Error>::new(name)).ok()
}
