//! Operations, and the slots that they work on.

use wavecheck_isa::opcode::Number;

use crate::machine::fault::Fault;
use crate::primitive::{BufferAccess, FloatOp, Format, Fusion, IntOp, PackedFloat, PackedInt};

/// Whether something has one value for the whole wave, or one for each lane. Each has a file of slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Uniformity {
    Varying,
    Uniform,
}

impl Uniformity {
    pub fn varying_if(varies: bool) -> Self {
        if varies { Self::Varying } else { Self::Uniform }
    }
}

/// A dword of the wave's state: one for the whole wave if scalar, else one for each lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Slot(u32);

impl Slot {
    const SCALAR: u32 = 1 << 31;
    /// Stands for a missing operand. Slot 0 of both files holds zero, so it can be read as either.
    pub const NONE: Self = Self(0);

    pub fn new(index: usize, uniformity: Uniformity) -> Self {
        Self(index as u32 | if uniformity == Uniformity::Uniform { Self::SCALAR } else { 0 })
    }

    pub fn uniformity(self) -> Uniformity {
        Uniformity::varying_if(!self.is_scalar())
    }

    #[inline(always)]
    pub fn is_scalar(self) -> bool {
        self.0 & Self::SCALAR != 0
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 & !Self::SCALAR) as usize
    }

    /// The index, for a mask that covers all indices of its file.
    #[inline(always)]
    pub fn masked(self, mask: u32) -> usize {
        (self.0 & mask) as usize
    }

    /// A dense number that tells the two files apart.
    pub fn key(self) -> usize {
        self.index() * 2 + usize::from(self.is_scalar())
    }
}

/// A jump target: a label's number while lowering, and then a position in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(pub u32);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Op {
    pub code: Code,
    /// A vector result is written in the active lanes only. Otherwise its inactive lanes mean nothing.
    pub merge: bool,
    pub dst: [Slot; 2],
    pub src: [Slot; 7],
    /// The position of its instruction in the function.
    pub origin: u32,
}

impl Op {
    pub fn new(code: Code, results: &[Slot], sources: &[Slot]) -> Self {
        let mut op = Self { code, merge: false, dst: [Slot::NONE; 2], src: [Slot::NONE; 7], origin: 0 };
        op.dst[..results.len()].copy_from_slice(results);
        op.src[..sources.len()].copy_from_slice(sources);
        op
    }

    pub fn results(&self) -> impl Iterator<Item = Slot> {
        self.dst.into_iter().filter(|&slot| slot != Slot::NONE)
    }

    pub fn sources(&self) -> impl Iterator<Item = Slot> {
        self.src.into_iter().filter(|&slot| slot != Slot::NONE)
    }
}

