//! The registers that the calling convention fills before the first instruction.

use std::collections::BTreeMap;

use wavecheck_isa::ir::{CallingConvention, ShaderStage};
use wavecheck_isa::mir::Function;
use wavecheck_isa::{PhysReg, Unit};

use super::environment::Environment;
use super::prologue::sets_up_scratch;
use crate::machine::layout::{
    DISPATCH_PACKET, KERNARG, PRIVATE_APERTURE, QUEUE, SCRATCH_BASE, SCRATCH_WAVE_OFFSET, SHARED_APERTURE,
    WAVE_SCRATCH, scratch_descriptor,
};
use crate::machine::start::Preset;

/// The key under `argumentInfo` of each intrinsic that reads a preloaded register.
const PRELOADED: &[(&str, &str)] = &[
    ("amdgcn.workitem.id.x", "workItemIDX"),
    ("amdgcn.workitem.id.y", "workItemIDY"),
    ("amdgcn.workitem.id.z", "workItemIDZ"),
    ("amdgcn.workgroup.id.x", "workGroupIDX"),
    ("amdgcn.workgroup.id.y", "workGroupIDY"),
    ("amdgcn.workgroup.id.z", "workGroupIDZ"),
    ("amdgcn.kernarg.segment.ptr", "kernargSegmentPtr"),
    ("amdgcn.implicitarg.ptr", "implicitArgPtr"),
    ("amdgcn.dispatch.ptr", "dispatchPtr"),
    ("amdgcn.queue.ptr", "queuePtr"),
    ("amdgcn.dispatch.id", "dispatchID"),
];

impl Environment<'_> {
    /// The value of a preloaded pointer or of the dispatch id, by its intrinsic.
    pub(crate) fn preloaded_constant(&self, intrinsic: &str) -> Option<u64> {
        match intrinsic {
            "amdgcn.kernarg.segment.ptr" => Some(KERNARG),
            "amdgcn.implicitarg.ptr" => Some(KERNARG + self.hidden_argument_offset()),
            "amdgcn.dispatch.ptr" => Some(DISPATCH_PACKET),
            "amdgcn.queue.ptr" => Some(QUEUE),
            "amdgcn.dispatch.id" => Some(0x2_0000_0007),
            _ => None,
        }
    }

    /// Whether the function is said to do without the register that this intrinsic reads.
    pub(crate) fn lacks_preloaded(&self, intrinsic: &str) -> bool {
        let key = PRELOADED.iter().find(|(name, _)| *name == intrinsic).map(|(_, key)| *key);
        let in_kernarg = self.is_kernel() && key == Some("implicitArgPtr");
        !in_kernarg
            && self.lists_arguments
            && key.is_some_and(|key| self.argument_info.iter().all(|info| info.get(key).is_none()))
    }

    /// The registers of `version` whose values are fixed on entry.
    pub(crate) fn presets(&self, version: &Function) -> BTreeMap<Unit, Preset> {
        let mut presets = Presets::default();
        presets.0.extend(PhysReg::EXEC.units().zip([false, true].map(|high| Preset::Exec { high })));
        presets.set(PhysReg::SHARED_BASE, &[0, SHARED_APERTURE]);
        presets.set(PhysReg::PRIVATE_BASE, &[0, PRIVATE_APERTURE]);
        let is_entry = self.convention != CallingConvention::Callable;
        let argument = |key: &str| self.argument_info.iter().find_map(|info| info.get(key));
        let register = |key: &str| argument(key)?.register("reg");

        if self.uses_scratch && is_entry {
            presets.set_if(register("privateSegmentBuffer"), &scratch_descriptor(SCRATCH_BASE));
            presets.set_if(register("privateSegmentWaveByteOffset"), &[SCRATCH_WAVE_OFFSET]);
            // Mesa gives a compute shader the base itself, and other shaders a table to load it from.
            if self.convention == CallingConvention::Shader(ShaderStage::Compute) {
                presets.set_if(register("implicitBufferPtr"), &scratch_descriptor(SCRATCH_BASE));
            }
        }
        if self.uses_scratch && !(is_entry && sets_up_scratch(version)) {
            for &descriptor in &self.scratch_descriptors {
                presets.set(descriptor, &scratch_descriptor(WAVE_SCRATCH));
            }
        }
        if self.uses_scratch {
            presets.set(self.stack_pointer, &[self.frame_base() << self.stack_scale_log()]);
        }

        // Outside kernels llc lists every register of the fixed convention, and a test may use them for anything.
        for &(intrinsic, key) in
            PRELOADED.iter().filter(|(name, _)| self.is_kernel() || self.intrinsics.contains(*name))
        {
            let Some(register) = register(key) else { continue };
            let axis = usize::from(key.as_bytes()[key.len() - 1].wrapping_sub(b'X'));
            if let Some(value) = self.preloaded_constant(intrinsic) {
                presets.set(register, &[value as u32, (value >> 32) as u32]);
            } else if key.starts_with("workGroup") {
                presets.0.insert(register.first(), Preset::WorkgroupId(axis));
            } else {
                let mask = argument(key).and_then(|argument| argument.integer("mask")).unwrap_or(1);
                let mut shifts = match presets.0.get(&register.first()) {
                    Some(&Preset::WorkitemIds(shifts)) => shifts,
                    _ => [None; 3],
                };
                shifts[axis] = Some(mask.trailing_zeros().min(31) as u8);
                presets.0.insert(register.first(), Preset::WorkitemIds(shifts));
            }
        }
        presets.0
    }
}

#[derive(Default)]
struct Presets(BTreeMap<Unit, Preset>);

impl Presets {
    fn set(&mut self, register: PhysReg, dwords: &[u32]) {
        self.0.extend(register.units().zip(dwords.iter().map(|&dword| Preset::Constant(dword))));
    }

    fn set_if(&mut self, register: Option<PhysReg>, dwords: &[u32]) {
        if let Some(register) = register {
            self.set(register, dwords);
        }
    }
}
