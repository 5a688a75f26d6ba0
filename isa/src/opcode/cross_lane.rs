//! Opcodes and intrinsics that see other lanes, or inactive ones.

use super::operation::CrossLane::*;
use super::operation::{Operation, Reduction, Row};
use super::properties::Properties;
use super::rows::Sign::{Signed, Unsigned};
use super::table::Table;
use crate::field::Field::{
    self, Address, BankMask, BoundControl, Condition, Control, Data, DppControl, FetchInactive, Gds, HighSelectors,
    Inactive, Lane, Mask, Modifiers, Offset, Old, Predicate, RowMask, Selectors, Source, Unused,
};
use crate::target::Features as F;

const REDUCTIONS: [(&str, Reduction); 9] = [
    ("amdgcn.wave.reduce.umin WAVE_REDUCE_UMIN_PSEUDO_U32 WAVE_REDUCE_UMIN_PSEUDO_U64", Reduction::Min(Unsigned)),
    ("amdgcn.wave.reduce.umax WAVE_REDUCE_UMAX_PSEUDO_U32 WAVE_REDUCE_UMAX_PSEUDO_U64", Reduction::Max(Unsigned)),
    ("amdgcn.wave.reduce.min WAVE_REDUCE_MIN_PSEUDO_I32 WAVE_REDUCE_MIN_PSEUDO_I64", Reduction::Min(Signed)),
    ("amdgcn.wave.reduce.max WAVE_REDUCE_MAX_PSEUDO_I32 WAVE_REDUCE_MAX_PSEUDO_I64", Reduction::Max(Signed)),
    ("amdgcn.wave.reduce.add WAVE_REDUCE_ADD_PSEUDO_I32 WAVE_REDUCE_ADD_PSEUDO_U64", Reduction::Add),
    ("amdgcn.wave.reduce.sub WAVE_REDUCE_SUB_PSEUDO_I32 WAVE_REDUCE_SUB_PSEUDO_U64", Reduction::Subtract),
    ("amdgcn.wave.reduce.and WAVE_REDUCE_AND_PSEUDO_B32 WAVE_REDUCE_AND_PSEUDO_B64", Reduction::And),
    ("amdgcn.wave.reduce.or WAVE_REDUCE_OR_PSEUDO_B32 WAVE_REDUCE_OR_PSEUDO_B64", Reduction::Or),
    ("amdgcn.wave.reduce.xor WAVE_REDUCE_XOR_PSEUDO_B32 WAVE_REDUCE_XOR_PSEUDO_B64", Reduction::Xor),
];

pub(super) fn add(table: &mut Table) {
    let mut add = |names, op, layout| table.add_all(names, Operation::CrossLane(op), 1, layout);
    add("V_READFIRSTLANE_B32 amdgcn.readfirstlane G_AMDGPU_READANYLANE", ReadFirstLane, &[Source(0)]);
    add("V_READLANE_B32 SI_RESTORE_S32_FROM_VGPR amdgcn.readlane", ReadLane, &[Source(0), Lane]);
    add("V_WRITELANE_B32 SI_SPILL_S32_TO_VGPR amdgcn.writelane", WriteLane, &[Source(0), Lane, Old]);
    add("V_SET_INACTIVE_B64 amdgcn.set.inactive", SetInactive, &[Source(0), Inactive]);
    add("amdgcn.ballot", Ballot, &[Condition]);
    add("amdgcn.inverse.ballot S_INVERSE_BALLOT_U32 S_INVERSE_BALLOT_U64", InverseBallot, &[Mask]);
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
    later_shuffles(table);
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

/// The modifiers of a real permutation hold `fi` and `bound_ctrl`.
fn later_shuffles(table: &mut Table) {
    let mut add = |name: &str, op, results, layout, requires| {
        table.add(name, Operation::CrossLane(op)).takes(results, layout).with(Properties::SHUFFLE).needs(requires);
    };
    const DPP: &[Field] = &[Old, Source(0), DppControl, RowMask, BankMask, BoundControl, FetchInactive];
    for generation in ["gfx10", "gfx11", "gfx12"] {
        add(&format!("V_MOV_B32_dpp_{generation}"), DppMove, 1, DPP, F::PERMLANE);
        add(
            &format!("V_MOV_B32_dpp8_{generation}"),
            Dpp8Move,
            1,
            &[Old, Source(0), Selectors, FetchInactive],
            F::PERMLANE,
        );
    }
    add("amdgcn.mov.dpp8", Dpp8Move, 1, &[Source(0), Selectors], F::PERMLANE);

    const BY_SCALARS: &[Field] =
        &[Modifiers(0), Source(0), Modifiers(1), Selectors, Unused, HighSelectors, Old, Unused];
    add("V_PERMLANE16_B32_e64", Permute(Row::Own), 1, BY_SCALARS, F::PERMLANE);
    add("V_PERMLANEX16_B32_e64", Permute(Row::Other), 1, BY_SCALARS, F::PERMLANE);
    const GENERIC: &[Field] = &[Old, Source(0), Selectors, HighSelectors, FetchInactive, BoundControl];
    add("amdgcn.permlane16", Permute(Row::Own), 1, GENERIC, F::PERMLANE);
    add("amdgcn.permlanex16", Permute(Row::Other), 1, GENERIC, F::PERMLANE);

    const BY_LANE: &[Field] = &[Modifiers(0), Source(0), Modifiers(1), Selectors, Old, Unused];
    add("V_PERMLANE16_VAR_B32_e64", PermuteByLane(Row::Own), 1, BY_LANE, F::GFX12_OPCODES);
    add("V_PERMLANEX16_VAR_B32_e64", PermuteByLane(Row::Other), 1, BY_LANE, F::GFX12_OPCODES);
    const GENERIC_BY_LANE: &[Field] = &[Old, Source(0), Selectors, FetchInactive, BoundControl];
    add("amdgcn.permlane16.var", PermuteByLane(Row::Own), 1, GENERIC_BY_LANE, F::GFX12_OPCODES);
    add("amdgcn.permlanex16.var", PermuteByLane(Row::Other), 1, GENERIC_BY_LANE, F::GFX12_OPCODES);

    add("V_PERMLANE64_B32", SwapHalves, 1, &[Source(0)], F::GFX11_OPCODES);
    add("amdgcn.permlane64", SwapHalves, 1, &[Source(0)], F::GFX11_OPCODES);
    add("DS_BPERMUTE_FI_B32", GatherAny, 1, &[Address, Data, Offset], F::GFX12_OPCODES);
    add("amdgcn.ds.bpermute.fi.b32", GatherAny, 1, &[Address, Data], F::GFX12_OPCODES);

    const TRADE: &[Field] = &[Source(0), Source(1), FetchInactive, BoundControl];
    add("V_PERMLANE16_SWAP_B32_e32", TradeGroups(16), 2, &TRADE[..2], F::GFX950_OPCODES);
    add("V_PERMLANE32_SWAP_B32_e32", TradeGroups(32), 2, &TRADE[..2], F::GFX950_OPCODES);
    add("V_PERMLANE16_SWAP_B32_e64", TradeGroups(16), 2, TRADE, F::GFX950_OPCODES);
    add("V_PERMLANE32_SWAP_B32_e64", TradeGroups(32), 2, TRADE, F::GFX950_OPCODES);
    add("amdgcn.permlane16.swap", TradeGroups(16), 2, TRADE, F::GFX950_OPCODES);
    add("amdgcn.permlane32.swap", TradeGroups(32), 2, TRADE, F::GFX950_OPCODES);
}
