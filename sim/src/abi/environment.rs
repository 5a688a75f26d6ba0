//! What the versions of one function share: the calling convention, the frame, and the addresses of globals.

use std::collections::BTreeSet;
use std::ops::Range;

use wavecheck_isa::analysis::callees;
use wavecheck_isa::ir::{
    ArgumentRegister, CallingConvention, IrFunction, IrModule, Setting, ShaderStage, argument_registers,
    stack_argument_widths,
};
use wavecheck_isa::mir::{Flags, Function, Instruction, RegOperand, Yaml};
use wavecheck_isa::opcode::{Axis, Intrinsic, Operation, Output, Preloaded, Properties, Pseudo};
use wavecheck_isa::{AddressSpace, Dialect, PhysReg, RegFile, Switches, Target, Unit};

use super::frame::{Frame, STACK_POINTER, is_allocated};
use super::results::{fall_off_results, returned_operands};
use super::symbols::Symbols;
use crate::machine::layout::{CALLER_STACK, PRIVATE_SIZE};

/// What a function was compiled for, and beside.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Context<'a> {
    pub target: Target,
    /// Without one, any dialect's layouts are accepted.
    pub dialect: Option<Dialect>,
    pub ir: &'a IrModule,
    /// The functions that calls may reach.
    pub callees: &'a [Function],
    /// Fast-math flags that llc's options give to every float instruction.
    pub assumed_flags: Flags,
    /// The stack pointer counts one lane's bytes rather than the wave's, as under `+enable-flat-scratch`.
    pub flat_scratch: bool,
    /// What llc's `-mtriple` says, which counts before the module's triple.
    pub triple: Option<&'a str>,
    /// The list of llc's `-mattr`.
    pub features: &'a str,
}

/// A version of a function, with the module around it at that time.
#[derive(Clone, Copy, Debug)]
pub struct Snapshot<'a> {
    pub function: &'a Function,
    pub ir: &'a IrModule,
    pub callees: &'a [Function],
}

impl<'a> Context<'a> {
    pub fn new(target: Target, ir: &'a IrModule) -> Self {
        let assumed_flags = Flags::empty();
        Self { target, dialect: None, ir, callees: &[], assumed_flags, flat_scratch: false, triple: None, features: "" }
    }
}

#[derive(Debug)]
pub struct Environment<'a> {
    pub(crate) context: Context<'a>,
    pub(crate) switches: Switches,
    signature: Option<&'a IrFunction>,
    pub(crate) convention: CallingConvention,
    /// Where the preloaded values are, by the first version that says.
    pub(super) argument_info: Vec<Yaml>,
    /// llc printed a version, so a preloaded value that none lists is not there.
    pub(super) lists_arguments: bool,
    /// The values that any version asks for, that a pass may expand its code into, or that it may have come from.
    pub(super) preloaded: BTreeSet<Preloaded>,
    pub(crate) has_calls: bool,
    pub(super) uses_scratch: bool,
    pub(super) scratch_descriptors: BTreeSet<PhysReg>,
    pub(crate) stack_pointer: PhysReg,
    pub(crate) frame: Frame,
    /// The private addresses that start undefined and that no caller sees.
    pub(crate) own_stack: Range<u32>,
    /// The registers that any version returns.
    pub(crate) exit_units: BTreeSet<Unit>,
    /// Those, and the ones that its calls return.
    pub(crate) result_units: BTreeSet<Unit>,
    /// The first version has no return, so it ends where it runs out of instructions.
    pub(crate) is_fragment: bool,
    /// A shader's epilogue is appended to its code, so it returns by running past its last block.
    pub(crate) has_epilogue: bool,
    pub(super) shows_lds: bool,
    waves_meet: bool,
    pub(crate) writes_mode: bool,
    /// The user chose the input, so it need not be one that LLVM expects.
    #[doc(hidden)]
    pub has_given_input: bool,
    pub(crate) has_volatile: bool,
    /// People copy headers that speak of a final frame onto code that has none.
    pub(super) trusts_frame_claims: bool,
    pub(super) has_final_version: bool,
    pub(crate) symbols: Symbols<'a>,
    explicit_argument_bytes: u64,
}

