//! MUBUF and MTBUF instructions, such as `BUFFER_LOAD_DWORD_OFFEN`.

use super::access::{BufferAction, BufferAddressing, BufferOp, Components, FormatSource};
use super::names::{LDS_LOADS, LOADS, RETURNING, STORES, needed_for, vector_atomics};
use crate::opcode::descriptor::Layouts;
use crate::opcode::operation::Operation;
use crate::opcode::table::Table;
use crate::target::Features;

const ADDRESSINGS: [(&str, BufferAddressing, Features); 9] = [
    ("OFFSET", BufferAddressing::Neither, Features::empty()),
    ("OFFEN", BufferAddressing::Offset, Features::empty()),
    ("IDXEN", BufferAddressing::Index, Features::empty()),
    ("BOTHEN", BufferAddressing::Both, Features::empty()),
    ("ADDR64", BufferAddressing::Addr64, Features::GFX6_OPCODES),
    ("VBUFFER_OFFSET", BufferAddressing::Neither, Features::GFX12_OPCODES),
    ("VBUFFER_OFFEN", BufferAddressing::Offset, Features::GFX12_OPCODES),
    ("VBUFFER_IDXEN", BufferAddressing::Index, Features::GFX12_OPCODES),
    ("VBUFFER_BOTHEN", BufferAddressing::Both, Features::GFX12_OPCODES),
];

pub(in crate::opcode) fn add(table: &mut Table) {
    let mut add = |stem: String, action, format, requires| {
        let variants = match action {
            BufferAction::Load(_) | BufferAction::LoadFormat(_) => [("", 1), ("_exact", 1)],
            BufferAction::Store(_) | BufferAction::StoreFormat(_) | BufferAction::LoadToLds(_) => {
                [("", 0), ("_exact", 0)]
            }
            BufferAction::Atomic(_) => RETURNING,
        };
        for (variant, results) in variants {
            for (mode, addressing, also_requires) in ADDRESSINGS {
                table
                    .add(
                        [&stem, "_", mode, variant].concat(),
                        Operation::Buffer(BufferOp { action, addressing, format }),
                    )
                    .gives(results)
                    .laid_out(Layouts::Memory)
                    .needs(requires | also_requires);
            }
        }
    };
    let untyped = FormatSource::Descriptor;
    for (name, transfer) in LOADS {
        add(format!("BUFFER_LOAD_{name}"), BufferAction::Load(transfer), untyped, needed_for(transfer));
    }
    for (name, transfer, requires) in LDS_LOADS {
        add(format!("BUFFER_LOAD_{name}_LDS"), BufferAction::LoadToLds(transfer), untyped, requires);
    }
    for (name, transfer) in STORES {
        add(format!("BUFFER_STORE_{name}"), BufferAction::Store(transfer), untyped, needed_for(transfer));
    }
    for (name, atomic) in vector_atomics() {
        add(format!("BUFFER_ATOMIC_{name}"), BufferAction::Atomic(atomic), untyped, Features::empty());
    }
    for (name, components, requires) in formats() {
        for (prefix, format) in [("BUFFER", untyped), ("TBUFFER", FormatSource::Instruction)] {
            add(format!("{prefix}_LOAD_FORMAT_{name}"), BufferAction::LoadFormat(components), format, requires);
            add(format!("{prefix}_STORE_FORMAT_{name}"), BufferAction::StoreFormat(components), format, requires);
        }
    }
}

fn formats() -> impl Iterator<Item = (String, Components, Features)> {
    ["X", "XY", "XYZ", "XYZW"].into_iter().zip(1..).flat_map(|(channels, count)| {
        [
            (channels.to_owned(), Components { count, bits: 32, stride: 32 }, Features::empty()),
            (format!("D16_{channels}"), Components { count, bits: 16, stride: 16 }, Features::PACKED_D16),
            (format!("D16_{channels}_gfx80"), Components { count, bits: 16, stride: 32 }, Features::UNPACKED_D16),
        ]
    })
}
