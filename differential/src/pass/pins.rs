//! Pins: `S_NOP 0, implicit %4` makes a pass keep a result that nothing else uses, and lets the checker see it.

use rustc_hash::FxHashSet;
use wavecheck_isa::mir::{Block, Function, Instruction, Operand, RegFlags, RegOperand, Register, VReg};
use wavecheck_isa::{PhysReg, RegFile, Type, Unit};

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
        let read_anywhere: FxHashSet<_> = function.instructions().flat_map(reads).collect();
        let keeps_physical = self != Self::Fewest || falls_off_end(function);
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
            let read_elsewhere = (!is_exit(function, position)).then_some(&read_anywhere);
            let end = pin_position(block);
            let results = unused_results(block, end, read_elsewhere, wanted);
            block.instructions.splice(end..end, results.into_iter().map(pin));
        }
        pinned
    }
}

/// The grain at which reads and writes are matched.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Virtual(VReg),
    Physical(Unit),
}

pub(super) fn places(operand: &RegOperand) -> impl Iterator<Item = Place> + use<> {
    let units = operand.as_physical().into_iter().flat_map(PhysReg::units);
    operand.as_virtual().map(Place::Virtual).into_iter().chain(units.map(Place::Physical))
}

pub(super) fn reads(instruction: &Instruction) -> impl Iterator<Item = Place> {
    let executes = !instruction.opcode.starts_with("DBG_");
    instruction.uses().filter(move |_| executes).flat_map(places)
}

pub(super) fn writes(instruction: &Instruction) -> impl Iterator<Item = Place> {
    instruction.registers().filter(|operand| operand.is_def()).flat_map(places)
}

/// The results above `end` that are intact there and are not read afterwards, in program order.
fn unused_results(
    block: &Block,
    end: usize,
    read_elsewhere: Option<&FxHashSet<Place>>,
    wanted: impl Fn(&Instruction, Register) -> bool,
) -> Vec<Register> {
    let mut touched: FxHashSet<_> = block.instructions[end..].iter().flat_map(reads).collect();
    let mut call_follows = false;
    let mut results = Vec::new();
    for instruction in block.instructions[..end].iter().rev() {
        let is_unused = |result: &RegOperand| {
            places(result)
                .all(|place| !touched.contains(&place) && read_elsewhere.is_none_or(|read| !read.contains(&place)))
        };
        let has_spares = instruction.opcode == "G_UNMERGE_VALUES" && !instruction.defs.iter().all(is_unused);
        // The legalizer moves these down into the branch that follows.
        let is_branch = matches!(instruction.intrinsic(), Some("amdgcn.if" | "amdgcn.else" | "amdgcn.loop"));
        call_follows |= instruction.is_call();
        let candidates = instruction.defs.iter().rev().filter(|result| {
            let clobbered = call_follows && result.as_physical().is_some();
            !has_spares && !is_branch && !clobbered && !result.flags.contains(RegFlags::DEAD) && is_unused(result)
        });
        results.extend(candidates.map(|result| result.register).filter(|&register| wanted(instruction, register)));
        touched.extend(reads(instruction).chain(writes(instruction)));
    }
    results.reverse();
    results
}

/// Before the terminators, and outside any bundle that holds one.
fn pin_position(block: &Block) -> usize {
    let in_bundle = |position: &usize| block.instructions.get(*position).is_some_and(|member| member.bundled);
    (0..=block.first_terminator()).rev().find(|position| !in_bundle(position)).unwrap_or(0)
}

fn pin(register: Register) -> Instruction {
    let mut pin = Instruction::new("S_NOP");
    pin.operands.push(Operand::Immediate(0));
    pin.implicit.push(RegOperand::new(register, RegFlags::IMPLICIT));
    pin
}

fn is_allocatable(register: PhysReg) -> bool {
    matches!(register.file(), RegFile::Sgpr | RegFile::Vgpr | RegFile::Agpr) || register.overlaps(PhysReg::VCC)
}

fn is_plain(instruction: &Instruction, ty: Option<Type>) -> bool {
    const ARTIFACTS: [&str; 13] = [
        "COPY",
        "IMPLICIT_DEF",
        "REG_SEQUENCE",
        "G_IMPLICIT_DEF",
        "G_ANYEXT",
        "G_SEXT",
        "G_ZEXT",
        "G_TRUNC",
        "G_EXTRACT",
        "G_MERGE_VALUES",
        "G_UNMERGE_VALUES",
        "G_BUILD_VECTOR",
        "G_CONCAT_VECTORS",
    ];
    let fills_registers = |ty: Type| ty.bits().is_multiple_of(32) && ty.element().bits().is_multiple_of(16);
    !ARTIFACTS.contains(&instruction.opcode.as_str()) && ty.is_none_or(fills_registers)
}

/// Whether no other block can run after this one.
fn is_exit(function: &Function, position: usize) -> bool {
    let block = &function.blocks[position];
    let terminators = &block.instructions[block.first_terminator()..];
    let mut operands = terminators.iter().flat_map(|terminator| &terminator.operands);
    !operands.any(|operand| matches!(operand, Operand::Block(_)))
        && (terminators.iter().any(Instruction::is_return)
            || position + 1 == function.blocks.len()
            || block.successors.as_ref().is_some_and(Vec::is_empty))
}

fn falls_off_end(function: &Function) -> bool {
    let mut blocks = function.blocks.iter().enumerate();
    blocks
        .any(|(position, block)| is_exit(function, position) && !block.instructions.iter().any(Instruction::is_return))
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
