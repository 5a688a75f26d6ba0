//! `wavecheck reduce`

use std::path::PathBuf;

use clap::Args;
use wavecheck::fuzz::{Miscompile, Reducer};
use wavecheck::isa::Target;
use wavecheck::isa::mir::{Function, Module};
use wavecheck::llc::LlcPass;
use wavecheck::{Checker, Reason};

use super::options::{ChosenPass, CodeOptions, LlcOptions, ReportOptions, TrialOptions};
use super::processor::{Precedence, Processor};
use super::report::{Event, Listing, Reporter, Reproducer, Row, Subject};
use super::source::{Mir, Source, render};
use super::status::{Error, Status};

/// Shrink each function that a pass miscompiles, and save the result
#[derive(Args)]
#[command(mut_arg("out", |out| out.required(true)))]
pub struct Reduce {
    /// The MIR before the pass
    #[arg(value_name = "FILE.mir")]
    file: PathBuf,
    /// Passes of llc with commas between, or builtin:NAME
    #[arg(long, value_name = "PASS")]
    pass: String,
    #[command(flatten)]
    code: CodeOptions,
    #[command(flatten)]
    trials: TrialOptions,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    llc: LlcOptions,
}

impl Reduce {
    pub fn run(self) -> Result<Status, Error> {
        let (mut checker, source) = (self.trials.start()?, Source::read(&self.file)?);
        let flags = self.code.with_processor(&self.llc.flags(), source.run_line_flags());
        let Mir { module, ir, errors, .. } = source.mir()?;
        source.require_amdgpu(&ir)?;
        let pass = match ChosenPass::builtin(&self.pass)? {
            Some(builtin) => builtin,
            None => ChosenPass::Llc(LlcPass::new(self.llc.find()?, flags.running(&self.pass))),
        };
        pass.as_llc().map(|pass| pass.try_flags(Target::default())).transpose()?;
        checker.dialect = pass.as_llc().and_then(|pass| pass.llc().dialect()).or(self.code.dialect());
        flags.configure(&mut checker);

        let precedence = if pass.as_llc().is_some() { Precedence::Attribute } else { Precedence::Flags };
        let mut reporter = Reporter::new(&self.report, Listing::Everything);
        errors.iter().for_each(|error| reporter.report(Event::Syntax(render(&self.file, error))));
        for function in module.functions.iter().filter(|function| self.code.selects(&function.name)) {
            let Processor { name: mcpu, target } = Processor::of(&function.name, &ir, &flags, precedence);
            let subject = Subject {
                file: self.file.clone(),
                line: None,
                function: function.name.clone(),
                pass: Some(self.pass.clone()),
                mcpu,
            };
            let row = match target {
                Ok(target) => {
                    checker.target = target;
                    self.reduce(&checker, &pass, &module, function, subject)
                }
                Err(cause) => subject.inconclusive(Reason::UnsupportedTarget, cause),
            };
            reporter.report(row.into());
        }
        Ok(reporter.finish())
    }

    fn reduce(
        &self,
        checker: &Checker,
        chosen: &ChosenPass,
        module: &Module,
        function: &Function,
        subject: Subject,
    ) -> Row {
        let pass = chosen.as_pass();
        let check = |module: &Module, function| checker.check_pass_on(pass, module, &[function]).swap_remove(0);
        let original = check(module, function);
        let comparison = original.comparison.clone();
        let Some(found) = Miscompile::from_check(original) else {
            return Row { subject, comparison, reproducer: None };
        };

        // Without its module, a function reduces much faster and makes a shorter report.
        let alone = Module::default();
        let (small, module) = match Miscompile::from_check(check(&alone, function)) {
            Some(found) => (Reducer::new(checker, pass).reduce(found), &alone),
            None => (Reducer::new(checker, pass).within(module).reduce(found), module),
        };
        subject.row(small.comparison, || {
            let versions = [(&small.before, module), (&small.after, module)];
            Reproducer::new(checker, versions, &self.llc.flags()).through(chosen.as_llc().cloned())
        })
    }
}
