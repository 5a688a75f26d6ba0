//! MODE's rounding and FP16_OVFL.

use crate::machine::{Machine, mode_field};

const ONE: u128 = 0x3f80_0000;
const SIGN: u128 = 1 << 31;

#[test]
fn each_direction_rounds_a_sum_its_own_way() {
    let tiny = 0x3000_0000;
    // To nearest, up, down and toward zero.
    for (direction, [positive, negative]) in [[0, 0], [1, 0], [0, 1], [0, 0]].into_iter().enumerate() {
        for (sign, step) in [(0, positive), (SIGN, negative)] {
            let machine = Machine::new("gfx1030").set("vgpr0", ONE | sign).set("vgpr1", tiny | sign);
            let code = format!("S_ROUND_MODE {direction}\n$vgpr2 = V_ADD_F32_e32 $vgpr0, $vgpr1");
            machine.expect(&code, "$vgpr2", |_| (ONE | sign) + step);
        }
    }
}

#[test]
fn halves_have_a_rounding_field_of_their_own() {
    let machine = Machine::new("gfx900").set("vgpr0", ONE + 1);
    for (offset, half) in [(0, 0x3c00), (2, 0x3c01)] {
        let code = format!("S_SETREG_IMM32_B32 1, {}\n$vgpr1 = V_CVT_F16_F32_e32 $vgpr0", mode_field(offset, 2));
        machine.expect(&code, "$vgpr1", |_| half);
    }
}

#[test]
fn fp16_ovfl_limits_an_overflow_and_keeps_an_infinity() {
    let machine = Machine::new("gfx900").lanes("vgpr0", |lane| [0x7000, 0xf000, 0x7c00][lane as usize % 3]);
    let code = format!("S_SETREG_IMM32_B32 1, {}\n$vgpr1 = V_MUL_F16_e32 28672, $vgpr0", mode_field(23, 1));
    machine.expect(&code, "$vgpr1", |lane| [0x7bff, 0xfbff, 0x7c00][lane as usize % 3]);
}
