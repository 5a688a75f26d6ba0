//! The classes of floats, as the bits that `G_IS_FPCLASS` tests.

use crate::ir::tokens::Tokens;

pub(super) const SIGNALLING_NAN: u32 = 1 << 0;
const QUIET_NAN: u32 = 1 << 1;
const NEGATIVE_INFINITY: u32 = 1 << 2;
const NEGATIVE_NORMAL: u32 = 1 << 3;
const NEGATIVE_DENORMAL: u32 = 1 << 4;
const NEGATIVE_ZERO: u32 = 1 << 5;
const POSITIVE_ZERO: u32 = 1 << 6;
const POSITIVE_DENORMAL: u32 = 1 << 7;
const POSITIVE_NORMAL: u32 = 1 << 8;
const POSITIVE_INFINITY: u32 = 1 << 9;

const NAN: u32 = SIGNALLING_NAN | QUIET_NAN;
const DENORMAL: u32 = NEGATIVE_DENORMAL | POSITIVE_DENORMAL;
pub(super) const INFINITY: u32 = NEGATIVE_INFINITY | POSITIVE_INFINITY;
pub(super) const NORMAL: u32 = NEGATIVE_NORMAL | POSITIVE_NORMAL;
pub(super) const ZERO: u32 = NEGATIVE_ZERO | POSITIVE_ZERO;

const NAMES: [(&str, u32); 16] = [
    ("all", NAN | INFINITY | NORMAL | DENORMAL | ZERO),
    ("nan", NAN),
    ("snan", SIGNALLING_NAN),
    ("qnan", QUIET_NAN),
    ("inf", INFINITY),
    ("ninf", NEGATIVE_INFINITY),
    ("pinf", POSITIVE_INFINITY),
    ("norm", NORMAL),
    ("nnorm", NEGATIVE_NORMAL),
    ("pnorm", POSITIVE_NORMAL),
    ("sub", DENORMAL),
    ("nsub", NEGATIVE_DENORMAL),
    ("psub", POSITIVE_DENORMAL),
    ("zero", ZERO),
    ("nzero", NEGATIVE_ZERO),
    ("pzero", POSITIVE_ZERO),
];

/// Those that the inside of `nofpclass(..)` lists.
pub(super) fn named_in(words: Tokens<'_>) -> u32 {
    NAMES.iter().filter(|(name, _)| words.has_word(name)).fold(0, |all, (_, bits)| all | bits)
}
