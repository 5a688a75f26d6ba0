//! The walk over a function, and into the functions that it calls.

use std::borrow::Cow;

use wavecheck_isa::analysis::{Graph, callees};
use wavecheck_isa::decode::{DecodeError, Decoded};
use wavecheck_isa::mir::{Block, Function, Instruction, RegFlags, RegOperand};
use wavecheck_isa::opcode::{Operation, Properties, Unknown};
use wavecheck_isa::{Features, PhysReg, Target};

use super::calls::{clobber, forget_undefined_arguments, known_callee};
use super::flow::Flow;
use super::handler::hardware::changed_mode_bits;
use super::handler::{self, output, unknown};
use super::recorder::Recorder;
use super::refusal::{Lowered, Obstacle, Refusal, unmodelled};
use super::registers::{Discoveries, Locals, Registers};
use super::scope::{Instrumentation, Scope};
use super::widen::{doubt_helpers, widened};
use crate::abi::{Context, Environment, Snapshot};
use crate::emit::{Builder, FloatMode, Word, mode_bits};
use crate::machine::assumption::Assumption;
use crate::machine::lanes::LaneMask;
use crate::machine::layout::PROGRAM_COUNTER;
use crate::micro::{Code, Executable, Uniformity};

/// More micro-operations than this, 256 MiB of them, are refused.
const MOST_OPERATIONS: usize = 1 << 22;
/// Likewise for vector slots, which take 512 bytes each.
const MOST_VECTORS: usize = 1 << 20;

/// Also gives the disputed facts that instructions rely on, each with the instruction's position.
pub(crate) fn lower(
    snapshot: Snapshot<'_>,
    environment: &Environment<'_>,
    instrumentation: Instrumentation,
) -> Result<(Executable, Vec<(usize, Assumption)>), Refusal> {
    let function = snapshot.function;
    if function.blocks.is_empty() {
        return Err(Obstacle::Malformed("a function without a body").into());
    }
    let mut known = Discoveries::default();
    loop {
        let b = Builder::new(environment.context.target, float_mode(function, environment.target()));
        let scope = Scope::new(&b, environment, instrumentation, snapshot);
        let (mut flow, mut recorder) = (Flow::new(&scope), Recorder::default());
        let mut regs = Registers::new(scope, known.clone());
        prologue(&mut regs, &mut flow);
        body(&mut regs, &mut flow, &mut recorder)?;
        let found = regs.discoveries(&known);
        if found != known {
            known = found;
            continue;
        }
        let frame_objects = regs.scope().frame().objects(function, environment.frame_base());
        if !environment.has_volatile {
            b.tables().code.retain(|op| !matches!(op.code, Code::VolatileLoad(_) | Code::VolatileStore(_)));
        }
        let executable = Executable {
            tables: b.finish(),
            observations: recorder.observations.into(),
            entries: regs.into_entries(),
            segments: recorder.segments,
            segment_count: recorder.segment_count,
            frame_objects: frame_objects.filter(|_| !environment.has_calls),
            is_audited: instrumentation == Instrumentation::Audit,
            kept: recorder.kept.unwrap_or_default(),
            frame_end: environment.frame_end(function).filter(|_| instrumentation != Instrumentation::Audit),
            unknowns: recorder.unknowns,
        };
        return Ok((executable, b.assumptions()));
    }
}

fn float_mode(function: &Function, target: Target) -> FloatMode {
    let flag = |key| function.machine_info().get("mode").and_then(|mode| mode.flag(key)).unwrap_or(true);
    let mut bits = vec![
        ("fp32-input-denormals", mode_bits::SINGLE_OPERANDS),
        ("fp32-output-denormals", mode_bits::SINGLE_RESULTS),
        ("fp64-fp16-input-denormals", mode_bits::DOUBLE_OPERANDS),
        ("fp64-fp16-output-denormals", mode_bits::DOUBLE_RESULTS),
    ];
    if target.has(Features::IEEE_MODE) {
        bits.extend([("dx10-clamp", mode_bits::DX10_CLAMP), ("ieee", mode_bits::IEEE)]);
    }
    FloatMode::new(bits.into_iter().map(|(key, bit)| u32::from(flag(key)) << bit).sum())
}

fn prologue(regs: &mut Registers<'_>, flow: &mut Flow<'_>) {
    let (b, scope) = (regs.b, regs.scope().clone());
    b.activate(regs.exec());
    let callees = callees(scope.function, scope.callees).into_iter().filter(|_| scope.environment.has_calls);
    let reachable = std::iter::once(scope.function).chain(callees).flat_map(Function::instructions);
    let initial = float_mode(scope.function, b.target()).initial;
    let changed = reachable.filter_map(|one| changed_mode_bits(one, initial)).fold(0, |all, bits| all | bits);
    if changed != 0 {
        b.make_mode_variable(changed);
    }
    flow.killed = scope.facts.kills_lanes.then(|| b.keep(b.lanes(LaneMask::NONE)));
    reserve_frame(regs);
}

