//! The generic opcodes and intrinsics that access memory.

use super::access::AtomicOp::{self, *};
use super::access::{BufferIntent, Extension, FormatSource, GenericBufferOp, GenericMemoryOp, Indexing, Transfer};
use super::names::INTEGER_ATOMICS;
use crate::field::Field::{
    Address, CachePolicy, Data, Destination, Expected, Length, Offset, Resource, ScalarOffset, Source, Unused,
};
use crate::opcode::descriptor::Layouts;
use crate::opcode::operation::Operation;
use crate::opcode::rows::Sign::{Signed, Unsigned};
use crate::opcode::table::Table;

const ATOMICS: [(&str, AtomicOp); 20] = [
    ("G_ATOMICRMW_XCHG", Swap),
    ("G_ATOMICRMW_ADD", Add),
    ("G_ATOMICRMW_SUB", Sub),
    ("G_ATOMICRMW_AND", And),
    ("G_ATOMICRMW_NAND", Nand),
    ("G_ATOMICRMW_OR", Or),
    ("G_ATOMICRMW_XOR", Xor),
    ("G_ATOMICRMW_MIN", SignedMin),
    ("G_ATOMICRMW_MAX", SignedMax),
    ("G_ATOMICRMW_UMIN", UnsignedMin),
    ("G_ATOMICRMW_UMAX", UnsignedMax),
    ("G_ATOMICRMW_UINC_WRAP G_AMDGPU_ATOMIC_INC amdgcn.atomic.inc", Increment),
    ("G_ATOMICRMW_UDEC_WRAP G_AMDGPU_ATOMIC_DEC amdgcn.atomic.dec", Decrement),
    ("G_ATOMICRMW_FADD amdgcn.ds.fadd amdgcn.global.atomic.fadd amdgcn.flat.atomic.fadd", FloatAdd),
    ("G_ATOMICRMW_FSUB", FloatSub),
    (
        "G_ATOMICRMW_FMIN G_AMDGPU_ATOMIC_FMIN amdgcn.ds.fmin amdgcn.global.atomic.fmin amdgcn.flat.atomic.fmin",
        FloatMin,
    ),
    (
        "G_ATOMICRMW_FMAX G_AMDGPU_ATOMIC_FMAX amdgcn.ds.fmax amdgcn.global.atomic.fmax amdgcn.flat.atomic.fmax",
        FloatMax,
    ),
    ("G_ATOMICRMW_USUB_COND amdgcn.atomic.cond.sub.u32", SubIfFits),
    ("G_ATOMICRMW_USUB_SAT amdgcn.global.atomic.csub", SubSaturating),
    ("G_AMDGPU_ATOMIC_CMPXCHG", CompareSwap),
];

/// What follows `amdgcn.raw.`, `amdgcn.struct.ptr.` and the like.
const BUFFER_INTRINSICS: [(&str, BufferIntent, FormatSource); 8] = [
    ("atomic.buffer.load", BufferIntent::Load, FormatSource::Descriptor),
    ("buffer.load.lds", BufferIntent::LoadToLds, FormatSource::Descriptor),
    ("buffer.load", BufferIntent::Load, FormatSource::Descriptor),
    ("buffer.store", BufferIntent::Store, FormatSource::Descriptor),
    ("buffer.load.format", BufferIntent::LoadFormat { d16: false }, FormatSource::Descriptor),
    ("buffer.store.format", BufferIntent::StoreFormat { d16: false }, FormatSource::Descriptor),
    ("tbuffer.load", BufferIntent::LoadFormat { d16: false }, FormatSource::Instruction),
    ("tbuffer.store", BufferIntent::StoreFormat { d16: false }, FormatSource::Instruction),
];

const UNTYPED_BUFFER_OPCODES: [(&str, BufferIntent); 8] = [
    ("G_AMDGPU_BUFFER_LOAD", BufferIntent::Load),
    ("G_AMDGPU_BUFFER_LOAD_UBYTE", BufferIntent::LoadNarrow(Transfer::of(1))),
    ("G_AMDGPU_BUFFER_LOAD_SBYTE", BufferIntent::LoadNarrow(Transfer::of(1).signed())),
    ("G_AMDGPU_BUFFER_LOAD_USHORT", BufferIntent::LoadNarrow(Transfer::of(2))),
    ("G_AMDGPU_BUFFER_LOAD_SSHORT", BufferIntent::LoadNarrow(Transfer::of(2).signed())),
    ("G_AMDGPU_BUFFER_STORE", BufferIntent::Store),
    ("G_AMDGPU_BUFFER_STORE_BYTE", BufferIntent::StoreNarrow(Transfer::of(1))),
    ("G_AMDGPU_BUFFER_STORE_SHORT", BufferIntent::StoreNarrow(Transfer::of(2))),
];

