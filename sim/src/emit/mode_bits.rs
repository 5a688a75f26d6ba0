//! Where the fields of the MODE register start.

/// Two bits each. Halves go with doubles.
pub(crate) const SINGLE_ROUNDING: u32 = 0;
pub(crate) const DOUBLE_ROUNDING: u32 = 2;
/// Each of these four is set to keep denormals.
pub(crate) const SINGLE_OPERANDS: u32 = 4;
pub(crate) const SINGLE_RESULTS: u32 = 5;
pub(crate) const DOUBLE_OPERANDS: u32 = 6;
pub(crate) const DOUBLE_RESULTS: u32 = 7;
pub(crate) const DX10_CLAMP: u32 = 8;
pub(crate) const IEEE: u32 = 9;
pub(crate) const FP16_OVFL: u32 = 23;

pub(super) const ROUNDING_MASK: u32 = 3 << SINGLE_ROUNDING | 3 << DOUBLE_ROUNDING;
pub(super) const DENORMAL_RESULTS_MASK: u32 = 1 << SINGLE_RESULTS | 1 << DOUBLE_RESULTS;
pub(super) const DENORMALS_MASK: u32 = 1 << SINGLE_OPERANDS | 1 << DOUBLE_OPERANDS | DENORMAL_RESULTS_MASK;
