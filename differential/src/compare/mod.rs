//! Whether two versions of a function agree.
//!
//! The second version must refine the first: wherever the first is defined, the second has the same bits. Undefined bits
//! hold junk, so a result that became undefined shows as a different value.
//!
//! A pipeline gives a *chain* of versions, and each neighbouring pair is a *link*. A trial runs every version once on
//! one generated input (`chain`). For each link, `pairing` lines up what the two runs observed, and `judge` decides
//! whether a difference counts: not if `tolerance` puts it down to NaNs or approximate operations, and not if a slower,
//! audited run shows that the first version broke a promise. The first input that counts is made plain (`shrink`), and
//! traced to the first value that differs (`explain`).

mod chain;
mod checker;
mod explain;
mod judge;
mod link;
mod pairing;
mod shrink;
mod summary;
mod tolerance;

pub use checker::Checker;
pub(crate) use tolerance::is_known;
