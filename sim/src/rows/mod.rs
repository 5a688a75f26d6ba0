//! The tables of what each arithmetic opcode computes in one lane.
//!
//! A row is a name, types and a function. Operand layouts, modifiers, DPP, SDWA and EXEC are handled in `lower`.

mod atomic;
mod compare;
mod format;
mod generic_float;
mod generic_int;
mod math;
mod packed;
mod scalar;
mod vector_float;
mod vector_int;

use std::sync::Arc;

pub(crate) use atomic::AtomicOp;
pub(crate) use compare::{float_predicate, int_predicate};
pub(crate) use format::{decode_component, encode_dword, format_bytes};
pub(crate) use scalar::{ScalarRow, whole_quads};
pub use scalar::{ScalarSignature, SccEffect};
use wavecheck_isa::mir::Flags;
use wavecheck_isa::valu::{Encoding, Form, Kind, Signature};
use wavecheck_isa::{Generation, Target};

use crate::Family;
use crate::catalog::{Catalog, Handler};
use crate::emit::Value;

/// A row's operands, with zeros after the last.
pub(crate) type Arguments<'b> = [Value<'b>; 4];

pub(crate) trait Compute: for<'b> Fn(Arguments<'b>) -> Value<'b> + Send + Sync + 'static {}
impl<F: for<'b> Fn(Arguments<'b>) -> Value<'b> + Send + Sync + 'static> Compute for F {}

pub(crate) type Availability = fn(Target) -> bool;
pub(crate) const ANY: Availability = |_| true;
pub(crate) const GFX6_7: Availability = |target| target.generation() <= Generation::Gfx7;
pub(crate) const GFX7_UP: Availability = |target| target.generation() >= Generation::Gfx7;
pub(crate) const GFX8_UP: Availability = |target| target.generation() >= Generation::Gfx8;
pub(crate) const GFX9_UP: Availability = |target| target.generation() >= Generation::Gfx9;
/// For opcodes of later processors that LLVM's tests use with earlier ones.
pub(crate) const LATER: Availability = |_| false;

const BIT: Kind = Kind::BIT;
const I16: Kind = Kind::Int(16);
const I32: Kind = Kind::Int(32);
const I64: Kind = Kind::Int(64);
const F16: Kind = Kind::Float(16);
const F32: Kind = Kind::Float(32);
const F64: Kind = Kind::Float(64);

pub(crate) fn register(catalog: &mut Catalog) {
    let mut vector = VectorTable::default();
    vector_int::rows(&mut vector);
    vector_float::rows(&mut vector);
    packed::rows(&mut vector);
    compare::rows(&mut vector);
    for row in vector.0.into_iter().map(Arc::new) {
        for &form in row.signature.forms() {
            let handler = Handler::Vector(row.clone(), form);
            catalog.insert(format!("{}{}", row.name, form.suffix()), Family::Vector, handler).on(row.available);
        }
    }
    scalar::register(catalog);
    let mut generic = GenericTable::default();
    generic_int::rows(&mut generic);
    generic_float::rows(&mut generic);
    for (name, row) in generic.0 {
        catalog.insert(name, Family::Generic, Handler::Generic(row));
    }
}

/// What a 16-bit result leaves in the high half of its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HighHalf {
    Zeroed,
    /// Zeroed on gfx8, and kept from gfx9.
    KeptOnGfx9,
    /// Zeroed on gfx8. From gfx9 LLVM counts on it being neither zeroed nor kept.
    UnspecifiedOnGfx9,
    /// The result goes there, and the low half is kept.
    Written,
}

pub(crate) struct VectorRow {
    name: String,
    pub signature: Signature,
    available: Availability,
    /// With a carry out, the result has it as one more bit at the top.
    pub compute: Box<dyn Compute>,
    /// What an integer operation computes with the clamp modifier.
    pub saturated: Option<Box<dyn Compute>>,
    pub high_half: HighHalf,
    /// DPP moves the second source between lanes, and not the first.
    pub reversed: bool,
    /// The compare writes EXEC as well.
    pub writes_exec: bool,
    /// From gfx8 it has only the long form.
    long_from_gfx8: bool,
}

#[derive(Default)]
struct VectorTable(Vec<VectorRow>);

impl VectorTable {
    fn add(
        &mut self,
        encoding: Encoding,
        name: impl Into<String>,
        result: Kind,
        sources: &[Kind],
        compute: impl Compute,
    ) -> &mut VectorRow {
        let kinds = || sources.iter().chain([&result]);
        self.0.push(VectorRow {
            name: name.into(),
            signature: Signature::new(encoding, result, sources),
            available: match encoding {
                Encoding::Short | Encoding::Vop3 | Encoding::Plain if kinds().any(|kind| kind.bits() == 16) => GFX8_UP,
                Encoding::Short | Encoding::Vop3 | Encoding::Plain => ANY,
                _ => GFX9_UP,
            },
            compute: Box::new(compute),
            saturated: None,
            high_half: if matches!(encoding, Encoding::OpSel | Encoding::Mix) {
                HighHalf::KeptOnGfx9
            } else {
                HighHalf::Zeroed
            },
            reversed: false,
            writes_exec: false,
            long_from_gfx8: false,
        });
        let last = self.0.len() - 1;
        &mut self.0[last]
    }

