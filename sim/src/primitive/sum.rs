//! How dot products and matrix instructions add their products. None of them is a chain of IEEE additions.
//!
//! The newer processors cut each term to a multiple of one power of two, the *grid*, add those exactly and round once.
//! The product of two narrow floats is exact in an f64, and so is a sum of a few dozen terms on such a grid. So all of
//! this is worked out in f64.

use wavecheck_isa::SumRules;

use super::float::Format;
use super::narrow::Element;

/// Below the exponent of any product.
const NO_EXPONENT: i32 = -400;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Factor {
    value: f64,
    /// As its format stores it, which for a denormal is that of the least normal number.
    exponent: i32,
    is_denormal: bool,
}

impl Factor {
    pub fn new(element: Element, bits: u64) -> Self {
        let value = element.decode(bits);
        let (own, least) = (exponent_of(value), element.least_exponent());
        Self { value, exponent: own.max(least), is_denormal: own < least }
    }

    pub fn flushed(self) -> Self {
        if self.is_denormal { Self { value: 0f64.copysign(self.value), ..self } } else { self }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Product {
    value: f64,
    /// The sum of its factors'.
    exponent: i32,
}

impl Product {
    fn of(&(a, b): &(Factor, Factor)) -> Self {
        let value = a.value * b.value;
        Self { value, exponent: if value == 0.0 { NO_EXPONENT } else { a.exponent + b.exponent } }
    }
}

/// One way to compute `addend + a[0] * b[0] + a[1] * b[1] + ...`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Summation {
    pub rules: SumRules,
    pub factor: Element,
    pub result: Element,
    /// How many products are added to the running sum at once.
    pub step: usize,
}

impl Summation {
    /// Every sum on the way is rounded to the result's format.
    pub fn sum(self, addend: f64, pairs: &[(Factor, Factor)]) -> f64 {
        pairs.chunks(self.step).fold(addend, |sum, pairs| {
            let plain = || pairs.iter().fold(sum, |sum, (a, b)| sum + a.value * b.value);
            match self.factor {
                Element::Int { .. } => plain(),
                Element::Float(Format::Double) => pairs.iter().fold(sum, |sum, (a, b)| a.value.mul_add(b.value, sum)),
                Element::Float(Format::Single) => {
                    let fma = |sum: f32, (a, b): &(Factor, Factor)| (a.value as f32).mul_add(b.value as f32, sum);
                    pairs.iter().fold(sum as f32, fma).into()
                }
                _ if !plain().is_finite() => plain(),
                _ => self.result.decode(self.result.encode_sum(self.narrow_step(sum, pairs))),
            }
        })
    }

    fn narrow_step(self, addend: f64, pairs: &[(Factor, Factor)]) -> f64 {
        match self.rules {
            SumRules::Unmeasured | SumRules::Gfx90a => flushed(flushed(addend) + pairwise(pairs)),
            SumRules::Gfx942 | SumRules::Gfx950 => self.gfx942(addend, pairs),
            SumRules::Gfx11 => self.gfx11(addend, pairs),
            SumRules::Gfx12 => self.gfx12(addend, pairs),
        }
    }

    fn gfx942(self, addend: f64, pairs: &[(Factor, Factor)]) -> f64 {
        // Of 8-bit floats, the even and the odd products are added apart.
        let chains = if self.factor.bits() == 8 { 2 } else { 1 };
        let chain = |first: usize| pairs.iter().skip(first).step_by(chains).map(Product::of);
        let top = highest(pairs.iter().map(Product::of));
        let partial = |first| {
            let grid = highest(chain(first)) - 24;
            down_to(chain(first).map(|product| cut_to(product.value, grid)).sum(), top - 24)
        };
        let products: f64 = (0..chains).map(partial).sum();
        let top = top.max(self.addend_exponent(addend));
        let addend = if chains == 2 && self.addend_exponent(addend) < top - 25 { 0.0 } else { addend };
        down_to(products, top - 32) + down_to(addend, top - 24) + 0.0
    }

