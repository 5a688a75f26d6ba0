//! Generic operations that work on each element alike.

use wavecheck_isa::{Dialect, Generation, Type};
use wavecheck_sim::{Opcode, Operands};

use super::Number::{self, Float, Integer};
use super::{S1, S16, S32, Value, Writer, is_float, list, with_element};

const INT_PREDICATES: &[&str] = &["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
const FLOAT_PREDICATES: &[&str] =
    &["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];
const SHIFTS: [&str; 3] = ["G_SHL", "G_LSHR", "G_ASHR"];

/// Intrinsics on 32-bit values, with how many they take.
const INTRINSICS: &[(&str, Number, usize)] = &[
    ("fmed3", Float, 3),
    ("rcp", Float, 1),
    ("rsq", Float, 1),
    ("fract", Float, 1),
    ("fmul.legacy", Float, 2),
    ("ubfe", Integer, 3),
    ("sbfe", Integer, 3),
    ("mul.u24", Integer, 2),
    ("mul.i24", Integer, 2),
    ("mulhi.u24", Integer, 2),
    ("mulhi.i24", Integer, 2),
    ("sffbh", Integer, 1),
    ("alignbyte", Integer, 3),
];

/// Whether LLVM gives the opcode a meaning at this type.
fn accepts(opcode: &Opcode, ty: Type) -> bool {
    let (name, bits) = (opcode.name(), ty.element().bits());
    match opcode.operands() {
        Operands::SameType { float: true, .. } if !is_float(ty) => false,
        // The compiler makes these itself, and only where the hardware has them.
        _ if name.starts_with("G_AMDGPU_") || name.contains('.') => ty == S32 && name.starts_with("G_"),
        _ if name.ends_with("BFX") => !ty.is_vector() && matches!(bits, 32 | 64),
        _ if name == "G_BSWAP" => bits.is_multiple_of(16),
        // There is no library to call.
        _ if ["G_FEXP", "G_FLOG", "G_FPOW", "G_FSIN", "G_FCOS"].iter().any(|stem| name.starts_with(stem)) => bits < 64,
        _ => true,
    }
}

impl Writer<'_> {
    pub(super) fn arithmetic(&mut self, ty: Type, number: Number) -> Option<Value> {
        if number == Integer && self.dice.percent(6) {
            return Some(self.overflowing(ty).0);
        }
        let suits = |opcode: &Opcode| {
            matches!(opcode.operands(), Operands::SameType { float, .. } if float == (number == Float))
                && accepts(opcode, ty)
        };
        self.table_operation(self.menu.generic.draw(&self.dice, suits)?, ty)
    }

    pub(super) fn table_operation(&mut self, opcode: &'static Opcode, ty: Type) -> Option<Value> {
        let Operands::SameType { count, float } = opcode.operands() else { return None };
        if !accepts(opcode, ty) {
            return None;
        }
        self.last_opcode = Some(opcode);
        let (name, number) = (opcode.name(), if float { Float } else { Integer });
        let takes_amount = ["SHL", "SHR", "G_ROT", "BFX"].iter().any(|part| name.contains(part));
        let operand = |position| match position {
            0 => self.operand_or_constant(ty, number, 7),
            _ if takes_amount && (position + 1 == count || name.ends_with("BFX")) => self.amount(ty),
            _ => self.operand_or_constant(ty, number, 40),
        };
        let operands: Vec<_> = (0..count).map(operand).collect();
        Some(self.define(ty, &format!("{}{name} {}", self.flags(name, number), list(&operands))))
    }

    fn flags(&self, opcode: &str, number: Number) -> String {
        let allowed: &[&str] = match opcode {
            _ if number == Float && self.dice.percent(30) => {
                &["nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"]
            }
            _ if self.dice.percent(70) => &[],
            "G_ADD" | "G_SUB" | "G_MUL" | "G_SHL" => &["nuw", "nsw"],
            "G_LSHR" | "G_ASHR" | "G_UDIV" | "G_SDIV" => &["exact"],
            "G_OR" if self.menu.dialect >= Dialect::LLVM_19 => &["disjoint"],
            "G_ZEXT" if self.menu.dialect >= Dialect::LLVM_19 => &["nneg"],
            "G_TRUNC" if self.menu.dialect >= Dialect::LLVM_19 => &["nuw", "nsw"],
            _ => &[],
        };
        self.dice.some_of(allowed, 40)
    }

    /// A shift amount, which is mostly in range.
    fn amount(&mut self, ty: Type) -> Value {
        let bits = ty.element().bits();
        match self.dice.below(10) {
            0..=3 => self.integer(ty, self.dice.below(bits).into()),
            4..=6 => self.integer(ty, self.dice.pick(&[1, 8, 16, 24, 32, bits / 2, bits - 1]).min(bits - 1).into()),
            7 | 8 => {
                let (value, mask) = (self.operand(ty, Integer), self.integer(ty, (1 << bits.ilog2()) - 1));
                self.temporary(ty, &format!("G_AND {value}, {mask}"))
            }
            _ => self.operand(ty, Integer),
        }
    }

    /// The result and the carry or overflow.
    fn overflowing(&mut self, ty: Type) -> (Value, Value) {
        let stem = self.dice.pick(&["ADDO", "SUBO", "MULO", "ADDE", "SUBE"]);
        let mut operands = vec![self.operand(ty, Integer), self.operand_or_constant(ty, Integer, 40)];
        if stem.ends_with('E') {
            operands.push(self.operand_or_constant(with_element(ty, 1), Integer, 20));
        }
        let (result, carry) = (self.fresh(ty), self.fresh(with_element(ty, 1)));
        let (results, sign) = (format!("{}, {}", result.definition(), carry.definition()), self.dice.pick(&['U', 'S']));
        self.listing.lines.push(format!("{results} = G_{sign}{stem} {}", list(&operands)));
        (self.scope.add(result), self.scope.add(carry))
    }

    /// Shifts, masks or extends part of an integer.
    pub(super) fn field(&mut self, ty: Type) -> Option<Value> {
        let bits = Some(ty.element().bits()).filter(|&bits| bits > 1)?;
        let width = self.dice.pick(&[8, 16, 24, self.dice.between(1..=bits - 1)]).min(bits - 1);
        let from = self.operand(ty, Integer);
        let operation = match self.dice.below(10) {
            0..=5 => {
                let shift = self.dice.pick(&SHIFTS);
                format!("{}{shift} {from}, {}", self.flags(shift, Integer), self.amount(ty))
            }
            6..=8 => format!("G_AND {from}, {}", self.integer(ty, (u64::MAX >> (64 - width.min(64))) as i64)),
            _ => format!("G_SEXT_INREG {from}, {width}"),
        };
        Some(self.define(ty, &operation))
    }

    /// Negates a number, or keeps it between two bounds.
    pub(super) fn modifier(&mut self, ty: Type, number: Number) -> Option<Value> {
        let from = self.operand(ty, number);
        if self.dice.percent(45) {
            let operation = match number {
                Float => format!("{} {from}", self.dice.pick(&["G_FNEG", "G_FNEG", "G_FABS", "G_FCANONICALIZE"])),
                Integer if self.dice.percent(50) => format!("G_XOR {from}, {}", self.integer(ty, -1)),
                Integer => format!("{}G_SUB {}, {from}", self.flags("G_SUB", number), self.integer(ty, 0)),
            };
            return Some(self.define(ty, &operation));
        }
        let (mut opcodes, mut bounds) = match number {
            Float => (
                self.dice.pick(&[["G_FMAXNUM", "G_FMINNUM"], ["G_FMAXNUM_IEEE", "G_FMINNUM_IEEE"]]),
                [0.0, 1.0].map(|usual| self.real(ty, if self.dice.percent(55) { usual } else { self.dice.real() })),
            ),
            Integer => (
                self.dice.pick(&[["G_SMAX", "G_SMIN"], ["G_UMAX", "G_UMIN"]]),
                [(); 2].map(|()| self.any_constant(ty, number)),
            ),
        };
        if self.dice.percent(50) {
            opcodes.reverse();
            bounds.reverse();
        }
        let flags = self.flags("", number);
        let inner = self.temporary(ty, &format!("{flags}{} {from}, {}", opcodes[0], bounds[0]));
        Some(self.define(ty, &format!("{flags}{} {inner}, {}", opcodes[1], bounds[1])))
    }

    fn comparison(&mut self, ty: Type, number: Number, operands: [Value; 2]) -> Value {
        let predicate = match number {
            Integer => format!("G_ICMP intpred({})", self.dice.pick(INT_PREDICATES)),
            Float => format!("{}G_FCMP floatpred({})", self.flags("", number), self.dice.pick(FLOAT_PREDICATES)),
        };
        self.define(ty, &format!("{predicate}, {}", list(&operands)))
    }

    /// `ty` is one bit, or a vector of them.
    pub(super) fn condition(&mut self, ty: Type) -> Value {
        let number = if self.dice.percent(30) { Float } else { Integer };
        let compared = with_element(ty, self.any_type(number).element().bits().max(8));
        let left = self.operand(compared, number);
        if number == Float && self.menu.dialect >= Dialect::LLVM_19 && self.dice.percent(25) {
            let classes =
                self.dice.pick(&[self.dice.below(1024), 1 << self.dice.below(10), 3, 0x60, 0x90, 0x1f8, 0x204]);
            return self.define(ty, &format!("G_IS_FPCLASS {left}, {classes}"));
        }
        let right = self.operand_or_constant(compared, number, 50);
        self.comparison(ty, number, [left, right])
    }

    pub(super) fn select(&mut self, ty: Type, number: Number) -> Value {
        let mut arms = [(); 2].map(|()| self.operand_or_constant(ty, number, 40));
        let condition = if self.dice.percent(35) {
            let compared = self.comparison(with_element(ty, 1), number, arms);
            self.scope.mark_used(compared)
        } else {
            self.operand(if self.dice.percent(50) { S1 } else { with_element(ty, 1) }, Integer)
        };
        if self.dice.percent(50) {
            arms.reverse();
        }
        self.define(ty, &format!("{}G_SELECT {condition}, {}", self.flags("", number), list(&arms)))
    }

    pub(super) fn convert(&mut self, ty: Type, number: Number) -> Option<Value> {
        let from_number = if self.dice.percent(if number == Float { 50 } else { 20 }) { Float } else { Integer };
        let narrow = self.dice.pick(&[1, 8]);
        let from_bits = if from_number == Integer && self.dice.percent(25) {
            narrow
        } else {
            self.any_type(from_number).element().bits()
        };
        let widens = from_bits < ty.element().bits();
        let opcode = match (from_number, number) {
            (Integer, Float) => self.dice.pick(&["G_SITOFP", "G_UITOFP"]),
            (Float, Integer) => self.dice.pick(&["G_FPTOSI", "G_FPTOUI"]),
            _ if from_bits == ty.element().bits() => return None,
            (Float, Float) => ["G_FPTRUNC", "G_FPEXT"][usize::from(widens)],
            (Integer, Integer) if widens => self.dice.pick(&["G_ZEXT", "G_ZEXT", "G_SEXT", "G_SEXT", "G_ANYEXT"]),
            (Integer, Integer) => "G_TRUNC",
        };
        let from = self.operand_or_constant(with_element(ty, from_bits), from_number, 5);
        Some(self.define(ty, &format!("{}{opcode} {from}", self.flags(opcode, Integer))))
    }

    pub(super) fn intrinsic(&mut self, ty: Type, number: Number) -> Option<Value> {
        let (name, reads, count) = self.dice.pick(INTRINSICS);
        let has_half = self.menu.target.generation() >= Generation::Gfx9 && reads == Float && !name.contains('.');
        if reads != number || ty != S32 && !(ty == S16 && has_half) {
            return None;
        }
        let operands: Vec<_> =
            (0..count).map(|position| self.operand_or_constant(ty, number, 5 + 25 * position as u32)).collect();
        Some(self.define(ty, &format!("G_INTRINSIC intrinsic(@llvm.amdgcn.{name}), {}", list(&operands))))
    }
}
