//! Running float operations. A result is undefined if any operand bit is, unless that operand is a NaN
//! whatever those bits are.

use num_traits::{Float, One, Zero};
use wavecheck_isa::valu::Kind;

use super::File;
use crate::lanes::{LANES, LaneMask, Lanes, lanes_where};
use crate::micro::{Op, Slot};
use crate::primitive::{Double, Encoding, FloatOp, Format, Half, HostFloat, Single, Word, float_bits, scaling};

impl File {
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn float<E: Encoding>(&mut self, float: FloatOp, op: &Op) {
        let (operands, result) = float.kinds(E::FORMAT);
        let tainted = if self.tracked { self.tainted_operands(op, operands) } else { LaneMask::NONE };
        self.compute::<E>(float, op);
        if self.tracked {
            self.mark_result(op, result, tainted);
        }
    }

    #[inline(always)]
    fn map<A: Word, R: Word>(&mut self, op: &Op, function: impl Fn(A, A, A) -> R) {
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
    fn arithmetic<E: Encoding>(&mut self, op: &Op, function: impl Fn(E::Host, E::Host, E::Host) -> E::Host) {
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

    #[inline(always)]
    fn compute<E: Encoding>(&mut self, float: FloatOp, op: &Op) {
        macro_rules! lanes {
            (|$a:tt, $b:tt, $c:tt| $body:expr) => {
                self.map(
                    op,
                    #[inline(always)]
                    |$a, $b, $c| $body,
                )
            };
        }
        macro_rules! arithmetic {
            (|$a:tt, $b:tt, $c:tt| $body:expr) => {
                self.arithmetic::<E>(
                    op,
                    #[inline(always)]
                    |$a, $b, $c| $body,
                )
            };
        }
        match float {
            FloatOp::Add => arithmetic!(|a, b, _| a + b),
            FloatOp::Sub => arithmetic!(|a, b, _| a - b),
            FloatOp::Mul => arithmetic!(|a, b, _| a * b),
            FloatOp::Div => arithmetic!(|a, b, _| a / b),
            FloatOp::Fma => arithmetic!(|a, b, c| E::fma(a, b, c)),
            FloatOp::Sqrt => arithmetic!(|a, _, _| a.sqrt()),
            FloatOp::ReciprocalRoot => lanes!(|a, _, _| E::narrow(E::widen(a).sqrt().recip())),
            FloatOp::Extreme { max, .. } if self.are_finite(E::FORMAT, op) => match E::FORMAT {
                Format::Half => lanes!(|a, b, _| float_bits::extreme_half(max, a, b)),
                // Equal values differ at most in the sign of zero, and -0 is the lesser.
                _ => arithmetic!(|a, b, _| {
                    let raw = HostFloat::to_raw;
                    E::Host::from_raw(match max {
                        true => raw(greater(a, b)) & raw(greater(b, a)),
                        false => raw(lesser(a, b)) | raw(lesser(b, a)),
                    })
                }),
            },
            FloatOp::Extreme { max, ieee } => lanes!(|a, b, _| E::extreme(max, ieee, a, b)),
            FloatOp::Compare { test, negated } => {
                lanes!(|a, b, _| u32::from(test.holds(E::order(a), E::order(b))) ^ u32::from(negated))
            }
            FloatOp::Clamp => arithmetic!(|a, _, _| lesser(greater(a, E::Host::zero()), E::Host::one())),
            FloatOp::Trunc => arithmetic!(|a, _, _| quiet(a.trunc())),
            FloatOp::Floor => arithmetic!(|a, _, _| quiet(a.floor())),
            FloatOp::RoundEven => arithmetic!(|a, _, _| quiet(E::round_even(a))),
            FloatOp::Ldexp => {
                lanes!(|a, power, _| scaling::ldexp::<E>(a, Word::split(power).0 as i32))
            }
            FloatOp::DivScale => arithmetic!(|a, b, c| scaling::div_scale(a, b, c).0),
            FloatOp::DivScaleFlag => {
                lanes!(|a, b, c| u32::from(scaling::div_scale(E::read(a), E::read(b), E::read(c)).1))
            }
            FloatOp::DivFmas => arithmetic!(|a, b, c| scaling::div_fmas(a, b, c)),
            FloatOp::DivFixup => arithmetic!(|a, b, c| scaling::div_fixup(a, b, c)),
            FloatOp::From(Format::Half) => lanes!(|a, _, _| E::from_single(Half::read(a))),
            FloatOp::From(Format::Single) => lanes!(|a, _, _| E::from_single(Single::read(a))),
            FloatOp::From(Format::Double) => lanes!(|a, _, _| E::narrow(Double::read(a))),
            FloatOp::FromInt { signed } => lanes!(|a, _, _| E::narrow(integer_value(a, signed))),
            FloatOp::ToInt { signed } => lanes!(|a, _, _| match E::FORMAT {
                Format::Double => saturated(E::widen(a), signed),
                _ => float_bits::single_to_int(E::read(a).to_raw() as u32, signed),
            }),
        }
    }

    /// Whether the first two operands are finite in every lane.
    #[inline(always)]
    fn are_finite(&self, format: Format, op: &Op) -> bool {
        let [a0, a1, b0, b1, ..] = op.src;
        let (a, b) = (self.lanes(top_slot(format, a0, a1)), self.lanes(top_slot(format, b0, b1)));
        let exponent = top_dword(format.infinity());
        (0..LANES).fold(0, |most, lane| (a[lane] & exponent).max(b[lane] & exponent).max(most)) != exponent
    }

    /// The active lanes in which an operand's undefined bits can change the result.
    #[inline(always)]
    pub(super) fn tainted_operands(&self, op: &Op, kinds: [Kind; 3]) -> LaneMask {
        let [a0, a1, b0, b1, c0, c1, _] = op.src;
        let dirty = self.dirty(a0) | self.dirty(a1) | self.dirty(b0) | self.dirty(b1) | self.dirty(c0) | self.dirty(c1);
        let mut all = LaneMask::NONE;
        if (dirty & self.active).is_empty() {
            return all;
        }
        for (position, kind) in kinds.into_iter().enumerate() {
            let (low, high) = (op.src[2 * position], op.src[2 * position + 1]);
            let mut tainted = self.tainted(low) | self.tainted(high);
            if kind.bits() == 16 && !tainted.is_empty() {
                let undefined = self.undefined(low);
                tainted = tainted & lanes_where(|lane| undefined.0[lane] << 16 != 0);
            }
            if !tainted.is_empty() {
                let nans = Format::of_kind(kind).map_or(
                    LaneMask::NONE,
                    #[inline(always)]
                    |format| {
                        let top = top_slot(format, low, high);
                        let (values, undefined) = (self.lanes(top), self.undefined(top));
                        quiet_nans(format, &Lanes::from_fn(|lane| values[lane] & !undefined.0[lane]))
                    },
                );
                all = all | (tainted & !nans);
            }
        }
        all
    }

    /// Sets the undefined bits of a result that has been written.
    #[inline(always)]
    pub(super) fn mark_result(&mut self, op: &Op, kind: Kind, tainted: LaneMask) {
        let (nans, freedom) = match Format::of_kind(kind) {
            Some(format) => {
                (quiet_nans(format, self.vector(top_slot(format, op.dst[0], op.dst[1]))), format.nan_freedom())
            }
            None => (LaneMask::NONE, 0),
        };
        for half in 0..if kind.bits() > 32 { 2 } else { 1 } {
            if ((tainted | nans) & self.active).is_empty() {
                self.put_defined(op, half);
            } else {
                let (tainted, nans) = (tainted.expand(), nans.expand());
                let (all, freedom) = ((width_mask(kind) >> (32 * half)) as u32, (freedom >> (32 * half)) as u32);
                self.put_undefined(
                    op,
                    half,
                    &Lanes::from_fn(|lane| (tainted.0[lane] & all) | (nans.0[lane] & freedom)),
                );
            }
        }
    }
}

#[inline(always)]
fn integer_value(bits: u32, signed: bool) -> f64 {
    f64::from(bits as i32) + if !signed && (bits as i32) < 0 { 4_294_967_296.0 } else { 0.0 }
}

/// `b` if either is a NaN, as the host's instruction has it.
#[inline(always)]
fn greater<F: Float>(a: F, b: F) -> F {
    if a > b { a } else { b }
}

#[inline(always)]
fn lesser<F: Float>(a: F, b: F) -> F {
    if a < b { a } else { b }
}

/// What `as` gives, which does not vectorise.
#[inline(always)]
fn saturated(value: f64, signed: bool) -> u32 {
    /// Added to an integer, it leaves that in the low bits.
    const SHIFTER: f64 = (3u64 << 51) as f64;
    let (least, most) = if signed { (i32::MIN.into(), i32::MAX.into()) } else { (0.0, u32::MAX.into()) };
    let number = if value.is_nan() { 0.0 } else { value };
    (number.clamp(least, most).trunc() + SHIFTER).to_bits() as u32
}

/// For the results of host functions that may pass a signalling NaN through.
#[inline(always)]
fn quiet<F: Float>(value: F) -> F {
    if value.is_nan() { F::nan() } else { value }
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
