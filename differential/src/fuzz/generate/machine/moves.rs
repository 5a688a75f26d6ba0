//! Instructions that move values about, which passes fold into their neighbours.

use wavecheck_isa::opcode::VectorFloat::*;
use wavecheck_isa::opcode::VectorInt::*;
use wavecheck_isa::opcode::VectorPacked::V_PK_MAX_F16;
use wavecheck_isa::valu::{Field, Form, Kind};
use wavecheck_isa::{Features, RegFile, SubReg};

use super::value::{Class, I32, MachineValue};
use super::writer::{Given, Writer};
use crate::fuzz::generate::constants::{float_pattern, signed};
use crate::fuzz::generate::menu::Opcode;

fn source(position: usize, operand: impl ToString) -> Given {
    (Field::Source(position), operand.to_string())
}

impl Writer<'_> {
    pub(super) fn constant(&mut self, class: Class, kind: Kind) -> Option<MachineValue> {
        let bits = 32 * class.dwords();
        // The high half of a register matters even where an instruction reads only the low one.
        let fills_register = kind.bits() == bits || kind.bits() == 16 && bits == 32 && self.dice.percent(65);
        let kind = if fills_register { kind } else { Kind::Int(bits.min(64)) };
        let (literal, inline) = (self.dice.literal(kind), self.dice.inline(kind));
        let operation = match class {
            Class::V32 => format!("V_MOV_B32_e32 {literal}, implicit $exec"),
            Class::S32 => format!("S_MOV_B32 {literal}"),
            Class::V64 => format!("V_MOV_B64_PSEUDO {literal}, implicit $exec"),
            Class::S64 if self.dice.percent(60) => format!("S_MOV_B64_IMM_PSEUDO {literal}"),
            Class::S64 => format!("S_MOV_B64 {inline}"),
            Class::Mask(_) => format!("S_MOV_B{bits} {}", self.dice.pick(&[0, -1])),
            Class::V128 | Class::S128 => return None,
        };
        Some(self.define(class, &operation))
    }

    pub(super) fn copy(&mut self, class: Class, kind: Kind) -> MachineValue {
        if class == Class::S32 && self.dice.percent(35) {
            let (lanes, result) = (self.operand(Class::V32, kind), self.fresh(class));
            self.emit(format!("{} = V_READFIRSTLANE_B32 {lanes}, implicit $exec", result.definition("sreg_32_xm0")));
            return self.scope.add(result);
        } else if class == self.mask() && self.dice.percent(30) {
            return self.define(class, &format!("COPY {}", self.masks().exec));
        }
        let broadcasts = class.file().is_vector() && self.dice.percent(45);
        let from = self.operand(if broadcasts { Class::of(RegFile::Sgpr, 32 * class.dwords()) } else { class }, kind);
        match class {
            Class::V32 if self.dice.percent(35) => self.define(class, &format!("V_MOV_B32_e32 {from}, implicit $exec")),
            Class::S32 if self.dice.percent(25) => self.define(class, &format!("S_MOV_B32 {from}")),
            _ => self.define(class, &format!("COPY {from}")),
        }
    }

    /// Moves around a cycle of physical registers, with other work between them.
    pub(super) fn exchange(&mut self) {
        let class = self.dice.pick(&[Class::V32, Class::V32, Class::V64]);
        let [spare, first, second] = [(); 3].map(|()| self.fresh(class));
        for (to, from) in [(spare, first), (first, second), (second, spare)] {
            match class == Class::V32 && self.dice.percent(50) {
                true => self.assign(to, &format!("V_MOV_B32_e32 {from}, implicit $exec")),
                false => self.assign(to, &format!("COPY {from}")),
            };
            if self.dice.percent(25) {
                self.arithmetic(None);
            }
        }
    }

    pub(super) fn tuple(&mut self, class: Class, kind: Kind) -> MachineValue {
        let part_class = Class::of(class.file(), if class == Class::V128 && self.dice.percent(50) { 64 } else { 32 });
        let count = class.dwords() / part_class.dwords();
        let parts: Vec<_> = (0..count).map(|_| self.operand(part_class, kind)).collect();
        self.join(class, &parts)
    }

    /// The parts are of one class, lowest first.
    pub(super) fn join(&mut self, class: Class, parts: &[MachineValue]) -> MachineValue {
        let whole = self.fresh(class);
        let indexed = (0..).zip(parts);
        if self.is_allocated() {
            indexed.for_each(|(index, part)| self.emit(format!("{} = COPY {part}", whole.part(part.class, index))));
            return self.scope.add(whole);
        }
        let place = |index, part: &MachineValue| SubReg::dwords(index * part.class.dwords(), part.class.dwords());
        let mut operands: Vec<_> =
            indexed.map(|(index, part)| format!("{part}, %subreg.{}", place(index, part))).collect();
        if self.dice.percent(15) {
            operands.reverse();
        }
        self.assign(whole, &format!("REG_SEQUENCE {}", operands.join(", ")))
    }

    /// What the lanes keep that a DPP instruction does not write.
    pub(super) fn old(&mut self, class: Class, kind: Kind) -> MachineValue {
        let made = match self.dice.below(10) {
            0 | 1 if !self.is_allocated() => Some(self.define(class, "IMPLICIT_DEF")),
            2 if class == Class::V32 => Some(self.define(class, "V_MOV_B32_e32 0, implicit $exec")),
            0..=7 => self.constant(class, kind),
            _ => None,
        };
        made.map(|value| self.scope.mark_used(value)).unwrap_or_else(|| self.whole(class))
    }

    pub(super) fn shuffle(&mut self, class: Class, kind: Kind) -> Option<MachineValue> {
        let (from, old) = (self.operand(class, kind), self.old(class, kind));
        let opcode = if class == Class::V32 { "V_MOV_B32_dpp" } else { "V_MOV_B64_DPP_PSEUDO" };
        self.menu.find(V_MOV_B32, Form::Dpp)?;
        let control =
            self.dpp_control(class == Class::V64 && self.menu.target.has(Features::WIDE_DPP) && self.dice.percent(50));
        let [rows, banks] = [(); 2].map(|()| if self.dice.percent(80) { 15 } else { self.dice.below(16) });
        let (bound, result) = (u8::from(self.dice.percent(60)), self.tied_to(old));
        Some(
            self.assign(
                result,
                &format!("{opcode} {old}, {from}, {control}, {rows}, {banks}, {bound}, implicit $exec"),
            ),
        )
    }

    /// Extracts, places or joins bytes and words.
    pub(super) fn field(&mut self) -> Option<MachineValue> {
        let offset = if self.dice.percent(90) { self.dice.pick(&[8, 16, 16, 24]) } else { self.dice.below(33) };
        let width = if self.dice.percent(90) { self.dice.pick(&[8, 16]) } else { self.dice.below(32) };
        let from = self.operand(Class::V32, I32);
        let has_16_bit = self.menu.find(V_LSHRREV_B16, Form::E64).is_some();
        match self.dice.below(10) {
            0..=4 => {
                let shifts = [V_LSHRREV_B32, V_ASHRREV_I32, V_LSHLREV_B32, V_LSHRREV_B16, V_ASHRREV_I16, V_LSHLREV_B16];
                let shift = self.dice.pick(&shifts[..if has_16_bit && self.dice.percent(50) { 6 } else { 3 }]);
                let amount = match self.dice.percent(20) {
                    true => self.temporary(Class::S32, &format!("S_MOV_B32 {offset}")).to_string(),
                    false => offset.to_string(),
                };
                self.named(shift, &[source(0, amount), source(1, from)])
            }
            5 | 6 => {
                let offset = if self.dice.percent(30) { 0 } else { offset };
                let extract = self.dice.pick(&[V_BFE_U32, V_BFE_I32]);
                self.named(extract, &[source(0, from), source(1, offset), source(2, width)])
            }
            7 | 8 => {
                let mask = ((1_u64 << width) - 1) << if self.dice.percent(80) { 0 } else { offset };
                let mask = self.temporary(Class::S32, &format!("S_MOV_B32 {}", signed(mask, 32)));
                self.named(V_AND_B32, &[source(0, mask), source(1, from)])
            }
            _ => {
                let [first, second] = [(); 2].map(|()| {
                    let opcode = self.menu.vector.draw(&self.dice, |opcode| opcode.form == Form::Sdwa);
                    let partial = opcode.and_then(|opcode| self.vector(opcode, &[])).unwrap_or(from);
                    self.scope.mark_used(partial)
                });
                self.named(V_OR_B32, &[source(0, first), source(1, second)])
            }
        }
    }

    /// Clamps, scales or changes the sign of a float.
    pub(super) fn modifier(&mut self, kind: Kind) -> Option<MachineValue> {
        let bits = if kind.bits() == 16 || self.dice.percent(25) { 16 } else { 32 };
        let gives_float = |opcode: Opcode| opcode.vector().is_some_and(|(row, _)| row.result == Kind::Float(bits));
        let from = self
            .vector(self.menu.vector.draw(&self.dice, gives_float)?, &[])
            .filter(|from| from.class == Class::V32)?;
        self.scope.mark_used(from);
        let factor = float_pattern(self.dice.pick(&[0.5, 2.0, 4.0, 1.0, -1.0]), bits);
        let [add, multiply, maximum] =
            if bits == 16 { [V_ADD_F16, V_MUL_F16, V_MAX_F16] } else { [V_ADD_F32, V_MUL_F32, V_MAX_F32] };
        let (opcode, first, clamp_percent) = match self.dice.below(5) {
            0 => (self.menu.find(add, Form::E64), from.to_string(), 10),
            1 | 2 => (self.menu.find(multiply, Form::E64), signed(factor, 32).to_string(), 10),
            _ if bits == 16 && self.dice.percent(30) => {
                (self.menu.find(V_PK_MAX_F16, Form::Bare), from.to_string(), 100)
            }
            _ => (self.menu.find(maximum, Form::E64), from.to_string(), 100),
        };
        let clamp = (Field::Clamp, u8::from(self.dice.percent(clamp_percent)).to_string());
        self.vector(opcode?, &[source(0, first), source(1, from), clamp])
    }
}
