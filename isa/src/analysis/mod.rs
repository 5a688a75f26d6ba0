//! What follows from a function's text without running it: its control flow graph, def-use and liveness.

mod callees;
mod def_use;
mod graph;
mod liveness;
mod place;
mod sync;

pub use callees::callees;
pub use def_use::{DefUse, Located, Site, sites};
pub use graph::Graph;
pub use liveness::{Live, Liveness};
pub use place::Place;
pub use sync::ordering_of;
