//! The registers that a callee gives back as it found them.

use std::collections::BTreeSet;

use crate::dialect::Dialect;
use crate::mir::{Instruction, Operand};
use crate::register::{PhysReg, RegFile, Unit};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KeptRegisters {
    /// Those of the C convention in this version of LLVM.
    C(Dialect),
    /// Those of `amdgpu_gfx`.
    Graphics,
    Listed(BTreeSet<Unit>),
}

impl KeptRegisters {
    /// What a call's mask promises. `None` for a mask that is not known.
    pub fn of_call(call: &Instruction, dialect: Option<Dialect>) -> Option<Self> {
        let mut texts = call.operands.iter().filter_map(|operand| match operand {
            Operand::Other(text) => Some(text.as_str()),
            _ => None,
        });
        match texts.next()? {
            // The earliest version keeps the most.
            "csr_amdgpu" | "csr_amdgpu_gfx90ainsts" => Some(Self::C(dialect.unwrap_or(Dialect::LLVM_15))),
            "csr_amdgpu_si_gfx" | "csr_amdgpu_si_gfx_gfx90ainsts" => Some(Self::Graphics),
            other => {
                let names = other.strip_prefix("CustomRegMask(")?.strip_suffix(')')?.split(',');
                let registers = names.filter_map(|name| PhysReg::from_name(name.trim().strip_prefix('$')?));
                Some(Self::Listed(registers.flat_map(PhysReg::units).collect()))
            }
        }
    }

    pub fn contains(&self, unit: Unit) -> bool {
        let index = unit.index();
        match (self, unit.file()) {
            (Self::Listed(units), _) => units.contains(&unit),
            (_, RegFile::Vgpr) => index >= 40 && index % 16 >= 8,
            (_, RegFile::Agpr) => index >= 32,
            (Self::C(Dialect(..=20)), RegFile::Sgpr) => index >= 30,
            (Self::C(_), RegFile::Sgpr) => matches!(index, 30..40 | 48..56 | 64..72 | 80..88 | 96..),
            (Self::Graphics, RegFile::Sgpr) => matches!(index, 4..34 | 64..),
            (_, RegFile::Ttmp | RegFile::Special) => false,
        }
    }
}
