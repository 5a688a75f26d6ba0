//! Branches, loops and calls in generic code.

use wavecheck_isa::{AddressSpace, Type};

use super::value::{GenericValue, Number, S1, S32};
use super::writer::Writer;

const WITH_EFFECTS: &str = "G_INTRINSIC_W_SIDE_EFFECTS intrinsic";

impl Writer<'_> {
    /// Writes some steps, and gives a value from among them.
    fn body(&mut self, ty: Type, number: Number) -> GenericValue {
        self.is_nested = true;
        let made = self.arithmetic(ty, number).unwrap_or_else(|| self.operand(ty, number));
        self.is_nested = false;
        self.scope.mark_used(made)
    }

    fn branch_on(&mut self, condition: GenericValue, [taken, other]: [u32; 2]) {
        self.listing.lines.extend([format!("G_BRCOND {condition}, %bb.{taken}"), format!("G_BR %bb.{other}")]);
    }

    pub(super) fn branch(&mut self, ty: Type, number: Number) {
        let skipped = self.operand_or_constant(ty, number, 30);
        let is_divergent = self.dice.percent(40);
        let (tested, bound) = (self.argument(S32, !is_divergent), self.integer(S32, self.dice.pick(&[0, 1, 64])));
        let predicate = self.dice.pick(&["slt", "sgt", "ne"]);
        let condition = self.temporary(S1, &format!("G_ICMP intpred({predicate}), {tested}, {bound}"));
        let (head, depth) = (self.listing.block, self.scope.depth());
        let (condition, skipping) = if is_divergent { self.narrow_exec(condition) } else { (condition, None) };
        let is_inverted = !is_divergent && self.dice.percent(50);
        self.branch_on(condition, if is_inverted { [head + 2, head + 1] } else { [head + 1, head + 2] });
        let arm = self.listing.open_block();
        let value = self.body(ty, number);
        self.scope.close(depth, &self.dice);
        self.listing.open_block();
        self.define(ty, &format!("G_PHI {skipped}, %bb.{head}, {value}, %bb.{arm}"));
        self.listing.lines.extend(skipping.map(|lanes| format!("{WITH_EFFECTS}(@llvm.amdgcn.end.cf), {lanes}")));
    }

    /// Gives the condition to branch on, and the lanes that skip.
    fn narrow_exec(&mut self, condition: GenericValue) -> (GenericValue, Option<GenericValue>) {
        let (enters, skipping) = (self.fresh(S1), self.fresh(Type::scalar(self.menu.target.wave().lanes())));
        let results = format!("{}, {}", enters.definition(), skipping.definition());
        self.listing.lines.push(format!("{results} = {WITH_EFFECTS}(@llvm.amdgcn.if), {condition}"));
        (enters, Some(skipping))
    }

    pub(super) fn through_call(&mut self, number: Number) -> GenericValue {
        let (callee, value) = (self.argument(Type::pointer(AddressSpace::FLAT), true), self.operand(S32, number));
        let call = format!("$sgpr30_sgpr31 = G_SI_CALL {callee}, 0, csr_amdgpu, implicit $vgpr0, implicit-def $vgpr0");
        self.listing.lines.extend([format!("$vgpr0 = COPY {value}"), call]);
        self.define(S32, "COPY $vgpr0")
    }

    pub(super) fn repeat_while(&mut self, ty: Type, number: Number) {
        let initial = self.operand_or_constant(ty, number, 30);
        let [zero, one, limit] = [0, 1, self.dice.between(1..=3)].map(|value| self.integer(S32, value.into()));
        let (entry, header) = (self.listing.block, self.listing.open_block());
        let (count, carried, phis) = (self.fresh(S32), self.fresh(ty), [(); 2].map(|()| self.listing.reserve()));
        self.scope.add(carried);
        let again = self.body(ty, number);
        self.scope.add(again);
        let next = self.temporary(S32, &format!("G_ADD {count}, {one}"));
        let condition = self.temporary(S1, &format!("G_ICMP intpred(ult), {next}, {limit}"));
        self.branch_on(condition, [header, header + 1]);
        for (line, (phi, first, later)) in phis.into_iter().zip([(count, zero, next), (carried, initial, again)]) {
            self.listing.lines[line] =
                format!("{} = G_PHI {first}, %bb.{entry}, {later}, %bb.{header}", phi.definition());
        }
        self.listing.open_block();
    }
}
