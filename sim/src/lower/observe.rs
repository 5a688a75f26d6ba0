//! Returns, pins and exports: the places where values leave the function.

use std::collections::BTreeMap;

use wavecheck_isa::PhysReg;
use wavecheck_isa::mir::{Instruction, Operand, RegFlags, RegOperand, Register};

use super::operand::{immediate, shape};
use super::{Lowered, Lowerer};
use crate::abi::returned_operands;
use crate::catalog::Catalog;
use crate::emit::{Value, Word};
use crate::micro::Code;
use crate::micro::{Observation, ObservedOperand};
use crate::{EventKind, Family, fall_off_results};

/// An operand's name, its register if that is physical, and its value.
type Shown<'a> = (String, Option<PhysReg>, Value<'a>);

/// Sets messages apart from exports.
const MESSAGE: u32 = 1 << 31;

pub(super) fn register(catalog: &mut Catalog) {
    catalog.add_all(
        "S_ENDPGM SI_RETURN SI_RETURN_TO_EPILOG S_SETPC_B64_return S_SETPC_B64",
        Family::Control,
        |l, instruction| {
            let jumps_within =
                l.scope.function.blocks.iter().any(|block| {
                    block.id == l.scope.block && block.successors.as_ref().is_some_and(|all| !all.is_empty())
                });
            if instruction.opcode == "S_SETPC_B64" && jumps_within {
                return super::unsupported("a computed target");
            }
            l.leave(returned_operands(instruction).copied().collect())
        },
    );
    catalog.add("S_NOP", Family::Pseudo, |l, instruction| {
        let shown = l.show(returned_operands(instruction).copied())?;
        if !shown.is_empty() {
            l.observe(EventKind::Pin, shown);
        }
        Ok(())
    });
    for (name, done) in [("EXP", 0), ("EXP_DONE", 1)] {
        catalog.add(name, Family::Memory, move |l, instruction| {
            let ([], [target, a, b, c, d, _, compressed, enabled]) = shape(instruction)?;
            l.export([immediate(target)?, immediate(enabled)?, done], immediate(compressed)? != 0, &[a, b, c, d])
        });
    }
    catalog.add("amdgcn.exp", Family::Memory, |l, instruction| {
        let ([], [target, enabled, a, b, c, d, done, _]) = shape(instruction)?;
        l.export([immediate(target)?, immediate(enabled)?, immediate(done)?], false, &[a, b, c, d])
    });
    catalog.add("amdgcn.exp.compr", Family::Memory, |l, instruction| {
        let ([], [target, enabled, a, b, done, _]) = shape(instruction)?;
        l.export([immediate(target)?, immediate(enabled)?, immediate(done)?], true, &[a, b])
    });
    catalog.add_all("S_SENDMSG S_SENDMSGHALT", Family::Scalar, |l, instruction| {
        let data = l.read_physical(PhysReg::M0);
        l.message(&shape::<0, 1>(instruction)?.1[0], data)
    });
    catalog.add_all("amdgcn.s.sendmsg amdgcn.s.sendmsghalt", Family::Scalar, |l, instruction| {
        let ([], [message, data]) = shape(instruction)?;
        let data = l.source(data, 32)?.first_lane();
        l.message(message, data)
    });
}

impl<'a> Lowerer<'a> {
    fn show(&mut self, operands: impl Iterator<Item = RegOperand>) -> Lowered<Vec<Shown<'a>>> {
        operands.map(|operand| Ok((self.name(&operand), operand.as_physical(), self.read_typed(&operand)?))).collect()
    }

    fn name(&self, operand: &RegOperand) -> String {
        let whole = match operand.register {
            Register::Physical(register) => register.to_string(),
            Register::Virtual(register) => {
                match self.scope.function.registers.get(&register).and_then(|info| info.name.as_ref()) {
                    Some(name) => format!("%{name}"),
                    None => format!("%{}", register.0),
                }
            }
            Register::None => "$noreg".to_owned(),
        };
        operand.subreg.map_or_else(|| whole.clone(), |part| format!("{whole}.{part}"))
    }

    fn observe(&mut self, kind: EventKind, shown: Vec<Shown<'a>>) {
        let mut words = Vec::new();
        let mut units = BTreeMap::new();
        let mut operands = Vec::new();
        for (name, physical, value) in shown {
            let first = words.len();
            words.extend(value.words());
            units.extend(
                physical
                    .filter(|register| register.extent().bits() >= 32)
                    .into_iter()
                    .flat_map(PhysReg::units)
                    .zip(first..),
            );
            operands.push(ObservedOperand {
                name,
                physical,
                bits: value.bits(),
                varies: value.varies(),
                dwords: first..words.len(),
            });
        }
        for &unit in self.env.exit_units.iter().filter(|_| kind == EventKind::Exit) {
            units.entry(unit).or_insert_with(|| {
                words.push(self.read_physical(unit.into()).word(0));
                words.len() - 1
            });
        }
        self.b.effect(Code::Observe(self.points.len() as u32), &[]);
        for word in words {
            self.b.effect(Code::Record, &[self.b.slot(word)]);
        }
        self.points.push(Observation { kind, operands, units });
    }

    fn leave(&mut self, results: Vec<RegOperand>) -> Lowered {
        if let Some(caller) = self.scope.return_to {
            self.b.effect(Code::Jump(caller), &[]);
            return Ok(());
        }
        let shown = self.show(results.into_iter())?;
        self.observe(EventKind::Exit, shown);
        self.b.effect(Code::Exit, &[]);
        Ok(())
    }

    pub(super) fn fall_off(&mut self) -> Lowered {
        let results = fall_off_results(self.scope.function).into_iter();
        self.leave(results.map(|register| RegOperand::new(register, RegFlags::empty())).collect())
    }

    fn export(&mut self, [target, enabled, done]: [i64; 3], compressed: bool, sources: &[&Operand]) -> Lowered {
        let mut shown = Vec::new();
        for (position, &source) in sources.iter().enumerate() {
            let channels = if compressed { enabled >> (2 * position) & 3 } else { enabled >> position & 1 };
            if channels != 0 {
                let value = self.source(source, 32)?;
                shown.push((
                    format!("source {position} of export {target}"),
                    None,
                    self.b.exact(32, [Word::Slot(self.b.vector(value.word(0)))]),
                ));
            }
        }
        if !shown.is_empty() {
            let flags = (enabled & 15) << 8 | i64::from(compressed) << 12 | i64::from(done != 0) << 13;
            self.observe(EventKind::Export((target & 0xff | flags) as u32), shown);
        }
        Ok(())
    }

    fn message(&mut self, message: &Operand, data: Value<'a>) -> Lowered {
        let message = immediate(message)? as u16;
        self.observe(
            EventKind::Export(MESSAGE | u32::from(message)),
            vec![(format!("M0 of message {message}"), None, data)],
        );
        Ok(())
    }

    /// Records the results of the instruction that has just been lowered.
    pub(super) fn trace(&mut self, instruction: &Instruction) -> Lowered {
        let flags = [PhysReg::EXEC, PhysReg::VCC, PhysReg::SCC];
        let is_flag = |operand: &&RegOperand| {
            operand.is_def() && operand.as_physical().is_some_and(|register| flags.contains(&register))
        };
        let implicit =
            instruction.implicit.iter().filter(is_flag).filter(|operand| !operand.flags.contains(RegFlags::DEAD));
        let shown = self.show(instruction.defs.iter().chain(implicit).copied())?;
        self.observe(EventKind::Step, shown);
        self.b.end_instruction();
        Ok(())
    }
}
