//! The hazards of gfx10 and later. The hardware keeps instructions apart, but for a few pairs, which need a certain
//! kind of instruction between them. The rules restate LLVM's.

use super::issued::{Code, Issued, Spacing};
use super::lapse::{Erratum, Lapse, Shortfall};
use crate::opcode::Issue::{self, Scalar, ScalarMemory, Vector, VectorMemory};
use crate::opcode::{Counter, VectorKind, Wait};
use crate::register::{PhysReg, RegFile};
use crate::target::{Features, Target};

const AFFECTED: [(Erratum, Features); 6] = [
    (Erratum::VectorMemorySource, Features::GFX1010_ERRATA),
    (Erratum::ScalarMemorySource, Features::GFX1010_ERRATA),
    (Erratum::ExecSource, Features::GFX1010_ERRATA),
    (Erratum::PermlaneAfterCompare, Features::GFX1010_ERRATA),
    (Erratum::TranscendentalResult, Features::TRANSCENDENTAL_ERRATUM),
    (Erratum::MatrixResult, Features::GFX11_OPCODES),
];

/// The distance that every pair needs. A remedy gives it at once.
const SAFE: u32 = 6;

/// The fields of `S_WAITCNT_DEPCTR`.
const SCALAR_RESULTS: i64 = 1;
const MEMORY_SOURCES: i64 = 7 << 2;
const VECTOR_RESULTS: i64 = 15 << 12;
const LGKMCNT: i64 = 63 << 8;

pub(super) fn find(code: &Code<'_>, target: Target) -> Vec<Lapse> {
    AFFECTED.iter().filter(|row| target.has(row.1)).flat_map(|row| code.too_close(&row.0)).collect()
}

impl Spacing for Erratum {
    fn most(&self) -> u32 {
        SAFE
    }

    fn concerns(&self, then: &Issued<'_>) -> bool {
        match (self, then.issue) {
            (Self::VectorMemorySource, Scalar(_) | ScalarMemory) => !then.instruction.defs.is_empty(),
            (Self::ScalarMemorySource, Vector(_)) => writes_scalar(then),
            (Self::ExecSource, Vector(_)) => then.writes_any([PhysReg::EXEC]),
            (Self::PermlaneAfterCompare, Vector(VectorKind::Permute))
            | (Self::TranscendentalResult, Vector(_))
            | (Self::MatrixResult, Vector(VectorKind::WaveMatrix)) => true,
            _ => false,
        }
    }

    fn needed(&self, first: &Issued<'_>, then: &Issued<'_>) -> u32 {
        let is_read = |register: PhysReg| first.reads.iter().any(|read| read.overlaps(register));
        let strikes = match (self, first.issue) {
            (Self::VectorMemorySource, VectorMemory(_) | Issue::Lds) => {
                let results = then.instruction.defs.iter().filter_map(|result| result.as_physical());
                results.filter(|result| result.file() == RegFile::Sgpr || result.overlaps(PhysReg::EXEC)).any(is_read)
            }
            (Self::ScalarMemorySource, ScalarMemory) => {
                then.writes.iter().copied().filter(|result| result.file() == RegFile::Sgpr).any(is_read)
            }
            (Self::ExecSource, Scalar(_)) => is_read(PhysReg::EXEC),
            (Self::PermlaneAfterCompare, Vector(_)) => first.writes_any([PhysReg::EXEC]),
            (Self::TranscendentalResult, Vector(VectorKind::Transcendental)) => {
                let is_other_half = |a: PhysReg, b: PhysReg| a != b && a.extent().bits() + b.extent().bits() == 32;
                let is_result = |source: &PhysReg| {
                    first.writes.iter().any(|&result| result.overlaps(*source) && !is_other_half(result, *source))
                };
                then.reads.iter().filter(|source| source.file().is_vector()).any(is_result)
            }
            (Self::MatrixResult, Vector(VectorKind::WaveMatrix)) => first.writes_any(then.factors()),
            _ => false,
        };
        SAFE * u32::from(strikes)
    }

    fn given_by(&self, between: &Issued<'_>) -> u32 {
        let waits_for = |field: i64| between.immediate().is_none_or(|counts| counts & field == 0);
        let is_remedy = match (self, between.issue) {
            (Self::TranscendentalResult, Vector(VectorKind::Transcendental)) => return SAFE / 2,
            (Self::TranscendentalResult, Vector(_)) => return 1,
            (Self::TranscendentalResult, Issue::AluWait) => waits_for(VECTOR_RESULTS),
            (Self::TranscendentalResult, VectorMemory(_) | Issue::Lds | Issue::Export | Issue::Cache(_)) => true,
            (Self::VectorMemorySource, Issue::AluWait) => waits_for(MEMORY_SOURCES),
            (Self::VectorMemorySource, Issue::Wait(Wait::Packed)) => waits_for(!0),
            (Self::ScalarMemorySource, Issue::Wait(Wait::Packed)) => waits_for(LGKMCNT),
            (Self::ScalarMemorySource, Issue::Wait(Wait::One(Counter::Lds))) => waits_for(!0),
            (Self::ScalarMemorySource, Scalar(_)) => !between.writes.is_empty() || !between.reads.is_empty(),
            (Self::ExecSource, Issue::AluWait) => waits_for(SCALAR_RESULTS),
            (Self::ExecSource, Vector(_)) => writes_scalar(between),
            (Self::PermlaneAfterCompare, Vector(_)) => !between.writes.is_empty(),
            (Self::VectorMemorySource | Self::MatrixResult, Vector(_)) | (_, Issue::Other) => true,
            _ => false,
        };
        SAFE * u32::from(is_remedy)
    }

    fn shortfall(&self, _: u32, _: u32) -> Shortfall {
        Shortfall::Erratum(*self)
    }
}

fn writes_scalar(issued: &Issued<'_>) -> bool {
    issued.writes.iter().any(|result| !result.file().is_vector())
}
