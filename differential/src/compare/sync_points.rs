//! The instructions with which a version synchronises.

use wavecheck_isa::AddressSpace;
use wavecheck_isa::analysis::ordering_of;
use wavecheck_isa::mir::{Function, Instruction, MemoryOperand};
use wavecheck_isa::opcode::Properties;
use wavecheck_isa::ordering::{Bound, Ordering};
use wavecheck_sim::Place;

/// Each list holds positions.
#[derive(Default)]
pub(super) struct SyncPoints {
    pub barriers: Vec<usize>,
    /// Atomics that read and write memory which is surely shared.
    pub updates: Vec<usize>,
    pub may_be_atomic: bool,
    pub has_call: bool,
    /// Empty if nothing synchronises. Two versions that have the same are unlikely to order memory differently.
    pub outline: Vec<Stretch>,
}

/// Straight code up to an instruction that synchronises.
#[derive(Default, PartialEq, Eq)]
pub(super) struct Stretch {
    loaded_bits: u64,
    stored_bits: u64,
    /// `None` for a barrier.
    end: Option<Ordering>,
}

impl SyncPoints {
    pub fn new(function: &Function) -> Self {
        let (mut points, mut stretch) = (Self::default(), Stretch::default());
        for (position, instruction) in function.instructions().enumerate() {
            let (properties, accesses) = (instruction.properties(), &instruction.memory);
            points.has_call |= properties.contains(Properties::CALL);
            points.may_be_atomic |= accesses.iter().any(|access| access.atomic || access.load && access.store)
                || accesses.is_empty() && properties.contains(Properties::WRITES_OUT);
            if accesses.iter().any(is_shared_update) {
                points.updates.push(position);
            }
            if properties.contains(Properties::BARRIER) {
                points.barriers.push(position);
            }
            stretch.add(instruction);
            if properties.intersects(Properties::BARRIER | Properties::FENCE) || accesses.iter().any(|one| one.atomic) {
                stretch.end = ordering_of(instruction, &[], Bound::Weakest);
                points.outline.push(std::mem::take(&mut stretch));
            }
        }
        points
    }
}

impl Stretch {
    fn add(&mut self, instruction: &Instruction) {
        for access in instruction.memory.iter().filter(|access| may_be_shared(access)) {
            let bits = u64::from(access.ty.map_or(0, |ty| ty.bits()));
            *if access.store { &mut self.stored_bits } else { &mut self.loaded_bits } += bits;
        }
    }
}

/// Whether another wave can see or change what it accesses.
pub(super) fn may_be_shared(access: &MemoryOperand) -> bool {
    let space = access.address_space.unwrap_or_default();
    !access.invariant && matches!(space, AddressSpace::FLAT | AddressSpace::GLOBAL | AddressSpace::LOCAL)
}

pub(super) fn is_private(address: u64) -> bool {
    matches!(Place::of(address), Place::Private { .. })
}

fn is_shared_update(access: &MemoryOperand) -> bool {
    let is_shared = matches!(access.address_space, Some(AddressSpace::GLOBAL | AddressSpace::LOCAL));
    access.atomic && access.load && access.store && is_shared
}
