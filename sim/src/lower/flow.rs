//! Blocks, branches and PHIs.
//!
//! A PHI is not a copy on the edge taken: the wave may never take the edge whose value a skipped lane needs. So each
//! PHI has an input register, which a predecessor writes for its own lanes whichever way it leaves.

use rustc_hash::FxHashMap;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{Block, BlockId, Instruction, Operand, RegOperand, VReg};
use wavecheck_isa::opcode::{Control, Operation, Pseudo};
use wavecheck_isa::valu::Field;

use super::facts::PhiEdge;
use super::refusal::{Lowered, Obstacle, unmodelled};
use super::registers::{Local, Registers};
use super::scope::Scope;
use super::widen::widened;
use crate::emit::{KeptMask, Mask, Value, Word};
use crate::machine::fault::Fault;
use crate::micro::{Code, Label, Uniformity};

/// The control flow of one function.
pub(super) struct Flow<'a> {
    labels: FxHashMap<BlockId, Label>,
    block: Option<&'a Block>,
    /// Where a callee's returns go.
    pub return_to: Option<Label>,
    /// The lanes of a pixel shader that have been killed, if it kills any.
    pub killed: Option<KeptMask>,
    /// What EXEC becomes at the next `G_BRCOND`.
    pub next_exec: Option<KeptMask>,
    /// In a block that has an else, the lanes that do not take it.
    pub then_lanes: Option<KeptMask>,
}

impl<'a> Flow<'a> {
    pub fn new(scope: &Scope<'a>) -> Self {
        Self {
            labels: scope.function.blocks.iter().map(|block| (block.id, scope.b.new_label())).collect(),
            block: None,
            return_to: None,
            killed: None,
            next_exec: None,
            then_lanes: None,
        }
    }

    fn label(&self, block: BlockId) -> Lowered<Label> {
        self.labels.get(&block).copied().ok_or(Obstacle::MissingBlock(block))
    }

    /// Whether the current block says that it leads to others.
    pub fn has_successors(&self) -> bool {
        self.block.and_then(|block| block.successors.as_ref()).is_some_and(|all| !all.is_empty())
    }

    /// `first` is the position of its first instruction.
    pub fn enter_block(&mut self, regs: &mut Registers<'a>, block: &'a Block, first: usize) -> Lowered {
        regs.b.effect(Code::Label(self.label(block.id)?), &[]);
        regs.enter_block();
        (self.block, self.next_exec, self.then_lanes) = (Some(block), None, None);
        let mut lane_phis = Vec::new();
        for (position, phi) in (first..).zip(&block.instructions).filter(|(_, instruction)| instruction.is_phi()) {
            let Some(result) = phi_result(phi) else { continue };
            match regs.local(Local::PhiInput(result))?.uniformity {
                Uniformity::Uniform => take_phi(regs, result)?,
                Uniformity::Varying => lane_phis.push((position, result)),
            }
        }
        regs.b.commit();
        let lanes = self.rejoin(regs, block)?;
        if !lane_phis.is_empty() {
            regs.with_lanes(lanes, |regs| {
                let take = |(position, result)| widened(regs, position, Some(lanes), |regs| take_phi(regs, result));
                lane_phis.into_iter().try_for_each(take)
            })?;
        }
        regs.b.end_instruction();
        Ok(())
    }

    /// Gives all the lanes that the block runs. `si-lower-control-flow` restores EXEC at its top, unless the mask to
    /// restore is made in it.
    fn rejoin(&mut self, regs: &mut Registers<'a>, block: &Block) -> Lowered<Mask<'a>> {
        let entering = regs.exec();
        let (mut lanes, mut restored) = (entering, None);
        for instruction in &block.instructions {
            let is_else = match instruction.operation() {
                Some(Operation::Control(Control::Else | Control::GenericElse)) => true,
                Some(Operation::Control(Control::EndIf)) => false,
                _ => continue,
            };
            let Some(saved) = Decoded::new(instruction, None).ok().and_then(|at| at.register(Field::Mask)) else {
                continue;
            };
            let defines_it = |other: &Instruction| other.defs.iter().any(|result| result.register == saved.register);
            let mask = regs.read(&available_on_entry(saved, block))?.value.as_mask().first_lane();
            lanes = lanes | mask;
            if is_else {
                self.then_lanes = Some(regs.b.keep(!mask));
            }
            if is_else || !block.instructions.iter().any(defines_it) {
                restored = Some(restored.unwrap_or(entering) | mask);
            }
        }
        if let Some(restored) = restored {
            regs.set_exec(restored);
        }
        Ok(lanes)
    }

    /// The condition must be the same in all active lanes.
    pub fn branch(&self, regs: &mut Registers<'a>, condition: Value<'a>, target: &Operand) -> Lowered {
        let &Operand::Block(target) = target else { return unmodelled("a target that is not a block") };
        let (label, condition) = (self.label(target)?, condition.uniform_or(Fault::DivergentBranch).raw(0));
        regs.b.commit();
        self.pass_wave_phis(regs, target)?;
        match condition {
            Word::Const(0) => {}
            Word::Const(_) => regs.b.effect(Code::Jump(label), &[]),
            Word::Slot(slot) => regs.b.effect(Code::JumpIf(label), &[slot]),
        }
        Ok(())
    }

    /// Gives the active lanes' values to the vector PHIs of every successor, before a terminator changes EXEC.
    pub fn pass_lane_phis(&self, regs: &mut Registers<'a>) -> Lowered {
        self.pass_phis(regs, Uniformity::Varying, |_| true)?;
        regs.b.end_instruction();
        Ok(())
    }

    /// Gives their values to one successor's scalar PHIs. A terminator may have defined them.
    pub fn pass_wave_phis(&self, regs: &mut Registers<'a>, target: BlockId) -> Lowered {
        self.pass_phis(regs, Uniformity::Uniform, |edge| edge.to == target)
    }

    fn pass_phis(&self, regs: &mut Registers<'a>, file: Uniformity, wanted: impl Fn(&PhiEdge<'a>) -> bool) -> Lowered {
        let scope = regs.scope().clone();
        let edges = self.block.and_then(|block| scope.facts.phi_edges.get(&block.id));
        for edge in edges.into_iter().flatten().filter(|edge| wanted(edge)) {
            if regs.local(Local::PhiInput(edge.result))?.uniformity == file {
                widened(regs, edge.position, None, |regs| {
                    let held = regs.read(edge.source)?;
                    regs.write_phi_input(edge.result, held)
                })?;
                regs.b.commit();
            }
        }
        Ok(())
    }
}

pub(super) fn phi_result(phi: &Instruction) -> Option<VReg> {
    phi.defs.first().filter(|result| phi.defs.len() == 1 && result.subreg.is_none())?.as_virtual()
}

fn take_phi(regs: &mut Registers<'_>, result: VReg) -> Lowered {
    let (input, storage) = (regs.local(Local::PhiInput(result))?, regs.local(Local::Virtual(result))?);
    let held = regs.cells.load(&input);
    regs.cells.store(&storage, None, held);
    Ok(())
}

/// Looks through the block's own copies of a mask, which have not run yet.
fn available_on_entry(mask: &RegOperand, block: &Block) -> RegOperand {
    let copies = block.instructions.iter().rev().filter(|instruction| instruction.does(Pseudo::Copy));
    copies.fold(*mask, |mask, copy| match (&copy.defs[..], &copy.operands[..]) {
        ([result], [Operand::Register(source)]) if result.register == mask.register => *source,
        _ => mask,
    })
}
