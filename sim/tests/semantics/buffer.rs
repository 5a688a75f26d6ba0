//! Accesses through buffer descriptors.

use half::f16;
use wavecheck_sim::Fault;

use crate::machine::Machine;
use crate::memory::{BASE, bytes, counting};

const DESCRIPTOR: &str = "$sgpr0_sgpr1_sgpr2_sgpr3";
const QUAD: &str = "$vgpr4_vgpr5_vgpr6_vgpr7";
const SWIZZLE: u128 = 1 << 63;
const ADD_LANE: u128 = 1 << 119;
const XYZW: u128 = 0o7654 << 96;
const DWORD_FORMAT: u128 = 4 << 111;

/// Lane n has n in `$vgpr2` and 4 n in `$vgpr3`.
fn machine(cpu: &str, stride: u128, records: u128, flags: u128) -> Machine {
    let machine = counting(cpu).set(&DESCRIPTOR[1..], BASE | stride << 48 | records << 64 | flags);
    machine.lanes("vgpr2", |lane| lane).lanes("vgpr3", |lane| 4 * lane)
}

fn load(mode: &str, address: &str, soffset: u32, offset: u32) -> String {
    format!("$vgpr0 = BUFFER_LOAD_DWORD_{mode} {address} {DESCRIPTOR}, {soffset}, {offset}, 0, 0")
}

fn dword_if(in_range: bool, offset: u128) -> u128 {
    if in_range { bytes(offset, 4) } else { 0 }
}

#[test]
fn the_address_sums_index_offset_soffset_and_immediate() {
    for cpu in ["gfx600", "gfx803", "gfx900"] {
        let machine = machine(cpu, 0, 1 << 20, DWORD_FORMAT);
        machine.expect(&load("OFFSET", "", 32, 8), "$vgpr0", |_| bytes(40, 4));
        machine.expect(&load("OFFEN", "$vgpr3,", 32, 8), "$vgpr0", |lane| bytes(40 + 4 * lane, 4));
        let machine = self::machine(cpu, 24, 1 << 20, DWORD_FORMAT).set("vgpr3", 4);
        machine.expect(&load("IDXEN", "$vgpr2,", 32, 8), "$vgpr0", |lane| bytes(40 + 24 * lane, 4));
        machine.expect(&load("BOTHEN", "$vgpr2_vgpr3,", 32, 8), "$vgpr0", |lane| bytes(44 + 24 * lane, 4));
    }
    let unchecked = machine("gfx700", 0, 0, DWORD_FORMAT).lanes("vgpr2_vgpr3", |lane| 8 * lane);
    unchecked.expect(&load("ADDR64", "$vgpr2_vgpr3,", 32, 8), "$vgpr0", |lane| bytes(40 + 8 * lane, 4));
    let negative = unchecked.set("sgpr0_sgpr1", (-16_i64) as u64 as u128).lanes("vgpr2_vgpr3", |lane| BASE + 8 * lane);
    negative.expect(&load("ADDR64", "$vgpr2_vgpr3,", 32, 8), "$vgpr0", |lane| bytes(24 + 8 * lane, 4));
}

#[test]
fn a_raw_buffer_is_checked_dword_by_dword() {
    for cpu in ["gfx600", "gfx803", "gfx900"] {
        let machine = machine(cpu, 0, 100, DWORD_FORMAT);
        machine.expect(&format!("{QUAD} = BUFFER_LOAD_DWORDX4_OFFEN $vgpr3, {DESCRIPTOR}, 0, 8, 0, 0"), QUAD, |lane| {
            (0..4).map(|index| dword_if(lane + index < 23, 4 * (lane + index) + 8) << (32 * index)).sum::<u128>()
        });
        let store = format!(
            "BUFFER_STORE_DWORD_OFFEN $vgpr2, $vgpr3, {DESCRIPTOR}, 0, 0, 0, 0\n$sgpr2 = S_MOV_B32 1000\n{}",
            load("OFFEN", "$vgpr3,", 0, 0)
        );
        machine.expect(&store, "$vgpr0", |lane| if lane < 25 { lane } else { bytes(4 * lane, 4) });
    }
}

