//! `run` and `ops`.

use serde_json::json;

use crate::desk::{Desk, function};

/// Adds `$sgpr0` to each lane of `$vgpr0`.
fn adder() -> Desk {
    let code = "$vgpr0 = V_ADD_U32_e32 $sgpr0, $vgpr0, implicit $exec
                $sgpr1 = IMPLICIT_DEF
                SI_RETURN implicit $vgpr0, implicit $sgpr0, implicit $sgpr1";
    let state = json!({ "exec": "0xffff", "registers": { "$sgpr0": 256, "$vgpr0": (0..64).collect::<Vec<_>>() } });
    Desk::with(&[("a.mir", &function("add", code)), ("state.json", &state.to_string())])
}

#[test]
fn json_holds_the_final_state() {
    let state = adder().run("run a.mir --mcpu gfx900 --input state.json --json").json();
    let sums: Vec<_> = (256..272).chain(16..64).collect();
    assert_eq!(state["registers"], json!({ "$vgpr0": sums, "$sgpr0": 256, "$sgpr1": null }));
    assert_eq!(state["instructions"], 3);
}

#[test]
fn a_final_state_can_be_the_next_input() {
    let desk = adder();
    std::fs::write(desk.path("next.json"), desk.run("run a.mir --mcpu gfx900 --input state.json --json").stdout)
        .unwrap();
    assert_eq!(desk.run("run a.mir --mcpu gfx900 --input next.json --json").json()["registers"]["$vgpr0"][1], 513);
}

#[test]
fn a_trace_shows_exec_each_instruction_and_its_results() {
    let expected = "\
000000000000ffff  $vgpr0 = V_ADD_U32_e32 $sgpr0, $vgpr0, implicit $exec
    $vgpr0 =
       0: 00000100 00000101 00000102 00000103 00000104 00000105 00000106 00000107
";
    let desk = adder();
    let text = desk.run("run a.mir --mcpu gfx900 --input state.json --trace").stdout;
    assert!(text.starts_with(expected) && text.ends_with("$sgpr1 = ????????\n3 instructions\n"), "{text}");
    let outcome = desk.run("run a.mir --mcpu gfx900 --input state.json --trace --json");
    assert!(outcome.stderr.starts_with(expected) && outcome.json().is_object(), "{}", outcome.stderr);
}

#[test]
fn a_kernel_writes_its_buffer() {
    let ir = "--- |\n  define amdgpu_kernel void @fill(ptr addrspace(1) %out) {\n    ret void\n  }\n...\n";
    let code = "%arguments:_(p4) = G_INTRINSIC intrinsic(@llvm.amdgcn.kernarg.segment.ptr)
                %out:_(p1) = G_LOAD %arguments(p4) :: (load (p1), addrspace 4)
                %value:_(s16) = G_CONSTANT i16 258
                G_STORE %value(s16), %out(p1) :: (store (s16), addrspace 1)
                S_ENDPGM 0";
    let state = r#"{"args": [{"offset": 0, "buffer": "out"}], "buffers": {"out": "cdcdcdcd"}}"#;
    let desk = Desk::with(&[("a.mir", &(ir.to_owned() + &function("fill", code))), ("state.json", state)]);
    assert_eq!(desk.run("run a.mir --mcpu gfx900 --input state.json --json").json()["buffers"]["out"], "0201cdcd");
}

#[test]
fn an_endless_loop_stops_at_the_limit() {
    let desk = Desk::with(&[("a.mir", &function("spin", "S_BRANCH %bb.0"))]);
    desk.run("run a.mir --max-steps 100").assert_says(3, "@spin runs out of steps");
}

#[test]
fn a_bad_state_or_an_unclear_function_is_wrong_usage() {
    let two = ["f", "g"].map(|name| function(name, "S_ENDPGM 0")).concat();
    let desk = Desk::with(&[("a.mir", &two), ("state.json", r#"{"registers": {"$vgpr0": [1]}}"#)]);
    desk.run("run a.mir").assert_says(2, "--function: f, g");
    desk.run("run a.mir --function f --input state.json").assert_says(2, "state.json: registers.$vgpr0: has 1 values");
}

#[test]
fn ops_lists_what_a_processor_has() {
    let desk = Desk::with(&[]);
    let has_packed_add = |cpu| {
        let opcodes = desk.run(&format!("ops --json --mcpu {cpu}")).rows(&["opcode", "family"]);
        opcodes.contains(&"V_PK_ADD_U16 vector".to_owned())
    };
    assert_eq!(["fiji", "gfx900"].map(has_packed_add), [false, true]);
    desk.run("ops --mcpu mi300x").assert_says(2, "did you mean gfx942?");
}

#[test]
fn junk_in_a_buffer_is_counted() {
    let code = "$sgpr0_sgpr1 = S_LOAD_DWORDX2_IMM $sgpr4_sgpr5, 0, 0
                $vgpr0 = V_MOV_B32_e32 4, implicit $exec
                $vgpr1 = IMPLICIT_DEF
                GLOBAL_STORE_DWORD_SADDR $vgpr0, $vgpr1, $sgpr0_sgpr1, 0, 0, implicit $exec
                S_ENDPGM 0";
    let ir = "--- |\n  define amdgpu_kernel void @f(ptr addrspace(1) %out) { ret void }\n...\n";
    let info = "machineFunctionInfo:\n  argumentInfo:\n    kernargSegmentPtr: { reg: '$sgpr4_sgpr5' }\nbody:";
    let state = json!({ "args": [{ "offset": 0, "buffer": "out" }], "buffers": { "out": "00".repeat(12) } });
    let file = ir.to_owned() + &function("f", code).replace("body:", info);
    let desk = Desk::with(&[("a.mir", &file), ("state.json", &state.to_string())]);
    assert_eq!(desk.run("run a.mir --mcpu gfx900 --input state.json --json").json()["undefined_dwords"], 1);
}
