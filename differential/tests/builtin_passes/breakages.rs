//! The checker accepts what each pass makes of its example, and catches each plausible slip in it.

use wavecheck::pass::builtin::by_name;
use wavecheck::{Checker, State, Verdict};
use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::Module;

use crate::{example, transformed};

/// The slip, the function that it is in, and the text to replace in that function's output and its replacement.
type Breakage<'a> = (&'a str, &'a str, &'a str, &'a str);

fn assert_verdict(pass: &str, cpus: &[&str], expected: &str) {
    for cpu in cpus {
        for check in Checker::new(cpu.parse().unwrap()).check_pass(&*by_name(pass).unwrap(), &example(pass)) {
            let (name, comparison) = (&check.before.name, &check.comparison);
            assert_eq!(comparison.verdict.name(), expected, "{name} on {cpu}: {:?}", comparison.verdict);
            assert_eq!(comparison.never_ran, [], "{name} on {cpu}");
        }
    }
}

fn assert_caught(pass: &str, cpu: &str, breakages: &[Breakage<'_>]) {
    let (before, mut missed) = (example(pass), Vec::new());
    let after = transformed(pass, cpu, &before);
    // Any given input turns off shrinking. That, and judging 64 lanes by their error bounds, is slow in a debug build.
    let input = State::from_json(if pass == "legalize-fsin" { r#"{ "exec": 1 }"# } else { "{}" }).unwrap();
    for &(slip, name, right, wrong) in breakages {
        let position = before.functions.iter().position(|function| function.name == name).unwrap();
        let text = Module::new(None, vec![after.functions[position].clone()]).to_string();
        assert!(text.contains(right), "{slip}: there is no `{right}` in\n{text}");
        let broken: Module = text.replacen(right, wrong, 1).parse().unwrap();
        for seed in 1..=3 {
            let mut checker = Checker::new(cpu.parse().unwrap());
            (checker.seed, checker.input) = (seed, Some(input.clone()));
            let comparison =
                checker.compare(&before.functions[position], &broken.functions[0], &IrModule::default(), &[]);
            if !matches!(comparison.verdict, Verdict::Mismatch(_)) {
                missed.push(format!("{slip}, on {cpu} with seed {seed}: {:?}", comparison.verdict));
            }
        }
    }
    assert!(missed.is_empty(), "\n{}", missed.join("\n"));
}

#[test]
fn each_pass_is_right_on_every_generation_that_it_serves() {
    let every = ["gfx600", "gfx700", "gfx803", "gfx810", "gfx900", "gfx90a"];
    assert_verdict("dpp-combine", &every[2..], "preserved");
    assert_verdict("legalize-sextload", &every, "preserved");
    assert_verdict("legalize-fsin", &every, "inexact");
    assert_verdict("split-buffer-load", &every, "preserved");
    assert_verdict("select-tbuffer-load", &every[3..], "preserved");
}

#[test]
fn slips_in_combining_dpp_are_caught() {
    let (sum, minimum, difference) = ("row_prefix_sum", "minimum_across_rows", "pair_difference");
    let breakages = [
        ("no bound_ctrl for a zero", sum, "273, 15, 15, 1", "273, 15, 15, 0"),
        ("a shift the other way", sum, "274, 15", "258, 15"),
        ("a bank left out", sum, "274, 15, 15", "274, 15, 7"),
        ("a stale source", sum, "%sum2, %sum2, 274", "%x, %sum2, 274"),
        ("the identity as old", minimum, "_dpp %x,", "_dpp %largest,"),
        ("an undefined old", minimum, "_dpp %x,", "_dpp undef %9:vgpr_32,"),
        ("the wrong rows", minimum, "322, 10", "322, 2"),
        ("an unsigned minimum", minimum, "MIN_I32", "MIN_U32"),
        ("commuted but not reversed", difference, "SUBREV", "SUB"),
        ("a modifier left behind", difference, "2, %x, 0, %x", "0, %x, 2, %x"),
        ("a modifier dropped", difference, "2, %x, 0, %x", "0, %x, 0, %x"),
        ("the low half twice", "mirrored_sum_64", "%x.sub1, %x.sub1", "%x.sub0, %x.sub1"),
        ("no carry", "mirrored_sum_64", "V_ADDC_U32_dpp", "V_ADD_CO_U32_dpp"),
    ];
    assert_caught("dpp-combine", "gfx900", &breakages);
}

#[test]
fn slips_in_splitting_extending_loads_are_caught() {
    let (sample, long) = ("sample_24", "unaligned_short_to_long");
    let breakages = [
        ("a signed low piece", sample, "G_ZEXTLOAD %address", "G_SEXTLOAD %address"),
        ("junk above the low piece", sample, "G_ZEXTLOAD %address", "G_LOAD %address"),
        ("the wrong offset", sample, "i64 2", "i64 3"),
        ("the wrong shift", sample, "i32 16", "i32 8"),
        ("the wrong sign bit", sample, "%6, 24", "%6, 23"),
        ("no extension", sample, "COPY %7", "COPY %6"),
        ("more alignment than was promised", long, "(load (s8),", "(load (s8), align 2,"),
        ("a zero extension", long, "G_SEXT %7", "G_ZEXT %7"),
        ("any extension", long, "G_SEXT %7", "G_ANYEXT %7"),
        ("elements swapped", "two_bytes", "%2, %7", "%7, %2"),
        ("the stride of the result", "two_bytes", "i64 1", "i64 2"),
    ];
    assert_caught("legalize-sextload", "gfx900", &breakages);
}

#[test]
fn slips_in_lowering_a_sine_are_caught() {
    let scale = "0x3FC45F3060000000";
    let breakages = [
        ("no scale", "sine", "G_FMUL %angle, %0", "COPY %angle"),
        ("a scale of 0.159", "sine", scale, "0x3FC45A1CA0000000"),
        ("a scale wrong in its fifth digit", "sine", scale, "0x3FC45F8000000000"),
        ("a scale of 1 / pi", "sine", scale, "0x3FD45F3060000000"),
        ("a cosine", "sine", "amdgcn.sin", "amdgcn.cos"),
        ("the sign lost", "sine", "%sine:_(s32) = COPY", "%sine:_(s32) = G_FABS"),
        ("a half scale wrong by 2%", "two_half_sines", "0xH3118", "0xH3130"),
        ("one angle twice", "two_half_sines", "G_FMUL %2,", "G_FMUL %1,"),
    ];
    let no_fract = ("no fract", "sine", "G_INTRINSIC intrinsic(@llvm.amdgcn.fract),", "COPY");
    assert_caught("legalize-fsin", "gfx900", &breakages);
    assert_caught("legalize-fsin", "gfx803", &breakages);
    assert_caught("legalize-fsin", "gfx803", &[no_fract]);
    assert_caught("legalize-fsin", "gfx700", &[no_fract]);
}

#[test]
fn slips_in_splitting_buffer_loads_are_caught() {
    let (record, buffer) = ("record_per_lane", "buffer_per_lane");
    let breakages = [
        ("a piece that does not advance", record, "%1, 80,", "%1, 64,"),
        ("a step in dwords", record, "%1, 80,", "%1, 68,"),
        ("the constant added twice", record, "%record, %1, 64", "%offset, %1, 64"),
        ("pieces swapped", record, "VECTORS %2, %3", "VECTORS %3, %2"),
        ("the constant lost", buffer, "%0, %offset, %1", "%0, %position, %1"),
        ("the base not compared", buffer, "S_AND_B64 %5, %7", "S_AND_B64 %7, %7"),
        ("the size not compared", buffer, "S_AND_B64 %8, %10", "S_AND_B64 %8, %8"),
        ("only one round", buffer, "SI_WATERFALL_LOOP %bb.1, implicit $exec", "S_BRANCH %bb.2"),
        ("EXEC not restored", buffer, "$exec = S_MOV_B64_term %3", "S_BRANCH %bb.3"),
        ("a loop that never ends", buffer, "S_XOR_B64_term", "S_OR_B64_term"),
    ];
    assert_caught("split-buffer-load", "gfx900", &breakages);
}

#[test]
fn slips_in_selecting_typed_loads_are_caught() {
    let (colour, position) = ("vertex_colour", "position_from_any_buffer");
    let breakages = [
        ("index and offset swapped", colour, "%1, %subreg.sub0, %0,", "%0, %subreg.sub0, %1,"),
        ("no index", colour, "BOTHEN %2,", "OFFEN %0,"),
        ("no offset", colour, "BOTHEN %2,", "IDXEN %1,"),
        ("no soffset", colour, "%3, %4, 12", "%3, 0, 12"),
        ("no immediate", colour, "%4, 12,", "%4, 0,"),
        ("a signed format", colour, "12, 10,", "12, 26,"),
        ("two floats for four halves", colour, "D16_XYZW", "XY"),
        ("a format of one float", position, "0, 123,", "0, 116,"),
        ("soffset not compared", position, "SAVEEXEC_B64 %20", "SAVEEXEC_B64 %16"),
        ("the base not compared", position, "S_AND_B64 %7, %9", "S_AND_B64 %9, %9"),
        ("EXEC not restored", position, "$exec = S_MOV_B64_term %5", "S_BRANCH %bb.3"),
    ];
    assert_caught("select-tbuffer-load", "gfx900", &breakages);
}
