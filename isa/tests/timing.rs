//! Waits and hazards, with counts from AMD's manuals.

use wavecheck_isa::mir::{Function, Module};
use wavecheck_isa::timing::{
    Entry, Erratum, Model, Shortfall, Traffic, hazards, lost_orderings, missing_waits, unmet_orderings,
};

fn function(lines: &[&str]) -> Function {
    let body: String = lines.iter().map(|line| format!("    {line}\n")).collect();
    let (mut module, errors) = Module::read_leniently(&format!("---\nname: f\nbody: |\n  bb.0:\n{body}...\n"));
    assert!(errors.is_empty(), "{errors:?}");
    module.functions.remove(0)
}

fn model(cpu: &str, entry: Entry) -> Model {
    Model::new(cpu.parse().unwrap(), entry, "")
}

/// The positions of the instructions that come too early.
fn unwaited(cpu: &str, lines: &[&str]) -> Vec<usize> {
    let lapses = missing_waits(&function(lines), model(cpu, Entry::Launched));
    lapses.iter().map(|lapse| lapse.at).collect()
}

fn shortfalls(cpu: &str, lines: &[&str]) -> Vec<Shortfall> {
    hazards(&function(lines), cpu.parse().unwrap()).iter().map(|lapse| lapse.shortfall).collect()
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
    let lapses = missing_waits(&function(&[FIRST_LOAD, "SI_RETURN"]), model("gfx900", Entry::Called));
    let kinds: Vec<_> = lapses.iter().map(|lapse| lapse.shortfall).collect();
    assert!(matches!(kinds[..], [Shortfall::Entry, Shortfall::Return { .. }]), "{kinds:?}");
}

#[test]
fn a_pad_gives_one_state_more_than_its_operand() {
    let dpp = "$vgpr8 = V_MOV_B32_dpp undef $vgpr8, $vgpr6, 273, 15, 15, 1, implicit $exec";
    assert_eq!(shortfalls("gfx900", &[USE_FIRST, "S_NOP 0", dpp]), [Shortfall::Hazard { needed: 2, found: 1 }]);
    assert_eq!(shortfalls("gfx900", &[USE_FIRST, "S_NOP 1", dpp]), []);
    assert_eq!(shortfalls("gfx1030", &[USE_FIRST, dpp]), []);
}

#[test]
fn a_matrix_result_takes_its_passes() {
    let product = "$agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_16X16X16F16_e64 $vgpr0_vgpr1, $vgpr2_vgpr3, 0, 0, 0, 0";
    for (cpu, needed) in [("gfx90a", 11), ("gfx942", 7), ("gfx950", 8)] {
        let found = shortfalls(cpu, &[product, "$vgpr0 = V_ACCVGPR_READ_B32_e64 $agpr2, implicit $exec"]);
        assert_eq!(found, [Shortfall::Hazard { needed, found: 0 }], "{cpu}");
    }
}

#[test]
fn an_export_reads_its_sources_late() {
    let export = "EXP 0, $vgpr6, $vgpr6, $vgpr6, $vgpr6, 0, 0, 15, implicit $exec";
    assert_eq!(unwaited("gfx900", &[export, USE_FIRST]), [1]);
    assert_eq!(unwaited("gfx900", &[export, "S_WAITCNT 3855", USE_FIRST]), [0; 0]);
}

#[test]
fn a_store_with_a_scalar_offset_keeps_its_data_for_a_state_from_gfx940() {
    let store =
        "BUFFER_STORE_DWORDX3_OFFSET $vgpr6_vgpr7_vgpr8, $sgpr8_sgpr9_sgpr10_sgpr11, $sgpr1, 0, 0, 0, implicit $exec";
    assert_eq!(shortfalls("gfx90a", &[store, USE_FIRST]), []);
    assert_eq!(shortfalls("gfx950", &[store, USE_FIRST]), [Shortfall::Hazard { needed: 1, found: 0 }]);
}

