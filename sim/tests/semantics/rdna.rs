//! The lanes, registers and memory of gfx10 and later, and the few such things that gfx942 and gfx950 add.

use crate::machine::{Machine, has};
use crate::memory::{BASE, bytes, counting};

const SOME: u64 = 0x6e01_f7dc;
const OLD: u128 = 7;

/// Lane n has 100 + n in `$vgpr1` and 1000 n in `$vgpr2`.
fn machine(cpu: &str, exec: u64) -> Machine {
    let machine = Machine::new(cpu).exec(exec).set("vgpr0", OLD);
    machine.lanes("vgpr1", |lane| 100 + lane).lanes("vgpr2", |lane| 1000 * lane)
}

#[test]
fn a_wave32_mask_leaves_the_high_half_of_vcc_alone() {
    let machine = machine("gfx1030", SOME).set("vcc", 0x1234_5678 << 32);
    let code = "V_CMP_GT_U32_e32 110, $vgpr1, implicit-def $vcc_lo, implicit $exec";
    machine.expect(code, "$vcc_lo", |_| u128::from(SOME) & 0x3ff);
    machine.expect(code, "$vcc_hi", |_| 0x1234_5678);
    machine.expect("$sgpr0 = V_READLANE_B32 $vgpr1, 37", "$sgpr0", |_| 105);
}

#[test]
fn cmpx_writes_only_exec() {
    let machine = machine("gfx1100", SOME).set("vcc_lo", 9);
    let code = "V_CMPX_GT_U32_nosdst_e32 110, $vgpr1, implicit-def $exec, implicit $exec";
    machine.expect(code, "$exec_lo", |_| u128::from(SOME) & 0x3ff);
    machine.expect(code, "$vcc_lo", |_| 9);
}

#[test]
fn the_null_register_reads_as_zero_and_scc_is_still_written() {
    let code = "$sgpr_null = S_ADD_U32 -1, 5, implicit-def $scc\n$sgpr0 = S_ADDC_U32 $sgpr_null, 2, implicit $scc";
    machine("gfx1100", SOME).expect(code, "$sgpr0", |_| 3);
}

#[test]
fn the_new_dpp_controls_stay_in_their_row() {
    let full = machine("gfx1030", u64::MAX);
    full.expect("$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 341, 15, 15, 0", "$vgpr0", |lane| 100 + lane / 16 * 16 + 5);
    full.expect("$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 361, 15, 15, 0", "$vgpr0", |lane| 100 + (lane ^ 9));
    let refusal = full.try_run("$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 322, 15, 15, 0", &[]).err().unwrap();
    assert!(refusal.contains("row_bcast:15, which gfx1030 does not have"), "{refusal}");
}

#[test]
fn dpp_moves_the_first_source_of_a_long_form() {
    let code = "$vgpr0 = V_ADD3_U32_e64_dpp $vgpr0, $vgpr1, $vgpr2, 3, 273, 15, 15, 0";
    let sum = |lane| if lane % 16 == 0 { OLD } else { 99 + lane + 1000 * lane + 3 };
    machine("gfx1100", u64::MAX).expect(code, "$vgpr0", sum);
}

#[test]
fn dpp8_reads_zero_from_an_inactive_lane_unless_it_fetches_those() {
    for (fetch, reads_inactive) in [(233, false), (234, true)] {
        let code = format!("$vgpr0 = V_MOV_B32_dpp8_gfx11 $vgpr0, $vgpr1, {}, {fetch}", 0o0123_4567);
        machine("gfx1100", SOME).expect(&code, "$vgpr0", |lane| match lane ^ 7 {
            _ if !has(SOME, lane) => OLD,
            source if reads_inactive || has(SOME, source) => 100 + source,
            _ => 0,
        });
    }
}

#[test]
fn a_permlane_picks_by_nibbles_in_its_own_row_or_the_other() {
    let nibbles: u128 = 0x0f1e_2d3c_4b5a_6978;
    let machine = machine("gfx1030", SOME).set("sgpr0_sgpr1", nibbles);
    for (opcode, other_row) in [("V_PERMLANE16_B32_e64", 0), ("V_PERMLANEX16_B32_e64", 16)] {
        for (fetch, bound) in [(0, 0), (0, 4), (4, 0)] {
            let code = format!("$vgpr0 = {opcode} {fetch}, $vgpr1, {bound}, $sgpr0, 0, $sgpr1, $vgpr0, 0");
            machine.expect(&code, "$vgpr0", |lane| match (lane & 16 ^ other_row) + (nibbles >> (lane % 16 * 4)) % 16 {
                _ if !has(SOME, lane) => OLD,
                source if fetch != 0 || has(SOME, source) => 100 + source,
                _ if bound != 0 => 0,
                _ => OLD,
            });
        }
    }
}

#[test]
fn some_moves_cross_the_halves_of_a_wave64_and_some_do_not() {
    let wide = |cpu: &str| machine(&format!("{cpu},+wavefrontsize64"), u64::MAX).set("vgpr3", 4 * 35);
    wide("gfx1100").expect("$vgpr0 = V_PERMLANE64_B32 $vgpr1", "$vgpr0", |lane| 100 + (lane ^ 32));
    let gather = "$vgpr0 = DS_BPERMUTE_B32 $vgpr3, $vgpr1, 0";
    wide("gfx1100").expect(gather, "$vgpr0", |lane| 103 + (lane & 32));
    wide("gfx1201").expect(gather, "$vgpr0", |_| 135);
}

