//! What an opcode does, apart from its form.

use super::generic::{GenericFloat, GenericInt, GenericOp};
use super::matrix::MatrixOp;
use super::memory::access::{BufferOp, FlatOp, GenericBufferOp, GenericMemoryOp, LocalOp, ScalarMemoryOp};
use super::rows::Sign;
use super::scalar::ScalarOp;
use super::vector::{VectorCompare, VectorFloat, VectorInt, VectorNarrow, VectorOp, VectorPacked};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Vector(VectorOp),
    /// Two vector operations, which both read before either writes.
    Dual([VectorOp; 2]),
    Matrix(MatrixOp),
    Scalar(ScalarOp),
    /// Generic arithmetic, on each element alike.
    Generic(GenericOp),
    /// The same arithmetic on two operands, folded over the elements of a vector after any first value.
    Fold(GenericOp),
    Rearrange(Rearrange),
    Intrinsic(Intrinsic),
    CrossLane(CrossLane),
    Control(Control),
    /// A call, whose callee may be lowered in its place.
    Call,
    Ending(Ending),
    Output(Output),
    Pseudo(Pseudo),
    Indirect(Indirect),
    Flat(FlatOp),
    Local(LocalOp),
    Buffer(BufferOp),
    ScalarMemory(ScalarMemoryOp),
    GenericMemory(GenericMemoryOp),
    GenericBuffer(GenericBufferOp),
    Unknown(Unknown),
}

/// Lets an operation of one chapter stand where any may.
macro_rules! chapters {
    ($($chapter:ty => $wrap:expr,)*) => {$(
        impl From<$chapter> for Operation {
            fn from(op: $chapter) -> Self {
                $wrap(op)
            }
        }
    )*};
}

chapters! {
    VectorInt => |op| Operation::Vector(VectorOp::Int(op)),
    VectorFloat => |op| Operation::Vector(VectorOp::Float(op)),
    VectorPacked => |op| Operation::Vector(VectorOp::Packed(op)),
    VectorCompare => |op| Operation::Vector(VectorOp::Compare(op)),
    VectorOp => Operation::Vector,
    ScalarOp => Operation::Scalar,
    GenericInt => |op| Operation::Generic(GenericOp::Int(op)),
    GenericFloat => |op| Operation::Generic(GenericOp::Float(op)),
    GenericOp => Operation::Generic,
    Rearrange => Operation::Rearrange,
    Intrinsic => Operation::Intrinsic,
    CrossLane => Operation::CrossLane,
    Control => Operation::Control,
    Output => Operation::Output,
    Pseudo => Operation::Pseudo,
    Unknown => Operation::Unknown,
    Ending => Operation::Ending,
    GenericMemoryOp => Operation::GenericMemory,
}

/// Generic opcodes that only rearrange bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rearrange {
    /// The operands side by side.
    Join,
    Unmerge,
    Extract,
    Insert,
    ExtractElement,
    InsertElement,
    Shuffle,
}

/// An operation that is compared without being modelled: as one unknown function on both sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unknown {
    Assembly,
    Image,
    /// Its results follow from its operands.
    Pure,
    /// Likewise, and the last of them goes to M0.
    PureWithM0,
    /// Likewise, but for so many counts to wait for at the end.
    PureWithWaits(u8),
    Effect,
    EffectWithM0,
    /// Here it is the first operand that goes to M0.
    EffectAtM0,
}

/// Generic opcodes and intrinsics that are not plain arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// The value of a constant, a symbol or a frame object.
    Constant,
    Freeze,
    IntCompare,
    FloatCompare,
    AddressSpaceCast,
    NonNullAddressSpaceCast,
    /// A lane's private address, from the stack pointer.
    WaveAddress,
    WideMultiplyAdd(Sign),
    Multiply24(Sign),
    /// Whichever of these takes a first operand of that width.
    Vector(&'static [VectorOp]),
    /// Likewise.
    Scalar(&'static [ScalarOp]),
    /// A conversion of 8-bit floats, whose last operand picks their place in a dword.
    Narrow(VectorNarrow),
    /// A dot product with an operand for each factor that says whether it is signed.
    MixedDot(VectorPacked),
    DivisionScale,
    IsShared,
    IsPrivate,
    MakeBufferResource,
    Preloaded(Preloaded),
    WaveSize,
    StaticLdsSize,
}

/// A value that the hardware or the caller puts in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Preloaded {
    WorkitemId(Axis),
    WorkgroupId(Axis),
    KernargPointer,
    HiddenArgumentPointer,
    DispatchPointer,
    QueuePointer,
    DispatchId,
    /// The number of the wave in its workgroup.
    WaveId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];
}

