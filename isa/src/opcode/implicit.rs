//! The implicit operands that LLVM declares for an opcode. Its parser demands them, even those that hardware does not touch.

use std::fmt;

use super::descriptor::Descriptor;
use super::memory::access::{FlatOp, FlatSegment};
use super::operation::{BranchOn, Control, Ending, Operation};
use super::properties::Properties;
use super::scalar::{ScalarRow, SccResult};
use super::vector::{VectorRow, VectorTraits};
use crate::dialect::Dialect;
use crate::field::Field;
use crate::register::PhysReg;
use crate::valu::{Form, Kind, Signature};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Implicit {
    Use(PhysReg),
    Def(PhysReg),
}

impl fmt::Display for Implicit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Use(register) => write!(f, "implicit {register}"),
            Self::Def(register) => write!(f, "implicit-def {register}"),
        }
    }
}

use Implicit::{Def, Use};

impl Descriptor {
    /// Those of an arithmetic or memory opcode.
    pub fn implicit(&self) -> Vec<Implicit> {
        let listed = match (self.vector(), self.scalar()) {
            (Some((row, signature)), _) => of_vector(row, signature, self.form),
            (_, Some(row)) => of_scalar(row),
            _ => vec![
                (Use(PhysReg::MODE), matches!(self.operation, Operation::Matrix(op) if op.row().reads_mode())),
                (Use(PhysReg::M0), self.is(Properties::READS_M0)),
                (Use(PhysReg::EXEC), self.is(Properties::PER_LANE)),
                (
                    Use(PhysReg::FLAT_SCRATCH),
                    matches!(self.operation, Operation::Flat(FlatOp { segment, .. }) if segment != FlatSegment::Global),
                ),
            ],
        };
        listed.into_iter().filter(|&(_, is_there)| is_there).map(|(operand, _)| operand).collect()
    }

    /// Whether VCC is among them. The parser demands all of it, even in wave32, where llc prints only `$vcc_lo`.
    pub fn declares_vcc(&self) -> bool {
        match self.operation {
            Operation::Control(Control::Branch(BranchOn::VccZero | BranchOn::VccNonZero))
            | Operation::Ending(Ending::KillUnlessCompare)
            | Operation::Dual(_) => true,
            _ => self.implicit().iter().any(|&(Use(register) | Def(register))| register == PhysReg::VCC),
        }
    }

    /// The text of an instruction from its opcode on, given that of each explicit operand.
    pub fn spell(&self, dialect: Dialect, operand: impl FnMut(Field) -> String) -> String {
        let explicit = self.layout(dialect).unwrap_or_default().into_iter().map(operand);
        let operands: Vec<_> = explicit.chain(self.implicit().iter().map(Implicit::to_string)).collect();
        format!("{} {}", self.name, operands.join(", "))
    }
}

fn of_vector(row: &VectorRow, signature: &Signature, form: Form) -> Vec<(Implicit, bool)> {
    let clobbers = row.has(VectorTraits::CLOBBERS_MASKS);
    let gives_mask = signature.carry_out || signature.is_compare();
    let writes_vcc = gives_mask && !signature.names_mask_result(form) && !signature.only_exec
        || form == Form::Sdwa && row.has(VectorTraits::SDWA_CLOBBERS_VCC);
    let takes_mask = signature.sources.contains(&Kind::BIT);
    vec![
        (Def(PhysReg::VCC), writes_vcc || clobbers),
        (Def(PhysReg::EXEC), row.has(VectorTraits::WRITES_EXEC) || clobbers),
        (Use(PhysReg::MODE), row.reads_mode()),
        (Use(PhysReg::VCC), takes_mask && !signature.names_mask_source(form)),
        (Use(PhysReg::EXEC), true),
    ]
}

fn of_scalar(row: &ScalarRow) -> Vec<(Implicit, bool)> {
    vec![
        (Def(PhysReg::EXEC), row.exec.is_some()),
        (Def(PhysReg::SCC), row.scc != SccResult::Unchanged || row.declares_scc),
        (Use(PhysReg::SCC), row.reads_scc),
        (Use(PhysReg::MODE), row.reads_mode),
        (Use(PhysReg::EXEC), row.exec.is_some()),
    ]
}
