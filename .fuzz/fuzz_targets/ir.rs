//! The summary of an IR module keeps to its limits, and any function in it translates or says why not.
#![no_main]

use wavecheck::Checker;
use wavecheck::isa::ir::{Definition, IrModule};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let module = IrModule::parse(text);
    let mut parameters = module.functions.iter().flat_map(|function| &function.parameters);
    assert!(parameters.all(|parameter| parameter.leaves.len() <= IrModule::MAX_LEAVES));
    assert!(wavecheck::llc::defined_functions(text).all(|name| text.contains(name)));
    for definition in Definition::all_in(text, &module) {
        match Checker::new("gfx900".parse().unwrap()).translate(&definition, &module, None) {
            Ok(translation) => assert!(translation.function.is_translated()),
            Err(why) => assert!(why.line <= text.lines().count()),
        }
    }
});
