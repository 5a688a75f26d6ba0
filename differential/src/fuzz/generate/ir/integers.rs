//! Integer arithmetic, comparisons, and the idioms that have instructions of their own.

use wavecheck_isa::Dialect;

use super::ty::{I32, Ty, Value};
use super::writer::Writer;

const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const PLAIN: [(&str, &[&str]); 6] = [
    ("add", &["nuw", "nsw"]),
    ("sub", &["nuw", "nsw"]),
    ("mul", &["nuw", "nsw"]),
    ("and", &[]),
    ("or", &[]),
    ("xor", &[]),
];
const SHIFTS: [(&str, &[&str]); 3] = [("shl", &["nuw", "nsw"]), ("lshr", &["exact"]), ("ashr", &["exact"])];
/// Each with its number of operands.
const INTRINSICS: [(&str, usize); 12] = [
    ("smin", 2),
    ("smax", 2),
    ("umin", 2),
    ("umax", 2),
    ("uadd.sat", 2),
    ("usub.sat", 2),
    ("sadd.sat", 2),
    ("ssub.sat", 2),
    ("fshl", 3),
    ("fshr", 3),
    ("ctpop", 1),
    ("bitreverse", 1),
];

impl Writer {
    pub fn integer(&mut self, ty: Ty) -> Value {
        type Construct = fn(&mut Writer, Ty) -> Value;
        let is_bit = ty.width() == 1;
        let wide = |weight| if is_bit { 0 } else { weight };
        let constructs: [(Construct, u32); 12] = [
            (Self::compare, if is_bit { 120 } else { 0 }),
            (Self::plain, 34),
            (Self::shift, wide(16)),
            (Self::resized, 18),
            (Self::common_intrinsic, 14),
            (Self::rare_intrinsic, wide(5)),
            (Self::overflow, 4),
            (Self::division, wide(if ty.width() > 64 { 0 } else { 5 })),
            (Self::converted_float, wide(4)),
            (Self::fields, wide(6)),
            (Self::clamped, wide(3)),
            (Self::products, wide(if ty.width() > 64 { 0 } else { 5 })),
        ];
        self.dice.weighted(&constructs)(self, ty)
    }

    pub fn binary(&mut self, opcode: &str, a: &Value, b: &Value) -> Value {
        let (a, b) = (self.used(a.clone()), self.used(b.clone()));
        self.define(a.ty, format_args!("{opcode} {a}, {}", b.text))
    }

    /// A value from 0 up to `end`.
    pub fn below(&mut self, ty: Ty, end: u32) -> Value {
        if self.dice.percent(60) {
            return self.dice.index(ty, end);
        }
        let any = self.variable(ty);
        let masked = self.binary("and", &any, &Value::number(ty, (1 << end.ilog2()) - 1));
        self.used(masked)
    }

    fn plain(&mut self, ty: Ty) -> Value {
        let (opcode, flags) = self.dice.pick(&PLAIN);
        let mut operands = [self.variable(ty), self.operand(ty)];
        operands.rotate_left(usize::from(self.dice.percent(15)));
        self.binary(&format!("{opcode} {}", self.dice.some_of(flags, 7)), &operands[0], &operands[1])
    }

    fn shift(&mut self, ty: Ty) -> Value {
        let (opcode, flags) = self.dice.pick(&SHIFTS);
        let value = if self.dice.percent(15) { self.dice.constant(ty) } else { self.variable(ty) };
        let amount = self.below(ty, ty.width());
        self.binary(&format!("{opcode} {}", self.dice.some_of(flags, 6)), &value, &amount)
    }

    fn division(&mut self, ty: Ty) -> Value {
        let (opcode, dividend) = (self.dice.pick(&["udiv", "sdiv", "urem", "srem"]), self.narrow(ty));
        let divisor = match self.dice.below(3) {
            0 => Value::number(
                ty,
                self.dice.pick(&[2, 3, 7, 8, 10, -3, -8, 255, 641, 1 << (ty.width() - 1)])
                    | i128::from(ty.width() < 10),
            ),
            _ => {
                let any = self.narrow(ty);
                self.binary("or", &any, &Value::number(ty, 1))
            }
        };
        self.binary(opcode, &dividend, &divisor)
    }

