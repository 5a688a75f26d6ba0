//! Buffer accesses, once their operands are known.

mod format;
mod generic;
mod selected;

use wavecheck_isa::mir::Instruction;
use wavecheck_isa::{AddressSpace, Generation};

use super::Transfer;
use crate::catalog::Catalog;
use crate::emit::Value;
use crate::lower::{Assumption, Lowered, Lowerer};
use crate::micro::Code;
use crate::primitive::{BufferAccess, BufferMode};
use crate::rows::AtomicOp;

pub(super) fn register(catalog: &mut Catalog) {
    selected::register(catalog);
    generic::register(catalog);
}

/// What an instruction does at its place in the buffer.
#[derive(Clone, Copy, Debug)]
enum Action {
    Load(Transfer),
    Store(Transfer),
    LoadFormat(Components),
    StoreFormat(Components),
    Atomic(AtomicOp, u32),
}

/// How the components of a formatted access lie in registers.
#[derive(Clone, Copy, Debug)]
struct Components {
    count: u32,
    /// 16 for D16.
    bits: u32,
    /// The distance from one to the next.
    stride: u32,
}

impl Action {
    fn has_data(self) -> bool {
        !matches!(self, Self::Load(_) | Self::LoadFormat(_))
    }
}

/// A place in a buffer.
#[derive(Clone, Copy)]
struct Place<'a> {
    descriptor: Value<'a>,
    mode: BufferMode,
    index: Value<'a>,
    /// With [`BufferMode::Addr64`], the 64-bit address.
    offset: Value<'a>,
    soffset: Value<'a>,
    /// The instruction's own format, which overrides the descriptor's.
    format: Option<i64>,
}

impl<'a> Lowerer<'a> {
    /// The address `extra` bytes on from a place, of an access whose last byte is `reach` further.
    fn buffer_address(&self, place: Place<'a>, extra: u32, reach: u32, action: Action) -> Value<'a> {
        let formatted = matches!(action, Action::LoadFormat(_) | Action::StoreFormat(_));
        let dword = match action {
            Action::Load(transfer) | Action::Store(transfer) => transfer.bytes >= 4,
            _ => !formatted,
        };
        let access =
            BufferAccess { generation: self.b.generation, mode: place.mode, formatted, reach: reach as u8, dword };
        let offset = place.offset + i64::from(extra);
        let (first, second) = if place.mode == BufferMode::Addr64 {
            (offset.word(0), offset.word(1))
        } else {
            (place.index.word(0), offset.word(0))
        };
        let [d0, d1, d2, d3] = [0, 1, 2, 3].map(|dword| place.descriptor.word(dword));
        self.b.compute_value(
            Code::BufferAddress(access),
            false,
            64,
            &self.b.slots([d0, d1, d2, d3, first, second, place.soffset.word(0)], false),
        )
    }

    /// gfx9 has a mode in which scratch needs no alignment. LLVM says that it counts on it by promising none.
    fn is_unaligned_scratch(&self, instruction: &Instruction) -> bool {
        self.b.generation >= Generation::Gfx9
            && instruction.memory.iter().any(|operand| {
                let natural = operand.ty.map_or(4, |ty| ty.bits().div_ceil(8).min(4));
                operand.address_space == Some(AddressSpace::PRIVATE) && operand.align < natural.into()
            })
    }

    /// Gives the bytes or components loaded, or what an atomic found.
    fn access_buffer(
        &mut self,
        instruction: &Instruction,
        place: Place<'a>,
        action: Action,
        data: &[Value<'a>],
    ) -> Lowered<Option<Value<'a>>> {
        self.assume(Assumption::BufferRange);
        let step = if self.is_unaligned_scratch(instruction) { 1 } else { 4 };
        let pieces = |bytes: u32| (0..bytes).step_by(step as usize).map(move |extra| (extra, step.min(bytes - extra)));
        let address = |extra| {
            self.buffer_address(place, extra, 0, if step == 1 { Action::Load(Transfer::of(1)) } else { action })
        };
        Ok(match action {
            Action::Load(transfer) => Some(self.b.join(
                pieces(transfer.bytes).map(|(extra, bytes)| self.load(instruction, address(extra), bytes, false)),
            )),
            Action::Store(transfer) => {
                for (extra, bytes) in pieces(transfer.bytes) {
                    self.store_value(instruction, address(extra), data[0].slice(8 * extra, 8 * bytes));
                }
                None
            }
            Action::Atomic(op, bits) => {
                Some(self.atomic(op, self.buffer_address(place, 0, (bits / 8).saturating_sub(4), action), data)?)
            }
            Action::LoadFormat(components) => Some(self.load_format(instruction, place, components)),
            Action::StoreFormat(components) => {
                self.store_format(instruction, place, components, data[0]);
                None
            }
        })
    }
}
