//! The emulated machine and its input: lanes, the address space, a launch, and the ways in which a run can fail.

pub(crate) mod assumption;
pub(crate) mod fault;
pub(crate) mod filler;
pub(crate) mod image;
pub(crate) mod lanes;
pub(crate) mod launch;
pub(crate) mod layout;
pub(crate) mod permutation;
pub(crate) mod promise;
pub(crate) mod simd;
pub(crate) mod start;
pub(crate) mod unknown;
