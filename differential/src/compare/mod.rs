//! Whether two versions of a function agree.

use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::{Flags, Function};
use wavecheck_isa::{Dialect, Target};

use crate::{Comparison, Reason, State, Verdict};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checker {
    pub target: Target,
    pub dialect: Option<Dialect>,
    pub seed: u64,
    pub trials: Option<u32>,
    pub input: Option<State>,
    pub assumed_flags: Flags,
}

impl Checker {
    pub fn new(target: Target) -> Self {
        Self { target, dialect: None, seed: 1, trials: None, input: None, assumed_flags: Flags::empty() }
    }

    pub fn compare(&self, _: &Function, _: &Function, _: &IrModule, _: &[Function]) -> Comparison {
        Verdict::Inconclusive(Reason::Unsupported, "execution".into()).into()
    }

    pub fn compare_chain(&self, versions: &[&Function], ir: &IrModule, callees: &[Function]) -> Vec<Comparison> {
        versions.windows(2).map(|pair| self.compare(pair[0], pair[1], ir, callees)).collect()
    }
}
