//! The compiler's own instructions, and scalar instructions that are not arithmetic.

use wavecheck_isa::PhysReg;
use wavecheck_isa::mir::{FrameIndex, Instruction, Operand, RegOperand};

use super::indirect::subregister;
use super::operand::{immediate, register as register_operand, shape, wrong_count};
use super::valu::packed_element;
use super::{Lowered, Lowerer, invalid, unsupported};
use crate::catalog::Catalog;
use crate::emit::{Value, Word};
use crate::machine::layout::{PRIVATE_APERTURE, PROGRAM_COUNTER, SHARED_APERTURE};
use crate::micro::{Code, Slot};
use crate::{Family, Fault};

/// Hints, timing and debug information.
const NO_EFFECT: &str = "BUNDLE KILL CFI_INSTRUCTION DBG_VALUE DBG_VALUE_LIST DBG_LABEL DBG_PHI DBG_INSTR_REF EH_LABEL
    LIFETIME_START LIFETIME_END FAKE_USE ADJCALLSTACKUP ADJCALLSTACKDOWN SCHED_BARRIER SCHED_GROUP_BARRIER IGLP_OPT
    SI_MASKED_UNREACHABLE S_SLEEP S_SETPRIO S_INCPERFLEVEL S_DECPERFLEVEL S_TTRACEDATA S_ICACHE_INV V_NOP_e32 V_NOP_e64 DS_NOP
    G_PREFETCH V_CLREXCP_e32 V_CLREXCP_e64 S_WAKEUP
    amdgcn.sched.barrier amdgcn.sched.group.barrier amdgcn.iglp.opt amdgcn.s.sleep amdgcn.s.setprio amdgcn.s.nop amdgcn.unreachable";

/// What orders one lane's memory accesses against another's. Passes turn a fence into waits and cache controls.
const FENCES: &str = "ATOMIC_FENCE G_FENCE MEMBARRIER S_BARRIER WAVE_BARRIER S_WAITCNT S_WAITCNT_soft S_WAITCNT_lds_direct
    BUFFER_WBINVL1 BUFFER_WBINVL1_VOL BUFFER_WBINVL1_SC BUFFER_WBL2 BUFFER_INVL2 S_DCACHE_INV S_DCACHE_INV_VOL S_DCACHE_WB
    S_DCACHE_WB_VOL amdgcn.s.barrier amdgcn.wave.barrier amdgcn.s.waitcnt amdgcn.buffer.wbinvl1 amdgcn.buffer.wbinvl1.vol
    amdgcn.buffer.wbinvl1.sc amdgcn.s.dcache.inv amdgcn.s.dcache.inv.vol amdgcn.s.dcache.wb amdgcn.s.dcache.wb.vol";

const COPIES: &str = "COPY WQM SOFT_WQM STRICT_WQM STRICT_WWM EXIT_STRICT_WWM EXIT_STRICT_WQM ARITH_FENCE
    amdgcn.wqm amdgcn.softwqm amdgcn.wwm amdgcn.strict.wwm amdgcn.strict.wqm";

pub(super) fn register(catalog: &mut Catalog) {
    catalog.add_all(NO_EFFECT, Family::Pseudo, |_, _| Ok(()));
    catalog.add_all(FENCES, Family::Memory, |l, _| {
        l.b.effect(Code::Fence, &[]);
        Ok(())
    });
    catalog.add_all(COPIES, Family::Pseudo, |l, instruction| l.copy(instruction));
    catalog.add_all("IMPLICIT_DEF G_IMPLICIT_DEF INIT_UNDEF", Family::Pseudo, |l, instruction| {
        instruction.defs.iter().try_for_each(|result| {
            let (bits, scalar) = (l.read_stored(result)?.bits(), l.is_scalar(result)?);
            l.write(result, l.b.junk(bits, !scalar))
        })
    });
    subregisters(catalog);
    moves(catalog);
    spills(catalog);
    hardware_registers(catalog);
}

