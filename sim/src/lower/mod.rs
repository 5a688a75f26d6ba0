//! Turns MIR into micro-operations.

mod call;
mod control;
mod cross_lane;
mod facts;
mod generic;
mod indirect;
mod intrinsic;
mod kill;
mod memory;
mod observe;
mod operand;
mod pseudo;
mod rearrange;
mod salu;
mod storage;
mod valu;
mod widen;

use std::borrow::Cow;
use std::collections::BTreeMap;

use facts::Facts;
use rustc_hash::{FxHashMap, FxHashSet};
use storage::Storage;
use wavecheck_isa::mir::{BlockId, FrameIndex, Function, Instruction, RegFlags, RegOperand, VReg};
use wavecheck_isa::{PhysReg, Unit};

use crate::abi::Frame;
use crate::catalog::{self, Catalog, Handler};
use crate::emit::{Builder, FloatMode, Value, Word};
use crate::micro::Coverage;
use crate::micro::{Code, Executable, InSegment, Label, Slot};
use crate::micro::{Entry, Observation};
use crate::{Assumption, Environment};

/// Why a function cannot be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LowerError {
    /// Starts with the opcode or intrinsic.
    #[error("{0}")]
    Unsupported(String),
    /// LLVM's verifier would reject it too.
    #[error("{0}")]
    Invalid(String),
}

impl LowerError {
    fn in_instruction(self, instruction: &Instruction) -> Self {
        let name = instruction.intrinsic().unwrap_or(&instruction.opcode);
        match self {
            Self::Unsupported(what) => Self::Unsupported(format!("{name} with {what}")),
            Self::Invalid(what) => Self::Invalid(format!("{name} with {what}")),
        }
    }
}

type Lowered<T = ()> = Result<T, LowerError>;

/// `what` completes "OPCODE with ...".
fn unsupported<T>(what: impl Into<String>) -> Lowered<T> {
    Err(LowerError::Unsupported(what.into()))
}

fn invalid<T>(what: impl Into<String>) -> Lowered<T> {
    Err(LowerError::Invalid(what.into()))
}

/// More micro-operations than this, 256 MiB of them, are refused.
const MOST_OPERATIONS: usize = 1 << 22;
/// Likewise for vector slots, which take 512 bytes each.
const MOST_VECTORS: usize = 1 << 20;

pub(crate) fn register(catalog: &mut Catalog) {
    call::register(catalog);
    control::register(catalog);
    cross_lane::register(catalog);
    generic::register(catalog);
    indirect::register(catalog);
    intrinsic::register(catalog);
    kill::register(catalog);
    memory::register(catalog);
    observe::register(catalog);
    pseudo::register(catalog);
    rearrange::register(catalog);
}

/// What a program does besides running the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Instrumentation {
    None,
    Trace,
    Audit,
}

pub(crate) struct Lowerer<'a> {
    b: &'a Builder,
    env: &'a Environment<'a>,
    extra: Instrumentation,
    physical: BTreeMap<Unit, Slot>,
    /// Entries that are not registers.
    preloaded: Vec<Entry>,
    /// SCC, while it differs between lanes.
    divergent_scc: Option<Slot>,
    /// The scalar registers that were found to differ between lanes, each with its function.
    divergent: FxHashSet<(&'a str, VReg)>,
    /// The lanes of a pixel shader that have been killed, if it kills any.
    killed: Option<[Slot; 2]>,
    /// Whether `S_SET_GPR_IDX_ON` is in force.
    indexing: bool,
    scope: Scope<'a>,
    points: Vec<Observation>,
    segments: Vec<InSegment>,
    segment_count: u32,
    assumptions: Vec<(usize, Assumption)>,
}

/// One function's part of the state. A call lowers its callee in place, in a scope of its own.
struct Scope<'a> {
    function: &'a Function,
    facts: Facts<'a>,
    /// How many calls deep it is.
    depth: u32,
    registers: FxHashMap<VReg, Storage>,
    /// The generic registers that may be poison, each with whether it is.
    poison: FxHashMap<VReg, Slot>,
    /// What each PHI will become on entry to its block.
    phi_inputs: FxHashMap<VReg, Storage>,
    /// The dwords of spill slots, by whether they are scalar.
    spills: FxHashMap<(FrameIndex, i64, bool), Slot>,
    labels: FxHashMap<BlockId, Label>,
    block: BlockId,
    /// A callee's frame. The outermost function's is in the environment.
    frame: Option<Frame>,
    frame_base: Word,
    /// Where a callee's returns go.
    return_to: Option<Label>,
    /// What EXEC becomes at the next `G_BRCOND`.
    next_exec: Option<[Slot; 2]>,
    /// In a block that has an else, the lanes that do not take it.
    then_lanes: Option<[Slot; 2]>,
}

