//! Scalar memory instructions, and the generic forms of the scalar buffer load.

use wavecheck_isa::Generation;
use wavecheck_isa::ir::CallingConvention;
use wavecheck_isa::mir::{Instruction, Operand};

use super::vector_atomics;
use crate::catalog::Catalog;
use crate::emit::Value;
use crate::lower::operand::{immediate, shape, wrong_count};
use crate::lower::{Assumption, Lowered, Lowerer, unsupported};
use crate::machine::layout::{SCRATCH_BASE, scratch_descriptor};
use crate::rows::{GFX8_UP, GFX9_UP};
use crate::{Family, Fault};

/// What an instruction adds to its base.
#[derive(Clone, Copy)]
enum Offset {
    Immediate,
    Register,
    Both,
}

const FORMS: [(&str, Offset); 3] = [("IMM", Offset::Immediate), ("SGPR", Offset::Register), ("SGPR_IMM", Offset::Both)];

pub(super) fn register(catalog: &mut Catalog) {
    for (size, dwords) in
        [("DWORD", 1), ("DWORDX2", 2), ("DWORDX3", 3), ("DWORDX4", 4), ("DWORDX8", 8), ("DWORDX16", 16)]
    {
        for (suffix, form) in FORMS.into_iter().chain([("IMM_ci", Offset::Immediate)]) {
            let names = |stem| format!("{stem}_{size}_{suffix} {stem}_{size}_{suffix}_ec");
            catalog.add_all(&names("S_LOAD"), Family::Memory, move |l, instruction| {
                let ([result], [base, offsets @ .., _]) = (&instruction.defs[..], &instruction.operands[..]) else {
                    return wrong_count(instruction);
                };
                if let Some(descriptor) = l.descriptor_from_driver(instruction) {
                    return l.write(result, descriptor.zext(32 * dwords));
                }
                let address = l.scalar_address(instruction, base, offsets, form)?;
                l.write(result, l.load(instruction, address, 4 * dwords, true))
            });
            catalog.add_all(&names("S_BUFFER_LOAD"), Family::Memory, move |l, instruction| {
                let ([result], [descriptor, offsets @ .., _]) = (&instruction.defs[..], &instruction.operands[..])
                else {
                    return wrong_count(instruction);
                };
                let (descriptor, offset) =
                    (l.uniform_source(descriptor, 128)?, l.scalar_offset(offsets, form)?.zext(32));
                let value = l.scalar_buffer_load(instruction, descriptor, offset, dwords);
                l.write(result, value)
            });
            for unit in ["S", "S_BUFFER"].into_iter().filter(|_| matches!(dwords, 1 | 2 | 4) && suffix != "IMM_ci") {
                let lower = move |l: &mut Lowerer<'_>, instruction: &Instruction| {
                    l.scalar_write(instruction, form, 4 * dwords, |l, address, data| {
                        let value = l.source(data, 32 * dwords)?;
                        l.store_value(instruction, address, value);
                        Ok(())
                    })
                };
                catalog.add(format!("{unit}_STORE_{size}_{suffix}"), Family::Memory, lower).on(GFX8_UP);
            }
        }
    }
    let integer_atomics = vector_atomics().filter(|(name, ..)| !name.starts_with('F') && !name.contains("_F"));
    for ((name, op, bits), (suffix, form)) in
        integer_atomics.flat_map(|atomic| FORMS.map(|form| (atomic.clone(), form)))
    {
        for (unit, returning) in [("S", ""), ("S", "_RTN"), ("S_BUFFER", ""), ("S_BUFFER", "_RTN")] {
            let lower = move |l: &mut Lowerer<'_>, instruction: &Instruction| {
                l.scalar_write(instruction, form, bits / 8, |l, address, data| {
                    let operands = l.atomic_operands(op, bits, data)?;
                    let old = l.atomic(op, address, &operands)?.first_lane();
                    instruction.defs.iter().try_for_each(|result| l.write(result, old))
                })
            };
            catalog.add(format!("{unit}_ATOMIC_{name}_{suffix}{returning}"), Family::Memory, lower).on(GFX9_UP);
        }
    }
    catalog.add_all("G_AMDGPU_S_BUFFER_LOAD amdgcn.s.buffer.load", Family::Generic, |l, instruction| {
        let ([result], [descriptor, offset, _]) = shape(instruction)?;
        let (bits, descriptor, offset) = (l.type_of(result)?.bits(), l.source(descriptor, 128)?, l.source(offset, 32)?);
        if bits < 32 {
            return unsupported(format!("a {bits}-bit type"));
        }
        let value = l.scalar_buffer_load(instruction, descriptor, offset, bits.div_ceil(32));
        l.write_typed(result, value.zext(bits))
    });
}

