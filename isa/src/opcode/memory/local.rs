//! DS instructions, which access LDS and GDS.

use super::access::AtomicOp::{self, *};
use super::access::{Atomic, LocalOp, Pair, Transfer};
use super::names::RETURNING;
use crate::opcode::descriptor::{Descriptor, Layouts};
use crate::opcode::operation::Operation;
use crate::opcode::properties::Properties;
use crate::opcode::rows::Half::{High, Low};
use crate::opcode::table::Table;
use crate::target::Features;

const READS: [(&str, Transfer); 8] = [
    ("DS_READ_U8", Transfer::of(1)),
    ("DS_READ_I8", Transfer::of(1).signed()),
    ("DS_READ_U16", Transfer::of(2)),
    ("DS_READ_I16", Transfer::of(2).signed()),
    ("DS_READ_B32", Transfer::of(4)),
    ("DS_READ_B64", Transfer::of(8)),
    ("DS_READ_B96", Transfer::of(12)),
    ("DS_READ_B128", Transfer::of(16)),
];

const WRITES: [(&str, Transfer); 6] = [
    ("DS_WRITE_B8", Transfer::of(1)),
    ("DS_WRITE_B16", Transfer::of(2)),
    ("DS_WRITE_B32", Transfer::of(4)),
    ("DS_WRITE_B64", Transfer::of(8)),
    ("DS_WRITE_B96", Transfer::of(12)),
    ("DS_WRITE_B128", Transfer::of(16)),
];

/// Each with its number of results.
const FROM_GFX9: [(&str, LocalOp, usize); 10] = [
    ("DS_READ_U8_D16", LocalOp::Read(Transfer::of(1).in_half(Low)), 1),
    ("DS_READ_U8_D16_HI", LocalOp::Read(Transfer::of(1).in_half(High)), 1),
    ("DS_READ_I8_D16", LocalOp::Read(Transfer::of(1).signed().in_half(Low)), 1),
    ("DS_READ_I8_D16_HI", LocalOp::Read(Transfer::of(1).signed().in_half(High)), 1),
    ("DS_READ_U16_D16", LocalOp::Read(Transfer::of(2).in_half(Low)), 1),
    ("DS_READ_U16_D16_HI", LocalOp::Read(Transfer::of(2).in_half(High)), 1),
    ("DS_WRITE_B8_D16_HI", LocalOp::Write(Transfer::of(1).in_half(High)), 0),
    ("DS_WRITE_B16_D16_HI", LocalOp::Write(Transfer::of(2).in_half(High)), 0),
    ("DS_READ_ADDTID_B32", LocalOp::ReadByLane, 1),
    ("DS_WRITE_ADDTID_B32", LocalOp::WriteByLane, 0),
];

const ON_HALF_REGISTERS: [(&str, LocalOp, usize); 5] = [
    ("DS_READ_U8_t16", LocalOp::Read(Transfer::of(1)), 1),
    ("DS_READ_I8_t16", LocalOp::Read(Transfer::of(1).signed()), 1),
    ("DS_READ_U16_t16", LocalOp::Read(Transfer::of(2)), 1),
    ("DS_WRITE_B8_t16", LocalOp::Write(Transfer::of(1)), 0),
    ("DS_WRITE_B16_t16", LocalOp::Write(Transfer::of(2)), 0),
];

/// These have 32 bits, and never read M0.
const LATER_ATOMICS: [(&str, &str, AtomicOp); 4] = [
    ("PK_ADD", "F16", PackedHalfAdd),
    ("PK_ADD", "BF16", PackedBf16Add),
    ("COND_SUB", "U32", SubIfFits),
    ("SUB_CLAMP", "U32", SubSaturating),
];

/// Each comes in 32 and 64 bits, with and without a result: `DS_ADD_U32`, `DS_ADD_RTN_U64`.
const ATOMICS: [(&str, char, AtomicOp); 18] = [
    ("ADD", 'U', Add),
    ("SUB", 'U', Sub),
    ("RSUB", 'U', ReverseSub),
    ("INC", 'U', Increment),
    ("DEC", 'U', Decrement),
    ("MIN", 'I', SignedMin),
    ("MAX", 'I', SignedMax),
    ("MIN", 'U', UnsignedMin),
    ("MAX", 'U', UnsignedMax),
    ("AND", 'B', And),
    ("OR", 'B', Or),
    ("XOR", 'B', Xor),
    ("MSKOR", 'B', MaskOr),
    ("CMPST", 'B', CompareSwap),
    ("CMPST", 'F', FloatCompareSwap),
    ("ADD", 'F', FloatAdd),
    ("MIN", 'F', FloatMin),
    ("MAX", 'F', FloatMax),
];

