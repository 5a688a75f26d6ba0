//! Reading llc's per-pass dumps.

use wavecheck_isa::mir::{DumpBody, Function, Module, read_dump};

const DUMP: &str = include_str!("fixtures/pipeline.dump");

fn dumped() -> Function {
    Module::read_leniently(DUMP).0.functions.remove(0)
}

#[test]
fn each_header_gives_one_entry() {
    let entries = read_dump(DUMP);
    let summary = entries.iter().map(|entry| {
        let body = match entry.body {
            DumpBody::Unchanged => "unchanged",
            DumpBody::Machine(_) => "machine",
            DumpBody::Unreadable(_) => "unreadable",
            DumpBody::Other => "other",
        };
        (entry.pass_name.as_str(), entry.pass_argument.as_deref(), entry.function.as_str(), body)
    });
    assert_eq!(
        summary.collect::<Vec<_>>(),
        [
            ("Module Verifier", Some("verify"), "", "other"),
            ("Early Sweep", None, "walk on", "unchanged"),
            ("Alias Analysis (stateless impl)", Some("some-pass"), "walk on", "machine"),
            ("Late Sweep", Some("late"), "other", "other"),
            ("", None, "cut", "unreadable"),
        ]
    );
    assert_eq!(Module::read_leniently(&DUMP.replace('\n', "\r\n")), Module::read_leniently(DUMP));
}

#[test]
fn a_dumped_function_prints_as_ordinary_mir() {
    let text = dumped().to_string();
    assert_eq!(
        text,
        r#"---
name: 'walk on'
legalized: false
regBankSelected: false
selected: true
failedISel: false
tracksRegLiveness: true
liveins:
  - { reg: '$vgpr0', virtual-reg: '%0' }
  - { reg: '$sgpr4' }
fixedStack:
  - { id: 0, offset: 4, size: 4, alignment: 4, stack-id: default }
  - { id: 1, offset: 0, size: 4, alignment: 16, stack-id: default }
stack:
  - { id: 1, offset: -8, size: 8, alignment: 4, stack-id: sgpr-spill }
  - { id: 2, offset: 0, type: variable-sized, alignment: 1, stack-id: default }
body: |
  bb.0.entry:
    successors: %bb.1(0x80000000)
    liveins: $vgpr0
    %0:vgpr_32 = COPY $vgpr0
    %1:vgpr_32 = V_MOV_B32_dpp %0(tied-def 0), %0, 1, 15, 15, 0, implicit $exec
    BUNDLE implicit-def $sgpr0 {
      $sgpr0 = S_MOV_B32 %stack.1
    }

  bb.1:
    successors:
    INLINEASM &"nop ; [x]", 1, 9, %1
    $sgpr30_sgpr31 = SI_CALL $sgpr0_sgpr1, 0, amdgpu_allvgprs
...
"#
    );
    // MIR has no way to spell the source lines of a dump.
    let mut expected = dumped();
    expected.blocks.iter_mut().flat_map(|block| &mut block.instructions).for_each(|one| one.location = None);
    assert_eq!(text.parse::<Module>().unwrap().functions, [expected]);
}

#[test]
fn an_error_points_into_the_dump() {
    let (_, errors) = Module::read_leniently(&DUMP.replace("COPY $vgpr0", "COPY $wgpr0"));
    assert_eq!((errors[0].line(), errors[0].column(), errors[0].function()), (19, 25, Some("walk on")));
}

#[test]
fn only_what_lasts_through_the_pipeline_is_inherited() {
    let text =
        "name: f\nselected: false\nframeInfo: { stackSize: 8, hasCalls: true }\nmachineFunctionInfo: { ldsSize: 64 }";
    let mut function = dumped();
    function.inherit_header(&text.parse::<Module>().unwrap().functions[0]);
    assert_eq!((function.machine_info().integer("ldsSize"), function.header.flag("selected")), (Some(64), Some(true)));
    let frame = function.header.get("frameInfo").unwrap();
    assert_eq!((frame.flag("hasCalls"), frame.integer("stackSize")), (Some(true), None));
}

#[test]
fn a_call_keeps_vcc_if_its_mask_says_so() {
    let dump = "# Machine code for function f: IsSSA\n\nbb.0:\n  \
                $sgpr30_sgpr31 = SI_CALL $sgpr0_sgpr1, 0, <regmask $scc $vcc $vcc_hi $vcc_lo $sgpr7>\n\n\
                # End machine code for function f.\n";
    let function = Module::read_leniently(dump).0.functions.remove(0);
    let call = function.display(function.instructions().next().unwrap()).to_string();
    assert!(call.ends_with("CustomRegMask($vcc_hi,$vcc_lo,$sgpr7)"), "{call}");
}
