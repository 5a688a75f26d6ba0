//! `cargo bench -p wavecheck-benches [-- FILTER]`. It ends with a table of each case's ratio to the floor.

mod summary;

use std::error::Error;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput};
use summary::{Summary, estimates_folder};
use wavecheck::isa::Target;
use wavecheck::isa::ir::{Definition, IrModule};
use wavecheck::isa::mir::Module;
use wavecheck::sim::{LaneMask, Mode};
use wavecheck::{Checker, State, Verdict};
use wavecheck_benches::growth::DIMENSIONS;
use wavecheck_benches::loops::{ITERATIONS, LOOPS, PARTIAL_EXEC, VCC};
use wavecheck_benches::{floor, instructions, launch, straight};

const MODES: [(&str, Mode); 2] = [("fast", Mode::Fast), ("tracked", Mode::Tracked)];
const MASKS: [(&str, LaneMask); 2] = [("full", LaneMask::ALL), ("partial", PARTIAL_EXEC)];
const FLOOR: &str = "floor";
/// The one case of a single instruction.
const ALONE: &str = "fast/partial";

struct Bench {
    criterion: Criterion,
    summary: Summary,
}

impl Bench {
    /// Times `work`, which handles this many things, for criterion and for the summary.
    fn measure<T>(&mut self, group: &str, case: &str, throughput: Throughput, mut work: impl FnMut() -> T) {
        let (Throughput::Elements(count) | Throughput::Bytes(count)) = throughput else { return };
        let mut has_run = false;
        let mut benchmarks = self.criterion.benchmark_group(group);
        benchmarks.throughput(throughput).sampling_mode(SamplingMode::Flat).bench_function(case, |bencher| {
            has_run = true;
            bencher.iter(&mut work);
        });
        benchmarks.finish();
        if has_run {
            self.summary.record(group, case, count);
        }
    }

    /// Each group has its own, since a shared host's speed drifts from one second to the next.
    fn floor(&mut self, group: &str) {
        let run = || floor::run(ITERATIONS, PARTIAL_EXEC, VCC);
        self.measure(group, FLOOR, Throughput::Elements(run().0), run);
    }

    fn interpreter(&mut self) -> Result<(), Box<dyn Error>> {
        for case in &LOOPS {
            self.floor(case.name);
            for (mode_name, mode) in MODES {
                for (mask_name, exec) in MASKS {
                    case.with_runner(exec, mode, |run| {
                        let instructions = Throughput::Elements(run().steps());
                        self.measure(case.name, &format!("{mode_name}/{mask_name}"), instructions, run);
                    })?;
                }
            }
        }
        for case in instructions::groups().into_iter().flat_map(|(_, loops)| loops) {
            self.floor(case.name);
            case.with_runner(PARTIAL_EXEC, Mode::Fast, |run| {
                self.measure(case.name, ALONE, Throughput::Elements(run().steps()), run);
            })?;
        }
        Ok(())
    }

    fn workgroups(&mut self) -> Result<(), Box<dyn Error>> {
        let (ir, mut checker) = (IrModule::parse(launch::TREE_SUM), Checker::new(Target::GFX900));
        let kernel = checker.translate(&Definition::all_in(launch::TREE_SUM, &ir)[0], &ir, None)?.function;
        for count in launch::WORKGROUP_COUNTS {
            checker.input = Some(State::from_json(&launch::state(count))?);
            self.measure("workgroup", &count.to_string(), Throughput::Elements(count as u64), || {
                let sums = checker.run(&kernel, &ir, &[], u64::MAX, false).ok().map(|run| run.buffers);
                assert!(sums.is_some_and(|buffers| buffers[0].1.starts_with(&256_f32.to_le_bytes())));
            });
        }
        Ok(())
    }

    fn reader(&mut self) {
        let text = straight::function(10_000, false);
        self.measure("parse", "mir", Throughput::Bytes(text.len() as u64), || text.parse::<Module>());
    }

    fn trials(&mut self) -> Result<(), Box<dyn Error>> {
        const TRIALS: u32 = 256;
        let [before, after] = [false, true].map(|combined| straight::function(20, combined).parse::<Module>());
        let (before, after, ir) = (before?, after?, IrModule::default());
        let mut checker = Checker::new(Target::GFX900);
        checker.trials = Some(TRIALS);
        self.measure("trials", "20", Throughput::Elements(TRIALS.into()), || {
            let comparison = checker.compare(&before.functions[0], &after.functions[0], &ir, &[]);
            let is_whole = matches!(comparison.verdict, Verdict::Preserved) && comparison.valid_trials == TRIALS;
            assert!(is_whole, "a check that stops early is not worth timing");
        });
        Ok(())
    }

    fn growth(&mut self) {
        for dimension in &DIMENSIONS {
            for size in [dimension.size, 10 * dimension.size] {
                let check = dimension.at(size);
                let work = || check().unwrap_or_else(|error| panic!("{error}"));
                self.measure("growth", &format!("{}/{size}", dimension.name), Throughput::Elements(1), work);
            }
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .sample_size(10)
        .nresamples(2_000)
        .output_directory(&estimates_folder())
        .configure_from_args();
    let mut bench = Bench { criterion, summary: Summary::default() };
    bench.interpreter()?;
    bench.workgroups()?;
    bench.reader();
    bench.trials()?;
    bench.growth();
    bench.summary.print();
    Ok(())
}
