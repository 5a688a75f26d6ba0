//! Running float and opaque operations. A result is undefined if any operand bit is, unless that operand is a NaN
//! whatever those bits are.

use num_traits::Float;
use wavecheck_isa::valu::Kind;

use super::{Avx2, File, Run};
use crate::lanes::{LANES, LaneMask, Lanes, lanes_where};
use crate::micro::{Op, Slot};
use crate::primitive::{Double, Encoding, FloatOp, Format, Half, HostFloat, Single, Word};

impl Run<'_> {
    #[inline(always)]
    pub(super) fn float(&mut self, float: FloatOp, format: Format, op: &Op, avx2: Option<Avx2>) {
        let file = &mut self.file;
        let tainted = if file.tracked { file.tainted_operands(op, float.kinds(format).0) } else { LaneMask::NONE };
        match format {
            Format::Half => file.compute::<Half>(float, op, avx2),
            Format::Single => file.compute::<Single>(float, op, avx2),
            Format::Double => file.compute::<Double>(float, op, avx2),
        }
        if file.tracked {
            let kind = if let FloatOp::Compare(_) = float { Kind::BIT } else { float.kinds(format).1 };
            file.mark_result(op, kind, tainted);
        }
    }

    #[inline(never)]
    pub(super) fn opaque(&mut self, id: u32, op: &Op) {
        let (file, opaque) = (&mut self.file, &self.program.tables.opaque[id as usize]);
        let call = |file: &File, lane| opaque.call([0, 2, 4].map(|first| file.pair(op, first, lane).0));
        if op.dst[0].is_scalar() {
            let result = call(file, 0);
            let nan = Format::of_kind(opaque.result).filter(|&format| file.tracked && is_quiet_nan(format, result));
            let tainted = (0..3).any(|position| {
                let (value, undefined) = file.pair(op, 2 * position, 0);
                undefined != 0
                    && !Format::of_kind(opaque.sources[position])
                        .is_some_and(|format| is_quiet_nan(format, value & !undefined))
            });
            let undefined = if tainted { width_mask(opaque.result) } else { nan.map_or(0, Format::nan_freedom) };
            for (slot, shift) in op.results().zip([0, 32]) {
                file.put_scalar(slot, (result >> shift) as u32, (undefined >> shift) as u32);
            }
            return;
        }
        let tainted = file.tainted_operands(op, opaque.sources);
        let mut results = [0; LANES];
        for lane in file.active.iter() {
            results[lane] = call(file, lane);
        }
        file.put_pair(op, &results);
        if file.tracked {
            file.mark_result(op, opaque.result, tainted);
        }
    }
}

impl File {
    /// One lane of a two-slot operand, and its undefined bits.
    #[inline(always)]
    pub(super) fn pair(&self, op: &Op, first: usize, lane: usize) -> (u64, u64) {
        let (low, high) = (self.lane(op.src[first], lane), self.lane(op.src[first + 1], lane));
        (u64::join(low.value, high.value), u64::join(low.undefined, high.undefined))
    }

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

    #[inline(always)]
    fn map<A: Word, R: Word>(&mut self, op: &Op, function: impl Fn(A, A, A) -> R) {
        let [a0, a1, b0, b1, c0, c1, _] = op.src;
        // Reading the low slot for the high one spares a narrow operation the bounds check.
        let high = |low, high| self.lanes(if A::WIDE { high } else { low });
        let (a0, a1, b0, b1, c0, c1) =
            (self.lanes(a0), high(a0, a1), self.lanes(b0), high(b0, b1), self.lanes(c0), high(c0, c1));
        let (mut low, mut high) = (Lanes::ZERO, Lanes::ZERO);
        for lane in 0..LANES {
            let result =
                function(A::join(a0[lane], a1[lane]), A::join(b0[lane], b1[lane]), A::join(c0[lane], c1[lane]));
            (low.0[lane], high.0[lane]) = result.split();
        }
        self.put(op, 0, &low);
        if R::WIDE {
            self.put(op, 1, &high);
        }
    }

