//! Intrinsics, and the generic opcodes that are not plain arithmetic.

use wavecheck_isa::AddressSpace;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{Flags, Operand};
use wavecheck_isa::opcode::{Intrinsic, Preloaded, ScalarOp, Sign, VectorNarrow, VectorOp};
use wavecheck_isa::valu::{Field, Kind};

use super::fast_math::{fast_math, float_flags};
use super::generic::elementwise;
use crate::emit::Value;
use crate::lower::fields::{Fields, register};
use crate::lower::refusal::{Lowered, Obstacle, malformed, unmodelled};
use crate::lower::registers::Registers;
use crate::lower::storage::Held;
use crate::machine::layout::{PRIVATE_APERTURE, SHARED_APERTURE};
use crate::machine::start::Preset;
use crate::micro::Uniformity;
use crate::semantics::generic::excluded;
use crate::semantics::math::{div_scale, wide_mad};
use crate::semantics::{self, arguments, compare};

pub(super) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: Intrinsic) -> Lowered {
    let b = regs.b;
    let value = match op {
        Intrinsic::IntCompare | Intrinsic::FloatCompare => return comparison(regs, at, op),
        Intrinsic::AddressSpaceCast | Intrinsic::NonNullAddressSpaceCast => return cast_pointers(regs, at, op),
        Intrinsic::Vector(ops) => return as_vector_instruction(regs, at, ops),
        Intrinsic::WideMultiplyAdd(sign) => {
            let (a, b) = (regs.source(at.source(0)?, 32)?, regs.source(at.source(1)?, 32)?);
            let sum = wide_mad(a, b, regs.source(at.source(2)?, 64)?, sign);
            return write_with_flag(regs, at, sum);
        }
        Intrinsic::DivisionScale => {
            let (numerator, denominator) = (regs.typed(at.source(0)?)?, regs.typed(at.source(1)?)?);
            if !matches!(numerator.bits(), 32 | 64) {
                return Err(Obstacle::Width(numerator.bits()));
            }
            let own = if at.is_set(Field::Control)? { numerator } else { denominator };
            return write_with_flag(regs, at, div_scale(own, denominator, numerator));
        }
        Intrinsic::Scalar(ops) => {
            let value = as_scalar_instruction(regs.typed(at.source(0)?)?.uniform(), ops)?;
            return regs.write(at.result()?, value);
        }
        Intrinsic::Narrow(op) => narrow_conversion(regs, at, op)?,
        Intrinsic::MixedDot(op) => {
            let mut source = |position| regs.source(at.source(position)?, 32);
            let signs = at.immediate(Field::Signed(0))? & 1 | at.immediate(Field::Signed(1))? << 1;
            let (op, all) = (VectorOp::Packed(op), [source(0)?, source(1)?, source(2)?, b.signed(2, signs)]);
            let saturated = at.is_set(Field::Clamp)?.then(|| semantics::vector::saturated(op, all)).flatten();
            saturated.unwrap_or_else(|| semantics::vector::compute(op, all))
        }
        // An audit keeps track of what the choice of a freeze flows into.
        Intrinsic::Freeze if !regs.scope().is_audited() => regs.typed(at.source(0)?)?.frozen(),
        Intrinsic::Constant | Intrinsic::Freeze => regs.typed(at.source(0)?)?.anyext(regs.bits_of(at.result()?)?),
        Intrinsic::WaveAddress => regs.typed(at.source(0)?)? >> b.wave_size().ilog2(),
        Intrinsic::Multiply24(sign) => {
            let bits = regs.bits_of(at.result()?)?;
            regs.source(at.source(0)?, 24)?.extend(bits, sign) * regs.source(at.source(1)?, 24)?.extend(bits, sign)
        }
        Intrinsic::IsShared => regs.typed(at.source(0)?)?.slice(32, 32).is(SHARED_APERTURE.into()),
        Intrinsic::IsPrivate => regs.typed(at.source(0)?)?.slice(32, 32).is(PRIVATE_APERTURE.into()),
        Intrinsic::MakeBufferResource => {
            let base_stride_records_and_flags = [48, 16, 32, 32].into_iter().enumerate();
            let parts = base_stride_records_and_flags.map(|(position, bits)| regs.source(at.source(position)?, bits));
            b.join(parts.collect::<Lowered<Vec<_>>>()?)
        }
        Intrinsic::Preloaded(which) => preloaded(regs, which),
        Intrinsic::WaveSize => b.constant(32, b.wave_size().into()),
        Intrinsic::StaticLdsSize => {
            let stated = regs.scope().function.machine_info().integer("ldsSize").unwrap_or(0).unsigned_abs();
            b.constant(32, stated.max(regs.scope().environment.symbols.local_bytes))
        }
    };
    regs.write_typed(at.result()?, value)
}

/// The second result is the top bit.
fn write_with_flag<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, both: Value<'a>) -> Lowered {
    let [result, flag] = at.results()?;
    let flag_bits = regs.bits_of(flag)?;
    regs.write_typed(result, both.zext(both.bits() - 1))?;
    regs.write_typed(flag, both.sign().zext(flag_bits))
}

