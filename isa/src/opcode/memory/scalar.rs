//! Scalar memory instructions, such as `S_LOAD_DWORDX2_IMM`.

use super::access::{ScalarAction, ScalarBase, ScalarMemoryOp, ScalarOffset, Transfer};
use super::names::{INTEGER_ATOMICS, RETURNING, in_both_widths};
use crate::opcode::descriptor::Layouts;
use crate::opcode::operation::Operation;
use crate::opcode::table::Table;
use crate::target::Features;

const LOADS: [(&str, u32); 6] =
    [("DWORD", 4), ("DWORDX2", 8), ("DWORDX3", 12), ("DWORDX4", 16), ("DWORDX8", 32), ("DWORDX16", 64)];
const NARROW_LOADS: [(&str, Transfer); 4] = [
    ("U8", Transfer::of(1)),
    ("I8", Transfer::of(1).signed()),
    ("U16", Transfer::of(2)),
    ("I16", Transfer::of(2).signed()),
];
const STORES: [(&str, u32); 3] = [("DWORD", 4), ("DWORDX2", 8), ("DWORDX4", 16)];
const OFFSETS: [(&str, ScalarOffset); 3] =
    [("IMM", ScalarOffset::Immediate), ("SGPR", ScalarOffset::Register), ("SGPR_IMM", ScalarOffset::Both)];

pub(in crate::opcode) fn add(table: &mut Table) {
    for (unit, base) in [("S", ScalarBase::Pointer), ("S_BUFFER", ScalarBase::Buffer)] {
        let mut add = |name: String, action, offset, results, requires| {
            let operation = Operation::ScalarMemory(ScalarMemoryOp { action, base, offset });
            table.add(name, operation).gives(results).laid_out(Layouts::Memory).needs(requires);
        };
        for (mode, offset) in OFFSETS.into_iter().chain([("IMM_ci", ScalarOffset::Immediate)]) {
            for (size, bytes) in LOADS {
                let load = ScalarAction::Load(Transfer::of(bytes));
                add(format!("{unit}_LOAD_{size}_{mode}"), load, offset, 1, Features::empty());
                add(format!("{unit}_LOAD_{size}_{mode}_ec"), load, offset, 1, Features::empty());
            }
        }
        for (mode, offset) in OFFSETS {
            for (size, transfer) in NARROW_LOADS {
                add(
                    format!("{unit}_LOAD_{size}_{mode}"),
                    ScalarAction::Load(transfer),
                    offset,
                    1,
                    Features::GFX12_OPCODES,
                );
            }
            for (size, bytes) in STORES {
                let store = ScalarAction::Store(Transfer::of(bytes));
                add(format!("{unit}_STORE_{size}_{mode}"), store, offset, 0, Features::GFX8_OPCODES);
            }
            for (name, atomic) in in_both_widths(&INTEGER_ATOMICS) {
                for (returning, results) in RETURNING {
                    let name = format!("{unit}_ATOMIC_{name}_{mode}{returning}");
                    add(name, ScalarAction::Atomic(atomic), offset, results, Features::GFX9_OPCODES);
                }
            }
        }
    }
}
