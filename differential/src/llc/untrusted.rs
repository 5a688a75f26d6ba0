//! Which flags a file may pass to llc.
//!
//! A flag must be on a list of those that steer code generation, and neither its name nor its value can spell a path.
//! So nothing loads a plugin or a response file, and whatever llc might write lands in its temporary folder.

use super::flags::{START_AND_STOP, split};

/// Flags that only check, report or format. They cost time, and some exist only in a build with assertions.
const IDLE: &[&str] = &["o", "filetype", "simplify-mir", "stats", "time-passes", "asm-verbose", "show-mc-encoding"];
const IDLE_PREFIXES: &[&str] = &["verify-", "debug", "pass-remarks", "print-"];

const ALLOWED: &[&str] = &[
    "O",
    "O0",
    "O1",
    "O2",
    "O3",
    "march",
    "mattr",
    "mcpu",
    "mtriple",
    "run-pass",
    "passes",
    "fp-contract",
    "regalloc",
    "sgpr-regalloc",
    "vgpr-regalloc",
    "wwm-regalloc",
    "stress-regalloc",
    "optimize-regalloc",
    "early-live-intervals",
    "no-stack-slot-sharing",
    "allow-ginsert-as-artifact",
    "new-reg-bank-select",
    "frame-pointer",
    "relocation-model",
    "code-model",
    "fast-isel",
    "join-liveintervals",
    "join-globalcopies",
    "join-splitedges",
    "split-spill-mode",
    "post-RA-scheduler",
    "pre-RA-sched",
    "sink-insts-to-avoid-spills",
    "stress-early-ifcvt",
    "trap-unreachable",
    "amdgcn-skip-cache-invalidations",
];
const ALLOWED_PREFIXES: &[&str] = &[
    "amdgpu",
    "amdhsa-",
    "enable-",
    "disable-",
    "global-isel",
    "regbankselect-",
    "misched",
    "denormal-fp-math",
    "combiner-",
    "greedy-",
    "machine-sink-",
    "phi-elim-",
    "tail-dup-",
    "tail-merge-",
    "twoaddr-",
    "structurizecfg-",
];

/// Words in the names of flags and passes that write files or start viewers. Some take the path from the module.
const WRITERS: &[&str] =
    &["dot", "dotcfg", "view", "print", "dump", "dir", "file", "path", "log", "output", "export", "gcov", "plugin"];

pub(super) enum Trust {
    Allowed,
    Idle,
    Refused,
}

pub(super) fn trust(word: &str) -> Trust {
    let (name, _) = split(word);
    let is_in = |names: &[&str], prefixes: &[&str]| {
        names.contains(&name) || prefixes.iter().any(|prefix| name.starts_with(prefix))
    };
    let is_plain = !word.contains("..")
        && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-+,.<>()=;:".contains(letter));
    let writes = word.split(|letter: char| !letter.is_ascii_alphanumeric()).any(|part| WRITERS.contains(&part));
    if is_in(IDLE, IDLE_PREFIXES) {
        Trust::Idle
    } else if (is_in(ALLOWED, ALLOWED_PREFIXES) || START_AND_STOP.contains(&name)) && is_plain && !writes {
        Trust::Allowed
    } else {
        Trust::Refused
    }
}
