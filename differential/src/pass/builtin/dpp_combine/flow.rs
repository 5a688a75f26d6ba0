//! Where each dword of a function in SSA form comes from.

use rustc_hash::FxHashMap;
use wavecheck_isa::mir::{Constraint, Function, Instruction, Operand, RegFlags, RegOperand, VReg};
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

/// Where an instruction stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site {
    pub block: usize,
    pub position: usize,
    /// Numbers the stretches of a block in which EXEC does not change.
    pub stretch: usize,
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
    pub sites: Vec<(Site, &'a Instruction)>,
    definitions: FxHashMap<VReg, (Site, &'a Instruction)>,
    pub use_counts: FxHashMap<VReg, usize>,
    /// Some instructions will run with other lanes than EXEC shows, because of what uses their results.
    pub has_whole_wave_code: bool,
    /// VCC is more than a place where carries are thrown away.
    uses_vcc: bool,
}

fn names(operand: &RegOperand, register: PhysReg) -> bool {
    operand.as_physical().is_some_and(|named| named.overlaps(register))
}

fn may_change_exec(instruction: &Instruction) -> bool {
    instruction.registers().any(|operand| operand.is_def() && names(operand, PhysReg::EXEC))
        || ["SI_", "ENTER_", "EXIT_", "INLINEASM", "V_CMPX"].iter().any(|prefix| instruction.opcode.starts_with(prefix))
}

impl<'a> Flow<'a> {
    /// Bounds a walk through copies, which may form a cycle in code that llc would refuse.
    const MAX_COPIES: usize = 16;

    /// `None` if some register is written twice.
    pub fn new(function: &'a Function) -> Option<Self> {
        let (mut sites, mut definitions, mut use_counts) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
        let mut stretch = 0;
        for (block, contents) in function.blocks.iter().enumerate() {
            stretch += 1;
            for (position, instruction) in contents.instructions.iter().enumerate() {
                let site = Site { block, position, stretch };
                sites.push((site, instruction));
                for operand in instruction.registers() {
                    let Some(register) = operand.as_virtual() else { continue };
                    if !operand.is_def() {
                        *use_counts.entry(register).or_default() += 1;
                    } else if operand.subreg.is_some() || definitions.insert(register, (site, instruction)).is_some() {
                        return None;
                    }
                }
                stretch += usize::from(may_change_exec(instruction));
            }
        }
        let has_whole_wave_code = function
            .instructions()
            .any(|instruction| ["WWM", "WQM"].iter().any(|mode| instruction.opcode.contains(mode)));
        let is_clobber = |operand: &RegOperand| operand.flags.contains(RegFlags::IMPLICIT | RegFlags::DEF);
        let mut operands = function.instructions().flat_map(Instruction::registers);
        let uses_vcc = operands.any(|operand| names(operand, PhysReg::VCC) && !is_clobber(operand));
        Some(Self { function, sites, definitions, use_counts, has_whole_wave_code, uses_vcc })
    }

    pub fn definition(&self, register: VReg) -> Option<(Site, &'a Instruction)> {
        self.definitions.get(&register).copied()
    }

    /// The dword, then each one that it was copied from.
    pub fn origins(&self, dword: Dword) -> impl Iterator<Item = Dword> {
        std::iter::successors(Some(dword), |&dword| self.copied_from(dword)).take(Self::MAX_COPIES)
    }

    fn copied_from(&self, Dword { register, index }: Dword) -> Option<Dword> {
        let (_, instruction) = self.definition(register)?;
        let within = |part: &SubReg| (index * 32).checked_sub(part.offset()).filter(|&bit| bit < part.bits());
        let whole_dwords = |part: &SubReg| part.bits() >= 32;
        match (instruction.opcode.as_str(), &instruction.operands[..]) {
            ("COPY", [source]) => Dword::of(source, index),
            ("INSERT_SUBREG", [base, inserted, Operand::SubReg(part)]) if whole_dwords(part) => {
                within(part).map_or_else(|| Dword::of(base, index), |bit| Dword::of(inserted, bit / 32))
            }
            ("REG_SEQUENCE", parts) => parts.chunks(2).find_map(|pair| match pair {
                [source, Operand::SubReg(part)] if whole_dwords(part) => Dword::of(source, within(part)? / 32),
                _ => None,
            }),
            _ => None,
        }
    }

    pub fn content(&self, dword: Dword) -> Content {
        let Dword { register, index } = self.origins(dword).last().unwrap_or(dword);
        let Some((_, instruction)) = self.definition(register) else { return Content::Undefined };
        match (instruction.opcode.as_str(), &instruction.operands[..]) {
            ("IMPLICIT_DEF", _) => Content::Undefined,
            ("V_MOV_B32_e32" | "S_MOV_B32", &[Operand::Immediate(value)]) if index == 0 => {
                Content::Constant(value as u32)
            }
            ("V_MOV_B64_PSEUDO", &[Operand::Immediate(value)]) if index < 2 => {
                Content::Constant((value >> (32 * index)) as u32)
            }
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

    /// Whether anything could see what the instruction here leaves in VCC. `dead` flags are not trusted.
    pub fn vcc_is_live_after(&self, site: Site) -> bool {
        let following = &self.function.blocks[site.block].instructions[site.position + 1..];
        self.uses_vcc
            && following
                .iter()
                .find_map(|instruction| {
                    let reads = instruction.uses().any(|operand| names(operand, PhysReg::VCC));
                    let overwrites = instruction.opcode.starts_with("V_")
                        && instruction.registers().any(|def| def.is_def() && def.as_physical() == Some(PhysReg::VCC));
                    reads.then_some(true).or(overwrites.then_some(false))
                })
                .unwrap_or(true)
    }
}
