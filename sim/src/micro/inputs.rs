//! Finds the registers that a program reads on entry, and what it uses each for.

use bitvec::prelude::*;
use wavecheck_isa::Unit;
use wavecheck_isa::opcode::Number;

use super::executable::{Executable, Purpose};
use super::op::{Code, Op, Slot};
use crate::machine::launch::Launch;
use crate::machine::start::Preset;
use crate::primitive::{BufferMode, FloatOp, Format, IntOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input {
    pub unit: Unit,
    pub role: Role,
}

bitflags::bitflags! {
    /// What an input flows into. A generator that follows this makes far more valid trials.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Role: u16 {
        /// The low dword of a 64-bit address.
        const ADDRESS_LOW = 1 << 0;
        const ADDRESS_HIGH = 1 << 1;
        /// An address in LDS, GDS or scratch.
        const SHORT_ADDRESS = 1 << 2;
        /// The second dword of a buffer descriptor: the high bits of the base, and the stride.
        const BUFFER_STRIDE = 1 << 3;
        const BUFFER_RECORDS = 1 << 4;
        /// The fourth dword of a buffer descriptor.
        const BUFFER_FORMAT = 1 << 5;
        const BUFFER_INDEX = 1 << 6;
        const BUFFER_OFFSET = 1 << 7;
        const HALF = 1 << 8;
        const SINGLE = 1 << 9;
        const DOUBLE_LOW = 1 << 10;
        const DOUBLE_HIGH = 1 << 11;
        /// A pointer is loaded through it.
        const INDIRECT = 1 << 12;
        /// It is scaled on its way into an address.
        const INDEX = 1 << 13;
    }
}

/// Gives the inputs, and makes each zero unless the launch has a value for it.
pub(crate) fn find_inputs(program: &mut Executable) -> Vec<Input> {
    let (live, roles) = (live_on_entry(program), roles(program));
    let mut inputs = Vec::new();
    for (entry, live) in program.entries.iter_mut().zip(live) {
        if let (Some(unit), None, true) = (entry.unit, entry.preset, live) {
            inputs.push(Input { unit, role: roles[entry.slot.key()] });
            entry.preset = Some(Preset::Constant(0));
        }
    }
    inputs
}

/// Only inputs are sure to be defined in every lane, whatever EXEC is when they are written.
pub(crate) fn reads_unwritten(program: &Executable, launch: &Launch) -> bool {
    let mut defined = bitvec![0; program.tables.slot_keys()];
    let mut physical = defined.clone();
    for entry in &program.entries {
        defined.set(
            entry.slot.key(),
            entry.preset.is_some() || entry.unit.is_some_and(|unit| launch.registers.contains_key(&unit)),
        );
        physical.set(entry.slot.key(), true);
    }
    for op in program.tables.code.iter().filter(|op| !matches!(op.code, Code::Kept(_))) {
        if op.sources().any(|slot| program.tables.purpose(slot) == Purpose::Register && !defined[slot.key()]) {
            return true;
        }
        // A physical scalar register that is not live on entry is written whole before any read.
        for slot in op.results().filter(|slot| slot.is_scalar() && physical[slot.key()]) {
            defined.set(slot.key(), true);
        }
    }
    false
}

/// For each entry, whether some path reads it before writing it.
fn live_on_entry(program: &Executable) -> BitVec {
    let code = &program.tables.code;
    let mut entry_of = vec![None; program.tables.slot_keys()];
    for (position, entry) in program.entries.iter().enumerate() {
        entry_of[entry.slot.key()] = Some(position);
    }
    let none = bitvec![0; program.entries.len()];
    let mut at_target = rustc_hash::FxHashMap::<u32, BitVec>::default();
    let mut is_target = bitvec![0; code.len() + 1];
    for op in code {
        if let Code::Jump(label) | Code::JumpIf(label) = op.code {
            is_target.set(label.0 as usize, true);
        }
    }
    loop {
        let (mut live, mut changed) = (none.clone(), false);
        for (position, op) in code.iter().enumerate().rev() {
            match op.code {
                Code::Exit | Code::Halt => live.fill(false),
                Code::Jump(label) => live.clone_from(at_target.get(&label.0).unwrap_or(&none)),
                Code::JumpIf(label) => live |= at_target.get(&label.0).unwrap_or(&none),
                _ => {}
            }
            op.results().filter_map(|slot| entry_of[slot.key()]).for_each(|entry| live.set(entry, false));
            let sources = op.sources().filter(|_| !matches!(op.code, Code::Kept(_)));
            sources.filter_map(|slot| entry_of[slot.key()]).for_each(|entry| live.set(entry, true));
            if is_target[position] && at_target.get(&(position as u32)) != Some(&live) {
                at_target.insert(position as u32, live.clone());
                changed = true;
            }
        }
        if !changed {
            return live;
        }
    }
}

