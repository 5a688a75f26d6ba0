//! Comparisons.

use wavecheck_isa::mir::{FloatPredicate, IntPredicate};
use wavecheck_isa::opcode::Sign::{Signed, Unsigned};
use wavecheck_isa::opcode::Test;

use crate::emit::Value;
use crate::primitive::Relation;

pub(crate) fn test<'b>(test: Test, a: Value<'b>, b: Value<'b>) -> Value<'b> {
    match test {
        Test::Never => a.builder().constant(1, 0),
        Test::Always => a.builder().constant(1, 1),
        Test::Int(predicate) => ints(predicate, a, b),
        Test::Float(predicate) => floats(predicate, a, b),
        Test::Class => (b >> a.class()).bit(0),
    }
}

pub(crate) fn ints<'b>(predicate: IntPredicate, a: Value<'b>, b: Value<'b>) -> Value<'b> {
    match predicate {
        IntPredicate::Eq => a.equals(b),
        IntPredicate::Ne => a.differs(b),
        IntPredicate::Ult => a.less(b, Unsigned),
        IntPredicate::Slt => a.less(b, Signed),
        IntPredicate::Ugt => b.less(a, Unsigned),
        IntPredicate::Sgt => b.less(a, Signed),
        IntPredicate::Ule => !b.less(a, Unsigned),
        IntPredicate::Sle => !b.less(a, Signed),
        IntPredicate::Uge => !a.less(b, Unsigned),
        IntPredicate::Sge => !a.less(b, Signed),
    }
}

pub(crate) fn floats<'b>(predicate: FloatPredicate, a: Value<'b>, b: Value<'b>) -> Value<'b> {
    // LLVM's number has a bit for each relation that satisfies the predicate.
    let relations = [Relation::EQUAL, Relation::GREATER, Relation::LESS, Relation::UNORDERED].into_iter().enumerate();
    a.fcmp(relations.filter(|(bit, _)| predicate as u8 >> bit & 1 == 1).map(|(_, one)| one).collect(), b)
}