impl<'a> Lowerer<'a> {
    /// The driver's table is not in the emulated memory: its address comes in a register that may be an argument too.
    fn descriptor_from_driver(&self, load: &Instruction) -> Option<Value<'a>> {
        let is_entry = self.scope.depth == 0 && self.env.convention != CallingConvention::Callable;
        (is_entry && std::ptr::eq(self.scope.facts.driver_load?, load))
            .then(|| self.b.join(scratch_descriptor(SCRATCH_BASE).map(|dword| self.b.constant(32, dword.into()))))
    }

    /// In bytes, as 64 bits.
    fn scalar_offset(&mut self, offsets: &[Operand], form: Offset) -> Lowered<Value<'a>> {
        let scale = if self.b.generation < Generation::Gfx8 { 4 } else { 1 };
        match (form, offsets) {
            (Offset::Immediate, [offset]) => Ok(self.b.signed(64, immediate(offset)?.wrapping_mul(scale))),
            (Offset::Register, [offset]) => Ok(self.uniform_source(offset, 32)?.zext(64)),
            (Offset::Both, [register, offset]) => {
                Ok(self.uniform_source(register, 32)?.zext(64) + immediate(offset)?.wrapping_mul(scale))
            }
            _ => unsupported("an unexpected number of operands"),
        }
    }

    fn scalar_address(
        &mut self,
        instruction: &Instruction,
        base: &Operand,
        offsets: &[Operand],
        form: Offset,
    ) -> Lowered<Value<'a>> {
        let address = self.uniform_source(base, 64)? + self.scalar_offset(offsets, form)?;
        self.require_aligned(instruction, address);
        Ok(address & !3)
    }

    /// Runs a scalar store or atomic of `bytes` bytes as one lane, given its address and its data operand.
    fn scalar_write(
        &mut self,
        instruction: &Instruction,
        form: Offset,
        bytes: u32,
        access: impl FnOnce(&mut Self, Value<'a>, &Operand) -> Lowered,
    ) -> Lowered {
        let [data, base, offsets @ .., _] = &instruction.operands[..] else { return wrong_count(instruction) };
        self.with_lanes(self.b.constant(64, 1), |l| {
            if !instruction.opcode.starts_with("S_BUFFER") {
                let address = l.scalar_address(instruction, base, offsets, form)?;
                return access(l, address, data);
            }
            let (descriptor, offset) = (l.source(base, 128)?, l.scalar_offset(offsets, form)?.zext(32));
            l.b.require(is_in_range(descriptor, offset, bytes - 4), Fault::DisputedRange);
            access(l, l.raw_buffer_address(descriptor, offset), data)
        })
    }

    fn raw_buffer_address(&self, descriptor: Value<'a>, offset: Value<'a>) -> Value<'a> {
        let (stride, swizzled, adds_lane) = (descriptor.slice(48, 14), descriptor.bit(63), descriptor.bit(119));
        self.b.require(stride.is(0) & !swizzled & !adds_lane, Fault::NotRawBuffer);
        (descriptor.zext(48).zext(64) + offset) & !3
    }

    fn scalar_buffer_load(
        &mut self,
        instruction: &Instruction,
        descriptor: Value<'a>,
        offset: Value<'a>,
        dwords: u32,
    ) -> Value<'a> {
        self.assume(Assumption::ScalarBufferRange);
        let loaded = self.load(instruction, self.raw_buffer_address(descriptor, offset), 4 * dwords, true);
        self.b.join(
            loaded
                .split(32)
                .zip(0..)
                .map(|(dword, index)| dword.poison_if(!is_in_range(descriptor, offset, 4 * index))),
        )
    }
}

fn is_in_range<'b>(descriptor: Value<'b>, offset: Value<'b>, extra: u32) -> Value<'b> {
    (offset.zext(64) + i64::from(extra)).ult(descriptor.slice(64, 32))
}