fn subregisters(catalog: &mut Catalog) {
    catalog.add("REG_SEQUENCE", Family::Pseudo, |l, instruction| {
        let [result] = &instruction.defs[..] else { return wrong_count(instruction) };
        let mut whole = l.b.junk(l.type_of(result)?.bits(), false);
        for pair in instruction.operands.chunks(2) {
            let [source, part] = pair else { return wrong_count(instruction) };
            whole = l.with_part(whole, source, part)?;
        }
        l.write(result, whole)
    });
    catalog.add("INSERT_SUBREG", Family::Pseudo, |l, instruction| {
        let ([result], [whole, source, part]) = shape(instruction)?;
        let whole = l.typed(whole)?;
        let whole = l.with_part(whole, source, part)?;
        l.write(result, whole)
    });
    catalog.add("SUBREG_TO_REG", Family::Pseudo, |l, instruction| {
        let ([result], [_, source, part]) = shape(instruction)?;
        let whole = l.b.junk(l.type_of(result)?.bits(), false);
        let whole = l.with_part(whole, source, part)?;
        l.write(result, whole)
    });
    catalog.add("EXTRACT_SUBREG", Family::Pseudo, |l, instruction| {
        let ([result], [whole, part]) = shape(instruction)?;
        let (whole, part) = (l.typed(whole)?, subregister(part)?);
        l.write(result, whole.slice(part.offset(), part.bits()))
    });
}

fn moves(catalog: &mut Catalog) {
    for bits in [32, 64] {
        catalog.add(format!("AV_MOV_B{bits}_IMM_PSEUDO"), Family::Pseudo, move |l, instruction| {
            let ([result], [source]) = shape(instruction)?;
            let value = l.source(source, bits)?;
            l.write(result, value)
        });
    }
    catalog.add("SI_INIT_M0", Family::Pseudo, |l, instruction| {
        let value = l.source(&shape::<0, 1>(instruction)?.1[0], 32)?;
        l.write_physical(PhysReg::M0, value);
        Ok(())
    });
    catalog
        .add("V_SWAP_B32", Family::Vector, |l, instruction| {
            let ([first, second], [a, b]) = shape(instruction)?;
            let (a, b) = (l.source(a, 32)?, l.source(b, 32)?);
            l.write(first, a)?;
            l.write(second, b)
        })
        .on(crate::rows::GFX9_UP);
    catalog
        .add("V_PK_MOV_B32", Family::Vector, |l, instruction| {
            let ([result], [first_modifiers, first, second_modifiers, second, ..]) = shape::<1, 9>(instruction)?;
            let mut half = |source, modifiers| match immediate(modifiers)? {
                modifiers if modifiers & 3 == 0 => Ok(packed_element(l.source(source, 64)?, modifiers, false)),
                _ => unsupported("a negated source"),
            };
            let value = half(first, first_modifiers)?.concat(half(second, second_modifiers)?);
            l.write(result, value)
        })
        .on(wavecheck_isa::Target::is_gfx90a);
    for (names, subtracts) in [("S_UADDO_PSEUDO S_ADD_CO_PSEUDO", false), ("S_USUBO_PSEUDO S_SUB_CO_PSEUDO", true)] {
        catalog.add_all(names, Family::Pseudo, move |l, instruction| {
            let ([result, carry_out], [a, b, carry_in @ ..]) = (&instruction.defs[..], &instruction.operands[..])
            else {
                return wrong_count(instruction);
            };
            let (a, b) = (l.uniform_source(a, 32)?, l.uniform_source(b, 32)?);
            let carry = carry_in.first().map_or(Ok(l.b.constant(1, 0)), |mask| l.uniform_source(mask, 1))?;
            let both = if subtracts { a.sub_borrow(b, carry) } else { a.add_carry(b, carry) };
            l.write(result, both.zext(32))?;
            l.write(carry_out, both.sign().sext(64))
        });
    }
    catalog.add_all("S_GETPC_B64 S_GETPC_B64_pseudo amdgcn.s.getpc", Family::Scalar, |l, instruction| {
        l.write(&shape::<1, 0>(instruction)?.0[0], l.b.constant(64, PROGRAM_COUNTER))
    });
    catalog.add("SI_PC_ADD_REL_OFFSET", Family::Pseudo, |l, instruction| {
        let ([result], [low, high]) = shape(instruction)?;
        // LLVM 15 adds the literals' distances from the PC here already; later versions when they expand the pseudo.
        let is_corrected = match (low, high) {
            (Operand::Symbol { offset: low, .. }, Operand::Symbol { offset: high, .. }) => low != high,
            _ => l.env.context.dialect == Some(wavecheck_isa::Dialect::LLVM_15),
        };
        let offset = l
            .relocation(low, if is_corrected { 0 } else { 4 })?
            .concat(l.relocation(high, if is_corrected { 0 } else { 12 })?);
        l.write(result, offset + PROGRAM_COUNTER as i64)
    });
}

