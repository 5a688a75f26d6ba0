//! Checking what a function owes to its caller, and taking what a callee may.

use super::run::Run;
use crate::machine::lanes::{LaneMask, Lanes};
use crate::machine::layout::private_address;
use crate::machine::promise::{Breach, Promise};
use crate::micro::{Op, Slot};

impl Run<'_> {
    fn in_each_lane(&self, slot: Slot) -> Lanes {
        if slot.is_scalar() { Lanes::splat(self.file.scalar(slot).value) } else { *self.file.vector(slot) }
    }

    pub(super) fn remember_kept_registers(&mut self) {
        self.on_entry = self.program.kept.iter().map(|kept| self.in_each_lane(kept.slot)).collect();
    }

    pub(super) fn check_kept(&mut self, id: u32, op: &Op) {
        let (kept, old, new) =
            (&self.program.kept[id as usize], &self.on_entry[id as usize], self.in_each_lane(op.src[0]));
        let spared = if let Promise::InactiveLanes(_) = kept.promise { self.start.exec() } else { LaneMask::NONE };
        if old != &new && !(LaneMask::of(|lane| old.0[lane] != new.0[lane]) & self.start.lanes() & !spared).is_empty() {
            let position = Some(op.origin as usize);
            self.outcome.breaches.push(Breach { promise: kept.promise, is_binding: kept.is_binding, position });
        }
    }

    pub(super) fn check_frame_size(&mut self) {
        let Some((end, is_binding)) = self.program.frame_end else { return };
        if self.outcome.memory.written().filter_map(|(page, _)| private_address(page)).any(|address| address >= end) {
            self.outcome.breaches.push(Breach { promise: Promise::FrameSize, is_binding, position: None });
        }
    }

    pub(super) fn forget_stack(&mut self, op: &Op) {
        let (top, is_tracked) = (self.file.scalar(op.src[0]).value, self.file.tracked);
        let is_free = |page| private_address(page).is_some_and(|address| address >= top);
        self.outcome.memory.spoil(is_free, is_tracked);
    }
}