#[test]
fn a_swap_trades_the_odd_groups_of_one_register_for_the_even_groups_of_another() {
    for size in [16, 32] {
        let code = format!("$vgpr1, $vgpr2 = V_PERMLANE{size}_SWAP_B32_e32 $vgpr1, $vgpr2");
        let machine = machine("gfx950", u64::MAX);
        machine.expect(&code, "$vgpr1", |lane| if lane & size == 0 { 100 + lane } else { 1000 * (lane - size) });
        machine.expect(&code, "$vgpr2", |lane| if lane & size == 0 { 100 + lane + size } else { 1000 * lane });
    }
}

#[test]
fn both_halves_of_a_dual_instruction_read_before_either_writes() {
    let code = "$vgpr2, $vgpr1 = V_DUAL_MOV_B32_e32_X_ADD_U32_e32_gfx11 $vgpr1, 5, $vgpr2";
    machine("gfx1100", u64::MAX).expect(code, "$vgpr2", |lane| 100 + lane);
    machine("gfx1100", u64::MAX).expect(code, "$vgpr1", |lane| 1000 * lane + 5);
    let refusal = machine("gfx1100,+wavefrontsize64", u64::MAX).try_run(code, &[]).err().unwrap();
    assert!(refusal.contains("which gfx1100 in wave64 does not have"), "{refusal}");
}

#[test]
fn a_true16_operand_is_the_half_that_its_register_names() {
    let machine = Machine::new("gfx1100").set("vgpr0", 0xaaaa_5555).set("vgpr1", 0x4200_3c00);
    let code = "$vgpr0_hi16 = V_SUB_F16_t16_e32 $vgpr1_hi16, $vgpr1_lo16";
    machine.expect(code, "$vgpr0", |_| 0x4000_5555);
    let load = "$vgpr0_hi16 = GLOBAL_LOAD_SHORT_D16_t16 $vgpr2_vgpr3, 6, 0";
    counting("gfx1100").set("vgpr2_vgpr3", BASE).expect(load, "$vgpr0", |_| bytes(6, 2) << 16 | 0x5555);
}

#[test]
fn the_descriptor_chooses_the_range_check() {
    const A_FORMAT: u128 = 20 << 108;
    let load = "$vgpr0 = BUFFER_LOAD_DWORD_BOTHEN $vgpr2_vgpr3, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0";
    let checks: [fn(u128, u128) -> bool; 4] =
        [|index, offset| index < 6 && offset < 8, |index, _| index < 6, |_, _| true, |_, offset| offset + 4 <= 6];
    for (check, is_in_range) in (0..).zip(checks) {
        let machine = |flags| {
            let machine = counting("gfx1100").set("sgpr0_sgpr1_sgpr2_sgpr3", BASE | 8 << 48 | 6 << 64 | flags);
            machine.lanes("vgpr2", |lane| lane / 4).lanes("vgpr3", |lane| lane % 4 * 4)
        };
        machine(A_FORMAT | check << 124).expect(load, "$vgpr0", |lane| {
            let (index, offset) = (lane / 4, lane % 4 * 4);
            if is_in_range(index, offset) { bytes(8 * index + offset, 4) } else { 0 }
        });
        machine(check << 124).expect(load, "$vgpr0", |_| 0);
    }
}

#[test]
fn a_load_into_lds_gives_each_lane_a_dword_from_m0_on() {
    let machine = counting("gfx942").lanes("vgpr2_vgpr3", |lane| BASE + 16 * lane).set("m0", 512);
    let code = "GLOBAL_LOAD_LDS_USHORT $vgpr2_vgpr3, 8, 0\n$vgpr0 = DS_READ_B32_gfx9 $vgpr1, 520, 0";
    machine.lanes("vgpr1", |lane| 4 * lane).expect(code, "$vgpr0", |lane| bytes(16 * lane + 8, 2));
}

#[test]
fn gfx12_has_the_workgroup_ids_in_ttmp_registers() {
    let mut machine = Machine::new("gfx1201");
    machine.launch.workgroup_id = [70_000, 5, 9];
    machine.expect("$sgpr0 = COPY $ttmp9", "$sgpr0", |_| 70_000);
    machine.expect("$sgpr0 = COPY $ttmp7", "$sgpr0", |_| 9 << 16 | 5);
}

#[test]
fn preloaded_arguments_follow_the_pointers_as_the_segment_has_them() {
    let kernel = "define amdgpu_kernel void @test(i32 inreg %a, i16 inreg %b, i16 inreg %c) { ret void }";
    let pointers = "machineFunctionInfo: { argumentInfo: { kernargSegmentPtr: { reg: '$sgpr0_sgpr1' } } }";
    let mut machine = Machine::new("gfx942").ir(kernel).header(pointers);
    machine.launch.arguments = vec![(0, vec![1, 0, 0, 0, 2, 0, 3, 0])];
    machine.expect("$sgpr8_sgpr9 = COPY $sgpr2_sgpr3", "$sgpr8_sgpr9", |_| 0x3_0002_0000_0001);
}
