//! The opcodes that can stand in the place of another.

use wavecheck_isa::mir::Instruction;
use wavecheck_isa::opcode::{
    Descriptor, GenericRow, GenericTraits, Properties, ScalarRow, VectorTraits, descriptors, stem,
};
use wavecheck_isa::valu::{Form, Kind, Signature};
use wavecheck_isa::{Dialect, Target};

/// The most opcodes that are tried in the place of one.
const SUBSTITUTES: usize = 96;

/// The opcodes of other operations that take the same operands.
pub(super) fn substitutes(instruction: &Instruction, target: Target) -> Vec<&'static Descriptor> {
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
