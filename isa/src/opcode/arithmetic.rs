//! The opcodes that each scalar and generic row stands for.

use super::descriptor::Layouts;
use super::generic::GenericOp;
use super::operation::Operation;
use super::scalar::ScalarOp;
use super::table::Table;

pub(super) fn add_scalar(table: &mut Table) {
    for &(op, name) in ScalarOp::ALL {
        let row = op.row();
        let suffixes: &[&str] = if row.has_terminator { &["", "_term"] } else { &[""] };
        for suffix in suffixes {
            table
                .add([name, suffix].concat(), Operation::Scalar(op))
                .gives(row.result.iter().len())
                .laid_out(Layouts::Sources(row.sources.len()))
                .needs(row.requires);
        }
    }
}

pub(super) fn add_generic(table: &mut Table) {
    for (op, name) in GenericOp::all() {
        // A variant cannot have the dots of an intrinsic's name.
        let name = if name.starts_with("G_") { name.to_owned() } else { name.replace('_', ".") };
        table.add(name, Operation::Generic(op)).gives(op.row().results).laid_out(Layouts::Sources(op.row().operands));
    }
}
