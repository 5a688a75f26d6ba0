//! Moving approximate results within their error bounds.

use super::options::Nudge;
use super::outcome::Approximation;
use super::run::Run;
use crate::machine::lanes::LANES;
use crate::machine::simd::{Baseline, Host};
use crate::micro::{Bound, Leeway, Op};
use crate::primitive::{Format, LaneBits};

/// How many approximate results an outcome keeps.
const MOST_KEPT: usize = 32;

/// One lane's result, which may be off by `error` and then by `ulps` steps.
#[derive(Clone, Copy)]
struct Bounded {
    format: Format,
    bits: u64,
    ulps: u64,
    error: f64,
    bound: Bound,
    /// That of a reciprocal or a root.
    operand: u32,
}

impl Bounded {
    fn moved(self, share: f64, upward: bool) -> u64 {
        let Self { format, bits, ulps, error, .. } = self;
        let (value, direction) = (format.decode(bits), if upward { 1 } else { -1 });
        if !value.is_finite() || !error.is_finite() {
            return bits;
        }
        let bits = format.encode(value + share * error * direction as f64);
        let magnitude = i128::from(bits & (format.sign() - 1));
        let rank = if bits & format.sign() == 0 { magnitude } else { -magnitude } + direction * i128::from(ulps);
        let sign = match rank {
            ..0 => format.sign(),
            0 if ulps == 0 && error == 0.0 => self.bits & format.sign(),
            _ => 0,
        };
        (rank.unsigned_abs() as u64).min(format.infinity()) | sign
    }

    /// Fusing mostly changes just the last place, or the sign of a zero. What reads those alone needs the very value.
    fn barely_moved(self, upward: bool) -> u64 {
        let may_turn = self.bound.leeway() == Leeway::Granted && self.bits & !self.format.sign() == 0;
        match (may_turn, upward) {
            (true, true) => 0,
            (true, false) => self.format.sign(),
            (false, _) => self.moved(0.0, upward),
        }
    }

    /// An ulp counts from the true value, and the result is already rounded. So the last step is allowed only toward
    /// the true value.
    fn strained(self, upward: bool) -> u64 {
        let (result, operand) = (self.format.decode(self.bits), f64::from(f32::from_bits(self.operand)));
        let shortfall = match self.bound {
            Bound::Of(Leeway::Granted) => return self.moved(1.0, upward),
            Bound::Of(Leeway::Inherent) => 0.0,
            Bound::Reciprocal => (1.0 - result * operand) * operand,
            Bound::Root => operand - result * result,
        };
        let is_toward = result != 0.0 && if upward { shortfall > 0.0 } else { shortfall < 0.0 };
        Self { ulps: self.ulps.saturating_sub((!is_toward).into()), ..self }.moved(1.0, upward)
    }

    fn allows(self, value: f64) -> bool {
        let [least, most] = [false, true].map(|upward| self.format.decode(self.moved(1.0, upward)));
        (least..=most).contains(&value)
    }
}

impl Run<'_> {
    #[inline(always)]
    pub(super) fn nudge(&mut self, host: impl Host, format: Format, bound: Bound, op: &Op) {
        if self.outcome.approximations.len() < MOST_KEPT {
            self.keep_approximation(format, op);
        }
        if !matches!(self.nudge, Nudge::Still) {
            return self.move_within_bounds(format, bound, op);
        }
        self.file.copy(host, op, 0);
        if format == Format::Double {
            self.file.copy(host, op, 1);
        }
    }

    pub(super) fn choose(&mut self, op: &Op) {
        let choice = match self.nudge {
            Nudge::Pattern(pattern @ 0..=2) => (pattern as u32).wrapping_sub(1),
            Nudge::Pattern(pattern) => self.start.junk[0][pattern as usize % LANES],
            _ => self.start.junk[0][0],
        };
        self.file.put_scalar(op.dst[0], choice, 0);
    }

    #[inline(never)]
    fn keep_approximation(&mut self, format: Format, op: &Op) {
        let dwords = [op.src[0], op.src[1]].map(|slot| *self.file.vector(slot));
        self.outcome.approximations.push(Approximation { format, dwords });
    }

    #[cold]
    fn move_within_bounds(&mut self, format: Format, bound: Bound, op: &Op) {
        self.draws += 1;
        let (mut values, mut undefined) = ([0; LANES], [0; LANES]);
        for lane in self.file.active.iter() {
            let [(bits, own), (ulps, _), (error, _)] = [0, 2, 4].map(|first| self.file.pair(op, first, lane));
            let (ulps, operand) = ulps.split();
            let bounded =
                Bounded { format, bits, ulps: ulps.into(), error: f64::from_bits(error).abs(), bound, operand };
            values[lane] = self.destination(bounded, lane).unwrap_or(bits);
            let is_bounded = bounded.error.is_finite() || matches!(self.nudge, Nudge::Strain { .. });
            undefined[lane] = if is_bounded { own } else { u64::MAX >> (64 - format.bits()) };
        }
        self.file.put_pair(Baseline, op, &values);
        self.file.put_undefined_pair(Baseline, op, &undefined);
    }

    fn destination(&self, bounded: Bounded, lane: usize) -> Option<u64> {
        let Bounded { format, bits, error, .. } = bounded;
        match self.nudge {
            Nudge::Still => None,
            Nudge::Strain { leeway, upward } => (bounded.bound.leeway() == leeway).then(|| bounded.strained(upward)),
            Nudge::Pattern(pattern) => {
                let coin = (pattern >> 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_mul(2 * self.draws + 1);
                let coin = (coin ^ coin >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
                // What follows need not be monotonic, so some runs stop short of the ends.
                let share = if pattern & 4 == 0 { 1.0 } else { f64::from((coin >> 40) as u16) / 65536.0 };
                let upward = coin >> 63 == pattern & 1;
                Some(if pattern % 16 < 14 { bounded.moved(share, upward) } else { bounded.barely_moved(upward) })
            }
            Nudge::ToZero => (format.decode(bits).abs() < error).then_some(bits & format.sign()),
            Nudge::Toward(other, skipped) => {
                let (results, first) = (&other.approximations, self.outcome.approximations.len() - 1 + skipped);
                let mut values = (0..results.len()).map(|step| results[(first + step) % results.len()].value(lane));
                values.find(|&value| bounded.allows(value)).map(|value| format.encode(value))
            }
        }
    }
}
