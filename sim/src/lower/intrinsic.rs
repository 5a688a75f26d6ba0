//! Intrinsics that are one instruction, or that read a preloaded value.

use std::sync::Arc;

use wavecheck_isa::mir::Instruction;
use wavecheck_isa::valu::Kind;

use super::operand::{arguments, immediate, shape, wrong_count};
use super::{Assumption, Lowered, Lowerer, unsupported};
use crate::Family;
use crate::catalog::{Catalog, Handler, Opcode};
use crate::emit::Value;
use crate::machine::layout::{PRIVATE_APERTURE, SHARED_APERTURE};
use crate::machine::start::Preset;
use crate::rows::VectorRow;

/// Each generic name, then the instruction that it is. A `#` stands for the width of the first operand.
const INSTRUCTIONS: &str = "
    amdgcn.alignbyte V_ALIGNBYTE_B32_e64      amdgcn.perm V_PERM_B32_e64               amdgcn.lerp V_LERP_U8_e64
    amdgcn.class V_CMP_CLASS_F#_e64           amdgcn.fract V_FRACT_F#_e64              amdgcn.ldexp V_LDEXP_F#_e64
    amdgcn.sqrt V_SQRT_F#_e64
    amdgcn.rcp V_RCP_F#_e64                   amdgcn.rsq V_RSQ_F#_e64                  amdgcn.rsq.clamp V_RSQ_CLAMP_F#_e64
    amdgcn.rcp.legacy V_RCP_LEGACY_F32_e64    amdgcn.rsq.legacy V_RSQ_LEGACY_F32_e64   amdgcn.log.clamp V_LOG_CLAMP_F32_e64
    amdgcn.exp2 V_EXP_F#_e64                  amdgcn.log V_LOG_F#_e64                  amdgcn.frexp.mant V_FREXP_MANT_F#_e64
    amdgcn.div.fmas V_DIV_FMAS_F#_e64         amdgcn.div.fixup V_DIV_FIXUP_F#_e64      amdgcn.fmul.legacy V_MUL_LEGACY_F32_e64
    amdgcn.cubeid V_CUBEID_F32_e64            amdgcn.cubesc V_CUBESC_F32_e64           amdgcn.cubetc V_CUBETC_F32_e64
    amdgcn.cubema V_CUBEMA_F32_e64            amdgcn.sffbh V_FFBH_I32_e64              amdgcn.cvt.pkrtz V_CVT_PKRTZ_F16_F32_e64
    amdgcn.cvt.pk.i16 V_CVT_PK_I16_I32_e64    amdgcn.cvt.pk.u16 V_CVT_PK_U16_U32_e64   amdgcn.cvt.pk.u8.f32 V_CVT_PK_U8_F32_e64
    amdgcn.cvt.pknorm.i16 V_CVT_PKNORM_I16_F32_e64      amdgcn.cvt.pknorm.u16 V_CVT_PKNORM_U16_F32_e64
    amdgcn.cvt.off.f32.i4 V_CVT_OFF_F32_I4_e64          amdgcn.trig.preop V_TRIG_PREOP_F#_e64
    amdgcn.mbcnt.lo V_MBCNT_LO_U32_B32_e64    amdgcn.mbcnt.hi V_MBCNT_HI_U32_B32_e64
    amdgcn.mulhi.u24 V_MUL_HI_U32_U24_e64     amdgcn.mulhi.i24 V_MUL_HI_I32_I24_e64
    amdgcn.ubfe V_BFE_U#_e64                  amdgcn.sbfe V_BFE_I#_e64
    amdgcn.sad.u8 V_SAD_U8_e64                amdgcn.sad.hi.u8 V_SAD_HI_U8_e64         amdgcn.sad.u16 V_SAD_U16_e64
    amdgcn.msad.u8 V_MSAD_U8_e64              amdgcn.qsad.pk.u16.u8 V_QSAD_PK_U16_U8_e64
    amdgcn.mqsad.pk.u16.u8 V_MQSAD_PK_U16_U8_e64        amdgcn.mqsad.u32.u8 V_MQSAD_U32_U8_e64
    amdgcn.fdot2 V_DOT2_F32_F16               amdgcn.sdot2 V_DOT2_I32_I16              amdgcn.udot2 V_DOT2_U32_U16
    amdgcn.sdot4 V_DOT4_I32_I8                amdgcn.udot4 V_DOT4_U32_U8
    amdgcn.sdot8 V_DOT8_I32_I4                amdgcn.udot8 V_DOT8_U32_U4
    G_AMDGPU_RCP_IFLAG V_RCP_IFLAG_F32_e64    G_AMDGPU_CVT_PK_I16_I32 V_CVT_PK_I16_I32_e64
    G_AMDGPU_CVT_F32_UBYTE0 V_CVT_F32_UBYTE0_e64        G_AMDGPU_CVT_F32_UBYTE1 V_CVT_F32_UBYTE1_e64
    G_AMDGPU_CVT_F32_UBYTE2 V_CVT_F32_UBYTE2_e64        G_AMDGPU_CVT_F32_UBYTE3 V_CVT_F32_UBYTE3_e64";

