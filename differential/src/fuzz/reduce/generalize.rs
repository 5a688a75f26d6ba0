//! Finding which operations a miscompile needs, by putting others in their place.

use wavecheck_isa::mir::{Function, Instruction};
use wavecheck_isa::valu::{Form, Kind, Signature};
use wavecheck_isa::{Dialect, Target};
use wavecheck_sim::{Opcode, Operands};

use super::details::entry;
use super::edits::{edited, sites};
use super::{Miscompile, Reducer};
use crate::fuzz::Cause;
use crate::fuzz::cause::{Operations, involved, operation, special_form};

/// The most opcodes that are tried in the place of one.
const SUBSTITUTES: usize = 96;
/// An operation does not matter if at least this many others, and half of those tried, are miscompiled as it is.
const FEWEST_FOR_ANY: usize = 2;

impl Reducer<'_> {
    /// The cause of a miscompile that has been reduced.
    pub fn cause(&self, miscompile: &Miscompile) -> Cause {
        let positions = involved(&miscompile.before, &miscompile.after);
        let involved = sites(&miscompile.before).enumerate().filter(|(position, _)| positions.contains(position));
        let parts = involved.map(|(_, ((block, index), instruction))| {
            let substitute = |opcode: &Opcode| {
                // Like instructions change together, as a rewrite may need them to match.
                edited(&miscompile.before, |copy| {
                    let instructions = copy.blocks.iter_mut().flat_map(|block| &mut block.instructions);
                    instructions
                        .filter(|like| like.opcode == instruction.opcode)
                        .for_each(|like| like.opcode = opcode.name().into());
                })
            };
            let candidates: Vec<_> = substitutes(instruction, self.checker.target).map(substitute).collect();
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
fn substitutes(instruction: &Instruction, target: Target) -> impl Iterator<Item = &'static Opcode> {
    let is_plain = |name: &str| !["CMPX", "_term", "PSEUDO", "MK_", "AK_", "."].iter().any(|part| name.contains(part));
    let operands = entry(instruction).filter(|_| is_plain(&instruction.opcode)).unwrap_or(Operands::Other);
    let takes_the_same = move |other: &Opcode| match (operands, other.operands()) {
        (Operands::Vector(signature, form), Operands::Vector(other, other_form)) => {
            form == other_form && register_shape(signature, form) == register_shape(other, form)
        }
        (Operands::Scalar(signature), Operands::Scalar(other)) => signature == other,
        (Operands::SameType { count, float }, Operands::SameType { count: other, float: other_float }) => {
            (count, float) == (other, other_float)
        }
        _ => false,
    };
    let own = operation(instruction);
    let others = wavecheck_sim::opcodes().iter().filter(move |other| {
        takes_the_same(other)
            && is_plain(other.name())
            && other.is_available(target)
            && operation(&Instruction::new(other.name())) != own
    });
    others.take(SUBSTITUTES)
}

/// What an instruction's text shows of its signature: the operands, their registers' sizes, and which are floats.
fn register_shape(signature: &Signature, form: Form) -> impl PartialEq {
    let kinds = || signature.sources.iter().chain([&signature.result]);
    let sizes: Vec<_> = kinds().map(|kind| if *kind == Kind::BIT { 0 } else { kind.bits().div_ceil(32) }).collect();
    let layouts = Dialect::ALL.map(|dialect| signature.layout(form, dialect));
    let floats: Vec<_> = kinds().map(|kind| kind.is_float()).collect();
    (signature.encoding, layouts, sizes, floats, signature.carry_out, signature.accumulates)
}
