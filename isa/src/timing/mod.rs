//! Whether finished code waits long enough. Each check follows every path of the control flow graph, and runs nothing.
//!
//! - `waits`: a register is not used while memory still has it.
//! - `coherence`: waits and cache controls give each atomic and fence its ordering.
//! - `hazards` and `errata`: instructions that the hardware does not keep apart are not too close.

mod coherence;
mod errata;
mod hazards;
mod issued;
mod lapse;
mod operands;
mod pending;
mod waits;

pub use coherence::{lost_orderings, unmet_orderings};
pub use lapse::{CounterName, Erratum, Lapse, Shortfall, Traffic};
pub use pending::{Entry, Model};
pub use waits::{missing_waits, overtaken_loads};

use crate::mir::Function;
use crate::target::{Features, Target};

pub fn hazards(function: &Function, target: Target) -> Vec<Lapse> {
    let code = issued::Code::new(function);
    match target.has(Features::GFX10_OPCODES) {
        true => errata::find(&code, target),
        false => hazards::find(&code, target),
    }
}
