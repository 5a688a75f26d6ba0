//! Several f64s that go through the same arithmetic, which then vectorises.

use std::ops::{Add, Mul};

use super::float::Format;

#[derive(Clone, Copy)]
pub(crate) struct Reals<const N: usize>(pub [f64; N]);

/// Only for a power whose result is a normal number.
#[inline(always)]
pub(super) const fn two_to(power: i32) -> f64 {
    f64::from_bits(((power + Format::Double.bias()) as u64) << Format::Double.fraction_bits())
}

/// Of a power of two, without a division.
#[inline(always)]
fn reciprocal(power: f64) -> f64 {
    f64::from_bits((2 * 1f64.to_bits()).wrapping_sub(power.to_bits()))
}

impl<const N: usize> Reals<N> {
    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([value; N])
    }

    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> f64) -> Self {
        let mut values = [0.0; N];
        for (position, place) in values.iter_mut().enumerate() {
            *place = value(position);
        }
        Self(values)
    }

    #[inline(always)]
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self::from_fn(
            #[inline(always)]
            |position| function(self.0[position]),
        )
    }

    #[inline(always)]
    pub fn zip(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        Self::from_fn(
            #[inline(always)]
            |position| function(self.0[position], other.0[position]),
        )
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.zip(other, |a, b| if a > b { a } else { b })
    }

    /// Toward zero, to a multiple of a power of two. A zero is positive.
    #[inline(always)]
    pub fn cut_to(self, grid: Self) -> Self {
        self.zip(grid, |value, grid| (value * reciprocal(grid)).trunc() * grid + 0.0)
    }

    /// Likewise, toward minus infinity.
    #[inline(always)]
    pub fn down_to(self, grid: Self) -> Self {
        self.zip(grid, |value, grid| (value * reciprocal(grid)).floor() * grid + 0.0)
    }
}

impl<const N: usize> Add for Reals<N> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }
}

impl<const N: usize> Mul for Reals<N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.zip(other, |a, b| a * b)
    }
}

impl<const N: usize> Mul<f64> for Reals<N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        self * Self::splat(factor)
    }
}
