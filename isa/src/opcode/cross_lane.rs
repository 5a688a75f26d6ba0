//! Opcodes and intrinsics that see other lanes, or inactive ones.

use super::operation::CrossLane::*;
use super::operation::{Operation, Reduction};
use super::properties::Properties;
use super::rows::Sign::{Signed, Unsigned};
use super::table::Table;
use crate::field::Field::{
    self, Address, BankMask, BoundControl, Condition, Control, Data, DppControl, Gds, Inactive, Lane, Mask, Modifiers,
    Offset, Old, Predicate, RowMask, Source, Unused,
};

const REDUCTIONS: [(&str, Reduction); 8] = [
    ("amdgcn.wave.reduce.umin WAVE_REDUCE_UMIN_PSEUDO_U32", Reduction::Min(Unsigned)),
    ("amdgcn.wave.reduce.umax WAVE_REDUCE_UMAX_PSEUDO_U32", Reduction::Max(Unsigned)),
    ("amdgcn.wave.reduce.min WAVE_REDUCE_MIN_PSEUDO_I32", Reduction::Min(Signed)),
    ("amdgcn.wave.reduce.max WAVE_REDUCE_MAX_PSEUDO_I32", Reduction::Max(Signed)),
    ("amdgcn.wave.reduce.add WAVE_REDUCE_ADD_PSEUDO_I32", Reduction::Add),
    ("amdgcn.wave.reduce.and WAVE_REDUCE_AND_PSEUDO_B32", Reduction::And),
    ("amdgcn.wave.reduce.or WAVE_REDUCE_OR_PSEUDO_B32", Reduction::Or),
    ("amdgcn.wave.reduce.xor WAVE_REDUCE_XOR_PSEUDO_B32", Reduction::Xor),
];

pub(super) fn add(table: &mut Table) {
    let mut add = |names, op, layout| table.add_all(names, Operation::CrossLane(op), 1, layout);
    add("V_READFIRSTLANE_B32 amdgcn.readfirstlane G_AMDGPU_READANYLANE", ReadFirstLane, &[Source(0)]);
    add("V_READLANE_B32 SI_RESTORE_S32_FROM_VGPR amdgcn.readlane", ReadLane, &[Source(0), Lane]);
    add("V_WRITELANE_B32 SI_SPILL_S32_TO_VGPR amdgcn.writelane", WriteLane, &[Source(0), Lane, Old]);
    add("V_SET_INACTIVE_B64 amdgcn.set.inactive", SetInactive, &[Source(0), Inactive]);
    add("amdgcn.ballot", Ballot, &[Condition]);
    add("amdgcn.inverse.ballot S_INVERSE_BALLOT_U64", InverseBallot, &[Mask]);
    add("G_AMDGPU_COPY_SCC_VCC", Any, &[Condition]);
    add("G_AMDGPU_COPY_VCC_SCC", Broadcast, &[Source(0)]);
    add("amdgcn.wqm.vote", QuadVote, &[Condition]);
    add("amdgcn.icmp amdgcn.fcmp", Compare, &[Source(0), Source(1), Predicate]);
    for (names, reduction) in REDUCTIONS {
        add(names, Reduce(reduction), &[Source(0), Unused]);
    }
    table
        .add("V_SET_INACTIVE_B32", Operation::CrossLane(SetInactive))
        .takes(1, &[Modifiers(0), Source(0), Modifiers(1), Inactive, Mask])
        .or(&[Source(0), Inactive]);
    table.add("WWM_COPY", Operation::CrossLane(WholeWaveCopy)).takes(1, &[Source(0)]).with(Properties::WIDENS);
    shuffles(table);
}

fn shuffles(table: &mut Table) {
    const UPDATE_DPP: &[Field] = &[Old, Source(0), DppControl, RowMask, BankMask, BoundControl];
    let rows: [(_, _, &[Field]); 9] = [
        ("V_MOV_B64_DPP_PSEUDO", DppMove, UPDATE_DPP),
        ("amdgcn.update.dpp", DppMove, UPDATE_DPP),
        ("amdgcn.mov.dpp", DppMove, &[Source(0), DppControl, RowMask, BankMask, BoundControl]),
        ("DS_SWIZZLE_B32", Swizzle, &[Source(0), Control, Gds]),
        ("amdgcn.ds.swizzle", Swizzle, &[Source(0), Control]),
        ("DS_BPERMUTE_B32", Gather, &[Address, Data, Offset]),
        ("amdgcn.ds.bpermute", Gather, &[Address, Data]),
        ("DS_PERMUTE_B32", Scatter, &[Address, Data, Offset]),
        ("amdgcn.ds.permute", Scatter, &[Address, Data]),
    ];
    for (name, op, layout) in rows {
        table.add(name, Operation::CrossLane(op)).takes(1, layout).with(Properties::SHUFFLE);
    }
}
