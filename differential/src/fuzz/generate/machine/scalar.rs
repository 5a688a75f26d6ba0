//! Scalar ALU instructions, written from their descriptors.

use wavecheck_isa::RegFile;
use wavecheck_isa::opcode::Sign;
use wavecheck_isa::valu::Kind;

use super::value::{Class, I32, MachineValue};
use super::writer::Writer;
use crate::fuzz::generate::menu::Opcode;

impl Writer<'_> {
    /// Any scalar instruction, and often one that depends on the SCC it leaves.
    pub(super) fn any_scalar(&mut self) {
        let result = self.scalar(None);
        if let Some(result) = result.filter(|result| result.class == Class::S32 && self.dice.percent(25)) {
            let condition = self.dice.pick(&["LG_U32", "EQ_U32", "LG_I32", "EQ_I32", "GT_U32", "GE_I32"]);
            let against = if self.dice.percent(60) { 0 } else { self.dice.literal(I32) };
            self.emit(format!("S_CMP_{condition} {result}, {against}, implicit-def $scc"));
            self.scalar_select(Class::S32);
        } else if result.is_none() || self.has_scc && self.dice.percent(25) {
            self.scalar_select(Class::S32);
        }
    }

    /// Many rewrites need several things at once: a constant of one pattern, a result in the place of its source, and to go
    /// wrong, a reader of what else the instruction leaves. Drawn apart, those nearly never meet.
    pub(super) fn update(&mut self) -> Option<MachineValue> {
        let is_binary = |opcode: Opcode| {
            opcode.scalar().is_some_and(|row| {
                let is_plain =
                    row.tied.is_none() && row.immediate.is_none() && row.literal_source.is_none() && !row.reads_scc;
                is_plain && !row.is_float && row.sources == [32, 32] && row.result == Some(32)
            })
        };
        let (opcode, own) = (self.menu.scalar.draw(&self.dice, is_binary)?, self.whole(Class::S32));
        let mut operands = vec![own.to_string(), self.dice.pattern().to_string()];
        operands.rotate_left(usize::from(self.dice.percent(25)));
        operands.extend(opcode.implicit().iter().map(ToString::to_string));
        self.ensure_scc();
        let result = self.tied_to(own);
        self.assign(result, &format!("{} {}", opcode.name, operands.join(", ")));
        Some(self.scalar_select(Class::S32))
    }

    pub(super) fn scalar(&mut self, wanted: Option<Class>) -> Option<MachineValue> {
        let suits = |opcode: Opcode| {
            opcode.scalar().is_some_and(|row| {
                // A conditional move reads its own result, which SSA form cannot say.
                (self.is_allocated() || !row.conditional)
                    && wanted.is_none_or(|class| row.result == Some(32 * class.dwords()))
            })
        };
        let opcode = self.menu.scalar.draw(&self.dice, suits)?;
        let (name, row) = (&opcode.name, opcode.scalar()?);
        let on_masks = wanted.map_or_else(|| self.dice.percent(40), |class| class == self.mask());
        let mask = self.mask();
        let class = |bits| if bits == 32 * mask.dwords() && on_masks { mask } else { Class::of(RegFile::Sgpr, bits) };

        let (mut operands, mut tied, mut has_literal) = (Vec::new(), None, row.literal_source.is_some());
        for (position, &bits) in row.sources.iter().enumerate() {
            let kind = if row.is_float { Kind::Float(bits) } else { Kind::Int(bits) };
            let immediate = row.immediate.filter(|_| position + 1 == row.sources.len());
            operands.push(match self.dice.below(100) {
                _ if row.tied == Some(position) => tied.insert(self.whole(class(bits))).to_string(),
                _ if row.literal_source == Some(position) => self.dice.literal(kind).to_string(),
                _ if immediate == Some(Sign::Unsigned) => (self.dice.literal(kind) & 0xffff).to_string(),
                _ if immediate.is_some() => self.dice.literal(kind).to_string(),
                _ if row.immediate.is_some() => self.operand(class(bits), kind).to_string(),
                0..15 => self.dice.inline(kind).to_string(),
                15..40 if bits == 32 && !std::mem::replace(&mut has_literal, true) => {
                    self.dice.literal(kind).to_string()
                }
                15..30 if class(bits) == mask => self.masks().exec.to_string(),
                _ => self.operand(class(bits), kind).to_string(),
            });
        }
        operands.extend(opcode.implicit().iter().map(ToString::to_string));
        if row.reads_scc {
            self.ensure_scc();
        }
        let Some(bits) = row.result else {
            self.emit(format!("{name} {}", operands.join(", ")));
            return None;
        };
        let result = match tied.or_else(|| self.reused_source(class(bits), &operands)) {
            Some(operand) => self.tied_to(operand),
            None => self.fresh(class(bits)),
        };
        if row.conditional {
            operands.push(format!("implicit {result}"));
        }
        self.assign(result, &format!("{name} {}", operands.join(", ")));
        self.has_scc &= !row.declares_scc;
        Some(result)
    }

    /// A register allocator often puts a result where a source was.
    fn reused_source(&mut self, class: Class, operands: &[String]) -> Option<MachineValue> {
        let is_source = |value: &MachineValue| value.class == class && operands.contains(&value.to_string());
        (self.is_allocated() && self.dice.percent(60)).then(|| self.scope.choose(&self.dice, is_source))?
    }

    pub(super) fn scalar_select(&mut self, class: Class) -> MachineValue {
        let operands = match self.dice.percent(50) {
            true => self.dice.pick(&["-1, 0", "1, 0", "0, -1"]).to_owned(),
            false => format!("{}, {}", self.existing(class), self.dice.inline(I32)),
        };
        self.ensure_scc();
        self.define(class, &format!("S_CSELECT_B{} {operands}, implicit $scc", 32 * class.dwords()))
    }

    pub(super) fn ensure_scc(&mut self) {
        if !self.has_scc {
            let (left, right) = (self.existing(Class::S32), self.dice.inline(I32));
            let condition = self.dice.pick(&["LT_I32", "GT_U32", "LG_U32"]);
            self.emit(format!("S_CMP_{condition} {left}, {right}, implicit-def $scc"));
        }
    }
}
