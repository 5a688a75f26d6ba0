//! A kernel in its author's terms: its name, its launch and its arrays.

use std::fs;

use assert_cmd::Command;
use serde_json::json;

use crate::desk::Desk;

const KERNEL: &str = "
target triple = \"amdgcn-amd-amdhsa\"
define amdgpu_kernel void @_Z6offsetPKfPffs(ptr addrspace(1) %from, ptr addrspace(1) %to, float %bias, i16 %count) #0 {
  %own = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = shl i32 %group, 1
  %index = add i32 %first, %own
  %limit = sext i16 %count to i32
  %is.inside = icmp slt i32 %index, %limit
  br i1 %is.inside, label %work, label %end
work:
  %source = getelementptr float, ptr addrspace(1) %from, i32 %index
  %place = getelementptr float, ptr addrspace(1) %to, i32 %index
  %value = load float, ptr addrspace(1) %source
  %sum = fadd float %value, %bias, !dbg !2
  store float %sum, ptr addrspace(1) %place
  br label %end
end:
  ret void
}
attributes #0 = { \"target-cpu\"=\"gfx1100\" \"amdgpu-flat-work-group-size\"=\"1,64\" }
!0 = !DIFile(filename: \"offset.hip\", directory: \"/src\")
!1 = distinct !DISubprogram(name: \"offset\", file: !0, line: 3)
!2 = !DILocation(line: 7, column: 9, scope: !1)
";

const LAUNCH: &str = "--grid 2 --block 2";

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn npy(description: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{description:117}\n").as_bytes(), data].concat()
}

fn desk() -> Desk {
    let desk = Desk::with(&[("k.llir", KERNEL), ("wrong.ll", &KERNEL.replace("fadd", "fsub"))]);
    fs::write(desk.path("x.bin"), floats(&[1.0, 2.0, 3.0, 4.0])).unwrap();
    desk
}

#[test]
fn results_are_saved_as_their_buffers_were_given() {
    let (desk, square) = (desk(), "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }");
    fs::write(desk.path("y.npy"), npy(square, &floats(&[9.0; 4]))).unwrap();
    let outcome = desk.run(&format!("run k.llir {LAUNCH} --arg x.bin --arg y.npy --arg -0.5 --arg 3 --save out"));
    assert!(outcome.stdout.contains("to = f32[4] 0.5 1.5 2.5 9.0\n"), "{}{}", outcome.stdout, outcome.stderr);
    assert_eq!(fs::read(desk.path("out/to.npy")).unwrap(), npy(square, &floats(&[0.5, 1.5, 2.5, 9.0])));
    assert_eq!(fs::read(desk.path("out/from.bin")).unwrap(), fs::read(desk.path("x.bin")).unwrap());

    desk.run(&format!("run k.llir {LAUNCH} --arg bias=f32:1 --arg 4 --arg from=f32:x.bin --arg f32[4] --save new"));
    let again = desk.run(&format!("run k.llir {LAUNCH} --arg new/to.npy --arg f32:0,0,0,0 --arg 1 --arg 4"));
    assert!(again.stdout.contains("to = f32[4] 3.0 4.0 5.0 6.0\n"), "{}{}", again.stdout, again.stderr);
}

#[test]
fn a_mismatch_names_the_element_the_work_item_and_the_line() {
    let desk = desk();
    let arguments = "--arg f32:0,0,0,8 --arg f32[4] --arg 1.5 --arg 4";
    let outcome = desk.run(&format!("diff k.llir wrong.ll --function offset {LAUNCH} {arguments} --trace --out found"));
    assert!(outcome.labelled("mismatch").starts_with("offset(float const*, float*, float, short) (gfx1100"));
    assert_eq!(
        outcome.labelled("to[0] (f32)"),
        "1.5 before, -1.5 after, from work-item (0, 0, 0) of workgroup (0, 0, 0)"
    );
    assert_eq!(outcome.labelled("source"), "offset.hip:7");
    let is_side_by_side = |line: &str| line.contains("3fc00000  %sum = fadd") && line.contains("bfc00000  %sum = fsub");
    assert!(outcome.stdout.lines().any(is_side_by_side), "{}", outcome.stdout);

    let saved = "found/_Z6offsetPKfPffs";
    let stored = desk.run(&format!("run {saved}/after.ll --input {saved}/input.json --json")).json();
    assert_eq!(stored["buffers"]["to"], json!("0000c0bf0000c0bf0000c0bf0000d040"));
}

#[test]
fn a_launch_that_does_not_fit_its_kernel_is_refused() {
    let desk = desk();
    fs::write(desk.path("big.npy"), npy("{'descr': '>f4', 'fortran_order': False, 'shape': (1,)}", &[0; 4])).unwrap();
    fs::write(desk.path("cut.npy"), npy("{'descr': '<f4', 'fortran_order': False, 'shape': (9,)}", &[0; 4])).unwrap();
    for (options, complaint) in [
        ("--block 2 --arg 7", "from of offset(float const*, float*, float, short) is a pointer"),
        ("--block 2 --arg bias=i32:1", "is one f32"),
        ("--block 2 --arg count=70000", "is one i16 or u16"),
        ("--block 2 --arg size=1", "takes only (from, to, bias, count)"),
        ("--block 2 --arg x.bin --arg from=x.bin", "from is given twice"),
        ("--block 2 --arg lost.npy", "no such file"),
        ("--block 2 --arg big.npy", "little-endian"),
        ("--block 2 --arg cut.npy", "4 bytes of data do not fit the shape [9]"),
        ("--block 2 --arg f64[99999999999]", "larger than the limit"),
        ("--block 16,16", "1 to 64 work-items"),
        ("--block 0", "numbers from 1"),
        ("--block 2 --save x.bin/results", "cannot write there"),
    ] {
        desk.run(&format!("run k.llir {options}")).assert_says(2, complaint);
    }
}

#[test]
fn standard_input_is_known_by_its_contents() {
    let desk = desk();
    let command = desk.command("diff - wrong.ll --json");
    let output = Command::from_std(command).write_stdin(KERNEL).output().unwrap();
    let row: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!([&row["file"], &row["verdict"], &row["counterexample"]["element"]["argument"]], ["-", "mismatch", "to"]);
}
