//! The forms and modifiers of vector rows: what surrounds the function of one lane.

use wavecheck_isa::dpp::{self, DppControl};
use wavecheck_isa::mir::{Instruction, Operand};
use wavecheck_isa::valu::{Encoding, Field, Form, Kind};
use wavecheck_isa::{Dialect, Generation, PhysReg};

use super::operand::{immediate, wrong_count};
use super::{Assumption, Lowered, Lowerer, unsupported};
use crate::emit::Value;
use crate::rows::{Arguments, HighHalf, VectorRow};

/// The bits of a source's modifier operand.
const NEG: i64 = 1;
const ABS: i64 = 2;
const NEG_HIGH: i64 = 2;
const OP_SEL: i64 = 4;
const OP_SEL_HIGH: i64 = 8;
/// In the first source's modifiers, of a VOP3 instruction.
const DST_OP_SEL: i64 = 8;

/// An instruction with its operands named.
struct Decoded<'i> {
    row: &'i VectorRow,
    form: Form,
    instruction: &'i Instruction,
    fields: Vec<Field>,
}

impl<'i> Decoded<'i> {
    fn operand(&self, field: Field) -> Option<&'i Operand> {
        self.fields.iter().position(|&known| known == field).map(|position| &self.instruction.operands[position])
    }

    /// Zero for a field that this form lacks.
    fn immediate(&self, field: Field) -> Lowered<i64> {
        self.operand(field).map_or(Ok(0), immediate)
    }

    fn modifiers(&self, source: usize, allowed: i64) -> Lowered<i64> {
        match self.immediate(Field::Modifiers(source))? {
            modifiers if modifiers & !allowed == 0 => Ok(modifiers),
            modifiers => unsupported(format!("the source modifiers {modifiers}")),
        }
    }
}

/// The part of a register that an SDWA selector names, as an offset and a width.
fn sdwa_part(selector: i64) -> Lowered<(u32, u32)> {
    match selector {
        0..=3 => Ok((8 * selector as u32, 8)),
        4 | 5 => Ok((16 * (selector as u32 - 4), 16)),
        6 => Ok((0, 32)),
        _ => unsupported(format!("the SDWA selector {selector}")),
    }
}

fn signed(value: Value<'_>, abs: bool, neg: bool) -> Value<'_> {
    let value = if abs { value.fabs() } else { value };
    if neg { value.fneg() } else { value }
}

/// What DPP did to an instruction's lanes.
pub(super) struct Dpp<'a> {
    /// The mask of the lanes that get the result.
    pub written: Value<'a>,
    /// The mask of the lanes whose source the manuals disagree on.
    pub disputed: Value<'a>,
}

