//! Float arithmetic, and conversions. Functions that are only approximate are left out, since they hide more than
//! they show.

use wavecheck_isa::Dialect;

use super::ty::{I32, Scalar, Ty, Value};
use super::writer::Writer;

const PREDICATES: [&str; 14] =
    ["oeq", "one", "olt", "ole", "ogt", "oge", "ord", "ueq", "une", "ult", "ule", "ugt", "uge", "uno"];
/// Each with its number of operands, and the first version of LLVM that compiles it.
const INTRINSICS: [(&str, usize, Dialect); 17] = [
    ("floor", 1, Dialect::LLVM_15),
    ("ceil", 1, Dialect::LLVM_15),
    ("trunc", 1, Dialect::LLVM_15),
    ("rint", 1, Dialect::LLVM_15),
    ("round", 1, Dialect::LLVM_15),
    ("roundeven", 1, Dialect::LLVM_19),
    ("sqrt", 1, Dialect::LLVM_19),
    ("canonicalize", 1, Dialect::LLVM_15),
    ("minnum", 2, Dialect::LLVM_15),
    ("maxnum", 2, Dialect::LLVM_15),
    ("minimum", 2, Dialect::LLVM_19),
    ("maximum", 2, Dialect::LLVM_19),
    ("minimumnum", 2, Dialect(21)),
    ("maximumnum", 2, Dialect(21)),
    ("copysign", 2, Dialect::LLVM_15),
    ("fma", 3, Dialect::LLVM_15),
    ("fmuladd", 3, Dialect::LLVM_15),
];

impl Writer {
    pub fn float(&mut self, ty: Ty) -> Value {
        type Construct = fn(&mut Writer, Ty) -> Value;
        let constructs: [(Construct, u32); 7] = [
            (Self::float_binary, 28),
            (Self::float_intrinsic, 28),
            (Self::with_sign, 14),
            (Self::float_resized, 14),
            (Self::converted_integer, 8),
            (Self::float_clamped, 7),
            (Self::scaled, if self.dialect >= Dialect::LLVM_19 && ty.scalar != Scalar::BFloat { 4 } else { 0 }),
        ];
        self.dice.weighted(&constructs)(self, ty)
    }

    pub fn float_flags(&self) -> String {
        self.dice.some_of(&["nnan", "ninf", "nsz"], if self.dice.percent(12) { 55 } else { 0 })
    }

    fn float_binary(&mut self, ty: Ty) -> Value {
        let opcode = self.dice.weighted(&[("fadd", 10), ("fsub", 6), ("fmul", 10), ("fdiv", 2)]);
        let mut operands = [self.variable(ty), self.operand(ty)];
        operands.rotate_left(usize::from(self.dice.percent(25)));
        self.binary(&format!("{opcode} {}", self.float_flags()), &operands[0], &operands[1])
    }

    fn float_intrinsic(&mut self, ty: Ty) -> Value {
        let (name, count, _) =
            self.dice.pick(&Vec::from_iter(INTRINSICS.into_iter().filter(|row| row.2 <= self.dialect)));
        let mut operands = self.operands(ty, count);
        operands.rotate_left(usize::from(self.dice.percent(20)));
        self.overloaded(ty, &self.float_flags(), name, &operands)
    }

    fn with_sign(&mut self, ty: Ty) -> Value {
        let value = self.variable(ty);
        self.signed(&value)
    }

    /// What a source modifier can do.
    pub fn signed(&mut self, value: &Value) -> Value {
        match self.dice.percent(60) {
            true => self.define(value.ty, format_args!("fneg {value}")),
            false => self.overloaded(value.ty, "", "fabs", std::slice::from_ref(value)),
        }
    }

