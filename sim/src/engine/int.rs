//! Running integer operations.

use super::registers::{RegisterFile, out_of_line};
use crate::machine::lanes::Lanes;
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn vector_int(&mut self, int: impl IntFunction, op: &Op) {
        let [a, b, c, ..] = op.src;
        if self.tracked {
            if (self.tainted(a) | self.tainted(b) | self.tainted(c)).is_empty() && !int.undefines() {
                self.put_defined(op, 0);
            } else {
                let mut undefined = [Lanes::ZERO; 3];
                self.undefined_operands_out_of_line(op, &mut undefined);
                let ([ua, ub, uc], a, b, c) = (&undefined, self.lanes(a), self.lanes(b), self.lanes(c));
                let undefined = Lanes::from_fn(
                    #[inline(always)]
                    |lane| int.undefined([a[lane], b[lane], c[lane]], [ua.0[lane], ub.0[lane], uc.0[lane]]),
                );
                self.put_undefined_out_of_line(op, 0, &undefined);
            }
        }
        let (a, b, c) = (self.lanes(a), self.lanes(b), self.lanes(c));
        let result = Lanes::from_fn(
            #[inline(always)]
            |lane| int.eval([a[lane], b[lane], c[lane]]),
        );
        self.put(op, 0, &result);
    }

    out_of_line! { put_undefined_out_of_line = put_undefined(op: &Op, result: usize, undefined: &Lanes) -> () }
    out_of_line! { undefined_operands_out_of_line = undefined_operands(op: &Op, undefined: &mut [Lanes; 3]) -> () }

    #[inline(always)]
    fn undefined_operands(&self, op: &Op, undefined: &mut [Lanes; 3]) {
        for (undefined, slot) in undefined.iter_mut().zip(op.src) {
            *undefined = self.undefined(slot);
        }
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
