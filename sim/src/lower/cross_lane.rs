//! Instructions and intrinsics that see other lanes, or inactive ones.

use wavecheck_isa::PhysReg;
use wavecheck_isa::mir::{FloatPredicate, Instruction, IntPredicate, Operand, RegFlags, RegOperand};

use super::operand::{arguments, immediate, register as register_operand, shape, wrong_count};
use super::{Lowered, Lowerer, invalid, unsupported};
use crate::Family;
use crate::catalog::{Catalog, Handler, lookup};
use crate::emit::Value;
use crate::machine::lanes::LANES;
use crate::rows::{float_predicate, int_predicate, whole_quads};

pub(super) fn register(catalog: &mut Catalog) {
    single_lanes(catalog);
    whole_wave(catalog);
    permutes(catalog);
    votes(catalog);
    reductions(catalog);
}

fn single_lanes(catalog: &mut Catalog) {
    catalog.add_all(
        "V_READFIRSTLANE_B32 amdgcn.readfirstlane G_AMDGPU_READANYLANE",
        Family::CrossLane,
        |l, instruction| {
            let ([result], [source]) = shape(instruction)?;
            let bits = l.type_of(result)?.bits();
            let value = l.source(source, bits)?.first_lane();
            l.write(result, value)
        },
    );
    catalog.add_all("V_READLANE_B32 SI_RESTORE_S32_FROM_VGPR amdgcn.readlane", Family::CrossLane, |l, instruction| {
        let ([result], [source, lane]) = shape(instruction)?;
        let bits = l.type_of(result)?.bits();
        let value = l.stored_source(source, bits)?.read_lane(l.source(lane, 32)?);
        l.write(result, value)
    });
    catalog.add_all("V_WRITELANE_B32 SI_SPILL_S32_TO_VGPR amdgcn.writelane", Family::CrossLane, |l, instruction| {
        let ([result], [source, lane, old]) = shape(instruction)?;
        let bits = l.type_of(result)?.bits();
        let (value, lane) = (l.source(source, bits)?.first_lane(), l.source(lane, 32)?.first_lane());
        let is_in_place =
            old.as_register().is_some_and(|old| old.as_physical().is_some() && old.register == result.register);
        if let (true, Some(lane)) = (is_in_place, lane.as_constant()) {
            return l.with_lanes(l.b.constant(64, 1 << (lane & 63)), |l| l.write(result, value));
        }
        l.on_all_lanes(|l| {
            let merged = l.b.lane_id().equals(lane & 63).select(value, l.stored_source(old, bits)?);
            l.write(result, merged)
        })
    });
}

fn whole_wave(catalog: &mut Catalog) {
    catalog.add_all(
        "V_SET_INACTIVE_B32 V_SET_INACTIVE_B64 amdgcn.set.inactive",
        Family::CrossLane,
        |l, instruction| match (&instruction.defs[..], arguments(instruction)) {
            ([result], [active, inactive]) => l.set_inactive(result, active, inactive),
            ([result], [Operand::Immediate(0), active, Operand::Immediate(0), inactive, lanes]) => {
                if l.scope.facts.saved_execs.is_empty() {
                    return l.set_inactive(result, active, inactive);
                }
                // The mask is really read, though it is marked `undef`.
                let mut lanes = *register_operand(lanes)?;
                lanes.flags.remove(RegFlags::UNDEF);
                let value = l.source(&lanes.into(), 1)?.select(l.source(active, 32)?, l.source(inactive, 32)?);
                l.write(result, value)
            }
            _ => wrong_count(instruction),
        },
    );
    catalog.add("WWM_COPY", Family::CrossLane, |l, instruction| l.on_all_lanes(|l| l.copy(instruction)));
}

