//! The arguments of a kernel.

use wavecheck_isa::AddressSpace;
use wavecheck_isa::ir::{IrFunction, Leaf, Parameter};

use super::trial::Trial;
use super::usage::Usage;
use super::values::{chance, pick};

/// Of one parameter. Any further ones are not drawn.
const MOST_LEAVES: usize = 256;
/// Each pointer has a region of its own, so large that no index of 32 bits leaves it.
const REGION_BITS: u32 = 37;

/// The bytes of each, with their offset in the kernarg segment. The first lies at `start`.
pub(super) fn arguments(trial: &mut Trial, usage: &Usage, kernel: &IrFunction, start: u64) -> Vec<(u64, Vec<u8>)> {
    let mut may_alias = Vec::new();
    let mut arguments = Vec::new();
    for (parameter, position) in kernel.parameters.iter().filter(|parameter| !parameter.is_hidden).zip(1..) {
        for leaf in parameter.leaves.iter().take(MOST_LEAVES) {
            let value = argument(trial, usage, parameter, leaf, position, &mut may_alias);
            let bytes = value.to_le_bytes().into_iter().take(leaf.ty.bits().div_ceil(8) as usize).collect();
            arguments.push((start + parameter.offset + leaf.offset, bytes));
        }
    }
    arguments
}

/// `may_alias` collects the addresses that a later pointer may have too.
fn argument(
    trial: &mut Trial,
    usage: &Usage,
    parameter: &Parameter,
    leaf: &Leaf,
    position: u64,
    may_alias: &mut Vec<u64>,
) -> u64 {
    let bits = leaf.ty.bits();
    let (flavour, rng) = (trial.flavour(bits.clamp(32, 64), leaf.is_float.then_some(bits)), &mut trial.rng);
    let least_align = parameter.pointee_align.unwrap_or(1).max(usage.align.into()).clamp(16, 1 << 16);
    let align = least_align.max(256);
    match leaf.ty.address_space() {
        Some(_) if bits == 32 => 0x4000 + position * 0x1000,
        Some(space) => {
            let shares = !parameter.noalias && space != AddressSpace::CONSTANT;
            // Some lie so close below 4 GiB that a small index carries.
            let low = match chance(rng, 25) {
                true => (1 << 32) - pick(rng, &[least_align, least_align, align]),
                false => rng.u64(..1 << 32) & !(align - 1),
            };
            let own = (position + leaf.offset % 64 * 16) << REGION_BITS | low;
            let address = if shares && !may_alias.is_empty() && chance(rng, 12) { pick(rng, may_alias) } else { own };
            if shares {
                may_alias.push(address);
            }
            address
        }
        None if bits == 1 => rng.u64(..2),
        // Most integers are sizes and counts, and a large one makes a loop run out of steps.
        None if !leaf.is_float && chance(rng, 65) => pick(rng, &[1, 2, 3, 5, 8, 16, 17, 33, 40, 64, 64, 100, 200]),
        None => usage.values.draw(rng, flavour, if bits > 32 { 64 } else { 32 }),
    }
}
