//! The registers that the calling convention fills before the first instruction.

use std::collections::BTreeMap;

use wavecheck_isa::ir::{CallingConvention, ShaderStage};
use wavecheck_isa::mir::{Function, Yaml};
use wavecheck_isa::opcode::{Axis, Preloaded};
use wavecheck_isa::{Features, PhysReg, RegFile, Unit};

use super::environment::Environment;
use super::prologue::{loads_preloaded_arguments, sets_up_scratch};
use crate::machine::layout::{
    DISPATCH_PACKET, KERNARG, PRIVATE_APERTURE, QUEUE, SCRATCH_BASE, SCRATCH_WAVE_OFFSET, SHARED_APERTURE,
    WAVE_SCRATCH, scratch_descriptor,
};
use crate::machine::start::Preset;

/// The key of each preloaded value under `argumentInfo`.
const KEYS: [(Preloaded, &str); 11] = [
    (Preloaded::WorkitemId(Axis::X), "workItemIDX"),
    (Preloaded::WorkitemId(Axis::Y), "workItemIDY"),
    (Preloaded::WorkitemId(Axis::Z), "workItemIDZ"),
    (Preloaded::WorkgroupId(Axis::X), "workGroupIDX"),
    (Preloaded::WorkgroupId(Axis::Y), "workGroupIDY"),
    (Preloaded::WorkgroupId(Axis::Z), "workGroupIDZ"),
    (Preloaded::KernargPointer, "kernargSegmentPtr"),
    (Preloaded::HiddenArgumentPointer, "implicitArgPtr"),
    (Preloaded::DispatchPointer, "dispatchPtr"),
    (Preloaded::QueuePointer, "queuePtr"),
    (Preloaded::DispatchId, "dispatchID"),
];

const FIRST_PRELOADED: &str = "firstKernArgPreloadReg";
const BEFORE_ARGUMENTS: [&str; 7] = [
    "privateSegmentBuffer",
    "dispatchPtr",
    "queuePtr",
    "kernargSegmentPtr",
    "dispatchID",
    "flatScratchInit",
    "privateSegmentSize",
];
const AFTER_ARGUMENTS: [&str; 6] =
    ["LDSKernelId", "workGroupIDX", "workGroupIDY", "workGroupIDZ", "workGroupInfo", "privateSegmentWaveByteOffset"];
const MOST_USER_SGPRS: u16 = 16;

