//! The compiler's own instructions, and real ones that are not arithmetic.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{Constraint, Operand, RegOperand};
use wavecheck_isa::opcode::{Direction, Half, Properties, Pseudo, Spill, SpillFile};
use wavecheck_isa::valu::Field;
use wavecheck_isa::{Dialect, PhysReg, Type};

use super::hardware;
use super::modifiers::Modifiers;
use crate::emit::Value;
use crate::lower::fields::{Fields, register, subregister, wrong_shape};
use crate::lower::refusal::{Lowered, malformed, unmodelled};
use crate::lower::registers::Registers;
use crate::lower::storage::{Contents, Held};
use crate::machine::layout::{PROGRAM_COUNTER, whole_program_counter};
use crate::micro::{Code, Meeting, Uniformity};

pub(super) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: Pseudo) -> Lowered {
    let b = regs.b;
    match op {
        Pseudo::NoEffect | Pseudo::Bundle => Ok(()),
        Pseudo::Fence => {
            let code = match () {
                _ if at.descriptor.is(Properties::SIGNALS_BARRIER) => Code::Barrier(Meeting::Signal),
                _ if at.descriptor.is(Properties::AWAITS_BARRIER) => Code::Barrier(Meeting::Wait),
                _ if at.descriptor.is(Properties::BARRIER) => Code::Barrier(Meeting::Both),
                _ => Code::Fence,
            };
            b.effect(code, &[]);
            Ok(())
        }
        Pseudo::Copy | Pseudo::MarkedCopy | Pseudo::WideningCopy(_) => copy(regs, at),
        Pseudo::Undefined => at.instruction.defs.iter().try_for_each(|result| {
            let junk = b.junk(regs.read_stored(result)?.bits(), regs.uniformity_of(result)?);
            regs.write(result, junk)
        }),
        Pseudo::RegSequence => {
            let mut whole = b.junk(regs.bits_of(at.result()?)?, Uniformity::Uniform).into();
            for pair in at.instruction.operands.chunks(2) {
                let [source, part] = pair else { return Err(wrong_shape(at.instruction)) };
                whole = with_part(regs, whole, source, part)?;
            }
            regs.write(at.result()?, whole)
        }
        Pseudo::InsertSubregister | Pseudo::SubregisterToRegister => {
            let whole = match at.get(Field::Old) {
                Some(old) => regs.held(old)?,
                None => b.junk(regs.bits_of(at.result()?)?, Uniformity::Uniform).into(),
            };
            let whole = with_part(regs, whole, at.source(0)?, at.operand(Field::SubRegister)?)?;
            regs.write(at.result()?, whole)
        }
        Pseudo::ExtractSubregister => {
            let part = regs.held(at.source(0)?)?.part(Some(subregister(at.operand(Field::SubRegister)?)?));
            regs.write(at.result()?, part)
        }
        Pseudo::MoveImmediate { bits } => {
            let value = regs.source(at.source(0)?, bits)?;
            regs.write(at.result()?, value)
        }
        Pseudo::InitM0 => {
            let value = regs.source(at.source(0)?, 32)?;
            regs.write_physical(PhysReg::M0, value);
            Ok(())
        }
        Pseudo::Swap => {
            let [first, second] = at.results()?;
            let bits = regs.bits_of(first)?;
            let [to_first, to_second] =
                [regs.source(at.source(0)?, bits)?, regs.source(at.source(1)?, bits)?].map(|one| one.zext(32));
            regs.write(first, to_first)?;
            // Two halves may share a register, and extending them has made copies.
            if bits == 16 {
                b.commit();
            }
            regs.write(second, to_second)
        }
        Pseudo::PackedMove => {
            let mut half = |position| {
                let modifiers = Modifiers::of(at, position, Modifiers::SELECTS)?;
                Lowered::Ok(modifiers.packed_element(regs.source(at.source(position)?, 64)?, Half::Low))
            };
            let value = half(0)?.concat(half(1)?);
            regs.write(at.result()?, value)
        }
        Pseudo::AddWithMasks => carry_through_masks(regs, at, Value::add_carry),
        Pseudo::SubtractWithMasks => carry_through_masks(regs, at, Value::sub_borrow),
        Pseudo::ProgramCounter => regs.write(at.result()?, b.constant(64, PROGRAM_COUNTER)),
        Pseudo::WholeProgramCounter => regs.write(at.result()?, b.constant(64, whole_program_counter(b.target()))),
        Pseudo::RelativeAddress => relative_address(regs, at),
        Pseudo::Spill(what) if what.file == SpillFile::WholeWave => regs.on_all_lanes(|regs| spill(regs, at, what)),
        Pseudo::Spill(what) => spill(regs, at, what),
        Pseudo::ReadHardwareRegister => hardware::read(regs, at),
        Pseudo::WriteHardwareRegister | Pseudo::SetMode { .. } => hardware::write(regs, at),
        Pseudo::NarrowRounding { bits } => {
            at.require_clear(Field::Clamp)?;
            at.require_clear(Field::Omod)?;
            let wide =
                Modifiers::of(at, 0, Modifiers::NEG | Modifiers::ABS)?.signed(regs.source(at.source(0)?, 2 * bits)?);
            regs.write(at.result()?, wide.convert_rounding(bits, b.signed(2, at.immediate(Field::Control)?)))
        }
    }
}

