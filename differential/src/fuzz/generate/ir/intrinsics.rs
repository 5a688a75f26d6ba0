//! The target's own intrinsics.

use wavecheck_isa::{Dialect, Features as F};

use super::ty::{F16, F32, F64, I1, I16, I32, I64, Ty, Value};
use super::writer::Writer;

#[derive(Clone, Copy)]
enum Parameter {
    Any(Ty),
    /// A constant below this.
    Immediate(Ty, u32),
    /// Any value below this.
    Below(u32),
    DppControl,
}

use Parameter::{Any, Below, DppControl, Immediate};

type Row = (&'static str, Ty, &'static [Parameter], F);

const ALL: F = F::empty();
const FLAG: Parameter = Immediate(I1, 2);
const INT: Parameter = Any(I32);
const FLOAT: Parameter = Any(F32);
const HALVES: Ty = F16.times(2);
const SHORTS: Ty = I16.times(2);

/// Each without `llvm.amdgcn.`, with its result, its parameters and what it needs.
const IN_ONE_LANE: &[Row] = &[
    ("ubfe.i32", I32, &[INT, Below(32), Below(32)], ALL),
    ("sbfe.i32", I32, &[INT, Below(32), Below(32)], ALL),
    ("mul.u24", I32, &[INT, INT], ALL),
    ("mul.i24", I32, &[INT, INT], ALL),
    ("mulhi.u24", I32, &[INT, INT], ALL),
    ("mulhi.i24", I32, &[INT, INT], ALL),
    ("alignbyte", I32, &[INT, INT, Below(4)], ALL),
    ("lerp", I32, &[INT, INT, INT], ALL),
    ("sad.u8", I32, &[INT, INT, INT], ALL),
    ("sad.u16", I32, &[INT, INT, INT], ALL),
    ("msad.u8", I32, &[INT, INT, INT], ALL),
    ("sffbh.i32", I32, &[INT], ALL),
    ("mbcnt.lo", I32, &[INT, INT], ALL),
    ("mbcnt.hi", I32, &[INT, INT], ALL),
    ("perm", I32, &[INT, INT, INT], F::GFX8_OPCODES),
    ("cvt.pk.u8.f32", I32, &[FLOAT, Below(4), INT], ALL),
    ("frexp.exp.i32.f32", I32, &[FLOAT], ALL),
    ("udot4", I32, &[INT, INT, INT, FLAG], F::DOT_PRODUCTS),
    ("udot8", I32, &[INT, INT, INT, FLAG], F::DOT_PRODUCTS),
    ("sdot4", I32, &[INT, INT, INT, FLAG], F::SIGNED_DOT_PRODUCTS),
    ("udot2", I32, &[Any(SHORTS), Any(SHORTS), INT, FLAG], F::SIGNED_DOT_PRODUCTS),
    ("sdot2", I32, &[Any(SHORTS), Any(SHORTS), INT, FLAG], F::SIGNED_DOT_PRODUCTS),
    ("bitop3.i32", I32, &[INT, INT, INT, Immediate(I32, 256)], F::GFX950_OPCODES),
    ("bitop3.i16", I16, &[Any(I16), Any(I16), Any(I16), Immediate(I32, 256)], F::GFX950_OPCODES),
    ("cvt.pk.i16", SHORTS, &[INT, INT], ALL),
    ("cvt.pk.u16", SHORTS, &[INT, INT], ALL),
    ("cvt.pknorm.i16", SHORTS, &[FLOAT, FLOAT], ALL),
    ("cvt.pknorm.u16", SHORTS, &[FLOAT, FLOAT], ALL),
    ("cvt.pkrtz", HALVES, &[FLOAT, FLOAT], ALL),
    ("class.f32", I1, &[FLOAT, Below(1024)], ALL),
    ("class.f16", I1, &[Any(F16), Below(1024)], F::GFX8_OPCODES),
    ("fmed3.f32", F32, &[FLOAT, FLOAT, FLOAT], ALL),
    ("fmed3.f16", F16, &[Any(F16), Any(F16), Any(F16)], F::GFX9_OPCODES),
    ("fmul.legacy", F32, &[FLOAT, FLOAT], ALL),
    ("fma.legacy", F32, &[FLOAT, FLOAT, FLOAT], F::GFX1030_OPCODES),
    ("fract.f32", F32, &[FLOAT], ALL),
    ("fract.f16", F16, &[Any(F16)], F::GFX8_OPCODES),
    ("fract.f64", F64, &[Any(F64)], F::GFX7_OPCODES),
    ("frexp.mant.f32", F32, &[FLOAT], ALL),
    ("cvt.f32.fp8", F32, &[INT, Immediate(I32, 4)], F::FP8),
    ("cvt.f32.bf8", F32, &[INT, Immediate(I32, 4)], F::FP8),
];