impl Environment<'_> {
    /// `None` for an id that the launch gives.
    pub(crate) fn preloaded_constant(&self, value: Preloaded) -> Option<u64> {
        match value {
            Preloaded::KernargPointer => Some(KERNARG),
            Preloaded::HiddenArgumentPointer => Some(KERNARG + self.hidden_argument_offset()),
            Preloaded::DispatchPointer => Some(DISPATCH_PACKET),
            Preloaded::QueuePointer => Some(QUEUE),
            Preloaded::DispatchId => Some(0x2_0000_0007),
            Preloaded::WorkitemId(_) | Preloaded::WorkgroupId(_) | Preloaded::WaveId => None,
        }
    }

    /// Whether the function is said to do without the register that holds this value.
    pub(crate) fn lacks_preloaded(&self, value: Preloaded) -> bool {
        let is_listed = |&(known, key): &(_, &str)| known == value && self.argument(key).is_some();
        let is_in_ttmp =
            matches!(value, Preloaded::WorkgroupId(_) | Preloaded::WaveId) && self.target().has(Features::IDS_IN_TTMP);
        let is_in_kernarg = self.is_kernel() && value == Preloaded::HiddenArgumentPointer;
        let is_zero = matches!(value, Preloaded::WorkitemId(axis) if self.has_one_workitem_along(axis));
        self.lists_arguments && !is_in_kernarg && !is_in_ttmp && !is_zero && !KEYS.iter().any(is_listed)
    }

    fn has_one_workitem_along(&self, axis: Axis) -> bool {
        self.signature().is_some_and(|function| {
            let bounds = function.attributes.get("amdgpu-flat-work-group-size");
            function.required_workgroup_size.is_some_and(|size| size[axis as usize] == 1)
                || bounds.is_some_and(|bounds| bounds == "1,1")
        })
    }

    fn argument(&self, key: &str) -> Option<&Yaml> {
        self.argument_info.iter().find_map(|info| info.get(key))
    }

    /// The registers of `version` whose values are fixed on entry.
    pub(crate) fn presets(&self, version: &Function) -> BTreeMap<Unit, Preset> {
        let mut presets = Presets::default();
        presets.0.extend(PhysReg::EXEC.units().zip([false, true].map(|high| Preset::Exec { high })));
        presets.set(PhysReg::SHARED_BASE, &[0, SHARED_APERTURE]);
        presets.set(PhysReg::PRIVATE_BASE, &[0, PRIVATE_APERTURE]);
        let is_entry = self.convention != CallingConvention::Callable;
        let register = |key: &str| self.argument(key)?.register("reg");

        if self.uses_scratch && is_entry {
            presets.set_if(register("privateSegmentBuffer"), &scratch_descriptor(SCRATCH_BASE, self.target()));
            presets.set_if(register("privateSegmentWaveByteOffset"), &[SCRATCH_WAVE_OFFSET]);
            // Mesa gives a compute shader the base itself, and other shaders a table to load it from.
            if self.convention == CallingConvention::Shader(ShaderStage::Compute) {
                presets.set_if(register("implicitBufferPtr"), &scratch_descriptor(SCRATCH_BASE, self.target()));
            }
        }
        if self.uses_scratch && !(is_entry && sets_up_scratch(version)) {
            for &descriptor in &self.scratch_descriptors {
                presets.set(descriptor, &scratch_descriptor(WAVE_SCRATCH, self.target()));
            }
        }
        // A finished entry function sets the stack pointer itself, for its callees.
        if self.uses_scratch && !(is_entry && self.has_calls && self.has_final_frame(version)) {
            presets.set(self.stack_pointer, &[self.frame_base() << self.stack_scale_log()]);
        }

        // Outside kernels llc lists every register of the fixed convention, and a test may use them for anything.
        for (value, key) in KEYS.into_iter().filter(|(value, _)| self.is_kernel() || self.preloaded.contains(value)) {
            let Some(register) = register(key) else { continue };
            match value {
                Preloaded::WorkgroupId(axis) => _ = presets.0.insert(register.first(), Preset::WorkgroupId(axis)),
                Preloaded::WorkitemId(axis) => {
                    let mask = self.argument(key).and_then(|argument| argument.integer("mask")).unwrap_or(1);
                    presets.add_workitem_id(register, axis, mask.trailing_zeros().min(31) as u8);
                }
                _ => {
                    let constant = self.preloaded_constant(value).unwrap_or(0);
                    presets.set(register, &[constant as u32, (constant >> 32) as u32]);
                }
            }
        }
        presets.0.extend(self.ids_in_ttmp().into_iter().flatten());
        if !loads_preloaded_arguments(version) {
            presets.0.extend(self.preloaded_arguments().into_iter().flatten());
        }
        presets.0
    }

    fn ids_in_ttmp(&self) -> Option<[(Unit, Preset); 3]> {
        let lacks_z = self.signature().is_some_and(|one| one.does_without("workgroup-id-z"));
        let has_only_y = lacks_z && self.convention != CallingConvention::Callable;
        let ids = [
            (7, if has_only_y { Preset::WorkgroupId(Axis::Y) } else { Preset::WorkgroupIdsYz }),
            (8, Preset::WaveId(25)),
            (9, Preset::WorkgroupId(Axis::X)),
        ];
        let in_register = |(index, preset)| (PhysReg::tuple(RegFile::Ttmp, index, 1).first(), preset);
        self.target().has(Features::IDS_IN_TTMP).then(|| ids.map(in_register))
    }

    /// The first dwords of the kernarg segment fill the user SGPRs that the pointers leave. Only the latest versions of
    /// LLVM say which those are.
    fn preloaded_arguments(&self) -> Option<impl Iterator<Item = (Unit, Preset)>> {
        let register = |key: &str| self.argument(key)?.register("reg");
        let asks = self.signature()?.parameters.iter().any(|one| one.inreg) || register(FIRST_PRELOADED).is_some();
        if !(asks && self.is_kernel() && self.target().has(Features::PRELOADED_ARGUMENTS)) {
            return None;
        }
        let after_pointers = BEFORE_ARGUMENTS.into_iter().filter_map(register).flat_map(PhysReg::units).max();
        let first = register(FIRST_PRELOADED).map(PhysReg::first).or(after_pointers.map(Unit::next))?.index();
        let later = AFTER_ARGUMENTS.into_iter().filter_map(register).map(|register| register.first().index());
        let registers = (first..later.fold(MOST_USER_SGPRS, u16::min)).map(|index| PhysReg::sgpr(index).first());
        Some(registers.zip((self.first_argument_offset() as u32..).step_by(4).map(Preset::Argument)))
    }
}

#[derive(Default)]
struct Presets(BTreeMap<Unit, Preset>);

impl Presets {
    fn set(&mut self, register: PhysReg, dwords: &[u32]) {
        self.0.extend(register.units().zip(dwords.iter().map(|&dword| Preset::Constant(dword))));
    }

    /// One register may hold the ids along several axes.
    fn add_workitem_id(&mut self, register: PhysReg, axis: Axis, shift: u8) {
        let mut shifts = match self.0.get(&register.first()) {
            Some(&Preset::WorkitemIds(shifts)) => shifts,
            _ => [None; 3],
        };
        shifts[axis as usize] = Some(shift);
        self.0.insert(register.first(), Preset::WorkitemIds(shifts));
    }

    fn set_if(&mut self, register: Option<PhysReg>, dwords: &[u32]) {
        if let Some(register) = register {
            self.set(register, dwords);
        }
    }
}
