//! Selects the `TBUFFER_LOAD_FORMAT` instruction for a generic typed buffer load.
//!
//! A descriptor or `soffset` that may differ between lanes gets a waterfall loop. The code around the load stays generic.

use rustc_hash::FxHashSet;
use wavecheck_isa::mir::Operand::Immediate;
use wavecheck_isa::mir::{Function, Instruction, VReg};
use wavecheck_isa::{Dialect, Generation, Target};

use super::builder::{Builder, expand_each};
use super::waterfall::{register_sequence, uniform_registers, vgpr_class};
use crate::pass::PassFailure;

/// The bits of the generic instruction's last-but-one immediate.
const CACHE_POLICY: i64 = 0b1_0111;
const SWIZZLED: i64 = 0b1000;

pub(super) fn run(function: &mut Function, target: Target) -> Result<(), PassFailure> {
    let uniform = uniform_registers(function);
    expand_each(function, |code, instruction| expand(code, instruction, &uniform, target))
}

/// The opcode without its addressing mode, and the number of registers that it writes.
fn opcode(instruction: &Instruction, target: Target) -> Option<(String, u32)> {
    let d16 = match instruction.opcode.as_str() {
        "G_AMDGPU_TBUFFER_LOAD_FORMAT" => false,
        "G_AMDGPU_TBUFFER_LOAD_FORMAT_D16" if target.generation() >= Generation::Gfx8 => true,
        _ => return None,
    };
    let count = instruction.memory.first()?.ty?.bits() / if d16 { 16 } else { 32 };
    let channels = "XYZW".get(..count as usize).filter(|channels| !channels.is_empty())?;
    Some(match (d16, target.has_unpacked_d16()) {
        (false, _) => (format!("TBUFFER_LOAD_FORMAT_{channels}"), count),
        (true, true) => (format!("TBUFFER_LOAD_FORMAT_D16_{channels}_gfx80"), count),
        (true, false) => (format!("TBUFFER_LOAD_FORMAT_D16_{channels}"), count.div_ceil(2)),
    })
}

fn expand(code: &mut Builder, instruction: &Instruction, uniform: &FxHashSet<VReg>, target: Target) -> Option<()> {
    let (opcode, dwords) = opcode(instruction, target)?;
    let [descriptor, vindex, voffset, soffset, Immediate(offset), Immediate(format), Immediate(aux), Immediate(idxen)] =
        &instruction.operands[..]
    else {
        return None;
    };
    let (result, _) = code.generic(instruction.defs.first()?).filter(|(_, ty)| ty.bits() == dwords * 32)?;
    let (descriptor, soffset) = (code.source(descriptor, 128)?, code.source(soffset, 32)?);
    let (vindex, voffset) = (code.source(vindex, 32)?, code.source(voffset, 32)?);

    let voffset = code.define_in("vgpr_32", format_args!("COPY {voffset}"));
    let (mode, address) = if *idxen == 0 {
        ("OFFEN", voffset)
    } else {
        let vindex = code.define_in("vgpr_32", format_args!("COPY {vindex}"));
        ("BOTHEN", code.define_in(&vgpr_class(2, target), register_sequence(&[vindex, voffset])))
    };
    let tfe = if code.function.printed_by() == Some(Dialect::LLVM_15) { " 0," } else { "" };
    let immediates = format!("{offset}, {format}, {},{tfe} {}", aux & CACHE_POLICY, u8::from(aux & SWIZZLED != 0));
    let memory = &instruction.memory.first()?.text;

    let loaded =
        code.with_scalars([(&descriptor, 4), (&soffset, 1)], uniform, target, |code, [descriptor, soffset]| {
            code.define_in(
                &vgpr_class(dwords, target),
                format_args!(
                    "{opcode}_{mode} {address}, {descriptor}, {soffset}, {immediates}, implicit $exec :: ({memory})"
                ),
            )
        });
    code.emit(format_args!("{result} = COPY {loaded}"));
    Some(())
}
