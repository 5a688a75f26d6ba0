//! Instructions whose result depends on other lanes, or on EXEC.

use crate::machine::{Machine, has};

/// Has gaps in every row, and leaves out lanes 0, 1, 31 and 63.
const SOME: u64 = 0x7f3c_a5ff_6e01_f7dc;
const OLD: u128 = 7;

/// Lane n has 100 + n in `$vgpr1` and 1000 n in `$vgpr2`.
fn machine(exec: u64) -> Machine {
    let machine = Machine::new("gfx90a").exec(exec).set("vgpr0", OLD);
    machine.lanes("vgpr1", |lane| 100 + lane).lanes("vgpr2", |lane| 1000 * lane)
}

/// The lane that a DPP control reads.
fn dpp_source(control: u128, lane: u128) -> Option<u128> {
    let (row, column, count) = (lane / 16 * 16, lane % 16, control % 16);
    match control {
        0..=0xff => Some(lane / 4 * 4 + (control >> (lane % 4 * 2)) % 4),
        0x101..=0x10f => (column + count < 16).then_some(lane + count),
        0x111..=0x11f => column.checked_sub(count).map(|column| row + column),
        0x121..=0x12f => Some(row + (column + 16 - count) % 16),
        0x130 => (lane < 63).then_some(lane + 1),
        0x134 => Some((lane + 1) % 64),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + 63) % 64),
        0x140 => Some(row + 15 - column),
        0x141 => Some(lane / 8 * 8 + 7 - lane % 8),
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        _ => Some(row + count),
    }
}

#[test]
fn dpp_moves_by_every_control_under_masks_and_bound_control() {
    let rows = (1..16).flat_map(|count| [0x100, 0x110, 0x120, 0x150].map(|kind| kind + count));
    for control in rows.chain([0, 0x1b, 0xb1, 0xe4, 0xff, 0x130, 0x134, 0x138, 0x13c, 0x140, 0x141, 0x142, 0x143]) {
        // Row broadcasts are defined only in the rows that have a source.
        let usable_rows = [(0x142, 14), (0x143, 12)].iter().find(|(it, _)| *it == control).map_or(15, |found| found.1);
        for (exec, rows, banks, bound) in
            [(u64::MAX, 15, 15, 0), (u64::MAX, 15, 15, 1), (SOME, 15, 15, 0), (SOME, 11, 6, -1), (u64::MAX, 5, 9, 0)]
        {
            let rows = rows & usable_rows;
            let code = format!("$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, {control}, {rows}, {banks}, {bound}");
            machine(exec).expect(&code, "$vgpr0", |lane| {
                let enabled = has(exec, lane) && has(rows, lane / 16) && has(banks, lane / 4 % 4);
                match dpp_source(control, lane).filter(|&source| has(exec, source)) {
                    Some(source) if enabled => 100 + source,
                    None if enabled && bound != 0 => 0,
                    _ => OLD,
                }
            });
        }
    }
}

#[test]
fn the_low_lanes_of_a_row_broadcast_are_undefined() {
    let code = "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 323, 15, 15, 0";
    machine(u64::MAX).expect(code, "$vgpr0", |lane| (lane >= 32).then_some(131));
}

#[test]
fn a_lane_without_a_source_computes_with_zero_or_takes_old() {
    let code = |bound| format!("%0:vgpr_32 = V_ADD_U32_dpp $vgpr0, $vgpr1, $vgpr2, 273, 15, 15, {bound}");
    let sum = |lane: u128, edge| if lane.is_multiple_of(16) { edge } else { 99 + 1001 * lane };
    machine(u64::MAX).expect(&code(0), "%0", |lane| sum(lane, OLD));
    machine(u64::MAX).expect(&code(1), "%0", |lane| sum(lane, 1000 * lane));
}

#[test]
fn dpp_moves_the_second_source_only_of_reversed_integer_opcodes() {
    let machine = machine(u64::MAX).lanes("vgpr3", |lane| (lane as f32).to_bits().into()).set("vgpr4", 0);
    let swapped = |operation: &str| format!("$vgpr0 = {operation}, 177, 15, 15, 1");
    let wrap = |value: i128| u128::from(value as u32);
    machine.expect(&swapped("V_SUB_U32_dpp $vgpr0, $vgpr2, $vgpr1"), "$vgpr0", |lane| {
        wrap(1000 * (lane ^ 1) as i128 - 100 - lane as i128)
    });
    machine.expect(&swapped("V_SUBREV_U32_dpp $vgpr0, $vgpr1, $vgpr2"), "$vgpr0", |lane| {
        wrap(1000 * (lane ^ 1) as i128 - 100 - lane as i128)
    });
    machine.expect(&swapped("V_LSHRREV_B32_dpp $vgpr0, $vgpr1, $vgpr2"), "$vgpr0", |lane| {
        (1000 * (lane ^ 1)) >> ((100 + lane) % 32)
    });
    machine.expect(&swapped("V_SUBREV_F32_dpp $vgpr0, 1, $vgpr3, 0, $vgpr4"), "$vgpr0", |lane| {
        u128::from(((lane ^ 1) as f32).to_bits())
    });
}

