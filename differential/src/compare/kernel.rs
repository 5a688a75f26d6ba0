//! A mismatch in the terms of the kernel's author: arguments, elements and work-items.

use wavecheck_isa::ir::Store;
use wavecheck_isa::mir::Instruction;
use wavecheck_sim::{Deed, Environment, Outcome, PAGE_BYTES, Start, Storer};

use crate::element::{Element, ElementType, WorkItem};
use crate::state::State;

/// Of a buffer that is made from what the two runs touched.
const MOST_BUFFER_BYTES: u64 = 1 << 16;
/// Buffers lie further apart than this.
const FURTHEST_ELEMENT: u64 = 1 << 36;

/// An argument that points to global memory.
pub(super) struct Pointer {
    name: String,
    offset: u64,
    address: u64,
    stated_type: Option<ElementType>,
}

pub(super) fn pointers(environment: &Environment<'_>, start: &Start<'_>, given: Option<&State>) -> Vec<Pointer> {
    let parameters =
        environment.signature().filter(|_| environment.is_kernel()).map_or(&[][..], |kernel| &kernel.parameters);
    let mut pointers = Vec::new();
    for (position, parameter) in parameters.iter().enumerate().filter(|(_, parameter)| !parameter.is_hidden) {
        for leaf in parameter.leaves.iter().filter(|leaf| leaf.ty.address_space().is_some() && leaf.ty.bits() == 64) {
            let offset = environment.first_argument_offset() + parameter.offset + leaf.offset;
            let bytes = start.launch().arguments.iter().rfind(|argument| argument.0 == offset);
            let Some(address) = bytes.and_then(|(_, bytes)| bytes[..].try_into().ok()).map(u64::from_le_bytes) else {
                continue;
            };
            let of_buffer = given.and_then(|given| given.buffers().find(|buffer| buffer.1 == address));
            let name = match of_buffer {
                Some((name, ..)) => name.to_owned(),
                None if parameter.leaves.len() > 1 => format!("{}.{}", parameter.name_at(position), leaf.offset),
                None => parameter.name_at(position),
            };
            let stated_type = given.and_then(|given| given.element_type(&name));
            pointers.push(Pointer { name, offset, address, stated_type });
        }
    }
    pointers
}

/// Gives each pointer a buffer that has what these journalled runs touched behind it.
pub(super) fn add_buffers(state: &mut State, pointers: &[Pointer], start: &Start<'_>, runs: [&Outcome; 2]) {
    let entries = || runs.into_iter().filter_map(Outcome::journal).flatten();
    for pointer in pointers {
        let offsets = entries().filter_map(|entry| match entry.deed {
            Deed::Load(address) | Deed::Store(address) => address.checked_sub(pointer.address),
            Deed::Fence => None,
        });
        let Some(last) = offsets.filter(|&offset| offset < MOST_BUFFER_BYTES).max() else { continue };
        let first_alias = pointers.iter().find(|other| other.address == pointer.address).unwrap_or(pointer);
        let bytes = start.bytes(pointer.address, (last + 1).next_multiple_of(4));
        state.set_buffer_at(pointer.offset, &first_alias.name, pointer.address, bytes);
    }
}

/// `store` is the instruction that last wrote the address, with the lane that did.
pub(super) fn element(
    environment: &Environment<'_>,
    pointers: &[Pointer],
    start: &Start<'_>,
    runs: [&Outcome; 2],
    address: u64,
    store: Option<(&Instruction, Storer)>,
) -> Option<Element> {
    let distance = |pointer: &&Pointer| (address < pointer.address, address.abs_diff(pointer.address));
    let pointer = pointers.iter().filter(|pointer| distance(pointer).1 < FURTHEST_ELEMENT).min_by_key(distance)?;
    let ty = pointer.stated_type.or_else(|| stored_type(environment, store?.0)).unwrap_or(ElementType::U32);
    let index = (address.wrapping_sub(pointer.address) as i64).div_euclid(ty.bytes() as i64);
    let first = pointer.address.wrapping_add_signed(index * ty.bytes() as i64);
    let value = |outcome: &Outcome| {
        let byte = |at: u64| {
            outcome.page(start, at & !(PAGE_BYTES - 1)).values[(at % PAGE_BYTES / 4) as usize].to_le_bytes()
                [at as usize % 4]
        };
        (0..ty.bytes() as u64).map(|offset| u64::from(byte(first.wrapping_add(offset))) << (8 * offset)).sum()
    };
    let work_item = store
        .map(|(_, storer)| start.work_item(storer))
        .map(|[workgroup_id, local_id]| WorkItem { workgroup_id, local_id });
    Some(Element { argument: pointer.name.clone(), index, ty, values: runs.map(value), work_item })
}

/// That of the store in the IR which this one came from, or else the one that all of them have.
fn stored_type(environment: &Environment<'_>, instruction: &Instruction) -> Option<ElementType> {
    if let Some(own) = instruction.source.as_deref().and_then(Store::in_line) {
        return ElementType::of_ir(&own.scalar_type);
    }
    let stores = &environment.signature()?.stores;
    let pointer =
        instruction.memory.first().and_then(|access| access.text.split_once("%ir.")?.1.split([',', ' ']).next());
    let is_alike = stores.iter().all(|store| store.scalar_type == stores[0].scalar_type);
    let store = stores.iter().find(|store| Some(&*store.pointer) == pointer).or(stores.first().filter(|_| is_alike))?;
    ElementType::of_ir(&store.scalar_type)
}
