//! `wavecheck diff`.

use std::path::PathBuf;

use clap::Args;
use rayon::prelude::*;
use wavecheck::isa::mir::{Function, Module};
use wavecheck::llc::LlcFlags;
use wavecheck::{Checker, Reason};

use super::options::{CodeOptions, InputOption, ReportOptions, TrialOptions};
use super::report::{Event, Listing, Reporter, Reproducer, Row, Subject};
use super::source::{Mir, Source, render};
use super::{Error, Status};

/// Compare two versions of the same functions
#[derive(Args)]
#[command(after_help = "\
Examples:
  wavecheck diff before.mir after.mir --mcpu gfx900
  wavecheck diff out/f/before.mir out/f/after.mir --mcpu gfx900 --input out/f/input.json")]
pub struct Diff {
    /// The first version, as MIR or as a pasted -print-after-all dump
    before: PathBuf,
    /// The second version, which must agree wherever the first is defined
    after: PathBuf,
    /// The flags that llc had, for those that loosen floating point, such as -fp-contract=fast
    #[arg(last = true, value_name = "LLC_FLAGS")]
    llc_flags: Vec<String>,
    #[command(flatten)]
    code: CodeOptions,
    #[command(flatten)]
    trials: TrialOptions,
    #[command(flatten)]
    input: InputOption,
    #[command(flatten)]
    report: ReportOptions,
}

impl Diff {
    pub fn run(self) -> Result<Status, Error> {
        let sources = [Source::read(&self.before)?, Source::read(&self.after)?];
        let versions = [sources[0].mir()?, sources[1].mir()?];
        for (source, version) in sources.iter().zip(&versions) {
            source.require_amdgpu(&version.ir)?;
        }
        let mut checker = self.trials.start()?;
        checker.input = self.input.read()?;

        let names = versions.each_ref().map(|version| self.selected(version));
        if let (Some(name), [[], []]) = (&self.code.function, names.each_ref().map(Vec::as_slice)) {
            return Err(Error(format!("neither file has a function named {name}")));
        }
        let mut reporter = Reporter::new(&self.report, Listing::Everything);
        for (source, version) in sources.iter().zip(&versions) {
            let errors =
                version.errors.iter().filter(|error| error.function().is_none_or(|name| self.code.selects(name)));
            errors.for_each(|error| reporter.report(Event::Syntax(render(source.path, error))));
        }
        for (side, other) in [(0, 1), (1, 0)] {
            let alone: Vec<_> = names[side].iter().filter(|name| !names[other].contains(name)).copied().collect();
            if !alone.is_empty() {
                let (alone, path) = (alone.join(", @"), sources[side].path.display());
                let cause = format_args!("functions are matched by name, and this file lacks @{alone} of {path}");
                reporter.report(Event::Error(Error::in_file(sources[other].path, cause)));
            }
        }

        let run_line_cpu = sources.iter().find_map(Source::run_line_cpu);
        let shared = names[0].par_iter().filter(|name| names[1].contains(name));
        let rows: Vec<_> = shared.map(|name| self.compare(name, &versions, run_line_cpu, &checker)).collect();
        rows.into_iter().for_each(|row| reporter.report(row.into()));
        Ok(reporter.finish())
    }

    /// The names of the functions to compare, readable or not. llc prints one without blocks for each that only the IR has.
    fn selected<'a>(&self, version: &'a Mir) -> Vec<&'a str> {
        let readable = version.module.functions.iter().filter(|function| !function.blocks.is_empty());
        let unreadable = version.errors.iter().filter_map(|error| error.function());
        readable
            .map(|function| function.name.as_str())
            .chain(unreadable)
            .filter(|name| self.code.selects(name))
            .collect()
    }

    fn compare(&self, name: &str, versions: &[Mir; 2], run_line_cpu: Option<&str>, checker: &Checker) -> Row {
        let with_ir = versions.iter().find(|version| version.module.ir.is_some()).unwrap_or(&versions[0]);
        let mcpu = self.code.cpu_for(run_line_cpu, &with_ir.ir, name);
        let subject = Subject { file: self.before.clone(), line: None, function: name.to_owned(), pass: None, mcpu };
        let [Some(before), Some(after)] = versions.each_ref().map(|version| version.module.function(name)) else {
            let mut errors = versions.iter().flat_map(|version| &version.errors);
            let error = errors.find(|error| error.function() == Some(name));
            return subject.inconclusive(Reason::InvalidMir, error.map_or("", |error| error.message()));
        };
        let mut checker = checker.clone();
        checker.target = match subject.mcpu.parse() {
            Ok(target) => target,
            Err(cause) => return subject.inconclusive(Reason::UnsupportedTarget, cause),
        };
        let flags = LlcFlags::new(&self.llc_flags);
        (checker.assumed_flags, checker.flat_scratch) = (flags.assumed_flags(), flags.has_flat_scratch());
        checker.dialect = self.code.dialect().or_else(|| [after, before].into_iter().find_map(Function::printed_by));
        let Module { functions: callees, .. } = &versions[0].module;
        let comparison = checker.check_output(before, after, &with_ir.ir, callees);
        subject.row(comparison, || {
            Reproducer::new(&checker, [before, after], with_ir.module.ir.as_deref(), callees, &flags)
        })
    }
}
