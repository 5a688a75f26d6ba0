//! Buffer accesses: MUBUF and MTBUF instructions, their generic opcodes, and their intrinsics.

use wavecheck_isa::mir::{Instruction, Operand, RegOperand};
use wavecheck_isa::{AddressSpace, Generation, Target, Type};

use super::generic::for_type;
use super::{Transfer, vector_atomics};
use crate::Family;
use crate::build::Value;
use crate::catalog::Catalog;
use crate::layout::NOWHERE;
use crate::lower::operand::{arguments, immediate, register as register_operand, shape, wrong_count};
use crate::lower::{Assumption, Lowered, Lowerer, unsupported};
use crate::micro::Code;
use crate::primitive::{BufferAccess, BufferMode};
use crate::rows::{ANY, AtomicOp, Availability, GFX6_7, GFX9_UP, decode_component, encode_dword, format_bytes};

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
            for addressing in ["OFFSET", "OFFEN", "IDXEN", "BOTHEN", "ADDR64"] {
                let lower = move |l: &mut Lowerer<'_>, instruction: &Instruction| {
                    l.selected_buffer(instruction, action, addressing, prefix == "TBUFFER")
                };
                catalog
                    .add(format!("{prefix}_{name}_{addressing}{variant}"), Family::Memory, lower)
                    .on(if addressing == "ADDR64" { GFX6_7 } else { available });
            }
        }
    }
    generic(catalog);
}

/// What a generic opcode or an intrinsic does. Its types give the rest.
#[derive(Clone, Copy, Debug)]
enum Intent {
    Load,
    LoadNarrow(Transfer),
    Store,
    StoreNarrow(u32),
    /// D16 if so stated, or if the elements have 16 bits.
    LoadFormat {
        d16: bool,
    },
    StoreFormat {
        d16: bool,
    },
    Atomic(AtomicOp),
}

fn generic(catalog: &mut Catalog) {
    use AtomicOp::*;
    let narrow = |bytes, signed| Intent::LoadNarrow(Transfer { bytes, signed, half: None });
    let plain = [("load", Intent::Load), ("store", Intent::Store)];
    let formatted = |d16| [("load", Intent::LoadFormat { d16 }), ("store", Intent::StoreFormat { d16 })];
    let atomics = [
        ("swap", Swap),
        ("cmpswap", CompareSwap),
        ("add", Add),
        ("sub", Sub),
        ("smin", SignedMin),
        ("smax", SignedMax),
        ("umin", UnsignedMin),
        ("umax", UnsignedMax),
        ("and", And),
        ("or", Or),
        ("xor", Xor),
        ("inc", Increment),
        ("dec", Decrement),
        ("fadd", FloatAdd),
        ("fmin", FloatMin),
        ("fmax", FloatMax),
    ];
    let mut shared: Vec<_> = plain.map(|(name, intent)| (format!("buffer.{name}"), intent)).into();
    shared.extend(formatted(false).map(|(name, intent)| (format!("buffer.{name}.format"), intent)));
    shared.extend(atomics.map(|(name, op)| (format!("buffer.atomic.{name}"), Intent::Atomic(op))));

    let typed = formatted(false).map(|(name, intent)| (format!("tbuffer.{name}"), intent));
    for (name, intent) in shared.iter().cloned().chain(typed) {
        for kind in ["raw", "raw.ptr", "struct", "struct.ptr"] {
            let (indexed, typed) = (kind.starts_with("struct"), name.starts_with('t'));
            catalog.add(format!("amdgcn.{kind}.{name}"), Family::Intrinsic, move |l, instruction| {
                l.generic_buffer(instruction, intent, Some(indexed), typed)
            });
        }
    }
    let mut opcodes = shared;
    opcodes.extend(
        [
            ("ubyte", narrow(1, false)),
            ("sbyte", narrow(1, true)),
            ("ushort", narrow(2, false)),
            ("sshort", narrow(2, true)),
        ]
        .map(|(name, intent)| (format!("buffer.load.{name}"), intent)),
    );
    opcodes.extend(
        [("byte", 1), ("short", 2)].map(|(name, bytes)| (format!("buffer.store.{name}"), Intent::StoreNarrow(bytes))),
    );
    opcodes.extend(formatted(false).map(|(name, intent)| (format!("tbuffer.{name}.format"), intent)));
    opcodes.extend(
        ["buffer", "tbuffer"]
            .into_iter()
            .flat_map(|kind| formatted(true).map(|(name, intent)| (format!("{kind}.{name}.format.d16"), intent))),
    );
    for (name, intent) in opcodes {
        let typed = name.starts_with('t');
        catalog.add(
            format!("G_AMDGPU_{}", name.replace('.', "_").to_uppercase()),
            Family::Generic,
            move |l, instruction| l.generic_buffer(instruction, intent, None, typed),
        );
    }
    catalog.add("amdgcn.make.buffer.rsrc", Family::Intrinsic, |l, instruction| {
        let ([result], [base, stride, records, flags]) = shape(instruction)?;
        let parts = [l.source(base, 48)?, l.source(stride, 16)?, l.source(records, 32)?, l.source(flags, 32)?];
        l.write_typed(result, l.b.join(parts))
    });
}

