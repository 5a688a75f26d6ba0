//! What each opcode is: its operation, its form, its operands by name, its properties, and the features that it needs.
//!
//! This is the only place that reads an opcode's spelling. Everything else asks [`Descriptor::named`] once, and then
//! matches on the [`Operation`], so that a new operation is a compile error wherever it must be handled.
//!
//! The tables follow the chapters of AMD's manuals. An arithmetic operation is a variant with the manual's name, and
//! one row gives all its forms. A memory opcode is a product of an access and an addressing mode, so its names are built.

mod arithmetic;
mod catalog;
mod control;
mod cross_lane;
mod descriptor;
mod dual;
mod generic;
pub(crate) mod image;
mod implicit;
mod intrinsic;
mod issue;
mod matrix;
mod memory;
mod operation;
mod properties;
mod pseudo;
mod rows;
mod scalar;
mod spelling;
mod table;
mod unknown;
mod vector;

pub use catalog::descriptors;
pub use descriptor::Descriptor;
pub use generic::{GenericFloat, GenericInt, GenericOp, GenericRow, GenericTraits};
pub use image::ImageAction;
pub use implicit::Implicit;
pub use issue::{Cache, Counter, Issue, MatrixShape, ScalarKind, VectorKind, VectorMemory, Wait};
pub use matrix::{MatrixFamily, MatrixOp, MatrixRow, Number};
pub use memory::access::{
    Atomic, AtomicOp, BufferAction, BufferAddressing, BufferIntent, BufferOp, Components, Extension, FlatAction,
    FlatAddressing, FlatOp, FlatSegment, FormatSource, GenericBufferOp, GenericMemoryOp, Indexing, LocalOp, Pair,
    ScalarAction, ScalarBase, ScalarMemoryOp, ScalarOffset, Transfer,
};
pub use operation::{
    Axis, BranchOn, Control, CrossLane, Direction, Ending, IndexIn, Indirect, Intrinsic, Operation, Output, Preloaded,
    Pseudo, Rearrange, Reduction, Row, Spill, SpillFile, Unknown, Widening,
};
pub use properties::Properties;
pub use rows::{Half, Sign};
pub use scalar::{ExecEffect, ScalarOp, ScalarRow, SccResult};
pub use spelling::stem;
pub use vector::{
    HighHalf, Test, VectorCompare, VectorFloat, VectorInt, VectorNarrow, VectorOp, VectorPacked, VectorRow,
    VectorTraits,
};
