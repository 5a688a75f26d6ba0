//! Operations whose results are not modelled. A row stands for all the opcodes or intrinsics that start alike.

use std::sync::LazyLock;

use super::descriptor::Descriptor;
use super::operation::{Operation, Unknown};
use super::table::Table;

/// The first prefix that fits counts.
const FAMILIES: [(Unknown, &str); 9] = [
    (
        Unknown::PureWithM0,
        "amdgcn.interp.p1 amdgcn.interp.p2 amdgcn.interp.mov amdgcn.lds.param.load amdgcn.lds.direct.load",
    ),
    (
        Unknown::PureWithWaits(1),
        "V_INTERP_P10_ V_INTERP_P2_F32_inreg V_INTERP_P2_F16_F32 V_INTERP_P2_RTZ_ LDS_PARAM_LOAD LDS_DIRECT_LOAD",
    ),
    (Unknown::PureWithWaits(2), "DS_PARAM_LOAD DS_DIRECT_LOAD"),
    (Unknown::EffectWithM0, "amdgcn.ds.gws."),
    (Unknown::EffectAtM0, "amdgcn.ds.ordered."),
    (
        Unknown::Pure,
        "IMAGE_BVH amdgcn.image.bvh G_AMDGPU_INTRIN_BVH G_AMDGPU_BVH_ V_INTERP_ amdgcn.interp. V_CVT_SCALEF32_
        amdgcn.cvt.scalef32. V_PRNG_B32 amdgcn.prng. V_MFMA_SCALE_ V_MFMA_F32_16X16X128_F8F6F4
        V_MFMA_F32_32X32X64_F8F6F4 amdgcn.mfma.scale.",
    ),
    (Unknown::Image, "IMAGE_ amdgcn.image. G_AMDGPU_INTRIN_IMAGE_"),
    (Unknown::Assembly, "INLINEASM"),
    (
        Unknown::Effect,
        "DS_GWS_ DS_ORDERED_COUNT DS_ADD_GS_REG_RTN amdgcn.ds.add.gs.reg.rtn
        DS_SUB_GS_REG_RTN amdgcn.ds.sub.gs.reg.rtn DS_BVH_STACK amdgcn.ds.bvh.stack S_MEMTIME amdgcn.s.memtime
        S_MEMREALTIME amdgcn.s.memrealtime G_READCYCLECOUNTER G_READSTEADYCOUNTER GET_SHADERCYCLESHILO S_SENDMSG_RTN_
        amdgcn.s.sendmsg.rtn S_GET_WAVEID_IN_WORKGROUP amdgcn.s.get.waveid.in.workgroup S_SETHALT amdgcn.s.sethalt",
    ),
];

/// The row of the family that a name belongs to.
pub(super) fn family(name: &str) -> Option<&'static Descriptor> {
    static ROWS: LazyLock<Vec<Descriptor>> = LazyLock::new(|| {
        let mut table = Table::default();
        FAMILIES.into_iter().for_each(|(kind, prefixes)| table.add_unnamed(prefixes, Operation::Unknown(kind)));
        table.0
    });
    ROWS.iter().find(|row| name.starts_with(&*row.name))
}
