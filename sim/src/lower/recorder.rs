//! What a run reports: the values that leave the function, and which instructions ran.

use std::collections::BTreeMap;

use wavecheck_isa::mir::{Function, Instruction, RegFlags, RegOperand, Register};
use wavecheck_isa::opcode::Properties;
use wavecheck_isa::{PhysReg, Unit};

use super::refusal::Lowered;
use super::registers::Registers;
use super::scope::Scope;
use crate::emit::{Value, Word};
use crate::machine::promise::Promise;
use crate::machine::unknown::UnknownFunction;
use crate::micro::{Code, Coverage, EventKind, InSegment, Kept, Observation, ObservedOperand, Slot, UnknownUse};

/// A value to observe.
pub(super) struct Shown<'a> {
    pub name: String,
    pub physical: Option<PhysReg>,
    pub value: Value<'a>,
}

pub(super) fn show<'a, 'i>(
    regs: &mut Registers<'a>,
    operands: impl IntoIterator<Item = &'i RegOperand>,
) -> Lowered<Vec<Shown<'a>>> {
    let show = |operand: &RegOperand| {
        // llc narrows an implicit VCC to the wave's mask when it reads a function.
        let is_mask = operand.as_physical() == Some(PhysReg::VCC) && operand.flags.contains(RegFlags::IMPLICIT);
        let mask = RegOperand::new(PhysReg::VCC.mask_part(regs.b.target().wave()), operand.flags);
        let operand = if is_mask { &mask } else { operand };
        let (name, physical) = (name(regs.scope().function, operand), operand.as_physical());
        Ok(Shown { name, physical, value: regs.read_typed(operand)?.value })
    };
    operands.into_iter().map(show).collect()
}

fn name(function: &Function, operand: &RegOperand) -> String {
    let whole = match operand.register {
        Register::Physical(register) => register.to_string(),
        Register::Virtual(register) => match function.registers.get(&register).and_then(|info| info.name.as_ref()) {
            Some(name) => format!("%{name}"),
            None => format!("%{}", register.0),
        },
        Register::None => "$noreg".to_owned(),
    };
    operand.subreg.map_or_else(|| whole.clone(), |part| format!("{whole}.{part}"))
}

#[derive(Default)]
pub(super) struct Recorder {
    pub observations: Vec<Observation>,
    /// For each instruction of the outermost function.
    pub segments: Vec<InSegment>,
    pub segment_count: u32,
    /// `None` until the first return.
    pub kept: Option<Vec<Kept>>,
    pub unknowns: BTreeMap<UnknownFunction, UnknownUse>,
    /// How often each lane has run each of those that have effects.
    executions: BTreeMap<UnknownFunction, Slot>,
}

impl Recorder {
    /// Starts a straight run of instructions.
    pub fn count(&mut self, scope: &Scope<'_>, run: &[Instruction]) {
        let segment = self.segment_count;
        scope.b.effect(Code::Count { segment, instructions: run.len() as u32 }, &[]);
        self.segment_count += 1;
        if scope.is_outermost() {
            let needed =
                |one: &Instruction| if one.is(Properties::PER_LANE) { Coverage::Active } else { Coverage::Reached };
            self.segments.extend(run.iter().map(|instruction| InSegment { segment, needed: needed(instruction) }));
        }
    }

    pub fn observe<'a>(
        &mut self,
        regs: &mut Registers<'a>,
        kind: EventKind,
        shown: Vec<Shown<'a>>,
    ) -> &mut Observation {
        let (mut words, mut units, mut operands) = (Vec::new(), BTreeMap::new(), Vec::new());
        for Shown { name, physical, value } in shown {
            let first = words.len();
            words.extend(value.words());
            let whole = physical.filter(|register| register.extent().bits() >= 32);
            units.extend(whole.into_iter().flat_map(PhysReg::units).zip(first..));
            let (bits, varies) = (value.bits(), value.varies());
            operands.push(ObservedOperand { name, physical, bits, varies, dwords: first..words.len() });
        }
        if kind == EventKind::Exit {
            for &unit in &regs.scope().environment.exit_units {
                units.entry(unit).or_insert_with(|| {
                    words.push(regs.read_physical(unit.into()).word(0));
                    words.len() - 1
                });
            }
        }
        regs.b.effect(Code::Observe(self.observations.len() as u32), &[]);
        for word in words {
            regs.b.effect(Code::Record, &[regs.b.slot(word)]);
        }
        let position = self.observations.len();
        self.observations.push(Observation { kind, callee: None, operands, units });
        &mut self.observations[position]
    }

    /// Gives the count with this execution.
    pub fn count_execution<'a>(&mut self, regs: &mut Registers<'a>, function: &UnknownFunction) -> Value<'a> {
        self.unknowns.entry(function.clone()).or_default();
        let slot = *self.executions.entry(function.clone()).or_insert_with(|| regs.cells.cleared_slot());
        let count = regs.b.exact(32, [Word::Slot(slot)]) + 1;
        regs.b.write(slot, count.word(0));
        count
    }

    /// Checks, as the outermost function is left, the registers that it must give back.
    pub fn check_kept_registers(&mut self, regs: &mut Registers<'_>) {
        let (b, scope) = (regs.b, regs.scope().clone());
        let is_final = scope.environment.has_final_frame(scope.function);
        let all = self.kept.get_or_insert_with(|| {
            let kept = |(unit, promise): (Unit, _)| Kept {
                slot: b.slot(regs.read_physical(unit.into()).word(0)),
                promise,
                is_binding: is_final || promise == Promise::Exec,
            };
            scope.environment.kept_registers(scope.function).into_iter().map(kept).collect()
        });
        all.iter().zip(0..).for_each(|(kept, id)| b.effect(Code::Kept(id), &[kept.slot]));
    }

    /// Records the results of the instruction that has just been lowered.
    pub fn trace(&mut self, regs: &mut Registers<'_>, instruction: &Instruction) -> Lowered {
        let is_live_flag = |operand: &&RegOperand| {
            let is_flag =
                |register| [PhysReg::EXEC, PhysReg::VCC, PhysReg::SCC].iter().any(|flag| flag.overlaps(register));
            operand.is_def() && !operand.flags.contains(RegFlags::DEAD) && operand.as_physical().is_some_and(is_flag)
        };
        let shown = show(regs, instruction.defs.iter().chain(instruction.implicit.iter().filter(is_live_flag)))?;
        self.observe(regs, EventKind::Step, shown);
        regs.b.end_instruction();
        Ok(())
    }
}