/// An instruction's rows for operands of 16, 32 and 64 bits.
struct Rows([Option<Arc<VectorRow>>; 3]);

impl Rows {
    fn new(catalog: &Catalog, names: [String; 3]) -> Self {
        Self(names.map(|name| match catalog.get(&name) {
            Some(Opcode { handler: Handler::Vector(row, _), .. }) => Some(row.clone()),
            _ => None,
        }))
    }

    fn by_pattern(catalog: &Catalog, pattern: &str) -> Self {
        Self::new(catalog, ["16", "32", "64"].map(|width| pattern.replace('#', width)))
    }

    fn for_operand(&self, first: Value<'_>) -> Lowered<&VectorRow> {
        let position = [16, 32, 64].iter().position(|&bits| bits == first.bits());
        position
            .and_then(|position| self.0[position].as_deref())
            .map_or_else(|| unsupported(format!("a {}-bit type", first.bits())), Ok)
    }
}

pub(super) fn register(catalog: &mut Catalog) {
    let words: Vec<_> = INSTRUCTIONS.split_whitespace().collect();
    let mut aliases: Vec<_> = words.chunks(2).map(|pair| (pair[0], Rows::by_pattern(catalog, pair[1]))).collect();
    let exponent = ["V_FREXP_EXP_I16_F16_e64", "V_FREXP_EXP_I32_F32_e64", "V_FREXP_EXP_I32_F64_e64"];
    aliases.push(("amdgcn.frexp.exp", Rows::new(catalog, exponent.map(String::from))));
    for (name, rows) in aliases {
        catalog.add(name, Family::Intrinsic, move |l, instruction| l.alias(&rows, instruction));
    }
    let scale = Rows::by_pattern(catalog, "V_DIV_SCALE_F#_e64");
    catalog.add("amdgcn.div.scale", Family::Intrinsic, move |l, instruction| {
        let ([scaled, flag], [numerator, denominator, picks_numerator]) = shape(instruction)?;
        let (numerator, denominator) = (l.typed(numerator)?, l.typed(denominator)?);
        let own = if immediate(picks_numerator)? != 0 { numerator } else { denominator };
        let both = (scale.for_operand(own)?.compute)([own, denominator, numerator, own]);
        l.assume(Assumption::DivisionHelpers);
        l.write_typed(scaled, both.zext(own.bits()))?;
        l.write_typed(flag, both.sign())
    });
    for (name, signed) in [("amdgcn.mul.u24", false), ("amdgcn.mul.i24", true)] {
        catalog.add(name, Family::Intrinsic, move |l, instruction| {
            let ([result], [a, b]) = shape(instruction)?;
            let bits = l.type_of(result)?.bits();
            let product = l.source(a, 24)?.extend(bits, signed) * l.source(b, 24)?.extend(bits, signed);
            l.write_typed(result, product)
        });
    }
    for (name, aperture) in [("amdgcn.is.shared", SHARED_APERTURE), ("amdgcn.is.private", PRIVATE_APERTURE)] {
        catalog.add(name, Family::Intrinsic, move |l, instruction| {
            let ([result], [pointer]) = shape(instruction)?;
            let is_there = l.typed(pointer)?.slice(32, 32).is(aperture.into());
            l.write_typed(result, is_there)
        });
    }
    preloaded(catalog);
}