    /// Like [`Self::map`], on the values of floats rather than their bits.
    #[inline(always)]
    fn arithmetic<E: Encoding>(
        &mut self,
        op: &Op,
        avx2: Option<Avx2>,
        function: impl Fn(E::Host, E::Host, E::Host) -> E::Host,
    ) {
        let [a0, a1, b0, b1, c0, c1, _] = op.src;
        match (avx2, E::FORMAT) {
            (Some(avx2), Format::Half) => {
                let (a, b, c) = (
                    avx2.widen_halves(self.vector(a0)),
                    avx2.widen_halves(self.vector(b0)),
                    avx2.widen_halves(self.vector(c0)),
                );
                let host = |bits: u32| E::Host::from_raw(bits.into());
                let singles = Lanes::from_fn(
                    #[inline(always)]
                    |lane| HostFloat::to_raw(function(host(a.0[lane]), host(b.0[lane]), host(c.0[lane]))) as u32,
                );
                self.put(op, 0, &avx2.narrow_singles(&singles));
            }
            (Some(avx2), Format::Double) => {
                let operands = [
                    self.vector(a0),
                    self.vector(a1),
                    self.vector(b0),
                    self.vector(b1),
                    self.vector(c0),
                    self.vector(c1),
                ];
                let [low, high] = avx2.map_doubles(
                    operands,
                    #[inline(always)]
                    |a, b, c| {
                        HostFloat::to_raw(function(E::Host::from_raw(a), E::Host::from_raw(b), E::Host::from_raw(c)))
                    },
                );
                self.put(op, 0, &low);
                self.put(op, 1, &high);
            }
            _ => self.map(
                op,
                #[inline(always)]
                |a, b, c| E::write(function(E::read(a), E::read(b), E::read(c))),
            ),
        }
    }

    #[inline(always)]
    fn compute<E: Encoding>(&mut self, float: FloatOp, op: &Op, avx2: Option<Avx2>) {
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
                    avx2,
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
            FloatOp::Sqrt => lanes!(|a, _, _| E::write(E::read(a).sqrt())),
            FloatOp::Extreme { max, ieee } => lanes!(|a, b, _| E::extreme(max, ieee, a, b)),
            FloatOp::Compare(relation) => lanes!(|a, b, _| E::compare(relation, a, b)),
            FloatOp::Trunc => lanes!(|a, _, _| E::quiet(E::read(a).trunc())),
            FloatOp::Floor => lanes!(|a, _, _| E::quiet(E::read(a).floor())),
            FloatOp::RoundEven => lanes!(|a, _, _| E::quiet(E::round_even(E::read(a)))),
            FloatOp::From(Format::Half) => lanes!(|a, _, _| E::from_single(Half::read(a))),
            FloatOp::From(Format::Single) => lanes!(|a, _, _| E::from_single(Single::read(a))),
            FloatOp::From(Format::Double) => lanes!(|a, _, _| E::narrow(Double::read(a))),
            FloatOp::FromInt { signed } => lanes!(|a, _, _| E::narrow(integer_value(a, signed))),
            FloatOp::ToInt { signed: true } => lanes!(|a, _, _| E::widen(a) as i32 as u32),
            FloatOp::ToInt { signed: false } => lanes!(|a, _, _| E::widen(a) as u32),
        }
    }

    /// The active lanes in which an operand's undefined bits can change the result.
    #[inline(always)]
    fn tainted_operands(&self, op: &Op, kinds: [Kind; 3]) -> LaneMask {
        let mut all = LaneMask::NONE;
        for (position, kind) in kinds.into_iter().enumerate() {
            let (low, high) = (op.src[2 * position], op.src[2 * position + 1]);
            let tainted = self.tainted(low) | self.tainted(high);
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
    fn mark_result(&mut self, op: &Op, kind: Kind, tainted: LaneMask) {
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

#[inline(always)]
fn width_mask(kind: Kind) -> u64 {
    u64::MAX >> (64 - kind.bits())
}

#[inline(always)]
fn top_slot(format: Format, low: Slot, high: Slot) -> Slot {
    if format == Format::Double { high } else { low }
}

fn is_quiet_nan(format: Format, bits: u64) -> bool {
    !bits & (format.infinity() | format.quiet_bit()) == 0
}

/// Looks at the dword that holds the exponent.
#[inline(always)]
fn quiet_nans(format: Format, top: &Lanes) -> LaneMask {
    let pattern = format.infinity() | format.quiet_bit();
    let pattern = (pattern | pattern >> 32) as u32;
    lanes_where(|lane| !top.0[lane] & pattern == 0)
}