    /// VOP1, VOP2 or VOPC.
    fn short(
        &mut self,
        name: impl Into<String>,
        result: Kind,
        sources: &[Kind],
        compute: impl Compute,
    ) -> &mut VectorRow {
        self.add(Encoding::Short, name, result, sources, compute)
    }

    fn vop3(
        &mut self,
        name: impl Into<String>,
        result: Kind,
        sources: &[Kind],
        compute: impl Compute,
    ) -> &mut VectorRow {
        self.add(Encoding::Vop3, name, result, sources, compute)
    }

    fn op_sel(
        &mut self,
        name: impl Into<String>,
        result: Kind,
        sources: &[Kind],
        compute: impl Compute,
    ) -> &mut VectorRow {
        self.add(Encoding::OpSel, name, result, sources, compute)
    }
}

impl VectorRow {
    fn on(&mut self, available: Availability) -> &mut Self {
        self.available = available;
        self
    }

    /// Corrects the usual signature.
    fn with(&mut self, change: impl FnOnce(&mut Signature)) -> &mut Self {
        change(&mut self.signature);
        self
    }

    /// It has a clamp operand, which saturates like this.
    fn clamps(&mut self, saturated: impl Compute) -> &mut Self {
        self.saturated = Some(Box::new(saturated));
        self.with(|signature| signature.clamp = true)
    }

    /// It has a clamp operand whose effect is not documented, and which must be zero.
    fn unclamped(&mut self) -> &mut Self {
        self.with(|signature| signature.clamp = true)
    }

    fn no_omod(&mut self) -> &mut Self {
        self.with(|signature| signature.omod = false)
    }

    fn carries(&mut self) -> &mut Self {
        self.with(|signature| signature.carry_out = true)
    }

    fn accumulates(&mut self) -> &mut Self {
        self.with(|signature| signature.accumulates = true)
    }

    fn high_half(&mut self, high_half: HighHalf) -> &mut Self {
        self.high_half = high_half;
        self
    }

    fn reversed(&mut self) -> &mut Self {
        self.reversed = true;
        self
    }

    fn long_from_gfx8(&mut self) -> &mut Self {
        self.long_from_gfx8 = true;
        self
    }

    pub fn has_form(&self, form: Form, target: Target) -> bool {
        let signature = &self.signature;
        let wide = signature.sources.iter().chain([&signature.result]).any(|kind| kind.bits() > 32);
        match form {
            Form::E64 | Form::Bare => true,
            _ if self.long_from_gfx8 && GFX8_UP(target) => false,
            Form::Dpp if wide => target.is_gfx90a(),
            Form::Sdwa if signature.accumulates => target.generation() == Generation::Gfx8,
            Form::Dpp | Form::Sdwa => GFX8_UP(target),
            _ => true,
        }
    }
}

/// A generic opcode that works on each element of its operands alike.
pub(crate) struct GenericRow {
    pub arity: usize,
    /// The result is truncated or zero-extended to its type. A second result is in the bits above the first.
    pub compute: Box<dyn Compute>,
    /// When each flag makes the result poison.
    pub poison: Vec<(Flags, Box<dyn Compute>)>,
    /// The fast-math flags apply.
    pub float: bool,
    /// It may give a signalling NaN back as it is, so that a pass can fold `x * 1.0`.
    pub passes_nans: bool,
    /// Given the operands and last the exact result, the result under `afn` or `arcp`.
    pub approximated: Option<Box<dyn Compute>>,
    /// The last argument is a zero of the result's type.
    pub is_cast: bool,
    pub same_type: bool,
}

#[derive(Default)]
struct GenericTable(Vec<(&'static str, GenericRow)>);

impl GenericTable {
    fn int(&mut self, name: &'static str, arity: usize, compute: impl Compute) -> &mut GenericRow {
        let compute = Box::new(compute);
        let row = GenericRow {
            arity,
            compute,
            poison: Vec::new(),
            float: false,
            passes_nans: false,
            approximated: None,
            is_cast: false,
            same_type: true,
        };
        self.0.push((name, row));
        let last = self.0.len() - 1;
        &mut self.0[last].1
    }

    fn float(&mut self, name: &'static str, arity: usize, compute: impl Compute) -> &mut GenericRow {
        let row = self.int(name, arity, compute);
        row.float = true;
        row
    }

    /// `convert` is given the width of the result.
    fn cast(&mut self, name: &'static str, convert: for<'b> fn(Value<'b>, u32) -> Value<'b>) -> &mut GenericRow {
        let row = self.int(name, 1, move |[a, _, _, result]| convert(a, result.bits())).mixed();
        row.is_cast = true;
        row
    }
}

impl GenericRow {
    fn poison(&mut self, flag: Flags, condition: impl Compute) -> &mut Self {
        self.poison.push((flag, Box::new(condition)));
        self
    }

    fn approximated(&mut self, bounded: impl Compute) -> &mut Self {
        self.approximated = Some(Box::new(bounded));
        self
    }

    fn passes_nans(&mut self) -> &mut Self {
        self.passes_nans = true;
        self
    }

    /// Its operands and results are not all of one type.
    fn mixed(&mut self) -> &mut Self {
        self.same_type = false;
        self
    }
}
