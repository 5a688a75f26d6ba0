//! Gives an instruction to its chapter's handler, with the owners that the chapter may touch.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::opcode::Operation;

use super::{
    control, cross_lane, ending, generic, indirect, intrinsic, matrix, memory, output, pseudo, rearrange, scalar,
    unknown, vector,
};
use crate::lower::flow::Flow;
use crate::lower::recorder::Recorder;
use crate::lower::refusal::{Lowered, Obstacle};
use crate::lower::registers::Registers;

pub(in crate::lower) fn dispatch<'a>(
    regs: &mut Registers<'a>,
    flow: &mut Flow<'a>,
    recorder: &mut Recorder,
    at: &Decoded<'_>,
) -> Lowered {
    match at.descriptor.operation {
        Operation::Vector(op) => vector::lower(regs, at, op),
        Operation::Dual(ops) => vector::lower_dual(regs, at, ops),
        Operation::Matrix(op) => matrix::lower(regs, at, op),
        Operation::Scalar(op) => scalar::lower(regs, at, op),
        Operation::Generic(op) => generic::lower(regs, at, op),
        Operation::Fold(op) => generic::fold(regs, at, op),
        Operation::Rearrange(op) => rearrange::lower(regs, at, op),
        Operation::Intrinsic(op) => intrinsic::lower(regs, at, op),
        Operation::CrossLane(op) => cross_lane::lower(regs, at, op),
        Operation::Pseudo(op) => pseudo::lower(regs, at, op),
        Operation::Indirect(op) => indirect::lower(regs, at, op),
        Operation::Flat(op) => memory::flat::lower(regs, at, op),
        Operation::Local(op) => memory::local::lower(regs, at, op),
        Operation::Buffer(op) => memory::buffer::selected::lower(regs, at, op),
        Operation::ScalarMemory(op) => memory::scalar::lower(regs, at, op),
        Operation::GenericMemory(op) => memory::generic::lower(regs, at, op),
        Operation::GenericBuffer(op) => memory::buffer::generic::lower(regs, at, op),
        Operation::Control(op) => control::lower(regs, flow, at, op),
        Operation::Ending(op) => ending::lower(regs, flow, recorder, at, op),
        Operation::Output(op) => output::lower(regs, flow, recorder, at, op),
        Operation::Unknown(kind) => unknown::lower(regs, recorder, at, kind),
        // The driver follows calls itself.
        Operation::Call => Err(Obstacle::UnknownOpcode),
    }
}
