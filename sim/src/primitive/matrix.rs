//! `D = A * B + C` over the registers of a whole wave, by a table of where each element lies.

use super::narrow::Element;
use super::sum::{Factor, Summation};
use crate::machine::lanes::Lanes;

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
    fn read(self, registers: &[Staged], bits: u32) -> (u64, bool) {
        let (lane, first) = (usize::from(self.lane), usize::from(self.bit / 32));
        let field = |plane: fn(&Staged) -> &Lanes| {
            let dwords = registers[first..][..bits.div_ceil(32) as usize].iter().rev();
            let whole = dwords.fold(0, |high, register| high << 32 | u64::from(plane(register).0[lane]));
            whole >> (self.bit % 32) & u64::MAX >> (64 - bits)
        };
        (field(|register| &register.values), field(|register| &register.undefined) != 0)
    }

    fn write(self, registers: &mut [Staged], bits: u32, value: u64, undefined: u64) {
        let (lane, first, shift) = (usize::from(self.lane), usize::from(self.bit / 32), self.bit % 32);
        let mask = (u32::MAX >> 32u32.saturating_sub(bits)) << shift;
        for (register, skipped) in registers[first..].iter_mut().zip((0..bits).step_by(32)) {
            for (plane, new) in [(&mut register.values, value), (&mut register.undefined, undefined)] {
                plane.0[lane] = plane.0[lane] & !mask | ((new >> skipped) as u32) << shift & mask;
            }
        }
    }
}

/// Rows of A or columns of B, one after another.
#[derive(Clone, Debug)]
pub(crate) struct Factors {
    pub element: Element,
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
    pub sums: Vec<Sum>,
    pub summation: Summation,
    /// An integer sum that overflows is limited, and does not wrap.
    pub saturates: bool,
}

impl MatrixPlan {
    /// Puts D in the place of C. An element is undefined if any that it is computed from has an undefined bit.
    #[inline(never)]
    pub fn run(&self, registers: &mut [Staged]) {
        let [rows, columns] = [&self.rows, &self.columns].map(|factors| factors.read(registers));
        let indices: Vec<_> = self.indices.iter().map(|spot| spot.read(registers, 2)).collect();
        let (result, length, mut pairs) = (self.summation.result, self.rows.length, Vec::new());
        for sum in &self.sums {
            let (addend, mut is_undefined) = sum.spot.read(registers, result.bits());
            pairs.clear();
            for (position, (a, a_is_undefined)) in rows[sum.row * length..][..length].iter().copied().enumerate() {
                let (k, k_is_undefined) = match indices.get(sum.row * length + position) {
                    Some(&(index, is_undefined)) => (position / 2 * 4 + index as usize, is_undefined),
                    None => (position, false),
                };
                let (b, b_is_undefined) = columns[sum.column * self.columns.length + k];
                is_undefined |= a_is_undefined | b_is_undefined | k_is_undefined;
                pairs.push((a, b));
            }
            let total = self.summation.sum(result.decode(addend), &pairs);
            let total = if self.saturates { total.clamp(i32::MIN.into(), i32::MAX.into()) } else { total };
            let freedom = if total.is_nan() { result.nan_freedom() } else { 0 };
            sum.spot.write(registers, result.bits(), result.encode_sum(total), if is_undefined { !0 } else { freedom });
        }
    }
}

impl Factors {
    fn read(&self, registers: &[Staged]) -> Vec<(Factor, bool)> {
        let read = self.spots.iter().map(|spot| spot.read(registers, self.element.bits()));
        read.map(|(bits, is_undefined)| (Factor::new(self.element, bits), is_undefined)).collect()
    }
}
