//! Running matrix instructions. They have more operands than an operation can, so those are staged one by one.

use super::run::Run;
use crate::machine::simd::Host;
use crate::micro::Op;
use crate::primitive::Staged;

impl Run<'_> {
    #[inline(never)]
    pub(super) fn stage(&mut self, position: u8, op: &Op) {
        self.staged.truncate(position.into());
        self.staged.push(Staged { values: *self.file.vector(op.src[0]), undefined: self.file.undefined(op.src[0]) });
    }

    #[inline(always)]
    pub(super) fn multiply_matrices(&mut self, id: u32) {
        let plan = &self.program.tables.matrices[id as usize];
        self.outcome.operations += (plan.sums.len() * plan.rows.length / 8) as u64;
        plan.run(&mut self.staged);
    }

    #[inline(always)]
    pub(super) fn unstage(&mut self, host: impl Host, position: u8, op: &Op) {
        let staged = &self.staged[usize::from(position)];
        self.file.put_tracked(host, op, &staged.values, self.file.tracked, |_| staged.undefined);
    }
}