/// Operations that see other lanes, or inactive ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CrossLane {
    ReadFirstLane,
    ReadLane,
    WriteLane,
    SetInactive,
    WholeWaveCopy,
    DppMove,
    /// A move that permutes each eight lanes alike.
    Dpp8Move,
    /// Each lane reads the lane that a nibble names, in its own row or in the other of its pair.
    Permute(Row),
    /// Likewise, with the nibble in a vector register.
    PermuteByLane(Row),
    /// Each lane reads its twin in the other half of a wave64.
    SwapHalves,
    /// The odd groups of so many lanes in one register trade with the even groups in another.
    TradeGroups(u32),
    Swizzle,
    /// Each lane reads the lane that it names.
    Gather,
    /// Likewise, even if that is inactive.
    GatherAny,
    /// Each lane writes to the lane that it names.
    Scatter,
    Ballot,
    InverseBallot,
    /// Whether a condition holds in any active lane.
    Any,
    /// A uniform condition as one of each lane.
    Broadcast,
    QuadVote,
    /// The ballot of a comparison.
    Compare,
    Reduce(Reduction),
}

/// Of 16 lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Row {
    Own,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    Min(Sign),
    Max(Sign),
    Add,
    Subtract,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Control {
    Phi,
    Branch(BranchOn),
    /// `G_BRCOND`.
    GenericBranch,
    If,
    Else,
    Loop,
    /// These three leave EXEC to the `G_BRCOND` that follows.
    GenericIf,
    GenericElse,
    GenericLoop,
    /// Adds to the lanes that have left a loop.
    Break,
    EndIf,
    InitExec,
    InitExecFromInput,
    /// Saves EXEC and widens it.
    Enter(Widening),
    /// Likewise, at the start of a function that runs on the whole wave.
    EnterFunction,
}

/// When a branch is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BranchOn {
    Always,
    Undefined,
    SccClear,
    SccSet,
    VccZero,
    VccNonZero,
    ExecZero,
    ExecNonZero,
}

/// Which lanes run code that asks for more than EXEC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Widening {
    /// The lanes of its quads that were inactive on entry. A lane that branched away or was killed stays off.
    Helpers,
    WholeQuads,
    WholeWave,
}

/// Killing a pixel shader's lanes, and traps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// Kills the lanes where the condition is false, or where it is true if the control says so.
    Kill,
    KillUnlessCompare,
    LiveLanes,
    /// Ends the shader if SCC says that no lane is alive.
    EarlyTerminate,
    /// Traps if there is a handler, and else ends the program.
    Trap,
    /// Traps, unless its number is that of the debugger's trap.
    NumberedTrap,
}

/// Where values leave a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    /// Its implicit operands are the results.
    Return,
    /// Likewise, with no caller to go back to.
    EndProgram,
    /// Its explicit operands are results too.
    ReturnToEpilog,
    /// Restores EXEC from its operand, and returns.
    WholeWaveReturn,
    /// A return, unless its block has successors.
    SetProgramCounter,
    /// `S_NOP`, which keeps its implicit operands alive.
    Pin,
    Export,
    LastExport,
    /// An export of two pairs of halves.
    CompressedExport,
    Message,
}

/// The compiler's own instructions, and real ones that compute nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pseudo {
    /// Hints, timing and debug information.
    NoEffect,
    /// The head of a bundle, which repeats its members' operands.
    Bundle,
    /// What orders one lane's memory accesses against another's.
    Fence,
    Copy,
    /// A copy that means something to one pass.
    MarkedCopy,
    /// A copy that asks for its source to be computed on more lanes.
    WideningCopy(Widening),
    Undefined,
    RegSequence,
    InsertSubregister,
    SubregisterToRegister,
    ExtractSubregister,
    MoveImmediate {
        bits: u32,
    },
    InitM0,
    Swap,
    PackedMove,
    /// A scalar addition whose carries are lane masks.
    AddWithMasks,
    SubtractWithMasks,
    ProgramCounter,
    /// The same, after any extension of its sign that the processor leaves to code.
    WholeProgramCounter,
    RelativeAddress,
    Spill(Spill),
    ReadHardwareRegister,
    WriteHardwareRegister,
    /// Writes the four bits of MODE from this one on.
    SetMode {
        offset: u32,
    },
    /// Narrows a float to so many bits, with a rounding of its own.
    NarrowRounding {
        bits: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spill {
    pub file: SpillFile,
    pub bits: u32,
    pub direction: Direction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SpillFile {
    Scalar,
    Vector,
    /// Vector registers, in their inactive lanes too.
    WholeWave,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Save,
    Restore,
}

/// Indexing into a tuple of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Indirect {
    /// A pseudo that names the whole tuple.
    Read(IndexIn),
    /// Likewise, with the width of what it writes.
    Write(IndexIn, u32),
    /// A real instruction, which names the tuple as an implicit operand.
    ReadRelative(IndexIn),
    WriteRelative(IndexIn),
    IndexModeOn,
    IndexModeOff,
}

/// Where an indexing instruction finds its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IndexIn {
    Operand,
    M0,
    /// Eight bits that `S_SET_GPR_IDX_ON` takes.
    IndexMode,
}
