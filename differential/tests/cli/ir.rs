//! `run` and `diff` on LLVM IR, which need no llc.

use serde_json::json;

use crate::desk::Desk;

/// What `@f` returns in each of 64 lanes, when its one argument is the lane's number.
fn results(module: &str) -> Vec<u32> {
    let state = json!({ "registers": { "$vgpr0": Vec::from_iter(0..64) } }).to_string();
    let desk = Desk::with(&[("f.ll", module), ("in.json", &state)]);
    let output = desk.run("run f.ll --function f --mcpu gfx900 --input in.json --json").json();
    let number = |value: &serde_json::Value| match value.as_str() {
        Some(text) => u32::from_str_radix(text.trim_start_matches("0x"), 16).unwrap(),
        None => value.as_u64().unwrap() as u32,
    };
    output["registers"]["$vgpr0"].as_array().unwrap().iter().map(number).collect()
}

fn each_lane(function: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..64).map(function).collect()
}

fn verdict(signature: &str, before: &str, after: &str) -> String {
    let [before, after] = [before, after].map(|body| format!("define {signature} {{\n{body}\n}}\n"));
    let row = Desk::with(&[("a.ll", &before), ("b.ll", &after)]).run("diff a.ll b.ll --mcpu gfx900 --json").json();
    row["verdict"].as_str().unwrap().to_owned()
}

#[test]
fn each_lane_loops_as_long_as_it_needs() {
    let collatz = "define i32 @f(i32 %lane) {
          %start = add i32 %lane, 1
          br label %test
        test:
          %n = phi i32 [ %start, %0 ], [ %half, %even ], [ %more, %odd ]
          %steps = phi i32 [ 0, %0 ], [ %next, %even ], [ %next, %odd ]
          %next = add i32 %steps, 1
          %low = trunc i32 %n to i1
          %done = icmp eq i32 %n, 1
          br i1 %done, label %out, label %step
        out:
          ret i32 %steps
        step:
          br i1 %low, label %odd, label %even
        even:
          %half = lshr exact i32 %n, 1
          br label %test
        odd:
          %thrice = mul nuw i32 %n, 3
          %more = add i32 %thrice, 1
          br label %test
        }";
    let step = |&n: &u32| (n != 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
    assert_eq!(results(collatz), each_lane(|lane| std::iter::successors(Some(lane + 1), step).count() as u32 - 1));
}

#[test]
fn a_switch_may_enter_a_loop_in_two_places() {
    let module = "define i32 @f(i32 %lane) {
        top:
          %way = urem i32 %lane, 3
          switch i32 %way, label %plain [ i32 1, label %double
                                          i32 2, label %add ]
        double:
          %a = phi i32 [ %lane, %top ], [ %sum, %add ]
          %twice = shl i32 %a, 1
          %big = icmp ugt i32 %twice, 200
          br i1 %big, label %end, label %add
        add:
          %b = phi i32 [ %lane, %top ], [ %twice, %double ]
          %sum = add i32 %b, 5
          br label %double
        plain:
          ret i32 77
        end:
          ret i32 %twice
        }";
    let grown = |start: u32| std::iter::successors(Some(2 * start), |n| Some(2 * (n + 5))).find(|&n| n > 200).unwrap();
    assert_eq!(results(module), each_lane(|lane| [77, grown(lane), grown(lane + 5)][lane as usize % 3]));
}

#[test]
fn lanes_meet_again_after_a_branch() {
    let module = "define i32 @f(i32 %lane) {
          %few = icmp ult i32 %lane, 5
          br i1 %few, label %apart, label %together
        apart:
          %inner = call i64 @llvm.amdgcn.ballot.i64(i1 true)
          br label %together
        together:
          %seen = phi i64 [ %inner, %apart ], [ 0, %0 ]
          %all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
          %count = call i64 @llvm.ctpop.i64(i64 %all)
          %sum = add i64 %count, %seen
          %result = trunc i64 %sum to i32
          ret i32 %result
        }";
    assert_eq!(results(module), each_lane(|lane| if lane < 5 { 64 + 31 } else { 64 }));
}