impl<'a> Scope<'a> {
    fn new(b: &Builder, function: &'a Function, frame_base: Word) -> Self {
        Self {
            function,
            facts: Facts::new(function),
            depth: 0,
            registers: FxHashMap::default(),
            poison: FxHashMap::default(),
            phi_inputs: FxHashMap::default(),
            spills: FxHashMap::default(),
            labels: function.blocks.iter().map(|block| (block.id, b.new_label())).collect(),
            block: BlockId(0),
            frame: None,
            frame_base,
            return_to: None,
            next_exec: None,
            then_lanes: None,
        }
    }
}

/// Before `si-fix-sgpr-copies`, a scalar register may differ between lanes. That shows when it is written, which in
/// a loop is after it has been read, so lowering is repeated until it finds no more of them.
pub(crate) fn function(
    function: &Function,
    env: &Environment<'_>,
    extra: Instrumentation,
) -> Lowered<(Executable, Vec<(usize, Assumption)>)> {
    if function.blocks.is_empty() {
        return invalid("a function without a body");
    }
    let mut divergent = Vec::<(String, VReg)>::new();
    loop {
        let builder = Builder::new(env.context.target.generation(), float_mode(function));
        let mut lowerer = Lowerer {
            b: &builder,
            env,
            extra,
            physical: BTreeMap::new(),
            preloaded: Vec::new(),
            divergent_scc: None,
            divergent: divergent.iter().map(|(function, register)| (function.as_str(), *register)).collect(),
            killed: None,
            indexing: false,
            scope: Scope::new(&builder, function, Word::Const(env.frame_base())),
            points: Vec::new(),
            segments: Vec::new(),
            segment_count: 0,
            assumptions: Vec::new(),
        };
        lowerer.prologue();
        lowerer.body()?;
        if lowerer.divergent.len() == divergent.len() {
            return Ok(lowerer.finish());
        }
        let found = lowerer.divergent.iter().map(|&(function, register)| (function.to_owned(), register)).collect();
        drop(lowerer);
        divergent = found;
    }
}

/// People write implicit operands among the explicit ones, and llc moves them.
fn with_implicit_operands_last(instruction: &Instruction) -> Cow<'_, Instruction> {
    let is_implicit = |operand: &RegOperand| operand.flags.contains(RegFlags::IMPLICIT);
    if instruction.registers().filter(|operand| is_implicit(operand)).count() == instruction.implicit.len() {
        return Cow::Borrowed(instruction);
    }
    let mut sorted = instruction.clone();
    sorted.implicit = instruction.registers().copied().filter(is_implicit).collect();
    sorted.defs.retain(|result| !is_implicit(result));
    sorted.operands.retain(|operand| !operand.as_register().is_some_and(is_implicit));
    Cow::Owned(sorted)
}

/// Whether the next instruction may not be reached, or run on other lanes.
fn ends_run(instruction: &Instruction) -> bool {
    let is_exec = |register: PhysReg| register.overlaps(PhysReg::EXEC);
    instruction.is_terminator()
        || instruction.is_call()
        || instruction.registers().any(|operand| operand.is_def() && operand.as_physical().is_some_and(is_exec))
}

fn float_mode(function: &Function) -> FloatMode {
    let flag = |key| function.machine_info().get("mode").and_then(|mode| mode.flag(key)).unwrap_or(true);
    let keys = [
        "fp32-input-denormals",
        "fp32-output-denormals",
        "fp64-fp16-input-denormals",
        "fp64-fp16-output-denormals",
        "dx10-clamp",
        "ieee",
    ];
    let register = keys.into_iter().zip(4..).map(|(key, bit)| u32::from(flag(key)) << bit).sum();
    FloatMode { register: Word::Const(register), ieee: flag("ieee"), dx10_clamp: flag("dx10-clamp") }
}

impl<'a> Lowerer<'a> {
    fn prologue(&mut self) {
        let exec = self.exec();
        self.b.activate(exec);
        let functions = || {
            std::iter::once(self.scope.function).chain(
                self.env
                    .context
                    .callees
                    .iter()
                    .filter(|_| self.scope.function.instructions().any(Instruction::is_call)),
            )
        };
        if functions().flat_map(Function::instructions).any(|instruction| instruction.opcode.starts_with("S_SETREG")) {
            let (mode, slot) = (self.b.mode.get(), self.b.register(true));
            self.b.write(slot, mode.register);
            self.b.mode.set(FloatMode { register: Word::Slot(slot), ..mode });
        }
        self.reserve_frame();
        self.track_kills();
        self.b.end_instruction();
    }

    fn finish(self) -> (Executable, Vec<(usize, Assumption)>) {
        let function = self.scope.function;
        let seeds = self.env.presets(function);
        let registers = self.physical.iter().map(|(&unit, &slot)| Entry {
            slot,
            unit: Some(unit),
            preset: seeds.get(&unit).copied(),
        });
        let own_frame = self.env.frame.objects(function, self.env.frame_base());
        let executable = Executable {
            tables: self.b.finish(),
            observations: self.points.into(),
            entries: registers.chain(self.preloaded).collect(),
            segments: self.segments,
            segment_count: self.segment_count,
            frame_objects: own_frame.filter(|_| !function.instructions().any(Instruction::is_call)),
            is_audited: self.extra == Instrumentation::Audit,
        };
        (executable, self.assumptions)
    }

