//! The opcodes and the intrinsic that a matrix row stands for. A, B and C are sources 0, 1 and 2.

use super::row::{MatrixFamily, MatrixRow, Number};
use super::table::MatrixOp;
use crate::field::Field::{self, *};
use crate::opcode::operation::Operation;
use crate::opcode::table::Table;
use crate::target::Features as F;

const A: Field = Source(0);
const B: Field = Source(1);
const C: Field = Source(2);

/// A suffix, what it needs, and its operands.
type Variant = (String, F, Vec<Field>);

pub(in crate::opcode) fn add(table: &mut Table) {
    for &(op, name) in MatrixOp::ALL {
        let row = op.row();
        let mut add = |name: String, requires, layout: Vec<Field>| {
            table.add(name, Operation::Matrix(op)).takes(1, layout.leak()).needs(row.requires | requires);
        };
        add(intrinsic_name(name), F::empty(), intrinsic_layout(row));
        for (suffix, requires, layout) in variants(row) {
            add([name, &suffix].concat(), requires, layout);
        }
    }
}

fn intrinsic_name(opcode: &str) -> String {
    // These few have a dot before the factors' format, where the opcode has nothing.
    let dotted =
        opcode.replace("XF32", "_XF32").replace("16X16X32I8", "16X16X32_I8").replace("32X32X16I8", "32X32X16_I8");
    dotted.replacen('V', "amdgcn", 1).replace('_', ".").to_lowercase()
}

fn intrinsic_layout(row: &MatrixRow) -> Vec<Field> {
    match row.family {
        MatrixFamily::Mfma => vec![A, B, C, BroadcastSize, BroadcastBlock, LanePattern],
        MatrixFamily::Smfmac => vec![A, B, C, Sparsity, BroadcastSize, SparsitySet],
        MatrixFamily::Wmma if row.sum.is_integer() => vec![Signed(0), A, Signed(1), B, C, Clamp],
        MatrixFamily::Wmma if row.sum.bits() == 16 => vec![A, B, C, HighHalves],
        MatrixFamily::Wmma => vec![A, B, C],
        MatrixFamily::Swmmac if row.sum.is_integer() => vec![Signed(0), A, Signed(1), B, C, Sparsity, Clamp],
        MatrixFamily::Swmmac => vec![A, B, C, Sparsity],
    }
}

fn variants(row: &MatrixRow) -> Vec<Variant> {
    match row.family {
        MatrixFamily::Mfma => {
            // The forms that tie C to D exist where D is more than four registers.
            let has_mac = row.blocks * row.size * row.size * row.sum.bits() > 64 * 128;
            let ties = ["", "_mac"].into_iter().take(1 + usize::from(has_mac));
            let files = [("", F::empty()), ("_vgprcd", F::GFX90A_OPCODES)];
            let variant = |tie, (file, requires)| (format!("{tie}{file}_e64"), requires, intrinsic_layout(row));
            ties.flat_map(|tie| files.map(|file| variant(tie, file))).collect()
        }
        MatrixFamily::Smfmac => vec![("_e64".into(), F::empty(), vec![A, B, Sparsity, BroadcastSize, SparsitySet, C])],
        MatrixFamily::Wmma | MatrixFamily::Swmmac => {
            let ties = ["twoaddr", "threeaddr"].into_iter().take(if row.is_sparse() || row.is_tied { 1 } else { 2 });
            let mut variants = Vec::new();
            for (tie, (wave, needs_wave)) in ties.flat_map(|tie| [(tie, ("w32", F::WAVE32)), (tie, ("w64", F::WAVE64))])
            {
                if !row.requires.contains(F::GFX12_OPCODES) {
                    variants.push((format!("_{tie}_{wave}"), needs_wave | F::BEFORE_GFX12, gfx11_layout(row)));
                }
                if !row.is_tied {
                    let layout = gfx12_layout(row, needs_wave);
                    variants.push((format!("_{wave}_{tie}"), needs_wave | F::GFX12_OPCODES, layout));
                }
            }
            variants
        }
    }
}

/// The unused operands repeat bits of the modifiers.
fn gfx11_layout(row: &MatrixRow) -> Vec<Field> {
    let tail: &[_] = match row.sum {
        Number::I32 => &[Clamp, Unused, Unused],
        Number::F16 | Number::Bf16 => &[Unused; 4],
        _ => &[Unused; 2],
    };
    [&[Modifiers(0), A, Modifiers(1), B, Modifiers(2), C], tail].concat()
}

fn gfx12_layout(row: &MatrixRow, wave: F) -> Vec<Field> {
    let (is_integer, has_byte_floats) = (row.sum.is_integer(), matches!(row.factors[0], Number::Fp8 | Number::Bf8));
    let factors: &[_] = if has_byte_floats { &[A, B] } else { &[Modifiers(0), A, Modifiers(1), B] };
    let addend: &[_] = match row.is_sparse() {
        // One set of indices fills the register.
        true if row.depth == 64 && wave == F::WAVE32 => &[C, Sparsity],
        true => &[C, Sparsity, SparsitySet],
        false if is_integer => &[C],
        false => &[Modifiers(2), C],
    };
    let tail: &[_] = match row.is_sparse() && has_byte_floats {
        true => &[],
        false if is_integer => &[Clamp, Unused],
        false => &[Unused; 2],
    };
    [factors, addend, tail].concat()
}
