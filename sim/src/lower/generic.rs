//! Generic opcodes: the elements and flags around the generic rows.

use wavecheck_isa::mir::{Flags, Instruction, Operand};
use wavecheck_isa::{AddressSpace, Type};

use super::operand::{arguments, register as register_operand, shape, wrong_count};
use super::{Instrumentation, Lowered, Lowerer, invalid, unsupported};
use crate::Family;
use crate::catalog::Catalog;
use crate::emit::{Value, Word};
use crate::primitive::Format;
use crate::rows::{Compute, GenericRow, float_predicate, int_predicate};

pub(super) fn register(catalog: &mut Catalog) {
    catalog.add_all(
        "G_CONSTANT G_FCONSTANT G_FRAME_INDEX G_GLOBAL_VALUE G_FREEZE G_CONSTANT_FOLD_BARRIER",
        Family::Generic,
        |l, instruction| {
            let ([result], [source]) = shape(instruction)?;
            let value = l.typed(source)?.anyext(l.type_of(result)?.bits());
            l.write_typed(result, value)
        },
    );
    catalog.add("G_ICMP", Family::Generic, |l, instruction| match instruction.operands.first() {
        Some(Operand::IntPredicate(predicate)) => l.compare(instruction, int_predicate(*predicate)),
        _ => invalid("no predicate"),
    });
    catalog.add("G_FCMP", Family::Generic, |l, instruction| match instruction.operands.first() {
        Some(Operand::FloatPredicate(predicate)) => l.compare(instruction, float_predicate(*predicate)),
        _ => invalid("no predicate"),
    });
    catalog.add("G_ADDRSPACE_CAST", Family::Generic, |l, instruction| l.cast_pointers(instruction, true));
    catalog.add("amdgcn.addrspacecast.nonnull", Family::Generic, |l, instruction| l.cast_pointers(instruction, false));
    catalog.add("G_AMDGPU_WAVE_ADDRESS", Family::Generic, |l, instruction| {
        let ([result], [pointer]) = shape(instruction)?;
        let address = l.typed(pointer)? >> l.env.context.target.wave_size().ilog2();
        l.write_typed(result, address)
    });
    for (name, signed) in [("G_AMDGPU_MAD_U64_U32", false), ("G_AMDGPU_MAD_I64_I32", true)] {
        catalog.add(name, Family::Generic, move |l, instruction| {
            let ([result, carry], [a, b, c]) = shape(instruction)?;
            let sum = l.source(a, 32)?.wide_mul(l.source(b, 32)?, signed).extend(65, signed)
                + l.source(c, 64)?.extend(65, signed);
            let carry_bits = l.type_of(carry)?.bits();
            l.write_typed(result, sum.zext(64))?;
            l.write_typed(carry, sum.sign().zext(carry_bits))
        });
    }
}