const FLOAT_BUFFER_ATOMICS: [(&str, AtomicOp); 3] = [("FADD", FloatAdd), ("FMIN", FloatMin), ("FMAX", FloatMax)];

pub(in crate::opcode) fn add(table: &mut Table) {
    through_pointers(table);
    buffers(table);
}

fn through_pointers(table: &mut Table) {
    use GenericMemoryOp::*;
    for (names, op) in ATOMICS {
        for name in names.split_whitespace() {
            // The older intrinsics have an ordering, a scope and a flag for volatile.
            let descriptor = table.add(name, Operation::GenericMemory(Atomic(op)));
            descriptor.takes(1, &[Address, Data]).or(&[Address, Data, Unused, Unused, Unused]);
        }
    }
    let mut add = |names, op, results, layout| table.add_all(names, Operation::GenericMemory(op), results, layout);
    add("G_LOAD", Load(Extension::Any), 1, &[Address]);
    add("G_ZEXTLOAD", Load(Extension::By(Unsigned)), 1, &[Address]);
    add("G_SEXTLOAD", Load(Extension::By(Signed)), 1, &[Address]);
    add("G_STORE", Store, 0, &[Data, Address]);
    add("G_MEMCPY", Copy, 0, &[Address, Source(0), Length, Unused]);
    add("G_MEMMOVE", Move, 0, &[Address, Source(0), Length, Unused]);
    add("G_MEMCPY_INLINE", Copy, 0, &[Address, Source(0), Length]);
    add("G_MEMSET", Fill, 0, &[Address, Source(0), Length, Unused]);
    add("G_ATOMIC_CMPXCHG", CompareExchange, 1, &[Address, Expected, Data]);
    add("G_ATOMIC_CMPXCHG_WITH_SUCCESS", CompareExchange, 2, &[Address, Expected, Data]);
    add(
        "amdgcn.global.load.lds amdgcn.load.to.lds",
        LoadToLds,
        0,
        &[Address, Destination, Length, Offset, CachePolicy],
    );
    let scalar_loads = [
        ("G_AMDGPU_S_BUFFER_LOAD amdgcn.s.buffer.load", None),
        ("G_AMDGPU_S_BUFFER_LOAD_UBYTE", Some(Transfer::of(1))),
        ("G_AMDGPU_S_BUFFER_LOAD_SBYTE", Some(Transfer::of(1).signed())),
        ("G_AMDGPU_S_BUFFER_LOAD_USHORT", Some(Transfer::of(2))),
        ("G_AMDGPU_S_BUFFER_LOAD_SSHORT", Some(Transfer::of(2).signed())),
    ];
    for (names, transfer) in scalar_loads {
        add(names, ScalarBufferLoad(transfer), 1, &[Resource, ScalarOffset, CachePolicy]);
    }
}

fn buffers(table: &mut Table) {
    let mut add = |name: &str, intent, indexing, format| {
        table
            .add(name, Operation::GenericBuffer(GenericBufferOp { intent, indexing, format }))
            .laid_out(Layouts::Memory);
    };
    let untyped = FormatSource::Descriptor;
    let atomics = || INTEGER_ATOMICS.into_iter().chain(FLOAT_BUFFER_ATOMICS);
    let kinds = [
        ("raw", Indexing::Never),
        ("raw.ptr", Indexing::Never),
        ("struct", Indexing::Always),
        ("struct.ptr", Indexing::Always),
    ];
    for (kind, indexing) in kinds {
        for (name, intent, format) in BUFFER_INTRINSICS {
            add(&format!("amdgcn.{kind}.{name}"), intent, indexing, format);
        }
        for (name, op) in atomics() {
            add(
                &format!("amdgcn.{kind}.buffer.atomic.{}", name.to_lowercase()),
                BufferIntent::Atomic(op),
                indexing,
                untyped,
            );
        }
    }

    let mut add = |name: &str, intent, format| add(name, intent, Indexing::ByOperand, format);
    UNTYPED_BUFFER_OPCODES.into_iter().for_each(|(name, intent)| add(name, intent, untyped));
    atomics().for_each(|(name, op)| add(&format!("G_AMDGPU_BUFFER_ATOMIC_{name}"), BufferIntent::Atomic(op), untyped));
    for (kind, format) in [("BUFFER", untyped), ("TBUFFER", FormatSource::Instruction)] {
        for (suffix, d16) in [("", false), ("_D16", true)] {
            add(&format!("G_AMDGPU_{kind}_LOAD_FORMAT{suffix}"), BufferIntent::LoadFormat { d16 }, format);
            add(&format!("G_AMDGPU_{kind}_STORE_FORMAT{suffix}"), BufferIntent::StoreFormat { d16 }, format);
        }
    }
}