#[test]
fn gfx8_counts_the_records_of_a_strided_buffer_in_bytes() {
    for (cpu, lanes_in_range) in [("gfx700", 40), ("gfx803", 5), ("gfx900", 40)] {
        let machine = machine(cpu, 8, 40, DWORD_FORMAT);
        machine.expect(&load("IDXEN", "$vgpr2,", 0, 4), "$vgpr0", |lane| dword_if(lane < lanes_in_range, 8 * lane + 4));
    }
}

#[test]
fn only_gfx6_and_gfx7_check_an_offset_against_the_stride() {
    for (cpu, in_range) in [("gfx700", false), ("gfx803", true), ("gfx900", true)] {
        let machine = machine(cpu, 8, 4000, DWORD_FORMAT);
        machine.expect(&load("IDXEN", "$vgpr2,", 0, 8), "$vgpr0", |lane| dword_if(in_range, 8 * lane + 8));
    }
}

#[test]
fn an_access_whose_fate_depends_on_soffset_is_disputed() {
    assert_eq!(machine("gfx900", 0, 16, DWORD_FORMAT).fault(&load("OFFSET", "", 32, 0)), Some(Fault::DisputedRange));
}

#[test]
fn swizzling_interleaves_the_elements_of_neighbouring_records() {
    // Sixteen records of 32 bytes are interleaved, in elements of 8 bytes on gfx8 and always of 4 on gfx9.
    for (cpu, element) in [("gfx803", 8), ("gfx900", 4)] {
        let address = |lane: u128| (lane / 16 * 32 + 20 / element * element) * 16 + lane % 16 * element + 20 % element;
        let layout = SWIZZLE | 1 << 117 | if element == 8 { 2 << 115 } else { 0 };
        let by_index = machine(cpu, 32, 64, layout | DWORD_FORMAT);
        by_index.expect(&load("IDXEN", "$vgpr2,", 0, 20), "$vgpr0", |lane| bytes(address(lane), 4));
        let by_lane = machine(cpu, 32, 64, layout | ADD_LANE);
        by_lane.expect(&load("OFFSET", "", 0, 20), "$vgpr0", |lane| bytes(address(lane), 4));
    }
}

#[test]
fn an_atomic_out_of_range_returns_zero() {
    let add = format!("$vgpr2 = BUFFER_ATOMIC_ADD_OFFEN_RTN $vgpr2, $vgpr3, {DESCRIPTOR}, 0, 0, 1");
    let machine = machine("gfx900", 0, 100, DWORD_FORMAT);
    machine.expect(&add, "$vgpr2", |lane| dword_if(lane < 25, 4 * lane));
    let reload = format!("{add}\n$sgpr2 = S_MOV_B32 1000\n{}", load("OFFEN", "$vgpr3,", 0, 0));
    machine.expect(&reload, "$vgpr0", |lane| bytes(4 * lane, 4) + if lane < 25 { lane } else { 0 });
}

#[test]
fn a_scalar_buffer_load_rounds_down_and_is_undefined_out_of_range() {
    let code = format!("$sgpr8 = S_BUFFER_LOAD_DWORD_SGPR {DESCRIPTOR}, $sgpr4, 0");
    let machine = machine("gfx900", 0, 100, DWORD_FORMAT);
    machine.clone().set("sgpr4", 14).expect(&code, "$sgpr8", |_| bytes(12, 4));
    machine.set("sgpr4", 100).expect(&code, "$sgpr8", |_| None);
}

fn floats(values: [f32; 4]) -> u128 {
    integers(values.map(|value| value.to_bits() as i32))
}

fn integers(values: [i32; 4]) -> u128 {
    values.iter().rev().fold(0, |all, &value| all << 32 | u128::from(value as u32))
}

fn holding(cpu: &str, stored: u128, flags: u128) -> Machine {
    Machine::new(cpu).memory(BASE, stored.to_le_bytes()).set(&DESCRIPTOR[1..], BASE | 16 << 64 | flags)
}