impl<'a> Lowerer<'a> {
    /// The elements of a vector, or any other operand by itself. There is at least one.
    pub(super) fn elements(&mut self, operand: &Operand) -> Lowered<Vec<Value<'a>>> {
        let value = self.typed(operand)?;
        Ok(match operand.as_register().map(|register| self.type_of(register)).transpose()? {
            Some(ty) if ty.is_vector() => value.split(ty.element().bits()).collect(),
            _ => vec![value],
        })
    }

    /// Computes each element of the results from the same element of the operands. A scalar operand goes with all.
    fn elementwise(
        &mut self,
        instruction: &Instruction,
        operands: &[Operand],
        mut compute: impl FnMut(&mut Self, &[Value<'a>], Type) -> Lowered<Value<'a>>,
    ) -> Lowered {
        let results = &instruction.defs;
        let types = results.iter().map(|result| self.type_of(result)).collect::<Lowered<Vec<_>>>()?;
        let Some(&first) = types.first() else { return invalid("no result") };
        let elements = operands.iter().map(|operand| self.elements(operand)).collect::<Lowered<Vec<_>>>()?;
        if elements.iter().any(|elements| elements.len() != 1 && elements.len() != first.length() as usize) {
            return unsupported("vectors of different lengths");
        }
        let (mut parts, mut poison) = (vec![Vec::new(); results.len()], Vec::new());
        for index in 0..first.length() as usize {
            let arguments: Vec<_> = elements.iter().map(|elements| elements[index % elements.len()]).collect();
            let poisoned = |(operand, elements): (&Operand, &Vec<_>)| {
                (self.poison_of(operand) >> (index % elements.len()) as u32).bit(0)
            };
            let inherited = match operands.iter().zip(&elements).map(poisoned).collect::<Vec<_>>()[..] {
                [condition, a, b] if instruction.opcode == "G_SELECT" => {
                    condition | arguments[0].is_nonzero().select(a, b)
                }
                ref all => all.iter().fold(self.b.constant(1, 0), |any, &one| any | one),
            };
            let (computed, bits) = (compute(self, &arguments, first.element())?, first.element().bits());
            poison.push(inherited | self.b.exact(1, [self.b.poison.replace(Word::ZERO)]));
            parts[0].push(computed.zext(bits).unspecified_if(inherited));
            if let Some(second) = types.get(1) {
                let rest = computed.slice(bits, computed.bits().saturating_sub(bits).max(1));
                parts[1].push(rest.zext(second.element().bits()).unspecified_if(inherited));
            }
        }
        results.iter().zip(parts).try_for_each(|(result, elements)| {
            self.write_typed(result, self.b.join(elements))?;
            self.note_poison(result, self.b.join(poison.iter().copied()).zext(32));
            Ok(())
        })
    }

    pub(super) fn generic(&mut self, row: &GenericRow, instruction: &Instruction) -> Lowered {
        if arguments(instruction).len() != row.arity || instruction.defs.len() > 2 {
            return wrong_count(instruction);
        }
        let flags = self.float_flags(instruction);
        self.elementwise(instruction, arguments(instruction), |l, operands, ty| {
            let mut all = [l.b.constant(32, 0); 4];
            all[..row.arity].copy_from_slice(operands);
            if row.is_cast {
                all[3] = l.b.constant(ty.bits(), 0);
            }
            let mut value = (row.compute)(all);
            if instruction.defs.len() == 1 {
                value = value.zext(ty.bits());
            }
            for (_, condition) in row.poison.iter().filter(|(flag, _)| instruction.flags.contains(*flag)) {
                value = value.poison_if(condition(all));
            }
            if !row.float || Format::of_kind(value.as_float().1).is_none() {
                return Ok(value);
            }
            if let Some(approximated) = row.approximated.as_ref().filter(|_| flags.intersects(Flags::AFN | Flags::ARCP))
            {
                value = approximated([all[0], all[1], all[2], value]);
            } else if flags.intersects(Flags::CONTRACT | Flags::REASSOC) {
                value = regrouped(&instruction.opcode, operands, value);
            }
            // Of a select only the result is constrained, and the last operand of ldexp or powi is an integer.
            let floats = match instruction.opcode.as_str() {
                "G_SELECT" => 0,
                "G_FLDEXP" | "G_STRICT_FLDEXP" | "G_FPOWI" => 1,
                _ => row.arity,
            };
            if row.passes_nans && l.extra == Instrumentation::Audit {
                let signals = operands[..floats].iter().fold(l.b.constant(1, 0), |any, one| any | one.is_signalling());
                value = value.undefine(signals.zext(value.bits()) << (value.format().fraction_bits() - 1), 0);
            }
            Ok(l.fast_math(instruction, operands[..floats].iter().copied(), value))
        })
    }

    fn compare(&mut self, instruction: &Instruction, predicate: impl Compute) -> Lowered {
        let (_, [_, operands @ ..]) = shape::<1, 3>(instruction)?;
        let flags = if instruction.opcode == "G_FCMP" {
            self.float_flags(instruction)
        } else {
            instruction.flags & Flags::SAMESIGN
        };
        self.elementwise(instruction, operands, |_, operands, _| {
            let (a, b) = (operands[0], operands[1]);
            let mut holds = predicate([a, b, a, b]);
            if flags.contains(Flags::SAMESIGN) {
                holds = holds.poison_if(a.sign() ^ b.sign());
            }
            Ok(excluded(flags, [a, b]).map_or(holds, |excluded| holds.poison_if(excluded)))
        })
    }

    /// The instruction's flags, with those that the function or llc's options give to all.
    fn float_flags(&self, instruction: &Instruction) -> Flags {
        let attributes = self.env.context.ir.function(&self.scope.function.name).map(|function| &function.attributes);
        let implied = [
            ("no-nans-fp-math", Flags::NNAN),
            ("no-infs-fp-math", Flags::NINF),
            ("no-signed-zeros-fp-math", Flags::NSZ),
            ("approx-func-fp-math", Flags::AFN),
            ("unsafe-fp-math", Flags::AFN | Flags::ARCP | Flags::CONTRACT | Flags::REASSOC | Flags::NSZ),
        ];
        let is_set =
            |name: &str| attributes.and_then(|attributes| attributes.get(name)).is_some_and(|value| value == "true");
        let mut assumed = implied
            .into_iter()
            .filter(|(name, _)| is_set(name))
            .fold(self.env.context.assumed_flags, |all, (_, flags)| all | flags);
        assumed.set(
            Flags::NSZ,
            assumed.contains(Flags::NSZ)
                || self.scope.function.machine_info().flag("noSignedZerosFPMath") == Some(true),
        );
        // These move bits that need not be floats at all.
        let only_moves = matches!(instruction.opcode.as_str(), "G_SELECT" | "G_FNEG" | "G_FABS" | "G_FCOPYSIGN");
        if only_moves { instruction.flags } else { instruction.flags | assumed }
    }

    /// Applies `nnan`, `ninf` and `nsz`. Passes copy flags onto selected instructions loosely, and nothing downstream
    /// turns those into other values, so there they only excuse a difference and never make one.
    pub(super) fn fast_math(
        &self,
        instruction: &Instruction,
        operands: impl Iterator<Item = Value<'a>>,
        result: Value<'a>,
    ) -> Value<'a> {
        let flags = self.float_flags(instruction);
        let mut value = result;
        if flags.contains(Flags::NSZ) {
            value = value.any_sign_if(result.is_zero());
        }
        match excluded(flags, operands.chain([result])) {
            Some(excluded) if instruction.is_generic() && instruction.flags.intersects(Flags::NNAN | Flags::NINF) => {
                value.poison_if(excluded)
            }
            Some(excluded) => value.unspecified_if(excluded),
            None => value,
        }
    }

    fn cast_pointers(&mut self, instruction: &Instruction, may_be_null: bool) -> Lowered {
        let (_, operands @ [source]) = shape::<1, 1>(instruction)?;
        let from = self.type_of(register_operand(source)?)?.address_space();
        self.elementwise(instruction, operands, |l, operands, to| {
            let (Some(from), Some(to)) = (from, to.address_space()) else {
                return invalid("an operand that is not a pointer");
            };
            let is_segment = |space| matches!(space, AddressSpace::LOCAL | AddressSpace::PRIVATE);
            let null = |space: AddressSpace| l.b.signed(space.pointer_bits(), if is_segment(space) { -1 } else { 0 });
            let (pointer, from_null, to_null) = (operands[0], null(from), null(to));
            if is_segment(from) != is_segment(to) && [from, to].contains(&AddressSpace::FLAT) {
                let cast = l.flat_address(pointer, from)?.zext(to.pointer_bits());
                return Ok(if may_be_null { pointer.equals(from_null).select(to_null, cast) } else { cast });
            }
            let is_global = |space| !is_segment(space) && space != AddressSpace::REGION && space.pointer_bits() <= 64;
            if is_global(from) && is_global(to) {
                l.flat_address(pointer, from)
            } else {
                unsupported("these address spaces")
            }
        })
    }
}

