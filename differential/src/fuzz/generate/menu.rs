//! The opcodes of the interpreter's table that a generator may draw.

use wavecheck_isa::valu::{Encoding, Form};
use wavecheck_isa::{Dialect, Target};
use wavecheck_sim::{Opcode, Operands, opcodes};

use super::dice::Dice;
use crate::fuzz::Profile;
use crate::fuzz::profile::Construct;

/// The first of the known dialects to have each opcode that not all have, by the start of its name.
const INTRODUCED: &[(Dialect, &[&str])] = &[
    (Dialect::LLVM_19, &["G_FEXP10", "G_FLDEXP", "G_STRICT_FLDEXP", "G_AMDGPU_FMED3", "G_FTAN", "G_CONSTANT_FOLD"]),
    (Dialect::LLVM_22, &["G_ABD", "G_FMINIMUMNUM", "G_FMAXIMUMNUM"]),
];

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

/// Opcodes with their weights, and apart from them the profile's favourites.
pub(super) struct Choices([Vec<(&'static Opcode, u32)>; 2]);

impl Choices {
    /// `None` if several draws gave nothing suitable.
    pub fn draw(&self, dice: &Dice, suits: impl Fn(&Opcode) -> bool) -> Option<&'static Opcode> {
        let [all, favourites] = &self.0;
        let list = || if !favourites.is_empty() && dice.percent(55) { favourites } else { all };
        (0..200).map(|_| dice.weighted(list())).find(|opcode| suits(opcode))
    }
}

impl Menu {
    pub fn new(profile: Profile, target: Target, dialect: Dialect) -> Self {
        let choices = |belongs: fn(Operands<'_>) -> bool| {
            let known = opcodes().iter().filter(|opcode| belongs(opcode.operands()) && exists(opcode, target, dialect));
            let all: Vec<_> =
                known.map(|opcode| (opcode, weight(opcode, &profile))).filter(|item| item.1 > 0).collect();
            let is_favourite = |opcode: &Opcode| profile.favourites.iter().any(|part| opcode.name().contains(part));
            let favourites = all.iter().copied().filter(|(opcode, _)| is_favourite(opcode)).collect();
            Choices([all, favourites])
        };
        Self {
            profile,
            target,
            dialect,
            constructs: profile.weights(),
            vector: choices(|operands| matches!(operands, Operands::Vector(signature, _) if !signature.is_compare())),
            compares: choices(|operands| matches!(operands, Operands::Vector(signature, _) if signature.is_compare())),
            scalar: choices(|operands| matches!(operands, Operands::Scalar(_))),
            generic: choices(|operands| matches!(operands, Operands::SameType { .. })),
        }
    }

    /// The opcode with this name, if the processor has it.
    pub fn find(&self, name: &str) -> Option<&'static Opcode> {
        opcodes().iter().find(|opcode| opcode.name() == name && exists(opcode, self.target, self.dialect))
    }
}

fn exists(opcode: &Opcode, target: Target, dialect: Dialect) -> bool {
    let mut later = INTRODUCED.iter().filter(|(first, _)| dialect < *first).flat_map(|(_, names)| *names);
    opcode.is_available(target) && !later.any(|name| opcode.name().starts_with(name))
}

fn weight(opcode: &Opcode, profile: &Profile) -> u32 {
    let name = opcode.name();
    match opcode.operands() {
        // Terminators and writes to EXEC belong to control flow, which is written whole.
        _ if name.ends_with("_term") || name.starts_with("V_CMPX") || name.starts_with("V_CMPSX") => 0,
        // The legalizer has no rule for these, so no later pass meets them.
        _ if profile.stage().preparation().is_some() && ["G_ABDS", "G_ABDU", "G_FNEARBYINT"].contains(&name) => 0,
        Operands::Scalar(signature) if signature.saves_exec.is_some() => 0,
        Operands::Vector(signature, form) => {
            let is_short = signature.encoding == Encoding::Short;
            let usual = if matches!(form, Form::Dpp | Form::Sdwa) { 1 } else { 6 };
            let binary = if is_short && signature.sources.len() > 1 { 2 } else { 1 };
            usual * binary * if is_short && profile.favours_short { 4 } else { 1 }
        }
        _ => 1,
    }
}
