//! The processor that code is compiled for.

use std::fmt;
use std::str::FromStr;

use super::features::Features;
use super::processors::{BufferRules, Generation, PROCESSORS, Processor, WaveSize};

/// A processor, and the size of its waves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    row: u8,
    wave: WaveSize,
}

/// The name is of a processor that is not modelled, or of none.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not a wave64 processor from gfx6 to gfx90c")]
pub struct UnsupportedTarget(String);

impl Target {
    pub const GFX900: Self = Self::named("gfx900");

    const fn at(row: usize) -> Self {
        Self { row: row as u8, wave: PROCESSORS[row].design.wave_sizes[0] }
    }

    const fn named(name: &str) -> Self {
        let mut row = 0;
        while !PROCESSORS[row].name.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
            row += 1;
        }
        Self::at(row)
    }

    fn processor(self) -> &'static Processor {
        &PROCESSORS[usize::from(self.row)]
    }

    /// Whether it has all of these.
    #[doc(hidden)]
    pub fn has(self, features: Features) -> bool {
        self.processor().design.features.contains(features)
    }

    #[doc(hidden)]
    pub fn wave(self) -> WaveSize {
        self.wave
    }

    #[doc(hidden)]
    pub fn buffer_rules(self) -> BufferRules {
        self.processor().design.buffers
    }

    pub fn generation(self) -> Generation {
        self.processor().design.generation
    }

    pub fn wave_size(self) -> usize {
        self.wave.lanes() as usize
    }

    /// Whether D16 buffer formats put each half in a register of its own.
    pub fn has_unpacked_d16(self) -> bool {
        self.has(Features::UNPACKED_D16)
    }

    /// Whether the mixed-precision instructions are `V_FMA_MIX*` rather than `V_MAD_MIX*`.
    pub fn has_fma_mix(self) -> bool {
        self.has(Features::FMA_MIX)
    }

    /// Whether there are dot products, `V_FMAC_F32` and `V_XNOR_B32`.
    pub fn has_dot_products(self) -> bool {
        self.has(Features::DOT_PRODUCTS)
    }

    pub fn has_agprs(self) -> bool {
        self.has(Features::AGPRS)
    }

    /// Whether there are packed f32 operations, 64-bit DPP, aligned VGPR tuples and packed work-item ids.
    pub fn is_gfx90a(self) -> bool {
        self.has(Features::GFX90A_OPCODES)
    }
}

/// The processor that llc compiles for when none is named.
impl Default for Target {
    fn default() -> Self {
        Self::named("gfx600")
    }
}

impl FromStr for Target {
    type Err = UnsupportedTarget;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let row = PROCESSORS.iter().position(|known| known.name == name || known.aliases.contains(&name));
        row.map(Self::at).ok_or_else(|| UnsupportedTarget(name.to_owned()))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.processor().name)
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} ({:?})", self.wave)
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
        assert_eq!("gfx900".parse(), Ok(Target::GFX900));
    }

    #[test]
    fn a_processor_can_lose_a_feature() {
        let has_it = |name: &str| name.parse::<Target>().unwrap().has(Features::LEGACY_EXP_AND_LOG);
        assert_eq!(["gfx600", "gfx700", "gfx908", "gfx90a"].map(has_it), [false, true, true, false]);
    }

    #[test]
    fn later_processors_are_refused() {
        for name in ["gfx1010", "gfx940", "gfx950", "cypress", "gfx"] {
            assert!(name.parse::<Target>().is_err(), "{name}");
        }
    }
}