    /// A term whose sign is not the addend's is complemented rather than negated, and so counts one unit too much.
    fn gfx11(self, addend: f64, pairs: &[(Factor, Factor)]) -> f64 {
        let flush = |factor: Factor| if self.factor == Element::Bf16 { factor.flushed() } else { factor };
        let (addend, products) = (flushed(addend), || pairs.iter().map(|&(a, b)| Product::of(&(flush(a), flush(b)))));
        if addend == 0.0 && highest(products()) == NO_EXPONENT {
            return 0.0;
        }
        let grid = (highest(products()) - 24).max(self.addend_exponent(addend) - 26);
        let term = |value: f64| {
            let opposes = value.is_sign_negative() != addend.is_sign_negative();
            cut_to(value, grid) + if opposes { two_to(grid).copysign(value) } else { 0.0 }
        };
        let sum = products().fold(term(addend), |sum, product| sum + term(product.value));
        // It is rounded as if the exponent had no bound, and then flushed.
        if ((sum * two_to(64)) as f32).abs() < two_to(64 - 126) as f32 { 0.0 } else { sum }
    }

    fn gfx12(self, addend: f64, pairs: &[(Factor, Factor)]) -> f64 {
        let grid = (highest(pairs.iter().map(Product::of)) - 24).max(self.addend_exponent(addend) - 26);
        let of_two = |two: &[(Factor, Factor)]| {
            let own_grid = highest(two.iter().map(Product::of)) - 24;
            down_to(two.iter().map(|pair| down_to(Product::of(pair).value, own_grid)).sum(), grid)
        };
        let keeps_tiny_addend = self.result == Element::Float(Format::Half) && grid <= self.result.least_exponent();
        let addend = if cut_to(addend, grid) == 0.0 && !keeps_tiny_addend { 0.0 } else { down_to(addend, grid) };
        let sum = addend + pairs.chunks(2).map(of_two).sum::<f64>();
        if sum as f32 == 0.0 { 0.0 } else { sum }
    }

    fn addend_exponent(self, addend: f64) -> i32 {
        exponent_of(addend).max(self.result.least_exponent())
    }
}

/// A tree of f32 additions, with denormals flushed at every step.
fn pairwise(pairs: &[(Factor, Factor)]) -> f64 {
    flushed(match pairs {
        [] => 0.0,
        [(a, b)] => a.flushed().value * b.flushed().value,
        _ => pairwise(&pairs[..pairs.len() / 2]) + pairwise(&pairs[pairs.len() / 2..]),
    })
}

/// The nearest f32, or a zero for a denormal one.
fn flushed(value: f64) -> f64 {
    if (value as f32).is_subnormal() { 0f64.copysign(value) } else { (value as f32).into() }
}

fn highest(products: impl Iterator<Item = Product>) -> i32 {
    products.map(|product| product.exponent).fold(NO_EXPONENT, i32::max)
}

fn exponent_of(value: f64) -> i32 {
    (value.abs().to_bits() >> Format::Double.fraction_bits()) as i32 - Format::Double.bias()
}

fn two_to(power: i32) -> f64 {
    f64::from_bits(((power + Format::Double.bias()) as u64) << Format::Double.fraction_bits())
}

/// Toward zero, to a multiple of two to the power `grid`.
fn cut_to(value: f64, grid: i32) -> f64 {
    (value * two_to(-grid)) as i64 as f64 * two_to(grid)
}

/// Likewise, toward minus infinity.
fn down_to(value: f64, grid: i32) -> f64 {
    let cut = cut_to(value, grid);
    if cut > value { cut - two_to(grid) } else { cut }
}

/// The dot product of two dwords' elements, plus an f32.
pub(crate) fn dot(summation: Summation, [a, b, addend]: [u64; 3]) -> u64 {
    let factor = |pair: u64, shift: u32| Factor::new(summation.factor, pair >> shift & 0xffff);
    let pairs = [0, 16].map(|shift| (factor(a, shift), factor(b, shift)));
    summation.result.encode_sum(summation.sum(summation.result.decode(addend), &pairs))
}
