//! Running float operations. A result is undefined if any operand bit is, unless that operand is a NaN
//! whatever those bits are, or a zero of either sign.

use wavecheck_isa::valu::Kind;

use super::registers::{RegisterFile, out_of_line};
use crate::machine::lanes::{LANES, LaneMask, Lanes};
use crate::machine::simd::lanes_where;
use crate::micro::{Op, Slot};
use crate::primitive::{FloatCodec, Format, HostFloat, LaneBits};

/// The active lanes in which operands have undefined bits that matter.
#[derive(Clone, Copy, Default)]
pub(super) struct Taint {
    spoiled: LaneMask,
    /// Only the sign of a zero is undefined. That can change only the sign of a zero or of an infinity.
    signless: LaneMask,
}

impl Taint {
    /// For a function that may tell the two zeros apart in any way.
    pub fn whole(self) -> Self {
        Self { spoiled: self.spoiled | self.signless, signless: LaneMask::NONE }
    }
}

impl RegisterFile {
    /// One lane of a two-slot operand, and its undefined bits.
    #[inline(always)]
    pub(super) fn pair(&self, op: &Op, first: usize, lane: usize) -> (u64, u64) {
        let (low, high) = (self.lane(op.src[first], lane), self.lane(op.src[first + 1], lane));
        (u64::join(low.value, high.value), u64::join(low.undefined, high.undefined))
    }

    #[inline(always)]
    pub(super) fn put_pair(&mut self, op: &Op, values: &[u64; LANES]) {
        for half in 0..op.results().count() {
            self.put(op, half, &Lanes::from_fn(|lane| (values[lane] >> (32 * half)) as u32));
        }
    }

    pub(super) fn put_undefined_pair(&mut self, op: &Op, undefined: &[u64; LANES]) {
        for half in 0..op.results().count() {
            self.put_undefined(op, half, &Lanes::from_fn(|lane| (undefined[lane] >> (32 * half)) as u32));
        }
    }

    /// Runs `compute`, which writes the values of a float primitive, and tracks undefined bits around it.
    #[inline(always)]
    pub(super) fn float(&mut self, (operands, result): ([Kind; 3], Kind), op: &Op, compute: impl Fn(&mut Self)) {
        let tainted = if self.tracked { self.tainted_operands(op, operands) } else { Taint::default() };
        compute(self);
        if self.tracked {
            self.mark_result(op, result, tainted);
        }
    }

    #[inline(always)]
    pub(super) fn map<A: LaneBits, R: LaneBits>(&mut self, op: &Op, function: impl Fn(A, A, A) -> R) {
        let [a0, a1, b0, b1, c0, c1, _] = op.src;
        // Reading the low slot for the high one spares a narrow operation the bounds check.
        let high = |low, high| self.vector(if A::WIDE { high } else { low });
        let operands = [self.vector(a0), high(a0, a1), self.vector(b0), high(b0, b1), self.vector(c0), high(c0, c1)];
        let [mut low, mut high] = [Lanes::ZERO; 2];
        if let Some(avx2) = self.avx2.filter(|_| A::WIDE || R::WIDE) {
            [low, high] = avx2.map_doubles(
                operands,
                #[inline(always)]
                |a, b, c| function(A::truncate(a), A::truncate(b), A::truncate(c)).extend(),
            );
        } else {
            for lane in 0..LANES {
                let operand = |first: usize| A::join(operands[first].0[lane], operands[first + 1].0[lane]);
                (low.0[lane], high.0[lane]) = function(operand(0), operand(2), operand(4)).split();
            }
        }
        self.put(op, 0, &low);
        if R::WIDE {
            self.put(op, 1, &high);
        }
    }

    /// Like [`Self::map`], on the values of floats rather than their bits.
    #[inline(always)]
    pub(super) fn arithmetic<E: FloatCodec>(
        &mut self,
        op: &Op,
        function: impl Fn(E::Host, E::Host, E::Host) -> E::Host,
    ) {
        if let (Some(avx2), Format::Half) = (self.avx2, E::FORMAT) {
            let [a, _, b, _, c, ..] = op.src;
            let host = |value: f32| E::Host::from_raw(value.to_bits().into());
            let halves = avx2.map_halves(
                [self.vector(a), self.vector(b), self.vector(c)],
                #[inline(always)]
                |a, b, c| f32::from_bits(HostFloat::to_raw(function(host(a), host(b), host(c))) as u32),
            );
            return self.put(op, 0, &halves);
        }
        self.map(
            op,
            #[inline(always)]
            |a, b, c| E::write(function(E::read(a), E::read(b), E::read(c))),
        );
    }

    /// Whether the first two operands are finite in every lane.
    #[inline(always)]
    pub(super) fn are_finite(&self, format: Format, op: &Op) -> bool {
        let [a0, a1, b0, b1, ..] = op.src;
        let (a, b) = (self.lanes(top_slot(format, a0, a1)), self.lanes(top_slot(format, b0, b1)));
        let exponent = top_dword(format.infinity());
        (0..LANES).fold(0, |most, lane| (a[lane] & exponent).max(b[lane] & exponent).max(most)) != exponent
    }

