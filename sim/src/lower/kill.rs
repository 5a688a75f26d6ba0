//! Ending early: killing a pixel shader's lanes, and traps.

use wavecheck_isa::PhysReg;
use wavecheck_isa::ir::{CallingConvention, ShaderStage};
use wavecheck_isa::mir::{FloatPredicate, Instruction};

use super::operand::{immediate, shape};
use super::{Lowered, Lowerer, unsupported};
use crate::Family;
use crate::catalog::Catalog;
use crate::emit::{Value, Word};
use crate::micro::Code;
use crate::rows::float_predicate;

/// From this condition of `SI_KILL_F32_COND_IMM` on, the ordered ones repeat, and leave open what a NaN gives.
const CARELESS_OF_NANS: i64 = 16;

/// The number of the trap that only stops a debugger.
const DEBUG_TRAP: i64 = 3;

pub(super) fn register(catalog: &mut Catalog) {
    catalog.add("amdgcn.kill", Family::Control, |l, instruction| {
        let keep = l.source(&shape::<0, 1>(instruction)?.1[0], 64)?;
        l.kill(!keep)
    });
    catalog.add_all("SI_KILL_I1_PSEUDO SI_KILL_I1_TERMINATOR", Family::Control, |l, instruction| {
        let ([], [condition, kills_if]) = shape(instruction)?;
        let lanes = l.source(condition, 64)?;
        l.kill(if immediate(kills_if)? != 0 { lanes } else { !lanes })
    });
    catalog.add_all(
        "SI_KILL_F32_COND_IMM_PSEUDO SI_KILL_F32_COND_IMM_TERMINATOR",
        Family::Control,
        |l, instruction| {
            let ([], [a, b, condition]) = shape(instruction)?;
            let condition = immediate(condition)?;
            let is_careless = (CARELESS_OF_NANS..=CARELESS_OF_NANS + FloatPredicate::One as i64).contains(&condition);
            let predicate =
                FloatPredicate::from_repr(if is_careless { condition - CARELESS_OF_NANS } else { condition });
            let Some(predicate) = predicate else { return unsupported("an unknown condition") };
            let (a, b) = (l.source(a, 32)?, l.source(b, 32)?);
            let keeps = float_predicate(predicate)([a, b, a, b]);
            l.kill(!if is_careless { keeps.unspecified_if(a.is_nan() | b.is_nan()) } else { keeps }.ballot())
        },
    );
    catalog.add_all("SI_PS_LIVE SI_LIVE_MASK amdgcn.ps.live amdgcn.live.mask", Family::Control, |l, instruction| {
        let live = l.live_lanes();
        l.write(&shape::<1, 0>(instruction)?.0[0], live)
    });
    catalog.add("SI_EARLY_TERMINATE_SCC0", Family::Control, |l, _| {
        // A geometry shader has messages still to send, so its wave runs on.
        if l.env.convention == CallingConvention::Shader(ShaderStage::Geometry) {
            return Ok(());
        }
        let any_live = l.read_physical(PhysReg::SCC).first_lane();
        l.exit_unless(any_live)
    });
    catalog.add_all("G_TRAP ENDPGM_TRAP", Family::Control, |l, _| l.exit_unless(l.b.constant(1, 0)));
    catalog.add("G_DEBUGTRAP", Family::Control, |_, _| Ok(()));
    catalog.add("S_TRAP", Family::Control, |l, instruction| {
        l.exit_unless(l.b.constant(1, (immediate(&shape::<0, 1>(instruction)?.1[0])? == DEBUG_TRAP).into()))
    });
}

impl<'a> Lowerer<'a> {
    pub(super) fn track_kills(&mut self) {
        let kills = |instruction: &Instruction| {
            instruction.opcode.starts_with("SI_KILL") || instruction.intrinsic() == Some("amdgcn.kill")
        };
        if self.scope.function.instructions().any(kills) {
            self.killed = Some(self.keep_mask(self.b.constant(64, 0)));
        }
    }

    fn live_lanes(&mut self) -> Value<'a> {
        self.entry_exec() & !self.b.exact(64, self.killed.into_iter().flatten().map(Word::Slot))
    }

    /// Turns off the active lanes in a mask, and ends the shader if no lane is left alive.
    fn kill(&mut self, lanes: Value<'a>) -> Lowered {
        let Some(killed) = self.killed else { return unsupported("a caller that kills no lanes") };
        let (exec, lanes) = (self.exec(), lanes.first_lane());
        let any_left = (self.live_lanes() & !(exec & lanes)).is_nonzero();
        let all_killed = self.b.exact(64, killed.map(Word::Slot)) | exec & lanes;
        killed.into_iter().zip(all_killed.words()).for_each(|(slot, word)| self.b.write(slot, word));
        self.set_exec(exec & !lanes);
        self.exit_unless(any_left)
    }

    fn exit_unless(&mut self, condition: Value<'a>) -> Lowered {
        let (onward, condition) = (self.b.new_label(), self.b.slot(condition.word(0)));
        self.b.commit();
        self.b.effect(Code::JumpIf(onward), &[condition]);
        self.b.effect(Code::Exit, &[]);
        self.b.effect(Code::Label(onward), &[]);
        Ok(())
    }
}
