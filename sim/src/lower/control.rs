//! Branches, PHIs and structured control flow.
//!
//! A PHI is not a copy on the edge taken: the wave may never take the edge whose value a skipped lane needs. So each
//! PHI has an input register, which a predecessor writes for its own lanes whichever way it leaves.

use wavecheck_isa::PhysReg;
use wavecheck_isa::mir::{Block, BlockId, Instruction, Operand, RegOperand, VReg};

use super::facts::PhiEdge;
use super::operand::{arguments, immediate, shape};
use super::storage::Storage;
use super::widen::Widening;
use super::{Lowered, Lowerer, invalid, unsupported};
use crate::catalog::Catalog;
use crate::emit::{Value, Word};
use crate::micro::{Code, Slot};
use crate::{Family, Fault};

pub(super) fn register(catalog: &mut Catalog) {
    catalog.add_all("PHI G_PHI", Family::Control, |_, phi| {
        let well_formed = phi.operands.chunks(2).all(|pair| matches!(pair, [Operand::Register(_), Operand::Block(_)]));
        if well_formed && shape_of_phi(phi).is_some() { Ok(()) } else { invalid("malformed operands") }
    });
    catalog.add_all("S_BRANCH G_BR", Family::Control, |l, branch| {
        l.branch(l.b.constant(1, 1), &shape::<0, 1>(branch)?.1[0])
    });
    catalog.add("SI_BR_UNDEF", Family::Control, |l, branch| l.branch(l.b.junk(1, false), &shape::<0, 1>(branch)?.1[0]));
    for (name, register, if_zero) in [
        ("S_CBRANCH_SCC0", PhysReg::SCC, true),
        ("S_CBRANCH_SCC1", PhysReg::SCC, false),
        ("S_CBRANCH_VCCZ", PhysReg::VCC, true),
        ("S_CBRANCH_VCCNZ", PhysReg::VCC, false),
        ("S_CBRANCH_EXECZ", PhysReg::EXEC, true),
        ("S_CBRANCH_EXECNZ", PhysReg::EXEC, false),
        ("SI_WATERFALL_LOOP", PhysReg::EXEC, false),
    ] {
        catalog.add(name, Family::Control, move |l, branch| {
            let value = l.read_physical(register);
            let taken = match (value.bits(), if_zero) {
                (1, false) => value,
                (1, true) => !value,
                (_, false) => value.is_nonzero(),
                (_, true) => value.is(0),
            };
            l.branch(taken, &shape::<0, 1>(branch)?.1[0])
        });
    }
    catalog.add("G_BRCOND", Family::Control, |l, branch| {
        let ([], [condition, target]) = shape(branch)?;
        let condition = l.typed(condition)?.is_nonzero();
        let condition = l.uniform_condition(condition);
        if let Some(next) = l.scope.next_exec.take() {
            l.set_exec(l.b.exact(64, next.map(Word::Slot)));
        }
        l.branch(condition, target)
    });
    structured(catalog);
    masks(catalog);
}

fn shape_of_phi(phi: &Instruction) -> Option<VReg> {
    phi.defs.first().filter(|result| phi.defs.len() == 1 && result.subreg.is_none())?.as_virtual()
}

fn structured(catalog: &mut Catalog) {
    catalog.add("SI_IF", Family::Control, |l, instruction| {
        let ([saved], [condition, target]) = shape(instruction)?;
        let taken = l.enter_if(saved, condition)?;
        l.set_exec(taken);
        l.branch(taken.is(0), target)
    });
    catalog.add("SI_ELSE", Family::Control, |l, instruction| {
        let ([saved], [_, target]) = shape(instruction)?;
        let taken = l.enter_else(saved)?;
        l.set_exec(taken);
        l.branch(taken.is(0), target)
    });
    catalog.add("SI_LOOP", Family::Control, |l, instruction| {
        let ([], [finished, target]) = shape(instruction)?;
        let remaining = l.exec() & !l.source(finished, 64)?;
        l.set_exec(remaining);
        l.branch(remaining.is_nonzero(), target)
    });
    catalog.add("amdgcn.if", Family::Control, |l, instruction| {
        let ([any, saved], [condition]) = shape(instruction)?;
        let taken = l.enter_if(saved, condition)?;
        l.defer_exec(taken, any, taken.is_nonzero())
    });
    catalog.add("amdgcn.else", Family::Control, |l, instruction| {
        let ([any, saved], [_]) = shape(instruction)?;
        let taken = l.enter_else(saved)?;
        l.defer_exec(taken, any, taken.is_nonzero())
    });
    catalog.add("amdgcn.loop", Family::Control, |l, instruction| {
        let ([done], [finished]) = shape(instruction)?;
        let remaining = l.exec() & !l.source(finished, 64)?;
        l.defer_exec(remaining, done, remaining.is(0))
    });
    catalog.add_all("SI_IF_BREAK amdgcn.if.break", Family::Control, |l, instruction| {
        let ([finished], [condition, earlier]) = shape(instruction)?;
        let lanes = l.source(condition, 64)? & l.exec() | l.source(earlier, 64)?;
        l.write(finished, lanes)
    });
    catalog.add_all("SI_END_CF amdgcn.end.cf", Family::Control, |l, instruction| {
        let lanes = l.exec() | l.source(&shape::<0, 1>(instruction)?.1[0], 64)?;
        l.set_exec(lanes);
        Ok(())
    });
}