    fn float_resized(&mut self, ty: Ty) -> Value {
        let drawn = self.dice.float_type().times(ty.length);
        let through_single = drawn.width() == ty.width() || [drawn.scalar, ty.scalar].contains(&Scalar::BFloat);
        let from = match ty.scalar {
            Scalar::Float if drawn == ty => Ty { scalar: Scalar::Half, ..ty },
            Scalar::Float => drawn,
            _ if through_single => Ty { scalar: Scalar::Float, ..ty },
            _ => drawn,
        };
        let value = self.variable(from);
        self.define(ty, format_args!("{} {value} to {ty}", if from.width() > ty.width() { "fptrunc" } else { "fpext" }))
    }

    fn converted_integer(&mut self, ty: Ty) -> Value {
        let bits = self.dice.int_width().min(if ty.scalar == Scalar::BFloat { 16 } else { 64 });
        let value = self.narrow(ty.as_ints(bits));
        self.define(ty, format_args!("{} {value} to {ty}", self.dice.pick(&["sitofp", "uitofp"])))
    }

    pub fn converted_float(&mut self, ty: Ty) -> Value {
        let (from, opcode) = (self.dice.float_type().times(ty.length), self.dice.pick(&["fptosi", "fptoui"]));
        let value = self.variable(from);
        match self.dice.percent(50) {
            true => self.define(ty, format_args!("{opcode} {value} to {ty}")),
            false => {
                let call = self.call(ty, &format!("{opcode}.sat.{}.{}", ty.suffix(), from.suffix()), &[value]);
                self.define(ty, format_args!("call {call}"))
            }
        }
    }

    /// Between two bounds, which often are those of the clamp modifier.
    fn float_clamped(&mut self, ty: Ty) -> Value {
        let kinds = [("maxnum", "minnum"), ("maximum", "minimum"), ("maximumnum", "minimumnum")];
        let (greater, lesser) =
            kinds[self.dice.below(1 + u32::from(self.dialect.0 >= 19) + u32::from(self.dialect.0 >= 21)) as usize];
        let mut bounds = [(greater, 0), (lesser, 1)];
        bounds.rotate_left(usize::from(self.dice.percent(30)));
        let is_unit = self.dice.percent(50);
        bounds.into_iter().fold(self.variable(ty), |value, (name, unit)| {
            let (value, bound) = (self.used(value), if is_unit { Value::number(ty, unit) } else { self.operand(ty) });
            self.overloaded(ty, &self.float_flags(), name, &[value, bound])
        })
    }

    fn scaled(&mut self, ty: Ty) -> Value {
        let (value, exponent_ty) = (self.variable(ty), ty.as_ints(32));
        if self.dice.percent(70) {
            let exponent = self.narrow(exponent_ty);
            let call = self.call(ty, &format!("ldexp.{}.{}", ty.suffix(), exponent_ty.suffix()), &[value, exponent]);
            return self.define(ty, format_args!("call {call}"));
        }
        let pair_ty = format!("{{ {ty}, {exponent_ty} }}");
        let call = self.call(&pair_ty, &format!("frexp.{}.{}", ty.suffix(), exponent_ty.suffix()), &[value]);
        let pair = self.temporary(format_args!("call {call}"));
        self.define(ty, format_args!("extractvalue {pair_ty} {pair}, 0"))
    }

    pub fn float_comparison(&mut self, a: &Value, b: &Value) -> Value {
        if self.dialect >= Dialect::LLVM_19 && self.dice.percent(15) {
            let classes =
                self.dice.pick(&[self.dice.below(1024), 1 << self.dice.below(10), 3, 0x204, 0x1f8, 0x60, 0xf0]);
            let call = self.call(
                a.ty.as_ints(1),
                &format!("is.fpclass.{}", a.ty.suffix()),
                &[a.clone(), Value::number(I32, classes.into())],
            );
            return self.define(a.ty.as_ints(1), format_args!("call {call}"));
        }
        self.define(
            a.ty.as_ints(1),
            format_args!("fcmp {}{} {a}, {}", self.float_flags(), self.dice.pick(&PREDICATES), b.text),
        )
    }
}
