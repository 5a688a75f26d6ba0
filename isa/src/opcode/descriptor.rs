//! All that is known of one opcode.

use std::sync::Arc;

use super::generic::GenericRow;
use super::operation::Operation;
use super::properties::Properties;
use super::scalar::ScalarRow;
use super::vector::VectorRow;
use crate::dialect::Dialect;
use crate::field::Field;
use crate::target::{Features, Target};
use crate::valu::{Form, Signature};

#[derive(Debug)]
pub struct Descriptor {
    /// As MIR spells it. An intrinsic's has no `llvm.`, and no suffixes that name types.
    pub name: Box<str>,
    pub operation: Operation,
    pub form: Form,
    pub properties: Properties,
    pub requires: Features,
    /// `None` where the number varies.
    pub results: Option<usize>,
    pub(super) layouts: Layouts,
}

/// Where the names of the explicit operands come from.
#[derive(Debug)]
pub(super) enum Layouts {
    /// There may be any number, or they do not matter.
    Unnamed,
    /// The newest version of LLVM's comes first.
    Listed(Vec<&'static [Field]>),
    Sources(usize),
    Vector(Arc<Signature>),
    /// They follow from the operation.
    Memory,
}

impl Descriptor {
    pub fn is(&self, properties: Properties) -> bool {
        self.properties.contains(properties)
    }

    pub fn is_available(&self, target: Target) -> bool {
        target.has(self.requires)
    }

    /// The row and the operands of a vector ALU opcode.
    pub fn vector(&self) -> Option<(&'static VectorRow, &Signature)> {
        match (self.operation, &self.layouts) {
            (Operation::Vector(op), Layouts::Vector(signature)) => Some((op.row(), signature)),
            _ => None,
        }
    }

    pub fn generic(&self) -> Option<&'static GenericRow> {
        if let Operation::Generic(op) = self.operation { Some(op.row()) } else { None }
    }

    pub fn scalar(&self) -> Option<&'static ScalarRow> {
        if let Operation::Scalar(op) = self.operation { Some(op.row()) } else { None }
    }

    /// The explicit operands after the results, as this version of LLVM has them. `None` if they have no names.
    pub fn layout(&self, dialect: Dialect) -> Option<Vec<Field>> {
        Some(match (&self.layouts, self.operation) {
            (Layouts::Listed(layouts), _) => layouts.first()?.to_vec(),
            (Layouts::Sources(count), _) => (0..*count).map(Field::Source).collect(),
            (Layouts::Vector(signature), _) => signature.layout(self.form, dialect),
            (Layouts::Memory, Operation::Flat(op)) => op.layout(),
            (Layouts::Memory, Operation::Local(op)) => op.layout(),
            (Layouts::Memory, Operation::Buffer(op)) => op.layout(dialect),
            (Layouts::Memory, Operation::ScalarMemory(op)) => op.layout(),
            (Layouts::Memory, Operation::GenericBuffer(op)) => op.layout(),
            (Layouts::Memory | Layouts::Unnamed, _) => return None,
        })
    }

    /// The layout with this many operands: that of `dialect` if it fits, or else any version's.
    pub fn layout_of_length(&self, length: usize, dialect: Option<Dialect>) -> Option<Vec<Field>> {
        match &self.layouts {
            Layouts::Unnamed => Some(Vec::new()),
            Layouts::Listed(layouts) => {
                layouts.iter().find(|layout| layout.len() == length).map(|found| found.to_vec())
            }
            _ => {
                let mut layouts = dialect.into_iter().chain(Dialect::ALL).filter_map(|dialect| self.layout(dialect));
                layouts.find(|layout| layout.len() == length)
            }
        }
    }
}

/// The methods with which tables refine a row.
impl Descriptor {
    pub(super) fn takes(&mut self, results: usize, layout: &'static [Field]) -> &mut Self {
        (self.results, self.layouts) = (Some(results), Layouts::Listed(vec![layout]));
        self
    }

    /// Adds the layout of another version of LLVM.
    pub(super) fn or(&mut self, layout: &'static [Field]) -> &mut Self {
        if let Layouts::Listed(layouts) = &mut self.layouts {
            layouts.push(layout);
        }
        self
    }

    pub(super) fn gives(&mut self, results: usize) -> &mut Self {
        self.results = Some(results);
        self
    }

    pub(super) fn laid_out(&mut self, layouts: Layouts) -> &mut Self {
        self.layouts = layouts;
        self
    }

    pub(super) fn with(&mut self, properties: Properties) -> &mut Self {
        self.properties |= properties;
        self
    }

    pub(super) fn needs(&mut self, features: Features) -> &mut Self {
        self.requires |= features;
        self
    }
}
