//! Scalar ALU operations.

use std::ops::{Add, Sub};
use std::sync::Arc;

use super::compare::{INT_CONDITIONS, compare_ints};
use super::math::{first_bit_high, first_bit_low, first_unlike_sign};
use super::{ANY, Availability, Compute, GFX8_UP, GFX9_UP};
use crate::Family;
use crate::catalog::{Catalog, Handler};
use crate::emit::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SccEffect {
    Unchanged,
    /// Whether the result is not zero.
    NonZero,
    /// A carry, an overflow or the outcome of a comparison.
    Computed,
}

/// The operands of a scalar operation. Widths are in bits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScalarSignature {
    /// `None` for a comparison.
    pub result: Option<u32>,
    /// A source of 16 bits is an immediate.
    pub sources: Vec<u32>,
    /// The source that is tied to the result.
    pub tied: Option<usize>,
    pub scc: SccEffect,
    pub reads_scc: bool,
    /// Where SCC is clear, the result keeps its old value.
    pub conditional: bool,
    /// The operation combines its source with EXEC, and writes EXEC. The result is the old EXEC or else the new one.
    pub saves_exec: Option<bool>,
}

pub(crate) struct ScalarRow {
    name: String,
    pub signature: ScalarSignature,
    available: Availability,
    /// SCC or EXEC, if read, follows the sources. A computed SCC is one more bit at the top of the result.
    pub compute: Box<dyn Compute>,
}

#[derive(Default)]
struct Table(Vec<ScalarRow>);

impl Table {
    fn add(
        &mut self,
        name: impl Into<String>,
        result: u32,
        sources: &[u32],
        scc: SccEffect,
        compute: impl Compute,
    ) -> &mut ScalarRow {
        let (result, sources) = ((result > 0).then_some(result), sources.to_vec());
        let signature = ScalarSignature {
            result,
            sources,
            tied: None,
            scc,
            reads_scc: false,
            conditional: false,
            saves_exec: None,
        };
        self.0.push(ScalarRow { name: name.into(), signature, available: ANY, compute: Box::new(compute) });
        let last = self.0.len() - 1;
        &mut self.0[last]
    }
}

impl ScalarRow {
    fn on(&mut self, available: Availability) -> &mut Self {
        self.available = available;
        self
    }

    fn reads_scc(&mut self) -> &mut Self {
        self.signature.reads_scc = true;
        self
    }

    fn tied(&mut self, source: usize) {
        self.signature.tied = Some(source);
    }

    fn conditional(&mut self) {
        self.reads_scc().signature.conditional = true;
    }
}

use SccEffect::{Computed, NonZero, Unchanged};

pub(super) fn register(catalog: &mut Catalog) {
    let mut table = Table::default();
    for bits in [32, 64] {
        logic(&mut table, bits);
        bit_fields(&mut table, bits);
    }
    arithmetic(&mut table);
    comparisons(&mut table);
    for row in table.0.into_iter().map(Arc::new) {
        catalog.insert(&row.name, Family::Scalar, Handler::Scalar(row.clone())).on(row.available);
        // These also come as terminators, which keep spills on the right side of a change to EXEC.
        if ["MOV", "AND", "OR", "XOR", "ANDN2", "AND_SAVEEXEC"]
            .iter()
            .any(|stem| row.name == format!("S_{stem}_B64") || row.name == format!("S_{stem}_B32"))
        {
            catalog.insert(format!("{}_term", row.name), Family::Pseudo, Handler::Scalar(row));
        }
    }
}

type Binary = for<'b> fn(Value<'b>, Value<'b>) -> Value<'b>;

