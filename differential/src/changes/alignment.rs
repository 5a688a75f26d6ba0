//! Which instructions two versions of a function share.

use std::hash::{Hash, Hasher};

use imara_diff::{Algorithm, Diff, Token};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::dpp::DppControl;
use wavecheck_isa::mir::{Constraint, Function, Instruction, Operand, RegFlags, RegOperand};
use wavecheck_isa::valu::Field;

use super::renaming::Renaming;
use crate::verdict::Change;

/// A diff of two functions. Positions count [`Function::instructions`], and each list is in ascending order.
#[derive(Clone, Debug)]
pub(crate) struct Alignment {
    pub changed: Changed,
    pub kept: Vec<(usize, usize)>,
}

/// The positions of instructions that only one version has.
#[derive(Clone, Debug)]
pub(crate) struct Changed {
    pub removed: Vec<usize>,
    pub added: Vec<usize>,
}

impl Alignment {
    pub fn new(before: &Function, after: &Function) -> Self {
        let [old, new] = [before, after].map(|function| function.instructions().collect::<Vec<_>>());
        // Register numbers tell look-alike instructions apart, unless the pass or the printer renumbered them.
        let attempt = |by_number| {
            let fingerprints = [before, after].map(|function| fingerprints(function, by_number));
            with_same_values(common_subsequence(fingerprints), &old, &new)
        };
        let kept = std::cmp::max_by_key(attempt(false), attempt(true), Vec::len);
        let removed = complement(kept.iter().map(|pair| pair.0), old.len());
        let added = complement(kept.iter().map(|pair| pair.1), new.len());
        Self { changed: Changed { removed, added }, kept }
    }
}

impl Changed {
    pub fn count(&self) -> usize {
        self.removed.len() + self.added.len()
    }

    /// The text of the changed instructions in program order, with each run of removals before its additions.
    pub fn listing(&self, before: &Function, after: &Function) -> Vec<Change> {
        let [old, new] = [before, after].map(|function| function.instructions().collect::<Vec<_>>());
        // A position less its rank is the number of unchanged instructions above it.
        let removed = self
            .removed
            .iter()
            .enumerate()
            .map(|(rank, &position)| (position - rank, Change::Removed(annotated(before, old[position]))));
        let added = self
            .added
            .iter()
            .enumerate()
            .map(|(rank, &position)| (position - rank, Change::Added(annotated(after, new[position]))));
        let mut changes: Vec<_> = removed.chain(added).collect();
        changes.sort_by_key(|(unchanged_above, _)| *unchanged_above);
        let mut changes: Vec<_> = changes.into_iter().map(|(_, change)| change).collect();
        // One line of IR is several instructions, which may change though it does not.
        if before.is_translated() {
            let [old, new] =
                [&old, &new].map(|all| FxHashSet::from_iter(all.iter().filter_map(|one| one.source.as_deref())));
            let mut listed = FxHashSet::default();
            changes.retain(|(Change::Removed(text) | Change::Added(text))| {
                !(old.contains(&**text) && new.contains(&**text)) && listed.insert(text.clone())
            });
        }
        changes
    }
}

/// The instruction's text, with its DPP control spelled out in a comment.
fn annotated(function: &Function, instruction: &Instruction) -> String {
    let text = function.display(instruction);
    let decoded = Decoded::new(instruction, None).ok();
    let control = decoded.and_then(|decoded| DppControl::new(decoded.get(Field::DppControl)?.as_immediate()?));
    control.map_or_else(|| text.to_string(), |control| format!("{text} ; {control}"))
}

fn complement(ascending: impl Iterator<Item = usize>, length: usize) -> Vec<usize> {
    let mut ascending = ascending.peekable();
    (0..length).filter(|index| ascending.next_if_eq(index).is_none()).collect()
}

