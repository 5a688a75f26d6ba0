//! Differences between floats that do not count: between NaNs, and within the error of approximate operations.
//!
//! Registers and memory have no types, so each rule is tried on every field of 16, 32 or 64 bits around a difference.

use rustc_hash::FxHashMap;
use wavecheck_sim::{Dwords, LANES, Observed, Program};

use super::pairing::{Paired, Site};
use super::sync_points::is_private;
use crate::difference::{DwordPair, RegisterDifference, RegisterName};

#[derive(Clone, Copy, PartialEq, Eq)]
struct Byte {
    value: u8,
    undefined: u8,
}

/// Consecutive ones.
type Bytes = Vec<Byte>;

/// What is known of the floats in a comparison's results.
pub(super) struct Floats {
    widths: Vec<u32>,
    /// A result may move in steps that leave its lower half alone, and still be one float.
    has_coarse_errors: bool,
}

impl Floats {
    pub fn of(programs: [&Program; 2]) -> Self {
        let is_computed = |&bits: &u32| programs.iter().any(|program| program.float_widths().any(|own| own == bits));
        let widths = [16, 32, 64].into_iter().filter(is_computed).collect();
        Self { widths, has_coarse_errors: programs[0].widens_an_approximation() }
    }
}

/// One lane of an operand, or one page, in which the versions differ.
pub(super) struct Dispute {
    pub site: Site,
    /// `None` for a page, whose dwords follow one another.
    pub lane: Option<usize>,
    /// Each version's plain run, then those of its nudged runs that gave something new.
    samples: [Vec<Bytes>; 2],
    /// The positions of the bytes that differ with no excuse yet.
    pub open: Vec<usize>,
}

fn bytes(dwords: &[&Dwords], lane: Option<usize>, width_mask: impl Fn(usize) -> u32) -> Bytes {
    let cells: Vec<_> = match lane {
        Some(lane) => dwords
            .iter()
            .enumerate()
            .map(|(index, dword)| (dword.values[lane], dword.undefined[lane] | !width_mask(index)))
            .collect(),
        None => (0..LANES).map(|index| (dwords[0].values[index], dwords[0].undefined[index])).collect(),
    };
    cells
        .into_iter()
        .flat_map(|(value, undefined)| value.to_le_bytes().into_iter().zip(undefined.to_le_bytes()))
        .map(|(value, undefined)| Byte { value, undefined })
        .collect()
}

/// A float of `size` bytes.
#[derive(Clone, Copy)]
struct Field {
    value: u64,
    undefined: u64,
    size: usize,
}

impl Field {
    fn at(bytes: &Bytes, offset: usize, size: usize) -> Option<Self> {
        let join = |(value, undefined): (u64, u64), byte: &Byte| {
            (value << 8 | u64::from(byte.value), undefined << 8 | u64::from(byte.undefined))
        };
        let (value, undefined) = bytes.get(offset..offset + size)?.iter().rev().fold((0, 0), join);
        Some(Self { value, undefined, size })
    }

    fn sign(self) -> u64 {
        1 << (8 * self.size - 1)
    }

    fn quiet_bit(self) -> u64 {
        match self.size {
            2 => 1 << 9,
            4 => 1 << 22,
            _ => 1 << 51,
        }
    }

    fn is_nan(self) -> bool {
        self.value & (self.sign() - 1) > self.sign() - 2 * self.quiet_bit()
    }

    /// Whether its undefined bits are those that arithmetic leaves in a NaN.
    fn is_any_nan(self) -> bool {
        let (payload, magnitude) = (self.quiet_bit() - 1, self.sign() - 1);
        self.undefined & magnitude == payload && (self.value | payload) & magnitude == magnitude
    }

    fn matches_as_nan(self, other: Self) -> bool {
        self.is_any_nan() && other.is_nan() || other.is_any_nan() && self.is_nan()
    }

    /// Its lower half may be undefined, as that of a pair of bfloats is where one overflows.
    fn has_known_size(self) -> bool {
        (self.undefined & !self.sign()) >> (4 * self.size) == 0
    }

    /// Its place in the order of the floats.
    fn rank(self) -> i128 {
        let magnitude = i128::from(self.value & (self.sign() - 1));
        if self.value & self.sign() == 0 { magnitude } else { -magnitude }
    }
}