fn permutes(catalog: &mut Catalog) {
    catalog.add_all("V_MOV_B64_DPP_PSEUDO amdgcn.update.dpp", Family::CrossLane, |l, instruction| {
        let ([result], [old, source, controls @ ..]) = shape::<1, 6>(instruction)?;
        l.move_by_dpp(result, Some(old), source, controls)
    });
    catalog.add("amdgcn.mov.dpp", Family::CrossLane, |l, instruction| {
        let ([result], [source, controls @ ..]) = shape::<1, 5>(instruction)?;
        l.move_by_dpp(result, None, source, controls)
    });
    catalog.add_all("DS_SWIZZLE_B32 amdgcn.ds.swizzle", Family::CrossLane, |l, instruction| {
        let ([result], [source, pattern] | [source, pattern, Operand::Immediate(0)]) =
            (&instruction.defs[..], arguments(instruction))
        else {
            return wrong_count(instruction);
        };
        let pattern = immediate(pattern)? as u32 & 0xffff;
        if pattern >= 0xc000 && l.b.generation >= wavecheck_isa::Generation::Gfx9 {
            return unsupported("a rotating or FFT pattern");
        }
        let (moved, has_source) = l.stored_source(source, 32)?.shuffle(|lane| {
            let in_quad = (lane & !3) + (pattern >> (2 * (lane & 3)) & 3);
            let by_masks = (lane & 32) + ((lane & pattern | pattern >> 5) ^ pattern >> 10) % 32;
            Some(if pattern & 0x8000 != 0 { in_quad } else { by_masks })
        });
        l.write(result, has_source.lane_bit().select(moved, moved.literal(0)))
    });
    for (names, backward) in [("DS_BPERMUTE_B32 amdgcn.ds.bpermute", true), ("DS_PERMUTE_B32 amdgcn.ds.permute", false)]
    {
        catalog.add_all(names, Family::CrossLane, move |l, instruction| {
            let (result, address, data, offset) = match (&instruction.defs[..], arguments(instruction)) {
                ([result], [address, data]) => (result, address, data, 0),
                ([result], [address, data, offset]) => (result, address, data, immediate(offset)?),
                _ => return wrong_count(instruction),
            };
            let (lane, data) = ((l.source(address, 32)? + offset).slice(2, 6), l.source(data, 32)?);
            l.write(result, if backward { data.gather(lane) } else { data.scatter(lane) })
        });
    }
}

fn votes(catalog: &mut Catalog) {
    catalog.add("amdgcn.ballot", Family::CrossLane, |l, instruction| {
        let ([result], [condition]) = shape(instruction)?;
        let lanes = l.typed(condition)?.bit(0).ballot();
        l.write(result, lanes)
    });
    catalog.add_all("amdgcn.inverse.ballot S_INVERSE_BALLOT_U64", Family::CrossLane, |l, instruction| {
        let ([result], [mask]) = shape(instruction)?;
        let mask = l.source(mask, 64)?.first_lane();
        l.write(result, mask)
    });
    catalog.add("G_AMDGPU_COPY_SCC_VCC", Family::CrossLane, |l, instruction| {
        let ([result], [condition]) = shape(instruction)?;
        let any = l.typed(condition)?.ballot().is_nonzero().zext(32);
        l.write(result, any)
    });
    catalog.add("G_AMDGPU_COPY_VCC_SCC", Family::CrossLane, |l, instruction| {
        let ([result], [condition]) = shape(instruction)?;
        let holds = l.typed(condition)?.is_nonzero();
        l.write(result, holds)
    });
    for (intrinsic, opcode) in [
        ("amdgcn.s.quadmask", "S_QUADMASK_B#"),
        ("amdgcn.s.wqm", "S_WQM_B#"),
        ("amdgcn.s.bitreplicate", "S_BITREPLICATE_B64_B#"),
    ] {
        catalog.add(intrinsic, Family::Scalar, move |l, instruction| {
            let ([result], [source]) = shape(instruction)?;
            let source = l.typed(source)?.first_lane();
            match lookup(&Instruction::new(opcode.replace('#', &source.bits().to_string()))).map(|found| &found.handler)
            {
                Some(Handler::Scalar(row)) => l.write(result, (row.compute)([source; 4])),
                _ => unsupported(format!("a {}-bit type", source.bits())),
            }
        });
    }
    catalog.add("amdgcn.wqm.vote", Family::CrossLane, |l, instruction| {
        let ([result], [condition]) = shape(instruction)?;
        let quads = whole_quads(l.source(condition, 64)?);
        l.write(result, quads)
    });
    catalog.add_all("amdgcn.icmp amdgcn.fcmp", Family::CrossLane, |l, instruction| {
        let ([result], [a, b, number]) = shape(instruction)?;
        let (a, b, number) = (l.typed(a)?, l.typed(b)?, immediate(number)?);
        let holds = match (IntPredicate::from_repr(number), FloatPredicate::from_repr(number)) {
            (Some(predicate), _) => int_predicate(predicate)([a, b, a, b]),
            (_, Some(predicate)) => float_predicate(predicate)([a, b, a, b]),
            _ => return invalid("an unknown predicate"),
        };
        l.write(result, holds.ballot())
    });
}