    /// Often a value with known high bits.
    pub fn narrow(&mut self, ty: Ty) -> Value {
        let bits = self.dice.pick(&[8, 16, 23, 24, 25, 31, 32, 33]);
        if bits >= ty.width() || self.dice.percent(30) {
            return self.variable(ty);
        }
        let small = self.variable(ty.as_ints(bits));
        self.part(ty, format_args!("{} {small} to {ty}", self.dice.pick(&["zext", "sext"])))
    }

    fn resized(&mut self, ty: Ty) -> Value {
        let drawn = if self.dice.percent(15) { 1 } else { self.dice.int_width() };
        let bits = if drawn == ty.width() || ty.length > 1 && drawn > 64 { ty.width() + 8 } else { drawn };
        let value = self.variable(ty.as_ints(bits));
        let opcode = if bits > ty.width() { "trunc" } else { self.dice.pick(&["zext", "sext"]) };
        self.define(ty, format_args!("{opcode} {value} to {ty}"))
    }

    fn common_intrinsic(&mut self, ty: Ty) -> Value {
        let (name, count) = self.dice.pick(&INTRINSICS);
        let operands = self.operands(ty, count);
        self.overloaded(ty, "", name, &operands)
    }

    fn rare_intrinsic(&mut self, ty: Ty) -> Value {
        let value = self.variable(ty);
        match self.dice.below(7) {
            0 if ty.width().is_multiple_of(16) => self.overloaded(ty, "", "bswap", &[value]),
            1 => {
                let amount = self.below(ty, ty.width());
                self.overloaded(ty, "", self.dice.pick(&["sshl.sat", "ushl.sat"]), &[value, amount])
            }
            2 if self.dialect >= Dialect::LLVM_19 => {
                let (name, other) = (self.dice.pick(&["scmp", "ucmp"]), self.operand(ty));
                self.overloaded(ty, "", &format!("{name}.{}", ty.suffix()), &[value, other])
            }
            _ => {
                let may_be_poison = Value::number(Ty::int(1), self.dice.percent(30).into());
                self.overloaded(ty, "", self.dice.pick(&["abs", "ctlz", "cttz"]), &[value, may_be_poison])
            }
        }
    }

    /// The flag, or the result with the flag added, as in a chain of carries.
    fn overflow(&mut self, ty: Ty) -> Value {
        let own = if ty.width() == 1 { ty.as_ints(self.dice.pick(&[8, 16, 32, 64])) } else { ty };
        let (name, flag_ty) = (self.dice.pick(&["uadd", "usub", "sadd", "ssub", "umul", "smul"]), ty.as_ints(1));
        let (operands, pair_ty) = ([self.variable(own), self.operand(own)], format!("{{ {own}, {flag_ty} }}"));
        let call = self.call(&pair_ty, &format!("{name}.with.overflow.{}", own.suffix()), &operands);
        let pair = self.temporary(format_args!("call {call}"));
        let flag = self.define(flag_ty, format_args!("extractvalue {pair_ty} {pair}, 1"));
        if ty == flag_ty {
            return flag;
        }
        let (flag, result) = (self.used(flag), self.part(ty, format_args!("extractvalue {pair_ty} {pair}, 0")));
        let carry = self.part(ty, format_args!("{} {flag} to {ty}", self.dice.pick(&["zext", "sext"])));
        self.binary(self.dice.pick(&["add", "sub", "xor"]), &result, &carry)
    }

    pub fn compare(&mut self, ty: Ty) -> Value {
        let of = self.dice.ty().times(ty.length);
        let (a, b) = (self.variable(of), self.operand(of));
        self.comparison(&a, &b)
    }

    pub fn comparison(&mut self, a: &Value, b: &Value) -> Value {
        if a.ty.is_float() {
            return self.float_comparison(a, b);
        }
        self.define(a.ty.as_ints(1), format_args!("icmp {} {a}, {}", self.dice.pick(&PREDICATES), b.text))
    }

