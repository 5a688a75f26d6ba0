//! The parts of names that FLAT, MUBUF and SMEM share.

use super::access::AtomicOp::{self, *};
use super::access::{Atomic, Transfer};
use crate::opcode::rows::Half::{High, Low};
use crate::target::Features;

pub(super) const LOADS: [(&str, Transfer); 14] = [
    ("UBYTE", Transfer::of(1)),
    ("SBYTE", Transfer::of(1).signed()),
    ("USHORT", Transfer::of(2)),
    ("SSHORT", Transfer::of(2).signed()),
    ("UBYTE_D16", Transfer::of(1).in_half(Low)),
    ("UBYTE_D16_HI", Transfer::of(1).in_half(High)),
    ("SBYTE_D16", Transfer::of(1).signed().in_half(Low)),
    ("SBYTE_D16_HI", Transfer::of(1).signed().in_half(High)),
    ("SHORT_D16", Transfer::of(2).in_half(Low)),
    ("SHORT_D16_HI", Transfer::of(2).in_half(High)),
    ("DWORD", Transfer::of(4)),
    ("DWORDX2", Transfer::of(8)),
    ("DWORDX3", Transfer::of(12)),
    ("DWORDX4", Transfer::of(16)),
];

pub(super) const STORES: [(&str, Transfer); 8] = [
    ("BYTE", Transfer::of(1)),
    ("BYTE_D16_HI", Transfer::of(1).in_half(High)),
    ("SHORT", Transfer::of(2)),
    ("SHORT_D16_HI", Transfer::of(2).in_half(High)),
    ("DWORD", Transfer::of(4)),
    ("DWORDX2", Transfer::of(8)),
    ("DWORDX3", Transfer::of(12)),
    ("DWORDX4", Transfer::of(16)),
];

/// Those that can go to a register of 16 bits, whose opcodes end in `_t16`.
pub(super) const HALF_LOADS: [(&str, Transfer); 3] =
    [("UBYTE_D16", Transfer::of(1)), ("SBYTE_D16", Transfer::of(1).signed()), ("SHORT_D16", Transfer::of(2))];

pub(super) const HALF_STORES: [(&str, Transfer); 2] = [("BYTE", Transfer::of(1)), ("SHORT", Transfer::of(2))];

pub(super) const LDS_LOADS: [(&str, Transfer, Features); 7] = [
    ("UBYTE", Transfer::of(1), Features::BEFORE_GFX11),
    ("SBYTE", Transfer::of(1).signed(), Features::BEFORE_GFX11),
    ("USHORT", Transfer::of(2), Features::BEFORE_GFX11),
    ("SSHORT", Transfer::of(2).signed(), Features::BEFORE_GFX11),
    ("DWORD", Transfer::of(4), Features::BEFORE_GFX11),
    ("DWORDX3", Transfer::of(12), Features::GFX950_OPCODES),
    ("DWORDX4", Transfer::of(16), Features::GFX950_OPCODES),
];

pub(super) const INTEGER_ATOMICS: [(&str, AtomicOp); 13] = [
    ("SWAP", Swap),
    ("CMPSWAP", CompareSwap),
    ("ADD", Add),
    ("SUB", Sub),
    ("SMIN", SignedMin),
    ("SMAX", SignedMax),
    ("UMIN", UnsignedMin),
    ("UMAX", UnsignedMax),
    ("AND", And),
    ("OR", Or),
    ("XOR", Xor),
    ("INC", Increment),
    ("DEC", Decrement),
];

const FLOAT_ATOMICS: [(&str, AtomicOp); 3] = [("FCMPSWAP", FloatCompareSwap), ("FMIN", FloatMin), ("FMAX", FloatMax)];

const TYPED_ATOMICS: [(&str, Atomic); 9] = [
    ("ADD_F32", Atomic { op: FloatAdd, bits: 32 }),
    ("ADD_F64", Atomic { op: FloatAdd, bits: 64 }),
    ("MIN_F64", Atomic { op: FloatMin, bits: 64 }),
    ("MAX_F64", Atomic { op: FloatMax, bits: 64 }),
    ("PK_ADD_F16", Atomic { op: PackedHalfAdd, bits: 32 }),
    ("PK_ADD_BF16", Atomic { op: PackedBf16Add, bits: 32 }),
    ("CSUB", Atomic { op: SubSaturating, bits: 32 }),
    ("CSUB_U32", Atomic { op: SubSaturating, bits: 32 }),
    ("COND_SUB_U32", Atomic { op: SubIfFits, bits: 32 }),
];

/// The suffix of an atomic that gives the old value, and its number of results.
pub(super) const RETURNING: [(&str, usize); 2] = [("", 0), ("_RTN", 1)];

pub(super) fn in_both_widths(atomics: &[(&str, AtomicOp)]) -> Vec<(String, Atomic)> {
    let widths = |&(name, op): &(&str, AtomicOp)| {
        [(name.to_owned(), Atomic { op, bits: 32 }), (format!("{name}_X2"), Atomic { op, bits: 64 })]
    };
    atomics.iter().flat_map(widths).collect()
}

/// Those of FLAT and MUBUF.
pub(super) fn vector_atomics() -> Vec<(String, Atomic)> {
    let typed = TYPED_ATOMICS.map(|(name, atomic)| (name.to_owned(), atomic));
    [in_both_widths(&INTEGER_ATOMICS), in_both_widths(&FLOAT_ATOMICS), typed.into()].concat()
}

pub(super) fn needed_for(transfer: Transfer) -> Features {
    if transfer.half.is_some() { Features::GFX9_OPCODES } else { Features::empty() }
}
