//! What a memory opcode moves, and how it finds its address.

use crate::dialect::Dialect;
use crate::field::Field;
use crate::opcode::rows::{Half, Sign};

/// How a load or store maps bytes to a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Transfer {
    pub bytes: u32,
    pub sign: Sign,
    /// The one half of the register that it uses.
    pub half: Option<Half>,
}

impl Transfer {
    pub const fn of(bytes: u32) -> Self {
        Self { bytes, sign: Sign::Unsigned, half: None }
    }

    pub(super) const fn signed(self) -> Self {
        Self { sign: Sign::Signed, ..self }
    }

    pub(super) const fn in_half(self, half: Half) -> Self {
        Self { half: Some(half), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Swap,
    /// Stores the first operand if memory equals the second.
    CompareSwap,
    FloatCompareSwap,
    Add,
    Sub,
    ReverseSub,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    And,
    Nand,
    Or,
    Xor,
    /// Clears the bits of the first operand, and sets those of the second.
    MaskOr,
    Increment,
    Decrement,
    /// Subtracts the first operand if it can, and else adds the second.
    Wrap,
    FloatAdd,
    /// Denormal operands and results become zeros.
    FlushingFloatAdd,
    FloatSub,
    FloatMin,
    FloatMax,
    PackedHalfAdd,
    PackedBf16Add,
    /// Subtracts if it can.
    SubIfFits,
    SubSaturating,
}

impl AtomicOp {
    /// Its operands, where each has a register of its own.
    pub fn fields(self) -> &'static [Field] {
        match self {
            Self::CompareSwap | Self::FloatCompareSwap => &[Field::Data, Field::Expected],
            Self::MaskOr | Self::Wrap => &[Field::Data, Field::SecondData],
            _ => &[Field::Data],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    pub op: AtomicOp,
    pub bits: u32,
}

/// The fields that are there.
fn present<const N: usize>(fields: [(Field, bool); N]) -> Vec<Field> {
    fields.into_iter().filter(|&(_, is_there)| is_there).map(|(field, _)| field).collect()
}

/// A FLAT, GLOBAL or SCRATCH instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FlatOp {
    pub segment: FlatSegment,
    pub addressing: FlatAddressing,
    pub action: FlatAction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FlatSegment {
    Flat,
    Global,
    Scratch,
}

/// Which registers make up the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FlatAddressing {
    Vector,
    Scalar,
    Both,
    Neither,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FlatAction {
    Load(Transfer),
    /// Each lane's data goes to its own place in LDS, from M0 on.
    LoadToLds(Transfer),
    Store(Transfer),
    Atomic(Atomic),
}

impl FlatOp {
    pub(in crate::opcode) fn layout(self) -> Vec<Field> {
        use Field::{Address, Base, CachePolicy, Data, Offset, Old};
        let has_address = matches!(self.addressing, FlatAddressing::Vector | FlatAddressing::Both);
        let has_base = matches!(self.addressing, FlatAddressing::Scalar | FlatAddressing::Both);
        let (address, base) = ((Address, has_address), (Base, has_base));
        let mut fields = match (self.action, self.segment) {
            (FlatAction::Load(_) | FlatAction::LoadToLds(_), FlatSegment::Scratch) => present([address, base]),
            (FlatAction::Load(_) | FlatAction::LoadToLds(_), _) => present([base, address]),
            (_, FlatSegment::Scratch) => present([(Data, true), address, base]),
            (_, _) => present([address, (Data, true), base]),
        };
        fields.extend([Offset, CachePolicy]);
        fields.extend(matches!(self.action, FlatAction::Load(Transfer { half: Some(_), .. })).then_some(Old));
        fields
    }
}

/// A DS instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LocalOp {
    Read(Transfer),
    Write(Transfer),
    /// These two take a dword for each lane, from M0 on.
    ReadByLane,
    WriteByLane,
    ReadPair(Pair),
    WritePair(Pair),
    SwapPair(Pair),
    Atomic(Atomic),
    /// A compare-and-swap of gfx11 and later, which takes the new value first.
    CompareStore(Atomic),
    /// Adds or subtracts the number of active lanes, at M0.
    CountLanes(AtomicOp),
    /// Likewise, at a pointer.
    CountLanesAt(AtomicOp),
}

/// Two elements, each with an offset of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pair {
    pub bytes: u32,
    /// How many elements an offset of 1 stands for.
    pub stride: u32,
}

impl LocalOp {
    pub(in crate::opcode) fn layout(self) -> Vec<Field> {
        use Field::{Address, Data, Expected, Gds, Offset, Old, SecondData, SecondOffset, Unused};
        match self {
            Self::Read(Transfer { half: Some(_), .. }) => vec![Address, Offset, Gds, Old],
            Self::Read(_) => vec![Address, Offset, Gds],
            Self::Write(_) => vec![Address, Data, Offset, Gds],
            Self::ReadByLane | Self::CountLanes(_) => vec![Offset, Gds],
            Self::WriteByLane => vec![Data, Offset, Gds],
            Self::ReadPair(_) => vec![Address, Offset, SecondOffset, Gds],
            Self::WritePair(_) | Self::SwapPair(_) => vec![Address, Data, SecondData, Offset, SecondOffset, Gds],
            // Here, unlike in FLAT and MUBUF, the expected value comes first.
            Self::Atomic(Atomic { op, .. }) if op.fields().contains(&Expected) => {
                vec![Address, Expected, Data, Offset, Gds]
            }
            Self::Atomic(Atomic { op, .. }) | Self::CompareStore(Atomic { op, .. }) => {
                [&[Address], op.fields(), &[Offset, Gds]].concat()
            }
            Self::CountLanesAt(_) => vec![Address, Unused],
        }
    }
}

/// A MUBUF or MTBUF instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferOp {
    pub action: BufferAction,
    pub addressing: BufferAddressing,
    pub format: FormatSource,
}

