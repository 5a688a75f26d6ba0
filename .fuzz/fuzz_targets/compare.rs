//! Whatever is read can be lowered, run and given to the built-in passes, and no function differs from itself.
#![no_main]

use wavecheck::isa::ir::IrModule;
use wavecheck::isa::mir::Module;
use wavecheck::pass::builtin;
use wavecheck::{Checker, Verdict};

const CPUS: [&str; 4] = ["tahiti", "fiji", "gfx900", "gfx90a"];
const EDGES: [i64; 14] = [0, 1, -1, 3, 7, 31, 32, 33, 64, 255, 65535, 0xffff_ffff, i64::MIN, i64::MAX];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (module, _) = Module::read_leniently(text);
    let ir = module.ir.as_deref().map(IrModule::parse).unwrap_or_default();
    let mut checker = Checker::new(CPUS[text.len() % CPUS.len()].parse().unwrap());
    checker.trials = Some(2);
    for function in &module.functions {
        let verdict = checker.compare(function, function, &ir, &module.functions).verdict;
        assert!(!matches!(verdict, Verdict::Mismatch(_)), "{verdict:?}");
    }
    for pass in builtin::NAMES.iter().filter_map(|name| builtin::by_name(name)) {
        assert_eq!(checker.check_pass(pass.as_ref(), &module).len(), module.functions.len());
    }
});

// Changed bytes rarely parse, so most mutations put one word in the place of another of its kind.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    match str::from_utf8(&data[..size]).ok().and_then(|text| replace_word(text, &mut random)) {
        Some(text) if text.len() <= max_size && random.u8(..4) > 0 => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});

fn replace_word(text: &str, random: &mut fastrand::Rng) -> Option<String> {
    let words: Vec<_> = text.split([' ', '\n', ',', '(', ')', ':', '<', '>']).filter(|word| !word.is_empty()).collect();
    let old = *random.choice(&words)?;
    let new = match old.as_bytes() {
        [b'-' | b'0'..=b'9', ..] => random.choice(EDGES)?.to_string(),
        [kind @ (b's' | b'p'), b'0'..=b'9', ..] => format!("{}{}", char::from(*kind), random.choice(EDGES)?),
        [b'A'..=b'Z', ..] => random.choice(wavecheck::sim::opcodes())?.name().to_owned(),
        [b'%' | b'$', ..] => {
            random.choice(words.iter().filter(|word| word.starts_with(['%', '$'])).collect::<Vec<_>>())?.to_string()
        }
        _ => random.choice(&words)?.to_string(),
    };
    let start = old.as_ptr().addr() - text.as_ptr().addr();
    Some([&text[..start], &new, &text[start + old.len()..]].concat())
}
