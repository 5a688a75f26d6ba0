//! The opcodes that each row of arithmetic stands for.

use std::sync::Arc;

use super::descriptor::Layouts;
use super::generic::GenericOp;
use super::operation::Operation;
use super::properties::Properties;
use super::scalar::ScalarOp;
use super::table::Table;
use super::vector::VectorOp;
use crate::valu::Form;

pub(super) fn add_vector(table: &mut Table) {
    for (op, name) in VectorOp::all() {
        let signature = Arc::new(op.row().signature());
        for &form in signature.forms() {
            let descriptor = table.add([name, form.suffix()].concat(), Operation::Vector(op));
            descriptor.form = form;
            descriptor
                .gives(usize::from(!signature.is_compare()) + usize::from(signature.names_mask_result(form)))
                .laid_out(Layouts::Vector(signature.clone()))
                .needs(op.row().requires_for(form))
                .with(if form == Form::Dpp { Properties::SHUFFLE } else { Properties::empty() });
        }
    }
}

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
