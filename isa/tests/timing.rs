//! Waits and hazards, with counts from AMD's manuals.

use wavecheck_isa::mir::{Function, Module};
use wavecheck_isa::timing::{Entry, LapseKind, hazards, missing_waits};

fn function(lines: &[&str]) -> Function {
    let body: String = lines.iter().map(|line| format!("    {line}\n")).collect();
    let (mut module, errors) = Module::read_leniently(&format!("---\nname: f\nbody: |\n  bb.0:\n{body}...\n"));
    assert!(errors.is_empty(), "{errors:?}");
    module.functions.remove(0)
}

/// The positions of the instructions that come too early.
fn unwaited(cpu: &str, lines: &[&str]) -> Vec<usize> {
    let lapses = missing_waits(&function(lines), cpu.parse().unwrap(), Entry::Launched, true);
    lapses.iter().map(|lapse| lapse.at).collect()
}

fn shortfalls(cpu: &str, lines: &[&str]) -> Vec<LapseKind> {
    hazards(&function(lines), cpu.parse().unwrap()).iter().map(|lapse| lapse.kind).collect()
}

const FIRST_LOAD: &str = "$vgpr4 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec";
const SECOND_LOAD: &str = "$vgpr5 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4, 0, implicit $exec";
const STORE: &str = "GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr2, 0, 0, implicit $exec";
const USE_FIRST: &str = "$vgpr6 = V_NOT_B32_e32 $vgpr4, implicit $exec";
const USE_SECOND: &str = "$vgpr7 = V_NOT_B32_e32 $vgpr5, implicit $exec";

#[test]
fn a_wait_for_one_covers_all_loads_but_the_last() {
    for (cpu, wait) in [("gfx900", "S_WAITCNT 3953"), ("gfx1100", "S_WAITCNT 2039"), ("gfx1200", "S_WAIT_LOADCNT 1")] {
        assert_eq!(unwaited(cpu, &[FIRST_LOAD, SECOND_LOAD, wait, USE_FIRST, USE_SECOND]), [4], "{cpu}");
    }
}

#[test]
fn a_store_has_its_own_counter_from_gfx10() {
    assert_eq!(unwaited("gfx900", &[FIRST_LOAD, STORE, "S_WAITCNT 3953", USE_FIRST]), [0; 0]);
    assert_eq!(unwaited("gfx1030", &[FIRST_LOAD, STORE, "S_WAITCNT 16241", USE_FIRST]), [3]);
}

#[test]
fn scalar_loads_complete_in_any_order() {
    let loads = ["$sgpr8 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0", "$sgpr9 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 4, 0"];
    let with = |wait| unwaited("gfx900", &[loads[0], loads[1], wait, "$sgpr10 = S_MOV_B32 $sgpr8"]);
    assert_eq!((with("S_WAITCNT 49535"), with("S_WAITCNT 49279")), (vec![3], vec![]));
}

#[test]
fn a_load_stays_pending_around_a_loop() {
    assert_eq!(unwaited("gfx900", &["bb.1:", USE_FIRST, FIRST_LOAD, "S_CBRANCH_SCC1 %bb.1, implicit $scc"]), [0]);
}

#[test]
fn a_callable_function_waits_on_entry_and_before_it_returns() {
    let lapses = missing_waits(&function(&[FIRST_LOAD, "SI_RETURN"]), "gfx900".parse().unwrap(), Entry::Called, true);
    let kinds: Vec<_> = lapses.iter().map(|lapse| lapse.kind).collect();
    assert!(matches!(kinds[..], [LapseKind::Entry, LapseKind::Return { .. }]), "{kinds:?}");
}

#[test]
fn a_pad_gives_one_state_more_than_its_operand() {
    let dpp = "$vgpr8 = V_MOV_B32_dpp undef $vgpr8, $vgpr6, 273, 15, 15, 1, implicit $exec";
    assert_eq!(shortfalls("gfx900", &[USE_FIRST, "S_NOP 0", dpp]), [LapseKind::Hazard { needed: 2, found: 1 }]);
    assert_eq!(shortfalls("gfx900", &[USE_FIRST, "S_NOP 1", dpp]), []);
    assert_eq!(shortfalls("gfx1030", &[USE_FIRST, dpp]), []);
}

#[test]
fn a_matrix_result_takes_its_passes() {
    let product = "$agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_16X16X16F16_e64 $vgpr0_vgpr1, $vgpr2_vgpr3, 0, 0, 0, 0";
    for (cpu, needed) in [("gfx90a", 11), ("gfx942", 7), ("gfx950", 8)] {
        let found = shortfalls(cpu, &[product, "$vgpr0 = V_ACCVGPR_READ_B32_e64 $agpr2, implicit $exec"]);
        assert_eq!(found, [LapseKind::Hazard { needed, found: 0 }], "{cpu}");
    }
}
