//! Scalar memory instructions, and the generic forms of the scalar buffer load.

use wavecheck_isa::Generation;
use wavecheck_isa::mir::{Instruction, Operand};

use crate::build::Value;
use crate::catalog::Catalog;
use crate::lower::operand::{immediate, shape, wrong_count};
use crate::lower::{Assumption, Lowered, Lowerer, unsupported};
use crate::rows::GFX8_UP;
use crate::{Family, Fault};

pub(super) fn register(catalog: &mut Catalog) {
    for (size, dwords) in
        [("DWORD", 1), ("DWORDX2", 2), ("DWORDX3", 3), ("DWORDX4", 4), ("DWORDX8", 8), ("DWORDX16", 16)]
    {
        for form in ["IMM", "IMM_ci", "SGPR", "SGPR_IMM"] {
            let names = |stem| format!("{stem}_{size}_{form} {stem}_{size}_{form}_ec");
            catalog.add_all(&names("S_LOAD"), Family::Memory, move |l, instruction| {
                let ([result], [base, offsets @ .., _]) = (&instruction.defs[..], &instruction.operands[..]) else {
                    return wrong_count(instruction);
                };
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
                let value = l.scalar_buffer_load(instruction, descriptor, offset, dwords)?;
                l.write(result, value)
            });
            if matches!(dwords, 1 | 2 | 4) && form != "IMM_ci" {
                let lower = move |l: &mut Lowerer<'_>, instruction: &Instruction| {
                    let [data, base, offsets @ .., _] = &instruction.operands[..] else {
                        return wrong_count(instruction);
                    };
                    l.with_lanes(l.b.constant(64, 1), |l| {
                        let (address, value) =
                            (l.scalar_address(instruction, base, offsets, form)?, l.source(data, 32 * dwords)?);
                        l.store_value(instruction, address, value);
                        Ok(())
                    })
                };
                catalog.add(format!("S_STORE_{size}_{form}"), Family::Memory, lower).on(GFX8_UP);
            }
        }
    }
    catalog.add_all("G_AMDGPU_S_BUFFER_LOAD amdgcn.s.buffer.load", Family::Generic, |l, instruction| {
        let ([result], [descriptor, offset, _]) = shape(instruction)?;
        let (bits, descriptor, offset) = (l.type_of(result)?.bits(), l.source(descriptor, 128)?, l.source(offset, 32)?);
        if bits < 32 {
            return unsupported(format!("a {bits}-bit type"));
        }
        let value = l.scalar_buffer_load(instruction, descriptor, offset, bits.div_ceil(32))?;
        l.write_typed(result, value.zext(bits))
    });
}

impl<'a> Lowerer<'a> {
    /// In bytes, as 64 bits.
    fn scalar_offset(&mut self, offsets: &[Operand], form: &str) -> Lowered<Value<'a>> {
        let scale = if self.b.generation < Generation::Gfx8 { 4 } else { 1 };
        match (form, offsets) {
            ("IMM" | "IMM_ci", [offset]) => Ok(self.b.signed(64, immediate(offset)?.wrapping_mul(scale))),
            ("SGPR", [offset]) => Ok(self.uniform_source(offset, 32)?.zext(64)),
            ("SGPR_IMM", [register, offset]) => {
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
        form: &str,
    ) -> Lowered<Value<'a>> {
        let address = self.uniform_source(base, 64)? + self.scalar_offset(offsets, form)?;
        self.require_aligned(instruction, address);
        Ok(address & !3)
    }

    fn scalar_buffer_load(
        &mut self,
        instruction: &Instruction,
        descriptor: Value<'a>,
        offset: Value<'a>,
        dwords: u32,
    ) -> Lowered<Value<'a>> {
        self.assume(Assumption::ScalarBufferRange);
        let (stride, swizzled, adds_lane) = (descriptor.slice(48, 14), descriptor.bit(63), descriptor.bit(119));
        self.b.require(stride.is(0) & !swizzled & !adds_lane, Fault::NotRawBuffer);
        let (offset, records) = (offset.zext(64), descriptor.slice(64, 32).zext(64));
        let loaded = self.load(instruction, (descriptor.zext(48).zext(64) + offset) & !3, 4 * dwords, true);
        Ok(self
            .b
            .join(loaded.split(32).zip(0..).map(|(dword, index)| dword.poison_if(!(offset + 4 * index).ult(records)))))
    }
}