impl<'a> Dpp<'a> {
    pub fn merge(&self, result: Value<'a>, old: Value<'a>) -> Value<'a> {
        self.written.lane_bit().select(result, old)
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn vector(&mut self, row: &VectorRow, form: Form, instruction: &Instruction) -> Lowered {
        let signature = &row.signature;
        let dialects = self.env.context.dialect.into_iter().chain(Dialect::ALL);
        let fields = dialects
            .map(|dialect| signature.layout(form, dialect))
            .find(|fields| fields.len() == instruction.operands.len());
        let results = usize::from(!signature.is_compare()) + usize::from(signature.names_mask_result(form));
        let Some(fields) = fields.filter(|_| instruction.defs.len() == results) else {
            return wrong_count(instruction);
        };
        if self.indexing {
            return unsupported("register indexing turned on");
        }
        if instruction.opcode.starts_with("V_DIV_") {
            self.assume(Assumption::DivisionHelpers);
        } else if instruction.opcode.starts_with("V_COS_") && self.b.generation < Generation::Gfx9 {
            self.assume(Assumption::CosineRange);
        }
        let decoded = Decoded { row, form, instruction, fields };
        if signature.encoding == Encoding::Packed {
            return self.packed(&decoded);
        }

        let mut arguments = [self.b.constant(32, 0); 4];
        let mut dpp = None;
        for (position, &kind) in signature.sources.iter().enumerate() {
            arguments[position] = match decoded.operand(Field::Source(position)) {
                None => self.read_physical(PhysReg::VCC).lane_bit(),
                Some(operand) if kind == Kind::BIT => self.source(operand, 1)?,
                Some(operand) => self.vector_source(&decoded, position, operand, &mut dpp)?,
            };
        }
        let (value, carry) = self.evaluate(&decoded, arguments)?;

        if let Some(bit) = if signature.is_compare() { Some(value) } else { carry } {
            let mut mask = bit.ballot();
            if let Some(dpp) = &dpp {
                self.assume(Assumption::UnwrittenCarry);
                mask = mask.undefine((!dpp.written | dpp.disputed) & self.b.active(), u32::MAX);
            }
            match instruction.defs.last().filter(|_| signature.names_mask_result(form)) {
                Some(result) => self.write(result, mask)?,
                None => self.write_physical(PhysReg::VCC, mask),
            }
            if row.writes_exec {
                self.set_exec(mask);
            }
        }
        if signature.is_compare() {
            return Ok(());
        }
        let mut value = self.place(&decoded, value)?;
        if let Some(dpp) = dpp {
            value = dpp.merge(value, self.old(&decoded, value.bits())?);
        }
        self.write(&instruction.defs[0], value)
    }

    fn vector_source(
        &mut self,
        decoded: &Decoded<'_>,
        position: usize,
        operand: &Operand,
        dpp: &mut Option<Dpp<'a>>,
    ) -> Lowered<Value<'a>> {
        let (signature, kind) = (&decoded.row.signature, decoded.row.signature.sources[position]);
        let whole = if kind.bits() < 32 { Kind::Int(32) } else { kind };
        let mut value = if decoded.form == Form::Dpp && position == usize::from(decoded.row.reversed) {
            if decoded.row.reversed {
                self.assume(Assumption::ReversedDpp);
            }
            let [control, rows, banks, bound] =
                [Field::DppControl, Field::RowMask, Field::BankMask, Field::BoundControl]
                    .map(|field| decoded.immediate(field));
            let stored = self.stored_source(operand, whole.bits())?;
            let (moved, lanes) = self.dpp(stored, [control?, rows?, banks?, bound?])?;
            *dpp = Some(lanes);
            moved
        } else if decoded.instruction.opcode.ends_with("_PSEUDO") {
            self.source(operand, whole.bits())?
        } else {
            self.encoded_source(operand, whole)?
        };

