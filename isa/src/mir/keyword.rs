//! The spellings of flags, shared by the reader and the printer.

use super::{Flags, RegFlags};

/// In the order that llc prints them.
pub(super) const INSTRUCTION_FLAGS: [(&str, Flags); 21] = [
    ("frame-setup", Flags::FRAME_SETUP),
    ("frame-destroy", Flags::FRAME_DESTROY),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::AFN),
    ("reassoc", Flags::REASSOC),
    ("nuw", Flags::NUW),
    ("nsw", Flags::NSW),
    ("exact", Flags::EXACT),
    ("nofpexcept", Flags::NOFPEXCEPT),
    ("nomerge", Flags::NOMERGE),
    ("unpredictable", Flags::UNPREDICTABLE),
    ("noconvergent", Flags::NOCONVERGENT),
    ("nneg", Flags::NNEG),
    ("disjoint", Flags::DISJOINT),
    ("nusw", Flags::NUSW),
    ("samesign", Flags::SAMESIGN),
    ("inbounds", Flags::INBOUNDS),
];

/// In the order that llc prints them. A spelling of two flags comes before those of one.
pub(super) const REGISTER_FLAGS: [(&str, RegFlags); 10] = [
    ("implicit-def", RegFlags::IMPLICIT.union(RegFlags::DEF)),
    ("implicit", RegFlags::IMPLICIT),
    ("def", RegFlags::DEF),
    ("internal", RegFlags::INTERNAL),
    ("dead", RegFlags::DEAD),
    ("killed", RegFlags::KILLED),
    ("undef", RegFlags::UNDEF),
    ("early-clobber", RegFlags::EARLY_CLOBBER),
    ("renamable", RegFlags::RENAMABLE),
    ("debug-use", RegFlags::DEBUG_USE),
];

pub(super) fn look_up<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(spelling, _)| *spelling == word).map(|&(_, flag)| flag)
}