    fn body(&mut self) -> Lowered {
        let function = self.scope.function;
        let mut position = 0;
        for (index, block) in function.blocks.iter().enumerate() {
            self.scope.block = block.id;
            self.b.effect(Code::Label(self.label(block.id)?), &[]);
            self.set_origin(position);
            self.enter_block(block)?;
            let first_terminator = block.first_terminator();
            let runs = block.instructions.split_inclusive(ends_run);
            let mut offset = 0;
            for run in runs {
                self.count(run);
                for instruction in run {
                    self.set_origin(position);
                    if offset == first_terminator {
                        self.pass_lane_phis()?;
                    }
                    self.instruction(instruction, position)?;
                    (position, offset) = (position + 1, offset + 1);
                }
            }
            if first_terminator == block.instructions.len() {
                self.pass_lane_phis()?;
            }
            self.set_origin(position);
            self.fall_through(block, function.blocks.get(index + 1))?;
        }
        Ok(())
    }

    /// A callee's instructions are put down to the call.
    fn set_origin(&self, position: usize) {
        if self.scope.depth == 0 {
            self.b.origin.set(position as u32);
        }
    }

    fn count(&mut self, run: &[Instruction]) {
        self.b.effect(Code::Count { segment: self.segment_count, instructions: run.len() as u32 }, &[]);
        if self.scope.depth == 0 {
            let needs_lanes = |opcode: &str| {
                ["V_", "DS_", "FLAT_", "GLOBAL_", "SCRATCH_", "BUFFER_", "TBUFFER_", "EXP"]
                    .iter()
                    .any(|prefix| opcode.starts_with(prefix))
            };
            let needed = |instruction: &Instruction| {
                if needs_lanes(&instruction.opcode) { Coverage::Active } else { Coverage::Reached }
            };
            self.segments.extend(
                run.iter().map(|instruction| InSegment { segment: self.segment_count, needed: needed(instruction) }),
            );
        }
        self.segment_count += 1;
    }

    fn instruction(&mut self, instruction: &Instruction, position: usize) -> Lowered {
        let Some(opcode) = catalog::lookup(instruction) else {
            return unsupported(instruction.intrinsic().unwrap_or(&instruction.opcode));
        };
        let instruction = &*with_implicit_operands_last(instruction);
        if instruction.is_generic()
            && !instruction.is_phi()
            && instruction.uses().any(|used| {
                used.as_virtual().is_some() && instruction.defs.iter().any(|result| result.register == used.register)
            })
        {
            return invalid(format!("{} that reads its own result", instruction.opcode));
        }
        let widened = self.widened_lanes(position).map(|lanes| self.b.activate(lanes));
        let lowered = match &opcode.handler {
            Handler::Vector(row, form) => self.vector(row, *form, instruction),
            Handler::Scalar(row) => self.scalar(row, instruction),
            Handler::Generic(row) => self.generic(row, instruction),
            Handler::Custom(lower) => lower(self, instruction),
        };
        let lowered = lowered.and_then(|()| self.doubt_helpers(instruction, position));
        let within_limits = lowered.and_then(|()| {
            let tables = self.b.tables();
            match self.b.unsupported_width.take() {
                Some(bits) => unsupported(format!("a {bits}-bit type")),
                None if tables.code.len() > MOST_OPERATIONS || tables.purposes[0].len() > MOST_VECTORS => {
                    unsupported("more code or registers before it than the limit")
                }
                None => Ok(()),
            }
        });
        within_limits.map_err(|error| error.in_instruction(instruction))?;
        if let Some(lanes) = widened {
            self.b.activate(lanes);
        }
        self.b.end_instruction();
        if self.extra == Instrumentation::Trace && self.scope.depth == 0 && !instruction.is_call() {
            self.trace(instruction)?;
        }
        Ok(())
    }

    fn assume(&mut self, assumption: Assumption) {
        self.assumptions.push((self.b.origin.get() as usize, assumption));
    }

    fn exec(&mut self) -> Value<'a> {
        self.read_physical(PhysReg::EXEC)
    }

    fn set_exec(&mut self, lanes: Value<'a>) {
        self.write_physical(PhysReg::EXEC, lanes);
    }

    /// Runs `lower` with other lanes active. It must read its operands itself.
    fn with_lanes(&mut self, lanes: Value<'a>, lower: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let before = self.b.activate(lanes);
        lower(self)?;
        self.b.activate(before);
        Ok(())
    }

    fn on_all_lanes(&mut self, lower: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        self.with_lanes(self.b.signed(64, -1), lower)
    }
}
