//! Every supported opcode and intrinsic, by name.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use wavecheck_isa::Target;
use wavecheck_isa::mir::Instruction;
use wavecheck_isa::valu::{Form, Signature};

use crate::lower::{LowerError, Lowerer};
use crate::rows::{Availability, GenericRow, ScalarRow, ScalarSignature, VectorRow};
use crate::{lower, rows};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Family {
    Scalar,
    Vector,
    CrossLane,
    Memory,
    Control,
    Pseudo,
    Generic,
    /// Named without `llvm.`.
    Intrinsic,
}

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Vector => "vector",
            Self::CrossLane => "cross-lane",
            Self::Memory => "memory",
            Self::Control => "control",
            Self::Pseudo => "pseudo",
            Self::Generic => "generic",
            Self::Intrinsic => "intrinsic",
        }
    }
}

type Lowering = dyn Fn(&mut Lowerer<'_>, &Instruction) -> Result<(), LowerError> + Send + Sync;

pub(crate) enum Handler {
    Vector(Arc<VectorRow>, Form),
    Scalar(Arc<ScalarRow>),
    Generic(GenericRow),
    Custom(Box<Lowering>),
}

pub struct Opcode {
    name: String,
    family: Family,
    available: Availability,
    pub(crate) handler: Handler,
}

/// Enough about an opcode's operands to write an instruction with it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Operands<'a> {
    Vector(&'a Signature, Form),
    Scalar(&'a ScalarSignature),
    /// A generic opcode whose one result and `count` operands may all have the same type.
    SameType {
        count: usize,
        float: bool,
    },
    Other,
}

impl Opcode {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn family(&self) -> Family {
        self.family
    }

    /// Whether the processor has it. An opcode is interpreted either way, as llc's passes accept it either way.
    pub fn is_available(&self, target: Target) -> bool {
        (self.available)(target)
            && !matches!(self.handler, Handler::Vector(ref row, form) if !row.has_form(form, target))
    }

    pub fn operands(&self) -> Operands<'_> {
        match &self.handler {
            Handler::Vector(row, form) => Operands::Vector(&row.signature, *form),
            Handler::Scalar(row) => Operands::Scalar(&row.signature),
            Handler::Generic(row) if row.same_type => Operands::SameType { count: row.arity, float: row.float },
            _ => Operands::Other,
        }
    }

    pub(crate) fn on(&mut self, available: Availability) {
        self.available = available;
    }
}

#[derive(Default)]
pub(crate) struct Catalog {
    opcodes: Vec<Opcode>,
    positions: FxHashMap<String, usize>,
}

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let mut catalog = Catalog::default();
    rows::register(&mut catalog);
    lower::register(&mut catalog);
    catalog
});

/// Everything that the interpreter supports.
pub fn opcodes() -> &'static [Opcode] {
    &CATALOG.opcodes
}

/// The entry for an instruction's opcode, or for its intrinsic without the suffixes that name types.
pub(crate) fn lookup(instruction: &Instruction) -> Option<&'static Opcode> {
    let Some(mut name) = instruction.intrinsic().filter(|_| instruction.opcode.starts_with("G_INTRINSIC")) else {
        // The suffix only picks the register file of the data.
        return CATALOG.get(instruction.opcode.strip_suffix("_agpr").unwrap_or(&instruction.opcode));
    };
    loop {
        if let Some(opcode) = CATALOG.get(name) {
            return Some(opcode);
        }
        let (stem, suffix) = name.rsplit_once('.')?;
        let is_type = suffix.starts_with(['i', 'f', 'v', 'p']) && suffix[1..].starts_with(|c: char| c.is_ascii_digit());
        name = is_type.then_some(stem)?;
    }
}

impl Catalog {
    pub fn get(&self, name: &str) -> Option<&Opcode> {
        self.positions.get(name).map(|&position| &self.opcodes[position])
    }

    pub fn insert(&mut self, name: impl Into<String>, family: Family, handler: Handler) -> &mut Opcode {
        let (name, position) = (name.into(), self.opcodes.len());
        let earlier = self.positions.insert(name.clone(), position);
        assert!(earlier.is_none(), "{name} is in the catalog twice");
        let family = if name.contains('.') {
            Family::Intrinsic
        } else if name.starts_with("G_") {
            Family::Generic
        } else {
            family
        };
        self.opcodes.push(Opcode { name, family, available: rows::ANY, handler });
        &mut self.opcodes[position]
    }

    /// Adds an opcode that is lowered by a function of its own.
    pub fn add(
        &mut self,
        name: impl Into<String>,
        family: Family,
        lowering: impl Fn(&mut Lowerer<'_>, &Instruction) -> Result<(), LowerError> + Send + Sync + 'static,
    ) -> &mut Opcode {
        self.insert(name, family, Handler::Custom(Box::new(lowering)))
    }

    /// Adds the opcodes in a list that is separated by spaces.
    pub fn add_all(
        &mut self,
        names: &str,
        family: Family,
        lowering: impl Fn(&mut Lowerer<'_>, &Instruction) -> Result<(), LowerError> + Send + Sync + Copy + 'static,
    ) {
        for name in names.split_whitespace() {
            self.add(name, family, lowering);
        }
    }
}
