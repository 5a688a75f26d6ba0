//! Whether two versions of a function agree.
//!
//! The second version must refine the first: wherever the first is defined, the second has the same bits. Undefined bits
//! hold junk, so a result that became undefined shows as a different value.
//!
//! A pipeline gives a *chain* of versions, and each neighbouring pair is a *link*. A trial runs every version once on
//! one input (`trials`). For each link, `pairing` lines up what the two runs observed, `refinement` finds where they
//! differ, and `judge` decides whether that counts: not if `tolerance` puts it down to NaNs or approximate operations,
//! and not if a slower, audited run shows that the first version broke a promise or left the value open. Where the
//! second version has gained freedom, `scrutiny` makes it use that. The first input that counts is made plain
//! (`shrink`), and described (`explain`): by the first value that differs (`retrace`), and in a kernel's own terms (`kernel`).

mod chain;
mod checker;
mod events;
mod explain;
mod ir;
mod judge;
mod kernel;
mod link;
mod ordering;
mod overtaking;
mod pairing;
mod refinement;
mod retrace;
mod scrutiny;
mod sharing;
mod shrink;
mod stage;
mod summary;
mod sync_points;
mod timing;
mod tolerance;
mod trials;
mod version;
mod volatile;

pub use checker::Checker;
pub use stage::Stage;
pub(crate) use tolerance::is_known;
