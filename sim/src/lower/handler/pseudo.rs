//! The compiler's own instructions, and real ones that are not arithmetic.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{Constraint, Operand, RegOperand};
use wavecheck_isa::opcode::{Direction, Half, Pseudo, Spill, SpillFile};
use wavecheck_isa::valu::Field;
use wavecheck_isa::{Dialect, PhysReg, Type};

use super::modifiers::Modifiers;
use crate::emit::{Value, Word};
use crate::lower::fields::{Fields, register, subregister, wrong_shape};
use crate::lower::refusal::{Lowered, Obstacle, malformed, unmodelled};
use crate::lower::registers::Registers;
use crate::lower::storage::{Contents, Held};
use crate::machine::fault::Fault;
use crate::machine::layout::{PRIVATE_APERTURE, PROGRAM_COUNTER, SHARED_APERTURE};
use crate::micro::{Code, Uniformity};

pub(super) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: Pseudo) -> Lowered {
    let b = regs.b;
    match op {
        Pseudo::NoEffect | Pseudo::Bundle => Ok(()),
        Pseudo::Fence => {
            b.effect(Code::Fence, &[]);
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
            let values = [regs.source(at.source(0)?, 32)?, regs.source(at.source(1)?, 32)?];
            at.instruction.defs.iter().zip(values).try_for_each(|(result, value)| regs.write(result, value))
        }
        Pseudo::PackedMove => {
            let mut half = |position| {
                let modifiers = Modifiers::of(at, position, Modifiers::OP_SEL | Modifiers::OP_SEL_HIGH)?;
                Lowered::Ok(modifiers.packed_element(regs.source(at.source(position)?, 64)?, Half::Low))
            };
            let value = half(0)?.concat(half(1)?);
            regs.write(at.result()?, value)
        }
        Pseudo::AddWithMasks => carry_through_masks(regs, at, Value::add_carry),
        Pseudo::SubtractWithMasks => carry_through_masks(regs, at, Value::sub_borrow),
        Pseudo::ProgramCounter => regs.write(at.result()?, b.constant(64, PROGRAM_COUNTER)),
        Pseudo::RelativeAddress => relative_address(regs, at),
        Pseudo::Spill(what) if what.file == SpillFile::WholeWave => regs.on_all_lanes(|regs| spill(regs, at, what)),
        Pseudo::Spill(what) => spill(regs, at, what),
        Pseudo::ReadHardwareRegister => read_hardware_register(regs, at),
        Pseudo::WriteHardwareRegister => write_hardware_register(regs, at),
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
    let held = if is_scc(result) && source.as_virtual().is_some() && held.bits() == regs.b.wave_size() {
        (held.value.as_mask() & regs.exec()).as_value().into()
    } else if is_scc(source) {
        // Instruction selection makes a mask of SCC, but a copy that is left for after register allocation gives 1.
        let bits = regs.bits_of(result)?;
        let is_mask = result.as_virtual().is_some() && bits == regs.b.wave_size();
        if is_mask { held.value.sext(bits) } else { held.value.zext(bits) }.into()
    } else if held.bits() == 1 && fits_mask(regs.contents_of(result)?) {
        held.map(|condition| condition.to_mask().as_value())
    } else {
        held
    };
    regs.write(result, held)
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
    let [to_low, to_high] = if is_corrected { [0, 0] } else { [4, 12] };
    let offset = regs.relocation(low, to_low)?.concat(regs.relocation(high, to_high)?);
    regs.write(at.result()?, offset + PROGRAM_COUNTER as i64)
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

/// The bits of a hardware register that an immediate names.
struct HardwareField {
    register: u32,
    offset: u32,
    bits: u32,
}

impl HardwareField {
    const MODE: u32 = 1;
    const MEMORY_BASES: u32 = 15;

    fn of(at: &Decoded<'_>) -> Lowered<Self> {
        let field = at.immediate(Field::Control)? as u32;
        Ok(Self { register: field & 63, offset: field >> 6 & 31, bits: (field >> 11 & 31) + 1 })
    }
}

fn read_hardware_register(regs: &mut Registers<'_>, at: &Decoded<'_>) -> Lowered {
    let (b, field) = (regs.b, HardwareField::of(at)?);
    let whole = match field.register {
        HardwareField::MODE => b.exact(32, [b.mode().register]),
        HardwareField::MEMORY_BASES => b.constant(32, (SHARED_APERTURE | PRIVATE_APERTURE >> 16).into()),
        other => return Err(Obstacle::HardwareRegister(other)),
    };
    regs.write(at.result()?, (whole >> field.offset).zext(field.bits).zext(32))
}

fn write_hardware_register(regs: &mut Registers<'_>, at: &Decoded<'_>) -> Lowered {
    const ROUNDING_CLAMP_AND_IEEE: i64 = 0x30f;
    let (b, field) = (regs.b, HardwareField::of(at)?);
    let (HardwareField::MODE, Word::Slot(slot)) = (field.register, b.mode().register) else {
        return Err(Obstacle::HardwareRegister(field.register));
    };
    let old = b.exact(32, [Word::Slot(slot)]);
    let new = old.insert(field.offset, regs.source(at.source(0)?, field.bits)?.first_lane());
    b.require(((old ^ new) & ROUNDING_CLAMP_AND_IEEE).is(0), Fault::UnsupportedMode);
    b.write(slot, new.word(0));
    Ok(())
}
