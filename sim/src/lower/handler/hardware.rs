//! The hardware registers, of which MODE matters most.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::Instruction;
use wavecheck_isa::opcode::{Operation, Pseudo};
use wavecheck_isa::valu::Field;
use wavecheck_isa::{Features, PhysReg};

use crate::abi::sets_hardware_register;
use crate::lower::fields::Fields;
use crate::lower::refusal::{Lowered, Obstacle};
use crate::lower::registers::Registers;
use crate::machine::fault::Fault;
use crate::machine::layout::{PRIVATE_APERTURE, SHARED_APERTURE};

const MODE: u32 = 1;
/// Of TRAPSTS, only the bit that says that an access was out of range is modelled. None is.
const MEMORY_VIOLATION: HardwareField = HardwareField { register: 3, offset: 8, bits: 1 };
const MEMORY_BASES: u32 = 15;
/// On gfx10, where it is not an SGPR.
const FLAT_SCRATCH: [u32; 2] = [20, 21];

/// The bits of MODE that index vector registers and skip vector instructions, up to gfx9.
const INDEXING_AND_SKIPPING: i64 = 3 << 27;

/// Some bits of a hardware register.
#[derive(PartialEq)]
struct HardwareField {
    register: u32,
    offset: u32,
    bits: u32,
}

impl HardwareField {
    fn of(at: &Decoded<'_>) -> Lowered<Self> {
        if let Operation::Pseudo(Pseudo::SetMode { offset }) = at.descriptor.operation {
            return Ok(Self { register: MODE, offset, bits: 4 });
        }
        let field = at.immediate(Field::Control)? as u32;
        Ok(Self { register: field & 63, offset: field >> 6 & 31, bits: (field >> 11 & 31) + 1 })
    }
}

/// The bits of MODE that an instruction may make other than they are in `initial`.
pub(in crate::lower) fn changed_mode_bits(instruction: &Instruction, initial: u32) -> Option<u32> {
    if !sets_hardware_register(instruction) {
        return None;
    }
    let at = Decoded::new(instruction, None).ok()?;
    let field = HardwareField::of(&at).ok().filter(|field| field.register == MODE)?;
    let changed = at.source(0).ok()?.as_immediate().map_or(u32::MAX, |new| (new as u32) << field.offset ^ initial);
    Some(changed & (u32::MAX >> (32 - field.bits)) << field.offset)
}

pub(super) fn read(regs: &mut Registers<'_>, at: &Decoded<'_>) -> Lowered {
    let (b, field) = (regs.b, HardwareField::of(at)?);
    let whole = match field.register {
        MODE => b.mode(),
        _ if field == MEMORY_VIOLATION => b.constant(32, 0),
        MEMORY_BASES if b.has(Features::BEFORE_GFX12) => {
            b.constant(32, (SHARED_APERTURE | PRIVATE_APERTURE >> 16).into())
        }
        other => return Err(Obstacle::HardwareRegister(other)),
    };
    regs.write(at.result()?, (whole >> field.offset).zext(field.bits).zext(32))
}

pub(super) fn write(regs: &mut Registers<'_>, at: &Decoded<'_>) -> Lowered {
    let (b, field) = (regs.b, HardwareField::of(at)?);
    let part = regs.source(at.source(0)?, field.bits)?.first_lane();
    if field == MEMORY_VIOLATION && part.as_constant() == Some(0) {
        return Ok(());
    }
    if field.register == MODE {
        let new = b.mode().insert(field.offset, part);
        if b.has(Features::BEFORE_GFX10) {
            b.require(((b.mode() ^ new) & INDEXING_AND_SKIPPING).is(0), Fault::UnsupportedMode);
        }
        b.set_mode(new);
        return Ok(());
    }
    let half = PhysReg::FLAT_SCRATCH.units().zip(FLAT_SCRATCH).find(|&(_, number)| number == field.register);
    let Some((half, _)) = half.filter(|_| b.has(Features::BEFORE_GFX12)) else {
        return Err(Obstacle::HardwareRegister(field.register));
    };
    regs.write_physical(half.into(), part);
    Ok(())
}
