//! What a row is given.

use crate::emit::{Builder, Value};

/// A row's operands, with zeros after the last.
pub(crate) type Arguments<'b> = [Value<'b>; 4];

pub(crate) fn arguments<'b>(b: &'b Builder, operands: &[Value<'b>]) -> Arguments<'b> {
    std::array::from_fn(|position| operands.get(position).copied().unwrap_or_else(|| b.constant(32, 0)))
}
