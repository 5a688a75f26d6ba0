//! Properties of the readers and the printer, on seeded random inputs.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::{
    Block, BlockId, Constraint, Flags, FrameIndex, Function, Instruction, Module, Operand, RegFlags, RegOperand,
    Register, VReg, Yaml,
};
use wavecheck_isa::{AddressSpace, Bank, PhysReg, RegClass, RegFile, SubReg, Type};

const REGISTERS: u32 = 4;

fn text() -> impl Strategy<Value = String> {
    vec(select(&['a', 'Z', '7', '_', '-', '.', ' ', '"', '\'', '\\', '#', ':', ';', ',', '{', '\n', 'é'][..]), 0..6)
        .prop_map(String::from_iter)
}

fn register() -> impl Strategy<Value = RegOperand> {
    let register = prop_oneof![
        (0..REGISTERS).prop_map(|number| VReg(number).into()),
        (0..90u16, 1..5u8).prop_map(|(first, dwords)| PhysReg::tuple(RegFile::Sgpr, first, dwords).into()),
        select(vec![PhysReg::EXEC.into(), PhysReg::SCC.into(), Register::None]),
    ];
    (register, any::<u16>(), any::<Option<u16>>(), prop::option::of((0..8u32, 1..4u32))).prop_map(
        |(register, flags, tied_def, part)| {
            let mut operand = RegOperand::new(register, RegFlags::from_bits_truncate(flags) - RegFlags::IMPLICIT);
            operand.subreg = operand.as_virtual().and(part).map(|(first, count)| SubReg::dwords(first, count));
            operand.tied_def = tied_def;
            operand
        },
    )
}

fn operand() -> impl Strategy<Value = Operand> {
    prop_oneof![
        register().prop_map(Operand::Register),
        any::<i64>().prop_map(Operand::Immediate),
        vec(any::<bool>(), 1..140).prop_map(|bits| Operand::Integer(bits.into_iter().collect())),
        // Setting the exponent's bits makes NaNs common.
        (select(vec![16u32, 32, 64]), any::<u64>(), select(vec![0, 0x7ff << 52]))
            .prop_map(|(width, bits, exponent)| { Operand::Float { width, bits: (bits | exponent) >> (64 - width) } }),
        any::<i16>().prop_map(|value| Operand::Float { width: 32, bits: f32::from(value).to_bits().into() }),
        (text(), any::<(bool, i64)>()).prop_map(|(name, (external, offset))| Operand::Symbol {
            name,
            external,
            offset,
            flags: None
        }),
        vec(any::<Option<u32>>(), 1..4).prop_map(Operand::ShuffleMask),
        any::<u32>().prop_map(|id| Operand::Frame(FrameIndex::Fixed(id))),
        Just(Operand::Block(BlockId(0))),
    ]
}

fn instruction() -> impl Strategy<Value = Instruction> {
    (vec(register(), 0..3), vec(operand(), 0..4), vec(register(), 0..2), any::<(u32, bool)>()).prop_map(
        |(defs, operands, implicit, (flags, bundled))| {
            let mut instruction = Instruction::new("V_ANY_e32");
            (instruction.defs, instruction.operands, instruction.implicit) = (defs, operands, implicit);
            instruction.defs.iter_mut().for_each(|def| def.flags |= RegFlags::DEF);
            instruction.implicit.iter_mut().for_each(|operand| operand.flags |= RegFlags::IMPLICIT);
            (instruction.flags, instruction.bundled) = (Flags::from_bits_truncate(flags), bundled);
            instruction
        },
    )
}

fn yaml() -> impl Strategy<Value = Yaml> {
    text().prop_map(Yaml::Scalar).prop_recursive(3, 12, 3, |inner| {
        let map = btree_map(text(), inner.clone(), 0..3).prop_map(|entries| Yaml::Map(entries.into_iter().collect()));
        prop_oneof![vec(inner, 0..3).prop_map(Yaml::List), map]
    })
}

fn function() -> impl Strategy<Value = Function> {
    let class = Constraint::Class(RegClass::from_name("vreg_64").unwrap());
    let constraint = select(vec![Constraint::None, Constraint::Bank(Bank::Vcc), class]);
    let ty = select(vec![None, Some(Type::scalar(24)), Some(Type::pointer(AddressSpace::LOCAL).vector(2))]);
    (text(), yaml(), vec((constraint, ty), REGISTERS as usize), vec(vec(instruction(), 0..5), 1..3)).prop_map(
        |(name, info, registers, blocks)| {
            let mut function = Function::default();
            function.name = name;
            function.header.set("machineFunctionInfo", info);
            for (constraint, ty) in registers {
                function.new_register(constraint, ty);
            }
            for (mut instructions, id) in blocks.into_iter().zip(0..) {
                instructions.iter_mut().take(1).for_each(|first| first.bundled = false);
                let mut block = Block::new(BlockId(id));
                block.instructions = instructions;
                function.blocks.push(block);
            }
            let named: Vec<_> = function.instructions().flat_map(Instruction::registers).map(|o| o.register).collect();
            function.registers.retain(|&register, _| named.contains(&register.into()));
            function
        },
    )
}

/// A fixture with a few stretches replaced by troublesome text.
fn mutated(original: &'static str) -> impl Strategy<Value = String> {
    let pieces =
        ["", "\n", "\"", "é", "%", "(", ")", "{", "}", "[", "<", ":", ",", "0", "-", "/*", "4294967295", "\n---"];
    vec((any::<Index>(), 0..12usize, select(pieces.to_vec())), 1..4).prop_map(|edits| {
        let mut symbols: Vec<char> = original.chars().collect();
        for (place, length, piece) in edits {
            let start = place.index(symbols.len());
            symbols.splice(start..symbols.len().min(start + length), piece.chars());
        }
        String::from_iter(symbols)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn reading_what_was_printed_is_the_identity(function in function()) {
        let text = function.to_string();
        prop_assert_eq!(text.parse(), Ok(Module::new(None, vec![function])), "{}", text);
    }

    #[test]
    fn damaged_text_is_read_or_refused_at_a_real_line(
        text in prop_oneof![mutated(include_str!("fixtures/syntax.mir")), mutated(include_str!("fixtures/pipeline.dump"))],
    ) {
        let (module, errors) = Module::read_leniently(&text);
        for error in errors {
            prop_assert_eq!(text.lines().nth(error.line() - 1).unwrap_or("").trim_end(), error.source_line());
        }
        prop_assert_eq!(module.to_string().lines().filter(|line| *line == "body: |").count(), module.functions.len());
    }

    #[test]
    fn damaged_ir_still_gives_sound_layouts(text in mutated(include_str!("fixtures/module.ll"))) {
        for global in IrModule::parse(&text).globals {
            prop_assert!(global.align.is_power_of_two());
        }
    }
}
