//! What each atomic operation leaves in memory.

use std::cmp::Ordering;

use half::bf16;
use wavecheck_isa::opcode::AtomicOp::{self, *};
use wavecheck_isa::valu::Kind;

use crate::primitive::{Eval, Format, Opaque};

/// A function of what memory held and of the operands. `None` for a width that no atomic has.
pub(crate) fn update(op: AtomicOp, bits: u32) -> Option<Opaque> {
    let function = match bits {
        8 if is_on_integers(op) => function::<8>(op),
        16 if is_on_integers(op) => function::<16>(op),
        32 => function::<32>(op),
        64 => function::<64>(op),
        _ => return None,
    };
    Some(Opaque { eval: Eval::Bits(function), sources: [Kind::Int(bits); 3], result: Kind::Int(bits) })
}

fn is_on_integers(op: AtomicOp) -> bool {
    !matches!(
        op,
        FloatCompareSwap | FloatAdd | FloatSub | FlushingFloatAdd | FloatMin | FloatMax | PackedBf16Add | PackedHalfAdd
    )
}

fn function<const BITS: u32>(op: AtomicOp) -> fn([u64; 3]) -> u64 {
    match op {
        Swap => |[_, a, _]| a,
        CompareSwap => |[old, a, b]| if old == b { a } else { old },
        FloatCompareSwap => |[old, a, b]| if real::<BITS>(old) == real::<BITS>(b) { a } else { old },
        Add => |[old, a, _]| old.wrapping_add(a),
        Sub => |[old, a, _]| old.wrapping_sub(a),
        ReverseSub => |[old, a, _]| a.wrapping_sub(old),
        SignedMin => |[old, a, _]| if rank::<BITS>(a) < rank::<BITS>(old) { a } else { old },
        SignedMax => |[old, a, _]| if rank::<BITS>(a) > rank::<BITS>(old) { a } else { old },
        UnsignedMin => |[old, a, _]| old.min(a),
        UnsignedMax => |[old, a, _]| old.max(a),
        And => |[old, a, _]| old & a,
        Nand => |[old, a, _]| !(old & a),
        Or => |[old, a, _]| old | a,
        Xor => |[old, a, _]| old ^ a,
        MaskOr => |[old, a, b]| old & !a | b,
        Increment => |[old, a, _]| if old >= a { 0 } else { old + 1 },
        Decrement => |[old, a, _]| if old == 0 || old > a { a } else { old - 1 },
        Wrap => |[old, a, b]| old.checked_sub(a).unwrap_or(old.wrapping_add(b)),
        FloatAdd => |[old, a, _]| rounded(format::<BITS>(), real::<BITS>(old) + real::<BITS>(a)),
        FloatSub => |[old, a, _]| rounded(format::<BITS>(), real::<BITS>(old) - real::<BITS>(a)),
        FlushingFloatAdd => |[old, a, _]| {
            flushed::<BITS>(rounded(
                format::<BITS>(),
                real::<BITS>(flushed::<BITS>(old)) + real::<BITS>(flushed::<BITS>(a)),
            ))
        },
        FloatMin => |[old, a, _]| extreme::<BITS>(old, a, Ordering::Less),
        FloatMax => |[old, a, _]| extreme::<BITS>(old, a, Ordering::Greater),
        SubIfFits => |[old, a, _]| old.checked_sub(a).unwrap_or(old),
        SubSaturating => |[old, a, _]| old.saturating_sub(a),
        PackedBf16Add => |[old, a, _]| {
            let half = |pair: u64, shift: u32| bf16::from_bits((pair >> shift) as u16);
            let sum = |shift| Some(half(old, shift) + half(a, shift)).filter(|sum| !sum.is_nan()).unwrap_or(bf16::NAN);
            u64::from(sum(0).to_bits()) | u64::from(sum(16).to_bits()) << 16
        },
        PackedHalfAdd => |[old, a, _]| {
            let sum = |shift: u32| {
                rounded(Format::Half, Format::Half.decode(old >> shift) + Format::Half.decode(a >> shift)) << shift
            };
            sum(0) | sum(16)
        },
    }
}

/// A number replaces a NaN, and -0 is below +0.
fn extreme<const BITS: u32>(old: u64, new: u64, wanted: Ordering) -> u64 {
    let (old_value, new_value) = (real::<BITS>(old), real::<BITS>(new));
    if !new_value.is_nan() && (old_value.is_nan() || new_value.total_cmp(&old_value) == wanted) { new } else { old }
}

fn flushed<const BITS: u32>(bits: u64) -> u64 {
    if bits & format::<BITS>().infinity() == 0 { bits & format::<BITS>().sign() } else { bits }
}

fn rank<const BITS: u32>(bits: u64) -> i64 {
    (bits << (64 - BITS)) as i64
}

fn format<const BITS: u32>() -> Format {
    if BITS == 32 { Format::Single } else { Format::Double }
}

fn real<const BITS: u32>(bits: u64) -> f64 {
    format::<BITS>().decode(bits)
}

/// Every NaN is the same one, as its payload is not tracked through an atomic.
fn rounded(format: Format, value: f64) -> u64 {
    format.encode(if value.is_nan() { f64::NAN } else { value })
}
