//! Branches, PHIs, and the instructions that change EXEC.

use wavecheck_sim::Fault;

use crate::machine::{Machine, has, mode_field};

const SOME: u64 = 0x7f3c_a5ff_6e01_f7dc;

fn machine(exec: u64) -> Machine {
    Machine::new("gfx900").exec(exec).set("vgpr0", 7).lanes("vgpr1", |lane| lane)
}

#[test]
fn saveexec_gives_the_old_mask_and_combines_it_with_the_source() {
    let source = 0x00ff_00ff_0f0f_3333_u64;
    for (operation, exec) in [
        ("AND", source & SOME),
        ("OR", source | SOME),
        ("XOR", source ^ SOME),
        ("ANDN2", source & !SOME),
        ("ORN2", source | !SOME),
        ("ANDN1", !source & SOME),
        ("ORN1", !source | SOME),
        ("NAND", !(source & SOME)),
        ("NOR", !(source | SOME)),
        ("XNOR", !(source ^ SOME)),
    ] {
        let code = format!("$sgpr0_sgpr1 = S_{operation}_SAVEEXEC_B64 $vcc\n$vcc = S_MOV_B64 $exec");
        let machine = machine(SOME).set("vcc", source.into());
        machine.expect(&code, "$sgpr0_sgpr1", |_| u128::from(SOME));
        machine.expect(&code, "$vcc", |_| u128::from(exec));
        machine.expect(&code, "$scc", |_| 1);
    }
}

#[test]
fn conditional_branches_test_their_register() {
    for (setup, taken, not_taken) in [
        ("S_CMP_EQ_U32 $sgpr1, 0", "SCC1", "SCC0"),
        ("S_CMP_EQ_U32 $sgpr1, 1", "SCC0", "SCC1"),
        ("V_CMP_EQ_U32_e32 62, $vgpr1", "VCCNZ", "VCCZ"),
        ("V_CMP_EQ_U32_e32 63, $vgpr1", "VCCZ", "VCCNZ"),
        ("$exec_lo = S_MOV_B32 0", "EXECNZ", "EXECZ"),
        ("$exec = S_MOV_B64 0", "EXECZ", "EXECNZ"),
    ] {
        for (condition, expected) in [(taken, 1), (not_taken, 2)] {
            let code = format!(
                "$sgpr0 = S_MOV_B32 1\n{setup}\nS_CBRANCH_{condition} %bb.2
                bb.1:\n$sgpr0 = S_MOV_B32 2
                bb.2:\n$exec = S_MOV_B64 -1"
            );
            machine(SOME).expect(&code, "$sgpr0", |_| expected);
        }
    }
}

#[test]
fn phis_of_one_block_are_assigned_together() {
    let code = "%one:sreg_32 = S_MOV_B32 1
        %two:sreg_32 = S_MOV_B32 2
        bb.1:
        %a:sreg_32 = PHI %one, %bb.0, %b, %bb.1
        %b:sreg_32 = PHI %two, %bb.0, %a, %bb.1
        %round:sreg_32 = PHI %one, %bb.0, %next, %bb.1
        %next:sreg_32 = S_ADD_I32 %round, 1
        S_CMP_LT_U32 %round, 4
        S_CBRANCH_SCC1 %bb.1
        bb.2:
        $sgpr0 = S_PACK_LL_B32_B16 %a, %b";
    machine(u64::MAX).expect(code, "$sgpr0", |_| 0x1_0002);
}

#[test]
fn each_lane_takes_its_own_side_of_an_if() {
    let code = "%low:sreg_64 = V_CMP_LT_U32_e64 $vgpr1, $sgpr0
        %none:vgpr_32 = IMPLICIT_DEF
        %others:sreg_64 = SI_IF %low, %bb.2
        S_BRANCH %bb.1
        bb.1:
        %then:vgpr_32 = V_ADD_U32_e32 100, $vgpr1
        bb.2:
        %half:vgpr_32 = PHI %none, %bb.0, %then, %bb.1
        %saved:sreg_64 = SI_ELSE %others, %bb.4
        S_BRANCH %bb.3
        bb.3:
        %else:vgpr_32 = V_ADD_U32_e32 200, $vgpr1
        bb.4:
        %both:vgpr_32 = PHI %half, %bb.2, %else, %bb.3
        SI_END_CF %saved
        $vgpr0 = COPY %both";
    // The bounds 0 and 64 skip one side altogether.
    for bound in [0, 20, 64] {
        machine(SOME).set("sgpr0", bound).expect(code, "$vgpr0", |lane| match (has(SOME, lane), lane < bound) {
            (true, true) => 100 + lane,
            (true, false) => 200 + lane,
            (false, _) => 7,
        });
    }
}

