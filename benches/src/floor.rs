//! The least that an interpreter of masked 64-lane instructions can do: dispatch, compute, merge under EXEC.
//!
//! It knows four instructions, and nothing of modifiers, float modes or undefined bits. Its time for an instruction is
//! the unit in which the real interpreter is measured.

use std::hint::black_box;

use wavecheck::sim::{LANES, LaneMask, with_host_vectors};

use crate::loops::{REPEATS, initial_value};

const REGISTERS: usize = 16;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Register([u32; LANES]);

impl Register {
    fn of_mask(mask: LaneMask) -> Self {
        Self(std::array::from_fn(|lane| if mask.contains(lane) { u32::MAX } else { 0 }))
    }
}

#[derive(Clone, Copy)]
enum Opcode {
    Add,
    Multiply,
    FusedMultiplyAdd,
    Select,
}

#[derive(Clone, Copy)]
struct Instruction {
    opcode: Opcode,
    result: u8,
    sources: [u8; 3],
}

/// The instructions of [`crate::loops::MIXED`].
const BODY: [Instruction; 4] = [
    Instruction { opcode: Opcode::Multiply, result: 0, sources: [0, 1, 0] },
    Instruction { opcode: Opcode::FusedMultiplyAdd, result: 4, sources: [4, 5, 6] },
    Instruction { opcode: Opcode::Add, result: 2, sources: [2, 3, 0] },
    Instruction { opcode: Opcode::Select, result: 3, sources: [0, 2, 0] },
];

/// Runs the loop, and gives the number of instructions executed and the final `$vgpr0` to `$vgpr15`.
pub fn run(iterations: u32, exec: LaneMask, vcc: LaneMask) -> (u64, [[u32; LANES]; REGISTERS]) {
    let mut registers = std::array::from_fn(|index| Register(std::array::from_fn(|lane| initial_value(index, lane))));
    let code = black_box(BODY.repeat(REPEATS));
    let (exec, vcc) = (Register::of_mask(exec), Register::of_mask(vcc));
    with_host_vectors(
        &mut registers,
        #[inline(always)]
        |registers| interpret(&code, iterations, registers, &exec, &vcc),
    );
    (code.len() as u64 * u64::from(iterations), registers.map(|register| register.0))
}

#[inline(always)]
fn interpret(code: &[Instruction], iterations: u32, file: &mut [Register; REGISTERS], exec: &Register, vcc: &Register) {
    for _ in 0..iterations {
        for instruction in code {
            match instruction.opcode {
                Opcode::Add => apply(file, instruction, exec, |_, [a, b, _]| a.wrapping_add(b)),
                Opcode::Multiply => apply(file, instruction, exec, |_, [a, b, _]| a.wrapping_mul(b)),
                Opcode::Select => apply(file, instruction, exec, |lane, [a, b, _]| blend(vcc.0[lane], b, a)),
                Opcode::FusedMultiplyAdd => apply(file, instruction, exec, |_, [a, b, c]| {
                    f32::from_bits(a).mul_add(f32::from_bits(b), f32::from_bits(c)).to_bits()
                }),
            }
        }
    }
}

#[inline(always)]
fn blend(mask: u32, set: u32, clear: u32) -> u32 {
    set & mask | clear & !mask
}

#[inline(always)]
fn apply(
    file: &mut [Register; REGISTERS],
    instruction: &Instruction,
    exec: &Register,
    operation: impl Fn(usize, [u32; 3]) -> u32,
) {
    let index = |register: u8| usize::from(register) % REGISTERS;
    let [a, b, c] = instruction.sources;
    let (a, b, c, old) = (&file[index(a)], &file[index(b)], &file[index(c)], &file[index(instruction.result)]);
    let mut merged = Register([0; LANES]);
    for (lane, word) in merged.0.iter_mut().enumerate() {
        *word = blend(exec.0[lane], operation(lane, [a.0[lane], b.0[lane], c.0[lane]]), old.0[lane]);
    }
    file[index(instruction.result)] = merged;
}