#[test]
fn dpp_moves_both_halves_of_64_bits() {
    let pair = |lane: u128| (1000 * lane) << 32 | (100 + lane);
    let machine = machine(u64::MAX).lanes("vgpr2_vgpr3", pair).set("vgpr0_vgpr1", 5 << 32 | 6);
    let code = "$vgpr0_vgpr1 = V_MOV_B64_DPP_PSEUDO $vgpr0_vgpr1, $vgpr2_vgpr3, 312, 15, 15, 0";
    machine.expect(code, "$vgpr0_vgpr1", |lane| lane.checked_sub(1).map_or(5 << 32 | 6, pair));
    let machine = machine.lanes("vgpr2_vgpr3", |lane| (lane as f64 + 0.5).to_bits().into());
    let code = "$vgpr0_vgpr1 = V_CEIL_F64_dpp $vgpr0_vgpr1, 0, $vgpr2_vgpr3, 338, 15, 15, 0";
    machine.expect(code, "$vgpr0_vgpr1", |lane| u128::from(((lane / 16 * 16 + 3) as f64).to_bits()));
}

#[test]
fn masks_have_zeros_for_inactive_lanes() {
    let machine = machine(SOME).set("vcc", u64::MAX.into());
    let low = u128::from(SOME & 0xf_ffff);
    machine.expect("V_CMP_GT_U32_e32 120, $vgpr1", "$vcc", |_| low);
    machine.expect("$vgpr0 = V_SUBREV_CO_U32_e32 120, $vgpr1", "$vcc", |_| low);
    machine.expect("V_CMPX_GT_U32_e32 120, $vgpr1\n$sgpr0_sgpr1 = S_MOV_B64 $exec", "$sgpr0_sgpr1", |_| low);
    machine.expect("$vgpr0 = V_ADD_CO_U32_dpp $vgpr0, $vgpr1, $vgpr2, 228, 1, 15, 0", "$vcc", |_| None);
}

#[test]
fn each_lane_reads_its_own_bit_of_a_mask() {
    let machine = machine(u64::MAX).set("vcc", SOME.into());
    machine.expect("$vgpr0 = V_ADDC_U32_e32 0, $vgpr1", "$vgpr0", |lane| 100 + lane + u128::from(has(SOME, lane)));
    let count = "$vgpr0 = V_MBCNT_LO_U32_B32_e64 $vcc_lo, 5\n$vgpr0 = V_MBCNT_HI_U32_B32_e64 $vcc_hi, $vgpr0";
    machine.expect(count, "$vgpr0", |lane| 5 + (0..lane).filter(|&below| has(SOME, below)).count() as u128);
}

#[test]
fn single_lanes_are_read_and_written_whatever_exec_is() {
    let machine = machine(SOME).set("sgpr1", 64 + 31);
    machine.expect("$sgpr0 = V_READFIRSTLANE_B32 $vgpr1", "$sgpr0", |_| 102);
    machine.expect("$exec = S_MOV_B64 0\n$sgpr0 = V_READFIRSTLANE_B32 $vgpr1\n$exec = S_MOV_B64 -1", "$sgpr0", |_| 100);
    machine.expect("$sgpr0 = V_READLANE_B32 $vgpr1, $sgpr1", "$sgpr0", |_| 131);
    machine.expect("$vgpr0 = V_WRITELANE_B32 9, $sgpr1, $vgpr0", "$vgpr0", |lane| if lane == 31 { 9 } else { OLD });
    machine.expect("$vgpr0 = V_WRITELANE_B32 9, 31, $vgpr0", "$vgpr0", |lane| if lane == 31 { 9 } else { OLD });
}

#[test]
fn permutes_pull_and_push_between_active_lanes() {
    let machine = machine(SOME).lanes("vgpr2", |lane| 4 * lane + 256 + 3);
    let moved = |lane, source| match (has(SOME, lane), has(SOME, source)) {
        (true, true) => 100 + source,
        (true, false) => 0,
        (false, _) => OLD,
    };
    machine.expect("$vgpr0 = DS_BPERMUTE_B32 $vgpr2, $vgpr1, 20", "$vgpr0", |lane| moved(lane, (lane + 5) % 64));
    machine.expect("$vgpr0 = DS_PERMUTE_B32 $vgpr2, $vgpr1, 20", "$vgpr0", |lane| moved(lane, (lane + 59) % 64));
    // Quads reversed, and then in each half of the wave: and 0x1e, or 0x04, xor 0x10.
    machine.expect("$vgpr0 = DS_SWIZZLE_B32 $vgpr1, 32795, 0", "$vgpr0", |lane| moved(lane, lane ^ 3));
    machine.expect("$vgpr0 = DS_SWIZZLE_B32 $vgpr1, 16542, 0", "$vgpr0", |lane| moved(lane, (lane & 62 | 4) ^ 16));
}

#[test]
fn whole_wave_mode_computes_in_inactive_lanes() {
    let code = "%mask:sreg_64 = IMPLICIT_DEF
        %filled:vgpr_32 = V_SET_INACTIVE_B32 0, $vgpr1, 0, 50, %mask
        %raised:vgpr_32 = V_ADD_U32_e32 1, %filled
        %mirrored:vgpr_32 = V_MOV_B32_dpp %raised, %raised, 320, 15, 15, 1
        %result:vgpr_32 = STRICT_WWM %mirrored
        $vgpr0 = COPY %result";
    machine(SOME).expect(code, "$vgpr0", |lane| match (has(SOME, lane), has(SOME, lane ^ 15)) {
        (true, true) => 101 + (lane ^ 15),
        (true, false) => 51,
        (false, _) => OLD,
    });
    let marked = "$sgpr0_sgpr1 = ENTER_STRICT_WWM -1
        $vgpr0 = V_SET_INACTIVE_B32 0, $vgpr1, 0, 50, $sgpr0_sgpr1
        $exec = EXIT_STRICT_WWM $sgpr0_sgpr1";
    machine(SOME).expect(marked, "$vgpr0", |lane| if has(SOME, lane) { 100 + lane } else { 50 });
}
