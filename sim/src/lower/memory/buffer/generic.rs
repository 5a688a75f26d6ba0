//! The generic opcodes and intrinsics that access buffers.

use wavecheck_isa::Type;
use wavecheck_isa::mir::{Instruction, Operand, RegOperand};

use super::{Action, Components, Place};
use crate::Family;
use crate::catalog::Catalog;
use crate::lower::memory::Transfer;
use crate::lower::memory::generic::for_type;
use crate::lower::operand::{arguments, immediate, register as register_operand, shape, wrong_count};
use crate::lower::{Lowered, Lowerer, unsupported};
use crate::primitive::BufferMode;
use crate::rows::AtomicOp;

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

pub(super) fn register(catalog: &mut Catalog) {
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

impl Lowerer<'_> {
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
}
