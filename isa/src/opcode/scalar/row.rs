//! A row of the scalar table.

use SccResult::{Computed, NonZero, Unchanged};

use crate::opcode::rows::Sign;
use crate::target::Features as F;

/// What an operation leaves in SCC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SccResult {
    Unchanged,
    /// Whether the result is not zero.
    NonZero,
    /// A carry, an overflow or the outcome of a comparison.
    Computed,
}

/// The operation combines its source with EXEC, and writes EXEC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExecEffect {
    /// The result is the old EXEC.
    Saves,
    /// The result is the new one.
    Writes,
}

/// Widths are in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScalarRow {
    /// `None` for a comparison.
    pub result: Option<u32>,
    pub sources: &'static [u32],
    /// The last source is always an immediate, which is extended like this.
    pub immediate: Option<Sign>,
    /// The source that is tied to the result.
    pub tied: Option<usize>,
    pub scc: SccResult,
    pub reads_scc: bool,
    /// LLVM says that it writes SCC, though it does not.
    pub declares_scc: bool,
    /// Where SCC is clear, the result keeps its old value.
    pub conditional: bool,
    pub exec: Option<ExecEffect>,
    /// No vector instruction does the same, so even before `si-fix-sgpr-copies` its operand may not differ between lanes.
    pub is_scalar_only: bool,
    /// It computes with floats.
    pub is_float: bool,
    /// The source that is a literal in the instruction itself.
    pub literal_source: Option<usize>,
    pub(in crate::opcode) reads_mode: bool,
    /// It also comes as a terminator, which keeps spills on the right side of a change to EXEC.
    pub(in crate::opcode) has_terminator: bool,
    pub(in crate::opcode) requires: F,
}

pub(super) const fn row(result: u32, sources: &'static [u32], scc: SccResult) -> ScalarRow {
    ScalarRow {
        result: Some(result),
        sources,
        immediate: None,
        tied: None,
        scc,
        reads_scc: false,
        declares_scc: false,
        conditional: false,
        exec: None,
        is_scalar_only: false,
        is_float: false,
        literal_source: None,
        reads_mode: false,
        has_terminator: false,
        requires: F::empty(),
    }
}

pub(super) const fn compare(sources: &'static [u32]) -> ScalarRow {
    ScalarRow { result: None, ..row(1, sources, Computed) }
}

pub(super) const fn on_exec(result: u32, sources: &'static [u32], effect: ExecEffect) -> ScalarRow {
    ScalarRow { exec: Some(effect), ..row(result, sources, NonZero) }
}

pub(super) const fn float(result: u32, sources: &'static [u32]) -> ScalarRow {
    row(result, sources, Unchanged).on_floats()
}

impl ScalarRow {
    pub(super) const fn on_floats(self) -> Self {
        Self { is_float: true, reads_mode: true, ..self.needs(F::SCALAR_FLOATS) }
    }

    pub(super) const fn ignores_mode(self) -> Self {
        Self { reads_mode: false, ..self }
    }

    pub(super) const fn literal_at(self, source: usize) -> Self {
        Self { literal_source: Some(source), ..self }
    }

    pub(super) const fn needs(self, requires: F) -> Self {
        Self { requires, ..self }
    }

    pub(super) const fn immediate(self, sign: Sign) -> Self {
        Self { immediate: Some(sign), ..self }
    }

    pub(super) const fn tied(self, source: usize) -> Self {
        Self { tied: Some(source), ..self }
    }

    pub(super) const fn reads_scc(self) -> Self {
        Self { reads_scc: true, ..self }
    }

    pub(super) const fn declares_scc(self) -> Self {
        Self { declares_scc: true, ..self }
    }

    pub(super) const fn conditional(self) -> Self {
        Self { conditional: true, ..self.reads_scc() }
    }

    pub(super) const fn scalar_only(self) -> Self {
        Self { is_scalar_only: true, ..self }
    }

    pub(super) const fn terminator(self) -> Self {
        Self { has_terminator: true, ..self }
    }
}
