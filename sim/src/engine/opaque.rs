//! Running the operations that are a Rust function of one lane. Undefined bits spread as through float operations.

use wavecheck_isa::valu::Kind;

use super::float::width_mask;
use super::run::Run;
use crate::machine::lanes::LANES;
use crate::machine::simd::Host;
use crate::micro::Op;
use crate::primitive::{Format, LaneBits, Opaque};

impl Run<'_> {
    #[inline(always)]
    pub(super) fn opaque(&mut self, host: impl Host, id: u32, op: &Op) {
        let (file, opaque) = (&mut self.file, &self.program.tables.opaque[id as usize]);
        if op.dst[0].is_scalar() {
            return self.scalar_opaque(opaque, op);
        }
        let tainted = file.tracked.then(|| file.tainted_operands(host, op, opaque.sources).whole());
        let mut operands = [[0; LANES]; 3];
        for (operand, slots) in operands.iter_mut().zip(op.src.chunks_exact(2)) {
            let (low, high) = (file.lanes(slots[0]), file.lanes(slots[1]));
            for lane in 0..LANES {
                operand[lane] = u64::join(low[lane], high[lane]);
            }
        }
        file.put_pair(host, op, &opaque.call_each(operands, file.active));
        if let Some(tainted) = tainted {
            file.mark_result(host, op, opaque.result, tainted);
        }
    }

    #[inline(never)]
    fn scalar_opaque(&mut self, opaque: &Opaque, op: &Op) {
        let file = &mut self.file;
        let operands = [0, 2, 4].map(|first| file.pair(op, first, 0));
        let result = opaque.call(operands.map(|(value, _)| value));
        let spoils = |(&(value, undefined), kind): (&(u64, u64), Kind)| {
            undefined != 0 && quiet_nan_format(kind, value & !undefined).is_none()
        };
        let undefined = match quiet_nan_format(opaque.result, result) {
            _ if operands.iter().zip(opaque.sources).any(spoils) => width_mask(opaque.result),
            Some(format) if file.tracked => format.nan_freedom(),
            _ => 0,
        };
        for (slot, shift) in op.results().zip([0, 32]) {
            file.put_scalar(slot, (result >> shift) as u32, (undefined >> shift) as u32);
        }
    }
}

/// The format of a value that is a quiet NaN.
fn quiet_nan_format(kind: Kind, bits: u64) -> Option<Format> {
    Format::of_kind(kind).filter(|format| !bits & format.quiet_nan() == 0)
}
