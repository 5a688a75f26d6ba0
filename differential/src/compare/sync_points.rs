//! The instructions with which a version synchronises.

use wavecheck_isa::AddressSpace;
use wavecheck_isa::mir::{Function, Instruction, MemoryOperand, Operand};
use wavecheck_isa::opcode::{Properties, Pseudo};

/// The operands of a fence are its ordering and its scope, and this one is the system's.
const SYSTEM_SCOPE: Operand = Operand::Immediate(1);

/// Each list holds positions.
pub(super) struct SyncPoints {
    pub barriers: Vec<usize>,
    /// Atomics that read and write memory which is surely shared.
    pub updates: Vec<usize>,
    pub system_fences: Vec<usize>,
    /// A wait or a cache control counts.
    pub has_fence: bool,
    pub may_be_atomic: bool,
    pub has_call: bool,
}

impl SyncPoints {
    pub fn new(function: &Function) -> Self {
        let positions = |holds: fn(&Instruction) -> bool| {
            function.instructions().enumerate().filter(|(_, one)| holds(one)).map(|(position, _)| position).collect()
        };
        let may_be_atomic = |one: &Instruction| {
            one.memory.iter().any(|access| access.atomic || access.load && access.store)
                || one.memory.is_empty() && one.is(Properties::WRITES_OUT)
        };
        Self {
            barriers: positions(|one| one.is(Properties::BARRIER)),
            updates: positions(|one| one.memory.iter().any(is_shared_update)),
            system_fences: positions(|one| {
                matches!(&one.operands[..], [Operand::Immediate(_), scope] if *scope == SYSTEM_SCOPE)
                    && one.does(Pseudo::Fence)
            }),
            has_fence: function.instructions().any(|one| one.does(Pseudo::Fence)),
            may_be_atomic: function.instructions().any(may_be_atomic),
            has_call: function.instructions().any(Instruction::is_call),
        }
    }
}

fn is_shared_update(access: &MemoryOperand) -> bool {
    let is_shared = matches!(access.address_space, Some(AddressSpace::GLOBAL | AddressSpace::LOCAL));
    access.atomic && access.load && access.store && is_shared
}