/// Whether a dword and its undefined bits are those of a defined value, or of a NaN that arithmetic made. The low dword
/// of a double is all payload, so the dword `above` it tells.
pub(crate) fn is_known((value, undefined): (u32, u32), above: Option<(u32, u32)>) -> bool {
    let field =
        |shift: u32, size| Field { value: u64::from(value >> shift), undefined: u64::from(undefined >> shift), size };
    let half_is_known = |shift| (undefined >> shift) as u16 == 0 || field(shift, 2).is_any_nan();
    let tops_double = |(value, undefined): (u32, u32)| {
        let undefined = u64::from(undefined) << 32 | u64::from(u32::MAX);
        Field { value: u64::from(value) << 32, undefined, size: 8 }.is_any_nan()
    };
    half_is_known(0) && half_is_known(16)
        || field(0, 4).is_any_nan()
        || tops_double((value, undefined))
        || above.is_some_and(tops_double)
}

impl Dispute {
    pub fn in_register(&self, operand: Observed<'_>, dword: usize) -> RegisterDifference {
        RegisterDifference {
            register: RegisterName::of(operand),
            dword: (operand.dwords().len() > 1).then_some(dword),
            lane: self.lane.filter(|_| operand.varies()),
            values: self.first_values(),
        }
    }

    /// The first dword that differs.
    pub fn first_values(&self) -> DwordPair {
        let [(before, ignored), (after, undefined)] = self.dwords(self.open[0] / 4);
        DwordPair { before: before & !ignored, after: after & !ignored, undefined_after: undefined & !ignored }
    }

    pub fn all_in(paired: &Paired<'_>) -> Vec<Self> {
        let differing = paired.differing_lanes();
        let lanes: Vec<_> = match paired.site {
            _ if differing.is_empty() => return Vec::new(),
            Site::Page(address) if !is_private(address) => vec![None],
            _ => differing.iter().map(Some).collect(),
        };
        lanes.into_iter().map(|lane| Self::new(paired, lane)).filter(|dispute| !dispute.open.is_empty()).collect()
    }

    /// The bytes that are open in both lists, in a dword on which their first runs agree.
    pub fn in_both(mut disputes: Vec<Self>, others: &[Self]) -> Vec<Self> {
        let open: FxHashMap<_, _> = others.iter().map(|other| ((other.site, other.lane), other)).collect();
        disputes.retain_mut(|dispute| {
            let other = open.get(&(dispute.site, dispute.lane));
            let own = &dispute.samples[0][0];
            let holds = |other: &&Self, position| {
                other.open.contains(&position) && same_dword(own, &other.samples[0][0], position)
            };
            dispute.open.retain(|&position| other.is_some_and(|other| holds(other, position)));
            !dispute.open.is_empty()
        });
        disputes
    }

    fn new(paired: &Paired<'_>, lane: Option<usize>) -> Self {
        let mut dispute = Self { site: paired.site, lane, samples: Default::default(), open: Vec::new() };
        dispute.sample(paired);
        let [first, second] = [&dispute.samples[0][0], &dispute.samples[1][0]];
        let differs =
            |position: &usize| (first[*position].value ^ second[*position].value) & !first[*position].undefined != 0;
        let step = if lane.is_some() { 2 } else { 1 };
        let is_nan = |position: &usize| {
            [2, 4, 8].into_iter().flat_map(|size| fields_over(*position, size, step)).any(|(offset, size)| {
                Field::at(first, offset, size)
                    .zip(Field::at(second, offset, size))
                    .is_some_and(|(a, b)| a.matches_as_nan(b))
            })
        };
        dispute.open = (0..first.len()).filter(differs).filter(|position| !is_nan(position)).collect();
        dispute
    }

    /// Adds the values of another pair of runs, if they are of the same place.
    pub fn sample(&mut self, paired: &Paired<'_>) {
        if paired.site != self.site || self.lane.is_some_and(|lane| !paired.lanes.contains(lane)) {
            return;
        }
        let second: Vec<_> = paired.second.iter().map(AsRef::as_ref).collect();
        for (samples, dwords) in self.samples.iter_mut().zip([&paired.first, &second]) {
            let sample = bytes(dwords, self.lane, |index| paired.width_mask(index));
            // A nudge that changes the path can put another operand at this site.
            if samples.first().is_none_or(|plain| plain.len() == sample.len()) && !samples.contains(&sample) {
                samples.push(sample);
            }
        }
    }

    /// A dword of each version's plain run.
    fn dwords(&self, index: usize) -> [(u32, u32); 2] {
        self.samples.each_ref().map(|samples| {
            Field::at(&samples[0], 4 * index, 4).map_or((0, 0), |field| (field.value as u32, field.undefined as u32))
        })
    }

