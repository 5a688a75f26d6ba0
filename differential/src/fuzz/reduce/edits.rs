//! Edits that leave out instructions. What they leave unused or undefined is tidied away afterwards.

use wavecheck_isa::analysis::{Site, sites};
use wavecheck_isa::mir::{Constraint, Function, Instruction, RegFlags, RegOperand, Register, VReg, VirtualInfo};
use wavecheck_isa::opcode::Pseudo;
use wavecheck_isa::{Bank, PhysReg, RegFile, Type};

use super::tidy::{is_observation, is_structural};
use crate::pass::pin;

pub(super) fn edited(function: &Function, edit: impl FnOnce(&mut Function)) -> Function {
    let mut copy = function.clone();
    edit(&mut copy);
    copy
}

/// The coarsest come first.
pub(super) fn all(function: &Function) -> impl Iterator<Item = Function> {
    let free =
        || Vec::from_iter(sites(function)).into_iter().rev().filter(|(_, instruction)| !is_structural(instruction));
    without_runs(function)
        .chain(fewer_results(function))
        .chain(free().filter_map(|(site, instruction)| observing_only(function, site, instruction)))
        .chain(free().flat_map(|(site, instruction)| as_argument(function, site, instruction)))
        .chain(free().flat_map(|(site, instruction)| bypassed(function, site, instruction)))
}

/// Halves, quarters and so on, down to single instructions.
fn without_runs(function: &Function) -> impl Iterator<Item = Function> {
    let count = function.instructions().count();
    let lengths = std::iter::successors(Some(count.div_ceil(2)), |&length| (length > 1).then(|| length.div_ceil(2)));
    let runs =
        lengths.flat_map(move |length| (0..count).step_by(length.max(1)).map(move |start| start..start + length));
    runs.map(|run| {
        edited(function, |function| {
            let mut positions = 0..;
            for block in &mut function.blocks {
                block.instructions.retain(|instruction| {
                    !positions.next().is_some_and(|position| run.contains(&position)) || is_structural(instruction)
                });
            }
        })
    })
}

/// A return with one of its operands, or with all but one.
fn fewer_results(function: &Function) -> impl Iterator<Item = Function> {
    let returns = sites(function).filter(|(_, instruction)| is_observation(instruction));
    returns.flat_map(move |(Site { block, index, .. }, instruction)| {
        let choices = instruction.implicit.iter().flat_map(|operand| [(operand, true), (operand, false)]);
        choices.map(move |(chosen, keeps)| {
            edited(function, |function| {
                function.blocks[block].instructions[index].implicit.retain(|operand| (operand == chosen) == keeps);
            })
        })
    })
}

/// Observes the result of this instruction, in place of all that was returned or pinned.
fn observing_only(function: &Function, Site { block, .. }: Site, instruction: &Instruction) -> Option<Function> {
    let result = instruction.defs.first()?.as_virtual()?;
    let info = function.registers.get(&result)?;
    let mut added = Vec::new();
    // Selection needs a class for each operand, which only a physical register gives to a pin.
    let shown = if let Constraint::Bank(bank) = info.constraint {
        let bits = info
            .ty
            .map(Type::bits)
            .filter(|&bits| matches!(bits, 32 | 64) && matches!(bank, Bank::Sgpr | Bank::Vgpr))?;
        let register = PhysReg::tuple(RegFile::Vgpr, 0, bits as u8 / 32);
        added.push(copy(register.into(), result.into()));
        register.into()
    } else {
        Register::from(result)
    };
    added.push(pin(shown));
    Some(edited(function, |function| {
        let instructions = function.blocks.iter_mut().flat_map(|block| &mut block.instructions);
        instructions.filter(|instruction| is_observation(instruction)).for_each(|shown| shown.implicit.clear());
        let block = &mut function.blocks[block];
        let end = block.first_terminator();
        block.instructions.splice(end..end, added);
    }))
}

fn copy(to: Register, from: Register) -> Instruction {
    let mut copy = Instruction::new("COPY");
    copy.defs.push(RegOperand::new(to, RegFlags::DEF));
    copy.operands.push(RegOperand::new(from, RegFlags::empty()).into());
    copy
}

