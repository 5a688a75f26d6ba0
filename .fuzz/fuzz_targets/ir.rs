//! The summary of an IR module keeps to its limits.
#![no_main]

use wavecheck::isa::ir::IrModule;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let module = IrModule::parse(text);
    let mut parameters = module.functions.iter().flat_map(|function| &function.parameters);
    assert!(parameters.all(|parameter| parameter.leaves.len() <= IrModule::MAX_LEAVES));
    assert!(wavecheck::llc::defined_functions(text).all(|name| text.contains(name)));
});
