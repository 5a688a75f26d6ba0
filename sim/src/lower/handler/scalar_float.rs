//! Float instructions that run once for the wave, whatever EXEC is. Float primitives work only on active lanes.

use wavecheck_isa::decode::Decoded;

use crate::emit::Value;
use crate::lower::fields::Fields;
use crate::lower::refusal::Lowered;
use crate::lower::registers::Registers;

/// Before `si-fix-sgpr-copies`, a source may differ between lanes. Then so does the result.
pub(super) fn once_for_the_wave<'a>(
    regs: &mut Registers<'a>,
    at: &Decoded<'_>,
    compute: impl FnOnce(&mut Registers<'a>) -> Lowered<Value<'a>>,
    write: impl FnOnce(&mut Registers<'a>, &Decoded<'_>, Value<'a>) -> Lowered,
) -> Lowered {
    for source in at.instruction.operands.iter().filter_map(|operand| operand.as_register()) {
        if regs.read(source)?.value.varies() {
            let value = compute(regs)?;
            return write(regs, at, value);
        }
    }
    regs.on_all_lanes(|regs| {
        let value = compute(regs)?.first_lane();
        write(regs, at, value)
    })
}

/// The hardware puts zeros above a half, but the compiler may yet pick a vector instruction that does not.
pub(super) fn write_result<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, value: Value<'a>) -> Lowered {
    let (result, whole) = (at.result()?, value.zext(32));
    let is_unpromised = value.bits() == 16 && result.as_virtual().is_some() && regs.scope().is_audited();
    regs.write(result, if is_unpromised { whole.unspecified_in(whole.literal(0xffff_0000)) } else { whole })
}
