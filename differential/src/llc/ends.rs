//! The two ends of a compilation: the IR that llc read, and its last machine code.
//!
//! Comparing those takes one run of llc without dumps, and a tenth of the work of a whole pipeline. It cannot name a
//! pass, and misses a fault that a later pass hides.

use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::Module;

use super::child::InputFile;
use super::diagnosis::{self, LlcFailure};
use super::flags::LlcFlags;
use super::ir_dump::IrDump;
use super::ir_passes::Selected;
use super::program::Llc;
use crate::compare::{Checker, Stage};
use crate::hindrance::Hindrance;
use crate::verdict::{Comparison, Verdict};

pub(crate) struct Ends {
    ir_passes: IrDump,
    merged: IrModule,
    last: Module,
}

/// llc gave no code.
pub(crate) struct Breakdown {
    pub failure: LlcFailure,
    /// Where it was, if it says. The pass has its name for people.
    pub function: Option<String>,
    pub pass: Option<String>,
}

impl Ends {
    pub fn record(llc: &Llc, flags: &LlcFlags, text: &str) -> Result<Self, Breakdown> {
        let mut flags = llc.adapt(flags, Some(text));
        flags.set("stop-after", "branch-relaxation");
        let output = llc.run(flags.words(), Some(InputFile::ir(text)));
        if let Some(failure) = output.failure {
            let function = diagnosis::guilty_function(&output.stderr, "").map(str::to_owned);
            return Err(Breakdown {
                failure,
                function,
                pass: diagnosis::guilty_pass(&output.stderr).map(str::to_owned),
            });
        }
        let mut last = Module::read_leniently(&output.stdout).0;
        last.functions.iter_mut().for_each(|function| function.claim_final_frame());
        let ir_passes = IrDump::between(text, last.ir.as_deref().unwrap_or_default());
        Ok(Self { merged: ir_passes.merged(), ir_passes, last })
    }

    pub fn compare(&self, checker: &Checker, name: &str) -> Comparison {
        let Some(function) = self.last.function(name) else { return Hindrance::UnreadableInput.into() };
        let selected = Selected { pass: "", function, module: &self.last };
        let steps = self.ir_passes.check(checker, &self.merged, name, Some(selected)).into_iter();
        let gravity = |comparison: &Comparison| match comparison.verdict {
            Verdict::Mismatch(_) => 2,
            Verdict::Inconclusive(..) => 1,
            _ => 0,
        };
        let worst = steps.map(|step| step.comparison).max_by_key(gravity);
        let mut comparison = worst.unwrap_or_else(|| Hindrance::UnreadableInput.into());
        let stage = Stage::Passes("si-insert-waitcnts,post-RA-hazard-rec");
        checker.check_timing(&mut comparison, [function; 2], &self.merged, stage);
        comparison.caveats.clear();
        comparison
    }
}
