//! Which kind of code each pass takes, and which constructs it rewrites.

use wavecheck_isa::opcode::Operation;

use super::favourites::{EVERYDAY, EVERYDAY_GENERIC, MASK_LOGIC, MULTIPLY_ADDS_AND_TESTS, SINE};

/// How far compilation has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Generic opcodes on any type.
    Generic,
    /// Generic code that has been through the legalizer.
    Legalized,
    /// Legalized code with register banks.
    Banked,
    /// Machine opcodes in SSA form.
    Selected,
    /// Machine opcodes on physical registers.
    Allocated,
    /// Machine opcodes on virtual registers, with no PHIs and with control flow that sets EXEC.
    OutOfSsa,
}

impl Stage {
    const fn is_generic(self) -> bool {
        matches!(self, Self::Generic | Self::Legalized | Self::Banked)
    }

    /// The passes of llc that bring a generated function to this stage. What is legal is for each llc to say.
    pub fn preparation(self) -> Option<&'static str> {
        match self {
            Self::Legalized => Some("legalizer"),
            Self::Banked => Some("legalizer,regbankselect"),
            Self::OutOfSsa => Some("livevars,phi-node-elimination,si-lower-control-flow,twoaddressinstruction"),
            Self::Generic | Self::Selected | Self::Allocated => None,
        }
    }
}

/// A family of constructs. Each generator writes those that exist at its stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Construct {
    /// A vector ALU or generic opcode from the table.
    Arithmetic,
    Scalar,
    Constant,
    Copy,
    /// A DPP move, or a rearranged vector.
    Shuffle,
    /// A shift, mask or extension that moves part of a value.
    Field,
    /// A wide value, built or taken apart.
    Tuple,
    /// Arithmetic that a source or output modifier could do.
    Modifier,
    Select,
    Convert,
    Intrinsic,
    Memory,
    ExtendingLoad,
    ScalarBufferLoad,
    TypedBufferLoad,
    /// An earlier instruction again, or nearly.
    Repeat,
    /// A register is changed in place by a constant, and all that this leaves is read.
    Update,
    /// A value passes through the stack, a call or an accumulator.
    Detour,
    Atomic,
    Branch,
    UniformBranch,
    Loop,
}

use Construct::*;

type Weights = &'static [(Construct, u32)];

const MACHINE: Weights = &[
    (Arithmetic, 30),
    (Scalar, 10),
    (Constant, 8),
    (Copy, 5),
    (Shuffle, 2),
    (Field, 3),
    (Tuple, 4),
    (Modifier, 2),
    (Select, 3),
    (Memory, 2),
    (Repeat, 1),
    (Update, 2),
    (Detour, 2),
    (Atomic, 1),
    (Branch, 2),
    (Loop, 1),
];

const GENERIC: Weights = &[
    (Arithmetic, 40),
    (Field, 12),
    (Select, 10),
    (Convert, 10),
    (Modifier, 6),
    (Tuple, 6),
    (Shuffle, 3),
    (Intrinsic, 3),
    (Memory, 3),
    (ExtendingLoad, 1),
    (Copy, 1),
    (Repeat, 2),
    (Detour, 1),
    (Atomic, 1),
    (Branch, 1),
    (Loop, 1),
];

/// What to generate for a pass. A leaning makes constructs commoner, and rules none out.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    stage: Stage,
    /// Added to the weights of the stage.
    leaning: Weights,
    /// These and their kin, which differ in type or condition, are drawn more often.
    pub(super) favourites: &'static [Operation],
    /// Vector opcodes that have a short encoding are drawn more often.
    pub(super) favours_short: bool,
    /// The chance that a step of generic code works on floats.
    pub(super) float_percent: u32,
}

const SHUFFLES: Profile = Profile::new(Stage::Selected).leaning(&[(Shuffle, 150)]).short();
const FOLDS: Profile = Profile::new(Stage::Selected).leaning(&[
    (Constant, 30),
    (Copy, 12),
    (Tuple, 8),
    (Modifier, 8),
    (Scalar, 8),
    (Detour, 4),
]);
const PEEPHOLES: Profile = Profile::new(Stage::Selected)
    .leaning(&[(Constant, 60), (Copy, 130), (Tuple, 30), (Scalar, 25)])
    .favouring(MULTIPLY_ADDS_AND_TESTS);
const MASKS: Profile =
    Profile::new(Stage::Allocated).leaning(&[(Branch, 35), (Scalar, 20), (Select, 8)]).favouring(MASK_LOGIC);
