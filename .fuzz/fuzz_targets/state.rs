//! A state that is read survives being saved.
#![no_main]

use wavecheck::State;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(state) = State::from_json(text) {
        assert_eq!(State::from_json(&state.to_json().to_string()).unwrap(), state);
    }
});
