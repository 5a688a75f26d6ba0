//! Flat, global, scalar, local and private memory.

use wavecheck_sim::{Fault, Program};

use crate::machine::{Machine, has};

/// The bytes from here count up from 0, across a boundary of 4 GiB.
pub const BASE: u128 = 0x12_ffff_ff80;

/// What `count` bytes at this offset from [`BASE`] hold.
pub fn bytes(offset: u128, count: u128) -> u128 {
    (0..count).map(|byte| ((offset + byte) % 256) << (8 * byte)).sum()
}

pub fn counting(cpu: &str) -> Machine {
    Machine::new(cpu).memory(BASE, (0..=255).cycle().take(8192)).set("vgpr0", 0xaaaa_5555)
}

/// Lane n has the offset 16 n in `$vgpr1`, and the address at that offset in `$vgpr2_vgpr3`.
fn machine(cpu: &str) -> Machine {
    let machine = counting(cpu).set("sgpr2_sgpr3", BASE).set("m0", u32::MAX.into());
    machine.lanes("vgpr1", |lane| 16 * lane).lanes("vgpr2_vgpr3", |lane| BASE + 16 * lane)
}

const QUAD: &str = "$vgpr4_vgpr5_vgpr6_vgpr7";

fn extend(value: u128, bits: u32, to: u32) -> u128 {
    ((value << (128 - bits)) as i128 >> (128 - bits)) as u128 % (1 << to)
}

#[test]
fn loads_extend_or_fill_half_a_register() {
    let load = |opcode: &str, old: &str, expected: &dyn Fn(u128) -> u128| {
        let code = format!("$vgpr0 = GLOBAL_LOAD_{opcode} $vgpr2_vgpr3, 4, 0{old}");
        machine("gfx900").expect(&code, "$vgpr0", |lane| expected(16 * lane + 4));
    };
    load("DWORD", "", &|at| bytes(at, 4));
    load("UBYTE", "", &|at| bytes(at, 1));
    load("SBYTE", "", &|at| extend(bytes(at, 1), 8, 32));
    load("USHORT", "", &|at| bytes(at, 2));
    load("SSHORT", "", &|at| extend(bytes(at, 2), 16, 32));
    load("SHORT_D16", ", $vgpr0", &|at| 0xaaaa_0000 | bytes(at, 2));
    load("SBYTE_D16", ", $vgpr0", &|at| 0xaaaa_0000 | extend(bytes(at, 1), 8, 16));
    load("UBYTE_D16_HI", ", $vgpr0", &|at| bytes(at, 1) << 16 | 0x5555);
}

#[test]
fn addresses_are_summed_in_64_bits() {
    let (gfx8, gfx9) = (machine("gfx803"), machine("gfx900"));
    gfx8.expect(&format!("{QUAD} = FLAT_LOAD_DWORDX4 $vgpr2_vgpr3, 0, 0"), QUAD, |lane| bytes(16 * lane, 16));
    gfx9.expect("$vgpr0 = GLOBAL_LOAD_DWORD_SADDR $sgpr2_sgpr3, $vgpr1, 8, 0", "$vgpr0", |lane| {
        bytes(16 * lane + 8, 4)
    });
    let backwards = "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, -135, 0";
    gfx9.clone().set("vgpr2_vgpr3", BASE + 140).expect(backwards, "$vgpr0", |_| bytes(5, 4));
    let far = gfx9.set("vgpr1", 0xffff_fff0).set("sgpr2_sgpr3", BASE - 0xffff_fff0);
    far.expect("$vgpr0 = GLOBAL_LOAD_DWORD_SADDR $sgpr2_sgpr3, $vgpr1, 32, 0", "$vgpr0", |_| bytes(32, 4));
}

