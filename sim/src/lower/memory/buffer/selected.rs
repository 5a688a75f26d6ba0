//! MUBUF and MTBUF instructions.

use wavecheck_isa::mir::{Instruction, Operand};
use wavecheck_isa::{AddressSpace, Generation, Target};

use super::{Action, Components, Place};
use crate::Family;
use crate::catalog::Catalog;
use crate::lower::memory::{Transfer, vector_atomics};
use crate::lower::operand::{immediate, wrong_count};
use crate::lower::{Lowered, Lowerer};
use crate::primitive::BufferMode;
use crate::rows::{ANY, Availability, GFX6_7, GFX9_UP};

/// What the vector address operand holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Addressing {
    Neither,
    Offset,
    Index,
    Both,
    Addr64,
}

const ADDRESSINGS: [(&str, Addressing); 5] = [
    ("OFFSET", Addressing::Neither),
    ("OFFEN", Addressing::Offset),
    ("IDXEN", Addressing::Index),
    ("BOTHEN", Addressing::Both),
    ("ADDR64", Addressing::Addr64),
];

pub(super) fn register(catalog: &mut Catalog) {
    let mut actions: Vec<(String, Action, Availability)> = Vec::new();
    let by_half = |transfer: Transfer| if transfer.half.is_some() { GFX9_UP } else { ANY };
    actions.extend(
        Transfer::loads().map(|(name, transfer)| (format!("LOAD_{name}"), Action::Load(transfer), by_half(transfer))),
    );
    actions.extend(
        Transfer::stores()
            .map(|(name, transfer)| (format!("STORE_{name}"), Action::Store(transfer), by_half(transfer))),
    );
    actions.extend(vector_atomics().map(|(name, op, bits)| (format!("ATOMIC_{name}"), Action::Atomic(op, bits), ANY)));
    let packed: Availability = |target| target.generation() >= Generation::Gfx8 && !target.has_unpacked_d16();
    for (channels, count) in ["X", "XY", "XYZ", "XYZW"].into_iter().zip(1..) {
        let layouts = [
            (channels.to_owned(), 32, 32, ANY),
            (format!("D16_{channels}"), 16, 16, packed),
            (format!("D16_{channels}_gfx80"), 16, 32, Target::has_unpacked_d16),
        ];
        for (name, bits, stride, available) in layouts {
            let components = Components { count, bits, stride };
            actions.push((format!("LOAD_FORMAT_{name}"), Action::LoadFormat(components), available));
            actions.push((format!("STORE_FORMAT_{name}"), Action::StoreFormat(components), available));
        }
    }
    for (name, action, available) in actions {
        let prefixes = if name.contains("FORMAT") { &["BUFFER", "TBUFFER"][..] } else { &["BUFFER"] };
        let variants = if let Action::Atomic(..) = action { ["", "_RTN"] } else { ["", "_exact"] };
        for (prefix, variant) in prefixes.iter().flat_map(|&prefix| variants.map(|variant| (prefix, variant))) {
            for (suffix, addressing) in ADDRESSINGS {
                let lower = move |l: &mut Lowerer<'_>, instruction: &Instruction| {
                    l.selected_buffer(instruction, action, addressing, prefix == "TBUFFER")
                };
                catalog
                    .add(format!("{prefix}_{name}_{suffix}{variant}"), Family::Memory, lower)
                    .on(if addressing == Addressing::Addr64 { GFX6_7 } else { available });
            }
        }
    }
}

impl Lowerer<'_> {
    fn selected_buffer(
        &mut self,
        instruction: &Instruction,
        action: Action,
        addressing: Addressing,
        typed: bool,
    ) -> Lowered {
        let mut operands = instruction.operands.iter();
        let mut next = || operands.next().map_or_else(|| wrong_count(instruction), Ok);
        let data = action.has_data().then(&mut next).transpose()?;
        let zero = self.b.constant(32, 0);
        let (mode, index, offset) = match addressing {
            Addressing::Neither => (BufferMode::Offset, zero, zero),
            Addressing::Offset => (BufferMode::Offset, zero, self.source(next()?, 32)?),
            Addressing::Index => (BufferMode::Indexed, self.source(next()?, 32)?, zero),
            Addressing::Addr64 => (BufferMode::Addr64, zero, self.source(next()?, 64)?),
            Addressing::Both => {
                self.source(next()?, 64).map(|both| (BufferMode::Indexed, both.zext(32), both.slice(32, 32)))?
            }
        };
        let (descriptor, soffset, offset) =
            (self.source(next()?, 128)?, self.source(next()?, 32)?, offset + immediate(next()?)?);
        let format = typed.then(|| immediate(next()?)).transpose()?;
        let place = Place { descriptor, mode, index, offset, soffset, format };

        // What remains is the cache policy, LLVM 15's tfe, and a swizzle hint; then the tied operand of a D16 load.
        let rest = operands.as_slice();
        let (flags, tied) = rest.split_at(rest.iter().take_while(|operand| operand.as_immediate().is_some()).count());
        match (action, flags) {
            (Action::Atomic(..), [_]) | (_, [_, _] | [_, Operand::Immediate(0), _]) if tied.len() <= 1 => {}
            _ => return wrong_count(instruction),
        }
        if mode == BufferMode::Addr64
            && instruction.memory.iter().all(|operand| operand.address_space != Some(AddressSpace::PRIVATE))
        {
            self.require_aligned(instruction, descriptor.zext(32) + offset + soffset);
        }
        let operands = match (action, data) {
            (Action::Store(transfer), Some(data)) => vec![self.stored(transfer, data)?],
            (Action::StoreFormat(components), Some(data)) => {
                vec![self.source(data, components.count * components.stride)?]
            }
            (Action::Atomic(op, bits), Some(data)) => self.atomic_operands(op, bits, data)?,
            _ => Vec::new(),
        };
        let value = match (self.access_buffer(instruction, place, action, &operands)?, action) {
            (Some(bytes), Action::Load(transfer)) => Some(self.loaded(transfer, bytes, tied.first())?),
            (value, _) => value,
        };
        instruction.defs.iter().zip(value).try_for_each(|(result, value)| self.write(result, value))
    }
}
