//! Looks for an input on which a store has the address of a scalar load that it can pass.

use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::Function;
use wavecheck_isa::timing::Lapse;
use wavecheck_sim::{Deed, Environment, JournalEntry, Program, RunOptions, Wave};

use super::checker::Checker;
use super::summary::summarize;
use crate::inputs::Generator;
use crate::state::State;

const TRIALS: u32 = 128;
/// In units of a run's cost.
const BUDGET: u64 = 200_000;
const MOST_STEPS: u64 = 20_000;

pub(super) struct Overlap {
    pub lapse: Lapse,
    pub trial: u32,
    pub input: State,
    pub input_summary: String,
}

impl Checker {
    pub(super) fn find_overlap(&self, function: &Function, ir: &IrModule, suspects: &[Lapse]) -> Option<Overlap> {
        if suspects.is_empty() {
            return None;
        }
        let environment = Environment::new(self.context(ir, &[]), &[function]);
        let program = Program::lower_audited(function, &environment).ok()?;
        let generator = Generator::new(&environment, &[(function, &program)], self.seed);
        let (mut wave, mut options, mut cost) = (Wave::default(), RunOptions::default(), 0);
        (options.keeps_journal, options.max_steps) = (true, MOST_STEPS);
        for trial in 1..=TRIALS {
            let mut launch = generator.launch(trial);
            launch.schedule = None;
            if let Some(input) = &self.input {
                input.apply(&mut launch);
            }
            let start = environment.start(&launch);
            let outcome = wave.run(&program, &start, &options);
            let journal = outcome.journal().filter(|_| outcome.fault().is_none()).unwrap_or_default();
            if let Some(&lapse) = suspects.iter().find(|suspect| overlaps(journal, suspect)) {
                let input = State::of(&launch, self.input.as_ref(), self.target);
                return Some(Overlap { lapse, trial, input_summary: summarize(&input, &start, &environment), input });
            }
            cost += outcome.cost();
            if cost > BUDGET {
                break;
            }
        }
        None
    }
}

/// Whether the store has a dword of the load's latest run.
fn overlaps(journal: &[JournalEntry], suspect: &Lapse) -> bool {
    let (mut loaded, mut previous) = (Vec::new(), None);
    for entry in journal {
        let is_anew = previous.replace(entry.position) != Some(entry.position);
        match entry.deed {
            Deed::Load(address) if Some(entry.position) == suspect.after && !entry.lanes.is_empty() => {
                if is_anew {
                    loaded.clear();
                }
                loaded.push(address / 4);
            }
            Deed::Store(address) if entry.position == suspect.at && loaded.contains(&(address / 4)) => return true,
            _ => {}
        }
    }
    false
}