#[test]
fn stores_write_their_bytes_in_active_lanes() {
    let exec = 0x7f3c_a5ff_6e01_f7dc;
    for (opcode, stored, mask) in
        [("BYTE", 0x55, 0xff), ("SHORT", 0x5555, 0xffff), ("BYTE_D16_HI", 0xaa, 0xff), ("DWORD", 0xaaaa_5555, u32::MAX)]
    {
        let code = format!(
            "$exec = S_MOV_B64 $vcc\nGLOBAL_STORE_{opcode} $vgpr2_vgpr3, $vgpr0, 3, 0
            $exec = S_MOV_B64 -1\n{QUAD} = GLOBAL_LOAD_DWORDX4 $vgpr2_vgpr3, 0, 0"
        );
        machine("gfx900").set("vcc", exec.into()).expect(&code, QUAD, |lane| {
            let before = bytes(16 * lane, 16);
            if has(exec, lane) { before & !(u128::from(mask) << 24) | stored << 24 } else { before }
        });
    }
}

#[test]
fn a_scalar_offset_counts_dwords_before_gfx8_unless_it_is_a_register() {
    for (cpu, offset) in [("gfx600", 32), ("gfx700", 32), ("gfx803", 8), ("gfx900", 8)] {
        let machine = machine(cpu).set("sgpr4", 8);
        machine.expect("$sgpr0_sgpr1 = S_LOAD_DWORDX2_IMM $sgpr2_sgpr3, 8, 0", "$sgpr0_sgpr1", |_| bytes(offset, 8));
        machine.expect("$sgpr0 = S_LOAD_DWORD_SGPR $sgpr2_sgpr3, $sgpr4, 0", "$sgpr0", |_| bytes(8, 4));
    }
    let both = "$sgpr0 = S_LOAD_DWORD_SGPR_IMM $sgpr2_sgpr3, $sgpr4, 200, 0";
    machine("gfx900").set("sgpr4", 8).expect(both, "$sgpr0", |_| bytes(208, 4));
}

#[test]
fn paired_lds_offsets_count_elements() {
    let machine = machine("gfx803").lanes("vgpr1", |lane| 8 * lane).lanes("vgpr2", |lane| lane);
    let pair = "$vgpr4_vgpr5";
    let code = format!("DS_WRITE2_B32 $vgpr1, $vgpr0, $vgpr2, 129, 128, 0\n{pair} = DS_READ_B64 $vgpr1, 512, 0");
    machine.expect(&code, pair, |lane| 0xaaaa_5555 << 32 | lane);
    let code = format!(
        "DS_WRITE_B32 $vgpr1, $vgpr2, 512, 0\nDS_WRITE_B32 $vgpr1, $vgpr0, 2048, 0
        {pair} = DS_READ2ST64_B32 $vgpr1, 8, 2, 0"
    );
    machine.expect(&code, pair, |lane| lane << 32 | 0xaaaa_5555);
    let code = "DS_WRITE_B32 $vgpr1, $vgpr0, 0, 0\n$vgpr0 = DS_READ_I8 $vgpr1, 3, 0";
    machine.expect(code, "$vgpr0", |_| 0xffff_ffaa);
}

#[test]
fn atomics_return_the_old_value_and_store_the_new() {
    let minus_two = 0xffff_fffe;
    for (global, local, old, operand, new) in [
        ("SWAP", "WRXCHG_RTN_B32", 5, 9, 9),
        ("ADD", "ADD_RTN_U32", minus_two, 5, 3),
        ("SUB", "SUB_RTN_U32", 3, 5, minus_two),
        ("SMIN", "MIN_RTN_I32", 1, minus_two, minus_two),
        ("UMIN", "MIN_RTN_U32", 1, minus_two, 1),
        ("SMAX", "MAX_RTN_I32", 1, minus_two, 1),
        ("UMAX", "MAX_RTN_U32", 1, minus_two, minus_two),
        ("AND", "AND_RTN_B32", 12, 10, 8),
        ("OR", "OR_RTN_B32", 12, 10, 14),
        ("XOR", "XOR_RTN_B32", 12, 10, 6),
        ("INC", "INC_RTN_U32", 4, 5, 5),
        ("INC", "INC_RTN_U32", 5, 5, 0),
        ("DEC", "DEC_RTN_U32", 5, 5, 4),
        ("DEC", "DEC_RTN_U32", 6, 5, 5),
        ("DEC", "DEC_RTN_U32", 0, 5, 5),
        ("ADD_F32", "ADD_RTN_F32", 0x3f80_0000, 0x4000_0000, 0x4040_0000),
    ] {
        let global = format!(
            "GLOBAL_STORE_DWORD $vgpr2_vgpr3, $vgpr4, 0, 0
            $vgpr6 = GLOBAL_ATOMIC_{global}_RTN $vgpr2_vgpr3, $vgpr5, 0, 1
            $vgpr7 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0"
        );
        let local = format!(
            "DS_WRITE_B32 $vgpr1, $vgpr4, 0, 0\n$vgpr6 = DS_{local} $vgpr1, $vgpr5, 0, 0
            $vgpr7 = DS_READ_B32 $vgpr1, 0, 0"
        );
        for code in [global, local] {
            machine("gfx90a")
                .set("vgpr4", old)
                .set("vgpr5", operand)
                .expect(&code, "$vgpr6_vgpr7", |_| new << 32 | old);
        }
    }
}