/// Whether a value is one that `nnan` or `ninf` rules out, if either is set.
fn excluded<'b>(flags: Flags, values: impl IntoIterator<Item = Value<'b>>) -> Option<Value<'b>> {
    let test: fn(Value<'b>) -> Value<'b> = match (flags.contains(Flags::NNAN), flags.contains(Flags::NINF)) {
        (true, true) => |value| !value.is_finite(),
        (true, false) => Value::is_nan,
        (false, true) => Value::is_infinite,
        (false, false) => return None,
    };
    values.into_iter().map(test).reduce(|any, next| any | next)
}

/// The error of a sum or product that may be fused or regrouped: a rounding at the size of its largest term. Where
/// it overflows, or a term is infinite, another grouping can give anything.
fn regrouped<'b>(opcode: &str, operands: &[Value<'b>], result: Value<'b>) -> Value<'b> {
    let terms = match (opcode, operands) {
        ("G_FADD" | "G_FSUB", &[a, b]) => vec![a, b],
        ("G_FMA" | "G_FMAD", &[a, b, c]) => vec![a.fmul(b), c],
        ("G_FMUL" | "G_FDIV" | "G_FSQRT", _) => vec![],
        _ => return result,
    };
    let b = result.builder();
    let size = terms.into_iter().fold(result.reformat(64).fabs(), |sum, term| sum.fadd(term.reformat(64).fabs()));
    let error = size.fmul(b.float(64, 0.5f64.powi(result.format().fraction_bits() as i32)));
    let least_normal = b.constant(result.bits(), 1 << result.format().fraction_bits()).reformat(64);
    let flushing = b.keeps_denormals(result.bits(), true).select(error.literal(0), least_normal);
    // A result that underflows to zero keeps its sign if it is not rounded first.
    result.within(1, error.fadd(flushing))
}