/// `COPY`, and the pseudos that are copies with a meaning to one pass.
pub(super) fn copy(regs: &mut Registers<'_>, at: &Decoded<'_>) -> Lowered {
    let result = at.result()?;
    let Some(source) = at.register(Field::Source(0)) else {
        let value = regs.typed(at.source(0)?)?;
        return regs.write(result, value);
    };
    if is_mask_of_other_size(regs, result) && regs.uniformity_of(source)? == Uniformity::Varying {
        return unmodelled("a 32-bit lane mask");
    }
    let (held, is_scc) = (regs.read(source)?, |operand: &RegOperand| operand.as_physical() == Some(PhysReg::SCC));
    let fits_mask = |contents| matches!(contents, Contents::Mask | Contents::MaskOrData);
    let held = if is_scc(result) && trades_masks_with_scc(regs, source, held.bits()) {
        (held.value.as_mask() & regs.exec()).as_value().into()
    } else if is_scc(source) {
        // Instruction selection makes a mask of SCC, but a copy that is left for after register allocation gives 1.
        let bits = regs.bits_of(result)?;
        let is_mask = trades_masks_with_scc(regs, result, bits);
        if is_mask { held.value.sext(bits) } else { held.value.zext(bits) }.into()
    } else if held.bits() == 1 && fits_mask(regs.contents_of(result)?) {
        held.map(|condition| condition.to_mask().as_value())
    } else {
        held
    };
    regs.write(result, held)
}

/// SelectionDAG copies masks to and from SCC, and GlobalISel copies dwords. In wave32 only the function tells which.
fn trades_masks_with_scc(regs: &Registers<'_>, other: &RegOperand, bits: u32) -> bool {
    let is_global_isel =
        || ["legalized", "selected"].iter().any(|key| regs.scope().function.header.flag(key) == Some(true));
    other.as_virtual().is_some() && bits == regs.b.wave_size() && (bits == 64 || !is_global_isel())
}

fn is_mask_of_other_size(regs: &Registers<'_>, operand: &RegOperand) -> bool {
    let info = operand.as_virtual().and_then(|register| regs.scope().function.registers.get(&register));
    info.filter(|info| info.ty == Some(Type::scalar(1))).is_some_and(|info| match &info.constraint {
        Constraint::Class(class) => !class.is_vector() && class.bits() < regs.b.wave_size(),
        Constraint::Bank(_) | Constraint::None => false,
    })
}

fn with_part<'a>(regs: &mut Registers<'a>, whole: Held<'a>, source: &Operand, part: &Operand) -> Lowered<Held<'a>> {
    let part = subregister(part)?;
    let poison = source.as_register().map(|source| regs.read(source)).transpose()?.and_then(|held| held.poison);
    let held = Held { value: regs.source(source, part.bits())?, poison: poison.map(|bits| bits.zext(part.bits())) };
    Ok(whole.insert(part.offset(), held))
}

fn carry_through_masks<'a>(
    regs: &mut Registers<'a>,
    at: &Decoded<'_>,
    op: fn(Value<'a>, Value<'a>, Value<'a>) -> Value<'a>,
) -> Lowered {
    let [result, carry_out] = at.results()?;
    let (a, b) = (regs.source(at.source(0)?, 32)?.uniform(), regs.source(at.source(1)?, 32)?.uniform());
    let carry = at.get(Field::Source(2)).map_or(Ok(regs.b.constant(1, 0)), |mask| regs.condition(mask))?;
    let both = op(a, b, carry.uniform());
    regs.write(result, both.zext(32))?;
    regs.write_mask(carry_out, both.sign().to_mask())
}

fn relative_address(regs: &mut Registers<'_>, at: &Decoded<'_>) -> Lowered {
    let (low, high) = (at.source(0)?, at.source(1)?);
    // LLVM 15 adds the literals' distances from the PC here already; later versions when they expand the pseudo.
    let is_corrected = match (low, high) {
        (Operand::Symbol { offset: low, .. }, Operand::Symbol { offset: high, .. }) => low != high,
        _ => regs.scope().environment.context.dialect == Some(Dialect::LLVM_15),
    };
    let [to_low, to_high] = if is_corrected { [4, 12] } else { [0, 0] };
    let offset = regs.relocation(low, to_low)?.concat(regs.relocation(high, to_high)?);
    regs.write(at.result()?, offset + whole_program_counter(regs.b.target()) as i64)
}

fn spill(regs: &mut Registers<'_>, at: &Decoded<'_>, Spill { file, bits, direction }: Spill) -> Lowered {
    let &Operand::Frame(index) = at.operand(Field::Address)? else { return malformed("no frame object") };
    let uniformity = Uniformity::varying_if(file != SpillFile::Scalar);
    let slot = regs.spill_slot(index, at.immediate(Field::Offset)?, bits, uniformity);
    match direction {
        Direction::Save => {
            let held = regs.read(register(at.operand(Field::Data)?)?)?;
            regs.cells.store(&slot, None, held.resize(bits));
            Ok(())
        }
        Direction::Restore => {
            let held = regs.cells.load(&slot);
            regs.write(at.result()?, held)
        }
    }
}