fn preloaded(catalog: &mut Catalog) {
    for (axis, letter) in ["x", "y", "z"].into_iter().enumerate() {
        let shifts = std::array::from_fn(|position| (position == axis).then_some(0));
        for (kind, seed) in [("workitem", Preset::WorkitemIds(shifts)), ("workgroup", Preset::WorkgroupId(axis))] {
            let name = format!("amdgcn.{kind}.id.{letter}");
            catalog.add(name.clone(), Family::Intrinsic, move |l, instruction| {
                let id = l.preload(seed, kind == "workgroup");
                l.write_preloaded(&name, instruction, id)
            });
        }
    }
    for name in [
        "amdgcn.kernarg.segment.ptr",
        "amdgcn.implicitarg.ptr",
        "amdgcn.dispatch.ptr",
        "amdgcn.queue.ptr",
        "amdgcn.dispatch.id",
    ] {
        catalog.add(name, Family::Intrinsic, move |l, instruction| {
            l.write_preloaded(name, instruction, l.b.constant(64, l.env.preloaded_constant(name).unwrap_or(0)))
        });
    }
    catalog.add("amdgcn.wavefrontsize", Family::Intrinsic, |l, instruction| {
        l.write(&shape::<1, 0>(instruction)?.0[0], l.b.constant(32, l.env.context.target.wave_size() as u64))
    });
    catalog.add_all("amdgcn.groupstaticsize GET_GROUPSTATICSIZE", Family::Pseudo, |l, instruction| {
        let stated = l.scope.function.machine_info().integer("ldsSize").unwrap_or(0).unsigned_abs();
        l.write(&shape::<1, 0>(instruction)?.0[0], l.b.constant(32, stated.max(l.env.symbols.local_bytes)))
    });
}

impl<'a> Lowerer<'a> {
    /// A function that is said not to need a preloaded value gets an undefined one.
    fn write_preloaded(&mut self, name: &str, instruction: &Instruction, value: Value<'a>) -> Lowered {
        let lacking = self.scope.depth == 0 && self.env.lacks_preloaded(name);
        self.write_typed(&shape::<1, 0>(instruction)?.0[0], value.unspecified_if(self.b.constant(1, lacking.into())))
    }

    fn alias(&mut self, rows: &Rows, instruction: &Instruction) -> Lowered {
        let ([result], operands @ [first, ..]) = (&instruction.defs[..], arguments(instruction)) else {
            return wrong_count(instruction);
        };
        let row = rows.for_operand(self.typed(first)?)?;
        let kinds = &row.signature.sources;
        let clamp = match operands.get(kinds.len()..) {
            Some([]) => false,
            Some([clamp]) if row.signature.clamp => immediate(clamp)? != 0,
            _ => return wrong_count(instruction),
        };
        let mut all = [self.b.constant(32, 0); 4];
        for ((argument, operand), kind) in all.iter_mut().zip(operands).zip(kinds) {
            let value = self.typed(operand)?;
            // An exponent may be wider than the instruction's.
            let is_exponent = *kind == Kind::Int(16) && value.bits() == 32;
            *argument = if is_exponent { value.saturate(16, true) } else { value.anyext(kind.bits()) };
        }
        let mut value = row.saturated.as_ref().filter(|_| clamp).unwrap_or(&row.compute)(all);
        if row.signature.result.is_float() {
            let floats = all.into_iter().zip(kinds).filter(|(_, kind)| kind.is_float());
            value = self.fast_math(instruction, floats.map(|(argument, _)| argument), value);
            value = if clamp { value.clamp() } else { value };
        }
        let value = value.extend(self.type_of(result)?.bits(), value.bits() > 1);
        self.write_typed(result, value)
    }
}
