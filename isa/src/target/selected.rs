//! The processor that code is compiled for.

use std::fmt;
use std::str::FromStr;

use super::features::Features;
use super::processors::{BufferRules, Generation, PROCESSORS, Processor, SumRules, WaveSize};
use super::spelling::{UnsupportedTarget, split_target_id, stated_in};

/// A processor, and the size of its waves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    row: u8,
    wave: WaveSize,
}

impl Target {
    pub const GFX900: Self = Self::named("gfx900");

    const fn at(row: usize) -> Self {
        Self { row: row as u8, wave: PROCESSORS[row].design.wave_sizes[0] }
    }

    /// A constant cannot compare strings with `==`.
    const fn named(name: &str) -> Self {
        let (mut row, mut wanted, mut known) = (0, name.as_bytes(), PROCESSORS[0].name.as_bytes());
        loop {
            match (wanted, known) {
                ([], []) => return Self::at(row),
                ([first, rest @ ..], [other, others @ ..]) if *first == *other => (wanted, known) = (rest, others),
                _ => (row, wanted, known) = (row + 1, name.as_bytes(), PROCESSORS[row + 1].name.as_bytes()),
            }
        }
    }

    fn processor(self) -> &'static Processor {
        &PROCESSORS[usize::from(self.row)]
    }

    /// Whether it has all of these.
    #[doc(hidden)]
    pub fn has(self, features: Features) -> bool {
        self.features().contains(features)
    }

    fn features(self) -> Features {
        let of_wave = match self.wave {
            WaveSize::Wave32 => Features::WAVE32,
            WaveSize::Wave64 => Features::WAVE64,
        };
        self.processor().design.features | of_wave
    }

    /// Whether code that needs these is run on it, even if it lacks some.
    #[doc(hidden)]
    pub fn tolerates(self, features: Features) -> bool {
        (self.features() | self.processor().design.tolerated).contains(features)
    }

    /// The same processor in each size of wave that it has, starting with the default.
    pub fn in_each_wave_size(self) -> impl Iterator<Item = Self> {
        self.processor().design.wave_sizes.iter().map(move |&wave| Self { wave, ..self })
    }

    /// The processor with the size of wave that a list such as `+xnack,+wavefrontsize64` asks for, if it names one.
    pub fn with_features(self, list: &str) -> Result<Self, UnsupportedTarget> {
        // llc gives these to any processor, and they change the state that a function starts in.
        let entry_features =
            [("architected-sgprs", Features::IDS_IN_TTMP), ("architected-flat-scratch", Features::ARCHITECTED_SCRATCH)];
        let is_borrowed =
            |&(name, feature): &(&str, Features)| stated_in(list, name) == Some(true) && !self.has(feature);
        if let Some((name, _)) = entry_features.into_iter().find(is_borrowed) {
            return Err(UnsupportedTarget::borrowing(self.processor().name, name));
        }
        let is_on = |wave: &WaveSize| stated_in(list, &format!("wavefrontsize{}", wave.lanes())) == Some(true);
        match [WaveSize::Wave64, WaveSize::Wave32].into_iter().find(is_on) {
            Some(wave) if self.processor().design.wave_sizes.contains(&wave) => Ok(Self { wave, ..self }),
            Some(wave) => Err(UnsupportedTarget::wave(self.processor().name, wave)),
            None => Ok(self),
        }
    }

    /// The feature that llc needs for this size of wave, unless it is the default.
    pub fn wave_feature(self) -> Option<String> {
        (self.in_each_wave_size().next() != Some(self)).then(|| format!("+wavefrontsize{}", self.wave.lanes()))
    }

    #[doc(hidden)]
    pub fn sum_rules(self) -> SumRules {
        self.processor().design.sums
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

    /// Whether there are dot products, and with them `V_FMAC_F32` and `V_XNOR_B32`.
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

/// Takes a name such as `gfx900` or `fiji`, or a target id such as `gfx90a:xnack-`.
impl FromStr for Target {
    type Err = UnsupportedTarget;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        let (name, _) = split_target_id(id).unwrap_or((id, Vec::new()));
        let row = PROCESSORS.iter().position(|known| known.name == name || known.aliases.contains(&name));
        row.map(Self::at).ok_or_else(|| UnsupportedTarget::named(id))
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
    fn the_last_word_on_the_wave_counts_where_the_processor_has_that_size() {
        let lanes = |name: &str, list| name.parse::<Target>().unwrap().with_features(list).map(Target::wave_size).ok();
        assert_eq!(lanes("gfx1100", "+xnack"), Some(32));
        assert_eq!(lanes("gfx1100", "-wavefrontsize32,+wavefrontsize64"), Some(64));
        assert_eq!(lanes("gfx1030", "+wavefrontsize64,-wavefrontsize64"), Some(32));
        assert_eq!(lanes("gfx942:sramecc+:xnack-", ""), Some(64));
        assert_eq!(lanes("gfx942", "+wavefrontsize32"), None);
        assert_eq!(["gfx900", "gfx1200"].map(|name| lanes(name, "+architected-sgprs")), [None, Some(32)]);
    }

    #[test]
    fn a_name_that_is_no_processor_gets_a_suggestion() {
        let error = |name: &str| name.parse::<Target>().unwrap_err();
        assert_eq!(error("MI250X").to_string(), "MI250X is not the name of a processor; did you mean gfx90a?");
        assert!(error("gfx90A").to_string().ends_with("gfx90a?"));
        assert!(error("polaris").to_string().ends_with("polaris10?"));
        assert_eq!(["gfx1250", "cypress", "gfx90a:fast"].map(|name| error(name).is_processor()), [true, true, false]);
    }
}
