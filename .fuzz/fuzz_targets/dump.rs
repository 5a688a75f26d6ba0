//! The reader of llc's dumps gives functions that can be printed, or errors on a line of the text.
#![no_main]

use wavecheck::isa::mir::{DumpBody, Module, read_dump};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for entry in read_dump(text) {
        match entry.body {
            DumpBody::Machine(function) => assert!(Module::new(None, vec![function]).to_string().contains("name:")),
            DumpBody::Unreadable(error) => assert!(error.line() <= text.split('\n').count()),
            DumpBody::Unchanged | DumpBody::Other => {}
        }
    }
});