fn logic(t: &mut Table, bits: u32) {
    let binary: [(&str, Binary); 10] = [
        ("AND", |a, b| a & b),
        ("OR", |a, b| a | b),
        ("XOR", |a, b| a ^ b),
        ("NAND", |a, b| !(a & b)),
        ("NOR", |a, b| !(a | b)),
        ("XNOR", |a, b| !(a ^ b)),
        ("ANDN2", |a, b| a & !b),
        ("ORN2", |a, b| a | !b),
        ("ANDN1", |a, b| !a & b),
        ("ORN1", |a, b| !a | b),
    ];
    for (stem, op) in binary {
        let exec_only = stem.ends_with('1');
        if !exec_only {
            t.add(format!("S_{stem}_B{bits}"), bits, &[bits; 2], NonZero, move |[a, b, ..]| op(a, b));
        }
        for (kind, saves) in [("SAVE", true), ("WR", false)] {
            if bits == 64 && (saves || stem.starts_with("ANDN")) {
                let row =
                    t.add(format!("S_{stem}_{kind}EXEC_B64"), 64, &[64], NonZero, move |[a, exec, ..]| op(a, exec));
                row.on(if exec_only || !saves { GFX9_UP } else { ANY }).signature.saves_exec = Some(saves);
            }
        }
    }
    let name = |stem| format!("S_{stem}_B{bits}");
    t.add(name("MOV"), bits, &[bits], Unchanged, |[a, ..]| a);
    t.add(name("CMOV"), bits, &[bits], Unchanged, |[a, ..]| a).conditional();
    t.add(name("CSELECT"), bits, &[bits; 2], Unchanged, |[a, b, scc, _]| scc.select(a, b)).reads_scc();
    t.add(name("NOT"), bits, &[bits], NonZero, |[a, ..]| !a);
    t.add(name("WQM"), bits, &[bits], NonZero, |[a, ..]| whole_quads(a));
    t.add(name("QUADMASK"), bits, &[bits], NonZero, |[a, ..]| {
        a.builder().join(a.split(4).map(Value::is_nonzero)).zext(a.bits())
    });
}

/// Sets all four bits of each group that has any set.
pub(crate) fn whole_quads(mask: Value<'_>) -> Value<'_> {
    let any = (mask | mask >> 1 | mask >> 2 | mask >> 3) & 0x1111_1111_1111_1111;
    any | any << 1 | any << 2 | any << 3
}

fn bit_fields(t: &mut Table, bits: u32) {
    let name = |stem| format!("S_{stem}{bits}");
    t.add(name("LSHL_B"), bits, &[bits, 32], NonZero, |[a, b, ..]| a << b);
    t.add(name("LSHR_B"), bits, &[bits, 32], NonZero, |[a, b, ..]| a >> b);
    t.add(name("ASHR_I"), bits, &[bits, 32], NonZero, |[a, b, ..]| a.ashr(b));
    t.add(name("BFE_U"), bits, &[bits, 32], NonZero, |[a, b, ..]| a.field(b, b.slice(16, 7), false));
    t.add(name("BFE_I"), bits, &[bits, 32], NonZero, |[a, b, ..]| a.field(b, b.slice(16, 7), true));
    t.add(name("BFM_B"), bits, &[32, 32], Unchanged, move |[a, b, ..]| a.zext(bits).low_mask(a) << b);
    t.add(name("BREV_B"), bits, &[bits], Unchanged, |[a, ..]| a.reverse_bits());
    t.add(name("BCNT0_I32_B"), 32, &[bits], NonZero, |[a, ..]| (!a).count_ones());
    t.add(name("BCNT1_I32_B"), 32, &[bits], NonZero, |[a, ..]| a.count_ones());
    t.add(name("FF0_I32_B"), 32, &[bits], Unchanged, |[a, ..]| first_bit_low(!a));
    t.add(name("FF1_I32_B"), 32, &[bits], Unchanged, |[a, ..]| first_bit_low(a));
    t.add(name("FLBIT_I32_B"), 32, &[bits], Unchanged, |[a, ..]| first_bit_high(a));
    t.add(if bits == 32 { "S_FLBIT_I32" } else { "S_FLBIT_I32_I64" }, 32, &[bits], Unchanged, |[a, ..]| {
        first_unlike_sign(a)
    });
    t.add(name("BITSET0_B"), bits, &[32, bits], Unchanged, |[bit, old, ..]| old & !(old.literal(1) << bit)).tied(1);
    t.add(name("BITSET1_B"), bits, &[32, bits], Unchanged, |[bit, old, ..]| old | old.literal(1) << bit).tied(1);
    t.add(name("BITCMP0_B"), 0, &[bits, 32], Computed, |[a, b, ..]| !(a >> b).bit(0));
    t.add(name("BITCMP1_B"), 0, &[bits, 32], Computed, |[a, b, ..]| (a >> b).bit(0));
}

/// The signed sum or difference, and above it whether it overflowed.
pub(super) fn with_overflow<'b>(a: Value<'b>, b: Value<'b>, op: fn(Value<'b>, Value<'b>) -> Value<'b>) -> Value<'b> {
    op(a, b).concat(!a.widened(b, true, op).fits(a.bits(), true))
}

