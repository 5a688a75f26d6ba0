//! Checking a pass on a module: pin, run, compare.

use rayon::prelude::*;
use wavecheck_isa::analysis::callees;
use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::{Function, Module};
use wavecheck_sim::Snapshot;

use super::interface::Pass;
use super::pins::Pins;
use super::reach::change_is_observable;
use crate::changes::is_unchanged;
use crate::compare::{Checker, Stage};
use crate::failure::PassFailure;
use crate::hindrance::Hindrance;
use crate::verdict::{Comparison, Verdict};

/// What a pass did to one function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassCheck {
    /// The function as the pass got it, with its pins.
    pub before: Function,
    pub after: Result<Function, PassFailure>,
    pub comparison: Comparison,
}

impl Checker {
    /// Runs the pass on every function of the module and compares the versions, giving the results in order.
    ///
    /// Unused results are pinned first, so that the pass must keep them. Where pins make it fail or do nothing, it is
    /// run again with fewer.
    pub fn check_pass(&self, pass: &dyn Pass, module: &Module) -> Vec<PassCheck> {
        self.check_pass_on(pass, module, &module.functions.iter().collect::<Vec<_>>())
    }

    /// Like [`check_pass`](Self::check_pass), for only some of the module's functions.
    pub fn check_pass_on(&self, pass: &dyn Pass, module: &Module, functions: &[&Function]) -> Vec<PassCheck> {
        let run = |functions: Vec<Function>, pins| {
            let batch = Module::new(module.ir.clone(), functions);
            let results = if batch.functions.is_empty() { Vec::new() } else { pass.run_on_module(&batch, self.target) };
            let lost = std::iter::repeat_with(|| Err(PassFailure::Crashed("the pass gave no result".into())));
            let pairs = batch.functions.into_iter().zip(results.into_iter().chain(lost));
            pairs.map(move |(before, after)| Attempt::new(before, after, pins))
        };
        let mut attempts: Vec<_> =
            run(functions.iter().map(|function| Pins::All.apply(function)).collect(), Pins::All).collect();

        // Most functions fare no better without pins, and one run settles that. Only the rest try the middle way.
        for (pins, wants_retry) in
            [(Pins::Fewest, Attempt::may_be_hindered as fn(&Attempt) -> bool), (Pins::Plain, Attempt::was_hindered)]
        {
            let (indices, batch): (Vec<_>, Vec<_>) = (0..functions.len())
                .filter(|&index| wants_retry(&attempts[index]))
                .map(|index| (index, pins.apply(functions[index])))
                .filter(|(index, fewer)| {
                    *fewer != attempts[*index].before && *fewer != Pins::All.apply(functions[*index])
                })
                .unzip();
            for (index, retry) in indices.into_iter().zip(run(batch, pins)) {
                if retry.progress >= attempts[index].progress.max(Progress::Unchanged) {
                    attempts[index] = retry;
                }
            }
        }

        let ir = module.ir.as_deref().map(IrModule::parse).unwrap_or_default();
        let name = pass.name();
        let judge = |attempt| {
            let mut check = self.judge(attempt, &ir, &module.functions);
            if let Ok(after) = &check.after {
                self.check_timing(&mut check.comparison, [&check.before, after], &ir, Stage::Passes(name));
            }
            check
        };
        attempts.into_par_iter().map(judge).collect()
    }

    /// Like [`compare`](Self::compare), for a second version that some pass is known to have produced: it may be
    /// unchanged, or carry the mark of a failed GlobalISel pass.
    pub fn check_output(&self, before: &Function, after: &Function, ir: &IrModule, callees: &[Function]) -> Comparison {
        self.check_snapshots([before, after].map(|function| Snapshot { function, ir, callees }))
    }

    /// Likewise, where the pass may have changed the callees too.
    #[doc(hidden)]
    pub fn check_snapshots(&self, snapshots: [Snapshot<'_>; 2]) -> Comparison {
        let [before, after] = snapshots.map(|snapshot| snapshot.function);
        let [old, new] = snapshots.map(|snapshot| callees(snapshot.function, snapshot.callees));
        let keeps_callees = old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_unchanged(old, new));
        if is_unchanged(before, after) && keeps_callees && failed_selection(before) == failed_selection(after) {
            self.check_same_code(snapshots)
        } else if failed_selection(after) {
            Hindrance::Pass(PassFailure::failed_selection()).into()
        } else {
            self.compare_snapshots(&snapshots).swap_remove(0)
        }
    }

