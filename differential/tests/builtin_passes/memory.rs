//! The corners of the passes that rewrite loads.

use wavecheck::pass::builtin::by_name;
use wavecheck_isa::Target;
use wavecheck_isa::mir::Module;

use crate::{assert_llc_verifies, lines_with, module_of, transformed};

const WIDE_LOAD: &str = "%2:_(s256) = G_AMDGPU_S_BUFFER_LOAD %0, %1, 0 :: (load (s256), align 4)";
const VARYING_DESCRIPTOR: &str = "%0:_(<4 x s32>) = COPY $vgpr0_vgpr1_vgpr2_vgpr3";
const UNIFORM_DESCRIPTOR: &str = "%0:_(<4 x s32>) = COPY $sgpr0_sgpr1_sgpr2_sgpr3";

#[test]
fn legal_and_volatile_extending_loads_stay() {
    let module = module_of(&[
        "%0:_(p1) = COPY $vgpr0_vgpr1",
        "%1:_(s32) = G_SEXTLOAD %0 :: (load (s16), addrspace 1)",
        "%2:_(s32) = G_SEXTLOAD %0 :: (volatile load (s24), addrspace 1)",
    ]);
    assert_eq!(transformed("legalize-sextload", "gfx900", &module), module);
}

#[test]
fn a_uniform_buffer_load_stays_scalar() {
    let module = module_of(&[UNIFORM_DESCRIPTOR, "%1:_(s32) = COPY $sgpr4", WIDE_LOAD]);
    assert_eq!(transformed("split-buffer-load", "gfx900", &module), module);
}

#[test]
fn a_constant_moves_to_the_immediate_only_if_every_piece_fits() {
    for (constant, last_piece) in [(4076, "%3, %6, 4092,"), (4080, "%1, %6, 16,"), (-4, "%1, %6, 16,")] {
        let constant = format!("%4:_(s32) = G_CONSTANT i32 {constant}");
        let lines = [UNIFORM_DESCRIPTOR, "%3:_(s32) = COPY $vgpr0", &constant, "%1:_(s32) = G_ADD %3, %4", WIDE_LOAD];
        let function = &transformed("split-buffer-load", "gfx900", &module_of(&lines)).functions[0];
        assert!(lines_with(function, "G_AMDGPU_BUFFER_LOAD")[1].contains(last_piece), "{function}");
        assert_eq!(lines_with(function, "%6:"), ["%6:_(s32) = G_CONSTANT i32 0"]);
    }
}

/// A load that needs a waterfall loop, in a loop of its own.
fn looping() -> Module {
    let text = format!(
        "
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr0_vgpr1_vgpr2_vgpr3
    {VARYING_DESCRIPTOR}
    %3:_(s32) = G_CONSTANT i32 0
  bb.1:
    successors: %bb.1
    %1:_(s32) = G_PHI %3, %bb.0, %4, %bb.1
    {WIDE_LOAD}
    %4:_(s32) = G_TRUNC %2
    G_BR %bb.1"
    );
    transformed("split-buffer-load", "gfx900", &text.parse().unwrap())
}

#[test]
fn a_waterfall_loop_leaves_phis_naming_the_right_predecessor() {
    let function = &looping().functions[0];
    assert_eq!(lines_with(function, "G_PHI"), ["%1:_(s32) = G_PHI %3, %bb.0, %4, %bb.4"]);
}

#[test]
#[ignore = "needs llc-22"]
fn llc_verifies_a_waterfall_loop_inside_a_loop() {
    assert_llc_verifies(22, "gfx900", &looping());
}

#[test]
fn a_waterfall_loop_is_refused_while_scc_is_live() {
    let compare = "S_CMP_EQ_U32 $sgpr0, 0, implicit-def $scc";
    let mut module =
        module_of(&[VARYING_DESCRIPTOR, "%1:_(s32) = COPY $vgpr4", compare, WIDE_LOAD, "S_NOP 0, implicit $scc"]);
    let failure = by_name("split-buffer-load").unwrap().run(&mut module.functions[0], Target::GFX900).unwrap_err();
    assert!(failure.to_string().contains("$scc"), "{failure}");
}

#[test]
fn half_formats_take_a_register_each_on_early_gfx8() {
    for (cpu, ty, expected) in [
        ("gfx803", "<3 x s32>", "vreg_96 = TBUFFER_LOAD_FORMAT_D16_XYZ_gfx80_OFFEN"),
        ("gfx810", "<4 x s16>", "vreg_64 = TBUFFER_LOAD_FORMAT_D16_XYZ_OFFEN"),
        ("gfx90a", "<4 x s16>", "vreg_64_align2 = TBUFFER_LOAD_FORMAT_D16_XYZ_OFFEN"),
    ] {
        let load =
            format!("%2:_({ty}) = G_AMDGPU_TBUFFER_LOAD_FORMAT_D16 %0, %1, %1, %1, 4, 10, 9, 0 :: (load (<3 x s16>))");
        let module = module_of(&[UNIFORM_DESCRIPTOR, "%1:_(s32) = COPY $sgpr4", &load]);
        let selected = lines_with(&transformed("select-tbuffer-load", cpu, &module).functions[0], "TBUFFER").concat();
        assert!(selected.contains(expected) && selected.contains(", 4, 10, 1, 1, implicit"), "{selected}");
    }
}
