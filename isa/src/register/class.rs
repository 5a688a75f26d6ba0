//! Where a virtual register may go: its bank or its class.

use crate::target::WaveSize;

/// GlobalISel's register banks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Bank {
    Sgpr,
    Vgpr,
    Agpr,
    /// Booleans with one bit for each lane.
    Vcc,
}

impl Bank {
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Sgpr, Self::Vgpr, Self::Agpr, Self::Vcc].into_iter().find(|bank| bank.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Sgpr => "sgpr",
            Self::Vgpr => "vgpr",
            Self::Agpr => "agpr",
            Self::Vcc => "vcc",
        }
    }
}

/// A register class. Its width and file follow from its name, so new classes need no table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RegClass {
    name: Box<str>,
    bits: u32,
    vector: bool,
}

impl RegClass {
    pub fn from_name(name: &str) -> Option<Self> {
        let mut parts = name.split('_').skip_while(|part| matches!(*part, "gfx" | "ccr" | "pseudo"));
        let vector = match parts.next()? {
            "vgpr" | "vreg" | "agpr" | "areg" | "av" | "vs" | "vregorlds" => true,
            "sgpr" | "sreg" | "ttmp" | "m0" | "scc" | "sregorlds" | "lds" => false,
            _ => return None,
        };
        let bits = match parts.next()? {
            "class" | "direct" => 32,
            "lo16" | "hi16" => 16,
            "1" if !vector => 64,
            digits => digits.parse().ok().filter(|&bits| (1..=1024).contains(&bits))?,
        };
        Some(Self { name: name.into(), bits, vector })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The width, which is 1 only for `vreg_1`.
    pub fn bits(&self) -> u32 {
        self.bits
    }

    /// Likewise, given that `sreg_1` is as wide as the wave.
    #[doc(hidden)]
    pub fn bits_in(&self, wave: WaveSize) -> u32 {
        if self.name.split('_').take(2).eq(["sreg", "1"]) { wave.lanes() } else { self.bits }
    }

    pub fn is_vector(&self) -> bool {
        self.vector
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn class_names_give_width_and_file() {
        for (name, bits, vector) in [
            ("vreg_96_align2", 96, true),
            ("sreg_1_xexec", 64, false),
            ("gfx_ccr_sgpr_64", 64, false),
            ("vreg_1", 1, true),
        ] {
            let class = RegClass::from_name(name).unwrap();
            assert_eq!((class.bits(), class.is_vector()), (bits, vector), "{name}");
        }
    }
}