const RETURNING_ATOMICS: [(&str, Atomic); 3] = [
    ("DS_WRXCHG_RTN_B32", Atomic { op: Swap, bits: 32 }),
    ("DS_WRXCHG_RTN_B64", Atomic { op: Swap, bits: 64 }),
    ("DS_WRAP_RTN_B32", Atomic { op: Wrap, bits: 32 }),
];

fn add_one<'t>(table: &'t mut Table, name: &str, op: LocalOp, results: usize) -> &'t mut Descriptor {
    table.add(name, Operation::Local(op)).gives(results).laid_out(Layouts::Memory)
}

/// Adds an instruction, and its twin for gfx9 that does not read M0.
fn add_twins(table: &mut Table, name: &str, op: LocalOp, results: usize) {
    add_one(table, &format!("{name}_gfx9"), op, results).needs(Features::GFX9_OPCODES);
    add_one(table, name, op, results).with(Properties::READS_M0);
}

pub(in crate::opcode) fn add(table: &mut Table) {
    READS.into_iter().for_each(|(name, transfer)| add_twins(table, name, LocalOp::Read(transfer), 1));
    WRITES.into_iter().for_each(|(name, transfer)| add_twins(table, name, LocalOp::Write(transfer), 0));
    for (name, op, results) in FROM_GFX9 {
        add_one(table, name, op, results).needs(Features::GFX9_OPCODES);
    }
    for (name, op, results) in ON_HALF_REGISTERS {
        add_one(table, name, op, results).needs(Features::HALF_REGISTERS);
    }
    for (returning, results) in RETURNING {
        for (stem, ty, op) in LATER_ATOMICS {
            let atomic = LocalOp::Atomic(Atomic { op, bits: 32 });
            add_one(table, &format!("DS_{stem}{returning}_{ty}"), atomic, results).needs(Features::GFX9_OPCODES);
        }
        for (letter, op, bits) in
            [32, 64].map(|bits| [('B', CompareSwap, bits), ('F', FloatCompareSwap, bits)]).concat()
        {
            let name = format!("DS_CMPSTORE{returning}_{letter}{bits}");
            for name in [format!("{name}_gfx9"), name] {
                add_one(table, &name, LocalOp::CompareStore(Atomic { op, bits }), results)
                    .needs(Features::GFX11_OPCODES);
            }
        }
    }
    for bits in [32, 64] {
        for (strided, stride) in [("", 1), ("ST64", 64)] {
            let pair = Pair { bytes: bits / 8, stride };
            add_twins(table, &format!("DS_READ2{strided}_B{bits}"), LocalOp::ReadPair(pair), 1);
            add_twins(table, &format!("DS_WRITE2{strided}_B{bits}"), LocalOp::WritePair(pair), 0);
            add_twins(table, &format!("DS_WRXCHG2{strided}_RTN_B{bits}"), LocalOp::SwapPair(pair), 1);
        }
        for (stem, letter, op) in ATOMICS {
            for (returning, results) in RETURNING {
                let name = format!("DS_{stem}{returning}_{letter}{bits}");
                add_twins(table, &name, LocalOp::Atomic(Atomic { op, bits }), results);
            }
        }
    }
    RETURNING_ATOMICS.into_iter().for_each(|(name, atomic)| add_twins(table, name, LocalOp::Atomic(atomic), 1));
    add_one(table, "DS_APPEND", LocalOp::CountLanes(Add), 1).with(Properties::READS_M0);
    add_one(table, "DS_CONSUME", LocalOp::CountLanes(Sub), 1).with(Properties::READS_M0);
    add_one(table, "amdgcn.ds.append", LocalOp::CountLanesAt(Add), 1);
    add_one(table, "amdgcn.ds.consume", LocalOp::CountLanesAt(Sub), 1);
}
