//! Memory instructions. Each family works out a flat address, and what is moved is described here once for all.

mod buffer;
mod flat;
mod generic;
mod local;
mod scalar;

use wavecheck_isa::AddressSpace;
use wavecheck_isa::mir::{Instruction, Operand};

use super::{Lowered, Lowerer, unsupported};
use crate::Fault;
use crate::catalog::Catalog;
use crate::emit::{Value, Word};
use crate::machine::layout::{PRIVATE_APERTURE, REGION, SHARED_APERTURE};
use crate::micro::{Access, Claims, Code, Slot};
use crate::rows::AtomicOp;

pub(super) fn register(catalog: &mut Catalog) {
    buffer::register(catalog);
    flat::register(catalog);
    generic::register(catalog);
    local::register(catalog);
    scalar::register(catalog);
}

/// How a load or store of a selected instruction maps bytes to a register.
#[derive(Clone, Copy, Debug)]
struct Transfer {
    bytes: u32,
    signed: bool,
    /// The offset of the one half of the register that it uses.
    half: Option<u32>,
}

impl Transfer {
    const fn of(bytes: u32) -> Self {
        Self { bytes, signed: false, half: None }
    }

    /// The loads of FLAT and MUBUF, by the suffixes of their names.
    fn loads() -> impl Iterator<Item = (String, Self)> {
        let narrow = [("UBYTE", 1, false), ("SBYTE", 1, true), ("USHORT", 2, false), ("SSHORT", 2, true)];
        let halves = [("UBYTE", 1, false), ("SBYTE", 1, true), ("SHORT", 2, false)].into_iter().flat_map(
            |(name, bytes, signed)| {
                [("D16", 0), ("D16_HI", 16)]
                    .map(|(suffix, half)| (format!("{name}_{suffix}"), Self { bytes, signed, half: Some(half) }))
            },
        );
        narrow
            .map(|(name, bytes, signed)| (name.to_owned(), Self { bytes, signed, half: None }))
            .into_iter()
            .chain(halves)
            .chain(Self::dwords())
    }

    fn stores() -> impl Iterator<Item = (String, Self)> {
        let narrow = [("BYTE", 1), ("SHORT", 2)].into_iter().flat_map(|(name, bytes)| {
            [(name.to_owned(), Self::of(bytes)), (format!("{name}_D16_HI"), Self { half: Some(16), ..Self::of(bytes) })]
        });
        narrow.chain(Self::dwords())
    }

    fn dwords() -> impl Iterator<Item = (String, Self)> {
        ["DWORD", "DWORDX2", "DWORDX3", "DWORDX4"]
            .into_iter()
            .zip(1..)
            .map(|(name, dwords)| (name.to_owned(), Self::of(4 * dwords)))
    }
}

/// A flat address in two parts, which a load or store adds faster than separate operations would.
#[derive(Clone, Copy)]
struct Address<'a> {
    own: Value<'a>,
    /// The same in all lanes.
    base: Value<'a>,
    /// The access is held to the alignment in its memory operand.
    is_promised: bool,
}

impl<'a> From<Value<'a>> for Address<'a> {
    fn from(own: Value<'a>) -> Self {
        Self { own, base: own.literal(0), is_promised: false }
    }
}

impl Address<'_> {
    fn slots(self, data: Slot, scalar: bool) -> [Slot; 5] {
        let b = self.own.builder();
        let [low, high] = b.slots([self.own.word(0), self.own.word(1)], scalar);
        let base = |half| if self.base.as_constant() == Some(0) { Slot::NONE } else { b.slot(self.base.word(half)) };
        [low, high, data, base(0), base(1)]
    }
}

/// The atomics of FLAT and MUBUF, by the suffixes of their names, each with its width.
fn vector_atomics() -> impl Iterator<Item = (String, AtomicOp, u32)> {
    use AtomicOp::*;
    let both_widths = [
        ("SWAP", Swap),
        ("CMPSWAP", CompareSwap),
        ("ADD", Add),
        ("SUB", Sub),
        ("SMIN", SignedMin),
        ("SMAX", SignedMax),
        ("UMIN", UnsignedMin),
        ("UMAX", UnsignedMax),
        ("AND", And),
        ("OR", Or),
        ("XOR", Xor),
        ("INC", Increment),
        ("DEC", Decrement),
        ("FCMPSWAP", FloatCompareSwap),
        ("FMIN", FloatMin),
        ("FMAX", FloatMax),
    ];
    let typed = [
        ("ADD_F32", FloatAdd, 32),
        ("ADD_F64", FloatAdd, 64),
        ("MIN_F64", FloatMin, 64),
        ("MAX_F64", FloatMax, 64),
        ("PK_ADD_F16", PackedHalfAdd, 32),
    ];
    let both_widths =
        both_widths.into_iter().flat_map(|(name, op)| [(name.to_owned(), op, 32), (format!("{name}_X2"), op, 64)]);
    both_widths.chain(typed.map(|(name, op, bits)| (name.to_owned(), op, bits)))
}

