//! Buffer accesses that convert by a format.

use wavecheck_isa::mir::Instruction;

use super::{Action, Components, Place};
use crate::emit::Value;
use crate::lower::Lowerer;
use crate::machine::layout::NOWHERE;
use crate::rows::{decode_component, encode_dword, format_bytes};

impl<'a> Lowerer<'a> {
    /// The format, its size, and the address of each dword of the element: nowhere, for those beyond its size.
    fn element(&self, place: Place<'a>, action: Action) -> (Value<'a>, Value<'a>, [Value<'a>; 4]) {
        let described = || place.descriptor.slice(111, 4).concat(place.descriptor.slice(108, 3));
        let format = place.format.map_or_else(described, |format| self.b.signed(7, format));
        let bytes = format_bytes(format);
        let reach = bytes.as_constant().map_or(15, |bytes| bytes.saturating_sub(1) as u32);
        let addresses = [0, 4, 8, 12].map(|extra| {
            let address = self.buffer_address(place, extra, reach.saturating_sub(extra), action);
            bytes.is_below(extra + 1).select(address.literal(i64::from(NOWHERE) << 32), address)
        });
        (format, bytes, addresses)
    }

    pub(super) fn load_format(&self, instruction: &Instruction, place: Place<'a>, components: Components) -> Value<'a> {
        let (format, bytes, addresses) = self.element(place, Action::LoadFormat(components));
        let element = self.b.join(addresses.map(|address| self.load(instruction, address, 4, false)));
        let out_of_range = addresses[0].slice(32, 32).is(NOWHERE.into());
        self.b.join((0..components.count).map(|component| {
            let selector = match place.format {
                Some(_) => self.b.constant(3, 4 + u64::from(component)),
                None => place.descriptor.slice(96 + 3 * component, 3),
            };
            let selector = (out_of_range & !selector.is(1)).select(selector.literal(0), selector);
            decode_component(element, format, selector, components.bits == 16)
                .unspecified_if(bytes.is(0))
                .anyext(components.stride)
        }))
    }

    pub(super) fn store_format(
        &self,
        instruction: &Instruction,
        place: Place<'a>,
        components: Components,
        data: Value<'a>,
    ) {
        let (format, bytes, addresses) = self.element(place, Action::StoreFormat(components));
        let given =
            (0..components.count).map(|component| data.slice(component * components.stride, components.bits).zext(32));
        let registers = self.b.join(given).zext(128);
        for (address, position) in addresses.into_iter().zip(0..) {
            let dword = encode_dword(registers, format, position, components.bits == 16);
            for size in if position == 0 { &[1, 2, 4][..] } else { &[4] } {
                let applies = bytes.min(bytes.literal(4), false).is(*size);
                if applies.as_constant() != Some(0) {
                    let address = applies.select(address, address.literal(i64::from(NOWHERE) << 32));
                    self.store_value(instruction, address, dword.zext(8 * *size as u32));
                }
            }
        }
    }
}
