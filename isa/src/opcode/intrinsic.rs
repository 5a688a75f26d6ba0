//! Intrinsics, and the generic opcodes that are not plain arithmetic.

use super::descriptor::Layouts;
use super::operation::{Axis, Intrinsic, Operation, Preloaded, Rearrange};
use super::rows::Sign::{Signed, Unsigned};
use super::scalar::ScalarOp::{self, *};
use super::table::Table;
use super::vector::VectorCompare::*;
use super::vector::VectorFloat::*;
use super::vector::VectorInt::*;
use super::vector::VectorNarrow::{self, *};
use super::vector::VectorOp::{self, Compare, Float, Int, Packed};
use super::vector::VectorPacked::*;
use crate::field::Field::{Clamp, Control, Index, Offset, Old, Predicate, Signed as IsSigned, Source};

/// Each generic name, with the instructions that it stands for.
const VECTOR_INSTRUCTIONS: &[(&str, &[VectorOp])] = &[
    ("amdgcn.alignbyte", &[Int(V_ALIGNBYTE_B32)]),
    ("amdgcn.perm", &[Int(V_PERM_B32)]),
    ("amdgcn.lerp", &[Int(V_LERP_U8)]),
    ("amdgcn.sffbh", &[Int(V_FFBH_I32)]),
    ("amdgcn.cvt.pk.i16", &[Int(V_CVT_PK_I16_I32)]),
    ("G_AMDGPU_CVT_PK_I16_I32", &[Int(V_CVT_PK_I16_I32)]),
    ("amdgcn.cvt.pk.u16", &[Int(V_CVT_PK_U16_U32)]),
    ("amdgcn.mbcnt.lo", &[Int(V_MBCNT_LO_U32_B32)]),
    ("amdgcn.mbcnt.hi", &[Int(V_MBCNT_HI_U32_B32)]),
    ("amdgcn.mulhi.u24", &[Int(V_MUL_HI_U32_U24)]),
    ("amdgcn.mulhi.i24", &[Int(V_MUL_HI_I32_I24)]),
    ("amdgcn.ubfe", &[Int(V_BFE_U32)]),
    ("amdgcn.sbfe", &[Int(V_BFE_I32)]),
    ("amdgcn.sad.u8", &[Int(V_SAD_U8)]),
    ("amdgcn.sad.hi.u8", &[Int(V_SAD_HI_U8)]),
    ("amdgcn.sad.u16", &[Int(V_SAD_U16)]),
    ("amdgcn.msad.u8", &[Int(V_MSAD_U8)]),
    ("amdgcn.qsad.pk.u16.u8", &[Int(V_QSAD_PK_U16_U8)]),
    ("amdgcn.mqsad.pk.u16.u8", &[Int(V_MQSAD_PK_U16_U8)]),
    ("amdgcn.mqsad.u32.u8", &[Int(V_MQSAD_U32_U8)]),
    ("amdgcn.bitop3", &[Int(V_BITOP3_B16), Int(V_BITOP3_B32)]),
    ("amdgcn.ashr.pk.i8.i32", &[Int(V_ASHR_PK_I8_I32)]),
    ("amdgcn.ashr.pk.u8.i32", &[Int(V_ASHR_PK_U8_I32)]),
    ("amdgcn.fdot2.f16.f16", &[Packed(V_DOT2_F16_F16)]),
    ("amdgcn.fdot2.bf16.bf16", &[Packed(V_DOT2_BF16_BF16)]),
    ("amdgcn.dot4.f32.fp8.fp8", &[Packed(V_DOT4_F32_FP8_FP8)]),
    ("amdgcn.dot4.f32.fp8.bf8", &[Packed(V_DOT4_F32_FP8_BF8)]),
    ("amdgcn.dot4.f32.bf8.fp8", &[Packed(V_DOT4_F32_BF8_FP8)]),
    ("amdgcn.dot4.f32.bf8.bf8", &[Packed(V_DOT4_F32_BF8_BF8)]),
    ("amdgcn.class", &[Compare(V_CMP_CLASS_F16), Compare(V_CMP_CLASS_F32), Compare(V_CMP_CLASS_F64)]),
    ("amdgcn.fract", &[Float(V_FRACT_F16), Float(V_FRACT_F32), Float(V_FRACT_F64)]),
    ("amdgcn.ldexp", &[Float(V_LDEXP_F16), Float(V_LDEXP_F32), Float(V_LDEXP_F64)]),
    ("amdgcn.sqrt", &[Float(V_SQRT_F16), Float(V_SQRT_F32), Float(V_SQRT_F64)]),
    ("amdgcn.rcp", &[Float(V_RCP_F16), Float(V_RCP_F32), Float(V_RCP_F64)]),
    ("G_AMDGPU_RCP_IFLAG", &[Float(V_RCP_IFLAG_F32)]),
    ("amdgcn.rsq", &[Float(V_RSQ_F16), Float(V_RSQ_F32), Float(V_RSQ_F64)]),
    ("amdgcn.rsq.clamp", &[Float(V_RSQ_CLAMP_F32), Float(V_RSQ_CLAMP_F64)]),
    ("amdgcn.rcp.legacy", &[Float(V_RCP_LEGACY_F32)]),
    ("amdgcn.rsq.legacy", &[Float(V_RSQ_LEGACY_F32)]),
    ("amdgcn.log.clamp", &[Float(V_LOG_CLAMP_F32)]),
    ("amdgcn.exp2", &[Float(V_EXP_F16), Float(V_EXP_F32)]),
    ("amdgcn.log", &[Float(V_LOG_F16), Float(V_LOG_F32)]),
    ("amdgcn.frexp.mant", &[Float(V_FREXP_MANT_F16), Float(V_FREXP_MANT_F32), Float(V_FREXP_MANT_F64)]),
    ("amdgcn.frexp.exp", &[Float(V_FREXP_EXP_I16_F16), Float(V_FREXP_EXP_I32_F32), Float(V_FREXP_EXP_I32_F64)]),
    ("amdgcn.div.fmas", &[Float(V_DIV_FMAS_F32), Float(V_DIV_FMAS_F64)]),
    ("amdgcn.div.fixup", &[Float(V_DIV_FIXUP_F16), Float(V_DIV_FIXUP_F32), Float(V_DIV_FIXUP_F64)]),
    ("amdgcn.fmul.legacy", &[Float(V_MUL_LEGACY_F32)]),
    ("amdgcn.cubeid", &[Float(V_CUBEID_F32)]),
    ("amdgcn.cubesc", &[Float(V_CUBESC_F32)]),
    ("amdgcn.cubetc", &[Float(V_CUBETC_F32)]),
    ("amdgcn.cubema", &[Float(V_CUBEMA_F32)]),
    ("amdgcn.cvt.pkrtz", &[Float(V_CVT_PKRTZ_F16_F32)]),
    ("amdgcn.cvt.pk.u8.f32", &[Float(V_CVT_PK_U8_F32)]),
    ("amdgcn.cvt.pknorm.i16", &[Float(V_CVT_PKNORM_I16_F32)]),
    ("amdgcn.cvt.pknorm.u16", &[Float(V_CVT_PKNORM_U16_F32)]),
    ("amdgcn.cvt.off.f32.i4", &[Float(V_CVT_OFF_F32_I4)]),
    ("amdgcn.trig.preop", &[Float(V_TRIG_PREOP_F64)]),
    ("G_AMDGPU_CVT_F32_UBYTE0", &[Float(V_CVT_F32_UBYTE0)]),
    ("G_AMDGPU_CVT_F32_UBYTE1", &[Float(V_CVT_F32_UBYTE1)]),
    ("G_AMDGPU_CVT_F32_UBYTE2", &[Float(V_CVT_F32_UBYTE2)]),
    ("G_AMDGPU_CVT_F32_UBYTE3", &[Float(V_CVT_F32_UBYTE3)]),
];

