//! The names of operands.

/// One explicit operand after the results. An intrinsic's name is not one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    Source(usize),
    Modifiers(usize),
    /// What a lane keeps when the instruction does not write it, or not all of it.
    Old,
    Clamp,
    Omod,
    /// An operand with no effect on values, such as one whose bits are also in the source modifiers.
    Unused,
    DppControl,
    RowMask,
    BankMask,
    BoundControl,
    DstSel,
    DstUnused,
    SourceSel(usize),

    /// A boolean of each lane, which may be held as a lane mask.
    Condition,
    /// A lane mask.
    Mask,
    /// A block, or where an export or a message goes.
    Target,
    Predicate,
    /// The number of a lane.
    Lane,
    /// What the inactive lanes get.
    Inactive,
    SubRegister,
    /// An immediate that selects what the instruction does.
    Control,
    /// Which channels are exported.
    Channels,
    Compressed,
    Done,

    /// Each lane's own address, or its offset or index in a buffer.
    Address,
    /// An address that all lanes share.
    Base,
    /// A buffer descriptor.
    Resource,
    Index,
    ScalarOffset,
    /// An immediate offset.
    Offset,
    /// That of the second element, where an instruction accesses two.
    SecondOffset,
    /// What is stored.
    Data,
    SecondData,
    /// What a compare-and-swap compares memory with.
    Expected,
    Length,
    Format,
    CachePolicy,
    /// Asks for a status dword after the loaded ones.
    TextureFail,
    Swizzle,
    /// Whether a generic buffer access uses its index.
    Indexed,
    /// Whether a DS instruction accesses GDS.
    Gds,
}
