//! Telling a pass that did nothing from one that did something, through llc's respelling of its input.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use wavecheck_isa::decode::KeptRegisters;
use wavecheck_isa::mir::{Block, BlockId, Function, Instruction, MemoryOperand, Operand, RegFlags, RegOperand};
use wavecheck_isa::{PhysReg, SubReg};

use super::header::same_header;
use super::renaming::Renaming;

/// Whether the functions are equal but for the names of virtual registers and blocks, and what llc infers in reading.
pub(crate) fn is_unchanged(before: &Function, after: &Function) -> bool {
    let positions = [before, after].map(block_positions);
    let mut walk = Walk { before, after, positions, renaming: Renaming::default() };
    pairwise(&before.blocks, &after.blocks, |before, after| walk.same_block(before, after))
        && same_header(before, after)
}

fn pairwise<T>(before: &[T], after: &[T], mut same: impl FnMut(&T, &T) -> bool) -> bool {
    before.len() == after.len() && before.iter().zip(after).all(|(before, after)| same(before, after))
}

struct Walk<'a> {
    before: &'a Function,
    after: &'a Function,
    positions: [FxHashMap<BlockId, usize>; 2],
    renaming: Renaming,
}

impl Walk<'_> {
    fn same_block(&mut self, before: &Block, after: &Block) -> bool {
        let live_ins = |block: &Block| block.live_ins.iter().map(|&(register, _)| register).collect::<BTreeSet<_>>();
        live_ins(before) == live_ins(after)
            && pairwise(&before.instructions, &after.instructions, |before, after| self.same_instruction(before, after))
    }

    fn same_instruction(&mut self, before: &Instruction, after: &Instruction) -> bool {
        (&before.opcode, before.flags, before.bundled) == (&after.opcode, after.flags, after.bundled)
            && pairwise(&before.defs, &after.defs, |before, after| self.same_register(before, after))
            && pairwise(&before.operands, &after.operands, |before, after| self.same_operand(before, after))
            && pairwise(&before.implicit, &after.implicit, |before, after| self.same_register(before, after))
            && pairwise(&before.memory, &after.memory, same_access)
            && (!before.is_call() || KeptRegisters::of_call(before, None) == KeptRegisters::of_call(after, None))
    }

    fn same_operand(&mut self, before: &Operand, after: &Operand) -> bool {
        match (before, after) {
            (Operand::Register(before), Operand::Register(after)) => self.same_register(before, after),
            (Operand::Block(before), Operand::Block(after)) => {
                self.positions[0].get(before) == self.positions[1].get(after)
            }
            // llc prints the name of a subregister index that was written as a number.
            (&Operand::Immediate(number), &Operand::SubReg(index)) => SubReg::from_number(number) == Some(index),
            // It also renumbers metadata and respells register masks.
            (Operand::Other(_), Operand::Other(_)) => true,
            _ => before == after,
        }
    }

    fn same_register(&mut self, before: &RegOperand, after: &RegOperand) -> bool {
        (before.subreg, before.flags) == (after.subreg, after.flags)
            && match (before.as_virtual(), after.as_virtual()) {
                (Some(before), Some(after)) => {
                    let infos = [self.before.registers.get(&before), self.after.registers.get(&after)];
                    let [first, second] = infos.map(|info| info.map(|info| (&info.constraint, info.ty)));
                    first == second && self.renaming.pair(before, after)
                }
                // In wave32, llc narrows an implicit VCC to its low half.
                _ if before.flags.contains(RegFlags::IMPLICIT) && before.as_physical() == Some(PhysReg::VCC) => {
                    after.as_physical().is_some_and(|after| after.first() == PhysReg::VCC.first())
                }
                _ => before.register == after.register,
            }
    }
}

fn same_access(before: &MemoryOperand, after: &MemoryOperand) -> bool {
    let facts = |access: &MemoryOperand| {
        (access.load, access.store, access.volatile, access.ordering, access.invariant, access.ty, access.align)
    };
    // llc adds the address space of the IR pointer, and leaves out space 0.
    let spaces = before.address_space.zip(after.address_space);
    facts(before) == facts(after) && spaces.is_none_or(|(before, after)| before == after)
}

/// Where each block stands in the layout, which unlike its number survives printing.
fn block_positions(function: &Function) -> FxHashMap<BlockId, usize> {
    function.blocks.iter().enumerate().map(|(position, block)| (block.id, position)).collect()
}