type Combine = for<'b> fn(Value<'b>, Value<'b>) -> Value<'b>;

fn reductions(catalog: &mut Catalog) {
    let operations: [(&str, &str, Combine); 8] = [
        ("umin", "U", |a, b| a.min(b, false)),
        ("umax", "U", |a, b| a.max(b, false)),
        ("min", "I", |a, b| a.min(b, true)),
        ("max", "I", |a, b| a.max(b, true)),
        ("add", "I", |a, b| a + b),
        ("and", "B", |a, b| a & b),
        ("or", "B", |a, b| a | b),
        ("xor", "B", |a, b| a ^ b),
    ];
    for (name, letter, combine) in operations {
        let pseudo = format!("WAVE_REDUCE_{}_PSEUDO_{letter}32", name.to_uppercase());
        catalog.add_all(&format!("amdgcn.wave.reduce.{name} {pseudo}"), Family::CrossLane, move |l, instruction| {
            let ([result], [source, _]) = shape(instruction)?;
            let (value, active) = (l.typed(source)?, l.b.active());
            let first = active.trailing_zeros();
            let total = (0..LANES as u32).fold(value.first_lane(), |total, lane| {
                let counts = active.bit(lane) & !first.is(lane.into());
                counts.select(combine(total, value.read_lane(l.b.constant(32, lane.into()))), total)
            });
            l.write(result, total)
        });
    }
}

impl Lowerer<'_> {
    fn set_inactive(&mut self, result: &RegOperand, active: &Operand, inactive: &Operand) -> Lowered {
        let bits = self.type_of(result)?.bits();
        self.on_all_lanes(|l| {
            let value = l.exec().lane_bit().select(l.source(active, bits)?, l.source(inactive, bits)?);
            l.write(result, value)
        })
    }

    fn move_by_dpp(
        &mut self,
        result: &RegOperand,
        old: Option<&Operand>,
        source: &Operand,
        controls: &[Operand; 4],
    ) -> Lowered {
        let bits = self.type_of(result)?.bits();
        let [control, rows, banks, bound] = controls.each_ref().map(immediate);
        let stored = self.stored_source(source, bits)?;
        let (moved, dpp) = self.dpp(stored, [control?, rows?, banks?, bound?])?;
        let old = old.map_or(Ok(self.b.junk(bits, true)), |old| self.source(old, bits))?;
        self.write(result, dpp.merge(moved, old))
    }

    /// `COPY`, and the pseudos that are copies with a meaning to one pass.
    pub(super) fn copy(&mut self, instruction: &Instruction) -> Lowered {
        let ([result], [source]) = shape(instruction)?;
        let Some(source) = source.as_register() else {
            let value = self.typed(source)?;
            return self.write(result, value);
        };
        if self.is_wave32_mask(result) && !self.is_scalar(source)? {
            return unsupported("a 32-bit lane mask");
        }
        let value = self.read(source)?;
        let is_virtual = |operand: &RegOperand| operand.as_virtual().is_some();
        let value = match value.bits() {
            64 if result.as_physical() == Some(PhysReg::SCC) && is_virtual(source) => value & self.exec(),
            // Instruction selection makes a mask of SCC, but a copy that is left for after register allocation gives 1.
            1 if source.as_physical() == Some(PhysReg::SCC) => {
                value.extend(self.type_of(result)?.bits(), is_virtual(result) && self.type_of(result)?.bits() == 64)
            }
            1 if self.holds_mask(result)? && value.varies() => value.to_mask(),
            1 if self.holds_mask(result)? => value.sext(64),
            _ => value,
        };
        self.write(result, value)?;
        let poison = self.poison_of(&instruction.operands[0]);
        self.note_poison(result, poison);
        Ok(())
    }
}
