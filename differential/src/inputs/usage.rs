//! How the versions of a function use their inputs, which guides the drawing of those.

use std::collections::{BTreeMap, BTreeSet};

use wavecheck_isa::Unit;
use wavecheck_isa::mir::Function;
use wavecheck_sim::{Program, Role};

use super::values::Values;

pub(super) const ADDRESSES: Role = Role::ADDRESS_LOW.union(Role::ADDRESS_HIGH).union(Role::SHORT_ADDRESS);
const DESCRIPTORS: Role = Role::BUFFER_STRIDE.union(Role::BUFFER_RECORDS).union(Role::BUFFER_FORMAT);
/// The roles that decide where an access goes.
pub(super) const PLACES: Role = ADDRESSES.union(DESCRIPTORS).union(Role::BUFFER_INDEX).union(Role::BUFFER_OFFSET);

/// In bytes. No greater alignment or size of an access is heeded.
const LARGEST_ACCESS: u32 = 4096;

pub(super) struct Usage {
    /// The registers that any version reads on entry, in order.
    pub inputs: Vec<(Unit, Role)>,
    /// The vector inputs that are part of a buffer descriptor, in order.
    pub descriptor_words: Vec<Unit>,
    pub values: Values,
    /// The greatest alignment that a memory operand promises.
    pub align: u32,
    /// The size of the largest access, as a power of two.
    pub span: u32,
    pub accesses_memory: bool,
    /// Those that the first two versions compute in, in order.
    pub float_widths: Vec<u32>,
}

impl Usage {
    pub fn of(versions: &[(&Function, &Program)]) -> Self {
        let functions = || versions.iter().map(|&(function, _)| function);
        let programs = || versions.iter().map(|&(_, program)| program);
        let mut inputs = BTreeMap::<Unit, Role>::new();
        for input in programs().flat_map(Program::inputs) {
            *inputs.entry(input.unit).or_default() |= input.role;
        }
        let has = |unit, wanted| inputs.get(&unit).is_some_and(|role| role.intersects(wanted));
        let in_descriptor = |unit: &Unit| has(*unit, DESCRIPTORS) || has(unit.next(), Role::BUFFER_STRIDE);
        let descriptor_words =
            inputs.keys().copied().filter(|unit| unit.file().is_vector()).filter(in_descriptor).collect();
        let accesses = || functions().flat_map(Function::instructions).flat_map(|instruction| &instruction.memory);
        let align = accesses().map(|access| access.align).max().unwrap_or(4);
        let span = accesses().filter_map(|access| access.ty).map(|ty| ty.bits().div_ceil(8)).max().unwrap_or(16);
        let float_widths: BTreeSet<_> = programs().take(2).flat_map(Program::float_widths).collect();
        Self {
            inputs: inputs.into_iter().collect(),
            descriptor_words,
            values: Values::new(functions()),
            align: align.clamp(1, LARGEST_ACCESS.into()).next_power_of_two() as u32,
            span: span.clamp(1, LARGEST_ACCESS).next_power_of_two(),
            accesses_memory: programs().any(Program::accesses_memory),
            float_widths: float_widths.into_iter().collect(),
        }
    }
}
