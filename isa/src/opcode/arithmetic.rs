//! The opcodes that each scalar and generic row stands for.

use super::descriptor::Layouts;
use super::generic::{GenericFloat, GenericInt, GenericOp};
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
    add_folds(table);
}

fn add_folds(table: &mut Table) {
    use {GenericFloat::*, GenericInt::*, GenericOp::*};
    // The rest of the name, the operation, and the number of operands.
    let folds = [
        ("ADD", Int(G_ADD), 1),
        ("MUL", Int(G_MUL), 1),
        ("AND", Int(G_AND), 1),
        ("OR", Int(G_OR), 1),
        ("XOR", Int(G_XOR), 1),
        ("SMAX", Int(G_SMAX), 1),
        ("SMIN", Int(G_SMIN), 1),
        ("UMAX", Int(G_UMAX), 1),
        ("UMIN", Int(G_UMIN), 1),
        ("FMAX", Float(G_FMAXNUM), 1),
        ("FMIN", Float(G_FMINNUM), 1),
        ("FMAXIMUM", Float(G_FMAXIMUM), 1),
        ("FMINIMUM", Float(G_FMINIMUM), 1),
        ("SEQ_FADD", Float(G_FADD), 2),
        ("SEQ_FMUL", Float(G_FMUL), 2),
    ];
    for (name, op, operands) in folds {
        table.add(format!("G_VECREDUCE_{name}"), Operation::Fold(op)).gives(1).laid_out(Layouts::Sources(operands));
    }
}