/// These have a last operand that turns clamping on.
const DOT_PRODUCTS: &[(&str, &[VectorOp])] = &[
    ("amdgcn.fdot2", &[Packed(V_DOT2_F32_F16)]),
    ("amdgcn.fdot2.f32.bf16", &[Packed(V_DOT2_F32_BF16)]),
    ("amdgcn.fdot2c.f32.bf16", &[Packed(V_DOT2_F32_BF16)]),
    ("amdgcn.sdot2", &[Packed(V_DOT2_I32_I16)]),
    ("amdgcn.udot2", &[Packed(V_DOT2_U32_U16)]),
    ("amdgcn.sdot4", &[Packed(V_DOT4_I32_I8)]),
    ("amdgcn.udot4", &[Packed(V_DOT4_U32_U8)]),
    ("amdgcn.sdot8", &[Packed(V_DOT8_I32_I4)]),
    ("amdgcn.udot8", &[Packed(V_DOT8_U32_U4)]),
];

const NARROW_CONVERSIONS: [(&str, VectorNarrow); 8] = [
    ("amdgcn.cvt.f32.fp8", V_CVT_F32_FP8),
    ("amdgcn.cvt.f32.bf8", V_CVT_F32_BF8),
    ("amdgcn.cvt.pk.f32.fp8", V_CVT_PK_F32_FP8),
    ("amdgcn.cvt.pk.f32.bf8", V_CVT_PK_F32_BF8),
    ("amdgcn.cvt.pk.fp8.f32", V_CVT_PK_FP8_F32),
    ("amdgcn.cvt.pk.bf8.f32", V_CVT_PK_BF8_F32),
    ("amdgcn.cvt.sr.fp8.f32", V_CVT_SR_FP8_F32_gfx12),
    ("amdgcn.cvt.sr.bf8.f32", V_CVT_SR_BF8_F32_gfx12),
];