/// Masks, addresses and the operands of float and opaque operations take two slots each, low dword first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub(crate) enum Code {
    Scalar(IntOp),
    Vector(IntOp),
    Fused(Fusion),
    PackedInt(PackedInt),
    /// An operand that is a half may have anything above it.
    Float(FloatOp, Format, Denormals),
    PackedFloat(PackedFloat),
    /// Calls an entry of `Tables::opaque` in each active lane, or once for a scalar result.
    Opaque(u32),
    /// Copies a float, or in a nudged run moves it by its error bound: a count of ulps, then an f64. The operand of a
    /// reciprocal or a root is in the dword above that count.
    Approximate(Format, Bound),
    /// A mask of the operand's undefined bits.
    UndefinedBits,
    /// A defined scalar that the program may not count on. A nudged run has another.
    Choice,
    /// Undefined bits, except where the second operand, a constant, has ones. There they are those of the first.
    Junk,

    Splat,
    /// Each lane's own bit of a mask.
    MaskToLanes,
    /// A mask, the value where it is set, and the value elsewhere.
    SelectByMask,
    /// Bit 0 of every lane, active or not, as a mask.
    ToMask,
    /// Likewise, with zeros for the inactive lanes.
    Ballot,
    ReadLane,
    ReadFirstLane,
    /// Moves values between lanes by an entry of `Tables::shuffles`.
    Shuffle(u32),
    /// The mask of the lanes whose source in that entry is active.
    ShuffleMask(u32),
    /// [`Self::SelectByMask`] with that mask in the place of its own.
    SelectBySource(u32),
    /// [`Self::Shuffle`], with the second operand in the lanes outside that mask.
    ShuffleOr(u32),
    /// Each lane reads the lane that it names.
    Gather,
    /// Each active lane writes to the lane that it names. The rest get zero.
    Scatter,
    /// Sets an operand's register aside for a matrix instruction. The positions count up from zero.
    Stage {
        position: u8,
        number: Number,
    },
    /// Runs an entry of `Tables::matrices` on what is staged.
    Matrix(u32),
    /// Gives back what is staged at this position.
    Unstage(u8),
    /// Makes these the active lanes.
    Activate,

    /// From a descriptor, an index, an offset and a scalar offset.
    BufferAddress(BufferAccess),
    /// From an address, the data of a store, and a scalar base that is added to the address.
    Load(Access),
    Store(Access),
    /// Applies an entry of `Tables::opaque` to memory and two operands, and gives the old value.
    Atomic(u32),
    Fence,
    /// A fence at which the waves of a workgroup meet.
    Barrier(Meeting),
    /// Notes the load that follows, which has the same operands.
    VolatileLoad(Access),
    VolatileStore(Access),
    /// Leaves junk in scratch from this private address on.
    ForgetStack,

    /// Faults unless the operand is non-zero in every active lane.
    Require(Fault),
    Label(Label),
    /// Counts a run of instructions against the step limit, and notes that it ran.
    Count {
        segment: u32,
        instructions: u32,
    },
    Jump(Label),
    /// Tests bit 0.
    JumpIf(Label),
    /// Starts an event at an entry of `Executable::observations`.
    Observe(u32),
    /// Adds a dword to the current event.
    Record,
    /// Compares a register with its first value, by an entry of `Executable::kept`.
    Kept(u32),
    Exit,
    /// Exits for all lanes, even those that are waiting for their turn.
    Halt,
}

/// Why a result may be off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leeway {
    /// The operation is no more accurate.
    Inherent,
    /// A fast-math flag allows it.
    Granted,
}

/// What an error bound belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bound {
    Of(Leeway),
    /// For these it can be worked out on which side of the result the true value lies.
    Reciprocal,
    Root,
}

impl Bound {
    pub fn leeway(self) -> Leeway {
        if let Self::Of(leeway) = self { leeway } else { Leeway::Inherent }
    }
}

/// What a float operation does with denormal operands and results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Denormals {
    Kept,
    /// Only for f32 arithmetic.
    Flushed,
}

impl Code {
    /// Whether execution may arrive at or leave from here other than in sequence.
    pub fn is_control(self) -> bool {
        matches!(self, Self::Label(_) | Self::Jump(_) | Self::JumpIf(_) | Self::Exit | Self::Halt)
    }

    /// Whether the operation matters even when its results do not.
    pub fn has_effect(self) -> bool {
        self.is_control()
            || matches!(self, Self::Activate | Self::Require(_) | Self::Count { .. } | Self::Observe(_) | Self::Record)
            || matches!(self, Self::Load(_) | Self::Store(_) | Self::Atomic(_) | Self::Fence | Self::Barrier(_))
            || matches!(self, Self::VolatileLoad(_) | Self::VolatileStore(_) | Self::ForgetStack | Self::Kept(_))
            || matches!(self, Self::Stage { .. } | Self::Matrix(_))
    }
}

/// What a wave does at a barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meeting {
    /// It says that it has arrived, and goes on.
    Signal,
    /// It waits until all have.
    Wait,
    Both,
}

/// Up to one dword of a load or store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Access {
    /// Added to the address.
    pub offset: u16,
    pub bytes: u8,
    /// How many low bits of the address, without the offset, are promised to be zero.
    pub align_log: u8,
    pub claims: Claims,
}

/// What a memory operand promises about other accesses to the same bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Claims {
    pub atomic: bool,
    /// Nothing writes these bytes.
    pub invariant: bool,
    pub dereferenceable: bool,
    pub volatility: Volatility,
    /// The `!tbaa` node plus one, or zero for none.
    pub type_tag: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Volatility {
    #[default]
    Plain,
    Volatile,
    /// There is no memory operand to tell.
    Unknown,
}
