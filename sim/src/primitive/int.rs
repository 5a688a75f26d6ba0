//! Integer primitives on one dword, and how undefined bits spread through each.

use super::specialize::specialized_enum;
use crate::machine::lanes::all_if;

specialized_enum! { $ IntOp, with_int_op:
    Move And Or Xor Add Sub Mul MulHiUnsigned MulHiSigned
    /// Shifts use five bits of the amount.
    Shl Lshr Ashr
    /// The low dword of `a:b` shifted right by `c`.
    Funnel
    /// The high dword of `a:b` shifted left by `c`.
    FunnelLeft
    /// The bits of `b` where `a` has ones, and elsewhere those of `c`.
    BitSelect
    /// The carry out of `a + b + c` and the borrow out of `a - b - c`, where `c` is 0 or 1.
    Carry Borrow
    /// Comparisons give 0 or 1.
    Eq Ne LtUnsigned LtSigned
    /// `b` if `a` is not zero, else `c`.
    Select
    MinUnsigned MaxUnsigned MinSigned MaxSigned LeadingZeros TrailingZeros CountOnes Reverse
    /// `a`, or only its bits in `c` if it has none in `b`: flushes a denormal.
    Flush
    /// `a` with the bits in `b` made undefined, and of those the bits in `c` inverted.
    Undefine
}

const SIGN: u32 = 1 << 31;

/// A function of three dwords.
pub(crate) trait IntFunction: Copy {
    fn eval(self, operands: [u32; 3]) -> u32;

    /// The undefined bits of the result, given the operands and their undefined bits.
    fn undefined(self, operands: [u32; 3], undefined: [u32; 3]) -> u32;

    /// Whether defined operands can give an undefined result.
    #[inline(always)]
    fn undefines(self) -> bool {
        false
    }
}

impl IntFunction for IntOp {
    #[inline(always)]
    fn undefines(self) -> bool {
        self == Self::Undefine
    }

    #[inline(always)]
    fn eval(self, [a, b, c]: [u32; 3]) -> u32 {
        match self {
            Self::Move => a,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::MulHiUnsigned => (u64::from(a).wrapping_mul(u64::from(b)) >> 32) as u32,
            Self::MulHiSigned => (i64::from(a as i32).wrapping_mul(i64::from(b as i32)) >> 32) as u32,
            Self::Shl => a.wrapping_shl(b),
            Self::Lshr => a.wrapping_shr(b),
            Self::Ashr => (a as i32).wrapping_shr(b) as u32,
            Self::Funnel => b.wrapping_shr(c) | (a << 1).wrapping_shl(!c),
            Self::FunnelLeft => a.wrapping_shl(c) | (b >> 1).wrapping_shr(!c),
            Self::BitSelect => c ^ ((b ^ c) & a),
            Self::Carry => carry(a, b, c),
            Self::Borrow => carry(!a, b, c),
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::LtUnsigned => (a < b).into(),
            Self::LtSigned => ((a as i32) < b as i32).into(),
            Self::Select => c ^ ((b ^ c) & all_if(a != 0)),
            Self::MinUnsigned => a.min(b),
            Self::MaxUnsigned => a.max(b),
            Self::MinSigned => (a as i32).min(b as i32) as u32,
            Self::MaxSigned => (a as i32).max(b as i32) as u32,
            Self::LeadingZeros => a.leading_zeros(),
            Self::TrailingZeros => a.trailing_zeros(),
            Self::CountOnes => a.count_ones(),
            Self::Reverse => a.reverse_bits(),
            Self::Flush => a & (c | all_if(a & b != 0)),
            Self::Undefine => a ^ (b & c),
        }
    }

