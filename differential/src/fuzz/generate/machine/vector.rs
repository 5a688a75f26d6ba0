//! Vector ALU instructions, written from their descriptors.

use wavecheck_isa::dpp::DppControl;
use wavecheck_isa::opcode::{Implicit, Operation, VectorFloat, VectorInt, VectorOp, VectorRow, VectorTraits};
use wavecheck_isa::valu::{Encoding, Field, Form, Kind, Signature};
use wavecheck_isa::{Features, PhysReg, RegFile};

use super::value::{Class, I32, MachineValue};
use super::writer::{Given, Writer, Written};
use crate::fuzz::generate::menu::Opcode;
use crate::fuzz::profile::Construct;

const SDWA_DWORD: u32 = 6;
const SDWA_PRESERVE: u32 = 2;
const OP_SEL: u32 = 4;
const OP_SEL_HIGH: u32 = 8;

/// One instruction while its operands are chosen.
struct Draft<'a> {
    row: &'a VectorRow,
    /// It scales one of its other two sources, which take no modifiers.
    is_division_scale: bool,
    signature: &'a Signature,
    form: Form,
    /// An instruction reads at most one scalar register or literal.
    bus_is_free: bool,
    tied: Option<MachineValue>,
}

impl Writer<'_> {
    pub(super) fn arithmetic(&mut self, wanted: Option<Class>) -> Option<MachineValue> {
        let suits = |opcode: Opcode| {
            opcode.vector().is_some_and(|(_, signature)| wanted.is_none_or(|class| class == result_class(signature)))
        };
        self.vector(self.menu.vector.draw(&self.dice, suits)?, &[])
    }

    /// Writes the construct, and most often an instruction that takes its result.
    pub(super) fn feed(&mut self, construct: Construct) -> Option<MachineValue> {
        let is_used = matches!(construct, Construct::Shuffle | Construct::Constant) || self.dice.percent(60);
        let position = self.dice.below(2) as usize;
        let read_kind = |opcode: Opcode| {
            let (_, signature) = opcode.vector().filter(|(row, _)| row.literal_source.is_none())?;
            let kind = signature.sources.get(position).copied();
            kind.filter(|&kind| kind != Kind::BIT && class_of(signature, kind) == Class::V32)
        };
        let choices = if self.dice.percent(8) { &self.menu.compares } else { &self.menu.vector };
        let user = choices.draw(&self.dice, |opcode| read_kind(opcode).is_some())?;
        self.depth += 1;
        let made = self.make(construct, Class::V32, read_kind(user)?);
        let result = made.filter(|_| is_used).and_then(|value| {
            self.scope.mark_used(value);
            self.vector(user, &[(Field::Source(position), value.to_string())])
        });
        self.depth -= 1;
        result.or(made).or_else(|| self.arithmetic(None))
    }

    pub(super) fn compare(&mut self) -> Option<MachineValue> {
        self.vector(self.menu.compares.draw(&self.dice, |_| true)?, &[])
    }

    /// A lane mask that needs no other.
    pub(super) fn plain_compare(&mut self) -> MachineValue {
        let (left, right) = (self.existing(Class::V32), self.existing(Class::V32));
        let right = if left == right { self.dice.inline(I32).to_string() } else { right.to_string() };
        let condition = self.dice.pick(&["LT_I32", "GT_U32", "EQ_U32", "NE_U32"]);
        self.temporary(self.mask(), &format!("V_CMP_{condition}_e64 {left}, {right}, implicit $exec"))
    }

    /// The operation in its short or long form. What is given must suit both.
    pub(super) fn named(&mut self, operation: VectorInt, given: &[Given]) -> Option<MachineValue> {
        let short = self.dice.percent(40).then(|| self.menu.find(operation, Form::E32)).flatten();
        self.vector(short.or_else(|| self.menu.find(operation, Form::E64))?, given)
    }

    /// An earlier instruction, perhaps with its sources swapped or one operand changed.
    pub(super) fn repeat(&mut self) {
        if self.written.is_empty() {
            self.arithmetic(None);
        }
        let index = self.dice.below(self.written.len() as u32) as usize;
        let Some(Written { opcode, mut operands }) = self.written.get(index).cloned() else { return };
        let position = |source| operands.iter().position(|(field, _)| *field == Field::Source(source));
        let (Some((_, signature)), form) = (opcode.vector(), opcode.form) else { return };
        if let (Some(first), Some(second), true) = (position(0), position(1), self.dice.percent(40))
            && signature.sources[0] == signature.sources[1]
            && (form == Form::Dpp || form == Form::E64)
        {
            (operands[first].0, operands[second].0) = (Field::Source(1), Field::Source(0));
        } else if self.dice.percent(30) {
            operands.retain(|(field, _)| matches!(field, Field::Source(_)));
        }
        self.vector(opcode, &operands);
    }

    /// Writes the instruction, and gives its first result.
    pub(super) fn vector(&mut self, opcode: Opcode, given: &[Given]) -> Option<MachineValue> {
        let ((row, signature), form) = (opcode.vector()?, opcode.form);
        let (fields, implicit) = (opcode.layout(self.menu.dialect)?, opcode.implicit());
        let reads_mask = signature.sources.last() == Some(&Kind::BIT);
        let reads_vcc = implicit.contains(&Implicit::Use(PhysReg::VCC));
        let is_division_scale = matches!(
            opcode.operation,
            Operation::Vector(VectorOp::Float(VectorFloat::V_DIV_SCALE_F32 | VectorFloat::V_DIV_SCALE_F64))
        );
        let bus_is_free = !reads_mask && given.is_empty() && row.literal_source.is_none();
        let mut draft = Draft { row, is_division_scale, signature, form, bus_is_free, tied: None };

        let mut operands = Vec::new();
        for &field in &fields {
            let chosen = given.iter().find(|(known, _)| *known == field).map(|(_, text)| text.clone());
            operands.push((field, chosen.unwrap_or_else(|| self.field_operand(&mut draft, field))));
        }
        if is_division_scale {
            let position = |source| fields.iter().position(|&field| field == Field::Source(source));
            let (scaled, same) = (position(0)?, position(self.dice.between(1..=2) as usize)?);
            operands[same].1 = operands[scaled].1.clone();
        }
        let has = |wanted: Field, value: u32| operands.contains(&(wanted, value.to_string()));
        let preserved = has(Field::DstUnused, SDWA_PRESERVE).then(|| self.whole(Class::V32));
        if reads_vcc && (!self.has_vcc || self.dice.percent(40)) {
            let mask = self.operand(self.mask(), I32);
            self.emit(format!("{} = COPY {mask}", self.vcc()));
        }

        let writes_mask = signature.carry_out || signature.is_compare();
        let names_mask = signature.names_mask_result(form);
        let is_float = signature.sources.iter().chain([&signature.result]).any(|kind| kind.is_float());
        let mut texts: Vec<_> = operands.iter().map(|(_, text)| text.clone()).collect();
        texts.extend(implicit.iter().map(Implicit::to_string));
        texts.extend(preserved.map(|old| format!("implicit {old}(tied-def 0)")));

        let result = (!signature.is_compare()).then(|| match preserved.or(draft.tied) {
            Some(operand) => self.tied_to(operand),
            None => self.fresh(result_class(signature)),
        });
        let only_vcc = form == Form::Sdwa && !self.menu.target.has(Features::SDWA_SCALARS);
        let mask = names_mask.then(|| if only_vcc { self.vcc() } else { self.fresh(self.mask()) });
        let results: Vec<_> = result.iter().chain(&mask).map(|&value| self.definition(value)).collect();
        let assignment = if results.is_empty() { String::new() } else { format!("{} = ", results.join(", ")) };
        let flags = if is_float { self.dice.some_of(&["nsz"], 15) + "nofpexcept " } else { String::new() };
        self.emit(format!("{assignment}{flags}{} {}", opcode.name, texts.join(", ")));
        if !self.is_allocated() {
            self.written.push(Written { opcode, operands });
        }

        let keeps_mask = writes_mask && (signature.is_compare() || self.dice.percent(40));
        let mask = keeps_mask.then(|| match mask.unwrap_or(self.vcc()) {
            mask if mask == self.vcc() && !self.is_allocated() => self.define(self.mask(), &format!("COPY {mask}")),
            mask => self.scope.add(mask),
        });
        result.map(|result| self.scope.add(result)).or(mask)
    }

    /// A value that is no part of another, as a tied operand must be.
    pub(super) fn whole(&mut self, class: Class) -> MachineValue {
        let value = self.operand(class, I32);
        if value.is_whole() { value } else { self.temporary(class, &format!("COPY {value}")) }
    }

    fn field_operand(&mut self, draft: &mut Draft<'_>, field: Field) -> String {
        let (dice, signature) = (&self.dice, draft.signature);
        let is_plain_sdwa = draft.form == Form::Sdwa && !self.menu.target.has(Features::SDWA_SCALARS);
        let sometimes = |chance, range| if dice.percent(chance) { dice.between(range) } else { 0 };
        let immediate = match field {
            Field::Source(position) => return self.source(draft, position),
            Field::Old => {
                let old = self.old(result_class(signature), signature.result);
                return draft.tied.insert(old).to_string();
            }
            Field::Modifiers(position) => self.modifiers(draft, position),
            Field::Clamp if signature.result.is_float() => sometimes(12, 1..=1),
            Field::Clamp if draft.row.has(VectorTraits::SATURATES) && self.menu.target.has(Features::INTEGER_CLAMP) => {
                sometimes(12, 1..=1)
            }
            Field::Omod if signature.result.is_float() && !is_plain_sdwa => sometimes(8, 1..=3),
            Field::DppControl => self.dpp_control(signature.sources[0].bits().max(signature.result.bits()) > 32),
            Field::RowMask | Field::BankMask => 15 - sometimes(25, 1..=15),
            Field::BoundControl => dice.below(2),
            Field::DstSel if signature.accumulates => SDWA_DWORD,
            Field::DstUnused if signature.accumulates => 0,
            Field::DstSel | Field::SourceSel(_) => SDWA_DWORD - sometimes(60, 1..=6),
            Field::DstUnused => sometimes(30, 1..=2),
            _ => 0,
        };
        immediate.to_string()
    }

    pub(super) fn dpp_control(&self, is_wide: bool) -> u32 {
        let exists =
            |control: &DppControl| self.menu.target.has(control.requires()) && (!is_wide || control.needs_gfx90a());
        // Most of the numbers are quad permutations.
        let wants_quads = !is_wide && self.dice.percent(25);
        let controls = DppControl::all().filter(exists).map(|control| control.immediate() as u32);
        self.dice.pick(&controls.filter(|&control| (control <= 0xff) == wants_quads).collect::<Vec<_>>())
    }

    fn modifiers(&self, draft: &Draft<'_>, position: usize) -> u32 {
        let (signature, kind) = (draft.signature, draft.signature.sources[position]);
        let sometimes = |bits| if self.dice.percent(25) { self.dice.below(32) & bits } else { 0 };
        let signs = if kind.is_float() { sometimes(3) } else { 0 };
        match signature.encoding {
            _ if draft.form == Form::Sdwa && !kind.is_float() => {
                u32::from(self.dice.percent(25)) * self.menu.dialect.sdwa_sign_extend() as u32
            }
            Encoding::OpSel if kind.bits() == 16 => signs | sometimes(OP_SEL),
            Encoding::Packed | Encoding::Mix => signs | OP_SEL_HIGH ^ sometimes(OP_SEL | OP_SEL_HIGH),
            Encoding::Dot | Encoding::NarrowDot => OP_SEL_HIGH,
            _ if draft.is_division_scale => 0,
            _ => signs,
        }
    }

    fn source(&mut self, draft: &mut Draft<'_>, position: usize) -> String {
        let (signature, kind) = (draft.signature, draft.signature.sources[position]);
        let vector = class_of(signature, kind);
        let bits = 32 * vector.dwords();
        let scalar = Class::of(RegFile::Sgpr, bits);
        if kind == Kind::BIT {
            return self.operand(self.mask(), kind).to_string();
        } else if draft.row.literal_source == Some(position) {
            return self.dice.literal(kind).to_string();
        } else if signature.accumulates && position + 1 == signature.sources.len() {
            let accumulator = self.whole(vector);
            return draft.tied.insert(accumulator).to_string();
        }
        let takes_any = match draft.form {
            _ if bits > 64 => false,
            Form::E32 => position == 0,
            Form::Dpp | Form::LongDpp => false,
            Form::Sdwa => self.menu.target.has(Features::SDWA_SCALARS),
            _ => position == 0 || draft.row.literal_source.is_none(),
        };
        match self.dice.below(100) {
            // A source that may have either width has no one pattern for a float.
            0..12 if signature.encoding == Encoding::Mix => self.dice.inline(I32).to_string(),
            0..12 if takes_any && draft.form != Form::Sdwa => self.dice.inline(kind).to_string(),
            12..27 if takes_any && std::mem::take(&mut draft.bus_is_free) => self.operand(scalar, kind).to_string(),
            27..37 if takes_any && draft.form == Form::E32 && bits <= 32 && std::mem::take(&mut draft.bus_is_free) => {
                self.dice.literal(kind).to_string()
            }
            _ => self.operand(vector, kind).to_string(),
        }
    }
}

/// The vector registers that hold an operand of this kind.
fn class_of(signature: &Signature, kind: Kind) -> Class {
    Class::of(RegFile::Vgpr, kind.bits() * if signature.encoding == Encoding::Packed { 2 } else { 1 })
}

fn result_class(signature: &Signature) -> Class {
    class_of(signature, signature.result)
}
