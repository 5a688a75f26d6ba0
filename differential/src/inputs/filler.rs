//! What memory holds before anything writes to it.

use fastrand::Rng;
use wavecheck_sim::{Filler, Role};

use super::trial::Trial;
use super::usage::Usage;
use super::values::{Flavour, chance, pick};

pub(super) fn filler(trial: &mut Trial, usage: &Usage) -> Filler {
    match trial.tame {
        Some(bits) => tame(&mut trial.rng, usage, bits),
        None => varied(&mut trial.rng, usage),
    }
}

/// Floats of this width that are near 1.
fn tame(rng: &mut Rng, usage: &Usage, bits: u32) -> Filler {
    /// Whatever its width, a float with only these bits is below 1.
    const BELOW_ONE: u32 = 0x3bff_3bff;
    let mut filler = Filler::default();
    (filler.seed, filler.mask, filler.palette_share) = (rng.u64(..), BELOW_ONE, u8::MAX);
    // Roots and logarithms need some trials without a negative number.
    let signs: u64 = (1..=64 / bits).map(|float| 1 << (float * bits - 1)).sum();
    let kept = if chance(rng, 35) { !signs } else { u64::MAX };
    filler.palette = (0..64).map(|_| usage.values.draw(rng, Flavour::TameFloat(bits), 64) & kept).collect();
    filler
}

fn varied(rng: &mut Rng, usage: &Usage) -> Filler {
    const ALIGNED_POINTERS: u32 = 0x7f00;
    let mut filler = Filler::default();
    filler.seed = rng.u64(..);
    let flavour = match rng.choice(&usage.float_widths) {
        Some(&bits) if chance(rng, 70) => {
            pick(rng, &[Flavour::FloatEdge(bits), Flavour::ModestFloat(bits), Flavour::ModestFloat(bits)])
        }
        _ => Flavour::Mixed,
    };
    let dword_pair = |rng: &mut Rng| match flavour {
        Flavour::Mixed if chance(rng, 80) => {
            usage.values.draw(rng, flavour, 32) & u64::from(u32::MAX) | usage.values.draw(rng, flavour, 32) << 32
        }
        _ => usage.values.draw(rng, flavour, 64),
    };
    filler.palette = (0..if usage.accesses_memory { 48 } else { 8 }).map(|_| dword_pair(rng)).collect();
    let chases_pointers = usage.inputs.iter().any(|(_, role)| role.contains(Role::INDIRECT));
    (filler.mask, filler.palette_share) = match rng.u32(..if chases_pointers { 16 } else { 10 }) {
        0..3 => (u32::MAX, 0),
        3..5 => (u32::MAX, 128),
        5..7 => (u32::MAX, 255),
        7..9 => (pick(rng, &[0x7, 0x3f, 0xff]), 0),
        _ => (ALIGNED_POINTERS, 0),
    };
    filler
}