#[test]
fn aggregates_pass_through_memory_and_calls() {
    let module = "%entry = type { i8, <3 x i16>, i64 }
        @squares = addrspace(4) constant [4 x i16] [i16 0, i16 1, i16 4, i16 9]
        define %entry @make(i16 %middle, i64 %last) {
          %vector = insertelement <3 x i16> splat (i16 7), i16 %middle, i32 1
          %some = insertvalue %entry { i8 1, <3 x i16> poison, i64 0 }, <3 x i16> %vector, 1
          %all = insertvalue %entry %some, i64 %last, 2
          ret %entry %all
        }
        define i32 @f(i32 %lane) {
          %slot = alloca %entry, addrspace(5)
          %index = and i32 %lane, 3
          %place = getelementptr inbounds [4 x i16], ptr addrspace(4) @squares, i32 0, i32 %index
          %square = load i16, ptr addrspace(4) %place
          %made = call %entry @make(i16 %square, i64 4294967296000)
          store %entry %made, ptr addrspace(5) %slot
          %at.middle = getelementptr i8, ptr addrspace(5) %slot, i32 10
          %at.high = getelementptr i32, ptr addrspace(5) %slot, i32 5
          %middle = load i16, ptr addrspace(5) %at.middle
          %high = load i32, ptr addrspace(5) %at.high
          %wide = zext i16 %middle to i32
          %result = add i32 %wide, %high
          ret i32 %result
        }";
    assert_eq!(results(module), each_lane(|lane| 1000 + (lane % 4).pow(2)));
}

#[test]
fn a_bfloat_rounds_to_even() {
    let module = "define i32 @f(i32 %lane) {
          %small = trunc i32 %lane to i8
          %x = uitofp i8 %small to bfloat
          %sum = fadd bfloat %x, 0xR4380
          %result = fptoui bfloat %sum to i32
          ret i32 %result
        }";
    assert_eq!(results(module), each_lane(|lane| 256 + 2 * (lane as f32 / 2.0).round_ties_even() as u32));
}

#[test]
fn a_promise_may_be_used_and_not_invented() {
    let (masked, plain) = ("%r = and i32 %x, 15\nret i32 %r", "ret i32 %x");
    assert_eq!(verdict("i32 @f(i32 range(i32 0, 16) %x)", masked, plain), "preserved");
    assert_eq!(verdict("i32 @f(i32 range(i32 0, 17) %x)", masked, plain), "mismatch");

    let assumed = format!("%small = icmp ult i32 %x, 16\ncall void @llvm.assume(i1 %small)\n{masked}");
    assert_eq!(verdict("i32 @f(i32 %x)", &assumed, plain), "preserved");

    let [sum, disjoint] = ["add", "or disjoint"].map(|opcode| format!("%r = {opcode} i32 %x, 8\nret i32 %r"));
    assert_eq!(verdict("i32 @f(i32 %x)", &disjoint, &sum), "preserved");
    assert_eq!(verdict("i32 @f(i32 %x)", &sum, &disjoint), "mismatch");
}

#[test]
fn a_select_stops_poison_and_an_and_does_not() {
    let with = |last: &str| format!("%s = shl i32 1, %n\n%t = trunc i32 %s to i1\n%r = {last}\nret i1 %r");
    let [select, and] = ["select i1 %c, i1 %t, i1 false", "and i1 %c, %t"].map(with);
    assert_eq!(verdict("i1 @f(i1 %c, i32 %n)", &and, &select), "preserved");
    assert_eq!(verdict("i1 @f(i1 %c, i32 %n)", &select, &and), "mismatch");
}

#[test]
fn a_mismatch_shows_ir_and_its_reproducer_replays() {
    let version = |opcode| format!("define i16 @f(i16 %x) {{\n  %r = {opcode} i16 %x, 3 ; scale\n  ret i16 %r\n}}\n");
    let desk = Desk::with(&[("a.ll", &version("sdiv")), ("b.ll", &version("udiv"))]);
    let row = desk.run("diff a.ll b.ll --mcpu gfx1100 --json --out found").json();
    assert_eq!(row["counterexample"]["changes"], json!(["- %r = sdiv i16 %x, 3", "+ %r = udiv i16 %x, 3"]));
    assert_eq!(desk.run("diff found/f/before.ll found/f/after.ll --mcpu gfx1100 --input found/f/input.json").status, 1);
}

