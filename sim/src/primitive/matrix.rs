//! `D = A * B + C` over the registers of a whole wave, by a table of where each element lies.

use super::float::LaneBits;
use super::narrow::Element;
use super::reals::Reals;
use super::sum::{Summation, Terms};
use crate::machine::lanes::Lanes;

/// So many sums of a row are worked out together.
const ABREAST: usize = 16;

/// One register, and its undefined bits.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Staged {
    pub values: Lanes,
    pub undefined: Lanes,
}

/// Where an element starts, counting a lane's bits through all the staged registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spot {
    pub lane: u8,
    pub bit: u16,
}

impl Spot {
    /// The bits, and whether any of them is undefined.
    #[inline(always)]
    fn read(self, registers: &[Staged], bits: u32) -> (u64, bool) {
        let (lane, first, shift) = (usize::from(self.lane), usize::from(self.bit / 32), self.bit % 32);
        let dword = |register: &Staged| (register.values.0[lane], register.undefined.0[lane]);
        let (low, high) = (dword(&registers[first]), if bits > 32 { dword(&registers[first + 1]) } else { (0, 0) });
        let field = |low, high| u64::join(low, high) >> shift & u64::MAX >> (64 - bits);
        (field(low.0, high.0), field(low.1, high.1) != 0)
    }

    #[inline(always)]
    fn write(self, registers: &mut [Staged], bits: u32, value: u64, undefined: u64) {
        let (lane, first, shift) = (usize::from(self.lane), usize::from(self.bit / 32), self.bit % 32);
        let mask = (u32::MAX >> 32u32.saturating_sub(bits)) << shift;
        for dword in 0..bits.div_ceil(32) as usize {
            let merged = |old: u32, new: u64| old & !mask | ((new >> (32 * dword)) as u32) << shift & mask;
            let register = &mut registers[first + dword];
            register.values.0[lane] = merged(register.values.0[lane], value);
            register.undefined.0[lane] = merged(register.undefined.0[lane], undefined);
        }
    }
}

/// Rows of A or columns of B, one after another.
#[derive(Clone, Debug)]
pub(crate) struct Factors {
    pub spots: Vec<Spot>,
    /// How many spots make a row or column.
    pub length: usize,
}

/// One element of C and D.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sum {
    pub spot: Spot,
    pub row: usize,
    pub column: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct MatrixPlan {
    pub rows: Factors,
    pub columns: Factors,
    /// For each element of a sparse A, the two bits that place it among four columns.
    pub indices: Vec<Spot>,
    /// Row by row, each with its columns in order.
    pub sums: Vec<Sum>,
    /// How many sums make a row.
    pub size: usize,
    pub summation: Summation,
    /// An integer sum that overflows is limited, and does not wrap.
    pub saturates: bool,
}

impl MatrixPlan {
    /// Puts D in the place of C. An element is undefined if any that it is computed from has an undefined bit.
    #[inline(always)]
    pub fn run(&self, registers: &mut [Staged]) {
        let (width, [of_a, _], result) = (self.size.min(ABREAST), self.summation.factors, self.summation.result);
        let columns = self.read_columns(registers, width);
        let (length, mut shared, mut own) = (self.rows.length, Vec::new(), Vec::new());
        for sums in self.sums.chunks(width) {
            let (first_a, first_b) = (sums[0].row * length, sums[0].column / width * self.columns.length);
            let mut undefined = Doubts::default();
            shared.clear();
            own.clear();
            for position in 0..length {
                let (a, a_is_undefined) = self.rows.spots[first_a + position].read(registers, of_a.bits());
                let (k, k_is_undefined) = match self.indices.get(first_a + position).map(|spot| spot.read(registers, 2))
                {
                    Some((index, is_undefined)) => (position / 2 * 4 + index as usize, is_undefined),
                    None => (position, false),
                };
                undefined |= if a_is_undefined | k_is_undefined { Doubts::MAX } else { columns[first_b + k].1 };
                shared.push(of_a.decode(a));
                own.push(columns[first_b + k].0);
            }
            let (addends, undefined_addends) = read_abreast(sums.iter().map(|sum| sum.spot), result, registers);
            let totals = self.summation.sum(addends, Terms { shared: &shared, own: &own });
            for (position, (sum, total)) in sums.iter().zip(totals.0).enumerate() {
                let total = if self.saturates { total.clamp(i32::MIN.into(), i32::MAX.into()) } else { total };
                let freedom = if total.is_nan() { result.nan_freedom() } else { 0 };
                let is_undefined = (undefined | undefined_addends) >> position & 1 != 0;
                sum.spot.write(
                    registers,
                    result.bits(),
                    result.encode_sum(total),
                    if is_undefined { !0 } else { freedom },
                );
            }
        }
    }

    /// For each `width` columns in turn, their first elements, then their second, and so on.
    #[inline(always)]
    fn read_columns(&self, registers: &[Staged], width: usize) -> Vec<(Reals<ABREAST>, Doubts)> {
        let (length, mut read) = (self.columns.length, Vec::with_capacity(self.columns.spots.len() / width));
        for spots in self.columns.spots.chunks(width * length) {
            for k in 0..length {
                read.push(read_abreast(
                    spots[k..].iter().step_by(length).copied(),
                    self.summation.factors[1],
                    registers,
                ));
            }
        }
        read
    }
}

/// A bit for each of the elements abreast that is undefined.
type Doubts = u16;

#[inline(always)]
fn read_abreast(spots: impl Iterator<Item = Spot>, element: Element, registers: &[Staged]) -> (Reals<ABREAST>, Doubts) {
    let (mut bits, mut undefined) = ([0; ABREAST], 0);
    for (position, spot) in spots.enumerate() {
        let (own, is_undefined) = spot.read(registers, element.bits());
        bits[position] = own;
        undefined |= Doubts::from(is_undefined) << position;
    }
    let values = Reals::from_fn(
        #[inline(always)]
        |position| element.decode(bits[position]),
    );
    (values, undefined)
}
