//! Loads, stores and atomics at a flat address, and how their bytes lie in registers.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{Instruction, MemoryOperand, RegOperand};
use wavecheck_isa::opcode::{Atomic, AtomicOp, Half, Transfer};
use wavecheck_isa::valu::Field;
use wavecheck_isa::{AddressSpace, Features, PhysReg};

use crate::emit::{Builder, Value, Word};
use crate::lower::fields::Fields;
use crate::lower::refusal::{Lowered, Obstacle};
use crate::lower::registers::Registers;
use crate::machine::assumption::Assumption;
use crate::machine::fault::Fault;
use crate::machine::layout::NOWHERE;
use crate::micro::{Access, Claims, Code, Slot, Uniformity, Volatility};
use crate::semantics::atomic::update;

/// A flat address in two parts, which a load or store adds faster than separate operations would.
#[derive(Clone, Copy)]
pub(in crate::lower) struct Address<'a> {
    pub own: Value<'a>,
    /// The same in all lanes.
    pub base: Value<'a>,
    /// The access is held to the alignment in its memory operand.
    pub is_promised: bool,
    /// It has passed a buffer's range check, so the memory exists.
    pub is_in_buffer: bool,
}

impl<'a> From<Value<'a>> for Address<'a> {
    fn from(own: Value<'a>) -> Self {
        Self { own, base: own.literal(0), is_promised: false, is_in_buffer: false }
    }
}

impl Address<'_> {
    fn slots(self, data: Slot, uniformity: Uniformity) -> [Slot; 5] {
        let b = self.own.builder();
        let [low, high] = b.slots([self.own.word(0), self.own.word(1)], uniformity);
        let base = |half| if self.base.as_constant() == Some(0) { Slot::NONE } else { b.slot(self.base.word(half)) };
        [low, high, data, base(0), base(1)]
    }
}

/// The address, or one at which there is no memory.
pub(super) fn only_if<'a>(condition: Value<'a>, address: Value<'a>) -> Value<'a> {
    condition.select(address, address.literal(i64::from(NOWHERE) << 32))
}

/// Holds the program to the alignment in its memory operand.
pub(super) fn require_aligned(instruction: &Instruction, address: Value<'_>) {
    if let bits @ 1.. = align_log(instruction) {
        address.builder().require(address.zext(bits).is(0), Fault::Misaligned);
    }
}

/// A load by each active lane.
pub(in crate::lower) fn load<'a>(instruction: &Instruction, address: impl Into<Address<'a>>, bytes: u32) -> Value<'a> {
    load_into(instruction, address.into(), bytes, Uniformity::Varying)
}

/// One load for the wave, if the address allows.
pub(in crate::lower) fn load_once<'a>(instruction: &Instruction, address: Value<'a>, bytes: u32) -> Value<'a> {
    load_into(instruction, address.into(), bytes, address.uniformity())
}

fn load_into<'a>(instruction: &Instruction, address: Address<'a>, bytes: u32, file: Uniformity) -> Value<'a> {
    let (b, slots) = (address.own.builder(), address.slots(Slot::NONE, file));
    let dword = |access: Access| {
        if access.claims.volatility != Volatility::Plain {
            b.effect(Code::VolatileLoad(access), &slots);
        }
        Word::Slot(b.compute::<1>(Code::Load(access), file, &slots)[0])
    };
    b.exact(8 * bytes, accesses(instruction, address, bytes).map(dword))
}

/// `value` is a whole number of bytes.
pub(super) fn store<'a>(instruction: &Instruction, address: impl Into<Address<'a>>, value: Value<'a>) {
    let (b, address) = (value.builder(), address.into());
    for (access, word) in accesses(instruction, address, value.bits() / 8).zip(value.raw_words()) {
        let slots = address.slots(b.vector(word), Uniformity::Varying);
        if access.claims.volatility != Volatility::Plain {
            b.effect(Code::VolatileStore(access), &slots);
        }
        b.effect(Code::Store(access), &slots);
    }
}

/// Gives what memory held.
pub(super) fn atomic<'a>(op: AtomicOp, address: Value<'a>, operands: &[Value<'a>]) -> Lowered<Value<'a>> {
    let (b, bits) = (address.builder(), operands.first().map_or(0, |operand| operand.bits()));
    let function = update(op, bits).ok_or(Obstacle::Width(bits))?;
    let slots = b.pairs(std::iter::once(address).chain(operands.iter().copied()), Uniformity::Varying);
    Ok(b.compute_value(Code::Atomic(b.add_opaque(function)), Uniformity::Varying, bits, &slots))
}

/// What the memory controller does for an atomic. Only that of LDS follows the wave's rules for floats.
pub(super) fn in_global_memory(b: &Builder, how: Atomic) -> AtomicOp {
    let flushes = how == Atomic { op: AtomicOp::FloatAdd, bits: 32 } && !b.has(Features::ATOMIC_DENORMALS);
    if flushes { AtomicOp::FlushingFloatAdd } else { how.op }
}

/// Writes loaded bytes to the result. A load to one half keeps the other from its tied operand.
pub(super) fn write_loaded<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, how: Transfer, bytes: Value<'a>) -> Lowered {
    let value = match how.half {
        None => bytes.extend(bytes.bits().max(32), how.sign),
        Some(half) if regs.scope().environment.switches.sram_ecc => {
            regs.b.assume(Assumption::SramEcc);
            bytes.extend(16, how.sign).zext(32) << half.offset()
        }
        Some(half) => regs.source(at.operand(Field::Old)?, 32)?.insert(half.offset(), bytes.extend(16, how.sign)),
    };
    regs.write(at.result()?, value)
}

