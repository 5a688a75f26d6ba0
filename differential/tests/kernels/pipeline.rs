//! Small kernels at each stage of llc.

use wavecheck::Verdict;
use wavecheck::llc::{Llc, LlcFlags, Pipeline, PipelineInput};

use crate::host::KERNELS;
use crate::tools::{Compiled, checker, filter};

/// Each has waves of 64 lanes here, as the host's computation does.
const CPUS: [&str; 5] = ["gfx803", "gfx900", "gfx90a", "gfx942", "gfx950"];

fn kernels_ir(cpu: &str) -> String {
    let flags = "-x cl -cl-std=CL2.0 -cl-no-stdinc -cl-fp32-correctly-rounded-divide-sqrt -nogpulib -O2 -S -emit-llvm";
    // Some processors flush denormals by default, which the host does not.
    let target =
        format!("-target amdgcn-amd-amdhsa -mcpu={cpu} -fdenormal-fp-math=ieee -Xclang -fdenormal-fp-math-f32=ieee");
    filter(&format!("clang-22 {flags} {target} -o - -"), include_str!("kernels.cl"))
}

#[test]
#[ignore = "needs clang-22 and llc-22"]
fn each_stage_computes_what_the_host_does() {
    let mut random = fastrand::Rng::with_seed(1);
    let input: [[u32; 4]; 64] = std::array::from_fn(|_| std::array::from_fn(|_| random.u32(..)));
    let bytes: Vec<_> = input.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect();
    let mut failures = Vec::new();
    for cpu in CPUS {
        let ir = kernels_ir(cpu);
        for stage in [
            "-global-isel -stop-after=irtranslator",
            "-global-isel -stop-after=instruction-select",
            "-global-isel -stop-after=branch-relaxation",
            "-stop-after=finalize-isel",
            "-stop-after=branch-relaxation",
        ] {
            let compiled = Compiled::new(&ir, cpu, stage);
            for (kernel, host) in KERNELS {
                let failure = compiled.run(kernel, &bytes, bytes.len()).and_then(|output| {
                    output.chunks(16).enumerate().try_for_each(|(lane, got)| {
                        let got: Vec<_> =
                            got.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect();
                        let expected = host(&input, lane);
                        if got == expected {
                            Ok(())
                        } else {
                            Err(format!("lane {lane} has {got:x?}, not {expected:x?}"))
                        }
                    })
                });
                failures.extend(failure.err().map(|failure| format!("{kernel}, {cpu} {stage}: {failure}")));
            }
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

/// For each function, the first pass of the pipeline that is blamed or not decided.
fn failing_passes(ir: &str, cpu: &str, flags: &str, functions: &[&str]) -> Vec<String> {
    let llc = Llc::find(Some("llc-22".as_ref())).unwrap();
    let words = format!("-mcpu={cpu} {flags}");
    let (flags, mut checker) = (LlcFlags::new(words.split(' ')), checker(cpu));
    let pipeline = Pipeline::record(&llc, &flags, PipelineInput::Ir(ir)).unwrap();
    flags.configure(&mut checker);
    checker.trials = Some(6);
    let failure = |function: &&str| {
        let steps = pipeline.check(&checker, function);
        assert!(steps.iter().any(|step| step.versions.is_some()), "no pass changed {function}");
        let failure = steps.iter().find_map(|step| match &step.comparison.verdict {
            Verdict::Mismatch(found) => Some(format!("{}: {}", step.pass, found.summary)),
            Verdict::Inconclusive(reason, detail) => Some(format!("{}: {}, {detail}", step.pass, reason.name())),
            _ => None,
        });
        failure.map(|failure| format!("{function}, {words}, {failure}"))
    };
    functions.iter().filter_map(failure).collect()
}

#[test]
#[ignore = "needs clang-22 and llc-22"]
fn every_pass_is_decided_and_none_is_blamed() {
    let mut failures = Vec::new();
    for (cpu, selector) in CPUS.into_iter().zip(["-global-isel=0", "-global-isel=1"].into_iter().cycle()) {
        failures.extend(failing_passes(&kernels_ir(cpu), cpu, selector, &KERNELS.map(|(name, _)| name)));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
#[ignore = "needs llc-22"]
fn no_pass_is_blamed_for_a_shader_on_any_system() {
    let shaders = [
        "fade",
        "pixel_on_the_stack",
        "compute_on_the_stack",
        "neighbour_after_a_kill",
        "neighbour_after_a_branch",
        "neighbour_after_a_loop",
    ];
    let settings = ["-O2", "-O0", "-mattr=+enable-flat-scratch", "-mtriple=amdgcn-mesa-mesa3d", "-mtriple=amdgcn--"];
    let failures = settings.map(|flags| failing_passes(include_str!("shaders.ll"), "gfx900", flags, &shaders)).concat();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
