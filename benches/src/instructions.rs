//! Single instructions, so that a slow one cannot hide in the average of a loop.

use crate::loops::Loop;

/// The vector instructions that compilers use most, written as [`Loop`] says. A scalar result is followed by a label, or
/// the next repeat would make it dead.
const COMMON: &[&str] = &[
    "v3 = V_MOV_B32_e32 v1",
    "v3 = V_AND_B32_e32 255, v1",
    "v3 = V_ADD_U32_e32 $sgpr2, v1",
    "v3 = V_LSHLREV_B32_e32 2, v1",
    "v3 = V_ADD3_U32_e64 v0, v1, v2",
    "v3 = V_LSHL_ADD_U32_e64 v0, 2, v1",
    "v3 = V_XAD_U32_e64 v0, v1, v2",
    "v3 = V_BFE_U32_e64 v0, 3, 17",
    "v3 = V_BFE_I32_e64 v0, 3, 17",
    "v3 = V_BFI_B32_e64 v0, v1, v2",
    "v3 = V_ALIGNBIT_B32_e64 v0, v1, v2",
    "v3 = V_PERM_B32_e64 v0, v1, 84148480",
    "v3 = V_MED3_I32_e64 v0, v1, v2",
    "v3 = V_FFBH_U32_e32 v1",
    "v3 = V_MBCNT_LO_U32_B32_e64 -1, v1",
    "v3 = V_MUL_LO_U32_e64 v0, v1",
    "v3 = V_MUL_HI_U32_e64 v0, v1",
    "v3 = V_MAD_U32_U24_e64 v0, v1, v2, 0",
    "v3 = V_ADD_U16_e32 v0, v1",
    "v3 = V_PK_ADD_U16 8, v0, 8, v1, 0, 0, 0, 0, 0",
    "v2_vgpr3 = V_LSHLREV_B64_e64 2, v0_vgpr1",
    "v2_vgpr3, dead $sgpr6_sgpr7 = V_MAD_U64_U32_e64 v0, v1, v12_vgpr13, 0",
    "v3 = V_ADD_CO_U32_e32 v0, v1, implicit-def $vcc\nbb.{next}:",
    "v3 = V_ADDC_U32_e32 v0, v1, implicit-def $vcc, implicit $vcc\nbb.{next}:",
    "V_CMP_EQ_U32_e32 v0, v1, implicit-def $vcc\nbb.{next}:",
    "V_CMP_GE_U64_e32 v0_vgpr1, v2_vgpr3, implicit-def $vcc\nbb.{next}:",
    "V_CMP_LT_F32_e32 v4, v5, implicit-def $vcc\nbb.{next}:",
    "V_CMP_LT_F64_e32 v10_vgpr11, v12_vgpr13, implicit-def $vcc\nbb.{next}:",
    "v3 = V_CNDMASK_B32_e32 v0, v1, implicit $vcc",
    "$vcc_lo = V_READFIRSTLANE_B32 v1\nbb.{next}:",
    "$vcc_lo = V_READLANE_B32 v1, 5\nbb.{next}:",
    "v3 = V_WRITELANE_B32 $sgpr2, 5, v3",
    "v3 = V_ADD_F32_e32 v4, v5",
    "v3 = V_FMA_F32_e64 1, v4, 0, v5, 2, v6, 0, 0",
    "v3 = V_MAD_F32_e64 0, v4, 0, v5, 0, v6, 0, 0",
    "v3 = V_MAX_F32_e32 v4, v5",
    "v3 = V_MUL_F32_e64 0, v4, 0, v5, 1, 0",
    "v3 = V_FLOOR_F32_e32 v4",
    "v3 = V_LDEXP_F32_e64 0, v4, 0, v1, 0, 0",
    "v3 = V_CVT_F32_U32_e32 v1",
    "v3 = V_CVT_U32_F32_e32 v4",
    "v3 = V_CVT_F32_F16_e32 v7",
    "v3 = V_CVT_F16_F32_e32 v4",
    "v3 = V_ADD_F16_e32 v7, v8",
    "v3 = V_FMA_F16_gfx9_e64 0, v7, 0, v8, 0, v9, 0, 0, 0",
    "v3 = V_MAX_F16_e32 v7, v8",
    "v3 = V_PK_MUL_F16 8, v7, 8, v8, 0, 0, 0, 0, 0",
    "v3 = V_PK_FMA_F16 8, v7, 8, v8, 8, v9, 0, 0, 0, 0, 0",
    "v2_vgpr3 = V_ADD_F64_e64 0, v10_vgpr11, 0, v12_vgpr13, 0, 0",
    "v2_vgpr3 = V_FMA_F64_e64 0, v10_vgpr11, 0, v12_vgpr13, 0, v12_vgpr13, 0, 0",
    "v2_vgpr3 = V_MAX_F64_e64 0, v10_vgpr11, 0, v12_vgpr13, 0, 0",
    "v2_vgpr3 = V_CVT_F64_F32_e32 v4",
    "v3 = V_MOV_B32_dpp v3, v1, 177, 15, 15, 0",
    "v3 = V_ADD_U32_dpp v3, v0, v1, 273, 15, 15, 1",
    "v3 = V_ADD_F32_dpp v3, 0, v4, 0, v5, 322, 10, 15, 0",
    "v3 = V_MAX_U32_dpp v3, v0, v1, 320, 15, 15, 0",
    "v3 = V_ADD_U32_sdwa 0, v0, 0, v1, 0, 6, 0, 1, 5",
];

const TRANSCENDENTAL: &[&str] = &[
    "v3 = V_RCP_F32_e32 v4",
    "v3 = V_RSQ_F32_e32 v4",
    "v3 = V_SQRT_F32_e32 v4",
    "v3 = V_EXP_F32_e32 v4",
    "v3 = V_LOG_F32_e32 v4",
    "v3 = V_SIN_F32_e32 v4",
    "v3 = V_COS_F32_e32 v4",
];

const DIVISION: &[&str] = &[
    "v3, $vcc = V_DIV_SCALE_F32_e64 0, v4, 0, v5, 0, v4, 0, 0\nbb.{next}:",
    "v3 = V_DIV_FMAS_F32_e64 0, v4, 0, v5, 0, v6, 0, 0, implicit $vcc",
    "v3 = V_DIV_FIXUP_F32_e64 0, v4, 0, v5, 0, v6, 0, 0",
];

/// A loop for each instruction, named after its opcode, under the name of its group.
pub fn groups() -> [(&'static str, Vec<Loop>); 3] {
    let repeated = |&body: &&'static str| Loop {
        name: body.split(' ').find(|word| word.starts_with("V_")).unwrap_or(body),
        cpu: "gfx900",
        body,
    };
    [("common", COMMON), ("transcendental", TRANSCENDENTAL), ("division", DIVISION)]
        .map(|(group, bodies)| (group, bodies.iter().map(repeated).collect()))
}
