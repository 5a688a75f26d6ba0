//! Finds pairs of instructions with too few wait states between them, on gfx6 to gfx950.
//!
//! The rules are those of AMD's manuals. Where LLVM asks for another number, the smaller counts.

use super::issued::{Code, Issued, Spacing};
use super::lapse::{Lapse, Shortfall};
use crate::field::Field;
use crate::opcode::Issue::{self, Scalar, ScalarMemory, Vector, VectorMemory};
use crate::opcode::{MatrixShape, ScalarKind, VectorKind};
use crate::register::{PhysReg, RegFile};
use crate::target::{Features, Target};

struct WaitStates(Target);

pub(super) fn find(code: &Code<'_>, target: Target) -> Vec<Lapse> {
    code.too_close(&WaitStates(target))
}

impl Spacing for WaitStates {
    fn most(&self) -> u32 {
        20
    }

    fn concerns(&self, then: &Issued<'_>) -> bool {
        !matches!(then.issue, Issue::Meta | Issue::Nop)
    }

    fn needed(&self, first: &Issued<'_>, then: &Issued<'_>) -> u32 {
        needed_states(first, then, self.0)
    }

    fn given_by(&self, between: &Issued<'_>) -> u32 {
        match between.issue {
            Issue::Meta => 0,
            Issue::Nop => between.immediate().unwrap_or(0).clamp(0, self.most().into()) as u32 + 1,
            _ => 1,
        }
    }

    fn shortfall(&self, needed: u32, found: u32) -> Shortfall {
        Shortfall::Hazard { needed, found }
    }
}

fn needed_states(first: &Issued<'_>, then: &Issued<'_>, target: Target) -> u32 {
    let (from_gfx8, from_gfx9) = (target.has(Features::GFX8_OPCODES), target.has(Features::GFX9_OPCODES));
    let hardware_register = |one: &Issued<'_>| one.immediate().map(|field| field & 63);
    let is_same_register = || hardware_register(first) == hardware_register(then);
    match (first.issue, then.issue) {
        (Vector(VectorKind::Matrix(shape)), _) => after_matrix(shape, first, then, target),
        (Vector(kind), _) => after_vector(kind, first, then, target),
        (Scalar(ScalarKind::SetRegister), Scalar(ScalarKind::GetRegister)) if is_same_register() => 2,
        (Scalar(ScalarKind::SetRegister), Scalar(ScalarKind::SetRegister)) if is_same_register() => {
            1 + u32::from(from_gfx8)
        }
        (Scalar(_), Scalar(ScalarKind::Message)) if from_gfx8 => first.writes_any([PhysReg::M0]).into(),
        (Scalar(_), Scalar(ScalarKind::MoveRelative)) if from_gfx9 => first.writes_any([PhysReg::M0]).into(),
        (VectorMemory(_), Vector(_)) if target.has(Features::GFX7_OPCODES) && first.writes.is_empty() => {
            let is_wide = |data: &PhysReg| data.units().len() > 2 && then.writes_any([*data]);
            if !(first.reads.iter().any(is_wide) && first.field(Field::Data).as_ref().is_some_and(is_wide)) {
                return 0;
            }
            // The manuals exempt a store with its offset in a register. It was measured on gfx950 to need one state.
            u32::from(first.field(Field::ScalarOffset).is_none()) + u32::from(target.has(Features::GFX940_OPCODES))
        }
        _ => 0,
    }
}

fn after_vector(kind: VectorKind, first: &Issued<'_>, then: &Issued<'_>, target: Target) -> u32 {
    use VectorKind::*;
    let is_scalar = |register: &PhysReg| register.file() == RegFile::Sgpr || register.overlaps(PhysReg::VCC);
    let sgpr = first.writes_any(then.reads.iter().copied().filter(is_scalar));
    let vgpr = first.writes_any(then.reads.iter().copied().filter(|register| register.file().is_vector()));
    let exec = first.writes_any([PhysReg::EXEC]);
    if !(sgpr || vgpr || exec) {
        return 0;
    }
    let has = |feature| target.has(feature);
    let (gfx90a, gfx940, gfx950) =
        (has(Features::GFX90A_OPCODES), has(Features::GFX940_OPCODES), has(Features::GFX950_OPCODES));
    let next = match then.issue {
        ScalarMemory => return 4 * u32::from(sgpr && !has(Features::GFX7_OPCODES)),
        VectorMemory(_) => return 5 * u32::from(sgpr && has(Features::GFX8_OPCODES)),
        Vector(next) => next,
        _ => return 0,
    };
    let (is_dpp, is_matrix) = (Issue::is_dpp(&then.instruction.opcode), matches!(next, Matrix(_)));
    let rules = [
        (4, matches!(next, ReadLane | WriteLane) && first.writes_any(then.field(Field::Lane))),
        (4, next == DivideFmas && first.writes_any([PhysReg::VCC])),
        (2, is_dpp && vgpr),
        (5, is_dpp && exec),
        (2, gfx90a && is_matrix && vgpr),
        (4, gfx90a && is_matrix && exec),
        (3, gfx90a && kind == Dot && vgpr && !is_matrix && first.instruction.opcode != then.instruction.opcode),
        (1, gfx940 && kind == Transcendental && next != Transcendental && vgpr),
        (2, gfx940 && sgpr && next != TakesCarry),
        (1, gfx940 && matches!(next, ReadLane | ReadFirstLane) && vgpr),
        (4, gfx940 && matches!(next, ReadLane | ReadFirstLane | WriteLane) && exec),
        (2, gfx950 && next == Permute && vgpr),
    ];
    rules.into_iter().filter(|&(_, applies)| applies).map(|(states, _)| states).max().unwrap_or(0)
}

fn after_matrix(shape: MatrixShape, first: &Issued<'_>, then: &Issued<'_>, target: Target) -> u32 {
    let is_early = match then.issue {
        Vector(VectorKind::Matrix(_)) => first.writes_any(then.factors()),
        Vector(_) | VectorMemory(_) | Issue::Lds => first.writes_any(then.reads.iter().chain(&then.writes).copied()),
        _ => false,
    };
    let from_gfx940 = target.has(Features::GFX940_OPCODES);
    let passes = shape.passes[usize::from(from_gfx940)];
    match () {
        _ if !is_early || !target.has(Features::GFX90A_OPCODES) => 0,
        _ if from_gfx940 && shape.has_float_inputs => passes + 2,
        _ if target.has(Features::GFX950_OPCODES) && passes > 2 => passes + 4,
        _ => passes + 3,
    }
}
