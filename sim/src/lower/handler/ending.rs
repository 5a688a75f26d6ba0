//! Ending early: killing a pixel shader's lanes, and traps.

use wavecheck_isa::PhysReg;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::ir::{CallingConvention, ShaderStage};
use wavecheck_isa::mir::FloatPredicate;
use wavecheck_isa::opcode::Ending;
use wavecheck_isa::valu::Field;

use crate::emit::{Mask, Value};
use crate::lower::fields::Fields;
use crate::lower::flow::Flow;
use crate::lower::recorder::Recorder;
use crate::lower::refusal::{Lowered, Obstacle, unmodelled};
use crate::lower::registers::Registers;
use crate::micro::{Code, EventKind};
use crate::semantics::compare;

/// From this condition of `SI_KILL_F32_COND_IMM` on, the ordered ones repeat, and leave open what a NaN gives.
const CARELESS_OF_NANS: i64 = 16;

/// The number of the trap that only stops a debugger.
const DEBUG_TRAP: i64 = 3;

pub(super) fn lower<'a>(
    regs: &mut Registers<'a>,
    flow: &Flow<'a>,
    recorder: &mut Recorder,
    at: &Decoded<'_>,
    op: Ending,
) -> Lowered {
    match op {
        Ending::Kill => {
            let lanes = regs.mask(at.operand(Field::Condition)?)?;
            kill(regs, flow, if at.is_set(Field::Control)? { lanes } else { !lanes })?;
        }
        Ending::KillUnlessCompare => {
            let keeps = compare_for_kill(regs, at)?;
            kill(regs, flow, !keeps.ballot())?;
        }
        Ending::LiveLanes => {
            let live = live_lanes(regs, flow);
            regs.write_mask(at.result()?, live)?;
        }
        // A geometry shader has messages still to send, so its wave runs on.
        Ending::EarlyTerminate
            if regs.scope().environment.convention == CallingConvention::Shader(ShaderStage::Geometry) => {}
        Ending::EarlyTerminate => exit_unless(regs.read_physical(PhysReg::SCC).first_lane()),
        Ending::NumberedTrap if at.immediate(Field::Control)? == DEBUG_TRAP => {}
        Ending::Trap | Ending::NumberedTrap => {
            if op == Ending::NumberedTrap || regs.scope().environment.switches.trap_handler {
                recorder.observe(regs, EventKind::Trap, Vec::new());
            }
            regs.b.effect(Code::Halt, &[]);
        }
    }
    Ok(())
}

fn compare_for_kill<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>) -> Lowered<Value<'a>> {
    let value = at.immediate(Field::Predicate)?;
    let is_careless = (CARELESS_OF_NANS..=CARELESS_OF_NANS + FloatPredicate::One as i64).contains(&value);
    let predicate = FloatPredicate::from_repr(if is_careless { value - CARELESS_OF_NANS } else { value })
        .ok_or(Obstacle::Immediate { field: Field::Predicate, value })?;
    let (a, b) = (regs.source(at.source(0)?, 32)?, regs.source(at.source(1)?, 32)?);
    let holds = compare::floats(predicate, a, b);
    Ok(if is_careless { holds.unspecified_if(a.is_nan() | b.is_nan()) } else { holds })
}

fn live_lanes<'a>(regs: &mut Registers<'a>, flow: &Flow<'a>) -> Mask<'a> {
    let entry = regs.entry_exec();
    flow.killed.map_or(entry, |killed| entry & !killed.get(regs.b))
}

/// Turns off the active lanes in a mask, and ends the shader if no lane is left alive.
fn kill<'a>(regs: &mut Registers<'a>, flow: &Flow<'a>, lanes: Mask<'a>) -> Lowered {
    let Some(killed) = flow.killed else { return unmodelled("a caller that kills no lanes") };
    let (exec, lanes) = (regs.exec(), lanes.first_lane());
    let any_left = (live_lanes(regs, flow) & !(exec & lanes)).any();
    killed.set(killed.get(regs.b) | exec & lanes);
    regs.set_exec(exec & !lanes);
    exit_unless(any_left);
    Ok(())
}

fn exit_unless(condition: Value<'_>) {
    let b = condition.builder();
    let (onward, condition) = (b.new_label(), b.slot(condition.word(0)));
    b.commit();
    b.effect(Code::JumpIf(onward), &[condition]);
    b.effect(Code::Exit, &[]);
    b.effect(Code::Label(onward), &[]);
}
