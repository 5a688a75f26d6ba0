//! Finds pairs of instructions with too few wait states between them, on gfx6 to gfx950.
//!
//! The rules are those of AMD's manuals. Where LLVM asks for another number, the smaller counts.

use rustc_hash::FxHashMap;

use super::lapse::{Lapse, LapseKind};
use super::operands::{reads, writes};
use crate::analysis::Graph;
use crate::decode::Decoded;
use crate::field::Field;
use crate::mir::{Function, Instruction, Operand};
use crate::opcode::Issue::{self, Scalar, ScalarMemory, Vector, VectorMemory};
use crate::opcode::{MatrixShape, ScalarKind, VectorKind};
use crate::register::{PhysReg, RegFile};
use crate::target::{Features, Target};

/// No rule asks for more.
const MOST_STATES: u32 = 20;

struct Issued<'a> {
    instruction: &'a Instruction,
    position: usize,
    issue: Issue,
    reads: Vec<PhysReg>,
    writes: Vec<PhysReg>,
}

impl Issued<'_> {
    fn states(&self) -> u32 {
        match self.issue {
            Issue::Meta => 0,
            Issue::Nop => self.immediate().unwrap_or(0).clamp(0, MOST_STATES.into()) as u32 + 1,
            _ if self.instruction.is_call() => MOST_STATES,
            _ => 1,
        }
    }

    fn immediate(&self) -> Option<i64> {
        self.instruction.operands.iter().rev().find_map(Operand::as_immediate)
    }

    fn writes_any(&self, registers: impl IntoIterator<Item = PhysReg>) -> bool {
        registers.into_iter().any(|register| self.writes.iter().any(|written| written.overlaps(register)))
    }

    fn field(&self, field: Field) -> Option<PhysReg> {
        Decoded::new(self.instruction, None).ok()?.register(field)?.as_physical()
    }
}

pub fn hazards(function: &Function, target: Target) -> Vec<Lapse> {
    if target.has(Features::GFX10_OPCODES) {
        return Vec::new();
    }
    let mut positions = 0..;
    let mut issued = |instruction| Issued {
        instruction,
        position: positions.next().unwrap_or_default(),
        issue: Issue::of(&instruction.opcode),
        reads: reads(instruction).filter_map(|operand| operand.as_physical()).collect(),
        writes: writes(instruction).collect(),
    };
    let blocks: Vec<Vec<_>> =
        function.blocks.iter().map(|block| block.instructions.iter().map(&mut issued).collect()).collect();
    let graph = Graph::new(function);
    let places =
        graph.reachable().into_iter().flat_map(|block| (0..blocks[block].len()).map(move |index| (block, index)));
    places.filter_map(|(block, index)| look_back(&blocks, &graph, block, index, target)).collect()
}

/// Walks back from one instruction along each path, until enough states have passed.
fn look_back(blocks: &[Vec<Issued<'_>>], graph: &Graph, block: usize, index: usize, target: Target) -> Option<Lapse> {
    let then = Some(&blocks[block][index]).filter(|then| !matches!(then.issue, Issue::Meta | Issue::Nop))?;
    let (mut paths, mut fewest) = (vec![(block, index, 0)], FxHashMap::default());
    while let Some((block, end, mut found)) = paths.pop() {
        for first in blocks[block][..end].iter().rev() {
            if found >= MOST_STATES {
                break;
            }
            if let Some(needed) = Some(needed_states(first, then, target)).filter(|&needed| needed > found) {
                return Some(Lapse {
                    kind: LapseKind::Hazard { needed, found },
                    at: then.position,
                    after: Some(first.position),
                });
            }
            found += first.states();
        }
        for earlier in graph.predecessors(block).filter(|_| found < MOST_STATES) {
            if fewest.get(&earlier).is_none_or(|&known| found < known) {
                fewest.insert(earlier, found);
                paths.push((earlier, blocks[earlier].len(), found));
            }
        }
    }
    None
}

fn needed_states(first: &Issued<'_>, then: &Issued<'_>, target: Target) -> u32 {
    let (from_gfx8, from_gfx9) = (target.has(Features::GFX8_OPCODES), target.has(Features::GFX9_OPCODES));
    let is_same_register = || first.immediate().map(|id| id & 63) == then.immediate().map(|id| id & 63);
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
            let is_exposed = first.reads.iter().any(is_wide)
                && first.field(Field::Data).as_ref().is_some_and(is_wide)
                && first.field(Field::ScalarOffset).is_none();
            u32::from(is_exposed) * if target.has(Features::GFX940_OPCODES) { 2 } else { 1 }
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
    rules.into_iter().filter(|rule| rule.1).map(|rule| rule.0).max().unwrap_or(0)
}

fn after_matrix(shape: MatrixShape, first: &Issued<'_>, then: &Issued<'_>, target: Target) -> u32 {
    let is_early = match then.issue {
        Vector(VectorKind::Matrix(_)) => {
            let factors = then.instruction.operands.iter().filter_map(Operand::as_register).take(2);
            first.writes_any(factors.filter_map(|factor| factor.as_physical()))
        }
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
