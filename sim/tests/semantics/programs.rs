//! Properties of random programs over the ALU and generic opcodes of the catalog.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRng};
use wavecheck_isa::Dialect;
use wavecheck_isa::opcode::GenericInt::{G_SDIV, G_SREM, G_UDIV, G_UREM};
use wavecheck_isa::opcode::VectorCompare::{V_CMP_CLASS_F32, V_CMP_LE_F64, V_CMP_LT_F32, V_CMP_NGE_F16};
use wavecheck_isa::opcode::{Descriptor, GenericOp, GenericTraits, Operation, VectorOp, descriptors};
use wavecheck_sim::{InstructionSet, LANES, Mode};

use crate::machine::Machine;
use crate::writer::Writer;

const RESULTS: [&str; 6] = [
    "$vgpr0_vgpr1_vgpr2_vgpr3",
    "$vgpr4_vgpr5_vgpr6_vgpr7",
    "$sgpr0_sgpr1_sgpr2_sgpr3",
    "$sgpr4_sgpr5_sgpr6_sgpr7",
    "$vcc",
    "$scc",
];

fn machine(cpu: &str, exec: u64, seed: u64) -> Machine {
    let mut machine = Machine::new(cpu).exec(exec | 1 << 40);
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    for index in 0..8 {
        let lanes: [u32; LANES] = std::array::from_fn(|_| dword(random.next_u64()));
        machine = machine.lanes(&format!("vgpr{index}"), |lane| lanes[lane as usize].into());
        machine = machine.set(&format!("sgpr{index}"), lanes[7].into());
    }
    machine
}