    /// Closes the bytes of each dword that varies among the first version's samples, and gives whether any are left.
    pub fn stands_whatever_the_first_chooses(&mut self) -> bool {
        let samples = &self.samples[0];
        self.open.retain(|&position| samples.iter().all(|sample| same_dword(&samples[0], sample, position)));
        !self.open.is_empty()
    }

    /// Closes the bytes that the samples so far explain, as part of one of these floats.
    pub fn is_excused(&mut self, floats: &Floats) -> bool {
        let samples = &self.samples;
        self.open.retain(|&position| {
            let differing = samples[0][0][position].value ^ samples[1][0][position].value;
            let unbounded = samples[0].iter().any(|first| differing & !first[position].undefined == 0);
            let sizes = floats.widths.iter().map(|&bits| bits as usize / 8);
            let mut fields = sizes
                .flat_map(|size| fields_over(position, size, size.min(4)))
                .map(|(offset, size)| (offset, defined_size(&samples[0][0], offset, size)))
                .filter(|(offset, size)| position < offset + size);
            let at = |offset, size| {
                samples.each_ref().map(|side| side.iter().filter_map(|bytes| Field::at(bytes, offset, size)).collect())
            };
            let covers = |(offset, size): (usize, usize)| {
                let may_be_own_element = size > 2 && position < offset + size / 2 && !floats.has_coarse_errors;
                ranges_meet(at(offset, size)) && !(may_be_own_element && stay_apart(at(offset, size / 2)))
            };
            !unbounded && !fields.any(covers)
        });
        self.open.is_empty()
    }
}

/// Whether the bits that both define are the same, in the dword around a byte.
fn same_dword(first: &Bytes, second: &Bytes, position: usize) -> bool {
    let mut pairs = first.iter().zip(second).skip(position & !3).take(4);
    pairs.all(|(a, b)| (a.value ^ b.value) & !a.undefined & !b.undefined == 0)
}

/// The offset and size of each field that covers a byte and starts at a multiple of `step`.
fn fields_over(position: usize, size: usize, step: usize) -> impl Iterator<Item = (usize, usize)> {
    ((position + 1).saturating_sub(size)..=position)
        .filter(move |offset| offset % step == 0)
        .map(move |offset| (offset, size))
}

/// Halves a field whose upper half is undefined or missing. The rest may be a part of the float, or a conversion of it.
fn defined_size(bytes: &Bytes, offset: usize, size: usize) -> usize {
    let mut upper_half = bytes.iter().skip(offset + size / 2).take(size / 2);
    if size > 2 && upper_half.all(|byte| byte.undefined == u8::MAX) {
        defined_size(bytes, offset, size / 2)
    } else {
        size
    }
}

/// Whether the lower half of a field is a value of its own, in which the versions never meet. The range of the element
/// above it would otherwise cover any value. That of one float takes all values if its upper half moves, or is zero
/// throughout because the float was widened.
fn stay_apart([first, second]: [Vec<Field>; 2]) -> bool {
    let range =
        |fields: &[Field]| fields.iter().map(|one| one.value).min().zip(fields.iter().map(|one| one.value).max());
    range(&first).zip(range(&second)).is_some_and(|((low, high), (other_low, other_high))| {
        let is_steady = high != 0 && high - low < first[0].sign() / 8 && first.iter().all(|one| one.undefined == 0);
        is_steady && (high < other_low || other_high < low)
    })
}

fn ranges_meet([first, mut second]: [Vec<Field>; 2]) -> bool {
    // Where the first version is exact, the second's own errors excuse nothing.
    if first.iter().all(|field| (field.value, field.undefined) == (first[0].value, first[0].undefined)) {
        second.truncate(1);
    }
    let range = |fields: &[Field], counts: fn(&&Field) -> bool| {
        let ranks = || fields.iter().filter(|field| !field.is_nan()).filter(counts).map(|field| field.rank());
        ranks().min().zip(ranks().max())
    };
    // As in a plain comparison, the second version is judged by what its undefined bits hold.
    let ranges = range(&first, |field| field.has_known_size()).zip(range(&second, |_| true));
    let same =
        || first.iter().any(|a| second.iter().any(|b| (a.value ^ b.value) & !a.undefined == 0 || a.matches_as_nan(*b)));
    // Two exact values must be the same, so -0 does not meet +0 unless one of them has a range.
    ranges.is_some_and(|(a, b)| (a.0 < a.1 || b.0 < b.1) && a.0 <= b.1 && b.0 <= a.1) || same()
}
