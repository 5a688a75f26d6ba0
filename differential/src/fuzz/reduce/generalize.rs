//! Finding which operations a miscompile needs, by putting others in their place.

use wavecheck_isa::analysis::{Site, sites};
use wavecheck_isa::mir::Function;
use wavecheck_isa::opcode::Descriptor;

use super::edits::edited;
use super::reducer::{Miscompile, Reducer};
use crate::fuzz::cause::{Cause, Operations, involved, operation, special_form};
use crate::fuzz::substitutes::substitutes;

/// An operation does not matter if at least this many others, and half of those tried, are miscompiled as it is.
const FEWEST_FOR_ANY: usize = 2;

impl Reducer<'_> {
    /// The cause of a miscompile that has been reduced.
    pub fn cause(&self, miscompile: &Miscompile) -> Cause {
        let positions = involved(&miscompile.before, &miscompile.after);
        let involved = sites(&miscompile.before).filter(|(site, _)| positions.contains(&site.position));
        let parts = involved.map(|(Site { block, index, .. }, instruction)| {
            let substitute = |opcode: &Descriptor| {
                // Like instructions change together, as a rewrite may need them to match.
                edited(&miscompile.before, |copy| {
                    let instructions = copy.blocks.iter_mut().flat_map(|block| &mut block.instructions);
                    instructions
                        .filter(|like| like.opcode == instruction.opcode)
                        .for_each(|like| like.opcode = opcode.name.to_string());
                })
            };
            let candidates: Vec<_> =
                substitutes(instruction, self.checker.target).into_iter().map(substitute).collect();
            let tried = candidates.len();
            let batches = candidates.chunks(self.batch_size());
            let found: Vec<_> = batches.flat_map(|batch| self.miscompiled(batch.to_vec(), miscompile)).collect();
            // A substitute that the pass rewrites in another way may have met another bug.
            let alike = found.iter().filter(|other| have_same_operands(&other.after, &miscompile.after));
            let alternatives = alike.map(|other| &other.before.blocks[block].instructions[index]);
            let exact: Operations = alternatives.chain([instruction]).map(operation).collect();
            let matters = found.len() < FEWEST_FOR_ANY.max(tried.div_ceil(2));
            (if matters { Some(exact.clone()) } else { special_form(instruction).map(|form| [form].into()) }, exact)
        });
        let (general, exact): (Vec<_>, Vec<_>) = parts.unzip();
        // Moves and constants alone would explain nearly every mismatch.
        Some(Cause::new(general.into_iter().flatten())).filter(Cause::is_specific).unwrap_or_else(|| Cause::new(exact))
    }
}

fn have_same_operands(first: &Function, second: &Function) -> bool {
    let [first, second] = [first, second].map(|function| function.instructions().map(|found| &found.operands));
    first.eq(second)
}
