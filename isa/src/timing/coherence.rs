//! Whether waits and cache controls give atomics and fences their ordering, by the memory model of LLVM's AMDGPUUsage.
//!
//! A fence leaves no trace but those, so what code owes is read from the version before. Where the model's sequence has
//! more than is surely needed, only the part that is counts.

use std::collections::BTreeMap;

use super::lapse::{Lapse, Shortfall, Traffic};
use super::pending::{Awaited, Key, Model, block_starts, is_global};
use crate::analysis::ordering_of;
use crate::decode::Decoded;
use crate::field::Field;
use crate::mir::{Function, Instruction, Operand};
use crate::opcode::{Cache, Issue, Properties};
use crate::ordering::{Bound, Ordering, Reach, Scope, Strength};
use crate::target::Features;

/// The bits of a cache policy. gfx940 calls the first sc0, and gfx12 has a scope of two bits.
const GLC: i64 = 1;
const SC1: i64 = 16;
const SCOPE_SHIFT: u32 = 3;

/// A version that has its waits and cache controls.
struct Lowered<'a> {
    model: Model,
    instructions: Vec<&'a Instruction>,
    block_starts: Vec<usize>,
    /// What may be under way before each instruction that can be reached, as the lapse that it would be.
    pending: BTreeMap<usize, Vec<(Traffic, Lapse)>>,
}

/// Holds `after`, which is `before` with its fences lowered, to the orderings that `before` asks for. `named` are the
/// scopes of the fences in the function's IR.
pub fn unmet_orderings([before, after]: [&Function; 2], model: Model, named: &[Scope]) -> Vec<Lapse> {
    let asked = |one: &Instruction| ordering_of(one, named, Bound::Weakest).filter(|_| !is_relaxed(one));
    if !before.instructions().any(|one| asked(one).is_some()) {
        return Vec::new();
    }
    let lowered = Lowered::new(after, model);
    let works: Vec<_> = (0..lowered.instructions.len()).filter(|&at| is_work(lowered.instructions[at])).collect();
    if works.len() != before.instructions().filter(|one| is_work(one)).count() {
        return Vec::new();
    }
    // The waits and controls between one instruction that both versions have and the next.
    let gap = |index: usize| {
        index.checked_sub(1).map_or(0, |last| works[last] + 1)
            ..works.get(index).map_or(lowered.instructions.len(), |&at| at)
    };
    let (mut lapses, mut index) = (Vec::new(), 0);
    for instruction in before.instructions() {
        match asked(instruction) {
            Some(ordering) if is_work(instruction) => {
                lapses.extend(lowered.atomic(works[index], ordering, [gap(index), gap(index + 1)]));
            }
            Some(ordering) => lapses.extend(lowered.fence(ordering, gap(index))),
            None => {}
        }
        index += usize::from(is_work(instruction));
    }
    lapses
}

/// Finds where `after` has lost a cache control, or a wait that `before` had at an atomic, a barrier or such a control.
pub fn lost_orderings(versions: [&Function; 2], model: Model) -> Vec<Lapse> {
    let [old, new] = versions.map(|version| {
        Vec::from_iter(version.instructions().enumerate().filter(|(_, one)| synchronises(one)).map(|(at, _)| at))
    });
    if old.is_empty() {
        return Vec::new();
    }
    let [before, after] = versions.map(|version| Lowered::new(version, model));
    let lost = before.lost_control(&after).map(|shortfall| Lapse {
        shortfall,
        at: new.first().map_or(0, |&at| at),
        after: None,
    });
    let pairs = old.iter().zip(&new).filter(|_| old.len() == new.len());
    let weakened = pairs.filter_map(|(&old, &new)| {
        let instruction = after.instructions[new];
        let orders_loads = matches!(Issue::of(&instruction.opcode), Issue::Cache(_))
            || instruction.memory.iter().filter_map(|one| one.ordering).any(|one| one.strength.releases());
        let was_pending = |traffic| before.pending.get(&old).is_none_or(|all| all.iter().any(|one| one.0 == traffic));
        let has_lost_bits = policy(before.instructions[old]) & !policy(instruction) & !GLC != 0
            || is_plain_load(instruction) && policy(before.instructions[old]) & !policy(instruction) != 0;
        let cached = has_lost_bits.then_some(Lapse { shortfall: Shortfall::CachedAtomic, at: new, after: None });
        after
            .first_pending(new, |traffic| (orders_loads || traffic != Traffic::Load) && !was_pending(traffic))
            .or(cached)
    });
    lost.into_iter().chain(weakened).collect()
}

