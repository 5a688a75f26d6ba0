//! Running code on more lanes than EXEC, before `si-wqm` has made that explicit.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::opcode::{Properties, Widening};

use super::refusal::Lowered;
use super::registers::Registers;
use crate::emit::Mask;
use crate::machine::lanes::LaneMask;

pub(super) fn widen<'a>(regs: &mut Registers<'a>, lanes: Mask<'a>, widening: Widening) -> Mask<'a> {
    match widening {
        Widening::Helpers => lanes | lanes.whole_quads() & !regs.entry_exec(),
        Widening::WholeQuads => lanes.whole_quads(),
        Widening::WholeWave => regs.b.lanes(LaneMask::ALL),
    }
}

/// Runs `lower` on the lanes that the instruction at this position needs, if they are more than `lanes` or else EXEC.
pub(super) fn widened<'a>(
    regs: &mut Registers<'a>,
    position: usize,
    lanes: Option<Mask<'a>>,
    lower: impl FnOnce(&mut Registers<'a>) -> Lowered,
) -> Lowered {
    let Some(&widening) = regs.scope().facts.widened.get(&position) else { return lower(regs) };
    let lanes = lanes.unwrap_or_else(|| regs.exec());
    let lanes = widen(regs, lanes, widening);
    regs.with_lanes(lanes, lower)
}

/// What a shuffle reads from a helper lane is known only where it must run with helpers, and those cannot have gone
/// their own way at a branch or a kill.
pub(super) fn doubt_helpers(regs: &mut Registers<'_>, at: &Decoded<'_>, position: usize) -> Lowered {
    let scope = regs.scope();
    let is_known = || match scope.facts.widened.get(&position) {
        None => !scope.facts.has_helpers,
        Some(Widening::Helpers) => !scope.facts.kills_lanes && scope.function.blocks.len() == 1,
        Some(Widening::WholeQuads | Widening::WholeWave) => true,
    };
    if !at.descriptor.is(Properties::SHUFFLE) || is_known() {
        return Ok(());
    }
    regs.b.commit();
    let entry = regs.entry_exec();
    let any_helper = (entry.whole_quads() & !entry).any();
    at.instruction.defs.iter().try_for_each(|result| {
        let value = regs.read(result)?.value;
        regs.write(result, value.unspecified_if(any_helper))
    })
}
