//! Waterfall loops, which serve an instruction that needs scalar operands when they differ between lanes.
//!
//! Each iteration takes the values of the first lane that is left, and runs the instruction in the lanes that share them.

use rustc_hash::FxHashSet;
use wavecheck_isa::analysis::Liveness;
use wavecheck_isa::mir::{Block, BlockId, Function, Instruction, Operand, RegFlags, RegOperand, VReg};
use wavecheck_isa::{Features, PhysReg, Target};

use super::builder::{Builder, Loop, NamedRegister, list};
use crate::failure::PassFailure;
use crate::masks::Masks;

pub(super) fn vgpr_class(dwords: u32, target: Target) -> String {
    match dwords {
        1 => "vgpr_32".to_owned(),
        _ => format!("vreg_{}{}", dwords * 32, if target.has(Features::ALIGNED_VGPRS) { "_align2" } else { "" }),
    }
}

pub(super) fn sgpr_class(dwords: u32) -> String {
    if dwords == 1 { "sreg_32".to_owned() } else { format!("sgpr_{}", dwords * 32) }
}

pub(super) fn register_sequence(dwords: &[NamedRegister]) -> String {
    let parts: Vec<_> = dwords.iter().enumerate().map(|(index, part)| format!("{part}, %subreg.sub{index}")).collect();
    format!("REG_SEQUENCE {}", list(&parts))
}

impl Builder<'_> {
    /// Runs `body` with each operand, given with its size in dwords, in SGPRs. There is a loop only if one may vary.
    pub fn with_scalars<const N: usize, T>(
        &mut self,
        operands: [(&NamedRegister, u32); N],
        uniform: &FxHashSet<VReg>,
        target: Target,
        body: impl FnOnce(&mut Self, [NamedRegister; N]) -> T,
    ) -> T {
        let copies = operands.map(|(value, dwords)| {
            let varies = !uniform.contains(&value.register);
            let class = if varies { vgpr_class(dwords, target) } else { sgpr_class(dwords) };
            (self.define_in(&class, format_args!("COPY {value}")), dwords, varies)
        });
        if copies.iter().all(|(_, _, varies)| !varies) {
            return body(self, copies.map(|(copy, ..)| copy));
        }

        let Masks { bits, class, exec, .. } = Masks::of(target);
        let entry_exec = self.define_in(class, format_args!("S_MOV_B{bits} {exec}"));
        let start = self.lines.len();
        let mut sharing = None;
        let scalars = copies.map(
            |(copy, dwords, varies)| if varies { self.first_lane(&copy, dwords, target, &mut sharing) } else { copy },
        );
        let left = self.define_in(
            class,
            format_args!(
                "S_AND_SAVEEXEC_B{bits} {}, implicit-def $exec, implicit-def $scc, implicit $exec",
                list(sharing.as_slice())
            ),
        );
        let result = body(self, scalars);
        let id = BlockId(self.function.blocks.iter().map(|block| block.id.0).max().unwrap_or(0).wrapping_add(1));
        self.emit(format_args!("{exec} = S_XOR_B{bits}_term {exec}, {left}, implicit-def $scc"));
        self.emit(format_args!("SI_WATERFALL_LOOP %bb.{}, implicit $exec", id.0));
        self.waterfall = Some(Loop { start, end: self.lines.len(), id });
        self.emit(format_args!("{exec} = S_MOV_B{bits}_term {entry_exec}"));
        result
    }

    /// Reads the first active lane's value, and narrows the mask `sharing` to the lanes that have the same.
    fn first_lane(
        &mut self,
        vector: &NamedRegister,
        dwords: u32,
        target: Target,
        sharing: &mut Option<NamedRegister>,
    ) -> NamedRegister {
        let Masks { bits, class, .. } = Masks::of(target);
        let mut parts = Vec::new();
        for index in 0..dwords {
            let dword = if dwords == 1 { vector.to_string() } else { format!("{vector}.sub{index}") };
            let first = self.define_in("sreg_32_xm0", format_args!("V_READFIRSTLANE_B32 {dword}, implicit $exec"));
            let same = self.define_in(class, format_args!("V_CMP_EQ_U32_e64 {first}, {dword}, implicit $exec"));
            *sharing = Some(match sharing.take() {
                Some(so_far) => {
                    self.define_in(class, format_args!("S_AND_B{bits} {so_far}, {same}, implicit-def dead $scc"))
                }
                None => same,
            });
            parts.push(first);
        }
        match &parts[..] {
            [only] => only.clone(),
            _ => self.define_in(&sgpr_class(dwords), register_sequence(&parts)),
        }
    }
}

/// Appends code with a loop to a block, and returns the position of the new block in which `following` will go.
pub(super) fn split_block(
    function: &mut Function,
    position: usize,
    mut code: Vec<Instruction>,
    Loop { start, end, id }: Loop,
    following: &[Instruction],
) -> Result<usize, PassFailure> {
    let Some(last_id) = id.0.checked_add(2).filter(|_| id.0 > 0).map(BlockId) else {
        return Err(PassFailure::Refused("no block numbers are left for a waterfall loop".to_owned()));
    };
    // In SSA form, only the entry block may start with a physical register live.
    if let Some(register) = live_physical_register(function, position, following) {
        return Err(PassFailure::Refused(format!("{register} would be live across a waterfall loop")));
    }
    let new_block = |id, instructions, successors| {
        let mut block = Block::new(id);
        (block.instructions, block.successors) = (instructions, successors);
        block
    };
    let edges = |ids: &[BlockId]| Some(ids.iter().map(|&id| (id, None)).collect());

    let (head, restore_id) = (&mut function.blocks[position], BlockId(id.0 + 1));
    let last = new_block(last_id, code.split_off(end + 1), std::mem::replace(&mut head.successors, edges(&[id])));
    let restore = new_block(restore_id, code.split_off(end), edges(&[last_id]));
    let repeated = new_block(id, code.split_off(start), edges(&[restore_id, id]));
    head.instructions.extend(code);

    let old_predecessor = Operand::Block(head.id);
    let phis = function.blocks.iter_mut().flat_map(|block| &mut block.instructions).filter(|phi| phi.is_phi());
    for operand in phis.flat_map(|phi| &mut phi.operands).filter(|operand| **operand == old_predecessor) {
        *operand = Operand::Block(last_id);
    }
    function.blocks.splice(position + 1..position + 1, [repeated, restore, last]);
    Ok(position + 3)
}

/// A physical register that holds a value at the end of a block's instructions, and may be read after it.
fn live_physical_register(function: &Function, position: usize, following: &[Instruction]) -> Option<PhysReg> {
    let block = &function.blocks[position];
    let defs = block.instructions.iter().flat_map(Instruction::registers);
    let defs = defs.filter(|operand| operand.is_def() && !operand.flags.contains(RegFlags::DEAD));
    let held = block.live_ins.iter().map(|&(register, _)| register).chain(defs.filter_map(RegOperand::as_physical));
    let mut held = held.flat_map(PhysReg::units).map(PhysReg::from).filter(|unit| !unit.overlaps(PhysReg::EXEC));
    let mut whole = function.clone();
    whole.blocks[position].instructions.extend_from_slice(following);
    let live = Liveness::new(&whole).before(position, following);
    held.find(|&unit| live.overlaps(unit))
}