#[test]
fn a_lane_keeps_what_it_had_when_it_left_a_loop() {
    let selected = "%none:sreg_64 = S_MOV_B64 0
        %zero:vgpr_32 = V_MOV_B32_e32 0
        bb.1:
        %left:sreg_64 = PHI %none, %bb.0, %leaving, %bb.1
        %total:vgpr_32 = PHI %zero, %bb.0, %next, %bb.1
        %next:vgpr_32 = V_ADD_U32_e32 5, %total
        %done:sreg_64 = V_CMP_GT_U32_e64 %next, $vgpr1
        %leaving:sreg_64 = SI_IF_BREAK %done, %left
        SI_LOOP %leaving, %bb.1
        S_BRANCH %bb.2
        bb.2:
        SI_END_CF %leaving
        $vgpr0 = COPY %next";
    let generic = "%none:_(s64) = G_CONSTANT i64 0
        %zero:_(s32) = G_CONSTANT i32 0
        %five:_(s32) = G_CONSTANT i32 5
        %limit:_(s32) = COPY $vgpr1
        bb.1:
        %left:_(s64) = G_PHI %none, %bb.0, %leaving, %bb.1
        %total:_(s32) = G_PHI %zero, %bb.0, %next, %bb.1
        %next:_(s32) = G_ADD %total, %five
        %done:_(s1) = G_ICMP intpred(ugt), %next, %limit
        %leaving:_(s64) = G_INTRINSIC intrinsic(@llvm.amdgcn.if.break), %done, %left
        %all:_(s1) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.loop), %leaving
        G_BRCOND %all, %bb.2
        G_BR %bb.1
        bb.2:
        G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), %leaving
        $vgpr0 = COPY %next";
    for code in [selected, generic] {
        machine(SOME).expect(code, "$vgpr0", |lane| if has(SOME, lane) { lane / 5 * 5 + 5 } else { 7 });
    }
}

#[test]
fn an_undefined_vgpr_keeps_its_inactive_lanes() {
    machine(SOME).expect("$vgpr0 = IMPLICIT_DEF", "$vgpr0", |lane| (!has(SOME, lane)).then_some(7));
    let partly = "undef %pair.sub0:vreg_64 = V_MOV_B32_e32 3";
    machine(u64::MAX).expect(partly, "%pair.sub0", |_| 3);
    machine(u64::MAX).expect(partly, "%pair.sub1", |_| None);
}

#[test]
fn control_may_not_depend_on_an_undefined_value() {
    let branch = "$sgpr0 = IMPLICIT_DEF\nS_CMP_EQ_U32 $sgpr0, 0\nS_CBRANCH_SCC1 %bb.2\nbb.1:\nS_NOP 0\nbb.2:";
    assert_eq!(machine(SOME).fault(branch), Some(Fault::UndefinedBranch));
    let exec = "$vcc = IMPLICIT_DEF\n$exec = S_AND_B64 $exec, $vcc\n$vgpr0 = V_MOV_B32_e32 0";
    assert_eq!(machine(SOME).fault(exec), Some(Fault::UndefinedExec));
}

#[test]
fn a_run_stops_at_the_step_limit() {
    let code = "bb.0:\nbb.1:\n$sgpr0 = S_SUB_I32 $sgpr0, 1\nS_CMP_LG_U32 $sgpr0, 0\nS_CBRANCH_SCC1 %bb.1\nbb.2:";
    let mut machine = machine(SOME);
    machine.options.max_steps = 1000;
    assert_eq!(machine.clone().set("sgpr0", 300).fault(code), None);
    assert_eq!(machine.set("sgpr0", 400).fault(code), Some(Fault::StepLimit));
}

#[test]
fn m0_indexes_the_register_file() {
    let machine = machine(u64::MAX).set("vgpr2_vgpr3", 30 << 32 | 20).set("sgpr4_sgpr5", 50 << 32 | 40);
    let vector = "$m0 = S_MOV_B32 2\n$vgpr0 = V_MOVRELS_B32_e32 $vgpr1, implicit $m0, implicit $vgpr1_vgpr2_vgpr3";
    machine.expect(vector, "$vgpr0", |_| 30);
    let scalar = "$m0 = S_MOV_B32 1\n$sgpr0 = S_MOVRELS_B32 $sgpr4, implicit $m0, implicit $sgpr4_sgpr5";
    machine.expect(scalar, "$sgpr0", |_| 50);
}

#[test]
fn setreg_changes_the_denormal_mode() {
    let machine = machine(u64::MAX).set("vgpr0", 1);
    for (denormals, doubled) in [(3, 2), (0, 0)] {
        let set = format!("S_SETREG_IMM32_B32 {denormals}, {}", mode_field(4, 2));
        machine.expect(&format!("{set}\n$vgpr2 = V_ADD_F32_e32 $vgpr0, $vgpr0"), "$vgpr2", |_| doubled);
        machine.expect(&format!("{set}\n$sgpr0 = S_GETREG_B32 {}", mode_field(4, 4)), "$sgpr0", |_| 12 | denormals);
    }
    let skip_vectors = format!("S_SETREG_IMM32_B32 1, {}", mode_field(28, 1));
    assert_eq!(machine.fault(&skip_vectors), Some(Fault::UnsupportedMode));
}
