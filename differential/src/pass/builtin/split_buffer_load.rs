//! Turns a scalar buffer load whose offset or descriptor may differ between lanes into vector loads of up to 16 bytes.
//!
//! The offset always goes in `voffset` and the immediate, whose sum wraps at 32 bits like a `G_ADD`. `soffset` is added
//! to the 48-bit address instead, so moving part of a sum there would change the result when the other part is negative.

use rustc_hash::{FxHashMap, FxHashSet};
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{Function, Instruction, Operand, RegOperand, VReg};
use wavecheck_isa::opcode::{GenericInt, GenericMemoryOp, GenericOp, Intrinsic, Operation, Properties, Pseudo};
use wavecheck_isa::valu::Field;
use wavecheck_isa::{Bank, Target, Type};

use super::builder::{Builder, NamedRegister, list};
use super::expansion::expand_each;
use super::uniformity::uniform_registers;
use crate::failure::PassFailure;

const DWORD: Type = Type::scalar(32);
const PIECE_BITS: u32 = 128;
const MAX_IMMEDIATE: u64 = 4095;

struct Splitter {
    target: Target,
    uniform: FxHashSet<VReg>,
    /// The registers that are another one plus a constant.
    sums: FxHashMap<VReg, (Operand, u64)>,
}

pub(super) fn run(function: &mut Function, target: Target) -> Result<(), PassFailure> {
    let splitter = Splitter { target, uniform: uniform_registers(function), sums: sums_with_constants(function) };
    expand_each(function, |code, instruction| splitter.expand(code, instruction))
}

fn sums_with_constants(function: &Function) -> FxHashMap<VReg, (Operand, u64)> {
    let (mut constants, mut sums) = (FxHashMap::default(), FxHashMap::default());
    for instruction in function.instructions() {
        let Some(result) = instruction.defs.first().and_then(RegOperand::as_virtual) else { continue };
        let constant = |operand: &Operand| constants.get(&operand.as_register()?.as_virtual()?).copied();
        let Some(operation) = instruction.operation() else { continue };
        match (operation, &instruction.operands[..]) {
            (Operation::Intrinsic(Intrinsic::Constant), [Operand::Integer(bits)]) if bits.len() == 32 => {
                constants.insert(result, bits.iter_ones().map(|bit| 1u64 << bit).sum::<u64>());
            }
            (Operation::Pseudo(Pseudo::Copy), [source]) => {
                constants.extend(constant(source).map(|value| (result, value)))
            }
            (Operation::Generic(GenericOp::Int(GenericInt::G_ADD)), [left, right]) => {
                let sum = constant(right).map(|value| (left, value)).or_else(|| Some((right, constant(left)?)));
                // A base that dies at the addition cannot be read again by the load.
                let sum = sum.filter(|(base, _)| base.as_register().is_some_and(|base| base.flags.is_empty()));
                sums.extend(sum.map(|(base, value)| (result, (base.clone(), value))));
            }
            _ => {}
        }
    }
    sums
}

/// The type of each load, and the opcode that joins them.
fn pieces(ty: Type) -> Option<(Type, &'static str)> {
    let element_bits = ty.element().bits();
    match ty.bits() {
        32 | 64 | 96 | 128 => Some((ty, "COPY")),
        256 | 512 if !ty.is_vector() => Some((Type::scalar(PIECE_BITS), "G_MERGE_VALUES")),
        256 | 512 if element_bits < PIECE_BITS => Some((ty.vector(PIECE_BITS / element_bits), "G_CONCAT_VECTORS")),
        _ => None,
    }
}

impl Splitter {
    fn expand(&self, code: &mut Builder, instruction: &Instruction) -> Option<()> {
        if !instruction.does(GenericMemoryOp::ScalarBufferLoad(None)) || instruction.is(Properties::INTRINSIC) {
            return None;
        }
        let load = Decoded::new(instruction, None).ok()?;
        let (descriptor, offset) = (load.get(Field::Resource)?, load.get(Field::ScalarOffset)?);
        let cache_policy = load.get(Field::CachePolicy)?.as_immediate()?;
        let (result, ty) = code.generic(instruction.defs.first()?)?;
        let (descriptor, offset) = (code.source(descriptor, 128)?, code.source(offset, 32)?);
        let is_uniform = |value: &NamedRegister| self.uniform.contains(&value.register);
        if is_uniform(&descriptor) && is_uniform(&offset) || code.bank == Some(Bank::Sgpr) {
            return None;
        }
        let (piece, join) = pieces(ty)?;
        let starts: Vec<u64> = (0..ty.bits()).step_by(PIECE_BITS as usize).map(|bit| (bit / 8).into()).collect();
        let foldable = self
            .sums
            .get(&offset.register)
            .filter(|(_, constant)| constant % 4 == 0 && starts.iter().all(|start| constant + start <= MAX_IMMEDIATE));
        let (voffset, immediate) =
            foldable.and_then(|(base, constant)| Some((code.source(base, 32)?, *constant))).unwrap_or((offset, 0));

        let (vector_bank, scalar_bank) = (code.bank, code.bank.and(Some(Bank::Sgpr)));
        let vindex = code.constant(32, 0);
        let voffset = if is_uniform(&voffset) { code.define(DWORD, format_args!("COPY {voffset}")) } else { voffset };
        code.bank = scalar_bank;
        let soffset = code.constant(32, 0);
        let load = |code: &mut Builder, descriptor: &NamedRegister| {
            code.bank = vector_bank;
            let memory = format!("dereferenceable invariant load (s{}), align 1", piece.bits());
            let each = starts.iter().map(|start| {
                let operands = format!("{descriptor}, {vindex}, {voffset}, {soffset}, {}", immediate + start);
                code.define(piece, format_args!("G_AMDGPU_BUFFER_LOAD {operands}, {cache_policy}, 0 :: ({memory})"))
            });
            each.collect::<Vec<_>>()
        };
        let loaded = if is_uniform(&descriptor) {
            load(code, &descriptor)
        } else {
            code.with_scalars([(&descriptor, 4)], &self.uniform, self.target, |code, [scalar]| {
                let descriptor = code.define(DWORD.vector(4), format_args!("COPY {scalar}"));
                load(code, &descriptor)
            })
        };
        code.emit(format_args!("{result} = {join} {}", list(&loaded)));
        Some(())
    }
}
