//! When the DPP combiner folds, and when it must not.

use wavecheck_isa::mir::Module;

use crate::{assert_llc_verifies, lines_with, module_of, transformed};

/// `%3` is a DPP move of `%0` with this `old` and these controls; `%1` is another input.
fn after_move(old: i64, controls: &str, rest: &[&str]) -> Module {
    let old = format!("%2:vgpr_32 = V_MOV_B32_e32 {old}, implicit $exec");
    let mov = format!("%3:vgpr_32 = V_MOV_B32_dpp %2, %0, {controls}, implicit $exec");
    module_of(&[&["%0:vgpr_32 = COPY $vgpr0", "%1:vgpr_32 = COPY $vgpr1", &old, &mov], rest].concat())
}

const ALL_WRITTEN: &str = "273, 15, 15, 1";
const SOME_KEPT: &str = "273, 7, 15, 0";

#[test]
fn it_folds_where_every_lane_is_accounted_for() {
    for (old, controls, user, expected) in [
        (9, ALL_WRITTEN, "V_NOT_B32_e32 %3", "V_NOT_B32_dpp %5, %0, 273, 15, 15, 1"),
        (0, "273, 15, 15, 0", "V_MUL_U32_U24_e32 %1, %3", "V_MUL_U32_U24_dpp %5, %0, %1, 273, 15, 15, 1"),
        (-1, SOME_KEPT, "V_AND_B32_e64 %1, killed %3", "V_AND_B32_dpp %1, %0, %1, 273, 7, 15, 0"),
        (-1, "273, 7, 15, 1", "V_MIN_U32_e32 %3, killed %1", "V_MIN_U32_dpp %1, %0, %1, 273, 7, 15, 1"),
        (9, ALL_WRITTEN, "V_SUBREV_U32_e32 %1, %3", "V_SUB_U32_dpp %5, %0, %1, 273, 15, 15, 1"),
    ] {
        let output =
            transformed("dpp-combine", "gfx900", &after_move(old, controls, &[&format!("%4:vgpr_32 = {user}")]));
        let lines = lines_with(&output.functions[0], "_dpp").concat().replace("undef ", "");
        assert_eq!(lines, format!("%4:vgpr_32 = {expected}"));
    }
}

#[test]
fn it_leaves_what_a_fold_would_change() {
    let add = "%4:vgpr_32 = V_ADD_U32_e32 %3, %1";
    let add_with_carry = "%4:vgpr_32, %5:sreg_64 = V_ADD_CO_U32_e64 %3, %1, 0";
    let cases: [(&str, i64, &str, &[&str]); 18] = [
        ("a 24-bit multiply drops high bits", 1, SOME_KEPT, &["%4:vgpr_32 = V_MUL_U32_U24_e32 %3, %1"]),
        ("a 16-bit sum drops high bits", 0, SOME_KEPT, &["%4:vgpr_32 = V_ADD_U16_e32 %3, %1"]),
        ("a float product flushes", 0x3f80_0000, SOME_KEPT, &["%4:vgpr_32 = V_MUL_F32_e32 %3, %1"]),
        ("old is no identity", 1, SOME_KEPT, &[add]),
        ("SUBREV permutes its second source", 0, ALL_WRITTEN, &["%4:vgpr_32 = V_SUBREV_U32_e32 %3, %1"]),
        ("commuting would need SUBREV", 0, ALL_WRITTEN, &["%4:vgpr_32 = V_SUB_U32_e32 %1, %3"]),
        ("the other source is no VGPR", 0, ALL_WRITTEN, &["%4:vgpr_32 = V_ADD_U32_e32 7, %3"]),
        ("the value is used twice", 0, ALL_WRITTEN, &["%4:vgpr_32 = V_ADD_U32_e32 %3, %3"]),
        ("clamp", 0, ALL_WRITTEN, &["%4:vgpr_32 = V_ADD_U32_e64 %3, %1, 1"]),
        ("omod", 0, ALL_WRITTEN, &["%4:vgpr_32 = V_ADD_F32_e64 0, %3, 0, %1, 0, 2"]),
        ("row_bcast reaches lanes without a source", 0, "322, 15, 15, 1", &[add]),
        ("EXEC changes", 0, ALL_WRITTEN, &["$exec_lo = S_MOV_B32 1", add]),
        ("another block", 0, ALL_WRITTEN, &["bb.1:", add]),
        ("the source is written again", 0, ALL_WRITTEN, &["%0 = COPY %1", add]),
        ("the carry has no place", 0, ALL_WRITTEN, &[add_with_carry, "S_NOP 0, implicit %5"]),
        ("VCC is in use", 0, ALL_WRITTEN, &[add_with_carry, "S_NOP 0, implicit $vcc_hi"]),
        (
            "unwritten lanes have no carry",
            0,
            SOME_KEPT,
            &["%4:vgpr_32 = V_ADD_CO_U32_e32 %3, %1, implicit-def $vcc", "S_NOP 0, implicit $vcc"],
        ),
        ("unwritten lanes miss the carry", 0, SOME_KEPT, &["%4:vgpr_32 = V_ADDC_U32_e32 %3, %1, implicit $vcc"]),
    ];
    for (reason, old, controls, rest) in cases {
        let module = after_move(old, controls, rest);
        assert_eq!(transformed("dpp-combine", "gfx900", &module), module, "{reason}");
    }
}

#[test]
#[ignore = "needs llc-15, llc-19 and llc-22"]
fn llc_verifies_each_shape_of_combined_instruction() {
    let users = [
        "%4:vgpr_32 = V_MOV_B32_e64 %3, implicit $exec",
        "%5:vgpr_32 = V_CVT_F32_U32_e64 %3, 0, 0, implicit $mode, implicit $exec",
        "%6:vgpr_32 = V_CVT_I32_F32_e64 1, %3, 0, 0, implicit $mode, implicit $exec",
        "%7:vgpr_32 = V_FLOOR_F32_e32 %3, implicit $mode, implicit $exec",
        "%8:vgpr_32 = V_MUL_I32_I24_e64 %3, %1, 0, implicit $exec",
        "%9:vgpr_32 = V_MUL_HI_U32_U24_e64 %3, %1, implicit $exec",
        "%10:vgpr_32 = V_SUB_U16_e64 %3, %1, 0, implicit $exec",
        "%11:vgpr_32 = V_MAX_I16_e64 %1, %3, implicit $exec",
        "%12:vgpr_32 = V_SUB_F16_e32 %1, %3, implicit $mode, implicit $exec",
        "%13:vgpr_32, dead %14:sreg_64 = V_SUB_CO_U32_e64 %3, %1, 0, implicit $exec",
    ];
    let input = after_move(0, ALL_WRITTEN, &users);
    let output = transformed("dpp-combine", "gfx900", &input);
    assert_eq!(lines_with(&output.functions[0], "_dpp undef").len(), users.len());
    for version in [15, 19, 22] {
        assert_llc_verifies(version, "gfx900", &input);
        assert_llc_verifies(version, "gfx900", &output);
    }
}
