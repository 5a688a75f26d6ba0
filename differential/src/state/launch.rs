//! A state, and the launch that it stands for.

use std::collections::BTreeMap;
use std::sync::Arc;

use wavecheck_isa::{Target, Unit, WaveSize};
use wavecheck_sim::{Filler, Grid, LaneMask, Launch, RegisterValue};

use crate::element::ElementType;

/// What a state leaves out is generated when checking, and is zero or the default when running.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub(super) exec: Option<LaneMask>,
    pub(super) registers: BTreeMap<Unit, RegisterValue>,
    pub(super) workgroup_size: Option<[u32; 3]>,
    pub(super) workgroup_id: Option<[u32; 3]>,
    /// Zero unless there is a size.
    pub(super) wave: u32,
    pub(super) schedule: Option<u32>,
    pub(super) grid: Option<Grid>,
    /// How many workgroups a run takes along each axis, if it is a whole launch.
    pub(super) workgroups: Option<[u32; 3]>,
    /// Each with its offset in the kernarg segment.
    pub(super) arguments: Vec<(u64, Argument)>,
    pub(super) buffers: BTreeMap<String, Arc<[u8]>>,
    /// Those of the buffers that are not where their order puts them.
    pub(super) addresses: BTreeMap<String, u64>,
    /// What the user says that buffers hold. It only shapes a report, and is not stored.
    pub(super) element_types: BTreeMap<String, ElementType>,
    /// Other bytes of memory, each run with its address.
    pub(super) memory: Vec<(u64, Arc<[u8]>)>,
    pub(super) filler: Option<Filler>,
    /// A key whose value suits only a wave of 32 lanes.
    pub(super) wave32_key: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Argument {
    Bytes(Vec<u8>),
    /// The address of a buffer.
    Buffer(String),
}

impl State {
    /// How many workgroups it runs.
    #[doc(hidden)]
    pub fn workgroup_count(&self) -> u64 {
        self.workgroups.into_iter().flatten().map(u64::from).product()
    }

    /// `offset` is in the kernarg segment.
    #[doc(hidden)]
    pub fn set_bytes(&mut self, offset: u64, bytes: Vec<u8>) {
        self.arguments.push((offset, Argument::Bytes(bytes)));
    }

    #[doc(hidden)]
    pub fn set_buffer(&mut self, offset: u64, name: &str, bytes: Vec<u8>) {
        self.arguments.retain(|(at, _)| *at != offset);
        self.arguments.push((offset, Argument::Buffer(name.to_owned())));
        self.buffers.insert(name.to_owned(), bytes.into());
    }

    #[doc(hidden)]
    pub fn set_element_type(&mut self, buffer: &str, ty: ElementType) {
        self.element_types.insert(buffer.to_owned(), ty);
    }

    pub(crate) fn element_type(&self, buffer: &str) -> Option<ElementType> {
        self.element_types.get(buffer).copied()
    }

    pub(crate) fn set_buffer_at(&mut self, offset: u64, name: &str, address: u64, bytes: Vec<u8>) {
        self.set_buffer(offset, name, bytes);
        self.addresses.insert(name.to_owned(), address);
    }

    pub(crate) fn sets_registers(&self) -> bool {
        !self.registers.is_empty()
    }

    /// All of a launch. `given` is the state that was applied to it, which names its buffers.
    pub(crate) fn of(launch: &Launch, given: Option<&Self>, target: Target) -> Self {
        let named = |offset| {
            given?
                .arguments
                .iter()
                .find(|(at, argument)| *at == offset && matches!(argument, Argument::Buffer(_)))
                .cloned()
        };
        let own_memory = launch.memory.iter().map(|(address, bytes)| (*address, bytes[..].into()));
        Self {
            workgroups: launch.workgroups,
            schedule: launch.schedule,
            exec: launch.exec.map(|exec| exec & LaneMask::first(target.wave().lanes())),
            registers: launch.registers.clone(),
            workgroup_size: Some(launch.workgroup_size),
            workgroup_id: Some(launch.workgroup_id),
            wave: launch.wave,
            grid: launch.grid,
            memory: own_memory.chain(given.into_iter().flat_map(|given| given.memory.iter().cloned())).collect(),
            arguments: launch
                .arguments
                .iter()
                .map(|(offset, bytes)| named(*offset).unwrap_or((*offset, Argument::Bytes(bytes.clone()))))
                .collect(),
            buffers: given.map(|given| given.buffers.clone()).unwrap_or_default(),
            addresses: given.map(|given| given.addresses.clone()).unwrap_or_default(),
            element_types: BTreeMap::new(),
            filler: Some(launch.filler.clone()),
            wave32_key: (target.wave() == WaveSize::Wave32).then(|| "registers".to_owned()),
        }
    }

    /// Each buffer's name, address and bytes. They are far apart, so that no 32-bit index reaches from one to another.
    pub(crate) fn buffers(&self) -> impl Iterator<Item = (&str, u64, &[u8])> {
        self.buffers.iter().zip(0u64..).map(|((name, bytes), position)| {
            let address = self.addresses.get(name).copied().unwrap_or(0x6000_0000_0000 + (position << 37));
            (name.as_str(), address, &bytes[..])
        })
    }

    /// Overrides the parts of a launch that this state has.
    pub(crate) fn apply(&self, launch: &mut Launch) {
        launch.exec = self.exec.or(launch.exec);
        launch.registers.extend(self.registers.clone());
        if let Some(size) = self.workgroup_size {
            (launch.workgroup_size, launch.wave, launch.schedule) = (size, self.wave, None);
        }
        launch.schedule = self.schedule.or(launch.schedule);
        launch.workgroup_id = self.workgroup_id.unwrap_or(launch.workgroup_id);
        // A drawn grid need not have room for this workgroup.
        if self.workgroup_size.or(self.workgroup_id).is_some() {
            launch.grid = self.grid;
        }
        if let Some(count) = self.workgroups {
            let size = [0, 1, 2].map(|axis| launch.workgroup_size[axis].saturating_mul(count[axis]));
            (launch.workgroups, launch.workgroup_id, launch.wave) = (Some(count), [0; 3], 0);
            launch.grid = self.grid.or(Some(Grid::new(size)));
        }
        for (offset, argument) in &self.arguments {
            let bytes = match argument {
                Argument::Bytes(bytes) => bytes.clone(),
                Argument::Buffer(wanted) => self
                    .buffers()
                    .filter(|(name, ..)| name == wanted)
                    .flat_map(|(_, address, _)| address.to_le_bytes())
                    .collect(),
            };
            launch.arguments.retain(|(at, old)| (at, old.len()) != (offset, bytes.len()));
            launch.arguments.push((*offset, bytes));
        }
        let buffers =
            self.buffers().zip(self.buffers.values()).map(|((_, address, _), bytes)| (address, bytes.clone()));
        launch.shared_memory = self.memory.iter().cloned().chain(buffers).collect();
        if let Some(filler) = &self.filler {
            (launch.filler, launch.memory) = (filler.clone(), Vec::new());
        }
    }
}
