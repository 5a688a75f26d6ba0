//! Comparisons.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use wavecheck_isa::mir::{FloatPredicate, IntPredicate};
use wavecheck_isa::valu::Kind;

use super::{BIT, Compute, F16, F32, F64, GFX6_7, I16, I32, I64, VectorTable};
use crate::emit::Value;
use crate::primitive::Relation;

/// Each float condition by AMD's name and by LLVM's, in the order of its [`Relation`] bits.
const FLOAT_CONDITIONS: [(&str, FloatPredicate); 16] = {
    use FloatPredicate::*;
    [
        ("F", False),
        ("LT", Olt),
        ("EQ", Oeq),
        ("LE", Ole),
        ("GT", Ogt),
        ("LG", One),
        ("GE", Oge),
        ("O", Ord),
        ("U", Uno),
        ("NGE", Ult),
        ("NLG", Ueq),
        ("NGT", Ule),
        ("NLE", Ugt),
        ("NEQ", Une),
        ("NLT", Uge),
        ("TRU", True),
    ]
};

/// Each integer condition by AMD's name, with the orders in which it holds.
pub(super) const INT_CONDITIONS: [(&str, &[Ordering]); 8] = [
    ("F", &[]),
    ("LT", &[Less]),
    ("EQ", &[Equal]),
    ("LE", &[Less, Equal]),
    ("GT", &[Greater]),
    ("NE", &[Less, Greater]),
    ("GE", &[Equal, Greater]),
    ("T", &[Less, Equal, Greater]),
];

pub(super) fn compare_ints<'b>(orders: &[Ordering], signed: bool, a: Value<'b>, b: Value<'b>) -> Value<'b> {
    match orders {
        [Less] => a.less(b, signed),
        [Equal] => a.equals(b),
        [Less, Equal] => !b.less(a, signed),
        [Greater] => b.less(a, signed),
        [Less, Greater] => a.differs(b),
        [Equal, Greater] => !a.less(b, signed),
        all_or_none => a.builder().constant(1, (!all_or_none.is_empty()).into()),
    }
}

pub(crate) fn int_predicate(predicate: IntPredicate) -> impl Compute {
    use IntPredicate::*;
    let orders: &[_] = match predicate {
        Eq => &[Equal],
        Ne => &[Less, Greater],
        Ugt | Sgt => &[Greater],
        Uge | Sge => &[Equal, Greater],
        Ult | Slt => &[Less],
        Ule | Sle => &[Less, Equal],
    };
    let signed = matches!(predicate, Sgt | Sge | Slt | Sle);
    as_compute(move |[a, b, ..]| compare_ints(orders, signed, a, b))
}

pub(crate) fn float_predicate(predicate: FloatPredicate) -> impl Compute {
    // LLVM's number has a bit for each relation that satisfies the predicate.
    let relations = [Relation::EQUAL, Relation::GREATER, Relation::LESS, Relation::UNORDERED].into_iter().enumerate();
    let relation = relations.filter(|(bit, _)| predicate as u8 >> bit & 1 == 1).map(|(_, one)| one).collect();
    as_compute(move |[a, b, ..]| a.fcmp(relation, b))
}

/// Lets the compiler infer a closure's lifetimes.
fn as_compute(compute: impl Compute) -> impl Compute {
    compute
}

pub(super) fn rows(t: &mut VectorTable) {
    for (prefix, writes_exec) in [("V_CMP", false), ("V_CMPX", true)] {
        for float in [F16, F32, F64] {
            for (name, predicate) in FLOAT_CONDITIONS {
                let compute = || float_predicate(predicate);
                t.short(format!("{prefix}_{name}_F{}", float.bits()), BIT, &[float; 2], compute()).writes_exec =
                    writes_exec;
                if float != F16 {
                    // These differ only in raising an exception for a quiet NaN.
                    let signalling = prefix.replace("CMP", "CMPS");
                    t.short(format!("{signalling}_{name}_F{}", float.bits()), BIT, &[float; 2], compute())
                        .on(GFX6_7)
                        .writes_exec = writes_exec;
                }
            }
            t.short(format!("{prefix}_CLASS_F{}", float.bits()), BIT, &[float, I32], |[a, classes, ..]| {
                (classes >> a.class()).bit(0)
            })
            .with(|s| (s.modified_sources, s.clamp) = (1, false))
            .writes_exec = writes_exec;
        }
        for (int, (sign, signed)) in
            [I16, I32, I64].into_iter().flat_map(|int: Kind| [('U', false), ('I', true)].map(|sign| (int, sign)))
        {
            for (name, orders) in INT_CONDITIONS {
                t.short(format!("{prefix}_{name}_{sign}{}", int.bits()), BIT, &[int; 2], move |[a, b, ..]| {
                    compare_ints(orders, signed, a, b)
                })
                .writes_exec = writes_exec;
            }
        }
    }
}
