//! DS instructions, which access LDS and GDS.

use wavecheck_isa::mir::{Instruction, Operand, RegOperand};
use wavecheck_isa::{AddressSpace, Generation, PhysReg};

use super::Transfer;
use crate::Family;
use crate::catalog::Catalog;
use crate::emit::Value;
use crate::lower::operand::{immediate, register as register_operand, shape, wrong_count};
use crate::lower::{Lowered, Lowerer};
use crate::machine::layout::{NOWHERE, REGION, SHARED_APERTURE};
use crate::rows::{ANY, AtomicOp, GFX9_UP};

pub(super) fn register(catalog: &mut Catalog) {
    single(catalog);
    paired(catalog);
    atomics(catalog);
    for (name, op) in [("APPEND", AtomicOp::Add), ("CONSUME", AtomicOp::Sub)] {
        catalog.add(format!("DS_{name}"), Family::Memory, move |l, instruction| {
            let ([result], [offset, gds]) = shape(instruction)?;
            let address = l.read_physical(PhysReg::M0) + immediate(offset)?;
            let space = if immediate(gds)? != 0 { AddressSpace::REGION } else { AddressSpace::LOCAL };
            l.count_lanes(op, result, address, space)
        });
        catalog.add(format!("amdgcn.ds.{}", name.to_lowercase()), Family::Memory, move |l, instruction| {
            let ([result], [pointer, _]) = shape(instruction)?;
            let space = l.type_of(register_operand(pointer)?)?.address_space().unwrap_or(AddressSpace::LOCAL);
            let address = l.source(pointer, 32)?.first_lane();
            l.count_lanes(op, result, address, space)
        });
    }
}

