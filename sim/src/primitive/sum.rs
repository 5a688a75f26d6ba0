//! How dot products and matrix instructions add their products. None of them is a chain of IEEE additions.
//!
//! The newer processors cut each term to a multiple of one power of two, the *grid*, add those exactly and round once.
//! The product of two narrow floats is exact in an f64, and so is a sum of a few dozen terms on such a grid. So all of
//! this is worked out in f64, for several sums at once.

use wavecheck_isa::SumRules;

use super::float::{FloatCodec, Format, Half};
use super::narrow::Element;
use super::reals::{Reals, two_to};

/// Below the unit of any product.
const NO_UNIT: f64 = two_to(-400);

/// One way to compute `addend + a[0] * b[0] + a[1] * b[1] + ...`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Summation {
    pub rules: SumRules,
    pub factors: [Element; 2],
    pub result: Element,
    /// How many products are added to the running sum at once.
    pub step: usize,
}

/// The factors of the products of `N` sums, which all have the same first ones.
#[derive(Clone, Copy)]
pub(crate) struct Terms<'a, const N: usize> {
    pub shared: &'a [f64],
    pub own: &'a [Reals<N>],
}

#[derive(Clone, Copy)]
struct Product<const N: usize> {
    value: Reals<N>,
    /// Two to the sum of its factors' exponents.
    unit: Reals<N>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Denormals {
    Kept,
    Flushed,
}

impl Summation {
    /// Every sum on the way is rounded to the result's format.
    #[inline(always)]
    pub fn sum<const N: usize>(self, mut sum: Reals<N>, terms: Terms<'_, N>) -> Reals<N> {
        for (shared, own) in terms.shared.chunks(self.step).zip(terms.own.chunks(self.step)) {
            let mut plain = sum;
            for (&a, &b) in shared.iter().zip(own) {
                plain = match self.factors[0] {
                    Element::Float(Format::Double) => plain.zip(b, |sum, b| a.mul_add(b, sum)),
                    Element::Float(Format::Single) => {
                        plain.zip(b, |sum, b| (a as f32).mul_add(b as f32, sum as f32).into())
                    }
                    _ => plain + b * a,
                };
            }
            sum = match self.factors[0] {
                Element::Int { .. } | Element::Float(Format::Double | Format::Single) => plain,
                _ => {
                    let rounded = self.rounded(self.narrow_step(sum, Terms { shared, own }));
                    plain.zip(rounded, |plain, rounded| if plain.is_finite() { rounded } else { plain })
                }
            };
        }
        sum
    }

    #[inline(always)]
    fn rounded<const N: usize>(self, sum: Reals<N>) -> Reals<N> {
        match self.result {
            Element::Float(Format::Half) => sum.map(
                #[inline(always)]
                |sum| Half::widen(Half::narrow(sum)),
            ),
            Element::Bf16 => sum.map(|sum| f32::from_bits((sum as f32).to_bits() & 0xffff_0000).into()),
            _ => sum.map(|sum| (sum as f32).into()),
        }
    }

    #[inline(always)]
    fn narrow_step<const N: usize>(self, addend: Reals<N>, terms: Terms<'_, N>) -> Reals<N> {
        match self.rules {
            SumRules::Unmeasured | SumRules::Gfx90a => flushed(flushed(addend) + self.pairwise(terms)),
            SumRules::Gfx942 | SumRules::Gfx950 => self.gfx942(addend, terms),
            SumRules::Gfx11 => self.gfx11(addend, terms),
            SumRules::Gfx12 => self.gfx12(addend, terms),
        }
    }

    #[inline(always)]
    fn product<const N: usize>(self, terms: Terms<'_, N>, position: usize, denormals: Denormals) -> Product<N> {
        let [(a, a_unit), (b, b_unit)] = [
            factor(Reals::splat(terms.shared[position]), self.factors[0], denormals),
            factor(terms.own[position], self.factors[1], denormals),
        ];
        let value = a * b;
        Product { value, unit: value.zip(a_unit * b_unit, |value, unit| if value == 0.0 { NO_UNIT } else { unit }) }
    }

    /// The greatest unit among the products at these positions.
    #[inline(always)]
    fn highest<const N: usize>(
        self,
        terms: Terms<'_, N>,
        positions: impl Iterator<Item = usize>,
        denormals: Denormals,
    ) -> Reals<N> {
        let mut highest = Reals::splat(NO_UNIT);
        for position in positions {
            highest = highest.max(self.product(terms, position, denormals).unit);
        }
        highest
    }

    /// A tree of f32 additions of two or four products, with denormals flushed at every step.
    #[inline(always)]
    fn pairwise<const N: usize>(self, terms: Terms<'_, N>) -> Reals<N> {
        let (mut level, mut count) = (Vec::with_capacity(terms.own.len()), terms.own.len());
        for position in 0..count {
            level.push(flushed(self.product(terms, position, Denormals::Flushed).value));
        }
        while count > 1 {
            count /= 2;
            for position in 0..count {
                level[position] = flushed(level[2 * position] + level[2 * position + 1]);
            }
        }
        level[0]
    }