impl<'a> Lowerer<'a> {
    fn selected_buffer(&mut self, instruction: &Instruction, action: Action, addressing: &str, typed: bool) -> Lowered {
        let mut operands = instruction.operands.iter();
        let mut next = || operands.next().map_or_else(|| wrong_count(instruction), Ok);
        let data = action.has_data().then(&mut next).transpose()?;
        let zero = self.b.constant(32, 0);
        let (mode, index, offset) = match addressing {
            "OFFSET" => (BufferMode::Offset, zero, zero),
            "OFFEN" => (BufferMode::Offset, zero, self.source(next()?, 32)?),
            "IDXEN" => (BufferMode::Indexed, self.source(next()?, 32)?, zero),
            "ADDR64" => (BufferMode::Addr64, zero, self.source(next()?, 64)?),
            _ => self.source(next()?, 64).map(|both| (BufferMode::Indexed, both.zext(32), both.slice(32, 32)))?,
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

    /// `indexed` is known from the name of an intrinsic, and is the last operand of a generic opcode.
    fn generic_buffer(
        &mut self,
        instruction: &Instruction,
        intent: Intent,
        indexed: Option<bool>,
        typed: bool,
    ) -> Lowered {
        let data_count = match intent {
            Intent::Load | Intent::LoadNarrow(_) | Intent::LoadFormat { .. } => 0,
            Intent::Atomic(op) => op.operands(),
            _ => 1,
        };
        let Some((data, rest)) = arguments(instruction).split_at_checked(data_count) else {
            return wrong_count(instruction);
        };
        let none = &Operand::Immediate(0);
        let (descriptor, index, voffset, soffset, offset, tail, indexed) = match (indexed, rest) {
            (Some(false), [descriptor, voffset, soffset, tail @ .., _]) => {
                (descriptor, none, voffset, soffset, none, tail, false)
            }
            (Some(true), [descriptor, index, voffset, soffset, tail @ .., _]) => {
                (descriptor, index, voffset, soffset, none, tail, true)
            }
            (None, [descriptor, index, voffset, soffset, offset, tail @ .., _, idxen]) => {
                (descriptor, index, voffset, soffset, offset, tail, immediate(idxen)? != 0)
            }
            _ => return wrong_count(instruction),
        };
        if tail.len() != usize::from(typed) || instruction.defs.len() > 1 {
            return wrong_count(instruction);
        }
        let place = Place {
            descriptor: self.source(descriptor, 128)?,
            mode: if indexed { BufferMode::Indexed } else { BufferMode::Offset },
            index: self.source(if indexed { index } else { none }, 32)?,
            offset: self.source(voffset, 32)? + immediate(offset)?,
            soffset: self.source(soffset, 32)?,
            format: tail.first().map(immediate).transpose()?,
        };
        let typed_register: &RegOperand = match (data.first(), instruction.defs.first()) {
            (Some(data), _) => register_operand(data)?,
            (None, Some(result)) => result,
            (None, None) => return wrong_count(instruction),
        };
        let ty = self.type_of(typed_register)?;
        let action = self.action(instruction, intent, ty)?;
        let mut operands = data.iter().map(|data| self.typed(data)).collect::<Lowered<Vec<_>>>()?;
        if let Action::Store(transfer) = action {
            operands[0] = operands[0].anyext(8 * transfer.bytes);
        }
        let value = self.access_buffer(instruction, place, action, &operands)?;
        instruction.defs.iter().zip(value).try_for_each(|(result, value)| match action {
            Action::Load(transfer) => self.write_typed(result, value.extend(ty.bits(), transfer.signed)),
            _ => self.write_typed(result, value.anyext(ty.bits())),
        })
    }

    fn action(&self, instruction: &Instruction, intent: Intent, ty: Type) -> Lowered<Action> {
        let whole = || match ty.bits() {
            bits @ (8 | 16) => Ok(Transfer::of(bits / 8)),
            bits if bits % 32 == 0 => Ok(Transfer::of(bits / 8)),
            _ => unsupported(format!("the type {ty}")),
        };
        let components = |d16: bool| {
            let bits = if d16 || ty.element().bits() == 16 { 16 } else { 32 };
            let stride = if d16 && self.env.context.target.has_unpacked_d16() { 32 } else { bits };
            // The legalizer widens three halves to four, and only the memory operand still tells.
            let in_memory =
                instruction.memory.first().and_then(|operand| operand.ty).map_or(4, |ty| ty.bits().div_ceil(bits));
            Components { count: ty.bits().div_ceil(stride).min(in_memory).clamp(1, 4), bits, stride }
        };
        Ok(match intent {
            Intent::Load => Action::Load(whole()?),
            Intent::LoadNarrow(transfer) => Action::Load(transfer),
            Intent::Store => Action::Store(whole()?),
            Intent::StoreNarrow(bytes) => Action::Store(Transfer::of(bytes)),
            Intent::LoadFormat { d16 } => Action::LoadFormat(components(d16)),
            Intent::StoreFormat { d16 } => Action::StoreFormat(components(d16)),
            Intent::Atomic(op) => Action::Atomic(for_type(op, ty)?, ty.bits()),
        })
    }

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

    fn load_format(&self, instruction: &Instruction, place: Place<'a>, components: Components) -> Value<'a> {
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

    fn store_format(&self, instruction: &Instruction, place: Place<'a>, components: Components, data: Value<'a>) {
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
