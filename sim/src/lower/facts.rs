//! What must be known about a whole function before its first instruction is lowered.

use rustc_hash::{FxHashMap, FxHashSet};
use wavecheck_isa::mir::{BlockId, Function, Instruction, Operand, RegOperand, Register, VReg};

use super::widen::Widening;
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
    /// The instructions that define each register, with their positions.
    definitions: FxHashMap<VReg, Vec<(usize, &'a Instruction)>>,
    /// By the block that they leave.
    pub phi_edges: FxHashMap<BlockId, Vec<PhiEdge<'a>>>,
    pub phi_positions: FxHashMap<VReg, usize>,
    /// The masks and conditions of the control-flow intrinsics, which are typed like data but belong to the wave.
    pub wave_wide: FxHashSet<VReg>,
    pub widened: FxHashMap<usize, Widening>,
    /// Whether `si-wqm` has yet to turn on helper lanes, which it may do for any part of the function.
    pub has_helpers: bool,
    /// Where EXEC is saved on entering whole-wave mode. It is empty until that mode has been made explicit.
    pub saved_execs: Vec<Register>,
    /// The load of the scratch descriptor, if this is an entry function.
    pub driver_load: Option<&'a Instruction>,
}

impl<'a> Facts<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut facts = Self {
            definitions: FxHashMap::default(),
            phi_edges: FxHashMap::default(),
            phi_positions: FxHashMap::default(),
            wave_wide: FxHashSet::default(),
            widened: FxHashMap::default(),
            has_helpers: false,
            saved_execs: Vec::new(),
            driver_load: driver_load(function),
        };
        let located = function
            .blocks
            .iter()
            .flat_map(|block| block.instructions.iter().map(|instruction| (block.id, instruction)));
        for (position, (block, instruction)) in located.enumerate() {
            for result in instruction.defs.iter().filter_map(RegOperand::as_virtual) {
                facts.definitions.entry(result).or_default().push((position, instruction));
                if instruction.is_phi() {
                    facts.add_phi(block, result, instruction, position);
                }
            }
            if instruction.opcode == "ENTER_STRICT_WWM"
                || instruction.opcode == "S_OR_SAVEEXEC_B64" && instruction.operands == [Operand::Immediate(-1)]
            {
                facts.saved_execs.extend(instruction.defs.iter().map(|saved| saved.register));
            }
        }
        facts.find_wave_wide(function);
        facts.find_wave_conditions(function);
        facts.find_widened(function);
        facts
    }

    fn add_phi(&mut self, to: BlockId, result: VReg, phi: &'a Instruction, position: usize) {
        self.phi_positions.insert(result, position);
        for pair in phi.operands.chunks(2) {
            if let [Operand::Register(source), Operand::Block(from)] = pair {
                self.phi_edges.entry(*from).or_default().push(PhiEdge { to, result, source, position });
            }
        }
    }

    /// The instruction that defines a register, if there is just one.
    pub fn definition(&self, register: VReg) -> Option<&'a Instruction> {
        match self.definitions.get(&register)?[..] {
            [(_, only)] => Some(only),
            _ => None,
        }
    }

    fn definitions_of(&self, register: VReg) -> impl Iterator<Item = (usize, &'a Instruction)> + use<'a, '_> {
        self.definitions.get(&register).into_iter().flatten().copied()
    }

    /// A mask is consumed as one, so following copies and PHIs back from there finds all that hold it.
    fn find_wave_wide(&mut self, function: &'a Function) {
        let consumed = function.instructions().filter_map(|instruction| {
            let position = match instruction.intrinsic().unwrap_or(&instruction.opcode) {
                "SI_END_CF" | "SI_LOOP" | "SI_ELSE" => 0,
                "SI_IF_BREAK" => 1,
                name if name.starts_with("amdgcn.if.break") => 2,
                name if ["amdgcn.end.cf", "amdgcn.loop", "amdgcn.else"].iter().any(|stem| name.starts_with(stem)) => 1,
                _ => return None,
            };
            instruction.operands.get(position)?.as_register()?.as_virtual()
        });
        let mut pending: Vec<_> = consumed.collect();
        while let Some(register) = pending.pop() {
            if self.wave_wide.insert(register) {
                let copies = self.definitions_of(register).map(|(_, definition)| definition);
                let copies = copies.filter(|definition| definition.is_phi() || definition.opcode == "COPY");
                pending.extend(copies.flat_map(Instruction::uses).filter_map(RegOperand::as_virtual));
            }
        }
    }

    /// What a control-flow intrinsic tells its branch, perhaps negated, holds even when no lane is left.
    fn find_wave_conditions(&mut self, function: &'a Function) {
        let first_use = |instruction: &Instruction| instruction.uses().next()?.as_virtual();
        for condition in function.instructions().filter(|branch| branch.opcode == "G_BRCOND").filter_map(first_use) {
            let negated = self.definition(condition).filter(|definition| definition.opcode == "G_XOR");
            let source = negated.and_then(first_use).unwrap_or(condition);
            let intrinsic = self.definition(source).and_then(Instruction::intrinsic).unwrap_or_default();
            if ["amdgcn.if", "amdgcn.else", "amdgcn.loop"].iter().any(|stem| intrinsic.starts_with(stem)) {
                self.wave_wide.extend([condition, source]);
            }
        }
    }

    /// Before `si-wqm`, nothing marks such code but the pseudo that consumes it.
    fn find_widened(&mut self, function: &'a Function) {
        let mut pending = Vec::new();
        for instruction in function.instructions() {
            let name = instruction.intrinsic().unwrap_or(&instruction.opcode);
            let is = |stem: &str| {
                name.strip_prefix(stem).is_some_and(|rest| {
                    rest.is_empty()
                        || rest.starts_with('.') && !rest.starts_with(".vote") && !rest.starts_with(".demote")
                })
            };
            let widening = if is("STRICT_WWM") || is("amdgcn.strict.wwm") || is("amdgcn.wwm") {
                Widening::WholeWave
            } else if is("STRICT_WQM") || is("amdgcn.strict.wqm") {
                Widening::WholeQuads
            } else if is("WQM") || is("amdgcn.wqm") {
                self.has_helpers = true;
                Widening::Helpers
            } else if let Some(inactive) = inactive_value(instruction).filter(|_| self.saved_execs.is_empty()) {
                pending.extend(
                    inactive
                        .as_register()
                        .and_then(RegOperand::as_virtual)
                        .map(|register| (register, Widening::WholeWave)),
                );
                continue;
            } else {
                continue;
            };
            pending.extend(instruction.uses().filter_map(RegOperand::as_virtual).map(|register| (register, widening)));
        }
        while let Some((register, widening)) = pending.pop() {
            for (position, definition) in self.definitions_of(register).collect::<Vec<_>>() {
                let stops = inactive_value(definition).is_some()
                    || definition.is_terminator()
                    || self.wave_wide.contains(&register);
                if !stops && self.widened.get(&position).is_none_or(|&known| known < widening) {
                    self.widened.insert(position, widening);
                    pending.extend(
                        definition.uses().filter_map(RegOperand::as_virtual).map(|register| (register, widening)),
                    );
                }
            }
        }
    }
}

/// The operand that a set-inactive instruction gives to inactive lanes.
fn inactive_value(instruction: &Instruction) -> Option<&Operand> {
    let name = instruction.intrinsic().unwrap_or(&instruction.opcode);
    match &instruction.operands[..] {
        [_, _, _, inactive, _] | [.., inactive]
            if name.starts_with("V_SET_INACTIVE") || name.starts_with("amdgcn.set.inactive") =>
        {
            Some(inactive)
        }
        _ => None,
    }
}
