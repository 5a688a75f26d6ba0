//! The registers that are part of an address or of a buffer descriptor.

use fastrand::Rng;
use wavecheck_isa::BufferRules;
use wavecheck_sim::{LANES, Role};

use super::trial::Trial;
use super::usage::{ADDRESSES, PLACES};
use super::values::{chance, pick, spread};

/// How many different values the lanes may have.
const FEW: &[usize] = &[1, 2, 2, 4];
/// Keeps an address of 32 bits near the start of its space.
const SHORT_ADDRESS_MASK: u32 = 0x3fff;

/// `count` is 1 for a register that is the same in all lanes.
pub(super) fn place(trial: &mut Trial, role: Role, count: usize, rules: BufferRules) -> [u32; LANES] {
    if trial.is_huddled && !role.intersects(PLACES.difference(ADDRESSES)) {
        return huddled_address(trial, role);
    }
    let Trial { align, stride, records, record_stride, bases, .. } = *trial;
    let rng = &mut trial.rng;
    let base = if chance(rng, 70) { bases[0] } else { bases[1] };
    let (low, high) = (base as u32, (base >> 32) as u32);
    let stepped = |rng: &mut Rng, first: u32, step: u32| match rng.u32(..10) {
        0 => [first; LANES],
        1 | 2 => spread(rng, count, FEW, |rng| first.wrapping_add(step * rng.u32(..64))),
        _ => std::array::from_fn(|lane| first.wrapping_add(step * lane as u32)),
    };
    let nearby = if rng.bool() { 0 } else { align * rng.u32(..4) };
    if role.contains(Role::BUFFER_STRIDE) {
        let swizzle_bit = if rules == BufferRules::Gfx11 { 30 } else { 31 };
        let swizzle = u32::from(record_stride != 0 && chance(rng, 15)) << swizzle_bit;
        spread(rng, count, FEW, |rng| (high + rng.u32(..2)) | record_stride << 16 | swizzle)
    } else if role.contains(Role::BUFFER_RECORDS) {
        spread(rng, count, FEW, |rng| {
            if count > 1 && chance(rng, 30) { pick(rng, &[0, 16]) } else { records - 16 * rng.u32(..3) }
        })
    } else if role.contains(Role::BUFFER_FORMAT) {
        spread(rng, count, FEW, |rng| descriptor_format(rng, rules))
    } else if role.contains(Role::BUFFER_INDEX) {
        let first = pick(rng, &[0, 0, 1, 7, records.wrapping_sub(32)]);
        stepped(rng, first, 1)
    } else if role.contains(Role::BUFFER_OFFSET) {
        let first = match rng.u32(..12) {
            0 => records.wrapping_sub(128),
            1 => pick(rng, &[16u32, 256, 1024]).wrapping_neg(),
            _ => 16 * rng.u32(..8),
        };
        stepped(rng, first + nearby % 16, stride.clamp(4, 64))
    } else if role.contains(Role::SHORT_ADDRESS) {
        stepped(rng, (low & SHORT_ADDRESS_MASK) + nearby, stride.min(256))
    } else if role.contains(Role::ADDRESS_LOW) {
        stepped(rng, low.wrapping_add(nearby), stride)
    } else {
        spread(rng, count, &[1, 1, 1, 1, 2], |rng| high + u32::from(chance(rng, 15)))
    }
}

fn huddled_address(trial: &mut Trial, role: Role) -> [u32; LANES] {
    let (base, stride) = (trial.bases[0], trial.stride.max(128));
    let first = (base as u32).wrapping_add(trial.align * trial.rng.u32(..4));
    let lanes = |first: u32| std::array::from_fn(|lane| first.wrapping_add(stride * lane as u32));
    if role.contains(Role::SHORT_ADDRESS) {
        lanes(first & SHORT_ADDRESS_MASK)
    } else if role.contains(Role::ADDRESS_LOW) {
        lanes(first)
    } else {
        [(base >> 32) as u32; LANES]
    }
}

/// The last dword of a descriptor, with a valid format and mostly the identity for `dst_sel`.
fn descriptor_format(rng: &mut Rng, rules: BufferRules) -> u32 {
    const FLOAT: u32 = 7;
    let selector =
        |rng: &mut Rng, component: u32| if chance(rng, 80) { 4 + component } else { pick(rng, &[0, 1, 4, 5, 6, 7]) };
    let selectors: u32 = (0..4).map(|component| selector(rng, component) << (3 * component)).sum();
    if matches!(rules, BufferRules::Gfx10 | BufferRules::Gfx11) {
        let range_check = pick(rng, &[0, 1, 1, 2, 3, 3, 3, 3]);
        let (format, index_stride) = (rng.u32(1..64), rng.u32(..4));
        return selectors | format << 12 | index_stride << 21 | range_check << 28;
    }
    let data_format = rng.u32(1..15);
    let may_be_float = matches!(data_format, 2 | 4 | 5 | 11..);
    let number_format = if may_be_float && rng.bool() { FLOAT } else { rng.u32(..6) };
    let (element_size, index_stride) = (1, rng.u32(..4));
    selectors | number_format << 12 | data_format << 15 | element_size << 19 | index_stride << 21
}
