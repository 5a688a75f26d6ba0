//! What a pass changed in a function's text.

mod alignment;
mod unchanged;

use rustc_hash::FxHashMap;
use wavecheck_isa::mir::{BlockId, Function, VReg};

pub(crate) use alignment::Alignment;
pub(crate) use unchanged::is_unchanged;

/// A one-to-one correspondence between the virtual registers of two versions, built up as they are met.
#[derive(Default)]
struct Renaming {
    forward: FxHashMap<VReg, VReg>,
    backward: FxHashMap<VReg, VReg>,
}

impl Renaming {
    /// Pairs the registers, unless either already has another partner.
    fn pair(&mut self, before: VReg, after: VReg) -> bool {
        if let Some(&partner) = self.forward.get(&before) {
            return partner == after;
        }
        if self.backward.contains_key(&after) {
            return false;
        }
        self.forward.insert(before, after);
        self.backward.insert(after, before);
        true
    }
}

/// Where each block stands in the layout, which unlike its number survives printing.
fn block_positions(function: &Function) -> FxHashMap<BlockId, usize> {
    function.blocks.iter().enumerate().map(|(position, block)| (block.id, position)).collect()
}
