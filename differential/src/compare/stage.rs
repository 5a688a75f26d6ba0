//! Which promises of finished code a second version is held to.
//!
//! A promise counts from the pass that makes it. Where no pass is named, the versions show how far they have got.

use wavecheck_isa::mir::{Function, Instruction};
use wavecheck_isa::opcode::{Issue, Properties, Pseudo};
use wavecheck_isa::{AddressSpace, Features, Target};

/// llc's last passes, in order.
const LATE_PASSES: [&str; 12] = [
    "si-memory-legalizer",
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

/// What is not checked of a pass.
struct Unchecked {
    pass: &'static str,
    what: &'static str,
    concerns: fn(&Instruction, Target) -> bool,
}

const UNCHECKED: [Unchecked; 3] = [
    Unchecked {
        pass: "si-insert-waitcnts",
        what: "the waits for a load into LDS, and for the sources of GDS and of gfx6's stores",
        concerns: has_unchecked_wait,
    },
    Unchecked { pass: "post-RA-hazard-rec", what: "the hazards that the manual does not list", concerns: |_, _| true },
    Unchecked { pass: "amdgpu-wait-sgpr-hazards", what: "the hazards of scalar registers", concerns: |_, _| true },
];

fn has_unchecked_wait(instruction: &Instruction, target: Target) -> bool {
    let is_in = |space| instruction.memory.iter().any(|access| access.address_space == Some(space));
    match Issue::of(&instruction.opcode) {
        Issue::VectorMemory(_) if instruction.defs.is_empty() => {
            instruction.memory.is_empty() || is_in(AddressSpace::LOCAL) || !target.has(Features::GFX7_OPCODES)
        }
        Issue::Lds => !is_in(AddressSpace::LOCAL),
        _ => false,
    }
}

/// What lies between two versions.
#[derive(Clone, Copy)]
pub enum Stage<'a> {
    /// With commas between.
    Passes(&'a str),
    Unnamed,
    /// They are in two files that are the same throughout. All that can be asked is whether a pass left something out.
    Idle,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Promise {
    /// Atomics and fences have the waits and cache controls that their ordering needs.
    Ordering,
    /// Nothing uses a result of memory before it has come.
    Waits,
    /// Enough lies between the two instructions of a hazard.
    Room,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Duty {
    /// Every lapse counts.
    Make,
    /// Only a kind of lapse that the first version does not have counts.
    Keep,
}

impl Promise {
    /// The pass that makes it, and those that follow.
    fn passes(self) -> &'static [&'static str] {
        let maker = match self {
            Self::Ordering => "si-memory-legalizer",
            Self::Waits => "si-insert-waitcnts",
            Self::Room => "post-RA-hazard-rec",
        };
        &LATE_PASSES[LATE_PASSES.iter().position(|&pass| pass == maker).unwrap_or_default()..]
    }

    fn is_shown_by(self, instruction: &Instruction) -> bool {
        let opcode = &instruction.opcode;
        match self {
            Self::Ordering => Issue::lowers_a_fence(opcode),
            Self::Waits => Issue::is_hard_wait(opcode),
            // A pin has operands, and a pad has none.
            Self::Room => match Issue::of(opcode) {
                Issue::Nop => instruction.implicit.is_empty(),
                issue => issue == Issue::AluWait,
            },
        }
    }
}

impl<'a> Stage<'a> {
    /// Without the numbers of instances.
    fn names(self) -> impl Iterator<Item = &'a str> {
        let passes = if let Self::Passes(passes) = self { Some(passes) } else { None };
        passes.into_iter().flat_map(|passes| passes.split(',')).filter(|name| name.parse::<u32>().is_err())
    }

    pub(super) fn unchecked(self, function: &Function, target: Target) -> impl Iterator<Item = &'static str> {
        let named = UNCHECKED.into_iter().filter(move |row| self.names().any(|name| name == row.pass));
        named.filter(move |row| function.instructions().any(|one| (row.concerns)(one, target))).map(|row| row.what)
    }

    pub(super) fn duty(self, promise: Promise, versions: [&Function; 2]) -> Option<Duty> {
        let shows = |promise: Promise, side: usize| versions[side].instructions().any(|one| promise.is_shown_by(one));
        let duty = match self {
            Self::Passes(_) if self.names().any(|name| name == promise.passes()[0]) => Duty::Make,
            Self::Passes(_) if self.names().all(|name| promise.passes().contains(&name)) => Duty::Keep,
            Self::Passes(_) => return None,
            Self::Idle if promise == Promise::Room && has_no_pseudos(versions[1]) => Duty::Make,
            _ if shows(promise, 0) || promise != Promise::Waits && shows(Promise::Waits, 0) && !shows(promise, 1) => {
                Duty::Keep
            }
            _ if shows(promise, 1) => Duty::Make,
            _ => return None,
        };
        versions[1]
            .instructions()
            .flat_map(Instruction::registers)
            .all(|one| one.as_virtual().is_none())
            .then_some(duty)
    }
}

/// Whether llc printed it, at a stage when it had no copies and no fences left.
fn has_no_pseudos(function: &Function) -> bool {
    let is_pseudo = |one: &Instruction| one.does(Pseudo::Copy) || one.is(Properties::FENCE);
    function.header.flag("noVRegs") == Some(true) && !function.instructions().any(is_pseudo)
}