const MASK: Parameter = Immediate(I32, 16);
const ACROSS_LANES: &[Row] = &[
    ("readfirstlane", I32, &[INT], ALL),
    ("readlane", I32, &[INT, Immediate(I32, 32)], ALL),
    ("ds.bpermute", I32, &[Below(128), INT], F::GFX8_OPCODES),
    ("ds.swizzle", I32, &[INT, Immediate(I32, 0x8100)], ALL),
    ("update.dpp.i32", I32, &[INT, INT, DppControl, MASK, MASK, FLAG], F::DPP),
    ("update.dpp.i32", I32, &[INT, INT, DppControl, MASK, MASK, FLAG], F::DPP),
    ("update.dpp.i64", I64, &[Any(I64), Any(I64), DppControl, MASK, MASK, FLAG], F::DPP),
];
/// LLVM 15 lacks these.
const ACROSS_LANES_LATER: &[Row] = &[
    ("update.dpp.f32", F32, &[FLOAT, FLOAT, DppControl, MASK, MASK, FLAG], F::DPP),
    ("wave.reduce.umax.i32", I32, &[INT, Immediate(I32, 2)], ALL),
    ("wave.reduce.umin.i32", I32, &[INT, Immediate(I32, 2)], ALL),
];

impl Writer {
    pub fn target_intrinsic(&mut self, ty: Ty) -> Option<Value> {
        self.one_of(IN_ONE_LANE, ty)
    }

    pub fn across_lanes(&mut self, ty: Ty) -> Option<Value> {
        match self.dice.below(6) {
            _ if self.is_in_branch => None,
            0 if ty == Ty::int(self.target.wave().lanes()) => {
                let condition = self.variable(I1);
                Some(self.overloaded(ty, "", "amdgcn.ballot", &[condition]))
            }
            1 | 2 if self.dialect >= Dialect::LLVM_19 => self.one_of(ACROSS_LANES_LATER, ty),
            _ => self.one_of(ACROSS_LANES, ty),
        }
    }

    fn one_of(&mut self, rows: &[Row], ty: Ty) -> Option<Value> {
        let suitable: Vec<_> = rows.iter().filter(|row| row.1 == ty && self.target.has(row.3)).collect();
        let (name, _, parameters, _) = suitable.get(self.dice.below(suitable.len() as u32) as usize)?;
        let argument = |&parameter| match parameter {
            Any(ty) if self.dice.percent(25) => self.dice.constant(ty),
            Any(ty) => self.variable(ty),
            Immediate(ty, end) => self.dice.index(ty, end),
            Below(end) => self.below(I32, end),
            DppControl => {
                let shift = self.dice.pick(&[0x100, 0x110, 0x120]) + self.dice.between(1..=15);
                Value::number(I32, self.dice.pick(&[self.dice.below(256), shift, shift, 0x140, 0x141]).into())
            }
        };
        let arguments: Vec<_> = parameters.iter().map(argument).collect();
        let call = self.call(ty, &format!("amdgcn.{name}"), &arguments);
        Some(self.define(ty, format_args!("call {call}")))
    }
}
