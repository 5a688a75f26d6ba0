//! Holds a version to the promises that no trial can test: that it waits for memory, and leaves room for hazards.
//!
//! A promise counts from the pass that makes it, and a later pass is blamed only for a kind of lapse that is new.

use std::mem::discriminant;

use wavecheck_isa::ir::{CallingConvention, IrModule};
use wavecheck_isa::mir::Function;
use wavecheck_isa::opcode::{Counter, Issue};
use wavecheck_isa::timing::{Entry, Lapse, LapseKind, hazards, missing_waits};
use wavecheck_isa::{Features, Target};

use super::checker::Checker;
use crate::caveat::Caveat;
use crate::changes::Alignment;
use crate::difference::{Difference, Quoted, Shortfall};
use crate::state::State;
use crate::verdict::{Comparison, Counterexample, Verdict};

/// llc's last passes, in order.
const LATE_PASSES: [&str; 11] = [
    "si-insert-waitcnts",
    "si-mode-register",
    "si-insert-hard-clauses",
    "si-late-branch-lowering",
    "amdgpu-set-wave-priority",
    "si-pre-emit-peephole",
    "post-RA-hazard-rec",
    "amdgpu-wait-sgpr-hazards",
    "amdgpu-insert-delay-alu",
    "branch-relaxation",
    "amdgpu-preload-kern-arg-prolog",
];
const MAKES_WAITS: usize = 0;
const MAKES_ROOM: usize = 6;