/// Gives the old value to an atomic's result, if it has one.
pub(super) fn write_old<'a>(regs: &mut Registers<'a>, results: &[RegOperand], old: Value<'a>) -> Lowered {
    results.iter().try_for_each(|result| regs.write(result, old))
}

/// The bytes that a store takes from its register.
pub(super) fn stored<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, how: Transfer) -> Lowered<Value<'a>> {
    let whole = regs.source(at.operand(Field::Data)?, (8 * how.bytes).max(32))?;
    Ok(whole.slice(how.half.map_or(0, Half::offset), 8 * how.bytes))
}

/// The operands of an atomic that has them in one tuple.
pub(super) fn atomic_operands<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, how: Atomic) -> Lowered<Vec<Value<'a>>> {
    Ok(regs.source(at.operand(Field::Data)?, how.bits * how.op.fields().len() as u32)?.split(how.bits).collect())
}

fn accesses(instruction: &Instruction, address: Address<'_>, bytes: u32) -> impl Iterator<Item = Access> + use<> {
    let (mut claims, align_log) = (claims(instruction), if address.is_promised { align_log(instruction) } else { 0 });
    claims.dereferenceable |= address.is_in_buffer;
    (0..bytes).step_by(4).map(move |offset| Access {
        offset: offset as u16,
        bytes: (bytes - offset).min(4) as u8,
        align_log: if offset == 0 { align_log as u8 } else { 0 },
        claims,
    })
}

fn claims(instruction: &Instruction) -> Claims {
    let volatility = match &instruction.memory[..] {
        [] => Volatility::Unknown,
        all if all.iter().all(|operand| operand.volatile) => Volatility::Volatile,
        all if all.iter().any(|operand| operand.volatile) => Volatility::Unknown,
        _ => Volatility::Plain,
    };
    let dereferenceable = instruction.memory.iter().any(|operand| operand.dereferenceable);
    match &instruction.memory[..] {
        [only] => Claims {
            atomic: only.atomic,
            invariant: only.invariant || only.address_space == Some(AddressSpace::CONSTANT),
            dereferenceable,
            volatility,
            type_tag: kind_of_object(only).map_or(0, |node| (node % 0xffff) as u16 + 1),
        },
        _ => Claims { dereferenceable, volatility, ..Claims::default() },
    }
}

/// Accesses of different kinds do not overlap. llc gives each variable in LDS a scope of its own when it merges them.
fn kind_of_object(access: &MemoryOperand) -> Option<u32> {
    let scope = access.alias_scope.filter(|_| access.address_space == Some(AddressSpace::LOCAL));
    scope.or(access.tbaa)
}

fn align_log(instruction: &Instruction) -> u32 {
    if let [only] = &instruction.memory[..] { only.align.max(1).ilog2().min(32) } else { 0 }
}

/// Finishes a load into LDS. Each lane has a dword there, or four if it loads more than one.
pub(super) fn deliver_to_lds<'a>(
    regs: &mut Registers<'a>,
    at: &Decoded<'_>,
    how: Transfer,
    bytes: Value<'a>,
) -> Lowered {
    let (first, scope) = (lds_destination(regs, at)?, regs.scope());
    let address = first + (scope.b.lane_id() << if how.bytes > 4 { 4 } else { 2 });
    // The instruction's memory operands promise nothing of one lane's place.
    store(
        &Instruction::default(),
        scope.flat_address(address, AddressSpace::LOCAL)?,
        bytes.extend(bytes.bits().max(32), how.sign),
    );
    Ok(())
}

/// Where in LDS a load puts the data of lane 0. Its offset counts there as well as in memory.
fn lds_destination<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>) -> Lowered<Value<'a>> {
    let base = match at.get(Field::Destination) {
        Some(pointer) => regs.source(pointer, 32)?.uniform(),
        None => regs.read_physical(PhysReg::M0),
    };
    Ok(base + at.immediate(Field::Offset)?)
}

/// What a generic load into LDS moves.
pub(super) fn stated_transfer(at: &Decoded<'_>) -> Lowered<Transfer> {
    match at.immediate(Field::Length)? {
        bytes @ (1 | 2 | 4 | 12 | 16) => Ok(Transfer::of(bytes as u32)),
        value => Err(Obstacle::Immediate { field: Field::Length, value }),
    }
}