    #[inline(always)]
    fn gfx942<const N: usize>(self, addend: Reals<N>, terms: Terms<'_, N>) -> Reals<N> {
        // Of 8-bit floats, the even and the odd products are added apart.
        let (count, chains) = (terms.own.len(), if self.factors[0].bits() == 8 { 2 } else { 1 });
        let top = self.highest(terms, 0..count, Denormals::Kept);
        let mut products = Reals::splat(0.0);
        for first in 0..chains {
            let chain = (first..count).step_by(chains);
            let own_top = if chains == 1 { top } else { self.highest(terms, chain.clone(), Denormals::Kept) };
            let mut partial = Reals::splat(0.0);
            for position in chain {
                partial = partial + self.product(terms, position, Denormals::Kept).value.cut_to(own_top * two_to(-24));
            }
            products = products + partial.down_to(top * two_to(-24));
        }
        let own_unit = unit(addend, self.result);
        let top = top.max(own_unit);
        let is_dropped = |sum: usize| chains == 2 && own_unit.0[sum] < top.0[sum] * two_to(-25);
        let addend = Reals::from_fn(|sum| if is_dropped(sum) { 0.0 } else { addend.0[sum] });
        products.down_to(top * two_to(-32)) + addend.down_to(top * two_to(-24))
    }

    #[inline(always)]
    fn gfx11<const N: usize>(self, addend: Reals<N>, terms: Terms<'_, N>) -> Reals<N> {
        let denormals = if self.factors[0] == Element::Bf16 { Denormals::Flushed } else { Denormals::Kept };
        let (addend, top) = (flushed(addend), self.highest(terms, 0..terms.own.len(), denormals));
        let grid = (top * two_to(-24)).max(unit(addend, self.result) * two_to(-26));
        let mut total = addend.cut_to(grid);
        for position in 0..terms.own.len() {
            // A term whose sign is not the addend's is complemented rather than negated, and so counts one unit too much.
            let term = self.product(terms, position, denormals).value;
            let opposes = |sum: usize| term.0[sum].is_sign_negative() != addend.0[sum].is_sign_negative();
            let excess = Reals::from_fn(|sum| if opposes(sum) { grid.0[sum].copysign(term.0[sum]) } else { 0.0 });
            total = total + (term.cut_to(grid) + excess);
        }
        Reals::from_fn(|sum| {
            let has_no_terms = (addend.0[sum] == 0.0) & (top.0[sum] == NO_UNIT);
            // It is rounded as if the exponent had no bound, and then flushed.
            let is_tiny = ((total.0[sum] * two_to(64)) as f32).abs() < two_to(64 - 126) as f32;
            if has_no_terms | is_tiny { 0.0 } else { total.0[sum] }
        })
    }

    #[inline(always)]
    fn gfx12<const N: usize>(self, addend: Reals<N>, terms: Terms<'_, N>) -> Reals<N> {
        let top = self.highest(terms, 0..terms.own.len(), Denormals::Kept);
        let grid = (top * two_to(-24)).max(unit(addend, self.result) * two_to(-26));
        let mut products = Reals::splat(0.0);
        for pair in 0..terms.own.len() / 2 {
            let first = self.product(terms, 2 * pair, Denormals::Kept);
            let second = self.product(terms, 2 * pair + 1, Denormals::Kept);
            let own_grid = first.unit.max(second.unit) * two_to(-24);
            products = products + (first.value.down_to(own_grid) + second.value.down_to(own_grid)).down_to(grid);
        }
        let (is_half, least) = (self.result == Element::Float(Format::Half), two_to(self.result.least_exponent()));
        let is_dropped = |sum: usize| (addend.0[sum].abs() < grid.0[sum]) & !(is_half & (grid.0[sum] <= least));
        let addend = Reals::from_fn(|sum| if is_dropped(sum) { 0.0 } else { addend.0[sum] });
        (addend.down_to(grid) + products).map(|sum| if sum as f32 == 0.0 { 0.0 } else { sum })
    }
}

/// Two to the exponent that the format stores, which for a denormal is that of the least normal number.
#[inline(always)]
fn unit<const N: usize>(value: Reals<N>, element: Element) -> Reals<N> {
    let own = value.map(|value| f64::from_bits(value.to_bits() & Format::Double.infinity()));
    own.max(Reals::splat(two_to(element.least_exponent())))
}

/// Its value and its unit.
#[inline(always)]
fn factor<const N: usize>(value: Reals<N>, element: Element, denormals: Denormals) -> (Reals<N>, Reals<N>) {
    let least = if denormals == Denormals::Flushed { two_to(element.least_exponent()) } else { 0.0 };
    (value.map(|value| if value.abs() < least { 0f64.copysign(value) } else { value }), unit(value, element))
}

/// The nearest f32, or a zero for a denormal one.
#[inline(always)]
fn flushed<const N: usize>(value: Reals<N>) -> Reals<N> {
    value.map(
        |value| if (value as f32).abs() < f32::MIN_POSITIVE { 0f64.copysign(value) } else { (value as f32).into() },
    )
}

/// The dot product of two dwords' elements, plus an f32.
pub(crate) fn dot(summation: Summation, [a, b, addend]: [u64; 3]) -> u64 {
    let pair = |side: usize, dword: u64| [0, 16].map(|shift| summation.factors[side].decode(dword >> shift & 0xffff));
    let terms = Terms { shared: &pair(0, a), own: &pair(1, b).map(|factor| Reals([factor])) };
    summation.result.encode_sum(summation.sum(Reals([summation.result.decode(addend)]), terms).0[0])
}
