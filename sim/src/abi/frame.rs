//! One layout of the frame for all versions of a function, so that a frame object has the same address in each.

use std::collections::BTreeMap;
use std::ops::Range;

use wavecheck_isa::mir::{Flags, FrameIndex, FrameObject, Function, Instruction, Operand, Yaml};
use wavecheck_isa::opcode::Properties;
use wavecheck_isa::{PhysReg, Unit};

use crate::machine::layout::{CALLER_STACK, PRIVATE_SIZE};

/// Where a function that makes calls has its stack pointer.
pub(crate) const STACK_POINTER: PhysReg = PhysReg::sgpr(32);
/// The frame pointer and the base pointer.
pub(crate) const FRAME_POINTERS: [Unit; 2] = [PhysReg::sgpr(33).first(), PhysReg::sgpr(34).first()];

#[derive(Debug, Default)]
pub(crate) struct Frame {
    offsets: BTreeMap<u32, u32>,
    /// How far the caller's stack arguments reach.
    pub argument_bytes: u32,
    pub size: u32,
}

/// Sizes are cut to this, so that sums cannot overflow. A frame this large faults on access.
const LARGEST: u64 = (PRIVATE_SIZE - CALLER_STACK) as u64;

impl Frame {
    pub fn new(versions: &[&Function]) -> Self {
        // The greatest size and alignment that any version gives each object.
        let mut largest = BTreeMap::<u32, (u64, u64)>::new();
        let mut end = 0;
        for object in versions.iter().flat_map(|version| version.frame_objects()) {
            match object.index {
                FrameIndex::Fixed(_) => end = end.max(extent(object).end),
                FrameIndex::Stack(id) => {
                    let (size, align) = largest.entry(id).or_default();
                    (*size, *align) = (object.size.min(LARGEST).max(*size), object.align.min(LARGEST).max(*align));
                }
            }
        }
        let argument_bytes = end.min(LARGEST) as u32;

        let mut offsets = BTreeMap::new();
        for (id, place) in versions.last().map(|last| compilers_layout(last)).unwrap_or_default() {
            end = end.max(place.end);
            if largest.get(&id).is_some_and(|&(size, _)| size <= place.end - place.start) {
                offsets.insert(id, place.start as u32);
            }
        }
        for (id, (size, align)) in largest {
            offsets.entry(id).or_insert_with(|| {
                let offset = end.next_multiple_of(align).min(LARGEST);
                end = offset + size;
                offset as u32
            });
        }
        Self { offsets, argument_bytes, size: end.next_multiple_of(16).min(LARGEST) as u32 }
    }

    /// Another layout of a version's objects, far apart and no better aligned than they ask. What changes with it
    /// depends on where they are, which is the compiler's choice. `None` once it has chosen.
    pub fn scattered(&self, version: &Function) -> Option<Self> {
        const GAP: u64 = 1 << 10;
        let entries = stack_entries(version);
        if !only_names_objects(version) || entries.iter().any(|entry| entry.get("local-offset").is_some()) {
            return None;
        }
        let (mut offsets, mut end) = (BTreeMap::new(), u64::from(self.size));
        for object in version.frame_objects() {
            if let (FrameIndex::Stack(id), align) = (object.index, object.align.min(LARGEST)) {
                let offset = (end + GAP).next_multiple_of(2 * align) + align;
                end = offset + object.size.min(LARGEST);
                offsets.insert(id, offset as u32);
            }
        }
        let size = (end + GAP).next_multiple_of(16);
        (size < LARGEST / 2).then_some(Self { offsets, argument_bytes: self.argument_bytes, size: size as u32 })
    }

    pub fn offset(&self, version: &Function, index: FrameIndex) -> Option<u32> {
        match index {
            FrameIndex::Stack(id) => self.offsets.get(&id).copied(),
            FrameIndex::Fixed(_) => {
                version.frame_objects().find(|object| object.index == index).map(|object| object.offset as u32)
            }
        }
    }

    /// Where each of a version's objects is, if it still refers to them by index.
    pub fn objects(&self, version: &Function, base: u32) -> Option<Vec<Range<u32>>> {
        let place = |object: FrameObject| {
            let start = base.wrapping_add(self.offset(version, object.index)?);
            Some(start..start.saturating_add(object.size.min(LARGEST) as u32))
        };
        only_names_objects(version).then(|| version.frame_objects().filter_map(place).collect())
    }
}

pub(super) fn stack_entries(version: &Function) -> &[Yaml] {
    version.header.get("stack").map_or(&[], Yaml::items)
}

fn extent(object: FrameObject) -> Range<u64> {
    let start = (object.offset.max(0) as u64).min(LARGEST);
    start..start + object.size.min(LARGEST)
}

/// Whether it has neither virtual registers nor frame indices.
pub(super) fn is_allocated(version: &Function) -> bool {
    let real = version.instructions().filter(|instruction| !instruction.is(Properties::DEBUG));
    !names_objects(version) && real.flat_map(Instruction::registers).all(|operand| operand.as_virtual().is_none())
}

fn only_names_objects(version: &Function) -> bool {
    names_objects(version) && !version.instructions().any(|instruction| instruction.flags.contains(Flags::FRAME_SETUP))
}

fn names_objects(version: &Function) -> bool {
    let real = version.instructions().filter(|instruction| !instruction.is(Properties::DEBUG));
    real.flat_map(|instruction| &instruction.operands).any(|operand| matches!(operand, Operand::Frame(_)))
}

/// The places that the compiler has given to objects: all of them after `prologepilog`, some after `localstackalloc`.
fn compilers_layout(version: &Function) -> Vec<(u32, Range<u64>)> {
    let entries = stack_entries(version);
    let local_offset =
        |id| entries.iter().find(|entry| entry.integer("id") == Some(i64::from(id)))?.integer("local-offset");
    let is_final = !names_objects(version);
    let in_memory = |id| {
        let mut own = entries.iter().filter(|entry| entry.integer("id") == Some(i64::from(id)));
        own.all(|entry| entry.text("stack-id").is_none_or(|stack| stack == "default"))
    };
    let mut places: Vec<_> = version
        .frame_objects()
        .filter_map(|mut object| {
            let FrameIndex::Stack(id) = object.index else { return None };
            object.offset = if is_final { object.offset } else { local_offset(id)? };
            (in_memory(id) && object.size > 0).then(|| (id, extent(object)))
        })
        .collect();
    places.sort_by_key(|(_, place)| place.start);
    let disjoint = places.windows(2).all(|pair| pair[0].1.end <= pair[1].1.start);
    if disjoint { places } else { Vec::new() }
}