fn claims(instruction: &Instruction) -> Claims {
    match &instruction.memory[..] {
        [only] => Claims {
            atomic: only.atomic,
            invariant: only.invariant || only.address_space == Some(AddressSpace::CONSTANT),
            type_tag: only.tbaa.map_or(0, |node| (node % 0xffff) as u16 + 1),
        },
        _ => Claims::default(),
    }
}

impl<'a> Lowerer<'a> {
    /// The address in the one space that all memory shares.
    pub(super) fn flat_address(&self, pointer: Value<'a>, space: AddressSpace) -> Lowered<Value<'a>> {
        let high = match space {
            AddressSpace::LOCAL => SHARED_APERTURE,
            AddressSpace::PRIVATE => PRIVATE_APERTURE,
            AddressSpace::REGION => REGION,
            AddressSpace::CONSTANT_32BIT => {
                self.scope.function.machine_info().integer("highBitsOf32BitAddress").unwrap_or(0) as u32
            }
            _ if space.pointer_bits() == 64 => return Ok(pointer.anyext(64)),
            _ => return unsupported(format!("a pointer in address space {}", space.0)),
        };
        Ok(pointer.anyext(32).concat(self.b.constant(32, high.into())))
    }

    /// Holds the program to the alignment in its memory operand.
    fn require_aligned(&self, instruction: &Instruction, address: Value<'a>) {
        if let bits @ 1.. = align_log(instruction) {
            self.b.require(address.zext(bits).is(0), Fault::Misaligned);
        }
    }

    /// With `scalar`, one load for the wave if the address allows.
    fn load(&self, instruction: &Instruction, address: impl Into<Address<'a>>, bytes: u32, scalar: bool) -> Value<'a> {
        let address = address.into();
        let scalar = scalar && !address.own.varies();
        let slots = address.slots(Slot::NONE, scalar);
        let dwords = accesses(instruction, address, bytes)
            .map(|access| Word::Slot(self.b.compute::<1>(Code::Load(access), scalar, &slots)[0]));
        self.b.exact(8 * bytes, dwords)
    }

    /// `value` is a whole number of bytes.
    fn store_value(&self, instruction: &Instruction, address: impl Into<Address<'a>>, value: Value<'a>) {
        let address = address.into();
        for (access, word) in accesses(instruction, address, value.bits() / 8).zip(value.raw_words()) {
            self.b.effect(Code::Store(access), &address.slots(self.b.vector(word), false));
        }
    }

    /// Gives what memory held.
    fn atomic(&self, op: AtomicOp, address: Value<'a>, operands: &[Value<'a>]) -> Lowered<Value<'a>> {
        let bits = operands.first().map_or(0, |operand| operand.bits());
        let Some(opaque) = op.at_width(bits) else { return unsupported(format!("a {bits}-bit type")) };
        let slots = self.b.pairs(std::iter::once(address).chain(operands.iter().copied()), false);
        Ok(self.b.compute_value(Code::Atomic(self.b.add_opaque(opaque)), false, bits, &slots))
    }

    /// What a load leaves in its register. `old` is the tied operand of a load to one half.
    fn loaded(&mut self, transfer: Transfer, bytes: Value<'a>, old: Option<&Operand>) -> Lowered<Value<'a>> {
        match (transfer.half, old) {
            (None, None) => Ok(bytes.extend(bytes.bits().max(32), transfer.signed)),
            (Some(offset), Some(old)) => Ok(self.source(old, 32)?.insert(offset, bytes.extend(16, transfer.signed))),
            _ => unsupported("an unexpected number of operands"),
        }
    }

    /// The bytes that a store takes from its register.
    fn stored(&mut self, transfer: Transfer, data: &Operand) -> Lowered<Value<'a>> {
        Ok(self.source(data, (8 * transfer.bytes).max(32))?.slice(transfer.half.unwrap_or(0), 8 * transfer.bytes))
    }

    /// The operands of a FLAT or MUBUF atomic, which are in one tuple.
    fn atomic_operands(&mut self, op: AtomicOp, bits: u32, data: &Operand) -> Lowered<Vec<Value<'a>>> {
        Ok(self.source(data, bits * op.operands() as u32)?.split(bits).collect())
    }
}

fn accesses(instruction: &Instruction, address: Address<'_>, bytes: u32) -> impl Iterator<Item = Access> + use<> {
    let (claims, align_log) = (claims(instruction), if address.is_promised { align_log(instruction) } else { 0 });
    (0..bytes).step_by(4).map(move |offset| Access {
        offset: offset as u16,
        bytes: (bytes - offset).min(4) as u8,
        align_log: if offset == 0 { align_log as u8 } else { 0 },
        claims,
    })
}

fn align_log(instruction: &Instruction) -> u32 {
    if let [only] = &instruction.memory[..] { only.align.max(1).ilog2().min(32) } else { 0 }
}
