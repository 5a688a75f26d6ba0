//! Pins: `S_NOP 0, implicit %4` makes a pass keep a result that nothing else uses, and lets the checker see it.

use rustc_hash::FxHashSet;
use wavecheck_isa::analysis::{Graph, Place};
use wavecheck_isa::mir::{Block, Function, Instruction, Operand, RegFlags, RegOperand, Register};
use wavecheck_isa::opcode::{Control, Operation, Properties, Rearrange};
use wavecheck_isa::{PhysReg, RegFile, Type};

/// How many of a function's unused results to pin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pins {
    All,
    /// Not those of artifacts, nor those whose type fits no register.
    Plain,
    /// Only the physical results of a function that falls off its end. These are observed with or without a pin, so
    /// a pass that was free to delete them would be blamed for it.
    Fewest,
}

impl Pins {
    pub fn apply(self, function: &Function) -> Function {
        let read_anywhere: FxHashSet<_> = function.instructions().flat_map(Place::read_by).collect();
        let graph = Graph::new(function);
        let is_exit = |block| graph.successors(block).is_empty();
        let falls_off =
            |block: usize| is_exit(block) && !function.blocks[block].instructions.iter().any(Instruction::is_return);
        let keeps_physical = self != Self::Fewest || (0..function.blocks.len()).any(falls_off);
        let wanted = |instruction: &Instruction, register| match register {
            Register::Virtual(register) => {
                self == Self::All
                    || self == Self::Plain
                        && is_plain(instruction, function.registers.get(&register).and_then(|info| info.ty))
            }
            Register::Physical(register) => keeps_physical && is_allocatable(register),
            Register::None => false,
        };
        let mut pinned = function.clone();
        for (position, block) in pinned.blocks.iter_mut().enumerate() {
            let read_elsewhere = (!is_exit(position)).then_some(&read_anywhere);
            let end = pin_position(block);
            let results = unused_results(block, end, read_elsewhere, wanted);
            block.instructions.splice(end..end, results.into_iter().map(pin));
        }
        pinned
    }
}

/// The results above `end` that are intact there and are not read afterwards, in program order.
fn unused_results(
    block: &Block,
    end: usize,
    read_elsewhere: Option<&FxHashSet<Place>>,
    wanted: impl Fn(&Instruction, Register) -> bool,
) -> Vec<Register> {
    let mut touched: FxHashSet<_> = block.instructions[end..].iter().flat_map(Place::read_by).collect();
    let mut call_follows = false;
    let mut results = Vec::new();
    for instruction in block.instructions[..end].iter().rev() {
        let is_unused = |result: &RegOperand| {
            Place::of(result)
                .all(|place| !touched.contains(&place) && read_elsewhere.is_none_or(|read| !read.contains(&place)))
        };
        let has_spares = instruction.does(Rearrange::Unmerge) && !instruction.defs.iter().all(is_unused);
        // The legalizer moves these down into the branch that follows.
        let is_branch = matches!(
            instruction.operation(),
            Some(Operation::Control(Control::GenericIf | Control::GenericElse | Control::GenericLoop))
        );
        call_follows |= instruction.is_call();
        let candidates = instruction.defs.iter().rev().filter(|result| {
            let clobbered = call_follows && result.as_physical().is_some();
            !has_spares && !is_branch && !clobbered && !result.flags.contains(RegFlags::DEAD) && is_unused(result)
        });
        results.extend(candidates.map(|result| result.register).filter(|&register| wanted(instruction, register)));
        touched.extend(Place::read_by(instruction).chain(Place::written_by(instruction)));
    }
    results.reverse();
    results
}

/// Before the terminators, and outside any bundle that holds one.
fn pin_position(block: &Block) -> usize {
    let in_bundle = |position: &usize| block.instructions.get(*position).is_some_and(|member| member.bundled);
    (0..=block.first_terminator()).rev().find(|position| !in_bundle(position)).unwrap_or(0)
}

pub(crate) fn pin(register: Register) -> Instruction {
    let mut pin = Instruction::new("S_NOP");
    pin.operands.push(Operand::Immediate(0));
    pin.implicit.push(RegOperand::new(register, RegFlags::IMPLICIT));
    pin
}

fn is_allocatable(register: PhysReg) -> bool {
    matches!(register.file(), RegFile::Sgpr | RegFile::Vgpr | RegFile::Agpr) || register.overlaps(PhysReg::VCC)
}

fn is_plain(instruction: &Instruction, ty: Option<Type>) -> bool {
    let fills_registers = |ty: Type| ty.bits().is_multiple_of(32) && ty.element().bits().is_multiple_of(16);
    !instruction.is(Properties::ARTIFACT) && ty.is_none_or(fills_registers)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::function;

    fn pinned(pins: Pins, body: &str) -> Vec<String> {
        let function = pins.apply(&function(body));
        let lines = function.instructions().map(|instruction| function.display(instruction).to_string());
        lines.filter_map(|line| Some(line.strip_prefix("S_NOP 0, implicit ")?.split('(').next()?.to_owned())).collect()
    }

    #[test]
    fn unused_results_are_pinned_before_the_terminators() {
        let body = "%0:sreg_32 = S_MOV_B32 1
                    %1:sreg_32 = S_BREV_B32 %0
                    dead %2:sreg_32 = S_MOV_B32 2
                    %3:sreg_64 = S_MOV_B64_term 0
                    S_ENDPGM 0";
        assert_eq!(pinned(Pins::All, body), ["%1"]);
        assert_eq!(Pins::All.apply(&function(body)).blocks[0].instructions[3].opcode, "S_NOP");
    }

    #[test]
    fn physical_results_must_be_intact_unread_and_allocatable() {
        let body = "$sgpr0_sgpr1 = S_MOV_B64 1
                    $sgpr1 = S_MOV_B32 2
                    $sgpr2 = S_MOV_B32 3
                    $m0 = S_MOV_B32 $sgpr2
                    S_ENDPGM 0";
        assert_eq!(pinned(Pins::All, body), ["$sgpr1"]);
        assert!(pinned(Pins::Fewest, body).is_empty());
    }

    #[test]
    fn fewer_pins_leave_out_awkward_values_but_not_what_is_observed_anyway() {
        let body = "%0:_(s64) = COPY $vgpr0_vgpr1
                    %1:_(s32), %2:_(s32) = G_UNMERGE_VALUES %0
                    %3:_(s32) = G_ADD %1, %1
                    %4:_(s1) = G_ICMP intpred(eq), %1, %1
                    $vgpr0 = COPY %1";
        assert_eq!(pinned(Pins::All, body), ["%3", "%4", "$vgpr0"]);
        assert_eq!(pinned(Pins::Plain, body), ["%3", "$vgpr0"]);
        assert_eq!(pinned(Pins::Fewest, body), ["$vgpr0"]);
    }
}