fn arithmetic(t: &mut Table) {
    const TWO: &[u32] = &[32, 32];
    t.add("S_ADD_U32", 32, TWO, Computed, |[a, b, zero, _]| a.add_carry(b, zero));
    t.add("S_SUB_U32", 32, TWO, Computed, |[a, b, zero, _]| a.sub_borrow(b, zero));
    t.add("S_ADDC_U32", 32, TWO, Computed, |[a, b, scc, _]| a.add_carry(b, scc)).reads_scc();
    t.add("S_SUBB_U32", 32, TWO, Computed, |[a, b, scc, _]| a.sub_borrow(b, scc)).reads_scc();
    t.add("S_ADD_I32", 32, TWO, Computed, |[a, b, ..]| with_overflow(a, b, Add::add));
    t.add("S_SUB_I32", 32, TWO, Computed, |[a, b, ..]| with_overflow(a, b, Sub::sub));
    t.add("S_MUL_I32", 32, TWO, Unchanged, |[a, b, ..]| a * b);
    t.add("S_ABS_I32", 32, &[32], NonZero, |[a, ..]| a.abs());
    t.add("S_ABSDIFF_I32", 32, TWO, NonZero, |[a, b, ..]| (a - b).abs());
    for (sign, signed) in [('U', false), ('I', true)] {
        t.add(format!("S_MUL_HI_{sign}32"), 32, TWO, Unchanged, move |[a, b, ..]| a.mul_high(b, signed)).on(GFX9_UP);
        t.add(format!("S_MIN_{sign}32"), 32, TWO, Computed, move |[a, b, ..]| {
            a.min(b, signed).concat(a.less(b, signed))
        });
        // The manuals differ on SCC when the operands are equal.
        t.add(format!("S_MAX_{sign}32"), 32, TWO, Computed, move |[a, b, ..]| {
            a.max(b, signed).concat(b.less(a, signed).unspecified_if(a.equals(b)))
        });
    }
    for shift in 1..=4u32 {
        t.add(format!("S_LSHL{shift}_ADD_U32"), 32, TWO, Computed, move |[a, b, ..]| {
            let sum = (a.zext(64) << shift) + b;
            sum.zext(32).concat(!sum.fits(32, false))
        })
        .on(GFX9_UP);
    }
    for (halves, low, high) in [("LL", 0, 0), ("LH", 0, 16), ("HH", 16, 16)] {
        t.add(format!("S_PACK_{halves}_B32_B16"), 32, TWO, Unchanged, move |[a, b, ..]| {
            a.slice(low, 16).concat(b.slice(high, 16))
        })
        .on(GFX9_UP);
    }
    t.add("S_SEXT_I32_I8", 32, &[32], Unchanged, |[a, ..]| a.zext(8).sext(32));
    t.add("S_SEXT_I32_I16", 32, &[32], Unchanged, |[a, ..]| a.zext(16).sext(32));
    t.add("S_BITREPLICATE_B64_B32", 64, &[32], Unchanged, |[a, ..]| {
        a.builder().join(a.split(1).map(|bit| bit.sext(2)))
    })
    .on(GFX9_UP);
    t.add("S_MOVK_I32", 32, &[16], Unchanged, |[k, ..]| k.sext(32));
    t.add("S_CMOVK_I32", 32, &[16], Unchanged, |[k, ..]| k.sext(32)).conditional();
    t.add("S_ADDK_I32", 32, &[32, 16], Computed, |[a, k, ..]| with_overflow(a, k.sext(32), Add::add)).tied(0);
    t.add("S_MULK_I32", 32, &[32, 16], Unchanged, |[a, k, ..]| a * k.sext(32)).tied(0);
    t.add("S_MOV_B64_IMM_PSEUDO", 64, &[64], Unchanged, |[a, ..]| a);
    t.add("S_ADD_U64_PSEUDO", 64, &[64, 64], Computed, |[a, b, ..]| (a + b).anyext(65));
    t.add("S_SUB_U64_PSEUDO", 64, &[64, 64], Computed, |[a, b, ..]| (a - b).anyext(65));
}

fn comparisons(t: &mut Table) {
    for (name, orders) in INT_CONDITIONS.into_iter().filter(|(name, _)| !matches!(*name, "F" | "T")) {
        let name = if name == "NE" { "LG" } else { name };
        for (sign, signed) in [('U', false), ('I', true)] {
            t.add(format!("S_CMP_{name}_{sign}32"), 0, &[32, 32], Computed, move |[a, b, ..]| {
                compare_ints(orders, signed, a, b)
            });
            t.add(format!("S_CMPK_{name}_{sign}32"), 0, &[32, 16], Computed, move |[a, k, ..]| {
                compare_ints(orders, signed, a, k.extend(32, signed))
            });
        }
        if matches!(name, "EQ" | "LG") {
            t.add(format!("S_CMP_{name}_U64"), 0, &[64, 64], Computed, move |[a, b, ..]| {
                compare_ints(orders, false, a, b)
            })
            .on(GFX8_UP);
        }
    }
}
