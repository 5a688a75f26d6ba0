//! The sequence that AMD's division helpers are made for gives the correctly rounded quotient.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use wavecheck_sim::LANES;

use crate::machine::Machine;

/// Divides `%n` by `%d` with two steps of Newton's method. f32 refines the quotient twice, and f64 the reciprocal.
fn sequence(bits: u32) -> String {
    let (class, one) = if bits == 32 { ("vgpr_32", 1f32.to_bits().into()) } else { ("vreg_64", 1f64.to_bits()) };
    let fma = |to: &str, negate: u32, [a, b, c]: [&str; 3]| {
        format!("{to}:{class} = V_FMA_F{bits}_e64 {negate}, {a}, 0, {b}, 0, {c}, 0, 0\n")
    };
    let product = |to: &str, by: &str| format!("{to}:{class} = V_MUL_F{bits}_e64 0, %top, 0, {by}, 0, 0\n");
    let one = one.to_string();
    let mut code = format!(
        "%bottom:{class}, %unused:sreg_64 = V_DIV_SCALE_F{bits}_e64 0, %d, 0, %d, 0, %n, 0, 0
        %top:{class}, $vcc = V_DIV_SCALE_F{bits}_e64 0, %n, 0, %d, 0, %n, 0, 0
        %r0:{class} = V_RCP_F{bits}_e32 %bottom\n"
    );
    code += &fma("%e0", 1, ["%bottom", "%r0", &one]);
    code += &if bits == 32 {
        fma("%r", 0, ["%e0", "%r0", "%r0"])
            + &product("%q0", "%r")
            + &fma("%e1", 1, ["%bottom", "%q0", "%top"])
            + &fma("%q", 0, ["%e1", "%r", "%q0"])
    } else {
        fma("%r1", 0, ["%e0", "%r0", "%r0"])
            + &fma("%e1", 1, ["%bottom", "%r1", &one])
            + &fma("%r", 0, ["%e1", "%r1", "%r1"])
            + &product("%q", "%r")
    };
    code + &fma("%rest", 1, ["%bottom", "%q", "%top"])
        + &format!(
            "%scaled:{class} = V_DIV_FMAS_F{bits}_e64 0, %rest, 0, %r, 0, %q, 0, 0, implicit $vcc
            %quotient:{class} = V_DIV_FIXUP_F{bits}_e64 0, %scaled, 0, %d, 0, %n, 0, 0"
        )
}

/// `divide` gives `None` for a NaN.
fn assert_divides(bits: u32, fraction_bits: u32, divide: impl Fn(u64, u64) -> Option<u64>) {
    let (top, full) = ((1u64 << (bits - 1 - fraction_bits)) - 1, (1u64 << fraction_bits) - 1);
    let (bias, precision) = (top / 2, u64::from(fraction_bits));
    let exponents = [0, 1, 2, precision, precision + 1, bias / 2, bias - 1, bias, bias + 1, top - 2, top - 1, top];
    let edges: Vec<_> = exponents
        .iter()
        .flat_map(|exponent| [0, 1, full / 3, full].map(|low| exponent << fraction_bits | low))
        .collect();
    let mut pairs: Vec<_> = edges.iter().flat_map(|&n| edges.iter().map(move |&d| (n, d))).collect();
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    pairs.extend((0..200 * LANES).map(|_| (random.next_u64() >> (64 - bits), random.next_u64() >> (64 - bits))));

    let (class, [n, d]) =
        if bits == 32 { ("vgpr_32", ["vgpr0", "vgpr2"]) } else { ("vreg_64", ["vgpr0_vgpr1", "vgpr2_vgpr3"]) };
    let code = format!("%n:{class} = COPY ${n}\n%d:{class} = COPY ${d}\n{}", sequence(bits));
    let quiet_nan = u128::from(top << fraction_bits | 1 << (fraction_bits - 1));
    let mut wrong = Vec::new();
    for wave in pairs.chunks_exact(LANES) {
        let machine = Machine::new("gfx900").lanes(n, |lane| wave[lane as usize].0.into());
        let ran = machine.lanes(d, |lane| wave[lane as usize].1.into()).try_run(&code, &["%quotient"]).unwrap();
        for (lane, &(n, d)) in wave.iter().enumerate() {
            let (got, undefined) = ran.bits(0, lane);
            let is_nan = got & !undefined & quiet_nan == quiet_nan;
            if !divide(n, d).map_or(is_nan, |quotient| (got, undefined) == (quotient.into(), 0)) {
                wrong.push(format!("{n:x} / {d:x} is {:x?}, not {got:x} undefined in {undefined:x}", divide(n, d)));
            }
        }
    }
    assert!(wrong.is_empty(), "{} are wrong:\n{}", wrong.len(), wrong[..wrong.len().min(10)].join("\n"));
}

#[test]
fn single_precision() {
    assert_divides(32, 23, |n, d| {
        let quotient = f32::from_bits(n as u32) / f32::from_bits(d as u32);
        (!quotient.is_nan()).then_some(quotient.to_bits().into())
    });
}

#[test]
fn double_precision() {
    assert_divides(64, 52, |n, d| {
        let quotient = f64::from_bits(n) / f64::from_bits(d);
        (!quotient.is_nan()).then_some(quotient.to_bits())
    });
}
