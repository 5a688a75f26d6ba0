//! `wavecheck diff`.

use std::path::PathBuf;

use clap::Args;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use wavecheck::isa::analysis::callees;
use wavecheck::isa::mir::Function;
use wavecheck::llc::LlcFlags;
use wavecheck::sim::Snapshot;
use wavecheck::{Checker, Reason, Stage};

use super::input::{Input, InputOptions};
use super::options::{CodeOptions, LlcChoice, ReportOptions, TrialOptions};
use super::processor::{Precedence, Processor};
use super::report::{Event, Listing, Reporter, Reproducer, Row, Subject};
use super::source::{Mir, Source, render};
use super::status::{Error, Status};
use super::terminal::some_of;

/// A function, or why it cannot be compared.
type Readable<'a> = Result<&'a Function, (Reason, String)>;

/// Compare two versions of the same functions
#[derive(Args)]
#[command(after_help = "\
Examples:
  wavecheck diff before.mir after.mir --mcpu gfx900
  wavecheck diff out/f/before.mir out/f/after.mir --mcpu gfx900 --input out/f/input.json")]
pub struct Diff {
    /// The first version, as LLVM IR, MIR or a pasted -print-after-all dump
    before: PathBuf,
    /// The second version, which must agree wherever the first is defined
    after: PathBuf,
    /// The passes of llc between the two, which tell whether the second owes waits and room for hazards
    #[arg(long, value_name = "P[,P]")]
    pass: Option<String>,
    /// The flags that llc had, such as -mattr=+wavefrontsize64 or -fp-contract=fast
    #[arg(last = true, value_name = "LLC_FLAGS")]
    llc_flags: Vec<String>,
    #[command(flatten)]
    code: CodeOptions,
    #[command(flatten)]
    trials: TrialOptions,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    llc: LlcChoice,
}

/// What is the same for every function.
struct Setting<'a> {
    checker: Checker,
    input: Input,
    flags: LlcFlags,
    stage: Stage<'a>,
    versions: &'a [Mir; 2],
}

impl Diff {
    pub fn run(self) -> Result<Status, Error> {
        let sources = [Source::read(&self.before, &self.llc)?, Source::read(&self.after, &self.llc)?];
        let flags =
            self.code.with_processor(&LlcFlags::new(&self.llc_flags), sources.iter().find_map(Source::run_line_flags));
        let read = |source: &Source| source.runnable(&flags, self.code.dialect());
        let mut versions = [read(&sources[0])?, read(&sources[1])?];
        for (source, version) in sources.iter().zip(&versions) {
            source.require_amdgpu(&version.ir)?;
        }
        share_ir(&mut versions);
        let mut checker = self.trials.start()?;
        checker.is_thorough = true;
        let input = self.input.read()?;
        input.require_kernel(&versions[0].ir, &self.code)?;

        let names = versions.each_ref().map(|version| self.selected(version));
        if let (Some(name), [[], []]) = (&self.code.function, names.each_ref().map(Vec::as_slice)) {
            return Err(Error(format!("neither file has a function named {name}")));
        }
        let mut reporter = Reporter::new(&self.report, Listing::Everything)?;
        for (source, version) in sources.iter().zip(&versions) {
            self.report_errors(source, version, &mut reporter);
        }
        let by_name = names.each_ref().map(|named| named.iter().cloned().collect::<FxHashMap<_, _>>());
        for (side, other) in [(0, 1), (1, 0)] {
            let is_lost =
                |name: &&str| !by_name[other].contains_key(name) && !sources[side].may_drop(&versions[side].ir, name);
            let alone: Vec<_> = names[side].iter().map(|named| named.0).filter(is_lost).collect();
            if !alone.is_empty() {
                let (alone, path) = (some_of(&alone), sources[side].path.display());
                let cause = format!("functions are matched by name, and this file lacks {alone} of {path}");
                reporter.report(Event::Error(Error::in_file(sources[other].path, cause)));
            }
        }

        flags.configure(&mut checker);
        let is_idle = sources[0].text == sources[1].text && self.before != self.after;
        let stage = self.pass.as_deref().map_or(if is_idle { Stage::Idle } else { Stage::Unnamed }, Stage::Passes);
        let setting = Setting { checker, input, flags, stage, versions: &versions };
        let shared = names[0]
            .par_iter()
            .filter_map(|(name, before)| Some((*name, [before.clone(), by_name[1].get(name)?.clone()])));
        let rows: Vec<_> = shared.map(|(name, pair)| self.compare(name, pair, &setting)).collect::<Result<_, _>>()?;
        rows.into_iter().for_each(|row| reporter.report(row.into()));
        Ok(reporter.finish())
    }

