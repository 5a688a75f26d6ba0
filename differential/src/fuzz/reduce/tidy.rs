//! Making an edited function valid again.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use wavecheck_isa::mir::{Function, Instruction, RegFlags, RegOperand, Register, VReg};
use wavecheck_isa::opcode::{Control, Output, Properties};
use wavecheck_isa::{PhysReg, RegFile};

use crate::fuzz::liveness::{Clobbers, update_liveness};

/// Whether it shows its implicit operands to the checker.
pub(super) fn is_observation(instruction: &Instruction) -> bool {
    instruction.is_return() || instruction.does(Output::Pin)
}

/// Whether it is part of control flow, which only goes as a whole.
pub(super) fn is_structural(instruction: &Instruction) -> bool {
    let restores_exec = instruction.defs.iter().any(|result| result.as_physical() == Some(PhysReg::EXEC));
    restores_exec || instruction.is_terminator() || instruction.does(Control::EndIf) || instruction.does(Control::Break)
}

/// Removes what uses a value that is gone, and what nothing uses. `None` if control flow needs such a value.
pub(super) fn tidied(mut function: Function) -> Option<Function> {
    loop {
        let before = function.instructions().count();
        drop_orphans(&mut function)?;
        update_liveness(&mut function, Clobbers::Leave);
        // A pass may act on a `dead` flag, so clobbers get theirs only in a copy.
        let mut flagged = function.clone();
        update_liveness(&mut flagged, Clobbers::MarkDead);
        let mut unused = flagged.instructions().map(is_unused);
        function.blocks.iter_mut().for_each(|block| block.instructions.retain(|_| unused.next() == Some(false)));
        if function.instructions().count() == before {
            break;
        }
    }
    let named: FxHashSet<_> = virtual_registers(&function).collect();
    if function.header.get("liveins").is_none_or(|listed| listed.is_empty()) {
        function.registers.retain(|register, _| named.contains(register));
    }
    // No caller passes a value in SCC.
    let reads_scc = function.blocks.first()?.live_ins.iter().any(|(register, _)| *register == PhysReg::SCC);
    (!reads_scc).then_some(function)
}

/// How many physical registers are live from one block to the next. In SSA form, the verifier allows none.
pub(super) fn crossing_registers(function: &Function) -> usize {
    let later_blocks = function.blocks.iter().skip(1).filter(|_| !function.registers.is_empty());
    later_blocks.map(|block| block.live_ins.len()).sum()
}

fn drop_orphans(function: &mut Function) -> Option<()> {
    let results = function.instructions().flat_map(Instruction::registers).filter(|operand| operand.is_def());
    let defined: FxHashSet<_> = results.filter_map(RegOperand::as_virtual).collect();
    let is_gone = |operand: &RegOperand| {
        !operand.flags.contains(RegFlags::UNDEF)
            && operand.as_virtual().is_some_and(|register| !defined.contains(&register))
    };
    let written: Vec<_> =
        function.instructions().flat_map(|found| &found.defs).filter_map(RegOperand::as_physical).collect();
    let is_stale = |operand: &RegOperand| {
        operand.as_physical().is_some_and(|shown| {
            matches!(shown.file(), RegFile::Vgpr | RegFile::Sgpr)
                && !written.iter().any(|result| result.overlaps(shown))
        })
    };
    for block in &mut function.blocks {
        for observation in block.instructions.iter_mut().filter(|instruction| is_observation(instruction)) {
            observation.implicit.retain(|operand| !is_gone(operand) && !is_stale(operand));
        }
        let is_orphan = |instruction: &Instruction| instruction.uses().any(is_gone);
        if block.instructions.iter().any(|instruction| instruction.is_terminator() && is_orphan(instruction)) {
            return None;
        }
        block.instructions.retain(|instruction| !is_orphan(instruction));
    }
    Some(())
}

fn is_unused(instruction: &Instruction) -> bool {
    let mut results = instruction.registers().filter(|operand| operand.is_def());
    let is_pure = !instruction.defs.is_empty()
        && !is_structural(instruction)
        && !instruction.is(Properties::SIDE_EFFECTS)
        && instruction.memory.iter().all(|access| !access.store);
    let is_empty_pin = instruction.does(Output::Pin) && instruction.implicit.is_empty();
    is_empty_pin || is_pure && results.all(|result| result.flags.contains(RegFlags::DEAD))
}

fn virtual_registers(function: &Function) -> impl Iterator<Item = VReg> {
    function.instructions().flat_map(Instruction::registers).filter_map(RegOperand::as_virtual)
}

/// With virtual registers numbered in order of appearance.
pub(super) fn renumbered(function: &Function) -> Function {
    let mut numbers = BTreeMap::new();
    for register in virtual_registers(function).filter(|&register| register < VReg::FIRST_NAMED) {
        let next = VReg(numbers.len() as u32);
        numbers.entry(register).or_insert(next);
    }
    let new_name =
        |register: VReg| if register < VReg::FIRST_NAMED { numbers.get(&register).copied() } else { Some(register) };
    let mut copy = function.clone();
    copy.registers =
        function.registers.iter().filter_map(|(&old, info)| Some((new_name(old)?, info.clone()))).collect();
    for operand in copy.blocks.iter_mut().flat_map(|block| &mut block.instructions).flat_map(Instruction::registers_mut)
    {
        operand.register = operand.as_virtual().and_then(new_name).map_or(operand.register, Register::Virtual);
    }
    copy
}
