//! What an operand must be for an operation to give a wanted result.

use super::search::{Assignment, Solver, Source, Wish};
use crate::machine::lanes::LANES;
use crate::machine::start::Preset;
use crate::micro::Code;
use crate::micro::trace::{Node, Producer, ValueId};
use crate::primitive::{FloatOp, Format, IntOp, Test};

impl Solver<'_> {
    pub(super) fn grant(&mut self, wish: Wish) -> bool {
        let current = self.trace.lane(wish.value, wish.lane);
        let wish = Wish { bits: current & !wish.mask | wish.bits & wish.mask, ..wish };
        wish.bits == current
            || self.attempt(|solver| match solver.trace.values[wish.value.0 as usize].producer {
                Producer::Nothing => false,
                Producer::Entry(entry) => solver.assign_entry(entry as usize, wish),
                Producer::Node { node, result, under } => {
                    let (position, node) = (node as usize, solver.trace.nodes[node as usize]);
                    match under.filter(|_| !node.active.contains(wish.lane)) {
                        Some(value) => solver.grant(Wish { value, ..wish }),
                        None => solver.invert(&node, position, result.into(), wish),
                    }
                }
            })
    }

    /// Grants one of two wishes, trying them in either order.
    pub(super) fn either(&mut self, mut wishes: [Option<Wish>; 2]) -> bool {
        self.rng.shuffle(&mut wishes);
        wishes.into_iter().flatten().any(|wish| self.grant(wish))
    }

    fn both(&mut self, wishes: [Wish; 2]) -> bool {
        self.attempt(|solver| wishes.into_iter().all(|wish| solver.grant(wish)))
    }

    fn assign_entry(&mut self, entry: usize, wish: Wish) -> bool {
        let entry = &self.program.entries[entry];
        let source = match (entry.preset, entry.unit) {
            (_, Some(unit)) if self.start.launch.registers.contains_key(&unit) => {
                Source::Register { unit, lane: if entry.slot.is_scalar() { 0 } else { wish.lane } }
            }
            (Some(Preset::Argument(offset)), _) => Source::Argument(offset.into()),
            (Some(Preset::WorkgroupId(axis)), _) => Source::WorkgroupId(axis),
            _ => return false,
        };
        self.assign(Assignment { source, value: wish.bits, mask: wish.mask })
    }

    fn invert(&mut self, node: &Node, position: usize, result: usize, wish: Wish) -> bool {
        let ([a, b, c, d, ..], lane) = (node.sources, wish.lane);
        let from = |value, lane| Wish { value, lane, ..wish };
        let own_bit = |bit: u32| wish.of([a, b][lane / 32], bit << (lane % 32), 1 << (lane % 32));
        match node.code {
            Code::Scalar(op) | Code::Vector(op) => self.invert_int(op, [a, b, c], wish),
            Code::Float(op, Format::Single, _) => self.invert_single(op, node, wish),
            Code::Splat | Code::Junk => self.grant(from(a, lane)),
            Code::ReadFirstLane => self.grant(from(a, node.active.lowest_or_zero())),
            Code::ReadLane => self.grant(from(a, self.trace.lane(b, 0) as usize % LANES)),
            Code::Gather => self.grant(from(a, self.trace.lane(b, lane) as usize % LANES)),
            Code::MaskToLanes => self.grant(own_bit(wish.bits & 1)),
            Code::SelectByMask => {
                let is_set = self.trace.lane([a, b][lane / 32], 0) >> (lane % 32) & 1 != 0;
                self.invert_select(if is_set { [c, d] } else { [d, c] }, own_bit((!is_set).into()), wish)
            }
            Code::Ballot | Code::ToMask => {
                let changed = wish.bits ^ self.trace.lane(wish.value, 0);
                let of_bit = |bit: usize| Wish { value: a, lane: 32 * result + bit, bits: wish.bits >> bit, mask: 1 };
                (0..32).filter(|bit| changed >> bit & 1 != 0).all(|bit| self.grant(of_bit(bit)))
            }
            Code::Load(access) => self.invert_load(node, position, access, wish),
            _ => false,
        }
    }

    fn invert_select(&mut self, [picked, other]: [ValueId; 2], switch: Wish, wish: Wish) -> bool {
        self.grant(Wish { value: picked, ..wish }) || self.both([Wish { value: other, ..wish }, switch])
    }

    fn invert_int(&mut self, op: IntOp, [a, b, c]: [ValueId; 3], wish: Wish) -> bool {
        use IntOp::*;
        let ([x, y, z], Wish { bits, mask, .. }) = ([a, b, c].map(|one| self.trace.lane(one, wish.lane)), wish);
        // A sum's bits depend on all those below them.
        let low = u32::MAX >> mask.leading_zeros();
        let wants_aligned = bits & low == 0 && low < 1 << 16;
        let each = |of: &dyn Fn(ValueId, u32) -> Option<Wish>| [of(a, y), of(b, x)];
        match op {
            Move | Undefine | Flush => self.grant(Wish { value: a, ..wish }),
            Reverse => self.grant(wish.of(a, bits.reverse_bits(), mask.reverse_bits())),
            Add | Sub if wants_aligned && self.both([wish.of(a, 0, low), wish.of(b, 0, low)]) => true,
            Add => self.either(each(&|own, other| Some(wish.of(own, bits.wrapping_sub(other), low)))),
            Sub => {
                self.either([Some(wish.of(a, bits.wrapping_add(y), low)), Some(wish.of(b, x.wrapping_sub(bits), low))])
            }
            Mul => {
                self.either(each(&|own, other| quotient(bits, other, low).map(|(bits, mask)| wish.of(own, bits, mask))))
            }
            Xor => self.either(each(&|own, other| Some(wish.of(own, bits ^ other, mask)))),
            And | Or => {
                // The bits of the result that one operand settles, given the other.
                let open = |other: u32| if op == And { other } else { !other };
                let changed = bits ^ self.trace.lane(wish.value, wish.lane);
                self.either(each(&|own, other| {
                    (changed & !open(other) == 0).then(|| wish.of(own, bits, mask & open(other)))
                })) || self.both([wish.of(a, bits, changed), wish.of(b, bits, changed)])
            }
            Shl => bits >> (y & 31) << (y & 31) == bits && self.grant(wish.of(a, bits >> (y & 31), mask >> (y & 31))),
            Lshr if bits << (y & 31) >> (y & 31) != bits => false,
            Lshr | Ashr => self.grant(wish.of(a, bits << (y & 31), mask << (y & 31))),
            Funnel | FunnelLeft => {
                let shift = if op == Funnel { z & 31 } else { 32 - (z & 31) };
                let [bits, mask] = [bits, mask].map(|word| u64::from(word) << shift);
                let [high, low] =
                    [(a, 32), (b, 0)].map(|(own, at)| wish.of(own, (bits >> at) as u32, (mask >> at) as u32));
                match a == b {
                    true => self.grant(wish.of(a, high.bits | low.bits, high.mask | low.mask)),
                    false => self.both([high, low]),
                }
            }
            BitSelect => self.both([wish.of(b, bits, mask & x), wish.of(c, bits, mask & !x)]),
            Select => self.invert_select(if x != 0 { [b, c] } else { [c, b] }, wish.of(a, (x == 0).into(), !0), wish),
            MinUnsigned | MaxUnsigned | MinSigned | MaxSigned => {
                self.grant(Wish { value: if self.trace.lane(wish.value, wish.lane) == x { a } else { b }, ..wish })
            }
            Eq | Ne if (bits == 1) == (op == Eq) => self.set_gap([a, b], wish.lane, 0),
            Eq | Ne => self.set_gap([a, b], wish.lane, 1) || self.set_gap([a, b], wish.lane, -1),
            LtUnsigned | LtSigned => self.set_gap([a, b], wish.lane, if bits == 1 { -1 } else { 0 }),
            MulHiUnsigned | MulHiSigned | Carry | Borrow | LeadingZeros | TrailingZeros | CountOnes => false,
        }
    }

    fn invert_single(&mut self, op: FloatOp, node: &Node, wish: Wish) -> bool {
        let ([a, _, b, _, c, ..], wanted) = (node.sources, f32::from_bits(wish.bits));
        let [x, y] = [a, b].map(|one| f32::from_bits(self.trace.lane(one, wish.lane)));
        let real = |own, value: f32| value.is_finite().then(|| wish.of(own, value.to_bits(), !0));
        match op {
            FloatOp::Add => self.either([real(a, wanted - y), real(b, wanted - x)]),
            FloatOp::Sub => self.either([real(a, wanted + y), real(b, x - wanted)]),
            FloatOp::Mul => self.either([real(a, wanted / y), real(b, wanted / x)]),
            FloatOp::Fma => self.either([real(c, wanted - x * y), None]),
            FloatOp::ToInt { .. } => self.either([real(a, wish.bits as i32 as f32), None]),
            FloatOp::FromInt { .. } => self.grant(wish.of(a, wanted as i32 as u32, !0)),
            FloatOp::Compare { test, negated } => {
                let is_strict = matches!(test, Test::Less | Test::LessOrGreater);
                let size = x.abs().max(y.abs()).max(1.0);
                let step = if (wish.bits == 1) != negated { -size } else { size };
                let gap = if is_strict == (step < 0.0) { step } else { 0.0 };
                self.either([real(a, y + gap), real(b, x - gap)])
            }
            _ => false,
        }
    }

    /// Makes the first value greater than the second by so much.
    pub(super) fn set_gap(&mut self, [a, b]: [ValueId; 2], lane: usize, gap: i32) -> bool {
        let wish = |value, other, gap| {
            Some(Wish { value, lane, bits: self.trace.lane(other, lane).wrapping_add_signed(gap), mask: !0 })
        };
        self.either([wish(a, b, gap), wish(b, a, -gap)])
    }
}

/// The factor that gives these low bits of a product with another, and the bits of it that matter.
fn quotient(product: u32, other: u32, low: u32) -> Option<(u32, u32)> {
    let twos = other.trailing_zeros();
    let odd = other.checked_shr(twos).filter(|_| product.trailing_zeros() >= twos)?;
    // Each round of Newton's method doubles the bits that are right.
    let inverse = (0..4).fold(odd, |guess, _| guess.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(guess))));
    Some(((product >> twos).wrapping_mul(inverse), low >> twos))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_is_undone_modulo_its_width() {
        assert_eq!(quotient(21, 3, !0), Some((7, !0)));
        assert_eq!(quotient(8, 12, !0).map(|(factor, mask)| (factor.wrapping_mul(12), mask)), Some((8, !0 >> 2)));
        assert_eq!([quotient(3, 2, !0), quotient(0, 0, !0)], [None, None]);
    }
}