/// What is not checked of a pass.
const UNCHECKED: [(&str, &str); 4] = [
    ("si-memory-legalizer", "that waits and cache controls give each atomic its ordering"),
    ("si-insert-waitcnts", "that waits order memory, and guard the sources of exports"),
    ("post-RA-hazard-rec", "every hazard: the manual lists the rules, and none is for gfx10 or later"),
    ("amdgpu-wait-sgpr-hazards", "the hazards of scalar registers"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Duty {
    Make,
    Keep,
}

impl Checker {
    /// Adds to what trials have shown. `passes` are separated by commas. Without them, the versions show their stage.
    #[doc(hidden)]
    pub fn check_timing(
        &self,
        comparison: &mut Comparison,
        versions: [&Function; 2],
        ir: &IrModule,
        passes: Option<&str>,
    ) {
        let names: Vec<_> = passes.into_iter().flat_map(|passes| passes.split(',')).collect();
        let is_unchanged = matches!(comparison.verdict, Verdict::Unchanged);
        let unchecked = UNCHECKED.iter().filter(|row| names.contains(&row.0) && !is_unchanged);
        comparison.caveats.extend(unchecked.map(|row| Caveat::Unchecked(row.1)));
        let duty = |maker: usize, is_sign: fn(&wavecheck_isa::mir::Instruction) -> bool| {
            let duty = match (passes, versions.map(|version| version.instructions().any(is_sign))) {
                (Some(_), _) if names.contains(&LATE_PASSES[maker]) => Duty::Make,
                (Some(_), _)
                    if names.iter().all(|name| LATE_PASSES[maker..].contains(name) || name.parse::<u32>().is_ok()) =>
                {
                    Duty::Keep
                }
                (None, [false, true]) => Duty::Make,
                (None, [true, _]) => Duty::Keep,
                _ => return None,
            };
            Some(duty).filter(|&duty| duty == Duty::Make || !is_unchanged)
        };
        if matches!(comparison.verdict, Verdict::Mismatch(_))
            || passes.is_some() && !names.iter().any(|name| LATE_PASSES.contains(name))
        {
            return;
        }
        let waits = duty(MAKES_WAITS, |one| Issue::is_hard_wait(&one.opcode));
        // A pin has operands, and a pad has none.
        let room = duty(MAKES_ROOM, |one| Issue::of(&one.opcode) == Issue::Nop && one.implicit.is_empty());
        // People leave the wait on entry out of the code that they write.
        let is_owed = |lapse: &Lapse| passes.is_some() || waits == Some(Duty::Keep) || lapse.kind != LapseKind::Entry;
        let of_waits = |version: &Function| self.missing_waits(version, ir).into_iter().filter(is_owed).collect();
        let lapse = (waits.and_then(|duty| blamed(duty, versions, of_waits)))
            .or_else(|| blamed(room?, versions, |version| hazards(version, self.target)));
        if let Some(found) = lapse.and_then(|lapse| counterexample(lapse, versions, self.target)) {
            (comparison.verdict, comparison.hindrance) = (Verdict::Mismatch(Box::new(found)), None);
        }
    }

    fn missing_waits(&self, version: &Function, ir: &IrModule) -> Vec<Lapse> {
        let signature = ir.function(&version.name);
        let is_launched = signature.is_some_and(|one| one.convention != CallingConvention::Callable)
            || version.machine_info().flag("isEntryFunction") == Some(true);
        let is_split = ir.features(&version.name, &self.features).contains("+tgsplit");
        missing_waits(version, self.target, if is_launched { Entry::Launched } else { Entry::Called }, !is_split)
    }
}

fn blamed(duty: Duty, [before, after]: [&Function; 2], lapses: impl Fn(&Function) -> Vec<Lapse>) -> Option<Lapse> {
    let is_allocated = after.instructions().flat_map(|one| one.registers()).all(|one| one.as_virtual().is_none());
    let new = Some(is_allocated.then(|| lapses(after))?).filter(|new| !new.is_empty())?;
    let old = if duty == Duty::Keep { lapses(before) } else { Vec::new() };
    // Only a fence asks for the wait at a barrier, so all that can be seen is whether one was lost.
    let count = |all: &[Lapse], kind| all.iter().filter(|one| discriminant(&one.kind) == discriminant(&kind)).count();
    let is_new = |lapse: &&Lapse| match lapse.kind {
        LapseKind::Barrier => duty == Duty::Keep && count(&new, lapse.kind) > count(&old, lapse.kind),
        _ => count(&old, lapse.kind) == 0,
    };
    new.iter().find(is_new).copied()
}

fn counterexample(lapse: Lapse, [before, after]: [&Function; 2], target: Target) -> Option<Counterexample> {
    let shortfall = match lapse.kind {
        LapseKind::Use { register, counter, count } => {
            Shortfall::Use { register, counter: name(counter, target), count }
        }
        LapseKind::Entry => Shortfall::Entry,
        LapseKind::Return { counter } => Shortfall::Return { counter: name(counter, target) },
        LapseKind::Barrier => Shortfall::Barrier,
        LapseKind::Hazard { needed, found } => Shortfall::Hazard { needed, found },
    };
    let earlier = lapse.after.and_then(|position| Quoted::at(after, position));
    let difference = Difference::Timing { shortfall, at: Quoted::at(after, lapse.at)?, after: earlier };
    Some(Counterexample {
        trial: 0,
        input: State::default(),
        input_summary: "any that leads from the one instruction to the other".to_owned(),
        summary: difference.to_string(),
        difference,
        lanes: None,
        changes: Alignment::new(before, after).changed.listing(before, after),
        exposed_at: None,
        exposed_by: None,
        first_difference: None,
        assumptions: Vec::new(),
    })
}

fn name(counter: Counter, target: Target) -> &'static str {
    match (counter, target.has(Features::GFX12_OPCODES)) {
        (Counter::Load, true) => "loadcnt",
        (Counter::Store, true) => "storecnt",
        (Counter::Sample, true) => "samplecnt",
        (Counter::Bvh, true) => "bvhcnt",
        (Counter::Lds, true) => "dscnt",
        (Counter::Scalar, true) => "kmcnt",
        (Counter::Lds | Counter::Scalar, false) => "lgkmcnt",
        (Counter::Store, false) => "vscnt",
        (_, false) => "vmcnt",
    }
}
