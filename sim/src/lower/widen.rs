//! Running code on more lanes than EXEC, before `si-wqm` has made that explicit.

use wavecheck_isa::mir::Instruction;

use super::{Lowered, Lowerer};
use crate::emit::Value;
use crate::machine::start::Preset;
use crate::rows::whole_quads;

/// Which lanes run an instruction that a later one asks to have run on more than EXEC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Widening {
    /// The lanes of its quads that were inactive on entry. A lane that branched away or was killed stays off.
    Helpers,
    WholeQuads,
    WholeWave,
}

impl<'a> Lowerer<'a> {
    pub(super) fn entry_exec(&mut self) -> Value<'a> {
        let [low, high] = [false, true].map(|high| self.preload(Preset::Exec { high }, true));
        low.concat(high)
    }

    pub(super) fn widen(&mut self, lanes: Value<'a>, widening: Widening) -> Value<'a> {
        match widening {
            Widening::Helpers => lanes | whole_quads(lanes) & !self.entry_exec(),
            Widening::WholeQuads => whole_quads(lanes),
            Widening::WholeWave => self.b.signed(64, -1),
        }
    }

    /// The lanes that run the instruction at this position, if they are more than EXEC.
    pub(super) fn widened_lanes(&mut self, position: usize) -> Option<Value<'a>> {
        let (widening, exec) = (*self.scope.facts.widened.get(&position)?, self.exec());
        Some(self.widen(exec, widening))
    }

    /// What a shuffle reads from a helper lane is known only where it must run with helpers, and those cannot have gone
    /// their own way at a branch or a kill.
    pub(super) fn doubt_helpers(&mut self, instruction: &Instruction, position: usize) -> Lowered {
        let is_known = match self.scope.facts.widened.get(&position) {
            None => !self.scope.facts.has_helpers,
            Some(Widening::Helpers) => self.killed.is_none() && self.scope.function.blocks.len() == 1,
            Some(Widening::WholeQuads | Widening::WholeWave) => true,
        };
        if is_known || !is_shuffle(instruction) {
            return Ok(());
        }
        self.b.commit();
        let entry = self.entry_exec();
        let any_helper = !whole_quads(entry).equals(entry);
        instruction.defs.iter().try_for_each(|result| {
            let value = self.read(result)?;
            self.write(result, value.unspecified_if(any_helper))
        })
    }
}

fn is_shuffle(instruction: &Instruction) -> bool {
    let name = instruction.intrinsic().unwrap_or(&instruction.opcode).to_lowercase();
    ["dpp", "swizzle", "permute"].iter().any(|kind| name.contains(kind))
}