    /// Often between the values that it compares, as a minimum or a saturation is written.
    pub fn select(&mut self, ty: Ty) -> Value {
        let mut arms = [self.variable(ty), self.operand(ty)];
        let condition = match self.dice.below(10) {
            0..4 => self.comparison(&arms[0], &arms[1]),
            4..6 => self.comparison(&arms[0], &self.dice.constant(ty)),
            _ => self.variable(ty.as_ints(1).times(self.dice.pick(&[1, ty.length]))),
        };
        if self.dice.percent(25) {
            let changed = if ty.is_float() {
                self.signed(&arms[0])
            } else {
                self.binary(self.dice.pick(&["sub", "xor", "add"]), &arms[1].clone(), &arms[0].clone())
            };
            arms[usize::from(self.dice.percent(50))] = self.used(changed);
        }
        arms.rotate_left(usize::from(self.dice.percent(50)));
        let (condition, flags) = (self.used(condition), if ty.is_float() { self.float_flags() } else { String::new() });
        self.define(ty, format_args!("select {flags}{condition}, {}, {}", arms[0], arms[1]))
    }

    fn clamped(&mut self, ty: Ty) -> Value {
        let mut names = self.dice.pick(&[["smax", "smin"], ["umax", "umin"], ["smax", "umin"]]);
        names.rotate_left(usize::from(self.dice.percent(50)));
        names.into_iter().fold(self.variable(ty), |value, name| {
            let bound = if self.dice.percent(80) { self.dice.constant(ty) } else { self.variable(ty) };
            let value = self.used(value);
            self.overloaded(ty, "", name, &[value, bound])
        })
    }

    /// Fields of a few values, moved and joined, as a permutation of bytes or an insertion of bits is written.
    fn fields(&mut self, ty: Ty) -> Value {
        let (sources, size) =
            ([self.variable(ty), self.variable(ty)], self.dice.pick(&[8, 8, 8, 16, 4]).min(ty.width() / 2));
        let field = |writer: &mut Self, slot: u32| {
            let from = writer.dice.below(ty.width() / size) * size;
            let source = &sources[usize::from(writer.dice.percent(50))];
            let moved =
                writer.binary(writer.dice.pick(&["lshr", "lshr", "ashr"]), source, &Value::number(ty, from.into()));
            let masked = if writer.dice.percent(85) {
                writer.binary("and", &moved, &Value::number(ty, (1 << size) - 1))
            } else {
                moved
            };
            writer.binary("shl", &masked, &Value::number(ty, (slot * size).into()))
        };
        let first = field(self, 0);
        (1..(ty.width() / size).min(self.dice.between(2..=4))).fold(first, |joined, slot| {
            let next = field(self, slot);
            self.binary(self.dice.pick(&["or", "or", "or", "add", "xor"]), &joined, &next)
        })
    }

    /// The high half of a product, or a sum of products of narrow values.
    fn products(&mut self, ty: Ty) -> Value {
        if self.dice.percent(35) {
            let (wide, extension) = (ty.as_ints(2 * ty.width()), self.dice.pick(&["zext", "sext"]));
            let [a, b] = [self.narrow(ty), self.narrow(ty)]
                .map(|factor| self.part(wide, format_args!("{extension} {factor} to {wide}")));
            let product = self.binary("mul", &a, &b);
            let high = self.binary("lshr", &product, &Value::number(wide, ty.width().into()));
            let high = self.used(high);
            return self.define(ty, format_args!("trunc {high} to {ty}"));
        }
        let bytes = (ty == I32).then(|| [(); 2].map(|()| self.variable(Ty::int(8).times(4))));
        let usual = self.dice.pick(&["zext", "sext"]);
        (0..self.dice.between(1..=4)).fold(self.operand(ty), |sum, term| {
            let [a, b] = [0, 1].map(|side| match &bytes {
                Some(bytes) => {
                    let index = if self.dice.percent(80) { term } else { self.dice.below(4) };
                    let byte = self.part(Ty::int(8), format_args!("extractelement {}, i32 {index}", bytes[side]));
                    let extension = if self.dice.percent(90) { usual } else { self.dice.pick(&["zext", "sext"]) };
                    self.part(ty, format_args!("{extension} {byte} to {ty}"))
                }
                None => self.narrow(ty),
            });
            let product = self.binary("mul", &a, &b);
            self.binary("add", &product, &sum)
        })
    }
}
