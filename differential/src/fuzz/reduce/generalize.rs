//! Finding which operations a miscompile needs, by putting others in their place.

use wavecheck_isa::analysis::{Site, sites};
use wavecheck_isa::mir::{Function, Instruction};
use wavecheck_isa::opcode::{
    Descriptor, GenericRow, GenericTraits, Properties, ScalarRow, VectorTraits, descriptors, stem,
};
use wavecheck_isa::valu::{Form, Kind, Signature};
use wavecheck_isa::{Dialect, Target};

use super::edits::edited;
use super::reducer::{Miscompile, Reducer};
use crate::fuzz::cause::{Cause, Operations, involved, operation, special_form};

/// The most opcodes that are tried in the place of one.
const SUBSTITUTES: usize = 96;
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

/// The opcodes of other operations that take the same operands.
fn substitutes(instruction: &Instruction, target: Target) -> Vec<&'static Descriptor> {
    let Some(own) = instruction.descriptor().filter(|own| is_plain(own)) else { return Vec::new() };
    let suits = |other: &&Descriptor| {
        take_the_same(own, other)
            && is_plain(other)
            && other.is_available(target)
            && stem(&other.name) != stem(&own.name)
    };
    descriptors().iter().filter(suits).take(SUBSTITUTES).collect()
}

/// Whether it has no demands beyond those that its operands show.
fn is_plain(opcode: &Descriptor) -> bool {
    !opcode.properties.intersects(Properties::TERMINATOR | Properties::PSEUDO | Properties::INTRINSIC)
        && opcode.vector().is_none_or(|(row, _)| !row.has(VectorTraits::WRITES_EXEC) && row.literal_source.is_none())
}

fn take_the_same(first: &Descriptor, second: &Descriptor) -> bool {
    if let (Some((_, ours)), Some((_, theirs))) = (first.vector(), second.vector()) {
        first.form == second.form && register_shape(ours, first.form) == register_shape(theirs, first.form)
    } else if let (Some(ours), Some(theirs)) = (first.scalar(), second.scalar()) {
        let shape = |row: &ScalarRow| (row.result, row.sources, row.tied, row.scc, row.conditional, row.exec);
        shape(ours) == shape(theirs) && first.implicit() == second.implicit()
    } else if let (Some(ours), Some(theirs)) = (first.generic(), second.generic()) {
        let shape =
            |row: &GenericRow| row.has(GenericTraits::SAME_TYPE).then(|| (row.operands, row.has(GenericTraits::FLOAT)));
        shape(ours).is_some() && shape(ours) == shape(theirs)
    } else {
        false
    }
}

/// What an instruction's text shows of its signature: the operands, their registers' sizes, and which are floats.
fn register_shape(signature: &Signature, form: Form) -> impl PartialEq {
    let kinds = || signature.sources.iter().chain([&signature.result]);
    let sizes: Vec<_> = kinds().map(|kind| if *kind == Kind::BIT { 0 } else { kind.bits().div_ceil(32) }).collect();
    let layouts = Dialect::ALL.map(|dialect| signature.layout(form, dialect));
    let floats: Vec<_> = kinds().map(|kind| kind.is_float()).collect();
    (signature.encoding, layouts, sizes, floats, signature.carry_out, signature.accumulates)
}
