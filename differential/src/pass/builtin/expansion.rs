//! Replacing the instructions of a function, one at a time.

use wavecheck_isa::Bank;
use wavecheck_isa::mir::{Function, Instruction};

use super::builder::Builder;
use super::waterfall;
use crate::failure::PassFailure;

/// Offers each instruction to `expand`, which returns `None` to keep it.
pub(super) fn expand_each(
    function: &mut Function,
    expand: impl Fn(&mut Builder, &Instruction) -> Option<()>,
) -> Result<(), PassFailure> {
    let mut block = 0;
    while block < function.blocks.len() {
        let mut pending = std::mem::take(&mut function.blocks[block].instructions).into_iter();
        while let Some(instruction) = pending.next() {
            let result = instruction.defs.first().and_then(|def| function.registers.get(&def.as_virtual()?));
            let bank = result.and_then(|info| Bank::from_name(info.constraint.name()));
            let mut builder = Builder { function, bank, lines: Vec::new(), waterfall: None };
            if instruction.bundled || expand(&mut builder, &instruction).is_none() {
                function.blocks[block].instructions.push(instruction);
                continue;
            }
            let Builder { lines, waterfall, .. } = builder;
            let code: Result<Vec<_>, _> = lines.iter().map(|line| function.parse_instruction(line)).collect();
            let code = code.map_err(|error| PassFailure::Crashed(format!("{error}, in `{}`", error.source_line())))?;
            match waterfall {
                None => function.blocks[block].instructions.extend(code),
                Some(repeated) => block = waterfall::split_block(function, block, code, repeated, pending.as_slice())?,
            }
        }
        block += 1;
    }
    Ok(())
}
