//! Keeping a list of the volatile accesses, which must happen even if nothing shows them.

use super::memory::Dwords;
use super::outcome::VolatileAccess;
use super::run::Run;
use crate::machine::fault::Fault;
use crate::machine::lanes::{LANES, LaneMask};
use crate::machine::layout::resolve;
use crate::micro::{Access, Op, Volatility};

/// 64 MiB of them.
const MOST_KEPT: usize = 1 << 16;

impl Run<'_> {
    pub(super) fn note_volatile(&mut self, access: Access, is_store: bool, op: &Op) -> Result<(), Fault> {
        if self.outcome.volatile.len() == MOST_KEPT {
            return Err(Fault::ObservationLimit);
        }
        let (mut lanes, mut addresses) = (LaneMask::NONE, [0; LANES]);
        for lane in self.file.active.iter() {
            // The access itself reports any fault.
            let address = self.address(access, op, lane).and_then(|address| resolve(address, access.offset, lane));
            if let Ok(Some(address)) = address {
                (lanes, addresses[lane]) = (lanes | LaneMask(1 << lane), address);
            }
        }
        let data = || Dwords { values: *self.file.lanes(op.src[2]), undefined: self.file.undefined(op.src[2]).0 };
        let noted = VolatileAccess {
            lanes,
            addresses,
            bytes: access.bytes,
            continues: access.offset > 0,
            stored: is_store.then(data),
            is_certain: access.claims.volatility == Volatility::Volatile,
            position: op.origin as usize,
        };
        self.outcome.operations += 32;
        self.outcome.volatile.extend((!lanes.is_empty()).then_some(noted));
        Ok(())
    }
}
