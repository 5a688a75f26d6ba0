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
    /// Which byte of a register holds an 8-bit float.
    ByteSel,
    /// Whether a lane may read an inactive one.
    FetchInactive,
    /// The lanes that a permutation picks, or the first half of them.
    Selectors,
    HighSelectors,

    /// MFMA's `cbsz`, `abid` and `blgp`: which blocks share one's first matrix, that one, and how the second is dealt.
    BroadcastSize,
    BroadcastBlock,
    LanePattern,
    /// The register that says which elements of a sparse matrix are stored, and the set of indices in it.
    Sparsity,
    SparsitySet,
    /// Whether a source's integers are signed.
    Signed(usize),
    /// Whether a 16-bit matrix lies in the high halves of its registers.
    HighHalves,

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
    /// An export says that EXEC is the mask of valid pixels.
    ValidMask,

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
    /// Where in LDS a load puts its data.
    Destination,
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