#[test]
fn compare_and_swap_takes_the_new_value_first_except_in_lds() {
    let machine = machine("gfx900").set("vgpr4", 99).set("vgpr5", 32);
    let expected = |lane| if lane == 2 { 99 } else { 16 * lane };
    let global = "GLOBAL_STORE_DWORD $vgpr2_vgpr3, $vgpr1, 0, 0
        GLOBAL_ATOMIC_CMPSWAP $vgpr2_vgpr3, $vgpr4_vgpr5, 0, 0
        $vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0";
    machine.expect(global, "$vgpr0", expected);
    let local = "DS_WRITE_B32_gfx9 $vgpr1, $vgpr1, 0, 0
        DS_CMPST_B32_gfx9 $vgpr1, $vgpr5, $vgpr4, 0, 0
        $vgpr0 = DS_READ_B32_gfx9 $vgpr1, 0, 0";
    machine.expect(local, "$vgpr0", expected);
}

#[test]
fn atomics_on_one_address_all_count() {
    let code = "GLOBAL_ATOMIC_ADD_X2 $vgpr2_vgpr3, $vgpr4_vgpr5, 0, 0
        $vgpr4_vgpr5 = GLOBAL_LOAD_DWORDX2 $vgpr2_vgpr3, 0, 0";
    let machine = machine("gfx900").set("vgpr2_vgpr3", BASE).lanes("vgpr4_vgpr5", |lane| lane << 26);
    machine.expect(code, "$vgpr4_vgpr5", |_| bytes(0, 8) + (2016 << 26));
}

#[test]
fn a_byte_is_undefined_once_lanes_race_to_store_different_values() {
    let code = "GLOBAL_STORE_DWORD $vgpr2_vgpr3, $vgpr4, 0, 0\n$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0";
    let machine = machine("gfx900").set("vgpr2_vgpr3", BASE);
    machine.clone().set("vgpr4", 9).expect(code, "$vgpr0", |_| 9);
    let (value, undefined) =
        machine.lanes("vgpr4", |lane| lane << 8 | 9).try_run(code, &["$vgpr0"]).unwrap().bits(0, 0);
    assert_eq!((value & !undefined, undefined), (9, 0xff00));
}

#[test]
fn reading_another_lanes_store_needs_a_barrier() {
    let code = |between| format!("DS_WRITE_B32 $vgpr1, $vgpr1, 0, 0\n{between}\n$vgpr0 = DS_READ_B32 $vgpr4, 0, 0");
    let mut machine = machine("gfx803").lanes("vgpr4", |lane| 16 * (63 - lane));
    machine.lower = Program::lower_audited;
    machine.expect(&code("S_BARRIER"), "$vgpr0", |lane| 16 * (63 - lane));
    assert_eq!(machine.fault(&code("")), Some(Fault::Race));
}

#[test]
fn an_access_must_be_as_aligned_as_promised_and_have_a_defined_address() {
    let load = |offset, align| {
        format!("$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, {offset}, 0 :: (load (s32), align {align}, addrspace 1)")
    };
    let machine = machine("gfx900");
    assert_eq!(machine.fault(&load(2, 2)), None);
    assert_eq!(machine.fault(&load(2, 4)), Some(Fault::Misaligned));
    assert_eq!(machine.fault(&format!("$vgpr3 = IMPLICIT_DEF\n{}", load(0, 1))), Some(Fault::UndefinedAddress));
}