/// Takes a result from the caller rather than computing it.
fn as_argument(function: &Function, Site { block, index, .. }: Site, instruction: &Instruction) -> Vec<Function> {
    let replace = |result: &RegOperand, file| {
        let info = function.registers.get(&result.as_virtual().filter(|_| result.subreg.is_none())?)?;
        let argument = unused_register(function, file, dwords_in(function, info, file)?)?;

        Some(edited(function, |function| {
            function.blocks[block].instructions.remove(index);
            function.blocks[0].instructions.insert(0, copy(result.register, argument.into()));
        }))
    };
    let choices = instruction.defs.iter().flat_map(|result| [(result, RegFile::Vgpr), (result, RegFile::Sgpr)]);
    choices.filter_map(|(result, file)| replace(result, file)).collect()
}

/// How many registers of this file a value takes, if it can be copied from there.
fn dwords_in(function: &Function, info: &VirtualInfo, file: RegFile) -> Option<u32> {
    let (is_vector, bits) = match &info.constraint {
        Constraint::Class(class) => (class.is_vector(), class.bits()),
        Constraint::Bank(bank) => (*bank != Bank::Sgpr, info.ty?.bits()),
        // The value may decide a branch, and must then stay uniform.
        Constraint::None => (file.is_vector() && function.blocks.len() == 1, info.ty?.bits()),
    };
    let packs = info.ty.is_none_or(|ty| ty.element().bits().is_multiple_of(16));
    (is_vector == file.is_vector() && packs && bits.is_multiple_of(32) && matches!(bits / 32, 1..=4 | 8))
        .then_some(bits / 32)
}

fn unused_register(function: &Function, file: RegFile, dwords: u32) -> Option<PhysReg> {
    let read: Vec<_> =
        function.instructions().flat_map(Instruction::uses).filter_map(RegOperand::as_physical).collect();
    let first = if file.is_vector() { 0 } else { 4 };
    let starts = (first..88).step_by(dwords.next_power_of_two().min(4) as usize);
    let mut tuples = starts.map(|index| PhysReg::tuple(file, index, dwords as u8));
    tuples.find(|tuple| !read.iter().any(|register| register.overlaps(*tuple)))
}

/// Uses an operand of the instruction, or an earlier argument, wherever its result was used.
fn bypassed(function: &Function, Site { block, index, .. }: Site, instruction: &Instruction) -> Vec<Function> {
    let Some(result) = instruction.defs.first().and_then(RegOperand::as_virtual) else { return Vec::new() };
    let earlier = function.blocks[0].instructions.iter().take(if block == 0 { index } else { usize::MAX });
    let arguments = earlier.filter(|earlier| is_argument(earlier)).flat_map(|copy| &copy.defs).take(4);
    let operands = instruction.uses().filter(|_| !instruction.is_phi());
    let kind = |register| function.registers.get(&register).map(|info| (&info.constraint, info.ty));
    let stand_ins = operands.chain(arguments).filter_map(RegOperand::as_virtual);
    let replace = |stand_in| edited(function, |function| replace_uses(function, result, stand_in));
    stand_ins.filter(|&stand_in| stand_in != result && kind(stand_in) == kind(result)).map(replace).collect()
}

pub(super) fn is_argument(instruction: &Instruction) -> bool {
    let is_passed = |register: PhysReg| matches!(register.file(), RegFile::Vgpr | RegFile::Sgpr);
    instruction.does(Pseudo::Copy) && instruction.uses().all(|operand| operand.as_physical().is_some_and(is_passed))
}

fn replace_uses(function: &mut Function, old: VReg, new: VReg) {
    let instructions = function.blocks.iter_mut().flat_map(|block| &mut block.instructions);
    for operand in instructions.flat_map(Instruction::registers_mut).filter(|operand| !operand.is_def()) {
        if [old, new].map(Register::from).contains(&operand.register) {
            operand.register = new.into();
            operand.flags.remove(RegFlags::KILLED);
        }
    }
}