    #[inline(always)]
    fn undefined(self, [a, b, c]: [u32; 3], [ua, ub, uc]: [u32; 3]) -> u32 {
        let (least_a, least_b, most_a, most_b) = (a & !ua, b & !ub, a | ua, b | ub);
        let either = ua | ub;
        match self {
            Self::Move => ua,
            Self::And => either & most_a & most_b,
            Self::Or => either & !least_a & !least_b,
            Self::Xor => either,
            Self::Add => either | (least_a.wrapping_add(least_b) ^ most_a.wrapping_add(most_b)),
            Self::Sub => either | (least_a.wrapping_sub(most_b) ^ most_a.wrapping_sub(least_b)),
            Self::Mul => {
                let from = |undefined, other| lowest_bit(undefined).wrapping_mul(lowest_bit(other)).wrapping_neg();
                from(ua, most_b) | from(ub, most_a)
            }
            Self::MulHiUnsigned | Self::MulHiSigned => all_if((either != 0) & (most_a != 0) & (most_b != 0)),
            Self::Shl | Self::Lshr | Self::Ashr => self.eval([ua, b, 0]) | all_if((ub & 31 != 0) & (most_a != 0)),
            Self::Funnel | Self::FunnelLeft => self.eval([ua, ub, c]) | all_if(uc & 31 != 0),
            Self::BitSelect => (ub & most_a) | (uc & !least_a) | ((b ^ c) & ua),
            Self::Carry => carry(least_a, least_b, c & !uc) ^ carry(most_a, most_b, c | uc),
            Self::Borrow => carry(!most_a, least_b, c & !uc) ^ carry(!least_a, most_b, c | uc),
            Self::Eq | Self::Ne => ((either != 0) & ((a ^ b) & !either == 0)).into(),
            Self::LtUnsigned => ((least_a < most_b) & (most_a >= least_b)).into(),
            Self::LtSigned => {
                let (a, b) = (a ^ SIGN, b ^ SIGN);
                ((a & !ua < b | ub) & (a | ua >= b & !ub)).into()
            }
            Self::Select => {
                let (may_be_true, may_be_false) = (all_if(most_a != 0), all_if(least_a == 0));
                (ub & may_be_true) | (uc & may_be_false) | ((b ^ c) & may_be_true & may_be_false)
            }
            Self::MinUnsigned | Self::MaxUnsigned | Self::MinSigned | Self::MaxSigned => {
                let bias = if matches!(self, Self::MinSigned | Self::MaxSigned) { SIGN } else { 0 };
                let (a, b) = (a ^ bias, b ^ bias);
                let (may_be_less, may_be_more) = (all_if(a & !ua < b | ub), all_if(a | ua > b & !ub));
                let (if_less, if_more) =
                    if matches!(self, Self::MinUnsigned | Self::MinSigned) { (ua, ub) } else { (ub, ua) };
                (if_less & may_be_less) | (if_more & may_be_more) | ((a ^ b) & may_be_less & may_be_more)
            }
            Self::LeadingZeros => 63 & all_if((ua > least_a) & (ua != 0)),
            Self::TrailingZeros => 63 & all_if(lowest_bit(most_a) & ua != 0),
            Self::CountOnes => 63 & all_if(ua != 0),
            Self::Reverse => ua.reverse_bits(),
            Self::Flush => {
                let (may_keep, may_flush) = (all_if(most_a & b != 0), all_if(least_a & b == 0));
                (ua & (c | may_keep)) | (a & !c & may_keep & may_flush)
            }
            Self::Undefine => ua | most_b,
        }
    }
}

#[inline(always)]
fn carry(a: u32, b: u32, carry_in: u32) -> u32 {
    (a & b | (a | b) & !a.wrapping_add(b).wrapping_add(carry_in & 1)) >> 31
}

#[inline(always)]
fn lowest_bit(word: u32) -> u32 {
    word & word.wrapping_neg()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::primitive::{Fusion, PackedInt};

    fn word() -> impl Strategy<Value = u32> {
        prop_oneof![
            any::<u32>(),
            0..40u32,
            Just(0),
            (0..32u32).prop_map(|bit| 1 << bit),
            (0..32u32).prop_map(|bit| !0 << bit)
        ]
    }

    /// The bits of the result that are called defined, and yet change with the junk in undefined bits.
    fn leaks(op: impl IntFunction, values: [u32; 3], undefined: [u32; 3], junk: [u32; 3]) -> u32 {
        let changed = op.eval(values) ^ op.eval([0, 1, 2].map(|k| values[k] ^ (junk[k] & undefined[k])));
        changed & !op.undefined(values, undefined)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_defined_bit_never_depends_on_an_undefined_one(
            values in [word(), word(), word()], undefined in [word(), word(), word()], junk: [u32; 3],
        ) {
            for &op in IntOp::ALL {
                // The masks of these two are constants of the lowering.
                let [ua, ub, uc] = undefined;
                let undefined = match op { IntOp::Flush => [ua, 0, 0], IntOp::Undefine => [ua, ub, 0], _ => [ua, ub, uc] };
                prop_assert_eq!(leaks(op, values, undefined, junk), 0, "{:?}", op);
            }
            for &op in Fusion::ALL {
                prop_assert_eq!(leaks(op, values, undefined, junk), 0, "{:?}", op);
            }
            for &op in PackedInt::ALL {
                prop_assert_eq!(leaks(op, values, undefined, junk), 0, "{:?}", op);
            }
        }

        #[test]
        fn commuting_leaves_the_same_bits_undefined([a, b, ua, ub] in [word(), word(), word(), word()]) {
            use IntOp::*;
            for op in [And, Or, Xor, Add, Mul, MulHiUnsigned, MulHiSigned, Carry, Eq, Ne]
                .into_iter()
                .chain([MinUnsigned, MaxUnsigned, MinSigned, MaxSigned])
            {
                prop_assert_eq!(op.undefined([a, b, 0], [ua, ub, 0]), op.undefined([b, a, 0], [ub, ua, 0]), "{:?}", op);
            }
        }
    }

    #[test]
    fn masking_and_low_bits_stay_defined() {
        assert_eq!(IntOp::And.undefined([7, 0xff, 0], [0xffff_ff00, 0, 0]), 0);
        assert_eq!(IntOp::Add.undefined([7, 9, 0], [0xffff_0000, 0, 0]) & 0xffff, 0);
        assert_eq!(IntOp::Mul.undefined([7, 9, 0], [0xffff_0000, 0, 0]) & 0xffff, 0);
        assert_eq!(IntOp::MaxUnsigned.undefined([7, !0, 0], [!0, 0, 0]), 0);
        assert_eq!(IntOp::Select.undefined([1, 5, 6], [0, 0, !0]), 0);
    }
}