        let sign_modifiers = if kind.is_float() { NEG | ABS } else { 0 };
        let modifiers = match signature.encoding {
            _ if decoded.form == Form::Sdwa && decoded.operand(Field::SourceSel(position)).is_some() => {
                let extension = self.env.context.dialect.map_or(1 | 16, Dialect::sdwa_sign_extend);
                // The encoder drops a float's request for sign extension.
                let modifiers = decoded.modifiers(position, sign_modifiers | extension)?;
                let (offset, bits) = sdwa_part(decoded.immediate(Field::SourceSel(position))?)?;
                value = value.slice(offset, bits).extend(32, !kind.is_float() && modifiers != 0);
                modifiers & sign_modifiers
            }
            Encoding::OpSel => {
                let halves = if kind.bits() == 16 { OP_SEL } else { 0 }
                    | if position == 0 && signature.result.bits() == 16 { DST_OP_SEL } else { 0 };
                let modifiers = decoded.modifiers(position, sign_modifiers | halves)?;
                value = if modifiers & OP_SEL != 0 { value.slice(16, 16) } else { value };
                modifiers
            }
            Encoding::Mix => {
                let modifiers = decoded.modifiers(position, NEG | ABS | OP_SEL | OP_SEL_HIGH)?;
                if modifiers & OP_SEL_HIGH != 0 {
                    value = value.slice(if modifiers & OP_SEL != 0 { 16 } else { 0 }, 16).convert(32);
                }
                modifiers
            }
            Encoding::Dot if signature.result.is_float() && position < 2 => {
                let modifiers = decoded.modifiers(position, NEG | NEG_HIGH | OP_SEL | OP_SEL_HIGH)?;
                value = packed_element(value, modifiers, false).concat(packed_element(value, modifiers, true));
                0
            }
            Encoding::Dot | Encoding::NarrowDot => decoded.modifiers(position, OP_SEL_HIGH | sign_modifiers & NEG)?,
            _ => decoded.modifiers(position, sign_modifiers)?,
        };
        Ok(signed(value.zext(kind.bits()), modifiers & ABS != 0, modifiers & NEG != 0))
    }

    /// Moves a register between lanes, given `dpp_ctrl`, the row and bank masks, and `bound_ctrl`.
    pub(super) fn dpp(
        &mut self,
        stored: Value<'a>,
        [control, rows, banks, bound]: [i64; 4],
    ) -> Lowered<(Value<'a>, Dpp<'a>)> {
        let Some(control) = DppControl::new(control) else { return unsupported(format!("the dpp_ctrl {control:#x}")) };
        self.assume(Assumption::InactiveDppSource);
        let enabled = dpp::enabled_lanes(rows, banks);
        let sourceless: u64 = (0..64).filter(|&lane| control.source(lane).is_none()).map(|lane| 1 << lane).sum();
        let disputed = if control.is_row_broadcast() { sourceless & enabled } else { 0 };
        if disputed != 0 {
            self.assume(Assumption::RowBroadcast);
        }
        let (moved, has_source) = stored.shuffle(|lane| control.source(lane).filter(|_| enabled >> lane & 1 != 0));
        let (enabled, disputed) = (self.b.constant(64, enabled), self.b.constant(64, disputed));
        let (moved, written) = match bound {
            0 => (moved, has_source.undefine(disputed, u32::MAX)),
            _ => (has_source.lane_bit().select(moved, moved.literal(0)), enabled),
        };
        Ok((moved.poison_if(disputed.lane_bit()), Dpp { written, disputed }))
    }

    /// The row's result with its output modifiers applied, and its carry.
    fn evaluate(&mut self, decoded: &Decoded<'_>, arguments: Arguments<'a>) -> Lowered<(Value<'a>, Option<Value<'a>>)> {
        let (row, kind) = (decoded.row, decoded.row.signature.result);
        let (clamp, omod) = (decoded.immediate(Field::Clamp)? != 0, decoded.immediate(Field::Omod)?);
        let compute = match &row.saturated {
            _ if !clamp || kind.is_float() || kind == Kind::BIT => &row.compute,
            Some(saturated) if self.b.generation >= Generation::Gfx8 => saturated,
            _ => return unsupported("clamp"),
        };
        let computed = compute(arguments);
        let mut value = computed.zext(kind.bits());
        if omod != 0 {
            let Some(&factor) = [2.0, 4.0, 0.5].get(omod.wrapping_sub(1) as usize).filter(|_| kind.is_float()) else {
                return unsupported("omod");
            };
            // The hardware ignores omod in IEEE mode, and where denormal results are kept. It loses the sign of a zero.
            let ignored = self.b.keeps_denormals(kind.bits(), true) | i64::from(self.b.mode.get().ieee);
            value = ignored.select(value, value.fmul(value.real(factor)).fadd(value.real(0.0)));
        }
        if kind.is_float() {
            let floats = arguments.into_iter().zip(&row.signature.sources).filter(|(_, kind)| kind.is_float());
            value = self.fast_math(decoded.instruction, floats.map(|(argument, _)| argument), value);
            value = if clamp { value.clamp() } else { value };
        }
        Ok((value, row.signature.carry_out.then(|| computed.sign())))
    }

    /// What the lanes and bits that an instruction does not write are left holding.
    fn old(&mut self, decoded: &Decoded<'_>, bits: u32) -> Lowered<Value<'a>> {
        let signature = &decoded.row.signature;
        let accumulator = decoded.operand(Field::Source(signature.sources.len() - 1)).filter(|_| signature.accumulates);
        match decoded.operand(Field::Old).or(accumulator) {
            Some(operand) => self.source(operand, bits),
            // The compiler does not know what an untied result register held.
            None => Ok(self.b.junk(bits, true)),
        }
    }

    /// Makes a whole register of a result that is narrower, or that SDWA moves.
    fn place(&mut self, decoded: &Decoded<'_>, value: Value<'a>) -> Lowered<Value<'a>> {
        let to_high_half = decoded.row.signature.encoding == Encoding::OpSel
            && decoded.immediate(Field::Modifiers(0))? & DST_OP_SEL != 0;
        let whole = match decoded.row.high_half {
            _ if value.bits() != 16 => value,
            high_half if to_high_half || high_half == HighHalf::Written => self.old(decoded, 32)?.insert(16, value),
            HighHalf::UnspecifiedOnGfx9 if self.b.generation >= Generation::Gfx9 => value.anyext(32),
            HighHalf::KeptOnGfx9 if self.b.generation >= Generation::Gfx9 => self.old(decoded, 32)?.insert(0, value),
            _ => value.zext(32),
        };
        if decoded.form != Form::Sdwa {
            return Ok(whole);
        }
        let (offset, bits) = sdwa_part(decoded.immediate(Field::DstSel)?)?;
        let part = whole.zext(bits);
        match decoded.immediate(Field::DstUnused)? {
            0 => Ok(part.zext(32) << offset),
            1 => Ok(part.sext(32) << offset),
            2 => {
                let mut uses = decoded.instruction.implicit.iter().filter(|operand| !operand.is_def());
                let tied =
                    uses.rfind(|operand| operand.as_physical().is_none_or(|register| register.file().is_vector()));
                Ok(self.read(tied.unwrap_or(&decoded.instruction.defs[0]))?.anyext(32).insert(offset, part))
            }
            other => unsupported(format!("the dst_unused {other}")),
        }
    }

    fn packed(&mut self, decoded: &Decoded<'_>) -> Lowered {
        let signature = &decoded.row.signature;
        let allowed = OP_SEL | OP_SEL_HIGH | if signature.result.is_float() { NEG | NEG_HIGH } else { 0 };
        let mut halves = [[self.b.constant(32, 0); 4]; 2];
        for (position, kind) in signature.sources.iter().enumerate() {
            let Some(operand) = decoded.operand(Field::Source(position)) else {
                return wrong_count(decoded.instruction);
            };
            let modifiers = decoded.modifiers(position, allowed)?;
            let whole = match operand {
                Operand::Immediate(_) if kind.bits() == 32 => self.source(operand, 32)?.zext(64),
                _ => self.source(operand, 2 * kind.bits())?,
            };
            [halves[0][position], halves[1][position]] =
                [false, true].map(|high| packed_element(whole, modifiers, high));
        }
        let (low, high) = (self.evaluate(decoded, halves[0])?.0, self.evaluate(decoded, halves[1])?.0);
        self.write(&decoded.instruction.defs[0], low.concat(high))
    }
}

/// The element of a packed source that goes to the low or high half of the operation.
pub(super) fn packed_element(whole: Value<'_>, modifiers: i64, high: bool) -> Value<'_> {
    let (select, neg) = if high { (OP_SEL_HIGH, NEG_HIGH) } else { (OP_SEL, NEG) };
    let bits = whole.bits() / 2;
    signed(whole.slice(if modifiers & select != 0 { bits } else { 0 }, bits), false, modifiers & neg != 0)
}