#[test]
fn malformed_ir_is_placed_and_what_is_unknown_costs_one_function() {
    let module = "define i32 @f(i32 %x) {\n  %r = add i32 %x, %y\n  ret i32 %r\n}\n";
    Desk::with(&[("a.ll", module)]).run("run a.ll --mcpu gfx900").assert_says(2, "a.ll:2:3: nothing defines %y");

    let version = |value| {
        format!("define void @odd() {{\n  call void @llvm.novel()\n  ret void\n}}\ndefine i8 @f() {{ ret i8 {value} }}")
    };
    let outcome =
        Desk::with(&[("a.ll", &version(1)), ("b.ll", &version(2))]).run("diff a.ll b.ll --mcpu gfx900 --json");
    assert_eq!(outcome.rows(&["function", "verdict"]), ["f mismatch", "odd inconclusive"]);
}

#[test]
fn a_grid_runs_every_wave_and_they_meet_at_barriers() {
    let mirror = "@row = addrspace(3) global [128 x i8] poison
        define amdgpu_kernel void @f(ptr addrspace(1) %data) {
          %own = call i32 @llvm.amdgcn.workitem.id.x()
          %group = call i32 @llvm.amdgcn.workgroup.id.x()
          %place = getelementptr [128 x i8], ptr addrspace(1) %data, i32 %group, i32 %own
          %byte = load i8, ptr addrspace(1) %place
          %mine = getelementptr i8, ptr addrspace(3) @row, i32 %own
          store i8 %byte, ptr addrspace(3) %mine
          call void @llvm.amdgcn.s.barrier()
          %opposite = sub i32 127, %own
          %theirs = getelementptr i8, ptr addrspace(3) @row, i32 %opposite
          %other = load i8, ptr addrspace(3) %theirs
          store i8 %other, ptr addrspace(1) %place
          ret void
        }";
    let bytes = |mask: u8| (0..=255_u8).map(|byte| format!("{:02x}", byte ^ mask)).collect::<String>();
    let state = json!({
        "workgroup_size": [128, 1, 1],
        "grid": [2, 1, 1],
        "args": [{ "offset": 0, "buffer": "data" }],
        "buffers": { "data": bytes(0) },
    });
    let without_barrier = mirror.replace("call void @llvm.amdgcn.s.barrier()", "");
    let desk = Desk::with(&[("f.ll", mirror), ("racy.ll", &without_barrier), ("in.json", &state.to_string())]);
    for cpu in ["gfx900", "gfx1200"] {
        assert_eq!(
            desk.run(&format!("run f.ll --mcpu {cpu} --input in.json --json")).json()["buffers"]["data"],
            bytes(127)
        );
    }
    assert_eq!(desk.run("diff f.ll racy.ll --mcpu gfx1200 --json").json()["verdict"], "mismatch");
}

#[test]
fn an_atomic_on_a_byte_leaves_its_neighbours() {
    let module = "@four = addrspace(1) global i32 287454020
        define i32 @f(i32 %lane) {
          %second = getelementptr i8, ptr addrspace(1) @four, i32 1
          %own = trunc i32 %lane to i8
          %negated = sub i8 0, %own
          %old = atomicrmw min ptr addrspace(1) %second, i8 %negated monotonic
          fence seq_cst
          %all = load i32, ptr addrspace(1) @four
          ret i32 %all
        }";
    assert_eq!(results(module), each_lane(|_| 0x1122_c144));
}

#[test]
fn a_call_to_null_never_happens_and_nsz_frees_the_sign_of_a_zero_divisor() {
    let call = "br i1 %c, label %a, label %b\na:\ncall void null()\nret i32 1\nb:\nret i32 2";
    assert_eq!(verdict("i32 @f(i1 %c)", call, "ret i32 2"), "preserved");

    let quotient = |flag| format!("%zero = fmul float %x, 0.0\n%r = fdiv {flag} float 1.0, %zero\nret float %r");
    let positive = quotient("")
        .replace("%zero\nret", "%size\nret")
        .replace("%r =", "%size = call float @llvm.fabs(float %zero)\n%r =");
    assert_eq!(
        ["nsz", ""].map(|flag| verdict("float @f(float %x)", &quotient(flag), &positive)),
        ["preserved", "mismatch"]
    );
}