/// What an instruction does at its place in the buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferAction {
    Load(Transfer),
    LoadToLds(Transfer),
    Store(Transfer),
    LoadFormat(Components),
    StoreFormat(Components),
    Atomic(Atomic),
}

/// How the components of a formatted access lie in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Components {
    pub count: u32,
    /// 16 for D16.
    pub bits: u32,
    /// The distance from one to the next.
    pub stride: u32,
}

/// What the vector address operand holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferAddressing {
    Neither,
    Offset,
    Index,
    Both,
    Addr64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FormatSource {
    Descriptor,
    /// The access is typed.
    Instruction,
}

impl BufferOp {
    pub(in crate::opcode) fn layout(self, dialect: Dialect) -> Vec<Field> {
        let is_atomic = matches!(self.action, BufferAction::Atomic(_));
        let to_lds = matches!(self.action, BufferAction::LoadToLds(_));
        let is_load = to_lds || matches!(self.action, BufferAction::Load(_) | BufferAction::LoadFormat(_));
        present([
            (Field::Data, !is_load),
            (Field::Address, self.addressing != BufferAddressing::Neither),
            (Field::Resource, true),
            (Field::ScalarOffset, true),
            (Field::Offset, true),
            (Field::Format, self.format == FormatSource::Instruction),
            (Field::CachePolicy, true),
            (Field::TextureFail, !is_atomic && !to_lds && dialect <= Dialect::LLVM_15),
            (Field::Swizzle, !is_atomic),
            (Field::Old, matches!(self.action, BufferAction::Load(Transfer { half: Some(_), .. }))),
        ])
    }
}

/// A generic opcode or an intrinsic that accesses a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GenericBufferOp {
    pub intent: BufferIntent,
    pub indexing: Indexing,
    pub format: FormatSource,
}

/// What it does. Its types give the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferIntent {
    Load,
    LoadNarrow(Transfer),
    LoadToLds,
    Store,
    StoreNarrow(Transfer),
    /// D16 if so stated, or if the elements have 16 bits.
    LoadFormat {
        d16: bool,
    },
    StoreFormat {
        d16: bool,
    },
    Atomic(AtomicOp),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Indexing {
    Never,
    Always,
    /// The last operand says.
    ByOperand,
}

impl BufferIntent {
    /// The operands that go to memory.
    pub fn data(self) -> &'static [Field] {
        match self {
            Self::Load | Self::LoadNarrow(_) | Self::LoadToLds | Self::LoadFormat { .. } => &[],
            Self::Store | Self::StoreNarrow(_) | Self::StoreFormat { .. } => &[Field::Data],
            Self::Atomic(op) => op.fields(),
        }
    }
}

impl GenericBufferOp {
    pub(in crate::opcode) fn layout(self) -> Vec<Field> {
        let to_lds = self.intent == BufferIntent::LoadToLds;
        let place = present([
            (Field::Resource, true),
            (Field::Destination, to_lds),
            (Field::Length, to_lds),
            (Field::Index, self.indexing != Indexing::Never),
            (Field::Address, true),
            (Field::ScalarOffset, true),
            (Field::Offset, self.indexing == Indexing::ByOperand || to_lds),
            (Field::Format, self.format == FormatSource::Instruction),
            (Field::CachePolicy, true),
            (Field::Indexed, self.indexing == Indexing::ByOperand),
        ]);
        [self.intent.data(), &place].concat()
    }
}

/// An SMEM instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScalarMemoryOp {
    pub action: ScalarAction,
    pub base: ScalarBase,
    pub offset: ScalarOffset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarAction {
    Load(Transfer),
    Store(Transfer),
    Atomic(Atomic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarBase {
    Pointer,
    Buffer,
}

/// What an instruction adds to its base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarOffset {
    Immediate,
    Register,
    Both,
}

impl ScalarMemoryOp {
    pub(in crate::opcode) fn layout(self) -> Vec<Field> {
        present([
            (Field::Data, !matches!(self.action, ScalarAction::Load(_))),
            (Field::Base, self.base == ScalarBase::Pointer),
            (Field::Resource, self.base == ScalarBase::Buffer),
            (Field::ScalarOffset, self.offset != ScalarOffset::Immediate),
            (Field::Offset, self.offset != ScalarOffset::Register),
            (Field::CachePolicy, true),
        ])
    }
}

/// A generic opcode or an intrinsic that accesses memory through a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GenericMemoryOp {
    Load(Extension),
    Store,
    Copy,
    /// A copy whose ranges may overlap.
    Move,
    Fill,
    /// Its operands are in one register.
    Atomic(AtomicOp),
    /// The second result, if any, is whether it stored.
    CompareExchange,
    /// Of whole dwords, unless it says how much.
    ScalarBufferLoad(Option<Transfer>),
    LoadToLds,
}

/// What fills the bits of a result beyond those that were loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extension {
    Any,
    By(Sign),
}
