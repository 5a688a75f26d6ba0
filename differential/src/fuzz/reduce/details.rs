//! Edits that keep every instruction but make one plainer, and the measure of what is plain.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use wavecheck_isa::Dialect;
use wavecheck_isa::mir::{Flags, Function, Instruction, Operand, Yaml};
use wavecheck_isa::valu::Field;
use wavecheck_sim::{Opcode, Operands, opcodes};

use super::edits::{edited, is_argument, sites};
use crate::Checker;

/// The keys of a header that say which stage a function is at.
const STAGE_KEYS: [&str; 4] = ["tracksRegLiveness", "legalized", "regBankSelected", "selected"];
/// How many other opcodes are tried in the place of one.
const SUBSTITUTES: usize = 2;

static POSITIONS: LazyLock<FxHashMap<&str, usize>> =
    LazyLock::new(|| opcodes().iter().enumerate().map(|(position, opcode)| (opcode.name(), position)).collect());

/// Every accepted edit lowers this, so reduction ends.
pub(super) fn complexity(function: &Function) -> [usize; 4] {
    let sum = |measure: fn(&Instruction) -> usize| function.instructions().map(measure).sum::<usize>();
    let keys = if let Yaml::Map(entries) = &function.header { entries.len() } else { 0 };
    [
        function.blocks.len() + sum(|instruction| if is_argument(instruction) { 2 } else { 3 }),
        keys + sum(|instruction| instruction.implicit.len()),
        sum(|instruction| flags(instruction).count() + modifiers(instruction).len()),
        sum(|instruction| POSITIONS.get(instruction.opcode.as_str()).copied().unwrap_or_default()),
    ]
}

pub(super) fn all<'a>(function: &'a Function, checker: &'a Checker) -> impl Iterator<Item = Function> {
    let plainer = sites(function).flat_map(move |((block, index), instruction)| {
        let versions = plainer(function, instruction, checker).into_iter();
        versions.map(move |version| edited(function, |function| function.blocks[block].instructions[index] = version))
    });
    shorter_headers(function).into_iter().chain(plainer)
}

fn shorter_headers(function: &Function) -> Vec<Function> {
    let Yaml::Map(entries) = &function.header else { return Vec::new() };
    let is_stage = |key: &str| STAGE_KEYS.contains(&key) && function.header.flag(key) == Some(true);
    let keeping = |keeps: &dyn Fn(&str) -> bool| {
        let kept = entries.iter().filter(|(key, _)| is_stage(key) || keeps(key));
        edited(function, |function| function.header = Yaml::Map(kept.cloned().collect()))
    };
    let without_one = entries.iter().map(|(dropped, _)| keeping(&|key| key != dropped));
    [keeping(&|_| false), keeping(&|key| key == "machineFunctionInfo")].into_iter().chain(without_one).collect()
}

fn plainer(function: &Function, instruction: &Instruction, checker: &Checker) -> Vec<Instruction> {
    let changed = |change: &dyn Fn(&mut Instruction)| {
        let mut copy = instruction.clone();
        change(&mut copy);
        copy
    };
    let reset =
        |copy: &mut Instruction, &(position, value): &(usize, i64)| copy.operands[position] = Operand::Immediate(value);
    let modifiers = modifiers(instruction);
    let mut versions = vec![changed(&|copy| {
        copy.flags &= Flags::NOFPEXCEPT;
        modifiers.iter().for_each(|modifier| reset(copy, modifier));
    })];
    versions.extend(flags(instruction).map(|flag| changed(&|copy| copy.flags.remove(flag))));
    versions.extend(modifiers.iter().map(|modifier| changed(&|copy| reset(copy, modifier))));
    // Another generic opcode may not be legal at the same type.
    if !(instruction.is_generic() && function.header.flag("legalized") == Some(true)) {
        let substitutes = substitutes(instruction).filter(|opcode| opcode.is_available(checker.target));
        versions
            .extend(substitutes.take(SUBSTITUTES).map(|opcode| changed(&|copy| copy.opcode = opcode.name().into())));
    }
    versions
}

fn flags(instruction: &Instruction) -> impl Iterator<Item = Flags> {
    (instruction.flags - Flags::NOFPEXCEPT).iter()
}

fn entry(instruction: &Instruction) -> Option<(usize, Operands<'static>)> {
    POSITIONS.get(instruction.opcode.as_str()).map(|&position| (position, opcodes()[position].operands()))
}

/// The modifiers that have an effect: the position of each, and the value that has none.
fn modifiers(instruction: &Instruction) -> Vec<(usize, i64)> {
    let Some((_, Operands::Vector(signature, form))) = entry(instruction) else { return Vec::new() };
    let mut layouts = Dialect::ALL.into_iter().map(|dialect| signature.layout(form, dialect));
    let fields = layouts.find(|fields| fields.len() == instruction.operands.len()).unwrap_or_default();
    let neutral = |field| match field {
        Field::Modifiers(_) | Field::Clamp | Field::Omod => Some(0),
        Field::RowMask | Field::BankMask => Some(15),
        Field::DstSel | Field::SourceSel(_) => Some(6),
        _ => None,
    };
    let neutrals = fields.into_iter().enumerate().filter_map(|(position, field)| Some((position, neutral(field)?)));
    neutrals.filter(|&(position, value)| instruction.operands[position] != Operand::Immediate(value)).collect()
}

/// Earlier opcodes of the table that take the same operands. A bug that does not depend on the opcode thus comes out
/// with the same one each time.
fn substitutes(instruction: &Instruction) -> impl Iterator<Item = &'static Opcode> {
    let (position, operands) = entry(instruction).unwrap_or((0, Operands::Other));
    let is_plain = |name: &str| !["CMPX", "_term", "PSEUDO", "K_"].iter().any(|part| name.contains(part));
    let earlier = &opcodes()[..if is_plain(&instruction.opcode) { position } else { 0 }];
    earlier.iter().filter(move |other| {
        is_plain(other.name())
            && match (operands, other.operands()) {
                (Operands::Vector(signature, form), Operands::Vector(other, other_form)) => {
                    (signature, form) == (other, other_form)
                }
                (Operands::Scalar(signature), Operands::Scalar(other)) => signature == other,
                (Operands::SameType { count, float }, Operands::SameType { count: other, float: other_float }) => {
                    (count, float) == (other, other_float)
                }
                _ => false,
            }
    })
}