/// Instructions that set EXEC outright.
fn masks(catalog: &mut Catalog) {
    catalog.add_all("SI_INIT_EXEC amdgcn.init.exec", Family::Control, |l, instruction| {
        l.set_exec(l.b.signed(64, immediate(&shape::<0, 1>(instruction)?.1[0])?));
        Ok(())
    });
    catalog.add_all("SI_INIT_EXEC_FROM_INPUT amdgcn.init.exec.from.input", Family::Control, |l, instruction| {
        let ([], [input, offset]) = shape(instruction)?;
        let count = l.source(input, 32)?.first_lane().slice(immediate(offset)? as u32, 7);
        let all = l.b.signed(64, -1);
        l.set_exec(count.is(64).select(all, all.low_mask(count)));
        Ok(())
    });
    for (name, widening) in [("ENTER_STRICT_WWM", Widening::WholeWave), ("ENTER_STRICT_WQM", Widening::WholeQuads)] {
        catalog.add(name, Family::Control, move |l, instruction| {
            let exec = l.exec();
            let widened = l.widen(exec, widening);
            l.set_exec(widened);
            l.write(&shape::<1, 1>(instruction)?.0[0], exec)
        });
    }
}

impl<'a> Lowerer<'a> {
    /// Saves the lanes that skip, and gives those that do not.
    fn enter_if(&mut self, saved: &RegOperand, condition: &Operand) -> Lowered<Value<'a>> {
        let (exec, condition) = (self.exec(), self.source(condition, 64)?.first_lane());
        self.write(saved, exec & !condition)?;
        Ok(exec & condition)
    }

    /// The second half of an else. The first is at the top of its block.
    fn enter_else(&mut self, saved: &RegOperand) -> Lowered<Value<'a>> {
        let Some(then_lanes) = self.scope.then_lanes else { return invalid("no mask to restore") };
        let (exec, then_lanes) = (self.exec(), self.b.exact(64, then_lanes.map(Word::Slot)));
        self.write(saved, exec & then_lanes)?;
        Ok(exec & !then_lanes)
    }

    fn defer_exec(&mut self, lanes: Value<'a>, result: &RegOperand, condition: Value<'a>) -> Lowered {
        self.scope.next_exec = Some(self.keep_mask(lanes));
        self.write(result, condition)
    }

    pub(super) fn keep_mask(&self, mask: Value<'a>) -> [Slot; 2] {
        [0, 1].map(|half| {
            let slot = self.b.register(true);
            self.b.write(slot, mask.word(half));
            slot
        })
    }

    fn uniform_condition(&mut self, condition: Value<'a>) -> Value<'a> {
        let first = condition.first_lane();
        if condition.varies() {
            self.b.require(condition.equals(first), Fault::DivergentBranch);
        }
        first
    }

    fn branch(&mut self, condition: Value<'a>, target: &Operand) -> Lowered {
        let &Operand::Block(target) = target else { return unsupported("a target that is not a block") };
        let (label, condition) = (self.label(target)?, self.uniform_condition(condition).raw(0));
        self.b.commit();
        self.pass_wave_phis(target)?;
        match condition {
            Word::Const(0) => {}
            Word::Const(_) => self.b.effect(Code::Jump(label), &[]),
            Word::Slot(slot) => self.b.effect(Code::JumpIf(label), &[slot]),
        }
        Ok(())
    }

    /// Goes on to the next block, or ends the function where there is none to go to.
    pub(super) fn fall_through(&mut self, block: &Block, next: Option<&Block>) -> Lowered {
        let follows =
            |next: &&Block| block.successors.as_ref().is_none_or(|all| all.iter().any(|(id, _)| *id == next.id));
        match next.filter(follows) {
            _ if !block.falls_through() => {}
            Some(next) => self.pass_wave_phis(next.id)?,
            None => self.fall_off()?,
        }
        self.b.end_instruction();
        Ok(())
    }

    fn phi_input(&mut self, result: VReg) -> Lowered<Storage> {
        if !self.scope.phi_inputs.contains_key(&result) {
            let storage = self.new_storage(result)?;
            self.scope.phi_inputs.insert(result, storage);
        }
        Ok(self.scope.phi_inputs[&result].clone())
    }

    fn pass_phis(&mut self, wanted: impl Fn(&PhiEdge<'a>, bool) -> bool) -> Lowered {
        for edge in self.scope.facts.phi_edges.get(&self.scope.block).cloned().unwrap_or_default() {
            if !wanted(&edge, self.phi_input(edge.result)?.is_scalar()) {
                continue;
            }
            let pass = |l: &mut Self| {
                let value = l.read(edge.source)?;
                l.widen_for(edge.result, value)?;
                let input = l.phi_input(edge.result)?;
                l.store(&input, None, l.convert(value, &input));
                Ok(())
            };
            match self.widened_lanes(edge.position) {
                Some(lanes) => self.with_lanes(lanes, pass)?,
                None => pass(self)?,
            }
            self.b.commit();
        }
        Ok(())
    }

    /// Gives the active lanes' values to the vector PHIs of every successor, before a terminator changes EXEC.
    pub(super) fn pass_lane_phis(&mut self) -> Lowered {
        self.pass_phis(|_, scalar| !scalar)?;
        self.b.end_instruction();
        Ok(())
    }

    /// Gives their values to one successor's scalar PHIs. A terminator may have defined them.
    fn pass_wave_phis(&mut self, target: BlockId) -> Lowered {
        self.pass_phis(|edge, scalar| scalar && edge.to == target)
    }

    pub(super) fn enter_block(&mut self, block: &'a Block) -> Lowered {
        (self.divergent_scc, self.scope.next_exec, self.scope.then_lanes) = (None, None, None);
        let mut lane_phis = Vec::new();
        for result in block.instructions.iter().filter(|instruction| instruction.is_phi()).filter_map(shape_of_phi) {
            if self.phi_input(result)?.is_scalar() { self.take_phi(result)? } else { lane_phis.push(result) }
        }
        self.b.commit();

        // `si-lower-control-flow` restores EXEC at the top of the block, unless the mask to restore is made in it.
        let (entering, mut restored) = (self.exec(), None);
        let mut lanes = entering;
        for instruction in &block.instructions {
            let name = instruction.intrinsic().unwrap_or(&instruction.opcode);
            let is_else = name == "SI_ELSE" || name.starts_with("amdgcn.else");
            let restores = is_else || name == "SI_END_CF" || name.starts_with("amdgcn.end.cf");
            let Some(Operand::Register(mask)) = arguments(instruction).first().filter(|_| restores) else { continue };
            let defines_mask = |other: &Instruction| other.defs.iter().any(|result| result.register == mask.register);
            let is_hoisted = is_else || !block.instructions.iter().any(defines_mask);
            let mask = self.read(&self.available_on_entry(mask, block))?.anyext(64).first_lane();
            lanes = lanes | mask;
            if is_else {
                self.scope.then_lanes = Some(self.keep_mask(!mask));
            }
            if is_hoisted {
                restored = Some(restored.unwrap_or(entering) | mask);
            }
        }
        if let Some(restored) = restored {
            self.set_exec(restored);
        }
        if !lane_phis.is_empty() {
            self.with_lanes(lanes, |l| {
                lane_phis.into_iter().try_for_each(|result| {
                    let widening = l.scope.facts.widened.get(&l.scope.facts.phi_positions[&result]).copied();
                    match widening.map(|widening| l.widen(lanes, widening)) {
                        Some(lanes) => l.with_lanes(lanes, |l| l.take_phi(result)),
                        None => l.take_phi(result),
                    }
                })
            })?;
        }
        self.b.end_instruction();
        Ok(())
    }

    fn take_phi(&mut self, result: VReg) -> Lowered {
        let (input, storage) = (self.phi_input(result)?, self.virtual_storage(result)?);
        self.store(&storage, None, self.contents(&input));
        Ok(())
    }

    /// Looks through the block's own copies of a mask, which have not run yet.
    fn available_on_entry(&self, mask: &RegOperand, block: &Block) -> RegOperand {
        let copies = block.instructions.iter().rev().filter(|instruction| instruction.opcode == "COPY");
        copies.fold(*mask, |mask, copy| match (&copy.defs[..], &copy.operands[..]) {
            ([result], [Operand::Register(source)]) if result.register == mask.register => *source,
            _ => mask,
        })
    }
}
