//! What `nnan`, `ninf` and `nsz` make of a result.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::Flags;
use wavecheck_isa::opcode::{GenericTraits, Operation, Properties};

use crate::emit::Value;
use crate::lower::scope::Scope;
use crate::lower::storage::Held;
use crate::semantics::generic::excluded;

/// The instruction's flags, with those that the function or llc's options give to all.
pub(super) fn float_flags(scope: &Scope<'_>, at: &Decoded<'_>) -> Flags {
    match at.descriptor.operation {
        Operation::Generic(op) if op.row().has(GenericTraits::MOVES_BITS) => at.instruction.flags,
        _ => at.instruction.flags | scope.assumed_flags,
    }
}

/// Passes copy flags onto selected instructions loosely, and nothing downstream turns those into other values, so
/// there they only excuse a difference and never make one.
pub(super) fn fast_math<'a>(
    scope: &Scope<'_>,
    at: &Decoded<'_>,
    floats: impl Iterator<Item = Value<'a>>,
    result: Value<'a>,
) -> Held<'a> {
    let flags = float_flags(scope, at);
    let own = if at.descriptor.is(Properties::GENERIC) { at.instruction.flags } else { Flags::empty() };
    let value = match () {
        _ if own.contains(Flags::NSZ) => result.undefine(result.literal(0).copysign(result.is_zero()), u32::MAX),
        _ if flags.contains(Flags::NSZ) => result.any_sign_if(result.is_zero()),
        _ => result,
    };
    let is_promise = own.intersects(Flags::NNAN | Flags::NINF);
    match excluded(flags, floats.chain([result])) {
        Some(excluded) if !is_promise => value.unspecified_if(excluded).into(),
        excluded => Held::from(value).poison_if(excluded),
    }
}