#[test]
fn an_erratum_needs_its_remedy_on_the_processors_that_have_it() {
    let root = "$vgpr4 = V_SQRT_F32_e32 $vgpr1, implicit $mode, implicit $exec";
    let load = "$vgpr9 = GLOBAL_LOAD_DWORD_SADDR $sgpr2_sgpr3, $vgpr0, 0, 0, implicit $exec";
    for (erratum, [affected, sound], [first, remedy, then]) in [
        (Erratum::TranscendentalResult, ["gfx1100", "gfx1151"], [root, "S_WAITCNT_DEPCTR 4095", USE_FIRST]),
        (
            Erratum::VectorMemorySource,
            ["gfx1010", "gfx1030"],
            [load, "V_NOP_e32 implicit $exec", "$sgpr3 = S_MOV_B32 0"],
        ),
    ] {
        assert_eq!(shortfalls(affected, &[first, "S_NOP 7", then]), [Shortfall::Erratum(erratum)]);
        assert_eq!(shortfalls(affected, &[first, remedy, then]), []);
        assert_eq!(shortfalls(sound, &[first, then]), []);
    }
}

const DATA: &str = "GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr2, 0, 0, implicit $exec :: (store (s32), addrspace 1)";

fn flag(policy: u32) -> String {
    let operand = r#"(store syncscope("agent") release (s32), addrspace 1)"#;
    format!("GLOBAL_STORE_DWORD $vgpr4_vgpr5, $vgpr2, 0, {policy}, implicit $exec :: {operand}")
}

#[test]
fn a_release_to_the_agent_writes_back_waits_and_passes_the_caches_on_gfx942() {
    let unmet = |lowered: &[&str]| {
        let versions = [&function(&[DATA, &flag(0)]), &function(lowered)];
        unmet_orderings(versions, model("gfx942", Entry::Launched), &[]).first().map(|lapse| lapse.shortfall)
    };
    let (write_back, wait) = ("BUFFER_WBL2 16, implicit $exec", "S_WAITCNT_soft 112");
    assert_eq!(unmet(&[DATA, write_back, wait, &flag(16)]), None);
    assert_eq!(unmet(&[DATA, write_back, wait, &flag(1)]), Some(Shortfall::CachedAtomic));
    assert_eq!(unmet(&[DATA, wait, &flag(16)]), Some(Shortfall::NoWriteBack));
    let early = unmet(&[DATA, wait, write_back, &flag(16)]);
    assert!(matches!(early, Some(Shortfall::Unordered { traffic: Traffic::WriteBack, .. })), "{early:?}");
}

#[test]
fn an_acquiring_fence_empties_both_caches_on_gfx11() {
    let unmet = |controls: &[&str]| {
        let versions = [&function(&["ATOMIC_FENCE 4, 1", USE_FIRST]), &function(&[controls, &[USE_FIRST]].concat())];
        unmet_orderings(versions, model("gfx1100", Entry::Launched), &[]).first().map(|lapse| lapse.shortfall)
    };
    assert_eq!(unmet(&["BUFFER_GL1_INV implicit $exec", "BUFFER_GL0_INV implicit $exec"]), None);
    assert_eq!(unmet(&["BUFFER_GL0_INV implicit $exec"]), Some(Shortfall::NoInvalidation));
}

#[test]
fn a_wait_before_a_barrier_may_go_only_if_nothing_is_pending() {
    let lost = |before: &[&str], after: &[&str]| {
        lost_orderings([&function(before), &function(after)], model("gfx1030", Entry::Launched)).len()
    };
    let wait = "S_WAITCNT_VSCNT_soft undef $sgpr_null, 0";
    assert_eq!(lost(&[DATA, wait, "S_BARRIER"], &[DATA, "S_BARRIER"]), 1);
    assert_eq!(lost(&[wait, "S_BARRIER"], &["S_BARRIER"]), 0);
}
