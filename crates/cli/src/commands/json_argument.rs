use std::str::FromStr;

use serde::de::DeserializeOwned;

/// A flag's value in JSON. `null` is an empty list, or no object.
#[derive(Clone)]
pub struct JsonArgument<T>(pub T);

impl<T: DeserializeOwned + Default> FromStr for JsonArgument<T> {
    type Err = serde_json::Error;

    fn from_str(text: &str) -> serde_json::Result<Self> {
        Ok(Self(serde_json::from_str::<Option<_>>(text)?.unwrap_or_default()))
    }
}
