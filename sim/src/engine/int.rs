//! Running integer operations.

use super::registers::RegisterFile;
use crate::machine::lanes::Lanes;
use crate::machine::simd::Host;
use crate::micro::Op;
use crate::primitive::{IntFunction, IntOp};

impl RegisterFile {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn scalar_int(&mut self, int: IntOp, op: &Op) {
        let (a, b, c) = (self.scalar(op.src[0]), self.scalar(op.src[1]), self.scalar(op.src[2]));
        let (values, undefined) = ([a.value, b.value, c.value], [a.undefined, b.undefined, c.undefined]);
        let tainted = self.tracked && (a.undefined | b.undefined | c.undefined != 0 || int.undefines());
        let undefined = if tainted { int.undefined(values, undefined) } else { 0 };
        self.put_scalar(op.dst[0], int.eval(values), undefined);
    }

    /// The primitive comes in a closure, whose type tells the optimiser which it is even out of line.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn vector_int<F: IntFunction>(&mut self, host: impl Host, primitive: impl Fn() -> F, op: &Op) {
        let [a, b, c, ..] = op.src;
        if self.tracked {
            if primitive().undefines() || !((self.dirty(a) | self.dirty(b) | self.dirty(c)) & self.active).is_empty() {
                // Out of line and last, it leaves the usual path without a stack frame.
                return host.call(
                    #[inline(always)]
                    move |file: &mut Self, op| file.tainted_int(host, primitive(), op),
                    self,
                    op,
                );
            }
            self.put_defined(op, 0);
        }
        self.put_int(host, primitive(), op);
    }

    #[inline(always)]
    fn tainted_int(&mut self, host: impl Host, int: impl IntFunction, op: &Op) {
        let ([a, b, c, ..], mut undefined) = (op.src, [Lanes::ZERO; 3]);
        self.undefined_operands(host, op, &mut undefined);
        let ([ua, ub, uc], a, b, c) = (&undefined, self.lanes(a), self.lanes(b), self.lanes(c));
        let undefined = Lanes::from_fn(
            #[inline(always)]
            |lane| int.undefined([a[lane], b[lane], c[lane]], [ua.0[lane], ub.0[lane], uc.0[lane]]),
        );
        self.put_undefined_out_of_line(host, op, &undefined);
        self.put_int(host, int, op);
    }

    #[inline(always)]
    fn put_int(&mut self, host: impl Host, int: impl IntFunction, op: &Op) {
        let [a, b, c, ..] = op.src;
        self.put_each(
            host,
            op,
            #[inline(always)]
            |file, lane| int.eval([file.lanes(a)[lane], file.lanes(b)[lane], file.lanes(c)[lane]]),
        );
    }

    #[inline(always)]
    fn undefined_operands(&self, host: impl Host, op: &Op, undefined: &mut [Lanes; 3]) {
        host.call(
            #[inline(always)]
            |file: &Self, undefined: &mut [Lanes; 3]| {
                for (undefined, slot) in undefined.iter_mut().zip(op.src) {
                    *undefined = file.undefined(slot);
                }
            },
            self,
            undefined,
        );
    }
}

/// A primitive that is called for each lane. Otherwise the optimiser would copy the loop for every one of its family.
#[derive(Clone, Copy)]
pub(super) struct OutOfLine<F>(pub F);

impl<F: IntFunction> IntFunction for OutOfLine<F> {
    #[inline(never)]
    fn eval(self, operands: [u32; 3]) -> u32 {
        self.0.eval(operands)
    }

    #[inline(never)]
    fn undefined(self, operands: [u32; 3], undefined: [u32; 3]) -> u32 {
        self.0.undefined(operands, undefined)
    }

    fn undefines(self) -> bool {
        self.0.undefines()
    }
}
