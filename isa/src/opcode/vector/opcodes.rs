//! The opcodes that a vector row stands for: a name is the operation's, its kind of halves, `_nosdst` and a form.

use std::sync::Arc;

use super::op::VectorOp;
use super::row::{VectorRow, VectorTraits as T};
use crate::opcode::descriptor::Layouts;
use crate::opcode::operation::Operation;
use crate::opcode::properties::Properties;
use crate::opcode::table::Table;
use crate::target::Features as F;
use crate::valu::{Encoding, Form, Halves, Signature};

pub(in crate::opcode) fn add(table: &mut Table) {
    for (op, name) in VectorOp::all() {
        for signature in signatures(op.row()).into_iter().map(Arc::new) {
            for form in forms(op.row(), &signature) {
                let descriptor = table.add(spell(name, &signature, form), Operation::Vector(op));
                descriptor.form = form;
                descriptor
                    .gives(usize::from(!signature.is_compare()) + usize::from(signature.names_mask_result(form)))
                    .laid_out(Layouts::Vector(signature.clone()))
                    .needs(requires(op.row(), &signature, form))
                    .with(if form.is_dpp() { Properties::SHUFFLE } else { Properties::empty() });
            }
        }
    }
}

fn spell(operation: &str, signature: &Signature, form: Form) -> String {
    let stem = if signature.halves == Halves::Unnamed { operation } else { operation.trim_end_matches("_opsel") };
    let result = if signature.only_exec { "_nosdst" } else { "" };
    let short = if signature.is_compare() && form == Form::Dpp { Form::E32.suffix() } else { "" };
    [stem, signature.halves.suffix(), result, short, form.suffix()].concat()
}

fn has_named_halves(row: &VectorRow) -> bool {
    let can = matches!(row.encoding, Encoding::Short | Encoding::Vop3 | Encoding::OpSel | Encoding::Plain);
    can && row.has_16_bit_operand() && !row.has(T::NO_HALVES)
}

fn signatures(row: &VectorRow) -> Vec<Signature> {
    let halves: &[_] = match row.encoding {
        Encoding::Mix if row.has(T::ONLY_HALVES) => &[Halves::True16],
        _ if row.has(T::ONLY_HALVES) => &[Halves::True16, Halves::Fake16],
        _ if has_named_halves(row) => &[Halves::Unnamed, Halves::True16, Halves::Fake16],
        _ => &[Halves::Unnamed],
    };
    let results: &[_] = if row.has(T::WRITES_EXEC) { &[false, true] } else { &[false] };
    let variant = |halves, only_exec| {
        let mut signature = Signature { halves, only_exec, ..row.signature() };
        // The later opcodes that test a class have modifiers on their mask too.
        if signature.is_compare() && signature.modified_sources > 0 && (only_exec || halves != Halves::Unnamed) {
            signature.modified_sources = signature.sources.len();
        }
        signature
    };
    halves.iter().flat_map(|&halves| results.iter().map(move |&only_exec| variant(halves, only_exec))).collect()
}

fn forms(row: &VectorRow, signature: &Signature) -> Vec<Form> {
    let mut forms = signature.forms().to_vec();
    if row.has(T::WIDE_SDWA) {
        forms.push(Form::Sdwa);
    }
    if !row.is_wide() {
        match row.encoding {
            Encoding::Short if signature.is_compare() => forms.extend([Form::Dpp, Form::LongDpp]),
            Encoding::Short | Encoding::Vop3 | Encoding::OpSel => forms.push(Form::LongDpp),
            Encoding::Mix | Encoding::Dot if row.result.is_float() => forms.push(Form::Dpp),
            _ => {}
        }
    }
    forms.retain(|form| !(form.is_dpp() && row.has(T::NO_DPP)));
    if signature.halves != Halves::Unnamed {
        forms.retain(|form| *form != Form::Sdwa && (form.is_long() || !row.has(T::LONG_FROM_GFX10)));
    }
    forms
}

fn requires(row: &VectorRow, signature: &Signature, form: Form) -> F {
    let of_form = match form {
        Form::E32 | Form::E64 | Form::Bare => F::empty(),
        Form::Dpp if row.is_wide() => F::WIDE_DPP,
        Form::Dpp if row.encoding == Encoding::Short && !signature.is_compare() => F::DPP,
        Form::Dpp | Form::LongDpp => F::LONG_DPP,
        Form::Sdwa if row.has(T::ACCUMULATES) => F::SDWA_MAC,
        Form::Sdwa => F::SDWA,
    };
    let is_short = !form.is_long();
    let conditions = [
        (F::GFX6_OPCODES, is_short && row.has(T::LONG_FROM_GFX8)),
        (F::RESTORED_SHORT_FORMS, is_short && row.has(T::LONG_IN_GFX8_AND_GFX9)),
        (F::BEFORE_GFX10, is_short && row.has(T::LONG_FROM_GFX10)),
        (F::BEFORE_GFX10, row.has(T::WRITES_EXEC) && !signature.only_exec),
        (F::GFX10_OPCODES, signature.only_exec),
        (F::BEFORE_GFX11, signature.halves == Halves::Unnamed && has_named_halves(row)),
        (F::HALF_REGISTERS, signature.halves != Halves::Unnamed),
    ];
    let of_variant: F = conditions.into_iter().filter(|&(_, holds)| holds).map(|(feature, _)| feature).collect();
    row.requires() | of_form | of_variant
}
