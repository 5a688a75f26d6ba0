//! Control flow and liveness, which generated and edited functions must state correctly to pass the verifier.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use wavecheck_isa::mir::{Block, BlockId, Function, Instruction, Operand, RegFlags, RegOperand, Register};
use wavecheck_isa::{PhysReg, RegFile, Unit};

pub(super) fn targets(instruction: &Instruction) -> impl Iterator<Item = BlockId> {
    instruction.operands.iter().filter_map(|operand| if let Operand::Block(id) = operand { Some(*id) } else { None })
}

/// The positions of the blocks that may run after the one at this position.
pub(super) fn successors(function: &Function, position: usize) -> BTreeSet<usize> {
    let block = &function.blocks[position];
    let position_of = |id| function.blocks.iter().position(|block| block.id == id);
    if let Some(listed) = &block.successors {
        return listed.iter().filter_map(|(id, _)| position_of(*id)).collect();
    }
    let next = Some(position + 1).filter(|&next| block.falls_through() && next < function.blocks.len());
    block.instructions[block.first_terminator()..]
        .iter()
        .flat_map(targets)
        .filter_map(position_of)
        .chain(next)
        .collect()
}

/// Rewrites the lists of live-in registers and the `dead` flags. Unread results become dead; implicit ones only if
/// `marks_clobbers` is set or they already were.
pub(super) fn update_liveness(function: &mut Function, marks_clobbers: bool) {
    let successors: Vec<_> = (0..function.blocks.len()).map(|position| successors(function, position)).collect();
    let mut live_ins = vec![BTreeSet::new(); function.blocks.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (position, block) in function.blocks.iter().enumerate().rev() {
            let mut live = live_out(&successors[position], &live_ins);
            block.instructions.iter().rev().for_each(|instruction| step_back(&mut live, instruction));
            changed |= live != live_ins[position];
            live_ins[position] = live;
        }
    }

    let read: FxHashSet<_> =
        function.instructions().flat_map(Instruction::uses).map(|operand| operand.register).collect();
    for (position, block) in function.blocks.iter_mut().enumerate() {
        // What a function leaves in registers as it falls off its end is its result.
        let falls_off = successors[position].is_empty() && !block.instructions.iter().any(Instruction::is_return);
        let mut live = live_out(&successors[position], &live_ins);
        for instruction in block.instructions.iter_mut().rev() {
            for result in instruction.registers_mut().filter(|operand| operand.is_def()) {
                let is_read = match result.register {
                    Register::Physical(register) if !is_tracked(register) => continue,
                    Register::Physical(register) => register.units().any(|unit| live.contains(&unit)),
                    register => read.contains(&register),
                };
                let is_clobber = result.flags.contains(RegFlags::IMPLICIT);
                let may_mark = if is_clobber { marks_clobbers } else { !falls_off || result.as_virtual().is_some() };
                result.flags.set(RegFlags::DEAD, !is_read && (may_mark || result.flags.contains(RegFlags::DEAD)));
            }
            step_back(&mut live, instruction);
        }
        list_live_ins(block, &live_ins[position]);
    }
}

/// Reserved registers, such as EXEC, are live everywhere.
fn is_tracked(register: PhysReg) -> bool {
    matches!(register.file(), RegFile::Sgpr | RegFile::Vgpr | RegFile::Agpr)
        || register.overlaps(PhysReg::VCC)
        || register == PhysReg::SCC
}

fn live_out(successors: &BTreeSet<usize>, live_ins: &[BTreeSet<Unit>]) -> BTreeSet<Unit> {
    successors.iter().flat_map(|&successor| &live_ins[successor]).copied().collect()
}

fn step_back(live: &mut BTreeSet<Unit>, instruction: &Instruction) {
    let units = |operand: &RegOperand| {
        operand.as_physical().filter(|&register| is_tracked(register)).into_iter().flat_map(PhysReg::units)
    };
    for unit in instruction.registers().filter(|operand| operand.is_def()).flat_map(units) {
        live.remove(&unit);
    }
    live.extend(instruction.uses().filter(|operand| !operand.flags.contains(RegFlags::UNDEF)).flat_map(units));
}

fn list_live_ins(block: &mut Block, live: &BTreeSet<Unit>) {
    block.live_ins.retain(|(register, _)| !is_tracked(*register));
    let whole =
        |unit: &Unit| Some(PhysReg::from(*unit)).filter(|half| !half.overlaps(PhysReg::VCC)).unwrap_or(PhysReg::VCC);
    block.live_ins.extend(live.iter().map(|unit| (whole(unit), None)));
    block.live_ins.dedup();
}
