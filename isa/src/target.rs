//! Processors, and versions of LLVM.

use std::fmt;
use std::str::FromStr;

/// A generation of the GCN architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Generation {
    Gfx6,
    Gfx7,
    Gfx8,
    Gfx9,
}

/// A wave64 processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The hexadecimal number after `gfx`.
    number: u16,
}

/// The name is of a processor that is not modelled, or of none.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not a wave64 processor from gfx6 to gfx90c")]
pub struct UnsupportedTarget(String);

const PROCESSORS: &[(u16, &[&str])] = &[
    (0x600, &["tahiti", "generic", ""]),
    (0x601, &["pitcairn", "verde"]),
    (0x602, &["hainan", "oland"]),
    (0x700, &["kaveri", "generic-hsa"]),
    (0x701, &["hawaii"]),
    (0x702, &[]),
    (0x703, &["kabini", "mullins"]),
    (0x704, &["bonaire"]),
    (0x705, &[]),
    (0x801, &["carrizo"]),
    (0x802, &["iceland", "tonga"]),
    (0x803, &["fiji", "polaris10", "polaris11"]),
    (0x805, &["tongapro"]),
    (0x810, &["stoney"]),
    (0x900, &["gfx9-generic"]),
    (0x902, &[]),
    (0x904, &[]),
    (0x906, &[]),
    (0x908, &[]),
    (0x909, &[]),
    (0x90a, &[]),
    (0x90c, &[]),
];

impl Target {
    pub const GFX900: Self = Self { number: 0x900 };

    pub fn generation(self) -> Generation {
        match self.number >> 8 {
            6 => Generation::Gfx6,
            7 => Generation::Gfx7,
            8 => Generation::Gfx8,
            _ => Generation::Gfx9,
        }
    }

    pub fn wave_size(self) -> usize {
        64
    }

    /// Whether D16 buffer formats put each half in a register of its own.
    pub fn has_unpacked_d16(self) -> bool {
        self.generation() == Generation::Gfx8 && self.number != 0x810
    }

    /// Whether the mixed-precision instructions are `V_FMA_MIX*` rather than `V_MAD_MIX*`.
    pub fn has_fma_mix(self) -> bool {
        self.number == 0x904 || self.has_dot_products()
    }

    /// Whether there are dot products, `V_FMAC_F32` and `V_XNOR_B32`.
    pub fn has_dot_products(self) -> bool {
        self.number == 0x906 || self.has_agprs()
    }

    pub fn has_agprs(self) -> bool {
        matches!(self.number, 0x908 | 0x90a)
    }

    /// Whether there are packed f32 operations, 64-bit DPP, aligned VGPR tuples and packed work-item ids.
    pub fn is_gfx90a(self) -> bool {
        self.number == 0x90a
    }
}

/// The processor that llc compiles for when none is named.
impl Default for Target {
    fn default() -> Self {
        Self { number: 0x600 }
    }
}

impl FromStr for Target {
    type Err = UnsupportedTarget;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let number = name.strip_prefix("gfx").and_then(|digits| u16::from_str_radix(digits, 16).ok());
        PROCESSORS
            .iter()
            .find(|(known, aliases)| number == Some(*known) || aliases.contains(&name))
            .map(|&(number, _)| Self { number })
            .ok_or_else(|| UnsupportedTarget(name.to_owned()))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "gfx{:x}", self.number)
    }
}

/// The major version of LLVM whose operand layouts a file uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dialect(pub u32);

impl Dialect {
    pub const LLVM_15: Self = Self(15);
    pub const LLVM_19: Self = Self(19);
    pub const LLVM_22: Self = Self(22);
    pub const ALL: [Self; 3] = [Self::LLVM_15, Self::LLVM_19, Self::LLVM_22];

    /// The source modifier bit that sign-extends an SDWA operand.
    pub fn sdwa_sign_extend(self) -> i64 {
        if self.0 >= 21 { 16 } else { 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_numbers_are_the_same_processor() {
        assert_eq!("fiji".parse::<Target>(), "gfx803".parse());
        assert_eq!("hawaii".parse::<Target>().unwrap().generation(), Generation::Gfx7);
        assert_eq!("gfx90a".parse::<Target>().unwrap().to_string(), "gfx90a");
    }

    #[test]
    fn later_processors_are_refused() {
        for name in ["gfx1010", "gfx940", "gfx950", "cypress", "gfx"] {
            assert!(name.parse::<Target>().is_err(), "{name}");
        }
    }
}