/// Metadata can exempt an address space from the ordering.
fn is_relaxed(instruction: &Instruction) -> bool {
    instruction.attributes.iter().any(|attribute| attribute.starts_with("mmra"))
}

/// Whether lowering a fence neither adds nor removes it.
fn is_work(instruction: &Instruction) -> bool {
    let is_padding =
        matches!(Issue::of(&instruction.opcode), Issue::Meta | Issue::Nop | Issue::Wait(_) | Issue::Cache(_));
    !is_padding && !instruction.is(Properties::FENCE)
}

fn synchronises(instruction: &Instruction) -> bool {
    instruction.memory.iter().any(|access| access.atomic)
        || instruction.is(Properties::BARRIER)
        || matches!(Issue::of(&instruction.opcode), Issue::Cache(_))
}

fn is_plain_load(instruction: &Instruction) -> bool {
    !instruction.is(Properties::WRITES_OUT) && instruction.memory.iter().all(|access| !access.store)
}

/// All ones where it cannot be read.
fn policy(instruction: &Instruction) -> i64 {
    let operand = match Issue::of(&instruction.opcode) {
        Issue::Cache(_) => instruction.operands.first(),
        _ => Decoded::new(instruction, None).ok().and_then(|decoded| decoded.get(Field::CachePolicy)),
    };
    operand.and_then(Operand::as_immediate).unwrap_or(!0)
}

type Gap = std::ops::Range<usize>;

impl<'a> Lowered<'a> {
    fn new(function: &'a Function, model: Model) -> Self {
        let mut pending = BTreeMap::new();
        model.walk(function, |state, _, _, at| {
            let traffic = state.iter().filter_map(|(&Key { awaited, counter }, pending)| {
                let Awaited::Traffic(traffic) = awaited else { return None };
                let shortfall = Shortfall::Unordered { traffic, counter: model.name(counter) };
                Some((traffic, Lapse { shortfall, at, after: pending.access }))
            });
            pending.insert(at, traffic.collect());
        });
        Self { model, instructions: function.instructions().collect(), block_starts: block_starts(function), pending }
    }

    fn first_pending(&self, at: usize, counts: impl Fn(Traffic) -> bool) -> Option<Lapse> {
        self.pending.get(&at)?.iter().find(|one| counts(one.0)).map(|one| one.1)
    }

    fn lost_control(&self, later: &Self) -> Option<Shortfall> {
        let count = |version: &Self, cache| {
            version.instructions.iter().filter(|one| Issue::of(&one.opcode) == Issue::Cache(cache)).count()
        };
        let lost = Cache::ALL.into_iter().find(|&cache| count(self, cache) > count(later, cache))?;
        Some(if lost == Cache::WriteBack { Shortfall::NoWriteBack } else { Shortfall::NoInvalidation })
    }

    /// The scope, if its waves do not all go through the same caches.
    fn beyond_caches(&self, scope: Scope) -> Option<Reach> {
        let nearest = if self.model.spans_caches { Reach::Workgroup } else { Reach::Agent };
        Some(scope.reach).filter(|&reach| reach >= nearest)
    }

    fn atomic(&self, at: usize, Ordering { strength, scope }: Ordering, [before, after]: [Gap; 2]) -> Option<Lapse> {
        let instruction = self.instructions[at];
        let access = instruction.memory.iter().find(|access| is_global(access))?;
        let reach = self.beyond_caches(scope).filter(|_| strength != Strength::Unordered)?;
        if !self.passes_caches(instruction, reach) {
            return Some(Lapse { shortfall: Shortfall::CachedAtomic, at, after: None });
        }
        if strength.releases()
            && access.store
            && let Some(lapse) = self.release(scope, before)
        {
            return Some(lapse);
        }
        let is_its_own = |found: &Lapse| found.after == Some(at);
        if strength.acquires() && access.load { self.acquire(reach, after, is_its_own) } else { None }
    }

