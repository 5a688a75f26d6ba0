//! Where each dword of a function in SSA form comes from.

use wavecheck_isa::analysis::{DefUse, Liveness, Located, Place, Site};
use wavecheck_isa::mir::{Constraint, Function, Instruction, Operand, RegOperand, VReg};
use wavecheck_isa::opcode::{Operation, Properties, Pseudo, ScalarOp, VectorInt, VectorOp};
use wavecheck_isa::{PhysReg, SubReg};

/// One dword of a virtual register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Dword {
    pub register: VReg,
    pub index: u32,
}

impl Dword {
    /// The dword at `index` within what an operand reads.
    pub fn of(operand: &Operand, index: u32) -> Option<Self> {
        let operand = operand.as_register()?;
        let first = match operand.subreg {
            Some(part) if part.bits() % 32 != 0 => return None,
            Some(part) => part.offset() / 32,
            None => 0,
        };
        Some(Self { register: operand.as_virtual()?, index: first + index })
    }
}

/// What a register is known to hold in every lane where it is defined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Undefined,
    Constant(u32),
    Unknown,
}

impl Content {
    /// Whether it may be taken to be this value.
    pub fn admits(self, value: u32) -> bool {
        self == Self::Undefined || self == Self::Constant(value)
    }
}

pub(super) struct Flow<'a> {
    pub function: &'a Function,
    def_use: DefUse<'a>,
    /// For each instruction, the number of its stretch of a block in which EXEC does not change.
    stretches: Vec<usize>,
    /// For each instruction, whether anything could see what it leaves in VCC.
    vcc_is_live: Vec<bool>,
    /// Some instructions will run with other lanes than EXEC shows, because of what uses their results.
    pub has_whole_wave_code: bool,
}

fn may_change_exec(instruction: &Instruction) -> bool {
    let mut written = instruction.registers().filter(|operand| operand.is_def()).filter_map(RegOperand::as_physical);
    written.any(|register| register.overlaps(PhysReg::EXEC)) || instruction.is(Properties::HIDES_EXEC_WRITE)
}

impl<'a> Flow<'a> {
    /// Bounds a walk through copies, which may form a cycle in code that llc would refuse.
    const MAX_COPIES: usize = 16;

    /// `None` if some register is written twice, or in part.
    pub fn new(function: &'a Function) -> Option<Self> {
        let def_use = DefUse::new(function);
        let breaks_ssa = |result: &RegOperand| {
            result
                .as_virtual()
                .is_some_and(|register| result.subreg.is_some() || def_use.definition(register).is_none())
        };
        if function.instructions().flat_map(Instruction::registers).filter(|operand| operand.is_def()).any(breaks_ssa) {
            return None;
        }
        let (mut stretches, mut stretch) = (Vec::new(), 0);
        let (mut vcc_is_live, liveness) = (Vec::new(), Liveness::new(function));
        for (position, block) in function.blocks.iter().enumerate() {
            stretch += 1;
            for instruction in &block.instructions {
                stretches.push(stretch);
                stretch += usize::from(may_change_exec(instruction));
            }
            let (mut live, first) = (liveness.before(position, &[]), vcc_is_live.len());
            for instruction in block.instructions.iter().rev() {
                vcc_is_live.push(live.overlaps(PhysReg::VCC));
                live.step_back(instruction);
            }
            vcc_is_live[first..].reverse();
        }
        let has_whole_wave_code = function.instructions().any(|instruction| instruction.is(Properties::WIDENS));
        Some(Self { function, def_use, stretches, vcc_is_live, has_whole_wave_code })
    }

    pub fn definition(&self, register: VReg) -> Option<Located<'a>> {
        self.def_use.definition(register)
    }

    pub fn reads(&self, register: VReg) -> usize {
        self.def_use.reads(Place::Virtual(register))
    }

    pub fn have_same_exec(&self, first: Site, second: Site) -> bool {
        self.stretches[first.position] == self.stretches[second.position]
    }

    pub fn vcc_is_live_after(&self, site: Site) -> bool {
        self.vcc_is_live[site.position]
    }

    /// The dword, then each one that it was copied from.
    pub fn origins(&self, dword: Dword) -> impl Iterator<Item = Dword> {
        std::iter::successors(Some(dword), |&dword| self.copied_from(dword)).take(Self::MAX_COPIES)
    }

    fn copied_from(&self, Dword { register, index }: Dword) -> Option<Dword> {
        let (_, instruction) = self.definition(register)?;
        let within = |part: &SubReg| (index * 32).checked_sub(part.offset()).filter(|&bit| bit < part.bits());
        let whole_dwords = |part: &SubReg| part.bits() >= 32;
        let Operation::Pseudo(pseudo) = instruction.operation()? else { return None };
        match (pseudo, &instruction.operands[..]) {
            (Pseudo::Copy, [source]) => Dword::of(source, index),
            (Pseudo::InsertSubregister, [base, inserted, Operand::SubReg(part)]) if whole_dwords(part) => {
                within(part).map_or_else(|| Dword::of(base, index), |bit| Dword::of(inserted, bit / 32))
            }
            (Pseudo::RegSequence, parts) => parts.chunks(2).find_map(|pair| match pair {
                [source, Operand::SubReg(part)] if whole_dwords(part) => Dword::of(source, within(part)? / 32),
                _ => None,
            }),
            _ => None,
        }
    }

    pub fn content(&self, dword: Dword) -> Content {
        let Dword { register, index } = self.origins(dword).last().unwrap_or(dword);
        let Some((_, instruction)) = self.definition(register) else { return Content::Undefined };
        let Some(opcode) = instruction.descriptor() else { return Content::Unknown };
        let dwords = match opcode.operation {
            Operation::Pseudo(Pseudo::Undefined) => return Content::Undefined,
            Operation::Vector(VectorOp::Int(VectorInt::V_MOV_B32)) | Operation::Scalar(ScalarOp::S_MOV_B32) => 1,
            Operation::Vector(VectorOp::Int(VectorInt::V_MOV_B64_PSEUDO)) => 2,
            _ => 0,
        };
        match instruction.operands[..] {
            [Operand::Immediate(value)] if index < dwords => Content::Constant((value >> (32 * index)) as u32),
            _ => Content::Unknown,
        }
    }

    /// The width of a register that can only be in VGPRs.
    pub fn vgpr_bits(&self, register: VReg) -> Option<u32> {
        let Constraint::Class(class) = &self.function.registers.get(&register)?.constraint else {
            return None;
        };
        let is_vgpr = class.name().starts_with("vgpr_") || class.name().starts_with("vreg_");
        Some(class.bits()).filter(|&bits| is_vgpr && bits >= 32)
    }
}
