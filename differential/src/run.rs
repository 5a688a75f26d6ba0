//! Running one function on one input.

use wavecheck_isa::Target;
use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::Function;
use wavecheck_sim::{
    Dwords, Environment, Event, EventKind, Fault, LaneMask, Launch, LowerError, Mode, Observed, Outcome, PAGE_BYTES,
    Program, RunOptions, Snapshot, Start, UnknownFunction, Wave,
};

use crate::compare::{Checker, is_known};
use crate::difference::WaveRace;

/// For each wave. Looking for races is slow.
const MOST_AUDITED_STEPS: u64 = 20_000;

/// What a run leaves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The lanes that were active on entry.
    pub exec: LaneMask,
    /// The last value observed in each register.
    pub registers: Vec<Dword>,
    /// The final bytes of each of the input's buffers.
    pub buffers: Vec<(String, Vec<u8>)>,
    /// How many dwords of the buffers have undefined bits, which hold junk.
    pub undefined_dwords: usize,
    pub instructions: u64,
    /// Why it stopped early, with the instruction.
    pub fault: Option<(Fault, String)>,
    /// A barrier that some wave never reached. The others went on once it had ended.
    pub unmet_barrier: Option<String>,
    /// Only the first workgroup is searched for one.
    pub race: Option<WaveRace>,
    pub trapped: bool,
    /// What is not modelled. Their results are made up.
    pub unknown_functions: Vec<UnknownFunction>,
    /// Whether any of those has results.
    pub is_guesswork: bool,
    /// Empty unless it was asked for.
    pub trace: Vec<Step>,
}

/// One dword of a register.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dword {
    pub name: String,
    /// One value, or one for each lane. `None` has undefined bits.
    pub values: Vec<Option<u32>>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    pub instruction: String,
    pub exec: LaneMask,
    pub results: Vec<Dword>,
}

impl Checker {
    /// Runs a function on [`Self::input`]. Registers that it leaves out are zero.
    pub fn run(
        &self,
        function: &Function,
        ir: &IrModule,
        callees: &[Function],
        max_steps: u64,
        traced: bool,
    ) -> Result<Run, LowerError> {
        self.run_watched(Snapshot { function, ir, callees }, max_steps, traced, &mut || {})
    }

    /// Likewise, and calls `progress` after each workgroup of a whole launch.
    #[doc(hidden)]
    pub fn run_watched(
        &self,
        Snapshot { function, ir, callees }: Snapshot<'_>,
        max_steps: u64,
        traced: bool,
        progress: &mut dyn FnMut(),
    ) -> Result<Run, LowerError> {
        let environment = Environment::new(self.context(ir, callees), &[function]);
        let program = if traced {
            Program::lower_traced(function, &environment)
        } else {
            Program::lower(function, &environment)
        }?;
        let (mut launch, input) = (Launch::default(), self.input.clone().unwrap_or_default());
        launch.filler.seed = self.seed;
        input.apply(&mut launch);
        let start = environment.start(&launch);
        let mut options = RunOptions::default();
        options.max_steps = max_steps;
        options.mode = if program.may_be_undefined(&launch) { Mode::Tracked } else { Mode::Fast };
        let mut wave = Wave::default();
        let outcome = match launch.is_whole() {
            true => wave.run_whole(&program, &start, &options, progress),
            false => wave.run(&program, &start, &options),
        };

        let instructions: Vec<_> = function.instructions().collect();
        let text = |position: usize| {
            instructions.get(position).map(|instruction| function.display(instruction).to_string()).unwrap_or_default()
        };
        let (steps, observed): (Vec<_>, Vec<_>) = outcome.events().partition(|event| event.kind() == EventKind::Step);
        let mut registers: Vec<Dword> = Vec::new();
        for dword in observed
            .into_iter()
            .filter(|event| event.kind() != EventKind::Call)
            .flat_map(|event| dwords(event, self.target))
        {
            registers.retain(|earlier| earlier.name != dword.name);
            registers.push(dword);
        }
        let (mut buffers, mut undefined_dwords) = (Vec::new(), 0);
        for (name, address, initial) in input.buffers() {
            let (bytes, undefined) = final_bytes(&outcome, &start, address, initial.len());
            buffers.push((name.to_owned(), bytes));
            undefined_dwords += undefined;
        }
        Ok(Run {
            exec: start.exec(),
            registers,
            buffers,
            undefined_dwords,
            instructions: outcome.steps(),
            fault: outcome.fault().map(|(fault, position)| (fault, text(position))),
            unmet_barrier: outcome.unmet_barrier().map(text),
            race: first_race(function, &environment, &launch, &options),
            trapped: outcome.events().any(|event| event.kind() == EventKind::Trap),
            unknown_functions: program.unknown_functions().keys().cloned().collect(),
            is_guesswork: program.unknown_functions().values().any(|used| used.gives_results),
            trace: steps
                .into_iter()
                .map(|step| Step {
                    instruction: text(step.position()),
                    exec: step.active(),
                    results: dwords(step, self.target).collect(),
                })
                .collect(),
        })
    }
}

/// What a run leaves in a buffer, and how many dwords of that hold junk.
fn final_bytes(outcome: &Outcome, start: &Start<'_>, address: u64, length: usize) -> (Vec<u8>, usize) {
    let first_page = address & !(PAGE_BYTES - 1);
    let pages = (0..).map(|page| outcome.page(start, first_page.wrapping_add(page * PAGE_BYTES)));
    let dwords = pages.flat_map(|page| page.values.into_iter().zip(page.undefined));
    let (whole, part) = ((address % PAGE_BYTES / 4) as usize, (address % 4) as usize);
    let dwords: Vec<_> = dwords.skip(whole).take((part + length).div_ceil(4)).collect();
    let is_junk = |&index: &usize| !is_known(dwords[index], dwords.get(index + 1).copied());
    let bytes = dwords.iter().flat_map(|(value, _)| value.to_le_bytes()).skip(part).take(length);
    (bytes.collect(), (0..dwords.len()).filter(is_junk).count())
}

fn first_race(
    function: &Function,
    environment: &Environment<'_>,
    whole: &Launch,
    options: &RunOptions,
) -> Option<WaveRace> {
    if !whole.is_whole() {
        return None;
    }
    let mut launch = whole.clone();
    launch.workgroups = launch.workgroups.map(|_| [1; 3]);
    let (program, mut options) = (Program::lower_audited(function, environment).ok()?, *options);
    options.max_steps = options.max_steps.min(MOST_AUDITED_STEPS);
    WaveRace::of(&Wave::default().run(&program, &environment.start(&launch), &options), function)
}

fn dwords(event: Event<'_>, target: Target) -> impl Iterator<Item = Dword> {
    event
        .operands()
        .flat_map(move |operand| (0..operand.dwords().len()).map(move |index| dword(operand, index, target)))
}

fn dword(operand: Observed<'_>, index: usize, target: Target) -> Dword {
    let name = match operand.physical().and_then(|register| register.units().nth(index)) {
        _ if operand.dwords().len() == 1 => operand.name().to_owned(),
        Some(unit) => unit.to_string(),
        None => format!("{}.sub{index}", operand.name()),
    };
    let (own, above) = (&operand.dwords()[index], operand.dwords().get(index + 1));
    let value = |lane: usize| {
        let cell = |dwords: &Dwords| (dwords.values[lane], dwords.undefined[lane]);
        is_known(cell(own), above.map(cell)).then_some(own.values[lane])
    };
    Dword { name, values: (0..if operand.varies() { target.wave_size() } else { 1 }).map(value).collect() }
}
