//! FLAT, GLOBAL and SCRATCH instructions, such as `GLOBAL_LOAD_DWORD_SADDR`.

use super::access::FlatAddressing::{self, Both, Neither, Scalar, Vector};
use super::access::{FlatAction, FlatOp, FlatSegment};
use super::names::{HALF_LOADS, HALF_STORES, LDS_LOADS, LOADS, RETURNING, STORES, needed_for, vector_atomics};
use crate::opcode::descriptor::Layouts;
use crate::opcode::operation::Operation;
use crate::opcode::table::Table;
use crate::target::Features;

const MODES: [(&str, &str, FlatSegment, FlatAddressing, Features); 7] = [
    ("FLAT", "", FlatSegment::Flat, Vector, Features::GFX7_OPCODES),
    ("GLOBAL", "", FlatSegment::Global, Vector, Features::GFX9_OPCODES),
    ("GLOBAL", "_SADDR", FlatSegment::Global, Both, Features::GFX9_OPCODES),
    ("SCRATCH", "", FlatSegment::Scratch, Vector, Features::GFX9_OPCODES),
    ("SCRATCH", "_SADDR", FlatSegment::Scratch, Scalar, Features::GFX9_OPCODES),
    ("SCRATCH", "_SVS", FlatSegment::Scratch, Both, Features::GFX9_OPCODES),
    ("SCRATCH", "_ST", FlatSegment::Scratch, Neither, Features::GFX9_OPCODES),
];

pub(in crate::opcode) fn add(table: &mut Table) {
    for (prefix, suffix, segment, addressing, requires) in MODES {
        let mut add = |name: String, action, results, also_requires| {
            let operation = Operation::Flat(FlatOp { segment, addressing, action });
            table.add(name, operation).gives(results).laid_out(Layouts::Memory).needs(requires | also_requires);
        };
        for (name, transfer) in LOADS {
            add(format!("{prefix}_LOAD_{name}{suffix}"), FlatAction::Load(transfer), 1, needed_for(transfer));
        }
        for (name, transfer) in STORES {
            add(format!("{prefix}_STORE_{name}{suffix}"), FlatAction::Store(transfer), 0, needed_for(transfer));
        }
        for (name, transfer) in HALF_LOADS {
            add(format!("{prefix}_LOAD_{name}{suffix}_t16"), FlatAction::Load(transfer), 1, Features::HALF_REGISTERS);
        }
        for (name, transfer) in HALF_STORES {
            add(format!("{prefix}_STORE_{name}{suffix}_t16"), FlatAction::Store(transfer), 0, Features::HALF_REGISTERS);
        }
        let reaches_lds = |bytes| segment == FlatSegment::Global || segment == FlatSegment::Scratch && bytes <= 4;
        for (name, transfer, requires) in LDS_LOADS.into_iter().filter(|load| reaches_lds(load.1.bytes)) {
            add(format!("{prefix}_LOAD_LDS_{name}{suffix}"), FlatAction::LoadToLds(transfer), 0, requires);
        }
        for (name, atomic) in vector_atomics().into_iter().filter(|_| segment != FlatSegment::Scratch) {
            for (returning, results) in RETURNING {
                let name = format!("{prefix}_ATOMIC_{name}{suffix}{returning}");
                add(name, FlatAction::Atomic(atomic), results, Features::empty());
            }
        }
    }
}
