//! Generic opcodes: the elements, flags and poison around the generic rows.

use wavecheck_isa::Type;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::Operand;
use wavecheck_isa::opcode::{GenericFloat, GenericInt, GenericOp, GenericTraits, Operation};

use super::fast_math::{fast_math, float_flags};
use crate::emit::Value;
use crate::lower::fields::Fields;
use crate::lower::refusal::{Lowered, malformed, unmodelled};
use crate::lower::registers::Registers;
use crate::lower::scope::Scope;
use crate::lower::storage::Held;
use crate::primitive::Format;
use crate::semantics::{self, arguments};

pub(super) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: GenericOp) -> Lowered {
    let scope = regs.scope().clone();
    elementwise(regs, at, at.instruction.arguments(), |operands, ty| Ok(element(&scope, at, op, operands, ty)))
}

pub(super) fn fold<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, op: GenericOp) -> Lowered {
    let (scope, ty) = (regs.scope().clone(), regs.type_of(at.result()?)?);
    let operands = at.instruction.arguments().iter().map(|operand| regs.elements(operand));
    let elements = operands.collect::<Lowered<Vec<_>>>()?.concat();
    if elements.iter().any(|one| one.bits() != ty.bits()) {
        return unmodelled("a result of another width than its elements");
    }
    let step = |so_far: Held<'a>, next: Held<'a>| {
        let inherited = inherited_poison(at.descriptor.operation, &[so_far, next]);
        element(&scope, at, op, &[so_far.value, next.value], ty).inherit_if(inherited)
    };
    let Some(result) = elements.into_iter().reduce(step) else { return malformed("no elements") };
    regs.write_typed(at.result()?, result)
}

/// One element of the results, under the instruction's flags.
fn element<'a>(scope: &Scope<'a>, at: &Decoded<'_>, op: GenericOp, operands: &[Value<'a>], ty: Type) -> Held<'a> {
    let row = op.row();
    let all = arguments(scope.b, operands);
    let mut value = semantics::generic::compute(op, all, ty.bits());
    if row.results == 1 {
        value = value.zext(ty.bits());
    }
    // This exponent is some one number, so code may branch on it. Only an audit knows that it could be another.
    if op == GenericOp::Float(GenericFloat::G_FFREXP) && scope.is_audited() {
        value = value.zext(ty.bits()).concat(value.slice(ty.bits(), 32).unspecified_if(!all[0].is_finite()));
    }
    let poison = semantics::generic::poison(op, at.instruction.flags, all, ty.bits());
    if !row.has(GenericTraits::FLOAT) || Format::of_kind(value.as_float().1).is_none() {
        return Held::from(value).poison_if(poison);
    }
    let floats = || operands[..row.float_operands].iter().copied();
    let leeway = scope.is_audited().then(|| leeway(scope, op, operands, ty, value)).flatten();
    value = semantics::generic::relaxed(op, float_flags(scope, at), all, value);
    value = leeway.map_or(value, |bits| value.unspecified_in(bits));
    fast_math(scope, at, floats(), value).poison_if(poison)
}

/// The bits of an exact float result that LLVM leaves open, if there can be any.
fn leeway<'a>(
    scope: &Scope<'a>,
    op: GenericOp,
    operands: &[Value<'a>],
    ty: Type,
    exact: Value<'a>,
) -> Option<Value<'a>> {
    let (floats, none) = (|| operands[..op.row().float_operands].iter().copied(), exact.literal(0));
    let mut open = Vec::new();
    // A mode that flushes allows it, and does not demand it.
    let may_flush = floats().chain([exact]).any(|float| scope.b.may_flush(float.bits()));
    if may_flush && op != GenericOp::Float(GenericFloat::G_FCANONICALIZE) {
        let all = arguments(scope.b, operands);
        let kept = scope.b.keeping_denormals(|| semantics::generic::compute(op, all, ty.bits()));
        open.push(exact.is_nan().select(none, kept.zext(exact.bits()) ^ exact));
    }
    // A quotient may become a product, which the hardware can flush although it would round up to a normal number.
    if may_flush && op == GenericOp::Float(GenericFloat::G_FDIV) {
        let least_normal = exact.literal(1 << exact.format().fraction_bits());
        open.push(exact.fabs().equals(least_normal).select(least_normal, none));
    }
    if op.row().has(GenericTraits::PASSES_NANS)
        && let Some(signals) = Value::any(floats().map(Value::is_signalling))
    {
        open.push((signals & exact.is_nan()).select(exact.literal(exact.format().quiet_bit() as i64), none));
    }
    open.into_iter().reduce(|all, bits| all | bits)
}

/// Computes each element of the results from the same element of the operands. A scalar operand goes with all.
///
/// `compute` is given the type of the first result's elements, and puts a second result in the bits above the first.
pub(super) fn elementwise<'a>(
    regs: &mut Registers<'a>,
    at: &Decoded<'_>,
    operands: &[Operand],
    compute: impl Fn(&[Value<'a>], Type) -> Lowered<Held<'a>>,
) -> Lowered {
    let results = &at.instruction.defs;
    let types = results.iter().map(|result| regs.type_of(result)).collect::<Lowered<Vec<_>>>()?;
    let Some(&first) = types.first() else { return malformed("no result") };
    let operands = operands.iter().map(|operand| regs.elements(operand)).collect::<Lowered<Vec<_>>>()?;
    if operands.iter().any(|elements| elements.len() != 1 && elements.len() != first.length() as usize) {
        return unmodelled("vectors of different lengths");
    }
    // These can hide an operand's changed bits. Machine passes count on that, and passes on IR may not.
    let renews_poison = at.instruction.source.is_some()
        && [GenericInt::G_AND, GenericInt::G_OR].into_iter().any(|op| at.instruction.does(op));
    let mut parts = vec![Vec::new(); results.len()];
    for index in 0..first.length() as usize {
        let held: Vec<_> = operands.iter().map(|elements| elements[index % elements.len()]).collect();
        let inherited = inherited_poison(at.descriptor.operation, &held);
        let computed = compute(&held.iter().map(|one| one.value).collect::<Vec<_>>(), first.element())?;
        let bits = first.element().bits();
        let result = computed.map(|value| value.zext(bits));
        parts[0].push(if renews_poison && bits == 1 {
            result.poison_if(inherited)
        } else {
            result.inherit_if(inherited)
        });
        if let Some(second) = types.get(1) {
            let rest = computed.slice(bits, computed.bits().saturating_sub(bits).max(1));
            parts[1].push(rest.map(|value| value.zext(second.element().bits())).inherit_if(inherited));
        }
    }
    results.iter().zip(parts).try_for_each(|(result, elements)| regs.write_typed(result, Held::join(regs.b, &elements)))
}

/// Any operand's poison spoils the result, except that of the operand that a select does not pick.
fn inherited_poison<'a>(operation: Operation, operands: &[Held<'a>]) -> Option<Value<'a>> {
    match *operands {
        [condition, a, b] if operation == GenericInt::G_SELECT.into() && a.poison.or(b.poison).is_some() => {
            let [a, b] = [a, b].map(|side| side.poison_bits().is_nonzero());
            Value::any(condition.is_poison().into_iter().chain([condition.value.is_nonzero().select(a, b)]))
        }
        _ => Value::any(operands.iter().filter_map(|operand| operand.is_poison())),
    }
}
