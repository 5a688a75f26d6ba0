//! The choices that the inputs of one trial share, so that pointers alias and offsets fit their buffers.
//!
//! The kinds of trial take turns by its number, so that even a few trials have one of each.

use fastrand::Rng;
use wavecheck_isa::Unit;

use super::usage::Usage;
use super::values::{Flavour, Values, pick};

/// Its multiples spread neighbouring numbers over all 64 bits.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

pub(super) struct Trial {
    pub rng: Rng,
    /// Every register is the same in all lanes, as uniform branches and scalar operands need.
    pub is_uniform: bool,
    /// The one dword of the buffer descriptors in vector registers that differs between lanes, if it is only one.
    /// A waterfall loop must tell descriptors apart by any of them.
    pub lone_word: Option<Unit>,
    /// All pointers of a lane lie within a few bytes, and far from those of other lanes. Accesses at different offsets
    /// then overlap, and do not race.
    pub is_huddled: bool,
    /// Roles are followed.
    pub is_guided: bool,
    /// Every float is near 1, so that a long computation ends in a number. With the width of those in memory.
    pub tame: Option<u32>,
    /// Of addresses.
    pub align: u32,
    /// In bytes, from the address of one lane to that of the next.
    pub stride: u32,
    /// Every pointer lies near one of these.
    pub bases: [u64; 2],
    /// About how many records a buffer has.
    pub records: u32,
    pub record_stride: u32,
}

impl Trial {
    pub fn new(usage: &Usage, seed: u64, number: u32) -> Self {
        let mut rng = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ u64::from(number).wrapping_mul(GOLDEN_RATIO));
        let is_huddled = number % 8 == 4;
        let align = usage.align.max(pick(&mut rng, if is_huddled { &[1, 4, 4] } else { &[1, 1, 4, 4, 16, 64] }));
        // An odd constant offset needs a pointer that is misaligned to match.
        let skew = if number % 8 == 5 {
            usage.values.draw(&mut rng, Flavour::Constant, 32).wrapping_neg() as u32 % align
        } else {
            0
        };
        let span = usage.span.max(align);
        let bases = [(); 2].map(|()| aligned_address(&mut rng, align) | u64::from(skew));
        let words = &usage.descriptor_words;
        Self {
            lone_word: (number % 2 == 1 && !words.is_empty())
                .then(|| words[(number / 2 + number / 8) as usize % words.len()]),
            is_uniform: number % 4 == 2,
            is_huddled,
            is_guided: number % 8 != 7,
            tame: rng.choice(&usage.float_widths).copied().filter(|_| number.is_multiple_of(3)),
            align,
            stride: pick(&mut rng, &[span, span, span, 4 * span, span.max(64), align]),
            bases,
            records: pick(&mut rng, &[256, 4096, 0x4000, 0x1_0000, 0x10_0000, 0x10_0000, 0xffff_fff0]),
            record_stride: pick(&mut rng, &[0, 0, 0, 0, 4, 16, 32, 64]),
            rng,
        }
    }

    /// As [`Values::flavour`], unless floats are to be tame.
    pub fn flavour(&mut self, bits: u32, float: Option<u32>) -> Flavour {
        match float {
            Some(width) if self.tame.is_some() => Flavour::TameFloat(width),
            _ => Values::flavour(&mut self.rng, bits, float),
        }
    }
}

/// Its low dword is often near either end, where an offset carries or borrows.
fn aligned_address(rng: &mut Rng, align: u32) -> u64 {
    let low = match rng.u32(..8) {
        0 => (align * rng.u32(1..64)).wrapping_neg(),
        1..4 => rng.u32(..0x1000),
        _ => rng.u32(..),
    };
    let high = if rng.bool() { rng.u32(..0x7fff) } else { rng.u32(..2) };
    u64::from(high) << 32 | u64::from(low & !(align - 1))
}