const SCALAR_INSTRUCTIONS: &[(&str, &[ScalarOp])] = &[
    ("amdgcn.s.quadmask", &[S_QUADMASK_B32, S_QUADMASK_B64]),
    ("amdgcn.s.wqm", &[S_WQM_B32, S_WQM_B64]),
    ("amdgcn.s.bitreplicate", &[S_BITREPLICATE_B64_B32]),
];

const PRELOADED: &[(&str, Preloaded)] = &[
    ("amdgcn.workitem.id.x", Preloaded::WorkitemId(Axis::X)),
    ("amdgcn.workitem.id.y", Preloaded::WorkitemId(Axis::Y)),
    ("amdgcn.workitem.id.z", Preloaded::WorkitemId(Axis::Z)),
    ("amdgcn.workgroup.id.x", Preloaded::WorkgroupId(Axis::X)),
    ("amdgcn.workgroup.id.y", Preloaded::WorkgroupId(Axis::Y)),
    ("amdgcn.workgroup.id.z", Preloaded::WorkgroupId(Axis::Z)),
    ("amdgcn.kernarg.segment.ptr", Preloaded::KernargPointer),
    ("amdgcn.implicitarg.ptr", Preloaded::HiddenArgumentPointer),
    ("amdgcn.dispatch.ptr", Preloaded::DispatchPointer),
    ("amdgcn.queue.ptr", Preloaded::QueuePointer),
    ("amdgcn.dispatch.id", Preloaded::DispatchId),
    ("amdgcn.wave.id", Preloaded::WaveId),
];