    fn fence(&self, Ordering { strength, scope }: Ordering, gap: Gap) -> Option<Lapse> {
        if strength.releases()
            && let Some(lapse) = self.release(scope, gap.clone())
        {
            return Some(lapse);
        }
        let is_load = |found: &Lapse| matches!(found.shortfall, Shortfall::Unordered { traffic: Traffic::Load, .. });
        if strength.acquires() { self.acquire(self.beyond_caches(scope)?, gap, is_load) } else { None }
    }

    fn release(&self, scope: Scope, gap: Gap) -> Option<Lapse> {
        let (has, reach) = (|feature| self.model.target.has(feature), self.beyond_caches(scope));
        let needs_write_back = match scope.reach {
            Reach::System => has(Features::GFX90A_OPCODES) || has(Features::GFX12_OPCODES),
            Reach::Agent => has(Features::GFX940_OPCODES),
            _ => false,
        };
        if needs_write_back && self.control(Cache::WriteBack, scope.reach, gap.clone()).is_none() {
            return Some(Lapse { shortfall: Shortfall::NoWriteBack, at: gap.end, after: None });
        }
        let orders_lds = scope.spans_spaces && scope.reach >= Reach::Workgroup && !self.model.is_split;
        let is_ordered = |traffic| match traffic {
            Traffic::LdsLoad | Traffic::LdsStore => orders_lds,
            _ => reach.is_some(),
        };
        // A gap can run on into a block that others lead to as well, and bring accesses of their own.
        let ends_block = self.block_starts.iter().any(|start| {
            (gap.start + 1..=gap.end).contains(start) || gap.is_empty() && *start == gap.end && gap.end > 0
        });
        self.first_pending(gap.end, is_ordered).filter(|_| !ends_block)
    }

    /// `is_acquired` tells the accesses that must be over before the caches are emptied.
    fn acquire(&self, reach: Reach, gap: Gap, is_acquired: impl Fn(&Lapse) -> bool) -> Option<Lapse> {
        let has = |feature| self.model.target.has(feature);
        let caches: &[Cache] = match reach {
            _ if !self.model.invalidates => &[],
            _ if has(Features::GFX12_OPCODES) || has(Features::GFX940_OPCODES) => &[Cache::Scoped],
            Reach::Workgroup if has(Features::GFX10_OPCODES) => &[Cache::Level0],
            _ if has(Features::GFX10_OPCODES) => &[Cache::Level0, Cache::Level1],
            Reach::System if has(Features::GFX90A_OPCODES) => &[Cache::Level1, Cache::Level2],
            _ => &[Cache::Level1],
        };
        caches.iter().find_map(|&cache| match self.control(cache, reach, gap.clone()) {
            Some(at) => self.pending.get(&at)?.iter().map(|one| one.1).find(&is_acquired),
            None => Some(Lapse { shortfall: Shortfall::NoInvalidation, at: gap.start.saturating_sub(1), after: None }),
        })
    }

    /// The last one in the gap that serves this scope.
    fn control(&self, cache: Cache, reach: Reach, gap: Gap) -> Option<usize> {
        let serves = |one: &Instruction| Issue::of(&one.opcode) == Issue::Cache(cache) && self.names_scope(one, reach);
        gap.rev().find(|&at| serves(self.instructions[at]))
    }

    fn passes_caches(&self, atomic: &Instruction, reach: Reach) -> bool {
        let has = |feature| self.model.target.has(feature);
        let is_update = atomic.memory.iter().any(|access| access.load && access.store);
        match () {
            _ if has(Features::GFX12_OPCODES) => self.names_scope(atomic, reach),
            _ if has(Features::GFX940_OPCODES) && is_update => reach < Reach::System || policy(atomic) & SC1 != 0,
            _ if has(Features::GFX940_OPCODES) => self.names_scope(atomic, reach),
            _ => !is_plain_load(atomic) || policy(atomic) & GLC != 0,
        }
    }

    /// Where a policy has a scope, whether that is this one or a wider.
    fn names_scope(&self, instruction: &Instruction, reach: Reach) -> bool {
        let (has, policy) = (|feature| self.model.target.has(feature), policy(instruction));
        let level = match () {
            _ if has(Features::GFX12_OPCODES) => policy >> SCOPE_SHIFT & 3,
            _ if has(Features::GFX940_OPCODES) => 2 * i64::from(policy & SC1 != 0) + (policy & GLC),
            _ => return true,
        };
        level >= reach as i64 - Reach::Wave as i64
    }
}
