//! Small changes to machine code that someone wrote. llc's verifier weeds out those that are not valid.

use wavecheck_isa::Target;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{Function, Instruction, Operand};
use wavecheck_isa::valu::Field;

use super::dice::Dice;
use crate::fuzz::substitutes::substitutes;

pub(in crate::fuzz) fn mutated(function: &Function, target: Target, seed: u64) -> Function {
    let (dice, mut mutant) = (Dice::new(seed), function.clone());
    dice.change_a_few(function.instructions().count(), |position| {
        mutate(mutant.blocks.iter_mut().flat_map(|block| &mut block.instructions).nth(position)?, target, &dice)
    });
    mutant
}

/// `None` if it has left the instruction as it was.
fn mutate(instruction: &mut Instruction, target: Target, dice: &Dice) -> Option<()> {
    if dice.percent(50) {
        instruction.opcode = dice.recent(&substitutes(instruction, target))?.name.to_string();
        return Some(());
    }
    let decoded = Decoded::new(instruction, None).ok()?;
    let is_constant =
        |&(field, operand): &(Field, &Operand)| matches!((field, operand), (Field::Source(_), Operand::Immediate(_)));
    let (_, chosen) = dice.recent(&Vec::from_iter(decoded.operands().filter(is_constant)))?;
    let position = instruction.operands.iter().position(|operand| std::ptr::eq(operand, chosen))?;
    let Operand::Immediate(constant) = &mut instruction.operands[position] else { return None };
    // An operand that has an inline constant may have no room for a literal.
    *constant = if (-16..=64).contains(constant) { i64::from(dice.below(81)) - 16 } else { dice.integer(32) };
    Some(())
}
