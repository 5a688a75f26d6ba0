//! What the comparisons of one version have yet to show.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use wavecheck_isa::mir::{Function, Instruction};
use wavecheck_isa::opcode::{CrossLane, Intrinsic, Operation};
use wavecheck_sim::{Aim, Comparison, Program, RunOptions, Solver, Trace};

use super::values::pick;

/// How often to try for an aim before giving up on it.
const MOST_ATTEMPTS: u8 = 3;
/// With more changed instructions than this, none stands out.
pub(crate) const MOST_IN_FOCUS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Interest {
    /// It compares only as part of its arithmetic, or to check a promise.
    None,
    Usual,
    /// One of a few changes. Its aims are tried again even once they are met, as a difference there may not have
    /// reached a result.
    Focus,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    is_met: bool,
    attempts: u8,
}

pub(super) struct Scout<'a> {
    pub program: &'a Program,
    pub options: RunOptions,
    /// How many traces in a row have had nothing to try.
    pub idle_turns: u32,
    /// For each instruction.
    interests: Vec<Interest>,
    /// For each site, and each of [`Aim::ALL`].
    progress: FxHashMap<u32, [Progress; Aim::ALL.len()]>,
}

/// Whether a steered input is worth a trial.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Worth {
    Surely,
    IfItMeetsAnAim,
}

impl<'a> Scout<'a> {
    /// `None` if there is nothing to steer.
    pub fn new(function: &Function, program: &'a Program, changed: &[usize], options: RunOptions) -> Option<Self> {
        let interest = |(position, instruction)| match changed.binary_search(&position) {
            Ok(_) if changed.len() <= MOST_IN_FOCUS => Interest::Focus,
            _ if compares(instruction) => Interest::Usual,
            _ => Interest::None,
        };
        let interests: Vec<_> = function.instructions().enumerate().map(interest).collect();
        let is_useful = interests.iter().any(|&interest| interest != Interest::None);
        is_useful.then(|| Self { program, options, idle_turns: 0, interests, progress: FxHashMap::default() })
    }

    fn interest(&self, comparison: &Comparison) -> Interest {
        self.interests.get(comparison.position).copied().unwrap_or(Interest::None)
    }

    /// Whether the trace met an aim that no other has.
    pub fn learn(&mut self, trace: &Trace) -> bool {
        let mut is_new = false;
        for comparison in trace.comparisons() {
            if self.interest(&comparison) == Interest::None {
                continue;
            }
            let progress = self.progress.entry(comparison.site).or_default();
            if progress.iter().any(|aim| !aim.is_met) {
                for aim in trace.met(comparison) {
                    is_new |= !progress[aim as usize].is_met;
                    progress[aim as usize].is_met = true;
                }
            }
        }
        is_new
    }

    /// Asks the solver for a few aims. `None` if it finds a way to none.
    pub fn steer(&mut self, trace: &Trace, solver: &mut Solver<'_>, rng: &mut Rng) -> Option<Worth> {
        let comparisons = self.one_of_each_site(trace, rng);
        let mut goals: Vec<_> =
            Aim::ALL.into_iter().flat_map(|aim| comparisons.iter().map(move |&one| (one, aim))).collect();
        goals.retain(|&(comparison, aim)| {
            let Progress { is_met, attempts } = self.progress[&comparison.site][aim as usize];
            attempts < MOST_ATTEMPTS && (!is_met || self.interest(&comparison) == Interest::Focus && aim.is_near_miss())
        });
        // Neighbours go together, since a branch may ask that all of them come out equal.
        let is_urgent =
            |&(comparison, aim): &(Comparison, Aim)| self.interest(&comparison) == Interest::Focus || aim == Aim::Equal;
        if goals.iter().any(is_urgent) && rng.bool() {
            goals.retain(is_urgent);
        }
        let first = rng.usize(..goals.len().max(1));
        goals.rotate_left(first);
        let (wanted, preference, mut solved) = (pick(rng, &[1, 4, 12]), rng.usize(..64), 0);
        for (comparison, aim) in goals {
            self.progress.get_mut(&comparison.site)?[aim as usize].attempts += 1;
            if solver.aim(comparison, aim, preference) {
                solved += 1;
                if self.interest(&comparison) == Interest::Focus {
                    return Some(Worth::Surely);
                }
            }
            if solved == wanted {
                break;
            }
        }
        (solved > 0).then_some(Worth::IfItMeetsAnAim)
    }

    /// Any one execution of each, in the order of the code.
    fn one_of_each_site(&self, trace: &Trace, rng: &mut Rng) -> Vec<Comparison> {
        let mut chosen = FxHashMap::default();
        for comparison in trace.comparisons().filter(|one| self.interest(one) != Interest::None) {
            let (kept, count) = chosen.entry(comparison.site).or_insert((comparison, 0));
            *count += 1;
            if rng.u32(..*count) == 0 {
                *kept = comparison;
            }
        }
        let mut comparisons: Vec<_> = chosen.into_values().map(|(comparison, _)| comparison).collect();
        comparisons.sort_by_key(|comparison| comparison.site);
        comparisons
    }
}

/// A call counts, for the instructions of its callee.
fn compares(instruction: &Instruction) -> bool {
    let Some(descriptor) = instruction.descriptor() else { return false };
    descriptor.vector().is_some_and(|(_, signature)| signature.is_compare())
        || descriptor.scalar().is_some_and(|row| row.result.is_none())
        || matches!(
            descriptor.operation,
            Operation::Intrinsic(Intrinsic::IntCompare | Intrinsic::FloatCompare)
                | Operation::CrossLane(CrossLane::Compare)
                | Operation::Call
        )
}
