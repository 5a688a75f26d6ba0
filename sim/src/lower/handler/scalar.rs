//! The operands and SCC of scalar rows.

use wavecheck_isa::PhysReg;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::opcode::{ExecEffect, Properties, ScalarOp, SccResult};
use wavecheck_isa::valu::Kind;

use crate::lower::fields::Fields;
use crate::lower::refusal::Lowered;
use crate::lower::registers::Registers;
use crate::semantics::{self, arguments};

pub(super) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: ScalarOp) -> Lowered {
    let row = op.row();
    let mut all = arguments(regs.b, &[]);
    for (position, &bits) in row.sources.iter().enumerate() {
        all[position] = match at.descriptor.is(Properties::PSEUDO) {
            true => regs.source(at.source(position)?, bits)?,
            false => regs.encoded_source(at.source(position)?, Kind::Int(bits))?,
        };
    }
    let implicit = match row.exec {
        Some(_) => Some(PhysReg::EXEC),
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
        regs.write_physical(PhysReg::EXEC, value);
    }
    Ok(())
}