/// Adds an instruction, and its twin for gfx9 that does not read M0.
fn add(
    catalog: &mut Catalog,
    name: &str,
    lower: impl Fn(&mut Lowerer<'_>, &Instruction) -> Lowered + Send + Sync + Copy + 'static,
) {
    let only_gfx9 = name.contains("D16");
    catalog.add(format!("DS_{name}"), Family::Memory, lower).on(if only_gfx9 { GFX9_UP } else { ANY });
    if !only_gfx9 {
        catalog.add(format!("DS_{name}_gfx9"), Family::Memory, lower).on(GFX9_UP);
    }
}

fn single(catalog: &mut Catalog) {
    let whole = [4, 8, 12, 16].map(|bytes| (format!("B{}", 8 * bytes), Transfer::of(bytes)));
    let narrow = [("U8", 1, false), ("I8", 1, true), ("U16", 2, false), ("I16", 2, true)].into_iter().flat_map(
        |(name, bytes, signed)| {
            let halves = [("", None), ("_D16", Some(0)), ("_D16_HI", Some(16))]
                .into_iter()
                .filter(move |(_, half)| half.is_none() || name != "I16");
            halves.map(move |(suffix, half)| (format!("{name}{suffix}"), Transfer { bytes, signed, half }))
        },
    );
    for (name, transfer) in narrow.chain(whole.clone()) {
        add(catalog, &format!("READ_{name}"), move |l, instruction| {
            let ([result], [base, offset, gds, tied @ ..]) = (&instruction.defs[..], &instruction.operands[..]) else {
                return wrong_count(instruction);
            };
            let address = l.local_address(base, immediate(offset)?, gds)?;
            l.require_aligned(instruction, address);
            let value = l.loaded(transfer, l.load(instruction, address, transfer.bytes, false), tied.first())?;
            l.write(result, value)
        });
    }
    let narrow = [1, 2].into_iter().flat_map(|bytes| {
        [("", None), ("_D16_HI", Some(16))]
            .map(|(suffix, half)| (format!("B{}{suffix}", 8 * bytes), Transfer { half, ..Transfer::of(bytes) }))
    });
    for (name, transfer) in narrow.chain(whole) {
        add(catalog, &format!("WRITE_{name}"), move |l, instruction| {
            let ([], [base, data, offset, gds]) = shape(instruction)?;
            let (address, value) = (l.local_address(base, immediate(offset)?, gds)?, l.stored(transfer, data)?);
            l.require_aligned(instruction, address);
            l.store_value(instruction, address, value);
            Ok(())
        });
    }
    catalog
        .add("DS_READ_ADDTID_B32", Family::Memory, |l, instruction| {
            let ([result], [offset, gds]) = shape(instruction)?;
            let address = l.lane_address(offset, gds)?;
            l.write(result, l.load(instruction, address, 4, false))
        })
        .on(GFX9_UP);
    catalog
        .add("DS_WRITE_ADDTID_B32", Family::Memory, |l, instruction| {
            let ([], [data, offset, gds]) = shape(instruction)?;
            let (address, value) = (l.lane_address(offset, gds)?, l.source(data, 32)?);
            l.store_value(instruction, address, value);
            Ok(())
        })
        .on(GFX9_UP);
}

/// Instructions with two offsets, which count elements or 64 elements.
fn paired(catalog: &mut Catalog) {
    for (bytes, (stride_name, stride)) in
        [4u32, 8].into_iter().flat_map(|bytes| [("", 1), ("ST64", 64)].map(|stride| (bytes, stride)))
    {
        let (bits, scale) = (8 * bytes, i64::from(bytes) * stride);
        add(catalog, &format!("READ2{stride_name}_B{bits}"), move |l, instruction| {
            let ([result], [base, first, second, gds]) = shape(instruction)?;
            let [first, second] = l
                .paired_addresses(base, [first, second], scale, gds)?
                .map(|address| l.load(instruction, address, bytes, false));
            l.write(result, first.concat(second))
        });
        add(catalog, &format!("WRITE2{stride_name}_B{bits}"), move |l, instruction| {
            let ([], [base, a, b, first, second, gds]) = shape(instruction)?;
            for (address, data) in l.paired_addresses(base, [first, second], scale, gds)?.into_iter().zip([a, b]) {
                let value = l.source(data, bits)?;
                l.store_value(instruction, address, value);
            }
            Ok(())
        });
        add(catalog, &format!("WRXCHG2{stride_name}_RTN_B{bits}"), move |l, instruction| {
            let ([result], [base, a, b, first, second, gds]) = shape(instruction)?;
            let ([first, second], a, b) =
                (l.paired_addresses(base, [first, second], scale, gds)?, l.source(a, bits)?, l.source(b, bits)?);
            let old = l.atomic(AtomicOp::Swap, first, &[a])?.concat(l.atomic(AtomicOp::Swap, second, &[b])?);
            l.write(result, old)
        });
    }
}

fn atomics(catalog: &mut Catalog) {
    use AtomicOp::*;
    let operations = [
        ("ADD", 'U', Add),
        ("SUB", 'U', Sub),
        ("RSUB", 'U', ReverseSub),
        ("INC", 'U', Increment),
        ("DEC", 'U', Decrement),
        ("MIN", 'I', SignedMin),
        ("MAX", 'I', SignedMax),
        ("MIN", 'U', UnsignedMin),
        ("MAX", 'U', UnsignedMax),
        ("AND", 'B', And),
        ("OR", 'B', Or),
        ("XOR", 'B', Xor),
        ("MSKOR", 'B', MaskOr),
        ("CMPST", 'B', CompareSwap),
        ("CMPST", 'F', FloatCompareSwap),
        ("ADD", 'F', FloatAdd),
        ("MIN", 'F', FloatMin),
        ("MAX", 'F', FloatMax),
        ("WRXCHG", 'B', Swap),
        ("WRAP", 'B', Wrap),
    ];
    for ((stem, letter, op), bits) in operations.into_iter().flat_map(|operation| [(operation, 32), (operation, 64)]) {
        for returning in ["", "_RTN"]
            .into_iter()
            .filter(|returning| !(matches!(op, Swap | Wrap) && returning.is_empty() || op == Wrap && bits == 64))
        {
            add(catalog, &format!("{stem}{returning}_{letter}{bits}"), move |l, instruction| {
                let [base, data @ .., offset, gds] = &instruction.operands[..] else { return wrong_count(instruction) };
                if data.len() != op.operands() {
                    return wrong_count(instruction);
                }
                let mut operands = data.iter().map(|data| l.source(data, bits)).collect::<Lowered<Vec<_>>>()?;
                // Here, unlike in FLAT and MUBUF, the expected value comes first.
                if matches!(op, CompareSwap | FloatCompareSwap) {
                    operands.reverse();
                }
                let address = l.local_address(base, immediate(offset)?, gds)?;
                l.require_aligned(instruction, address);
                let old = l.atomic(op, address, &operands)?;
                instruction.defs.iter().try_for_each(|result| l.write(result, old))
            });
        }
    }
}

impl<'a> Lowerer<'a> {
    /// Adds or subtracts the number of active lanes, and gives them all the old value.
    fn count_lanes(&mut self, op: AtomicOp, result: &RegOperand, address: Value<'a>, space: AddressSpace) -> Lowered {
        let old = self.atomic(op, self.flat_address(address, space)?, &[self.b.constant(32, 1)])?;
        self.write(result, old.first_lane())
    }

    fn local_address(&mut self, base: &Operand, offset: i64, gds: &Operand) -> Lowered<Value<'a>> {
        let address = self.source(base, 32)? + offset;
        let high = |dword: u32| address.literal(dword.into());
        if immediate(gds)? != 0 {
            return Ok(address.concat(high(REGION)));
        }
        if self.b.generation >= Generation::Gfx9 {
            return Ok(address.concat(high(SHARED_APERTURE)));
        }
        let limit = self.read_physical(PhysReg::M0);
        Ok(address.concat((address.ult(limit) | limit.is(-1)).select(high(SHARED_APERTURE), high(NOWHERE))))
    }

    fn paired_addresses(
        &mut self,
        base: &Operand,
        [first, second]: [&Operand; 2],
        scale: i64,
        gds: &Operand,
    ) -> Lowered<[Value<'a>; 2]> {
        let [first, second] = [immediate(first)?, immediate(second)?].map(|offset| (offset & 0xff) * scale);
        Ok([self.local_address(base, first, gds)?, self.local_address(base, second, gds)?])
    }

    fn lane_address(&mut self, offset: &Operand, gds: &Operand) -> Lowered<Value<'a>> {
        let address = (self.b.lane_id() << 2) + self.read_physical(PhysReg::M0).zext(16) + immediate(offset)?;
        Ok(address.concat(address.literal(if immediate(gds)? != 0 { REGION } else { SHARED_APERTURE }.into())))
    }
}