/// A spill slot is private to its spills and reloads, so it is held in registers.
fn spills(catalog: &mut Catalog) {
    for bits in [32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 512, 1024] {
        for kind in
            ["S", "V", "A", "AV", "WWM_V", "WWM_AV"].into_iter().filter(|kind| bits == 32 || !kind.starts_with("WWM"))
        {
            for (suffix, saves) in [("SAVE", true), ("RESTORE", false)] {
                catalog.add(
                    format!("SI_SPILL_{kind}{bits}_{suffix}"),
                    Family::Pseudo,
                    move |l, instruction| match kind.starts_with("WWM") {
                        true => l.on_all_lanes(|l| l.spill(instruction, bits, false, saves)),
                        false => l.spill(instruction, bits, kind == "S", saves),
                    },
                );
            }
        }
    }
}

const MODE: i64 = 1;
const MEMORY_BASES: i64 = 15;

/// Which hardware register an immediate names, and the offset and width of the field in it.
fn hardware_field(operand: &Operand) -> Lowered<(i64, u32, u32)> {
    let field = immediate(operand)?;
    Ok((field & 63, (field >> 6 & 31) as u32, (field >> 11 & 31) as u32 + 1))
}

fn hardware_registers(catalog: &mut Catalog) {
    catalog.add_all("S_GETREG_B32 S_GETREG_B32_const amdgcn.s.getreg", Family::Scalar, |l, instruction| {
        let ([result], [field]) = shape(instruction)?;
        let (id, offset, bits) = hardware_field(field)?;
        let register = match id {
            MODE => l.b.exact(32, [l.b.mode.get().register]),
            MEMORY_BASES => l.b.constant(32, (SHARED_APERTURE | PRIVATE_APERTURE >> 16).into()),
            _ => return unsupported(format!("hardware register {id}")),
        };
        l.write(result, (register >> offset).zext(bits).zext(32))
    });
    catalog.add_all(
        "S_SETREG_B32 S_SETREG_B32_mode S_SETREG_IMM32_B32 S_SETREG_IMM32_B32_mode",
        Family::Scalar,
        |l, instruction| {
            let ([], [value, field]) = shape(instruction)?;
            let ((MODE, offset, bits), Word::Slot(slot)) = (hardware_field(field)?, l.b.mode.get().register) else {
                return unsupported("a hardware register other than MODE");
            };
            let old = l.b.exact(32, [Word::Slot(slot)]);
            let new = old.insert(offset, l.source(value, bits)?.first_lane());
            const ROUNDING_CLAMP_AND_IEEE: i64 = 0x30f;
            l.b.require(((old ^ new) & ROUNDING_CLAMP_AND_IEEE).is(0), Fault::UnsupportedMode);
            l.b.write(slot, new.word(0));
            Ok(())
        },
    );
}

impl<'a> Lowerer<'a> {
    fn with_part(&mut self, whole: Value<'a>, source: &Operand, part: &Operand) -> Lowered<Value<'a>> {
        let part = subregister(part)?;
        Ok(whole.insert(part.offset(), self.source(source, part.bits())?))
    }

    fn spill_slots(&mut self, index: FrameIndex, offset: i64, bits: u32, scalar: bool) -> Vec<Slot> {
        let keys = (0..i64::from(bits / 32)).map(|dword| (index, offset.wrapping_add(4 * dword), scalar));
        keys.map(|key| *self.scope.spills.entry(key).or_insert_with(|| self.b.register(scalar))).collect()
    }

    fn spill(&mut self, instruction: &Instruction, bits: u32, scalar: bool, saves: bool) -> Lowered {
        let (register, place): (&RegOperand, _) = match (&instruction.defs[..], &instruction.operands[..]) {
            ([], [data, place @ ..]) if saves => (register_operand(data)?, place),
            ([result], place) if !saves => (result, place),
            _ => return wrong_count(instruction),
        };
        let slots = match *place {
            [Operand::Frame(index)] => self.spill_slots(index, 0, bits, scalar),
            [Operand::Frame(index), _, Operand::Immediate(offset)] => self.spill_slots(index, offset, bits, scalar),
            _ => return invalid("no frame object"),
        };
        if !saves {
            return self.write(register, self.b.exact(bits, slots.into_iter().map(Word::Slot)));
        }
        let value = self.read(register)?.anyext(bits);
        slots.into_iter().zip(value.raw_words()).for_each(|(slot, word)| self.b.write(slot, word));
        Ok(())
    }
}
