//! Reading and printing MIR.

use wavecheck_isa::mir::{Function, Instruction, Module, Operand, SyntaxError, VReg, Yaml};
use wavecheck_isa::{AddressSpace, SubReg, Type};

const SYNTAX: &str = include_str!("fixtures/syntax.mir");

fn instruction(text: &str) -> Instruction {
    Function::default().parse_instruction(text).unwrap()
}

fn error(text: &str) -> SyntaxError {
    text.parse::<Module>().unwrap_err()
}

#[test]
fn printing_normalises_the_spelling_and_keeps_the_meaning() {
    let module: Module = SYNTAX.parse().unwrap();
    assert!(module.ir.as_ref().unwrap().starts_with("@\"odd name\" = addrspace(1) global i32 0\n\ndefine"));
    assert_eq!(
        module.functions[0].to_string(),
        r#"---
name: kitchen_sink
tracksRegLiveness: true
liveins:
  - { reg: '$sgpr4_sgpr5', virtual-reg: '%8' }
stack:
  - { id: 0, name: slot, size: 4, alignment: 4 }
constants:
alignment: 4
registers:
  - { id: 7, class: sreg_32, preferred-register: '$sgpr3' }
  - { id: 8, class: sgpr_64 }
body: |
  bb.0.entry (align 4):
    successors: %bb.1(0x60000000), %bb.2(0x20000000)
    liveins: $vgpr0, $sgpr4_sgpr5:0x0000000000000003
    %0:vgpr_32 = COPY $vgpr0
    undef %pair.sub1:vreg_64 = V_MOV_B32_e32 %stack.0, implicit $exec
    %wide:_(s96) = G_CONSTANT i96 -2
    %1:_(p1) = G_GLOBAL_VALUE @"odd name" + 4
    %2:_(<2 x s16>) = G_LOAD %1 :: (volatile load (<2 x s16>) from @"odd name", addrspace 1)
    %3:_(<2 x s16>) = nnan nsz G_FADD %2, %2
    %4:_(<2 x s16>) = G_SHUFFLE_VECTOR %3, %2, shufflemask(undef, 3)
    S_CBRANCH_EXECZ %bb.2, implicit $exec

  bb.1:
    BUNDLE implicit-def $sgpr0 {
      $sgpr0 = S_MOV_B32 1
      S_NOP 0, implicit internal $sgpr0
    }
    S_NOP 1 {
      S_NOP 2
    }
    INLINEASM &"; not a comment", 1, 12, implicit-def early-clobber $vcc, 13, 5

  bb.2:
    successors:
    SOME_FUTURE_OPCODE $noreg, killed undef %5:sreg_32, csr_amdgpu, debug-instr-number 1
...
"#
    );
    assert_eq!(module.to_string().parse(), Ok(module));
}

#[test]
fn only_the_members_of_a_bundle_are_marked() {
    let module: Module = SYNTAX.parse().unwrap();
    let marks: Vec<_> = module.functions[0].blocks[1].instructions.iter().map(|member| member.bundled).collect();
    assert_eq!(marks, [false, true, true, false, true, false]);
}

#[test]
fn files_as_editors_save_them_read_the_same() {
    let expected = SYNTAX.parse::<Module>();
    for variant in [
        SYNTAX.replace('\n', "\r\n"),
        SYNTAX.replace('\n', " \t \n"),
        format!("\u{feff}{SYNTAX}"),
        SYNTAX.trim_end().to_owned(),
        SYNTAX.replace("...\n", ""),
        SYNTAX.replace(":             |", ":\t|"),
    ] {
        assert_eq!(variant.parse(), expected, "{variant}");
    }
}

#[test]
fn floats_become_the_bits_of_their_own_width() {
    for (literal, width, bits) in [
        ("float 1.5", 32, 0x3fc0_0000),
        ("float -0.000000e+00", 32, 0x8000_0000),
        ("float 0x3FC45F3060000000", 32, 0x3e22_f983),
        ("float 0x36A0000000000000", 32, 1),
        ("float 0xFFF0000020000000", 32, 0xff80_0001),
        ("half 2.0", 16, 0x4000),
        ("half 0xH7D01", 16, 0x7d01),
        ("bfloat 0xR3F80", 16, 0x3f80),
        ("double 0x7FF0000000000001", 64, 0x7ff0_0000_0000_0001),
    ] {
        assert_eq!(
            instruction(&format!("G_FCONSTANT {literal}")).operands,
            [Operand::Float { width, bits }],
            "{literal}"
        );
    }
    assert_eq!(instruction("G_FCONSTANT fp128 0xL01").operands, [Operand::Other("fp128 0xL01".to_owned())]);
}

#[test]
fn integers_have_any_width() {
    for (literal, length, ones) in
        [("i1 true", 1, vec![0]), ("i4 -3", 4, vec![0, 2, 3]), ("i72 36893488147419103233", 72, vec![0, 65])]
    {
        let [Operand::Integer(bits)] = &instruction(&format!("G_CONSTANT {literal}")).operands[..] else { panic!() };
        assert_eq!((bits.len(), bits.iter_ones().collect()), (length, ones), "{literal}");
    }
}

