//! The operands and modifiers of matrix instructions.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::Operand;
use wavecheck_isa::opcode::{Half, MatrixFamily, MatrixOp, Number, Sign};
use wavecheck_isa::valu::Field;
use wavecheck_isa::{Features, SumRules, Target};

use super::modifiers::Modifiers;
use crate::emit::Value;
use crate::lower::fields::Fields;
use crate::lower::refusal::{Lowered, Obstacle};
use crate::lower::registers::Registers;
use crate::machine::assumption::Assumption;
use crate::machine::fault::Fault;
use crate::machine::lanes::LaneMask;
use crate::semantics::matrix::Multiplication;

pub(super) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: MatrixOp) -> Lowered {
    let (b, row, exec) = (regs.b, op.row(), regs.exec());
    let how = multiplication(at, op, b.target())?;
    let all = b.lanes(LaneMask::ALL);
    if regs.scope().is_audited() {
        // The compiler keeps nothing in the inactive lanes for it to read.
        b.require((all & !exec).is_empty(), Fault::PartialWave);
    }
    if !row.sum.is_integer() {
        b.assume(Assumption::MatrixRounding);
    }
    if how.has_copies() {
        b.assume(Assumption::MatrixCopies);
    }
    // It ignores EXEC, unless that is empty.
    regs.with_lanes(exec.any().to_mask(), |regs| {
        let mut operands = Vec::new();
        for (position, bits) in how.operand_bits().into_iter().enumerate() {
            let number = *row.factors.get(position).unwrap_or(&row.sum);
            let registers = match at.source(position)? {
                constant @ Operand::Immediate(_) => repeated(regs.source(constant, number.bits())?, bits),
                operand => regs.source(operand, bits)?,
            };
            operands.push((signed(at, how, position, registers)?, number));
        }
        if let Some(indices) = at.get(Field::Sparsity) {
            operands.push((regs.source(indices, 32)?, Number::I32));
        }
        let mut result = b.multiply_matrices(how.plan(), &operands);
        if how.has_copies() && row.sum.bits() == 16 && !row.is_tied {
            let other_half = b.constant(32, 0xffff_0000 >> how.half.offset());
            result = result.spoil(repeated(other_half, result.bits()));
        }
        regs.write(at.result()?, result)
    })
}

fn repeated(element: Value<'_>, bits: u32) -> Value<'_> {
    element.builder().join(vec![element; (bits / element.bits()) as usize])
}

/// On gfx940 and later, the lane pattern of an f64 instruction negates its operands.
fn negates_by_pattern(op: MatrixOp, target: Target) -> bool {
    op.row().sum == Number::F64 && target.has(Features::GFX940_OPCODES)
}

fn multiplication(at: &Decoded<'_>, op: MatrixOp, target: Target) -> Lowered<Multiplication> {
    let row = op.row();
    let below = |field, limit: u32| match at.immediate(field)? {
        value if (0..limit.into()).contains(&value) => Ok(value as u32),
        value => Err(Obstacle::Immediate { field, value }),
    };
    let sign = |side| {
        let has_own = matches!(row.family, MatrixFamily::Wmma | MatrixFamily::Swmmac);
        let is_signed = at.is_set(Field::Signed(side))? || at.immediate(Field::Modifiers(side))? & 1 != 0;
        Lowered::Ok(if has_own && !is_signed { Sign::Unsigned } else { Sign::Signed })
    };
    let is_high = at.is_set(Field::HighHalves)? || Modifiers::of(at, 2, Modifiers::all())?.contains(Modifiers::OP_SEL);
    let has_spare_halves = target.sum_rules() == SumRules::Gfx11 && row.sum.bits() == 16;
    let lane_pattern = below(Field::LanePattern, 8)?;
    let (broadcast_size, index_set) = match row.is_sparse() {
        // With any size but zero, the first set of indices is used.
        true => (0, if at.is_set(Field::BroadcastSize)? { 0 } else { below(Field::SparsitySet, 16)? }),
        false if row.sum == Number::F64 => (0, 0),
        false => (below(Field::BroadcastSize, row.blocks.ilog2() + 1)?, 0),
    };
    Ok(Multiplication {
        op,
        target,
        signs: [sign(0)?, sign(1)?],
        broadcast_size,
        broadcast_block: if broadcast_size == 0 { 0 } else { below(Field::BroadcastBlock, 1 << broadcast_size)? },
        lane_pattern: if row.sum == Number::F64 { 0 } else { lane_pattern },
        index_set,
        half: if is_high && has_spare_halves { Half::High } else { Half::Low },
        saturates: at.is_set(Field::Clamp)?,
    })
}

/// Applies the modifiers that change the signs of floats. On C, the one for high halves takes the absolute value.
fn signed<'a>(at: &Decoded<'_>, how: Multiplication, position: usize, registers: Value<'a>) -> Lowered<Value<'a>> {
    let (b, row) = (registers.builder(), how.op.row());
    let modifiers = Modifiers::of(at, position, Modifiers::NEG | Modifiers::NEG_HIGH | Modifiers::SELECTS)?;
    Ok(match position {
        _ if negates_by_pattern(how.op, how.target) && at.immediate(Field::LanePattern)? >> position & 1 != 0 => {
            b.join(registers.split(64).map(Value::fneg))
        }
        _ if row.sum.is_integer() || !modifiers.intersects(Modifiers::NEG | Modifiers::NEG_HIGH) => registers,
        2 => b.join(registers.split(row.sum.bits()).map(|element| modifiers.signed(element))),
        _ => {
            let in_place = (modifiers - Modifiers::OP_SEL) | Modifiers::OP_SEL_HIGH;
            b.join(registers.split(32).flat_map(|pair| Half::BOTH.map(|half| in_place.packed_element(pair, half))))
        }
    })
}
