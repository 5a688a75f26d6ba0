//! Kills and traps.

use wavecheck_sim::Fault;

use crate::machine::Machine;

const SOME: u64 = 0x7f3c_a5ff_6e01_f7dc;
const LOW_LANES: u64 = 0xffff_ffff;
const KEEP_EXEC: &str = "$sgpr0_sgpr1 = S_MOV_B64 $exec";

fn shader(convention: &str) -> Machine {
    Machine::new("gfx900").ir(&format!("declare {convention} void @test()")).exec(SOME)
}

fn reaches_its_end(machine: &Machine, code: &str) -> bool {
    let ran = machine.try_run(code, &["$exec"]).unwrap();
    assert_eq!(ran.fault, None, "{code}");
    !ran.observed.is_empty()
}

#[test]
fn a_kill_turns_off_the_lanes_whose_condition_equals_its_operand() {
    let machine = shader("amdgpu_ps").set("vcc", LOW_LANES.into());
    for (kills_if, left) in [(0, SOME & LOW_LANES), (-1, SOME & !LOW_LANES)] {
        let kill = format!("SI_KILL_I1_PSEUDO $vcc, {kills_if}");
        machine.expect(&format!("{kill}\n{KEEP_EXEC}"), "$sgpr0_sgpr1", |_| u128::from(left));
        let revived = format!("{kill}\n$exec = S_MOV_B64 -1\n$sgpr0_sgpr1 = SI_LIVE_MASK");
        machine.expect(&revived, "$sgpr0_sgpr1", |_| u128::from(left));
    }
}

#[test]
fn a_float_kill_keeps_the_lanes_in_which_its_condition_holds() {
    // Lanes 0 to 3 are less than zero, equal, greater and unordered.
    let value = |lane: u128| [-1.0, 0.0, 1.0, f32::NAN][lane as usize % 4].to_bits().into();
    let machine = |exec| shader("amdgpu_ps").exec(exec).lanes("vgpr0", value);
    let code = |condition: u32| format!("SI_KILL_F32_COND_IMM_PSEUDO $vgpr0, 0, {condition}\n{KEEP_EXEC}");
    for (condition, left) in
        [(1, 0b0010), (2, 0b0100), (5, 0b0011), (6, 0b0101), (7, 0b0111), (8, 0b1000), (12, 0b1001)]
    {
        machine(0b1111).expect(&code(condition), "$sgpr0_sgpr1", |_| left);
    }
    for (condition, left) in [(17, 0b010), (20, 0b001), (22, 0b101)] {
        machine(0b111).expect(&code(condition), "$sgpr0_sgpr1", |_| left);
        assert_eq!(machine(0b1111).fault(&code(condition)), Some(Fault::UndefinedExec));
    }
}

#[test]
fn a_shader_ends_with_its_last_live_lane_and_not_its_last_active_one() {
    let machine = shader("amdgpu_ps");
    assert!(!reaches_its_end(&machine, "SI_KILL_I1_PSEUDO 0, 0"));
    assert!(reaches_its_end(&machine, "$exec_hi = S_MOV_B32 0\nSI_KILL_I1_PSEUDO 0, 0"));
}

#[test]
fn early_termination_spares_a_geometry_shader() {
    for (convention, scc, goes_on) in [("amdgpu_ps", 0, false), ("amdgpu_ps", 1, true), ("amdgpu_gs", 0, true)] {
        let code = format!("S_CMP_EQ_U32 1, {scc}\nSI_EARLY_TERMINATE_SCC0");
        assert_eq!(reaches_its_end(&shader(convention), &code), goes_on, "{convention}, SCC = {scc}");
    }
}

#[test]
fn only_a_debugger_s_trap_returns() {
    for (trap, returns) in [("G_TRAP", false), ("S_TRAP 2", false), ("G_DEBUGTRAP", true), ("S_TRAP 3", true)] {
        assert_eq!(reaches_its_end(&Machine::new("gfx900"), trap), returns, "{trap}");
    }
}
