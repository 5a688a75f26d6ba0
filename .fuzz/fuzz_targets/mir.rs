//! Whatever is read prints as text that reads back, and prints the same again.
#![no_main]

use wavecheck::isa::mir::Module;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (module, _) = Module::read_leniently(text);
    if !module.functions.is_empty() {
        let printed = module.to_string();
        let reread: Module = printed.parse().unwrap_or_else(|error| panic!("{error} in\n{printed}"));
        assert_eq!(reread.to_string(), printed);
    }
});
