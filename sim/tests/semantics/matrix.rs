//! Matrix instructions on small integers, which every way of adding gets exactly, in the layouts of AMD's manuals.

use half::f16;

use crate::machine::Machine;

fn a(i: u128, k: u128) -> u128 {
    (3 * i + 5 * k) % 7
}

fn b(k: u128, j: u128) -> u128 {
    (k * j + k + 2 * j) % 5
}

fn c(i: u128, j: u128) -> u128 {
    100 * i + j
}

fn product(i: u128, j: u128, depth: u128) -> u128 {
    (0..depth).map(|k| a(i, k) * b(k, j)).sum::<u128>() + c(i, j)
}

fn half(value: u128) -> u128 {
    f16::from_f32(value as f32).to_bits().into()
}

fn single(value: u128) -> u128 {
    (value as f32).to_bits().into()
}

fn tuple(first: u128, count: u128) -> String {
    format!("${}", (first..first + count).map(|index| format!("vgpr{index}")).collect::<Vec<_>>().join("_"))
}

/// Fills registers from `first` on with items of so many bits, given each one's lane and position.
fn fill(machine: Machine, first: u128, count: u128, bits: u128, item: impl Fn(u128, u128) -> u128) -> Machine {
    let each = 32 / bits;
    (0..count).fold(machine, |machine, register| {
        let dword = |lane| (0..each).map(|part| item(lane, register * each + part) << (bits * part)).sum();
        machine.lanes(&format!("vgpr{}", first + register), dword)
    })
}

/// D is in the registers from `$vgpr32` on.
fn expect(machine: &Machine, instruction: &str, count: u128, item: impl Fn(u128, u128) -> u128) {
    let code = format!("{} = {instruction}", tuple(32, count));
    (0..count).for_each(|register| machine.expect(&code, &tuple(32 + register, 1), |lane| item(lane, register)));
}

#[test]
fn mfma_of_16_by_16_halves_ignores_exec() {
    for cpu in ["gfx90a", "gfx942"] {
        let machine = fill(Machine::new(cpu).exec(1), 0, 2, 16, |lane, item| half(a(lane % 16, lane / 16 * 4 + item)));
        let machine = fill(machine, 2, 2, 16, |lane, item| half(b(lane / 16 * 4 + item, lane % 16)));
        let machine = fill(machine, 4, 4, 32, |lane, item| single(c(lane / 16 * 4 + item, lane % 16)));
        let code = format!("V_MFMA_F32_16X16X16F16_vgprcd_e64 $vgpr0_vgpr1, $vgpr2_vgpr3, {}, 0, 0, 0", tuple(4, 4));
        expect(&machine, &code, 4, |lane, item| single(product(lane / 16 * 4 + item, lane % 16, 16)));
    }
}

#[test]
fn mfma_of_32_by_32_deals_out_rows_in_fours() {
    let row = |lane, item| item / 4 * 8 + lane / 32 * 4 + item % 4;
    let machine = fill(Machine::new("gfx90a"), 0, 1, 8, |lane, item| a(lane % 32, lane / 32 * 4 + item));
    let machine = fill(machine, 1, 1, 8, |lane, item| b(lane / 32 * 4 + item, lane % 32));
    let machine = fill(machine, 2, 16, 32, |lane, item| c(row(lane, item), lane % 32));
    let code = format!("V_MFMA_I32_32X32X8I8_vgprcd_e64 $vgpr0, $vgpr1, {}, 0, 0, 0", tuple(2, 16));
    expect(&machine, &code, 16, |lane, item| product(row(lane, item), lane % 32, 8));
}

#[test]
fn blocks_can_share_their_first_matrix() {
    let machine = Machine::new("gfx90a").lanes("vgpr0", single).lanes("vgpr1", |lane| single(lane + 1));
    // Each four blocks take A from the second of them.
    let code = "V_MFMA_F32_4X4X1F32_vgprcd_e64 $vgpr0, $vgpr1, 0, 2, 1, 0";
    expect(&machine, code, 4, |lane, row| single((lane / 16 * 16 + 4 + row) * (lane + 1)));
}

#[test]
fn a_sparse_matrix_has_two_of_each_four_columns() {
    let machine = fill(Machine::new("gfx942"), 0, 2, 16, |lane, item| half(a(lane % 16, lane / 16 * 4 + item)));
    let machine = fill(machine, 2, 4, 16, |lane, item| half(b(lane / 16 * 8 + item, lane % 16)));
    // The stored elements stand in columns 0 and 2 of one four, and 1 and 3 of the next.
    let (columns, indices) = ([0, 2, 5, 7], 0b11_01_10_00);
    let machine = fill(machine, 32, 4, 32, |_, _| 0).set("vgpr6", indices);
    let code = format!("V_SMFMAC_F32_16X16X32_F16_e64 $vgpr0_vgpr1, {}, $vgpr6, 0, 0, {}", tuple(2, 4), tuple(32, 4));
    expect(&machine, &code, 4, |lane, item| {
        let term =
            |stored| a(lane / 16 * 4 + item, stored) * b(stored / 4 * 8 + columns[stored as usize % 4], lane % 16);
        single((0..16).map(term).sum())
    });
}

#[test]
fn wmma_on_gfx11_has_a_copy_of_each_factor_in_each_row() {
    let machine = fill(Machine::new("gfx1100"), 0, 4, 8, |lane, k| a(lane % 16, k));
    let machine = fill(machine, 4, 4, 8, |lane, k| b(k, lane % 16));
    let machine = fill(machine, 8, 8, 32, |lane, item| c(2 * item + lane / 16, lane % 16));
    let [first, second, addend] = [tuple(0, 4), tuple(4, 4), tuple(8, 8)];
    let code = format!("V_WMMA_I32_16X16X16_IU8_threeaddr_w32 8, {first}, 8, {second}, 8, {addend}, 0, 0, 0");
    expect(&machine, &code, 8, |lane, item| product(2 * item + lane / 16, lane % 16, 16));
}

#[test]
fn wmma_on_gfx12_splits_each_factor_between_the_rows() {
    let k = |lane, item| item / 4 * 8 + lane / 16 * 4 + item % 4;
    let machine = fill(Machine::new("gfx1201"), 0, 4, 16, |lane, item| half(a(lane % 16, k(lane % 32, item))));
    let machine = fill(machine, 4, 4, 16, |lane, item| half(b(k(lane % 32, item), lane % 16)));
    let machine = fill(machine, 8, 8, 32, |lane, item| single(c(lane / 16 * 8 + item, lane % 16)));
    let [first, second, addend] = [tuple(0, 4), tuple(4, 4), tuple(8, 8)];
    let code = format!("V_WMMA_F32_16X16X16_F16_w32_threeaddr 8, {first}, 8, {second}, 8, {addend}, 0, 0");
    expect(&machine, &code, 8, |lane, item| single(product(lane / 16 * 8 + item, lane % 16, 16)));
}
