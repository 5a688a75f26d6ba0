//! Returns, pins, exports and messages: the places where values leave the function.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::ir::CallingConvention;
use wavecheck_isa::mir::{Instruction, RegFlags, RegOperand};
use wavecheck_isa::opcode::Output;
use wavecheck_isa::valu::Field;
use wavecheck_isa::{Features, PhysReg};

use crate::abi::{fall_off_results, returned_operands};
use crate::emit::Word;
use crate::lower::fields::Fields;
use crate::lower::flow::Flow;
use crate::lower::recorder::{Recorder, Shown, show};
use crate::lower::refusal::{Lowered, unmodelled};
use crate::lower::registers::Registers;
use crate::machine::fault::Fault;
use crate::machine::lanes::LaneMask;
use crate::micro::{Code, EventKind};

/// The bits of MODE that `llvm.get.fpenv` reads. LLVM makes no promise about the others.
const FLOAT_ENVIRONMENT: i64 = (1 << 23) - 1;

/// Sets messages apart from exports.
const MESSAGE: u32 = 1 << 31;
/// `MSG_DEALLOC_VGPRS`.
const DEALLOCATION: i64 = 3;

pub(super) fn lower<'a>(
    regs: &mut Registers<'a>,
    flow: &Flow<'a>,
    recorder: &mut Recorder,
    at: &Decoded<'_>,
    op: Output,
) -> Lowered {
    let (kind, shown) = match op {
        Output::SetProgramCounter if flow.has_successors() => return unmodelled("a computed target"),
        Output::Return | Output::SetProgramCounter => return go_back(regs, flow, recorder, at),
        Output::EndProgram if !regs.scope().is_outermost() => {
            regs.b.effect(Code::Halt, &[]);
            return Ok(());
        }
        Output::EndProgram | Output::ReturnToEpilog => {
            let shown = show(regs, returned_operands(at.instruction))?;
            exit(regs, recorder, shown);
            return Ok(());
        }
        Output::WholeWaveReturn => {
            let callers_lanes = regs.mask(at.operand(Field::Mask)?)?;
            regs.set_exec(callers_lanes);
            regs.b.commit();
            return go_back(regs, flow, recorder, at);
        }
        Output::Pin => (EventKind::Pin, show(regs, returned_operands(at.instruction))?),
        Output::Export | Output::LastExport | Output::CompressedExport => export(regs, at, op)?,
        Output::Message if frees_registers(regs, at)? => return Ok(()),
        Output::Message => message(regs, at)?,
    };
    if !shown.is_empty() {
        recorder.observe(regs, kind, shown);
    }
    Ok(())
}

fn go_back<'a>(regs: &mut Registers<'a>, flow: &Flow<'a>, recorder: &mut Recorder, at: &Decoded<'_>) -> Lowered {
    if regs.scope().is_outermost() {
        recorder.check_kept_registers(regs);
    }
    leave(regs, flow, recorder, returned_operands(at.instruction))
}

/// Ends a block that has neither a terminator nor a successor.
pub(in crate::lower) fn fall_off<'a>(
    regs: &mut Registers<'a>,
    flow: &Flow<'a>,
    recorder: &mut Recorder,
    is_last: bool,
) -> Lowered {
    let scope = regs.scope().clone();
    let is_an_end = match scope.is_outermost() {
        true => scope.environment.is_fragment || scope.environment.has_epilogue && is_last,
        false => !scope.function.instructions().any(Instruction::is_return),
    };
    if !is_an_end {
        regs.b.activate(regs.b.lanes(LaneMask::ALL));
        regs.b.require(regs.b.constant(1, 0), Fault::PastEnd);
        regs.b.activate(regs.exec());
    }
    let results = fall_off_results(regs.scope().function).into_iter();
    let results: Vec<_> = results.map(|register| RegOperand::new(register, RegFlags::empty())).collect();
    if !scope.is_outermost() {
        return leave(regs, flow, recorder, &results);
    }
    let shown = show(regs, &results)?;
    exit(regs, recorder, shown);
    Ok(())
}

pub(in crate::lower) fn leave<'a, 'i>(
    regs: &mut Registers<'a>,
    flow: &Flow<'a>,
    recorder: &mut Recorder,
    results: impl IntoIterator<Item = &'i RegOperand>,
) -> Lowered {
    if let Some(caller) = flow.return_to {
        regs.b.effect(Code::Jump(caller), &[]);
        return Ok(());
    }
    let (mut shown, environment) = (show(regs, results)?, regs.scope().environment);
    // The caller goes on with this function's MODE.
    if environment.writes_mode && environment.convention == CallingConvention::Callable {
        shown.push(Shown {
            name: PhysReg::MODE.to_string(),
            physical: Some(PhysReg::MODE),
            value: regs.b.mode() & FLOAT_ENVIRONMENT,
        });
    }
    exit(regs, recorder, shown);
    Ok(())
}

fn exit<'a>(regs: &mut Registers<'a>, recorder: &mut Recorder, shown: Vec<Shown<'a>>) {
    recorder.observe(regs, EventKind::Exit, shown);
    regs.b.effect(Code::Exit, &[]);
}

fn export<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, op: Output) -> Lowered<(EventKind, Vec<Shown<'a>>)> {
    let (target, enabled) = (at.immediate(Field::Target)?, at.immediate(Field::Channels)?);
    let is_compressed = op == Output::CompressedExport || at.is_set(Field::Compressed)?;
    let is_done = op == Output::LastExport || at.is_set(Field::Done)?;
    let mut shown = Vec::new();
    for position in 0..4 {
        let channels = if is_compressed { enabled >> (2 * position) & 3 } else { enabled >> position & 1 };
        if let Some(source) = at.get(Field::Source(position)).filter(|_| channels != 0) {
            let each_lane = regs.b.vector(regs.source(source, 32)?.word(0));
            let name = format!("source {position} of export {target}");
            shown.push(Shown { name, physical: None, value: regs.b.exact(32, [Word::Slot(each_lane)]) });
        }
    }
    let has_mask = at.is_set(Field::ValidMask)?;
    let flags = enabled & 15 | i64::from(is_compressed) << 4 | i64::from(is_done) << 5 | i64::from(has_mask) << 6;
    Ok((EventKind::Export((target & 0xff | flags << 8) as u32), shown))
}

fn frees_registers(regs: &Registers<'_>, at: &Decoded<'_>) -> Lowered<bool> {
    Ok(regs.b.has(Features::DEALLOCATION_MESSAGE) && at.immediate(Field::Target)? == DEALLOCATION)
}

fn message<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>) -> Lowered<(EventKind, Vec<Shown<'a>>)> {
    let message = at.immediate(Field::Target)? as u16;
    let value = match at.get(Field::Data) {
        Some(data) => regs.source(data, 32)?.first_lane(),
        None => regs.read_physical(PhysReg::M0),
    };
    let shown = Shown { name: format!("M0 of message {message}"), physical: None, value };
    Ok((EventKind::Export(MESSAGE | u32::from(message)), vec![shown]))
}
