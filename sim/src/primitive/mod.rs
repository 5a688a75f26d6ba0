//! The primitives that every instruction is built from, each as a pure function of one lane.

mod buffer;
mod directed;
pub(crate) mod elementary;
mod float;
pub(crate) mod float_bits;
mod fusion;
mod int;
mod matrix;
mod narrow;
mod opaque;
mod packed;
mod reals;
pub(crate) mod scaling;
mod shuffle;
mod specialize;
mod sum;

pub(crate) use buffer::{BufferAccess, BufferMode};
pub(crate) use directed::Rounding;
pub(crate) use float::{
    Double, FloatCodec, FloatOp, FlushedSingle, Format, Half, HostFloat, LaneBits, Relation, Single, Test,
};
pub(crate) use fusion::{Fusion, with_fusion};
pub(crate) use int::{IntFunction, IntOp, with_int_op};
pub(crate) use matrix::{Factors, MatrixPlan, Spot, Staged, Sum};
pub(crate) use narrow::{ByteFloat, Element};
pub(crate) use opaque::{Eval, Opaque};
pub(crate) use packed::{PackedFloat, PackedInt, both_halves, with_packed_float, with_packed_int};
pub(crate) use shuffle::Shuffle;
pub(crate) use sum::Summation;
