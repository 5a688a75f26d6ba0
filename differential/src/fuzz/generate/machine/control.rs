//! Structured branches and loops, uniform or divergent.

use super::value::{Class, I32, MachineValue};
use super::writer::{Condition, Writer};
use crate::masks::Masks;

const CHANGES_EXEC: &str = "implicit-def $exec, implicit-def $scc, implicit $exec";

impl Writer<'_> {
    fn open_block(&mut self) -> u32 {
        (self.has_scc, self.has_vcc) = (false, false);
        self.listing.open_block()
    }

    fn body(&mut self) {
        self.nesting += 1;
        (0..self.dice.between(1..=2)).for_each(|_| self.step());
        self.nesting -= 1;
    }

    /// A register that the body of a branch or loop does not overwrite.
    fn protected(&mut self, class: Class) -> MachineValue {
        if self.is_allocated() { self.argument(class) } else { self.fresh(class) }
    }

    /// Writes a body that some lanes or all of them skip.
    pub(super) fn branch(&mut self, condition: Condition) {
        let is_divergent = condition == Condition::Divergent;
        // Work that only the body may need.
        if self.dice.percent(50) {
            self.arithmetic(None);
        }
        let saved = self.protected(self.mask());
        // The operands before and after the target of the branch that skips.
        let (opening, closing) = if is_divergent { self.narrow_exec(saved) } else { self.uniform_condition() };
        let (skip, head) = (self.listing.reserve(), self.listing.block);
        if !self.is_allocated() {
            self.emit(format!("S_BRANCH %bb.{}", head + 1));
        }
        let (depth, written) = (self.scope.depth(), self.written.len());
        self.open_block();
        self.body();
        let (tail, join) = (self.listing.block, self.open_block());
        self.listing.lines[skip] = format!("{opening} %bb.{join}{closing}");
        self.written.truncate(written);

        if !self.is_allocated() {
            let inner = self.scope.close(depth, &self.dice);
            let mergeable = |value: &MachineValue| {
                value.class.file().is_vector() || !is_divergent && !matches!(value.class, Class::Mask(_))
            };
            let pairs: Vec<_> =
                inner.into_iter().filter(mergeable).map(|value| (self.outer(value.class), value)).collect();
            for (skipped, value) in pairs {
                self.define(value.class, &format!("PHI {skipped}, %bb.{head}, {value}, %bb.{tail}"));
            }
        }
        if is_divergent {
            self.restore_exec(saved);
        }
    }

    /// A value from before the branch, found without writing an instruction.
    fn outer(&mut self, class: Class) -> MachineValue {
        self.scope.choose(&self.dice, |value| value.class == class).unwrap_or_else(|| self.argument(class))
    }

    fn uniform_condition(&mut self) -> (String, String) {
        if self.dice.percent(30) {
            self.ensure_scc();
            return (format!("S_CBRANCH_SCC{}", self.dice.below(2)), ", implicit $scc".into());
        }
        let known = self.dice.percent(50).then(|| self.constant(self.mask(), I32)).flatten();
        let mask = known.map(|mask| self.scope.mark_used(mask)).unwrap_or_else(|| self.operand(self.mask(), I32));
        let Masks { bits, exec, vcc, .. } = self.masks();
        let operation = self.dice.pick(&["AND", "ANDN2"]);
        self.emit(format!("{vcc} = S_{operation}_B{bits} {exec}, {mask}, implicit-def $scc"));
        if self.dice.percent(20) {
            self.scalar_select(Class::S32);
        }
        (format!("S_CBRANCH_{}", self.dice.pick(&["VCCZ", "VCCNZ"])), ", implicit $vcc".into())
    }

    fn narrow_exec(&mut self, saved: MachineValue) -> (String, String) {
        let mask = self.operand(self.mask(), I32);
        if !self.is_allocated() {
            return (format!("{} = SI_IF {mask},", self.definition(saved)), format!(", {CHANGES_EXEC}"));
        }
        let Masks { bits, exec, .. } = self.masks();
        self.emit(format!("{saved} = COPY {exec}"));
        let narrowed = self.protected(self.mask());
        let operands = if self.dice.percent(50) { format!("{saved}, {mask}") } else { format!("{mask}, {saved}") };
        let operation = self.dice.pick(&["AND", "AND", "ANDN2", "OR", "XOR"]);
        self.emit(format!("{narrowed} = S_{operation}_B{bits} {operands}, implicit-def $scc"));
        if self.dice.percent(20) {
            self.any_scalar();
        }
        self.emit(format!("{exec} = S_MOV_B{bits}_term killed {narrowed}"));
        ("S_CBRANCH_EXECZ".into(), ", implicit $exec".into())
    }

    fn restore_exec(&mut self, saved: MachineValue) {
        let Masks { bits, exec, .. } = self.masks();
        self.emit(match self.is_allocated() {
            true => format!("{exec} = S_MOV_B{bits} {saved}"),
            false => format!("SI_END_CF {saved}, {CHANGES_EXEC}"),
        });
        self.has_scc = false;
    }

    /// Writes a loop that runs a few times, and carries a value around.
    pub(super) fn repeat_while(&mut self) {
        if self.is_allocated() { self.allocated_loop() } else { self.ssa_loop() }
    }

    fn allocated_loop(&mut self) {
        let counter = self.protected(Class::S32);
        self.emit(format!("{counter} = S_MOV_B32 {}", self.dice.between(1..=3)));
        let header = self.open_block();
        self.body();
        self.emit(format!("{counter} = S_ADD_I32 {counter}, -1, implicit-def $scc"));
        self.emit(format!("S_CMP_LG_U32 {counter}, 0, implicit-def $scc"));
        self.emit(format!("S_CBRANCH_SCC1 %bb.{header}, implicit $scc"));
        self.open_block();
    }

    fn ssa_loop(&mut self) {
        let is_divergent = self.dice.percent(60);
        let (initial, zero) = (self.whole(Class::V32), self.temporary(Class::S32, "S_MOV_B32 0"));
        let per_lane = is_divergent.then(|| {
            let lanes = self.existing(Class::V32);
            let limit = self.temporary(Class::V32, &format!("V_AND_B32_e32 3, {lanes}, implicit $exec"));
            (limit, self.temporary(self.mask(), &format!("S_MOV_B{} 0", self.masks().bits)))
        });
        let (entry, header) = (self.listing.block, self.open_block());
        let phis = [(); 3].map(|()| self.listing.reserve());
        let [count, carried, left, leaving] =
            [Class::S32, Class::V32, self.mask(), self.mask()].map(|class| self.fresh(class));
        self.scope.add(carried);
        let next = self.temporary(Class::S32, &format!("S_ADD_I32 {count}, 1, implicit-def $scc"));
        self.body();
        let again = self.outer(Class::V32);

        let latch = self.listing.block;
        let mut incoming = vec![(count, zero, next), (carried, initial, again)];
        if let Some((limit, nobody)) = per_lane {
            let done = self.fresh(self.mask());
            self.emit(format!("{} = V_CMP_GT_U32_e64 {next}, {limit}, implicit $exec", self.definition(done)));
            self.emit(format!("{} = SI_IF_BREAK {done}, {left}, implicit-def $scc", self.definition(leaving)));
            self.emit(format!("SI_LOOP {leaving}, %bb.{header}, {CHANGES_EXEC}"));
            incoming.push((left, nobody, leaving));
        } else {
            self.emit(format!("S_CMP_LT_U32 {next}, {}, implicit-def $scc", self.dice.between(1..=3)));
            self.emit(format!("S_CBRANCH_SCC1 %bb.{header}, implicit $scc"));
        }
        self.emit(format!("S_BRANCH %bb.{}", latch + 1));
        for (line, (phi, first, later)) in phis.into_iter().zip(incoming) {
            self.listing.lines[line] =
                format!("{} = PHI {first}, %bb.{entry}, {later}, %bb.{latch}", self.definition(phi));
        }
        self.open_block();
        if is_divergent {
            self.restore_exec(leaving);
        }
        if self.dice.percent(60) {
            self.arithmetic(None);
        }
    }
}