/// A hash of each instruction, without liveness flags and block numbers.
fn fingerprints(function: &Function, by_number: bool) -> Vec<u64> {
    let hash_register = |operand: &RegOperand, hasher: &mut FxHasher| {
        (operand.subreg, operand.flags - (RegFlags::KILLED | RegFlags::DEAD | RegFlags::RENAMABLE)).hash(hasher);
        let info = operand.as_virtual().and_then(|register| function.registers.get(&register));
        match operand.as_physical() {
            // In wave32, llc narrows an implicit VCC to its low half.
            Some(register) if operand.flags.contains(RegFlags::IMPLICIT) => register.first().hash(hasher),
            _ if by_number || info.is_none() => operand.register.hash(hasher),
            _ => {}
        }
        if let Some(info) = info.filter(|_| operand.is_def()) {
            (std::mem::discriminant(&info.constraint), info.ty).hash(hasher);
            match &info.constraint {
                Constraint::Bank(bank) => bank.hash(hasher),
                Constraint::Class(class) => (class.bits(), class.is_vector()).hash(hasher),
                Constraint::None => {}
            }
        }
    };
    let fingerprint = |instruction: &Instruction| {
        let mut hasher = FxHasher::default();
        (&instruction.opcode, instruction.flags).hash(&mut hasher);
        for operand in &instruction.operands {
            match operand {
                Operand::Register(_) | Operand::Block(_) | Operand::Other(_) => 0_u8.hash(&mut hasher),
                _ => operand.hash(&mut hasher),
            }
        }
        instruction.registers().for_each(|operand| hash_register(operand, &mut hasher));
        instruction
            .memory
            .iter()
            .for_each(|access| (access.ty, access.align, access.volatile, access.ordering).hash(&mut hasher));
        hasher.finish()
    };
    function.instructions().map(fingerprint).collect()
}

/// A diff costs more than linear time, so very long functions are compared through a sliding window.
fn common_subsequence([old, new]: [Vec<u64>; 2]) -> Vec<(usize, usize)> {
    const MAX_WHOLE: usize = 4096;
    const WINDOW: usize = 512;
    let mut pairs = Vec::new();
    let mut start = (0, 0);
    loop {
        let rest = [&old[start.0..], &new[start.1..]];
        let is_last = rest.iter().map(|side| side.len()).min() <= Some(MAX_WHOLE);
        let mut found = diff(if is_last { rest } else { rest.map(|side| &side[..WINDOW]) });
        if !is_last {
            // Pairs near the far edge were chosen without sight of what follows.
            found.truncate(found.partition_point(|pair| pair.0.max(pair.1) < WINDOW / 2).max(1));
        }
        pairs.extend(found.iter().map(|pair| (start.0 + pair.0, start.1 + pair.1)));
        if is_last {
            return pairs;
        }
        let step = found.last().map_or((WINDOW / 2, WINDOW / 2), |pair| (pair.0 + 1, pair.1 + 1));
        start = (start.0 + step.0, start.1 + step.1);
    }
}

fn diff(fingerprints: [&[u64]; 2]) -> Vec<(usize, usize)> {
    let mut tokens = FxHashMap::default();
    let mut intern = |fingerprint| {
        let next = Token(tokens.len() as u32);
        *tokens.entry(fingerprint).or_insert(next)
    };
    let [old, new] = fingerprints.map(|side| side.iter().copied().map(&mut intern).collect::<Vec<_>>());
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, &old, &new, tokens.len() as u32);
    let surviving = (0..old.len()).filter(|&index| !diff.is_removed(index as u32));
    surviving.zip((0..new.len()).filter(|&index| !diff.is_added(index as u32))).collect()
}

/// Drops the pairs that look alike but read different values.
fn with_same_values(mut pairs: Vec<(usize, usize)>, old: &[&Instruction], new: &[&Instruction]) -> Vec<(usize, usize)> {
    let mut renaming = Renaming::default();
    // Results go first, since a loop can read a value above its definition.
    for results in [true, false] {
        pairs.retain(|&(before, after)| {
            let operands = old[before].registers().zip(new[after].registers());
            operands
                .filter(|(operand, _)| operand.is_def() == results)
                .filter_map(|(before, after)| before.as_virtual().zip(after.as_virtual()))
                .all(|(before, after)| renaming.pair(before, after))
        });
    }
    pairs
}