fn convention(signature: Option<&IrFunction>, versions: &[&Function]) -> CallingConvention {
    match signature.map(|signature| signature.convention) {
        Some(convention @ (CallingConvention::Kernel | CallingConvention::Shader(_))) => convention,
        _ if versions.iter().any(|version| version.machine_info().flag("isEntryFunction") == Some(true)) => {
            CallingConvention::Shader(ShaderStage::Unknown)
        }
        _ => CallingConvention::Callable,
    }
}

fn exit_units(versions: &[&Function]) -> BTreeSet<Unit> {
    let returns = versions.iter().flat_map(|version| version.instructions()).filter(|one| one.is_return());
    let returned = returns.flat_map(returned_operands).filter_map(RegOperand::as_physical);
    returned.chain(versions.iter().flat_map(|version| fall_off_results(version))).flat_map(PhysReg::units).collect()
}

fn explicit_argument_bytes(signature: Option<&IrFunction>, versions: &[&Function]) -> u64 {
    let last_explicit = signature.and_then(|signature| signature.parameters.iter().rfind(|one| !one.is_hidden));
    let parameters_end = last_explicit.map(|last| last.offset + last.size);
    let stated = versions.iter().filter_map(|version| version.machine_info().integer("explicitKernArgSize"));
    parameters_end.or(stated.max().map(i64::unsigned_abs)).unwrap_or(0).min(u32::MAX.into())
}

/// LDS dies with a kernel. It counts where other waves may read it after a barrier, and where the kernel writes nothing
/// else, as many tests do.
fn kernel_shows_lds(versions: &[&Function]) -> bool {
    let Some(first) = versions.first() else { return false };
    // A pass on IR may move private objects there.
    if first.is_translated() && first.frame_objects().next().is_some() {
        return false;
    }
    let mut stores = first.instructions().filter(|one| one.is(Properties::WRITES_OUT) || one.is_call());
    first.instructions().any(|one| one.is(Properties::BARRIER))
        || stores.all(|store| store.accesses(AddressSpace::LOCAL))
}

fn waves_meet<'i>(versions: &[&'i Function], of_callees: impl Iterator<Item = &'i Instruction>) -> bool {
    let Some(first) = versions.first() else { return false };
    first.instructions().chain(of_callees).any(|one| one.is(Properties::BARRIER) || one.accesses(AddressSpace::LOCAL))
}

impl<'a> Environment<'a> {
    /// `versions` are of one function, earliest first.
    pub fn new(context: Context<'a>, versions: &[&Function]) -> Self {
        let snapshot = |&function| Snapshot { function, ir: context.ir, callees: context.callees };
        Self::of(context, &Vec::from_iter(versions.iter().map(snapshot)))
    }

