//! The operands and SCC of scalar rows.

use wavecheck_isa::PhysReg;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::Register;
use wavecheck_isa::opcode::{ExecEffect, Properties, ScalarOp, ScalarRow, SccResult};
use wavecheck_isa::valu::Kind;

use super::scalar_float::{once_for_the_wave, write_result};
use crate::emit::Value;
use crate::lower::fields::Fields;
use crate::lower::refusal::Lowered;
use crate::lower::registers::Registers;
use crate::micro::Uniformity;
use crate::semantics::{self, Arguments, arguments};

pub(super) fn lower<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, op: ScalarOp) -> Lowered {
    let row = op.row();
    if row.is_float {
        let compute = |regs: &mut Registers<'a>| Ok(semantics::scalar::compute(op, sources(regs, at, row)?));
        return once_for_the_wave(regs, at, compute, if row.result.is_some() { write_result } else { write_scc });
    }
    let mut all = sources(regs, at, row)?;
    if row.is_scalar_only {
        all[0] = all[0].uniform();
    }
    // An operation on 32 bits of EXEC leaves the rest alone.
    let exec = if row.result == Some(32) { PhysReg::EXEC.first().into() } else { PhysReg::EXEC };
    let implicit = match row.exec {
        Some(_) => Some(exec),
        None => row.reads_scc.then_some(PhysReg::SCC),
    };
    if let Some(register) = implicit {
        all[row.sources.len()] = regs.read_physical(register);
    }
    let implicit = all[row.sources.len()];

    let computed = semantics::scalar::compute(op, all);
    let value = row.result.map_or(computed, |bits| computed.zext(bits));
    match row.scc {
        SccResult::Unchanged => {}
        SccResult::NonZero => regs.write_physical(PhysReg::SCC, value.is_nonzero()),
        SccResult::Computed => regs.write_physical(PhysReg::SCC, computed.sign()),
    }
    let Some(result) = at.instruction.defs.first() else { return Ok(()) };
    let written = match row.exec {
        Some(ExecEffect::Saves) => implicit,
        None if row.conditional => implicit.select(value, regs.read(result)?.value),
        Some(ExecEffect::Writes) | None => value,
    };
    regs.write(result, written)?;
    if row.exec.is_some() {
        regs.write_physical(exec, value);
    }
    Ok(())
}

fn sources<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, row: &ScalarRow) -> Lowered<Arguments<'a>> {
    let mut all = arguments(regs.b, &[]);
    for (position, &bits) in row.sources.iter().enumerate() {
        let is_missing = at.source(position)?.as_register().is_some_and(|source| source.register == Register::None);
        all[position] = match at.descriptor.is(Properties::PSEUDO) {
            // A prologue adds `$noreg` where a kernel was given no offset into scratch.
            _ if is_missing => regs.b.junk(bits, Uniformity::Uniform),
            true => regs.source(at.source(position)?, bits)?,
            false => regs.encoded_source(at, at.source(position)?, Kind::Int(bits))?,
        };
    }
    Ok(all)
}

fn write_scc<'a>(regs: &mut Registers<'a>, _: &Decoded<'_>, holds: Value<'a>) -> Lowered {
    regs.write_physical(PhysReg::SCC, holds);
    Ok(())
}
