//! The MODE register. Most functions never write it, and then each question about it has a constant for an answer.

use wavecheck_isa::Features;

use super::builder::{Builder, FloatMode, Word};
use super::mode_bits::*;
use super::value::Value;
use crate::micro::Uniformity;

impl Builder {
    /// Gives MODE a slot, so that code can change these bits of it.
    pub fn make_mode_variable(&self, variable: u32) {
        let (mode, slot) = (self.mode.get(), self.register(Uniformity::Uniform));
        self.write(slot, Word::Const(mode.initial));
        self.mode.set(FloatMode { slot: Some(slot), variable, ..mode });
    }

    pub fn mode(&self) -> Value<'_> {
        let mode = self.mode.get();
        self.exact(32, [mode.slot.map_or(Word::Const(mode.initial), Word::Slot)])
    }

    /// Only the variable bits may differ from what they were.
    pub fn set_mode(&self, value: Value<'_>) {
        if let Some(slot) = self.mode.get().slot {
            self.write(slot, value.word(0));
        }
    }

    fn mode_field(&self, offset: u32, bits: u32) -> Value<'_> {
        let mode = self.mode.get();
        let is_fixed = ((mode.variable & !mode.ignored) >> offset).trailing_zeros() >= bits;
        if is_fixed { self.constant(32, (mode.initial & !mode.ignored).into()) } else { self.mode() }
            .slice(offset, bits)
    }

    fn ignoring<T>(&self, bits: u32, build: impl FnOnce() -> T) -> T {
        let mode = self.mode.get();
        self.mode.set(FloatMode { ignored: mode.ignored | bits, ..mode });
        let built = build();
        self.mode.set(mode);
        built
    }

    /// Builds with denormal results flushed, whatever the mode.
    pub fn flushing_results<T>(&self, build: impl FnOnce() -> T) -> T {
        self.ignoring(DENORMAL_RESULTS_MASK, build)
    }

    /// Whether the mode may flush floats of this width.
    pub fn may_flush(&self, bits: u32) -> bool {
        (self.keeps_denormal_operands(bits) & self.keeps_denormal_results(bits)).as_constant() != Some(1)
    }

    /// Builds with denormals kept, whatever the mode.
    pub fn keeping_denormals<T>(&self, build: impl FnOnce() -> T) -> T {
        let mode = self.mode.get();
        self.mode.set(FloatMode {
            initial: mode.initial | DENORMALS_MASK,
            variable: mode.variable & !DENORMALS_MASK,
            ..mode
        });
        let built = build();
        self.mode.set(mode);
        built
    }

    /// Builds with results rounded to nearest, whatever the mode.
    pub fn rounding_to_nearest<T>(&self, build: impl FnOnce() -> T) -> T {
        self.ignoring(ROUNDING_MASK, build)
    }

    /// The number of the [`Rounding`](crate::primitive::Rounding) for floats of this width.
    pub fn rounding(&self, bits: u32) -> Value<'_> {
        self.mode_field(if bits == 32 { SINGLE_ROUNDING } else { DOUBLE_ROUNDING }, 2)
    }

    pub fn keeps_denormal_operands(&self, bits: u32) -> Value<'_> {
        self.mode_field(if bits == 32 { SINGLE_OPERANDS } else { DOUBLE_OPERANDS }, 1)
    }

    pub fn keeps_denormal_results(&self, bits: u32) -> Value<'_> {
        self.mode_field(if bits == 32 { SINGLE_RESULTS } else { DOUBLE_RESULTS }, 1)
    }

    pub fn clamps_nans(&self) -> Value<'_> {
        if self.has(Features::IEEE_MODE) { self.mode_field(DX10_CLAMP, 1) } else { self.constant(1, 1) }
    }

    /// Whether a signalling NaN beats a number in a minimum or maximum, and omod is ignored.
    pub fn is_in_ieee_mode(&self) -> Value<'_> {
        if self.has(Features::IEEE_MODE) { self.mode_field(IEEE, 1) } else { self.constant(1, 0) }
    }

    pub fn limits_overflow(&self) -> Value<'_> {
        self.mode_field(FP16_OVFL, 1)
    }
}