pub(super) fn add(table: &mut Table) {
    for &(name, ops) in VECTOR_INSTRUCTIONS {
        let sources = Layouts::Sources(ops[0].row().sources.len());
        table.add(name, Operation::Intrinsic(Intrinsic::Vector(ops))).gives(1).laid_out(sources);
    }
    for &(name, ops) in DOT_PRODUCTS {
        table.add_all(name, Operation::Intrinsic(Intrinsic::Vector(ops)), 1, &[Source(0), Source(1), Source(2), Clamp]);
    }
    for &(name, ops) in SCALAR_INSTRUCTIONS {
        table.add_all(name, Operation::Intrinsic(Intrinsic::Scalar(ops)), 1, &[Source(0)]);
    }
    for &(name, value) in PRELOADED {
        table.add_all(name, Operation::Intrinsic(Intrinsic::Preloaded(value)), 1, &[]);
    }
    for (name, op) in NARROW_CONVERSIONS {
        let widens = op.row().sources.len() == 1;
        let layout: &[_] = if widens { &[Source(0), Index] } else { &[Source(0), Source(1), Old, Index] };
        table.add_all(name, Operation::Intrinsic(Intrinsic::Narrow(op)), 1, layout);
    }
    for (name, op) in [("amdgcn.sudot4", V_DOT4_I32_IU8), ("amdgcn.sudot8", V_DOT8_I32_IU4)] {
        let layout = &[IsSigned(0), Source(0), IsSigned(1), Source(1), Source(2), Clamp];
        table.add_all(name, Operation::Intrinsic(Intrinsic::MixedDot(op)), 1, layout);
    }
    others(table);
    rearrangements(table);
}

fn others(table: &mut Table) {
    use Intrinsic::*;
    let mut add =
        |names, intrinsic, results, layout| table.add_all(names, Operation::Intrinsic(intrinsic), results, layout);
    add("G_CONSTANT G_FCONSTANT G_FRAME_INDEX G_GLOBAL_VALUE", Constant, 1, &[Source(0)]);
    add("G_FREEZE G_CONSTANT_FOLD_BARRIER", Freeze, 1, &[Source(0)]);
    add("G_ICMP", IntCompare, 1, &[Predicate, Source(0), Source(1)]);
    add("G_FCMP", FloatCompare, 1, &[Predicate, Source(0), Source(1)]);
    add("G_ADDRSPACE_CAST", AddressSpaceCast, 1, &[Source(0)]);
    add("amdgcn.addrspacecast.nonnull", NonNullAddressSpaceCast, 1, &[Source(0)]);
    add("G_AMDGPU_WAVE_ADDRESS", WaveAddress, 1, &[Source(0)]);
    add("G_AMDGPU_MAD_U64_U32", WideMultiplyAdd(Unsigned), 2, &[Source(0), Source(1), Source(2)]);
    add("G_AMDGPU_MAD_I64_I32", WideMultiplyAdd(Signed), 2, &[Source(0), Source(1), Source(2)]);
    add("amdgcn.mul.u24", Multiply24(Unsigned), 1, &[Source(0), Source(1)]);
    add("amdgcn.mul.i24", Multiply24(Signed), 1, &[Source(0), Source(1)]);
    add("amdgcn.div.scale", DivisionScale, 2, &[Source(0), Source(1), Control]);
    add("amdgcn.is.shared", IsShared, 1, &[Source(0)]);
    add("amdgcn.is.private", IsPrivate, 1, &[Source(0)]);
    add("amdgcn.make.buffer.rsrc", MakeBufferResource, 1, &[Source(0), Source(1), Source(2), Source(3)]);
    add("amdgcn.wavefrontsize", WaveSize, 1, &[]);
    add("amdgcn.groupstaticsize GET_GROUPSTATICSIZE", StaticLdsSize, 1, &[]);
}

fn rearrangements(table: &mut Table) {
    use Rearrange::*;
    for name in ["G_BITCAST", "G_MERGE_VALUES", "G_CONCAT_VECTORS", "G_BUILD_VECTOR", "G_BUILD_VECTOR_TRUNC"] {
        table.add(name, Operation::Rearrange(Join)).gives(1);
    }
    table.add("G_UNMERGE_VALUES", Operation::Rearrange(Unmerge)).laid_out(Layouts::Sources(1));
    let mut add = |name, how, layout| table.add_all(name, Operation::Rearrange(how), 1, layout);
    add("G_EXTRACT", Extract, &[Source(0), Offset]);
    add("G_INSERT", Insert, &[Source(0), Source(1), Offset]);
    add("G_EXTRACT_VECTOR_ELT", ExtractElement, &[Source(0), Index]);
    add("G_INSERT_VECTOR_ELT", InsertElement, &[Source(0), Source(1), Index]);
    add("G_SHUFFLE_VECTOR", Shuffle, &[Source(0), Source(1), Control]);
}