    /// Likewise, for versions that have callees of their own.
    #[doc(hidden)]
    pub fn of(mut context: Context<'a>, snapshots: &[Snapshot<'_>]) -> Self {
        let versions = &Vec::from_iter(snapshots.iter().map(|snapshot| snapshot.function))[..];
        let infos = || versions.iter().map(|version| version.machine_info());
        let instructions = || versions.iter().flat_map(|version| version.instructions());
        let signature = versions.first().and_then(|version| context.ir.function(&version.name));
        let convention = convention(signature, versions);
        let features = context.ir.features(versions.first().map_or("", |first| &first.name), context.features);
        context.triple = context.triple.or(context.ir.triple.as_deref());
        let mut switches = Switches::new(context.target, context.triple, &features);
        switches.flat_scratch |= context.flat_scratch;

        let has_calls = instructions().any(Instruction::is_call);
        let mut reached: Vec<_> = snapshots.iter().flat_map(|one| callees(one.function, one.callees)).collect();
        reached.sort_by_key(|&callee| std::ptr::from_ref(callee));
        reached.dedup_by_key(|&mut callee| std::ptr::from_ref(callee));
        let callees = || reached.iter().filter(|_| has_calls).flat_map(|callee| callee.instructions());
        let has_frame = versions.iter().any(|version| version.frame_objects().next().is_some());
        let named_pointer =
            infos().filter_map(|info| info.register("stackPtrOffsetReg")).find(|&named| named != PhysReg::SP);
        let frame = Frame::new(versions);
        let own_stack = match convention {
            CallingConvention::Kernel => 0..PRIVATE_SIZE,
            CallingConvention::Shader(_) if has_calls => 0..PRIVATE_SIZE,
            CallingConvention::Shader(_) => 0..frame.size,
            _ => CALLER_STACK + frame.argument_bytes..PRIVATE_SIZE,
        };
        let exit_units = exit_units(versions);
        let calls = instructions().chain(callees()).filter(|instruction| instruction.is_call());
        let call_results = calls.flat_map(|call| &call.implicit).filter(|operand| operand.is_def());
        let call_units = call_results.filter_map(RegOperand::as_physical).flat_map(PhysReg::units);
        let claiming = || versions.iter().filter(|version| version.claims_final_frame());
        // Selected code reads the ids with no intrinsic, and still relies on what the attributes say of them.
        let states_shape = |function: &&IrFunction| {
            function.required_workgroup_size.is_some()
                || function.attributes.contains_key("amdgpu-flat-work-group-size")
        };
        let constrained = signature.filter(states_shape).into_iter().flat_map(|_| Axis::ALL.map(Preloaded::WorkitemId));
        Self {
            context,
            switches,
            signature,
            convention,
            argument_info: infos().filter_map(|info| info.get("argumentInfo")).cloned().collect(),
            lists_arguments: infos().any(|info| info.get("occupancy").is_some()),
            preloaded: instructions().flat_map(preloaded_needed).chain(constrained).collect(),
            has_calls,
            uses_scratch: has_calls || has_frame || instructions().any(|one| one.accesses(AddressSpace::PRIVATE)),
            scratch_descriptors: infos()
                .filter_map(|info| info.register("scratchRSrcReg"))
                .chain([PhysReg::PRIVATE_RSRC])
                .collect(),
            stack_pointer: named_pointer.unwrap_or(if has_calls { STACK_POINTER } else { PhysReg::SP }),
            frame,
            own_stack,
            result_units: call_units.chain(exit_units.iter().copied()).collect(),
            exit_units,
            is_fragment: versions.first().is_none_or(|first| !first.instructions().any(Instruction::is_return))
                && !(has_calls && signature.is_some_and(|signature| signature.ends_in_a_call)),
            has_epilogue: instructions().any(|instruction| instruction.does(Output::ReturnToEpilog)),
            has_given_input: false,
            shows_lds: convention != CallingConvention::Kernel || kernel_shows_lds(versions),
            waves_meet: convention == CallingConvention::Kernel && waves_meet(versions, callees()),
            writes_mode: instructions().any(sets_hardware_register),
            has_volatile: instructions().chain(callees()).flat_map(|one| &one.memory).any(|access| access.volatile),
            trusts_frame_claims: claiming().all(|version| is_allocated(version)),
            has_final_version: claiming().next().is_some(),
            symbols: Symbols::new(context.ir, versions, callees()),
            explicit_argument_bytes: explicit_argument_bytes(signature, versions),
        }
    }

    pub fn target(&self) -> Target {
        self.context.target
    }

    /// The IR function, if the module has it.
    pub fn signature(&self) -> Option<&'a IrFunction> {
        self.signature
    }

    pub fn is_kernel(&self) -> bool {
        self.convention == CallingConvention::Kernel
    }

    /// What a caller promises of the registers that it fills.
    #[doc(hidden)]
    pub fn argument_registers(&self) -> Vec<ArgumentRegister> {
        let callable = self.signature.into_iter().filter(|_| self.convention == CallingConvention::Callable);
        callable.flat_map(|signature| argument_registers(signature, self.setting())).collect()
    }

    /// The widths of the dwords that a call of this function passes on the stack, as far as the module tells.
    pub(crate) fn stack_arguments_of(&self, callee: &str) -> Vec<u32> {
        let signature = self.context.ir.function(callee);
        signature.map(|signature| stack_argument_widths(signature, self.setting())).unwrap_or_default()
    }

    fn setting(&self) -> Setting<'a> {
        let Context { target, dialect, ir, triple, .. } = self.context;
        Setting { module: ir, target, dialect, triple, switches: self.switches, selected: None }
    }

    /// Whether the code can tell the workgroup's shape or position.
    pub fn sees_workgroup(&self) -> bool {
        self.is_kernel() || self.preloaded.iter().any(|&value| value != Preloaded::DispatchId)
    }

    /// Whether it is a kernel whose waves can affect each other.
    #[doc(hidden)]
    pub fn waves_meet(&self) -> bool {
        self.waves_meet
    }

    /// The size of the largest variable in LDS.
    #[doc(hidden)]
    pub fn largest_lds_variable(&self) -> Option<u64> {
        let in_lds = self.context.ir.globals.iter().filter(|global| global.address_space == AddressSpace::LOCAL);
        in_lds.map(|global| global.size).max().filter(|&size| size > 0)
    }

    /// Whether objects that the code may write lie so close that an index can run from one into another.
    pub fn has_adjacent_variables(&self) -> bool {
        let mut arguments =
            self.signature.iter().flat_map(|signature| &signature.parameters).flat_map(|one| &one.leaves);
        self.context.ir.globals.iter().any(|global| global.address_space != AddressSpace::CONSTANT)
            || arguments.any(|leaf| leaf.ty.address_space() == Some(AddressSpace::LOCAL))
    }

    /// Where the explicit arguments start in the kernarg segment.
    pub fn first_argument_offset(&self) -> u64 {
        self.switches.first_argument_offset
    }

    fn runs_on(&self, system: &str) -> bool {
        self.context.triple.unwrap_or("amdhsa").contains(system)
    }

    /// Where the hidden arguments start in the kernarg segment.
    pub(crate) fn hidden_argument_offset(&self) -> u64 {
        let align = if self.runs_on("amdhsa") { 8 } else { 4 };
        self.first_argument_offset() + self.explicit_argument_bytes.next_multiple_of(align)
    }

    pub(crate) fn is_scratch_descriptor(&self, unit: Unit) -> bool {
        self.scratch_descriptors.iter().any(|descriptor| descriptor.overlaps(unit.into()))
    }

    /// How many units of the stack pointer make one byte of a lane's stack.
    pub(crate) fn stack_scale_log(&self) -> u32 {
        if self.switches.flat_scratch { 0 } else { self.context.target.wave_size().ilog2() }
    }

    /// The private address of the frame.
    pub(crate) fn frame_base(&self) -> u32 {
        if self.convention == CallingConvention::Callable { CALLER_STACK } else { 0 }
    }
}

pub(crate) fn sets_hardware_register(instruction: &Instruction) -> bool {
    matches!(instruction.operation(), Some(Operation::Pseudo(Pseudo::WriteHardwareRegister | Pseudo::SetMode { .. })))
}

fn preloaded_needed(instruction: &Instruction) -> Vec<Preloaded> {
    use Intrinsic::{AddressSpaceCast, IsPrivate, IsShared, NonNullAddressSpaceCast};
    use Preloaded::{HiddenArgumentPointer, KernargPointer, QueuePointer};
    if instruction.uses().filter_map(RegOperand::as_physical).any(|register| register.file() == RegFile::Ttmp) {
        return vec![Preloaded::WaveId];
    }
    let Some(Operation::Intrinsic(intrinsic)) = instruction.operation() else { return Vec::new() };
    match intrinsic {
        Intrinsic::Preloaded(HiddenArgumentPointer) => vec![HiddenArgumentPointer, KernargPointer],
        Intrinsic::Preloaded(value) => vec![value],
        AddressSpaceCast | NonNullAddressSpaceCast | IsShared | IsPrivate => {
            vec![QueuePointer, HiddenArgumentPointer, KernargPointer]
        }
        _ => Vec::new(),
    }
}