#[test]
fn each_lane_has_its_own_frame_which_starts_undefined() {
    let machine = machine("gfx900").header("stack: [{ id: 0, size: 8, alignment: 4 }]");
    let store = "%slot:_(p5) = G_FRAME_INDEX %stack.0\n%value:_(s32) = COPY $vgpr1
        G_STORE %value, %slot :: (store (s32), addrspace 5)";
    let load = |offset| format!("{store}\n$vgpr0 = SCRATCH_LOAD_DWORD_SADDR %stack.0, {offset}, 0");
    machine.expect(&load(0), "$vgpr0", |lane| 16 * lane);
    machine.expect(&load(4), "$vgpr0", |_| None);
}

#[test]
fn generic_loads_of_odd_sizes_extend_as_they_say() {
    let load = |opcode, ty, memory| {
        format!("%at:_(p1) = COPY $vgpr2_vgpr3\n%0:_({ty}) = {opcode} %at :: (load ({memory}), align 1, addrspace 1)")
    };
    let machine = machine("gfx900");
    machine.expect(&load("G_LOAD", "s96", "s96"), "%0", |lane| bytes(16 * lane, 12));
    machine.expect(&load("G_ZEXTLOAD", "s64", "s24"), "%0", |lane| bytes(16 * lane, 3));
    machine.expect(&load("G_SEXTLOAD", "s64", "s24"), "%0", |lane| extend(bytes(16 * lane, 3), 24, 64));
    let (value, undefined) = machine.try_run(&load("G_LOAD", "s32", "s16"), &["%0"]).unwrap().bits(0, 1);
    assert_eq!((value & !undefined, undefined), (bytes(16, 2), 0xffff_0000));
}

/// An audited program takes each lane by itself, so it checks the faster ways with neighbouring lanes.
#[test]
fn every_pattern_of_addresses_gives_what_single_lanes_do() {
    for (stride, offset, exec) in [0, 1, 2, 4, 8, 20, 260]
        .into_iter()
        .flat_map(|stride| [0, 3, 4, 128].map(|offset| (stride, offset)))
        .flat_map(|(stride, offset)| [u64::MAX, 0x5f3c_e1b7_9a6d_c4e0].map(|exec| (stride, offset, exec)))
    {
        let mut machine = machine("gfx900").exec(exec).lanes("vgpr1", |lane| stride * lane);
        machine = machine.lanes("vgpr4_vgpr5", |lane| 0x0123_4567_89ab_cdef * (lane + 1));
        for (store, data) in [("BYTE", "$vgpr4"), ("SHORT", "$vgpr4"), ("DWORD", "$vgpr4"), ("DWORDX2", "$vgpr4_vgpr5")]
        {
            let code = format!(
                "GLOBAL_STORE_{store}_SADDR $vgpr1, {data}, $sgpr2_sgpr3, {offset}, 0
                $vgpr6 = GLOBAL_LOAD_USHORT_SADDR $sgpr2_sgpr3, $vgpr1, {offset}, 0
                $vgpr8_vgpr9 = GLOBAL_LOAD_DWORDX2_SADDR $sgpr2_sgpr3, $vgpr1, 128, 0"
            );
            let [plain, audited] = [Program::lower, Program::lower_audited].map(|lower| {
                machine.lower = lower;
                machine.try_run(&code, &["$vgpr6", "$vgpr8_vgpr9"]).unwrap().observed
            });
            assert!(plain == audited && plain.len() == 2, "stride {stride}, EXEC {exec:#x}:\n{code}");
        }
    }
}

#[test]
fn gds_and_lds_are_separate_memories() {
    let stores = "DS_WRITE_B32 $vgpr1, $vgpr0, 0, 0\nDS_WRITE_B32 $vgpr1, $vgpr1, 0, 1";
    let load = |gds: u32| format!("{stores}\n$vgpr4 = DS_READ_B32 $vgpr1, 0, {gds}");
    let machine = machine("gfx803").set("m0", 0xffff);
    machine.expect(&load(0), "$vgpr4", |_| 0xaaaa_5555);
    machine.expect(&load(1), "$vgpr4", |lane| 16 * lane);
}