/// Until `prologepilog` nothing moves the stack pointer past the frame, yet a callee's frame starts there.
fn reserve_frame(regs: &mut Registers<'_>) {
    let scope = regs.scope().clone();
    let pointer = scope.environment.stack_pointer;
    let moves_pointer = |one: &Instruction| one.defs.iter().any(|result| result.as_physical() == Some(pointer));
    if scope.environment.has_calls
        && scope.function.instructions().any(|call| call.is_call() && !call.is_tail_call())
        && !scope.function.instructions().any(moves_pointer)
        && !scope.environment.has_final_frame(scope.function)
    {
        let moved =
            regs.read_physical(pointer) + (i64::from(scope.frame().size) << scope.environment.stack_scale_log());
        regs.write_physical(pointer, moved);
    }
    regs.b.end_instruction();
}

fn body<'a>(regs: &mut Registers<'a>, flow: &mut Flow<'a>, recorder: &mut Recorder) -> Result<(), Refusal> {
    let scope = regs.scope().clone();
    let (blocks, is_called_in_loop) = (&scope.function.blocks, regs.cells.is_in_loop);
    let in_loops = Graph::new(scope.function).may_go_back();
    // A callee's instructions are put down to the call.
    let set_origin = |position| {
        if scope.is_outermost() {
            scope.b.set_origin(position);
        }
    };
    let mut position = 0;
    for (index, block) in blocks.iter().enumerate() {
        regs.cells.is_in_loop = is_called_in_loop || in_loops[index];
        set_origin(position);
        flow.enter_block(regs, block, position)?;
        let first_terminator = position + block.first_terminator();
        for run in block.instructions.split_inclusive(ends_run) {
            recorder.count(&scope, run);
            for one in run {
                set_origin(position);
                if position == first_terminator {
                    flow.pass_lane_phis(regs)?;
                }
                instruction(regs, flow, recorder, one, position).map_err(|why| Refusal::at(position, one, why))?;
                position += 1;
            }
        }
        if position == first_terminator {
            flow.pass_lane_phis(regs)?;
        }
        set_origin(position);
        fall_through(regs, flow, recorder, block, blocks.get(index + 1))?;
    }
    regs.cells.is_in_loop = is_called_in_loop;
    Ok(())
}

/// Whether the next instruction may not be reached, or run on other lanes.
fn ends_run(instruction: &Instruction) -> bool {
    let is_exec = |register: PhysReg| register.overlaps(PhysReg::EXEC);
    instruction.properties().intersects(Properties::TERMINATOR | Properties::CALL)
        || instruction.registers().any(|operand| operand.is_def() && operand.as_physical().is_some_and(is_exec))
}

/// Goes on to the next block, or ends the function where there is none to go to.
fn fall_through<'a>(
    regs: &mut Registers<'a>,
    flow: &Flow<'a>,
    recorder: &mut Recorder,
    block: &Block,
    next: Option<&Block>,
) -> Lowered {
    let follows = |next: &&Block| block.successors.as_ref().is_none_or(|all| all.iter().any(|(id, _)| *id == next.id));
    match next.filter(follows) {
        _ if !block.falls_through() => {}
        Some(next) => flow.pass_wave_phis(regs, next.id)?,
        None => output::fall_off(regs, flow, recorder, next.is_none())?,
    }
    regs.b.end_instruction();
    Ok(())
}

fn instruction<'a>(
    regs: &mut Registers<'a>,
    flow: &mut Flow<'a>,
    recorder: &mut Recorder,
    instruction: &Instruction,
    position: usize,
) -> Lowered {
    let instruction = &*with_implicit_operands_last(instruction);
    let at = decode(instruction, regs.scope().environment.context)?;
    widened(regs, position, None, |regs| {
        match at.descriptor.operation {
            Operation::Call => call(regs, flow, recorder, instruction)?,
            _ => handler::dispatch(regs, flow, recorder, &at)?,
        }
        doubt_helpers(regs, &at, position)
    })?;
    regs.pass_over(&at);
    within_limits(regs.b)?;
    regs.b.end_instruction();
    let scope = regs.scope();
    if scope.instrumentation == Instrumentation::Trace && scope.is_outermost() && !instruction.is_call() {
        recorder.trace(regs, instruction)?;
    }
    Ok(())
}

