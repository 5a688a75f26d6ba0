//! The list that each chapter adds its opcodes to.

use super::descriptor::{Descriptor, Layouts};
use super::operation::Operation;
use super::spelling::properties_of;
use crate::field::Field;
use crate::target::Features;
use crate::valu::Form;

#[derive(Default)]
pub(super) struct Table(pub Vec<Descriptor>);

impl Table {
    /// Adds an opcode with any operands, which every processor has.
    pub fn add(&mut self, name: impl Into<Box<str>>, operation: Operation) -> &mut Descriptor {
        let (name, position) = (name.into(), self.0.len());
        self.0.push(Descriptor {
            properties: properties_of(&name),
            name,
            operation,
            form: Form::Bare,
            requires: Features::empty(),
            results: None,
            layouts: Layouts::Unnamed,
        });
        &mut self.0[position]
    }

    /// Adds opcodes that differ only in name. Spaces separate the names.
    pub fn add_all(&mut self, names: &str, operation: Operation, results: usize, layout: &'static [Field]) {
        for name in names.split_whitespace() {
            self.add(name, operation).takes(results, layout);
        }
    }

    /// Like [`Self::add_all`], for opcodes whose operands have no names.
    pub fn add_unnamed(&mut self, names: &str, operation: Operation) {
        for name in names.split_whitespace() {
            self.add(name, operation);
        }
    }
}
