//! FLAT, GLOBAL and SCRATCH instructions.

use wavecheck_isa::AddressSpace;
use wavecheck_isa::mir::{Instruction, Operand};

use super::{Address, Transfer, vector_atomics};
use crate::Family;
use crate::catalog::Catalog;
use crate::lower::operand::{immediate, wrong_count};
use crate::lower::{Lowered, Lowerer};
use crate::rows::{GFX7_UP, GFX9_UP};

/// What the address is made of, besides the immediate offset.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Addressing {
    Vector64,
    /// A 64-bit scalar base and a 32-bit vector offset.
    ScalarBase,
    /// So many 32-bit registers, summed into a private address.
    Private(usize),
}

/// The operands of an access.
struct Parts<'a, 'i> {
    address: Address<'a>,
    data: Option<&'i Operand>,
    tied: Option<&'i Operand>,
}

pub(super) fn register(catalog: &mut Catalog) {
    use Addressing::*;
    for (prefix, suffix, addressing) in [
        ("FLAT", "", Vector64),
        ("GLOBAL", "", Vector64),
        ("GLOBAL", "_SADDR", ScalarBase),
        ("SCRATCH", "", Private(1)),
        ("SCRATCH", "_SADDR", Private(1)),
        ("SCRATCH", "_SVS", Private(2)),
        ("SCRATCH", "_ST", Private(0)),
    ] {
        let available = if prefix == "FLAT" { GFX7_UP } else { GFX9_UP };
        for (name, transfer) in Transfer::loads() {
            let lower = move |l: &mut Lowerer<'_>, instruction: &Instruction| {
                let [result] = &instruction.defs[..] else { return wrong_count(instruction) };
                let parts = l.flat_parts(instruction, addressing, false)?;
                let value =
                    l.loaded(transfer, l.load(instruction, parts.address, transfer.bytes, false), parts.tied)?;
                l.write(result, value)
            };
            catalog
                .add(format!("{prefix}_LOAD_{name}{suffix}"), Family::Memory, lower)
                .on(if transfer.half.is_some() { GFX9_UP } else { available });
        }
        for (name, transfer) in Transfer::stores() {
            let lower = move |l: &mut Lowerer<'_>, instruction: &Instruction| {
                let Parts { address, data: Some(data), tied: None } = l.flat_parts(instruction, addressing, true)?
                else {
                    return wrong_count(instruction);
                };
                let value = l.stored(transfer, data)?;
                l.store_value(instruction, address, value);
                Ok(())
            };
            catalog
                .add(format!("{prefix}_STORE_{name}{suffix}"), Family::Memory, lower)
                .on(if transfer.half.is_some() { GFX9_UP } else { available });
        }
        for ((name, op, bits), returning) in
            vector_atomics().filter(|_| prefix != "SCRATCH").flat_map(|atomic| [(atomic.clone(), ""), (atomic, "_RTN")])
        {
            let lower = move |l: &mut Lowerer<'_>, instruction: &Instruction| {
                let Parts { address, data: Some(data), tied: None } = l.flat_parts(instruction, addressing, true)?
                else {
                    return wrong_count(instruction);
                };
                let operands = l.atomic_operands(op, bits, data)?;
                let address = address.own + address.base;
                l.require_aligned(instruction, address);
                let old = l.atomic(op, address, &operands)?;
                instruction.defs.iter().try_for_each(|result| l.write(result, old))
            };
            catalog.add(format!("{prefix}_ATOMIC_{name}{suffix}{returning}"), Family::Memory, lower).on(available);
        }
    }
}

impl<'a> Lowerer<'a> {
    fn flat_parts<'i>(
        &mut self,
        instruction: &'i Instruction,
        addressing: Addressing,
        has_data: bool,
    ) -> Lowered<Parts<'a, 'i>> {
        let operands = &instruction.operands[..];
        let none = self.b.constant(64, 0);
        let (own, base, data, rest) = match (addressing, has_data, operands) {
            (Addressing::Vector64, false, [address, rest @ ..]) => (self.source(address, 64)?, none, None, rest),
            (Addressing::Vector64, true, [address, data, rest @ ..]) => {
                (self.source(address, 64)?, none, Some(data), rest)
            }
            (Addressing::ScalarBase, false, [base, offset, rest @ ..]) => {
                (self.source(offset, 32)?.zext(64), self.uniform_source(base, 64)?, None, rest)
            }
            (Addressing::ScalarBase, true, [offset, data, base, rest @ ..]) => {
                (self.source(offset, 32)?.zext(64), self.uniform_source(base, 64)?, Some(data), rest)
            }
            (Addressing::Private(count), _, _) if operands.len() > count => {
                let (data, operands) = operands.split_at(has_data.into());
                let (terms, rest) = operands.split_at(count);
                let sum =
                    terms.iter().try_fold(self.b.constant(32, 0), |sum, term| Ok(sum + self.source(term, 32)?))?;
                (sum, none, data.first(), rest)
            }
            _ => return wrong_count(instruction),
        };
        let ([offset, _] | [offset, _, _]) = rest else { return wrong_count(instruction) };
        let (own, base) = match addressing {
            // A private address wraps at 32 bits.
            Addressing::Private(_) => (self.flat_address(own + immediate(offset)?, AddressSpace::PRIVATE)?, base),
            _ => (own, base + immediate(offset)?),
        };
        Ok(Parts { address: Address { own, base, is_promised: true }, data, tied: rest.get(2) })
    }
}
