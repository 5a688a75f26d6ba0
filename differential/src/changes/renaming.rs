//! Matching the virtual registers of two versions.

use rustc_hash::FxHashMap;
use wavecheck_isa::mir::VReg;

/// A one-to-one correspondence between the virtual registers of two versions, built up as they are met.
#[derive(Default)]
pub(super) struct Renaming {
    forward: FxHashMap<VReg, VReg>,
    backward: FxHashMap<VReg, VReg>,
}

impl Renaming {
    /// Pairs the registers, unless either already has another partner.
    pub fn pair(&mut self, before: VReg, after: VReg) -> bool {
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
