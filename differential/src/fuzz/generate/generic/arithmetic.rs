//! Generic operations that work on each element alike.

use wavecheck_isa::opcode::GenericInt::{self, *};
use wavecheck_isa::opcode::{GenericOp, GenericRow, GenericTraits, Operation};
use wavecheck_isa::{Dialect, Features, Type};

use super::value::Number::{self, Float, Integer};
use super::value::{GenericValue, S1, S16, S32, is_float, list, with_element};
use super::writer::Writer;
use crate::fuzz::generate::menu::Opcode;

const INT_PREDICATES: &[&str] = &["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
const FLOAT_PREDICATES: &[&str] =
    &["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];
const OVERFLOWING: [GenericInt; 10] =
    [G_UADDO, G_SADDO, G_USUBO, G_SSUBO, G_UMULO, G_SMULO, G_UADDE, G_SADDE, G_USUBE, G_SSUBE];

/// Intrinsics, with their types and how many operands they take.
const INTRINSICS: &[(&str, &[Type], Number, usize)] = &[
    ("fmed3", &[S16, S32], Float, 3),
    ("rcp", &[S16, S32], Float, 1),
    ("rsq", &[S16, S32], Float, 1),
    ("fract", &[S16, S32], Float, 1),
    ("fmul.legacy", &[S32], Float, 2),
    ("ubfe", &[S32], Integer, 3),
    ("sbfe", &[S32], Integer, 3),
    ("mul.u24", &[S32], Integer, 2),
    ("mul.i24", &[S32], Integer, 2),
    ("mulhi.u24", &[S32], Integer, 2),
    ("mulhi.i24", &[S32], Integer, 2),
    ("sffbh", &[S32], Integer, 1),
    ("alignbyte", &[S32], Integer, 3),
];

/// Whether LLVM gives the operation a meaning at this type.
fn accepts(row: &GenericRow, ty: Type) -> bool {
    // There is no library to call.
    let needs_library = row.has(GenericTraits::TRANSCENDENTAL) && ty.element().bits() >= 64;
    (is_float(ty) || !row.has(GenericTraits::FLOAT)) && !needs_library
}

fn reads(row: &GenericRow) -> Number {
    if row.has(GenericTraits::FLOAT) { Float } else { Integer }
}

impl Writer<'_> {
    pub(super) fn arithmetic(&mut self, ty: Type, number: Number) -> Option<GenericValue> {
        if number == Integer && self.dice.percent(6) {
            return Some(self.overflowing(ty).0);
        }
        let suits = |opcode: Opcode| opcode.generic().is_some_and(|row| reads(row) == number && accepts(row, ty));
        self.table_operation(self.menu.generic.draw(&self.dice, suits)?, ty)
    }

    pub(super) fn table_operation(&mut self, opcode: Opcode, ty: Type) -> Option<GenericValue> {
        let row = opcode.generic().filter(|row| accepts(row, ty))?;
        self.last_opcode = Some(opcode);
        let number = reads(row);
        let operand = |position| match position {
            0 => self.operand_or_constant(ty, number, 7),
            _ if row.has(GenericTraits::SHIFTS) && position + 1 == row.operands => self.amount(ty),
            _ => self.operand_or_constant(ty, number, 40),
        };
        let operands: Vec<_> = (0..row.operands).map(operand).collect();
        let flags = match opcode.operation {
            Operation::Generic(GenericOp::Int(op)) => self.promises(op),
            _ => self.fast_math(number),
        };
        Some(self.define(ty, &format!("{flags}{} {}", opcode.name, list(&operands))))
    }

    fn fast_math(&self, number: Number) -> String {
        let flags = ["nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];
        self.dice.some_of(&flags, if number == Float && self.dice.percent(30) { 40 } else { 0 })
    }

    /// Flags such as `nsw`.
    fn promises(&self, op: GenericInt) -> String {
        let has_newer_flags = self.menu.dialect >= Dialect::LLVM_19;
        let allowed: &[&str] = match op {
            _ if self.dice.percent(70) => &[],
            G_ADD | G_SUB | G_MUL | G_SHL => &["nuw", "nsw"],
            G_LSHR | G_ASHR | G_UDIV | G_SDIV => &["exact"],
            G_OR if has_newer_flags => &["disjoint"],
            G_ZEXT if has_newer_flags => &["nneg"],
            G_TRUNC if has_newer_flags => &["nuw", "nsw"],
            _ => &[],
        };
        self.dice.some_of(allowed, 40)
    }

    /// A shift amount, which is mostly in range.
    fn amount(&mut self, ty: Type) -> GenericValue {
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
    fn overflowing(&mut self, ty: Type) -> (GenericValue, GenericValue) {
        let op = self.dice.pick(&OVERFLOWING);
        let mut operands = vec![self.operand(ty, Integer), self.operand_or_constant(ty, Integer, 40)];
        if op.row().operands == 3 {
            operands.push(self.operand_or_constant(with_element(ty, 1), Integer, 20));
        }
        let (result, carry) = (self.fresh(ty), self.fresh(with_element(ty, 1)));
        let results = format!("{}, {}", result.definition(), carry.definition());
        self.listing.lines.push(format!("{results} = {} {}", op.name(), list(&operands)));
        (self.scope.add(result), self.scope.add(carry))
    }

    /// Shifts, masks or extends part of an integer.
    pub(super) fn field(&mut self, ty: Type) -> Option<GenericValue> {
        let bits = Some(ty.element().bits()).filter(|&bits| bits > 1)?;
        let width = self.dice.pick(&[8, 16, 24, self.dice.between(1..=bits - 1)]).min(bits - 1);
        let from = self.operand(ty, Integer);
        let operation = match self.dice.below(10) {
            0..=5 => {
                let shift = self.dice.pick(&[G_SHL, G_LSHR, G_ASHR]);
                format!("{}{} {from}, {}", self.promises(shift), shift.name(), self.amount(ty))
            }
            6..=8 => format!("G_AND {from}, {}", self.integer(ty, (u64::MAX >> (64 - width.min(64))) as i64)),
            _ => format!("G_SEXT_INREG {from}, {width}"),
        };
        Some(self.define(ty, &operation))
    }

    /// Negates a number, or keeps it between two bounds.
    pub(super) fn modifier(&mut self, ty: Type, number: Number) -> Option<GenericValue> {
        let from = self.operand(ty, number);
        if self.dice.percent(45) {
            let operation = match number {
                Float => format!("{} {from}", self.dice.pick(&["G_FNEG", "G_FNEG", "G_FABS", "G_FCANONICALIZE"])),
                Integer if self.dice.percent(50) => format!("G_XOR {from}, {}", self.integer(ty, -1)),
                Integer => format!("{}G_SUB {}, {from}", self.promises(G_SUB), self.integer(ty, 0)),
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
        let flags = self.fast_math(number);
        let inner = self.temporary(ty, &format!("{flags}{} {from}, {}", opcodes[0], bounds[0]));
        Some(self.define(ty, &format!("{flags}{} {inner}, {}", opcodes[1], bounds[1])))
    }

    fn comparison(&mut self, ty: Type, number: Number, operands: [GenericValue; 2]) -> GenericValue {
        let predicate = match number {
            Integer => format!("G_ICMP intpred({})", self.dice.pick(INT_PREDICATES)),
            Float => format!("{}G_FCMP floatpred({})", self.fast_math(number), self.dice.pick(FLOAT_PREDICATES)),
        };
        self.define(ty, &format!("{predicate}, {}", list(&operands)))
    }

    /// `ty` is one bit, or a vector of them.
    pub(super) fn condition(&mut self, ty: Type) -> GenericValue {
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

    pub(super) fn select(&mut self, ty: Type, number: Number) -> GenericValue {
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
        self.define(ty, &format!("{}G_SELECT {condition}, {}", self.fast_math(number), list(&arms)))
    }

    pub(super) fn convert(&mut self, ty: Type, number: Number) -> Option<GenericValue> {
        let from_number = if self.dice.percent(if number == Float { 50 } else { 20 }) { Float } else { Integer };
        let narrow = self.dice.pick(&[1, 8]);
        let from_bits = if from_number == Integer && self.dice.percent(25) {
            narrow
        } else {
            self.any_type(from_number).element().bits()
        };
        let widens = from_bits < ty.element().bits();
        let opcode = match (from_number, number) {
            (Integer, Float) => self.dice.pick(&["G_SITOFP", "G_UITOFP"]).to_owned(),
            (Float, Integer) => self.dice.pick(&["G_FPTOSI", "G_FPTOUI"]).to_owned(),
            _ if from_bits == ty.element().bits() => return None,
            (Float, Float) => ["G_FPTRUNC", "G_FPEXT"][usize::from(widens)].to_owned(),
            (Integer, Integer) => {
                let op = if widens { self.dice.pick(&[G_ZEXT, G_ZEXT, G_SEXT, G_SEXT, G_ANYEXT]) } else { G_TRUNC };
                self.promises(op) + op.name()
            }
        };
        let from = self.operand_or_constant(with_element(ty, from_bits), from_number, 5);
        Some(self.define(ty, &format!("{opcode} {from}")))
    }

    pub(super) fn intrinsic(&mut self, ty: Type, number: Number) -> Option<GenericValue> {
        let (name, types, reads, count) = self.dice.pick(INTRINSICS);
        if reads != number || !types.contains(&ty) || ty == S16 && !self.menu.target.has(Features::GFX9_OPCODES) {
            return None;
        }
        let operands: Vec<_> =
            (0..count).map(|position| self.operand_or_constant(ty, number, 5 + 25 * position as u32)).collect();
        Some(self.define(ty, &format!("G_INTRINSIC intrinsic(@llvm.amdgcn.{name}), {}", list(&operands))))
    }
}
