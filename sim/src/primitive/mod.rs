//! The primitives that every instruction is built from, each as a pure function of one lane.

mod buffer;
mod float;
mod fusion;
mod int;
mod opaque;
mod shuffle;

pub(crate) use buffer::{BufferAccess, BufferMode};
pub(crate) use float::{
    Double, Encoding, FloatOp, FlushedSingle, Format, Half, HostFloat, Relation, Single, Test, Word,
};
pub(crate) use fusion::{Fusion, with_fusion};
pub(crate) use int::{IntFunction, IntOp, with_int_op};
pub(crate) use opaque::{Eval, Opaque};
pub(crate) use shuffle::{Chunk, Permutation, Shuffle, Sources};