/// Straight-line code. Each instruction is the choice of its opcode, and then those of its operands.
fn machine_code(cpu: &str, instructions: &[[usize; 16]]) -> String {
    // Writing EXEC would mostly end a run early. Compares are most of the catalog, and would crowd out the rest.
    let compares = [V_CMP_LT_F32, V_CMP_NGE_F16, V_CMP_LE_F64, V_CMP_CLASS_F32];
    let is_usable = |opcode: &&Descriptor| match opcode.operation {
        Operation::Vector(VectorOp::Compare(op)) => compares.contains(&op),
        Operation::Vector(_) => true,
        Operation::Scalar(op) => op.row().exec.is_none(),
        _ => false,
    };
    let pool: Vec<_> = descriptors().iter().filter(is_usable).collect();
    let lines = instructions.iter().filter_map(|[opcode, choices @ ..]| {
        let mut choices = choices.iter().cycle();
        let choose = &mut |count| choices.next().unwrap() % count;
        Writer { target: cpu.parse().unwrap(), dialect: Dialect::LLVM_22, choose }
            .instruction(pool[opcode % pool.len()])
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn dword(random: u64) -> u32 {
    const EDGES: [u32; 10] =
        [0, 1, 32, 0x3c00, 0x7fff_ffff, 0x8000_0000, 0x3f80_0000, 0x7f80_0000, 0x7ff0_0000, u32::MAX];
    EDGES.get((random >> 32) as usize % 30).copied().unwrap_or(random as u32)
}

/// Makes some bits of two VGPRs and an SGPR undefined, to try the rules for how such bits spread.
const BLUR: &str = "$vgpr8 = IMPLICIT_DEF
    $sgpr8 = IMPLICIT_DEF
    $vgpr9 = V_AND_B32_e32 $vgpr1, $vgpr3
    $vgpr9 = V_AND_B32_e32 $vgpr5, $vgpr9
    $vgpr6 = V_BFI_B32_e64 $vgpr9, $vgpr8, $vgpr6
    $vgpr7 = V_BFI_B32_e64 $vgpr9, $vgpr8, $vgpr7
    $sgpr6 = S_PACK_LL_B32_B16 $sgpr6, $sgpr8";

const TYPES: [(&str, u32, bool); 9] = [
    ("s16", 16, true),
    ("s32", 32, true),
    ("s64", 64, true),
    ("<3 x s16>", 48, true),
    ("s1", 1, false),
    ("s8", 8, false),
    ("s24", 24, false),
    ("s96", 96, false),
    ("<2 x s24>", 48, false),
];

/// Generic code over one type, in which `%0` to `%2` are inputs. Gives the names of the results too.
fn generic_code((ty, bits, holds_floats): (&str, u32, bool), instructions: &[[usize; 16]]) -> (String, Vec<String>) {
    let mut lines = Vec::new();
    for (index, source) in ["$vgpr0_vgpr1_vgpr2_vgpr3", "$vgpr2_vgpr3_vgpr4_vgpr5", RESULTS[1]].iter().enumerate() {
        let cast = if ty.starts_with('<') { "G_BITCAST" } else { "COPY" };
        lines.push(format!("%w{index}:_(s128) = COPY {source}\n%n{index}:_(s{bits}) = G_TRUNC %w{index}"));
        lines.push(format!("%{index}:_({ty}) = {cast} %n{index}"));
    }
    let usable = |(op, name): (GenericOp, _)| {
        // A division by zero would end the run.
        let divides = matches!(op, GenericOp::Int(G_UDIV | G_SDIV | G_UREM | G_SREM));
        let has_meaning =
            op.row().has(GenericTraits::SAME_TYPE) && (holds_floats || !op.row().has(GenericTraits::FLOAT));
        (has_meaning && !divides).then_some((name, op.row().operands))
    };
    let pool: Vec<_> = GenericOp::all().filter_map(usable).collect();
    for (index, [opcode, choices @ ..]) in (3..).zip(instructions) {
        let (name, count) = pool[opcode % pool.len()];
        let operands: Vec<_> = choices[..count].iter().map(|choice| format!("%{}", choice % index)).collect();
        lines.push(format!("%{index}:_({ty}) = {name} {}", operands.join(", ")));
    }
    (lines.join("\n"), (3..3 + instructions.len()).map(|index| format!("%{index}")).collect())
}

/// Every instruction set and the fast mode must give the bits that the tracked mode calls defined.
fn check_agreement(mut machine: Machine, code: &str, results: &[&str], bits: u32) -> Result<(), TestCaseError> {
    use InstructionSet::{Avx2, Avx512, Baseline};
    let mut run = |mode, instruction_set, junk| {
        (machine.options.mode, machine.options.instruction_set) = (mode, instruction_set);
        machine.launch.filler.seed = junk;
        machine.try_run(code, results).map_err(|error| TestCaseError::fail(format!("{error} in\n{code}")))
    };
    let tracked = run(Mode::Tracked, Avx512, 1)?;
    let narrower = [(Avx2, run(Mode::Tracked, Avx2, 1)?), (Baseline, run(Mode::Tracked, Baseline, 1)?)];
    // Undefined bits hold junk, so a bit that is wrongly called defined may change with it.
    let others = [
        ("fast", run(Mode::Fast, Avx512, 1)?),
        ("fast and portable", run(Mode::Fast, Baseline, 1)?),
        ("with other junk", run(Mode::Fast, Avx512, 2)?),
    ];
    prop_assert_eq!(tracked.fault, None, "{}", code);
    for (position, lane) in (0..results.len()).flat_map(|position| (0..LANES).map(move |lane| (position, lane))) {
        let ((value, undefined), name) = (tracked.bits(position, lane), results[position]);
        let defined = !undefined & u128::MAX >> (128 - bits);
        for (set, ran) in &narrower {
            let (other, mask) = ran.bits(position, lane);
            prop_assert!(mask == undefined && (other ^ value) & defined == 0, "{set:?}: {name}, lane {lane}\n{code}");
        }
        for (way, ran) in &others {
            let differing = (ran.bits(position, lane).0 ^ value) & defined;
            prop_assert!(differing == 0, "{way}: {name}, lane {lane}, bits {differing:#x}\n{code}");
        }
    }
    Ok(())
}

/// A packed instruction on whole registers, which runs as one primitive, and on swapped halves, which runs as two.
fn packed_both_ways(opcode: &str, sources: &[u32]) -> String {
    let packed = |result: u32, modifiers: u32| {
        let operands: String = sources.iter().map(|source| format!("{modifiers}, $vgpr{source}, ")).collect();
        format!("$vgpr{result} = {opcode} {operands}0, 0, 0, 0, 0")
    };
    format!("{}\n{}\n$vgpr11 = V_ALIGNBIT_B32_e64 $vgpr11, $vgpr11, 16", packed(10, 8), packed(11, 4))
}

const PACKED: [(&str, usize); 6] = [
    ("V_PK_ADD_U16", 2),
    ("V_PK_SUB_U16", 2),
    ("V_PK_MUL_LO_U16", 2),
    ("V_PK_ADD_F16", 2),
    ("V_PK_MUL_F16", 2),
    ("V_PK_FMA_F16", 3),
];

const ACCESSES: [&str; 6] = ["LOAD_DWORD", "LOAD_USHORT", "LOAD_UBYTE", "STORE_DWORD", "STORE_SHORT", "STORE_BYTE"];
/// In bytes, from one lane's address to the next.
const STRIDES: [u128; 8] = [0, 1, 2, 4, 4, 16, 260, 0x4004];

fn instructions(most: usize) -> impl Strategy<Value = Vec<[usize; 16]>> {
    prop::collection::vec(prop::array::uniform16(0..1usize << 16).no_shrink(), 1..most)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_way_of_running_machine_code_agrees(
        cpu in prop::sample::select(&["gfx700", "gfx803", "gfx900", "gfx90a", "gfx1030"][..]),
        exec in prop_oneof![Just(u64::MAX), any::<u64>()],
        blur in prop::sample::select(&["", BLUR][..]),
        seed in any::<u64>().no_shrink(),
        instructions in instructions(24),
    ) {
        let code = format!("{blur}\n{}", machine_code(cpu, &instructions));
        check_agreement(machine(cpu, exec, seed), &code, &RESULTS, 128)?;
    }

    /// A run that keeps a journal goes lane by lane.
    #[test]
    fn memory_by_the_page_is_memory_by_the_lane(
        cpu in prop::sample::select(&["gfx900", "gfx1030"][..]),
        exec in prop_oneof![Just(u64::MAX), any::<u64>()],
        blur in prop::sample::select(&["", BLUR][..]),
        seed in any::<u64>().no_shrink(),
        accesses in prop::collection::vec((prop::sample::select(&ACCESSES[..]), 0..8u32, 0..STRIDES.len(), 0..80u32), 1..12),
    ) {
        let mut machine = machine(cpu, exec, seed).set("sgpr2_sgpr3", 0x12_ffff_ff00);
        for (position, stride) in STRIDES.into_iter().enumerate() {
            machine = machine.lanes(&format!("vgpr{}", 20 + position), |lane| lane * stride % 0x1_0100);
        }
        let line = |&(opcode, data, stride, dwords): &(&str, u32, usize, u32)| {
            let (address, offset) = (20 + stride, 4 * dwords);
            match opcode.starts_with("LOAD") {
                true => format!("$vgpr{data} = GLOBAL_{opcode}_SADDR $sgpr2_sgpr3, $vgpr{address}, {offset}, 0\n"),
                false => format!("GLOBAL_{opcode}_SADDR $vgpr{address}, $vgpr{data}, $sgpr2_sgpr3, {offset}, 0\n"),
            }
        };
        let code = format!("{blur}\n{}", accesses.iter().map(line).collect::<String>());
        let mut run = |keeps_journal, instruction_set| {
            (machine.options.keeps_journal, machine.options.instruction_set) = (keeps_journal, instruction_set);
            let ran = machine.try_run(&code, &["$vgpr0_vgpr1_vgpr2_vgpr3", "$vgpr4_vgpr5_vgpr6_vgpr7"]).unwrap();
            ran.observed
        };
        let by_the_lane = run(true, InstructionSet::Baseline);
        prop_assert_eq!(by_the_lane.len(), 2);
        for set in [InstructionSet::Baseline, InstructionSet::Avx2, InstructionSet::Avx512] {
            prop_assert!(run(false, set) == by_the_lane, "{:?}:\n{}", set, code);
        }
    }

    #[test]
    fn a_packed_instruction_is_its_two_halves(
        (opcode, arity) in prop::sample::select(&PACKED[..]),
        sources in [0..8u32, 0..8u32, 0..8u32],
        portable: bool,
        seed in any::<u64>().no_shrink(),
    ) {
        let mut machine = machine("gfx900", u64::MAX, seed);
        machine.options.portable = portable;
        let code = format!("{BLUR}\n{}", packed_both_ways(opcode, &sources[..arity]));
        let ran = machine.try_run(&code, &["$vgpr10", "$vgpr11"]).map_err(TestCaseError::fail)?;
        for lane in 0..LANES {
            let [whole, halves] = [0, 1].map(|position| ran.bits(position, lane));
            prop_assert_eq!((whole.0 & !whole.1, whole.1), (halves.0 & !halves.1, halves.1), "lane {}", lane);
        }
    }

    #[test]
    fn every_way_of_running_generic_code_agrees(
        ty in prop::sample::select(&TYPES[..]),
        blur in prop::sample::select(&["", BLUR][..]),
        seed in any::<u64>().no_shrink(),
        instructions in instructions(6),
    ) {
        let (code, results) = generic_code(ty, &instructions);
        let results: Vec<_> = results.iter().map(String::as_str).collect();
        check_agreement(machine("gfx900", u64::MAX, seed), &format!("{blur}\n{code}"), &results, ty.1)?;
    }
}