    /// Once its frame is final, the same code may lack saves that it did not owe before.
    fn check_same_code(&self, snapshots: [Snapshot<'_>; 2]) -> Comparison {
        let is_finalized = snapshots.map(|snapshot| snapshot.function.claims_final_frame()) == [false, true];
        let comparison = is_finalized.then(|| self.compare_snapshots(&snapshots).swap_remove(0));
        comparison.filter(Comparison::is_mismatch).unwrap_or_else(|| Verdict::Unchanged.into())
    }

    fn judge(&self, attempt: Attempt, ir: &IrModule, callees: &[Function]) -> PassCheck {
        let Attempt { before, after, progress, pins } = attempt;
        let comparison = match &after {
            Err(failure) => Hindrance::Pass(failure.clone()).into(),
            Ok(after) if progress == Progress::Unchanged => {
                self.check_same_code([&before, after].map(|function| Snapshot { function, ir, callees }))
            }
            Ok(after) => {
                let mut comparison = self.compare(&before, after, ir, callees);
                if pins != Pins::All && comparison.agrees() && !change_is_observable(&before, after) {
                    let Comparison { verdict, hindrance, .. } = Hindrance::OnlyUnusedResults.into();
                    (comparison.verdict, comparison.hindrance) = (verdict, hindrance);
                }
                comparison
            }
        };
        PassCheck { before, after, comparison }
    }
}

pub(crate) fn failed_selection(function: &Function) -> bool {
    function.header.flag("failedISel") == Some(true)
}

/// One run of the pass on one function.
struct Attempt {
    before: Function,
    after: Result<Function, PassFailure>,
    progress: Progress,
    pins: Pins,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    Failed,
    Unchanged,
    Changed,
}

impl Attempt {
    fn new(before: Function, after: Result<Function, PassFailure>, pins: Pins) -> Self {
        let progress = match &after {
            Err(_) => Progress::Failed,
            Ok(after) if is_unchanged(&before, after) => Progress::Unchanged,
            Ok(_) => Progress::Changed,
        };
        Self { before, after, progress, pins }
    }

    /// A hang is not worth waiting for twice.
    fn may_be_hindered(&self) -> bool {
        self.progress != Progress::Changed && !matches!(self.after, Err(PassFailure::RanAway(_)))
    }

    fn was_hindered(&self) -> bool {
        self.pins != Pins::All && self.progress == Progress::Changed
    }
}

#[cfg(test)]
mod tests {
    use wavecheck_isa::Target;

    use super::*;
    use crate::hindrance::Reason;
    use crate::testing::function;

    /// Deletes the first instruction, unless a pin names this many or more results.
    struct Picky(usize);

    impl Pass for Picky {
        fn name(&self) -> &str {
            "picky"
        }

        fn run(&self, function: &mut Function, _: Target) -> Result<(), PassFailure> {
            if pin_count(function) >= self.0 {
                return Err(PassFailure::Refused("too many pins".into()));
            }
            function.blocks[0].instructions.remove(0);
            Ok(())
        }
    }

    fn pin_count(function: &Function) -> usize {
        function.instructions().filter(|instruction| instruction.opcode == "S_NOP").count()
    }

    #[test]
    fn a_failing_pass_gets_as_many_pins_as_it_accepts() {
        let body = "%0:sreg_32 = COPY $sgpr0\n%1:sreg_32 = S_MOV_B32 1\nS_ENDPGM 0";
        let module = Module::new(None, vec![function(body)]);
        let check = |limit| Checker::new(Target::GFX900).check_pass(&Picky(limit), &module).remove(0);
        assert_eq!([3, 2, 1].map(|limit| pin_count(&check(limit).before)), [2, 1, 0]);
        assert!(matches!(check(0).comparison.verdict, Verdict::Inconclusive(Reason::PassFailed, _)));
    }

    #[test]
    fn only_changes_that_feed_an_observation_are_observable() {
        let version = |a, b| {
            function(&format!(
                "%0:sreg_32 = S_MOV_B32 {a}\n%1:sreg_32 = S_MOV_B32 {b}\n$sgpr0 = COPY %1\nSI_RETURN implicit $sgpr0"
            ))
        };
        assert!(!change_is_observable(&version(1, 2), &version(3, 2)));
        assert!(change_is_observable(&version(1, 2), &version(1, 3)));
    }
}
