//! Pairs of integer primitives that run as one, to save a pass over the lanes. They mean nothing new.

use super::int::{IntFunction, IntOp};
use super::specialize::specialized_enum;

macro_rules! fusions {
    ($d:tt $($name:ident = $first:ident then $second:ident,)*) => {
        specialized_enum! { $d
            /// `second(first(a, b), c)`.
            Fusion, with_fusion: $($name)*
        }

        impl Fusion {
            pub fn of(first: IntOp, second: IntOp) -> Option<Self> {
                match (first, second) {
                    $((IntOp::$first, IntOp::$second) => Some(Self::$name),)*
                    _ => None,
                }
            }

            #[inline(always)]
            pub fn parts(self) -> (IntOp, IntOp) {
                match self {
                    $(Self::$name => (IntOp::$first, IntOp::$second),)*
                }
            }
        }
    };
}

fusions! { $
    AddThree = Add then Add,
    SubtractTwo = Sub then Sub,
    MultiplyAdd = Mul then Add,
    HighProductAdd = MulHiUnsigned then Add,
    AddCarry = LtUnsigned then Add,
    ShiftAdd = Shl then Add,
    ShiftOr = Shl then Or,
    ShiftDownAdd = Lshr then Add,
    XorAdd = Xor then Add,
    UnsignedField = Lshr then And,
    SignedField = Shl then Ashr,
    MaskedSum = Add then And,
    MaskedProduct = And then Mul,
    MaskedOr = And then Or,
    MaskedEquals = And then Eq,
    MaskedLess = And then LtUnsigned,
}

impl IntFunction for Fusion {
    #[inline(always)]
    fn eval(self, [a, b, c]: [u32; 3]) -> u32 {
        let (first, second) = self.parts();
        second.eval([first.eval([a, b, 0]), c, 0])
    }

    #[inline(always)]
    fn undefined(self, [a, b, c]: [u32; 3], [ua, ub, uc]: [u32; 3]) -> u32 {
        let (first, second) = self.parts();
        second.undefined([first.eval([a, b, 0]), c, 0], [first.undefined([a, b, 0], [ua, ub, 0]), uc, 0])
    }
}
