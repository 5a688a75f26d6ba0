//! Edits that keep every instruction but make one plainer, and the measure of what is plain.

use wavecheck_isa::analysis::{Site, sites};
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{Flags, Function, Instruction, Operand, Yaml};
use wavecheck_isa::valu::Field;

use super::edits::{edited, is_argument};

/// The keys of a header that say which stage a function is at.
const STAGE_KEYS: [&str; 4] = ["tracksRegLiveness", "legalized", "regBankSelected", "selected"];

/// Every accepted edit lowers this, so reduction ends.
pub(super) fn complexity(function: &Function) -> [usize; 3] {
    let sum = |measure: fn(&Instruction) -> usize| function.instructions().map(measure).sum::<usize>();
    let keys = if let Yaml::Map(entries) = &function.header { entries.len() } else { 0 };
    [
        function.blocks.len() + sum(|instruction| if is_argument(instruction) { 2 } else { 3 }),
        keys + sum(|instruction| instruction.implicit.len()),
        sum(|instruction| flags(instruction).count() + modifiers(instruction).len()),
    ]
}

pub(super) fn all(function: &Function) -> impl Iterator<Item = Function> {
    let plainer = sites(function).flat_map(move |(Site { block, index, .. }, instruction)| {
        let versions = plainer(instruction).into_iter();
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

fn plainer(instruction: &Instruction) -> Vec<Instruction> {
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
    versions
}

fn flags(instruction: &Instruction) -> impl Iterator<Item = Flags> {
    (instruction.flags - Flags::NOFPEXCEPT).iter()
}

/// The modifiers that have an effect: the position of each, and the value that has none.
fn modifiers(instruction: &Instruction) -> Vec<(usize, i64)> {
    let decoded = Decoded::new(instruction, None).ok().filter(|decoded| decoded.descriptor.vector().is_some());
    let neutral = |field| match field {
        Field::Modifiers(_) | Field::Clamp | Field::Omod => Some(0),
        Field::RowMask | Field::BankMask => Some(15),
        Field::DstSel | Field::SourceSel(_) => Some(6),
        _ => None,
    };
    let fields = decoded.iter().flat_map(Decoded::operands).enumerate();
    let neutrals = fields.filter_map(|(position, (field, _))| Some((position, neutral(field)?)));
    neutrals.filter(|&(position, value)| instruction.operands[position] != Operand::Immediate(value)).collect()
}
