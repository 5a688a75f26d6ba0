//! Which registers, and how much of the stack, a version of a function must leave alone.

use std::collections::BTreeSet;

use wavecheck_isa::decode::KeptRegisters;
use wavecheck_isa::ir::{CallingConvention, Saves};
use wavecheck_isa::mir::{Function, RegOperand};
use wavecheck_isa::{Dialect, PhysReg, RegFile, Unit};

use super::environment::Environment;
use super::frame::{FRAME_POINTERS, is_allocated, stack_entries};
use crate::machine::promise::Promise;

impl Environment<'_> {
    /// Whether `prologepilog` has run on it.
    pub(crate) fn has_final_frame(&self, version: &Function) -> bool {
        self.trusts_frame_claims && version.claims_final_frame()
    }

    /// The registers to compare with their first values at a return.
    ///
    /// Before `prologepilog` nothing is owed but EXEC. What that pass will not mend is compared all the same, so that
    /// the pass is not blamed for it.
    pub(crate) fn kept_registers(&self, version: &Function) -> Vec<(Unit, Promise)> {
        // The latest version keeps the fewest.
        let of_c = KeptRegisters::C(self.context.dialect.unwrap_or(Dialect::LLVM_22));
        let saved = match self.signature().map_or(Saves::C, |signature| signature.saves) {
            _ if self.convention != CallingConvention::Callable => return Vec::new(),
            Saves::Nothing => return Vec::new(),
            Saves::C => of_c,
            Saves::Graphics => KeptRegisters::Graphics,
            Saves::LeftToCallers => KeptRegisters::Listed(BTreeSet::new()),
        };
        let exec = PhysReg::EXEC.mask_part(self.target().wave()).units().map(|unit| (unit, Promise::Exec));
        let is_final = self.has_final_frame(version);
        let results = version.instructions().flat_map(|one| one.registers()).filter(|operand| operand.is_def());
        let written: BTreeSet<_> = match is_final || self.has_final_version && is_allocated(version) {
            true => results.filter_map(RegOperand::as_physical).flat_map(PhysReg::units).collect(),
            false => BTreeSet::new(),
        };
        let promise = |unit: Unit| match unit.file() {
            _ if unit == self.stack_pointer.first() => {
                Some(Promise::StackPointer).filter(|_| is_final || !self.has_calls)
            }
            // `prologepilog` saves these. An earlier pass saves the other SGPRs.
            RegFile::Sgpr if !is_final && FRAME_POINTERS.contains(&unit) => None,
            RegFile::Vgpr | RegFile::Agpr if !is_final => None,
            _ if saved.contains(unit) && !self.exit_units.contains(&unit) => Some(Promise::CalleeSaved(unit)),
            RegFile::Vgpr | RegFile::Agpr => Some(Promise::InactiveLanes(unit)),
            _ => None,
        };
        exec.chain(written.into_iter().filter_map(|unit| Some((unit, promise(unit)?)))).collect()
    }

    /// The private address that a version's stores must stay below, and whether it has promised that yet.
    pub(crate) fn frame_end(&self, version: &Function) -> Option<(u32, bool)> {
        let objects = stack_entries(version);
        if self.has_calls || objects.iter().any(|object| object.text("type") == Some("variable-sized")) {
            return None;
        }
        let stated =
            version.header.get("frameInfo").and_then(|info| info.integer("stackSize")).filter(|&size| size > 0);
        let is_laid_out = stated.is_some() || self.has_final_frame(version);
        let ends = version.frame_objects().map(|object| object.offset.saturating_add_unsigned(object.size));
        let size = if is_laid_out { stated.or(ends.max()).unwrap_or(0) } else { self.frame.size.into() };
        // The frame pointer is rounded up to the greatest alignment, if the stack has less.
        let padding = version.frame_objects().map(|object| object.align).max().filter(|&align| align > 4);
        let end = u64::from(self.frame_base()).saturating_add_signed(size).saturating_add(padding.unwrap_or(0));
        Some((u32::try_from(end).ok()?.max(self.frame_base() + self.frame.argument_bytes), is_laid_out))
    }
}