#[test]
fn a_bfloat_product_may_be_fused_where_flags_allow() {
    let fused = "%w = fpext bfloat %x to float\n%f = call float @llvm.fma(float %w, float %w, float %w)\n\
                 %r = fptrunc float %f to bfloat\nret bfloat %r";
    let apart = |flag| format!("%p = fmul {flag} bfloat %x, %x\n%r = fadd {flag} bfloat %p, %x\nret bfloat %r");
    let signature = "bfloat @f(bfloat nofpclass(nan inf sub) %x)";
    assert_eq!(["contract", ""].map(|flag| verdict(signature, &apart(flag), fused)), ["inexact", "mismatch"]);
}

#[test]
fn a_fused_bfloat_product_may_be_near_the_largest() {
    // The factor is from 2^60 to 2^61, and the addend all but cancels its square.
    let factor = "%low = and i16 %bits, 127\n%high = or i16 %low, 23936\n%x = bitcast i16 %high to bfloat\n";
    let fused = format!(
        "{factor}%w = fpext bfloat %x to float\n\
         %f = call float @llvm.fma(float %w, float %w, float 0xC770000000000000)\n\
         %r = fptrunc float %f to bfloat\nret bfloat %r"
    );
    let apart =
        |flag| format!("{factor}%p = fmul {flag} bfloat %x, %x\n%r = fadd {flag} bfloat %p, 0xRFB80\nret bfloat %r");
    let verdicts = ["contract", ""].map(|flag| verdict("bfloat @f(i16 %bits)", &apart(flag), &fused));
    assert_eq!(verdicts, ["inexact", "mismatch"]);
}

#[test]
fn code_may_branch_on_the_exponent_of_an_infinity() {
    let branching = "%both = call { float, i32 } @llvm.frexp(float %x)\n%e = extractvalue { float, i32 } %both, 1\n\
                     %c = icmp sgt i32 %e, 5\nbr i1 %c, label %a, label %b\na:\nret float %x\nb:\nret float %x";
    assert_eq!(verdict("float @f(float %x)", "ret float %x", branching), "preserved");
}

#[test]
fn an_internal_function_may_be_inlined_away() {
    let called = "define internal i8 @g() {\n ret i8 3\n}\ndefine i8 @f() {\n %r = call i8 @g()\n ret i8 %r\n}";
    let desk = Desk::with(&[
        ("a.ll", called),
        ("b.ll", "define i8 @f() {\n ret i8 3\n}"),
        ("c.ll", &called.replace("internal", "")),
    ]);
    assert_eq!(["diff a.ll b.ll", "diff c.ll b.ll"].map(|command| desk.run(command).status), [0, 2]);
}

#[test]
fn either_zero_gives_the_same_integer() {
    let index = |flag| {
        format!(
            "%f = uitofp i1 %c to float\n%g = fmul {flag} float %f, 3.0\n%h = fadd float %g, 0.5\n\
                 %i = fptoui float %h to i32\n%q = getelementptr i8, ptr addrspace(1) %p, i32 %i\n%r = load i8, ptr addrspace(1) %q\nret i8 %r"
        )
    };
    let signature = "i8 @f(i1 %c, ptr addrspace(1) %p)";
    assert_eq!(verdict(signature, &index(""), &index("nsz")), "preserved");
    assert_eq!(
        verdict(signature, &index("nsz"), &index("nsz").replace("0.5", "1.0").replace("3.0", "2.0")),
        "mismatch"
    );
}