#[test]
fn a_memory_operand_promises_the_alignment_of_its_own_address() {
    for (text, align) in [
        ("load (s32)", 4),
        ("load (s24)", 4),
        ("load (s1)", 1),
        ("load (<3 x s32>)", 16),
        ("load unknown-size", 1),
        ("store (s64) into %ir.out, align 2", 2),
        ("load (s64) from %ir.in + 4", 4),
        ("load (s32) from `ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @a, i64 1)` + 8, basealign 16", 8),
        ("load (s32) from unknown-address - 2, align 2, basealign 4", 2),
    ] {
        assert_eq!(instruction(&format!("G_LOAD :: ({text})")).memory[0].align, align, "{text}");
    }
    let text = r#"G_X :: ("amdgpu-noclobber" load store syncscope("agent") seq_cst (p3) on got, !tbaa !2, !range !5, addrspace 1)"#;
    let memory = &instruction(text).memory[0];
    assert!(memory.load && memory.store && memory.atomic && !memory.volatile);
    assert_eq!(
        (memory.ty, memory.address_space),
        (Some(Type::pointer(AddressSpace::LOCAL)), Some(AddressSpace::GLOBAL))
    );
    assert_eq!((memory.tbaa, memory.range), (Some(2), Some(5)));
}

#[test]
fn errors_point_at_their_cause() {
    for (line, column, message) in [
        ("$vgpr256 = COPY $vgpr0", 1, "unknown register `$vgpr256`"),
        ("%0:xreg_32 = COPY $vgpr0", 4, "unknown register class or bank `xreg_32`"),
        ("%0 = COPY %1.sub40", 14, "unknown subregister index `sub40`"),
        ("S_NOP /* é */ sideways", 15, "expected an operand, found `sideways`"),
        ("S_NOP 0 1", 9, "expected `,` or the end of the line, found `1`"),
        ("S_NOP 99999999999999999999", 7, "the number 99999999999999999999 is out of range"),
        ("S_BRANCH %bb.3", 10, "there is no block bb.3"),
        ("bb.0:", 1, "bb.0 is defined twice"),
        ("BUNDLE {", 8, "this bundle is not closed"),
        ("%0:_(s32) = COPY %0(s64)", 21, "this register is `s32` elsewhere, not `s64`"),
        ("%0:_(<4096 x s32>) = G_IMPLICIT_DEF", 6, "the type is wider than the limit of 65536 bits"),
        ("G_LOAD :: (load (s32), align 3)", 30, "an alignment must be a power of two"),
    ] {
        let error = error(&format!("# one\r\n---\r\nname: f\r\nbody: |\r\n  bb.0:\r\n    {line}\r\n"));
        assert_eq!((error.line(), error.column(), error.message()), (6, column + 4, message));
        assert_eq!((error.source_line().trim_start(), error.function()), (line, Some("f")));
    }
}

#[test]
fn a_header_error_after_the_body_has_its_own_line() {
    let error = error("---\nname: f\nbody: |\n  bb.0:\n    S_NOP 0\nstack: *alias\n");
    assert_eq!((error.line(), error.source_line(), error.function()), (6, "stack: *alias", Some("f")));
}

#[test]
fn a_repeated_key_must_agree_with_itself() {
    let once: Module = "name: f\nlegalized: true".parse().unwrap();
    assert_eq!("name: f\nlegalized: true\nlegalized: true".parse::<Module>().unwrap().to_string(), once.to_string());
    let many_keys: String = (0..2000).map(|key| format!("key{key}: 1\n")).collect();
    for (rest, line, message) in [
        ("registers: []\nregisters: [{ id: 0, class: vgpr_32 }]", 3, "`registers:` is given twice"),
        ("body: |\n  bb.0:\nname: g\nbody: |\n  bb.0:", 4, "needs a line of `---`"),
        (&many_keys, 1025, "the limit of 1024"),
    ] {
        let error = error(&format!("name: f\n{rest}\n"));
        assert!(error.line() == line && error.message().contains(message), "{error}");
    }
}

#[test]
fn a_broken_function_costs_only_itself() {
    let (module, errors) = Module::read_leniently("name: a\n---\nname: b\nbody: |\n  ?\n---\nname: c\n---\nname: a\n");
    assert_eq!(module.functions.iter().map(|function| &function.name).collect::<Vec<_>>(), ["a", "c"]);
    assert_eq!(errors.iter().map(SyntaxError::function).collect::<Vec<_>>(), [Some("b"), Some("a")]);
}

#[test]
fn other_kinds_of_file_are_named() {
    let deep = format!("name: f\nstack: {}", "[".repeat(Yaml::MAX_DEPTH) + &"]".repeat(Yaml::MAX_DEPTH));
    for (text, cause) in [
        (" \n", "empty"),
        ("# nothing\n", "comments"),
        ("\x7fELF\x02\0\0", "binary"),
        ("; ModuleID = 'a'\ndefine void @f() {\n", "LLVM IR"),
        ("Dear reader", "`name:`"),
        (&deep, "limit of 32 levels"),
    ] {
        assert!(error(text).message().contains(cause), "{}", error(text));
    }
}

#[test]
fn parsed_instructions_share_the_functions_registers() {
    let mut function = Function::default();
    let first = function.parse_instruction("%sum:vgpr_32 = COPY $vgpr0").unwrap();
    let second = function.parse_instruction("%copy:vgpr_32 = COPY %sum ; comment").unwrap();
    assert_eq!(second.uses().next().unwrap().register, first.defs[0].register);
    assert_eq!(second.defs[0].as_virtual(), Some(VReg(VReg::FIRST_NAMED.0 + 1)));
    assert_eq!(function.display(&second).to_string(), "%copy:vgpr_32 = COPY %sum");
    assert!(function.parse_instruction("S_NOP 0\nS_NOP 1").is_err());
}

#[test]
fn raw_subregister_numbers_reach_the_last_dword() {
    let names = [3, 5, 171, 180, 181, 281].map(|number| SubReg::from_number(number).map(|subreg| subreg.offset() / 32));
    assert_eq!(names, [Some(0), None, Some(17), Some(18), None, Some(31)]);
}