    #[inline(always)]
    pub(super) fn tainted_operands(&mut self, op: &Op, kinds: [Kind; 3]) -> Taint {
        let [a0, a1, b0, b1, c0, c1, _] = op.src;
        let dirty = self.dirty(a0) | self.dirty(a1) | self.dirty(b0) | self.dirty(b1) | self.dirty(c0) | self.dirty(c1);
        if (dirty & self.active).is_empty() { Taint::default() } else { self.find_tainted_out_of_line(op, kinds) }
    }

    out_of_line! { find_tainted_out_of_line = find_tainted(op: &Op, kinds: [Kind; 3]) -> Taint }

    #[inline(always)]
    fn find_tainted(&self, op: &Op, kinds: [Kind; 3]) -> Taint {
        let mut all = Taint::default();
        for (position, kind) in kinds.into_iter().enumerate() {
            let (low, high) = (op.src[2 * position], op.src[2 * position + 1]);
            let mut tainted = self.tainted(low) | self.tainted(high);
            if kind.bits() == 16 && !tainted.is_empty() {
                let undefined = self.undefined(low);
                tainted = tainted & lanes_where(|lane| undefined.0[lane] << 16 != 0);
            }
            if let Some(format) = Format::of_kind(kind).filter(|_| !tainted.is_empty()) {
                let top = top_slot(format, low, high);
                let (values, undefined, size) = (self.lanes(top), self.undefined(top), top_dword(format.sign()) - 1);
                let mut zeros = tainted & lanes_where(|lane| (values[lane] | undefined.0[lane]) & size == 0);
                if format == Format::Double {
                    zeros = zeros & !self.dirty(low) & lanes_where(|lane| self.lanes(low)[lane] == 0);
                }
                all.signless = all.signless | zeros;
                tainted =
                    tainted & !zeros & !quiet_nans(format, &Lanes::from_fn(|lane| values[lane] & !undefined.0[lane]));
            }
            all.spoiled = all.spoiled | tainted;
        }
        all
    }

    /// Sets the undefined bits of a result that has been written.
    #[inline(always)]
    pub(super) fn mark_result(&mut self, op: &Op, kind: Kind, taint: Taint) {
        let nans = match Format::of_kind(kind) {
            Some(format) => quiet_nans(format, self.vector(top_slot(format, op.dst[0], op.dst[1]))),
            None => LaneMask::NONE,
        };
        if !((taint.spoiled | taint.signless | nans) & self.active).is_empty() {
            return self.mark_undefined_out_of_line(op, kind, taint, nans);
        }
        for half in 0..kind.bits().div_ceil(32) as usize {
            self.put_defined(op, half);
        }
    }

    out_of_line! { mark_undefined_out_of_line = mark_undefined(op: &Op, kind: Kind, taint: Taint, nans: LaneMask) -> () }

    #[inline(always)]
    fn mark_undefined(&mut self, op: &Op, kind: Kind, taint: Taint, nans: LaneMask) {
        let format = Format::of_kind(kind);
        let signless = format
            .filter(|_| !taint.signless.is_empty())
            .map_or(LaneMask::NONE, |format| self.zeros_and_infinities(format, op));
        let (spoiled, nans, signless) = (taint.spoiled.expand(), nans.expand(), (signless & taint.signless).expand());
        let masks = [width_mask(kind), format.map_or(0, Format::nan_freedom), format.map_or(0, Format::sign)];
        for half in 0..kind.bits().div_ceil(32) as usize {
            let [all, freedom, sign] = masks.map(|mask| (mask >> (32 * half)) as u32);
            let undefined =
                |lane: usize| (spoiled.0[lane] & all) | (nans.0[lane] & freedom) | (signless.0[lane] & sign);
            self.put_undefined(op, half, &Lanes::from_fn(undefined));
        }
    }

    /// Among the results. The smallest denormal doubles count too.
    fn zeros_and_infinities(&self, format: Format, op: &Op) -> LaneMask {
        let (top, size) = (self.lanes(top_slot(format, op.dst[0], op.dst[1])), top_dword(format.sign()) - 1);
        lanes_where(|lane| (top[lane] & size == 0) | (top[lane] & size == top_dword(format.infinity())))
    }
}

#[inline(always)]
pub(super) fn width_mask(kind: Kind) -> u64 {
    u64::MAX >> (64 - kind.bits())
}

#[inline(always)]
fn top_slot(format: Format, low: Slot, high: Slot) -> Slot {
    if format == Format::Double { high } else { low }
}

/// Of a mask that has bits in only one dword.
#[inline(always)]
fn top_dword(mask: u64) -> u32 {
    (mask | mask >> 32) as u32
}

/// Looks at the dword that holds the exponent.
#[inline(always)]
fn quiet_nans(format: Format, top: &Lanes) -> LaneMask {
    let pattern = top_dword(format.quiet_nan());
    lanes_where(|lane| !top.0[lane] & pattern == 0)
}
