//! Running float operations on both halves of a dword. Undefined bits spread as through other float operations.

use super::registers::RegisterFile;
use crate::machine::lanes::{Lanes, SideWords, all_if, side_words};
use crate::machine::simd::Host;
use crate::micro::Op;
use crate::primitive::{FloatCodec, Format, Half, PackedFloat, both_halves};

impl RegisterFile {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn packed_float(&mut self, host: impl Host, primitive: impl Fn() -> PackedFloat, op: &Op) {
        let (float, [a, _, b, _, c, ..]) = (primitive(), op.src);
        let values = Lanes::from_sides(
            #[inline(always)]
            |side| {
                let operands = [self.vector(a).side(side), self.vector(b).side(side), self.vector(c).side(side)];
                let converted_by_host = host.map_packed_halves(
                    operands,
                    #[inline(always)]
                    |a, b, c| float.eval(a, b, c),
                );
                converted_by_host.unwrap_or_else(|| portably(float, operands))
            },
        );
        if self.tracked {
            let mut undefined = Lanes::from_fn(|lane| nan_halves(values.0[lane]) & NAN_FREEDOM);
            for slot in [a, b, c] {
                if !self.tainted(slot).is_empty() {
                    let (own, unknown) = (self.lanes(slot), self.undefined(slot).0);
                    let spread = |lane: usize| {
                        let doubtful = nonzero_halves(unknown[lane]) & !nan_halves(own[lane] & !unknown[lane]);
                        let is_no_zero = nonzero_halves((own[lane] | unknown[lane]) & !SIGNS);
                        doubtful & (is_no_zero | zero_or_infinite_halves(values.0[lane]) & SIGNS)
                    };
                    undefined = Lanes::from_fn(|lane| undefined.0[lane] | spread(lane));
                }
            }
            self.put_undefined(host, op, 0, &undefined);
        }
        self.put(host, op, 0, &values);
    }
}

#[inline(always)]
fn portably(float: PackedFloat, operands: [&SideWords; 3]) -> SideWords {
    side_words(|lane| {
        both_halves(|shift| {
            let [a, b, c] = operands.map(|operand| Half::read(operand[lane] >> shift));
            Half::write(float.eval(a, b, c))
        })
    })
}

const EACH_HALF: u32 = 0x1_0001;
const NAN_FREEDOM: u32 = Format::Half.nan_freedom() as u32 * EACH_HALF;
const SIGNS: u32 = Format::Half.sign() as u32 * EACH_HALF;
const INFINITIES: u32 = Format::Half.infinity() as u32 * EACH_HALF;
const QUIET_NAN: u32 = Format::Half.quiet_nan() as u32 * EACH_HALF;

/// All ones in each half that is not zero.
#[inline(always)]
fn nonzero_halves(word: u32) -> u32 {
    both_halves(|shift| all_if((word >> shift) & 0xffff != 0))
}

/// All ones in each half that is a quiet NaN.
#[inline(always)]
fn nan_halves(word: u32) -> u32 {
    !nonzero_halves(!word & QUIET_NAN)
}

#[inline(always)]
fn zero_or_infinite_halves(word: u32) -> u32 {
    !(nonzero_halves(word & !SIGNS) & nonzero_halves(word & !SIGNS ^ INFINITIES))
}
