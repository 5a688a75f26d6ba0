//! Operations that profiles draw more often. Each stands for its kin too, which differ in type or condition.

use wavecheck_isa::opcode::GenericFloat::{self, *};
use wavecheck_isa::opcode::GenericInt::{self, *};
use wavecheck_isa::opcode::ScalarOp::{self, *};
use wavecheck_isa::opcode::VectorFloat::{self, *};
use wavecheck_isa::opcode::VectorInt::{self, *};
use wavecheck_isa::opcode::{GenericOp, Operation, VectorCompare, VectorOp};

const fn int(op: VectorInt) -> Operation {
    Operation::Vector(VectorOp::Int(op))
}

const fn float(op: VectorFloat) -> Operation {
    Operation::Vector(VectorOp::Float(op))
}

const fn scalar(op: ScalarOp) -> Operation {
    Operation::Scalar(op)
}

const fn generic_int(op: GenericInt) -> Operation {
    Operation::Generic(GenericOp::Int(op))
}

const fn generic_float(op: GenericFloat) -> Operation {
    Operation::Generic(GenericOp::Float(op))
}

pub(super) const EVERYDAY: &[Operation] = &[
    int(V_ADD_U32),
    int(V_SUB_U32),
    int(V_ADDC_U32),
    int(V_SUBB_U32),
    int(V_AND_B32),
    int(V_OR_B32),
    int(V_XOR_B32),
    int(V_NOT_B32),
    int(V_MUL_LO_U32),
    int(V_MUL_HI_U32),
    int(V_MIN_U32),
    int(V_MAX_U32),
    int(V_LSHLREV_B32),
    int(V_LSHRREV_B32),
    int(V_ASHRREV_I32),
    int(V_LSHL_B32),
    int(V_LSHR_B32),
    int(V_ASHR_I32),
    int(V_CNDMASK_B32),
    int(V_MOV_B32),
    float(V_MUL_F32),
    float(V_MAC_F32),
    float(V_MAD_F32),
    float(V_FMA_F32),
    scalar(S_ADD_U32),
    scalar(S_SUB_U32),
    scalar(S_ADDC_U32),
    scalar(S_SUBB_U32),
    scalar(S_AND_B32),
    scalar(S_OR_B32),
    scalar(S_XOR_B32),
    scalar(S_NOT_B32),
    scalar(S_MUL_I32),
    scalar(S_MIN_U32),
    scalar(S_MAX_U32),
    scalar(S_LSHL_B32),
    scalar(S_LSHR_B32),
    scalar(S_ASHR_I32),
    scalar(S_MOV_B32),
    scalar(S_CMP_EQ_U32),
];

pub(super) const MASK_LOGIC: &[Operation] = &[
    scalar(S_MOV_B64),
    scalar(S_NOT_B64),
    scalar(S_AND_B64),
    scalar(S_OR_B64),
    scalar(S_XOR_B64),
    scalar(S_ANDN2_B64),
    scalar(S_ORN2_B64),
    scalar(S_CSELECT_B64),
    scalar(S_CMP_EQ_U32),
    Operation::Vector(VectorOp::Compare(VectorCompare::V_CMP_EQ_U32)),
];

pub(super) const EVERYDAY_GENERIC: &[Operation] = &[
    generic_int(G_ADD),
    generic_int(G_SUB),
    generic_int(G_MUL),
    generic_int(G_AND),
    generic_int(G_OR),
    generic_int(G_XOR),
    generic_int(G_SHL),
    generic_int(G_LSHR),
    generic_int(G_ASHR),
    generic_int(G_UMIN),
    generic_int(G_SMIN),
    generic_int(G_UMAX),
    generic_int(G_SMAX),
    generic_float(G_FADD),
    generic_float(G_FSUB),
    generic_float(G_FMUL),
    generic_float(G_FNEG),
    generic_float(G_FABS),
    generic_float(G_FMA),
    generic_float(G_FMAD),
    generic_float(G_FMINNUM),
    generic_float(G_FMAXNUM),
    generic_float(G_FMINNUM_IEEE),
    generic_float(G_FMAXNUM_IEEE),
    generic_float(G_FMINIMUM),
    generic_float(G_FMAXIMUM),
];

pub(super) const MULTIPLY_ADDS_AND_TESTS: &[Operation] = &[
    float(V_MAC_F32),
    float(V_MAD_F32),
    float(V_FMA_F32),
    float(V_FMAC_F32),
    scalar(S_AND_B32),
    scalar(S_CMP_EQ_U32),
    scalar(S_CSELECT_B32),
];

pub(super) const SINE: &[Operation] = &[generic_float(G_FSIN)];
