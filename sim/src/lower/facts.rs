//! What must be known about a whole function before its first instruction is lowered.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use wavecheck_isa::analysis::{DefUse, Located, Place, sites};
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{BlockId, Function, Instruction, Operand, RegOperand, Register, VReg};
use wavecheck_isa::opcode::{Control, CrossLane, Ending, GenericInt, Operation, Pseudo, ScalarOp, Widening};
use wavecheck_isa::valu::Field;
use wavecheck_isa::{PhysReg, Unit};

use crate::abi::driver_load;

/// One incoming value of a PHI.
#[derive(Clone, Copy)]
pub(super) struct PhiEdge<'a> {
    pub to: BlockId,
    pub result: VReg,
    pub source: &'a RegOperand,
    pub position: usize,
}

pub(super) struct Facts<'a> {
    def_use: DefUse<'a>,
    /// By the block that they leave.
    pub phi_edges: FxHashMap<BlockId, Vec<PhiEdge<'a>>>,
    /// The masks and conditions of the control-flow intrinsics, which are typed like data but belong to the wave.
    pub wave_wide: FxHashSet<VReg>,
    /// The instructions that run on more lanes than EXEC, by position.
    pub widened: FxHashMap<usize, Widening>,
    /// Whether `si-wqm` has yet to turn on helper lanes, which it may do for any part of the function.
    pub has_helpers: bool,
    pub kills_lanes: bool,
    /// Where EXEC is saved on entering whole-wave mode. It is empty until that mode has been made explicit.
    pub saved_execs: Vec<Register>,
    /// The load of the scratch descriptor, if this is an entry function.
    pub driver_load: Option<&'a Instruction>,
    function: &'a Function,
    physical_units: OnceCell<BTreeSet<Unit>>,
}

/// An instruction whose opcode has a row.
type Known<'a> = (Operation, &'a Instruction);

impl<'a> Facts<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut facts = Self {
            def_use: DefUse::new(function),
            phi_edges: FxHashMap::default(),
            wave_wide: FxHashSet::default(),
            widened: FxHashMap::default(),
            has_helpers: false,
            kills_lanes: false,
            saved_execs: Vec::new(),
            driver_load: driver_load(function),
            function,
            physical_units: OnceCell::new(),
        };
        let mut known = Vec::new();
        for (site, instruction) in sites(function) {
            let Some(operation) = instruction.operation() else { continue };
            known.push((operation, instruction));
            match operation {
                Operation::Control(Control::Phi) => {
                    facts.add_phi(function.blocks[site.block].id, instruction, site.position);
                }
                Operation::Ending(Ending::Kill | Ending::KillUnlessCompare) => facts.kills_lanes = true,
                _ if enters_whole_wave(operation, instruction) => {
                    facts.saved_execs.extend(instruction.defs.iter().map(|saved| saved.register));
                }
                _ => {}
            }
        }
        facts.find_wave_wide(&known);
        facts.find_wave_conditions(&known);
        facts.find_widened(&known);
        facts
    }

    fn add_phi(&mut self, to: BlockId, phi: &'a Instruction, position: usize) {
        let Some(result) = phi.defs.first().and_then(RegOperand::as_virtual) else { return };
        for pair in phi.operands.chunks(2) {
            if let [Operand::Register(source), Operand::Block(from)] = pair {
                self.phi_edges.entry(*from).or_default().push(PhiEdge { to, result, source, position });
            }
        }
    }

    /// The instruction that defines a register, if there is just one.
    pub fn definition(&self, register: VReg) -> Option<&'a Instruction> {
        self.def_use.definition(register).map(|(_, instruction)| instruction)
    }

    /// Those that the function names.
    pub fn physical_units(&self) -> &BTreeSet<Unit> {
        let registers =
            self.function.instructions().flat_map(Instruction::registers).filter_map(RegOperand::as_physical);
        self.physical_units.get_or_init(|| registers.flat_map(PhysReg::units).collect())
    }

    fn definitions(&self, register: VReg) -> Vec<Located<'a>> {
        self.def_use.writers(Place::Virtual(register)).to_vec()
    }

    /// A mask is consumed as one, so following copies and PHIs back from there finds all that hold it.
    fn find_wave_wide(&mut self, known: &[Known<'a>]) {
        let control = known.iter().filter(|(operation, _)| matches!(operation, Operation::Control(_)));
        let mut pending: Vec<_> = control.filter_map(|(_, one)| virtual_operand(one, Field::Mask)).collect();
        while let Some(register) = pending.pop() {
            if self.wave_wide.insert(register) {
                let definitions = self.definitions(register).into_iter().map(|(_, definition)| definition);
                let copies = definitions.filter(|definition| definition.is_phi() || definition.does(Pseudo::Copy));
                pending.extend(copies.flat_map(virtual_uses));
            }
        }
    }

    /// What a control-flow intrinsic tells its branch, perhaps negated, holds even when no lane is left.
    fn find_wave_conditions(&mut self, known: &[Known<'a>]) {
        let branches = known.iter().filter(|(operation, _)| *operation == Control::GenericBranch.into());
        for condition in branches.filter_map(|(_, branch)| virtual_operand(branch, Field::Condition)) {
            let negation = self.definition(condition).filter(|definition| definition.does(GenericInt::G_XOR));
            let source = negation.and_then(|xor| virtual_operand(xor, Field::Source(0))).unwrap_or(condition);
            if let Some(Operation::Control(Control::GenericIf | Control::GenericElse | Control::GenericLoop)) =
                self.definition(source).and_then(Instruction::operation)
            {
                self.wave_wide.extend([condition, source]);
            }
        }
    }

    /// Before `si-wqm`, nothing marks such code but the pseudo that consumes it.
    fn find_widened(&mut self, known: &[Known<'a>]) {
        let mut pending = Vec::new();
        for &(operation, instruction) in known {
            match operation {
                Operation::Pseudo(Pseudo::WideningCopy(widening)) => {
                    self.has_helpers |= widening == Widening::Helpers;
                    pending.extend(virtual_uses(instruction).map(|register| (register, widening)));
                }
                Operation::CrossLane(CrossLane::SetInactive) if self.saved_execs.is_empty() => {
                    let inactive = virtual_operand(instruction, Field::Inactive);
                    pending.extend(inactive.map(|register| (register, Widening::WholeWave)));
                }
                _ => {}
            }
        }
        while let Some((register, widening)) = pending.pop() {
            for (site, definition) in self.definitions(register) {
                let stops = definition.does(CrossLane::SetInactive)
                    || definition.is_terminator()
                    || self.wave_wide.contains(&register);
                if !stops && self.widened.get(&site.position).is_none_or(|&known| known < widening) {
                    self.widened.insert(site.position, widening);
                    pending.extend(virtual_uses(definition).map(|register| (register, widening)));
                }
            }
        }
    }
}

fn enters_whole_wave(operation: Operation, instruction: &Instruction) -> bool {
    match operation {
        Operation::Control(Control::Enter(widening)) => widening == Widening::WholeWave,
        Operation::Scalar(ScalarOp::S_OR_SAVEEXEC_B32 | ScalarOp::S_OR_SAVEEXEC_B64) => {
            instruction.operands == [Operand::Immediate(-1)]
        }
        _ => false,
    }
}

fn virtual_operand(instruction: &Instruction, field: Field) -> Option<VReg> {
    Decoded::new(instruction, None).ok()?.register(field)?.as_virtual()
}

fn virtual_uses(instruction: &Instruction) -> impl Iterator<Item = VReg> {
    instruction.uses().filter_map(RegOperand::as_virtual)
}