/// Refuses an instruction that the processor lacks, or that is not well formed.
fn decode<'i>(instruction: &'i Instruction, Context { target, dialect, .. }: Context<'_>) -> Lowered<Decoded<'i>> {
    let at = Decoded::new(instruction, dialect).map_err(|error| match error {
        DecodeError::UnknownOpcode => Obstacle::UnknownOpcode,
        DecodeError::Shape { results, operands } => Obstacle::Shape { results, operands },
    })?;
    // SelectionDAG still picks the short forms that give a carry, and a later pass widens them.
    let is_stand_in = at.descriptor.vector().is_some()
        && instruction.defs.iter().any(|one| one.as_virtual().is_some())
        && instruction
            .implicit
            .iter()
            .any(|one| one.is_def() && one.as_physical().is_some_and(|one| one.overlaps(PhysReg::VCC)));
    let waived = if is_stand_in { Features::BEFORE_GFX10 } else { Features::empty() };
    if !target.tolerates(at.descriptor.requires - waived) {
        return Err(Obstacle::LackedOpcode(target));
    }
    let is_result = |used: &RegOperand| {
        used.as_virtual().is_some() && instruction.defs.iter().any(|result| result.register == used.register)
    };
    if at.descriptor.is(Properties::GENERIC) && instruction.uses().any(is_result) && !instruction.is_phi() {
        return Err(Obstacle::ReadsOwnResult);
    }
    Ok(at)
}

/// People write implicit operands among the explicit ones, and llc moves them.
fn with_implicit_operands_last(instruction: &Instruction) -> Cow<'_, Instruction> {
    let is_implicit = |operand: &RegOperand| operand.flags.contains(RegFlags::IMPLICIT);
    let implicit = instruction.registers().filter(|operand| is_implicit(operand)).count();
    if implicit == instruction.implicit.len() || instruction.does(Unknown::Assembly) {
        return Cow::Borrowed(instruction);
    }
    let mut sorted = instruction.clone();
    sorted.implicit = instruction.registers().copied().filter(is_implicit).collect();
    sorted.defs.retain(|result| !is_implicit(result));
    sorted.operands.retain(|operand| !operand.as_register().is_some_and(is_implicit));
    Cow::Owned(sorted)
}

fn within_limits(b: &Builder) -> Lowered {
    let tables = b.tables();
    match b.refused_width() {
        Some(bits) => Err(Obstacle::Width(bits)),
        None if tables.code.len() > MOST_OPERATIONS
            || tables.purposes[Uniformity::Varying as usize].len() > MOST_VECTORS =>
        {
            unmodelled("more code or registers before it than the limit")
        }
        None => Ok(()),
    }
}

fn call<'a>(regs: &mut Registers<'a>, flow: &Flow<'a>, recorder: &mut Recorder, call: &Instruction) -> Lowered {
    let callee = known_callee(regs, call)?;
    if call.is_tail_call() && regs.scope().is_outermost() {
        recorder.check_kept_registers(regs);
    }
    if callee.is_none() {
        unknown::call::lower(regs, recorder, call)?;
    }
    for result in &call.defs {
        regs.write(result, regs.b.constant(64, PROGRAM_COUNTER))?;
    }
    match callee {
        Some(callee) => {
            forget_undefined_arguments(regs, call);
            follow(regs, flow, recorder, call, callee)?;
        }
        None if call.is_tail_call() => output::leave(regs, flow, recorder, [])?,
        None => {}
    }
    regs.b.end_instruction();
    if !call.is_tail_call() {
        clobber(regs, call);
    }
    Ok(())
}

/// Lowers the callee in place. Physical registers are shared, so arguments and results pass as the calling convention
/// has them.
fn follow<'a>(
    regs: &mut Registers<'a>,
    flow: &Flow<'a>,
    recorder: &mut Recorder,
    call: &Instruction,
    callee: &'a Function,
) -> Lowered {
    let (b, scope) = (regs.b, regs.scope().clone());
    let (pointer, scale) = (scope.environment.stack_pointer, scope.environment.stack_scale_log());
    let entry_pointer = if call.is_tail_call() { scope.frame_base() << scale } else { regs.read_physical(pointer) };
    let [saved_pointer, frame_base] = [entry_pointer, entry_pointer >> scale].map(|value| {
        let slot = b.register(Uniformity::Uniform);
        b.write(slot, value.word(0));
        Word::Slot(slot)
    });
    regs.write_physical(pointer, entry_pointer);
    b.end_instruction();

    // After a tail call, the callee's returns are the caller's.
    let after = (!call.is_tail_call()).then(|| b.new_label());
    let inner_scope = scope.of_callee(callee, frame_base);
    let mut inner_flow = Flow::new(&inner_scope);
    (inner_flow.return_to, inner_flow.killed) = (after.or(flow.return_to), flow.killed);
    let caller = regs.switch(Locals::new(inner_scope));
    reserve_frame(regs);
    body(regs, &mut inner_flow, recorder)
        .map_err(|refusal| Obstacle::Callee { name: callee.name.clone(), refusal: refusal.into() })?;
    regs.switch(caller);
    if let Some(label) = after {
        b.effect(Code::Label(label), &[]);
        regs.write_physical(pointer, b.exact(32, [saved_pointer]));
    }
    Ok(())
}
