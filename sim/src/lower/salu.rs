//! The operands and SCC of scalar rows.

use wavecheck_isa::PhysReg;
use wavecheck_isa::mir::Instruction;
use wavecheck_isa::valu::Kind;

use super::operand::wrong_count;
use super::{Lowered, Lowerer};
use crate::SccEffect;
use crate::rows::ScalarRow;

impl Lowerer<'_> {
    pub(super) fn scalar(&mut self, row: &ScalarRow, instruction: &Instruction) -> Lowered {
        let signature = &row.signature;
        if instruction.operands.len() != signature.sources.len()
            || instruction.defs.len() != usize::from(signature.result.is_some())
        {
            return wrong_count(instruction);
        }
        let mut arguments = [self.b.constant(32, 0); 4];
        for (position, (operand, &bits)) in instruction.operands.iter().zip(&signature.sources).enumerate() {
            arguments[position] = match instruction.opcode.ends_with("_PSEUDO") {
                true => self.source(operand, bits)?,
                false => self.encoded_source(operand, Kind::Int(bits))?,
            };
        }
        let implicit =
            if signature.reads_scc { Some(PhysReg::SCC) } else { signature.saves_exec.map(|_| PhysReg::EXEC) };
        let implicit = implicit.map(|register| self.read_physical(register));
        if let Some(value) = implicit {
            arguments[signature.sources.len()] = value;
        }

        let computed = (row.compute)(arguments);
        let value = signature.result.map_or(computed, |bits| computed.zext(bits));
        match signature.scc {
            SccEffect::Unchanged => {}
            SccEffect::NonZero => self.write_physical(PhysReg::SCC, value.is_nonzero()),
            SccEffect::Computed => self.write_physical(PhysReg::SCC, computed.sign()),
        }
        let Some(result) = instruction.defs.first() else { return Ok(()) };
        let written = match (implicit, signature.saves_exec) {
            (Some(scc), _) if signature.conditional => scc.select(value, self.read(result)?),
            (Some(exec), Some(true)) => exec,
            _ => value,
        };
        self.write(result, written)?;
        if signature.saves_exec.is_some() {
            self.set_exec(value);
        }
        Ok(())
    }
}