#[test]
fn arguments_beyond_the_registers_pass_on_the_stack() {
    let module = "define i32 @g([31 x i32] %fill, i1 %flag, ptr addrspace(5) byval(i32) %copy, i32 %last) {
          %held = load i32, ptr addrspace(5) %copy
          store i32 0, ptr addrspace(5) %copy
          %r = select i1 %flag, i32 %held, i32 %last
          ret i32 %r
        }
        define i32 @f(i32 %lane) {
          %own = alloca i32, addrspace(5)
          store i32 %lane, ptr addrspace(5) %own
          %odd = trunc i32 %lane to i1
          %got = call i32 @g([31 x i32] zeroinitializer, i1 %odd, ptr addrspace(5) byval(i32) %own, i32 500)
          %kept = load i32, ptr addrspace(5) %own
          %result = add i32 %got, %kept
          ret i32 %result
        }";
    assert_eq!(results(module), each_lane(|lane| lane + if lane % 2 == 1 { lane } else { 500 }));
}

#[test]
fn which_lanes_meet_in_a_loop_of_two_entries_is_not_guessed() {
    let with = |entry: &str, result: &str| {
        format!(
            "br i1 %c, label %a, label %{entry}\na:\nbr label %b\nb:\n%n = phi i1 [ true, %a ], [ false, %0 ]\n\
             %seen = call i64 @llvm.amdgcn.ballot.i64(i1 true)\n%again = xor i1 %n, true\nbr i1 %again, label %a, label %end\n\
             end:\n%r = select i1 %d, i64 {result}, i64 9\nret i64 %r"
        )
    };
    let verdicts = ["b", "a"].map(|entry| verdict("i64 @f(i1 %c, i1 %d)", &with(entry, "%seen"), &with(entry, "5")));
    assert_eq!(verdicts, ["preserved", "mismatch"]);
}

#[test]
fn an_inreg_argument_is_uniform_even_in_a_vector_register() {
    let first_lane = "%r = call i32 @llvm.amdgcn.readfirstlane(i32 %x)\nret i32 %r";
    let verdicts = ["inreg", ""]
        .map(|kind| verdict(&format!("i32 @f([30 x i32] inreg %fill, i32 {kind} %x)"), "ret i32 %x", first_lane));
    assert_eq!(verdicts, ["preserved", "mismatch"]);
}

#[test]
fn an_extended_argument_is_never_poison_and_takes_every_value() {
    for extension in ["zeroext", "signext"] {
        let signature = format!("i8 @f(i64 %skipped, i8 {extension} %x)");
        let branching = "%c = icmp eq i8 %x, 7\nbr i1 %c, label %a, label %a\na:\nret i8 %x";
        assert_eq!(verdict(&signature, "ret i8 %x", branching), "preserved");
        let odd_one_out = "%c = icmp eq i8 %x, -3\n%r = select i1 %c, i8 0, i8 %x\nret i8 %r";
        assert_eq!(verdict(&signature, "ret i8 %x", odd_one_out), "mismatch");
    }
}

#[test]
fn the_error_of_one_element_excuses_nothing_in_its_neighbour() {
    let pair = |ty: &str, low: &str| {
        format!(
            "define <2 x {ty}> @f({ty} %x, {ty} %y) {{\n%low = {low} contract {ty} %x, %y\n%high = fmul contract {ty} %x, %y
             %wide = fpext {ty} %x to double\n%narrow = fptrunc double %wide to {ty}\n%sum = fadd {ty} %high, %narrow
             %v = insertelement <2 x {ty}> poison, {ty} %low, i32 0
             %w = insertelement <2 x {ty}> %v, {ty} %sum, i32 1\nret <2 x {ty}> %w\n}}\n"
        )
    };
    let state = json!({ "registers": { "$vgpr0": "0x3f804100", "$vgpr1": "0x40003e00" } }).to_string();
    for ty in ["float", "half"] {
        let desk = Desk::with(&[("a.ll", &pair(ty, "fadd")), ("b.ll", &pair(ty, "fsub")), ("in.json", &state)]);
        assert_eq!(
            desk.run("diff a.ll b.ll --mcpu gfx900 --input in.json --json").json()["verdict"],
            "mismatch",
            "{ty}"
        );
    }
}

