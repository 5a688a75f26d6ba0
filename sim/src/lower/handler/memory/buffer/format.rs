//! Buffer accesses that convert by a format.

use wavecheck_isa::mir::Instruction;
use wavecheck_isa::opcode::{BufferAction, Components, Sign};

use super::place::Place;
use crate::emit::Value;
use crate::lower::handler::memory::access::{load, only_if, store};
use crate::machine::layout::NOWHERE;
use crate::semantics::format::{decode_component, encode_dword, format_bytes, stated_format};

/// One element of a buffer.
struct Element<'a> {
    format: Value<'a>,
    bytes: Value<'a>,
    /// That of each dword: nowhere, for those beyond its size.
    addresses: [Value<'a>; 4],
}

impl<'a> Element<'a> {
    fn at(place: Place<'a>, action: BufferAction) -> Self {
        let b = place.offset.builder();
        let format =
            stated_format(place.format.map_or_else(|| place.descriptor.format(), |format| b.signed(7, format)));
        let bytes = format_bytes(format);
        let reach = bytes.as_constant().map_or(15, |bytes| bytes.saturating_sub(1) as u32);
        let address =
            |extra| only_if(!bytes.is_below(extra + 1), place.address(extra, reach.saturating_sub(extra), action));
        Self { format, bytes, addresses: [0, 4, 8, 12].map(address) }
    }
}

pub(super) fn load_format<'a>(instruction: &Instruction, place: Place<'a>, components: Components) -> Value<'a> {
    let b = place.offset.builder();
    let Element { format, bytes, addresses } = Element::at(place, BufferAction::LoadFormat(components));
    let element = b.join(addresses.map(|address| load(instruction, place.checked(address), 4)));
    let out_of_range = addresses[0].slice(32, 32).is(NOWHERE.into());
    b.join((0..components.count).map(|component| {
        let selector = match place.format {
            Some(_) => b.constant(3, 4 + u64::from(component)),
            None => place.descriptor.selector(component),
        };
        let selector = (out_of_range & !selector.is(1)).select(selector.literal(0), selector);
        decode_component(element, format, selector, components.bits)
            .unspecified_if(bytes.is(0))
            .anyext(components.stride)
    }))
}

pub(super) fn store_format<'a>(instruction: &Instruction, place: Place<'a>, components: Components, data: Value<'a>) {
    let Element { format, bytes, addresses } = Element::at(place, BufferAction::StoreFormat(components));
    let given =
        (0..components.count).map(|component| data.slice(component * components.stride, components.bits).zext(32));
    let registers = data.builder().join(given).zext(128);
    for (address, position) in addresses.into_iter().zip(0..) {
        let dword = encode_dword(registers, format, position, components.bits);
        for &size in if position == 0 { &[1, 2, 4][..] } else { &[4] } {
            let applies = bytes.min(bytes.literal(4), Sign::Unsigned).is(size);
            if applies.as_constant() != Some(0) {
                store(instruction, only_if(applies, address), dword.zext(8 * size as u32));
            }
        }
    }
}