/// Follows uses back to their sources in one pass over the code as it is laid out. It is a guide and need not be exact.
fn roles(program: &Executable) -> Vec<Role> {
    let tables = &program.tables;
    let mut roles = vec![Role::empty(); tables.slot_keys()];
    // A virtual register keeps its role past a write, as it may be written on several paths.
    let mut reused = bitvec![0; tables.slot_keys()];
    program.entries.iter().for_each(|entry| reused.set(entry.slot.key(), true));
    for op in tables.code.iter().rev() {
        let mut wanted = Role::empty();
        for slot in op.results() {
            wanted |= roles[slot.key()];
            if reused[slot.key()] || tables.purpose(slot) == Purpose::Temporary {
                roles[slot.key()] = Role::empty();
            }
        }
        let has_base = matches!(op.code, Code::Load(_) | Code::Store(_)) && op.src[3] != Slot::NONE;
        let is_constant = |slot: Slot| tables.purpose(slot) == Purpose::Constant;
        for (slot, role) in op.src.into_iter().zip(source_roles(op, wanted, is_constant(op.src[1]) && !has_base)) {
            roles[slot.key()] |= role;
        }
    }
    roles
}

fn source_roles(op: &Op, wanted: Role, constant_high_dword: bool) -> Vec<Role> {
    let none = Role::empty();
    let floats = |format| match format {
        Format::Half => [Role::HALF, none].repeat(3),
        Format::Single => [Role::SINGLE, none].repeat(3),
        Format::Double => [Role::DOUBLE_LOW, Role::DOUBLE_HIGH].repeat(3),
    };
    match op.code {
        Code::Load(_) | Code::Store(_) | Code::Atomic(_) if constant_high_dword => vec![Role::SHORT_ADDRESS],
        Code::Load(_) | Code::Store(_) | Code::Atomic(_) => {
            let chased = wanted.intersects(Role::ADDRESS_LOW | Role::SHORT_ADDRESS | Role::BUFFER_OFFSET | Role::INDEX);
            let address = [Role::ADDRESS_LOW | if chased { Role::INDIRECT } else { none }, Role::ADDRESS_HIGH];
            if let Code::Atomic(_) = op.code { address.to_vec() } else { [&address[..], &[none], &address].concat() }
        }
        Code::BufferAddress(access) => {
            let (index, offset) = match access.mode {
                BufferMode::Addr64 => (Role::ADDRESS_LOW, Role::ADDRESS_HIGH),
                _ => (Role::BUFFER_INDEX, Role::BUFFER_OFFSET),
            };
            vec![
                Role::ADDRESS_LOW,
                Role::BUFFER_STRIDE,
                Role::BUFFER_RECORDS,
                Role::BUFFER_FORMAT,
                index,
                offset,
                Role::BUFFER_OFFSET,
            ]
        }
        Code::Float(FloatOp::FromInt { .. }, ..) => vec![],
        Code::Float(FloatOp::Ldexp, format, _) => floats(format)[..2].to_vec(),
        Code::Float(FloatOp::From(format), ..) | Code::Float(_, format, _) => floats(format),
        Code::Stage { number: Number::F32 | Number::Xf32 | Number::Bf16, .. } => floats(Format::Single),
        Code::Stage { number: Number::F64, position } => floats(Format::Double).split_off(usize::from(position % 2)),
        Code::PackedFloat(_) | Code::Stage { number: Number::F16, .. } => floats(Format::Half),
        Code::Approximate(..) | Code::Opaque(_) | Code::Junk => vec![wanted],
        Code::ShuffleOr(_) | Code::PackedInt(_) => vec![wanted, wanted],
        Code::Splat | Code::ReadFirstLane | Code::ReadLane | Code::Shuffle(_) | Code::Gather => vec![wanted],
        Code::SelectByMask | Code::SelectBySource(_) => vec![none, none, wanted, wanted],
        Code::Scalar(int) | Code::Vector(int) => operand_roles(int, wanted).to_vec(),
        Code::Fused(fusion) => {
            let (first, second) = fusion.parts();
            let [between, c, _] = operand_roles(second, wanted);
            let [a, b, _] = operand_roles(first, between);
            vec![a, b, c]
        }
        _ => vec![],
    }
}

fn operand_roles(int: IntOp, wanted: Role) -> [Role; 3] {
    use IntOp::*;
    let (none, places) =
        (Role::empty(), Role::ADDRESS_LOW | Role::ADDRESS_HIGH | Role::SHORT_ADDRESS | Role::BUFFER_OFFSET);
    let scaled = if wanted.intersects(places) { (wanted - places) | Role::INDEX } else { wanted };
    match int {
        Select | BitSelect => [none, wanted, wanted],
        Move | Flush | Undefine => [wanted, none, none],
        Shl | Lshr | FunnelLeft => [scaled, none, none],
        Mul => [scaled, scaled, none],
        Add | Sub | And | Or | Xor => [wanted, wanted, none],
        _ => [none; 3],
    }
}
