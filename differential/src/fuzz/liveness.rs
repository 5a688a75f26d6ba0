//! Stating what is live, which generated and edited functions must do correctly to pass the verifier.

use wavecheck_isa::analysis::{DefUse, Live, Liveness, Place};
use wavecheck_isa::mir::{Block, Function, Instruction, RegFlags, Register};
use wavecheck_isa::{PhysReg, RegFile};

/// What to do with an implicit result that nothing reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Clobbers {
    MarkDead,
    /// It is `dead` only if it was before.
    Leave,
}

/// Rewrites the lists of live-in registers and the `dead` flags.
pub(super) fn update_liveness(function: &mut Function, clobbers: Clobbers) {
    let (liveness, original) = (Liveness::new(function), function.clone());
    let def_use = DefUse::new(&original);
    for (position, block) in function.blocks.iter_mut().enumerate() {
        // What a function leaves in registers as it falls off its end is its result.
        let falls_off =
            liveness.graph().successors(position).is_empty() && !block.instructions.iter().any(Instruction::is_return);
        let mut live = liveness.before(position, &[]);
        for instruction in block.instructions.iter_mut().rev() {
            for result in instruction.registers_mut().filter(|operand| operand.is_def()) {
                let is_read = match result.register {
                    Register::Physical(register) if is_tracked(register) => live.overlaps(register),
                    Register::Virtual(register) => def_use.reads(Place::Virtual(register)) > 0,
                    Register::Physical(_) | Register::None => continue,
                };
                let may_mark = match result.flags.contains(RegFlags::IMPLICIT) {
                    true => clobbers == Clobbers::MarkDead,
                    false => !falls_off || result.as_virtual().is_some(),
                };
                result.flags.set(RegFlags::DEAD, !is_read && (may_mark || result.flags.contains(RegFlags::DEAD)));
            }
            live.step_back(instruction);
        }
        list_live_ins(block, &live);
    }
}

/// Reserved registers, such as EXEC, are live everywhere.
fn is_tracked(register: PhysReg) -> bool {
    matches!(register.file(), RegFile::Sgpr | RegFile::Vgpr | RegFile::Agpr)
        || register.overlaps(PhysReg::VCC)
        || register == PhysReg::SCC
}

fn list_live_ins(block: &mut Block, live: &Live) {
    block.live_ins.retain(|(register, _)| !is_tracked(*register));
    let whole = |part: PhysReg| if part.overlaps(PhysReg::VCC) { PhysReg::VCC } else { part };
    let tracked = live.units().map(PhysReg::from).filter(|&part| is_tracked(part));
    block.live_ins.extend(tracked.map(|part| (whole(part), None)));
    block.live_ins.dedup();
}
