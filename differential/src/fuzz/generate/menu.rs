//! The opcodes that a generator may draw.

use rustc_hash::FxHashSet;
use wavecheck_isa::opcode::{
    Descriptor, GenericFloat, GenericInt, GenericOp, GenericTraits, Operation, Properties, VectorTraits, descriptors,
    stem,
};
use wavecheck_isa::valu::{Encoding, Form, Halves};
use wavecheck_isa::{Dialect, Target};

use super::dice::Dice;
use crate::fuzz::profile::{Construct, Profile};

pub(super) type Opcode = &'static Descriptor;

pub(super) struct Menu {
    pub profile: Profile,
    pub target: Target,
    pub dialect: Dialect,
    pub constructs: Vec<(Construct, u32)>,
    pub vector: Choices,
    pub compares: Choices,
    pub scalar: Choices,
    pub generic: Choices,
}

/// Opcodes with their weights.
pub(super) struct Choices {
    all: Vec<(Opcode, u32)>,
    favourites: Vec<(Opcode, u32)>,
}

impl Choices {
    /// `None` if several draws gave nothing suitable.
    pub fn draw(&self, dice: &Dice, suits: impl Fn(Opcode) -> bool) -> Option<Opcode> {
        let list = || if !self.favourites.is_empty() && dice.percent(55) { &self.favourites } else { &self.all };
        (0..200).map(|_| dice.weighted(list())).find(|&opcode| suits(opcode))
    }
}

impl Menu {
    pub fn new(profile: Profile, target: Target, dialect: Dialect) -> Self {
        let named = descriptors().iter().filter(|opcode| profile.favourites.contains(&opcode.operation));
        let favourite_stems: FxHashSet<_> = named.map(|opcode| stem(&opcode.name)).collect();
        let exists = |opcode: Opcode| {
            is_written(opcode, target, dialect)
                && opcode.generic().is_none_or(|row| row.since <= dialect.max(Dialect::LLVM_15))
        };
        let choices = |belongs: fn(Opcode) -> bool| {
            let known = descriptors().iter().filter(|&opcode| belongs(opcode) && exists(opcode));
            let all: Vec<_> =
                known.map(|opcode| (opcode, weight(opcode, &profile))).filter(|item| item.1 > 0).collect();
            let favourites =
                all.iter().copied().filter(|(opcode, _)| favourite_stems.contains(&stem(&opcode.name))).collect();
            Choices { all, favourites }
        };
        Self {
            profile,
            target,
            dialect,
            constructs: profile.weights(),
            vector: choices(|opcode| opcode.vector().is_some_and(|(_, signature)| !signature.is_compare())),
            compares: choices(|opcode| opcode.vector().is_some_and(|(_, signature)| signature.is_compare())),
            scalar: choices(|opcode| opcode.scalar().is_some()),
            generic: choices(|opcode| opcode.generic().is_some_and(|row| row.has(GenericTraits::SAME_TYPE))),
        }
    }

    /// The processor's opcode for an operation, if it has one.
    pub fn find(&self, operation: impl Into<Operation>, form: Form) -> Option<Opcode> {
        Descriptor::doing(operation, form).find(|opcode| is_written(opcode, self.target, self.dialect))
    }
}

/// The generator has no registers of 16 bits. Up to LLVM 19, the opcodes that do without have other names. Their short
/// forms reach only the first 128 registers, which takes classes of their own.
fn is_written(opcode: Opcode, target: Target, dialect: Dialect) -> bool {
    let halves = opcode.vector().map_or(Halves::Unnamed, |(_, signature)| signature.halves);
    let is_long = matches!(opcode.form, Form::E64 | Form::LongDpp);
    opcode.is_available(target)
        && (halves == Halves::Unnamed || halves == Halves::Fake16 && is_long && dialect >= Dialect::LLVM_22)
}

fn weight(opcode: Opcode, profile: &Profile) -> u32 {
    match opcode.operation {
        // Terminators and writes to EXEC belong to control flow, which is written whole.
        _ if opcode.is(Properties::TERMINATOR) => 0,
        Operation::Scalar(op) if op.row().exec.is_some() => 0,
        Operation::Vector(op)
            if op.row().has(VectorTraits::WRITES_EXEC) || op.row().has(VectorTraits::SCALAR_RESULT) =>
        {
            0
        }
        Operation::Vector(op) => {
            let is_short = op.row().encoding == Encoding::Short;
            let usual = if opcode.form.is_dpp() || opcode.form == Form::Sdwa { 1 } else { 6 };
            let binary = if is_short && op.row().sources.len() > 1 { 2 } else { 1 };
            usual * binary * if is_short && profile.favours_short { 4 } else { 1 }
        }
        // The legalizer has no rule for these, so no later pass meets them.
        Operation::Generic(
            GenericOp::Int(GenericInt::G_ABDS | GenericInt::G_ABDU) | GenericOp::Float(GenericFloat::G_FNEARBYINT),
        ) if profile.stage().preparation().is_some() => 0,
        _ => 1,
    }
}