fn comparison(regs: &mut Registers<'_>, at: &Decoded<'_>, op: Intrinsic) -> Lowered {
    let (predicate, flags) = (at.operand(Field::Predicate)?, float_flags(regs.scope(), at));
    elementwise(regs, at, &at.instruction.operands[1..], |operands, _| {
        let (a, b) = (operands[0], operands[1]);
        let (holds, poison) = match (op, predicate) {
            (Intrinsic::IntCompare, &Operand::IntPredicate(predicate)) => {
                (compare::ints(predicate, a, b), flags.contains(Flags::SAMESIGN).then(|| a.sign() ^ b.sign()))
            }
            (Intrinsic::FloatCompare, &Operand::FloatPredicate(predicate)) => {
                (compare::floats(predicate, a, b), excluded(flags, [a, b]))
            }
            _ => return malformed("no predicate"),
        };
        Ok(Held::from(holds).poison_if(poison))
    })
}

fn cast_pointers(regs: &mut Registers<'_>, at: &Decoded<'_>, op: Intrinsic) -> Lowered {
    let (scope, from) = (regs.scope().clone(), regs.type_of(register(at.source(0)?)?)?.address_space());
    let is_segment = |space| matches!(space, AddressSpace::LOCAL | AddressSpace::PRIVATE);
    let is_global = |space| !is_segment(space) && space != AddressSpace::REGION && space.pointer_bits() <= 64;
    let null = |space: AddressSpace| scope.b.signed(space.pointer_bits(), if is_segment(space) { -1 } else { 0 });
    elementwise(regs, at, at.instruction.arguments(), |operands, to| {
        let (Some(from), Some(to), pointer) = (from, to.address_space(), operands[0]) else {
            return malformed("an operand that is not a pointer");
        };
        if is_segment(from) != is_segment(to) && [from, to].contains(&AddressSpace::FLAT) {
            let cast = scope.flat_address(pointer, from)?.zext(to.pointer_bits());
            let keeps_null = op == Intrinsic::AddressSpaceCast;
            Ok(if keeps_null { pointer.equals(null(from)).select(null(to), cast) } else { cast }.into())
        } else if is_global(from) && is_global(to) {
            scope.flat_address(pointer, from).map(Held::from)
        } else {
            unmodelled("these address spaces")
        }
    })
}

/// A function that is said not to need a preloaded value gets an undefined one.
fn preloaded<'a>(regs: &mut Registers<'a>, which: Preloaded) -> Value<'a> {
    let environment = regs.scope().environment;
    let value = match which {
        Preloaded::WorkitemId(axis) => regs.preload(Preset::workitem_id(axis), Uniformity::Varying),
        Preloaded::WorkgroupId(axis) => regs.preload(Preset::WorkgroupId(axis), Uniformity::Uniform),
        Preloaded::WaveId => regs.preload(Preset::WaveId(0), Uniformity::Uniform),
        _ => regs.b.constant(64, environment.preloaded_constant(which).unwrap_or(0)),
    };
    let is_lacking =
        regs.scope().is_outermost() && !regs.scope().function.is_translated() && environment.lacks_preloaded(which);
    value.unspecified_if(regs.b.constant(1, is_lacking.into()))
}

/// The index picks the part of a dword that is widened, or that the narrowed result replaces.
fn narrow_conversion<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, op: VectorNarrow) -> Lowered<Value<'a>> {
    let (row, index, first) = (op.row(), at.immediate(Field::Index)? as u32, regs.source(at.source(0)?, 32)?);
    let compute =
        |sources: &[Value<'a>]| semantics::vector::compute(VectorOp::Narrow(op), arguments(first.builder(), sources));
    let offset = |kind: Kind| index.wrapping_mul(kind.bits()) % 32;
    Ok(match at.get(Field::Old) {
        Some(old) => {
            regs.source(old, 32)?.insert(offset(row.result), compute(&[first, regs.source(at.source(1)?, 32)?]))
        }
        None => compute(&[first.slice(offset(row.sources[0]), row.sources[0].bits())]),
    })
}

fn as_scalar_instruction<'a>(source: Value<'a>, ops: &[ScalarOp]) -> Lowered<Value<'a>> {
    let op = ops.iter().find(|op| op.row().sources[0] == source.bits()).ok_or(Obstacle::Width(source.bits()))?;
    Ok(semantics::scalar::compute(*op, arguments(source.builder(), &[source])))
}

fn as_vector_instruction(regs: &mut Registers<'_>, at: &Decoded<'_>, ops: &[VectorOp]) -> Lowered {
    let first_bits = regs.typed(at.source(0)?)?.bits();
    let &op = ops.iter().find(|op| op.row().sources[0].bits() == first_bits).ok_or(Obstacle::Width(first_bits))?;
    let (row, clamps) = (op.row(), at.is_set(Field::Clamp)?);
    let mut all = arguments(regs.b, &[]);
    for (position, &kind) in row.sources.iter().enumerate() {
        let value = regs.typed(at.source(position)?)?;
        // An exponent may be wider than the instruction's.
        let is_exponent = kind == Kind::Int(16) && value.bits() == 32;
        all[position] = if is_exponent { value.saturate(16, Sign::Signed) } else { value.anyext(kind.bits()) };
    }
    let saturated = clamps.then(|| semantics::vector::saturated(op, all)).flatten();
    let mut held = Held::from(saturated.unwrap_or_else(|| semantics::vector::compute(op, all)));
    if row.result.is_float() {
        let floats = all.into_iter().zip(row.sources).filter(|(_, kind)| kind.is_float());
        held = fast_math(regs.scope(), at, floats.map(|(argument, _)| argument), held.value);
        held.value = if clamps { held.value.clamp() } else { held.value };
    }
    let (bits, sign) = (regs.bits_of(at.result()?)?, if held.bits() > 1 { Sign::Signed } else { Sign::Unsigned });
    regs.write_typed(at.result()?, held.map(|value| value.extend(bits, sign)))
}
