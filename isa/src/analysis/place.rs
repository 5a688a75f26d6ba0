//! The grain at which reads and writes are matched.

use crate::mir::{Instruction, RegOperand, VReg};
use crate::opcode::Properties;
use crate::register::{PhysReg, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Virtual(VReg),
    Physical(Unit),
}

impl Place {
    pub fn of(operand: &RegOperand) -> impl Iterator<Item = Self> + use<> {
        let units = operand.as_physical().into_iter().flat_map(PhysReg::units);
        operand.as_virtual().map(Self::Virtual).into_iter().chain(units.map(Self::Physical))
    }

    /// Debug instructions read nothing.
    pub fn read_by(instruction: &Instruction) -> impl Iterator<Item = Self> {
        let executes = !instruction.is(Properties::DEBUG);
        instruction.uses().filter(move |_| executes).flat_map(Self::of)
    }

    pub fn written_by(instruction: &Instruction) -> impl Iterator<Item = Self> {
        instruction.registers().filter(|operand| operand.is_def()).flat_map(Self::of)
    }
}
