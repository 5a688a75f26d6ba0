//! The primitives that every instruction is built from, each as a pure function of one lane.

mod buffer;
mod float;
mod int;
mod opaque;
mod shuffle;

pub(crate) use buffer::{BufferAccess, BufferMode};
pub(crate) use float::{Double, Encoding, FloatOp, Format, Half, HostFloat, Relation, Single, Word};
pub(crate) use int::{IntOp, with_int_op};
pub(crate) use opaque::{Eval, Opaque};
pub(crate) use shuffle::{Permutation, Shuffle};
