//! No RUN line hands llc a path, a response file or a plugin.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    for flags in wavecheck::llc::run_lines(text).into_iter().filter_map(|line| line.flags.ok()) {
        for word in flags.words() {
            assert!(word.starts_with('-') && !word.starts_with("-load") && !word.contains(['/', '\\']), "{word}");
        }
    }
});
