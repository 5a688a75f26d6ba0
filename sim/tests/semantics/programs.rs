//! Properties of random programs over the ALU opcodes of the catalog.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRng};
use wavecheck_isa::Dialect;
use wavecheck_sim::{LANES, Mode, Opcode, Operands, opcodes};

use crate::machine::{Machine, Ran};
use crate::writer::Writer;

const RESULTS: [&str; 6] = [
    "$vgpr0_vgpr1_vgpr2_vgpr3",
    "$vgpr4_vgpr5_vgpr6_vgpr7",
    "$sgpr0_sgpr1_sgpr2_sgpr3",
    "$sgpr4_sgpr5_sgpr6_sgpr7",
    "$vcc",
    "$scc",
];

/// A processor with its inputs, and straight-line code for it.
fn case(cpu: &str, exec: u64, seed: u64, instructions: &[[usize; 16]]) -> (Machine, String) {
    let mut machine = Machine::new(cpu).exec(exec | 1 << 40);
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    for index in 0..8 {
        let lanes: [u32; LANES] = std::array::from_fn(|_| dword(random.next_u64()));
        machine = machine.lanes(&format!("vgpr{index}"), |lane| lanes[lane as usize].into());
        machine = machine.set(&format!("sgpr{index}"), lanes[7].into());
    }
    // Writing EXEC would mostly end a run early. Compares are most of the catalog, and would crowd out the rest.
    let usable = |opcode: &&Opcode| !opcode.name().contains("EXEC") && !opcode.name().starts_with("V_CMP");
    let compares = ["V_CMP_LT_F32_e64", "V_CMP_NGE_F16_e32", "V_CMP_LE_F64_e64", "V_CMP_CLASS_F32_e32"];
    let pool = opcodes().iter().filter(|opcode| usable(opcode) || compares.contains(&opcode.name()));
    let pool: Vec<_> =
        pool.filter(|opcode| matches!(opcode.operands(), Operands::Vector(..) | Operands::Scalar(_))).collect();
    let lines = instructions.iter().filter_map(|[opcode, choices @ ..]| {
        let mut choices = choices.iter().cycle();
        let choose = &mut |count| choices.next().unwrap() % count;
        Writer { target: cpu.parse().unwrap(), dialect: Dialect::LLVM_22, choose }
            .instruction(pool[opcode % pool.len()])
    });
    (machine, lines.collect::<Vec<_>>().join("\n"))
}

fn run(machine: &Machine, code: &str, mode: Mode, portable: bool) -> Ran {
    let mut machine = machine.clone();
    (machine.options.mode, machine.options.portable) = (mode, portable);
    machine.try_run(code, &RESULTS).unwrap_or_else(|error| panic!("{error} in\n{code}"))
}

fn dword(random: u64) -> u32 {
    const EDGES: [u32; 10] =
        [0, 1, 32, 0x3c00, 0x7fff_ffff, 0x8000_0000, 0x3f80_0000, 0x7f80_0000, 0x7ff0_0000, u32::MAX];
    EDGES.get((random >> 32) as usize % 30).copied().unwrap_or(random as u32)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_way_of_running_agrees_on_the_defined_bits(
        cpu in prop::sample::select(&["gfx700", "gfx803", "gfx900", "gfx90a"][..]),
        exec in prop_oneof![Just(u64::MAX), any::<u64>()],
        seed in any::<u64>().no_shrink(),
        instructions in prop::collection::vec(prop::array::uniform16(0..1usize << 16).no_shrink(), 1..24),
    ) {
        let (mut machine, code) = case(cpu, exec, seed, &instructions);
        let tracked = run(&machine, &code, Mode::Tracked, false);
        let portable = run(&machine, &code, Mode::Tracked, true);
        let mut others = vec![
            ("fast", run(&machine, &code, Mode::Fast, false)),
            ("fast and portable", run(&machine, &code, Mode::Fast, true)),
        ];
        // Undefined bits hold junk that follows from this seed, so a bit that is wrongly called defined may change.
        machine.launch.filler.seed += 1;
        others.push(("with other junk", run(&machine, &code, Mode::Fast, false)));

        prop_assert_eq!(tracked.fault, None, "{}", code);
        for (position, lane) in (0..RESULTS.len()).flat_map(|position| (0..LANES).map(move |lane| (position, lane))) {
            let ((value, undefined), name) = (tracked.bits(position, lane), RESULTS[position]);
            let (other, mask) = portable.bits(position, lane);
            prop_assert!(mask == undefined && (other ^ value) & !mask == 0, "portable: {name}, lane {lane}\n{code}");
            for (way, ran) in &others {
                let differing = (ran.bits(position, lane).0 ^ value) & !undefined;
                prop_assert!(differing == 0, "{way}: {name}, lane {lane}, bits {differing:#x}\n{code}");
            }
        }
    }
}