#[test]
fn typed_loads_and_stores_convert_each_format() {
    let [unorm, snorm, uscaled, sscaled, uint, sint, float] = [0, 1, 2, 3, 4, 5, 7];
    // AMD names the fields of a format from the top bit down, so 2_10_10_10 has its 2 bits in W.
    for (data, number, stored, converted) in [
        (10, unorm, 0xff00_33ff, floats([1.0, 0.2, 0.0, 1.0])),
        (10, snorm, 0x007f_8100, floats([0.0, -1.0, 1.0, 0.0])),
        (10, uscaled, 0x0403_02ff, floats([255.0, 2.0, 3.0, 4.0])),
        (10, sscaled, 0x0403_02ff, floats([-1.0, 2.0, 3.0, 4.0])),
        (10, uint, 0x0403_02ff, integers([255, 2, 3, 4])),
        (12, sint, 0x0004_0003_8000_ffff, integers([-1, -32768, 3, 4])),
        (12, float, 0x7c00_0000_c000_3c00, floats([1.0, -2.0, 0.0, f32::INFINITY])),
        (9, uint, 2 << 30 | 5 << 20 | 6 << 10 | 1023, integers([1023, 6, 5, 2])),
        (8, uint, 5 << 22 | 6 << 12 | 1023 << 2 | 2, integers([2, 1023, 6, 5])),
        (6, float, 0x1c0 << 22 | 0x400 << 11 | 0x3e0, floats([1.5, 2.0, 0.5, 1.0])),
        (7, float, 0x380 << 21 | 0x400 << 10 | 0x1f0, floats([1.5, 2.0, 0.5, 1.0])),
        (14, float, floats([1.5, -2.0, 3.0, 4.0]), floats([1.5, -2.0, 3.0, 4.0])),
    ] {
        let operands = format!("{DESCRIPTOR}, 0, 0, {}, 0, 0", data | number << 4);
        let load = format!("{QUAD} = TBUFFER_LOAD_FORMAT_XYZW_OFFSET {operands}");
        holding("gfx900", stored, XYZW | DWORD_FORMAT).expect(&load, QUAD, |_| converted);
        let store = format!(
            "TBUFFER_STORE_FORMAT_XYZW_OFFSET {QUAD}, {operands}
            {QUAD} = BUFFER_LOAD_DWORDX4_OFFSET {DESCRIPTOR}, 0, 0, 0, 0"
        );
        holding("gfx900", 0, XYZW | DWORD_FORMAT).set(&QUAD[1..], converted).expect(&store, QUAD, |_| stored);
    }
}

#[test]
fn a_format_load_takes_its_format_and_channels_from_the_descriptor() {
    // Two bytes, as unsigned scaled numbers, go to the channels as Y, 1, X, 0.
    let machine = holding("gfx900", 0x0907, 3 << 111 | 2 << 108 | 0o0415 << 96);
    let load = |offset| format!("{QUAD} = BUFFER_LOAD_FORMAT_XYZW_OFFSET {DESCRIPTOR}, 0, {offset}, 0, 0");
    machine.expect(&load(0), QUAD, |_| floats([9.0, 1.0, 7.0, 0.0]));
    machine.expect(&load(16), QUAD, |_| floats([0.0, 1.0, 0.0, 0.0]));
}

#[test]
fn d16_packs_two_halves_in_a_register_from_gfx810() {
    let [x, y] = [255.0, 2.0].map(|value| u128::from(f16::from_f32(value).to_bits()));
    let operands = format!("{DESCRIPTOR}, 0, 0, 42, 0, 0");
    let machine = |cpu| holding(cpu, 0x0403_02ff, XYZW | DWORD_FORMAT);
    for cpu in ["gfx810", "gfx900"] {
        machine(cpu)
            .expect(&format!("$vgpr0 = TBUFFER_LOAD_FORMAT_D16_XY_OFFSET {operands}"), "$vgpr0", |_| y << 16 | x);
    }
    let unpacked = format!("$vgpr0_vgpr1 = TBUFFER_LOAD_FORMAT_D16_XY_gfx80_OFFSET {operands}");
    let (value, undefined) = machine("gfx803").try_run(&unpacked, &["$vgpr0_vgpr1"]).unwrap().bits(0, 0);
    assert_eq!(value & !undefined & 0xffff_0000_ffff, y << 32 | x);
}
