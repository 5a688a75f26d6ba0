//! The registers that the calling convention fills before the first instruction.

use std::collections::BTreeMap;

use wavecheck_isa::ir::{CallingConvention, ShaderStage};
use wavecheck_isa::mir::Function;
use wavecheck_isa::{PhysReg, Unit};

use super::Environment;
use super::prologue::sets_up_scratch;
use crate::layout::*;

/// The value of a register on entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Seed {
    Constant(u32),
    Exec {
        high: bool,
    },
    WorkgroupId(usize),
    /// The ids along each axis that is present, shifted left by so much.
    WorkitemIds([Option<u8>; 3]),
}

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
    pub(crate) fn seeds(&self, version: &Function) -> BTreeMap<Unit, Seed> {
        let mut seeds = Seeds::default();
        seeds.0.extend(PhysReg::EXEC.units().zip([false, true].map(|high| Seed::Exec { high })));
        seeds.set(PhysReg::SHARED_BASE, &[0, SHARED_APERTURE]);
        seeds.set(PhysReg::PRIVATE_BASE, &[0, PRIVATE_APERTURE]);
        let is_entry = self.convention != CallingConvention::Callable;
        let argument = |key: &str| self.argument_info.iter().find_map(|info| info.get(key));
        let register = |key: &str| argument(key)?.register("reg");

        if self.uses_scratch && is_entry {
            seeds.set_if(register("privateSegmentBuffer"), &scratch_descriptor(SCRATCH_BASE));
            seeds.set_if(register("privateSegmentWaveByteOffset"), &[SCRATCH_WAVE_OFFSET]);
            // Mesa gives a compute shader the base itself, and other shaders a table to load it from.
            if self.convention == CallingConvention::Shader(ShaderStage::Compute) {
                seeds.set_if(register("implicitBufferPtr"), &scratch_descriptor(SCRATCH_BASE));
            }
        }
        if self.uses_scratch && !(is_entry && sets_up_scratch(version)) {
            for &descriptor in &self.scratch_descriptors {
                seeds.set(descriptor, &scratch_descriptor(WAVE_SCRATCH));
            }
        }
        if self.uses_scratch {
            seeds.set(self.stack_pointer, &[self.frame_base() << self.stack_scale_log()]);
        }

        // Outside kernels llc lists every register of the fixed convention, and a test may use them for anything.
        for &(intrinsic, key) in
            PRELOADED.iter().filter(|(name, _)| self.is_kernel() || self.intrinsics.contains(*name))
        {
            let Some(register) = register(key) else { continue };
            let axis = usize::from(key.as_bytes()[key.len() - 1].wrapping_sub(b'X'));
            if let Some(value) = self.preloaded_constant(intrinsic) {
                seeds.set(register, &[value as u32, (value >> 32) as u32]);
            } else if key.starts_with("workGroup") {
                seeds.0.insert(register.first(), Seed::WorkgroupId(axis));
            } else {
                let mask = argument(key).and_then(|argument| argument.integer("mask")).unwrap_or(1);
                let mut shifts = match seeds.0.get(&register.first()) {
                    Some(&Seed::WorkitemIds(shifts)) => shifts,
                    _ => [None; 3],
                };
                shifts[axis] = Some(mask.trailing_zeros().min(31) as u8);
                seeds.0.insert(register.first(), Seed::WorkitemIds(shifts));
            }
        }
        seeds.0
    }
}

#[derive(Default)]
struct Seeds(BTreeMap<Unit, Seed>);

impl Seeds {
    fn set(&mut self, register: PhysReg, dwords: &[u32]) {
        self.0.extend(register.units().zip(dwords.iter().map(|&dword| Seed::Constant(dword))));
    }

    fn set_if(&mut self, register: Option<PhysReg>, dwords: &[u32]) {
        if let Some(register) = register {
            self.set(register, dwords);
        }
    }
}