const REDUNDANCY: Profile = Profile::new(Stage::Selected).leaning(&[(Repeat, 30), (Branch, 8), (Loop, 6)]);
const CONTROL: Profile = Profile::new(Stage::Selected).leaning(&[(Branch, 20), (Loop, 14)]);

const PASSES: &[(&str, Profile)] = &[
    ("gcn-dpp-combine", SHUFFLES),
    ("si-fold-operands", FOLDS),
    ("si-peephole-sdwa", Profile::new(Stage::Selected).leaning(&[(Field, 50)]).short()),
    (
        "si-shrink-instructions",
        Profile::new(Stage::Allocated).leaning(&[(Scalar, 20), (Update, 25), (Copy, 10)]).short(),
    ),
    ("si-load-store-opt", Profile::new(Stage::Selected).leaning(&[(Memory, 60), (Atomic, 6)])),
    ("peephole-opt", PEEPHOLES),
    ("machine-cse", REDUNDANCY),
    ("machine-sink", CONTROL),
    ("early-machinelicm", CONTROL.leaning(&[(Loop, 30)])),
    ("phi-node-elimination", CONTROL),
    ("register-coalescer", Profile::new(Stage::OutOfSsa).leaning(&[(Copy, 20), (Tuple, 25), (Branch, 10), (Loop, 8)])),
    (
        "si-optimize-exec-masking-pre-ra",
        Profile::new(Stage::OutOfSsa).leaning(&[(Branch, 40), (UniformBranch, 20), (Select, 10)]),
    ),
    ("machine-cp", Profile::new(Stage::Allocated).leaning(&[(Copy, 150)])),
    ("si-optimize-exec-masking", MASKS),
    ("si-pre-emit-peephole", MASKS.leaning(&[(UniformBranch, 120), (Scalar, 20)])),
    ("amdgpu-prelegalizer-combiner", Profile::new(Stage::Generic)),
    ("legalizer", Profile::new(Stage::Generic).favouring(&[])),
    ("amdgpu-postlegalizer-combiner", Profile::new(Stage::Legalized).leaning(&[(Modifier, 8)])),
    ("regbankselect", Profile::new(Stage::Legalized)),
    ("amdgpu-regbank-combiner", Profile::new(Stage::Banked).leaning(&[(Modifier, 30)]).floats(50)),
    ("instruction-select", Profile::new(Stage::Banked)),
    ("builtin:dpp-combine", SHUFFLES),
    ("builtin:legalize-sextload", Profile::new(Stage::Generic).leaning(&[(ExtendingLoad, 2000)]).floats(0)),
    ("builtin:legalize-fsin", Profile::new(Stage::Generic).favouring(SINE).floats(85)),
    ("builtin:split-buffer-load", Profile::new(Stage::Generic).leaning(&[(ScalarBufferLoad, 90)])),
    ("builtin:select-tbuffer-load", Profile::new(Stage::Generic).leaning(&[(TypedBufferLoad, 90)])),
];

impl Profile {
    /// Code of this stage, with no particular pass in mind.
    pub const fn new(stage: Stage) -> Self {
        let favourites = if stage.is_generic() { EVERYDAY_GENERIC } else { EVERYDAY };
        Self { stage, leaning: &[], favourites, favours_short: false, float_percent: 35 }
    }

    /// The profile for one of [`passes`](Self::passes), or for the first in a list with commas.
    pub fn for_pass(name: &str) -> Option<Self> {
        let first = name.split(',').next()?;
        PASSES.iter().find(|(known, _)| *known == first).map(|(_, profile)| *profile)
    }

    /// The passes that have a profile.
    pub fn passes() -> impl Iterator<Item = &'static str> {
        PASSES.iter().map(|(name, _)| *name)
    }

    pub fn stage(&self) -> Stage {
        self.stage
    }

    pub(super) fn is_generic(&self) -> bool {
        self.stage.is_generic()
    }

    pub(super) fn weights(&self) -> Vec<(Construct, u32)> {
        [if self.is_generic() { GENERIC } else { MACHINE }, self.leaning].concat()
    }

    const fn leaning(self, leaning: Weights) -> Self {
        Self { leaning, ..self }
    }

    const fn favouring(self, favourites: &'static [Operation]) -> Self {
        Self { favourites, ..self }
    }

    const fn floats(self, float_percent: u32) -> Self {
        Self { float_percent, ..self }
    }

    const fn short(self) -> Self {
        Self { favours_short: true, ..self }
    }
}
