//! Branches and structured control flow.

use wavecheck_isa::PhysReg;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{Operand, RegFlags, RegOperand};
use wavecheck_isa::opcode::{BranchOn, Control};
use wavecheck_isa::valu::Field;

use crate::emit::{Mask, Value};
use crate::lower::fields::Fields;
use crate::lower::flow::{Flow, phi_result};
use crate::lower::refusal::{Lowered, malformed};
use crate::lower::registers::Registers;
use crate::lower::widen::widen;
use crate::machine::fault::Fault;
use crate::machine::lanes::LaneMask;
use crate::micro::Uniformity;

pub(super) fn lower<'a>(regs: &mut Registers<'a>, flow: &mut Flow<'a>, at: &Decoded<'_>, op: Control) -> Lowered {
    match op {
        // Its predecessors and its block do the work.
        Control::Phi => {
            let is_edge = |pair: &[Operand]| matches!(pair, [Operand::Register(_), Operand::Block(_)]);
            let is_well_formed = at.instruction.operands.chunks(2).all(is_edge) && phi_result(at.instruction).is_some();
            if is_well_formed { Ok(()) } else { malformed("malformed operands") }
        }
        Control::Branch(on) => {
            let is_on_undef = regs.scope().is_audited() && has_undef_condition(at);
            let taken = is_taken(regs, if is_on_undef { BranchOn::Undefined } else { on });
            flow.branch(regs, taken, at.operand(Field::Target)?)
        }
        Control::GenericBranch => {
            let taken = regs.typed(at.operand(Field::Condition)?)?.is_nonzero().uniform_or(Fault::DivergentBranch);
            if let Some(next) = flow.next_exec.take() {
                regs.set_exec(next.get(regs.b));
            }
            flow.branch(regs, taken, at.operand(Field::Target)?)
        }
        Control::If => {
            let taken = enter_if(regs, at, at.result()?)?;
            regs.set_exec(taken);
            flow.branch(regs, taken.is_empty(), at.operand(Field::Target)?)
        }
        Control::Else => {
            let taken = enter_else(regs, flow, at.result()?)?;
            regs.set_exec(taken);
            flow.branch(regs, taken.is_empty(), at.operand(Field::Target)?)
        }
        Control::Loop => {
            let remaining = regs.exec() & !regs.mask(at.operand(Field::Mask)?)?;
            regs.set_exec(remaining);
            flow.branch(regs, remaining.any(), at.operand(Field::Target)?)
        }
        Control::GenericIf | Control::GenericElse => {
            let [any, saved] = at.results()?;
            let taken =
                if op == Control::GenericIf { enter_if(regs, at, saved)? } else { enter_else(regs, flow, saved)? };
            flow.next_exec = Some(regs.b.keep(taken));
            regs.write(any, taken.any())
        }
        Control::GenericLoop => {
            let remaining = regs.exec() & !regs.mask(at.operand(Field::Mask)?)?;
            flow.next_exec = Some(regs.b.keep(remaining));
            regs.write(at.result()?, remaining.is_empty())
        }
        Control::Break => {
            let leaving = regs.mask(at.operand(Field::Condition)?)? & regs.exec();
            let finished = leaving | regs.mask(at.operand(Field::Mask)?)?;
            regs.write_mask(at.result()?, finished)
        }
        Control::EndIf => {
            let lanes = regs.exec() | regs.mask(at.operand(Field::Mask)?)?;
            regs.set_exec(lanes);
            Ok(())
        }
        Control::InitExec => {
            regs.set_exec(regs.b.lanes(LaneMask(at.immediate(Field::Source(0))? as u64)));
            Ok(())
        }
        Control::InitExecFromInput => {
            let count = regs.source(at.source(0)?, 32)?.first_lane().slice(at.immediate(Field::Offset)? as u32, 7);
            let all = regs.b.lanes(LaneMask::ALL).as_value();
            regs.set_exec(count.is(all.bits().into()).select(all, all.low_mask(count)).as_mask());
            Ok(())
        }
        Control::Enter(widening) => {
            let exec = regs.exec();
            let widened = widen(regs, exec, widening);
            regs.set_exec(widened);
            regs.write_mask(at.result()?, exec)
        }
        Control::EnterFunction => {
            let exec = regs.exec();
            regs.on_all_lanes(|regs| regs.write_mask(at.result()?, exec))?;
            regs.set_exec(regs.b.lanes(LaneMask::ALL));
            Ok(())
        }
    }
}

fn has_undef_condition(branch: &Decoded<'_>) -> bool {
    let undefined = branch.instruction.implicit.iter().filter(|operand| operand.flags.contains(RegFlags::UNDEF));
    undefined
        .filter_map(RegOperand::as_physical)
        .any(|register| register == PhysReg::SCC || register.overlaps(PhysReg::VCC))
}

fn is_taken<'a>(regs: &mut Registers<'a>, on: BranchOn) -> Value<'a> {
    match on {
        BranchOn::Always => regs.b.constant(1, 1),
        BranchOn::Undefined => regs.b.junk(1, Uniformity::Uniform),
        BranchOn::SccClear => !regs.read_physical(PhysReg::SCC),
        BranchOn::SccSet => regs.read_physical(PhysReg::SCC),
        BranchOn::VccZero => regs.physical_mask(PhysReg::VCC).is_empty(),
        BranchOn::VccNonZero => regs.physical_mask(PhysReg::VCC).any(),
        BranchOn::ExecZero => regs.exec().is_empty(),
        BranchOn::ExecNonZero => regs.exec().any(),
    }
}

/// Saves the lanes that skip, and gives those that do not.
fn enter_if<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, saved: &RegOperand) -> Lowered<Mask<'a>> {
    let (exec, condition) = (regs.exec(), regs.mask(at.operand(Field::Condition)?)?.first_lane());
    regs.write_mask(saved, exec & !condition)?;
    Ok(exec & condition)
}

/// The second half of an else. The first is at the top of its block.
fn enter_else<'a>(regs: &mut Registers<'a>, flow: &Flow<'a>, saved: &RegOperand) -> Lowered<Mask<'a>> {
    let Some(then_lanes) = flow.then_lanes else { return malformed("no mask to restore") };
    let (exec, then_lanes) = (regs.exec(), then_lanes.get(regs.b));
    regs.write_mask(saved, exec & then_lanes)?;
    Ok(exec & !then_lanes)
}