#[test]
fn a_product_may_be_fused_through_a_widening() {
    for (narrow, wide) in [("half", "float"), ("float", "double")] {
        let signature = format!("{wide} @f({narrow} %x, {narrow} %y, {narrow} %z)");
        let widen = |name| format!("%{name}.wide = fpext {narrow} %{name} to {wide}\n");
        let sum = format!("{}%r = fadd contract {wide} %p.wide, %z.wide\nret {wide} %r", widen("z"));
        let rounded = format!("%p = fmul contract {narrow} %x, %y\n{}{sum}", widen("p"));
        let whole =
            |operator| format!("{}{}%p.wide = {operator} {wide} %x.wide, %y.wide\n{sum}", widen("x"), widen("y"));
        assert_eq!(
            ["fmul", "fadd"].map(|operator| verdict(&signature, &rounded, &whole(operator))),
            ["inexact", "mismatch"]
        );
    }
    let signature = "float @f(half %x, half %y, float %z)";
    let sum = "%r = fadd contract float %wide, %z\nret float %r";
    let rounded = format!("%p = fmul contract half %x, %y\n%wide = fpext half %p to float\n{sum}");
    let whole = format!("%a = fpext half %x to float\n%b = fpext half %y to float\n%wide = fmul float %a, %b\n{sum}");
    assert_eq!(verdict(signature, &rounded, &whole), "inexact");
}

#[test]
fn flags_hold_a_bfloat_that_is_only_passed_on() {
    let passed = |flag| format!("%r = select {flag} i1 %c, bfloat 1.0, bfloat %x\nret bfloat %r");
    let without_nan = "%s = select i1 %c, bfloat 1.0, bfloat %x\n%is_nan = fcmp uno bfloat %s, %s
                       %r = select i1 %is_nan, bfloat 0.0, bfloat %s\nret bfloat %r";
    let verdicts = ["nnan", "ninf"].map(|flag| verdict("bfloat @f(i1 %c, bfloat %x)", &passed(flag), without_nan));
    assert_eq!(verdicts, ["preserved", "mismatch"]);
}

#[test]
fn a_bfloat_that_overflows_leaves_its_neighbour_the_tolerance() {
    let function = |body: &str| {
        format!("define <2 x bfloat> @f(<2 x bfloat> %a, <2 x bfloat> %c) {{\n{body}\nret <2 x bfloat> %r\n}}\n")
    };
    let with = |name: &str| {
        function(&format!(
            "%r = call <2 x bfloat> @llvm.{name}.v2bf16(<2 x bfloat> %a, <2 x bfloat> splat (bfloat 3.0), <2 x bfloat> %c)"
        ))
    };
    let state = json!({ "registers": { "$vgpr0": "0xc0417eab", "$vgpr1": "0x41000000" } }).to_string();
    let desk = Desk::with(&[("a.ll", &with("fmuladd")), ("b.ll", &with("fma")), ("in.json", &state)]);
    assert_eq!(desk.run("diff a.ll b.ll --mcpu gfx900 --input in.json --json").json()["verdict"], "inexact");
}

#[test]
fn an_external_function_sees_its_arguments_on_the_stack() {
    let caller = |last: &str| {
        format!(
            "declare void @g(<32 x i32>, i31)
             define void @f(i31 %x) {{\ncall void @g(<32 x i32> zeroinitializer, i31 {last})\nret void\n}}"
        )
    };
    let desk = Desk::with(&[("a.ll", &caller("%x")), ("b.ll", &caller("1"))]);
    assert_eq!(desk.run("diff a.ll b.ll --mcpu gfx900 --json").json()["verdict"], "mismatch");
}

#[test]
fn an_element_beyond_the_last_is_poison() {
    let signature = "i32 @f(<4 x i32> %v, i32 %i)";
    let before = "%e = extractelement <4 x i32> %v, i32 %i\n%r = or i32 %e, 1\nret i32 %r";
    let zero_from = |index| {
        let guarded = format!("%is_in = icmp ult i32 %i, {index}\n%s = select i1 %is_in, i32 %r, i32 0\nret i32 %s");
        before.replace("ret i32 %r", &guarded)
    };
    assert_eq!([4, 3].map(|index| verdict(signature, before, &zero_from(index))), ["preserved", "mismatch"]);
}

