//! Comparisons.

use wavecheck_isa::valu::Kind;

use super::{BIT, Compute, F16, F32, F64, GFX6_7, I16, I32, I64, VectorTable};
use crate::build::Value;
use crate::primitive::Relation;

/// Each float condition by AMD's name and by LLVM's, in the order of its [`Relation`] bits.
const FLOAT_CONDITIONS: [(&str, &str); 16] = [
    ("F", "false"),
    ("LT", "olt"),
    ("EQ", "oeq"),
    ("LE", "ole"),
    ("GT", "ogt"),
    ("LG", "one"),
    ("GE", "oge"),
    ("O", "ord"),
    ("U", "uno"),
    ("NGE", "ult"),
    ("NLG", "ueq"),
    ("NGT", "ule"),
    ("NLE", "ugt"),
    ("NEQ", "une"),
    ("NLT", "uge"),
    ("TRU", "true"),
];

/// Likewise for integers.
pub(super) const INT_CONDITIONS: [&str; 8] = ["F", "LT", "EQ", "LE", "GT", "NE", "GE", "T"];

pub(super) fn compare_ints<'b>(condition: usize, signed: bool, a: Value<'b>, b: Value<'b>) -> Value<'b> {
    match INT_CONDITIONS[condition] {
        "LT" => a.less(b, signed),
        "EQ" => a.equals(b),
        "LE" => !b.less(a, signed),
        "GT" => b.less(a, signed),
        "NE" => a.differs(b),
        "GE" => !a.less(b, signed),
        always => a.builder().constant(1, (always == "T").into()),
    }
}

fn compare_floats<'b>(condition: usize, a: Value<'b>, b: Value<'b>) -> Value<'b> {
    match Relation::from_bits_truncate(condition as u8) {
        relation if relation.is_empty() || relation.is_all() => a.builder().constant(1, relation.is_all().into()),
        relation => a.fcmp(relation, b),
    }
}

/// The comparison that `intpred(name)` stands for.
pub(crate) fn int_predicate(name: &str) -> Option<impl Compute + use<>> {
    let (signed, plain) = if name.len() == 3 { (name.starts_with('s'), name.get(1..)?) } else { (false, name) };
    let condition = INT_CONDITIONS.iter().position(|known| known.eq_ignore_ascii_case(plain))?;
    Some(as_compute(move |[a, b, ..]| compare_ints(condition, signed, a, b)))
}

/// The comparison that `floatpred(name)` stands for.
pub(crate) fn float_predicate(name: &str) -> Option<impl Compute + use<>> {
    let condition = FLOAT_CONDITIONS.iter().position(|&(_, known)| known == name)?;
    Some(as_compute(move |[a, b, ..]| compare_floats(condition, a, b)))
}

/// Lets the compiler infer a closure's lifetimes.
fn as_compute(compute: impl Compute) -> impl Compute {
    compute
}

pub(super) fn rows(t: &mut VectorTable) {
    for (prefix, writes_exec) in [("V_CMP", false), ("V_CMPX", true)] {
        for float in [F16, F32, F64] {
            for (condition, (name, _)) in FLOAT_CONDITIONS.into_iter().enumerate() {
                let compute = || as_compute(move |[a, b, ..]| compare_floats(condition, a, b));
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
            for (condition, name) in INT_CONDITIONS.into_iter().enumerate() {
                t.short(format!("{prefix}_{name}_{sign}{}", int.bits()), BIT, &[int; 2], move |[a, b, ..]| {
                    compare_ints(condition, signed, a, b)
                })
                .writes_exec = writes_exec;
            }
        }
    }
}