    fn report_errors(&self, source: &Source, version: &Mir, reporter: &mut Reporter) {
        for error in version.errors_in(&self.code) {
            reporter.report(Event::rendered(source.path, render(source.path, error)));
        }
        let untranslated = version.untranslated.iter().filter(|(name, _)| self.code.selects(name));
        for error in untranslated.filter_map(|(_, why)| source.complaint(why)) {
            reporter.report(Event::Error(error));
        }
    }

    /// The functions to compare, each with its name. llc prints one without blocks for each that only the IR has.
    fn selected<'a>(&self, version: &'a Mir) -> Vec<(&'a str, Readable<'a>)> {
        let readable = version.module.functions.iter().filter(|function| !function.blocks.is_empty());
        let unreadable = version
            .errors
            .iter()
            .filter_map(|error| Some((error.function()?, Err((Reason::InvalidMir, error.message().to_owned())))));
        let untranslated = version.untranslated.iter().map(|(name, why)| {
            let reason = if why.is_malformed() { Reason::InvalidMir } else { Reason::Unsupported };
            (name.as_str(), Err((reason, why.to_string())))
        });
        readable
            .map(|function| (function.name.as_str(), Ok(function)))
            .chain(unreadable)
            .chain(untranslated)
            .filter(|(name, _)| self.code.selects(name))
            .collect()
    }

    fn compare(&self, name: &str, pair: [Readable; 2], setting: &Setting) -> Result<Row, Error> {
        let Setting { ref checker, ref flags, versions, .. } = *setting;
        let Processor { name: mcpu, target } = Processor::of(name, &versions[0].ir, flags, Precedence::Flags);
        let subject = Subject::new(&self.before, name, mcpu, flags);
        let [before, after] = match pair {
            [Ok(before), Ok(after)] => [before, after],
            [Err((reason, detail)), _] | [_, Err((reason, detail))] => return Ok(subject.inconclusive(reason, detail)),
        };
        let doubt = versions.iter().flat_map(|version| &version.doubts).find(|doubt| doubt.0 == name);
        if let Some((_, doubt)) = doubt.filter(|_| before.is_translated() != after.is_translated()) {
            return Ok(subject.inconclusive(Reason::Unsupported, doubt));
        }
        // Its calls would pass for those of an unknown function.
        let is_called = |name: &str| [before, after].iter().any(|one| one.called_names().any(|called| called == name));
        if let Some((callee, why)) = versions.iter().flat_map(|one| &one.untranslated).find(|one| is_called(&one.0)) {
            return Ok(subject.inconclusive(Reason::Unsupported, format_args!("{why}, in @{callee}")));
        }
        let mut checker = checker.clone();
        checker.target = match target {
            Ok(target) => target,
            Err(cause) => return Ok(subject.inconclusive(Reason::UnsupportedTarget, cause)),
        };
        setting.input.apply(&mut checker, &versions[0].ir, name)?;
        checker.dialect = self.code.dialect().or_else(|| [after, before].into_iter().find_map(Function::printed_by));
        let sides = [(before, &versions[0]), (after, &versions[1])];
        let mut snapshots =
            sides.map(|(function, mir)| Snapshot { function, ir: &mir.ir, callees: &mir.module.functions });
        // A file that has the function alone means the other's callees.
        if callees(after, snapshots[1].callees).is_empty() {
            snapshots[1].callees = snapshots[0].callees;
        }
        let mut comparison = checker.check_snapshots(snapshots);
        checker.check_timing(&mut comparison, [before, after], &versions[0].ir, setting.stage);
        Ok(subject
            .row(comparison, || Reproducer::new(&checker, sides.map(|(function, mir)| (function, &mir.module)), flags)))
    }
}

/// A file without an IR module takes the other's.
fn share_ir([first, second]: &mut [Mir; 2]) {
    let (from, to) = if first.module.ir.is_some() { (first, second) } else { (second, first) };
    if to.module.ir.is_none() {
        (to.module.ir, to.ir) = (from.module.ir.clone(), from.ir.clone());
    }
}
