//! Running float operations. A result is undefined if any operand bit is, unless that operand is a NaN
//! whatever those bits are, or a zero of either sign.

use wavecheck_isa::valu::Kind;

use super::registers::RegisterFile;
use crate::machine::lanes::{LANES, LaneMask, Lanes, Side, SideWords, side_words};
use crate::machine::simd::Host;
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
    pub(super) fn put_pair(&mut self, host: impl Host, op: &Op, values: &[u64; LANES]) {
        for half in 0..op.results().count() {
            self.put(host, op, half, &Lanes::from_fn(|lane| (values[lane] >> (32 * half)) as u32));
        }
    }

    pub(super) fn put_undefined_pair(&mut self, host: impl Host, op: &Op, undefined: &[u64; LANES]) {
        for half in 0..op.results().count() {
            self.put_undefined(host, op, half, &Lanes::from_fn(|lane| (undefined[lane] >> (32 * half)) as u32));
        }
    }

    /// Runs `compute`, which writes the values of a float primitive, and tracks undefined bits around it.
    #[inline(always)]
    pub(super) fn float(
        &mut self,
        host: impl Host,
        (operands, result): ([Kind; 3], Kind),
        op: &Op,
        compute: impl Fn(&mut Self),
    ) {
        let is_clean = !self.tracked || self.are_defined(op, operands[0]);
        let tainted = if is_clean { Taint::default() } else { self.tainted_operands(host, op, operands) };
        compute(self);
        if self.tracked {
            self.mark_result(host, op, result, tainted);
        }
    }

    #[inline(always)]
    pub(super) fn map<A: LaneBits, R: LaneBits>(&mut self, host: impl Host, op: &Op, function: impl Fn(A, A, A) -> R) {
        if R::WIDE {
            self.put_sides(
                host,
                op,
                #[inline(always)]
                |file, side| file.mapped(host, op, side, &function),
            );
        } else {
            self.put_sides(
                host,
                op,
                #[inline(always)]
                |file, side| [file.mapped(host, op, side, &function)[0]],
            );
        }
    }

    /// The low and the high dwords of the results.
    #[inline(always)]
    fn mapped<A: LaneBits, R: LaneBits>(
        &self,
        host: impl Host,
        op: &Op,
        side: Side,
        function: &impl Fn(A, A, A) -> R,
    ) -> [SideWords; 2] {
        let [a0, a1, b0, b1, c0, c1, _] = op.src;
        let low = |slot| self.vector(slot).side(side);
        // Reading the low slot for the high one spares a narrow operation the bounds check.
        let high = |low_slot, high_slot| low(if A::WIDE { high_slot } else { low_slot });
        let operands = [low(a0), high(a0, a1), low(b0), high(b0, b1), low(c0), high(c0, c1)];
        if A::WIDE || R::WIDE {
            return host.map_doubles(
                operands,
                #[inline(always)]
                |a, b, c| function(A::truncate(a), A::truncate(b), A::truncate(c)).extend(),
            );
        }
        let low = side_words(
            #[inline(always)]
            |lane| {
                let operand = |position: usize| A::join(operands[position][lane], 0);
                function(operand(0), operand(2), operand(4)).split().0
            },
        );
        [low, SideWords::default()]
    }

    /// Like [`Self::map`], on the values of floats rather than their bits.
    #[inline(always)]
    pub(super) fn arithmetic<E: FloatCodec>(
        &mut self,
        host: impl Host,
        op: &Op,
        function: impl Fn(E::Host, E::Host, E::Host) -> E::Host,
    ) {
        if E::FORMAT == Format::Half {
            return self.put_sides(
                host,
                op,
                #[inline(always)]
                |file, side| [file.mapped_halves::<E>(host, op, side, &function)],
            );
        }
        self.map(
            host,
            op,
            #[inline(always)]
            |a, b, c| E::write(function(E::read(a), E::read(b), E::read(c))),
        );
    }

    #[inline(always)]
    fn mapped_halves<E: FloatCodec>(
        &self,
        host: impl Host,
        op: &Op,
        side: Side,
        function: &impl Fn(E::Host, E::Host, E::Host) -> E::Host,
    ) -> SideWords {
        let [a, _, b, _, c, ..] = op.src;
        let widened = |value: f32| E::Host::from_raw(value.to_bits().into());
        let converted_by_host = host.map_halves(
            [self.vector(a).side(side), self.vector(b).side(side), self.vector(c).side(side)],
            #[inline(always)]
            |a, b, c| f32::from_bits(HostFloat::to_raw(function(widened(a), widened(b), widened(c))) as u32),
        );
        let portable = |a, b, c| E::write(function(E::read(a), E::read(b), E::read(c)));
        converted_by_host.unwrap_or_else(|| self.mapped(host, op, side, &portable)[0])
    }

    /// Whether the first two operands are finite in every lane.
    #[inline(always)]
    pub(super) fn are_finite(&self, host: impl Host, format: Format, op: &Op) -> bool {
        let [a0, a1, b0, b1, ..] = op.src;
        let (a, b) = (self.lanes(top_slot(format, a0, a1)), self.lanes(top_slot(format, b0, b1)));
        let exponent = top_dword(format.infinity());
        self.lanes_where(host, |lane| (a[lane] & exponent).max(b[lane] & exponent) == exponent).is_empty()
    }

    /// Whether a primitive's operands are defined in the active lanes. The first is as wide as any.
    #[inline(always)]
    fn are_defined(&self, op: &Op, first: Kind) -> bool {
        let [a0, a1, b0, b1, c0, c1, _] = op.src;
        let mut dirty = self.dirty(a0) | self.dirty(b0) | self.dirty(c0);
        if first.bits() > 32 {
            dirty = dirty | self.dirty(a1) | self.dirty(b1) | self.dirty(c1);
        }
        (dirty & self.active).is_empty()
    }

    #[inline(always)]
    pub(super) fn tainted_operands(&self, host: impl Host, op: &Op, kinds: [Kind; 3]) -> Taint {
        host.call(
            #[inline(always)]
            move |file: &Self, op| file.find_tainted(host, op, kinds),
            self,
            op,
        )
    }

    #[inline(always)]
    fn find_tainted(&self, host: impl Host, op: &Op, kinds: [Kind; 3]) -> Taint {
        let mut all = Taint::default();
        for (position, kind) in kinds.into_iter().enumerate() {
            let (low, high) = (op.src[2 * position], op.src[2 * position + 1]);
            let mut tainted = self.tainted(low) | self.tainted(high);
            if kind.bits() == 16 && !tainted.is_empty() {
                tainted = tainted & self.lanes_where(host, |lane| self.shadow(low).0[lane] << 16 != 0);
            }
            if let Some(format) = Format::of_kind(kind).filter(|_| !tainted.is_empty()) {
                let top = top_slot(format, low, high);
                let (values, undefined, size) = (self.lanes(top), self.undefined(top), top_dword(format.sign()) - 1);
                let mut zeros = tainted & self.lanes_where(host, |lane| (values[lane] | undefined.0[lane]) & size == 0);
                if format == Format::Double {
                    zeros = zeros & !self.dirty(low) & self.lanes_where(host, |lane| self.lanes(low)[lane] == 0);
                }
                all.signless = all.signless | zeros;
                tainted = tainted
                    & !zeros
                    & !self.quiet_nans(host, format, &Lanes::from_fn(|lane| values[lane] & !undefined.0[lane]));
            }
            all.spoiled = all.spoiled | tainted;
        }
        all
    }

    /// Sets the undefined bits of a result that has been written.
    #[inline(always)]
    pub(super) fn mark_result(&mut self, host: impl Host, op: &Op, kind: Kind, taint: Taint) {
        let nans = match Format::of_kind(kind) {
            Some(format) => self.quiet_nans(host, format, self.vector(top_slot(format, op.dst[0], op.dst[1]))),
            None => LaneMask::NONE,
        };
        if !((taint.spoiled | taint.signless | nans) & self.active).is_empty() {
            return host.call(
                #[inline(always)]
                move |file: &mut Self, op| file.mark_undefined(host, op, kind, taint, nans),
                self,
                op,
            );
        }
        for half in 0..kind.bits().div_ceil(32) as usize {
            self.put_defined(op, half);
        }
    }

    #[inline(always)]
    fn mark_undefined(&mut self, host: impl Host, op: &Op, kind: Kind, taint: Taint, nans: LaneMask) {
        let format = Format::of_kind(kind);
        let signless = format
            .filter(|_| !taint.signless.is_empty())
            .map_or(LaneMask::NONE, |format| self.zeros_and_infinities(host, format, op));
        let (spoiled, nans, signless) = (taint.spoiled.expand(), nans.expand(), (signless & taint.signless).expand());
        let masks = [width_mask(kind), format.map_or(0, Format::nan_freedom), format.map_or(0, Format::sign)];
        for half in 0..kind.bits().div_ceil(32) as usize {
            let [all, freedom, sign] = masks.map(|mask| (mask >> (32 * half)) as u32);
            let undefined =
                |lane: usize| (spoiled.0[lane] & all) | (nans.0[lane] & freedom) | (signless.0[lane] & sign);
            self.put_undefined(host, op, half, &Lanes::from_fn(undefined));
        }
    }

    /// Looks at the dword that holds the exponent.
    #[inline(always)]
    fn quiet_nans(&self, host: impl Host, format: Format, top: &Lanes) -> LaneMask {
        let pattern = top_dword(format.quiet_nan());
        self.lanes_where(host, |lane| !top.0[lane] & pattern == 0)
    }

    /// Among the results. The smallest denormal doubles count too.
    #[inline(always)]
    fn zeros_and_infinities(&self, host: impl Host, format: Format, op: &Op) -> LaneMask {
        let (top, size) = (self.lanes(top_slot(format, op.dst[0], op.dst[1])), top_dword(format.sign()) - 1);
        self.lanes_where(host, |lane| (top[lane] & size == 0) | (top[lane] & size == top_dword(format.infinity())))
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
