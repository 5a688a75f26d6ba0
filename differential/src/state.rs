//! One input.

#[derive(Clone, Debug, Default)]
pub struct State;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StateError(String);

impl State {
    pub fn from_json(text: &str) -> Result<Self, StateError> {
        serde_json::from_str::<serde_json::Value>(text).map(|_| Self).map_err(|error| StateError(error.to_string()))
    }

    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!({})
    }
}
