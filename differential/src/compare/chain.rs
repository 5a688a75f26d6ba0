//! Comparing each version of a chain with the next.

use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::Function;
use wavecheck_sim::{Environment, Snapshot, Wave};

use super::checker::Checker;
use super::link::Link;
use super::trials::Trials;
use super::version::Version;
use crate::hindrance::Hindrance;
use crate::inputs::Generator;
use crate::state::{LARGEST_WORKGROUP, State};
use crate::verdict::Comparison;

impl Checker {
    /// Runs both versions even if they are the same, and so never answers [`Unchanged`](crate::Verdict::Unchanged).
    /// `callees` are the functions that calls may reach.
    pub fn compare(&self, before: &Function, after: &Function, ir: &IrModule, callees: &[Function]) -> Comparison {
        self.compare_chain(&[before, after], ir, callees).swap_remove(0)
    }

    /// Compares each version with the next. Each is lowered once, and run once a trial.
    pub fn compare_chain(&self, functions: &[&Function], ir: &IrModule, callees: &[Function]) -> Vec<Comparison> {
        self.compare_snapshots(&Vec::from_iter(functions.iter().map(|&function| Snapshot { function, ir, callees })))
    }

    /// Likewise, where the module changes too.
    #[doc(hidden)]
    pub fn compare_snapshots(&self, snapshots: &[Snapshot<'_>]) -> Vec<Comparison> {
        let Some(first) = snapshots.first() else { return Vec::new() };
        let mut environment = Environment::of(self.context(first.ir, first.callees), snapshots);
        environment.has_given_input = self.input.as_ref().is_some_and(State::sets_registers);
        if requires_oversized_workgroup(&environment) {
            return vec![Hindrance::OversizedWorkgroup.into(); snapshots.len() - 1];
        }
        let versions: Vec<_> = snapshots.iter().map(|&snapshot| Version::new(snapshot, &environment)).collect();
        let runnable: Vec<_> = versions.iter().flatten().map(|version| (version.function, &version.program)).collect();
        let generator = Generator::new(&environment, &runnable, self.seed);
        let link = |position: usize| match (&versions[position - 1], &versions[position]) {
            (Ok(first), Ok(second)) => Link::new(first, second),
            (Err(refusal), _) | (_, Err(refusal)) => Err(Hindrance::Code(refusal.clone())),
        };
        let (mut links, mut wave): (Vec<_>, _) = ((1..versions.len()).map(link).collect(), Wave::default());
        Trials::new(self, &environment, &generator, &mut links, &mut wave).run();
        let conclude = |link: Result<Link<'_>, Hindrance>| {
            link.map_or_else(Comparison::from, |link| link.conclude(self.input.as_ref(), &environment, &mut wave))
        };
        links.into_iter().map(conclude).collect()
    }
}

/// One wave can stand in a workgroup with too many work-items, as many of LLVM's tests have it. The whole cannot run.
fn requires_oversized_workgroup(environment: &Environment<'_>) -> bool {
    let size = environment.signature().and_then(|function| function.required_workgroup_size).unwrap_or([1; 3]);
    size.iter().any(|&extent| extent > LARGEST_WORKGROUP)
        || environment.waves_meet() && size.iter().product::<u32>() > LARGEST_WORKGROUP
}