#[test]
fn a_workgroup_that_no_state_can_have_is_inconclusive() {
    let verdict = |extent: u32| {
        let kernel = |value| {
            format!(
                "define amdgpu_kernel void @k(ptr %p) !reqd_work_group_size !0 {{\nstore i32 {value}, ptr %p\nret void\n}}
                 !0 = !{{i32 {extent}, i32 {extent}, i32 1}}"
            )
        };
        let desk = Desk::with(&[("a.ll", &kernel(1)), ("b.ll", &kernel(2))]);
        desk.run("diff a.ll b.ll --mcpu gfx900 --json").json()["verdict"].clone()
    };
    assert_eq!([1024, 65536].map(verdict), ["mismatch", "inconclusive"]);
}

#[test]
fn a_minimum_may_pass_a_signalling_nan_on() {
    let quiet_bit = |value: &str| format!("%bits = bitcast float {value} to i32\n%r = lshr i32 %bits, 22\nret i32 %r");
    let least = format!("%m = call float @llvm.minimum.f32(float %x, float %x)\n{}", quiet_bit("%m"));
    assert_eq!(verdict("i32 @f(float %x)", &least, &quiet_bit("%x")), "preserved");
}

#[test]
fn the_alignment_on_a_descriptor_is_that_of_the_access() {
    let load = |promise| {
        format!(
            "%r = call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) {promise} %d, i32 0, i32 0, i32 0)\nret i16 %r"
        )
    };
    assert_eq!(verdict("i16 @f(ptr addrspace(8) inreg %d)", &load(""), &load("align 2")), "unchanged");
}

#[test]
fn only_a_move_may_overlap() {
    let by_halves = "%p2 = getelementptr i8, ptr addrspace(3) %p, i32 2\n%q2 = getelementptr i8, ptr addrspace(3) %q, i32 2\n\
        %a = load i16, ptr addrspace(3) %q, align 1\nstore i16 %a, ptr addrspace(3) %p, align 1\n\
        %b = load i16, ptr addrspace(3) %q2, align 1\nstore i16 %b, ptr addrspace(3) %p2, align 1\nret void";
    let near = "%own = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)\n%lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %own)\n\
        %q = getelementptr [8 x i32], ptr addrspace(3) null, i32 %lane\n%p = getelementptr i16, ptr addrspace(3) %q, i2 %gap\n";
    let verdicts = ["memcpy", "memmove"].map(|name| {
        let whole = format!("{near}call void @llvm.{name}.p3.p3.i32(ptr addrspace(3) %p, ptr addrspace(3) %q, i32 4, i1 false)\nret void");
        verdict("void @f(i2 inreg %gap)", &whole, &format!("{near}{by_halves}"))
    });
    assert_eq!(verdicts, ["preserved", "mismatch"]);
}

#[test]
fn a_global_that_only_another_points_to_has_its_initializer() {
    let module = "@far = addrspace(1) global i32 77
        @near = addrspace(1) global ptr addrspace(1) @far
        define i32 @f(i32 %lane) {
          %p = load ptr addrspace(1), ptr addrspace(1) @near
          %v = load i32, ptr addrspace(1) %p
          %r = add i32 %v, %lane
          ret i32 %r
        }";
    assert_eq!(results(module), each_lane(|lane| lane + 77));
}

#[test]
fn fusing_may_change_the_sign_of_a_zero() {
    let with = |name| {
        format!("%p = call half @llvm.{name}.f16(half %b, half %a, half 0.0)\n%q = fdiv half %a, %p\nret half %q")
    };
    let signature = "half @f(half %a, half %b)";
    assert_eq!(verdict(signature, &with("fmuladd"), &with("fma")), "inexact");
    assert_eq!(verdict(signature, &with("fma"), &with("fmuladd")), "mismatch");
}

#[test]
fn an_odd_access_to_a_buffer_may_be_split_in_any_way() {
    let fat = "%p = addrspacecast ptr addrspace(8) %d to ptr addrspace(7)\n";
    let whole = format!("{fat}%all = load i48, ptr addrspace(7) %p, align 4\n%r = trunc i48 %all to i32\nret i32 %r");
    let first_dword = format!("{fat}%r = load i32, ptr addrspace(7) %p, align 4\nret i32 %r");
    assert_eq!(verdict("i32 @f(ptr addrspace(8) inreg %d)", &whole, &first_dword), "preserved");
}
